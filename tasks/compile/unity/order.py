"""Keeps initialisers in the order in which a link names their objects."""

from collections.abc import Collection, Sequence
from itertools import accumulate

from ...builders.graph import Graph


class LinkOrder:
    """A unit takes the place of its first member, so each other member moves forward."""

    def __init__(self, graph: Graph, free: Collection[str], quiet: Collection[str]) -> None:
        """The `free` objects have no initialiser of their own, and the `quiet` ones none at all."""
        self._graph, self._free, self._quiet = graph, free, quiet
        self._places: dict[str, dict[str, tuple[int, int]]] = {}

    def allows(self, members: Sequence[str], new: str) -> bool:
        """Whether in every link the object comes after the members, and passes no initialiser."""
        for link in self._graph.consumers[new]:
            if link.target not in self._places:
                starting = accumulate((name not in self._quiet for name in link.inputs), initial=0)
                self._places[link.target] = dict(
                    zip(link.inputs, enumerate(starting), strict=False)
                )
            places = self._places[link.target]
            if places[new] < places[members[-1]]:
                return False
            between = places[new][1] - places[members[0]][1]
            own = sum(member not in self._quiet for member in members)
            if new not in self._free and between > own:
                return False
        return True
