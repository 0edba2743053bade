"""TVM's hexagon_api: its runtime and RPC server for Android, Hexagon and the simulator."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..builders.cmake import OLD_PROJECTS, check_folders
from ..builders.copies import copy_of
from ..engine.step import Command, Step
from ..toolchains.abis import ABIS, DSPS
from ..toolchains.hexagon import ANY_LATER, Sdk
from ..toolchains.host import host_toolchain
from .cmake import chosen_cmake
from .flags import flag
from .hexagon import SdkOptions, chosen_archs
from .native import checked, logic
from .request import Request
from .tvm_build import ANDROID, APP, BUILD, FILES, GTEST, HEXAGON, QAIC, RPC, build, sdk_parts

API, ABI, ARCHS = 28, ABIS["arm64-v8a"], (65, 66, 68, 69, 73, 75)
SDK_VERSIONS = ((4,), ANY_LATER)


@dataclass(frozen=True)
class TvmOptions(SdkOptions):
    arch: Sequence[str] = flag((), "v65, v66, v68, v69, v73 or v75. Default: v68.")
    gtest: bool = flag(False, "Put TVM's Hexagon unit tests into the skel.")


def plan(request: Request, options: TvmOptions) -> list[Step]:
    """Build TVM's hexagon_api, for its HexagonLauncher."""
    request.abis([ABI], "hexagon_api")
    archs = chosen_archs(options.arch, ARCHS) or [68]
    parts = partial(sdk_parts, archs, options.gtest)
    sdk = options.find(request, "tvm", SDK_VERSIONS, parts, "TVM")
    return [_step(request, sdk, arch, options.gtest) for arch in archs]


def settings(folder: Path) -> dict[str, str]:
    return {"HEXAGON_RPC_LIB_DIR": str(folder / "lib")}


def _step(request: Request, sdk: Sdk, arch: int, gtest: bool) -> Step:
    android, host = request.toolchain(ABI, API), host_toolchain()
    source, cmake, root = request.step("tvm"), chosen_cmake(request), sdk.step.folder
    check_folders(request.home, [android.step, sdk.step])
    options = {
        "ANDROID_ABI": ABI.name,
        "ANDROID_PLATFORM": f"android-{android.api}",
        "USE_ANDROID_TOOLCHAIN": android.cmake["CMAKE_TOOLCHAIN_FILE"],
        "USE_HEXAGON_ARCH": f"v{arch}",
        "USE_HEXAGON_SDK": root,
        "USE_HEXAGON_TOOLCHAIN": f"{sdk.place(sdk.tools)}/Tools",
        "USE_OUTPUT_BINARY_DIR": f"{BUILD}/hexagon_rpc",
        "USE_HEXAGON_QHL": "ON" if arch >= 68 else "OFF",
        **({"USE_HEXAGON_GTEST": f"{root}/{GTEST}"} if gtest else {}),
        **{name: value for name, value in host.cmake.items() if name.endswith("_COMPILER")},
    }
    # TVM itself finds qaic only on some releases of Ubuntu.
    qaic = sdk.place(sdk.newest(QAIC) or sdk.root / QAIC.replace("*", "20"))
    env, rpc = {"QAIC_PATH_OVERRIDE": qaic, **host.env, **OLD_PROJECTS}, f"{copy_of(source)}/{RPC}"
    # Its build commands hold a literal $(MAKE), so Ninja cannot run them.
    generator = (f"{cmake.folder}/bin/cmake", "-G", "Unix Makefiles", "-B", BUILD)
    configure = (
        *generator,
        "-S",
        f"{copy_of(source)}/{APP}",
        *(f"-D{k}={v}" for k, v in options.items()),
    )
    commands = (
        # Two of the sub-builds would race to write these files.
        Command(
            (qaic, f"-I{root}/incs", f"-I{root}/incs/stddef", f"{rpc}/hexagon_rpc.idl", "-o", rpc)
        ),
        Command(configure, env=env),
        Command(("make",), BUILD, env),
    )

    def check(folder: Path) -> list[str]:
        checked(folder / "lib/tvm_rpc_x86", ABIS["host"], None, machine_only=True)
        abis = dict.fromkeys(ANDROID, ABI) | dict.fromkeys(HEXAGON, DSPS[arch])
        return [
            n
            for name, abi in abis.items()
            for n in checked(folder / "lib" / name, abi, android.api)
        ]

    return Step(
        "tvm-hexagon-api",
        DSPS[arch].name,
        # The simulator's library finds those of the SDK by their absolute path.
        {"recipe": logic(__file__), "SDK folder": str(sdk.root), "tools folder": str(sdk.tools)},
        partial(build, source, android, host),
        (sdk.step, android.step, host.step, cmake, source),
        commands,
        tuple(f"lib/{name}" for name in FILES),
        check,
        shareable=False,  # It has the SDK's code linked in.
    )
