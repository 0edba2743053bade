"""Asks the compiler which files some sources read, and what their conditions come to."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ...builders.graph import OURS, Graph
from ...engine.context import Context
from ...engine.files import digest
from ...engine.process import Result
from ..units import including, quoted, unescape
from .scan import Scan, scan

_SEARCH_LIST = re.compile(r"<\.\.\.> search starts here:\n(.*?)^End of search", re.S | re.M)
_INCLUDED = re.compile(r"^(\.+) (.*)", re.MULTILINE)
_DEFINITION = re.compile(r"^#define (\w+)(.*)", re.MULTILINE)


class Files:
    """The files of one build folder, each looked at once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.included: set[str] = set()
        """The real paths of those that a survey has found as headers."""
        self.real_folder: Callable[[str], str] = cache(lambda name: os.path.realpath(folder / name))
        self.real: Callable[[str], str] = cache(self._real)
        self.exists: Callable[[str], bool] = cache(lambda name: (folder / name).is_file())
        self.scan: Callable[[str], Scan] = cache(lambda real: scan(Path(real)))
        self.size: Callable[[str], int] = cache(lambda real: len(self.scan(real).text))

    def length(self, name: str) -> int:
        return (self._folder / name).stat().st_size if self.exists(name) else 0

    def _real(self, name: str) -> str:
        parent, _, base = name.rpartition("/")
        path = Path(self.real_folder(parent or "."), base)
        return str(path.resolve() if path.is_symlink() else path)


@dataclass(frozen=True)
class Preprocessor:
    """The compiler with one set of flags."""

    context: Context
    graph: Graph
    compiler: tuple[str, ...]

    def run(self, lines: Iterable[str], *flags: str) -> Result:
        text = os.fsencode("".join(f"{line}\n" for line in lines))
        name = f"./{OURS}probe-{digest([self.compiler, text.hex()])[:12]}.cpp"
        (probe := self.context.work / name).write_bytes(text)
        command = self.graph.command(*self.compiler, "-w", "-ferror-limit=0", "-E", *flags, name)
        try:
            return self.context.run(command, quiet=True, check=False)
        finally:
            probe.unlink()

    def evaluate(self, conditions: Sequence[str]) -> tuple[dict[str, bool], dict[str, str]]:
        """What each is before any file is read, and the macros that are defined then."""
        lines = (f"#if {text}\n@{number}@\n#endif" for number, text in enumerate(conditions))
        output = os.fsdecode(self.run(lines, "-dD").stdout)
        true = set(map(int, re.findall(r"^@(\d+)@$", output, re.MULTILINE)))
        values = {text: number in true for number, text in enumerate(conditions)}
        return values, dict(_DEFINITION.findall(output))


@dataclass
class Survey:
    """One run of the preprocessor over all sources together. Files go by their real paths.

    One source's macros reach the next here, so `includes` is a guess that only guides the choice.
    """

    search_path: list[str]
    includes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    names: set[tuple[str, str]] = field(default_factory=set)
    """Each file with each path by which it includes a header, and each source with its own."""

    @property
    def headers(self) -> set[str]:
        return {header for headers in self.includes.values() for header in headers}


def survey(preprocessor: Preprocessor, files: Files, sources: Sequence[str]) -> Survey | None:
    lines = including([quoted(source) for source in sources])
    result = preprocessor.run(lines, "-M", "-MG", "-v", "-H", "-fshow-skipped-includes")
    said = os.fsdecode(result.stderr)
    if not (search_list := _SEARCH_LIST.search(said)):
        return None  # Clang before 12 lacks one of the flags.
    found = Survey([line.removeprefix(" ") for line in search_list[1].splitlines()])
    stack: list[str] = []
    for dots, name in _INCLUDED.findall(said):
        if not files.exists(name := unescape(name)):
            return None
        del stack[len(dots) - 1 :]
        stack.append(files.real(name))
        if len(stack) > 1:
            found.includes[stack[-2]].append(stack[-1])
            found.names.add((stack[-2], name))
    found.names.update((files.real(source), source) for source in sources)
    return found
