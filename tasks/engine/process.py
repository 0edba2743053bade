"""The one place that starts child processes."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryFile

from . import certificates
from .errors import Interrupted, Missing
from .step import Command

INHERITED = ("HOME", "PATH", "TMPDIR")
NETWORK = (
    *(f"{scheme}_proxy" for scheme in ("all", "http", "https", "no")),
    *(f"{scheme}_PROXY" for scheme in ("ALL", "HTTP", "HTTPS", "NO")),
    *(*certificates.VARIABLES, "GIT_SSL_CAINFO"),
    *(f"PIP_{name}" for name in ("CERT", "CONFIG_FILE", "EXTRA_INDEX_URL", "INDEX_URL")),
    *("GIT_SSH_COMMAND", "SSH_AUTH_SOCK", "XDG_CONFIG_HOME", "MAVEN_ARGS", "MAVEN_OPTS"),
)
GRACE_SECONDS = 3
ERROR_LINE = re.compile(
    r"""^(?:
        CMake\ Error.* (?:\n+\ \ .*)*  # Its text is in the indented lines that follow.
        # make's own line says only that a command failed. The line before may say why.
        | .* (?:No\ such\ file\ or\ directory | not\ found) \n .* \*\*\*\  .*
        | (?:.* (?:\b(?:error|Error|ERROR|fatal): | \*\*\*\ ) | E:\  | \w+Error:\  ) .*
        | \[ERROR\]\ .*[^:\ ]\ *$
    )""",
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class Result:
    status: int
    stdout: bytes
    stderr: bytes
    timed_out: bool = False

    @property
    def text(self) -> str:
        return (self.stdout + self.stderr).decode(errors="replace")

    @property
    def first_error(self) -> str:
        if self.status == -signal.SIGKILL:
            return "It was killed, probably for lack of memory. Try a lower --jobs."
        if found := ERROR_LINE.search(self.text):
            first, *more = filter(str.strip, found[0].splitlines())
            return "\n".join([first[:1000], *(line[:300] for line in more[:20])])
        return "\n".join(self.text.splitlines()[-5:])


@dataclass(frozen=True)
class Watch:
    """Ends a command that has made no progress for this long."""

    seconds: float
    is_progress: Callable[[bytes], bool] = bool
    """Given each new piece of its standard output."""

    @contextmanager
    def over(self, group: int, output: int, expired: threading.Event) -> Iterator[None]:
        tail, since = _Tail(output), time.monotonic()

        def look() -> None:
            nonlocal since
            if (piece := tail.read()) and self.is_progress(piece):
                since = time.monotonic()
            elif time.monotonic() - since > self.seconds:
                expired.set()
                _signal(group, signal.SIGKILL)

        with _repeating(look):
            yield


class _Tail:
    """Reads what has been added to a file that a child writes."""

    def __init__(self, file: int) -> None:
        self._file, self._position = file, 0

    def read(self, whole_lines: bool = False) -> bytes:
        piece = os.pread(self._file, os.fstat(self._file).st_size - self._position, self._position)
        if whole_lines:
            piece = piece[: piece.rfind(b"\n") + 1]
        self._position += len(piece)
        return piece


@contextmanager
def _repeating(action: Callable[[], None]) -> Iterator[None]:
    """Call `action` ten times a second, in another thread."""

    def repeat() -> None:
        while not done.wait(0.1):
            action()

    done = threading.Event()
    (thread := threading.Thread(target=repeat, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def _streaming(files: Iterable[int], on_output: Callable[[str], None]) -> Iterator[None]:
    """Pass on each line when it is whole, and at the end the rest."""
    tails = list(map(_Tail, files))

    def pass_on(whole_lines: bool = True) -> None:
        for tail in tails:
            if piece := tail.read(whole_lines):
                on_output(piece.decode(errors="replace"))

    try:
        with _repeating(pass_on):
            yield
    finally:
        pass_on(whole_lines=False)


class Runner:
    """Runs each command in its own process group, so that `stop` reaches every descendant."""

    def __init__(self) -> None:
        self.stopped = threading.Event()
        self._groups: set[int] = set()
        self._lock = threading.Lock()

    def run(
        self,
        command: Command,
        inherit: Collection[str] = (),
        watch: Watch | None = None,
        interactive: bool = False,
        files: Collection[int] = (),
        on_output: Callable[[str], None] | None = None,
    ) -> Result:
        """An interactive command reads our standard input, and writes to our standard error.

        It inherits the open `files`. If those hold locks and this process is killed, the next run
        waits for it. `on_output` is given its lines while it runs.
        """
        expired = threading.Event()
        with TemporaryFile() as stdout, TemporaryFile() as stderr:
            with self._lock:
                self.raise_if_stopped()
                try:
                    child = subprocess.Popen(
                        command.argv,
                        cwd=command.cwd,
                        env=environment(command, inherit),
                        stdin=None if interactive else subprocess.DEVNULL,
                        stdout=sys.stderr if interactive else stdout,
                        stderr=sys.stderr if interactive else stderr,
                        start_new_session=True,
                        pass_fds=tuple(files),
                        umask=0o022,
                    )
                except OSError as error:
                    raise Missing(
                        f"Cannot run {command.argv[0]}: {error.strerror}. "
                        "The `doctor` task says what to install."
                    ) from error
                self._groups.add(child.pid)
            try:
                with ExitStack() as stack:
                    if watch:
                        stack.enter_context(watch.over(child.pid, stdout.fileno(), expired))
                    if on_output:
                        outputs = (stdout.fileno(), stderr.fileno())
                        stack.enter_context(_streaming(outputs, on_output))
                    status = child.wait()
            except Interrupted:  # Only the main thread gets this from a signal.
                _signal(child.pid, signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(2 * GRACE_SECONDS)
                raise
            finally:
                _signal(child.pid, signal.SIGKILL)  # Nothing outlives the command that started it.
                with self._lock:
                    self._groups.remove(child.pid)
            self.raise_if_stopped()
            stdout.seek(0)
            stderr.seek(0)
            return Result(status, stdout.read(), stderr.read(), expired.is_set())

    def raise_if_stopped(self) -> None:
        if self.stopped.is_set():
            raise Interrupted

    def stop(self) -> None:
        """End every child, politely at first, and refuse to start more."""
        self.stopped.set()
        for number in (signal.SIGTERM, signal.SIGKILL):
            with self._lock:
                for group in self._groups:
                    _signal(group, number)
            deadline = time.monotonic() + GRACE_SECONDS
            while self._groups and time.monotonic() < deadline:
                time.sleep(0.02)


def environment(command: Command, inherit: Collection[str] = ()) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in (*INHERITED, *inherit) if name in os.environ}
    path = [command.env.get("PATH"), inherited.get("PATH", os.defpath)]
    return {"LC_ALL": "C", **inherited, **command.env, "PATH": os.pathsep.join(filter(None, path))}


def _signal(group: int, number: int) -> None:
    # macOS answers with EPERM for a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)
