"""What a program takes along with each source of an archive: start-up code, and other archives.

The linker takes whole archive members and all that they refer to. It can drop unused functions
afterwards, but never an initialiser, and so never the kernel tables that initialisers fill. It also
wants every reference resolved. Merging sources that bring different things would make programs
larger, or need libraries that they do not link.

References are estimated from names: a source refers to another if it uses a name that the other
defines, and sees the same class or a declaration of the same function.
"""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePath

from .facts import Facts, runs_at_start
from .outline import Namespace
from .survey import Piece, union


def folder_of(path: str) -> str:
    return str(PurePath(os.path.normpath(path)).parent)


def baggage(
    facts: Mapping[Piece, Facts], other_folders: Mapping[Piece, set[str]], starting: int
) -> dict[Piece, int]:
    """For each source, the files with initialisers and the archives that it leads to.

    `starting` are the headers with initialisers.
    `other_folders` has, for a source, the folders of the sources of the archives that it is not in.
    A header in one of them stands for that archive.
    """
    references = _references({piece: fact for piece, fact in facts.items() if not piece.system})
    headers: dict[str, int] = defaultdict(int)
    for piece in facts:
        headers[folder_of(piece.path)] |= piece.bits * (not piece.is_source)
    reached = {
        source: source.bits * runs_at_start(facts[source])
        | source.closure & starting
        | union(headers[f] for f in other_folders.get(source, ()) if headers[f] & source.closure)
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
    aliases: dict[str, set[str]] = defaultdict(set)
    anywhere: dict[str, int] = defaultdict(int)
    for piece, fact in facts.items():
        for found in fact.declarations:
            if found.kind == "class" and found.defines:
                classes[found.name].add(piece)
            elif found.kind == "alias":
                aliases[found.name] |= found.types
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

    def names_in(pieces: set[Piece]) -> set[str]:
        names = {name for piece in pieces for _, name in facts[piece].uses}
        return names.union(*(aliases[name] for name in names & aliases.keys()))

    return {
        source: {
            other
            for name in names_in(own) & offers.keys()
            for other, through in offers[name].items()
            if through & source.closure
        }
        for source, own in texts.items()
    }
