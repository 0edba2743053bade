"""Changes to ACL's compilations, for faults of some of its versions."""

import re
from dataclasses import replace
from pathlib import Path

from ..builders.graph import Compile
from ..engine import machine
from ..toolchains.abis import Abi

CPU_INFO = "src/common/cpuinfo/CpuInfo.cpp"
COUNTS_ON_ARM = re.compile(r"#if defined\(__ANDROID__\)\s+return not_little_num_cpus_internal\(")


def mended(compilation: Compile, tree: Path, abi: Abi) -> Compile:
    """From 24.05 on, a count of big cores is called on all of Android, but defined only for Arm.

    For x86 the call becomes one of `num_cpus`, which is what other systems return there.
    """
    is_affected = abi.android and "x86" in abi.cpu and compilation.source.endswith(CPU_INFO)
    if is_affected and COUNTS_ON_ARM.search(machine.read_text(tree / CPU_INFO)):
        renaming = "-Dnot_little_num_cpus_internal=num_cpus"
        return replace(compilation, compiler=(*compilation.compiler, renaming))
    return compilation
