"""The files of the machine that a build turned out to read, such as a header that CMake found.

No key can hold them, so a result is stored with their digests, and counts only while they match.
"""

import os
import stat
import threading
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from . import machine, memory
from .files import digest, read_record, write_json
from .home import Home
from .machine import CTIME, MODE
from .step import Step, in_order

Reads = dict[str, str]
"""By absolute path: a digest, ABSENT or UNSURE."""
ABSENT = "absent"
UNSURE = "changed during the build"
"""No file matches it, so such a result is built again by the next run, and is never shared."""


def read_now(home: Home, paths: Iterable[str]) -> Reads:
    """The present digest of each path. That of a folder covers the names in it."""
    statuses = {path: machine.status(path) for path in paths}
    files = {path[1:]: s for path, s in statuses.items() if s and stat.S_ISREG(s[MODE])}
    digests = memory.cache("/", home).of_files(Path("/"), files, passed_over=(OSError,))
    reads = {path: digests.get(path[1:], ABSENT) for path in statuses}
    for path, status in statuses.items():
        if status and stat.S_ISDIR(status[MODE]):
            reads[path] = digest([inside.name for inside in machine.glob(Path(path), "*")])
    return reads


def differing(home: Home, reads: Mapping[str, str]) -> list[str]:
    """The paths that are not as they were read."""
    return [path for path, now in read_now(home, reads).items() if now != reads[path]]


class ReadLog:
    """What the builds in one build folder have read. It is kept there, for the next of them."""

    def __init__(self, home: Home, step: Step, file: Path) -> None:
        self._home, self._file = home, file
        self._steps = in_order([step])
        self._trees = [tree for step in self._steps for tree in step.watched.values()]
        self._start, self._lock = time.time_ns(), threading.Lock()
        self.found: Reads = {}

    @property
    def _stamps(self) -> list[str]:
        return [tree.stamp for tree in self._trees]

    def resume(self) -> bool:
        """Take over the log of earlier builds. Return whether what they left can be trusted."""
        before = read_record(self._file)
        if before.get("stamps") != self._stamps or differing(self._home, before["reads"]):
            return False
        self.found = before["reads"]
        return True

    def add(self, reads: Mapping[str, str]) -> None:
        """A file that is seen in two states has changed in between."""
        with self._lock:
            for path, seen in reads.items():
                if self.found.setdefault(path, seen) != seen:
                    self.found[path] = UNSURE
            write_json(self._file, {"stamps": self._stamps, "reads": self.found})

    def add_paths(self, paths: Iterable[Path]) -> None:
        """Add files that this build has read, but for those that the key covers."""
        provided = (s.at for s in self._steps if s.at and not s.editable and not s.installed)
        roots = [*provided, *self._home.folders, *(r for tree in self._trees for r in tree.roots)]
        covered = tuple(f"{os.path.normpath(root)}/" for root in roots)
        outside = (path for path in paths if not f"{os.path.normpath(path)}/".startswith(covered))
        reads = read_now(self._home, map(str, outside))
        for path in reads:
            if (status := machine.status(path)) and status[CTIME] >= self._start:
                reads[path] = UNSURE
        self.add(reads)

    def finish(self) -> list[str]:
        """Look again at what the key covers. Return all that changed during the build."""
        changed = (tree for tree in self._trees if not tree.unchanged())
        self.add({str(tree.roots[0]): UNSURE for tree in changed})
        return [path for path, seen in self.found.items() if seen == UNSURE]
