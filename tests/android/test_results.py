"""What an Android app needs of a result, on stand-ins that have upstream's faults."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tasks.builders import scons
from tasks.checks.names import OPENCL_NAMES
from tasks.engine.files import write_script
from tasks.recipes import acl
from tasks.recipes.acl_options import AclOptions
from tasks.recipes.request import Request
from tasks.sources.pins_file import shipped_pins
from tasks.toolchains.needs import CLANG

from ..conftest import STANDINS
from ..greeter import HEAD, write_files, write_recipe
from ..standins.ndk import link, protect_past_the_end
from ..support import build_project, configure, for_android, readelf

APP = """cmake_minimum_required(VERSION 3.19)
project(app CXX)
find_package({package} REQUIRED CONFIG)
add_library(app SHARED app.cpp)
target_link_libraries(app {target})"""


@pytest.fixture
def greeter(invoke, pins, ndk, tmp_path):
    """Build one source with the manual's recipe."""

    def build(name, text, *flags):
        project = f"{HEAD}add_library(greeter SHARED {name})"
        write_files("tree", {"CMakeLists.txt": project, name: text})
        root = write_recipe(tmp_path / "recipe", pins)
        invoke("build.greeter", "--ndk", ndk, "--source", "greeter=tree", *flags, root=root)
        return Path("out/arm64-v8a/greeter")

    return build


def compiles(header, *folders):
    flags = ("-fsyntax-only", "-xc++", *(f"-I{folder}" for folder in folders))
    return subprocess.run([CLANG.find(), *flags, header]).returncode == 0


def test_a_c_library_without_writable_data_passes_and_ships_alone(greeter):
    result = greeter("greet.c", "int greet(void) { return 1; }")
    assert [path.name for path in result.glob("lib/*")] == ["libgreeter.so"]
    assert not (result / "share/licenses/libc++").exists()


def test_the_runtime_ships_with_its_licence(greeter):
    result = greeter("greet.cpp", "int greet() { return 1; }")
    assert (result / "lib/libc++_shared.so").is_file()
    assert "libc++" in (result / "share/licenses/libc++/NOTICE.toolchain").read_text()


@pytest.mark.parametrize(("api", "segments"), [(24, ["R E"]), (30, ["R  ", "R E"])])
def test_acl_is_linked_as_the_ndks_own_builds_are(chain, api, segments):
    chain("build.acl", "--api", api)
    library = "out/arm64-v8a/acl/lib/libarm_compute.so"
    assert len(readelf(library, "-n").partition("Build ID: ")[2].split()[0]) == 40
    loads = [line for line in readelf(library, "-l").splitlines() if "LOAD" in line]
    assert [flags for line in loads for flags in ("R  ", "R E") if flags in line[60:]] == segments


@pytest.mark.parametrize(("api", "realigned"), [("21", True), ("24", False)])
def test_acl_realigns_the_stack_of_old_x86_devices(api, realigned):
    [step] = acl.plan(Request(abi=["x86"], api=api), AclOptions())
    assert ("-mstackrealign" in str(step.commands[0])) == realigned


def test_acls_headers_bring_what_they_include(chain, acl_tree):
    files = {
        "arm_compute/CpuQuantize.h": '#include "src/cpu/ICpuOperator.h"',
        "src/cpu/ICpuOperator.h": '#include "Sibling.h"',
        "src/cpu/Sibling.h": "",
        "src/cpu/Private.h": "",
        "arm_compute/cl_definitions.h": '#include "include/CL/opencl.hpp"',
        "include/CL/opencl.hpp": "#include <CL/opencl.h>",
        "include/CL/opencl.h": "",
        "arm_compute/graph/frontend/ILayer.h": "NodeID node();",
        "arm_compute/graph/Types.h": "#pragma once\ntypedef int NodeID;",
    }
    write_files(acl_tree, files)
    chain("build.acl", "--source", f"acl={acl_tree}")
    include = Path("out/arm64-v8a/acl/include")
    assert all(compiles(header, include) for header in include.glob("arm_compute/**/*.h"))
    assert not (include / "src/cpu/Private.h").exists()


def test_the_delegates_header_needs_only_the_result_or_the_aar(standins, r28):
    flags = ("--profile", "24.02", "--ndk", r28, "--no-neon", "--no-opencl", "--delegate")
    standins("build.armnn", *flags)
    standins("build.tflite", *flags[:4])
    standins("package.aar", "armnn", *flags)
    zipfile.ZipFile("out/armnn-aar/armnn-24.02.aar").extractall("aar")
    modules, result = Path("aar/prefab/modules"), Path("out/arm64-v8a/armnn/include")
    for own, core in [
        (result / "Delegate", result),
        (modules / "armnnDelegate/include", modules / "armnn/include"),
    ]:
        assert compiles(own / "armnn_delegate.hpp", own, core)
    tflite = Path("out/arm64-v8a/tflite/include")
    assert compiles(tflite / "tensorflow/lite/version.h", tflite)


@pytest.mark.parametrize(
    ("build", "package", "target", "code"),
    [
        (["acl", "--graph"], "ArmCompute", "Graph", "namespace arm_compute { int add(int, int); }"),
        (["armnn", "--no-neon", "--no-opencl"], "Armnn", "Armnn", "#include <armnn/ArmNN.hpp>"),
    ],
)
def test_a_package_refuses_the_static_runtime(chain, ndk, build, package, target, code):
    chain(f"build.{build[0]}", *build[1:])
    call = "arm_compute::add(1, 2)" if package == "ArmCompute" else "network()"
    project = APP.format(package=package, target=f"{package}::{target}")
    write_files(
        ".", {"CMakeLists.txt": project, "app.cpp": f"{code}\nint f() {{ return {call}; }}"}
    )
    result = f"out/arm64-v8a/{build[0]}"
    refused = configure(".", "default", **for_android(ndk, "arm64-v8a", result, stl=None))
    assert refused.returncode
    assert "-DANDROID_STL=c++_shared" in refused.stderr
    build_project(".", **for_android(ndk, "arm64-v8a", result))


def test_the_jni_library_does_not_register_the_backends_again(chain):
    chain("build.armnn", "--no-neon", "--no-opencl", "--delegate", "--jni")
    folder = Path("out/arm64-v8a/armnn/lib")
    assert "runtime" in readelf(folder / "libarmnn.so", "--dyn-syms")
    symbols = readelf(folder / "libarmnn_delegate_jni.so", "--dyn-syms").splitlines()
    assert [line.split()[-1] for line in symbols if "FUNC" in line and "UND" not in line] == [
        "_Z4partv"
    ]


def test_arm_nn_does_not_take_this_machines_copy_of_a_header(chain, tmp_path, monkeypatch):
    write_files(tmp_path / "installed", {"ghc/filesystem.hpp": "#error the machine's"})
    monkeypatch.setenv("PATH", f"{tmp_path}/installed:{os.environ['PATH']}")  # CMake searches it.
    chain("build.armnn", "--no-neon", "--no-opencl")


def test_a_fixture_that_could_not_be_loaded_fails_the_check(invoke, ndk, tmp_path):
    write_files(".", {"result/bin/src/FIXTURES": ""})
    library = link(
        tmp_path / "result/bin/src/libTest.so", "aarch64-linux-android30", "-xc", os.devnull
    )
    invoke("verify", "result")
    protect_past_the_end(library)
    assert "protects pages past its end" in invoke("verify", "result", code=1).err


def test_acl_is_a_shared_object_when_scons_runs_on_macos(build, run, ndk, monkeypatch, tmp_path):
    start = "import sys, SCons.Script; sys.platform = 'darwin'"
    start += "; SCons.Platform.Platform.__defaults__ = ('darwin',); SCons.Script.main()"
    write_script(python := tmp_path / "python", f'shift 3; exec {sys.executable} -c "{start}" "$@"')
    monkeypatch.setattr(scons.sys, "executable", str(python))
    request = Request(ndk=str(ndk), source=[f"acl={shutil.copytree(STANDINS / 'acl', 'acl')}"])
    [step] = acl.plan(request, AclOptions())
    assert not build(step)["acl"].error
    assert (run.store.result(step) / "lib/libarm_compute.so").is_file()


def test_an_app_may_open_each_driver_that_acl_tries():
    assert {"libOpenCL-pixel.so", "libOpenCL-car.so"} <= set(OPENCL_NAMES)


def test_arm_nn_26_01_gets_the_acl_that_it_names():
    profiles = shipped_pins().profiles.values()
    assert {profile["acl"] for profile in profiles if profile["armnn"] == "26.01"} == {"52.7.0"}
