"""The clock of a benchmark, and its table."""

import resource
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tasks.cli.running import RunFlags, run_plan
from tasks.cli.summary import columns
from tasks.engine.context import Run
from tasks.engine.errors import Failed
from tasks.engine.process import NETWORK
from tasks.engine.step import Command, Step
from tasks.recipes.request import Request

from ..unmarked import write_unmarked

if TYPE_CHECKING:
    from .guide import Guide

ROOT = Path(__file__).parents[2]
INVOKE = (sys.executable, "-m", "invoke")
ABI = "linux-aarch64"
REQUEST = Request(abi=[ABI], profile="debian")


@dataclass(frozen=True)
class Timing:
    seconds: float = 0
    cpu_seconds: float = 0

    def __add__(self, other: Timing) -> Timing:
        return Timing(self.seconds + other.seconds, self.cpu_seconds + other.cpu_seconds)


@dataclass
class Bench:
    run: Run
    flags: RunFlags
    guide: Guide | None
    figures: dict[str, Any]
    timings: dict[str, Timing] = field(default_factory=dict)
    """The others are compared with the first."""

    def provide(self, steps: Sequence[Step]) -> None:
        """Run these without the clock."""
        run_plan({}, self.run, steps, self.flags, None)

    def invoke(
        self, task: str, *flags: str, home: Path | None = None, offline: bool = True, abi: str = ABI
    ) -> Command:
        home = home or self.run.home.root
        target = ("--abi", abi, "--profile", "debian", "--jobs", str(self.run.jobs))
        out = ("--out", str(home / "out"), *["--offline"] * offline)
        return self.command(*INVOKE, task, *target, *out, *flags, home=home)

    def exactly(self, command: Command) -> Command:
        """The same command on pins without the mark for unity builds."""
        pins = write_unmarked(self.run.home.root / "unmarked.toml")
        return replace(command, env={**command.env, "NDKILN_VERSIONS": str(pins)})

    def command(self, *argv: str, home: Path | None = None) -> Command:
        env = {"NDKILN_HOME": str(home or self.run.home.root), "CCACHE_DISABLE": "1"}
        return Command(argv, str(ROOT), env)

    def environment(self, name: str, package: str) -> Path:
        """The programs of a new virtual environment with that package."""
        folder = self.run.home.root / name
        self.measure(self.command(sys.executable, "-m", "venv", str(folder)))
        self.measure(self.command(f"{folder}/bin/pip", "install", package))
        return folder / "bin"

    def time(self, name: str, commands: Iterable[Command]) -> None:
        self.record(name, self.total(commands))

    def total(self, commands: Iterable[Command]) -> Timing:
        return sum(map(self.measure, commands), Timing())

    def repeat(
        self, work: Mapping[str, Sequence[Command]], rounds: int = 9, before: Command | None = None
    ) -> None:
        """Take turns, and record each one's median. `before` is not timed."""
        taken: dict[str, list[Timing]] = {name: [] for name in work}
        for name in [*work] * rounds:
            if before:
                self.measure(before)
            taken[name].append(self.total(work[name]))
        for name, timings in taken.items():
            self.record(name, sorted(timings, key=lambda timing: timing.seconds)[rounds // 2])

    def record(self, name: str, timing: Timing) -> None:
        self.timings[name] = timing
        self.figures.setdefault("timings", {})[name] = vars(timing)

    def measure(self, command: Command) -> Timing:
        def cpu() -> float:
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

        start, cpu_before = time.monotonic(), cpu()
        result = self.run.runner.run(command, NETWORK)
        if result.status:
            raise Failed(f"{command} failed:\n{result.first_error}")
        timing = Timing(time.monotonic() - start, cpu() - cpu_before)
        if timing.seconds > 10:
            self.run.reporter.say(
                f"{timing.seconds:.1f} s, {timing.cpu_seconds:.1f} s of CPU: {command}"
            )
        return timing

    def table(self) -> str:
        ours = next(iter(self.timings.values()), Timing()).seconds
        rows = [
            (name, f"{t.seconds:.3f}", f"{t.cpu_seconds:.1f}", f"{t.seconds / ours:.2f}")
            for name, t in self.timings.items()
        ]
        others = [(name, str(value)) for name, value in self.figures.items() if name != "timings"]
        head = ("Work", "Seconds", "CPU seconds", "Times the first")
        return "\n".join([columns([head, *rows]), *([columns(others)] if others else [])])
