"""Whatever happened before, a build gives what an empty home would give."""

import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tasks.engine.files import digest

from ..conftest import ROOT, STANDIN_ACL, contents, invoke_argv
from ..greeter import HEAD, write_files, write_recipe

STEPS_A_TEST = 25
KINDS = [(system, ccache) for system in ("cmake", "scons") for ccache in ("ccache", "alone")]
HEADERS = ("a.h", "b.def", "Core")
# It is long enough to be precompiled, and still quick to read.
COMMON = "#pragma once\n#include <a.h>\n#if 0\n" + "text\n" * 60_000 + "#endif"
CMAKE = (
    HEAD.replace("C CXX", "CXX")
    + """file(GLOB sources src/parts/*.cpp)
add_library(greeter SHARED ${sources})
target_include_directories(greeter PRIVATE first ${CMAKE_BINARY_DIR} include)
target_compile_definitions(greeter PRIVATE OPTION=$<BOOL:${LOUD}>)
target_link_options(greeter PRIVATE -Wl,--version-script=${CMAKE_SOURCE_DIR}/names.map)
execute_process(COMMAND ${CMAKE_SOURCE_DIR}/probe.sh RESULT_VARIABLE failed)
target_compile_definitions(greeter PRIVATE PROBE=$<STREQUAL:${failed},0>)
if(EXISTS ${CMAKE_SOURCE_DIR}/configured.in)
  configure_file(configured.in b.def)
endif()
if(EXISTS ${CMAKE_SOURCE_DIR}/made.in)
  add_custom_command(OUTPUT Core COMMAND cp ${CMAKE_SOURCE_DIR}/made.in Core)
  target_sources(greeter PRIVATE ${CMAKE_BINARY_DIR}/Core)
endif()"""
)
SCONSCRIPT = """import os, shutil
Import("env")
env.Prepend(CPPPATH=["#first", "#build"])
env.Append(CPPDEFINES={"PROBE": int(os.access(File("#probe.sh").abspath, os.X_OK))})
env.Append(LINKFLAGS=["-Wl,--version-script=names.map"])
for given, made in (("#configured.in", "b.def"), ("#made.in", "Core")):
    if os.path.exists(File(given).abspath):
        copy = lambda target, source, env: shutil.copy(source[0].abspath, target[0].path) and None
        Default(env.Command(made, given, copy))
sources = Glob("src/parts/*.cpp")
Default(env.StaticLibrary("arm_compute-static", sources), env.SharedLibrary("arm_compute", sources))
"""


def pytest_generate_tests(metafunc):
    steps = metafunc.config.getoption("--steps")
    length = min(STEPS_A_TEST, -(-steps // len(KINDS)))
    runs = [(*KINDS[seed % len(KINDS)], seed, length) for seed in range(-(-steps // length))]
    metafunc.parametrize(("system", "ccache", "seed", "length"), runs, indirect=["ccache"])


class Tree:
    """A project that builds after each of its random changes."""

    def __init__(self, folder, chance):
        self.folder, self.chance = folder, chance
        self.write({f"include/{name}": self.header(name) for name in HEADERS})
        self.write({f"src/parts/s{number}.cpp": self.source() for number in range(5)})
        self.write({"include/common.h": COMMON, "probe.sh": "#!/bin/sh", "docs": ""})
        self.change_version_script()

    def write(self, files):
        write_files(self.folder, files)

    def number(self):
        return self.chance.randrange(100, 1000)  # So an edit keeps the size.

    def header(self, name):
        return f"#pragma once\n#define {name[0].upper()} {self.number()}"

    def source(self):
        return (
            '#include "common.h"\n#include "b.def"\n#include "Core"\n'
            '#if __has_include("optional")\n#define D 1\n#else\n#define D 0\n#endif\n'
            f'extern "C" int f{self.number()}_{self.number()}() '
            "{ return A + 3 * B + 7 * C + 11 * D + 13 * PROBE + 17 * OPTION; }"
        )

    def some_source(self):
        return self.chance.choice(sorted(self.folder.glob("src/parts/*.cpp")))

    def toggle(self, name, text):
        self.write({name: None if (self.folder / name).exists() else text})

    def edit_source(self):
        self.some_source().write_text(self.source())

    def edit_header_and_keep_its_time(self):
        path = self.folder / "include" / (name := self.chance.choice(HEADERS))
        before = shutil.copy2(path, self.folder.parent / "before")
        path.write_text(self.header(name) + "\n")
        shutil.copystat(before, path)

    def hide_or_show_header(self):
        name = self.chance.choice(HEADERS)
        self.toggle(f"{self.chance.choice(['first', 'src/parts'])}/{name}", self.header(name))

    def generate_header_or_not(self):
        given, made = self.chance.choice([("configured.in", "b.def"), ("made.in", "Core")])
        self.toggle(given, self.header(made))

    def add_or_remove_optional_file(self):
        self.toggle("include/optional", "")

    def add_or_remove_source(self):
        self.toggle(f"src/parts/s{self.chance.randrange(5, 7)}.cpp", self.source())

    def rename_source(self):
        (path := self.some_source()).rename(path.with_stem(f"r{self.number()}"))

    def swap_sources(self):
        one, other = self.some_source(), self.some_source()
        if one != other:
            aside = one.rename(self.folder / "aside")
            other.rename(one)
            aside.rename(other)

    def change_run_bit(self):
        (path := self.folder / "probe.sh").chmod(path.stat().st_mode ^ 0o111)

    def change_version_script(self):
        self.write({"names.map": f"{{ global: f{self.chance.randrange(1, 10)}*; local: *; }};"})

    def swap_file_and_folder(self):
        name = "docs/a.md" if (self.folder / "docs").is_file() else "docs"
        self.write({"docs": None})
        self.write({name: ""})


CHANGES = (
    *(Tree.edit_source, Tree.edit_header_and_keep_its_time, Tree.hide_or_show_header),
    *(Tree.generate_header_or_not, Tree.add_or_remove_optional_file, Tree.add_or_remove_source),
    *(Tree.rename_source, Tree.swap_sources, Tree.change_run_bit, Tree.change_version_script),
    Tree.swap_file_and_folder,
)


@pytest.fixture
def ccache(request):
    if request.param == "ccache":
        request.getfixturevalue("with_ccache")


def test_each_build_equals_a_cold_one(system, ccache, seed, length, invoke, pins, monkeypatch):
    chance, folder = random.Random(seed), Path("tree").absolute()
    if system == "cmake":
        write_files(folder, {"CMakeLists.txt": CMAKE})
        root, name, options = write_recipe(Path("project"), pins), "greeter", [[], ["--loud"]]
    else:
        shutil.copytree(STANDIN_ACL, folder)
        write_files(folder, {"SConscript": SCONSCRIPT})
        root, name = ROOT, "acl"
        options = [["--option", f"extra_cxx_flags=-DOPTION={number}"] for number in (0, 1)]
    tree, option, cold = Tree(folder, chance), options[0], {}

    def arguments(out, source="tree"):
        return (
            f"build.{name}",
            "--abi",
            "host",
            "--source",
            f"{name}={source}",
            "--out",
            out,
            *option,
        )

    def result(out, source="tree"):
        invoke(*arguments(out, source), root=root)
        return {n: file for n, file in contents(Path(out)).items() if ".ndkiln" not in n}

    def kill():
        argv, sign = invoke_argv(*arguments("out"), root=root), chance.choice(["config", "compil"])
        with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
            any(sign.encode() in line for line in child.stderr)
            time.sleep(chance.uniform(0, 0.3))
            child.kill()

    history = []
    for _ in range(length):
        for event in chance.choices([*CHANGES, "option", "kill", "prune"], k=chance.randint(1, 3)):
            history.append(getattr(event, "__name__", event))
            if event == "option":
                option = options[1 - options.index(option)]
            elif event == "kill":
                chance.choice(CHANGES)(tree)
                kill()
                chance.choice(CHANGES)(tree)
            elif event == "prune":
                invoke("cache.prune", "--max-size", f"{chance.randrange(3000)}kB")
            else:
                event(tree)
        found, state = result("out"), digest([contents(folder), option])
        if state not in cold:
            with monkeypatch.context() as patch:
                patch.setenv("NDKILN_HOME", str(Path("cold/home").absolute()))
                patch.setenv("CCACHE_DISABLE", "1")
                # The tree is at a new path, so state/ knows only the compiler and the code.
                copy = shutil.copytree(folder, f"cold/{state}")
                cold[state] = result("cold/out", copy)
            for used in (copy, "cold/out", "cold/home/store", "cold/home/work"):
                shutil.rmtree(used)
        assert found == cold[state], history
        history.append("build")
