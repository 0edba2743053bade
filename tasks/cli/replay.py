"""Answers a repeated request that had nothing to do, before most of the program is imported.

Such a run is a function of its arguments, its environment and the files that it looked at. Python
reports each file that is opened or listed, and `looked_at` reports those of which only the status
counts. `user_path` reports names that may be links. If none has changed, the run would print
the same again. A run that starts a process, uses the network or writes a file is never kept.
"""

import atexit
import marshal
import os
import stat
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from ..engine.errors import KilnError
from ..engine.files import LOOKED_AT, NAMED, SETTLED_NS, digest, replacing, signature
from ..engine.home import Home

STARTED, IDLE, SUCCEEDED = (f"ndkiln.{stage}" for stage in ("started", "idle", "succeeded"))
READS = ("open", "os.listdir", "os.scandir", LOOKED_AT)
EFFECTS = ("subprocess.Popen", "socket.getaddrinfo", "os.rename", "os.remove", "os.symlink")
OF_THE_SHELL = ("_", "OLDPWD", "SHLVL")

Status = tuple[int, ...]


def replay_or_record(argv: Sequence[str]) -> None:
    """If it can replay, the process ends here."""
    try:
        state, request = Home.from_environment().state, digest([argv, str(Path.cwd())])
    except (KilnError, OSError):  # The task will say why.
        return
    file = state / "idle" / request[:32]
    variables = {name: value for name, value in os.environ.items() if name not in OF_THE_SHELL}
    circumstances = digest([variables, sys.executable, __file__])
    with suppress(OSError, EOFError, ValueError, TypeError):
        before, statuses, places, used, printed = marshal.loads(file.read_bytes())
        if (
            before == circumstances
            and all(os.path.realpath(path) == place for path, place in places.items())
            and all(_status(path) == status for path, status in statuses.items())
        ):
            _finish([str(file), *used], printed)
    atexit.register(_Recorder(f"{state}/").keep, file, circumstances)


def _status(path: str) -> Status:
    """Of a link, also that of what it points to. The first is the time of the latest change."""
    try:
        own = found = os.lstat(path)
        if stat.S_ISLNK(own.st_mode):
            found = os.stat(path) if os.path.exists(path) else own  # noqa: PTH110, PTH116
    except OSError:
        return (0,)
    return max(own.st_ctime_ns, found.st_ctime_ns), own.st_ino, *signature(found)


def _finish(used: Sequence[str], printed: Sequence[tuple[str, str]]) -> None:
    for path in used:
        with suppress(OSError):
            os.utime(path)
    for name, text in printed:
        getattr(sys, name).write(text)
        getattr(sys, name).flush()
    os._exit(0)


class _Recorder:
    def __init__(self, state: str) -> None:
        self._state, self._start = state, time.time_ns()
        self._statuses: dict[str, Status] = {}
        self._places: dict[str, str] = {}
        self._used: list[str] = []
        self._stages: list[str] = []
        self.printed: list[tuple[str, str]] = []
        self.is_void = False
        for name in ("stdout", "stderr"):
            setattr(sys, name, _Copying(self, name))
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.is_void:
            return
        if event in (STARTED, IDLE, SUCCEEDED):
            self._stages.append(event)
        elif event == NAMED:
            self._places.setdefault(arguments[0], os.path.realpath(arguments[0]))
        elif event == "os.utime":
            self._used.append(os.fsdecode(arguments[0]))
        elif event in EFFECTS:
            self.is_void = True
        elif event in READS and not isinstance(arguments[0], int):
            path = os.fsdecode(arguments[0] or ".")
            if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
                if not path.startswith(self._state):  # That has the locks.
                    self.is_void = True
            elif path not in self._statuses and not path.startswith(("/proc/", "/sys/")):
                self._statuses[path] = _status(path)

    def keep(self, file: Path, circumstances: str) -> None:
        if self.is_void or self._stages != [STARTED, IDLE, SUCCEEDED]:
            return
        self.is_void = True
        code = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
        statuses = {path: _status(path) for path in code if path} | self._statuses
        record = (circumstances, statuses, self._places, self._used, self.printed)
        if all(self._start - status[0] > SETTLED_NS for status in statuses.values()):
            with suppress(OSError), replacing(file) as draft:
                draft.write_bytes(marshal.dumps(record))


class _Copying:
    def __init__(self, recorder: _Recorder, name: str) -> None:
        self._recorder, self._name = recorder, name
        self._stream: TextIO = getattr(sys, name)

    def write(self, text: str) -> int:
        if not self._recorder.is_void:
            self._recorder.printed.append((self._name, text))
        with self._unless_unread():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._unless_unread():
            self._stream.flush()

    @contextmanager
    def _unless_unread(self) -> Iterator[None]:
        """A reader such as `head` may leave. The work goes on, and the rest is printed nowhere."""
        try:
            yield
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
