"""What makes builds shorter must not make them wrong."""

from pathlib import Path

import pytest

from tasks.builders.graph import Compile
from tasks.compile.unity.exports import without_unread_marks

from .hazards import ONCE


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
