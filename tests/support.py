"""What a consumer of a result does."""

import subprocess
from pathlib import Path

from tasks.builders.ninja import wheel


def configure(source, build="app", **options):
    """Run the wheel's CMake. The result says whether it worked."""
    cmake, ninja = (wheel(name).at / "bin" / name for name in ("cmake", "ninja"))
    settings = (f"-D{k}={v}" for k, v in {"CMAKE_MAKE_PROGRAM": ninja, **options}.items())
    argv = [cmake, "-G", "Ninja", "-S", source, "-B", build, *settings]
    return subprocess.run(argv, capture_output=True, text=True)


def build_project(source, build="app", **options):
    configured = configure(source, build, **options)
    assert configured.returncode == 0, configured.stderr
    subprocess.run([wheel("ninja").at / "bin/ninja", "-C", build], check=True)


def for_android(ndk, abi, package, stl="c++_shared"):
    """The options with which an app finds the CMake package in that folder."""
    return {
        "CMAKE_TOOLCHAIN_FILE": Path(ndk, "build/cmake/android.toolchain.cmake"),
        "ANDROID_ABI": abi,
        "ANDROID_PLATFORM": 30,
        **dict.fromkeys(("CMAKE_PREFIX_PATH", "CMAKE_FIND_ROOT_PATH"), Path(package).absolute()),
        **({"ANDROID_STL": stl} if stl else {}),
    }


def readelf(path, *options):
    return subprocess.check_output(["readelf", "--wide", *options, path], text=True)
