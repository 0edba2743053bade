import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ..conftest import ROOT

MATRIX = """
[[matrices.android]]
build = "acl"
abi = ["x86", "arm64-v8a"]
api = [24, 30]
[[matrices.android]]
build = "armnn"
features.good = {}
features.bad = { option = "NO_SUCH=1" }
features.wrong = { jni = true }
"""


def nox(*arguments, code=0):
    program = Path(sys.executable).with_name("nox")
    argv = [program, "-f", ROOT / "noxfile.py", *map(str, arguments)]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done


@pytest.fixture
def flags(standins, ndk, tmp_path):
    with Path(os.environ["NDKILN_VERSIONS"]).open("a") as file:
        file.write(MATRIX)
    return ("--", "--ndk", ndk, "--out", tmp_path / "out", "--json")


def test_one_plan_builds_all_cells_and_a_failed_one_stops_no_other(flags):
    done = nox("-s", "android_matrix", *flags, code=1)
    report = json.loads(done.stdout)
    statuses = {cell["id"]: cell["status"] for cell in report["cells"]}
    assert statuses == {
        **{f"acl-{abi}-api{api}": "built" for abi in ("x86", "arm64-v8a") for api in (24, 30)},
        **{"armnn-good": "built", "armnn-bad": "failed", "armnn-wrong": "failed"},
    }
    assert [step["name"] for step in report["steps"]].count("acl") == 4
    assert "android_matrix(armnn-good): success" in done.stderr
    assert "android_matrix(armnn-bad): aborted" in done.stderr
    assert "--jni needs --delegate" in done.stderr
    assert Path("out/acl-x86-api24/x86/acl/lib/libarm_compute.so").is_file()


@pytest.mark.parametrize(
    ("selection", "cells"),
    [
        (("-s", "android_matrix(acl-x86-api24)"), ["acl-x86-api24"]),
        (("-t", "api24"), ["acl-x86-api24", "acl-arm64-v8a-api24"]),
    ],
)
def test_cells_are_selected_and_arguments_reach_their_builds(flags, selection, cells):
    report = json.loads(nox(*selection, *flags, "--dry-run", "--examples").stdout)
    assert [cell["id"] for cell in report["cells"]] == cells
    assert "examples=1" in report["steps"][-1]["commands"][0]["argv"]


def test_an_override_that_arm_nn_was_not_tested_with_is_named_once(invoke, pins):
    pins('[profiles."24.02"]\nacl = "52.5.0"')
    assert invoke("matrix.android", "--dry-run", "--json").json["warnings"] == [
        "Arm NN was tested with ACL 24.02, but this build uses 52.5.0."
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("android --tag armnn --build-type debug", "takes --build-type: it is no flag of armnn"),
        ("android --tag acl --no-ref", "takes --no-ref: it is no flag of acl"),
        ("android --option A=1", "acl and armnn each have their own --option"),
        ("hexagon --arch v68", "hexagon-skel and tvm-hexagon-api each have their own --arch"),
        ("hexagon --tag hexagon-skel --api 28", "takes --api"),
        ("jocl --tag jocl --blast", "takes --blast"),
    ],
)
def test_a_flag_that_does_not_fit_the_chosen_cells_is_refused(invoke, words, message):
    assert message in invoke(*f"matrix.{words}".split(), "--dry-run", code=2).err


def test_a_flag_reaches_the_cells_that_take_it_and_the_others_are_named(invoke):
    report = invoke("matrix.hexagon", "--abi", "arm64-v8a", "--dry-run", "--json").json
    assert {cell["status"] for cell in report["cells"]} == {"planned"}
    assert [s["abi"] for s in report["steps"] if s["name"] == "hexagon-controller"] == ["arm64-v8a"]
    assert report["warnings"] == [
        "The cells of hexagon-skel do not take --abi, and are built without it."
    ]


def test_an_architecture_replaces_a_cells_chip(invoke):
    call = invoke("matrix.hexagon", "--tag", "SD820", "--arch", "v66", "--dry-run", "--json")
    assert call.step("hexagon-skel")["abi"] == "hexagon-v66"


def test_two_jars_are_not_installed_under_one_name(invoke):
    assert "Choose one --cell" in invoke("matrix.jocl", "--install", "--dry-run", code=2).err


@pytest.mark.parametrize("name", ["android", "hexagon", "jocl"])
def test_every_shipped_cell_can_be_planned(invoke, name):
    cells = invoke(f"matrix.{name}", "--dry-run", "--json").json["cells"]
    assert {cell["status"] for cell in cells} == {"planned"}


def test_a_missing_sdk_fails_only_the_cells_that_need_it(standins, sdk3):
    cells = standins("matrix.hexagon", code=3).json["cells"]
    assert {cell["id"] for cell in cells if cell["status"] != "built"} == {
        "tvm-hexagon-api-v68",
        "tvm-hexagon-api-v69",
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('abis = ["x86"]', "Did you mean 'abi'?"),
        ("profile = [24.02]", "profile takes text in quotes, not 24.02"),
        ('graph = ["yes"]', "graph takes true or false"),
        ("abi = []", "from 1 to 10,000 cells"),
        ('abi = ["x86", "x86"]', "Two cells are named acl-x86"),
    ],
)
def test_a_wrong_matrix_is_named_with_its_file(invoke, pins, line, message):
    path = pins(f'[[matrices.android]]\nbuild = "acl"\n{line}')
    error = invoke("matrix.android", "--dry-run", code=2).err
    assert message in error
    assert str(path) in error


@pytest.mark.slow
def test_the_shipped_android_matrix_builds(standins, ndk, tmp_path):
    print(nox("-s", "android_matrix", "--", "--ndk", ndk, "--out", tmp_path / "out").stderr)
    assert len(list(Path("out").glob("*/*/*/lib"))) == 20
