"""This machine's clang and lld, for the targets `host` and `linux-aarch64`."""

import os
import sys
from functools import cache
from pathlib import Path

from ..engine import machine
from ..engine.context import Context
from ..engine.errors import BadRequest
from ..engine.files import remove
from ..engine.step import WORK, Step
from .abis import ABIS, Abi
from .linux_probe import clang_step
from .needs import CLANG, CROSS_LIBRARIES, HOST_LIBRARIES, LLD, LLVM_TOOLS, Need, require
from .toolchain import LARGE_PAGES, OWN_ROOTS_ONLY, TOOLS, Toolchain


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
    tools = {name: machine.resolve(ar).with_name(name) for name in TOOLS} if ar else {}
    if clang and lld and not missing:
        step = clang_step(abi, clang, lld, list(tools.values()))
    else:
        step = Step("clang", abi.name, {"compiler": "missing"}, at=Path("/"))
    prefix = f"{abi.triple}-"

    def prepare(context: Context) -> None:
        require(f"--abi {abi.name}", missing)
        # Clang takes its target from the name that it is called by, like the NDK's wrappers.
        links = {f"{prefix}clang": clang, f"{prefix}clang++": clang, "ld.lld": lld}
        folder = context.work / "toolchain"
        remove(folder)
        folder.mkdir()
        for name, target in (links | tools).items():
            (folder / name).symlink_to(os.path.realpath(str(target)))

    flags = ("-fuse-ld=lld", LARGE_PAGES)
    path = f"{WORK}/toolchain"
    cmake = {
        "CMAKE_C_COMPILER": f"{path}/{prefix}clang",
        "CMAKE_CXX_COMPILER": f"{path}/{prefix}clang++",
        "CMAKE_AR": f"{path}/llvm-ar",
        "CMAKE_RANLIB": f"{path}/llvm-ranlib",
        "CMAKE_BUILD_WITH_INSTALL_RPATH": "ON",
        "CMAKE_INSTALL_RPATH": "$ORIGIN/../lib",
    }
    if abi.cpu != ABIS["host"].cpu:  # Like the NDK, keep this machine's libraries out.
        cmake |= {"CMAKE_SYSTEM_NAME": "Linux", "CMAKE_SYSTEM_PROCESSOR": abi.cpu}
        cmake |= OWN_ROOTS_ONLY
    return Toolchain(abi, None, step, path, prefix, flags, prepare, {}, cmake)
