"""How many jobs this process can afford, and how many are in use."""

import math
import os
import selectors
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
lazy import fcntl  # Windows has neither, and must get as far as being told so.
lazy import termios

BYTES_PER_JOB = 1536 * 2**20
SECONDS_BETWEEN_SAMPLES = 0.05


class Jobserver:
    """GNU make's way to share jobs: a pipe with one byte for each job that is free.

    `with jobserver:` holds one job. Ninja and make start with that one, and take more themselves.
    It is a pipe and not a named one, because make 4.3 knows no other kind.
    """

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._samples: list[int] = []
        self._lock = threading.Lock()
        self._pipe: tuple[int, int] | None = None
        self._closed = threading.Event()
        weakref.finalize(self, self._closed.set)

    @property
    def pipe(self) -> tuple[int, int]:
        """Its two ends, which a client must inherit. They are made on first use."""
        with self._lock:
            if not self._pipe:
                self._pipe = read, write = os.pipe()
                os.set_blocking(read, False)  # Clients do this too, and it holds for all.
                os.write(write, b"+" * self._jobs)
                arguments = (self._pipe, self._samples, self._closed)
                threading.Thread(target=_count_free, args=arguments, daemon=True).start()
            return self._pipe

    @property
    def environment(self) -> dict[str, str]:
        read, write = self.pipe
        return {"MAKEFLAGS": f"-j{self._jobs} --jobserver-auth={read},{write}"}

    def __enter__(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self.pipe[0], selectors.EVENT_READ)
            while True:
                with suppress(BlockingIOError):
                    os.read(self.pipe[0], 1)
                    return
                selector.select()

    def __exit__(self, *_: object) -> None:
        os.write(self.pipe[1], b"+")

    @property
    def use(self) -> float | None:
        """The part of the jobs in use, from the first one's start to the last one's end."""
        busy = [number for number, free in enumerate(self._samples) if free < self._jobs]
        if not busy:
            return None
        samples = self._samples[busy[0] : busy[-1] + 1]
        return 1 - sum(samples) / (len(samples) * self._jobs)


def _count_free(pipe: tuple[int, int], samples: list[int], closed: threading.Event) -> None:
    """Note at intervals how many bytes the pipe holds. At the end, close it."""
    while not closed.wait(SECONDS_BETWEEN_SAMPLES):
        count = fcntl.ioctl(pipe[0], termios.FIONREAD, bytes(4))
        samples.append(int.from_bytes(count, sys.byteorder))
    for end in pipe:
        os.close(end)


def in_background[T](work: Callable[[], T]) -> Future[T]:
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
