"""Times a cold build of the whole Arm NN chain against the guide's commands."""

from tasks.engine.step import Command, in_order
from tasks.recipes import armnn

from ..real_builds import FLAGS, OPTIONS
from .conan import conan_install
from .guide import Guide
from .timing import REQUEST, Bench, Timing


def bench(timed: Bench) -> None:
    steps = in_order(armnn.plan(REQUEST, OPTIONS))
    sources = [step for step in steps if step.name.endswith("-source")]
    timed.provide(sources)
    timed.time("ndkiln", [timed.invoke("build.armnn", *FLAGS)])
    idle = {
        "ndkiln, nothing to do": [timed.invoke("build.armnn", *FLAGS)],
        "conan install, nothing to do": [conan_install(timed, steps)],
    }
    timed.repeat(idle)
    if not timed.guide:
        return
    total, again = Timing(), list[Command]()
    for stage in Guide(timed.run, sources).chain():
        timed.time(name := f"  the guide's {stage.library}", stage.commands)
        total += timed.timings[name]
        again += (command for command in stage.commands if {"make", "SCons"} & {*command.argv})
    timed.record("the guide", total)
    timed.repeat({"SCons and make, nothing to do": again}, rounds=3)
