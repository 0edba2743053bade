"""The content of a folder that a user gives with --source."""

import hashlib
import marshal
import os
import stat
import time
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..engine.files import SETTLED_NS, Digests, digest, read_record, signature, write_json
from ..engine.home import Home

Statuses = dict[str, os.stat_result]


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
    def _first_look(self) -> tuple[int, Statuses]:
        return time.time_ns(), self._look()

    @cached_property
    def _signature(self) -> str:
        statuses = self._first_look[1]
        told = ("\0".join(statuses), list(map(signature, statuses.values())))
        return hashlib.sha256(marshal.dumps(told, 2)).hexdigest()

    @cached_property
    def files(self) -> dict[str, object]:
        """By name, each file's digest and execute bit."""
        return self._contents(self._first_look[1])

    @cached_property
    def digest(self) -> str:
        known = read_record(self._memory.with_suffix(".whole"))
        return str(known.get(self._signature) or digest(self.files))

    def unchanged(self) -> bool:
        return digest(self._contents(self._look())) == self.digest

    def remember(self) -> None:
        when, statuses = self._first_look
        if "files" in vars(self):
            self._digests.save()
            if all(when - status.st_ctime_ns > SETTLED_NS for status in statuses.values()):
                write_json(self._memory.with_suffix(".whole"), {self._signature: self.digest})

    def _contents(self, statuses: Statuses) -> dict[str, object]:
        read, root = self._digests.of_file, self.folder
        return {
            name: [read(f"{root}/{name}", status), bool(status.st_mode & stat.S_IXUSR)]
            for name, status in statuses.items()
        }

    def _look(self) -> Statuses:
        """Links count as what they point to."""
        found: Statuses = {}
        skip = set(map(str, self.ignored))

        def visit(path: str, prefix: str, above: tuple[int, ...]) -> None:
            folder = os.open(path, os.O_RDONLY)  # From here the system resolves only one name.
            try:
                for entry in list(os.scandir(folder)):
                    if (name := entry.name) == ".git":
                        continue
                    if entry.is_file():
                        found[prefix + name] = entry.stat()
                    elif entry.is_dir() and (inner := f"{path}/{name}") not in skip:  # noqa: SIM102
                        if (inode := entry.stat().st_ino) not in above:
                            visit(inner, f"{prefix}{name}/", (*above, inode))
            finally:
                os.close(folder)

        visit(str(self.folder), "", ())
        return found
