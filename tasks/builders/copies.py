"""Copies of sources in a step's build folder."""

import os
from pathlib import Path

from ..engine.context import Context
from ..engine.files import remove, walk
from ..engine.step import WORK, Step
from . import install


def copy_of(source: Step) -> str:
    """Where a project sees a source. It gets a copy, because several write to their own tree."""
    return f"{WORK}/sources/{source.source}"


def make_copy(context: Context, source: Step) -> Path:
    copy = Path(context.place(copy_of(source)))
    _synchronise(Path(context.place(source.folder)), copy)
    return copy


def _synchronise(source: Path, copy: Path) -> None:
    """Make a copy equal to its source. A file that is equal already keeps its time."""
    wanted = set()
    for folder, folders, names in os.walk(source, followlinks=True):
        here = Path(folder)
        # A user's tree may hold its own builds, or the home itself.
        folders[:] = [name for name in folders if _is_source(here / name, copy)]
        (target := copy / here.relative_to(source)).mkdir(parents=True, exist_ok=True)
        for name in (name for name in names if (here / name).is_file()):
            wanted.add(str(target / name))
            if (
                not (target / name).exists()
                or (target / name).read_bytes() != (here / name).read_bytes()
            ):
                # A user's tree may be read-only, and the copy must not be.
                install.copy(
                    here / name, target / name, 0o755 if os.access(here / name, os.X_OK) else 0o644
                )
    for _, entry in list(walk(copy)):
        if entry.path not in wanted:
            remove(Path(entry.path))


def _is_source(folder: Path, copy: Path) -> bool:
    real = folder.resolve()
    loops = folder.parent.resolve().is_relative_to(real) or copy.is_relative_to(real)
    return folder.name != ".git" and not loops and not (folder / "CMakeCache.txt").exists()
