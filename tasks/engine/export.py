"""out/ as a view of the store: copies, so that editing one cannot spoil the store.

Each folder has a record of the files that ndkiln put there, with the status that each then had.
"""

import os
import shutil
import stat
import time
from collections.abc import Iterable, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import BadRequest
from .files import (
    file_digest,
    is_inside,
    read_record,
    replacing,
    walk,
    write_json,
)
from .locks import locked_folder
from .machine import signature
from .store import Listing

RECORD = ".ndkiln.json"
CLOCK_TICK_SECONDS = 0.01
"""The longest that a kernel gives files the same time."""


def export(source: Path, files: Listing, folder: Path) -> None:
    """Make `folder` show `files`. Files that ndkiln did not put there are never touched.

    The caller has resolved --out, so any link on the way to `folder` lies inside it.
    """
    refuse_links(folder)
    with locked_folder(folder):
        _View(folder).show(source, files)


def refuse_links(path: Path) -> None:
    """Raise if the path or a folder on it is a link, so that a write would land elsewhere."""
    if link := next(filter(Path.is_symlink, (path, *path.parents)), None):
        raise _in_the_way(link)


def _in_the_way(path: Path) -> BadRequest:
    if path.is_symlink():
        return BadRequest(f"{path} is in the way: ndkiln writes through no link. Remove the link.")
    return BadRequest(
        f"{path} is in the way, and ndkiln did not write it. Move it, or choose another --out."
    )


class _View:
    """One folder in out/, while its lock is held."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ours: Listing = read_record(folder / RECORD)
        self._recorded_ns = (folder / RECORD).stat().st_mtime_ns if self._ours else 0
        self._statuses: dict[str, list[int]] = {}
        """Of the files that this export has read or written."""
        self._blockers: dict[str, str | None] = {"": None}

    def show(self, source: Path, files: Listing) -> None:
        ours = self._ours
        stale = {name: file for name, file in files.items() if not self._has(name, file)}
        dropped = ours.keys() - files.keys()
        obsolete = {name for name in dropped if is_inside(name) and self._has(name, ours[name])}
        for name in stale:
            self._require_room(name, obsolete)
        # A file of the user's that has the right content stays the user's.
        own = {name: file for name, file in files.items() if name in ours or name in stale}
        if stale or dropped:
            self._remove(obsolete, wanted=files.keys() - stale.keys())
            # Claim the new names first, so that an interrupted export can be continued.
            claimed = {name: ours.get(name, file) for name, file in own.items()}
            write_json(self._folder / RECORD, _without_statuses(claimed), locked=True)
            for name, file in stale.items():
                self._write(source, name, file)
            self._record(own)
        elif self._statuses.keys() & own.keys():
            with suppress(OSError):  # In a read-only folder, the next run reads the files again.
                self._record(own)

    def _has(self, name: str, file: dict[str, Any]) -> bool:
        """Whether the folder has that file. It is read only if its status has changed."""
        path = f"{self._folder}/{name}"
        if self._blocker(name.rpartition("/")[0]):
            return False
        try:
            status = os.lstat(path)
        except FileNotFoundError:
            return False
        if "folder" in file:
            return stat.S_ISDIR(status.st_mode)
        if "link" in file:
            return stat.S_ISLNK(status.st_mode) and Path(path).readlink() == Path(file["link"])
        if not stat.S_ISREG(status.st_mode) or status.st_size != file["size"]:
            return False
        if (status.st_mode ^ file["mode"]) & stat.S_IXUSR:
            return False
        known, now = self._ours.get(name, {}), [*signature(status)]
        # A file that is as young as the record could have changed since, and kept its status.
        if known.get("status") == now and status.st_ctime_ns < self._recorded_ns:
            return bool(known["sha256"] == file["sha256"])
        self._statuses[name] = now
        return bool(file_digest(path) == file["sha256"])

    def _blocker(self, folder: str) -> str | None:
        """The first link or file on the way to a subfolder, or that is in its place."""
        if folder not in self._blockers:
            blocker, path = self._blocker(folder.rpartition("/")[0]), self._folder / folder
            if not blocker and os.path.lexists(path) and not _is_folder(path):
                blocker = folder
            self._blockers[folder] = blocker
        return self._blockers[folder]

    def _require_room(self, name: str, obsolete: Set[str]) -> None:
        """Raise if writing a file would cost, or pass through, something of the user's."""
        path = self._folder / name
        if blocker := self._blocker(name.rpartition("/")[0]):
            if blocker not in obsolete:
                raise _in_the_way(self._folder / blocker)
        elif _is_folder(path):
            if any(inner not in obsolete for inner, _ in walk(path, f"{name}/")):
                raise _in_the_way(path)
        elif name not in self._ours and os.path.lexists(path):
            raise _in_the_way(path)

    def _remove(self, names: Iterable[str], wanted: Set[str]) -> None:
        """Remove files, and the folders that this leaves empty, unless they are wanted."""
        for name in names:
            if "folder" not in self._ours[name]:
                (self._folder / name).unlink()
            for parent in (Path(name), *Path(name).parents[:-1]):
                if str(parent) not in wanted:
                    with suppress(OSError):  # It is gone, or still holds something.
                        (self._folder / parent).rmdir()

    def _write(self, source: Path, name: str, file: dict[str, Any]) -> None:
        path = self._folder / name
        if "folder" in file:
            path.unlink(missing_ok=True)
            path.mkdir(parents=True)
            return
        if _is_folder(path):
            path.rmdir()
        with replacing(path, locked=True) as draft:
            shutil.copy2(source / name, draft, follow_symlinks=False)
        self._statuses[name] = [*signature(path.lstat())]

    def _record(self, files: Listing) -> None:
        record = {}
        for name, file in files.items():
            status = self._statuses.get(name) or self._ours.get(name, {}).get("status")
            record[name] = file | {"status": status} if "sha256" in file else file
        time.sleep(CLOCK_TICK_SECONDS)  # So that the record is younger than every file.
        write_json(self._folder / RECORD, record, locked=True)


def _without_statuses(files: Listing) -> Listing:
    return {name: file | {"status": None} for name, file in files.items()}


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
