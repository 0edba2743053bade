"""Arm NN, and its sample dynamic backend."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from ..builders.cmake import CMakeProject
from ..builders.copies import copy_of
from ..builders.graph import Graph
from ..builders.install import copy, install_binaries
from ..engine.context import Context
from ..engine.step import Step
from ..toolchains.abis import CURRENT, Abi
from ..toolchains.java import jdk, jni_options
from ..toolchains.needs import XXD
from ..toolchains.toolchain import OWN_ROOTS_ONLY
from .acl import acl
from .armnn_install import install, products
from .armnn_options import SWITCHES, ArmnnOptions
from .armnn_workarounds import JNI_WITHOUT_BACKENDS, NO_SOURCE_GROUPS
from .cmake import chosen_cmake
from .flatbuffers import flatbuffers
from .native_cmake import cmake_step
from .request import ARM_API, Request
from .tflite import BUILD_LAYOUT, tflite
from .tflite_schema import schema

SAMPLE = "libArm_SampleDynamic_backend.so"
FIXTURE_TARGETS = ("src/backends/*.so", "link_dummy_dynamic_backend")
# Initialisers in headers call these. Calling them once for a unit comes to the same.
HARMLESS_AT_START = (
    "clRelease",  # The destructors of OpenCL handles, which are null until they are used.
    # They reset the current suite, which only TEST_SUITE_BEGIN would set. No test uses that.
    "doctest6detail12setTestSuite",
    "doctest6detail9TestSuiteml",
    # They read what the CPU can do.
    "arm_compute7CPUInfo3get",
    "arm_compute7CPUInfo8has_fp16",
)
KEPT_APART = (
    # They define functions in a namespace that doctest names by __COUNTER__.
    "armnnTfLiteParser/test/L2Normalization.cpp",
    "optimizations/AddBroadcastReshapeLayerTests.cpp",
    "optimizations/PermuteAndBatchToSpaceAsDepthToSpaceTests.cpp",
    # They would bring more out of their archives than they do alone.
    "armnnUtils/CompatibleTypes.cpp",
    "armnnUtils/FloatingPointConverter.cpp",
    "armnnUtils/HeapProfiling.cpp",
    "armnnUtils/LeakChecking.cpp",
    "armnnUtils/PrototxtConversions.cpp",
    "armnnUtils/Transpose.cpp",
    "client/src/RegisterBackendCounters.cpp",
    "client/src/backends/BackendProfiling.cpp",
    "client/src/backends/IBackendProfiling.cpp",
)


def plan(request: Request, options: ArmnnOptions) -> list[Step]:
    """Build Arm NN with CpuRef, CpuAcc and GpuAcc, and what else the flags ask for."""
    return [armnn(request, options, abi) for abi in request.abis(CURRENT, "Arm NN")]


def armnn(request: Request, options: ArmnnOptions, abi: Abi) -> Step:
    options.check(abi)
    toolchain, source = request.toolchain(abi, ARM_API), request.step("armnn")
    uses: list[Step] = []

    def folder(step: Step) -> str:
        uses.append(step)
        return step.folder

    settings: dict[str, str | bool] = {
        **{switch: getattr(options, name) for name, switch in SWITCHES.items()},
        "ARMCOMPUTENEON": options.has_neon(abi),
        "ARMNN_SAMPLE_APPS_ENABLED": False,
        "USE_CCACHE": False,
        # The result must not depend on what this machine has. Upstream would prefer its copies.
        **OWN_ROOTS_ONLY,
        **dict.fromkeys(("CXXOPTS_INCLUDE", "GHC_INCLUDE"), f"{copy_of(source)}/third-party"),
        "VALGRIND_FOUND": False,
    }
    if acl_options := options.acl(abi):
        root = settings["ARMCOMPUTE_ROOT"] = folder(acl(request, acl_options, abi))
        settings["ARMCOMPUTE_BUILD_DIR"] = f"{root}/lib"
        settings["ARMCOMPUTE_LIBRARIES"] = f"{root}/lib/libarm_compute-static.a"
    if options.opencl or options.parser or options.serializer or options.any_delegate:
        settings["FLATBUFFERS_ROOT"] = folder(flatbuffers(request, abi))
    tools = [flatbuffers(request)] if options.opencl or options.serializer else []
    if tools:
        settings["FLATC"] = f"{tools[0].folder}/bin/flatc"
    if options.jni and not abi.android:
        tools.append(java := jdk("include/jni.h"))
        settings |= jni_options(java)
    if options.parser or options.any_delegate:
        settings["TENSORFLOW_ROOT"] = folder(request.step("tensorflow"))
    if options.parser:
        settings["TF_LITE_GENERATED_PATH"] = f"{folder(schema(request))}/include"
    if options.any_delegate:
        settings["TFLITE_LIB_ROOT"] = f"{folder(tflite(request, abi))}/{BUILD_LAYOUT}"
    if options.sample_backend:
        settings["DYNAMIC_BACKEND_PATHS"] = options.backend_path
    wanted = products(options)
    targets = [*wanted.values(), *(FIXTURE_TARGETS if options.tests else ())]
    project = CMakeProject(
        toolchain,
        chosen_cmake(request),
        copy_of(source),
        settings,
        targets,
        [source],
        uses,
        options.extra,
        tools,
        [XXD] if options.tests and options.parser else [],
        path_macros=["DYNAMIC_BACKEND_BUILD_DIR"],  # The tests look beside themselves first.
        harmless_at_start=HARMLESS_AT_START,
        kept_apart=KEPT_APART,
        script=NO_SOURCE_GROUPS + (JNI_WITHOUT_BACKENDS if options.jni else ""),
    )
    finish = partial(install, options, toolchain, source, uses)
    return cmake_step("armnn", __file__, request, project, finish, list(wanted))


def plan_sample(request: Request, options: ArmnnOptions) -> list[Step]:
    """Build the sample dynamic backend, and an Arm NN that loads it."""
    options = replace(options, sample_backend=True)
    libraries = {abi: armnn(request, options, abi) for abi in request.abis(CURRENT, "Arm NN")}
    return [*libraries.values(), *(sample(request, step, abi) for abi, step in libraries.items())]


def sample(request: Request, library: Step, abi: Abi) -> Step:
    toolchain, source = request.toolchain(abi, ARM_API), request.step("armnn")
    options = {
        "ARMNN_PATH": f"{library.folder}/lib/libarmnn.so",
        "CMAKE_CXX_STANDARD": "17",  # The guide says 14, in which Arm NN's headers do not compile.
        "CMAKE_MODULE_LINKER_FLAGS": " ".join([*toolchain.link_flags, f"-Wl,-soname,{SAMPLE}"]),
    }
    folder = f"{copy_of(source)}/src/dynamic/sample"
    cmake = chosen_cmake(request)
    project = CMakeProject(toolchain, cmake, folder, options, [SAMPLE], [source], [library])

    def install_sample(context: Context, graph: Graph) -> None:
        install_binaries(context, graph.links, toolchain)
        copy(Path(context.place(options["ARMNN_PATH"])), context.out / "lib/libarmnn.so", 0o755)

    return cmake_step(
        "sample-backend", __file__, request, project, install_sample, [f"lib/{SAMPLE}"]
    )
