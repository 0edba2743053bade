"""The one place that starts child processes."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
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
    r"^(?:.*(?:\b(?:error|Error|ERROR|fatal):|\*\*\* )|E: |\w+Error: |\[ERROR\] .*[^: ] *$).*",
    re.MULTILINE,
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
            return found[0][:1000]
        return "\n".join(self.text.splitlines()[-5:])


@dataclass(frozen=True)
class Watch:
    """Ends a command that has made no progress for this long."""

    seconds: float
    is_progress: Callable[[bytes], bool] = bool
    """Given each new piece of its standard output."""

    @contextmanager
    def over(self, group: int, output: int, expired: threading.Event) -> Iterator[None]:
        def watch() -> None:
            read, since = 0, time.monotonic()
            while not done.wait(0.1):
                piece = os.pread(output, os.fstat(output).st_size - read, read)
                read += len(piece)
                if piece and self.is_progress(piece):
                    since = time.monotonic()
                elif time.monotonic() - since > self.seconds:
                    expired.set()
                    _signal(group, signal.SIGKILL)

        done = threading.Event()
        (thread := threading.Thread(target=watch, daemon=True)).start()
        try:
            yield
        finally:
            done.set()
            thread.join()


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
        locks: Collection[int] = (),
    ) -> Result:
        """An interactive command reads our standard input, and writes to our standard error.

        It inherits the files of `locks`. If this process is killed, the next run waits for it.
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
                        pass_fds=tuple(locks),
                        umask=0o022,
                    )
                except OSError as error:
                    raise Missing(
                        f"Cannot run {command.argv[0]}: {error.strerror}. "
                        "The `doctor` task says what to install."
                    ) from error
                self._groups.add(child.pid)
            try:
                with watch.over(child.pid, stdout.fileno(), expired) if watch else nullcontext():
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
