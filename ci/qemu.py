"""Running linux-aarch64 programs on this machine."""

from pathlib import Path

from tasks.toolchains.abis import ABIS
from tasks.toolchains.needs import QEMU, require

SYSROOT = Path("/usr/aarch64-linux-gnu")


def emulator(root: Path | None = None) -> tuple[str, ...]:
    """What goes before the program. With a root, absolute paths are looked for there first."""
    if ABIS["host"].cpu == "aarch64" and not root:
        return ()
    require("Running a linux-aarch64 program", [QEMU])
    return (str(QEMU.find()), "-L", str(root or SYSROOT))
