"""Keeps a build folder from making a result depend on earlier builds.

Only objects and precompiled headers outlive a build. All else is configured, generated and linked
again. Ninja judges objects by the times of the files that their compiler read. So those times are
made to follow the files' contents, and objects are deleted where Ninja cannot see a reason.
"""

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..engine.context import Context
from ..engine.files import file_digest, read_record, remove, replacing, walk, write_json
from .copies import NEEDS, SOURCES
from .graph import CXX_SUFFIXES, HEADERS, OURS, Graph
from .ninja import LOG, MANIFEST, RECORDS, dependencies

RECORD = f"{OURS}workspace.json"
PLAN = f"{OURS}plan-"
"""Begins the names of the files in which a mode keeps what it has worked out."""
TOOLCHAIN = "toolchain"
# What CMake keeps for itself differs from run to run. Of that, only its own PCH is ever included.
_BOOKKEEPING = re.compile(r"(?:^|/)CMakeFiles(?:$|/(?!.*cmake_pch\.h))|^CMakeCache.txt$|\.ninja$")
_EMBEDS = re.compile(rb'\.(?:incbin|include)[ \t]+\\?"')
_CODE_SUFFIXES = (*HEADERS, *CXX_SUFFIXES, ".c", ".s", ".S", ".asm")
# With these a compiler writes more files than the object, and those would not be kept.
_SIDE_FILES = ("-gsplit-dwarf", "--coverage", "-ftest-coverage", "-fstack-usage", "-save-temps")


class Seen(NamedTuple):
    """A file of the build folder, as the latest build left it."""

    digest: str = ""
    mtime: int = 0
    """When it got that content."""
    ctime: int = 0
    embeds: bool = False
    """It has the assembler read other files, which no depfile lists."""


def clear(context: Context) -> None:
    """Remove what earlier builds left, but for objects and the copies of sources and results."""
    kept = {TOOLCHAIN, *RECORDS, *read_record(context.work / RECORD).get("objects", ())}
    for need in context.step.needs:
        kept |= {f"{SOURCES}/{need.source}", f"{NEEDS}/{need.stem}"}
    folders = {str(parent) for name in kept for parent in PurePosixPath(name).parents}

    def clear_below(folder: Path, prefix: str) -> None:
        for entry in list(os.scandir(folder)):
            name = prefix + entry.name
            if name in kept or name.startswith(OURS):
                continue
            if name in folders and entry.is_dir(follow_symlinks=False):
                clear_below(Path(entry), f"{name}/")
            else:
                remove(Path(entry))

    clear_below(context.work, "")


class Workspace:
    def __init__(self, context: Context, graph: Graph, stage_count: int) -> None:
        self._context, self._graph, self._stage_count = context, graph, stage_count
        record = read_record(context.work / RECORD)
        self._since: int = record.get("since", time.time_ns())
        """No object is older."""
        self._files = {name: Seen(*seen) for name, seen in record.get("files", {}).items()}
        self._stages: dict[str, list[str]] = record.get("stages", {})
        """The names that were there when each stage of compilations began."""
        self._objects = {compilation.object for compilation in graph.compiles}
        self.present: dict[str, str] = {}
        """By name, the digest of each file that a compiler could now include."""
        self.embedding: set[str] = set()
        """Those of them that have the assembler read other files."""
        same_stages = record.get("stage count") == stage_count
        self._has_history = same_stages and (context.work / MANIFEST).exists()
        if not self._has_history or self._machine_has_changed():
            self._start_over()
        self._forget_all_but_compilations()

    def _is_compiled(self, output: str) -> bool:
        return output in self._objects or output.startswith(OURS)

    def _forget_all_but_compilations(self) -> None:
        """Ninja runs a command that its log lacks, even if a file has the name of its output."""
        if (log := self._context.work / LOG).exists():
            title, *lines = os.fsdecode(log.read_bytes()).split("\n")
            entries = (line.split("\t") for line in lines)
            kept = ("\t".join(e) for e in entries if len(e) == 5 and self._is_compiled(e[3]))
            with replacing(log, locked=True) as draft:
                draft.write_bytes(os.fsencode("\n".join([title, *kept, ""])))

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
        work = self._context.work
        for path in (*map(work.joinpath, RECORDS), *work.glob(f"{PLAN}*")):
            remove(path)
        self._since, self._has_history = time.time_ns(), False
        self._dependencies, self._read = {}, set()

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
                self.present[name] = self._files[name].digest
                if self._files[name].embeds:
                    self.embedding.add(name)
            elif entry.is_symlink() and not re.fullmatch(f"{NEEDS}/[^/]*", name):
                # Another target makes it another file.
                self.present[f"{Path(entry).readlink()} <- /{name}"] = ""
        came_or_went = self.present.keys() ^ self._stages.get(str(stage), ())
        # Ninja itself sees a change to a file that a compiler has read.
        unread = changed - self._read_as(changed).keys()
        suspects = self._naming(came_or_went | unread)
        if stage == 0:
            suspects.update(*self._read_as(self.embedding).values())
        for output, read in self._dependencies.items():
            if self._is_compiled(output) and not suspects.isdisjoint(read):
                remove(self._context.work / output)
        self._stages[str(stage)] = list(self.present)
        self._save()

    def _save(self) -> None:
        lasting = (
            compilation.object
            for compilation in self._graph.compiles
            if not compilation.source.endswith((".s", ".asm"))  # It gets no depfile.
        )
        has_side_files = any(flag.startswith(_SIDE_FILES) for flag in self._graph.flags)
        record = {
            "since": self._since,
            "objects": [] if has_side_files else list(lasting),
            "files": self._files,
            "stage count": self._stage_count,
            "stages": self._stages,
        }
        write_json(self._context.work / RECORD, record, locked=True)

    def _read_as(self, names: Collection[str]) -> dict[str, list[str]]:
        """For each of the files that a compiler has read, the paths by which it did."""
        work, wanted = self._context.work, {name.rpartition("/")[2] for name in names}
        found = defaultdict(list)
        for path in (path for path in self._read if path.rpartition("/")[2] in wanted):
            if (name := os.path.realpath(work / path).removeprefix(f"{work}/")) in names:
                found[name].append(path)
        return found

    def _retime(self, name: str, entry: os.DirEntry[str]) -> bool:
        """Give a file the time at which it got its content. Return whether that is new."""
        status, before = entry.stat(), self._files.get(name, Seen())
        if (status.st_mtime_ns, status.st_ctime_ns) == (before.mtime, before.ctime):
            return False
        content = file_digest(entry.path)
        if content == before.digest:
            os.utime(entry, ns=(before.mtime, before.mtime))
        else:
            os.utime(entry)  # CMake's file(COPY) keeps the time of the original.
        embeds = name.endswith(_CODE_SUFFIXES) and bool(_EMBEDS.search(Path(entry).read_bytes()))
        status = os.lstat(entry)
        self._files[name] = Seen(content, status.st_mtime_ns, status.st_ctime_ns, embeds)
        return content != before.digest

    def _naming(self, names: Collection[str]) -> set[str]:
        """The files that compilers have read, and through which one of these could now matter.

        A file can hide another, answer __has_include, or be read for a flag. Each time its name
        stands in a flag or in a file that the compiler read, or is part of such a file's path.
        """
        if not names or not self._read:
            return set()
        words = {PurePosixPath(name).name for name in names}
        naming = re.compile(b"|".join(re.escape(os.fsencode(word)) for word in words))
        if naming.search(os.fsencode(" ".join(self._graph.flags))):
            return set(self._read)

        def could_name(path: str) -> bool:
            with suppress(OSError):
                is_namesake = not words.isdisjoint(PurePosixPath(path).parts)
                return is_namesake or bool(naming.search((self._context.work / path).read_bytes()))
            return False  # Ninja notices a file that has gone.

        return set(filter(could_name, self._read))


def outside_inputs(context: Context, graph: Graph) -> list[Path]:
    """The headers and libraries outside the home that a finished build has read."""
    names = set[str]().union(*dependencies(context).values())
    for edge in graph.manifest.needed_for(graph.targets):
        names.update(edge.read)
    return [path for path in map(Path, _outside(names, context)) if path.is_file()]


def _outside(names: Iterable[str], context: Context) -> list[str]:
    home = f"{context.shared.home.root}/"
    return sorted(name for name in names if name.startswith("/") and not name.startswith(home))
