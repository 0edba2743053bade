"""Compares LLVM IR, symbol by symbol. It shares no logic with the rules that it audits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from posixpath import normpath

_NAME = r'@(?:"[^"\n]*"|[\w.$-]+)'
_GLOBAL = re.compile(rf"\n({_NAME}) = (?!external |extern_weak )(.*)")
_FUNCTION = re.compile(rf"\ndefine ([^@\n]*)({_NAME}).*\n")
_TOKEN = re.compile(
    rf"""{_NAME}|%"[^"\n]*"|c"[^"\n]*"|[,\dtef] -?\d[\w.+-]*+(?!\ x)"""
    r"|= (?:[if]cmp \w+|f?(?:add|sub|mul)|[usf](?:div|rem)|shl|[la]shr|and|x?or|\w+ext|\w*trunc"
    r"|fpto\w+|\w+tofp) "
)
# Numbers that count through a compiler run: of lambdas, unnamed types, and repeated names.
_SERIAL = re.compile(r'\d+\$_\d+|\.\d+(?="?$)')
_PATH = re.compile(r'c"[\w./+-]+\.(?:[ch]|[ch]pp|cc|inl)\\00"')
_BLOCK = re.compile(r"^([\w.$-]+):.*\n", re.MULTILINE)
_EDGE = re.compile(r"(?<!unwind )label %([\w.$-]+)")
_BOOKKEEPING = ("@llvm.", "@_GLOBAL__", '@"_GLOBAL__')
_ONE_OF_MANY = ("internal", "linkonce", "weak", "available_externally")


class Module:
    """What one compiler run defines."""

    def __init__(self, text: str) -> None:
        self.bodies: dict[str, list[str]] = defaultdict(list)
        self.strong: set[str] = set()
        self.variables: Counter[str] = Counter()
        """The writable ones that each object has a copy of."""
        self._private: dict[str, str] = {}
        for name, rest in _GLOBAL.findall(text):
            if rest.startswith("private"):
                self._private[name] = rest
            else:
                self._add(name, rest, rest)
                own = re.match(r"internal (?:\S+ )??global", rest)
                self.variables[_SERIAL.sub("", name)] += bool(own)
        for found in _FUNCTION.finditer(text):
            self._add(found[2], found[1], text[found.end() : text.index("\n}\n", found.end() - 1)])

    def _add(self, name: str, linkage: str, body: str) -> None:
        if not name.startswith(_BOOKKEEPING):
            self.bodies[_SERIAL.sub("", name)].append(body)
            if not linkage.startswith(_ONE_OF_MANY):
                self.strong.add(name)

    def tokens(self, body: str) -> list[str]:
        """What a body calls and refers to, with its constants and its arithmetic, in order."""
        tokens: list[str] = []
        for token in _TOKEN.findall(body):
            if token in self._private:  # A literal counts by its content.
                tokens += self.tokens(self._private[token].replace(token, ""))
            elif token[0] == "@" or "$_" in token:
                tokens.append(_SERIAL.sub("", token))
            elif token[0] == "c" and _PATH.fullmatch(token):
                tokens.append(normpath(token[2:]))
            elif token[0] != "%":
                tokens.append(token)
        return tokens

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
    cache: dict[str, list[list[str]]] = {}
    for source, module in alone.items():
        for name, bodies in module.bodies.items():
            others = merged.bodies.get(name, [])
            if name not in cache:
                cache[name] = [merged.tokens(other) for other in others]
            for body in bodies:
                own = module.tokens(body)
                if own in cache[name] or any(_same(module, body, merged, o) for o in others):
                    continue
                yield f"{source}: {name[1:]} {_contrast(own, cache[name])}"
    for name in sorted(merged.strong.difference(*(module.strong for module in alone.values()))):
        yield f"{name[1:]} is defined only when merged"
    copies = sum((module.variables for module in alone.values()), Counter())
    for name in copies - merged.variables:
        if _is_written(name, merged):
            yield f"{name[1:]} has a copy in each file, but they share one when merged"


def _same(module: Module, body: str, merged: Module, other: str) -> bool:
    """Clang leaves out the clean-up after a call if it has seen that the callee cannot throw."""
    (usual, unwinding), (other_usual, other_unwinding) = module.paths(body), merged.paths(other)
    return usual == other_usual and (unwinding <= other_unwinding or other_unwinding <= unwinding)


def _is_written(name: str, module: Module) -> bool:
    """Whether code other than its initialiser could change it. A `const` object is marked so."""
    uses = (
        body
        for symbol, bodies in module.bodies.items()
        for body in bodies
        if name[1:] in body and symbol != name and "__cxx_global" not in symbol
    )
    return any(uses)


def _contrast(own: list[str], others: list[list[str]]) -> str:
    if not others:
        return "is missing when merged"
    other = max(others, key=lambda tokens: len(set(tokens) & set(own)))
    lost, gained = Counter(own) - Counter(other), Counter(other) - Counter(own)
    return f"has {list(lost)[:4]} alone, but {list(gained)[:4]} when merged"
