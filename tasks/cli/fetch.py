"""The `fetch` tasks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from invoke.collection import Collection

from ..engine.context import Context
from ..engine.files import user_path
from ..engine.step import Step
from ..recipes.flags import flag
from ..recipes.request import Pinned
from ..sources.pins import Pin
from ..toolchains.ndk import LICENCE
from .flags import task
from .running import RunFlags, run_plan
lazy from ..sources.fetch import copy_to_mirror


@dataclass(frozen=True)
class Name:
    name: str = flag(None, "The source's name in versions.toml, such as acl.")


@dataclass(frozen=True)
class Mirror:
    to: str | None = flag(None, "Write a mirror to this folder, for NDKILN_MIRROR.")


def ndk(report: dict[str, Any], pinned: Pinned, flags: RunFlags) -> None:
    """Download and unpack the NDK, unless that release is installed."""
    run_plan(report, flags.start(pinned.home), [pinned.chosen_ndk.step], flags, None)


def source(report: dict[str, Any], name: Name, pinned: Pinned, flags: RunFlags) -> None:
    """Download and unpack one source."""
    run_plan(report, flags.start(pinned.home), [pinned.step(name.name)], flags, None)


def everything(report: dict[str, Any], mirror: Mirror, pinned: Pinned, flags: RunFlags) -> None:
    """Fetch all that a profile pins, for use with --offline or as a mirror."""
    names = pinned.names
    if mirror.to is None:
        goals = [pinned.step(name) for name in names]
    else:
        folder = user_path(mirror.to).resolve()
        pins = (pinned.chosen_ndk.pin if name == "ndk" else pinned.pin(name) for name in names)
        goals = [_mirrored(pin, folder) for pin in pins if pin]
    run_plan(report, flags.start(pinned.home), goals, flags, None)


def _mirrored(pin: Pin, mirror: Path) -> Step:
    def copy(context: Context) -> None:
        if pin.name == "ndk":
            context.shared.reporter.say(f"{LICENCE} Keep this mirror private.")
        copy_to_mirror(context, pin, mirror)

    return Step(f"{pin.name}-mirror", None, {"pin": pin.address}, copy, at=mirror / pin.address)


namespace = Collection(
    "fetch",
    task("ndk", ndk),
    task("source", source, positional=["name"]),
    task("all", everything),
)
