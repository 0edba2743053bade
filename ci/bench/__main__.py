"""Times ndkiln and the guide's commands side by side."""

import tempfile
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from tasks.cli.flags import task
from tasks.cli.running import RunFlags, raise_failures
from tasks.engine.errors import BadRequest, Failed, KilnError, Missing, unknown
from tasks.engine.files import user_path
from tasks.engine.home import Home
from tasks.recipes.flags import flag, split_commas

from ..program import run_task
from . import acl, chain, deployment, download, planning, shared, stock, tree, untuned
from .guide import Guide
from .timing import Bench

# The chain comes first, since `acl` goes on to edit the guide's copy of ACL.
BENCHMARKS = {
    module.__name__.rpartition(".")[2]: module.bench
    for module in (chain, acl, deployment, download, planning, shared, stock, tree, untuned)
}


@dataclass(frozen=True)
class Choice:
    only: Sequence[str] = flag((), f"Any of {', '.join(BENCHMARKS)}. Default: all.")
    guide: bool = flag(True, "Time the guide's commands too, and for `untuned` --plain.")
    keep: str | None = flag(None, "A new folder in which to keep all that is built.")


def bench(report: dict[str, Any], flags: RunFlags, choice: Choice) -> None:
    """Time ndkiln on Debian's sources for linux-aarch64, against the guide's commands."""
    names = split_commas(choice.only) or list(BENCHMARKS)
    for name in set(names) - BENCHMARKS.keys():
        raise unknown("benchmark", name, BENCHMARKS)
    if choice.keep and user_path(choice.keep).exists():
        raise BadRequest(f"--keep {choice.keep} exists. A cold build needs a new folder.")
    errors: dict[str, KilnError] = {}
    kept = choice.keep and nullcontext(choice.keep)
    with kept or tempfile.TemporaryDirectory(prefix="ndkiln-bench-") as scratch:
        folder = user_path(scratch).resolve()
        guide = Guide(flags.start(Home(folder / "guide"))) if choice.guide else None
        for name in (name for name in BENCHMARKS if name in names):
            run = flags.start(Home(folder / name))
            timed = Bench(run, flags, guide, report.setdefault(name, {}))
            try:
                BENCHMARKS[name](timed)
            except (Failed, Missing) as error:
                errors[name] = error
            finally:
                print(f"\n{name}, {run.jobs} jobs\n{timed.table()}", flush=True)
    raise_failures(errors)


run_task(task("bench", bench))
