"""The `device.push-tvm` task."""

from dataclasses import dataclass, replace
from typing import Any

from ..device.payload import with_libraries
from ..recipes import tvm
from ..recipes.catalogue import RECIPES
from ..recipes.flags import api_level, flag, refuse
from ..recipes.hexagon import chosen_archs
from ..recipes.request import Request
from ..recipes.tvm_build import ANDROID, SKEL, TEMPLATE
from ..toolchains.abis import DSPS
from .build import build
from .devices import OneDevice, result_of, show_commands
from .running import RunFlags
from .summary import show_settings
lazy from ..device import dsp
lazy from ..device.session import Session
lazy from ..device.tvm_server import Server

PORTS = range(1024, 65535)


@dataclass(frozen=True)
class Serving:
    serve: bool = flag(False, "Start the RPC server and forward its port, until Ctrl-C.")
    port: str = flag("9090", "The server's port, there and here. Default: 9090.")
    key: str = flag("", "The key that clients must give.")


def push_tvm(
    report: dict[str, Any],
    request: Request,
    flags: RunFlags,
    choice: OneDevice,
    options: tvm.TvmOptions,
    serving: Serving,
) -> None:
    """Build TVM's hexagon_api for a device's chip, and put its files there."""
    archs, port = chosen_archs(options.arch, tvm.ARCHS), serving.port.strip()
    refuse(
        {
            "A device takes one --arch.": len(archs) > 1,
            f"--port takes a number from {PORTS[0]} to {PORTS[-1]}, not {port!r}.": (
                port not in map(str, PORTS)
            ),
        }
    )
    run = flags.start(request.home)
    [device] = choice.choose(run, flags.dry_run)
    device.facts.choose_abis(device.serial, (), [tvm.ABI], "TVM", api_level(request.api) or tvm.API)
    if archs and not flags.dry_run:
        dsp.check_runs(device, archs[0])
    if not archs:
        chip = dsp.chip_of(device, "--arch")
        archs = chip.best_of(tvm.ARCHS)
        refuse({f"{chip.name} has Hexagon v{chip.arch}, and TVM needs v{tvm.ARCHS[0]}.": not archs})
    options = replace(options, arch=[f"v{archs[0]}"])
    outcomes = build(report, run, request, flags, RECIPES["tvm-hexagon-api"], options)
    session = Session(run, device, tvm.ABI, "tvm")
    folder = f"{session.deployment.folder}/lib"
    server = Server(
        session := replace(session, env=dsp.search_path([folder])), int(port), serving.key
    )
    if flags.dry_run:
        serve = [server.forward, device.shell_command(server.script)] * serving.serve
        show_commands(report, device, [*session.commands([]), *serve])
        return
    result = result_of(run, outcomes, "tvm-hexagon-api", DSPS[archs[0]])
    payload = with_libraries(device, tvm.ABI, result, [f"lib/{name}" for name in ANDROID])
    payload |= {f"lib/{name}": result[f"lib/{name}"] for name in (SKEL, TEMPLATE)}
    with session.holding(payload):
        if serving.serve:
            server.serve()
    show_settings(
        report, f"{folder} on {device.serial}", {"LD_LIBRARY_PATH": folder, **session.env}
    )
