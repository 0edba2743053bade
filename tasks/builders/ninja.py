"""The build statements of a Ninja file that CMake wrote."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

_STATEMENT = re.compile(r"^build (.*)\n((?:  .*\n)*)", re.MULTILINE)
_WORD = re.compile(r"(?:\$.|[^\s$:|])+|:|\|[|@]?")


@dataclass(frozen=True)
class Edge:
    outputs: tuple[str, ...]
    rule: str
    inputs: tuple[str, ...]
    """Those that the command names."""
    also_needs: tuple[str, ...]

    @property
    def compiles(self) -> bool:
        return "_COMPILER__" in self.rule

    @property
    def links(self) -> bool:
        return "_LINKER__" in self.rule


class NinjaFile:
    def __init__(self, text: str) -> None:
        self._text = text
        edges = (_edge(found[1]) for found in _STATEMENT.finditer(text))
        self.by_output = {output: edge for edge in edges for output in edge.outputs}

    def needed_for(self, targets: Iterable[str]) -> list[Edge]:
        """Each edge after those that it needs."""
        seen: set[Edge] = set()

        def visit(names: Iterable[str]) -> Iterator[Edge]:
            for edge in filter(None, map(self.by_output.get, names)):
                if edge not in seen:
                    seen.add(edge)
                    yield from visit((*edge.inputs, *edge.also_needs))
                    yield edge

        return list(visit(targets))

    def generating_only(self) -> str:
        """The file with nothing to do for compilations and links.

        CMake orders a target's generators after the libraries that it links, without need.
        """

        def rewrite(found: re.Match[str]) -> str:
            edge = _edge(found[1])
            return _phony(edge) if edge.compiles or edge.links else found[0]

        return _STATEMENT.sub(rewrite, self._text)

    def linking_only(self, inputs: Mapping[str, Sequence[str]]) -> str:
        """The file without its compilations, and with other inputs for some links."""

        def rewrite(found: re.Match[str]) -> str:
            edge = _edge(found[1])
            if edge.compiles:
                return _phony(edge)
            if edge.outputs[0] not in inputs:
                return found[0]
            words = _WORD.findall(found[1])
            start = words.index(":") + 2
            words[start : start + len(edge.inputs)] = map(_escape, inputs[edge.outputs[0]])
            return f"build {' '.join(words)}\n{found[2]}"

        return _STATEMENT.sub(rewrite, self._text)


def _edge(line: str) -> Edge:
    words = _WORD.findall(line)
    colon = words.index(":")
    after = words[colon + 2 :]
    end = next((n for n, word in enumerate(after) if word[0] == "|"), len(after))
    return Edge(_names(words[:colon]), words[colon + 1], _names(after[:end]), _names(after[end:]))


def _phony(edge: Edge) -> str:
    return f"build {' '.join(map(_escape, edge.outputs))}: phony\n"


def _names(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(re.sub(r"\$([ :$])", r"\1", word) for word in words if word[0] != "|")


def _escape(name: str) -> str:
    return re.sub(r"([ :$])", r"$\1", name)
