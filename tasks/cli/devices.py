"""Chooses devices for a task, and works on them in parallel."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..device import adb, qemu
from ..device.facts import Facts
from ..device.payload import Payload, items
from ..device.shell import Device
from ..engine.context import Run
from ..engine.errors import BadRequest, Failed, Missing, unknown
from ..engine.home import Home
from ..engine.scheduler import Outcome
from ..engine.step import Command
from ..recipes.flags import api_level, flag, refuse, split_commas
from ..recipes.request import ARM_API, Request
from ..toolchains.abis import ABIS, CURRENT, Abi
from .summary import columns

# A dry run asks no device. It assumes one that can run anything.
ASSUMED = Facts(list(ABIS), chip="SD888", opencl=dict.fromkeys((64, 32), "libOpenCL.so"))


@dataclass(frozen=True)
class OneDevice:
    serial: str | None = flag(None, "The device. Default: ANDROID_SERIAL, or the only one.")

    def choose(self, run: Run, dry_run: bool, every: bool = False) -> list[Device]:
        serial = os.environ.get("ANDROID_SERIAL") or None if self.serial is None else self.serial
        if dry_run:
            return [replace(adb.adb_device(run.runner, serial or "SERIAL"), facts=ASSUMED)]
        states = adb.attached(run.runner)
        listing = "".join(f"\n  {name} ({state})" for name, state in states.items())
        if serial is not None and not every:
            if (serial := serial.strip()) not in states:
                raise Missing(f"Device {serial!r} is not attached. Attached:{listing or ' none'}")
            states = {serial: states[serial]}
        if not states:
            raise Missing(adb.NONE)
        if len(states) > 1 and not every:
            raise BadRequest(f"There are several devices. Choose one with --serial:{listing}")
        if unready := [(name, state) for name, state in states.items() if state != adb.READY]:
            raise Missing("\n".join(f"{n} is {state}. {adb.advice(state)}" for n, state in unready))
        return in_parallel(run, adb.probed, [adb.adb_device(run.runner, name) for name in states])


@dataclass(frozen=True)
class Devices(OneDevice):
    all_devices: bool = flag(False, "Use every attached device, in parallel.")
    device: str = flag("adb", "`adb`, or `qemu` to run a linux-aarch64 build on this machine.")

    def __post_init__(self) -> None:
        if self.device.lower() not in (kinds := ("adb", qemu.NAME)):
            raise BadRequest(
                f"{unknown('--device', self.device, kinds)} A serial goes to --serial."
            )
        chosen = [self.serial is not None, self.all_devices, self.device.lower() == qemu.NAME]
        refuse({"Give only one of --serial, --all-devices and --device qemu.": sum(chosen) > 1})

    def choose(self, run: Run, dry_run: bool, every: bool = False) -> list[Device]:
        if self.device.lower() == qemu.NAME:
            return [qemu.qemu_device(run, dry_run)]
        return super().choose(run, dry_run, self.all_devices)

    def for_armnn(self, run: Run, request: Request, dry_run: bool) -> Iterator[tuple[Device, Abi]]:
        """Each chosen device, with each ABI to build for it."""
        asked, api = split_commas(request.abi), api_level(request.api) or ARM_API
        for device in self.choose(run, dry_run):
            for abi in device.facts.choose_abis(device.serial, asked, CURRENT, "Arm NN", api):
                yield device, abi


def in_parallel[T, R](run: Run, work: Callable[[T], R], things: Sequence[T]) -> list[R]:
    """After Ctrl-C each worker can still end its program on the device."""
    with ThreadPoolExecutor(len(things) or 1) as pool:
        try:
            return list(pool.map(work, things))
        except BaseException:
            run.runner.stop()
            raise


def result_of(run: Run, outcomes: Iterable[Outcome], name: str, abi: Abi) -> Payload:
    """The files of a goal, or none if it is not in the plan."""
    for outcome in outcomes:
        if outcome.entry and (outcome.step.name, outcome.step.abi) == (name, abi.name):
            return items(run.store.result(outcome.step), outcome.entry.files)
    return {}


def show_commands(report: dict[str, Any], device: Device, commands: Sequence[Command]) -> None:
    """For a dry run."""
    shown = [asdict(command) for command in commands]
    report.setdefault("devices", []).append({"serial": device.serial, "commands": shown})
    print(f"On {device.serial}:", *(f"  $ {command}" for command in commands), sep="\n")


def list_devices(report: dict[str, Any]) -> None:
    """Show each attached device, and what to do about one that is not ready."""
    run = Run(Home.from_environment(), jobs=1)
    states = adb.attached(run.runner)

    def describe(serial: str) -> dict[str, Any]:
        if (state := states[serial]) != adb.READY:
            return {"serial": serial, "state": state, "advice": adb.advice(state)}
        try:
            facts = adb.probed(adb.adb_device(run.runner, serial)).facts
        except Failed as error:
            return {"serial": serial, "state": "unusable", "advice": f"{error} {adb.advice('')}"}
        return {"serial": serial, "state": "ready", **asdict(facts)}

    devices = report["devices"] = in_parallel(run, describe, list(states))
    head = ("Serial", "State", "Model", "ABIs", "API", "Chip", "Page size", "OpenCL", "Root")
    print(columns([head, *map(_row, devices)]) if devices else adb.NONE)
    for device in (device for device in devices if "advice" in device):
        print(f"{device['serial']}: {device['advice']}")


def _row(device: dict[str, Any]) -> tuple[str, ...]:
    head = (device["serial"], device["state"].partition(" (")[0])
    if "advice" in device:
        return (*head, *[""] * 7)
    return (
        *head,
        device["model"],
        ",".join(device["abis"]),
        str(device["api"] or "Linux"),
        device["chip"] or device["board"],
        f"{device['page_size'] // 1024} KB",
        next(iter(device["opencl"].values()), "none"),
        device["root"],
    )
