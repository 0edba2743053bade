"""A Ninja file as a value: read from what CMake wrote, changed, and written again."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

_STATEMENT = re.compile(r"^build (.*)\n((?:  .*\n)*)", re.MULTILINE)
_CONTINUATION = re.compile(r"(\$\$)|\$\n *")
_VARIABLE = re.compile(r"^(\w+) = (.*)", re.MULTILINE)
_UNNEEDED = re.compile(r"^(?:#.*|default .*)?\n", re.MULTILINE)
_WORD = re.compile(r"(?:\$.|[^ $:|]+)+|:|\|[|@]?")
_ESCAPE = re.compile(r"\$(?:([ :$])|\{(\w+)\})")


@dataclass(frozen=True, eq=False)
class Edge:
    """A build statement."""

    outputs: tuple[str, ...]
    rule: str
    inputs: tuple[str, ...] = ()
    """Those that the command gets as $in."""
    implicit: tuple[str, ...] = ()
    order_only: tuple[str, ...] = ()
    implicit_outputs: tuple[str, ...] = ()
    bindings: str = ""
    """Its variables, as indented lines."""

    @property
    def is_phony(self) -> bool:
        return self.rule == "phony"

    @property
    def read(self) -> tuple[str, ...]:
        return (*self.inputs, *self.implicit)

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.read, *self.order_only)

    @property
    def written(self) -> tuple[str, ...]:
        return (*self.outputs, *self.implicit_outputs)

    @cached_property
    def text(self) -> str:
        def words(mark: str, names: tuple[str, ...]) -> str:
            escaped = (escape(name).replace(" ", "$ ").replace(":", "$:") for name in names)
            return " ".join([mark, *escaped]) if names else ""

        left = words("build", self.outputs) + words(" |", self.implicit_outputs)
        right = words("", self.inputs) + words(" |", self.implicit) + words(" ||", self.order_only)
        return f"{left}: {self.rule}{right}\n{self.bindings}"


@dataclass(frozen=True)
class Manifest:
    head: str = ""
    """Its variables, rules and pools."""
    edges: tuple[Edge, ...] = field(default=(), repr=False)

    @cached_property
    def by_output(self) -> dict[str, Edge]:
        return {name: edge for edge in self.edges for name in edge.written}

    def needed_for(self, targets: Iterable[str]) -> list[Edge]:
        """Each edge after those that it needs."""
        ordered: list[Edge] = []
        seen: set[Edge] = set()
        stack: list[str | Edge] = [*reversed(list(targets))]
        while stack:
            item = stack.pop()
            if isinstance(item, Edge):
                ordered.append(item)
            elif (edge := self.by_output.get(item)) and edge not in seen:
                seen.add(edge)
                stack += (edge, *reversed(edge.needs))
        return ordered


def escape(text: str) -> str:
    return text.replace("$", "$$")


def bindings(**values: str) -> str:
    return "".join(f"  {name} = {escape(value)}\n" for name, value in values.items())


def read_manifest(text: str) -> Manifest:
    """CMake writes its variables and rules before the statements that use them."""
    text = _CONTINUATION.sub(r"\1", text)
    head = _UNNEEDED.sub("", _STATEMENT.sub("", text))
    variables = {name: _unescape(value, {}) for name, value in _VARIABLE.findall(head)}
    edges = (_read_edge(line, below, variables) for line, below in _STATEMENT.findall(text))
    return Manifest(head, tuple(edges))


def _read_edge(line: str, below: str, variables: Mapping[str, str]) -> Edge:
    def parts(words: list[str]) -> dict[str, tuple[str, ...]]:
        found: dict[str, list[str]] = {"": [], "|": [], "||": [], "|@": []}
        current = found[""]
        for word in words:
            if word in found:
                current = found[word]
            else:
                current.append(_unescape(word, variables))
        return {mark: tuple(names) for mark, names in found.items()}

    words = _WORD.findall(line)
    colon = words.index(":")
    left, right = parts(words[:colon]), parts(words[colon + 2 :])
    return Edge(
        outputs=left[""],
        rule=words[colon + 1],
        inputs=right[""],
        implicit=right["|"],
        order_only=right["||"],
        implicit_outputs=left["|"],
        bindings=below,
    )


def _unescape(word: str, variables: Mapping[str, str]) -> str:
    if "$" not in word:
        return word
    return _ESCAPE.sub(lambda found: found[1] or variables.get(found[2], ""), word)
