"""TVM's hexagon_api: its runtime and RPC server for Android, Hexagon and the simulator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..builders.cmake import check_folders
from ..builders.copies import copy_of, make_copy
from ..builders.install import copy, install_licences, strip_binary
from ..engine.context import Context
from ..engine.errors import BadRequest
from ..engine.step import WORK, Command, Step
from ..toolchains.abis import ABIS, DSPS
from ..toolchains.hexagon import ANY_LATER, Sdk
from ..toolchains.host import host_toolchain
from ..toolchains.needs import MAKE, require
from ..toolchains.toolchain import PROGRAM_PAGES, Toolchain
from .cmake import chosen_cmake
from .hexagon import SdkOptions, chosen_archs
from .native import checked, logic
from .request import Request, flag

API, ABI, ARCHS = 28, ABIS["arm64-v8a"], (65, 66, 68, 69, 73, 75)
SDK_VERSIONS = ((4,), ANY_LATER)
APP, RPC, BUILD = "apps/hexagon_api", "src/runtime/hexagon/rpc", f"{WORK}/build"
QAIC, GTEST = "ipc/fastrpc/qaic/Ubuntu*/qaic", "utils/googletest/gtest"
SERVER, SKEL, TEMPLATE = "tvm_rpc_android", "libhexagon_rpc_skel.so", "android_bash.sh.template"
ANDROID = (SERVER, "libtvm_runtime.so")
HEXAGON = (SKEL, "libhexagon_rpc_sim.so", "libtvm_runtime.a")
FILES = (*ANDROID, *HEXAGON, "tvm_rpc_x86", TEMPLATE)


@dataclass(frozen=True)
class TvmOptions(SdkOptions):
    arch: Sequence[str] = flag((), "v65, v66, v68, v69, v73 or v75. Default: v68.")
    gtest: bool = flag(False, "Put TVM's Hexagon unit tests into the skel.")


def plan(request: Request, options: TvmOptions) -> list[Step]:
    """Build TVM's hexagon_api, for its HexagonLauncher."""
    request.abis([ABI], "hexagon_api")
    archs = chosen_archs(options.arch, ARCHS) or [68]
    parts = partial(_sdk_parts, archs, options.gtest)
    sdk = options.find(request, "tvm", SDK_VERSIONS, parts, "TVM")
    return [_step(request, sdk, arch, options.gtest, len(archs)) for arch in archs]


def settings(folder: Path) -> dict[str, str]:
    return {"HEXAGON_RPC_LIB_DIR": str(folder / "lib")}


def _sdk_parts(archs: Sequence[int], gtest: bool, _: Sdk) -> Iterator[str]:
    """TVM only warns of each, and fails much later."""
    yield from ("incs/stddef", QAIC, "ipc/fastrpc/rpcmem/inc", *[GTEST] * gtest)
    yield "ipc/fastrpc/remote/ship/android_aarch64/libcdsprpc.so"
    yield "tools/HEXAGON_Tools/*/Tools/lib/iss/libwrapper.so"
    for arch in archs:
        yield from (f"rtos/qurt/computev{arch}/include/{name}" for name in ("posix", "qurt"))
        rtld = {69: "toolv84_v68", 75: "toolv87_v75"}.get(arch, f"toolv84_v{arch}")
        yield f"ipc/fastrpc/rtld/ship/hexagon_{rtld}"
    if max(archs) >= 68:
        yield "libs/qhl/prebuilt/hexagon_toolv84_v68/libqhmath.a"
        yield "libs/qhl_hvx/prebuilt/hexagon_toolv84_v68/libqhmath_hvx.a"


def _step(request: Request, sdk: Sdk, arch: int, gtest: bool, sharers: int) -> Step:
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
    env, rpc = {"QAIC_PATH_OVERRIDE": qaic, **host.env}, f"{copy_of(source)}/{RPC}"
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
        {"recipe": logic(__file__)},
        partial(_build, source, android, host, sharers),
        (sdk.step, android.step, host.step, cmake, source),
        commands,
        tuple(f"lib/{name}" for name in FILES),
        check,
        shareable=False,  # It has the SDK's code linked in.
    )


def _build(
    source: Step, android: Toolchain, host: Toolchain, sharers: int, context: Context
) -> None:
    require(context.step.label, [MAKE])
    host.prepare(context)
    android.prepare(context)
    if not ((tree := make_copy(context, source)) / APP).is_dir():
        raise BadRequest(f"This TVM has no {APP}. Releases from v0.25.0 on lack it.")
    # The app passes no flags on, but a sub-build reads this file, and then not the tree's own.
    for part in ("android", "hexagon", "x86"):
        lines = ["set(USE_CCACHE OFF)"]
        for kind, more in {"SHARED": "", "EXE": PROGRAM_PAGES}.items() if part == "android" else ():
            flags = " ".join([*android.link_flags, more])
            lines.append(f'string(APPEND CMAKE_{kind}_LINKER_FLAGS " {flags}")')
        name = f"{part}_tvm_runtime_rpc"
        folder = Path(context.place(BUILD), f"{name}-prefix/src/{name}-build")
        if not (config := folder / "config.cmake").exists():
            folder.mkdir(parents=True, exist_ok=True)
            config.write_text("\n".join(lines))
    *first, make = context.step.commands
    context.progress("configuring")
    for command in first:
        context.run(command)
    context.progress("compiling")
    context.run_make(make, sharers)
    for file in Path(context.place(BUILD), "hexagon_rpc").iterdir():
        copy(file, context.out / "lib" / file.name, 0o755)
        if file.name in ANDROID:
            strip_binary(context, android, context.out / "lib" / file.name)
    install_licences(context, tree, "tvm")
