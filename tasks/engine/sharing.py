"""Takes results from a shared store, and gives results to it. No fault of its own stops a run.

`ac/<key>` is a small record of the digest and size of `cas/<digest>`, which is the entry's bundle.
"""

import hashlib
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from io import BufferedRandom
from tempfile import TemporaryFile
from typing import IO

from . import bundle
from .context import Run
from .errors import without_credentials
from .jobs import in_background
from .reads import differing
from .remote import Folder, Remote
from .step import Step

TRANSFERS = 8
MAX_RECORD_BYTES = 1024
# A transfer that takes longer than these two allow is given up.
PATIENCE_SECONDS = 10
SLOWEST_BYTES_PER_SECOND = 250_000


class SharedStore:
    def __init__(self, run: Run, remote: Remote) -> None:
        self._run, self._remote = run, remote
        self._asked: set[str] = set()
        self._damaged: set[str] = set()
        self._given_up = False

    def warn_if_absent(self) -> None:
        """A folder that is not mounted, or a URL without its scheme, would only ever miss."""
        if isinstance(self._remote, Folder) and not self._remote.root.is_dir():
            self._say(f"Warning: the shared store {self._remote} does not exist.")

    def take(self, step: Step) -> bool:
        """Put the step's result into the local store, if this one has it whole."""
        if self._given_up or step.key in self._asked:
            return False
        self._asked.add(step.key)
        return any(self._take(step, key) for key in self._run.store.keys(step))

    def _take(self, step: Step, key: str) -> bool:
        with self._tolerating(step), self._scratch() as file:
            if not (record := self._record(key)):
                return False
            sha256, size = record
            self._within(size, lambda: self._remote.get(f"cas/{sha256}", file, size))
            if _digest(file) != sha256:
                raise ValueError("its content does not have the recorded digest")
            return self._store(step, key, file)
        return False

    def give_all(self, steps: Sequence[Step]) -> None:
        """Those that the local store has, and this one lacks."""
        _in_threads(self._give, steps)

    def _give(self, step: Step) -> None:
        if self._given_up or not step.is_shared or not (entry := self._run.store.find(step)):
            return
        keys = self._run.store.keys(step)
        with self._tolerating(step):
            if step.key not in self._damaged and all(map(self._has, keys)):
                return
        with self._tolerating(step), self._scratch() as file:
            if not self._given_up:
                bundle.pack(entry, self._run.store.result(step), file, keys)
                size, sha256 = file.tell(), _digest(file)
                record = json.dumps({"sha256": sha256, "size": size}).encode()
                self._within(size, lambda: self._remote.put(f"cas/{sha256}", file))
                for key in keys:
                    self._within(0, partial(self._remote.put, f"ac/{key}", io.BytesIO(record)))
                self._say(f"{step.label}: given to {self._remote}")

    def _has(self, key: str) -> bool:
        if not (record := self._record(key)):
            return False
        return self._within(0, lambda: self._remote.get(f"cas/{record[0]}", io.BytesIO(), 1))

    def _record(self, key: str) -> tuple[str, int] | None:
        text = io.BytesIO()
        if not self._within(0, lambda: self._remote.get(f"ac/{key}", text, MAX_RECORD_BYTES)):
            return None
        record = json.loads(text.getvalue())
        sha256, size = record["sha256"], int(record["size"])
        if not re.fullmatch("[0-9a-f]{64}", sha256) or not 0 < size <= bundle.MAX_BYTES:
            raise ValueError("its record has no valid digest and size")
        return sha256, size

    def _store(self, step: Step, key: str, file: IO[bytes]) -> bool:
        run, store = self._run, self._run.store
        with run.building(step):
            if not store.find(step):
                store.prepare(step)
                notes, reads = bundle.unpack(file, key, store.draft(step))
                if differing(run.home, reads):  # It was built with other files than those here.
                    self._damaged.add(step.key)
                    store.tidy(step)
                    return False
                store.reads(step).add(reads)
                run.keep(step, notes)
        run.taken.add(step.key)
        return True

    def _scratch(self) -> BufferedRandom:
        return TemporaryFile(dir=self._run.home.state)

    def _within[T](self, size: int, transfer: Callable[[], T]) -> T:
        """No time-out of a socket ends a trickle, or a read from a dead network folder."""
        return in_background(transfer).result(PATIENCE_SECONDS + size / SLOWEST_BYTES_PER_SECOND)

    @contextmanager
    def _tolerating(self, step: Step) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not self._given_up:
                self._given_up = True
                cause = str(error) or "it is too slow"
                self._say(f"Warning: going on without the shared store {self._remote}: {cause}")
        except bundle.DAMAGE as error:
            self._damaged.add(step.key)
            self._say(f"Warning: {self._remote} has a damaged entry of {step.label}: {error}")

    def _say(self, text: str) -> None:
        self._run.reporter.say(without_credentials(text))


def take_all(run: Run, stores: Sequence[SharedStore], goals: Iterable[Step]) -> None:
    """From the goals down, so that nothing is fetched which only a found result needs."""

    def is_there(step: Step) -> bool:
        found = run.store.find(step)
        return bool(found) or (step.is_shared and any(store.take(step) for store in stores))

    seen: set[str] = set()
    goals = [step for goal in goals for step in ([goal] if goal.outputs else goal.needs)]
    while wave := {step.key: step for step in goals if step.outputs and step.key not in seen}:
        seen |= wave.keys()
        found = _in_threads(is_there, list(wave.values()))
        absent = (step for step, there in zip(wave.values(), found, strict=True) if not there)
        goals = [need for step in absent for need in step.needs]


def _in_threads[T, R](work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    pool = ThreadPoolExecutor(TRANSFERS)
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _digest(file: BufferedRandom) -> str:
    """It is left at its start."""
    file.seek(0)
    sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    file.seek(0)
    return sha256
