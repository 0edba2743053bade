"""The device tasks of Hexagon NN."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from ..device.payload import Item, with_libraries
from ..device.shell import Device
from ..engine.context import Run
from ..engine.scheduler import Outcome
from ..engine.step import Step
from ..recipes import nnlib
from ..recipes.catalogue import RECIPES, Recipe
from ..recipes.flags import api_level, flag, refuse, split_commas
from ..recipes.hexagon import SdkOptions
from ..recipes.nnlib import SkelOptions
from ..recipes.request import Pinned, Request
from ..toolchains.abis import ABIS, DSPS
from ..toolchains.hexagon import ANY_LATER
from .build import build
from .devices import OneDevice, result_of, show_commands
from .running import RunFlags, run_plan
from .summary import show_settings
lazy from ..device import dsp
lazy from ..device.deploy import Deployment
lazy from ..device.session import Session
lazy from ..device.testsig import Signing, parts
lazy from ..device.vendor import VendorFile

SKEL = PurePosixPath(nnlib.SKEL).name
INSTALLED = "skel"
"""The deployment of a skel that needs no root."""


@dataclass(frozen=True)
class Place:
    system: bool = flag(False, "Replace the vendor's skel, which is saved first. It needs root.")
    restore: bool = flag(False, "Put the vendor's skel back.")


@dataclass(frozen=True)
class WithSkel:
    skel: bool = flag(True, "Build and send the skel too, instead of using an installed one.")


def _for_device(options: SkelOptions, device: Device) -> SkelOptions:
    refuse({"A device takes one skel. Give one --soc or --arch.": len(options.archs) > 1})
    if options.archs:
        dsp.check_runs(device, options.archs[0])
        return options
    return replace(options, soc=[dsp.chip_of(device, "--soc or --arch").name])


def install_testsig(
    report: dict[str, Any], flags: RunFlags, choice: OneDevice, options: SdkOptions
) -> None:
    """Let a device's DSP load unsigned code. The SDK's script turns verity off, and restarts it."""
    run = flags.start((pinned := Pinned()).home)
    [device] = choice.choose(run, flags.dry_run)
    signing = Signing(options.find(pinned, "tvm", ((3,), ANY_LATER), parts, "A testsig"), device)
    needs, commands = (signing.sdk.step,), (signing.command,)
    step = Step(
        "testsig", None, {"device": device.serial}, signing, needs, commands, at=signing.sdk.root
    )
    run_plan(report, run, [step], flags, None)


def install_skel(
    report: dict[str, Any],
    request: Request,
    flags: RunFlags,
    choice: OneDevice,
    options: SkelOptions,
    place: Place,
) -> None:
    """Build the skel for a device's chip, and put it where the DSP can find it."""
    refuse({"Give only one of --system and --restore.": place.system and place.restore})
    run = flags.start(request.home)
    [device] = choice.choose(run, flags.dry_run)
    vendor = VendorFile(device, f"{dsp.VENDOR}/{SKEL}")
    if place.restore:
        _restore(report, run, flags, vendor)
        return
    options = _for_device(options, device)
    deployment = Deployment(device, run.home, "skel-for-system" if place.system else INSTALLED)
    replacing = vendor.replacing(f"{deployment.folder}/{SKEL}")
    outcomes = build(report, run, request, flags, RECIPES["hexagon-skel"], options)
    if flags.dry_run:
        commands = deployment.commands + vendor.commands(replacing) * place.system
        show_commands(report, device, commands)
        return
    with run.lock(device.lock):
        deployment.send({SKEL: _skel(run, outcomes, options)})
        if place.system:
            vendor.change(replacing)
            print(f"Installed {vendor.path}. --restore undoes that.")
        else:
            settings = dsp.search_path([deployment.folder])
            show_settings(report, f"the skel on {device.serial}", settings)


def _restore(report: dict[str, Any], run: Run, flags: RunFlags, vendor: VendorFile) -> None:
    if flags.dry_run:
        show_commands(report, vendor.device, vendor.commands(vendor.restoring))
        return
    with run.lock(vendor.device.lock):
        unchanged = vendor.change(vendor.restoring)
    print(f"ndkiln had not changed {vendor.path}." if unchanged else f"Restored {vendor.path}.")


def _skel(run: Run, outcomes: list[Outcome], options: SkelOptions) -> Item:
    return result_of(run, outcomes, "hexagon-skel", DSPS[options.archs[0]])[nnlib.SKEL]


def test_hexagon(
    report: dict[str, Any],
    request: Request,
    flags: RunFlags,
    choice: OneDevice,
    options: SkelOptions,
    wanted: WithSkel,
) -> None:
    """Run controller_test on a device, which loads the skel on its DSP."""
    refuse({"--no-skel takes no --soc or --arch.": bool(options.archs) and not wanted.skel})
    run = flags.start(request.home)
    [device] = choice.choose(run, flags.dry_run)
    options = _for_device(options, device) if wanted.skel else options
    supported, asked = [ABIS[name] for name in nnlib.CONTROLLERS], split_commas(request.abi)
    api = api_level(request.api) or nnlib.SDK_API
    abis = device.facts.choose_abis(device.serial, asked, supported, "the controller", api)
    installed = Deployment(device, run.home, INSTALLED).folder
    request = replace(request, abi=[abi.name for abi in abis])
    outcomes = build(report, run, request, flags, Recipe(nnlib.plan_both, SkelOptions), options)
    for abi in abis:
        session = Session(run, device, abi, "hexagon-test")
        own = f"{session.deployment.folder}/dsp" if wanted.skel else installed
        session = replace(session, env=dsp.search_path([own]))
        if flags.dry_run:
            show_commands(report, device, session.commands([session.script(nnlib.TEST)]))
            continue
        controller = result_of(run, outcomes, "hexagon-controller", abi)
        payload = with_libraries(device, abi, controller, [nnlib.TEST])
        payload |= {f"dsp/{SKEL}": _skel(run, outcomes, options)} if wanted.skel else {}
        with session.holding(payload):
            said = dsp.test_controller(session).text.strip()
        print(f"controller_test on {session.step.label}:\n{said}")
