"""Progress on standard error: a bar for each step at a terminal, and plain lines elsewhere."""

import sys
import threading
import time
from typing import NoReturn

lazy from tqdm import tqdm

from ..engine.context import Reporter
from ..engine.step import Step
from . import console

SECONDS_BETWEEN_LINES = 15


class Lines(Reporter):
    def __init__(self) -> None:
        self._latest: dict[str, tuple[str, float]] = {}

    def say(self, text: str) -> None:
        console.say(text)

    def progress(self, step: Step, doing: str, done: int, total: int, unit: str) -> None:
        before, when = self._latest.get(step.key, ("", 0))
        if doing != before or time.monotonic() - when > SECONDS_BETWEEN_LINES:
            self._latest[step.key] = doing, time.monotonic()
            self.say(f"{step.label}: {doing}" + (f", {done}/{total} {unit}" if total else ""))

    def finished(self, step: Step, status: str, seconds: float) -> None:
        self.say(f"{step.label}: {status} after {seconds:.1f} s")


class Bars(Lines):
    def __init__(self) -> None:
        super().__init__()
        self._bars: dict[str, tqdm[NoReturn]] = {}
        self._lock = threading.RLock()

    def say(self, text: str) -> None:
        with self._lock:
            if self._bars:
                next(iter(self._bars.values())).write(text, file=sys.stderr)
            else:
                super().say(text)

    def progress(self, step: Step, doing: str, done: int, total: int, unit: str) -> None:
        title = f"{step.label}: {doing}"
        with self._lock:
            bar = self._bars.get(step.key)
            if bar is None or (bar.desc, bar.total or 0) != (title, total):
                self._close(step)
                bar = self._bars[step.key] = tqdm(
                    desc=title,
                    initial=done,
                    total=total or None,
                    unit=unit if unit == "B" else f" {unit}",
                    unit_scale=unit == "B",
                    bar_format=None if total or unit == "B" else "{desc}",
                    leave=False,
                    dynamic_ncols=True,
                )
            bar.update(done - bar.n)

    def finished(self, step: Step, status: str, seconds: float) -> None:
        with self._lock:
            self._close(step)
            super().finished(step, status, seconds)

    def _close(self, step: Step) -> None:
        if (bar := self._bars.pop(step.key, None)) is not None:
            bar.close()


def screen() -> Reporter:
    return Bars() if sys.stderr.isatty() else Lines()
