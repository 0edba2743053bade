"""Compares LLVM IR, symbol by symbol. It shares no logic with the rules that it audits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from posixpath import normpath

NAME = r'@(?:"[^"\n]*"|[\w.$-]+)'
_GLOBAL = re.compile(rf"\n({NAME}) = (?!external |extern_weak )(.*)")
_FUNCTION = re.compile(rf"\ndefine ([^@\n]*)({NAME}).*\n")
_TOKEN = re.compile(
    rf"""{NAME}|%"[^"\n]*"|c"[^"\n]*"|[,\dtef] -?\d[\w.+-]*+(?!\ x)"""
    r"|= (?:[if]cmp \w+|f?(?:add|sub|mul)|[usf](?:div|rem)|shl|[la]shr|and|x?or|\w+ext|\w*trunc"
    r"|fpto\w+|\w+tofp) "
)
# Numbers that count through a compiler run: of lambdas, unnamed types, and repeated names.
# The digit before a lambda's name is its length. Those before that belong to another name.
_SERIAL = re.compile(r'3\$_\d|4\$_\d{2}|5\$_\d{3}|6\$_\d{4}|\.\d+(?="?$)')
_RENAMED = r"_merged\d+"
_EXPORTED_RENAMED = re.compile(
    rf"""\n(?:(?:declare|define(?!\ internal))[^@\n]*|(?=@\S*\ =\ (?!internal|private)))
    @"?([\w.$]*{_RENAMED}[\w.$]*)""",
    re.VERBOSE,
)
_LENGTH = re.compile(r"(?<![ST])[1-9]\d*(?=[A-Za-z_])")
_MANGLED = re.compile(r' c"(?:[NZ\d]|St)[\w$]+\\00"')
_ADDRESS = re.compile(rf"getelementptr inbounds \([^@()]*({NAME})(?:, i\d+ 0)+\)")
_PATH = re.compile(r'c"[\w./+-]+\.(?:[ch]|[ch]pp|cc|inl)\\00"')
_BLOCK = re.compile(r"^([\w.$-]+):.*\n", re.MULTILINE)
_EDGE = re.compile(r"(?<!unwind )label %([\w.$-]+)")
_BOOKKEEPING = ("@llvm.", "@_GLOBAL__", '@"_GLOBAL__')
_TYPE = re.compile(r'\n%"?((?:class|struct|union)\.[^\n]*?) = type (<?\{.*)')
_TYPE_NAME = re.compile(r'%(?:"[^"\n]*"|[\w.$-]+)')
_POINTER = re.compile(r"(?:\w+ \([^()]*\)|\w+|\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\})\*")
_LOOSE_MATH = re.compile(r"= f(?:add|sub|mul|div) (?:\w+ )*?(?:fast|reassoc|contract) ")
_ONE_OF_MANY = ("internal", "linkonce", "weak", "available_externally")


@lru_cache(maxsize=2**16)
def unnumbered(name: str) -> str:
    """The name without serial numbers, such as those from __COUNTER__ and from renaming.

    Merging can only confuse identifiers that are equal, so this hides no wrong reference.
    """
    name, position = _SERIAL.sub("", name), 0
    while found := _LENGTH.search(name, position):
        position = found.end() + int(found[0])
        if position > len(name):  # It is a template's argument, such as libc++'s 2**64 - 1.
            position = found.end()
            continue
        stem = re.sub(f"{_RENAMED}$", "", name[found.end() : position])
        stem = re.sub(r"(?<!_GLOBAL__N)_\d+$", "_", stem)
        if found.end() + len(stem) < position:
            head = f"{name[: found.start()]}{len(stem)}{stem}"
            name, position = head + name[position:], len(head)
    return name


class Module:
    """What one compiler run defines."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.functions: dict[str, str] = {}
        """Each body, by its exact name."""
        self.bodies: dict[str, list[str]] = defaultdict(list)
        self.strong: set[str] = set()
        self.variables: Counter[str] = Counter()
        """The writable ones that each object has a copy of."""
        self.renamed: list[str] = _EXPORTED_RENAMED.findall(text)
        """The renamed symbols that the linker would see."""
        self._meanings: dict[str, list[list[str]]] = {}
        self._private: dict[str, str] = {}
        for name, rest in _GLOBAL.findall(text):
            if rest.startswith("private"):
                self._private[name] = rest
            else:
                self._add(name, rest, rest)
                own = re.match(r"internal (?:\S+ )??global", rest) and "@_ZGV" not in name
                self.variables[unnumbered(name)] += bool(own)
        for found in _FUNCTION.finditer(text):
            body = text[found.end() : text.index("\n}\n", found.end() - 1)]
            self.functions[found[2]] = body
            self._add(found[2], found[1], body)

    def _add(self, name: str, linkage: str, body: str) -> None:
        if not name.startswith(_BOOKKEEPING):
            self.bodies[unnumbered(name)].append(body)
            if not linkage.startswith(_ONE_OF_MANY):
                self.strong.add(unnumbered(name))

    def tokens(self, body: str) -> list[str]:
        """What a body calls and refers to, with its constants and its arithmetic, in order."""
        tokens: list[str] = []
        is_type_name = "constant [" in body[:60] and bool(_MANGLED.search(body))
        for token in _TOKEN.findall(_ADDRESS.sub(r"\1", body)):
            if token in self._private:  # A literal counts by its content.
                tokens += self.tokens(self._private[token].replace(token, ""))
            elif token[0] == "@" or (is_type_name and token[0] == "c"):
                tokens.append(unnumbered(token))
            elif token[0] == "c" and _PATH.fullmatch(token):
                tokens.append(normpath(token[2:]))
            elif token[0] != "%":
                tokens.append(token)
        return tokens

    def meanings(self, name: str) -> list[list[str]]:
        """The tokens of each definition of that name."""
        if name not in self._meanings:
            self._meanings[name] = [self.tokens(body) for body in self.bodies.get(name, [])]
        return self._meanings[name]

    def layouts(self) -> dict[str, set[str]]:
        """By a class's name, the fields of each class that has it. All pointers count as equal."""
        found: dict[str, set[str]] = defaultdict(set)
        for name, fields in _TYPE.findall(self.text):
            fields = _TYPE_NAME.sub("class", fields)
            while (simpler := _POINTER.sub("ptr", fields)) != fields:
                fields = simpler
            found[re.sub(r'(?:\.\d+|\.base)*"?$', "", name)].add(fields)
        return found

    def paths(self, body: str) -> tuple[list[str], set[str]]:
        """The tokens of the usual path, and the symbols that only an exception reaches."""
        parts = _BLOCK.split(body)
        blocks = dict(zip(["", *parts[1::2]], parts[::2], strict=True))
        usual: set[str] = set()
        queue = ["", *([] if parts[0].strip() else parts[1:2])]
        while queue:
            if (label := queue.pop()) not in usual:
                usual.add(label)
                queue += _EDGE.findall(blocks[label])
        main = "".join(text for label, text in blocks.items() if label in usual)
        rest = "".join(text for label, text in blocks.items() if label not in usual)
        return self.tokens(main), {token for token in self.tokens(rest) if token[0] == "@"}


def differences(alone: Mapping[str, Module], merged: Module) -> Iterator[str]:
    """How the merged module departs from the modules of its sources."""
    for source, module in alone.items():
        for name, bodies in module.bodies.items():
            others = merged.bodies.get(name, [])
            meanings = merged.meanings(name)
            for body in bodies:
                own = module.tokens(body)
                if own in meanings or any(_same(module, body, merged, o) for o in others):
                    continue
                yield f"{source}: {name[1:]} {_contrast(own, meanings)}"
    for name in sorted(merged.strong.difference(*(module.strong for module in alone.values()))):
        yield f"{name[1:]} is defined only when merged"
    layouts = merged.layouts()
    for source, module in alone.items():
        for name, own_layouts in module.layouts().items():
            if name in layouts and (lost := own_layouts - layouts[name]):
                yield f"{source}: {name} is laid out as {min(lost)} alone, but not when merged"
    if len(alone) > 1 and _LOOSE_MATH.search(merged.text):
        yield f"{', '.join(alone)}: with fast math, merging lets the optimiser round differently"
    yield from (f"{name} is renamed, but is not the file's own" for name in merged.renamed)


def shared_variables(alone: Iterable[Module], merged: Module) -> set[str]:
    """The variables in use that each file has a copy of, and that are one when merged."""
    copies = sum((module.variables for module in alone), Counter[str]())
    return {name for name in copies - merged.variables if _is_used(name, merged)}


def constants(text: str) -> set[str]:
    """The variables that debug information marks `const`. The IR does not, if code fills them."""
    nodes = dict(re.findall(r"\n(!\d+) = (.*)", text))

    def is_constant(node: str) -> bool:
        tag = re.search(r"tag: DW_TAG_(\w+)", nodes[node])
        if tag and tag[1] not in ("typedef", "array_type"):
            return tag[1] in ("const_type", "reference_type")
        inner = re.search(r"\b(?:var|type|baseType): (!\d+)", nodes[node])
        return bool(inner and is_constant(inner[1]))

    described = re.findall(rf"\n({NAME}) = internal .*!dbg (!\d+)", text)
    return {unnumbered(name) for name, node in described if is_constant(node)}


def _same(module: Module, body: str, merged: Module, other: str) -> bool:
    """Clang leaves out the clean-up after a call if it has seen that the callee cannot throw."""
    (usual, unwinding), (other_usual, other_unwinding) = module.paths(body), merged.paths(other)
    return usual == other_usual and (unwinding <= other_unwinding or other_unwinding <= unwinding)


def _is_used(name: str, module: Module) -> bool:
    """Whether anything but its initialiser refers to it."""
    return any(
        name in tokens
        for symbol in module.bodies
        if symbol != name and "__cxx_global" not in symbol
        for tokens in module.meanings(symbol)
    )


def _contrast(own: list[str], others: list[list[str]]) -> str:
    if not others:
        return "is missing when merged"
    other = max(others, key=lambda tokens: len(set(tokens) & set(own)))
    lost, gained = Counter(own) - Counter(other), Counter(other) - Counter(own)
    return f"has {list(lost)[:4]} alone, but {list(gained)[:4]} when merged"
