"""Copies what a build made into the step's result."""

import shutil
from collections.abc import Iterable
from pathlib import Path, PurePath

from ..checks.names import SYMBOLS_SUFFIX
from ..engine.context import Context
from ..engine.step import OUT, Command
from ..toolchains.toolchain import Toolchain
from .graph import HEADERS, Link


def install_binaries(
    context: Context, links: Iterable[Link], toolchain: Toolchain, strip: bool = True
) -> None:
    """Libraries go to lib/, with the runtime that they need, and programs to bin/."""
    binaries = []
    for link in links:
        folder = context.out / ("lib" if link.is_library else "bin")
        binaries.append(target := folder / PurePath(link.target).name)
        copy(context.work / link.target, target, 0o644 if link.is_archive else 0o755)
        for alias in link.aliases:
            (folder / PurePath(alias).name).symlink_to(target.name)
    for name, path in toolchain.runtime.items():
        binaries.append(target := context.out / "lib" / name)
        copy(Path(context.place(path)), target, 0o755)
    if strip and toolchain.makes_elf:
        linked = [binary for binary in binaries if binary.suffix != ".a"]
        context.each("stripping", lambda binary: strip_binary(context, toolchain, binary), linked)


def strip_binary(context: Context, toolchain: Toolchain, binary: Path) -> None:
    """Move the symbols to debug/. An archive keeps its own, for the program that it goes into."""
    (context.out / "debug").mkdir(exist_ok=True)
    # Relative, because LLVM puts a random digit for each % in the path of what it writes.
    name, symbols = str(binary.relative_to(context.out)), f"debug/{binary.name}{SYMBOLS_SUFFIX}"
    for arguments in (
        ("--only-keep-debug", name, symbols),
        ("--strip-unneeded", f"--add-gnu-debuglink={symbols}", name),
    ):
        context.run(Command(("llvm-objcopy", *arguments), OUT, toolchain.env))


def install_tree(source: Path, target: Path, suffixes: Iterable[str] | None = HEADERS) -> None:
    """Copy the files with one of the suffixes, or with None all files."""
    for path in source.rglob("*"):
        if (suffixes is None or path.suffix in suffixes) and path.is_file():
            copy(path, target / path.relative_to(source))


def install_licences(context: Context, tree: Path, name: str) -> None:
    for pattern in ("LICENSE*", "LICENSES/*", "COPYING*", "Copyright.txt", "readme2d.txt"):
        for licence in filter(Path.is_file, tree.glob(pattern)):
            copy(licence, context.out / "share/licenses" / name / licence.name)


def copy(source: Path, target: Path, mode: int = 0o644) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(mode)
