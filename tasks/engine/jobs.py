"""How many jobs this process can afford, and how many are in use."""

import math
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
BYTES_PER_JOB = 1536 * 2**20


class Budget:
    """A semaphore that knows how much of it was used."""

    def __init__(self, jobs: int) -> None:
        self._jobs, self._free = jobs, threading.Semaphore(jobs)
        self._taken: list[float] = []
        self._returned: list[float] = []

    def acquire(self, blocking: bool = True) -> bool:
        if got := self._free.acquire(blocking):
            self._taken.append(time.monotonic())
        return got

    def release(self, *_: object) -> None:
        self._returned.append(time.monotonic())
        self._free.release()

    __enter__, __exit__ = acquire, release

    @property
    def use(self) -> float | None:
        """The part of the jobs in use, from the first one's start to the last one's end."""
        if not self._returned:
            return None
        span = max(self._returned) - min(self._taken)
        return (sum(self._returned) - sum(self._taken)) / (span * self._jobs)


def in_background(work: Callable[[], T]) -> Future[T]:
    """Unlike a pool's, this thread does not keep the process from ending."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def default_jobs(cgroups: Path = Path("/sys/fs/cgroup"), proc: Path = Path("/proc/self")) -> int:
    """The CPUs that the process may use, or fewer if its memory cannot feed them."""
    affinity = getattr(os, "sched_getaffinity", None)
    limits: list[float] = [
        len(affinity(0)) if affinity else os.cpu_count() or 1,
        os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // BYTES_PER_JOB,
    ]
    own = [word[4:] for word in _words(proc / "cgroup") if word.startswith("0::/")]
    for group in (group for name in own for group in (Path(name), *Path(name).parents)):
        match _words(cgroups / group / "cpu.max"):
            case [quota, period] if quota.isdigit():
                limits.append(math.ceil(int(quota) / int(period)))
        match _words(cgroups / group / "memory.max"):
            case [size] if size.isdigit():
                limits.append(int(size) // BYTES_PER_JOB)
    return max(1, int(min(limits)))


def _words(path: Path) -> list[str]:
    return path.read_text().split() if path.is_file() else []
