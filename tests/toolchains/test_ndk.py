import shutil

import pytest

from tasks.engine.errors import BadRequest, Missing
from tasks.recipes.request import Pinned
from tasks.toolchains.abis import ABIS
from tasks.toolchains.ndk import LLVM, ndk_at

from ..standins.ndk import REVISION


def test_an_installed_copy_is_used_and_keyed_by_content(ndk, tmp_path, monkeypatch):
    download = Pinned().chosen_ndk.step
    assert download.at is None
    (tmp_path / "sdk/ndk").mkdir(parents=True)
    (tmp_path / "sdk/ndk" / REVISION).symlink_to(ndk)
    monkeypatch.setenv("ANDROID_HOME", str(tmp_path / "sdk"))
    installed = Pinned().chosen_ndk.step
    assert (installed.at, installed.key) == (ndk, ndk_at(ndk).step.key)
    assert installed.key != download.key
    assert not installed.shareable and not download.shareable


def test_another_release_is_not_taken_for_it(ndk, monkeypatch):
    monkeypatch.setenv("ANDROID_NDK_HOME", str(ndk))
    assert Pinned(ndk="r25").chosen_ndk.step.at == ndk
    assert Pinned(ndk="R25C").chosen_ndk.step.at is None


def test_a_missing_tool_is_reported_before_compiling(ndk, tmp_path, context):
    copy = shutil.copytree(ndk, tmp_path / "copy", symlinks=True)
    (copy / LLVM / "bin/llvm-ar").unlink()
    toolchain = ndk_at(copy).toolchain(ABIS["arm64-v8a"], 30)
    context.place = lambda text: text.replace(toolchain.step.folder, str(copy))
    with pytest.raises(Missing, match="bin/llvm-ar is missing"):
        toolchain.prepare(context)


@pytest.mark.parametrize(("abi", "api", "lowest"), [("arm64-v8a", 19, 21), ("x86", 34, 19)])
def test_an_api_level_that_the_ndk_lacks_is_refused(ndk, abi, api, lowest):
    for found in (ndk_at(ndk), Pinned().chosen_ndk):
        with pytest.raises(BadRequest, match=f"levels {lowest} to 33 for {abi}, not {api}"):
            found.toolchain(ABIS[abi], api)
