"""The Android NDK: an installed copy of the pinned release, a download, or the user's folder."""

import json
import os
import platform
import re
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..engine import machine
from ..engine.context import Context
from ..engine.errors import BadRequest, Missing
from ..engine.files import write_script
from ..engine.step import WORK, Step
from ..engine.tree import Tree
from ..sources.pins import Pin
from ..sources.steps import pin_inputs, read_patches
from . import r16
from .abis import Abi
from .old_tools import check_starts
from .toolchain import BUILD_ID, LARGE_PAGES, TOOLS, Toolchain
lazy from ..sources.fetch import fetch_tree

HOST = f"{sys.platform}-x86_64"  # Also on Apple silicon.
LLVM = f"toolchains/llvm/prebuilt/{HOST}"
DRIVERS = ("clang", "clang++")
RUNTIME = "libc++_shared.so"
OLDEST = 22  # The first whose clang can keep the build folder's path out of what it writes.
LOWEST_64_BIT_API = 21
# The SDK manager adds this to what it unpacks.
NOT_READ = ("package.xml",)
LICENCE = (
    "The Android NDK is under the Android SDK License Agreement, "
    "https://developer.android.com/studio/terms\n"
    "By using this download you accept it. It does not let you redistribute the NDK."
)


@dataclass(frozen=True)
class Ndk:
    name: str
    step: Step
    major: int | None
    api_range: Sequence[int]
    """The lowest and highest level, where known without a download."""
    pin: Pin | None = None

    def toolchain(self, abi: Abi, api: int, alone: bool = False) -> Toolchain:
        """`alone` is for a library that passes no C++ objects, and so can hold its own runtime."""
        is_r16 = self.major == r16.MAJOR
        if abi.retired and not is_r16:
            raise BadRequest(f"NDK {self.name} has no {abi.name}. It needs --ndk r16b.")
        if self.major and self.major < OLDEST and not (is_r16 and alone):
            raise BadRequest(
                f"NDK {self.name} is too old. Use r{OLDEST} or later; only JOCL builds with r16b."
            )
        _check_api(self.name, abi, api, self.api_range)
        llvm = f"{self.step.folder}/{LLVM}"
        prefix = f"{abi.triple}{api}-"
        shared = f"{llvm}/sysroot/usr/lib/{abi.sysroot_triple}/{RUNTIME}"
        runtime = {} if alone else {RUNTIME: shared}
        drivers = [f"{llvm}/bin/{driver}" for driver in DRIVERS]
        if is_r16:
            tools = [objcopy := f"{self.step.folder}/{r16.objcopy(abi, HOST)}"]
            scripts = {"llvm-objcopy": [objcopy]}
        else:
            tools = [f"{llvm}/bin/{tool}" for tool in TOOLS]
            # The NDK's own wrappers of these names fail in a path with a space.
            scripts = {prefix + Path(d).name: [d, f"--target={prefix[:-1]}"] for d in drivers}

        def prepare(context: Context) -> None:
            root = Path(context.place(self.step.folder))
            if sys.platform == "linux" and platform.machine() != "x86_64":
                raise Missing("The NDK's Linux compilers run only on x86_64. Build on such a host.")
            _check_api(self.name, abi, api, _api_range(root))
            for path in map(context.place, [*drivers, *tools, *runtime.values()]):
                if not Path(path).is_file():
                    raise Missing(f"The NDK at {root} is incomplete: {path} is missing.")
            for name, call in scripts.items():
                text = f'exec {shlex.join(map(context.place, call))} "$@"'
                write_script(context.work / "toolchain" / name, text)
            if is_r16:
                check_starts(context, drivers[0], owner="NDK r16b")

        cmake = {
            "CMAKE_TOOLCHAIN_FILE": f"{self.step.folder}/build/cmake/android.toolchain.cmake",
            "ANDROID_ABI": abi.name,
            "ANDROID_PLATFORM": f"android-{api}" if is_r16 else str(api),
            "ANDROID_STL": "c++_static" if alone else "c++_shared",
            "CMAKE_SKIP_RPATH": "ON",
        }
        path = f"{WORK}/toolchain{os.pathsep}{llvm}/bin"
        return Toolchain(
            abi=abi,
            api=api,
            step=self.step,
            path=path,
            prefix=prefix,
            link_flags=r16.LINK_FLAGS if is_r16 else _link_flags(api),
            compile_flags=_compile_flags(abi, api),
            prepare=prepare,
            runtime=runtime,
            runtime_licence=f"{self.step.folder}/NOTICE.toolchain",
            cmake=cmake,
            old=is_r16,
        )


def _link_flags(api: int) -> tuple[str, ...]:
    """lld needs no common-page-size. Before 18 it breaks a library without writable data."""
    if api < 30:  # The unwinder of these releases misreads lld's separate read-only segment.
        return LARGE_PAGES, BUILD_ID, "-Wl,--no-rosegment"
    return LARGE_PAGES, BUILD_ID


def _compile_flags(abi: Abi, api: int) -> tuple[str, ...]:
    """Before API 24, x86's stack may not be aligned for SSE."""
    return ("-mstackrealign",) if abi.cpu == "x86" and api < 24 else ()


def pinned_ndk(pin: Pin) -> Ndk:
    if not pin.patches and (folder := find_installed(pin.revision)):
        step = _installed_step(folder)
    else:
        patches = read_patches(pin)
        inputs, download = pin_inputs(pin, patches), partial(_download, pin, patches)
        step = Step("ndk", None, inputs, download, as_installed=_installed_step, shareable=False)
    number = re.match(r"r?(\d+)", pin.revision or pin.version)
    return Ndk(pin.version, step, int(number[1]) if number else None, pin.api, pin)


def ndk_at(folder: Path) -> Ndk:
    revision = read_revision(folder)
    if not revision:
        raise Missing(f"{folder} is not an NDK: it has no source.properties with a Pkg.Revision.")
    return Ndk(revision, _installed_step(folder), int(revision.split(".")[0]), _api_range(folder))


def _installed_step(folder: Path) -> Step:
    installed = {"content": Tree(folder, ignored=NOT_READ)}
    inputs = {"revision": str(read_revision(folder))}
    return Step("ndk", None, inputs, at=folder, installed=installed, shareable=False)


def read_revision(folder: Path) -> str | None:
    text = machine.read_text(folder / "source.properties")
    found = re.search(r"^Pkg\.Revision\s*=\s*(\d+\.\S+)", text, re.MULTILINE)
    return found[1] if found else None


def find_installed(revision: str) -> Path | None:
    copies = (folder for folder in _usual_places(revision) if read_revision(folder) == revision)
    return next((machine.resolve(f) for f in copies if machine.is_dir(f / LLVM)), None)


def sdk_folders() -> list[Path]:
    """Where the Android SDK may be."""
    usual = [Path.home() / "Android/Sdk", Path.home() / "Library/Android/sdk"]
    return [*_named_by("ANDROID_HOME", "ANDROID_SDK_ROOT"), *usual]


def _named_by(*variables: str) -> list[Path]:
    return [Path(os.environ[name]) for name in variables if os.environ.get(name)]


def _usual_places(revision: str) -> Iterator[Path]:
    yield from _named_by("ANDROID_NDK_ROOT", "ANDROID_NDK_HOME", "ANDROID_NDK")
    for sdk in sdk_folders():
        yield sdk / "ndk" / revision
        yield sdk / "ndk-bundle"


def _download(pin: Pin, patches: Mapping[Path, bytes], context: Context) -> None:
    context.shared.reporter.say(LICENCE)
    fetch_tree(context, pin, patches)
    found = read_revision(context.out)
    if not found or found != (pin.revision or found):
        raise BadRequest(
            f"The archive pinned as {pin} has Pkg.Revision {found or '(none)'}, "
            f"but should be an NDK of revision {pin.revision or '(any)'}. Check the pin."
        )


def _api_range(root: Path) -> tuple[int, ...]:
    file = root / "meta/platforms.json"
    if not machine.is_file(file):
        return ()
    try:
        levels = json.loads(machine.read_bytes(file))
        return int(levels["min"]), int(levels["max"])
    except (KeyError, TypeError, ValueError) as error:
        raise Missing(f"The NDK's {file} is damaged. Install the NDK again.") from error


def _check_api(ndk: str, abi: Abi, api: int, levels: Sequence[int]) -> None:
    if levels:
        lowest = max(levels[0], LOWEST_64_BIT_API if abi.bits == 64 else 0)
        if not lowest <= api <= levels[1]:
            raise BadRequest(
                f"NDK {ndk} has API levels {lowest} to {levels[1]} for {abi.name}, not {api}. "
                "Choose another --api or --ndk."
            )
