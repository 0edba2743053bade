"""Runs of the compiler, as every mode plans them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from ..builders.graph import OURS, Compile
from ..engine.files import digest

PRECOMPILED = f"{OURS}headers-"


@dataclass(frozen=True)
class Precompiled:
    """Headers that are parsed once for many units."""

    compiler: tuple[str, ...]
    includes: tuple[str, ...]
    """Each as it stands after #include."""
    instantiates: bool = False
    """The templates that the headers use are instantiated here too, and not in each unit."""

    @cached_property
    def name(self) -> str:
        return f"{PRECOMPILED}{digest([self.compiler, self.includes, self.instantiates])[:12]}"

    @property
    def output(self) -> str:
        return f"{self.name}.pch"


@dataclass(frozen=True)
class Unit:
    """One run of the compiler. It has several members only in a unity build."""

    members: tuple[Compile, ...]
    includes: tuple[str, ...] = ()
    """What the members include. It goes first, so that no header sees a member's text."""
    precompiled: Precompiled | None = None
    cost: int = 0
    """An estimate of its time, in no particular unit."""
    macros: tuple[tuple[str, str, str], ...] = ()
    """A member's source, and the name and the text of a macro that is defined around it alone."""
    flags: tuple[str, ...] = ()
    """Added to those of its members."""

    @property
    def is_one_file(self) -> bool:
        return len(self.members) == 1 and not self.includes and not self.macros

    @property
    def is_plain(self) -> bool:
        return self.is_one_file and not self.precompiled

    @cached_property
    def source(self) -> str:
        if self.is_one_file:
            return self.members[0].source
        identity = digest([member.object for member in self.members])[:8]
        return f"./{OURS}{PurePath(self.members[0].source).stem}-{identity}.cpp"

    @property
    def object(self) -> str:
        if len(self.members) == 1:
            return self.members[0].object
        return f"{PurePath(self.source).stem}.o"

    def separately(self) -> list[Unit]:
        return [Unit((member,)) for member in self.members]


def quoted(path: str) -> str:
    """How a file at the top of the build folder includes a path, with no change of its spelling."""
    return f'"{path.removeprefix("./")}"'


def including(files: Iterable[str]) -> list[str]:
    return [f"#include {file}" for file in files]


def unescape(name: str) -> str:
    """A path that the compiler has printed as in a string literal."""
    if "\\" not in name:
        return name
    return os.fsdecode(os.fsencode(name).decode("unicode_escape").encode("latin-1"))
