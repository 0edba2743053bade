"""What one file declares and uses, judged by its preprocessed text."""

import re
from dataclasses import dataclass, replace
from functools import cache

from .declarations import Declaration, declarations
from .outline import Namespace, Stretch, outline
from .survey import POSITIONAL
from .text import WORD, code_only, is_harmless_pragma

_PRAGMA = re.compile(r"^[ \t]*#pragma +(.*)", re.MULTILINE)
_DIRECTIVE = re.compile(r"\n[ \t]*#(?!include\b).*")
_USING = re.compile(r"using\s+namespace\s+([\w\s:]+);")
_ALIAS = re.compile(r"namespace\s+(\w+)\s*=")
# A member's name is not looked up in a namespace, nor is that of a namespace that is opened.
_USE = re.compile(r"(?:\.|->)\s*+\w++|namespace\s++\w++\s*+\{|(\w++(?:\s*+::\s*+\w++)*+)")
_FOR_LINKER = re.compile(
    r"(?:__attribute(?:__)?\s*\(\(|\[\[)[^;{]*?"
    r"\b_*(?:constructor|destructor|init_priority|section|weak|weakref|alias|ifunc)_*\b"
)
_CALLED = re.compile(r"(\w+)\s*\(")
_OPERATOR = re.compile(r"\boperator\b")


@dataclass(frozen=True)
class Facts:
    declarations: tuple[Declaration, ...]
    uses: frozenset[tuple[str, str]]
    """Each name that is not a member access, after the name that qualifies it or after ""."""
    namespaces: frozenset[Namespace]
    directives: frozenset[tuple[Namespace, str]]
    """Its using-directives at namespace scope."""
    nominated: frozenset[str]
    """The last names in its using-directives, at any scope."""
    aliases: frozenset[str]
    """Its other names for namespaces."""
    late_directive: bool
    late_include: bool
    nested_include: bool
    c_includes: list[int]
    takes_linkage: bool
    """What it declares would change if it were included inside `extern "C"`."""
    lasting_pragma: bool
    positional: bool
    """It uses __COUNTER__ for more than making a name of its own, or uses __BASE_FILE__."""
    instructs_linker: bool
    """It has an attribute that makes a symbol weak, runs it at the start or gives it a section."""


@cache
def read_facts(text: str, system: bool) -> Facts:
    code = code_only("\n" + text)
    pragmas = _PRAGMA.findall(code)
    code = _DIRECTIVE.sub("", code)
    shape = outline(code)
    found: list[Declaration] = []
    directives: set[tuple[Namespace, str]] = set()
    late = False
    for stretch in shape.stretches:
        # No other file can open a namespace that the counter named.
        private = any(POSITIONAL in name for name in stretch.namespace)
        for directive in () if private else _USING.finditer(stretch.text):
            directives.add((stretch.namespace, "".join(directive[1].split())))
            late |= bool(found or _USING.sub("", stretch.text[: directive.start()]).strip())
        if not (system and _is_implementation(stretch)):
            for declaration in declarations(stretch):
                found += [declaration] if declaration.name else _in_doubt(declaration, system)
    namespaces = {s.namespace[:n] for s in shape.stretches for n in range(len(s.namespace) + 1)}
    found += (Declaration(name[:-1], name[-1], "namespace") for name in sorted(namespaces) if name)
    return Facts(
        tuple(found),
        _uses(code),
        frozenset(namespaces | {()}),
        frozenset(directives),
        frozenset(name.rpartition(":")[2].strip() for name in _USING.findall(code)),
        frozenset(_ALIAS.findall(code)),
        late,
        shape.late_include,
        shape.nested_include,
        shape.c_includes,
        not all(stretch.enclosed for stretch in shape.stretches),
        not all(map(is_harmless_pragma, pragmas)),
        POSITIONAL in text and bool(re.search(rf"\b\d+{POSITIONAL}", text)),
        bool(_FOR_LINKER.search(code)),
    )


def runs_at_start(fact: Facts) -> bool:
    """Whether the file may have an initialiser of its own."""
    return fact.instructs_linker or any(found.runs_at_start for found in fact.declarations)


def _is_implementation(stretch: Stretch) -> bool:
    return any(name.startswith("__") for name in stretch.namespace)


def _in_doubt(blank: Declaration, system: bool) -> list[Declaration]:
    """Text that the parser did not understand may declare any name in it, and may do anything."""
    text = blank.signature
    names = set(_CALLED.findall(text) if system else WORD.findall(text)) - KEYWORDS
    if _OPERATOR.search(text):
        names.add("operator?")
    worst = replace(blank, defines=True, has_state=True, runs_at_start=True)
    return [replace(worst, name=name) for name in sorted(names)]


def _uses(code: str) -> frozenset[tuple[str, str]]:
    uses: set[tuple[str, str]] = set()
    for use in set(_USE.findall(code)):
        names = WORD.findall(use)
        # In `return ::f()` the keyword qualifies nothing.
        uses.update(zip(["", *("" if n in KEYWORDS else n for n in names)], names, strict=False))
    return frozenset(uses)


KEYWORDS = frozenset(
    WORD.findall(
        """alignas alignof and auto bool case char class co_await co_return co_yield const
        consteval constexpr constinit decltype default delete do double else enum explicit extern
        false float friend inline int long mutable namespace new noexcept not nullptr operator or
        private protected public return short signed sizeof static static_assert struct template
        thread_local throw true typedef typename union unsigned using virtual void volatile"""
    )
)
