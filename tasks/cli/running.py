"""Runs a plan for a task, or only shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..engine.context import Run
from ..engine.errors import KilnError
from ..engine.explain import explain
from ..engine.export import export
from ..engine.home import Home
from ..engine.jobs import default_jobs
from ..engine.scheduler import Outcome, execute, forecast
from ..engine.step import Step
from ..recipes.request import flag, whole_number
from .progress import screen
from .summary import Summary


@dataclass(frozen=True)
class RunFlags:
    jobs: str | None = flag(
        None, "The limit for the whole run. Default: what CPUs and memory allow."
    )
    dry_run: bool = flag(False, "Print the plan with its commands, and write nothing.")
    explain: bool = flag(False, "For each step that is not cached, say which input changed.")
    offline: bool = flag(False, "Use no network, and name what is missing.")

    def start(self, home: Home) -> Run:
        jobs = default_jobs() if self.jobs is None else whole_number(self.jobs, "--jobs")
        return Run(home, jobs, self.offline, screen())


def run_plan(
    report: dict[str, Any], run: Run, goals: Sequence[Step], flags: RunFlags, out: Path | None
) -> list[Outcome]:
    """With `out`, each goal's result is shown in OUT/<abi>/<step>, or without an ABI OUT/<step>."""
    outcomes = forecast(run, goals)
    folders = {
        goal.key: out / (goal.abi or "") / goal.name for goal in goals if out and not goal.at
    }
    summary = Summary(run, outcomes, folders)
    for outcome in outcomes if flags.explain else ():
        if outcome.status == "planned":
            summary.reasons[outcome.step.key] = reasons = explain(run.home, outcome.step)
            run.reporter.say("\n".join(f"{outcome.step.label}: {reason}" for reason in reasons))
    try:
        if flags.dry_run:
            print(summary.plan())
            return outcomes
        execute(run, outcomes)
        for outcome in outcomes:
            if outcome.entry and (folder := folders.get(outcome.step.key)):
                with run.lock(str(folder)):
                    export(run.store.result(outcome.step), outcome.entry.files, folder)
    finally:
        report["steps"] = summary.steps()
    print(summary.table())
    _raise_failures(outcomes)
    return outcomes


def _raise_failures(outcomes: Sequence[Outcome]) -> None:
    """One error for all failed steps, of the most basic kind among them."""
    errors = {outcome.step.label: outcome.error for outcome in outcomes if outcome.error}
    if errors:
        failure = KilnError("\n\n".join(f"{label}: {error}" for label, error in errors.items()))
        failure.exit_code = max(error.exit_code for error in errors.values())
        raise failure
