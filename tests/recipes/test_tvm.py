"""TVM's hexagon_api with real CMake, make and clang, on the stand-ins."""

import os
import shutil
from pathlib import Path

from tasks.recipes import tvm_build

from ..conftest import STANDINS, contents
from ..standins.ndk import write
from .test_acl_build import binary


def test_each_architecture_gives_all_seven_files(chain, sdk3, sdk4, ndk, tmp_path, monkeypatch):
    # This machine has a GoogleTest without GoogleMock.
    write(tmp_path / "installed/lib/cmake/GTest/GTestConfig.cmake", "")
    monkeypatch.setenv("PATH", f"{tmp_path}/installed/bin:{os.environ['PATH']}")
    call = chain("build.tvm-hexagon-api", "--arch", "v66,v68,v73")
    for arch in (66, 68, 73):
        folder = tmp_path / f"out/hexagon-v{arch}/tvm-hexagon-api/lib"
        assert f"export HEXAGON_RPC_LIB_DIR={folder}\n" in call.err
        assert len(list(folder.iterdir())) == 7
        assert binary(folder / tvm_build.SKEL).dsp == arch
        assert b"run_unit_tests" not in (folder / tvm_build.SKEL).read_bytes()
        assert b"hexagon_rpc_skel\0" in (folder / tvm_build.SKEL).read_bytes()
        licences = {path.name for path in folder.parent.glob("share/licenses/tvm/*")}
        assert licences == {"LICENSE", "NOTICE", "LICENSE.dlpack.txt"}
        server = binary(folder / tvm_build.SERVER)
        assert (server.machine, server.api, server.alignment) == ("EM_AARCH64", 28, 16384)
    assert {
        "-DANDROID_ABI=arm64-v8a",
        "-DANDROID_PLATFORM=android-28",
        f"-DUSE_ANDROID_TOOLCHAIN={ndk}/build/cmake/android.toolchain.cmake",
        "-DUSE_HEXAGON_ARCH=v73",
        f"-DUSE_HEXAGON_SDK={sdk4}",
        f"-DUSE_HEXAGON_TOOLCHAIN={sdk4}/tools/HEXAGON_Tools/8.5.08/Tools",
    } <= set(call.json["steps"][-1]["commands"][1]["argv"])


def test_the_users_tree_is_only_read_and_the_job_limit_holds(chain, sdk4, tmp_path, home):
    tree = shutil.copytree(STANDINS / "tvm", tmp_path / "mine")
    (tree / "config.cmake").write_text('message(FATAL_ERROR "meant for their own build")')
    before = contents(tree)
    flags = ("build.tvm-hexagon-api", "--gtest", "--source", f"tvm={tree}")
    chain(*flags, "--jobs", "1")
    assert contents(tree) == before
    assert (
        b"run_unit_tests"
        in Path("out/hexagon-v68/tvm-hexagon-api/lib", tvm_build.SKEL).read_bytes()
    )
    assert next(home.work.glob("*/work/build/jobs.txt")).read_text().split() == ["1"] * 3

    project = tree / "CMakeLists.txt"
    project.write_text(project.read_text().replace("hexagon_rpc_sim", "renamed"))
    assert "did not produce lib/libhexagon_rpc_sim.so" in chain(*flags, "--jobs", "2", code=1).err
    [log] = home.logs.glob("tvm-hexagon-api-*")
    assert "MAKEFLAGS='-j2 --jobserver-auth=" in log.read_text()
