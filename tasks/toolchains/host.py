"""The compiler for tools that run during a build, such as flatc."""

import sys
from functools import cache
from pathlib import Path

from ..engine.context import Context
from ..engine.errors import Missing
from ..engine.process import Runner
from ..engine.step import Command, Step
from .abis import ABIS
from .linux import linux_toolchain
from .toolchain import Toolchain


@cache
def host_toolchain() -> Toolchain:
    if sys.platform != "darwin":
        return linux_toolchain(ABIS["host"])
    release = Runner().run(Command(("/usr/bin/clang", "--version"), cwd="/"))

    def prepare(_: Context) -> None:
        if release.status:
            raise Missing("Host tools need Apple's compiler. Run: xcode-select --install")

    step = Step("clang", "host", {"compiler": release.text.partition("\n")[0]}, at=Path("/usr/bin"))
    return Toolchain(
        ABIS["host"], None, step, step.folder, "", (), prepare, {}, {}, makes_elf=False
    )
