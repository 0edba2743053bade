"""The one way in which planning reads this machine. Lint refuses the others.

While a recording runs, each question is kept with its answer. If all answers are still the same
later, planning would come to the same result. cli/replay.py rests on that.
"""

import fnmatch
import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

lazy from .process import Result, Runner
lazy from .step import Command

Status = tuple[int, ...]
"""It changes whenever the file does, even if the size and the time of modification are kept."""
signature = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino", "st_mode")
SIZE, MTIME, CTIME, INODE, MODE = range(5)
Answers = dict[str, dict[str, Any]]
"""By the name of the question, and then by path."""


def _status(path: str) -> Status | None:
    try:
        return signature(os.stat(path))  # noqa: PTH116 - a replay asks for thousands
    except OSError:
        return None


def _kind(path: str) -> int | None:
    found = _status(path)
    return stat.S_IFMT(found[MODE]) if found else None


def _inode(path: str) -> int | None:
    found = _status(path)
    return found[INODE] if found else None


def _is_executable(path: str) -> bool:
    return os.access(path, os.X_OK)


QUESTIONS: dict[str, Callable[[str], object]] = {
    ask.__name__: ask for ask in (_status, _kind, _inode, _is_executable, os.path.realpath)
}


@dataclass
class Recording:
    is_repeatable: bool = False
    answers: Answers = field(default_factory=lambda: {name: {} for name in QUESTIONS})

    def start(self) -> None:
        self.is_repeatable = True

    def abandon(self) -> None:
        """Say that this run does or depends on something that no answer shows."""
        self.is_repeatable = False

    @property
    def statuses(self) -> dict[str, Status | None]:
        return self.answers[_status.__name__]


recording = Recording()


def is_unchanged(answers: Answers) -> bool:
    """Whether the machine still gives the answers of a recording."""
    return all(
        list(map(QUESTIONS[question], by_path)) == list(by_path.values())
        for question, by_path in answers.items()
    )


def _ask[T](question: Callable[[str], T], path: str | Path) -> T:
    answer = question(str(path))
    if recording.is_repeatable:
        recording.answers[question.__name__].setdefault(str(path), answer)
    return answer


def status(path: str | Path) -> Status | None:
    """The status of a file or folder, or None if there is none. Links are followed."""
    return _ask(_status, path)


def inode(path: str | Path) -> int | None:
    return _ask(_inode, path)


def exists(path: str | Path) -> bool:
    return _ask(_kind, path) is not None


def is_file(path: str | Path) -> bool:
    return _ask(_kind, path) == stat.S_IFREG


def is_dir(path: str | Path) -> bool:
    return _ask(_kind, path) == stat.S_IFDIR


def is_program(path: str | Path) -> bool:
    return is_file(path) and _ask(_is_executable, path)


def resolve(path: str | Path) -> Path:
    return Path(_ask(os.path.realpath, path))


def read_bytes(path: str | Path, limit: int = -1) -> bytes:
    status(path)
    with Path(path).open("rb") as file:
        return file.read(limit)


def read_text(path: str | Path) -> str:
    """The text of a file, or none if it is absent. Bytes that are not UTF-8 are replaced."""
    return read_bytes(path).decode(errors="replace") if is_file(path) else ""


def glob(root: Path, pattern: str) -> list[Path]:
    """The paths below `root` that match, sorted. The pattern has no `**`."""
    found = [root]
    for part in pattern.split("/"):
        found = [folder / name for folder in found for name in _matching(folder, part)]
    return sorted(filter(exists, found))


def _matching(folder: Path, pattern: str) -> Iterator[str]:
    if set(pattern).isdisjoint("*?["):
        yield pattern
    elif status(folder) and is_dir(folder) and os.access(folder, os.R_OK):
        yield from fnmatch.filter(os.listdir(folder), pattern)  # noqa: PTH208


class Contents(NamedTuple):
    files: dict[str, Status]
    folders: dict[str, Status]
    others: list[str]
    """Pipes, devices, and the links that are not followed or lead nowhere."""
    links: list[str]
    """The links among all of the above."""


def scan(folder: str, *, follow_links: bool) -> Contents:
    """What a folder holds, by name."""
    status(folder)
    files, folders, others, links = contents = Contents({}, {}, [], [])
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)  # Each status then takes one name.
    try:
        for entry in list(os.scandir(descriptor)):
            if entry.is_symlink():
                links.append(entry.name)
            try:
                if entry.is_file(follow_symlinks=follow_links):
                    files[entry.name] = signature(entry.stat())
                elif entry.is_dir(follow_symlinks=follow_links):
                    folders[entry.name] = signature(entry.stat())
                else:
                    others.append(entry.name)
            except OSError:  # It has just been removed, or its links form a loop.
                others.append(entry.name)
    finally:
        os.close(descriptor)
    if recording.is_repeatable:
        recording.statuses.update({f"{folder}/{name}": found for name, found in files.items()})
        for name in others if follow_links else ():
            status(f"{folder}/{name}")
    return contents


def run(*argv: str) -> Result:
    """Ask a program. What it reads is unknown, so a run that does this is not repeatable."""
    recording.abandon()
    return Runner().run(Command(argv, cwd="/"))
