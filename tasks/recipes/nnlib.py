"""Hexagon NN for MACE: the skel, which runs on the DSP, and its controller."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..engine import machine
from ..engine.errors import BadRequest
from ..engine.step import Step
from ..toolchains.abis import ABIS, DSPS
from ..toolchains.hexagon import TOOLS_83, Sdk, numbers
from ..toolchains.toolchain import PAGE_SIZE
from .flags import api_level, flag, refuse
from .hexagon import SdkOptions, chosen_archs, chosen_chips
from .nnlib_make import QAIC, SDK_LIBRARIES, Make
from .request import Request

SKEL, CONTROLLER = "lib/libhexagon_nn_skel.so", "lib/libhexagon_controller.so"
TEST = "bin/controller_test"
ARCHS = (60, 65, 66)
CONTROLLERS = {"armeabi-v7a": "android_Release", "arm64-v8a": "android_Release_aarch64"}
SDK_VERSIONS = ((3, 4), (4,))  # The compiler of 3.3 crashes, and 4 has no libs/common.
SDK_NDK, SDK_API, NEWEST_NDK = "tools/android-ndk-*", 26, 21


@dataclass(frozen=True)
class SkelOptions(SdkOptions):
    soc: Sequence[str] = flag((), "Chips, such as SD855 or SM8150, or `all` for the guide's.")
    arch: Sequence[str] = flag((), "v60, v65 or v66, instead of a chip.")
    arch_code: bool = flag(True, "Use the code written for v65 and v66.")

    @property
    def archs(self) -> list[int]:
        of_chips = (arch for chip in chosen_chips(self.soc) for arch in chip.best_of(ARCHS))
        return sorted({*of_chips, *chosen_archs(self.arch, ARCHS)})


def plan_skel(request: Request, options: SkelOptions) -> list[Step]:
    """Build Hexagon NN's skel for each chip. Chips with the same architecture share one."""
    refuse(
        {
            "Say which skel to build: --soc SD855, --soc all or --arch v66.": not options.archs,
            "A skel runs on the DSP, so it takes --soc or --arch, not --abi.": bool(request.abi),
        }
    )
    sdk = _sdk(request, options, ())
    tools = "toolv82" if sdk.version < TOOLS_83 else "toolv83"
    steps = []
    for arch in options.archs:
        variables = {"V": f"hexagon_Release_dynamic_{tools}_v{arch}"}
        variables |= {f"V{arch}": "1"} if options.arch_code and arch > 60 else {}
        build = Make(sdk, request.step("nnlib"), variables)
        steps.append(build.step("hexagon-skel", DSPS[arch], None, [SKEL]))
    return steps


def plan_controller(request: Request, options: SdkOptions) -> list[Step]:
    """Build Hexagon NN's controller for MACE, with controller_test."""
    abis = request.abis([ABIS[name] for name in CONTROLLERS], "The controller")
    ndk, api = request.chosen_ndk if request.ndk else None, api_level(request.api)
    if ndk and (ndk.major or 0) > NEWEST_NDK:
        raise BadRequest(
            f"The SDK's makefiles need NDK r{NEWEST_NDK} or older, not {ndk.name}. "
            "Without --ndk they use the SDK's own."
        )
    sdk = _sdk(request, options, [] if ndk else [SDK_NDK])
    _check_level(ndk.step.at if ndk else sdk.newest(SDK_NDK), api or SDK_API)
    steps = []
    for abi in abis:
        variables = {"V": CONTROLLERS[abi.name], "CDSP_FLAG": "1"}
        variables |= {"ANDROID_ROOT_DIR": ndk.step.folder} if ndk else {}
        variables |= {"API_LEVEL": str(api)} if api else {}
        for target in ("libhexagon_controller", "controller_test"):  # These add to the SDK's flags.
            variables[f"{target}.LD_FLAGS"] = f"-z,max-page-size={PAGE_SIZE}"
        build = Make(sdk, request.step("nnlib"), variables, [ndk.step] if ndk else [])
        steps.append(build.step("hexagon-controller", abi, api or SDK_API, [CONTROLLER, TEST]))
    return steps


def _check_level(ndk: Path | None, api: int) -> None:
    """The SDK's own copy of the NDK is cut down to one level."""
    folders = machine.glob(ndk, "platforms/android-*") if ndk else []
    levels = sorted(level for folder in folders for level in numbers(folder.name))
    if levels and api not in levels:
        raise BadRequest(
            f"The NDK at {ndk} has only API {', '.join(map(str, levels))}, not {api}. "
            f"Choose such an --api, or give --ndk a whole NDK r{NEWEST_NDK} or older."
        )


def plan_both(request: Request, options: SkelOptions) -> list[Step]:
    """The controllers for the request's ABIs, and the skels that the options name, if any."""
    skels = plan_skel(replace(request, abi=()), options) if options.archs else []
    return [*plan_controller(request, options), *skels]


def _sdk(request: Request, options: SdkOptions, more: Sequence[str]) -> Sdk:
    parts = ["build/make.d/rules.min", QAIC, *SDK_LIBRARIES, *more]
    sdk = options.find(request, "nnlib", SDK_VERSIONS, lambda _: parts, "Hexagon NN")
    for what, path in {"The Hexagon SDK": sdk.root, "NDKILN_HOME": request.home.root}.items():
        if found := re.search(r"""[\s"#$%&'()*,:;<=>?[\\\]`|]""", str(path)):
            raise BadRequest(
                f"{what} is at {path}, and nnlib's makefiles cannot take {found[0]!r}."
            )
    return sdk
