"""The commands of Arm's guide, with the compilers that ndkiln uses.

They depart from the guide only where it does not work: see docs/speed.md.
"""

import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tasks.builders.cmake import OLD_PROJECTS
from tasks.builders.ninja import wheel
from tasks.engine.context import Context, Run
from tasks.engine.step import Command, Step
from tasks.recipes.armnn_options import BACKEND_PATH
from tasks.recipes.request import ARM_API
from tasks.recipes.tflite import DEPENDENCIES
from tasks.toolchains.abis import ABIS

from .timing import REQUEST, Bench, Timing

ACL = (
    *("arch=arm64-v8a", "toolchain_prefix=llvm-", "neon=1", "opencl=1", "embed_kernels=1"),
    *("extra_cxx_flags=-fPIC", "benchmark_tests=0", "validation_tests=0"),
    *("os=linux", "Werror=0", "extra_link_flags=-fuse-ld=lld"),
)
ARMNN_TARGETS = ("UnitTests", "DelegateUnitTests", "ExecuteNetwork", "GatordMock")
FIXTURE_FOLDERS = ("src/backends/backendsCommon/test", "src/backends/dynamic/reference")


@dataclass(frozen=True)
class Stage:
    library: str
    commands: Sequence[Command]
    """They make only the targets that ndkiln delivers, where the guide makes all."""


class Guide:
    """The guide's working folder. The benchmarks of one run share it, and its times."""

    def __init__(self, run: Run) -> None:
        self._run, self.folder = run, run.home.root / "build"
        self._timings: dict[str, Timing] = {}

    def take(self, timed: Bench, sources: Sequence[Step]) -> None:
        for step in (step for step in sources if not (self.folder / step.source).exists()):
            shutil.copytree(timed.run.store.result(step), self.folder / step.source, symlinks=True)

    def cold(self, timed: Bench, stage: Stage) -> Timing:
        if stage.library not in self._timings:
            self._timings[stage.library] = timed.total(stage.commands)
        return self._timings[stage.library]

    def acl(self) -> Stage:
        prefix = REQUEST.toolchain(ABIS["linux-aarch64"], ARM_API).prefix
        argv = (sys.executable, "-m", "SCons", *ACL, f"compiler_prefix={prefix}")
        env = {**self._toolchain("linux-aarch64")[0], "CC": "clang", "CXX": "clang++"}
        goal = (f"-j{self._run.jobs}", "arm_compute")
        return Stage("ACL", [Command((*argv, *goal), str(self.folder / "acl"), env)])

    def chain(self) -> Iterator[Stage]:
        top = self.folder
        build, configure = self._cmake(
            "host", "flatbuffers", "flatbuffers/build-x86", "CMAKE_CXX_FLAGS=-fPIC",
            "FLATBUFFERS_BUILD_FLATC=1", f"CMAKE_INSTALL_PREFIX={top}/flatbuffers-x86",
        )  # fmt: skip
        flatc = f"{build}/flatc"
        yield Stage("flatbuffers, host", [configure, self._make(build, "flatc")])

        build, configure = self._cmake(
            "linux-aarch64", "flatbuffers", "flatbuffers/build-android",
            "CMAKE_CXX_FLAGS=--std=c++14 -fPIC", "FLATBUFFERS_BUILD_FLATC=OFF",
            "CMAKE_BUILD_TYPE=Release", "FLATBUFFERS_BUILD_TESTS=OFF",
            f"CMAKE_INSTALL_PREFIX={top}/flatbuffers-android",
        )  # fmt: skip
        yield Stage("flatbuffers", [configure, self._make(build, "all", "install")])

        build, configure = self._cmake(
            "linux-aarch64", "tensorflow/tensorflow/lite", "tflite-out/android",
            "TFLITE_ENABLE_XNNPACK=OFF", "FLATBUFFERS_BUILD_FLATC=OFF", "BUILD_SHARED_LIBS=OFF",
            "BUILD_TESTING=OFF", "FETCHCONTENT_FULLY_DISCONNECTED=ON",
            *(f"{DEPENDENCIES[n]}={top / n}" for n in DEPENDENCIES if (top / n).exists()),
        )  # fmt: skip
        (schema := top / "tflite-out/schema").mkdir()
        shutil.copy(top / "tensorflow/tensorflow/lite/schema/schema.fbs", schema)
        flags = ("-c", "--gen-object-api", "--reflect-types", "--reflect-names", "schema.fbs")
        generate = Command((flatc, *flags), str(schema))
        commands = [configure, self._make(build, "tensorflow-lite"), generate]
        yield Stage("TFLite", commands)

        yield self.acl()

        build, configure = self._cmake(
            "linux-aarch64", "armnn", "armnn/build", "CMAKE_BUILD_TYPE=Release",
            f"ARMCOMPUTE_ROOT={top}/acl", f"ARMCOMPUTE_BUILD_DIR={top}/acl/build",
            "ARMCOMPUTENEON=1", "ARMCOMPUTECL=1", "ARMNNREF=1", "BUILD_UNIT_TESTS=1",
            "BUILD_TESTS=1", f"FLATBUFFERS_ROOT={top}/flatbuffers-android", f"FLATC={flatc}",
            "BUILD_CLASSIC_DELEGATE=1", f"TENSORFLOW_ROOT={top}/tensorflow",
            f"TFLITE_LIB_ROOT={top}/tflite-out/android", "BUILD_TF_LITE_PARSER=1",
            f"TF_LITE_GENERATED_PATH={schema}", "SAMPLE_DYNAMIC_BACKEND=1",
            f"DYNAMIC_BACKEND_PATHS={BACKEND_PATH}", "BUILD_DELEGATE_JNI_INTERFACE=0",
            f"ARMCOMPUTE_LIBRARIES={top}/acl/build/libarm_compute-static.a", "USE_CCACHE=0",
            "CMAKE_CXX_FLAGS_RELEASE=-Wno-error", f"CMAKE_FIND_ROOT_PATH={top}",
        )  # fmt: skip
        yield Stage("Arm NN", [configure, self._make(build, *ARMNN_TARGETS)])
        yield Stage("test fixtures", [self._make(f"{build}/{name}") for name in FIXTURE_FOLDERS])

    def _toolchain(self, abi: str) -> tuple[dict[str, str], list[str]]:
        """The environment and the CMake settings that select the compiler."""
        toolchain = REQUEST.toolchain(ABIS[abi], ARM_API)
        step = Step("guide", abi, {})
        self._run.store.prepare(step)
        toolchain.prepare(context := Context(self._run, step))
        settings = {name: value for name, value in toolchain.cmake.items() if "RPATH" not in name}
        for kind in ("EXE", "SHARED", "MODULE"):
            settings[f"CMAKE_{kind}_LINKER_FLAGS"] = "-fuse-ld=lld"
        path = {"PATH": context.place(toolchain.path)}
        return path, [f"{name}={context.place(value)}" for name, value in settings.items()]

    def _cmake(self, abi: str, source: str, build: str, *options: str) -> tuple[str, Command]:
        (folder := self.folder / build).mkdir(parents=True)
        env, settings = self._toolchain(abi)
        cmake = f"{wheel('cmake').at}/bin/cmake"
        argv = (cmake, str(self.folder / source), *(f"-D{o}" for o in (*settings, *options)))
        return str(folder), Command(argv, str(folder), env | OLD_PROJECTS)

    def _make(self, folder: str, *targets: str) -> Command:
        env, _ = self._toolchain("linux-aarch64")
        return Command(("make", f"-j{self._run.jobs}", *targets), folder, env)
