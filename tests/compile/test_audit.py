import re

import pytest

from tasks.compile import ir
from tasks.compile.audit.compare import differences
from tasks.compile.units import Precompiled, Unit
from tasks.engine.errors import Failed

from .hazards import HAZARDS, ONCE
from .link_hazards import LINK_HAZARDS

TRIAL_FAULT = "a function with the same types in another order"
BUSY = """
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
static const std::map<std::string, int> NAME_table = {{"one", 1}, {"NAME", 2}};
void NAME_quiet() {}
void a_quiet();
int NAME() {
    std::string text = __func__;
    std::function<int()> first = [&] { return NAME_table.at(text); }, second = [] { return 7; };
    try { a_quiet(); return first() + second(); } catch (const std::exception &) { return -1; }
}
"""


def test_it_names_the_function_and_both_callees(project):
    files = project(HAZARDS[TRIAL_FAULT])
    with pytest.raises(Failed) as error:
        files.audit(files.lumped())
    assert (
        "b.cpp: _ZN2nn3runEv has ['@_Z9GetOffsetij'] alone, "
        "but ['@_ZN2nn9GetOffsetEji'] when merged"
    ) in str(error.value)


@pytest.mark.parametrize("name", HAZARDS)
def test_it_catches_each_hazard_when_the_rules_are_off(project, name):
    files = project(HAZARDS[name])
    with pytest.raises(Failed, match="differences between merged and separate"):
        files.audit(files.lumped())


def test_it_catches_a_wrong_call_that_only_an_exception_reaches(project):
    files = project(
        {
            "a.cpp": "int pick(int) { return 2; }\nint a() { return 0; }",
            "b.cpp": """int pick(double) { return 1; } [[gnu::weak]] void risky() {}
                int b() { try { risky(); } catch (...) { return pick(0); } return 0; }""",
        }
    )
    with pytest.raises(Failed, match=r"b\.cpp: _Z1bv"):
        files.audit(files.lumped())


def test_it_catches_an_initialiser_that_precompiled_headers_bring(project):
    header = "inline int enrol() { return 1; }\nstatic const int enrolled = enrol();"
    files = project({"a.cpp": "int a() { return 1; }\nint b() { return 2; }", "frame.h": header})
    source = files.graph.compiles[0]
    unit = Unit((source,), precompiled=Precompiled(source.compiler, ("<frame.h>",)))
    with pytest.raises(Failed, match=r"an initialiser runs only when merged.*enrol"):
        files.audit([unit, *files.separate()[1:]])


def test_lambdas_literals_and_clean_ups_are_no_difference(project):
    files = project({f"{name}.cpp": BUSY.replace("NAME", name) for name in "ab"})
    assert files.groups() == [{"a.cpp", "b.cpp"}]
    assert "definitions of 2 files" in files.audit(files.planned())


def test_comparing_nothing_is_a_failure(project):
    files = project(HAZARDS[TRIAL_FAULT])
    with pytest.raises(Failed, match="nothing was compared"):
        files.audit(files.planned())


@pytest.mark.parametrize(
    "form",
    [
        '\ndefine internal void @"_ZNK{suite}{closure}clILl1000E{closure}EEv"() {{\n}}\n',
        '\n@_ZTSSt3ptrIN{suite}1AEE = linkonce_odr constant [9 x i8] c"St3ptrIN{suite}1AEE\\00"',
    ],
)
def test_numbers_from_a_counter_are_no_difference_but_names_are(form):
    def module(suite, closure):
        return ir.Module(form.format(suite=f"{len(suite)}{suite}", closure=closure))

    alone = {"a.cpp": module("SUITE_2", "3$_0")}
    assert not list(differences(alone, module("SUITE_123", "4$_17")))
    assert list(differences(alone, module("OTHER_2", "3$_0")))


def test_a_number_among_a_templates_arguments_is_no_length():
    name = "@_ZNSt6__ndk14spanIiLm18446744073709551615EE4sizeEv"  # As libc++ has them.
    assert ir.unnumbered(name) == name


@pytest.mark.parametrize("name", LINK_HAZARDS)
def test_it_catches_what_only_the_link_shows(project, name):
    library, sources, message = LINK_HAZARDS[name]
    files = project(sources, library=library)
    assert files.output(files.lumped(2)) != files.output("plain"), "the example shows no hazard"
    with pytest.raises(Failed, match=re.escape(message)):
        files.audit(files.lumped(2))


def test_it_catches_a_library_that_only_an_unused_member_needs(project):
    sources = {
        "x.cpp": 'extern "C" double cos(double);\ndouble x(double n) { return cos(n); }',
        "zip.cpp": 'extern "C" int deflate();\nint zip() { return deflate(); }',
        "a.cpp": "int a() { return 1; }\nint b() { return 2; }",
    }
    files = project(sources, library="lib.a")
    with pytest.raises(Failed, match=r"1 differences.*\n.*x.cpp brings a need for deflate only"):
        files.audit(files.lumped(2))


def test_it_catches_initialisers_in_another_order(project):
    text = 'extern "C" int puts(const char *);\nstatic int NAME_n = puts("NAME");\n'
    files = project(
        {f"{n}.cpp": f"{text}int NAME() {{ return 0; }}".replace("NAME", n) for n in "axb"}
    )
    a, x, b, main = files.graph.compiles
    with pytest.raises(Failed, match=r"in program, ./b.cpp moves before ./x.cpp"):
        files.audit([Unit((a, b)), Unit((x,)), Unit((main,))])
    assert "No difference" in files.audit([Unit((a, x, b)), Unit((main,))])


def test_it_catches_fast_math_across_files(project):
    sources = {
        "a.cpp": "float add(float x, float y) { return x + y; }\nint a() { return 0; }",
        "b.cpp": "float add(float, float);\nfloat n = 2.7f;\n"
        "int b() { return add(n, 12582912.f) - 12582912.f; }",
    }
    files = project(sources, flags=["-ffast-math"])
    assert files.output(files.lumped()) != files.output("plain")
    assert files.groups() == [{"a.cpp"}, {"b.cpp"}]
    with pytest.raises(Failed, match="with fast math"):
        files.audit(files.lumped())


def test_a_headers_constant_may_be_made_once_if_that_has_no_effect_or_a_harmless_one(project):
    header = (
        '#include <string>\nconst std::string word = "word";\nint reset();\nconst int n = reset();'
    )
    sources = {f"{n}.cpp": f'#include "word.h"\nint {n}() {{ return word.size(); }}' for n in "ab"}
    files = project(sources | {"word.h": ONCE + header, "c.cpp": "int reset() { return 0; }"})
    with pytest.raises(Failed, match=r"1 differences.*\n.*reaches \('_Z5resetv',\) runs less"):
        files.audit(files.lumped(2))
    assert "No difference" in files.audit(files.lumped(2), harmless=["reset"])
