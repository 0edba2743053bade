"""Unpacks zip and tar archives, with links and modes, and never outside the target folder."""

import os
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..engine.errors import Failed
from ..engine.files import is_inside
from .members import DAMAGE, Member, is_zip, members

MAX_BYTES = 16 * 2**30
MAX_ENTRIES = 500_000
MAX_RATIO, ANY_RATIO_BYTES = 200, 2**28
"""Source code shrinks about tenfold. Only a small archive may expand more than this."""
MAX_READERS = 4
CLASHES = (FileExistsError, FileNotFoundError, IsADirectoryError, NotADirectoryError)


def unpack(archive: Path, folder: Path, progress: Callable[[int], None], jobs: int = 1) -> Path:
    """Unpack into the new `folder`. Return the archive's single top folder, or else `folder`."""
    folder.mkdir()
    with archive.open("rb") as file:
        readers = min(jobs, MAX_READERS) if is_zip(file) else 1
    work = _Unpacking(archive, folder, progress)
    try:
        with ThreadPoolExecutor(readers) as pool:
            list(pool.map(work.read, range(readers)))
        _link(work.links, folder)
        match list(folder.iterdir()):
            case [top] if top.is_dir() and not top.is_symlink():
                folder = top
        _check_links(work.links, folder)
    except (*DAMAGE, *CLASHES, Failed) as error:
        raise Failed(f"Cannot unpack {archive}: {error}.") from error
    return folder


class _Unpacking:
    """Each reader goes through the whole archive, and takes the names that it reaches first."""

    def __init__(self, archive: Path, folder: Path, progress: Callable[[int], None]) -> None:
        self._archive, self._folder, self._progress = archive, folder, progress
        self.links: list[tuple[Path, str]] = []
        self._readers: dict[str, int] = {}
        self._made: set[Path] = set()
        self._size = self._count = 0
        self._limit = min(MAX_BYTES, max(ANY_RATIO_BYTES, MAX_RATIO * archive.stat().st_size))
        self._lock, self._has_failed = threading.Lock(), False

    def read(self, reader: int) -> None:
        def is_mine(name: str) -> bool:
            # One reader has all that could be the same file, so that the last of them stays.
            first = self._readers.setdefault(os.path.normpath(name).casefold(), reader)
            return first == reader and not self._has_failed

        try:
            with self._archive.open("rb") as file:
                for member in members(file, is_mine):
                    self._count_in(member)
                    self._write(member, _inside(self._folder, member.name))
        except BaseException:
            self._has_failed = True
            raise

    def _count_in(self, member: Member) -> None:
        with self._lock:
            self._size, self._count = self._size + member.size, self._count + 1
            if self._size > self._limit or self._count > MAX_ENTRIES:
                raise Failed(
                    f"it is past the limit of {self._limit:,} bytes or {MAX_ENTRIES:,} entries"
                )
            self._progress(self._size)

    def _write(self, member: Member, path: Path) -> None:
        if (parent := path if member.kind == "folder" else path.parent) not in self._made:
            parent.mkdir(parents=True, exist_ok=True)
            self._made.add(parent)
        if member.data:
            with path.open("wb", buffering=2**12) as file:
                shutil.copyfileobj(member.data, file, 2**18)
                # The owner can always read and write, nobody else can write, and set-id bits go.
                os.fchmod(file.fileno(), (member.mode & 0o755 or 0o644) | 0o600)
        elif member.kind == "symlink":
            self.links.append((path, member.link))
        elif member.kind == "hardlink":
            self._count_in(Member("", "file", 0, _inside(self._folder, member.link).stat().st_size))
            shutil.copy(_inside(self._folder, member.link), path)
        elif member.kind == "special":
            raise Failed(f"{member.name!r} is a device or a pipe")


def _inside(folder: Path, name: str) -> Path:
    if not is_inside(name):
        raise Failed(f"{name!r} leads outside the archive's folder")
    return folder / name


def _link(links: list[tuple[Path, str]], folder: Path) -> None:
    """Links come last, and after all of their folders, so nothing is written through one."""
    for path, target in links:
        if path.is_symlink() or path.exists():
            raise Failed(f"{str(path.relative_to(folder))!r} is both a link and something else")
        path.symlink_to(target)


def _check_links(links: list[tuple[Path, str]], folder: Path) -> None:
    root = folder.resolve()
    for path, target in links:
        if not Path(os.path.realpath(path)).is_relative_to(root):
            raise Failed(f"the link {path.name!r} to {target!r} leads outside the archive's folder")
