"""What makes builds shorter must not make them wrong."""

import subprocess
from pathlib import Path

import pytest

from tasks.builders.exports import without_unread_marks
from tasks.builders.graph import Compile

from .hazards import BASE, ONCE

CMAKE = """cmake_minimum_required(VERSION 3.19)
    project(many CXX)
    file(GLOB sources CONFIGURE_DEPENDS f*.cpp)
    add_library(flatbuffers util.cpp)
    add_executable(flatc main.cpp ${sources})"""


def test_an_edit_that_would_clash_in_its_unit_leaves_it(standins, tmp_path, home):
    files = {
        f"f{n:02}.cpp": f'#include "base.h"\nint f{n}() {{ return pick(0); }}' for n in range(60)
    }
    files |= {"base.h": BASE, "CMakeLists.txt": CMAKE, "util.cpp": "int util;"}
    files |= {"main.cpp": "int f1(), f2();\nint main() { return 10 * f1() + f2(); }"}
    (tree := tmp_path / "mine").mkdir()

    def after(**edits):
        for name, text in edits.items():
            (tree / name).write_text(text + "\n")
        standins("build.flatbuffers", "--abi", "host", "--source", f"flatbuffers={tree}")
        log = next(home.logs.glob("flatbuffers-host-*")).read_text()
        return subprocess.run("out/host/flatbuffers/bin/flatc").returncode, " -E " in log, log

    assert after(**files)[:2] == (11, True)
    for value, compilations in ((2, 2), (3, 1)):
        clash = f"static int pick(int) {{ return {value}; }}\nint f1() {{ return pick(0); }}"
        status, surveyed, log = after(**{"f01.cpp": clash})
        assert (status, surveyed, log.count(" -c ")) == (10 * value + 1, False, compilations)
    assert after(**{"base.h": BASE.replace("return 1", "return 4")})[:2] == (34, True)


def test_one_source_whose_macro_disturbs_many_is_set_aside(project):
    files = {
        "a.cpp": '#include "fast.h"\nint a() { return 1; }',
        "fast.h": ONCE + "#define short long",
    }
    files |= {f"{name}.cpp": f"int {name}() {{ return sizeof(short); }}" for name in "bcde"}
    assert (made := project(files)).groups() == [{"a.cpp"}, {f"{name}.cpp" for name in "bcde"}]
    assert made.output(made.planned()) == "1 2"


@pytest.mark.parametrize(("flag", "merged"), [("-DOTHER", True), ("-UQUIET", False)])
def test_text_that_a_flag_turns_off_mentions_nothing(project, flag, merged):
    files = {
        "a.cpp": '#include "fast.h"\nint a() { return 1; }',
        "b.cpp": "int b() {\n#ifndef QUIET\nreturn sizeof(short);\n#endif\nreturn 0; }",
        "fast.h": ONCE + "#define short long",
    }
    assert (len(project(files, flags=["-DQUIET", flag]).groups()) == 1) == merged


@pytest.mark.parametrize(("text", "different"), [("", 1), ("#ifdef one_EXPORTS", 2)])
def test_a_librarys_mark_stays_if_a_source_reads_it(text, different):
    Path("a.tpp").write_text(text)
    compiles = [Compile(("c++", f"-D{name}_EXPORTS"), "a.cpp", name) for name in ("one", "two")]
    assert len({c.compiler for c in without_unread_marks(compiles, [Path()], Path())}) == different
