"""Finds the Hexagon SDK, which users must install themselves."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..engine import machine
from ..engine.context import Context
from ..engine.errors import Failed, Missing
from ..engine.files import user_path
from ..engine.process import environment
from ..engine.step import Command, Step
from ..engine.tree import Tree

SETUP = "setup_sdk_env.source"
TOOLS_83 = (3, 4, 2)
"""The first SDK 3 that has the tools 8.3, not 8.2."""
TOOLS = "tools/HEXAGON_Tools"
COMPILER = "Tools/bin/hexagon-clang"
USUAL_FOLDERS = ("~/Qualcomm", "/local/mnt/workspace/Qualcomm", "/opt/qcom")
Version = tuple[int, ...]
ANY_LATER = (1000,)


def numbers(text: str) -> Version:
    return tuple(map(int, re.findall(r"[0-9]+", text)))


@dataclass(frozen=True)
class Sdk:
    root: Path
    version: Version
    tools: Path | None
    """The folder that has Tools/."""
    missing: str = ""
    """Why this one is only assumed."""

    @property
    def name(self) -> str:
        return ".".join(map(str, self.version))

    @cached_property
    def step(self) -> Step:
        inputs = {"version": self.name, "tools": self.tools.name if self.tools else ""}
        inputs |= {"assumed": "yes"} if self.missing else {}
        installed = {} if self.missing else {"content": Tree(self.root)}
        if self.tools and not self.tools.is_relative_to(self.root):
            installed["content of the tools"] = Tree(self.tools)
        return Step(
            "hexagon-sdk",
            None,
            inputs,
            at=self.root,
            installed=installed,
            shareable=False,
            missing=self.missing,
        )

    def place(self, path: Path | None) -> str:
        """For a command. Like the SDK's own folder, a place relative to it stays out of keys."""
        return f"{self.step.folder}/{os.path.relpath(path or self.root, self.root)}"

    def newest(self, pattern: str) -> Path | None:
        found = machine.glob(self.root, pattern)
        return max(found, key=lambda path: numbers(str(path)), default=None)

    @property
    def lock(self) -> str:
        """Held while anything writes to the SDK."""
        return f"the Hexagon SDK at {self.root}"

    def environment(self, context: Context) -> dict[str, str]:
        """What its setup script sets. That does nothing if HEXAGON_SDK_ROOT is set already."""
        argv = ("bash", "-c", 'source "$0" >&2; env -0', str(self.root / SETUP))
        with context.shared.lock(self.lock):  # From 4.x on it runs make.
            said = context.run(command := Command(argv), quiet=True).stdout
        after = dict(os.fsdecode(entry).split("=", 1) for entry in said.split(b"\0") if entry)
        before = environment(command) | {
            name: after.get(name, "") for name in ("_", "OLDPWD", "PWD", "SHLVL")
        }
        if "HEXAGON_SDK_ROOT" not in after:
            raise Failed(f"{self.root / SETUP} did not set HEXAGON_SDK_ROOT.")
        return {name: value for name, value in after.items() if before.get(name) != value}


@dataclass(frozen=True)
class Wanted:
    purpose: str
    lowest: Version
    below: Version
    version: str
    tools: str
    """Those of the pinned SDK."""
    parts: Callable[[Sdk], Iterable[str]]
    """Glob patterns of what the SDK must have."""

    def fault(self, sdk: Sdk) -> str | None:
        absent = [part for part in (SETUP, *self.parts(sdk)) if not machine.glob(sdk.root, part)]
        if absent := absent + ([] if sdk.tools else [f"{TOOLS}/*/{COMPILER}"]):
            return f"{sdk.root} is incomplete: it lacks {', '.join(absent)}."
        return None

    def fits(self, sdk: Sdk) -> bool:
        return self.lowest <= sdk.version < self.below

    def refusal(self, findings: Iterable[str]) -> str:
        remedy = (
            f"{self.purpose} needs a Hexagon SDK such as {self.version}. Install that from "
            "Qualcomm, with its tools and NDK, and name it with --sdk or HEXAGON_SDK_ROOT."
        )
        return " ".join([*findings, remedy])


def find_sdk(chosen: str | None, wanted: Wanted) -> Sdk:
    """The chosen one, else HEXAGON_SDK_ROOT's if its version fits, else the best installed."""
    named = chosen if chosen is not None else os.environ.get("HEXAGON_SDK_ROOT") or None
    first = read_sdk(machine.resolve(user_path(named))) if named else None
    if named is not None and not first:
        raise Missing(
            wanted.refusal([f"{named!r} is not a Hexagon SDK: it has no incs/version.h."])
        )
    if first and (chosen or wanted.fits(first)):
        found = [first]
    else:
        beside = [first.root.parent] if first else []
        found = [*filter(None, [first]), *_installed(beside)]
    findings: dict[str, None] = {}
    pinned = numbers(wanted.version)[:3]
    for sdk in sorted(
        found, key=lambda sdk: (sdk.version[:3] == pinned, sdk.version), reverse=True
    ):
        if not (fault := wanted.fault(sdk) if wanted.fits(sdk) else f"{sdk.root} is {sdk.name}."):
            return sdk
        findings[fault] = None
    if chosen or any(map(wanted.fits, found)):
        raise Missing(wanted.refusal(findings))
    root = user_path(USUAL_FOLDERS[0]) / "Hexagon_SDK" / wanted.version
    return Sdk(root, numbers(wanted.version), root / TOOLS / wanted.tools, wanted.refusal(findings))


def _installed(beside: Iterable[Path]) -> Iterator[Sdk]:
    for parent in (*beside, *(user_path(folder) / "Hexagon_SDK" for folder in USUAL_FOLDERS)):
        yield from filter(None, map(read_sdk, map(machine.resolve, machine.glob(parent, "*"))))


def read_sdk(root: Path) -> Sdk | None:
    if not (version := _version(root)):
        return None
    # SDK 3 takes one series of tools, and its installer may put them beside the SDK.
    series = "*" if version >= (4,) else "8.2*" if version < TOOLS_83 else "8.3*"
    for folder in (root / TOOLS, root.parent.parent / "HEXAGON_Tools"):
        if compilers := machine.glob(folder, f"{series}/{COMPILER}"):
            return Sdk(
                root, version, max(compilers, key=lambda path: numbers(str(path))).parents[2]
            )
    return Sdk(root, version, None)


def _version(root: Path) -> Version:
    with suppress(OSError, LookupError, TypeError, ValueError):
        return numbers(
            json.loads(machine.read_bytes(root / "hexagon_sdk.json"))["root"]["id"]["version"]
        )
    with suppress(OSError):
        header = machine.read_text(root / "incs/version.h")
        parts = re.findall(r"^#define\s+VERSION_(?:MAJOR|MINOR|MAINT|BUILD)\s+(\d+)", header, re.M)
        return tuple(map(int, parts))
    return ()
