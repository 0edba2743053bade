import pytest

from ci.tokens import same_tokens
from tasks.compile.exact import choice
from tasks.engine.errors import Failed

from .hazards import HAZARDS, ONCE
from .include_graphs import FLAGS, include_graph

PRINT = "#include <cstdio>\nconst char *a(); int main() { std::puts(a()); }"
FIRST = {"first.h": ONCE + "struct First {};"}


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(metafunc.config.getoption("--graphs")))


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    """Precompile whatever two sources share, however small."""
    for name in ("COST_PER_BYTE", "COST_PER_HEADER_SET", "COST_PER_USE"):
        monkeypatch.setattr(choice, name, 0)


def with_copies(files, start):
    """With sources that only begin as `start` does."""
    return files | {f"copy{number}.cpp": start for number in range(4)}


def precompiled(driver):
    return {u.source[2:]: u.precompiled.includes for u in driver.units if u.precompiled}


def test_no_generated_include_graph_changes_a_token(project, seed):
    files = project(include_graph(seed) | {"main.cpp": "int main() {}"}, flags=FLAGS)
    driver = files.build("exact")
    units = [unit for unit in driver.units if unit.precompiled]
    assert [u.source for u in units if not same_tokens(files.context, driver.graph, u)] == []
    assert "Compiling plainly" not in files.log


def test_the_generator_gives_work_and_the_comparison_can_fail(project):
    files = project(include_graph(1) | {"main.cpp": "int main() {}"}, flags=FLAGS)
    driver = files.build("exact")
    unit = next(unit for unit in driver.units if unit.precompiled)
    with (files.context.work / f"{unit.precompiled.name}.h").open("a") as header:
        header.write("int more;\n")
    assert not same_tokens(files.context, driver.graph, unit)


def test_a_header_is_followed_into_its_own_includes_and_settled_conditions(project):
    files = FIRST | {"second.h": ONCE + "struct Second {};", "main.cpp": "int main() {}"}
    for name in "abcd":
        files[f"{name}.h"] = f"""/* A licence. */\n#ifndef {name}_H\n#define {name}_H
            #include "first.h"
            #if defined(OFF)\nnonsense\n#elif ON\n#include "second.h"\n#endif
            int {name}();\n#endif"""
        files[f"{name}.cpp"] = f'#include "{name}.h"'
    found = precompiled(project(files, flags=["-DON"]).build("exact"))
    assert found == {f"{name}.cpp": ('"first.h"', '"second.h"') for name in "abcd"}


@pytest.mark.parametrize("name", list(HAZARDS)[::4])
def test_what_misleads_a_unity_build_does_not_mislead_this(project, name):
    sources = {n: '#include "first.h"\n' + t for n, t in HAZARDS[name].items() if ".cpp" in n}
    files = project(with_copies(HAZARDS[name] | FIRST | sources, '#include "first.h"'))
    assert files.output("exact") == files.output("plain")
    assert "-include-pch" in files.log


def test_a_template_still_sees_an_overload_that_follows_the_headers(project):
    header = """#pragma once
        struct Thing {}; template <class T> int size(T) { return 1; }
        template <class T> int measure(T t) { return size(t); }
        inline int use() { return measure(Thing{}); }"""
    late = '#include "use.h"\nint size(Thing) { return 2; }\nint a() { return use(); }'
    sources = {"use.h": header, "a.cpp": late, "b.cpp": "int b() { return 0; }"}
    files = project(with_copies(sources, '#include "use.h"'))
    assert "a.cpp" in precompiled(files.build("exact"))
    assert files.output("exact") == "2 0"


NAMES = {
    "beside its includer": ("inc/x.h", '"inc/x.h"', []),
    "by the search path": ("inc/x.h", "<x.h>", ["-I./inc"]),
    "by a bare search path": ("inc/x.h", "<x.h>", ["-Iinc"]),
    "by a detour": ("inc/x.h", '"src/../inc/x.h"', []),
    "with the project's own map": ("inc/x.h", '"inc/x.h"', ["-fmacro-prefix-map=./inc=mapped"]),
}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("precompile", [True, False])
def test_file_names_are_spelt_as_without_precompiled_headers(project, name, precompile):
    path, spelt, flags = NAMES[name]
    start = '#include "inc/start.h"\n' + (f"#include {spelt}\n" if precompile else "")
    sources = {
        "inc/start.h": ONCE + "struct Start {};",
        "src/unused.h": "",
        path: ONCE + '#include "y.h"\ninline const char *name() { return Y " " __FILE__; }',
        "inc/y.h": ONCE + 'inline const char *y() { return __FILE__; }\n#define Y "y"',
        "a.cpp": start + f"int n;\n#include {spelt}\n"
        "#include <string>\nconst char *a() { static auto s = y() + std::string(name());"
        "return s.c_str(); }",
        "main.cpp": PRINT,
    }
    files = project(with_copies(sources, start), flags=flags)
    assert files.output("exact") == files.output("plain")


LASTING = {
    "a pushed macro": ('#define N 1\n#pragma push_macro("N")\n#undef N\n#define N 2', "N"),
    "the include level": ("const int level = __INCLUDE_LEVEL__;", "level"),
    "the main file's name": ("const int length = sizeof __BASE_FILE__;", "length"),
    "the counter": ("const int first = __COUNTER__;", "first + __COUNTER__"),
    "packing": ("#pragma pack(push, 1)", "sizeof(S)"),
    "an open brace": ("namespace open {", "1"),
}


@pytest.mark.parametrize("name", LASTING)
def test_what_a_header_leaves_behind_reaches_the_source(project, name):
    text, value = LASTING[name]
    start = '#include "outer.h"\n' + "}\n" * text.endswith("{")
    sources = {
        "outer.h": ONCE + '#include "inner.h"',
        "inner.h": ONCE + text,
        "a.cpp": start + '#pragma pop_macro("N")\nstruct S { char c; int n; };\n'
        f"int a() {{ return {value}; }}",
        "b.cpp": "int b() { return 0; }",
    }
    files = project(with_copies(sources, start), flags=["-w"])
    assert files.output("exact") == files.output("plain")


def test_a_warning_that_is_an_error_stays_one_in_a_precompiled_header(project):
    sources = {"first.h": ONCE + "inline int f() { int unused; return 0; }"}
    files = project(with_copies(sources, '#include "first.h"'), flags=["-Werror=unused-variable"])
    with pytest.raises(Failed, match=r"exited with status 1:\n./first.h:2:22: error: unused var"):
        files.build("exact")
    assert "-xc++-header" in files.log


STARTS = {
    "statics in nested namespaces": """#include <cstdio>
        struct Says { Says(const char *text) { std::puts(text); } };
        namespace outer { namespace inner { static Says one("one"); } }
        static Says two("two");""",
    "a registry that is filled": """#include <map>
        struct Registry { static inline std::map<int, int> all;
            static int add(int n) { return all[n] = n; } };
        inline const int added = Registry::add(1);
        #define VALUE Registry::all.size()""",
    "a banner after <iostream>": """#include <iostream>
        struct Banner { Banner() { std::cout << "banner" << std::endl; } };
        static Banner banner;""",
}


@pytest.mark.parametrize("name", STARTS)
def test_a_headers_initialisers_run_in_their_order(project, name):
    source = '#include "start.h"\n#ifndef VALUE\n#define VALUE 0\n#endif\n'
    sources = {
        "start.h": ONCE + STARTS[name],
        "a.cpp": source + "int a() { return VALUE; }\nint b() { return 0; }",
    }
    files = project(with_copies(sources, '#include "start.h"'))
    assert files.output("exact") == files.output("plain")


def test_initialisers_that_only_fill_their_variables_may_be_precompiled(project):
    header = '#include <iostream>\nnamespace n { const std::string a = "a"; }\nconst std::string b;'
    files = project(
        with_copies({"s.h": ONCE + header, "main.cpp": "int main() {}"}, '#include "s.h"')
    )
    assert precompiled(files.build("exact"))["copy0.cpp"] == ('"s.h"',)


def test_a_lambda_is_named_as_without_precompiled_headers(project):
    sources = {
        "name.h": ONCE + "template <class T> const char *name(T) { return __PRETTY_FUNCTION__; }\n"
        "inline const char *lambda() { return name([] {}); }",
        "a.cpp": '#include "name.h"\nconst char *a() { return lambda(); }',
        "main.cpp": PRINT,
    }
    files = project(with_copies(sources, '#include "name.h"'))
    assert "(lambda at ./name.h" in files.output("exact")
