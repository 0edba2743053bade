"""The compiler for tools that run during a build, such as flatc."""

import re
import sys
from functools import cache
from pathlib import Path

from ..engine import machine
from ..engine.context import Context
from ..engine.errors import Missing
from ..engine.step import Step
from ..engine.tree import FileSet
from .abis import ABIS
from .linux import linux_toolchain
from .toolchain import Toolchain


@cache
def host_toolchain() -> Toolchain:
    if sys.platform != "darwin":
        return linux_toolchain(ABIS["host"])
    release = machine.run("/usr/bin/clang", "--version")

    def prepare(_: Context) -> None:
        if release.status:
            raise Missing("Host tools need Apple's compiler. Run: xcode-select --install")

    # The programs in /usr/bin only find the real ones.
    folders = re.findall(r"(?m)^InstalledDir: (.*)", release.text)
    programs = FileSet(Path(folder, name) for folder in folders for name in ("clang", "ld"))
    inputs = {"compiler": release.text.partition("\n")[0]}
    step = Step("clang", "host", inputs, at=Path("/usr/bin"), installed={"programs": programs})
    return Toolchain(
        ABIS["host"], None, step, step.folder, "", (), prepare, {}, {}, makes_elf=False
    )
