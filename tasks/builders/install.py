"""Copies what a build made into the step's result."""

import shutil
from collections.abc import Iterable
from pathlib import Path, PurePath

from ..engine.context import Context
from ..toolchains.toolchain import Toolchain
from .graph import Graph

HEADERS = (".h", ".hpp", ".inl")


def install_binaries(context: Context, graph: Graph, toolchain: Toolchain) -> None:
    """Libraries go to lib/, with the runtime that they need, and programs to bin/."""
    for link in graph.links:
        folder = context.out / ("lib" if link.is_library else "bin")
        name = PurePath(link.target).name
        copy(context.work / link.target, folder / name, 0o644 if link.is_archive else 0o755)
        for alias in link.aliases:
            (folder / PurePath(alias).name).symlink_to(name)
    for name, path in toolchain.runtime.items():
        copy(Path(context.place(path)), context.out / "lib" / name, 0o755)


def install_tree(source: Path, target: Path, suffixes: Iterable[str] = HEADERS) -> None:
    for path in source.rglob("*"):
        if path.suffix in suffixes and path.is_file():
            copy(path, target / path.relative_to(source))


def copy(source: Path, target: Path, mode: int = 0o644) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(mode)
