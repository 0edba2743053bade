"""TensorFlow Lite, and the header of its schema."""

from pathlib import Path

from ..builders.cmake import CMakeProject, Options, copy_of
from ..builders.graph import Graph
from ..builders.install import copy, install_binaries, install_licences, install_tree
from ..engine.context import Context
from ..engine.errors import BadRequest
from ..engine.step import OUT, Command, Step
from ..toolchains.abis import ABIS, CURRENT, Abi
from .cmake import chosen_cmake, cmake_step
from .flatbuffers import flatbuffers
from .native import logic
from .request import ARM_API, NoOptions, Request

# What TFLite would download, with the variable that points it to a folder instead.
DEPENDENCIES = {
    "abseil": "FETCHCONTENT_SOURCE_DIR_ABSEIL-CPP",
    **{
        name: f"FETCHCONTENT_SOURCE_DIR_{name.upper()}"
        for name in ("cpuinfo", "eigen", "farmhash", "fft2d", "flatbuffers", "gemmlowp")
    },
    **{
        name: f"FETCHCONTENT_SOURCE_DIR_{name.upper()}" for name in ("ml_dtypes", "neon2sse", "ruy")
    },
    "fp16": "FETCHCONTENT_SOURCE_DIR_FP16_HEADERS",
    "fxdiv": "FXDIV_SOURCE_DIR",
    "pthreadpool": "PTHREADPOOL_SOURCE_DIR",
}
SCHEMA_FOLDERS = ("tensorflow/compiler/mlir/lite/schema", "tensorflow/lite/schema")


def plan(request: Request, _: NoOptions) -> list[Step]:
    """Build TensorFlow Lite's static libraries."""
    return [tflite(request, abi) for abi in request.abis(CURRENT, "TFLite")]


def tflite(request: Request, abi: Abi) -> Step:
    toolchain, source = request.toolchain(abi, ARM_API), request.step("tensorflow")
    unused = {"neon2sse": "x86" not in abi.cpu, "fp16": not abi.android}
    copies = {name: request.step(name) for name in DEPENDENCIES if not unused.get(name)}
    options: Options = {
        "TFLITE_ENABLE_XNNPACK": False,
        "FLATBUFFERS_BUILD_FLATC": False,
        "BUILD_SHARED_LIBS": False,
        "BUILD_TESTING": False,
        **{DEPENDENCIES[name]: copy_of(step) for name, step in copies.items()},
    }
    library, folder = "libtensorflow-lite.a", f"{source.folder}/tensorflow/lite"
    project = CMakeProject(
        toolchain, chosen_cmake(request), folder, options, [library], [*copies.values()], [source]
    )

    def install(context: Context, graph: Graph) -> None:
        tree = Path(context.place(source.folder))
        install_binaries(context, graph.links, toolchain)
        install_tree(tree / "tensorflow/lite", context.out / "include/tensorflow/lite")
        install_tree(
            Path(context.place(copies["flatbuffers"].folder), "include"), context.out / "include"
        )
        install_licences(context, tree, "tensorflow")

    return cmake_step("tflite", __file__, request, project, install, [f"lib/{library}"])


def plan_schema(request: Request, _: NoOptions) -> list[Step]:
    """Generate the C++ header of TensorFlow Lite's schema. It is the same for every ABI."""
    request.abis(list(ABIS.values()), "The schema")
    return [schema(request)]


def schema(request: Request) -> Step:
    source, flatc = request.step("tensorflow"), flatbuffers(request)
    flags = ("-c", "--gen-object-api", "--reflect-types", "--reflect-names")
    command = Command((f"{flatc.folder}/bin/flatc", *flags, "schema.fbs"), cwd=f"{OUT}/include")

    def generate(context: Context) -> None:
        tree = Path(context.place(source.folder))
        places = [tree / folder / "schema.fbs" for folder in SCHEMA_FOLDERS]
        if not (found := next(filter(Path.is_file, places), None)):
            raise BadRequest(f"{tree} has no schema.fbs in {' or '.join(SCHEMA_FOLDERS)}.")
        copy(found, context.out / "include/schema.fbs")  # The parser's tests embed it.
        context.run(command)

    inputs, outputs = {"recipe": logic(__file__)}, ("include/schema_generated.h",)
    return Step("tflite-schema", "host", inputs, generate, (source, flatc), (command,), outputs)
