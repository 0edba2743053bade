"""Works out what it takes to move a profile to another version of a source."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..engine.context import Context
from ..engine.errors import Missing
from .pins import Pin, Pins
from .pins_file import SHIPPED, shipped_pins
from .releases import cannot_resolve, confirm, resolve

SHORT_COMMIT = 7


@dataclass(frozen=True)
class Change:
    version: str
    patches: list[str]
    """Those of that version."""
    patches_left: list[str]
    """Those of the former version that it lacks, because it has a table already."""
    new_table: Mapping[str, Any] | None = None
    """For a version that is not known yet."""
    doubt: str = ""
    """Why upstream did not confirm a known version."""


def change_to(context: Context, pins: Pins, *, profile: str, name: str, version: str) -> Change:
    """A known version is compared with upstream. A new one inherits the present one's patches."""
    versions = pins.sources[name]
    present = versions.get(pins.profile(profile).get(name, ""), {})
    patches = _patch_names(pins, present)
    if _is_commit_of(versions.get(version[:SHORT_COMMIT], {}), version):
        version = version[:SHORT_COMMIT]
    if version in versions:
        own = _patch_names(pins, versions[version])
        change = Change(version, own, patches_left=[p for p in patches if p not in own])
        try:
            _confirm_unless_shipped(context, pins, name, version)
        except Missing as error:
            return replace(change, doubt=str(error))
        return change
    like = pins.pin(name, pins.profile(profile)[name])
    if any(pin != like for pin in present.values()):  # Each host has its own archive.
        raise cannot_resolve(like, version)
    table: dict[str, Any] = resolve(context, like, version)
    if table.get("commit") == version and version[:SHORT_COMMIT] not in versions:
        version = version[:SHORT_COMMIT]
    if patches:
        table["patches"] = patches
    return Change(version, patches, patches_left=[], new_table=table)


def _is_commit_of(by_host: Mapping[str, Pin], commit: str) -> bool:
    return any(pin.commit == commit for pin in by_host.values())


def _patch_names(pins: Pins, by_host: Mapping[str, Pin]) -> list[str]:
    """The patches of a version, as the pins file names them."""
    folder = pins.file.parent
    patches = next((pin.patches for pin in by_host.values()), ())
    return [str(p.relative_to(folder) if p.is_relative_to(folder) else p) for p in patches]


def _confirm_unless_shipped(context: Context, pins: Pins, name: str, version: str) -> None:
    """The pins that ndkiln ships are fetched by its own CI, and an NDK is a gigabyte."""
    by_host = pins.sources[name][version]
    if pins.file == SHIPPED or by_host != shipped_pins().sources.get(name, {}).get(version):
        for pin in dict.fromkeys(by_host.values()):
            confirm(context, pin)
