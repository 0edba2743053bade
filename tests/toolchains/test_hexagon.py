import os
import shutil

import pytest

from tasks.engine.errors import BadRequest, Missing
from tasks.recipes import nnlib, tvm
from tasks.recipes.request import Request
from tasks.toolchains.hexagon import read_sdk

from ..standins.hexagon import make_sdk3, make_sdk4


def for_nnlib(sdk=None):
    return nnlib.plan_skel(Request(), nnlib.SkelOptions(sdk and str(sdk), ["SD855"]))[0]


def for_tvm(sdk=None, **options):
    return tvm.plan(Request(), tvm.TvmOptions(sdk and str(sdk), **options))[0]


def test_each_project_gets_the_sdk_that_suits_it(sdk3, sdk4, ndk, monkeypatch, tmp_path):
    make_sdk3(sdk3.with_name("3.5.2"), ndk, "3.5.2", "8.3.07")
    make_sdk4(sdk3.with_name("6.2.0.1"), ndk, "6.2.0.1", "8.8.06")
    assert (for_nnlib().needs[0].at, for_tvm().needs[0].at) == (sdk3, sdk4)
    shutil.rmtree(sdk4)
    other = make_sdk3(tmp_path / "other", ndk)
    monkeypatch.setenv("HEXAGON_SDK_ROOT", str(other))
    assert for_tvm().needs[0].inputs == {"version": "6.2.0.1", "tools": "8.8.06"}
    assert for_nnlib().needs[0].at == other
    copy = shutil.copytree(sdk3, tmp_path / "copy", symlinks=True)
    assert for_nnlib(copy).key == for_nnlib(sdk3).key


def test_nothing_of_an_sdk_may_be_shared(sdk3, sdk4):
    [controller] = nnlib.plan_controller(Request(), nnlib.SdkOptions())
    steps = (for_nnlib(), controller, for_tvm())
    assert not any(step.shareable or step.needs[0].shareable for step in steps)


@pytest.mark.parametrize(
    ("version", "tools", "token"), [("3.4.1", "8.2.07", 82), ("3.4.2", "8.3", 83)]
)
def test_the_tools_follow_the_version(ndk, tmp_path, version, tools, token):
    [*_, make] = for_nnlib(make_sdk3(tmp_path / "sdk", ndk, version, tools)).commands
    assert f"V=hexagon_Release_dynamic_toolv{token}_v66" in make.argv


def test_a_wrong_or_incomplete_sdk_names_what_to_install(sdk3, sdk4, ndk, tmp_path):
    def refusal(plan, *arguments, **options):
        with pytest.raises(Missing) as error:
            plan(*arguments, **options)
        return str(error.value)

    old = make_sdk3(tmp_path / "old", ndk, "3.3.3", "8.1.05")
    assert "is 3.3.3.0. Hexagon NN needs a Hexagon SDK such as 3.4.3" in refusal(for_nnlib, old)
    assert "TVM needs a Hexagon SDK such as 4.5.0.3" in refusal(for_tvm, sdk3)
    assert "is not a Hexagon SDK" in refusal(for_tvm, tmp_path)
    assert "ipc/fastrpc/rtld/ship/hexagon_toolv87_v75" in refusal(for_tvm, arch=["v75"])
    shutil.rmtree(sdk4 / "utils/googletest")
    assert "lacks utils/googletest/gtest" in refusal(for_tvm, gtest=True)
    shutil.rmtree(sdk3 / "tools/HEXAGON_Tools")
    assert "hexagon-clang" in refusal(for_nnlib)
    with pytest.raises(BadRequest, match="makefiles cannot take ' '"):
        for_nnlib(make_sdk3(tmp_path / "my sdk", ndk))


@pytest.mark.parametrize(
    "task", ["hexagon-skel --soc all", "hexagon-controller", "tvm-hexagon-api"]
)
def test_without_an_sdk_only_a_dry_run_goes_on(invoke, home, task):
    words = f"build.{task}".split()
    plan = invoke(*words, "--dry-run").out
    assert "Hexagon_SDK/4.5.0.3/" in plan or "Hexagon_SDK/3.4.3/" in plan
    assert "name it with --sdk or HEXAGON_SDK_ROOT" in invoke(*words, code=3).err
    assert not home.work.exists()


def test_the_setup_script_is_captured_and_our_environment_stays(sdk3, context, monkeypatch):
    monkeypatch.setenv("HEXAGON_SDK_ROOT", "/another")  # With this set, it would export nothing.
    before = dict(os.environ)
    assert read_sdk(sdk3).environment(context) == {
        "HEXAGON_SDK_ROOT": str(sdk3),
        "SDK_SETUP_ENV": "Done",
        "ANDROID_ROOT_DIR": f"{sdk3}/tools/android-ndk-r19c",
    }
    assert dict(os.environ) == before
