"""The step of a recipe whose project is CMake's."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ..builders.cmake import CMakeProject, check_folders
from ..builders.graph import Graph
from ..builders.install import install_licences
from ..builders.native import NativeBuild
from ..engine.context import Context
from ..engine.step import Step
from .native import logic, native_step
from .request import Request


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
            install_licences(context, tree, source.source)

    check_folders(request.home, [project.toolchain.step, *project.uses])
    plain = request.plain or project.toolchain.old
    build = NativeBuild(project.toolchain, project.configure, install_all, plain)
    inputs = {"recipe": logic(recipe), "targets": " ".join(project.targets)}
    return native_step(name, build, inputs, project.needs, [project.command], outputs)
