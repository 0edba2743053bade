"""Times the short tasks on a finished Arm NN chain, through each way to start them."""

import sys
from dataclasses import replace

import tomlkit

from tasks.engine.step import Command

from ..real_builds import FLAGS
from .timing import ABI, INVOKE, ROOT, Bench


def time_interfaces(timed: Bench) -> None:
    home = timed.run.home.root
    wheel = timed.environment("wheel", str(ROOT)) / "ndkiln"
    tasks = {
        "nothing to do": timed.invoke("build.armnn", *FLAGS),
        "--dry-run": timed.invoke("build.armnn", *FLAGS, "--dry-run"),
        "package.archive": timed.invoke("package.archive", "armnn", *FLAGS),
        "package.sbom": timed.invoke("package.sbom", "armnn", *FLAGS),
        "verify": timed.command(*INVOKE, "verify", f"{home}/out/{ABI}/armnn", "--abi", ABI),
        "cache.list": timed.command(*INVOKE, "cache.list"),
        "cache.check": timed.command(*INVOKE, "cache.check"),
    }
    for name, command in tasks.items():
        timed.time(f"{name}, the first time", [command])
        installed = replace(command, argv=(str(wheel), *command.argv[len(INVOKE) :]), cwd=str(home))
        work = {f"{name}, invoke": [command], f"{name}, the wheel": [installed]}
        if name == "nothing to do":
            work[f"{name}, nox"] = [_matrix(timed)]
        timed.repeat(work, rounds=7)


def _matrix(timed: Bench) -> Command:
    """Nox builds matrices. This one has the chain as its one cell."""
    features = {flag.removeprefix("--").replace("-", "_"): True for flag in FLAGS}
    cell = {"build": "armnn", "profile": ["debian"], "abi": [ABI], "features": {"all": features}}
    pins = timed.run.home.root / "matrix.toml"
    pins.write_text(tomlkit.dumps({"matrices": {"android": [cell]}}))
    flags = ("--offline", "--out", f"{timed.run.home.root}/cells")
    command = timed.command(sys.executable, "-m", "nox", "-s", "android_matrix", "--", *flags)
    return replace(command, env={**command.env, "NDKILN_VERSIONS": str(pins)})
