"""Times cold builds for which nothing was tuned, against --plain."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

from . import armhf
from .timing import INVOKE, REQUEST, Bench

OLD_PINS = Path(__file__).with_suffix(".toml")
# What that release needs to compile with today's libstdc++. Debian adds them too.
MISSING_INCLUDES = {
    "arm_compute/core/ITensorPack.h": "cstddef",
    "support/MemorySupport.h": "cstdint",
    "src/core/NEON/kernels/arm_gemm/mergeresults.cpp": "limits",
    "src/core/NEON/kernels/arm_gemm/kernels/a64_*hybrid_fp32_mla_*/*.cpp": "limits",
}


def bench(timed: Bench) -> None:
    timed.provide([REQUEST.step(name) for name in ("acl", "clblast", "opencl-headers", "cmake")])
    flags = timed.invoke("build.acl", abi=armhf.ARMHF.name).argv[len(INVOKE) + 1 :]
    builds = {
        "ACL 20.08": timed.invoke("build.acl", "--source", f"acl={_old_acl(timed)}"),
        "ACL, --multi-isa": timed.invoke("build.acl", "--multi-isa"),
        "ACL, host": timed.invoke("build.acl", abi="host"),
        "ACL, 32-bit Arm": timed.command(sys.executable, "-m", armhf.__name__, *flags),
        "CLBlast": timed.invoke("build.clblast", abi="host"),
        "CMake": timed.invoke("build.cmake", abi="host"),
    }
    for name, command in builds.items():
        timed.time(name, [command])
        if timed.guide:
            timed.time(f"{name}, --plain", [replace(command, argv=(*command.argv, "--plain"))])


def _old_acl(timed: Bench) -> Path:
    fetch = timed.command(*INVOKE, "fetch.source", "acl", "--profile", "debian")
    before = set((store := timed.run.home.store).glob("acl-source-*"))
    timed.measure(replace(fetch, env={**fetch.env, "NDKILN_VERSIONS": str(OLD_PINS)}))
    [entry] = set(store.glob("acl-source-*")) - before
    tree: Path = shutil.copytree(entry / "files", timed.run.home.root.with_name("old-acl"))
    for pattern, header in MISSING_INCLUDES.items():
        for file in tree.glob(pattern):
            file.write_bytes(f"#include <{header}>\n".encode() + file.read_bytes())
    return tree
