"""Whatever changes a build changes its key, and --explain names it."""

import shutil
from dataclasses import fields, replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from tasks.engine.errors import BadRequest
from tasks.engine.explain import explain, remember
from tasks.engine.step import in_order
from tasks.recipes.catalogue import RECIPES
from tasks.recipes.request import Request
from tasks.sources.pins_file import shipped_pins

from ..conftest import ROOT

# For each flag that is no switch: values that each give another build.
VALUES = {
    "arch": [None, "armv8.2-a", "armv8.6-a"],
    "operators": [(), ("Add",), ("Add", "Softmax")],
    "data_types": [(), ("fp16",), ("fp16", "fp32")],
    "data_layouts": [(), ("nhwc",), ("nchw",)],
    "build_type": ["release", "debug"],
    "option": [(), ("a=1",), ("a=2",), ("b=1",)],
    "api": [None, "27", "29"],
    "ndk": [None, "r25c", "r28c"],
    "profile": ["24.02", "26.01"],
    "cmake": ["wheel", "source"],
    "plain": [False, True],
}
SHARED = ("api", "ndk", "plain")


def options_of(name):
    own = {
        field.name: VALUES.get(field.name, [field.default, not field.default])
        for field in fields(RECIPES[name].options)
        if field.name in VALUES or isinstance(field.default, bool)
    }
    more = {"acl": ["profile"], "armnn": ["profile", "cmake"]}.get(name, ["cmake"])
    return own | {flag: VALUES[flag] for flag in (*SHARED, *more)}


def plan(name, flags):
    own = {field.name for field in fields(RECIPES[name].options)}
    request = Request(**{flag: value for flag, value in flags.items() if flag not in own})
    options = RECIPES[name].options(**{flag: flags[flag] for flag in own & flags.keys()})
    return RECIPES[name].plan(request, options)[0]


@pytest.mark.parametrize("name", ["acl", "armnn", "tflite", "jocl", "joclblast"])
@settings(suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_each_flag_changes_the_key_and_is_explained(home, name, data):
    choices = options_of(name)
    some = data.draw(
        st.lists(st.sampled_from(sorted(choices)), min_size=1, max_size=4, unique=True)
    )
    flags = {flag: data.draw(st.sampled_from(choices[flag])) for flag in some}
    other = data.draw(st.sampled_from([v for v in choices[some[0]] if v != flags[some[0]]]))
    assume(some[0] != "embed_kernels" or flags.get("opencl", True))  # There are none to embed.
    assume(some[0] != "graph" or not flags.get("examples"))  # They bring it along.
    try:
        before, after = plan(name, flags), plan(name, flags | {some[0]: other})
    except BadRequest:
        assume(False)
    assert before.key == plan(name, flags).key != after.key
    remember(home, before)
    assert all(" changed: " in reason and "->" in reason for reason in explain(home, after))


def test_each_pin_changes_the_key_of_exactly_what_uses_it(home):
    flags = {"parser": True, "delegate": True}
    before, known = plan("armnn", flags), shipped_pins()
    used = {step.name.removesuffix("-source") for step in in_order([before])}
    for step in in_order([before]):
        remember(home, step)
    for name, version in known.profile(None).items():
        pin = replace(known.pin(name, version), commit="1" * 40, sha256="1" * 64)
        changed = {name: {version: dict.fromkeys(("linux", "darwin"), pin)}}
        request = Request().varied(replace(known, sources=known.sources | changed))
        [after] = RECIPES["armnn"].plan(request, RECIPES["armnn"].options(**flags))
        assert (after.key != before.key) == (name in used), name
        reasons = [r for step in in_order([after]) for r in explain(home, step) if "pin" in r]
        assert len(reasons) == (name in used)


@pytest.mark.parametrize(
    ("file", "rebuilt"),
    [
        ("recipes/armnn_install.py", {"armnn"}),
        ("recipes/acl_options.py", {"acl", "armnn"}),
        ("compile/unity/rules.py", {"acl", "armnn", "flatbuffers"}),
        ("builders/scons_export.py", {"acl", "armnn"}),
        ("builders/maven.py", set()),
        ("cli/summary.py", set()),
    ],
)
def test_a_change_to_the_code_changes_the_keys_that_rest_on_it(invoke, file, rebuilt):
    def keys():
        steps = invoke("build.armnn", "--dry-run", "--json", root=Path.cwd()).json["steps"]
        return {(step["name"], step["key"]) for step in steps}

    shutil.copytree(ROOT / "tasks", "tasks")
    shutil.copy(ROOT / "tasks.py", ".")
    before = keys()
    with Path("tasks", file).open("a") as code:
        code.write("CHANGED = True\n")
    assert {name for name, _ in keys() - before} == rebuilt
