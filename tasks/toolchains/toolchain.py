"""What a recipe knows of its compiler. Android and Linux targets differ only in this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..engine.context import Context
from ..engine.step import Step
from .abis import Abi

TOOLS = ("llvm-ar", "llvm-ranlib", "llvm-objcopy")
PAGE_SIZE = 16384
LARGE_PAGES = f"-Wl,-z,max-page-size={PAGE_SIZE}"
# Google asks for this too. With it, lld before 18 lets the range that is made read-only after
# relocation run past its segment. On 4 KB pages a program then does not start, nor does a library
# load that has no writable data after that range.
ANDROID_PAGES = (LARGE_PAGES, f"-Wl,-z,common-page-size={PAGE_SIZE}")
PROGRAM_PAGES = "-Wl,-z,common-page-size=4096"
"""Goes after the link flags of a program."""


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
    """The libraries that an app must ship, with the path of each."""
    cmake: Mapping[str, str]
    """The variables that make CMake use it."""
    makes_elf: bool = True
    old: bool = False
    """Its clang lacks the flags that precompiled headers need, and -ffile-prefix-map."""

    @property
    def env(self) -> dict[str, str]:
        return {"PATH": self.path}
