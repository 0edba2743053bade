"""This machine as a device, which runs linux-aarch64 programs: under QEMU, unless it can itself."""

from pathlib import Path

from ..engine.context import Run
from ..toolchains.abis import ABIS
from ..toolchains.needs import CROSS_LIBRARIES, QEMU, require
from .facts import Facts
from .shell import TMP, Device

NAME = "qemu"
SYSROOT = Path("/usr/aarch64-linux-gnu")


def is_native() -> bool:
    return ABIS["host"].cpu == "aarch64"


def emulator() -> tuple[str, ...]:
    """What goes before a linux-aarch64 program that is not deployed."""
    if is_native():
        return ()
    require("Running a linux-aarch64 program", [QEMU])
    return (str(QEMU.find()), "-L", str(SYSROOT))


def qemu_device(run: Run, dry_run: bool = False) -> Device:
    """QEMU looks for absolute paths below a root first, so programs find TMP in our home."""
    root = run.home.state / NAME
    if not dry_run:
        require("--device qemu", [] if is_native() else [QEMU, CROSS_LIBRARIES])
        with run.lock(f"the root of {NAME}"):
            Path(f"{root}{TMP}").mkdir(parents=True, exist_ok=True)
            if not is_native() and not (root / "lib").is_symlink():
                (root / "lib").symlink_to(SYSROOT / "lib")
    return Device(
        NAME,
        run.runner,
        ("sh", "-c"),
        ("cp", "-R", "--remove-destination"),
        facts=Facts(["linux-aarch64"], "QEMU"),
        tmp=f"{root}{TMP}",
        launcher=() if is_native() else (str(QEMU.find() or QEMU.name), "-L", str(root)),
    )
