"""What the compiler sees of many sources, from one run of its preprocessor over them all.

Preprocessing each source alone would cost a third of what merging saves. In one run a header is
read once, in the company of other sources' headers; macros.py finds where that could matter.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ..units import quoted, unescape
from .text import Written, read_written

FLAGS = ("-E", "-dD", "-dI", "-H", "-fshow-skipped-includes", "-w")
POSITIONAL = "_positional"
"""Ends the survey's value of the macros that depend on what else is in the compiler run."""
_MARKER = re.compile(r'\n# \d+ "(.*)"((?: \d)*)(?=\n)')
_INCLUDED = re.compile(r"^(\.+) (.*)", re.MULTILINE)
_INCLUDE = re.compile(r'#(?:include|include_next|import) (<.*>|".*") /\* clang -E -dI \*/')
_BYTES_PER_BIT = 8192


@dataclass(eq=False)
class Piece:
    """One source or header. Sets of pieces are integers, with `bits` for each."""

    path: str
    """As the compiler first spelt it."""
    system: bool = False
    is_source: bool = False
    text: str = ""
    """Its own preprocessed text, with its directives but without the text of its includes."""
    includes: list[Piece] = field(default_factory=list)
    times_read: int = 0
    bits: int = 0
    """More for a longer header, so that the bit count of a set tells how much there is to parse."""
    closure: int = 0
    """Itself and all that it includes."""
    after: int = 0
    """All that the survey had begun to read before this piece; for a source, with its headers."""


class Survey:
    def __init__(self, folder: Path, sources: Sequence[str], stdout: bytes, stderr: bytes) -> None:
        self.folder = folder
        self._real = cache(lambda path: os.path.realpath(folder / path))
        self._by_path: dict[str, Piece] = {}
        self._written: dict[Piece, Written] = {}
        self._read_texts(os.fsdecode(stdout))
        self._read_includes(os.fsdecode(stderr))
        self.pieces = list(self._by_path.values())
        self.sources = [self._by_path[self._real(source)] for source in sources]
        for source in self.sources:
            source.is_source = True
        self._number()

    def written(self, piece: Piece) -> Written:
        if piece not in self._written:
            self._written[piece] = written(self._real(piece.path))
        return self._written[piece]

    def spellings(self, source: Piece) -> Iterator[tuple[Piece, str]]:
        """Each header that a source includes, with text that includes it from anywhere."""
        for header, spelt in zip(source.includes, _INCLUDE.findall(source.text), strict=True):
            yield header, f"<{spelt[1:-1]}>" if header.system else quoted(header.path)

    def _read_texts(self, output: str) -> None:
        parts = _MARKER.split("\n" + output)
        texts: dict[Piece, list[str]] = {}
        stack: list[list[str]] = [[]]
        predefined: list[str] = []
        for spelt, flags, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            if flags.startswith(" 1") and spelt.startswith("<"):
                stack.append(predefined)
            elif flags.startswith(" 1"):
                path = unescape(spelt)
                piece = self._by_path.setdefault(self._real(path), Piece(path, " 3" in flags))
                piece.times_read += 1
                stack.append(texts.setdefault(piece, []))
            elif flags.startswith(" 2"):
                stack.pop()
            stack[-1].append(text)
        for piece, own in texts.items():
            piece.text = "".join(own)
        settings = re.findall(r"#(define|undef) (\w+)", "".join(predefined))
        self.predefined = {name for _, name in settings}
        """The macros of the compiler and of its command line."""
        self.undefined = {name for directive, name in settings if directive == "undef"}

    def _read_includes(self, tree: str) -> None:
        stack: list[Piece | None] = []
        for dots, spelt in _INCLUDED.findall(tree):
            piece = self._by_path.get(self._real(unescape(spelt)))
            del stack[len(dots) - 1 :]
            if piece and stack and (parent := stack[-1]):
                parent.includes.append(piece)
            stack.append(piece)

    def _number(self) -> None:
        used = 0
        for piece in self.pieces:
            width = 1 if piece.is_source else 1 + len(piece.text) // _BYTES_PER_BIT
            piece.after = (1 << used) - 1
            piece.bits = piece.closure = ((1 << width) - 1) << used
            used += width
        growing = True
        while growing:  # Headers can include each other.
            growing = False
            for piece in reversed(self.pieces):
                closure = piece.closure | union(header.closure for header in piece.includes)
                growing |= closure != piece.closure
                piece.closure = closure
        for source in self.sources:
            source.after |= source.closure


def survey_text(folder: Path, sources: Sequence[str]) -> str:
    """The file to preprocess. A source's own macros end with it."""
    lines: list[str] = []
    for number, source in enumerate(sources):
        for name in ("__COUNTER__", "__BASE_FILE__"):
            lines += (f"#undef {name}", f"#define {name} {number}{POSITIONAL}")
        lines.append(f"#include {quoted(source)}")
        lines += (f"#undef {name}" for name in sorted(written(str(folder / source)).sets))
    return "\n".join(lines) + "\n"


def written(path: str) -> Written:
    return _written(Path(path).read_text(encoding="utf-8-sig", errors="surrogateescape"))


_written = cache(read_written)


def readers(pieces: Collection[Piece], sources: Sequence[Piece]) -> dict[Piece, int]:
    """For each piece, the sources that read it, as an integer with a bit for each source."""
    found = dict.fromkeys(pieces, 0) | {source: 1 << n for n, source in enumerate(sources)}
    growing = True
    while growing:  # Headers can include each other.
        growing = False
        for piece in pieces:
            for header in piece.includes:
                if found[piece] & ~found[header]:
                    found[header] |= found[piece]
                    growing = True
    return found


def numbers_in(bits: int) -> Iterator[int]:
    while bits:
        yield (lowest := bits & -bits).bit_length() - 1
        bits ^= lowest


def union(sets: Iterable[int]) -> int:
    result = 0
    for bits in sets:
        result |= bits
    return result
