"""Runs a plan: each step starts once its needs are there, and only if its result is wanted."""

import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

from . import machine, memory
from .context import Context, Run
from .errors import Failed, KilnError, Missing
from .step import Step, in_order
from .store import Entry
lazy from .sharing import take_all


@dataclass
class Outcome:
    step: Step
    status: Literal["planned", "cached", "built", "failed", "skipped"]
    entry: Entry | None = None
    seconds: float = 0
    error: KilnError | None = None


def forecast(run: Run, goals: Sequence[Step]) -> list[Outcome]:
    """What is left to do. Nothing is planned that only a cached step needs.

    Unless the run is dry, it now holds on to what it may use, and takes what shared stores have.
    """
    steps = in_order(goals)
    for step in () if run.dry else steps:
        run.store.use(step)
    if run.reads:
        take_all(run, run.reads, goals)
    wanted = {goal.key for goal in goals}
    outcomes = []
    for step in reversed(steps):
        if step.missing:
            outcome = Outcome(step, "planned" if step.key in wanted else "skipped")
        elif step.key not in wanted:
            is_there = machine.exists(run.store.result(step))
            outcome = Outcome(step, "cached" if is_there else "skipped")
        elif step.at and not step.action:
            outcome = Outcome(step, "cached")
        elif entry := run.store.find(step):
            outcome = Outcome(step, "cached", entry)
        else:
            outcome = Outcome(step, "planned")
            wanted |= {need.key for need in step.needs}
        outcomes.append(outcome)
    if not run.dry:
        memory.save()
    return outcomes[::-1]


def execute(run: Run, outcomes: Sequence[Outcome]) -> None:
    """Build the planned steps and update their outcomes. A failure stops only its dependants."""
    planned = [outcome for outcome in outcomes if outcome.status == "planned"]
    if missing := dict.fromkeys(o.step.missing for o in planned if o.step.missing):
        raise Missing("\n".join(missing))
    if planned or run.writes:
        machine.recording.abandon()
    with run.store.snapshots(outcome.step for outcome in planned):
        _obtain_all(run, planned)
    for store in run.writes:
        store.give_all([outcome.step for outcome in outcomes])
    memory.save()


def _obtain_all(run: Run, planned: Sequence[Outcome]) -> None:
    futures: dict[str, Future[bool]] = {}

    def attempt(outcome: Outcome) -> bool:
        waits = [futures[need.key].result() for need in outcome.step.needs if need.key in futures]
        if not all(waits):
            outcome.status = "skipped"
            return False
        start = time.monotonic()
        try:
            _obtain(run, outcome)
        except KilnError as error:
            error.args = (run.store.with_users_paths(outcome.step, str(error)),)
            outcome.status, outcome.error = "failed", error
        except OSError as error:
            outcome.status, outcome.error = "failed", Failed(str(error))
        outcome.seconds = time.monotonic() - start
        run.reporter.finished(outcome.step, outcome.status, outcome.seconds)
        return outcome.error is None

    pool = ThreadPoolExecutor(len(planned) or 1)
    try:
        for outcome in planned:
            futures[outcome.step.key] = pool.submit(attempt, outcome)
        for future in futures.values():
            future.result()
    except BaseException:
        run.runner.stop()
        raise
    finally:
        pool.shutdown(wait=False)


def _obtain(run: Run, outcome: Outcome) -> None:
    step = outcome.step
    with run.building(step):
        if entry := run.store.find(step):  # Another run built it while this one waited.
            outcome.status, outcome.entry = "cached", entry
            return
        run.store.prepare(step)
        context = Context(run, step)
        context.progress("starting")
        _build(context)
        run.runner.raise_if_stopped()
        outcome.status, outcome.entry = "built", run.keep(step, context.notes)


def _build(context: Context) -> None:
    step, store = context.step, context.shared.store
    for entry in filter(None, map(store.recorded, step.needs)):
        store.reads(step).add(entry.reads)
    if step.action:
        step.action(context)
    else:
        for command in step.commands:
            context.run(command)
    if absent := [pattern for pattern in step.outputs if not any(context.out.glob(pattern))]:
        raise Failed(f"The build did not produce {', '.join(absent)}.\nLog: {context.log_file}")
    if step.check:
        context.progress("checking")
        context.notes += step.check(context.out)
    for path in store.reads(step).finish():
        context.notes.append(f"{path} changed during the build, so the next run builds again.")
