"""Times deploying the real Arm NN's tests against the guide's adb commands, on the real adbd."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from unittest.mock import patch

from tasks.cli.devices import result_of
from tasks.cli.running import run_plan
from tasks.device.adb import adb_device, probed
from tasks.device.armnn_tests import ArmnnTests
from tasks.device.doctest_choice import Selection
from tasks.device.shell import TMP, Device
from tasks.engine.errors import Failed
from tasks.engine.step import Command
from tasks.recipes import armnn

from ..adbd.packages import packages
from ..adbd.rack import ARM_BOARD, rack
from ..real_builds import ABI, OPTIONS
from .timing import REQUEST, Bench, Timing

ROUNDS = 7
FILES = (
    *(f"lib/libarmnn{name}.so" for name in ("", "BasePipeServer", "TestUtils", "Delegate")),
    *(f"lib/libtimelineDecoder{name}.so" for name in ("", "Json")),
    *(f"bin/{name}" for name in ("GatordMock", "UnitTests", "DelegateUnitTests")),
)
FIXTURES, REFERENCE = "src/backends/backendsCommon/test", "src/backends/dynamic/reference"
FIXTURE_FOLDERS = (
    "testSharedObject",
    "testDynamicBackend",
    *(f"backendsTestPath{n}" for n in "1235679"),
)


def bench(timed: Bench) -> None:
    run = timed.flags.start(REQUEST.home)  # Nothing here is a cold build, so any home will do.
    goals = armnn.plan_sample(REQUEST, OPTIONS)
    outcomes = run_plan({}, run, [*goals, packages], timed.flags, None)
    with rack(run.store.result(packages)) as boards, patch.dict(os.environ, boards.env):
        (board := boards.board()).install(ARM_BOARD)
        device = probed(adb_device(run.runner, board.serial))
        job = ArmnnTests(run, device, ABI, OPTIONS, Selection())

        def ours() -> int:
            results = (result_of(run, outcomes, goal.name, ABI) for goal in goals)
            return job.session.deployment.send(job.payload(*results)).files

        def guides() -> int:
            commands = list(_guide(device, *map(run.store.result, goals)))
            for command in commands:
                if (result := device.run(command)).status:
                    raise Failed(f"{command} failed:\n{result.first_error}")
            return len(commands)

        work: dict[str, Callable[[], int]] = {"first": ours, "unchanged": ours, "guide": guides}
        times: dict[str, list[float]] = {name: [] for name in work}
        for _ in range(ROUNDS):
            for name, deploy in work.items():
                if name != "unchanged":
                    board.wipe()
                start = time.monotonic()
                count = deploy()
                times[name].append(time.monotonic() - start)
                timed.figures[f"{name}, {'commands' if name == 'guide' else 'files'}"] = count
    for name, seconds in times.items():
        timed.record(name, Timing(median(seconds)))


def _guide(device: Device, result: Path, sample: Path) -> Iterator[Command]:
    """On ndkiln's stripped files, which are the smaller. Linux has no libc++_shared.so."""

    def push(folder: str, *files: Path) -> Command:
        return Command((*device.adb, "push", "-p", *map(str, files), f"{TMP}/{folder}/"), "/")

    def shell(*words: str) -> Command:
        return Command((*device.adb, "shell", *words), "/")

    yield from (push(".", result / name) for name in FILES)
    for name in FIXTURE_FOLDERS:
        files = sorted((result / "bin" / (folder := f"{FIXTURES}/{name}")).iterdir())
        yield shell("mkdir", "-p", f"{TMP}/{folder}")
        if any(map(Path.is_symlink, files)):
            yield from (push(folder, file) for file in files if not file.is_symlink())
            for link in filter(Path.is_symlink, files):
                yield shell("ln", "-s", str(link.readlink()), f"{TMP}/{folder}/{link.name}")
        elif files:
            yield push(folder, *files)
    backends = {
        REFERENCE: result / "bin" / REFERENCE / "Arm_CpuRef_backend.so",
        "dynamic/sample": sample / "lib" / armnn.SAMPLE,
    }
    for folder, file in backends.items():
        yield shell("mkdir", "-p", f"{TMP}/{folder}")
        yield push(folder, file)
