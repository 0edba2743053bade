import pytest

from ci import ir
from ci.audit import audit
from tasks.builders.graph import Precompiled, Unit
from tasks.engine.errors import Failed

from .hazards import HAZARDS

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
        audit(files.context, files.graph, files.lumped())
    assert (
        "b.cpp: _ZN2nn3runEv has ['@_Z9GetOffsetij'] alone, "
        "but ['@_ZN2nn9GetOffsetEji'] when merged"
    ) in str(error.value)


@pytest.mark.parametrize("name", HAZARDS)
def test_it_catches_each_hazard_when_the_rules_are_off(project, name):
    files = project(HAZARDS[name])
    with pytest.raises(Failed, match="differences between merged and separate"):
        audit(files.context, files.graph, files.lumped())


def test_it_catches_a_wrong_call_that_only_an_exception_reaches(project):
    files = project(
        {
            "a.cpp": "int pick(int) { return 2; }\nint a() { return 0; }",
            "b.cpp": """int pick(double); void risky();
                int b() { try { risky(); } catch (...) { return pick(0); } return 0; }""",
        }
    )
    with pytest.raises(Failed, match=r"b\.cpp: _Z1bv"):
        audit(files.context, files.graph, files.lumped())


def test_it_catches_an_initialiser_that_precompiled_headers_bring(project):
    header = "int enrol();\nstatic const int enrolled = enrol();"
    files = project({"a.cpp": "int a() { return 1; }", "frame.h": header})
    source = files.graph.compiles[0]
    unit = Unit((source,), precompiled=Precompiled(source.compiler, ("<frame.h>",)))
    with pytest.raises(Failed, match=r"an initialiser runs only when merged.*enrol"):
        audit(files.context, files.graph, [unit])


def test_lambdas_literals_and_clean_ups_are_no_difference(project):
    files = project({f"{name}.cpp": BUSY.replace("NAME", name) for name in "ab"})
    assert files.groups() == [{"a.cpp", "b.cpp"}]
    assert "definitions of 2 files" in audit(files.context, files.graph, files.planned())


def test_comparing_nothing_is_a_failure(project):
    files = project(HAZARDS[TRIAL_FAULT])
    with pytest.raises(Failed, match="nothing was compared"):
        audit(files.context, files.graph, files.planned())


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
    assert not list(ir.differences(alone, module("SUITE_123", "4$_17")))
    assert list(ir.differences(alone, module("OTHER_2", "3$_0")))
