"""Runs deployed programs, with the device to itself, and leaves none of them running."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from shlex import join, quote
from signal import Signals

from ..engine.context import Run
from ..engine.errors import KilnError
from ..engine.process import Result, Runner, Watch
from ..engine.step import Command, Step
from ..toolchains.abis import Abi
from .deploy import Deployment
from .facts import VENDOR_FOLDERS
from .payload import Payload
from .shell import OWN, TMP, Device

LOGCAT = "logcat -d -t 3000"
TIDY_SECONDS = 10


@dataclass(frozen=True)
class Session:
    run: Run
    device: Device
    abi: Abi
    name: str
    elsewhere: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def deployment(self) -> Deployment:
        name = f"{self.name}-{self.abi.name}"
        return Deployment(self.device, self.run.home, name, self.elsewhere)

    @property
    def scratch(self) -> str:
        """Where programs run. It starts empty."""
        return f"{self.device.tmp}/{OWN}/scratch"

    def as_programs_see(self, path: str) -> str:
        """A path below TMP. With no device or QEMU to provide that, it starts from `scratch`."""
        if self.device.tmp == TMP or self.device.launcher:
            return path
        return f"/proc/self/cwd/{posixpath.relpath(path, f'{TMP}/{OWN}/scratch')}"

    @property
    def log_file(self) -> Path:
        serial = re.sub(r"[^\w.-]", "_", self.device.serial)
        return self.run.home.logs / f"device-{serial}-{self.deployment.name}.log"

    @property
    def logcat_file(self) -> Path:
        return self.log_file.with_suffix(".logcat")

    def commands(self, scripts: Iterable[str]) -> list[Command]:
        """Those of a session that runs these scripts, for a dry run."""
        shell = self.device.shell_command
        return [shell(self._reset), *self.deployment.commands, *map(shell, scripts)]

    @property
    def _reset(self) -> str:
        own, scratch = (quote(path) for path in (f"{self.device.tmp}/{OWN}", self.scratch))
        renew = f"rm -rf {scratch} {own}/pid && mkdir -p {scratch}"
        return f"{self._kill}; {renew} && {self.device.disowning(f'{own} {scratch}')}"

    @contextmanager
    def holding(self, payload: Payload) -> Iterator[None]:
        with self.run.lock(self.device.lock):
            self.log_file.parent.mkdir(parents=True, exist_ok=True)
            self.log_file.write_text("")
            self.logcat_file.unlink(missing_ok=True)
            self.device.shell(self._reset, "making a folder")
            sent = self.deployment.send(payload)
            self.say(f"sent {sent.files} files, {sent.size / 1e6:.1f} MB")
            try:
                yield
            except BaseException:
                self.stop()
                raise

    def script(self, program: str, arguments: Sequence[str] = (), redirection: str = "") -> str:
        """`program` is a path in the deployment."""
        folder = self.deployment.folder
        libraries = [f"{folder}/lib", *(VENDOR_FOLDERS[self.abi.bits] if self.abi.android else ())]
        env = {"LD_LIBRARY_PATH": ":".join(libraries), "TMPDIR": self.scratch, **self.env}
        settings = (f"{name}={value}" for name, value in env.items())
        argv = ("env", *settings, *self.device.launcher, f"{folder}/{program}", *arguments)
        noting = f"""sh -c 'echo $$ >../pid; exec "$@"' sh {join(argv)}"""
        return f"cd {quote(self.scratch)} && {noting} {redirection}".rstrip()

    def attempt(self, script: str, watch: Watch) -> Result:
        self.log(f"$ {script}")
        result = self.device.attempt(script, watch)
        self.log(result.text)
        if result.timed_out:
            self.stop()
        return result

    def stop(self) -> None:
        self._tidy(self._kill)

    def save_logcat(self) -> None:
        if self.abi.android and (text := self._tidy(LOGCAT)):
            with self.logcat_file.open("ab") as file:
                file.write(text)

    @property
    def logs(self) -> list[str]:
        """Lines for the end of an error."""
        saved = self.logcat_file if self.logcat_file.exists() else "could not be read"
        return [f"Log: {self.log_file}", *([f"Logcat: {saved}"] if self.abi.android else [])]

    def log(self, text: str) -> None:
        with self.log_file.open("a", encoding="utf-8", errors="replace") as file:
            file.write(text.rstrip("\n") + "\n")

    def say(self, text: str) -> None:
        self.run.reporter.say(f"{self.step.label}: {text}")

    @property
    def step(self) -> Step:
        """Names this session on the screen."""
        return Step(self.device.serial, self.abi.name, {})

    @property
    def _kill(self) -> str:
        """A program can outlive its connection. By now its id may be that of another process."""
        pid = f"$(cat {quote(f'{self.device.tmp}/{OWN}/pid')})"
        ours = quote(f"{self.device.tmp}/{OWN}/")
        kill = 'kill -9 $(pgrep -P "$p") "$p"'
        return f'{{ p={pid} && grep -qF {ours} "/proc/$p/cmdline" && {kill}; }} 2>/dev/null'

    def _tidy(self, script: str) -> bytes:
        """Works after Ctrl-C too, and does not hide the failure that made it necessary."""
        with suppress(KilnError):
            result = replace(self.device, runner=Runner()).attempt(script, Watch(TIDY_SECONDS))
            return b"" if result.status else result.stdout
        return b""


def ending(result: Result, limit: float) -> str:
    """How a program ended, from the status that a shell gives."""
    if result.timed_out:
        return f"timed out after {limit:g} s"
    if result.status - 128 in set(Signals):
        return f"was ended by signal {result.status - 128}"
    return f"exited with status {result.status}"
