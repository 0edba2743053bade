"""CMake itself, from source."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ..builders.cmake import CMakeProject, Options, check_folders, wheel
from ..builders.copies import copy_of
from ..builders.graph import Graph
from ..builders.install import install_binaries, install_licences, install_tree
from ..builders.native import NativeBuild
from ..engine.context import Context
from ..engine.step import Step
from ..toolchains.abis import ABIS
from ..toolchains.host import host_toolchain
from .native import logic, native_step
from .request import NoOptions, Request


def plan(request: Request, _: NoOptions) -> list[Step]:
    """Build CMake from source, for --cmake source."""
    request.abis([ABIS["host"]], "CMake", default="host")
    return [cmake(request)]


def cmake(request: Request) -> Step:
    source = request.step("cmake")
    options: Options = {
        **dict.fromkeys(("BUILD_CursesDialog", "BUILD_TESTING", "CMAKE_USE_OPENSSL"), False),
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


def cmake_step(
    name: str,
    recipe: str,
    request: Request,
    project: CMakeProject,
    install: Callable[[Context, Graph], None],
    outputs: Sequence[str],
) -> Step:
    """The step that builds a CMake project. The licences of its sources go with the result."""

    def install_all(context: Context, graph: Graph) -> None:
        install(context, graph)
        for source in project.copies:
            tree = Path(context.place(source.folder))
            install_licences(context, tree, source.name.removesuffix("-source"))

    check_folders(request.home, [project.toolchain.step, *project.uses])
    plain = request.plain or project.toolchain.old
    build = NativeBuild(project.toolchain, project.configure, install_all, plain)
    inputs = {"recipe": logic(recipe), "targets": " ".join(project.targets)}
    return native_step(name, build, inputs, project.needs, [project.command], outputs)
