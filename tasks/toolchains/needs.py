"""The programs and libraries that tasks take from the machine, and how to get each."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..engine import machine
from ..engine.errors import Missing

# Clang 14 is the compiler of NDK r25. Distributions may install a release by its number alone.
LLVM_SUFFIXES = ("-14", "", *(f"-{release}" for release in range(30, 14, -1)))


@dataclass(frozen=True)
class Need:
    name: str
    package: str
    """Debian's."""
    programs: tuple[str, ...] = ()
    """Any of these on PATH satisfies it."""
    pattern: str = ""
    """Or a file that matches this, below /usr."""
    folders: tuple[Path, ...] = ()
    """Searched for the programs after PATH."""

    def find(self) -> Path | None:
        if self.pattern:
            return max(machine.glob(Path("/usr"), self.pattern), default=None)
        folders = [*filter(machine.status, [*map(Path, os.get_exec_path()), *self.folders])]
        paths = (folder / program for program in self.programs for folder in folders)
        for path in filter(machine.is_program, paths):
            # ccache has a folder of links to itself, which are named like compilers.
            if path.name == "ccache" or machine.resolve(path).name != "ccache":
                return path
        return None


def _llvm(program: str, package: str) -> Need:
    return Need(program, package, tuple(program + suffix for suffix in LLVM_SUFFIXES))


GIT = Need("git", "git", ("git",))
CLANG = _llvm("clang", "clang")
LLD = _llvm("ld.lld", "lld")
LLVM_TOOLS = _llvm("llvm-ar", "llvm")
HOST_LIBRARIES = Need("the C++ library", "g++", pattern="include/c++/*/cstddef")
CROSS_LIBRARIES = Need(
    "the AArch64 C++ library",
    "g++-aarch64-linux-gnu",
    pattern="aarch64-linux-gnu/include/c++/*/cstddef",
)
QEMU = Need("qemu-aarch64", "qemu-user", ("qemu-aarch64", "qemu-aarch64-static"))
MAKE = Need("make", "make", ("make",))
XXD = Need("xxd", "xxd", ("xxd",))
CCACHE = Need("ccache", "ccache", ("ccache",))
MAVEN = Need("Maven", "maven", ("mvn",))
OPENGL = Need("OpenGL's headers", "libgl-dev", pattern="include/GL/gl.h")
OPENCL = Need("the OpenCL loader", "ocl-icd-libopencl1", pattern="lib/*/libOpenCL.so.1")
POCL = Need("an OpenCL driver", "pocl-opencl-icd", pattern="../etc/OpenCL/vendors/*.icd")
APT = Need("apt-get", "apt", ("apt-get",))
DEBIAN_KEYS = Need(
    "Debian's archive keys",
    "debian-archive-keyring",
    pattern="share/keyrings/debian-archive-keyring.gpg",
)


def require(purpose: str, needs: Iterable[Need]) -> None:
    if missing := [need for need in needs if not need.find()]:
        names = ", ".join(need.name for need in missing)
        raise Missing(f"{purpose} needs {names}. Run: {install_line(missing)}")


def install_line(needs: Iterable[Need]) -> str:
    packages = " ".join(dict.fromkeys(need.package for need in needs))
    if sys.platform == "darwin":
        return f"brew install {packages}".replace(" adb", " android-platform-tools")
    return f"{'sudo ' if os.geteuid() else ''}apt-get install {packages}"
