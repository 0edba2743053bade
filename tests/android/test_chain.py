"""The real sources, built whole for Android's triples, and used as an app would under QEMU."""

import re
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ..conftest import ROOT, contents
from ..recipes.test_acl_real import needs_debian
from ..recipes.test_jar import PROGRAMS
from ..standins.ndk import ANDROID
from ..support import build_project, for_android, readelf
from .running import compiler, load_all, run_program

pytestmark = [needs_debian, pytest.mark.slow]
each_target = pytest.mark.parametrize(
    ("clang", "abi", "optimising"),
    [*((14, abi, abi == "arm64-v8a") for abi in ANDROID), (19, "arm64-v8a", False)],
)
PARTS = ("--parser", "--delegate", "--opaque-delegate", "--jni")
TFLITE_HEADERS = (
    *("interpreter.h", "interpreter_builder.h", "model.h", "version.h", "builtin_ops.h"),
    *("optional_debug_tools.h", "string_util.h", "kernels/register.h", "kernels/kernel_util.h"),
    *("c/c_api.h", "c/c_api_experimental.h", "c/c_api_opaque.h", "c/builtin_op_data.h"),
)


@each_target
def test_arm_nn_loads_and_computes(shared, real_ndk, clang, abi, optimising):
    flags = ("--ndk", ndk := real_ndk(clang, optimising), "--abi", abi)
    shared("build.armnn", *flags, *PARTS)
    shared("build.acl", *flags)
    assert "libarm_compute.so" in load_all(ndk, abi, f"out/{abi}/acl/lib")
    result = Path("out", abi, "armnn")
    assert "libarmnn_delegate_jni.so" in load_all(ndk, abi, result / "lib")
    build_project(ROOT / "ci/consumer", **for_android(ndk, abi, result))
    assert run_program(ndk, abi, [result / "lib"], "app/inference").split() == [
        "0",
        "2",
        "0",
        "4.5",
    ]


@each_target
def test_clblast_loads(shared, real_ndk, clang, abi, optimising):
    shared("build.clblast", "--ndk", ndk := real_ndk(clang, optimising), "--abi", abi)
    folder = Path("out", abi, "clblast/lib")
    names = re.findall(r"UND (cl[A-Z]\w+)", readelf(folder / "libclblast.so", "--dyn-syms"))
    Path("driver.c").write_text("".join(f"void {name}(void) {{}}\n" for name in names))
    subprocess.run([*compiler(ndk, abi), "-shared", "driver.c", "-o", "libOpenCL.so"], check=True)
    assert "libclblast.so" in load_all(ndk, abi, folder, ".")


def test_java_creates_a_delegate(shared):
    shared("build.armnn", "--abi", "host", "--no-opencl", "--delegate", "--jni")
    library = Path("out/host/armnn/lib/libarmnn_delegate_jni.so").absolute()
    subprocess.run(["javac", "-d", ".", PROGRAMS / "ArmnnDelegate.java"], check=True)
    argv = ["java", "com.arm.armnn.delegate.ArmnnDelegate", library]
    assert "created" in subprocess.check_output(argv, text=True).split()


def failing(ndk, headers, *folders):
    """By header, why it does not compile on its own."""
    argv = [*compiler(ndk, "arm64-v8a", "clang++"), "-std=c++17", "-w", "-fsyntax-only"]
    argv += [*(f"-I{folder}" for folder in folders), "-xc++"]

    def error(header):
        done = subprocess.run([*argv, header], capture_output=True, text=True)
        return re.findall(r".*error.*", done.stderr)[:1]

    headers = sorted(headers)
    assert headers
    with ThreadPoolExecutor(2) as pool:
        errors = zip(map(str, headers), pool.map(error, headers), strict=True)
        return {header: found for header, found in errors if found}


def unpacked_aar(shared, ndk, name, *flags):
    """The folder of its modules."""
    shared(f"build.{name}", "--ndk", ndk, *flags)
    shared("package.aar", name, "--ndk", ndk, *flags)
    [aar] = Path(f"out/{name}-aar").glob("*.aar")
    zipfile.ZipFile(aar).extractall("aar")
    return Path("aar/prefab/modules").absolute()


def test_each_public_header_of_acl_compiles(shared, real_ndk):
    include = unpacked_aar(shared, ndk := real_ndk(19, False), "acl") / "arm_compute/include"
    assert contents(include) == contents(Path("out/arm64-v8a/acl/include").absolute())
    assert failing(ndk, include.glob("arm_compute/**/*.h"), include) == {}


def test_each_public_header_of_arm_nn_compiles(shared, real_ndk):
    modules = unpacked_aar(shared, ndk := real_ndk(19, False), "armnn", *PARTS)
    include, result = modules / "armnn/include", Path("out/arm64-v8a/armnn/include").absolute()
    assert contents(include) == contents(result)
    errors = failing(ndk, include.glob("armnn*/**/*.hpp"), include)
    for name in ("Delegate", "OpaqueDelegate"):
        own = modules / f"armnn{name}/include"
        assert contents(own) == contents(result / name)
        errors |= failing(ndk, own.glob("*.hpp"), own, include)
    assert errors == {}


def test_each_public_header_of_tflite_compiles(shared, real_ndk):
    shared("build.tflite", "--ndk", ndk := real_ndk(19, False))
    include = Path("out/arm64-v8a/tflite/include")
    assert failing(ndk, (include / "tensorflow/lite" / n for n in TFLITE_HEADERS), include) == {}
