"""FlatBuffers: the library for any ABI, and flatc for the host."""

from pathlib import Path

from ..builders.cmake import CMakeProject
from ..builders.copies import copy_of
from ..builders.graph import Graph
from ..builders.install import install_binaries, install_tree
from ..engine.context import Context
from ..engine.step import Step
from ..toolchains.abis import ABIS, CURRENT, Abi
from ..toolchains.host import host_toolchain
from ..toolchains.toolchain import OWN_ROOTS_ONLY
from .cmake import chosen_cmake
from .flags import NoOptions
from .native_cmake import cmake_step
from .request import ARM_API, Request

# As in the guide. Optimising it takes four times as long, for a program that runs a second.
UNOPTIMISED_FLATC = "cmake_language(DEFER CALL target_compile_options flatc PRIVATE -O0)\n"


def plan(request: Request, _: NoOptions) -> list[Step]:
    """Build the FlatBuffers library, and with --abi host also flatc."""
    return [flatbuffers(request, abi) for abi in request.abis(CURRENT, "FlatBuffers")]


def flatbuffers(request: Request, abi: Abi = ABIS["host"]) -> Step:
    host = abi.name == "host"
    toolchain = host_toolchain() if host else request.toolchain(abi, ARM_API)
    source = request.step("flatbuffers")
    options: dict[str, str | bool] = {
        **OWN_ROOTS_ONLY,
        "FLATBUFFERS_BUILD_FLATC": host,
        "FLATBUFFERS_BUILD_FLATHASH": False,
        "FLATBUFFERS_BUILD_TESTS": False,
    }
    products = {
        "lib/libflatbuffers.a": "libflatbuffers.a",
        **({"bin/flatc": "flatc"} if host else {}),
    }
    targets = list(products.values())
    project = CMakeProject(
        toolchain=toolchain,
        cmake=chosen_cmake(request),
        folder=copy_of(source),
        options=options,
        targets=targets,
        copies=[source],
        script=UNOPTIMISED_FLATC if host else "",
    )

    def install(context: Context, graph: Graph) -> None:
        install_binaries(context, graph.links, toolchain)
        install_tree(Path(context.place(source.folder), "include"), context.out / "include")

    return cmake_step("flatbuffers", __file__, request, project, install, list(products))
