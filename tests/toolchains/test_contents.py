"""The content of a toolchain is in the key, and its place is not."""

import shutil
from pathlib import Path

import pytest

from tasks.recipes import nnlib, tvm
from tasks.recipes.request import Request
from tasks.toolchains.abis import ABIS
from tasks.toolchains.java import jdk
from tasks.toolchains.linux_probe import clang_step
from tasks.toolchains.ndk import LLVM, ndk_at
from tasks.toolchains.needs import CLANG, LLD

from ..conftest import contents
from ..standins.ndk import link, write

RUNTIME = f"{LLVM}/sysroot/usr/lib/aarch64-linux-android/libc++_shared.so"


def append(path):
    with path.open("ab") as file:
        file.write(b"\n")


@pytest.fixture
def copy(ndk, tmp_path):
    return shutil.copytree(ndk, tmp_path / "copy", symlinks=True)


@pytest.mark.parametrize(
    "name",
    [RUNTIME, f"{LLVM}/bin/llvm-ar", f"{LLVM}/sysroot/usr/include/jni.h", "meta/platforms.json"],
)
def test_each_file_of_an_ndk_counts(ndk, copy, name):
    write(copy / "package.xml", "")
    write(copy / "build/__pycache__/tool.pyc", "")
    assert ndk_at(copy).step.key == ndk_at(ndk).step.key
    append(copy / name)
    assert ndk_at(copy).step.key != ndk_at(ndk).step.key


def test_a_replaced_runtime_reaches_the_result(standins, copy):
    standins("build.flatbuffers", "--ndk", copy)
    write(Path("new.c"), "int new_runtime;")
    link(copy / RUNTIME, "aarch64-linux-android21", next(copy.rglob("note.S")), "new.c")
    standins("build.flatbuffers", "--ndk", copy)
    assert b"new_runtime" in Path("out/arm64-v8a/flatbuffers/lib/libc++_shared.so").read_bytes()


def test_a_download_shares_with_an_equal_copy_only(invoke, upstream, copy, monkeypatch):
    def is_shared(machine, *flags):
        monkeypatch.setenv("NDKILN_HOME", machine)
        return invoke("build.acl", "--json", *flags).step("acl")["shared"]

    Path("shared").mkdir()
    monkeypatch.setenv("NDKILN_REMOTE_CACHE", "shared")
    assert not is_shared("downloads", "--upload")
    assert len(list(Path("shared/cas").iterdir())) == 1
    monkeypatch.setenv("ANDROID_NDK_ROOT", str(copy))
    assert is_shared("equal", "--upload")
    assert not is_shared("equal", "--plain", "--upload")
    append(copy / LLVM / "bin/clang-14")
    assert not is_shared("changed")
    monkeypatch.delenv("ANDROID_NDK_ROOT")
    assert is_shared("downloads", "--plain")


def test_the_host_compiler_counts_with_what_it_loads_and_links(tmp_path):
    def step(clang):
        return clang_step(ABIS["host"], clang, LLD.find(), [])

    names = {p.name for tree in step(CLANG.find()).installed.values() for p in tree.roots}
    assert {"cstddef", "libstdc++.so", "libc.so.6", "crti.o", "lld"} <= names
    wrapper, flags = tmp_path / "clang", tmp_path / "flags"
    write(wrapper, f'#!/bin/sh\nexec {CLANG.find()} "$@" $(cat {flags})\n', 0o755)
    keys = {step(CLANG.find()).key}
    for text in ("", "-DSITE"):
        flags.write_text(text)
        keys.add(step(wrapper).key)
    append(wrapper)
    assert len({*keys, step(wrapper).key}) == 4


def test_a_jdk_counts_without_what_its_installation_generates(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(root := tmp_path / "jdk"))
    for name in ("bin/javac", "lib/modules"):
        write(root / name, "")
    before = jdk().key
    write(root / "lib/security/cacerts", "")
    assert jdk().key == before
    append(root / "lib/modules")
    assert jdk().key != before


def test_the_sdk_counts_with_tools_that_lie_beside_it(sdk3):
    def key():
        return nnlib.plan_controller(Request(), nnlib.SdkOptions())[0].key

    tools = (sdk3 / "tools/HEXAGON_Tools").rename(sdk3.parent.parent / "HEXAGON_Tools")
    keys = {key()}
    for path in (sdk3 / "build/make.d/rules.min", next(tools.rglob("hexagon-clang"))):
        append(path)
        keys.add(key())
    assert len(keys) == 3


def test_tvm_is_keyed_by_the_place_of_the_sdk_too(sdk4, tmp_path):
    places = (sdk4, shutil.copytree(sdk4, tmp_path / "moved", symlinks=True))
    one, other = (tvm.plan(Request(), tvm.TvmOptions(str(sdk)))[0] for sdk in places)
    assert one.needs[0].key == other.needs[0].key
    assert one.key != other.key


def test_nnlib_neither_uses_nor_leaves_libraries_in_the_sdk(standins, sdk3):
    rpcmem = sdk3 / "libs/common/rpcmem"
    write(rpcmem / "android_Release_aarch64/ship/library.a", "of an earlier build")
    before = contents(sdk3)
    assert standins("build.hexagon-controller").step("hexagon-controller")["notes"] == []
    assert contents(sdk3) == before
    write(rpcmem / "Makefile", "$(V)/ship/library.a:\n\t@echo 'error: made again'; exit 1\n")
    assert "made again" in standins("build.hexagon-controller", code=1).err
