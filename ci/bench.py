"""Times cold builds of the real ACL side by side, and checks that their libraries agree."""

import resource
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from tasks.builders.native import NativeBuild
from tasks.checks.contents import Search
from tasks.cli.flags import task
from tasks.cli.running import RunFlags, run_plan
from tasks.cli.summary import columns
from tasks.engine.context import Context, Run
from tasks.engine.errors import Failed
from tasks.engine.home import Home
from tasks.engine.process import NETWORK
from tasks.engine.step import Command, Step
from tasks.recipes import acl
from tasks.recipes.acl_options import AclOptions
from tasks.recipes.request import Request, flag

from .convolution import PROGRAM, convolution, run_and_check
from .program import run_task

ROOT = Path(__file__).parent.parent
REQUEST = Request(abi=["linux-aarch64"], profile="debian")
LIBRARIES = ("libarm_compute-static.a", "libarm_compute.so")
SIZE_TOLERANCE = 0.05
# The guide's options. The last line is what it takes to build them for Linux with this clang.
GUIDE = (
    *("arch=arm64-v8a", "toolchain_prefix=llvm-", "neon=1", "opencl=1", "embed_kernels=1"),
    *("extra_cxx_flags=-fPIC", "benchmark_tests=0", "validation_tests=0"),
    *("os=linux", "Werror=0", "extra_link_flags=-fuse-ld=lld"),
)


@dataclass(frozen=True)
class Choice:
    guide: bool = flag(True, "Time the guide's command too. It takes most of the time.")


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float


def bench(report: dict[str, Any], flags: RunFlags, choice: Choice) -> None:
    """Time cold builds of Debian's ACL for linux-aarch64: default, --plain, and the guide's."""
    with tempfile.TemporaryDirectory(prefix="ndkiln-bench-") as scratch:
        run = flags.start(Home(Path(scratch).resolve()))
        [default], [plain] = (
            acl.plan(replace(REQUEST, plain=p), AclOptions()) for p in (False, True)
        )
        run_plan({}, run, [REQUEST.step("acl")], flags, None)
        timings = {"ndkiln": _time(run, _invoke(run))}
        report["largest_process_mb"] = (
            resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
        )
        timings["ndkiln, nothing to do"] = _time(run, _invoke(run))
        timings["ndkiln --plain"] = _time(run, _invoke(run, "--plain"))
        report |= _compare(run, flags, default, plain)
        if choice.guide:
            timings["the guide's scons"] = _time(run, _guide(run, plain))
    report["timings"] = {name: vars(timing) for name, timing in timings.items()}
    ours = timings["ndkiln"].seconds
    rows = [
        (name, f"{t.seconds:.2f}", f"{t.cpu_seconds:.1f}", f"{t.seconds / ours:.2f}")
        for name, t in timings.items()
    ]
    print(f"\n{run.jobs} jobs")
    print(columns([("Build", "Seconds", "CPU seconds", "Times ndkiln's"), *rows]))
    print(columns((name, str(value)) for name, value in report.items() if name != "timings"))


def _invoke(run: Run, *extra: str) -> Command:
    target = ("--abi", "linux-aarch64", "--profile", "debian", "--jobs", str(run.jobs))
    argv = (sys.executable, "-m", "invoke", "build.acl", *target, *extra)
    out = ("--out", str(run.home.root / "out"))
    return Command((*argv, *out), str(ROOT), {"NDKILN_HOME": str(run.home.root)})


def _guide(run: Run, step: Step) -> Command:
    """The guide's command in a copy of the source, with the compilers that ndkiln uses."""
    assert isinstance(step.action, NativeBuild)
    toolchain = step.action.toolchain
    run.store.prepare(step)
    context = Context(run, step)
    toolchain.prepare(context)
    tree = shutil.copytree(run.store.result(REQUEST.step("acl")), run.home.root / "guide")
    argv = (sys.executable, "-m", "SCons", *GUIDE, f"compiler_prefix={toolchain.prefix}")
    env = {**toolchain.env, "CC": "clang", "CXX": "clang++"}
    return Command((*argv, f"-j{run.jobs}", "arm_compute"), str(tree), env).map(context.place)


def _time(run: Run, command: Command) -> Timing:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    run.reporter.say(f"Timing: {command}")
    start, cpu_before = time.monotonic(), cpu()
    result = run.runner.run(command, NETWORK)
    if result.status:
        raise Failed(f"{command} failed:\n{result.first_error}")
    timing = Timing(time.monotonic() - start, cpu() - cpu_before)
    run.reporter.say(f"It took {timing.seconds:.1f} s.")
    return timing


def _compare(run: Run, flags: RunFlags, default: Step, plain: Step) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for name in LIBRARIES:
        ours, theirs = (
            strong_symbols(run.store.result(s) / "lib" / name) for s in (default, plain)
        )
        if ours != theirs or not ours:
            raise Failed(f"The two {name} differ in their symbols: {sorted(ours ^ theirs)[:10]}")
        figures[f"strong symbols of both {name}"] = len(ours)
    assert isinstance(default.action, NativeBuild)
    programs = [convolution(step, default.action.toolchain) for step in (default, plain)]
    run_plan({}, run, programs, flags, None)
    paths = [run.store.result(program) / PROGRAM for program in programs]
    for path in paths:
        run_and_check(path)
    size, plain_size = (path.stat().st_size for path in paths)
    if abs(size / plain_size - 1) >= SIZE_TOLERANCE:
        raise Failed(f"The convolution program has {size} bytes, but {plain_size} with --plain.")
    return figures | {"program bytes": size, "program bytes, --plain": plain_size}


def strong_symbols(library: Path) -> set[str]:
    kind = "SHT_SYMTAB" if library.suffix == ".a" else "SHT_DYNSYM"
    return {
        symbol.name
        for found in Search().in_path(library)
        if found.stream
        for table in ELFFile(found.stream).iter_sections(kind)
        if isinstance(table, SymbolTableSection)
        for symbol in map(table.get_symbol, range(table["sh_info"], table.num_symbols()))
        if symbol["st_info"]["bind"] == "STB_GLOBAL" and symbol["st_shndx"] != "SHN_UNDEF"
    }


if __name__ == "__main__":
    run_task(task("bench", bench))
