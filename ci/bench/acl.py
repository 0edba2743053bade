"""Times cold builds of the real ACL side by side, and checks that their libraries agree."""

import resource
import shutil
from collections.abc import Sequence
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from tasks.checks.contents import Search
from tasks.compile.build import NativeBuild
from tasks.device.qemu import emulator
from tasks.engine.errors import Failed
from tasks.engine.step import Command, Step
from tasks.recipes import acl
from tasks.recipes.acl_options import AclOptions
from tasks.sources.pins_file import read_pins, shipped_pins

from ..convolution import PROGRAM, convolution, run_and_check
from .timing import REQUEST, Bench

LIBRARIES = ("libarm_compute-static.a", "libarm_compute.so")
EDITED = (
    "src/runtime/NEON/functions/NEActivationLayer.cpp",
    "src/runtime/NEON/functions/NEActivationLayer.cpp",
    "src/cpu/kernels/CpuSoftmaxKernel.cpp",
    "src/gpu/cl/kernels/ClPool2dKernel.cpp",
    "src/core/TensorInfo.cpp",
)
SIZE_TOLERANCE = 0.05
ROUNDS = 2000


def bench(timed: Bench) -> None:
    timed.provide(sources := [REQUEST.step("acl")])
    earlier, build = (
        resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss,
        timed.invoke("build.acl"),
    )
    timed.time("ndkiln, exact", [exactly := timed.exactly(build)])
    timed.time("ndkiln, unity", [build])
    # The system tells only the largest so far, which may be an earlier benchmark's.
    if (largest := resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) > earlier:
        timed.figures["largest process, MB"] = largest // 1024
    timed.time("ndkiln, nothing to do", [build])
    unmarked = REQUEST.varied(read_pins(Path(exactly.env["NDKILN_VERSIONS"]), shipped_pins()))
    [unity], [exact] = (acl.plan(request, AclOptions()) for request in (REQUEST, unmarked))
    _compare(timed, unity, exact)
    if guide := timed.guide:
        guide.take(timed, sources)
        timed.record("the guide's scons", guide.cold(timed, scons := guide.acl()))
        _edits(timed, guide.folder / "acl", scons.commands)


def _edits(timed: Bench, theirs: Path, scons: Sequence[Command]) -> None:
    ours = shutil.copytree(timed.run.store.result(REQUEST.step("acl")), timed.run.home.root / "own")
    timed.measure(build := timed.invoke("build.acl", "--source", f"acl={ours}"))
    for number, name in enumerate(EDITED):
        for tree in (ours, theirs):
            with (tree / name).open("a") as file:
                file.write(f"int edit_{number}() {{ return {number}; }}\n")
        timed.time(f"edit {number + 1}, {Path(name).name}", [build])
        timed.time(f"edit {number + 1}, scons", scons)


def _compare(timed: Bench, unity: Step, exact: Step) -> None:
    run, figures = timed.run, timed.figures
    for name in LIBRARIES:
        ours, theirs = (strong_symbols(run.store.result(s) / "lib" / name) for s in (unity, exact))
        if ours != theirs or not ours:
            raise Failed(f"The two {name} differ in their symbols: {sorted(ours ^ theirs)[:10]}")
        figures[f"strong symbols of both {name}"] = len(ours)
    assert isinstance(unity.action, NativeBuild)
    programs = [convolution(step, unity.action.toolchain) for step in (unity, exact)]
    timed.provide(programs)
    paths = [run.store.result(program) / PROGRAM for program in programs]
    for path in paths:
        run_and_check(path)
    size, exact_size = (path.stat().st_size for path in paths)
    if abs(size / exact_size - 1) >= SIZE_TOLERANCE:
        raise Failed(
            f"The convolution program has {size} bytes, but {exact_size} in an exact build."
        )
    figures |= {"program bytes": size, "program bytes, exact": exact_size}
    names = (f"{ROUNDS} convolutions", f"{ROUNDS} convolutions, exact")
    runs = ([Command((*emulator(), str(path), str(ROUNDS)), "/")] for path in paths)
    timed.repeat(dict(zip(names, runs, strict=True)))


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
