"""This machine's clang and lld, for the targets `host` and `linux-aarch64`."""

import os
import re
import sys
from functools import cache
from pathlib import Path

from ..engine.context import Context
from ..engine.errors import BadRequest, Missing
from ..engine.files import digest, remove
from ..engine.process import Runner
from ..engine.step import WORK, Command, Step
from .abis import ABIS, Abi
from .needs import CLANG, CROSS_LIBRARIES, HOST_LIBRARIES, LLD, LLVM_TOOLS, Need, install_line
from .toolchain import PAGE_FLAGS, Toolchain

# The macros that name the releases of the compiler, the C library and the C++ library.
RELEASE_MACROS = re.compile(r"^#define (?:__clang_version__|__GLIBC\w*__) .*", re.MULTILINE)


def linux_needs(abi: Abi) -> list[Need]:
    native = abi.cpu == ABIS["host"].cpu
    return [CLANG, LLD, LLVM_TOOLS, HOST_LIBRARIES if native else CROSS_LIBRARIES]


@cache
def linux_toolchain(abi: Abi) -> Toolchain:
    """It can be planned without its tools. They are asked for when a build starts."""
    if sys.platform != "linux":
        raise BadRequest(f"--abi {abi.name} needs a Linux host. This host builds Android ABIs.")
    clang, lld, ar = CLANG.find(), LLD.find(), LLVM_TOOLS.find()
    missing = [need for need in linux_needs(abi) if not need.find()]
    inputs = {"compiler": "missing"} if missing else _releases(abi, str(clang), str(lld))
    step = Step("clang", abi.name, inputs, at=clang.resolve().parent if clang else Path("/"))
    prefix = f"{abi.triple}-"

    def prepare(context: Context) -> None:
        if missing:
            names = ", ".join(need.name for need in missing)
            raise Missing(f"--abi {abi.name} needs {names}. Run: {install_line(missing)}")
        # Clang takes its target from the name that it is called by, like the NDK's wrappers.
        links = {f"{prefix}clang": clang, f"{prefix}clang++": clang, "ld.lld": lld}
        folder = context.work / "toolchain"
        remove(folder)
        folder.mkdir()
        for name, target in (links | {"llvm-ar": ar, "llvm-ranlib": ar}).items():
            (folder / name).symlink_to(os.path.realpath(str(target)))

    flags = ("-fuse-ld=lld", *PAGE_FLAGS)
    return Toolchain(abi, None, step, f"{WORK}/toolchain", prefix, flags, prepare, {})


def _releases(abi: Abi, clang: str, lld: str) -> dict[str, str]:
    def output(*argv: str) -> str:
        return Runner().run(Command(argv, cwd="/")).text

    probe = ("-xc++", "-include", "cstddef", "-E", "-dM", os.devnull)
    macros = RELEASE_MACROS.findall(output(clang, f"--target={abi.triple}", *probe))
    return {"compiler and libraries": digest(macros), "linker": output(lld, "--version").strip()}
