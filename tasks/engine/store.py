"""Finished steps, by key. An entry appears by one rename, so it is whole or absent.

An entry is a folder with the result in `files/` and its record in `entry.json`.
"""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from .files import file_digest, looked_at, read_record, remove, walk, write_json
from .home import Home
from .locks import claim
from .step import PLACEHOLDER, Step, in_order

FORMAT = 1
RECORD = "entry.json"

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


def describe(path: str) -> dict[str, Any]:
    status = os.lstat(path)
    if stat.S_ISDIR(status.st_mode):
        return {"folder": True}
    if stat.S_ISLNK(status.st_mode):
        return {"link": str(Path(path).readlink())}
    return {
        "sha256": file_digest(path),
        "size": status.st_size,
        "mtime": status.st_mtime_ns,
        "mode": stat.S_IMODE(status.st_mode),
    }


def describe_all(folder: Path) -> Listing:
    """Hashing frees the interpreter, which pays for threads only with large files."""
    paths = dict(walk(folder))
    large = (name for name, e in paths.items() if e.stat(follow_symlinks=False).st_size > 2**18)
    with ThreadPoolExecutor(2) as pool:
        started = {name: pool.submit(describe, paths[name].path) for name in large}
        small = {name: describe(e.path) for name, e in paths.items() if name not in started}
    return {name: small.get(name) or started[name].result() for name in paths}


def matches(path: str, expected: dict[str, Any]) -> bool:
    """Whether a file is as `describe` once found it. Only a touched file is read again."""
    looked_at(path)
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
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
            paths = {need.stem: self.result(need) for need in in_order(step.needs)}
            paths |= {"work": self.work(step), "out": self.draft(step)}
            folders = self._folders[step] = {name: str(path) for name, path in paths.items()}
        return PLACEHOLDER.sub(lambda found: folders[found[1]], text)

    def claim(self, path: Path) -> None:
        """Keep it from being pruned during this run, and mark it as recently used."""
        claim(self._home, path)
        with suppress(FileNotFoundError, PermissionError):
            os.utime(path)

    def use(self, step: Step) -> None:
        self.claim(self._private(step))  # Its log has the same name.
        self.claim(self._entry(step))
        if step.editable:
            step.editable.remember()

    def find(self, step: Step) -> Entry | None:
        """The step's entry, if it is there and no file of it was changed."""
        record = read_record(self._entry(step) / RECORD)
        if record.get("format") != FORMAT or record.get("key") != step.key:
            return None
        entry = Entry(**{field.name: record[field.name] for field in fields(Entry)})
        root = self.result(step)
        intact = all(matches(f"{root}/{name}", file) for name, file in entry.files.items())
        return entry if intact else None

    def prepare(self, step: Step) -> None:
        """Make an empty draft and log. The build folder keeps what an earlier run left."""
        remove(self.draft(step).parent)
        for folder in (self.work(step), self.draft(step), self._home.logs, self._home.store):
            folder.mkdir(parents=True, exist_ok=True)
        self.log(step).write_text("")

    def commit(self, step: Step, notes: list[str]) -> Entry:
        files = describe_all(draft := self.draft(step))
        for name, file in files.items():  # The caller's umask must leave no trace.
            if file.get("mode", 0o644) not in (0o644, 0o755):
                file["mode"] = 0o755 if file["mode"] & stat.S_IXUSR else 0o644
                (draft / name).chmod(file["mode"])
        entry = Entry(step.name, step.abi, step.key, step.facts, step.shareable, notes, files)
        write_json(draft.parent / RECORD, {"format": FORMAT, **vars(entry)})
        remove(self._entry(step))  # What is still there is damaged.
        draft.parent.rename(self._entry(step))
        return entry

    def tidy(self, step: Step) -> None:
        remove(self._private(step))
