import re
from dataclasses import replace

import pytest

from tasks.builders.graph import Link
from tasks.compile.build import planner
from tasks.compile.driver import Driver
from tasks.compile.units import Unit
from tasks.engine.errors import Failed

from ..support import readelf
from .conftest import DRIVER
from .hazards import BASE, HAZARDS, ONCE

TOGETHER = [{"a.cpp", "b.cpp"}]
HARMLESS = {
    "unrelated files": {
        "a.cpp": "static int one() { return 1; }\nint a() { return one(); }",
        "b.cpp": "static int two() { return 2; }\nint b() { return two(); }",
    },
    "a function that one defines and the other calls": {
        "a.cpp": '#include "f.h"\nint f(const int value) { return value; }\nint a() { return 1; }',
        "b.cpp": '#include "f.h"\nint b() { return f(2); }',
        "f.h": "#ifndef F_H\n#define F_H\nint f(int n = 0);\n#endif",
    },
    "one name in namespaces that the other never opens": {
        "a.cpp": "namespace cpu { static int ok() { return 1; } }\nint a() { return cpu::ok(); }",
        "b.cpp": "namespace gpu { static int ok() { return 2; } }\nint b() { return gpu::ok(); }",
    },
    "a member or a local of the same name": {
        "a.cpp": "static int n = 1;\nint a() { return n; }",
        "b.cpp": "struct S { int n = 2; };\nint b() { int n = S().n; return n; }",
    },
    "an overload for a type that the other does not know": {
        "a.cpp": '#include "base.h"\n#include "more.h"\nint a() { return pick(Rare{}); }',
        "b.cpp": '#include "base.h"\nint b() { return 1 + pick(0); }',
        "base.h": BASE,
        "more.h": ONCE + "struct Rare {};\ninline int pick(const Rare &) { return 1; }",
    },
    "a specialisation for another name of a class that the other does not know": {
        "a.cpp": """#include "t.h"
            namespace n { struct Rare {}; } using Same = n::Rare;
            template <> struct Is<Same> : n::Rare { enum { n = 1 }; };
            int a() { return Is<Same>::n; }""",
        "b.cpp": '#include "t.h"\nint b() { return Is<int>::n; }',
        "t.h": ONCE + "template <class T> struct Is { enum { n = 2 }; };",
    },
    "a function that is named like a namespace which the other opens": {
        "a.cpp": "int pipe() { return 1; }\nint a() { return pipe(); }",
        "b.cpp": "namespace n { namespace pipe { int two() { return 2; } } }\n"
        "int b() { return n::pipe::two(); }",
    },
    "a nameless parameter with a default": {
        "a.cpp": "template <class T> int size(const T * = nullptr) { return 1; }\n"
        "int a() { return size<char>(); }",
        "b.cpp": "using T = short;\nint b() { return sizeof(T); }",
    },
    "the same using-directives": {
        "a.cpp": '#include "n.h"\nusing namespace n;\nint a() { return one; }',
        "b.cpp": '#include "n.h"\nusing namespace n;\nint b() { return 2 * one; }',
        "n.h": ONCE + "namespace n { constexpr int one = 1; }",
    },
    "names that the counter makes": {
        "a.cpp": '#include "id.h"\nstatic int ID = 1;\nint a() { return 1; }',
        "b.cpp": '#include "id.h"\nstatic int ID = 2;\nint b() { return 2; }',
        "id.h": ONCE + "#define J(a, b) a##b\n#define K(a) J(id_, a)\n#define ID K(__COUNTER__)",
    },
    "different standard headers": {
        "a.cpp": "#include <vector>\nint a() { return std::vector<int>(1).size(); }",
        "b.cpp": '#include <string>\nint b() { return std::string("ab").size(); }',
    },
    "directives in strings and comments": {
        "a.cpp": 'int a() { return sizeof R"(\n#define two 3\n#include "x"\n)" > 0; } // {',
        "b.cpp": "int b() { int two = 1'0 / 5; char c = '\"'; return two; }",
    },
}


@pytest.mark.parametrize("name", HAZARDS)
def test_files_that_would_change_each_other_stay_apart(project, name):
    files = project(HAZARDS[name])
    right = files.output(files.separate())
    assert files.output(files.lumped()) != right, "the example shows no hazard"
    assert files.groups() == [{"a.cpp"}, {"b.cpp"}]
    assert files.output(files.planned()) == right


@pytest.mark.parametrize("name", HAZARDS)
def test_the_order_in_which_files_are_listed_does_not_matter(project, name):
    files = project(dict(reversed(HAZARDS[name].items())))
    if files.groups() != [{"a.cpp"}, {"b.cpp"}]:  # In this order they may be harmless.
        assert files.output(files.planned()) == files.output(files.separate())


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_files_merge(project, name):
    files = project(HARMLESS[name])
    assert files.groups() == TOGETHER
    assert files.output(files.planned()) == "1 2"
    assert "Compiling plainly" not in files.log


def test_a_merged_unit_that_fails_is_compiled_as_separate_files(project):
    files = project(
        {f"{n}.cpp": f"static int x = {ord(n)};\nint {n}() {{ return x; }}" for n in "ab"}
    )
    assert files.output(files.lumped()) == "97 98"
    assert "Compiling plainly: ./a.cpp, ./b.cpp" in files.log


def test_a_real_error_names_its_file_and_the_log(project):
    files = project({"a.cpp": "int a() { return 1; }", "b.cpp": "int b() { return nothing; }"})
    with pytest.raises(Failed, match=r"\n./b\.cpp:1:18: error: .*'nothing'\nLog: .*\.log"):
        files.output(files.planned())


def test_sources_that_cannot_be_read_together_still_build(project):
    files = project(
        {
            "a.cpp": '#include "fast.h"\nint a() { return 1; }',
            "b.cpp": "#ifdef FAST\n#error not here\n#endif\nint b() { return 2; }",
            "fast.h": ONCE + "#define FAST",
        }
    )
    assert files.output(files.planned()) == "1 2"


def test_a_source_that_sets_a_macro_of_the_compiler_keeps_no_others_apart(project):
    sources = {
        "0.cpp": "#ifndef __has_attribute\n#define __has_attribute(x) 0\n#endif",
        "a.cpp": "#if __has_attribute(pure)\nint a() { return 1; }\n#endif",
        "b.cpp": "int b() { return 2; }",
    }
    assert project(sources).groups() == [{"0.cpp"}, *TOGETHER]


def test_a_source_that_sets_a_flags_macro_hides_no_declaration(project):
    sources = {
        "0.cpp": "#if 0\n#define ON\n#endif",
        "a.cpp": "#ifdef ON\nint pick(int) { return 2; }\n#endif\nint a() { return 0; }",
        "b.cpp": '#include "base.h"\nint b() { return pick(0); }',
    }
    files = project({**sources, "base.h": BASE}, flags=["-DON"])
    assert files.output(files.planned()) == "0 1"


def test_file_names_stay_as_they_are_alone(project):
    text = '#include "f.h"\nint {}() {{ return sizeof __FILE__ + 100 * header; }}'
    sources = {f"src/{name}.cpp": text.format(name) for name in "ab"}
    files = project({**sources, "f.h": ONCE + "const int header = sizeof __FILE__;"})
    assert files.groups() == [set(sources)]
    assert files.output(files.planned()) == files.output(files.separate())


def test_an_archive_keeps_sources_with_different_start_up_code_apart(project):
    files = {
        "a.cpp": "int a() { return 1; }",
        "b.cpp": "int b() { return 2; }",
        "table.cpp": 'extern "C" int rand();\nint n = rand();\nint look() { return n; }',
        "user.cpp": "int look();\nint user() { return look(); }",
    }
    archive = project(files, library="lib.a")
    assert archive.groups() == [{"a.cpp", "b.cpp"}, {"table.cpp", "user.cpp"}]
    assert archive.output(archive.planned()) == "1 2"


def test_an_archive_member_needs_no_library_that_its_sources_do_not(project):
    sources = {
        "a.cpp": "int a() { return 1; }",
        "b.cpp": "int b() { return 2; }",
        "locking.cpp": '#include "other/lock.h"\nint locking() { return lock(); }',
        "other/lock.h": ONCE + "int lock();",
    }
    files = project(sources, library="lib.a")
    (files.context.work / "other/lock.cpp").write_text("int lock() { return 0; }")
    files.sources.insert(0, replace(files.main, source="./other/lock.cpp", object="lock.o"))
    files.links.insert(0, Link("other.a", (("ar", "rcs", "other.a", "lock.o"),), ("lock.o",)))
    assert {"a.cpp", "b.cpp"} in files.groups()
    assert files.output(files.planned()) == "1 2"


def many_sources(extra=""):
    """They share heavy headers, and cannot merge."""
    text = '#include <map>\n#include <string>\n#include "base.h"\n{}const int n = 1;\n{}'
    bodies = {name: f"int {name}() {{ return n + pick(0); }}" for name in "abcdefgh"}
    sources = {
        f"{n}.cpp": text.format("" if n == "b" else extra, body) for n, body in bodies.items()
    }
    return {**sources, "base.h": BASE}


def test_headers_that_many_files_share_are_precompiled(project):
    files = project(many_sources())
    units = [unit for unit in files.planned() if unit.precompiled]
    assert len(units) == 8
    assert files.output(files.planned()) == "2 2"
    assert "Compiling plainly" not in files.log


@pytest.mark.parametrize(
    "declaration",
    ["inline int pick(int) { return 5; }", "#define pick(x) 5", "inline int x = pick(0);"],
)
def test_precompiled_headers_hold_nothing_that_a_user_must_not_see(project, declaration):
    more = ONCE + "#include <regex>\n" + declaration
    files = project({**many_sources('#include "more.h"\n'), "more.h": more})
    headers = {unit.members[0].source: unit.precompiled for unit in files.planned()}
    assert "more.h" in str(headers["./a.cpp"])
    assert "more.h" not in str(headers["./b.cpp"])


STARTING = ONCE + "#include <regex>\nint enrol();\nstatic const int enrolled = enrol();"


def test_the_initialiser_of_a_system_header_reaches_no_other_file(project):
    sources = {**many_sources("#include <frame.h>\n"), "third/frame.h": STARTING}
    files = project(sources, flags=["-isystem", "third"])
    headers = {unit.members[0].source: unit.precompiled for unit in files.planned()}
    assert "frame.h" in str(headers["./a.cpp"])
    assert "frame.h" not in str(headers["./b.cpp"])


@pytest.mark.parametrize("flag", ["-I", "-isystem"])
def test_an_archive_keeps_a_source_apart_whose_header_has_an_initialiser(project, flag):
    sources = {
        "a.cpp": "int a() { return 1; }",
        "b.cpp": "int b() { return 2; }",
        "test.cpp": "#include <frame.h>",
        "third/frame.h": STARTING,
    }
    files = project(sources, flags=[flag, "third"], library="lib.a")
    assert files.groups() == [*TOGETHER, {"test.cpp"}]


def test_a_header_is_precompiled_after_what_it_relies_on(project):
    files = {
        "needed.h": ONCE + "using word = int;",
        "needy.h": ONCE + "#include <map>\nword one();",
    }
    for name in "abcdefgh":
        files[f"{name}.h"] = ONCE + '#include "needed.h"'
        includes = f'#include "{name}.h"\n#include "needy.h"\n'
        files[f"{name}.cpp"] = includes + f"const int n = 1;\nint {name}() {{ return n; }}"
    built = project(files)
    assert built.output(built.planned()) == "1 1"
    assert "-include-pch" in built.log
    assert "Compiling plainly" not in built.log


def test_only_units_whose_input_changed_are_compiled_again(project):
    files = project({**HARMLESS["the same using-directives"], "c.cpp": "int c() { return 0; }"})
    units = [Unit(files.graph.compiles[:2]), *files.separate()[2:]]
    assert files.output(units) == "1 2"
    header = files.context.work / "n.h"
    header.write_text(header.read_text().replace("= 1", "= 3"))
    (files.context.work / "c.cpp").touch()
    files.context.log_file.write_text("")
    assert files.output(units) == "3 6"
    assert files.log.count(" -c ") == 1


def test_initialisers_keep_their_order_within_and_between_units(project):
    text = 'extern "C" int puts(const char *);\nstatic int NAME_n = puts("NAME");\n'
    sources = {f"{name}.cpp": text.replace("NAME", name) for name in "zyxw"}
    sources["x.cpp"] += "#pragma pack(1)"  # It can share no unit.
    files = project(sources | {"a.cpp": "int a() { return 1; }\nint b() { return 2; }"})
    assert files.groups() == [{"a.cpp", "y.cpp", "z.cpp"}, {"w.cpp"}, {"x.cpp"}]
    assert files.output(files.planned()) == "z\ny\nx\nw\n1 2"


@pytest.mark.parametrize("attribute", ["weak", "constructor", 'section("own")', 'alias("_Z1av")'])
def test_a_source_that_instructs_the_linker_stays_alone(project, attribute):
    sources = {
        "a.cpp": f"int a() {{ return 1; }}\n__attribute__(({attribute})) int other();",
        "b.cpp": "int b() { return 2; }",
    }
    assert project(sources).groups() == [{"a.cpp"}, {"b.cpp"}]


def test_a_header_that_undefines_a_flags_macro_reaches_no_other_file(project):
    sources = {
        "a.cpp": '#include "off.h"\nint a() { return 1; }',
        "b.cpp": "int b() {\n#ifdef ON\nreturn 2;\n#endif\nreturn 0; }",
        "off.h": ONCE + "#undef ON",
    }
    files = project(sources, flags=["-DON"])
    assert files.output(files.planned()) == "1 2"


def test_a_warning_that_upstream_makes_an_error_stays_one(project):
    sources = {"a.cpp": "int a() { int unused; return 1; }", "b.cpp": "int b() { return 2; }"}
    files = project(sources, flags=["-Werror=unused-variable"])
    assert files.groups() == TOGETHER
    with pytest.raises(Failed, match="unused variable"):
        files.output(files.planned())


def test_a_file_that_the_recipe_keeps_apart_is_compiled_plainly(project):
    files = project(HARMLESS["unrelated files"] | {"c.cpp": "int c() { return 3; }"})
    driver = Driver(files.context, files.graph)
    driver.build(planner("unity", kept_apart=["/b.cpp"]))
    units = driver.unit_of()
    assert units["b.cpp.o"].is_plain
    assert units["a.cpp.o"] == units["c.cpp.o"]


def with_a_second_library(files, *names):
    """It compiles some of the same sources again, with the same flags."""
    twins = [replace(c, object=f"again-{c.object}") for c in files.sources if c.source[2:] in names]
    inputs = tuple(twin.object for twin in twins)
    argv = (*DRIVER, "-shared", "-o", "libsecond.so", *inputs)
    files.sources += twins
    files.links.append(Link("libsecond.so", (argv,), inputs))
    return files


@pytest.mark.parametrize("name", ["a", "b"])
def test_a_library_that_shares_some_sources_gets_exactly_those(project, name):
    files = with_a_second_library(project(HARMLESS["unrelated files"]), f"{name}.cpp")
    assert files.output("unity") == "1 2"
    symbols = readelf(files.context.work / "libsecond.so", "--dyn-syms")
    assert re.findall(r"_Z1(\w)v", symbols) == [name]


@pytest.mark.parametrize(
    ("name", "message"),
    [("a", "b.cpp is linked only when merged"), ("b", "b.cpp is linked only alone")],
)
def test_the_audit_sees_a_library_gain_or_lose_a_file(project, name, message):
    files = with_a_second_library(project(HARMLESS["unrelated files"]), f"{name}.cpp")
    with pytest.raises(Failed, match=f"in libsecond.so, ./{message}"):
        files.audit([Unit(tuple(files.sources[:2])), Unit((files.main,))])
