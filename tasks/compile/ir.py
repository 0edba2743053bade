"""Reads the text of LLVM IR: what a compiler run defines, and what each definition does."""

import re
from collections import Counter, defaultdict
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
