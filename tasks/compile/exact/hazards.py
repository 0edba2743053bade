"""Finds the headers and conditions whose meaning depends on how they are reached."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from .scan import WORD, Scan
from .survey import Files, Preprocessor, Survey

POSITIONAL = frozenset({b"__INCLUDE_LEVEL__", b"__BASE_FILE__"})
CHANGING = {"__LINE__", "__FILE__", "__FILE_NAME__", "__COUNTER__", "__has_include"}
CHANGING |= {"__has_include_next", *(word.decode() for word in POSITIONAL)}


class Hazards:
    def __init__(
        self, preprocessor: Preprocessor, files: Files, survey: Survey, sources: Sequence[str]
    ) -> None:
        self.flags = preprocessor.compiler
        self.headers = {real: files.scan(real) for real in survey.headers}
        self._built_in = tuple(
            f"{files.real_folder(folder)}/"
            for folder in survey.search_path
            if folder not in self.system_folders | self._folders_of("-I")
        )
        self.set_by_headers = frozenset().union(*(scan.macros for scan in self.headers.values()))
        own = [*map(files.real, sources), *(h for h in self.headers if not self.is_built_in(h))]
        tests = {test for real in own for test in _conditions(files.scan(real))}
        settled = sorted(test for test in tests if self._is_settled(WORD.findall(test)))
        values, self.predefined = preprocessor.evaluate(settled)
        self.conditions = {
            test: value for test, value in values.items() if self._is_settled(self._expanded(test))
        }
        """The value of each condition that no header can change."""

    def _folders_of(self, *options: str) -> set[str]:
        joined = (f.removeprefix(o) for f in self.flags for o in options if f.startswith(o))
        apart = (folder for flag, folder in pairwise(self.flags) if flag in options)
        return {*joined, *apart}

    @cached_property
    def system_folders(self) -> set[str]:
        return self._folders_of("-isystem", "-idirafter")

    def is_built_in(self, real: str) -> bool:
        """Whether it is one of the compiler's or the standard libraries' headers."""
        return real.startswith(self._built_in)

    def _is_settled(self, words: Iterable[str]) -> bool:
        return not any(word in CHANGING or word.encode() in self.set_by_headers for word in words)

    def _expanded(self, test: str) -> list[str]:
        """Its words, and those of the predefined macros among them."""
        words = WORD.findall(test)
        for word in words:
            words += set(WORD.findall(self.predefined.get(word, ""))).difference(words)
        return words

    @cached_property
    def openable(self) -> set[str]:
        """The headers whose guard nothing else looks at, so that it may be defined later."""
        guards = {
            real: (scan.guard or "").encode()
            for real, scan in self.headers.items()
            if scan.guard_length and not self.is_built_in(real)
        }
        names = set(guards.values())
        mentions = Counter(word for scan in self.headers.values() for word in names & scan.words)
        mentions.update(" ".join([*self.predefined, *self.predefined.values()]).encode().split())
        return {real for real, guard in guards.items() if mentions[guard] <= 1}

    @cached_property
    def barred(self) -> set[str]:
        """The headers that must be read in each compilation."""
        if any(word.decode() in flag for word in POSITIONAL for flag in self.flags):
            return set(self.headers)
        return {
            real
            for real, scan in self.headers.items()
            if not POSITIONAL.isdisjoint(scan.words)
            or (not self.is_built_in(real) and _depends_on_includer(scan))
        }


def condition(name: str, rest: str) -> str:
    """A conditional directive's test, as #if would take it. It is empty for other directives."""
    tests = {"if": rest, "elif": rest, "ifdef": f"defined({rest})", "ifndef": f"!defined({rest})"}
    return tests.get(name, "")


def _conditions(scan: Scan) -> Iterable[str]:
    return filter(None, (condition(name, rest) for name, rest in scan.directives))


def _depends_on_includer(scan: Scan) -> bool:
    """#include_next goes on where its file was found. No pushed macro survives precompiling."""
    return b"include_next" in scan.text or b"push_macro" in scan.text
