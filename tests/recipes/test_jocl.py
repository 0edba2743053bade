"""JOCL's native libraries, with real CMake and clang on stand-ins that have upstream's faults."""

import shutil
from pathlib import Path

import pytest

from tasks.toolchains.abis import ABIS

from ..conftest import STANDINS
from ..support import readelf
from .test_acl_build import binary

SEVEN = {
    "armeabi": "arm",
    "armeabi-v7a": "arm",
    "arm64-v8a": "arm64",
    "x86": "x86",
    "x86_64": "x86_64",
    "mips": "mips",
    "mips64": "mips64",
}


def natives(folder):
    root = Path("out", folder, "nativeLibraries")
    return sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())


def test_seven_abis_get_the_loaders_names(standins, r16):
    call = standins("build.jocl", "--abi", "all", "--ndk", r16)
    assert {step["abi"] for step in call.json["steps"] if step["name"] == "jocl"} == SEVEN.keys()
    for abi, arch in SEVEN.items():
        name = f"libJOCL_2_0_6-android-{arch}.so"
        assert natives(f"{abi}/jocl") == [f"{abi}/{name}"]
        found = binary(Path("out", abi, "jocl/lib", name))
        assert (found.machine, found.bits) == (ABIS[abi].machine, ABIS[abi].bits)
        assert (found.soname, found.api) == (name, 21)


def test_a_current_ndk_and_linux_need_no_runtime_beside_the_library(chain):
    chain("build.jocl", "--abi", "x86,linux-aarch64")
    assert natives("x86/jocl") == ["x86/libJOCL_2_0_6-android-x86.so"]
    assert natives("linux-aarch64/jocl") == ["libJOCL_2_0_6-linux-arm64.so"]
    assert binary(Path("out/x86/jocl/lib/libJOCL_2_0_6-android-x86.so")).needed == [
        "libm.so",
        "libc.so",
    ]
    linux = Path("out/linux-aarch64/jocl/lib/libJOCL_2_0_6-linux-arm64.so")
    assert not [name for name in binary(linux).needed if "++" in name or "gcc" in name]
    for library in Path("out").glob("*/jocl/lib/*.so"):
        rows = [line.split() for line in readelf(library, "--dyn-syms").splitlines()[3:]]
        assert [row[7] for row in rows if row[6] != "UND"] == ["Java_org_jocl_CL_native"]


def test_a_jocl_that_cannot_compile_for_android_is_refused(invoke, chain, pins, tmp_path, home):
    tree = shutil.copytree(STANDINS / "jocl", tmp_path / "mine")
    for file in (tree / "CMakeLists.txt", tree / "src/main/java/org/jocl/CL.java"):
        file.write_text(file.read_text().replace("2_0_6", "2_0_4"))
    message = "JOCL 2.0.4 does not compile for Android"
    assert message in chain("build.jocl", "--source", f"jocl={tree}", code=2).err
    assert not list(home.work.rglob("build.ninja"))
    pins(f"""profiles."24.02".jocl = "2.0.4"
        sources.jocl."2.0.4" = {{ url = "file:///absent.tar", sha256 = "{"0" * 64}" }}""")
    assert message in invoke("build.jocl", "--dry-run", code=2).err
    invoke("build.jocl", "--dry-run", "--abi", "host")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("build.jocl", "--abi", "all,MIPS"), "NDK r25 has no mips. It needs --ndk r16b"),
        (("build.acl", "--ndk", "r16b"), "only JOCL builds with r16b"),
        (("build.jocl-jar", "--blast", "--ndk", "r16b"), "only JOCL builds with r16b"),
        (("build.jocl", "--ndk", "r16b", "--api", "28"), "levels 21 to 27"),
    ],
)
def test_what_an_ndk_cannot_do_is_said(invoke, arguments, message):
    assert message in invoke(*arguments, "--dry-run", code=2).err


def test_a_dry_run_names_each_library(invoke):
    steps = invoke("build.jocl", "--abi", "all", "--dry-run", "--json").json["steps"]
    outputs = [Path(name).name for step in steps for name in step["outputs"]]
    assert outputs == [f"libJOCL_2_0_6-android-{a}.so" for a in ("arm64", "arm", "x86", "x86_64")]


def test_versions_out_of_step_fail_before_compiling(chain, tmp_path, home):
    tree = shutil.copytree(STANDINS / "jocl", tmp_path / "mine")
    java = tree / "src/main/java/org/jocl/CL.java"
    java.write_text(java.read_text().replace("2_0_6", "2_0_2"))
    error = chain("build.jocl", "--source", f"jocl={tree}", code=1).err
    assert f"2_0_6 in {tree}/CMakeLists.txt" in error
    assert f"2_0_2 in {java}" in error
    assert not list(home.work.rglob("build.ninja"))


def test_a_headless_jdk_is_named_with_its_remedy(chain, tmp_path, monkeypatch):
    for name in ("bin/javac", "include/jni.h"):
        (tmp_path / "jdk" / name).parent.mkdir(parents=True)
        (tmp_path / "jdk" / name).touch()
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "jdk"))
    error = chain("build.jocl", "--abi", "host", code=3).err
    assert "lib/libjawt.so" in error
    assert "install default-jdk" in error


@pytest.mark.parametrize(
    ("task", "own", "bound"),
    [("joclblast", "JOCLBlast_1_5_2", "clblast"), ("joclblas", "JOCLBLAS_0_0_1", "clBLAS")],
)
def test_a_binding_bundles_its_library(chain, task, own, bound):
    chain(f"build.{task}", "--abi", "armeabi-v7a,linux-aarch64")
    assert natives(f"linux-aarch64/{task}") == [
        f"lib{own}-linux-arm64.so",
        f"linux/arm64/lib{bound}.so",
    ]
    names = (f"lib{own}-android-arm.so", f"lib{bound}.so", "libc++_shared.so")
    assert natives(f"armeabi-v7a/{task}") == sorted(f"armeabi-v7a/{name}" for name in names)
    assert "libOpenCL.so" in binary(Path(f"out/armeabi-v7a/{task}/lib/lib{bound}.so")).needed
    for library in Path(f"out/linux-aarch64/{task}/lib").iterdir():
        dynamic = readelf(library, "-d")
        assert "NEEDED" in dynamic
        assert "PATH" not in dynamic
