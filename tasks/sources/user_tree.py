"""A folder that a user gives with --source."""

import hashlib
import heapq
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..engine import machine
from ..engine.files import DRAFT, EXPORT_RECORD, is_settled, read_record
from ..engine.home import Home
from ..engine.machine import CTIME, SIZE, Status
from ..engine.tree import Tree

MOST_HELD_FILES, MOST_HELD_BYTES = 32, 2**20


class UserTree(Tree):
    """All of its files, but for those that ndkiln wrote there itself."""

    passed_over = (FileNotFoundError,)

    def __init__(self, root: Path, home: Home, results: Collection[Path]) -> None:
        """`results` are the folders of --out, which may lie inside the tree."""
        super().__init__(root, home)
        self._results = results
        self._exported: dict[str, list[str]] = {}

    def _read(self, statuses: Mapping[str, Status]) -> dict[str, str]:
        """The files that changed last are held, since another program may be rewriting them."""
        for name in heapq.nlargest(MOST_HELD_FILES, statuses, key=lambda n: statuses[n][CTIME]):
            status = statuses[name]
            if not is_settled(status[CTIME]) and status[SIZE] <= MOST_HELD_BYTES:
                with suppress(FileNotFoundError):
                    self.held[name] = machine.read_bytes(self.root / name, MOST_HELD_BYTES)
        held = {name: hashlib.sha256(data).hexdigest() for name, data in self.held.items()}
        return held | super()._read({n: s for n, s in statuses.items() if n not in held})

    def _look(self) -> Iterator[tuple[str, dict[str, Status]]]:
        machine.recording.abandon()  # Asking again would take as long as planning does.
        self._exported = {}
        return super()._look()

    def _keep_as_links(self, prefix: str, links: set[str]) -> Iterator[str]:
        """Those that stay inside the tree. `#pragma once` knows a header by its inode."""
        for name in links:
            target = machine.resolve(self.root / prefix / name)
            if target.is_relative_to(self.root):
                self.links[prefix + name] = os.path.relpath(target, self.root / prefix)
                yield name

    def _hidden(self, prefix: str, files: Mapping[str, Status]) -> Iterable[str]:
        if prefix and EXPORT_RECORD in files and self._is_result(self.root / prefix):
            # Not planning: a run that reads a user's tree is never replayed.
            for name in read_record(self.root / prefix / EXPORT_RECORD):
                folder, slash, last = (prefix + name).rpartition("/")
                self._exported.setdefault(folder + slash, []).append(last)
        if prefix not in self._exported:
            return super()._hidden(prefix, files)
        drafts = (name for name in files if name.startswith(DRAFT))
        return [*super()._hidden(prefix, files), *self._exported[prefix], *drafts]

    def _is_result(self, folder: Path) -> bool:
        return any(map(machine.resolve(folder).is_relative_to, self._results))
