"""What an upstream build system would run: its compilations and its links."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from ..engine.step import Command

HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl")
CXX_SUFFIXES = (".cpp", ".cc", ".cxx")
GENERATED = "merged"
"""The folder, within the build folder, of the files that include the sources."""


@dataclass(frozen=True)
class Compile:
    compiler: tuple[str, ...]
    """The program and its flags, without the source and the output."""
    source: str
    object: str

    @property
    def is_cxx(self) -> bool:
        return PurePath(self.source).suffix in CXX_SUFFIXES


@dataclass(frozen=True)
class Link:
    """The commands that make one archive, shared library or program."""

    target: str
    commands: tuple[tuple[str, ...], ...]
    inputs: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    """The other names of a versioned library."""

    @property
    def is_archive(self) -> bool:
        return self.target.endswith(".a")

    @property
    def is_library(self) -> bool:
        return self.is_archive or ".so" in PurePath(self.target).suffixes


@dataclass(frozen=True)
class Graph:
    """Relative paths start at the step's build folder."""

    env: dict[str, str]
    compiles: tuple[Compile, ...]
    links: tuple[Link, ...]
    linker: Callable[[Sequence[Link]], None] | None = None
    """Runs links that have no commands of their own, given their real inputs."""
    trees: tuple[Path, ...] = ()
    """The project's own sources, if it is CMake's."""
    local_flags: tuple[str, ...] = ()
    """Added to every compilation. They name this machine's folders, to hide them."""
    compiler: str = ""
    """The key of the toolchain."""

    def command(self, *argv: str) -> Command:
        return Command(argv, env=self.env)


@dataclass(frozen=True)
class Precompiled:
    """Headers that are parsed once for many units."""

    compiler: tuple[str, ...]
    includes: tuple[str, ...]


@dataclass(frozen=True)
class Unit:
    """One run of the compiler."""

    members: tuple[Compile, ...]
    includes: tuple[str, ...] = ()
    """What the members include. It goes first, so that no header sees a member's text."""
    precompiled: Precompiled | None = None
    cost: int = 0
    """An estimate of its time, in no particular unit."""
    headers_add_code: bool = False
    macros: tuple[tuple[str, str, str], ...] = ()
    """A member's source, and the name and the text of a macro that is defined around it alone."""

    @property
    def is_plain(self) -> bool:
        return len(self.members) == 1 and not self.precompiled

    def separately(self) -> list["Unit"]:
        return [Unit((member,)) for member in self.members]
