"""This machine's clang and lld, for the targets `host` and `linux-aarch64`."""

import os
import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from ..engine.context import Context
from ..engine.errors import BadRequest
from ..engine.files import digest, looked_at, read_record, remove, signature, write_json
from ..engine.home import Home
from ..engine.process import Runner
from ..engine.step import WORK, Command, Step
from .abis import ABIS, Abi
from .needs import CLANG, CROSS_LIBRARIES, HOST_LIBRARIES, LLD, LLVM_TOOLS, Need, require
from .toolchain import LARGE_PAGES, TOOLS, Toolchain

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
    probe = None if missing else _probe(abi, str(clang), str(lld))
    inputs = probe["releases"] if probe else {"compiler": "missing"}
    step = Step("clang", abi.name, inputs, at=clang.resolve().parent if clang else Path("/"))
    prefix = f"{abi.triple}-"

    def prepare(context: Context) -> None:
        require(f"--abi {abi.name}", missing)
        write_json(_memory(abi), probe)
        # Clang takes its target from the name that it is called by, like the NDK's wrappers.
        links = {f"{prefix}clang": clang, f"{prefix}clang++": clang, "ld.lld": lld}
        folder = context.work / "toolchain"
        remove(folder)
        folder.mkdir()
        links |= {name: Path(str(ar)).resolve().with_name(name) for name in TOOLS}
        for name, target in links.items():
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
        cmake |= {
            f"CMAKE_FIND_ROOT_PATH_MODE_{kind}": "ONLY"
            for kind in ("LIBRARY", "INCLUDE", "PACKAGE")
        }
    return Toolchain(abi, None, step, path, prefix, flags, prepare, {}, cmake)


def _memory(abi: Abi) -> Path:
    return Home.from_environment().state / "compilers" / f"{abi.name}.json"


def _probe(abi: Abi, clang: str, lld: str) -> Any:
    """The releases, as the latest build found them unless a file that told of them has changed."""

    def output(*argv: str) -> str:
        return Runner().run(Command(argv, cwd="/")).text

    def statuses(headers: Iterable[str]) -> dict[str, list[int]]:
        found = {need: Path(str(need.find())) for need in linux_needs(abi)}
        releases = (path.parents[1] for need, path in found.items() if need.pattern)
        files = [*map(Path, headers), *found.values(), *releases]
        for file in files:
            looked_at(file)
        return {str(file): [*signature(file.stat())] for file in files if file.exists()}

    known = read_record(_memory(abi))
    if known and (known["tools"], known["files"]) == ([clang, lld], statuses(known["files"])):
        return known
    flags = ("-xc++", "-include", "cstddef", "-E", "-dD", os.devnull)
    text = output(clang, f"--target={abi.triple}", *flags)
    releases = {
        "compiler and libraries": digest(sorted(set(RELEASE_MACROS.findall(text)))),
        "linker": output(lld, "--version").strip(),
    }
    headers = re.findall(r'(?m)^# 1 "(/.*)" 1', text)
    return {"tools": [clang, lld], "releases": releases, "files": statuses(headers)}
