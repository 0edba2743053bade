"""What the BLAS libraries link against in place of a device's OpenCL."""

import re
from pathlib import Path

from ..engine.context import Context
from ..engine.step import WORK, Command
from ..toolchains.toolchain import Toolchain

STUBS = f"{WORK}/stubs"


def link_opencl_stub(context: Context, toolchain: Toolchain, headers: Path) -> None:
    """A library of OpenCL's names to link against. The NDK has none: each device has its own."""
    text = (headers / "CL/cl.h").read_text(errors="replace")
    names = sorted(set(re.findall(r"^(cl[A-Z]\w+)\s*\(", text, re.MULTILINE)))
    (context.work / "stubs").mkdir(exist_ok=True)
    (context.work / "stubs/opencl.c").write_text("".join(f"void {n}(void) {{}}\n" for n in names))
    soname = "libOpenCL.so" if toolchain.abi.android else "libOpenCL.so.1"
    flags = ("-shared", "-fPIC", *toolchain.link_flags, f"-Wl,-soname,{soname}")
    argv = (f"{toolchain.prefix}clang", *flags, "opencl.c", "-o", "libOpenCL.so")
    context.run(Command(argv, STUBS, toolchain.env))
