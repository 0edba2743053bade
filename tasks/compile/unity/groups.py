"""Chooses which sources are compiled together, among those that the rules allow."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from .headers import HeaderSet, choose_headers
from .rules import Candidate, Rules
from .survey import union

# This bounds a compiler's memory, and the wait for the last unit.
MAX_FILES = 24
MayFollow = Callable[[Sequence[Candidate], Candidate], bool]


@dataclass(frozen=True)
class Group:
    headers: HeaderSet | None
    members: list[Candidate]

    @property
    def precompiled(self) -> int:
        return self.headers.pieces if self.headers else 0

    @property
    def pieces(self) -> int:
        """All that its unit reads."""
        return self.precompiled | union(member.piece.closure for member in self.members)


def form_groups(
    rules: Rules, sorts: Iterable[Sequence[Candidate]], may_follow: MayFollow
) -> Iterator[Group]:
    """Each group is of one sort, and has one set of precompiled headers."""
    chosen = choose_headers(rules)
    for sort in sorts:
        groups: list[Group] = []
        for candidate in sort:
            hosts = (
                group
                for group in groups
                if group.headers is chosen.get(candidate)
                and len(group.members) < MAX_FILES
                and may_follow(group.members, candidate)
            )
            if host := next((group for group in hosts if _fits(rules, group, candidate)), None):
                host.members.append(candidate)
            else:
                groups.append(Group(chosen.get(candidate), [candidate]))
        yield from groups


def _fits(rules: Rules, group: Group, new: Candidate) -> bool:
    if not all(rules.may_merge(new, member) for member in group.members):
        return False
    sources = [member.piece for member in (*group.members, new)]
    includes = (header for source in sources for header in source.includes)
    return rules.macros.allow(includes, sources, group.precompiled)
