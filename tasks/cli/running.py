"""Runs a plan for a task, or only shows it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..engine.context import Run
from ..engine.errors import BadRequest, KilnError
from ..engine.explain import explain
from ..engine.export import export
from ..engine.files import EXPORT_RECORD, digest
from ..engine.home import Home
from ..engine.jobs import default_jobs
from ..engine.scheduler import Outcome, execute, forecast
from ..engine.step import Step
from ..recipes.flags import flag, whole_number
from .console import show
from .progress import screen
from .replay import mark_used, rests_on
from .summary import Summary

Views = Sequence[tuple[Step, Path]]
"""Where to show results."""


@dataclass(frozen=True)
class RunFlags:
    jobs: str | None = flag(
        None, "The limit for the whole run. Default: what CPUs and memory allow."
    )
    dry_run: bool = flag(False, "Print the plan with its commands, and write nothing.")
    explain: bool = flag(False, "For each step that is not cached, say which input changed.")
    offline: bool = flag(False, "Use no network, and name what is missing.")
    upload: bool = flag(False, "Give the results to the shared store of NDKILN_REMOTE_CACHE.")

    def start(self, home: Home) -> Run:
        jobs = default_jobs() if self.jobs is None else whole_number(self.jobs, "--jobs")
        run = Run(home, jobs, self.offline, screen(), self.dry_run)
        if location := os.environ.get("NDKILN_REMOTE_CACHE", "").strip():
            token = os.environ.get("NDKILN_REMOTE_CACHE_TOKEN", "")
            run.share(location, token, self.upload and not _is_pull_request(run)).warn_if_absent()
        elif self.upload:
            raise BadRequest("--upload needs a shared store. Set NDKILN_REMOTE_CACHE.")
        return run


def _is_pull_request(run: Run) -> bool:
    if found := os.environ.get("GITHUB_EVENT_NAME", "").startswith("pull_request"):
        run.reporter.say("Warning: a pull request never writes to the shared store.")
    return found


def views_in(out: Path, goals: Sequence[Step]) -> Views:
    """OUT/<abi>/<step>, or without an ABI OUT/<step>."""
    return [(goal, out / (goal.abi or "") / goal.name) for goal in goals if not goal.at]


def run_plan(
    report: dict[str, Any], run: Run, goals: Sequence[Step], flags: RunFlags, out: Path | None
) -> list[Outcome]:
    outcomes = attempt_plan(report, run, goals, flags, views_in(out, goals) if out else [])
    raise_failures({outcome.step.label: outcome.error for outcome in outcomes if outcome.error})
    return outcomes


def attempt_plan(
    report: dict[str, Any], run: Run, goals: Sequence[Step], flags: RunFlags, views: Views
) -> list[Outcome]:
    """A step that fails is only an outcome."""
    outcomes = forecast(run, goals)
    summary = Summary(run, outcomes, {step.key: folder for step, folder in reversed(views)})
    report["key"] = digest(sorted({goal.key for goal in goals}))
    for outcome in outcomes if flags.explain else ():
        if outcome.status == "planned":
            summary.reasons[outcome.step.key] = reasons = explain(run.home, outcome.step)
            run.reporter.say("\n".join(f"{outcome.step.label}: {reason}" for reason in reasons))
    try:
        if flags.dry_run:
            show(summary.plan())
            return outcomes
        execute(run, outcomes)
        mark_used(run.store.claimed)
        entries = {outcome.step.key: outcome.entry for outcome in outcomes}
        for step, folder in views:
            if entry := entries[step.key]:
                export(run.store.result(step), entry.files, folder)
                rests_on(f"{folder}/{name}" for name in (EXPORT_RECORD, *entry.files))
    finally:
        report["steps"] = summary.steps()
    show(summary.table())
    return outcomes


def raise_failures(errors: dict[str, KilnError]) -> None:
    """One error for all that failed, of the most basic kind among them."""
    if errors:
        failure = KilnError("\n\n".join(f"{label}: {error}" for label, error in errors.items()))
        failure.exit_code = max(error.exit_code for error in errors.values())
        raise failure
