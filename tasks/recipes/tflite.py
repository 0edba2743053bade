"""TensorFlow Lite."""

from functools import partial
from os.path import relpath
from pathlib import Path

from ..builders.cmake import RELEASE_FLAGS, CMakeProject
from ..builders.copies import copy_of
from ..builders.graph import Graph
from ..builders.headers import install_included
from ..builders.install import install_binaries, install_licences, install_tree
from ..engine.context import Context
from ..engine.step import Step
from ..toolchains.abis import CURRENT, Abi
from ..toolchains.toolchain import OWN_ROOTS_ONLY, Toolchain
from .cmake import chosen_cmake
from .flags import NoOptions
from .flatbuffers import flatbuffers
from .native_cmake import cmake_step
from .request import ARM_API, Request

# What TFLite would download, with the variable that points it to a folder instead.
DEPENDENCIES = {
    "abseil": "FETCHCONTENT_SOURCE_DIR_ABSEIL-CPP",
    **{
        name: f"FETCHCONTENT_SOURCE_DIR_{name.upper()}"
        for name in (
            *("cpuinfo", "eigen", "farmhash", "fft2d", "flatbuffers", "gemmlowp"),
            *("ml_dtypes", "neon2sse", "protobuf", "ruy"),
        )
    },
    "fp16": "FETCHCONTENT_SOURCE_DIR_FP16_HEADERS",
    "fxdiv": "FXDIV_SOURCE_DIR",
    "pthreadpool": "PTHREADPOOL_SOURCE_DIR",
}
# Like the C++ library, these include files inside braces, and yet can be included anywhere.
AS_SYSTEM = [
    f"--system-header-prefix={prefix}/"
    for prefix in ("absl", "Eigen", "unsupported/Eigen", "third_party/eigen3")
]
HARMLESS_AT_START = (
    *("5EigenL6lastp1E", "5EigenL4lastE", "5EigenL3fixILi1EEE"),  # A constant, made of two others.
    "13ClassicLocale9instance_",  # FlatBuffers' own handle of the C locale.
)
# CMake's glob takes in a helper of TFLite's own tests. It includes ml_dtypes, which needs a later
# Eigen than Debian's 3.4.0.
WITHOUT_NNAPI_HANDLER = """\
function(ndkiln_without_nnapi_handler)
  set(meta "${FETCHCONTENT_SOURCE_DIR_EIGEN}/Eigen/src/Core/util/Meta.h")
  if(EXISTS "${meta}")
    file(STRINGS "${meta}" needed REGEX "get_integer_by_size")
  endif()
  if(NOT needed)
    get_target_property(sources tensorflow-lite SOURCES)
    list(FILTER sources EXCLUDE REGEX "nnapi_handler[.]cc$")
    set_property(TARGET tensorflow-lite PROPERTY SOURCES ${sources})
  endif()
endfunction()
cmake_language(DEFER CALL ndkiln_without_nnapi_handler)
"""
PUBLIC_HEADERS = ("tensorflow/lite/*.h", "tensorflow/lite/c/*.h")
HEADER_FOLDERS = ("tensorflow/compiler/mlir/lite", "tensorflow/lite")
BUILD_LAYOUT = "build"
"""Has links laid out like TFLite's build folder. Arm NN looks for its files only there."""


def plan(request: Request, _: NoOptions) -> list[Step]:
    """Build TensorFlow Lite's static libraries."""
    return [tflite(request, abi) for abi in request.abis(CURRENT, "TFLite")]


def tflite(request: Request, abi: Abi) -> Step:
    toolchain, source = request.toolchain(abi, ARM_API), request.step("tensorflow")
    # To configure, 2.19 needs protobuf's source and a flatc. The library uses neither.
    recent = request.has("protobuf")
    unused = {"neon2sse": "x86" not in abi.cpu, "fp16": not abi.android, "protobuf": not recent}
    tools = [flatbuffers(request)] if recent else []
    copies = {name: request.step(name) for name in DEPENDENCIES if not unused.get(name)}
    options: dict[str, str | bool] = {
        **OWN_ROOTS_ONLY,
        "TFLITE_ENABLE_XNNPACK": False,
        "FLATBUFFERS_BUILD_FLATC": False,
        "BUILD_SHARED_LIBS": False,
        "BUILD_TESTING": False,
        "CMAKE_CXX_FLAGS_RELEASE": " ".join([RELEASE_FLAGS, *AS_SYSTEM]),
        "TENSORFLOW_SOURCE_DIR": source.folder,
        **{DEPENDENCIES[name]: copy_of(step) for name, step in copies.items()},
    }
    for tool in tools:
        options |= {"TFLITE_HOST_TOOLS_DIR": tool.folder, "FLATC_BIN": f"{tool.folder}/bin/flatc"}
    library, folder = "libtensorflow-lite.a", f"{source.folder}/tensorflow/lite"
    cmake, trees = chosen_cmake(request), [*copies.values()]
    project = CMakeProject(
        toolchain,
        cmake,
        folder,
        options,
        [library],
        trees,
        [source],
        tools=tools,
        harmless_at_start=HARMLESS_AT_START,
        script=WITHOUT_NNAPI_HANDLER if abi.android else "",
    )

    finish = partial(_install, toolchain, source, copies)
    return cmake_step("tflite", __file__, request, project, finish, [f"lib/{library}"])


def _install(
    toolchain: Toolchain, source: Step, copies: dict[str, Step], context: Context, graph: Graph
) -> None:
    def tree(step: Step) -> Path:
        return Path(context.place(step.folder))

    install_binaries(context, graph.links, toolchain)
    for headers in HEADER_FOLDERS:
        install_tree(tree(source) / headers, context.out / "include" / headers)
    install_tree(tree(copies["flatbuffers"]) / "include", context.out / "include")
    install_tree(tree(copies["abseil"]) / "absl", context.out / "include/absl")
    include = context.out / "include"
    public = (header for pattern in PUBLIC_HEADERS for header in include.glob(pattern))
    install_included(public, folder=include, roots=[tree(source)])
    install_licences(context, tree(source), "tensorflow")
    places = {link.target: f"lib/{Path(link.target).name}" for link in graph.links}
    for name, place in (places | {"abseil-cpp/absl": "include/absl"}).items():
        (alias := context.out / BUILD_LAYOUT / name).parent.mkdir(parents=True, exist_ok=True)
        alias.symlink_to(relpath(context.out / place, alias.parent))
