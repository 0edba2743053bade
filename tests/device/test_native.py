"""`--device qemu` on a machine that is an aarch64 itself."""

import subprocess
from dataclasses import replace
from pathlib import Path

from tasks.device.qemu import qemu_device
from tasks.device.session import Session
from tasks.toolchains.abis import ABIS


def test_it_needs_no_emulator_and_programs_find_the_sample_backend(run, monkeypatch):
    monkeypatch.setitem(ABIS, "host", replace(ABIS["linux-aarch64"], name="host"))
    with monkeypatch.context() as without_qemu:
        without_qemu.setenv("PATH", "")
        device = qemu_device(run)
    assert device.launcher == ()
    session = Session(run, device, ABIS["linux-aarch64"], "test")
    Path(session.scratch).mkdir(parents=True)
    Path(device.tmp, "backends/libsample.so").mkdir(parents=True)
    path = session.as_programs_see("/data/local/tmp/backends")
    assert Path(path).is_absolute()
    assert subprocess.check_output(["ls", path], cwd=session.scratch) == b"libsample.so\n"
