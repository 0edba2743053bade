"""Which start-up code a program takes from an archive along with each source.

The linker takes whole archive members and all that they refer to. It can drop unused functions
afterwards, but never an initialiser, and so never the kernel tables that initialisers fill.
Merging sources that lead to different initialisers would make every program larger.

References are estimated from names: a source refers to another if it uses a name that the other
defines, and sees the same class or a declaration of the same function.
"""

from collections import defaultdict
from collections.abc import Mapping

from .facts import Facts
from .outline import Namespace
from .survey import Piece, union


def startup_code(facts: Mapping[Piece, Facts]) -> dict[Piece, int]:
    """For each source, the sources with initialisers that linking it would bring."""
    references = _references({piece: fact for piece, fact in facts.items() if not piece.system})
    reached = {
        source: source.bits * any(found.runs_at_start for found in facts[source].declarations)
        for source in references
    }
    while True:
        grown = {
            s: reached[s] | union(map(reached.__getitem__, to)) for s, to in references.items()
        }
        if grown == reached:
            return reached
        reached = grown


def _references(facts: Mapping[Piece, Facts]) -> dict[Piece, set[Piece]]:
    namespaces = {name for fact in facts.values() for path in fact.namespaces for name in path}
    classes: dict[str, set[Piece]] = defaultdict(set)
    declared: dict[tuple[Namespace, str], int] = defaultdict(int)
    anywhere: dict[str, int] = defaultdict(int)
    for piece, fact in facts.items():
        for found in fact.declarations:
            if found.kind == "class" and found.defines:
                classes[found.name].add(piece)
            elif found.kind in ("function", "variable", "unknown") and not found.internal:
                declared[found.namespace, found.name] |= piece.bits
                anywhere[found.name] |= piece.bits

    # By name and source: the pieces through which others can refer to what that source defines.
    offers: dict[str, dict[Piece, int]] = defaultdict(lambda: defaultdict(int))
    texts = {piece: {piece} for piece in facts if piece.is_source}
    for source, own in texts.items():
        for found in facts[source].declarations:
            if found.internal or not (found.defines or found.kind == "member"):
                continue
            if owner := next((q for q in found.qualifiers if q not in namespaces), None):
                headers = {header for header in classes[owner] if header.bits & source.closure}
                offers[owner][source] |= union(header.bits for header in headers)
                own |= headers  # A class's members are named there, and constructed here.
            elif found.qualifiers:
                offers[found.name][source] |= anywhere[found.name]
            else:
                offers[found.name][source] |= declared[found.namespace, found.name]

    return {
        source: {
            other
            for name in {name for piece in own for _, name in facts[piece].uses} & offers.keys()
            for other, through in offers[name].items()
            if through & source.closure
        }
        for source, own in texts.items()
    }
