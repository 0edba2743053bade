"""Keeps the units of a build from a user's tree, so that an edit needs no new survey.

An edited source may now clash with the others of its unit. So it leaves the unit, and is compiled
as upstream does. Any other change makes the units void.
"""

import os
import pickle
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...engine.context import Context
from ...engine.files import Digests, replacing
from ..graph import Graph, Unit
from ..incremental import header_names

LEAST_FILES = 50
"""Fewer are surveyed in about a second, and then give the same units as a cold build."""
MOST_EDITS = 24


@dataclass(frozen=True)
class Remembered:
    subject: object
    headers: Mapping[str, str]
    sources: Mapping[str, str]
    """The digest of each, by its path."""
    units: Sequence[Unit]


class Memory:
    def __init__(self, context: Context, graph: Graph) -> None:
        self._context, self._start = context, time.time_ns()
        self._file = context.work / "units.pickle"
        self._digests = Digests(context.work / "digests.json")
        self._subject = (graph.compiles, graph.links, header_names(context))

    def recall(self) -> list[Unit] | None:
        try:
            before: Remembered = pickle.loads(self._file.read_bytes())
            if before.subject != self._subject or self._read(before.headers) != before.headers:
                return None
            now = self._read(before.sources)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        edited = {path for path, digest in now.items() if digest != before.sources[path]}
        if len(edited) > MOST_EDITS:
            return None
        return [part for unit in before.units for part in _without(unit, edited)]

    def keep(self, units: Sequence[Unit], headers: Collection[str]) -> None:
        sources = {member.source for unit in units if not unit.is_plain for member in unit.members}
        record = Remembered(self._subject, self._read(headers), self._read(sources), units)
        # If a file changed after the survey began, its digest may not be of what was read.
        if all(os.stat(self._path(n)).st_ctime_ns < self._start for n in (*headers, *sources)):  # noqa: PTH116
            with replacing(self._file) as draft:
                draft.write_bytes(pickle.dumps(record))

    def _read(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self._digests.of_file(self._path(name)) for name in names}

    def _path(self, name: str) -> str:
        return os.path.join(self._context.work, name)  # noqa: PTH118 - there are thousands


def _without(unit: Unit, edited: Collection[str]) -> Iterator[Unit]:
    """The rest keeps all of the includes, since their order was proven only as a whole."""
    rest = tuple(member for member in unit.members if member.source not in edited)
    if len(rest) == len(unit.members):
        yield unit
    elif unit.headers_add_code or not rest:  # That code would be there twice.
        yield from unit.separately()
    else:
        yield from (Unit((member,)) for member in unit.members if member not in rest)
        yield replace(unit, members=rest)
