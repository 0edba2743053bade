"""What an upstream build system would run: its compilations, its links and its other commands."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath

from ..engine.step import Command
from .manifest import Manifest

HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tcc", ".tpp")
CXX_SUFFIXES = (".cpp", ".cc", ".cxx")
SECTIONS = ("-ffunction-sections", "-fdata-sections")
"""With these, a linker can drop what a program does not use of an object."""
_OBJECT = re.compile(r"[^\s/\"]+\.o\b")
OURS = "ndkiln-"
"""Begins the name of each file that ndkiln adds to the top of a build folder."""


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
    """One archive, shared library or program."""

    target: str
    commands: tuple[tuple[str, ...], ...]
    """Empty if the manifest has them."""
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

    env: Mapping[str, str]
    compiles: tuple[Compile, ...]
    """Each comes after those that it needs."""
    links: tuple[Link, ...]
    manifest: Manifest = field(default_factory=Manifest)
    """All of the above and more, for Ninja."""
    targets: tuple[str, ...] = ()
    trees: tuple[Path, ...] = ()
    """The project's own sources, if it is CMake's."""
    local_flags: tuple[str, ...] = ()
    """Added to every compilation. They name this machine's folders, to hide them."""

    def command(self, *argv: str) -> Command:
        return Command(argv, env=self.env)

    @cached_property
    def flags(self) -> set[str]:
        """Those of all compilations."""
        return set().union(*{compilation.compiler for compilation in self.compiles})

    @cached_property
    def consumers(self) -> Mapping[str, list[Link]]:
        """By input, the links that take it."""
        found = defaultdict(list)
        for link in self.links:
            for name in link.inputs:
                found[name].append(link)
        return found

    @cached_property
    def replaceable_objects(self) -> set[str]:
        """The objects that only links read, as inputs for which another object can stand in."""
        links = {link.target for link in self.links}
        objects = {compilation.object for compilation in self.compiles}
        fixed, named = set(self.targets), set[str]()
        for edge in self.manifest.needed_for(self.targets):
            if not edge.is_phony:
                fixed.update(edge.implicit if edge.outputs[0] in links else edge.read)
            if edge.outputs[0] not in objects:  # A command may name one that it does not wait for.
                named.update(_OBJECT.findall(edge.bindings))
        linked = (name for name in objects - fixed if self.consumers[name])
        return {name for name in linked if PurePath(name).name not in named}
