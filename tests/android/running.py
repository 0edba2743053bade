"""Compiles and runs programs with the NDK that has glibc in it."""

import subprocess
from pathlib import Path

from ..standins.glibc_ndk import emulator
from ..standins.ndk import ANDROID, LLVM

LOAD = r"""#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **words) {
  if (dlopen(words[1], RTLD_NOW)) return 0;
  return fprintf(stderr, "%s\n", dlerror()), 1;
}"""


def compiler(ndk, abi, driver="clang"):
    return [ndk / LLVM / "bin" / driver, f"--target={ANDROID[abi].triple}30"]


def run_program(ndk, abi, folders, *argv):
    folders = [Path(folder).absolute() for folder in folders]
    return subprocess.check_output([*emulator(ndk, abi, *folders), *argv], text=True)


def load_all(ndk, abi, folder, *vendors):
    """Open each library of a folder in a process of its own. Return their names."""
    argv = [*compiler(ndk, abi), "-xc", "-", "-o", "load"]
    subprocess.run(argv, input=LOAD, text=True, check=True)
    names = sorted(path.name for path in Path(folder).glob("*.so"))
    for name in names:
        run_program(ndk, abi, [folder, *vendors], "./load", name)
    return names
