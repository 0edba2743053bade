"""Builds the real Arm NN chain from Debian's sources, and tests it under QEMU."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch
from xml.etree import ElementTree

from tasks.builders.cmake import CMakeProject
from tasks.builders.copies import copy_of
from tasks.builders.graph import Graph
from tasks.builders.install import copy
from tasks.builders.ninja import wheel
from tasks.cli.device_model import Model, WithTools, run_model
from tasks.cli.device_tests import Cases, Tested, test_armnn
from tasks.cli.devices import Devices
from tasks.cli.flags import task
from tasks.cli.running import RunFlags, run_plan
from tasks.device.qemu import emulator
from tasks.engine.context import Context
from tasks.engine.errors import Failed
from tasks.engine.step import Command, Step
from tasks.recipes import armnn
from tasks.recipes.flags import flag
from tasks.recipes.native_cmake import cmake_step
from tasks.recipes.request import ARM_API, Request
from tasks.sources.pins_file import read_pins
from tasks.sources.steps import user_source
from tasks.toolchains.abis import ABIS

from .adbd.packages import packages
from .adbd.rack import ARM_BOARD, rack
from .program import run_task
from .unmarked import write_unmarked

ABI = ABIS["linux-aarch64"]
OPTIONS = Tested(tools=True)
FLAGS = ("--parser", "--delegate", "--tests", "--tools", "--sample-backend")
QEMU = Devices(device="qemu")
MODEL = "tensorflow/python/compiler/mlir/multi_add.tflite"


@dataclass(frozen=True)
class Also:
    all_modes: bool = flag(False, "Build all exactly and with --plain too, and compare.")


def real_builds(report: dict[str, Any], request: Request, flags: RunFlags, also: Also) -> None:
    """Build Arm NN with its parser, delegate, tools and sample backend, and test it."""
    request = replace(request, abi=[ABI.name], profile=request.profile or "debian")
    run = flags.start(request.home)
    library, backend = armnn.plan_sample(request, OPTIONS)
    program, tensorflow = consumer(request, library), request.step("tensorflow")
    run_plan(report, run, [library, backend, program, tensorflow, packages], flags, None)
    if flags.dry_run:
        return
    inference = str(run.store.result(program) / "bin/inference")
    if (result := run.runner.run(Command((*emulator(), inference), "/"))).status:
        raise Failed(f"The inference on CpuAcc failed:\n{result.text}")
    print("A project that uses the CMake package ran an inference on CpuAcc.")
    model = Model(str(run.store.result(tensorflow) / MODEL))
    run_model(
        {}, request, flags, QEMU, model, WithTools(delegate=True, tests=True, sample_backend=True)
    )

    ours, others = verdicts(request, flags, QEMU, "qemu"), {}
    with rack(run.store.result(packages)) as boards, patch.dict(os.environ, boards.env):
        (board := boards.board()).install(ARM_BOARD)
        others["through adb"] = verdicts(request, flags, Devices(board.serial), "adb")
    if also.all_modes:
        unmarked = read_pins(write_unmarked(request.out_folder / "unmarked.toml"), request.pins)
        others["in an exact build"] = verdicts(request.varied(unmarked), flags, QEMU, "exact")
        others["with --plain"] = verdicts(replace(request, plain=True), flags, QEMU, "plain")
    for name, theirs in others.items():
        if ours != theirs:
            raise Failed(f"The results differ {name}: {[*(ours - theirs), *(theirs - ours)][:20]}")
        print(f"All {ours.total()} cases have the same result {name}.")


def verdicts(
    request: Request, flags: RunFlags, device: Devices, name: str
) -> Counter[tuple[str, str, str]]:
    """Each case's suite, name and result, from the JUnit file of `device.test-armnn`."""
    junit = request.out_folder / f"{name}.xml"
    test_armnn({}, request, flags, device, Cases(junit=str(junit)), OPTIONS)
    return Counter(
        (case.attrib["classname"], case.attrib["name"], next((part.tag for part in case), "passed"))
        for case in ElementTree.parse(junit).iter("testcase")
    )


def consumer(request: Request, library: Step) -> Step:
    """A project of its own that finds Arm NN's CMake package in the store, where it was moved."""
    source = user_source("consumer", Path(__file__).with_name("consumer"), request.home, ())
    toolchain = request.toolchain(ABI, ARM_API)
    project = CMakeProject(
        toolchain, wheel("cmake"), copy_of(source), {}, ["inference"], [source], [library]
    )

    def install(context: Context, _: Graph) -> None:
        copy(context.work / "inference", context.out / "bin/inference", 0o755)
        copy(
            Path(context.place(library.folder), "lib/libarmnn.so"), context.out / "lib/libarmnn.so"
        )

    return cmake_step("consumer", __file__, request, project, install, ["bin/inference"])


if __name__ == "__main__":
    run_task(task("real-builds", real_builds))
