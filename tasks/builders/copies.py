"""Copies of sources and results in a step's build folder."""

import os
import stat
from pathlib import Path

from ..engine.context import Context
from ..engine.files import remove
from ..engine.step import WORK, Step
from . import install

SOURCES, NEEDS = "sources", "needs"
"""The folders, within the build folder, of copies to build in and of results to read."""


def copy_of(source: Step) -> str:
    """Where a project sees a source. It gets a copy, because several write to their own tree."""
    return f"{WORK}/{SOURCES}/{source.source}"


def make_copy(context: Context, source: Step) -> Path:
    copy = Path(context.place(copy_of(source)))
    _synchronise(Path(context.place(source.folder)), copy)
    return copy


def bring_in(context: Context, need: Step) -> Path:
    """Make a result readable at a path of the build folder that is the same in every build.

    One that rests on a user's tree is copied, so that Ninja sees which of its files have changed.
    """
    folder, place = Path(context.place(need.folder)), context.work / NEEDS / need.stem
    if need.editables:
        _synchronise(folder, place)
    else:
        remove(place)
        place.parent.mkdir(exist_ok=True)
        place.symlink_to(folder)
    return place


def _synchronise(source: Path, copy: Path, top: Path | None = None) -> None:
    """Make a copy equal to its source. A file that is equal already keeps its time.

    A link within the tree stays one, so that `#pragma once` knows a header under both names.
    """
    top = top or source.resolve()
    if copy.is_symlink() or not copy.is_dir():
        remove(copy)
        copy.mkdir(parents=True)
    present = {entry.name: entry for entry in os.scandir(copy)}
    for entry in list(os.scandir(source)):
        old, target = present.pop(entry.name, None), copy / entry.name
        if entry.is_symlink():
            real = Path(os.path.realpath(entry))
            remove(target)
            is_inside = real.is_relative_to(top)
            target.symlink_to(os.path.relpath(real, source.resolve()) if is_inside else real)
        elif entry.is_dir():
            _synchronise(Path(entry), target, top)
        elif not (old and _is_equal(entry, old)):
            remove(target)
            install.copy(
                Path(entry), target, 0o755 if entry.stat().st_mode & stat.S_IXUSR else 0o644
            )
    for name in present:
        remove(copy / name)


def _is_equal(file: os.DirEntry[str], other: os.DirEntry[str]) -> bool:
    return (
        other.is_file(follow_symlinks=False)
        and not (file.stat().st_mode ^ other.stat().st_mode) & stat.S_IXUSR
        and Path(file).read_bytes() == Path(other).read_bytes()
    )
