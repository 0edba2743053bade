"""Runs a compiler only if its command, or the content of a file that it read, has changed."""

import os
import re
import time
from collections.abc import Callable, Sequence
from functools import cache

from ..engine.context import Context
from ..engine.files import Digests, digest, read_record, write_json
from ..engine.step import Command
from .ccache import SUM, find_ccache
from .graph import HEADERS, Graph

# Clang is a few percent faster when glibc grows its heap in large steps, with huge pages.
HUGE_PAGES = {"GLIBC_TUNABLES": f"glibc.malloc.hugetlb=1:glibc.malloc.top_pad={2**24}"}
_DEPENDENCY = re.compile(r"(?:[^\s\\]|\\.)+")


def header_names(context: Context) -> str:
    """A user's new header can hide one that was read, or change what __has_include finds."""
    trees = context.step.trees
    return digest(sorted(name for tree in trees for name in tree.files if name.endswith(HEADERS)))


class Incremental:
    def __init__(self, context: Context, graph: Graph) -> None:
        self._context, self._graph = context, graph
        self._ccache = find_ccache(context, graph)
        self._digests = Digests(context.work / "digests.json")
        self._headers = header_names(context)
        # For judging earlier results only. If a user's file changes meanwhile, the step fails.
        self._as_before = cache(self._content)

    def compile(self, argv: Sequence[str], output: str, also_reads: Sequence[str] = ()) -> None:
        path = self._context.work / output
        stamp, depfile = (path.with_name(path.name + suffix) for suffix in (".stamp", ".d"))
        record = read_record(stamp)
        if record and record["state"] == self._state(
            argv, output, record["reads"], self._as_before
        ):
            return
        stamp.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        depfile.write_text("")  # Plain assembly does not get one.
        start = time.time_ns()
        tracking = ("-MD", "-MF", f"{output}.d", "-MT", "object")
        whole = (*argv, *self._graph.local_flags, *tracking, "-o", output)
        command = Command(whole, env=self._graph.env | HUGE_PAGES)
        is_object = path.suffix not in (".pch", ".ll")
        self._context.run(self._ccache.wrap(command) if self._ccache and is_object else command)
        words = _DEPENDENCY.findall(os.fsdecode(depfile.read_bytes()))[1:]
        reads = [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]
        reads += also_reads
        state = self._state(argv, output, reads, self._content)
        # If a file changed after the compiler started, its digest may not be of what was read.
        times = (os.stat(self._path(name)).st_ctime_ns for name in reads)  # noqa: PTH116
        is_sure = state and all(changed < start for changed in times)
        if path.suffix == ".pch":
            contents = list(map(self._content, reads if is_sure else [output]))
            path.with_name(path.name + SUM).write_text(digest([argv, contents]))
        if is_sure:
            write_json(stamp, {"reads": reads, "state": state})

    def _state(
        self, argv: Sequence[str], output: str, reads: Sequence[str], content: Callable[[str], str]
    ) -> str | None:
        try:
            contents = "".join([self._content(output), *map(content, reads)])
        except OSError:
            return None
        return digest([argv, contents, self._headers])

    def _content(self, name: str) -> str:
        return self._digests.of_file(self._path(name))

    def _path(self, name: str) -> str:
        return name if name.startswith("/") else f"{self._context.work}/{name}"

    def save(self) -> None:
        self._digests.save()
