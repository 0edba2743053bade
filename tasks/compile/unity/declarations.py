"""The declarations in a stretch of namespace scope, read with tree-sitter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from .outline import HAS_CALL, HAS_STATE, Namespace, Stretch
from .text import WORD

CPP = Language(tree_sitter_cpp.language())
CLASSES = ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier")
NAMES = ("identifier", "type_identifier", "operator_name", "destructor_name", "primitive_type")
TEMPLATE_IDS = ("template_function", "template_type", "template_method")
TRANSPARENT = ("parenthesized_declarator", "init_declarator", "array_declarator")
NUMBERS = ("primitive_type", "sized_type_specifier")
SYNONYM = re.compile(r"using\s+\w+\s*=\s*([\w:]+)\s*;|typedef\s+([\w:]+)\s+\w+\s*;")
# Forms that the grammar lacks, each with one that declares the same.
RESPELLINGS = {
    r"extern\s+template\b": "template",
    r"template\s+(?:class|struct)\s+([^;{]*);": r"template void \1::member();",
    r"=\s*\{\}(?=\s*[,)])": "= 0",
    r"(?<=[&*])(?=\s*=\s*(?:0|nullptr)\s*[,)>])": "unnamed",
}


@dataclass(frozen=True)
class Declaration:
    namespace: Namespace
    name: str
    kind: Literal["class", "alias", "function", "variable", "namespace", "member", "unknown"]
    """A `member` is the definition or instantiation of something that is declared elsewhere."""
    signature: str = ""
    """What tells it from others of its name."""
    types: frozenset[str] = frozenset()
    """The types of its required parameters, those that it is specialised for, or stands for."""
    qualifiers: tuple[str, ...] = ()
    synonym: tuple[str, ...] = ()
    """The type that an alias stands for, if that is no more than a name with its qualifiers."""
    specialised: bool = False
    defines: bool = False
    has_bases: bool = False
    local: bool = False
    """It is `static`, or in an unnamed namespace."""
    constant: bool = False
    """It is a constant that is not `extern`."""
    inline: bool = False
    """Many files may define it."""
    has_state: bool = False
    runs_at_start: bool = False

    @property
    def internal(self) -> bool:
        return self.local or self.constant


def declarations(stretch: Stretch) -> Iterator[Declaration]:
    text = stretch.text
    for pattern, replacement in RESPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    tree = Parser(CPP).parse(text.encode(errors="surrogateescape"))
    blank = Declaration(stretch.namespace, "", "unknown", local=stretch.unnamed)
    for node in tree.root_node.named_children:
        found = None if node.has_error else list(_declared(node, blank, frozenset()))
        if found is None or any(not declaration.name for declaration in found):
            yield replace(blank, signature=_text(node))
        else:
            yield from found


def _declared(node: Node, blank: Declaration, hidden: frozenset[str]) -> Iterator[Declaration]:
    """`hidden` are the names of template parameters. What is not understood has no name."""
    match node.type:
        case "template_declaration":
            parameters = _field(node, "parameters")
            blank = replace(
                blank,
                signature=blank.signature + _words(parameters),
                specialised=not parameters.named_children,
                inline=bool(parameters.named_children),
            )
            names = hidden | frozenset(WORD.findall(_text(parameters)))
            yield from _declared(node.named_children[-1], blank, names)
        case "linkage_specification":
            yield from _declared(_field(node, "body"), blank, hidden)
        case "template_instantiation":
            name = _innermost(_field(node, "declarator"))[0]
            yield replace(_named(name, blank, hidden), kind="member", specialised=False)
        case kind if kind in CLASSES:
            yield from _class(node, blank, hidden, alone=True)
        case "alias_declaration" | "namespace_alias_definition" | "concept_definition":
            name = _field(node, "name")
            yield replace(_alias(node, blank), name=_text(name))
        case "using_declaration":
            if "namespace" not in (child.type for child in node.children):
                used = _named(node.named_children[-1], blank, hidden)
                yield replace(_alias(node, blank), name=used.name, qualifiers=used.qualifiers)
        case "declaration" | "function_definition" | "type_definition":
            if (kind_node := node.child_by_field_name("type")) and kind_node.type in CLASSES:
                yield from _class(kind_node, blank, hidden, alone=False)
            for declarator in node.children_by_field_name("declarator"):
                yield from _declarator(node, declarator, blank, hidden)
        case "expression_statement" if not node.named_children:
            pass
        case "static_assert_declaration" | "comment":
            pass
        case _:
            yield blank


def _alias(node: Node, blank: Declaration) -> Declaration:
    names = frozenset(WORD.findall(_text(node)))
    plain = None if blank.signature else SYNONYM.fullmatch(_text(node))  # Not of a template.
    synonym = tuple(WORD.findall(plain[1] or plain[2])) if plain else ()
    return replace(blank, kind="alias", signature=_words(node), types=names, synonym=synonym)


def _class(
    node: Node, blank: Declaration, hidden: frozenset[str], alone: bool
) -> Iterator[Declaration]:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name and (body or alone):
        found = _named(name, replace(blank, kind="class", signature=""), hidden)
        found = replace(found, has_bases=any(c.type == "base_class_clause" for c in node.children))
        yield replace(found, defines=bool(body), inline=True, has_state=HAS_STATE in _text(node))
    if node.type == "enum_specifier":
        scoped = any(child.type in ("class", "struct") for child in node.children)
        for item in body.named_children if body and not scoped else ():
            label = _text(_field(item, "name"))
            yield replace(blank, name=label, kind="variable", defines=True, inline=True)
    elif alone and not name:
        yield blank  # An anonymous union declares its members.


def _declarator(
    node: Node, declarator: Node, blank: Declaration, hidden: frozenset[str]
) -> Iterator[Declaration]:
    name, nearest = _innermost(declarator)
    specifiers = {_text(c) for c in node.children if c.type.endswith(("specifier", "qualifier"))}
    blank = replace(
        blank,
        local=blank.local or "static" in specifiers,
        inline=blank.inline or bool(specifiers & {"inline", "__inline", "__inline__", "constexpr"}),
    )
    if node.type == "type_definition":
        yield _named(name, _alias(node, blank), hidden)
    elif not nearest and node.type == "function_definition":  # A conversion operator.
        yield _named(name, replace(blank, defines=True), hidden)
    elif nearest and nearest.type == "function_declarator":
        yield from _function(node, nearest, name, blank, hidden)
    else:
        value = declarator.child_by_field_name("value")
        pointer = nearest if nearest and nearest.type == "pointer_declarator" else None
        constant = "constexpr" in specifiers or "const" in (
            {_text(child) for child in pointer.children} if pointer else specifiers
        )
        simple = pointer or _field(node, "type").type in NUMBERS
        calls = value is not None and (
            value.type == "new_expression" or "(" in _text(value) or HAS_CALL in _text(value)
        )
        defines = value is not None or "extern" not in specifiers
        variable = replace(
            blank,
            kind="variable",
            defines=defines,
            constant=constant and "extern" not in specifiers,
            has_state=defines and not constant,
            runs_at_start=defines and "constexpr" not in specifiers and (calls or not simple),
        )
        yield _named(name, variable, hidden)


def _function(
    node: Node, declarator: Node, name: Node, blank: Declaration, hidden: frozenset[str]
) -> Iterator[Declaration]:
    parameters = _field(declarator, "parameters").named_children
    # Any pointer parameter takes `nullptr` or 0, so its type is no condition.
    required = [p for p in parameters if p.type == "parameter_declaration" and "*" not in _text(p)]
    function = replace(
        blank,
        kind="function",
        signature=blank.signature + f"({','.join(map(_parameter_type, parameters))})",
        types=frozenset(_type_name(_field(p, "type")) for p in required) - hidden,
        defines=node.type == "function_definition",
        has_state=HAS_STATE in _text(node),
    )
    if blank.inline and hidden:  # Templates can differ in their return type alone.
        function = replace(function, signature=function.signature + _words(_field(node, "type")))
    yield (function := _named(name, function, hidden))
    if defaults := [d for p in parameters if (d := p.child_by_field_name("default_value"))]:
        signature = function.signature + ",".join(map(_words, defaults))
        yield replace(function, signature=signature, defines=False)


def _named(name: Node, found: Declaration, hidden: frozenset[str]) -> Declaration:
    """Give a declaration its name, which may be qualified or have template arguments."""
    spelt, qualifiers = name, []
    while name.type in ("qualified_identifier", "dependent_name"):
        if scope := name.child_by_field_name("scope"):
            qualifiers.append(_type_name(scope))
        name = name.named_children[-1]
    if name.type in TEMPLATE_IDS:
        arguments = _field(name, "arguments").named_children
        types = {_type_name(_field(a, "type")) for a in arguments if a.type == "type_descriptor"}
        found = replace(found, specialised=True, types=found.types | types - hidden)
        name = _field(name, "name")
    if found.specialised:
        found = replace(found, signature=found.signature + _words(spelt))
    elif qualifiers and found.kind != "alias":
        found = replace(found, kind="member")
    understood = name.type in (*NAMES, "operator_cast", "namespace_identifier")
    label = "".join(_text(name).split()) if understood else ""
    return replace(found, name=label, qualifiers=tuple(qualifiers))


def _innermost(declarator: Node) -> tuple[Node, Node | None]:
    """A declarator's name, and the part of it that says what that name is."""
    nearest = None
    while declarator.type.endswith("declarator") and declarator.named_children:
        if declarator.type not in TRANSPARENT:
            nearest = declarator
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return declarator, nearest


def _parameter_type(parameter: Node) -> str:
    """Without its name, its default and a `const` that callers cannot see."""
    kind, declarator = map(parameter.child_by_field_name, ("type", "declarator"))
    if not kind:
        return _words(parameter)
    if not declarator or declarator.type == "identifier":
        return _words(kind)
    name = _innermost(declarator)[0]
    shape = _text(declarator)
    if name.type == "identifier":
        shape = "".join(shape.rsplit(_text(name), 1))
    qualifiers = (_text(child) for child in parameter.children if child.type == "type_qualifier")
    return "".join((*qualifiers, _words(kind), *shape.split()))


def _type_name(node: Node) -> str:
    while inner := node.child_by_field_name("name"):
        node = inner
    return _text(node)


def _field(node: Node, name: str) -> Node:
    return node.child_by_field_name(name) or node


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="surrogateescape")


def _words(node: Node) -> str:
    return "".join(_text(node).split())
