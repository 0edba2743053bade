"""CMake itself, from source."""

from pathlib import Path

from ..builders.cmake import CMakeProject, Options
from ..builders.copies import copy_of
from ..builders.graph import Graph
from ..builders.install import install_binaries, install_tree
from ..builders.ninja import wheel
from ..engine.context import Context
from ..engine.step import Step
from ..toolchains.abis import ABIS
from ..toolchains.host import host_toolchain
from ..toolchains.toolchain import OWN_ROOTS_ONLY
from .flags import NoOptions
from .native_cmake import cmake_step
from .request import Request


def plan(request: Request, _: NoOptions) -> list[Step]:
    """Build CMake from source, for --cmake source."""
    request.abis([ABIS["host"]], "CMake", default="host")
    return [cmake(request)]


def cmake(request: Request) -> Step:
    source = request.step("cmake")
    options: Options = {
        **dict.fromkeys(("BUILD_CursesDialog", "BUILD_TESTING", "CMAKE_USE_OPENSSL"), False),
        **OWN_ROOTS_ONLY,
        "CMAKE_DISABLE_FIND_PACKAGE_Libidn2": True,  # Its curl would link this machine's.
        "CMAKE_DATA_DIR": "share/cmake",
    }
    programs = ["bin/cmake", "bin/ctest", "bin/cpack"]
    project = CMakeProject(
        host_toolchain(), wheel("cmake"), copy_of(source), options, programs, [source]
    )

    def install(context: Context, graph: Graph) -> None:
        install_binaries(context, (k for k in graph.links if not k.is_library), project.toolchain)
        for name in ("Modules", "Templates"):
            tree = Path(context.place(source.folder), name)
            install_tree(tree, context.out / "share/cmake" / name, suffixes=None)

    return cmake_step("cmake", __file__, request, project, install, programs)


def chosen_cmake(request: Request) -> Step:
    return cmake(request) if request.cmake == "source" else wheel("cmake")
