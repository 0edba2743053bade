"""Times exact builds of ordinary CMake projects against stock CMake and Ninja."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

from tasks.builders.cmake import CMakeProject
from tasks.compile.build import NativeBuild
from tasks.engine.context import Context
from tasks.engine.files import file_digest, remove
from tasks.engine.step import Command, Step
from tasks.recipes import blas
from tasks.sources.pins_file import read_pins, shipped_pins
from tasks.toolchains.abis import ABIS

from . import project
from .timing import ABI, INVOKE, REQUEST, Bench, Timing

# Each project's library, and how many times it is built on each side.
PROJECTS = {
    "five": ("libfive.a", 5),
    "libyuv": ("libyuv.a", 3),
    "sentencepiece": ("src/libsentencepiece.a", 1),
    "clblast": ("libclblast.so", 1),
}
ONE_OF_FIVE = """\
#include <algorithm>
#include <map>
#include <string>
#include <vector>
int count{number}(std::vector<std::string> words) {{
  std::sort(words.begin(), words.end());
  std::map<std::string, int> counts;
  for (const auto &word : words) counts[word] += {number};
  return counts.size();
}}
"""


def bench(timed: Bench) -> None:
    pins = _pins_file(timed.run.home.root)
    request = REQUEST.varied(read_pins(pins, shipped_pins()))
    for name, (target, rounds) in PROJECTS.items():
        if name == "clblast":
            step, ours = blas.clblast(request, ABIS[ABI]), timed.invoke("build.clblast")
        else:
            [step] = project.plan(request, project.Project(name, target))
            flags = timed.invoke("", "--name", name, "--target", target).argv[len(INVOKE) + 1 :]
            ours = timed.command(sys.executable, "-m", project.__name__, *flags)
        ours = replace(ours, env={**ours.env, "NDKILN_VERSIONS": str(pins)})
        timed.provide(step.needs)
        pairs = [(_cold(timed, step, ours), _stock(timed, step, target)) for _ in range(rounds)]
        for side, timings in zip(("ndkiln", "stock"), zip(*pairs, strict=True), strict=True):
            timed.record(f"{name}, {side}", sorted(timings, key=lambda t: t.seconds)[rounds // 2])


def _cold(timed: Bench, step: Step, command: Command) -> Timing:
    for entry in timed.run.home.store.glob(f"{step.stem}-*"):
        remove(entry)
    return timed.measure(command)


def _stock(timed: Bench, step: Step, target: str) -> Timing:
    """The same call of CMake, and then Ninja. Copying the source is not timed."""
    assert isinstance(step.action, NativeBuild)
    described: CMakeProject = step.action.configure.__self__  # type: ignore[attr-defined]
    timed.run.store.prepare(step)
    described.toolchain.prepare(context := Context(timed.run, step))
    described.lay_out(context)
    build = replace(described.command, argv=(described.ninja, f"-j{timed.run.jobs}", target))
    timing = timed.total(command.map(context.place) for command in (described.command, build))
    timed.run.store.tidy(step)
    return timing


def _pins_file(home: Path) -> Path:
    """Those of stock.toml, and a project of five small files."""
    (tree := home / "five").mkdir(parents=True)
    for number in range(5):
        (tree / f"count{number}.cpp").write_text(ONE_OF_FIVE.format(number=number))
    lines = ["cmake_minimum_required(VERSION 3.19)", "project(five CXX)", "file(GLOB all *.cpp)"]
    (tree / "CMakeLists.txt").write_text("\n".join([*lines, "add_library(five STATIC ${all})"]))
    archive = Path(shutil.make_archive(str(tree), "tar", home, tree.name))
    text = Path(__file__).with_suffix(".toml").read_text()
    text = text.replace("[profiles.debian]\n", '[profiles.debian]\nfive = "1"\n')
    pin = f'[sources.five."1"]\nurl = "{archive.as_uri()}"\nsha256 = "{file_digest(archive)}"\n'
    (file := home / "pins.toml").write_text(text + pin)
    return file
