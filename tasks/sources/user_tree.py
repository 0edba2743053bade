"""The content of a folder that a user gives with --source."""

import hashlib
import marshal
import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..engine.files import SETTLED_NS, Digests, digest, read_record, signature, write_json
from ..engine.home import Home

Folder = tuple[str, dict[str, os.stat_result]]
"""The start of its files' names within the tree, and each one's status."""


@dataclass(frozen=True)
class UserTree:
    folder: Path
    home: Home
    ignored: Collection[Path]

    @cached_property
    def _memory(self) -> Path:
        return self.home.state / "digests" / digest(str(self.folder))[:32]

    @cached_property
    def _digests(self) -> Digests:
        return Digests(self._memory)

    @cached_property
    def _full_look(self) -> tuple[int, list[Folder]]:
        return time.time_ns(), list(self._look())

    @cached_property
    def files(self) -> dict[str, object]:
        """By name, each file's digest and execute bit."""
        return self._contents(self._full_look[1])

    @cached_property
    def digest(self) -> str:
        known = read_record(self._memory.with_suffix(".whole"))
        # This look keeps no status, which makes it a quarter faster.
        return str((known and known.get(_signature(self._look()))) or digest(self.files))

    def unchanged(self) -> bool:
        return digest(self._contents(self._look())) == self.digest

    def remember(self) -> None:
        if "files" in vars(self):
            when, folders = self._full_look
            self._digests.save()
            statuses = (status for _, found in folders for status in found.values())
            if all(when - status.st_ctime_ns > SETTLED_NS for status in statuses):
                whole = {_signature(folders): digest(self.files)}
                write_json(self._memory.with_suffix(".whole"), whole)

    def _contents(self, folders: Iterable[Folder]) -> dict[str, object]:
        read, root = self._digests.of_file, self.folder
        return {
            prefix + name: [read(f"{root}/{prefix}{name}", s), bool(s.st_mode & stat.S_IXUSR)]
            for prefix, statuses in folders
            for name, s in statuses.items()
        }

    def _look(self) -> Iterator[Folder]:
        """Links count as what they point to."""
        skip = set(map(str, self.ignored))
        waiting: list[tuple[str, str, tuple[int, ...]]] = [(str(self.folder), "", ())]
        for path, prefix, above in waiting:
            found = {}
            folder = os.open(path, os.O_RDONLY)  # From here the system resolves only one name.
            try:
                for entry in list(os.scandir(folder)):
                    if (name := entry.name) == ".git":
                        continue
                    if entry.is_file():
                        found[name] = entry.stat()
                    elif entry.is_dir() and (inner := f"{path}/{name}") not in skip:  # noqa: SIM102
                        if (inode := entry.stat().st_ino) not in above:
                            waiting.append((inner, f"{prefix}{name}/", (*above, inode)))
            finally:
                os.close(folder)
            yield prefix, found


def _signature(folders: Iterable[Folder]) -> str:
    whole = hashlib.sha256()
    for prefix, statuses in folders:
        told = (prefix, "\0".join(statuses), list(map(signature, statuses.values())))
        whole.update(marshal.dumps(told, 2))
    return whole.hexdigest()
