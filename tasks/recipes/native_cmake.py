"""The step of a recipe whose project is CMake's."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ..builders.cmake import CMakeProject, check_folders
from ..builders.copies import copy_of
from ..builders.graph import Graph
from ..builders.install import install_licences
from ..compile.build import NativeBuild
from ..engine.context import Context
from ..engine.files import digest
from ..engine.step import Step
from .mode import choose_mode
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
    source = _main_source(project)
    mode = choose_mode(
        request,
        project.toolchain,
        source=source,
        needs=project.needs,
        compiled=[step for step in project.copies if step.source != source],
        has_options=bool(project.user_options),
    )
    build = NativeBuild(
        toolchain=project.toolchain,
        configure=project.configure,
        install=install_all,
        mode=mode,
        source=source,
        path_macros=project.path_macros,
        harmless_at_start=project.harmless_at_start,
        kept_apart=project.kept_apart,
    )
    inputs = {"recipe": logic(recipe), "targets": " ".join(project.targets)}
    if project.script:
        inputs["script"] = digest(project.script)
    return native_step(name, build, inputs, project.needs, [project.command], outputs)


def _main_source(project: CMakeProject) -> str:
    """The name of the source that has the project's top CMakeLists.txt."""
    for step in (*project.copies, *project.uses):
        if f"{project.folder}/".startswith((f"{copy_of(step)}/", f"{step.folder}/")):
            return step.source
    return ""
