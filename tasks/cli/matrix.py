"""The `matrix` tasks, which run many builds as one plan."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from invoke.collection import Collection
from invoke.tasks import Task

from ..engine.context import Run
from ..engine.errors import BadRequest, KilnError, Missing, unknown
from ..engine.machine import recording
from ..engine.scheduler import Outcome
from ..engine.step import Step, in_order
from ..recipes.acl_options import AclOptions
from ..recipes.armnn_options import ArmnnOptions
from ..recipes.flags import flag, given_flags, split_commas
from ..recipes.jar import JarOptions
from ..recipes.jar_install import INSTALL
from ..recipes.matrix import Cell, cells_of, check_flags
from ..recipes.nnlib import SkelOptions
from ..recipes.request import Request
from ..recipes.tvm import TvmOptions
from .build import doubts, unused_trees, warn
from .console import show
from .flags import task
from .running import RunFlags, attempt_plan, raise_failures, views_in
from .summary import columns

OWN_FLAGS = {
    "android": (ArmnnOptions, AclOptions),
    "hexagon": (SkelOptions, TvmOptions),
    "jocl": (JarOptions,),
}


@dataclass(frozen=True)
class Choice:
    cell: Sequence[str] = flag((), "Only the cells with these ids.")
    tag: Sequence[str] = flag((), "Only the cells that have all of these tags, such as an ABI.")
    step: str | None = flag(None, "Only this step of those cells, such as acl-arm64-v8a.")
    take: str | None = flag(None, "A folder with the results of earlier jobs.")
    give: str | None = flag(None, "A folder that keeps these results, for later jobs and runs.")

    def among(self, cells: Mapping[str, Cell]) -> list[Cell]:
        ids, tags = split_commas(self.cell), set(split_commas(self.tag))
        for name in set(ids) - cells.keys():
            raise unknown("cell", name, cells)
        for name in tags - (known := {tag for cell in cells.values() for tag in cell.tags}):
            raise unknown("tag", name, known)
        if not (chosen := [cells[name] for name in ids or cells if tags <= {*cells[name].tags}]):
            raise BadRequest(f"No cell has all of the tags {', '.join(sorted(tags))}.")
        return chosen

    def goals(self, whole: Sequence[Step]) -> Sequence[Step]:
        if self.step is None:
            return whole
        if self.step not in (steps := {step.stem: step for step in in_order(whole)}):
            raise unknown("step", self.step, steps)
        return [steps[self.step]]


def matrix_task(name: str) -> Task[Any]:
    def body(
        report: dict[str, Any], choice: Choice, request: Request, flags: RunFlags, *own: object
    ) -> None:
        cells, run = choice.among(cells_of(request.pins, name)), flags.start(request.home)
        plans: dict[str, Sequence[Step]] = {}
        errors: dict[str, KilnError] = {}
        given = given_flags(request, *own)
        warnings = check_flags(cells, given)
        if choice.take:
            run.share(choice.take)
        for cell in cells:
            try:
                recipe, varied, options = cell.build(request, given)
                goals = choice.goals(recipe.plan(varied, options))
                for step in (step for step in in_order(goals) if step.missing and not run.dry):
                    raise Missing(step.missing)
                if choice.step is None:
                    warnings += doubts(run, goals, recipe, varied, options)
                plans[cell.id] = goals
            except KilnError as error:
                errors[cell.id] = error
        warn(report, run, dict.fromkeys(warnings))
        outcomes = _run(report, run, flags, choice, plans, request)
        _conclude(report, run, cells, plans, outcomes, errors)

    doc = f"Build the cells of matrices.{name} in versions.toml, as one plan."
    return task(name, body, (Choice, Request, RunFlags, *OWN_FLAGS[name]), doc=doc, replayable=True)


def _run(
    report: dict[str, Any],
    run: Run,
    flags: RunFlags,
    choice: Choice,
    plans: Mapping[str, Sequence[Step]],
    request: Request,
) -> dict[str, Outcome]:
    kept = run.share(choice.give) if choice.give else None
    goals = [goal for plan in plans.values() for goal in plan]
    if len({goal.key for goal in goals if goal.name == INSTALL}) > 1:
        raise BadRequest("Several cells would --install a jar under one name. Choose one --cell.")
    warn(report, run, unused_trees(request, goals))
    views = [
        view for name, plan in plans.items() for view in views_in(request.out_folder / name, plan)
    ]
    outcomes = {o.step.key: o for o in attempt_plan(report, run, goals, flags, views)}
    if kept and not run.dry:
        recording.abandon()
        kept.give_all(goals)
    return outcomes


def _conclude(
    report: dict[str, Any],
    run: Run,
    cells: Sequence[Cell],
    plans: Mapping[str, Sequence[Step]],
    outcomes: Mapping[str, Outcome],
    errors: dict[str, KilnError],
) -> None:
    rows, report["cells"] = [("Cell", "Status", "Cause")], []
    for name in (cell.id for cell in cells):
        goals = [outcomes[goal.key] for goal in plans.get(name, ())]
        statuses, cause = {goal.status for goal in goals}, ""
        if statuses & {"failed", "skipped"}:
            steps = (outcomes[step.key] for step in in_order(plans[name]))
            cause, errors[name] = next((f"{o.step.label}: ", o.error) for o in steps if o.error)
        status = "failed" if name in errors else min(statuses, key="planned built cached".index)
        cause += str(errors.get(name, "")).partition("\n")[0].rstrip(":")[:100]
        keys = [goal.step.key for goal in goals]
        report["cells"].append({"id": name, "status": status, "cause": cause, "goals": keys})
        rows.append((name, status, cause))
    report["jobs_in_use"] = use = run.budget.use
    table = columns(rows) + (f"\n\n{use:.0%} of the {run.jobs} jobs were in use." if use else "")
    show(f"\n{table}")
    if (summary := os.environ.get("GITHUB_STEP_SUMMARY")) and not run.dry:
        recording.abandon()
        # Not planning: it writes, so the run is not replayed.
        with Path(summary).open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write("".join(f"    {line}\n" for line in table.splitlines()))
    alike: dict[str, list[str]] = defaultdict(list)
    for name, error in errors.items():
        alike[str(error)].append(name)
    raise_failures({", ".join(names): errors[names[0]] for names in alike.values()})


namespace = Collection("matrix", *map(matrix_task, OWN_FLAGS))
