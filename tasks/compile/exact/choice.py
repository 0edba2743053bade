"""Chooses which beginnings of prefixes are worth precompiling. No choice can be wrong."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cache

from .prefix import Prefix

# These are in bytes of text that the compiler could parse in the same time.
COST_PER_BYTE = 1.45
"""Of checking and precompiling."""
COST_PER_HEADER_SET = 300_000
"""Of starting the compiler twice."""
COST_PER_USE = 60_000
SAVING_PER_BYTE = 0.9


@dataclass(eq=False)
class Node:
    """A beginning that several prefixes share, and after which they part."""

    length: int
    size: int
    sources: list[str]
    children: list[Node] = field(default_factory=list)


def choose(prefixes: Mapping[str, Prefix]) -> list[Node]:
    """The nodes that save most together, each before those that go on from it."""

    def branch(sources: list[str], length: int, size: int) -> Node:
        while True:
            by_header: dict[Hashable, list[str]] = defaultdict(list)
            for source in sources:
                if length < len(steps := prefixes[source].steps):
                    by_header[steps[length].header.text].append(source)
            groups = [group for group in by_header.values() if len(group) > 1]
            if not groups or len(groups[0]) < len(sources):
                break
            length, size = length + 1, size + prefixes[sources[0]].steps[length].size
        sizes = (size + prefixes[group[0]].steps[length].size for group in groups)
        children = [branch(g, length + 1, s) for g, s in zip(groups, sizes, strict=True)]
        return Node(length, size, sources, children)

    @cache
    def best(node: Node, inherited: float) -> tuple[float, tuple[Node, ...]]:
        """The saving and the choice below a node whose sources each save `inherited` already."""

        def below(each: float) -> tuple[float, tuple[Node, ...]]:
            results = [best(child, each) for child in node.children]
            staying = len(node.sources) - sum(len(child.sources) for child in node.children)
            saving = staying * each + sum(saving for saving, _ in results)
            return saving, tuple(chosen for _, nodes in results for chosen in nodes)

        saving, nodes = below(SAVING_PER_BYTE * node.size - COST_PER_USE)
        taken = saving - COST_PER_BYTE * node.size - COST_PER_HEADER_SET, (node, *nodes)
        return max(below(inherited), taken, key=lambda result: result[0])

    return list(best(branch(list(prefixes), 0, 0), 0)[1]) if prefixes else []
