"""Conan with nothing to do, on a graph of the same shape as a plan's."""

from collections.abc import Sequence

from tasks.engine.step import Command, Step

from .timing import Bench

RECIPE = """\
from conan import ConanFile

class Recipe(ConanFile):
    name, version = {name!r}, "1.0"
    settings = "os", "arch", "compiler", "build_type"
    requires = {needs!r}
"""


def conan_install(timed: Bench, steps: Sequence[Step]) -> Command:
    """Its packages are empty, and it has no generator and no remote. All of that favours it."""
    folder = timed.environment("conan/python", "conan").parents[1]

    def command(program: str, *arguments: str) -> Command:
        argv = (str(folder / "python/bin" / program), *arguments)
        return Command(argv, str(folder), {"CONAN_HOME": str(folder / "home")})

    timed.figures["Conan"] = timed.run.runner.run(command("conan", "--version")).text.split()[-1]
    timed.measure(command("conan", "profile", "detect"))
    for step in (step for step in steps if step.outputs):
        needs = [f"{need.stem}/1.0" for need in step.needs if need.outputs]
        (folder / "conanfile.py").write_text(RECIPE.format(name=step.stem, needs=needs))
        timed.measure(command("conan", "create", ".", "--no-remote"))
    return command("conan", "install", f"--requires={steps[-1].stem}/1.0", "--no-remote")
