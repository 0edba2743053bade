"""Finds the sources in which a precompiled header could change how __FILE__ is spelt.

A header that lies beside its includer is named after the includer's folder. Clang calls a folder by
the first name under which it met it, and with a precompiled header it meets them in another order.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from typing import NamedTuple

from .hazards import Hazards
from .scan import WORD
from .survey import Files, Survey

OWN_NAME = frozenset({b"__FILE__", b"__builtin_FILE", b"source_location"})


class Risk(NamedTuple):
    """None of the causes may be precompiled until all of the headers have been read."""

    causes: Set[str]
    """The files that bring another name for a folder."""
    headers: Set[str]
    """Those whose own name could then change."""


class Spelling:
    def __init__(self, files: Files, survey: Survey, hazards: Hazards) -> None:
        self._files, self._survey, self._hazards = files, survey, hazards
        self._by_folder: dict[str, set[str]] = defaultdict(set)
        for real in {*hazards.headers, *(includer for includer, _ in survey.names)}:
            self._by_folder[_folder(real)].add(real)
        self._risks = [Risk(causes, self._telling(headers)) for causes, headers in self._unsure()]

    def risks(self, read: Set[str]) -> list[Risk]:
        """Those of a source that reads these files."""
        return [Risk(r.causes, read & r.headers) for r in self._risks if read & r.headers]

    def _unsure(self) -> Iterator[Risk]:
        """The risks, each with all headers whose names are unsure, whether they use them or not."""
        files, headers = self._files, self._hazards.headers.keys()
        # A precompiled header holds absolute paths. Only our own map turns them back, and with ./.
        if any("-prefix-map=" in flag for flag in self._hazards.flags):
            yield Risk(causes=headers, headers=headers)
        named_by: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        bare = set()
        for includer, path in self._survey.names:
            named_by[files.real_folder(_folder(path))][_folder(path)].add(includer)
            if not path.startswith(("/", "./")):
                bare.add(files.real(path))
        yield Risk(causes=bare, headers=bare | self._named_after(map(_folder, bare)))
        met_first = set(map(files.real_folder, self._survey.search_path))
        for folder, names in named_by.items():
            if len(names) > 1 and folder not in met_first:
                others = sorted(names, key=lambda name: (len(name), name))[1:]
                causes = set().union(*(names[name] for name in others))
                yield Risk(causes=causes, headers=self._named_after([folder]))

    def _named_after(self, folders: Iterable[str]) -> set[str]:
        """The headers whose names can begin with that of one of the folders."""
        found: set[str] = set()
        waiting = list(set(folders))
        for folder in waiting:
            for includer in self._by_folder[folder]:
                found.update(self._beside(includer))
            waiting += set(map(_folder, found)).difference(waiting)
        return found

    def _beside(self, includer: str) -> set[str]:
        found = set()
        for name, rest in self._files.scan(includer).directives:
            if name == "include" and rest.startswith('"'):
                found.add(self._files.real(f"{_folder(includer)}/{rest[1:-1]}"))
            elif name == "include" and not rest.startswith("<"):  # A macro names it.
                found.update(self._survey.includes.get(includer, ()))
        return found & self._hazards.headers.keys()

    def _telling(self, headers: Set[str]) -> set[str]:
        """Those among them that may use their own path."""
        known = self._hazards.headers
        own = (real for real in headers if real in known and not self._hazards.is_built_in(real))
        return {real for real in own if not self._telling_words.isdisjoint(known[real].code_words)}

    @cached_property
    def _telling_words(self) -> set[bytes]:
        """The words that can expand to the path of the file in which they stand."""
        hazards = self._hazards
        texts = [
            rest
            for real, scan in hazards.headers.items()
            if not hazards.is_built_in(real) or b"__FILE__" in scan.words
            for name, rest in scan.directives
            if name == "define"
        ]
        texts += (f"{name} {text}" for name, text in hazards.predefined.items())
        definitions = [[word.encode() for word in WORD.findall(text)] for text in texts]
        if "NDEBUG" in hazards.predefined and b"NDEBUG" not in hazards.set_by_headers:
            definitions = [words for words in definitions if words[:1] != [b"assert"]]
        telling = set(OWN_NAME)
        while new := {words[0] for words in definitions if not telling.isdisjoint(words)} - telling:
            telling |= new
        return telling


def _folder(path: str) -> str:
    return path.rpartition("/")[0] or "."
