"""Starts isolated devices, and gives the environment in which `adb` reaches them alone."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tasks.device.qemu import SYSROOT
from tasks.engine.errors import Missing
from tasks.engine.files import remove, write_script

from .inside import SHARED, library_path
from .isolation import namespaces

ROOT = Path(__file__).parents[2]
UNSHARE = ("unshare", *(["-r"] if os.geteuid() else []), "-n", "-m", "-p", "-f", "--mount-proc")
FIRST_PORT = 5700
# Programs that make a device an arm64 Linux board. Deployed programs are started through `env`.
ARM_BOARD = {
    "uname": "echo aarch64",
    "env": 'while [ "${1#*=}" != "$1" ]; do export "$1"; shift; done\n'
    f'exec qemu-aarch64 -L {SYSROOT} "$@"',
}


@dataclass(frozen=True)
class Board:
    rack: Rack
    port: int

    @property
    def serial(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def root(self) -> Path:
        """Has the device's /data, /sys, /system and /vendor."""
        return self.rack.folder / str(self.port)

    @property
    def tmp(self) -> Path:
        return self.root / "data/local/tmp"

    def wipe(self) -> None:
        for name in SHARED:
            (self.root / name).mkdir(parents=True, exist_ok=True)
            for path in (self.root / name).iterdir():
                remove(path)
        self.tmp.mkdir(parents=True)

    def install(self, programs: Mapping[str, str]) -> None:
        """Shell scripts that go before this machine's programs."""
        for name, text in programs.items():
            write_script(self.root / "system/bin" / name, text)

    def start(self) -> None:
        self.rack.tell(f"start {self.port}")

    def kill(self) -> None:
        self.rack.tell(f"kill {self.port}")


@dataclass(frozen=True)
class Rack:
    folder: Path
    env: Mapping[str, str]
    process: subprocess.Popen[str]

    def board(self, number: int = 0) -> Board:
        """A device that has just started, and is empty."""
        board = Board(self, FIRST_PORT + number)
        board.wipe()
        board.start()
        return board

    def tell(self, line: str | None) -> None:
        assert self.process.stdin and self.process.stdout and self.process.stderr
        if line:
            print(line, file=self.process.stdin, flush=True)
        if not self.process.stdout.readline():
            raise Missing(f"The test device has ended: {self.process.stderr.read()}")


@contextmanager
def rack(packages: Path, unshare: tuple[str, ...] = (*UNSHARE, "--kill-child")) -> Iterator[Rack]:
    """adb's server listens on a socket in a folder that only this user can enter."""
    with TemporaryDirectory(prefix="adb-") as name:
        folder = Path(name)
        settings = {"LD_LIBRARY_PATH": library_path(packages), "HOME": name, "TMPDIR": name}
        words = " ".join(f"{key}={shlex.quote(value)}" for key, value in settings.items())
        adb = shlex.quote(str(packages / "usr/lib/android-sdk/platform-tools/adb"))
        write_script(folder / "bin/adb", f'export {words} ADB_MDNS=0\nexec {adb} "$@"')
        env = {
            "PATH": f"{folder}/bin{os.pathsep}{os.environ['PATH']}",
            "ADB_SERVER_SOCKET": f"localfilesystem:{folder}/socket",
        }
        inside = (sys.executable, "-m", "ci.adbd.inside", str(packages), name, *namespaces())
        pipe = subprocess.PIPE
        with subprocess.Popen(
            (*unshare, *inside), cwd=ROOT, env=env, stdin=pipe, stdout=pipe, stderr=pipe, text=True
        ) as process:
            (started := Rack(folder, env, process)).tell(None)
            yield started
