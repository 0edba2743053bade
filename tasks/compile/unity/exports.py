"""Drops the macro by which CMake marks a shared library's compilations, if no source reads it.

Without it, a file that two libraries have is compiled once, and they can share precompiled headers.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...builders.graph import HEADERS, Compile
from ...engine.files import walk

MARK = re.compile(r"-D\w+_EXPORTS")


def without_unread_marks(
    compiles: Sequence[Compile], trees: Sequence[Path], work: Path
) -> Sequence[Compile]:
    flag_sets = {compilation.compiler for compilation in compiles}
    kept = {flags: tuple(f for f in flags if not MARK.fullmatch(f)) for flags in flag_sets}
    if not trees or len(set(kept.values())) == len(kept):
        return compiles
    files = [entry for tree in trees for _, entry in walk(tree)]
    files += (entry for name, entry in walk(work) if name.endswith(HEADERS))  # Generated ones.
    if any(b"_EXPORTS" in Path(file.path).read_bytes() for file in files if file.is_file()):
        return compiles
    return [replace(compilation, compiler=kept[compilation.compiler]) for compilation in compiles]
