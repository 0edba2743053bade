"""The devices that adb knows."""

import time
from contextlib import suppress
from dataclasses import replace

from ..engine.errors import Missing
from ..engine.process import Runner
from ..engine.step import Command
from ..toolchains.ndk import sdk_folders
from ..toolchains.needs import Need, require
from .facts import PROBE, Facts
from .shell import ADB_VARIABLES, ANSWER, Device, Lost

READY = "device"
RECONNECTIONS = 15
NONE = (
    "No device is attached. Connect one with USB debugging turned on, or start an emulator. "
    "`--device qemu` runs a linux-aarch64 build on this machine."
)
_START = "It is not running Android. Restart it."
ADVICE = {
    "offline": "Run `adb reconnect offline`, or plug it in again.",
    "unauthorized": "Unlock it, and allow USB debugging when it asks.",
    "authorizing": "Wait a moment, and allow USB debugging if it asks.",
    "connecting": "Wait a moment, and check the network if this lasts.",
    "no permissions": "Install android-sdk-platform-tools-common, join the group plugdev, "
    "log in anew and plug it in again.",
    **dict.fromkeys(("recovery", "rescue", "sideload", "bootloader"), _START),
}


def advice(state: str) -> str:
    known = (text for name, text in ADVICE.items() if state.startswith(name))
    return next(known, "Plug it in again, or run `adb kill-server`.")


def adb_need() -> Need:
    return Need("adb", "adb", ("adb",), folders=tuple(s / "platform-tools" for s in sdk_folders()))


def find_adb() -> str:
    """A dry run goes on without it."""
    return str(found.absolute()) if (found := adb_need().find()) else "adb"


def attached(runner: Runner) -> dict[str, str]:
    """Each serial with its state."""
    require("A device task", [adb_need()])
    result = runner.run(Command((find_adb(), "devices"), cwd="/"), ADB_VARIABLES, ANSWER)
    if result.status:
        reason = "It did not answer." if result.timed_out else result.first_error
        raise Missing(f"`adb devices` failed:\n{reason}\nTry `adb kill-server`.")
    rows = (line.partition("\t") for line in result.stdout.decode(errors="replace").splitlines())
    return {serial: state.strip() for serial, tab, state in rows if tab}


def adb_device(runner: Runner, serial: str) -> Device:
    adb = (find_adb(), "-s", serial)
    return Device(serial, runner, (*adb, "shell"), (*adb, "push"), adb)


def probed(device: Device) -> Device:
    return replace(device, facts=Facts.parse(device.shell(PROBE, "describing itself")))


def become_root(device: Device, otherwise: str) -> None:
    """A production build refuses, and adb still exits with 0."""
    said = None
    for _ in range(RECONNECTIONS):
        with suppress(Lost):
            if device.shell("id -u", "naming its user").strip() == "0":
                return
        if said is None:
            said = device.run(device.adb_command("root"), ANSWER).text.strip()
        elif "restarting" in said:
            time.sleep(1)
        else:
            break
    raise Missing(
        f"{device.serial} did not grant root: {said}\nThat takes a userdebug build. {otherwise}"
    )
