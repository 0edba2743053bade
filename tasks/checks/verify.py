"""Checks every binary at a path against an ABI and an API level."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from elftools.common.exceptions import ELFError

from ..engine.errors import BadRequest, Failed
from ..toolchains.abis import ABIS, Abi
from ..toolchains.ndk import RUNTIME
from .contents import Found, Search
from .elf import Binary, misaligned, problems, protection_problems, read_binary, wrong_machine
from .names import FIXTURES, SYMBOLS_SUFFIX
from .places import abi_by_place

SHOWN_PROBLEMS = 20
REPORTED = ("machine", "api", "needed", "alignment")
RUNTIME_NOTE = (
    f"This NDK's own {RUNTIME} is aligned to 4 KB, so devices with 16 KB pages cannot load it. "
    "--profile 26.01-r28 (or --ndk r28c) has one that they can."
)


@dataclass
class Verdict:
    checked: int = 0
    abis: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    binaries: list[dict[str, Any]] = field(default_factory=list)
    """What was read of each library and program."""

    def raise_if_bad(self) -> None:
        lines = self.problems[:SHOWN_PROBLEMS]
        if more := len(self.problems) - len(lines):
            lines.append(f"... and {more} more")
        if lines:
            raise Failed("\n  ".join(["The checks failed:", *lines]))


def verify(path: Path, abi: Abi | None, api: int | None, machine_only: bool = False) -> Verdict:
    """In a package, a file's place says which ABI it must be for. `abi` must be among them."""
    if not path.exists():
        raise BadRequest(f"{path} does not exist.")
    verdict, default = Verdict(), abi or ABIS["arm64-v8a"]
    binaries: list[tuple[Found, Abi, Binary]] = []  # An archive can repeat a name.
    shipped: dict[str, set[str]] = defaultdict(set)
    if not path.is_dir():
        shipped[default.triple] = {file.name for file in path.parent.iterdir()}
    fixtures = tuple(f"{marker.parent}/" for marker in path.rglob(FIXTURES))
    for found in Search().in_path(path):
        target = abi_by_place(found.path) or default
        shipped[target.triple].add(PurePath(found.path).name)
        if found.problem and not found.path.startswith(fixtures):
            verdict.problems.append(f"{found.path} {found.problem}")
        elif found.stream:
            try:
                unloaded = machine_only or found.path.endswith(SYMBOLS_SUFFIX)
                binary = read_binary(found.stream, loaded=not unloaded)
                if found.path.startswith(fixtures):  # Tests open them under any name.
                    verdict.problems += (f"{found.path} {p}" for p in protection_problems(binary))
                    binary.is_loaded = False
                binaries.append((Found(found.path, offset=found.offset), target, binary))
            except (ELFError, EOFError, OverflowError, ValueError, struct.error) as error:
                verdict.problems.append(f"{found.path} is a damaged ELF file ({error})")
    for found, target, binary in binaries:
        faults = _faults(found, binary, target, api, shipped[target.triple], verdict.notes)
        verdict.problems += (f"{found.path} {fault}" for fault in faults)
        if binary.is_loaded:
            facts = {name: getattr(binary, name) for name in REPORTED}
            verdict.binaries.append({"path": found.path, "abi": target.name, **facts})
    targets = dict.fromkeys(target for _, target, _ in binaries)
    verdict.checked, verdict.abis = len(binaries), [target.name for target in targets]
    if not binaries and not verdict.problems:
        verdict.problems.append(f"{path} holds no library, object or program to check")
    elif abi and targets and all(target.triple != abi.triple for target in targets):
        verdict.problems.append(
            f"{path} has nothing for {abi.name}, only {', '.join(verdict.abis)}"
        )
    return verdict


def _faults(
    found: Found, binary: Binary, abi: Abi, api: int | None, shipped: set[str], notes: list[str]
) -> Iterator[str]:
    name = PurePath(found.path).name
    if fault := wrong_machine(binary, abi):
        yield fault
    elif binary.is_loaded and abi.dsp:  # Its loader's rules are not public.
        if binary.dsp < abi.dsp:
            notes.append(f"{name} is for Hexagon v{binary.dsp}, which is older.")
    elif binary.is_loaded:
        yield from problems(binary, name, abi, api, shipped)
        if misaligned(binary.alignment, abi) and name == RUNTIME:
            notes += {RUNTIME_NOTE}.difference(notes)
        elif misaligned(binary.alignment, abi):
            yield (
                f"is aligned to {binary.alignment} bytes, but 16 KB pages need 16384; "
                "link it with -Wl,-z,max-page-size=16384"
            )
        if misaligned(found.offset, abi):
            yield "is not on a 16 KB boundary of the APK; align it with `zipalign -P 16 4`"
