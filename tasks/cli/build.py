"""The `build` tasks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from invoke.collection import Collection
from invoke.tasks import Task

from ..engine.context import Run
from ..engine.scheduler import Outcome, execute, forecast
from ..engine.step import Step
from ..recipes import acl, armnn, blas, cmake, flatbuffers, jar, jocl, nnlib, tflite, tvm
from ..recipes.acl_options import AclOptions
from ..recipes.armnn_options import ArmnnOptions
from ..recipes.armnn_versions import mismatches
from ..recipes.hexagon import SdkOptions
from ..recipes.request import NoOptions, Request
from .flags import task
from .running import RunFlags, run_plan
from .summary import show_settings

Options = TypeVar("Options")


@dataclass(frozen=True)
class Recipe(Generic[Options]):
    plan: Callable[[Request, Options], Sequence[Step]]
    options: type[Options]
    warnings: Callable[[Request, Options, Callable[[Step], Path | None]], Iterable[str]] | None = (
        None
    )
    """Said before anything is built. It may ask for a source's folder."""
    settings: Callable[[Path], Mapping[str, str]] | None = None
    """The environment variables with which a result in this folder is used."""


RECIPES: dict[str, Recipe[Any]] = {
    "acl": Recipe(acl.plan, AclOptions),
    "armnn": Recipe(armnn.plan, ArmnnOptions, mismatches),
    "clblas": Recipe(blas.plan_clblas, NoOptions),
    "clblast": Recipe(blas.plan_clblast, NoOptions),
    "cmake": Recipe(cmake.plan, NoOptions),
    "flatbuffers": Recipe(flatbuffers.plan, NoOptions),
    "hexagon-controller": Recipe(nnlib.plan_controller, SdkOptions),
    "hexagon-skel": Recipe(nnlib.plan_skel, nnlib.SkelOptions),
    "jocl": Recipe(jocl.plan, NoOptions),
    "jocl-jar": Recipe(jar.plan, jar.JarOptions),
    "joclblas": Recipe(jocl.plan_blas, NoOptions),
    "joclblast": Recipe(jocl.plan_blast, NoOptions),
    "sample-backend": Recipe(armnn.plan_sample, ArmnnOptions, mismatches),
    "tflite": Recipe(tflite.plan, NoOptions),
    "tflite-schema": Recipe(tflite.plan_schema, NoOptions),
    "tvm-hexagon-api": Recipe(tvm.plan, tvm.TvmOptions, settings=tvm.settings),
}


def build(
    report: dict[str, Any],
    run: Run,
    request: Request,
    flags: RunFlags,
    recipe: Recipe[Options],
    own: Options,
) -> list[Outcome]:
    goals = recipe.plan(request, own)

    def tree_of(source: Step) -> Path | None:
        if not flags.dry_run:  # If this fails, the build will say why.
            execute(run, forecast(run, [source]))
        return folder if (folder := run.store.result(source)).exists() else None

    warnings = [f"This build does not use --source {n}." for n in request.unused_trees(goals)]
    warnings += recipe.warnings(request, own, tree_of) if recipe.warnings else ()
    for warning in warnings:
        run.reporter.say(f"Warning: {warning}")
        report.setdefault("warnings", []).append(warning)
    return run_plan(report, run, goals, flags, request.out_folder)


def build_task(name: str, recipe: Recipe[Options]) -> Task[Any]:
    """A task with the shared flags and the recipe's own."""

    def body(report: dict[str, Any], request: Request, flags: RunFlags, own: Options) -> None:
        outcomes = build(report, flags.start(request.home), request, flags, recipe, own)
        for step in (outcome.step for outcome in outcomes if outcome.step.name == name):
            if recipe.settings:
                folder = request.out_folder / str(step.abi) / name
                show_settings(report, step.label, recipe.settings(folder))

    return task(name, body, (Request, RunFlags, recipe.options), doc=recipe.plan.__doc__)


namespace = Collection("build", *(build_task(name, recipe) for name, recipe in RECIPES.items()))
