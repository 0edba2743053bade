"""What a recipe knows of its compiler. Android and Linux targets differ only in this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..engine.context import Context
from ..engine.step import Step
from .abis import Abi

PAGE_SIZE = 16384
PAGE_FLAGS = (f"-Wl,-z,max-page-size={PAGE_SIZE}", f"-Wl,-z,common-page-size={PAGE_SIZE}")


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

    @property
    def env(self) -> dict[str, str]:
        return {"PATH": self.path}
