"""Finished steps, by key. An entry appears by one rename, so it is whole or absent.

An entry is a folder with the result in `files/` and its record in `entry.json`. Beside them,
`digests.cache` has the status that each file had on this machine when it was last read.
"""

import json
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from . import machine, memory
from .files import LITTER, Digests, file_digest, remove, write_json
from .home import Home
from .locks import claim
from .machine import MODE, MTIME, SIZE, Status, signature
from .reads import ReadLog, Reads, differing
from .snapshot import snapshot
from .step import PLACEHOLDER, Step, in_order

FORMAT = 1
RECORD = "entry.json"
DIGESTS = "digests.cache"
READS = "reads.json"

Listing = dict[str, dict[str, Any]]
"""By relative name: `link`, `folder` (an empty one), or `sha256`, `size`, `mtime` and `mode`."""


@dataclass(frozen=True)
class Entry:
    name: str
    abi: str | None
    key: str
    facts: dict[str, str]
    shareable: bool
    notes: list[str]
    files: Listing
    reads: Reads = field(default_factory=dict)
    """The files of the machine that its build read, and the builds of its needs."""


def describe(path: str) -> dict[str, Any]:
    status = os.lstat(path)
    if stat.S_ISDIR(status.st_mode):
        return {"folder": True}
    if stat.S_ISLNK(status.st_mode):
        return {"link": str(Path(path).readlink())}
    return _file(file_digest(path), signature(status))


def _file(sha256: str, status: Status) -> dict[str, Any]:
    mode = stat.S_IMODE(status[MODE])
    return {"sha256": sha256, "size": status[SIZE], "mtime": status[MTIME], "mode": mode}


def describe_all(folder: Path, digests: Digests | None = None) -> Listing:
    """Without remembered digests, every byte is read."""
    found = dict(_scan(folder, ""))
    statuses = {name: status for name, status in found.items() if status}
    sha256 = (digests or Digests(Path(os.devnull))).of_files(folder, statuses)
    return {
        name: _file(sha256[name], status) if status else describe(f"{folder}/{name}")
        for name, status in found.items()
    }


def _scan(root: Path, prefix: str) -> Iterator[tuple[str, Status | None]]:
    """Each file with its status, and each link and empty folder."""
    files, folders, others, _ = machine.scan(f"{root}/{prefix}", follow_links=False)
    for name in sorted([*files, *folders, *others]):
        inside = list(_scan(root, f"{prefix}{name}/")) if name in folders else []
        yield from inside or [(prefix + name, files.get(name))]


def _essence(files: Listing) -> dict[str, object]:
    """What a copy keeps: each file's content and run bit, and the links and empty folders."""
    return {
        name: (file["sha256"], file["mode"] & stat.S_IXUSR) if "sha256" in file else file
        for name, file in files.items()
        if LITTER.isdisjoint(name.split("/"))
    }


def matches(path: str, expected: dict[str, Any]) -> bool:
    """Whether a file is as `describe` once found it. Only a touched file is read again."""
    try:
        status = os.lstat(path)
    except FileNotFoundError, NotADirectoryError:
        return False
    if "sha256" not in expected:
        return not stat.S_ISREG(status.st_mode) and describe(path) == expected
    return (
        stat.S_ISREG(status.st_mode)
        and status.st_size == expected["size"]
        and not (status.st_mode ^ expected["mode"]) & stat.S_IXUSR
        and (status.st_mtime_ns == expected["mtime"] or file_digest(path) == expected["sha256"])
    )


class Store:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._folders: dict[Step, dict[str, str]] = {}
        self._snapshots: dict[str, Path] = {}
        self._read_logs: dict[str, ReadLog] = {}
        self.claimed: list[Path] = []

    def _entry(self, step: Step) -> Path:
        return self._home.store / f"{step.stem}-{step.key[:32]}"

    def _private(self, step: Step) -> Path:
        return self._home.work / f"{step.stem}-{step.lineage[:16]}"

    def result(self, step: Step) -> Path:
        return step.at or self._entry(step) / "files"

    def work(self, step: Step) -> Path:
        return self._private(step) / "work"

    def draft(self, step: Step) -> Path:
        """Where the result is put together."""
        return self._private(step) / "entry" / "files"

    def log(self, step: Step) -> Path:
        return self._home.logs / f"{self._private(step).name}.log"

    def place(self, step: Step, text: str) -> str:
        """`text` with the folders that its placeholders stand for while `step` runs."""
        if "\0" not in text:
            return text
        if not (folders := self._folders.get(step)):
            paths = {
                need.stem: self._snapshots.get(need.key) or self.result(need)
                for need in in_order(step.needs)
            }
            paths |= {"work": self.work(step), "out": self.draft(step)}
            folders = self._folders[step] = {name: str(path) for name, path in paths.items()}
        return PLACEHOLDER.sub(lambda found: folders[found[1]], text)

    @contextmanager
    def snapshots(self, steps: Iterable[Step]) -> Iterator[None]:
        """Make the placeholders of the users' trees that the steps need stand for snapshots."""
        with ExitStack() as held:
            held.callback(self._folders.clear)
            held.callback(self._snapshots.clear)
            for source in in_order(source for step in steps for source in step.editables):
                if source.editable:
                    copy = snapshot(self._home, source.stem, source.editable)
                    self._snapshots[source.key] = held.enter_context(copy)
            self._folders.clear()
            yield

    def with_users_paths(self, step: Step, text: str) -> str:
        """`text` with the user's own tree wherever it names the snapshot that `step` reads."""
        for source in step.editables:
            text = text.replace(str(self._snapshots[source.key]), str(source.at))
        return text

    def claim(self, path: Path) -> None:
        """Keep it from being pruned during this run, and mark it as recently used."""
        claim(self._home, path)
        self.claimed.append(path)
        with suppress(FileNotFoundError, PermissionError):
            os.utime(path)

    def use(self, step: Step) -> None:
        self.claim(self._private(step))  # Its log has the same name.
        self.claim(self._entry(step))

    def recorded(self, step: Step) -> Entry | None:
        """The step's entry as it was stored, whether or not it still holds."""
        try:
            record = json.loads(machine.read_bytes(self._entry(step) / RECORD))
        except FileNotFoundError, NotADirectoryError, ValueError:
            return None
        if record.get("format") != FORMAT or record.get("key") != step.key:
            return None
        return Entry(**{f.name: record[f.name] for f in fields(Entry) if f.name in record})

    def find(self, step: Step) -> Entry | None:
        """The step's entry, unless a file of it, or one that its build read, was changed."""
        entry = self.recorded(step)
        if not entry or differing(self._home, entry.reads):
            return None
        try:
            files = describe_all(self.result(step), self._digests(step))
        except OSError:
            return None
        return entry if files == entry.files or _essence(files) == _essence(entry.files) else None

    def keys(self, step: Step) -> list[str]:
        """Its key, and the one that it has where what is downloaded here is installed."""
        twins: dict[str, Step] = {}
        for need in in_order([step]):
            if need.as_installed and self.find(need):
                twins[need.key] = need.as_installed(self.result(need))
            elif any(inner.key in twins for inner in need.needs):
                needs = tuple(twins.get(inner.key, inner) for inner in need.needs)
                twins[need.key] = replace(need, needs=needs)
        return [step.key, *([twins[step.key].key] if step.key in twins else [])]

    def _digests(self, step: Step) -> Digests:
        return memory.cache_at(self._entry(step) / DIGESTS)

    def reads(self, step: Step) -> ReadLog:
        """What the step, which is being built, has read of the machine."""
        return self._read_logs[step.key]

    def prepare(self, step: Step) -> None:
        """Make an empty draft and log.

        The build folder keeps what an earlier run left, unless the machine has changed since.
        """
        log = self._read_logs[step.key] = ReadLog(self._home, step, self._private(step) / READS)
        if not log.resume():
            remove(self._private(step))
        remove(self.draft(step).parent)
        for folder in (self.work(step), self.draft(step), self._home.logs, self._home.store):
            folder.mkdir(parents=True, exist_ok=True)
        self.log(step).write_text("")
        log.add({})

    def commit(self, step: Step, notes: list[str]) -> Entry:
        files = describe_all(draft := self.draft(step), self._digests(step))
        for name, file in files.items():  # The caller's umask must leave no trace.
            if file.get("mode", 0o644) not in (0o644, 0o755):
                file["mode"] = 0o755 if file["mode"] & stat.S_IXUSR else 0o644
                (draft / name).chmod(file["mode"])
        reads = self.reads(step).found
        entry = Entry(
            step.name, step.abi, step.key, step.facts, step.shareable, notes, files, reads
        )
        write_json(draft.parent / RECORD, {"format": FORMAT, **vars(entry)})
        remove(self._entry(step))  # What is still there is damaged.
        draft.parent.rename(self._entry(step))
        return entry

    def tidy(self, step: Step) -> None:
        remove(self._private(step))
