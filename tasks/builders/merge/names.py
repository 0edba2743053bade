"""Which declarations a source could pick up, were it to see files that it does not include.

A source that compiles alone has already found each name that it uses. So a new declaration
matters only if it competes with one that the source knows, or needs no competitor: an operator
can displace a built-in one, and a specialisation its template.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from .declarations import Declaration
from .facts import Facts
from .outline import Namespace
from .survey import Piece, union


@dataclass
class Entity:
    """One thing, however often it is declared. Sets of sources are integers, a bit for each."""

    declaration: Declaration
    system: bool
    in_source: bool
    pieces: int = 0
    known_to: int = 0
    defined_for: int = 0

    @property
    def standard(self) -> bool:
        return self.system and self.declaration.namespace[:1] == ("std",)


@dataclass(frozen=True)
class Threat:
    declaration: Declaration
    pieces: int
    """The files that declare it."""
    sources: int
    """The sources that must not see it."""


class Names:
    def __init__(self, facts: Mapping[Piece, Facts], sources: Sequence[Piece]) -> None:
        self._entities: dict[str, dict[Hashable, Entity]] = defaultdict(dict)
        self._opens: dict[Namespace, int] = defaultdict(int)
        self._definitions: dict[Hashable, dict[Piece, Declaration]] = defaultdict(dict)
        self._facts = facts
        self._having = {
            piece: union(1 << n for n, source in enumerate(sources) if source.closure & piece.bits)
            for piece in facts
        }
        for piece, fact in facts.items():
            for namespace in fact.namespaces:
                self._opens[namespace] |= self._having[piece]
            for declaration in fact.declarations:
                if declaration.kind != "member":
                    self._add(piece, declaration)
        self._detours = frozenset().union(*(f.detours for p, f in facts.items() if not p.system))
        self._users = self._find_users()

    def _add(self, piece: Piece, found: Declaration) -> None:
        # System headers repeat each other's typedefs in other words.
        signature = "" if piece.system and found.kind == "alias" else found.signature
        identity = (found.namespace, found.name, found.kind, signature)
        own = found.internal and found.kind != "alias"
        entity = self._entities[found.name].setdefault(
            (identity, piece if own else None), Entity(found, piece.system, piece.is_source)
        )
        entity.pieces |= piece.bits
        entity.known_to |= self._having[piece]
        entity.defined_for |= self._having[piece] * found.defines
        if found.defines and not piece.system and found.kind != "unknown":
            self._definitions[identity][piece] = found

    def _find_users(self) -> dict[str, dict[tuple[str, bool], int]]:
        """By name, then by qualifier and by whether the use is in a system header."""
        users: dict[str, dict[tuple[str, bool], int]] = defaultdict(lambda: defaultdict(int))
        for piece, fact in self._facts.items():
            for qualifier, name in fact.uses:
                if name in self._entities:
                    way = "" if qualifier in self._detours else qualifier
                    users[name][way, piece.system] |= self._having[piece]
        return users

    def threats(self) -> Iterator[Threat]:
        for entities in self._entities.values():
            rivals = list(entities.values())
            for entity in rivals:
                if sources := self._exposed(entity, rivals):
                    yield Threat(entity.declaration, entity.pieces, sources)
        for definitions in self._definitions.values():
            if len(definitions) > 1:
                defining = union(self._having[piece] for piece in definitions)
                for piece, found in definitions.items():
                    yield Threat(found, piece.bits, defining & ~self._having[piece])

    def _exposed(self, entity: Entity, rivals: list[Entity]) -> int:
        found = entity.declaration
        unaware = self._opens[found.namespace] & ~entity.known_to
        is_operator = found.name.startswith("operator") and not found.name.isidentifier()
        if is_operator or found.name in ("operatornew", "operatordelete"):
            return 0 if entity.system else unaware & self._knowing(entity)
        if found.specialised:
            return 0 if entity.system else unaware & self._using(entity) & self._knowing(entity)
        if len(rivals) == 1 or not (unaware := unaware & self._using(entity)):
            return 0
        # A program may not depend on which standard headers include which others.
        rivals = [r for r in rivals if r is not entity and not (entity.standard and r.system)]
        competing = union(rival.known_to for rival in rivals)
        if found.kind == "function" and not entity.in_source:
            # An overload for a type that the source has never heard of cannot be the best match.
            # It can still hide the functions of an enclosing namespace.
            hidden = (r for r in rivals if _encloses(r.declaration.namespace, found.namespace))
            competing &= self._knowing(entity) | union(rival.known_to for rival in hidden)
        return unaware & competing

    def _using(self, entity: Entity) -> int:
        found = entity.declaration
        ways = {"", *found.namespace[-1:], *found.qualifiers}
        return union(
            sources
            for (way, system), sources in self._users[found.name].items()
            if (way in ways or found.specialised) and not (system and entity.system)
        ) | (-1 if found.specialised and found.qualifiers else 0)

    def _knowing(self, overload: Entity) -> int:
        """The sources that know all types that it is for. An alias may stand for any type."""
        sources = -1
        for name in overload.declaration.types:
            entities = self._entities.get(name, {}).values()
            if entities and all(entity.declaration.kind == "class" for entity in entities):
                sources &= union(
                    e.defined_for if overload.standard else e.known_to for e in entities
                )
        return sources


def _encloses(outer: Namespace, inner: Namespace) -> bool:
    return len(outer) < len(inner) and inner[: len(outer)] == outer
