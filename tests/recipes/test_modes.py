"""Which builds are unity builds."""

import shutil
import tarfile
from pathlib import Path

import pytest

from tasks.engine.files import file_digest
from tasks.engine.step import in_order
from tasks.recipes import acl, armnn
from tasks.recipes.acl_options import AclOptions
from tasks.recipes.armnn_options import ArmnnOptions
from tasks.recipes.request import Request
from tasks.sources.pins_file import shipped_pins

from ..conftest import STANDIN_ACL, STANDINS

MINE = f'url = "file:///mine.tar"\nsha256 = "{"0" * 64}"\n'
CHAIN = ("flatbuffers", "tflite", "acl", "armnn")


def modes(options=(), **flags):
    request = Request(**{"profile": "debian", "abi": ["linux-aarch64"], **flags})
    steps = in_order(armnn.plan(request, ArmnnOptions(delegate=True, option=options)))
    found = {step.name: step.inputs.get("mode") for step in steps}
    return [found[name] for name in CHAIN]


def test_only_audited_pins_are_marked():
    pins = (hosts["linux"] for each in shipped_pins().sources.values() for hosts in each.values())
    assert {str(pin) for pin in pins if pin.unity} == {
        *("acl 24.11+dfsg", "tensorflow 2.14.1+dfsg", "flatbuffers 23.5.26+dfsg"),
        *("armnn 23.08", "acl 24.02", "flatbuffers 23.5.26"),
    }


def test_each_profile_gets_the_modes_of_its_pins():
    assert modes() == ["unity"] * 4
    assert modes(profile="24.02") == ["unity", "exact", "unity", "exact"]
    assert modes(profile="26.01") == ["exact"] * 4
    assert modes(plain=True) == ["plain"] * 4


def test_a_tree_or_an_option_of_the_users_makes_it_exact():
    assert modes(source=[f"acl={STANDIN_ACL}"]) == ["unity", "unity", "exact", "exact"]
    assert modes(["SOME=1"]) == ["unity", "unity", "unity", "exact"]
    [step] = acl.plan(Request(), AclOptions(option=["asserts=1"]))
    assert step.inputs["mode"] == "exact"


@pytest.mark.parametrize(
    ("lines", "mode"),
    [("", "exact"), ("unity = true", "unity"), ('unity = true\npatches = ["a.patch"]', "exact")],
)
def test_a_pin_of_the_users_needs_its_own_mark_and_no_patch(pins, lines, mode):
    Path("a.patch").write_text("")
    pins(f'[sources.armnn."23.08"]\n{MINE}{lines}')
    assert modes()[-1] == mode


def test_a_shipped_mark_does_not_cover_another_source_that_the_step_compiles(pins):
    pins(f'profiles.debian.ruy = "mine"\n[sources.ruy.mine]\n{MINE}')
    assert modes()[:2] == ["unity", "exact"]


def test_the_audit_prints_the_line_that_gives_a_unity_build(invoke, pins):
    tree = shutil.copytree(STANDINS / "acl", "tree")
    with tarfile.open(archive := Path("acl.tar").absolute(), "w") as file:
        file.add(tree, "acl")
    table = (
        f'[sources.acl."24.02"]\nurl = "{archive.as_uri()}"\nsha256 = "{file_digest(archive)}"\n'
    )
    pins(table)
    assert invoke("build.acl", "--abi", "host", "--json").step("acl")["mode"] == "exact"
    said = invoke("audit", "acl", "--abi", "host").out
    assert "No difference in" in said
    assert said.endswith('add to [sources.acl."24.02"]: unity = true\n')
    pins(table + "unity = true")
    assert "mode: unity" in invoke("build.acl", "--abi", "host", "--dry-run").out
    assert " unity " in invoke("build.acl", "--abi", "host").out
    assert "add to" not in invoke("audit", "acl", "--abi", "host").out
    assert "acl has no flag --parser" in invoke("audit", "acl", "--parser", code=2).err
