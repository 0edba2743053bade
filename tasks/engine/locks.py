"""Locks between processes. The system releases them when their holder dies."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
lazy import fcntl  # Windows has none, and must get as far as being told so.

from .home import Home
from .ownership import item_name, mark_as_own


def try_lock(file: int) -> bool:
    """It lasts until it is unlocked, or until all who have the file have closed it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def unlock(file: int) -> None:
    fcntl.flock(file, fcntl.LOCK_UN)


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Make a folder, and exclude all others who lock it, whichever home they use."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def claim(home: Home, path: Path) -> None:
    """Keep `cache.prune` off a file or folder for as long as this process lives.

    If nothing is there yet, what appears there is recorded as ndkiln's own.
    """

    fcntl.lockf(_claims(home), fcntl.LOCK_SH, 1, _byte(path))
    if path.is_relative_to(home.root) and not os.path.lexists(path):
        mark_as_own(home, path)


@contextmanager
def unclaimed(home: Home, path: Path) -> Iterator[bool]:
    """Whether no other process has claimed it. If so, one that tries waits until the end."""
    try:
        fcntl.lockf(_claims(home), fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _byte(path))
    except BlockingIOError, PermissionError:
        yield False
        return
    try:
        yield True
    finally:
        fcntl.lockf(_claims(home), fcntl.LOCK_UN, 1, _byte(path))


@cache
def _claims(home: Home) -> int:
    """One byte of this file stands for each name, so any number of claims takes one descriptor."""
    home.state.mkdir(parents=True, exist_ok=True)
    return os.open(home.state / "claims", os.O_RDWR | os.O_CREAT, 0o666)


def _byte(path: Path) -> int:
    return zlib.crc32(os.fsencode(item_name(path)))
