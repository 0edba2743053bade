"""Times cold builds for which nothing was tuned, against --plain."""

from .timing import ABI, REQUEST, Bench

BUILDS = {
    "ACL, --multi-isa": (ABI, "build.acl", "--multi-isa"),
    "ACL, host": ("host", "build.acl"),
    "CLBlast": ("host", "build.clblast"),
    "CMake": ("host", "build.cmake"),
}


def bench(timed: Bench) -> None:
    timed.provide([REQUEST.step(name) for name in ("acl", "clblast", "opencl-headers", "cmake")])
    for name, (abi, *words) in BUILDS.items():
        timed.time(name, [timed.invoke(*words, abi=abi)])
        if timed.guide:
            timed.time(f"{name}, --plain", [timed.invoke(*words, "--plain", abi=abi)])
