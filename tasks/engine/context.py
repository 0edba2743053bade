"""What a running step can use: its folders, its log, and the run's jobs and screen."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from .errors import Failed, without_credentials
from .explain import remember
from .files import digest
from .home import Home
from .jobs import Jobserver
from .locks import try_lock, unlock
from .process import NETWORK, Result, Runner
from .step import Command, Step
from .store import Entry, Store
lazy from .remote import Server, open_remote
lazy from .sharing import SharedStore


class Reporter:
    """Told what a run does. This one shows nothing."""

    def say(self, text: str) -> None:
        pass

    def progress(self, step: Step, doing: str, done: int, total: int, unit: str) -> None:
        pass

    def finished(self, step: Step, status: str, seconds: float) -> None:
        pass


@dataclass
class Run:
    """What all steps of one run share."""

    home: Home
    jobs: int
    offline: bool = False
    reporter: Reporter = field(default_factory=Reporter)
    dry: bool = False
    """It must write nothing."""

    def __post_init__(self) -> None:
        self.store = Store(self.home)
        self.runner = Runner()
        self.budget = Jobserver(self.jobs)
        self.refreshed: set[str] = set()
        """The indexes that this run has read, so that it reads each once."""
        self.reads: list[SharedStore] = []
        self.writes: list[SharedStore] = []
        self.taken: set[str] = set()
        """The keys of the results that came from a shared store."""
        self._turns: dict[str, threading.Lock] = {}
        self._held: dict[int, list[int]] = {}

    @property
    def held(self) -> list[int]:
        """The files of the locks that this thread has."""
        return self._held.setdefault(threading.get_ident(), [])

    def share(self, location: str, token: str = "", write: bool = False) -> SharedStore:
        store = SharedStore(self, remote := open_remote(location, token))
        if not self.dry and not (self.offline and isinstance(remote, Server)):
            self.reads.insert(0, store)
            self.writes += [store] if write else []
        return store

    @contextmanager
    def building(self, step: Step) -> Iterator[None]:
        """Have the step's build folder and its place in the store alone."""
        with self.lock(f"{step.label} {step.lineage[:16]}"), self.lock(f"{step.label} {step.key}"):
            yield

    def keep(self, step: Step, notes: list[str]) -> Entry | None:
        """Move the finished draft into the store."""
        entry = None
        if not step.at:
            entry = self.store.commit(step, notes)
            remember(self.home, step)
        if not step.editables:
            self.store.tidy(step)
        return entry

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Exclude every other thread and process that uses this home and this name."""
        (folder := self.home.state / "locks").mkdir(parents=True, exist_ok=True)
        turn = self._turns.setdefault(name, threading.Lock())
        with turn, (folder / digest(name)[:32]).open("ab") as file:
            waited = 0
            while not try_lock(file.fileno()):
                self.runner.stopped.wait(0.05)
                self.runner.raise_if_stopped()
                if (waited := waited + 1) == 40:
                    self.reporter.say(f"Waiting for another run, which is busy with {name}")
            self.held.append(file.fileno())
            try:
                yield
            finally:
                self.held.remove(file.fileno())
                unlock(file.fileno())


class CommandFailed(Failed):
    def __init__(self, command: Command, result: Result, log: Path) -> None:
        self.result = result
        super().__init__(
            f"{Path(command.argv[0]).name} exited with status {result.status}:\n"
            f"{result.first_error}\nLog: {log}"
        )


class Context:
    def __init__(self, run: Run, step: Step) -> None:
        self.shared = run
        self.step = step
        self.work, self.out = run.store.work(step), run.store.draft(step)
        self.log_file = run.store.log(step)
        self.notes: list[str] = []
        """Shown in the summary, now and whenever the stored result is used."""
        self._log_lock = threading.Lock()
        self._locks = tuple(run.held)

    def place(self, text: str) -> str:
        """`text` with real folders for its placeholders."""
        return self.shared.store.place(self.step, text)

    def read_from_machine(self, paths: Iterable[Path]) -> None:
        """Say that the build has read these absolute paths. Its result holds while they do."""
        self.shared.store.reads(self.step).add_paths(paths)

    def log(self, text: str) -> None:
        with self._log_lock, self.log_file.open("a", encoding="utf-8", errors="replace") as file:
            file.write(without_credentials(text).rstrip("\n") + "\n")

    def progress(self, doing: str, done: int = 0, total: int = 0, unit: str = "units") -> None:
        self.shared.runner.raise_if_stopped()
        self.shared.reporter.progress(self.step, doing, done, total, unit)

    def run(
        self, command: Command, *, network: bool = False, quiet: bool = False, check: bool = True
    ) -> Result:
        """Run a command as one job, or outside the budget if it only waits for the network.

        `quiet` keeps its output out of the log, but for the first error. Without `check`, a
        failure is only a result.
        """
        with nullcontext() if network else self.shared.budget:
            inherit = NETWORK if network else ()
            return self._run(command, None if quiet else self.log, inherit=inherit, check=check)

    def run_parallel(
        self, command: Command, on_output: Callable[[str], None] | None = None
    ) -> Result:
        """Run Ninja or make, which take as many of the run's jobs as are free at each moment."""
        budget = self.shared.budget
        with budget:
            client = replace(command, env={**command.env, **budget.environment})
            return self._run(client, on_output or self.log, files=budget.pipe)

    def _run(
        self,
        command: Command,
        on_output: Callable[[str], None] | None,
        *,
        inherit: Collection[str] = (),
        files: Collection[int] = (),
        check: bool = True,
    ) -> Result:
        command, start = command.map(self.place), time.monotonic()
        self.log(f"$ {command}")
        files = {*files, *self._locks, *self.shared.held}
        result = self.shared.runner.run(command, inherit, files=files, on_output=on_output)
        if result.status and not on_output:
            self.log(result.first_error)
        seconds = time.monotonic() - start
        self.log(f"[{seconds:.2f} s] {Path(command.argv[0]).name} exited with {result.status}")
        if result.status and check:
            raise CommandFailed(command, result, self.log_file)
        return result

    def each[T, R](self, doing: str, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Do `work` on all items in parallel, starting them in order, until one fails."""
        with ThreadPoolExecutor(self.shared.jobs) as pool:
            try:
                futures = [pool.submit(work, item) for item in items]
                self._count(doing, (done.result() for done in as_completed(futures)), len(futures))
            finally:
                pool.shutdown(cancel_futures=True)
        return [future.result() for future in futures]

    def _count(self, doing: str, results: Iterable[object], total: int) -> None:
        if total:
            self.progress(doing, 0, total)
        for done, _ in enumerate(results, 1):
            self.progress(doing, done, total)
