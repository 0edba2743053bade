"""Compares what a linker makes of the separate objects and of the units' objects."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...builders.graph import Link
from .objects import Object


@dataclass(frozen=True, eq=False)
class File:
    """A source, as its own object shows it."""

    source: str
    object: Object
    runs_at_start: bool
    """It has an initialiser that another file could rely on."""
    has_effects: bool
    """One of its initialisers does more than to fill its own variable."""
    weak_meanings: Mapping[str, str]
    """By name, what each of its weak definitions holds."""

    @property
    def order_matters(self) -> bool:
        return self.has_effects or bool(self.object.named_sections)


@dataclass(frozen=True, eq=False)
class Member:
    """An object that a link takes, with the files whose code it has."""

    files: tuple[File, ...]
    object: Object

    def __str__(self) -> str:
        return " + ".join(file.source for file in self.files)


def symbol_differences(unit: Member) -> Iterator[str]:
    """How a unit's symbols and sections depart from those of its files."""
    merged = unit.object
    own = {name: (file, s) for file in unit.files for name, s in file.object.own.items()}
    for name, (file, symbol) in own.items():
        if merged.defined.get(name) != symbol:
            yield f"{file.source}: {name} has another linkage or visibility when merged"
    for name in sorted(merged.own.keys() - own.keys()):
        yield f"{unit}: {name} is defined only when merged"
    for file in unit.files:
        for name, symbol in file.object.undefined.items():
            if name in merged.undefined and merged.undefined[name].is_weak != symbol.is_weak:
                yield f"{file.source}: its use of {name} is weak only alone or only when merged"
    sections = frozenset().union(*(file.object.named_sections for file in unit.files))
    for name in sorted(sections ^ merged.named_sections):
        yield f"{unit}: the section {name} is there only alone or only when merged"


@dataclass(frozen=True)
class Links:
    """A build's links, with the members of each as separate files and as units."""

    links: Sequence[Link]
    """The inputs of each are the libraries that upstream declares for it."""
    separate: Mapping[str, Sequence[Member]]
    merged: Mapping[str, Sequence[Member]]
    beyond_runtime: Callable[[Collection[str]], set[str]]
    """Gives those of some symbols that the C and C++ libraries do not have."""

    def differences(self) -> Iterator[str]:
        for link in self.links:
            yield from self._order(link)
            for unit in (unit for unit in self.merged[link.target] if len(unit.files) > 1):
                for name in sorted(unit.object.defined.keys() & self._contested):
                    yield f"{unit}: {name} can be replaced or is optional, and merging binds it"
        yield from self._archives()

    def _order(self, link: Link) -> Iterator[str]:
        """A link has the same files, and an initialiser with effects follows all that it did."""
        before, after = (
            [file for member in members[link.target] for file in member.files]
            for members in (self.separate, self.merged)
        )
        if strays := set(before) ^ set(after):
            for file in sorted(strays, key=lambda file: file.source):
                side = "alone" if file in before else "when merged"
                yield f"in {link.target}, {file.source} is linked only {side}"
            return
        place = {file: number for number, file in enumerate(after)}
        latest: File | None = None
        for file in (file for file in before if file.runs_at_start or file.order_matters):
            if latest and place[latest] > place[file]:
                if file.order_matters:
                    yield f"in {link.target}, {file.source} moves before {latest.source}"
            else:
                latest = file

    @cached_property
    def _files(self) -> list[File]:
        members = (member for members in self.separate.values() for member in members)
        return list(dict.fromkeys(file for member in members for file in member.files))

    @cached_property
    def _contested(self) -> set[str]:
        """The symbols for which it matters which objects a linker has, and in what order.

        Each has several definitions that can meet, or a weak use.
        """
        found: set[str] = set()
        for link in self.links:
            definitions: dict[str, dict[str, File]] = defaultdict(dict)
            for file in self._reached_by(link):
                for name in file.object.own:
                    definitions[name][file.weak_meanings.get(name, file.source)] = file
                found.update(name for name, s in file.object.undefined.items() if s.is_weak)
            found.update(name for name, files in definitions.items() if len(files) > 1)
        return found

    def _reached_by(self, link: Link) -> Iterable[File]:
        by_target = {other.target: other for other in self.links}
        targets = [link.target]
        for target in targets:
            targets += (n for n in by_target[target].inputs if n not in targets)
        return (file for t in targets for member in self.separate[t] for file in member.files)

    def _archives(self) -> Iterator[str]:
        """A program takes whole members of an archive, and all that those refer to."""
        archives = [link.target for link in self.links if link.is_archive]
        undefined = {
            name
            for members in (self.separate, self.merged)
            for target in archives
            for member in members[target]
            for name in member.object.undefined
        }
        known = {n for t in archives for m in self.separate[t] for n in m.object.defined}
        foreign = self.beyond_runtime(undefined - known) if undefined - known else set()
        alone, merged = (self._brought(m, archives, foreign) for m in (self.separate, self.merged))
        # Whoever links an archive is told by upstream to link these too.
        declared = {k.target: set(map(_library, k.inputs)) for k in self.links}
        for (target, file), brought in alone.items():
            if (target, file) not in merged:  # `_order` has reported that.
                continue
            for item in sorted(merged[target, file] - brought - declared[target])[:3]:
                yield f"in {target}, {file.source} brings {item} only when merged"
            for item in sorted(brought - merged[target, file])[:3]:
                yield f"in {target}, {file.source} brings {item} only alone"

    def _brought(
        self, members: Mapping[str, Sequence[Member]], archives: Sequence[str], foreign: set[str]
    ) -> dict[tuple[str, File], frozenset[str]]:
        """For each file of each archive, all that a program can notice once it uses that file."""
        places = [(target, member) for target in archives for member in members[target]]
        homes: dict[str, list[int]] = defaultdict(list)
        for number, (_, member) in enumerate(places):
            for name in member.object.defined:
                homes[name].append(number)
        needs: list[set[int]] = []
        items: list[frozenset[str]] = []
        for target, member in places:
            wanted = [
                name for name, symbol in member.object.undefined.items() if not symbol.is_weak
            ]
            # The linker takes the first definition, and looks in the member's own archive too.
            needs.append(
                {
                    min(homes[name], key=lambda number: places[number][0] != target)
                    for name in wanted
                    if name in homes
                }
            )
            items.append(frozenset([*self._noticeable(member, foreign), _library(target)]))
        growing = True
        while growing:
            growing = False
            for number, others in enumerate(needs):
                grown = items[number].union(*(items[other] for other in others))
                growing |= len(grown) > len(items[number])
                items[number] = grown
        return {
            (t, file): found
            for (t, m), found in zip(places, items, strict=True)
            for file in m.files
        }

    def _noticeable(self, member: Member, foreign: set[str]) -> Iterator[str]:
        for file in member.files:
            if file.has_effects:
                yield f"the initialisers of {file.source}"
            for name in file.object.named_sections:
                yield f"what {file.source} has in the section {name}"
            for name in file.object.own.keys() & self._contested:
                yield f"the {name} of {file.source}"
        for name in member.object.undefined.keys() & foreign:
            yield f"a need for {name}"


def _library(target: str) -> str:
    return f"the library {target}"
