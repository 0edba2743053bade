"""Keeps a build folder from making a result depend on earlier builds.

Only objects and precompiled headers outlive a build. All else is configured, generated and linked
again. Ninja judges objects by the times of the files that their compiler read. So those times are
made to follow the files' contents, and objects are deleted where Ninja cannot see a reason.
"""

import os
import re
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from ..engine.context import Context
from ..engine.files import file_digest, read_record, remove, walk, write_json
from .copies import NEEDS, SOURCES
from .graph import OURS, Graph
from .ninja import MANIFEST, RECORDS, dependencies

RECORD = f"{OURS}workspace.json"
PLAN = f"{OURS}plan-"
"""Begins the names of the files in which a mode keeps what it has worked out."""
TOOLCHAIN = "toolchain"
# What CMake keeps for itself differs from run to run. Of that, only its own PCH is ever included.
_BOOKKEEPING = re.compile(r"(?:^|/)CMakeFiles(?:$|/(?!.*cmake_pch\.h))|^CMakeCache.txt$|\.ninja$")


def clear(context: Context) -> None:
    """Remove what earlier builds left, but for objects and the copies of sources and results."""
    objects = set(read_record(context.work / RECORD).get("objects", ()))
    folders = {str(parent) for name in objects for parent in PurePosixPath(name).parents}

    def clear_below(folder: Path, prefix: str) -> None:
        for entry in list(os.scandir(folder)):
            name = prefix + entry.name
            if name in folders and entry.is_dir(follow_symlinks=False):
                clear_below(Path(entry), f"{name}/")
            elif name not in objects and not _is_lasting(name):
                remove(Path(entry))

    clear_below(context.work, "")


def _is_lasting(name: str) -> bool:
    return name in (SOURCES, NEEDS, TOOLCHAIN, *RECORDS) or name.startswith(OURS)


class Workspace:
    def __init__(self, context: Context, graph: Graph) -> None:
        self._context, self._graph = context, graph
        record = read_record(context.work / RECORD)
        self._since: int = record.get("since", time.time_ns())
        """No object is older."""
        self._objects: list[str] = record.get("objects", [])
        self._files: dict[str, tuple[str, int, int]] = record.get("files", {})
        """By name, each file's digest, the time that it was given, and its ctime."""
        self._stages: dict[str, list[str]] = record.get("stages", {})
        """The names that were there when each stage of compilations began."""
        self._has_history = bool(record) and (context.work / MANIFEST).exists()
        self.present: dict[str, str] = {}
        """By name, the digest of each file that a compiler could now include."""
        if not self._has_history or self._machine_has_changed():
            self._start_over()
        self._objects = [compilation.object for compilation in graph.compiles]

    @cached_property
    def _dependencies(self) -> dict[str, list[str]]:
        return dependencies(self._context) if self._has_history else {}

    @cached_property
    def _read(self) -> set[str]:
        return set().union(*self._dependencies.values())

    def _machine_has_changed(self) -> bool:
        """A package manager gives a new header an old time, which Ninja would trust."""
        outside = map(Path, _outside(self._read, self._context))
        return any(not path.exists() or path.stat().st_ctime_ns > self._since for path in outside)

    def _start_over(self) -> None:
        for path in (*map(self._context.work.joinpath, RECORDS), *self._plans()):
            remove(path)
        self._since, self._has_history = time.time_ns(), False
        self._dependencies, self._read = {}, set()

    def _plans(self) -> Iterable[Path]:
        return self._context.work.glob(f"{PLAN}*")

    def settle(self, stage: int) -> None:
        """Call it when the files that a stage of compilations needs are there."""
        graph, changed = self._graph, set()
        made = {*self._objects, *RECORDS}
        for link in graph.links:
            made.update((link.target, f"{link.target}.rsp", *link.aliases))
        made_in = {str(parent) for name in made for parent in PurePosixPath(name).parents}
        self.present = {}
        for name, entry in walk(self._context.work):
            is_ours = name.startswith((OURS, f"{TOOLCHAIN}/")) or _BOOKKEEPING.search(name)
            if is_ours or name in made or name in made_in:
                continue
            if entry.is_file(follow_symlinks=False):
                if self._retime(name, entry):
                    changed.add(name)
                self.present[name] = self._files[name][0]
            elif entry.is_symlink() and not name.startswith(f"{NEEDS}/"):
                # Another target makes it another file.
                self.present[f"{Path(entry).readlink()} <- /{name}"] = ""
        came_or_went = self.present.keys() ^ self._stages.get(str(stage), ())
        self._delete_objects_that_could_see(came_or_went | self._unread(changed))
        self._stages[str(stage)] = list(self.present)
        record = {"objects": self._objects, "files": self._files, "stages": self._stages}
        write_json(self._context.work / RECORD, {"since": self._since, **record}, locked=True)

    def _unread(self, names: set[str]) -> set[str]:
        """Those that no compiler has read, also not through a link to their folder."""
        work, wanted = self._context.work, {name.rpartition("/")[2] for name in names}
        namesakes = (path for path in self._read if path.rpartition("/")[2] in wanted)
        read = {os.path.realpath(work / path) for path in namesakes}
        return {name for name in names if f"{work}/{name}" not in read}

    def _retime(self, name: str, entry: os.DirEntry[str]) -> bool:
        """Give a file the time at which it got its content. Return whether that is new."""
        status = entry.stat()
        before, mtime, ctime = self._files.get(name, ("", 0, 0))
        if (status.st_mtime_ns, status.st_ctime_ns) == (mtime, ctime):
            return False
        content = file_digest(entry.path)
        if content == before:
            os.utime(entry, ns=(mtime, mtime))
        else:
            os.utime(entry)  # CMake's file(COPY) keeps the time of the original.
        status = os.lstat(entry)
        self._files[name] = (content, status.st_mtime_ns, status.st_ctime_ns)
        return content != before

    def _delete_objects_that_could_see(self, names: Collection[str]) -> None:
        """A file can hide another, answer __has_include, or be read by .incbin or for a flag.

        Each time, its name stands in a file that the compiler read, or is that of one.
        """
        if not names or not self._read:
            return
        words = {PurePosixPath(name).name for name in names}
        naming = re.compile(b"|".join(re.escape(os.fsencode(word)) for word in words))

        def could_name(path: str) -> bool:
            with suppress(OSError):
                is_namesake = not words.isdisjoint(PurePosixPath(path).parts)
                return is_namesake or bool(naming.search((self._context.work / path).read_bytes()))
            return False  # Ninja notices a file that has gone.

        flags = {
            flag for compiler in {c.compiler for c in self._graph.compiles} for flag in compiler
        }
        if naming.search(os.fsencode(" ".join(flags))):
            self._start_over()
        suspects = set(filter(could_name, self._read))
        for output, read in self._dependencies.items():
            if not suspects.isdisjoint(read):
                remove(self._context.work / output)


def outside_inputs(context: Context, graph: Graph) -> list[Path]:
    """The headers and libraries outside the home that a finished build has read."""
    names = set[str]().union(*dependencies(context).values())
    for edge in graph.manifest.needed_for(graph.targets):
        names.update(edge.read)
    return [path for path in map(Path, _outside(names, context)) if path.is_file()]


def _outside(names: Iterable[str], context: Context) -> list[str]:
    home = f"{context.shared.home.root}/"
    return sorted(name for name in names if name.startswith("/") and not name.startswith(home))
