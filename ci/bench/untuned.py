"""Times cold builds for which nothing was tuned, against --plain."""

import sys
from dataclasses import replace
from pathlib import Path

from tasks.engine.step import Command

from . import armhf
from .timing import INVOKE, REQUEST, Bench

OLD_ACL = {"NDKILN_VERSIONS": str(Path(__file__).with_suffix(".toml"))}
# That release leaves out includes which today's libstdc++ needs.
OLD_FLAGS = ("--option", "extra_cxx_flags=-include limits")


def bench(timed: Bench) -> None:
    def old(command: Command) -> Command:
        return replace(command, env={**command.env, **OLD_ACL})

    timed.provide([REQUEST.step(name) for name in ("acl", "clblast", "opencl-headers", "cmake")])
    timed.measure(old(timed.command(*INVOKE, "fetch.source", "acl", "--profile", "debian")))
    flags = timed.invoke("build.acl", abi=armhf.ARMHF.name).argv[len(INVOKE) + 1 :]
    builds = {
        "ACL, --multi-isa": timed.invoke("build.acl", "--multi-isa"),
        "ACL, host": timed.invoke("build.acl", abi="host"),
        "ACL, 32-bit Arm": timed.command(sys.executable, "-m", armhf.__name__, *flags),
        "ACL 20.08": old(timed.invoke("build.acl", *OLD_FLAGS)),
        "CLBlast": timed.invoke("build.clblast", abi="host"),
        "CMake": timed.invoke("build.cmake", abi="host"),
    }
    for name, command in builds.items():
        timed.time(name, [command])
        if timed.guide:
            timed.time(f"{name}, --plain", [replace(command, argv=(*command.argv, "--plain"))])
