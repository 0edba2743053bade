"""The `build` tasks."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from invoke.collection import Collection
from invoke.tasks import Task

from ..engine import machine
from ..engine.context import Run
from ..engine.errors import BadRequest
from ..engine.scheduler import Outcome, execute, forecast
from ..engine.step import Step
from ..recipes.catalogue import RECIPES, Recipe
from ..recipes.flags import given_flags
from ..recipes.request import Request
from .flags import task
from .running import RunFlags, run_plan, views_in
from .summary import show_settings

BUILDS: dict[str, Recipe[Any]] = {}
"""By name, each recipe that has a build task: the shipped ones, and a user's own."""


def build[Options](
    report: dict[str, Any],
    run: Run,
    request: Request,
    flags: RunFlags,
    recipe: Recipe[Options],
    own: Options,
) -> list[Outcome]:
    goals = recipe.plan(request, own)
    warn(report, run, [*unused_trees(request, goals), *doubts(run, goals, recipe, request, own)])
    return run_plan(report, run, goals, flags, request.out_folder)


def doubts[Options](
    run: Run, goals: Sequence[Step], recipe: Recipe[Options], request: Request, own: Options
) -> Iterable[str]:
    """The recipe's own warnings."""

    def tree_of(source: Step) -> Path | None:
        if not run.dry and any(o.status == "planned" for o in forecast(run, goals)):
            execute(run, forecast(run, [source]))  # If this fails, the build will say why.
        return folder if machine.exists(folder := run.store.result(source)) else None

    return recipe.warnings(request, own, tree_of) if recipe.warnings else ()


def unused_trees(request: Request, goals: Sequence[Step]) -> list[str]:
    return [f"This build does not use --source {name}." for name in request.unused_trees(goals)]


def warn(report: dict[str, Any], run: Run, warnings: Iterable[str]) -> None:
    for warning in warnings:
        run.reporter.say(f"Warning: {warning}")
        report.setdefault("warnings", []).append(warning)


def own_options[Options](name: str, recipe: Recipe[Options], given: Sequence[Any]) -> Options:
    """The recipe's options among those of a task that takes the flags of several recipes."""
    own = (
        next((each for each in given if isinstance(each, recipe.options)), None) or recipe.options()
    )
    if others := sorted(given_flags(*given).keys() - vars(own).keys()):
        raise BadRequest(f"{name} has no flag --{others[0].replace('_', '-')}.")
    return own


def build_task[Options](name: str, recipe: Recipe[Options]) -> Task[Any]:
    """A task with the shared flags and the recipe's own."""
    BUILDS[name] = recipe

    def body(report: dict[str, Any], request: Request, flags: RunFlags, own: Options) -> None:
        outcomes = build(report, flags.start(request.home), request, flags, recipe, own)
        own_steps = [outcome.step for outcome in outcomes if outcome.step.name == name]
        if recipe.settings:
            for step, folder in views_in(request.out_folder, own_steps):
                show_settings(report, step.label, recipe.settings(folder))

    groups, is_ours = (Request, RunFlags, recipe.options), recipe is RECIPES.get(name)
    return task(name, body, groups, doc=recipe.plan.__doc__, replayable=is_ours)


namespace = Collection("build", *(build_task(name, recipe) for name, recipe in RECIPES.items()))
