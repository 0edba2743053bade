"""Digests of values, files and trees, and writes that never leave half a file."""

import hashlib
import json
import marshal
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor

from . import machine
from .errors import BadRequest
from .machine import CTIME, SIZE, Status, signature

MAX_TEXT_BYTES = 2**20
LARGE_BYTES = 2**18
SETTLED_NS = 2_000_000_000
DRAFT = ".draft-"
EXPORT_RECORD = ".ndkiln.json"
"""Lists what ndkiln wrote in a folder of out/."""
LITTER = frozenset({"__pycache__", ".DS_Store"})
"""What Python and the Finder leave in the folders that they only read."""


def is_settled(changed_ns: int) -> bool:
    """Whether a file's status would show another change. File systems round their timestamps."""
    return time.time_ns() - changed_ns > SETTLED_NS


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def chunks(path: str | Path, limit: int = sys.maxsize) -> Iterator[bytes]:
    """The bytes of a file, up to the limit."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        while limit and (chunk := file.read(min(limit, 2**17))):
            limit -= len(chunk)
            yield chunk


def file_digest(path: str | Path, limit: int = sys.maxsize) -> str:
    sha256 = hashlib.sha256()  # hashlib.file_digest clears a large buffer for every small file.
    for chunk in chunks(path, limit):
        sha256.update(chunk)
    return sha256.hexdigest()


def user_path(text: str) -> Path:
    """A path as typed. As in a shell, ~ is a home folder, and an unknown ~name stays as it is."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's raises for an unknown name


def read_text(path: Path, what: str) -> str:
    """A small file that a user wrote."""
    machine.status(path)
    try:
        if path.exists() and not path.is_file():  # A device or a pipe may never end.
            raise BadRequest(f"Cannot read the {what} {path}: it is not an ordinary file.")
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise BadRequest(f"The {what} {path} is larger than the limit of 1 MiB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadRequest(f"Cannot read the {what} {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise BadRequest(f"The {what} {path} is not UTF-8. Save it as UTF-8.") from error


def is_inside(name: str) -> bool:
    """Whether a relative name stays below its folder, if links are left aside."""
    return not name.startswith("/") and ".." not in name.split("/")


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, locked: bool = False) -> Iterator[Path]:
    """Yield a free name beside `path`, and rename what was made there to `path` on success.

    Under a lock it is always the same name, so that what a killed run left there is removed.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    unique = digest(path.name) if locked else os.urandom(16).hex()
    draft = path.with_name(DRAFT + unique[:32])
    if locked:
        remove(draft)
    try:
        yield draft
        draft.replace(path)
    finally:
        remove(draft)


def write_script(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.fsencode(f"#!/bin/sh\n{text}\n"))
    path.chmod(0o755)


def write_json(path: Path, value: object, locked: bool = False) -> None:
    with replacing(path, locked) as draft:
        draft.write_text(json.dumps(value))


def read_record(path: Path) -> Any:
    """What `write_json` stored, or an empty mapping if it is absent or damaged."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError, NotADirectoryError, ValueError:
        return {}


def write_cache(path: Path, value: dict[str, Any]) -> None:
    """Store what can be worked out again. marshal is several times faster than JSON."""
    with replacing(path) as draft:
        draft.write_bytes(marshal.dumps(value))


def read_cache(path: Path) -> dict[str, Any]:
    """What `write_cache` stored, or an empty mapping if it is absent or damaged."""
    with suppress(OSError, EOFError, ValueError, TypeError):
        return dict(marshal.loads(path.read_bytes()))
    return {}


def walk(root: str | Path, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each file, link and empty folder below `root`, with its relative name."""
    with os.scandir(root) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.is_dir(follow_symlinks=False):
                inside = list(walk(entry.path, f"{prefix}{entry.name}/"))
                yield from inside or [(prefix + entry.name, entry)]
            else:
                yield prefix + entry.name, entry


class Digests:
    """Digests and other facts of files, remembered for as long as their status is the same."""

    def __init__(self, memory: Path) -> None:
        self._memory = memory
        self._known: dict[str, tuple[object, Any]] = read_cache(memory)
        self._changed = False

    def get[T](self, name: str, state: object, changed_ns: int, compute: Callable[[], T]) -> T:
        """What `compute` gives in this state of its files, which last changed at that time."""
        known = self._known.get(name)
        if known and known[0] == state:
            value: T = known[1]
            return value
        can_keep = is_settled(changed_ns)
        value = compute()
        if can_keep:
            self._known[name] = state, value
            self._changed = True
        return value

    def of_file(self, path: str) -> str:
        return self._of(path, path, signature(os.stat(path)))  # noqa: PTH116

    def of_files(
        self,
        root: Path,
        statuses: Mapping[str, Status],
        passed_over: tuple[type[OSError], ...] = (),
    ) -> dict[str, str]:
        """The digests of files below `root`, but for those that give one of these errors."""
        digests, unknown = {}, []
        for name, status in statuses.items():
            if (known := self._known.get(name)) and known[0] == status:
                digests[name] = known[1]
            else:
                unknown.append(name)

        def read(name: str) -> None:
            with suppress(*passed_over):
                digests[name] = self._of(name, os.path.join(root, name), statuses[name])  # noqa: PTH118

        if unknown:
            # Hashing frees the interpreter, which pays for threads only with large files.
            large = {name for name in unknown if statuses[name][SIZE] > LARGE_BYTES}
            with ThreadPoolExecutor(2) as pool:
                started = pool.map(read, sorted(large, key=statuses.__getitem__, reverse=True))
                for name in (name for name in unknown if name not in large):
                    read(name)
                list(started)
        return digests

    def _of(self, name: str, path: str, status: Status) -> str:
        return self.get(name, status, status[CTIME], lambda: file_digest(path, status[SIZE]))

    def save(self) -> None:
        if self._changed:
            self._changed = False
            write_cache(self._memory, dict(self._known))
