"""Digests of values, files and trees, and writes that never leave half a file."""

import hashlib
import json
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Any

from .errors import BadRequest

MAX_TEXT_BYTES = 2**20
# File systems round their timestamps. A file this young could change again and keep its own.
SETTLED_NS = 2_000_000_000
signature = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")
"""Of a status. It changes whenever the file does, if the file had settled."""
LOOKED_AT, NAMED = "ndkiln.looked_at", "ndkiln.named"


def looked_at(path: str | Path) -> None:
    """Report that a run rests on the status of a file which it does not open. See cli/replay.py."""
    sys.audit(LOOKED_AT, path)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: str | Path) -> str:
    sha256 = hashlib.sha256()  # hashlib.file_digest clears a large buffer for every small file.
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        while chunk := file.read(2**17):
            sha256.update(chunk)
    return sha256.hexdigest()


def user_path(text: str) -> Path:
    """A path as typed. As in a shell, ~ is a home folder, and an unknown ~name stays as it is."""
    sys.audit(NAMED, path := os.path.expanduser(text))  # noqa: PTH111 - it may be a link
    return Path(path)


def read_text(path: Path, what: str) -> str:
    """A small file that a user wrote."""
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
    draft = path.with_name(f".draft-{unique[:32]}")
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
    except (FileNotFoundError, NotADirectoryError, ValueError):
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
    """File digests, remembered for as long as the file's status is the same."""

    def __init__(self, memory: Path) -> None:
        self._memory = memory
        self._known: dict[str, list[Any]] = read_record(memory)
        self._changed = False

    def of_file(self, path: str, status: os.stat_result | None = None) -> str:
        status = status or os.stat(path)  # noqa: PTH116 - called for every header of every unit
        known, now = self._known.get(path), [*signature(status)]
        if known and known[0] == now:
            return str(known[1])
        is_settled = time.time_ns() - status.st_ctime_ns > SETTLED_NS
        value = file_digest(path)
        if is_settled:
            self._known[path] = [now, value]
            self._changed = True
        return value

    def save(self) -> None:
        if self._changed:
            write_json(self._memory, dict(self._known))
