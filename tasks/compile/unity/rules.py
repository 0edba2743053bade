"""The rules that keep files apart, applied to one survey."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from .facts import Facts, read_facts
from .macros import Macros
from .names import Names
from .renaming import Renaming
from .survey import Piece, Survey, numbers_in, union


@dataclass(eq=False)
class Candidate:
    """A source that may be compiled together with text that it does not include."""

    piece: Piece
    includes: dict[Piece, str]
    """The headers that it includes and that may be named again before it."""
    shuns: int
    """The pieces that it must not see."""
    kind: Hashable
    """Only sources of one kind may be merged."""


class Rules:
    def __init__(self, survey: Survey, macros: Macros) -> None:
        self.macros = macros
        self.facts = {piece: read_facts(piece.text, piece.system) for piece in survey.pieces}
        project = {piece: fact for piece, fact in self.facts.items() if not piece.system}
        self.starting = union(
            p.bits for p, fact in self.facts.items() if not p.is_source and _starts(fact)
        )
        """Headers with an initialiser. A system header may have one too, as doctest's has."""
        self.emitting = self.starting | union(p.bits for p, f in project.items() if _emits(f))
        """Files that add code or data to every object that includes them."""
        self._stateful = union(p.bits for p, fact in project.items() if _has_state(fact))
        self._directing = {
            piece: fact.directives
            for piece, fact in project.items()
            if fact.directives and not piece.is_source
        }
        self._pervasive = union(p.bits for p, fact in project.items() if fact.lasting_pragma)
        self._textual = union(piece.bits for piece in project if self._is_textual(piece))
        # Naming one of these a second time would repeat its declarations.
        self._unguarded = union(
            piece.bits
            for piece, fact in project.items()
            if fact.declarations and not piece.is_source and not survey.written(piece).guarded
        )
        self._repeated = union(p.bits for p in project if p.times_read > 1) & self._unguarded
        self.nameable = [p for p in project if not p.is_source and self._may_be_named(p)]
        """The project's headers that other text than their includers' may include."""
        misread = set(macros.misread)
        read = [source for source in survey.sources if source not in misread]
        self.alone = list(filter(self._must_be_alone, read))
        self._survey, self._sound = survey, [s for s in read if s not in self.alone]

    @cached_property
    def candidates(self) -> list[Candidate]:
        """The sources that were read as they are alone, and that may meet other text."""
        found = [self._candidate(self._survey, source) for source in self._sound]
        for threat in Names(self.renaming.facts(), self._sound).threats():
            for number in numbers_in(threat.sources):
                found[number].shuns |= threat.pieces
        return found

    @cached_property
    def renaming(self) -> Renaming:
        sharing = list(filter(self._may_share, self._sound))
        return Renaming(self._survey, self.macros, self.facts, sharing)

    def _may_share(self, source: Piece) -> bool:
        """Whether another source may stand in its unit."""
        own = self.facts[source]
        ends_cleanly = not (own.late_directive or own.lasting_pragma)
        return ends_cleanly and all(map(self._may_be_named, source.includes))

    def _is_textual(self, piece: Piece) -> bool:
        """Whether its meaning, or that of a file it includes, depends on where it is included."""
        fact = self.facts[piece]
        in_c = union(piece.includes[n].closure for n in fact.c_includes if not fact.nested_include)
        return (
            fact.nested_include
            or fact.positional
            or any(
                other.bits & in_c and not other.system and self.facts[other].takes_linkage
                for other in (self.facts if in_c else ())
            )
        )

    def _may_be_named(self, header: Piece) -> bool:
        return not (header.bits & self._unguarded or header.closure & self._repeated)

    def _must_be_alone(self, source: Piece) -> bool:
        """Whether it must be compiled exactly as upstream does."""
        return (
            bool(source.closure & self._textual)
            or self.facts[source].late_include
            or self.facts[source].instructs_linker
            or any(header.is_source for header in source.includes)
        )

    def _candidate(self, survey: Survey, source: Piece) -> Candidate:
        seen = [found for header, found in self._directing.items() if header.bits & source.closure]
        directives = frozenset().union(*seen)
        foreign = union(h.bits for h, found in self._directing.items() if not found <= directives)
        includes = {
            header: text for header, text in survey.spellings(source) if self._may_be_named(header)
        }
        kind = (directives, self.facts[source].directives) if self._may_share(source) else source
        return Candidate(source, includes, (foreign | self._pervasive) & ~source.closure, kind)

    def may_merge(self, one: Candidate, other: Candidate) -> bool:
        a, b = one.piece, other.piece
        return (
            one.kind == other.kind
            and not (one.shuns & b.closure or other.shuns & a.closure)
            and not a.closure & b.closure & self._stateful
            and not (self.macros.leaks(a, into=b) or self.macros.leaks(b, into=a))
        )


def _emits(fact: Facts) -> bool:
    return any(
        found.runs_at_start or (found.defines and not found.inline and not found.internal)
        for found in fact.declarations
    )


def _starts(fact: Facts) -> bool:
    """That of <iostream> does not count, since no program can tell whether it ran once more."""
    return any(
        found.runs_at_start and found.kind != "unknown" and found.namespace[:1] != ("std",)
        for found in fact.declarations
    )


def _has_state(fact: Facts) -> bool:
    """Whether each source that includes it has variables of its own, which merging would share."""
    return any(found.internal and found.has_state for found in fact.declarations)
