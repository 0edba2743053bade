"""What the user asks for, with the flags that every build shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..engine import machine
from ..engine.errors import BadRequest, unknown
from ..engine.files import user_path
from ..engine.home import Home
from ..engine.step import Step
from ..sources.pins import Pin, Pins
from ..sources.pins_file import load_pins
from ..sources.steps import pinned_source, user_source
from ..toolchains.abis import Abi, select_abis
from ..toolchains.linux import linux_toolchain
from ..toolchains.ndk import Ndk, ndk_at, pinned_ndk
from ..toolchains.toolchain import Toolchain
from .flags import api_level, flag, key_values, split_commas

ARM_API, JOCL_API = 30, 21
"""The API levels of the guides."""


@dataclass(frozen=True)
class Pinned:
    """Which pins to use."""

    profile: str | None = flag(None, "The set of pins to use, from versions.toml.")
    ndk: str | None = flag(None, "An NDK release (r28c) or folder. Default: the profile's.")

    @cached_property
    def home(self) -> Home:
        return Home.from_environment()

    @cached_property
    def pins(self) -> Pins:
        pins = load_pins()
        pins.profile(self.profile)
        return pins

    def pin(self, name: str) -> Pin:
        profile = self.pins.profile(self.profile)
        if name not in profile:
            if name not in self.pins.sources:
                raise unknown("source", name, self.pins.sources)
            raise BadRequest(
                f"Profile {self.profile or self.pins.default} pins no {name}. Add it "
                f"in the file that NDKILN_VERSIONS names, or give --source {name}=DIR."
            )
        return self.pins.pin(name, profile[name])

    def step(self, name: str) -> Step:
        return self.chosen_ndk.step if name == "ndk" else pinned_source(self.pin(name))

    @property
    def names(self) -> list[str]:
        """All that the profile pins, and the NDK if one was chosen."""
        return list({**self.pins.profile(self.profile), **({"ndk": ""} if self.ndk else {})})

    @cached_property
    def chosen_ndk(self) -> Ndk:
        if self.ndk is None:
            # A profile without an NDK of its own borrows the default's.
            own = {**self.pins.profile(None), **self.pins.profile(self.profile)}
            return pinned_ndk(self.pins.pin("ndk", own.get("ndk", "(none in the profile)")))
        releases = self.pins.sources["ndk"]
        for release, hosts in releases.items():
            if self.ndk.lower() in (release, *(pin.revision or release for pin in hosts.values())):
                return pinned_ndk(self.pins.pin("ndk", release))
        folder = user_path(self.ndk)
        if "/" not in self.ndk and not (self.ndk and machine.is_dir(folder)):
            raise unknown("NDK release or folder", self.ndk, releases)
        return ndk_at(machine.resolve(folder))


@dataclass(frozen=True)
class Request(Pinned):
    abi: Sequence[str] = flag((), "ABIs, repeated or with commas, or `all`. Default: arm64-v8a.")
    api: str | None = flag(None, "Android API level. Default: that of the library's guide.")
    source: Sequence[str] = flag((), "NAME=DIR: build your own tree instead of the pin.")
    out: str = flag("out", "Results appear in OUT/<abi>/<step>/. Default: out.")
    cmake: str = flag("wheel", "Which CMake builds: `wheel`, or `source` for that of build.cmake.")
    plain: bool = flag(False, "Add nothing to the compilation: no precompiled headers or units.")

    def __post_init__(self) -> None:
        if self.cmake not in (choices := ("wheel", "source")):
            raise unknown("--cmake", self.cmake, choices)

    def varied(self, pins: Pins | None = None, **flags: Any) -> Request:
        """With other pins or flags. What these leave as it is, is not read again."""
        other = replace(self, **flags)
        vars(other).update(home=self.home, pins=pins or self.pins)
        if (other.source, other.out) == (self.source, self.out):
            vars(other).update(_own_trees=self._own_trees)
        if self.ndk and other.ndk == self.ndk:
            vars(other).update(chosen_ndk=self.chosen_ndk)
        return other

    @cached_property
    def out_folder(self) -> Path:
        folder = machine.resolve(user_path(self.out))
        if not machine.is_dir(next(filter(machine.exists, (folder, *folder.parents)))):
            raise BadRequest(f"--out {self.out} is not a folder.")
        return folder

    def abis(self, supported: Sequence[Abi], recipe: str, default: str = "arm64-v8a") -> list[Abi]:
        return select_abis(split_commas(self.abi) or [default], supported, recipe)

    @cached_property
    def _own_trees(self) -> dict[str, Step]:
        trees = {}
        for name, text in key_values(self.source, "--source", "NAME=DIR").items():
            if name not in (names := self.pins.sources.keys() - {"ndk"}):
                raise unknown("source", name, names)
            folder = machine.resolve(user_path(text))
            if not text or not machine.is_dir(folder):
                raise BadRequest(f"--source {name}={text}: there is no such folder.")
            trees[name] = user_source(name, folder, self.home, [self.out_folder])
        return trees

    def step(self, name: str) -> Step:
        return self._own_trees.get(name) or super().step(name)

    def has(self, name: str) -> bool:
        return name in self._own_trees or name in self.names

    def is_pinned(self, name: str, version: str) -> bool:
        """Whether exactly that version is built, without a patch."""
        if name in self._own_trees or name not in self.names:
            return False
        pin = self.pin(name)
        return pin.version == version and not pin.patches

    def unused_trees(self, goals: Sequence[Step]) -> list[str]:
        used = {tree.name for goal in goals for tree in goal.editables}
        return [name for name, tree in self._own_trees.items() if tree.name not in used]

    def api_or(self, default: int) -> int:
        return api_level(self.api) or default

    def toolchain(self, abi: Abi, default_api: int, alone: bool = False) -> Toolchain:
        """With `alone`, the C++ runtime is linked into each library."""
        api = self.api_or(default_api)
        if abi.android:
            return self.chosen_ndk.toolchain(abi, api, alone)
        toolchain = linux_toolchain(abi)
        if alone:
            flags = (*toolchain.link_flags, "-static-libstdc++", "-static-libgcc")
            return replace(toolchain, link_flags=flags)
        return toolchain
