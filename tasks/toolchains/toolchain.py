"""What a recipe knows of its compiler. Android and Linux targets differ only in this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..engine.context import Context
from ..engine.step import Step
from .abis import Abi

TOOLS = ("llvm-ar", "llvm-ranlib", "llvm-objcopy")
PAGE_SIZE = 16384
LARGE_PAGES = f"-Wl,-z,max-page-size={PAGE_SIZE}"
# It finds a library's symbols after a crash. The NDK's CMake file passes it; SCons would not.
BUILD_ID = "-Wl,--build-id=sha1"
# CMake then finds headers, libraries and packages only in the results and sources that it is given.
OWN_ROOTS_ONLY = {
    f"CMAKE_FIND_ROOT_PATH_MODE_{kind}": "ONLY" for kind in ("LIBRARY", "INCLUDE", "PACKAGE")
}


@dataclass(frozen=True)
class Toolchain:
    abi: Abi
    api: int | None
    step: Step
    """Provides the compilers."""
    path: str
    """Goes before PATH. It has PREFIXclang, PREFIXclang++ and the llvm-* tools."""
    prefix: str
    link_flags: tuple[str, ...]
    prepare: Callable[[Context], None]
    """Called before compiling. It raises if something is missing."""
    runtime: Mapping[str, str]
    """The libraries that an app must ship with C++ code, with the path of each."""
    cmake: Mapping[str, str]
    """The variables that make CMake use it."""
    makes_elf: bool = True
    old: bool = False
    """Its clang lacks the flags that precompiled headers need, and -ffile-prefix-map."""
    runtime_licence: str = ""
    """The path of the file that must go with the runtime."""
    compile_flags: tuple[str, ...] = ()
    """What a build system other than CMake must add."""

    @property
    def env(self) -> dict[str, str]:
        return {"PATH": self.path}
