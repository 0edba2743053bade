"""Which files a program needs on a device, and whether the device can load them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from ..engine.errors import BadRequest, Failed
from ..engine.store import Listing, describe
from ..toolchains.abis import Abi
from .shell import Device
lazy from ..checks.elf import Binary, problems, read_binary, wrong_machine


@dataclass(frozen=True)
class Item:
    """A file, link or empty folder in our home, as the store describes it."""

    source: Path
    record: Mapping[str, Any]

    @classmethod
    def at(cls, source: Path) -> Item:
        return cls(source, describe(str(source)))


Payload = dict[str, Item]
"""By its path on the device: absolute, or relative to the deployment's folder."""


def items(folder: Path, files: Listing) -> Payload:
    return {name: Item(folder / name, record) for name, record in files.items()}


def with_libraries(device: Device, abi: Abi, result: Payload, binaries: Iterable[str]) -> Payload:
    """These files of a result, and all that they need of its lib/."""
    libraries = {name.removeprefix("lib/") for name in result if name.startswith("lib/")}
    payload: Payload = {}
    pending = list(binaries)
    while pending:
        if (name := pending.pop()) in payload:
            continue
        item = payload[name] = result[name]
        if "link" in item.record:
            pending.append(str(PurePosixPath(name).with_name(item.record["link"])))
            continue
        with item.source.open("rb") as stream:
            binary = read_binary(stream)
        own = PurePosixPath(name).name
        faults = [wrong_machine(binary, abi), _too_small_pages(binary, device)]
        faults += problems(binary, own, abi, device.facts.api, libraries | {own})
        for fault in filter(None, faults):
            raise Failed(f"{device.serial} cannot load {item.source}: it {fault}.")
        pending += (f"lib/{library}" for library in binary.needed if library in libraries)
    return payload


def _too_small_pages(binary: Binary, device: Device) -> str | None:
    if binary.alignment is None or binary.alignment >= device.facts.page_size:
        return None
    return (
        f"is aligned to {binary.alignment} bytes, and the device's pages have "
        f"{device.facts.page_size}. Build with --ndk r28c or later"
    )


def check_names(names: Iterable[str]) -> None:
    """A device lists its files line by line."""
    for name in names:
        if name.splitlines() != [name] or ".." in PurePosixPath(name).parts:
            raise BadRequest(f"{name!r} cannot be deployed: a name may hold no line break or `..`.")
