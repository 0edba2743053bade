"""Follows the #include lines with which a source and its headers begin."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from ..units import quoted
from .hazards import Hazards, condition
from .scan import Scan
from .spelling import Spelling
from .survey import Files, Survey

_HEADER_NAME = re.compile(r'"([^"\\]+)"|<([^>"\\]+)>')
MAX_DEPTH = 100


class Include(NamedTuple):
    text: str
    """What follows #include, to find the same file by the same name from the build folder."""
    path: str
    real: str
    is_system: bool


class Step(NamedTuple):
    """The compiler reaches the end of a header."""

    header: Include
    parents: tuple[str, ...]
    """The headers that it is then still reading."""
    is_opened: bool
    """Its leading includes are steps of their own."""
    size: int
    """About how many bytes it has parsed since the step before."""
    skipped: tuple[Include, ...]
    """The includes since the step before that are taken to do nothing."""


@dataclass
class Prefix:
    """The headers that a source reads to their end before it reads any other token."""

    steps: list[Step] = field(default_factory=list)

    def includes(self, length: int) -> list[Include]:
        """The lines that read its first steps: the headers among them that no other one holds."""
        steps = self.steps[:length]
        finished = {step.header.real for step in steps}
        return [step.header for step in steps if finished.isdisjoint(step.parents)]


class Branch(Enum):
    """Where a conditional stands with the branch that the compiler reads."""

    AWAITED = auto()
    READ = auto()
    PAST = auto()
    """It has been read, or all of the conditional is skipped."""


class _PrefixEnds(Exception):
    pass


class Prefixes:
    def __init__(self, files: Files, survey: Survey, hazards: Hazards) -> None:
        self._files, self._survey, self._hazards = files, survey, hazards
        self._spelling = Spelling(files, survey, hazards)
        self._leading = cache(self._leading_includes)
        self._search = cache(self._searched)
        self._opens, self._weight = cache(self._can_be_opened), cache(self._weight_of)
        self.closure = cache(self._closure)

    def of(self, source: str) -> Prefix:
        prefix, real = Prefix(), self._files.real(source)
        risks = self._spelling.risks(self.closure(real))
        read: set[str] = set()
        skipped: list[Include] = []

        def follow(header: Include, parents: tuple[str, ...]) -> None:
            if header.real in read and self._files.scan(header.real).is_guarded:
                skipped.append(header)
                return
            if header.real in parents or len(parents) > MAX_DEPTH:
                raise _PrefixEnds
            if is_opened := self._opens(header.real):
                for inner in self._leading(header):
                    follow(inner, (*parents, header.real))
            new = self.closure(header.real) - read
            if not (new.isdisjoint(self._hazards.barred) and new.isdisjoint((real, *parents))):
                raise _PrefixEnds
            for risk in risks:
                if not read >= risk.headers and not risk.causes.isdisjoint((real, *parents, *new)):
                    raise _PrefixEnds
            read.update(new)
            step = Step(header, parents, is_opened, sum(map(self._weight, new)), tuple(skipped))
            prefix.steps.append(step)
            skipped.clear()

        with suppress(_PrefixEnds):
            for header in self._leading(Include("", source, real, is_system=False)):
                follow(header, ())
        return prefix

    def _can_be_opened(self, real: str) -> bool:
        """Whether its leading includes can be read without it."""
        in_cycle = any(real in self.closure(inner) for inner in self._survey.includes.get(real, ()))
        return real in self._hazards.openable and real not in self._hazards.barred and not in_cycle

    def _weight_of(self, real: str) -> int:
        """Its size, corrected for how long a byte of its kind takes to compile."""
        if "/lib/clang/" in real:  # Intrinsics, which are mostly macros.
            return self._files.size(real) // 3
        return self._files.size(real) * (1 if self._hazards.is_built_in(real) else 2)

    def _closure(self, real: str) -> frozenset[str]:
        found, waiting = {real}, [real]
        for file in waiting:
            new = set(self._survey.includes.get(file, ())) - found
            found |= new
            waiting += new
        return frozenset(found)

    def _leading_includes(self, file: Include) -> list[Include]:
        """Those before its first token, or before the first directive that is not understood."""
        scan = self._files.scan(file.real)
        start = scan.guard_length if file.text else 0  # A source's guard is just a condition.
        found = []
        for name, rest in self._active(scan, start):
            header = self._find(rest, file) if name == "include" else None
            if not header:
                break
            found.append(header)
        return found

    def _active(self, scan: Scan, start: int) -> Iterator[tuple[str, str]]:
        """Its directives outside skipped branches, up to the first condition that is unknown."""
        branches: list[Branch] = []  # One for each open conditional.
        for name, rest in scan.directives[start:]:
            is_read = all(branch is Branch.READ for branch in branches)
            if name in ("if", "ifdef", "ifndef"):
                branches.append(Branch.AWAITED if is_read else Branch.PAST)
            elif not name.startswith(("el", "endif")):
                if is_read:
                    yield name, rest
                continue
            if not branches:
                return
            if name == "endif":
                branches.pop()
            elif branches[-1] is not Branch.AWAITED:
                branches[-1] = Branch.PAST
            elif name == "else":
                branches[-1] = Branch.READ
            elif (value := self._hazards.conditions.get(condition(name, rest))) is None:
                return
            elif value:
                branches[-1] = Branch.READ

    def _find(self, name: str, includer: Include) -> Include | None:
        """The header, unless the top of the build folder could not include it in the same way."""
        if not (found := _HEADER_NAME.fullmatch(name)) or name[1] == "/":
            return None
        beside = f"{includer.path.rpartition('/')[0] or '.'}/{found[1]}"
        header: Include | None
        if found[1] and self._files.exists(beside):
            header = Include(quoted(beside), beside, self._files.real(beside), is_system=False)
        else:
            header = self._search(found[1] or found[2])
        # What a system header includes is a system header too, wherever it lies.
        if not header or (includer.is_system and not header.is_system):
            return None
        return header if header.real in self._hazards.headers else None

    def _searched(self, name: str) -> Include | None:
        for folder in self._survey.search_path:
            if self._files.exists(path := f"{folder}/{name}"):
                real = self._files.real(path)
                is_system = folder in self._hazards.system_folders or self._hazards.is_built_in(
                    real
                )
                return Include(f"<{name}>", path, real, is_system)
        return None
