"""Answers a repeated request that had nothing to do, before most of the program is imported.

Such a run is a function of its arguments, its environment, its code, and the answers that it got
from engine/machine.py. If none of them has changed, it would print the same again.
"""

import atexit
import marshal
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..engine import machine
from ..engine.errors import KilnError
from ..engine.files import SETTLED_NS, digest, replacing
from ..engine.home import Home
from ..engine.machine import CTIME, recording
from . import console

OF_THE_SHELL = ("_", "OLDPWD", "SHLVL")
INVOKE_SUFFIXES = ("yaml", "yml", "json", "py")

_used: list[str] = []
_succeeded: list[bool] = []


def replay_or_record(argv: Sequence[str]) -> None:
    """If it can replay, the process ends here."""
    start = time.time_ns()
    recording.start()
    try:
        file = Home.from_environment().state / "idle" / digest([argv, str(Path.cwd())])[:32]
    except KilnError, OSError:  # The task will say why.
        return
    variables = {name: value for name, value in os.environ.items() if name not in OF_THE_SHELL}
    circumstances = digest([variables, sys.executable, __file__])
    with suppress(OSError, EOFError, ValueError, TypeError):  # There is no whole record.
        before, answers, used, printed = marshal.loads(file.read_bytes())
        if before == circumstances and machine.is_unchanged(answers):
            _finish([file, *used], printed)
    if "INVOKE_RUNTIME_CONFIG" in os.environ or any(w.startswith(("-f", "--config")) for w in argv):
        recording.abandon()
    atexit.register(_keep, file, circumstances, start)


def _finish(used: Iterable[str | Path], printed: Iterable[tuple[bool, str]]) -> None:
    for path in used:
        with suppress(OSError):
            os.utime(path)
    for is_error, text in printed:
        console.write(text, is_error=is_error)
    os._exit(0)


@contextmanager
def recorded_task(replayable: bool) -> Iterator[None]:
    """Surround a task. Only a run of one replayable task that succeeds is kept."""
    if not replayable or _succeeded:
        recording.abandon()
    _succeeded.append(False)
    yield
    _succeeded[-1] = True


def rests_on(paths: Iterable[str]) -> None:
    """Name files that the run found in order, so that it is repeated only while they stay so."""
    if recording.is_repeatable:
        for path in paths:
            machine.status(path)


def mark_used(paths: Iterable[Path]) -> None:
    """Name what a replay of this run marks as recently used."""
    _used.extend(map(str, paths))


def _keep(file: Path, circumstances: str, start: int) -> None:
    if not recording.is_repeatable or _succeeded != [True]:
        return
    rests_on(_read_by_python())
    # A file that changed shortly before the run, or during it, may not be as the run saw it.
    if all(start - status[CTIME] > SETTLED_NS for status in recording.statuses.values() if status):
        record = (circumstances, recording.answers, _used, console.transcript)
        with suppress(OSError), replacing(file) as draft:
            draft.write_bytes(marshal.dumps(record))


def _read_by_python() -> Iterator[str]:
    """The code, the folders of installed packages, and Invoke's settings."""
    yield from filter(None, (getattr(m, "__file__", None) for m in list(sys.modules.values())))
    yield from (folder for folder in sys.path if folder != str(Path.cwd()))
    project = Path(__file__).parents[2]
    for stem in ("/etc/invoke", Path.home() / ".invoke", project / "invoke"):
        yield from (f"{stem}.{suffix}" for suffix in INVOKE_SUFFIXES)
