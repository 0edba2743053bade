"""The Arm NN chain from end to end, with real CMake, Ninja and clang on the stand-ins."""

import shutil
import subprocess
from pathlib import Path

from tasks.engine.files import file_digest

from ..conftest import STANDINS, contents
from ..support import build_project
from .test_acl_build import binary
from .test_acl_real import needs_debian

EVERYTHING = "--parser --delegate --opaque-delegate --serializer --tests --tools --jni".split()  # noqa: SIM905
ALONE = ("--abi", "host", "--no-opencl", "--no-neon")


def built(call):
    return sorted(s["name"] for s in call.json["steps"] if s["status"] == "built" and s["abi"])


def test_every_recipe_builds_for_both_arm_abis(chain, invoke, home):
    call = chain("build.sample-backend", "--abi", "arm64-v8a,armeabi-v7a", *EVERYTHING)
    each = ["acl", "armnn", "flatbuffers", "sample-backend", "tflite"]
    assert built(call) == sorted([*each, *each, "flatbuffers", "tflite-schema"])
    assert "Warning" not in call.err
    assert not any("Building CXX object" in log.read_text() for log in home.logs.iterdir())
    for abi, machine in {"arm64-v8a": "EM_AARCH64", "armeabi-v7a": "EM_ARM"}.items():
        folder = Path("out", abi, "armnn")
        assert {binary(path).machine for path in folder.glob("lib/*.so")} == {machine}
        assert len(list(folder.glob("lib/*.so"))) == 8
        library = (folder / "lib/libarmnn.so").read_bytes()
        assert b".debug_info" not in library
        assert b"libarmnn.so.debug" in library
        assert b".debug_info" in (folder / "debug/libarmnn.so.debug").read_bytes()
        fixtures = folder / "bin/src/backends/backendsCommon/test"
        assert (fixtures / "backendsTestPath2/Arm_no_backend.so").readlink() == Path("nothing")
        assert not any((fixtures / "backendsTestPath3").iterdir())
        assert (fixtures / "testSharedObject/libTestSharedObject.so").is_file()
        assert (folder / "include/Delegate/armnn_delegate.hpp").is_file()
        assert (folder / "share/licenses/eigen/LICENSE").read_text().startswith("Part of")
        invoke("verify", f"out/{abi}", "--abi", abi, "--api", "30")

    option = ("--option", "PROFILING_BACKEND_STREAMLINE=ON")
    assert built(chain("build.armnn", *EVERYTHING, *option)) == ["armnn"]


def test_the_package_works_from_wherever_it_is_copied(chain, tmp_path):
    assert built(chain("build.armnn", *ALONE)) == ["armnn"]
    moved = shutil.move("out/host/armnn", tmp_path / "some where")
    shutil.rmtree(tmp_path / "home")
    Path("CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.19)
        project(app CXX)
        find_package(Armnn REQUIRED CONFIG)
        add_executable(app {STANDINS}/armnn/src/Main.cpp)
        target_link_libraries(app Armnn::Armnn)""")
    build_project(".", CMAKE_PREFIX_PATH=moved)
    assert subprocess.run("app/app").returncode == 7


def test_one_edit_compiles_one_unit_and_the_tree_is_only_read(chain, tmp_path, home):
    tree = shutil.copytree(STANDINS / "armnn", tmp_path / "mine")
    flags = (*ALONE, "--serializer", "--tools", "--source", f"armnn={tree}")
    before = contents(tree)
    chain("build.armnn", *flags)
    assert contents(tree) == before
    assert subprocess.run("out/host/armnn/bin/ExecuteNetwork").returncode == 7
    source = tree / "src/Layer.cpp"
    source.write_text(source.read_text().replace("return 3", "return 5"))
    assert built(chain("build.armnn", *flags)) == ["armnn"]
    assert subprocess.run("out/host/armnn/bin/ExecuteNetwork").returncode == 9
    [log] = home.logs.glob("armnn-host-*")
    assert log.read_text().count(" -c ") == 1


def test_odd_paths_work_and_leave_no_trace_in_the_result(chain, monkeypatch, tmp_path):
    results = set()
    for name in ("plain", "it's a home é"):
        monkeypatch.setenv("NDKILN_HOME", str(tmp_path / name))
        chain("build.armnn", "--no-opencl", "--no-neon", "--out", f"{name} out")
        results.add(file_digest(tmp_path / f"{name} out/arm64-v8a/armnn/lib/libarmnn.so"))
    assert len(results) == 1


def test_an_option_that_this_version_lacks_is_refused(chain):
    call = chain("build.armnn", *ALONE, "--option", "BUILD_ONIX=1", code=2)
    assert "This version has no option BUILD_ONIX" in call.err


def test_another_acl_than_arm_nn_asks_for_is_pointed_out_first(chain, acl_tree):
    call = chain("build.armnn", "--no-opencl", "--source", f"acl={acl_tree}")
    warning = (
        f"tested with ACL branches/arm_compute_24_02, but this build uses your tree {acl_tree}"
    )
    assert call.err.index(warning) < call.err.index("acl (arm64-v8a): starting")


@needs_debian
def test_the_real_flatbuffers_builds_and_its_flatc_works(invoke):
    invoke("build.flatbuffers", "--abi", "host", "--profile", "debian")
    Path("point.fbs").write_text("table Point { x: int; }")
    subprocess.run(["out/host/flatbuffers/bin/flatc", "-c", "point.fbs"], check=True)
    assert "struct PointBuilder" in Path("point_generated.h").read_text()
