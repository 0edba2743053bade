"""Times a cold build of the whole Arm NN chain against the guide's commands."""

from pathlib import Path
from statistics import median

from tasks.device.armnn_model import PROGRAM, TIME
from tasks.device.qemu import emulator
from tasks.engine.errors import Failed
from tasks.engine.files import remove
from tasks.engine.step import Command, in_order
from tasks.recipes import armnn

from ..real_builds import FLAGS, OPTIONS
from .conan import conan_install
from .interfaces import time_interfaces
from .timing import REQUEST, Bench, Timing

MODEL = "delegate/python/test/test_data/mock_model.tflite"
INFERENCES = {"CpuAcc": 100, "CpuRef": 5}


def bench(timed: Bench) -> None:
    steps = in_order(armnn.plan(REQUEST, OPTIONS))
    sources = [step for step in steps if step.name.endswith("-source")]
    timed.provide(sources)
    build = timed.invoke("build.armnn", *FLAGS)
    timed.time("ndkiln, exact", [timed.exactly(build)])
    for step in (step for step in steps if step.outputs):  # Some are the same in both.
        for entry in timed.run.home.store.glob(f"{step.stem}-*"):
            remove(entry)
    timed.time("ndkiln, in the modes of the pins", [build])
    idle = {"ndkiln, nothing to do": [build]}
    if guide := timed.guide:
        guide.take(timed, sources)
        total, again = Timing(), idle.setdefault("SCons and make, nothing to do", [])
        for stage in guide.chain():
            timed.record(f"  the guide's {stage.library}", timing := guide.cold(timed, stage))
            total += timing
            again += (command for command in stage.commands if {"make", "SCons"} & {*command.argv})
        timed.record("the guide", total)
    timed.repeat(idle | {"conan install, nothing to do": [conan_install(timed, steps)]}, rounds=5)
    time_interfaces(timed)
    if guide:
        programs = {
            "ndkiln": timed.run.store.result(steps[-1]) / PROGRAM,
            "the guide": guide.folder / "armnn/build/tests/ExecuteNetwork",
        }
        _inferences(timed, programs, guide.folder / "armnn" / MODEL)


def _inferences(timed: Bench, programs: dict[str, Path], model: Path) -> None:
    """By ExecuteNetwork's own clock, which leaves out loading."""
    for backend, count in INFERENCES.items():
        times: dict[str, list[float]] = {name: [] for name in programs}
        for name in [*programs] * 5:
            flags = ("-m", str(model), "-c", backend, "-N", "-I", str(count))
            result = timed.run.runner.run(Command((*emulator(), str(programs[name]), *flags), "/"))
            if result.status or len(found := TIME.findall(result.text)) != count:
                raise Failed(f"{programs[name]} did not time {model}:\n{result.first_error}")
            times[name] += map(float, found)
        timed.figures |= {f"ms on {backend}, {name}": median(times[name]) for name in programs}
