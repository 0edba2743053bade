"""A user's recipe for any CMake project: `python -m ci.bench.project --name NAME --target FILE`."""

from dataclasses import dataclass
from pathlib import PurePath

from tasks import api

from ..program import run_task


@dataclass(frozen=True)
class Project:
    name: str = api.flag("", "The name of its source.")
    target: str = api.flag("", "The library to build, by its path in the build folder.")


def plan(request: api.Request, options: Project) -> list[api.Step]:
    """Build one library of a CMake project."""
    [abi] = request.abis(api.CURRENT, options.name)
    toolchain, source = request.toolchain(abi, 24), request.step(options.name)
    cmake, folder = api.chosen_cmake(request), api.copy_of(source)
    project = api.CMakeProject(toolchain, cmake, folder, {}, [options.target], copies=[source])

    def install(context: api.Context, graph: api.Graph) -> None:
        api.install_binaries(context, graph.links, toolchain)

    output = f"lib/{PurePath(options.target).name}"
    return [api.cmake_step(options.name, __file__, request, project, install, [output])]


if __name__ == "__main__":
    run_task(api.build_task("project", api.Recipe(plan, Project)))
