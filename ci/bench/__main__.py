"""Times ndkiln and the guide's commands side by side."""

import tempfile
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tasks.cli.flags import task
from tasks.cli.running import RunFlags
from tasks.engine.errors import BadRequest, unknown
from tasks.engine.files import user_path
from tasks.engine.home import Home
from tasks.recipes.flags import flag, split_commas

from ..program import run_task
from . import acl, chain, deployment, download, planning, shared, tree
from .timing import Bench

BENCHMARKS = {
    module.__name__.rpartition(".")[2]: module.bench
    for module in (acl, chain, deployment, download, planning, shared, tree)
}


@dataclass(frozen=True)
class Choice:
    only: Sequence[str] = flag((), f"Any of {', '.join(BENCHMARKS)}. Default: all.")
    guide: bool = flag(True, "Time the guide's commands too. They take most of the time.")
    keep: str | None = flag(None, "A new folder in which to keep all that is built.")


def bench(report: dict[str, Any], flags: RunFlags, choice: Choice) -> None:
    """Time ndkiln on Debian's sources for linux-aarch64, against the guide's commands."""
    names = split_commas(choice.only) or list(BENCHMARKS)
    for name in set(names) - BENCHMARKS.keys():
        raise unknown("benchmark", name, BENCHMARKS)
    if choice.keep and user_path(choice.keep).exists():
        raise BadRequest(f"--keep {choice.keep} exists. A cold build needs a new folder.")
    for name in names:
        kept = choice.keep and nullcontext(choice.keep)
        with kept or tempfile.TemporaryDirectory(prefix="ndkiln-bench-") as scratch:
            run = flags.start(Home(user_path(scratch).resolve() / Path(name)))
            timed = Bench(run, flags, choice.guide, report.setdefault(name, {}))
            try:
                BENCHMARKS[name](timed)
            finally:
                print(f"\n{name}, {run.jobs} jobs\n{timed.table()}")


run_task(task("bench", bench))
