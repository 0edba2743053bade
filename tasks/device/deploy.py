"""Makes a folder on a device equal to a payload, in one round trip if it is, and else in three.

Hashing on a phone is slow. So the folder has a record of what was put there: each file's digest,
and then its inode, size and time of last change. A file is sent if either differs.
"""

import json
import os
import posixpath
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from shlex import join, quote

from ..engine.errors import BadRequest, Failed
from ..engine.files import digest, remove
from ..engine.home import Home
from ..engine.locks import claim
from ..engine.step import Command
from .payload import Item, Payload, check_names
from .shell import OWN, TMP, Device

RECORD, NEXT_RECORD, FINISH = ".deployed", ".deploying", ".finish"
STATUS_FORMAT = "%f %s %i %z %n"
STATUS = re.compile(r"^([0-9a-f]+) (\d+) (\d+ [^/\n]*) \./(.*?)\r?$", re.MULTILINE)
DIVIDER = "\n----\n"


@dataclass(frozen=True)
class Status:
    mode: int
    size: int
    identity: str


@dataclass(frozen=True)
class Sent:
    files: int = 0
    size: int = 0


@dataclass(frozen=True)
class Deployment:
    device: Device
    home: Home
    name: str
    elsewhere: tuple[str, ...] = ()
    """The absolute paths of the payload. Nothing beside them is touched."""

    def __post_init__(self) -> None:
        for path in map(PurePosixPath, self.elsewhere):
            if not path.is_relative_to(TMP) or ".." in path.parts:
                raise BadRequest(f"Files are deployed only below {TMP}, not to {path}.")

    @property
    def folder(self) -> str:
        return f"{self.device.tmp}/{self._own}"

    @property
    def commands(self) -> list[Command]:
        device = self.device
        push = device.push_command(f"{self._stage}/.", device.tmp)
        return [device.shell_command(self._survey), push, device.shell_command(self._finish)]

    def send(self, payload: Payload) -> Sent:
        check_names(payload)
        wanted = {self._path(name): item for name, item in payload.items()}
        record, _, listing = self.device.shell(self._survey, "listing files").rpartition(DIVIDER)
        there, before, contents = _statuses(listing), _statuses(record), _contents(record)
        kept = {*wanted, self._path(RECORD)}
        folders = {path[: slash.start()] for path in kept for slash in re.finditer("/", path)}

        def is_current(path: str, item: Item) -> bool:
            if "folder" in item.record:
                return path in there and stat.S_ISDIR(there[path].mode)
            untouched = _is_whole(there.get(path), item) and there[path] == before.get(path)
            return untouched and contents.get(path) == _content(item)

        changed = {path: item for path, item in wanted.items() if not is_current(path, item)}
        ours = [path for path in there if f"{path}/".startswith(f"{self._own}/")]
        check_names(ours)
        strays = {*ours} - kept - folders
        if not changed and not strays:
            return Sent()

        def is_in_the_way(path: str) -> bool:
            """A push would fail on it, or follow a link out of our folder."""
            if path in changed:
                return not (stat.S_ISREG(there[path].mode) and _is_file(changed[path]))
            return path in folders and not stat.S_ISDIR(there[path].mode)

        if blocked := list(filter(is_in_the_way, ours)):
            self.device.shell(f"{self._enter} && {_each('rm -rf', blocked)}", "removing files")
        gone = tuple(f"{path}/" for path in (*blocked, self._path(NEXT_RECORD), self._path(FINISH)))
        return self._transfer(wanted, changed, {s for s in strays if not f"{s}/".startswith(gone)})

    def _transfer(self, wanted: Payload, changed: Payload, strays: set[str]) -> Sent:
        files = {path: item for path, item in changed.items() if _is_file(item)}
        sent = Sent(len(files), sum(item.record["size"] for item in files.values()))
        texts = {
            FINISH: self._script(changed, strays),
            NEXT_RECORD: json.dumps({path: _content(item) for path, item in wanted.items()}) + "\n",
        }
        claim(self.home, self._stage)
        remove(self._stage)
        try:
            for folder in {self._own, *map(posixpath.dirname, files)}:
                (self._stage / folder).mkdir(parents=True, exist_ok=True)
            for name, text in texts.items():
                (self._stage / self._path(name)).write_bytes(os.fsencode(text))
            for path, item in files.items():
                (self._stage / path).hardlink_to(item.source)
            self.device.push(f"{self._stage}/.", self.device.tmp, sent.size)
        finally:
            remove(self._stage)
        arrived = _statuses(self.device.shell(self._finish, "putting files in place"))
        for path, item in wanted.items():
            if not _is_whole(arrived.get(path), item):
                raise Failed(f"{path} did not arrive whole on {self.device.serial}.")
        return sent

    def _script(self, changed: Payload, strays: set[str]) -> str:
        """adb skips empty folders, makes files writable for all, and may refuse links."""
        links = {
            path: item.record["link"] for path, item in changed.items() if "link" in item.record
        }
        folders = [path for path, item in changed.items() if "folder" in item.record]
        modes = {path: _mode(item) for path, item in changed.items() if _is_file(item)}
        record, draft = (quote(self._path(name)) for name in (RECORD, NEXT_RECORD))
        lines = [
            "set -e",
            _each("rm -rf", strays),
            _each("mkdir -p", [*folders, *(posixpath.dirname(path) for path in links)]),
            *(join(["ln", "-s", "--", target, f"./{path}"]) for path, target in links.items()),
            *(_each(f"chmod {m}", (p for p in modes if modes[p] == m)) for m in {*modes.values()}),
            self.device.disowning(OWN),
            self.device.disowning(quote(self._own), "-R"),
            f"{self._list} >>{draft}",
            f"mv {draft} {record}",
        ]
        return "\n".join(lines) + "\n"

    @property
    def _own(self) -> str:
        return f"{OWN}/{self.name}"

    def _path(self, name: str) -> str:
        """Relative to TMP."""
        return posixpath.normpath(posixpath.join(TMP, self._own, name)).removeprefix(f"{TMP}/")

    @cached_property
    def _stage(self) -> Path:
        return self.home.work / f"deploy-{digest([self.device.serial, self.name])[:16]}"

    @property
    def _enter(self) -> str:
        return f"cd {quote(self.device.tmp)}"

    @property
    def _list(self) -> str:
        paths = _each("find", [self._own, *map(self._path, self.elsewhere)])
        return f"TZ=UTC {paths} -exec stat -c {quote(STATUS_FORMAT)} {{}} +"

    @property
    def _survey(self) -> str:
        record = quote(self._path(RECORD))
        return (
            f"{self._enter} && {{ cat {record}; echo; echo {DIVIDER.strip()}; {self._list}; :; }}"
        )

    @property
    def _finish(self) -> str:
        script, record = (quote(self._path(name)) for name in (FINISH, RECORD))
        return f"{self._enter} && sh {script} && rm {script} && cat {record}"


def _each(program: str, paths: Iterable[str]) -> str:
    words = sorted(f"./{path}" for path in set(paths))
    return f"{program} {join(words)}" if words else ":"


def _is_file(item: Item) -> bool:
    return "sha256" in item.record


def _is_whole(status: Status | None, item: Item) -> bool:
    return status is not None and status.size == item.record.get("size", status.size)


def _mode(item: Item) -> str:
    return "755" if item.record["mode"] & stat.S_IXUSR else "644"


def _content(item: Item) -> str:
    if _is_file(item):
        return f"{item.record['sha256']} {_mode(item)}"
    return digest(item.record)


def _contents(record: str) -> dict[str, str]:
    with suppress(ValueError):
        if isinstance(contents := json.loads(record.partition("\n")[0]), dict):
            return contents
    return {}


def _statuses(listing: str) -> dict[str, Status]:
    found = STATUS.findall(listing)
    return {path: Status(int(mode, 16), int(size), rest) for mode, size, rest, path in found}
