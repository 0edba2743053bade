"""Copies what a build made into the step's result."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path, PurePath

from ..checks.names import SYMBOLS_SUFFIX
from ..engine.context import Context
from ..engine.step import OUT, Command
from ..toolchains.toolchain import Toolchain
from .graph import HEADERS, Link
lazy from ..checks.elf import read_binary

CXX_SYMBOL = re.compile(rb"\0(?:_Z[A-Za-z0-9]|__cxa_|__gxx_)")
LICENCE_FILES = (
    *("LICEN[CS]E*", "LICENSES/*", "COPYING*", "NOTICE*"),
    *("Copyright.txt", "readme2d.txt"),  # CMake's and fft2d's.
)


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
        if any(_needs_runtime(binary, name) for binary in binaries):
            binaries.append(target := context.out / "lib" / name)
            copy(Path(context.place(path)), target, 0o755)
            _install_runtime_licence(context, toolchain)
    if strip and toolchain.makes_elf:
        linked = [binary for binary in binaries if binary.suffix != ".a"]
        context.each("stripping", lambda binary: strip_binary(context, toolchain, binary), linked)


def _needs_runtime(binary: Path, runtime: str) -> bool:
    """An archive does if it has a symbol of C++."""
    if binary.suffix == ".a":
        return bool(CXX_SYMBOL.search(binary.read_bytes()))
    with binary.open("rb") as file:
        return runtime in read_binary(file).needed


def _install_runtime_licence(context: Context, toolchain: Toolchain) -> None:
    licence = Path(context.place(toolchain.runtime_licence))
    if licence.is_file():
        copy(licence, context.out / "share/licenses/libc++" / licence.name)
    else:
        context.notes.append(f"This NDK has no {licence.name}, the licence of its C++ runtime.")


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
    folder = context.out / "share/licenses" / name
    for pattern in LICENCE_FILES:
        for licence in filter(Path.is_file, tree.glob(pattern, case_sensitive=False)):
            has_namesake = (tree / licence.name).is_file()
            copy(licence, folder / (licence.relative_to(tree) if has_namesake else licence.name))


def copy(source: Path, target: Path, mode: int = 0o644) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(mode)
