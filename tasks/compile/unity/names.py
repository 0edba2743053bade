"""Which declarations a source could pick up, were it to see files that it does not include.

A source that compiles alone has already found each name that it uses. So a new declaration
matters only if it competes with one that the source knows, or needs no competitor: an operator
can displace a built-in one, and a specialisation its template.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from .declarations import Declaration
from .facts import Facts
from .outline import Namespace
from .survey import Piece, readers, union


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
        self._having = readers(facts, sources)
        for piece, fact in facts.items():
            for namespace in fact.namespaces:
                self._opens[namespace] |= self._having[piece]
            for declaration in fact.declarations:
                if declaration.kind != "member":
                    self._add(piece, declaration)
        aliases = frozenset().union(*(fact.aliases for fact in facts.values()))
        directives = (d for p, fact in facts.items() if not p.system for d in fact.directives)
        # The names through which a qualified name can reach another namespace.
        self._detours = aliases | {inside[-1] for inside, _ in directives if inside}
        self._users = self._find_users()
        # The names of the namespaces that a piece has code in, also by `void name::function() {`.
        self._inside = {
            piece: set().union(*fact.namespaces, *map(self._owners, fact.declarations))
            for piece, fact in facts.items()
        }
        # The sources with a using-directive for a namespace. One for an alias may be for any.
        vague = union(self._having[p] for p, fact in facts.items() if fact.nominated & aliases)
        self._nominating: dict[str, int] = defaultdict(lambda: vague)
        for piece, fact in facts.items():
            for name in fact.nominated:
                self._nominating[name] |= self._having[piece]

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

    def _find_users(self) -> dict[str, list[tuple[str, Piece]]]:
        """By name: each piece that uses it, and what it qualifies it with."""
        users: dict[str, list[tuple[str, Piece]]] = defaultdict(list)
        for piece, fact in self._facts.items():
            for qualifier, name in fact.uses:
                if name in self._entities:
                    users[name].append((qualifier, piece))
        return users

    def _owners(self, found: Declaration) -> set[str]:
        """Its qualifiers, and the namespaces of the classes that they could name."""
        named = (e for name in found.qualifiers for e in self._named(name))
        return set(found.qualifiers).union(*(entity.declaration.namespace for entity in named))

    def threats(self) -> Iterator[Threat]:
        for entities in self._entities.values():
            rivals = list(entities.values())
            for entity in rivals:
                if sources := self._exposed(entity, rivals):
                    yield Threat(entity.declaration, entity.pieces, sources)
        for definitions in self._definitions.values():
            # A pointer to a class converts to its bases only where the class is complete.
            defining = union(self._having[piece] for piece in definitions)
            for piece, found in definitions.items():
                if found.has_bases and (sources := self._naming(found) & ~defining):
                    yield Threat(found, piece.bits, sources)
            if len(definitions) > 1:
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
        """The sources with a use of its name that lookup could lead to it."""
        found = entity.declaration
        if found.specialised and found.qualifiers:  # A member is used without a qualifier.
            return -1
        inside = found.namespace[-1] if found.namespace else ""
        # A function is also found through its arguments, from anywhere.
        anywhere = found.kind in ("function", "unknown") or not inside
        sources = 0
        for qualifier, piece in self._users[found.name]:
            if piece.system and entity.system:
                continue
            if found.specialised or qualifier in self._detours or qualifier == inside:
                sources |= self._having[piece]
            elif not qualifier:
                direct = anywhere or inside in self._inside[piece]
                sources |= self._having[piece] & (-1 if direct else self._nominating[inside])
        return sources

    def _naming(self, found: Declaration) -> int:
        """The sources that know a class, and name it in their own text."""
        known = (
            e
            for e in self._entities[found.name].values()
            if e.declaration.namespace == found.namespace
            # To a source that knows only the template, a specialisation is a new name.
            and (not found.specialised or e.declaration.signature == found.signature)
        )
        users = (piece for _, piece in self._users[found.name] if piece.is_source)
        return union(entity.known_to for entity in known) & union(self._having[p] for p in users)

    def _knowing(self, overload: Entity) -> int:
        """The sources that know all classes that it is for."""
        sources = -1
        for name in overload.declaration.types:
            if classes := self._classes(name):
                sources &= union(
                    e.defined_for if overload.standard else e.known_to for e in classes
                )
        return sources

    def _classes(self, name: str) -> list[Entity]:
        """Those that the name can stand for. None if it can stand for anything else too."""
        classes, names = [], [name]
        for entities in map(self._named, names):
            for entity in entities:
                *path, synonym = entity.declaration.synonym or ("",)
                if entity.declaration.kind == "class":
                    classes.append(entity)
                elif not (self._named(synonym) and all(map(self._is_namespace, path))):
                    return []
                elif synonym not in names:
                    names.append(synonym)
        return classes

    def _is_namespace(self, name: str) -> bool:
        return {entity.declaration.kind for entity in self._named(name)} == {"namespace"}

    def _named(self, name: str) -> Collection[Entity]:
        return self._entities.get(name, {}).values()


def _encloses(outer: Namespace, inner: Namespace) -> bool:
    return len(outer) < len(inner) and inner[: len(outer)] == outer
