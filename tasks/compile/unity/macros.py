"""Whether each file would see the same macros as it did in the survey."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from .survey import Piece, Survey, union
from .text import RAW_STRING, WORD, code_only

_SETTING = re.compile(rf"{RAW_STRING}|\n#(define|undef) (\w+)(.*)")
_PASTE = re.compile(r"[^,\s]\s*##")
_UNDEFINED = "\n"
MANY = 0.1
"""The share of a survey's sources for whose sake it is worth repeating."""


class Macros:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        # By name and meaning: the pieces that leave a macro with that meaning.
        self._setters: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for piece in survey.pieces:
            if not piece.is_source:
                self._add_header(piece)
        never_defined = [n for n, found in self._setters.items() if set(found) == {_UNDEFINED}]
        for name in set(never_defined) - survey.predefined:
            del self._setters[name]
        for source in survey.sources:
            for name in survey.written(source).sets & (self._setters.keys() | survey.predefined):
                self._setters[name][f"set by {source.path}"] |= source.bits
        project = union(piece.bits for piece in survey.pieces if not piece.system)
        self._names = frozenset(self._setters)
        self._project_names = frozenset(
            name for name, setters in self._setters.items() if union(setters.values()) & project
        )
        # What stands under #ifndef of one of these, such as NDEBUG, is never read.
        self._fixed = survey.predefined.difference(
            survey.undefined, *(survey.written(p).sets for p in survey.pieces)
        )
        self._mentions = {piece: self._mentioned_by(piece) for piece in survey.pieces}
        # For each piece: the sets of pieces, none included by it, that set a macro it mentions.
        self._foreign = {
            piece: {
                setters
                for name in self._mentions[piece] & self._names
                for setters in self._setters[name].values()
                if not setters & piece.closure and (setters & project or not piece.system)
            }
            for piece in survey.pieces
        }
        headers = (piece for piece in survey.pieces if not piece.is_source)
        self._unguarded = [header for header in headers if not survey.written(header).guarded]
        self._disturbed = [piece for piece, sets in self._foreign.items() if sets]
        self._sensitive = union(piece.bits for piece in self._disturbed)

    def _add_header(self, header: Piece) -> None:
        first: dict[str, str] = {}
        last: dict[str, str] = {}
        for _, directive, name, body in _SETTING.findall(header.text):
            first.setdefault(name, directive)
            last[name] = body if directive == "define" else _UNDEFINED
        for name, body in last.items():
            temporary = first[name] == "define" and body == _UNDEFINED
            if name and not temporary and body.strip() != name:
                self._setters[name][body] |= header.bits

    def _mentioned_by(self, piece: Piece) -> frozenset[str]:
        """Its words, and the words of the macros that they could expand to."""
        written = self._survey.written(piece)
        words = written.words.union(*(w for name, w in written.unless if name not in self._fixed))
        if piece.system:  # System headers are made to be included in any order.
            return (words | written.sets) & self._project_names
        # A macro that ends with its file is not among the setters, so its words count here.
        found = set(words).union(
            *(
                _words_of(body)
                for _, _, name, body in _SETTING.findall(piece.text)
                if not self._setters.get(name, {}).get(body, 0) & piece.bits
            )
        )
        new = found & self._names
        while new:
            bodies = (body for name in new for body in self._setters[name])
            inner = set().union(*map(_words_of, bodies)) - found
            found |= inner
            new = inner & self._names
        return written.sets | found

    def may_paste(self, source: Piece) -> bool:
        """Whether it uses a macro that joins words."""
        used = self._mentions[source]
        return bool(_PASTE.search(source.text)) or not used.isdisjoint(self._pasting)

    @cached_property
    def _pasting(self) -> set[str]:
        return {name for name, bodies in self._setters.items() if any(map(_PASTE.search, bodies))}

    @cached_property
    def names(self) -> str:
        """Those of all macros of the headers, as one text."""
        return " ".join(self._names)

    def leaks(self, source: Piece, into: Piece) -> bool:
        """Whether one source sets a macro that another could pick up."""
        sets = self._survey.written(source).sets
        reread = (h for h in self._unguarded if sets and h.bits & into.closure)
        return any(not sets.isdisjoint(self._mentions[piece]) for piece in (into, *reread))

    def read(self, headers: Iterable[Piece], before: int = 0) -> int | None:
        """Follow includes as the preprocessor would, and return all that has then been read.

        Return None if a header would meet other macros than it did in the survey.
        """
        seen = before
        stack = list(headers)[::-1]
        while stack:
            piece = stack.pop()
            if piece.bits & seen:
                continue
            if not piece.closure & self._sensitive & ~seen:
                seen |= piece.closure
            elif self.agrees(piece, seen):
                seen |= piece.bits
                stack += reversed(piece.includes)
            else:
                return None
        return seen

    def agrees(self, piece: Piece, seen: int) -> bool:
        """Whether the piece, read after the pieces `seen`, meets the macros that it met before."""
        return all(bool(sets & seen) == bool(sets & piece.after) for sets in self._foreign[piece])

    @cached_property
    def misread(self) -> list[Piece]:
        """Sources that met other macros in the survey than they do alone."""
        return [s for s in self._survey.sources if not self.allow(s.includes, [s])]

    def spoilers(self) -> set[Piece]:
        """The few sources, if any, whose macros make many others misread."""
        sources, victims = self._survey.sources, Counter[int]()
        for source in self.misread:
            read = (piece for piece in self._disturbed if piece.bits & source.closure)
            met = (sets & p.after for p in read for sets in self._foreign[p])
            victims.update({setters for setters in met if setters and not setters & source.closure})
        found: set[Piece] = set()
        for setters, count in victims.items():
            carriers = [source for source in sources if source.closure & setters]
            if count >= max(len(sources) * MANY, 3 * len(carriers)):
                found.update(carriers)
        return found

    def allow(self, headers: Iterable[Piece], sources: Iterable[Piece], before: int = 0) -> bool:
        seen = self.read(headers, before)
        return seen is not None and all(self.agrees(source, seen) for source in sources)


@cache
def _words_of(body: str) -> frozenset[str]:
    parameters = WORD.findall(body.partition(")")[0]) if body.startswith("(") else []
    return frozenset(WORD.findall(code_only(body))).difference(parameters)
