"""Finds out which files this machine's clang and lld consist of, for their step's key."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..engine import machine, memory
from ..engine.files import digest
from ..engine.machine import CTIME
from ..engine.step import Step
from ..engine.tree import FileSet
from .abis import Abi

# The real compiler behind a wrapper, and its settings.
COMPILER = re.compile(r'(?m)^ "(/.*?)" -cc1 |^Configuration file: (/.*)')
LLVM_LIBRARY = re.compile(r"(?m)^\tlib(?:LLVM|clang|lld)\S* => (/.*) \(")
RELEASE = re.compile(r'(?m)^#define __clang_version__ "(.*?) *"')
HEADER = re.compile(r'(?m)^# 1 "(/.*)" 1')
LINKER_INPUT = re.compile(r"(?m)^\S*lld\S*: (/.*)")
# Installing another compiler or library changes one of these, and may change what clang finds.
SIGNS = ("etc/ld.so.cache", "etc/clang*/*", "usr/lib*/gcc*/*", "usr/local/include")


def clang_step(abi: Abi, clang: Path, lld: Path, tools: Sequence[Path]) -> Step:
    """Its key has the programs, and the headers and libraries that every C++ program uses.

    A build reports the others that it reads. Clang is asked again only once a file has changed.
    """
    folder = machine.resolve(clang).parent
    signs = [path for pattern in SIGNS for path in machine.glob(Path("/"), pattern)]
    paths = [clang, lld, folder, *machine.glob(folder, "*.cfg"), *signs]
    statuses = {str(path): status for path in paths if (status := machine.status(path))}
    changed_ns = max(status[CTIME] for status in statuses.values())
    if machine.read_bytes(clang, 2) == b"#!":  # A script may take its flags from anywhere.
        changed_ns = time.time_ns()
    found = memory.cache("compilers").get(
        name=abi.name,
        state=(statuses, machine.status(__file__)),
        changed_ns=changed_ns,
        compute=lambda: _ask(abi, clang, lld),
    )
    installed = {
        "programs": FileSet([*map(machine.resolve, [clang, lld, *tools, *found["programs"]])]),
        "headers and libraries": FileSet(map(Path, found["files"])),
    }
    return Step("clang", abi.name, found["inputs"], at=folder, installed=installed)


def _ask(abi: Abi, clang: Path, lld: Path) -> dict[str, Any]:
    driver = (str(clang), "--driver-mode=g++", f"--target={abi.triple}")
    compiled = machine.run(*driver, "-v", "-xc++", "-include", "cstddef", "-E", "-dD", os.devnull)
    link_flags = "-Wl,-v,--verbose,--unresolved-symbols=ignore-all"
    linked = machine.run(*driver, f"--ld-path={lld}", link_flags, "-o", os.devnull)
    compilers = ["".join(groups) for groups in COMPILER.findall(compiled.text)]
    loaded = machine.run("ldd", *compilers, str(lld))
    inputs = {
        "compiler": " ".join(RELEASE.findall(compiled.text)),
        "linker": " ".join(re.findall(r"(?m)^.*LLD \d.*", linked.text)),
        "macros": digest(re.findall(r"(?m)^#define .*", compiled.text)),
    }
    return {
        "inputs": inputs,
        "programs": [*compilers, *LLVM_LIBRARY.findall(loaded.text)],
        "files": [*HEADER.findall(compiled.text), *LINKER_INPUT.findall(linked.text)],
    }
