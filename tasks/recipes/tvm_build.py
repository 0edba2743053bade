"""What surrounds TVM's own build: the parts that it needs of the SDK, and its sub-builds."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..builders.copies import make_copy
from ..builders.install import copy, install_licences, strip_binary
from ..builders.workspace import clear
from ..engine.context import Context
from ..engine.errors import BadRequest
from ..engine.step import WORK, Step
from ..toolchains.hexagon import Sdk
from ..toolchains.needs import MAKE, require
from ..toolchains.toolchain import Toolchain

APP, RPC, BUILD = "apps/hexagon_api", "src/runtime/hexagon/rpc", f"{WORK}/build"
QAIC, GTEST = "ipc/fastrpc/qaic/Ubuntu*/qaic", "utils/googletest/gtest"
SERVER, SKEL, TEMPLATE = "tvm_rpc_android", "libhexagon_rpc_skel.so", "android_bash.sh.template"
ANDROID = (SERVER, "libtvm_runtime.so")
HEXAGON = (SKEL, "libhexagon_rpc_sim.so", "libtvm_runtime.a")
FILES = (*ANDROID, *HEXAGON, "tvm_rpc_x86", TEMPLATE)
# By default each is on if this machine has it. GoogleTest without GoogleMock even fails the build.
FOUND_ON_THE_MACHINE = ("USE_CCACHE", "USE_GTEST", "USE_ALTERNATIVE_LINKER", "USE_LIBBACKTRACE")


def sdk_parts(archs: Sequence[int], gtest: bool, _: Sdk) -> Iterator[str]:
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


def build(source: Step, android: Toolchain, host: Toolchain, context: Context) -> None:
    require(context.step.label, [MAKE])
    if context.step.editables:  # make would keep what an edit has outdated in ways that it misses.
        clear(context)
    host.prepare(context)
    android.prepare(context)
    if not ((tree := make_copy(context, source)) / APP).is_dir():
        raise BadRequest(f"This TVM has no {APP}. Releases from v0.25.0 on lack it.")
    # The app passes no flags on, but a sub-build reads this file, and then not the tree's own.
    for part in ("android", "hexagon", "x86"):
        lines = [f"set({option} OFF)" for option in FOUND_ON_THE_MACHINE]
        if part == "android":
            flags = " ".join(android.link_flags)
            lines += (
                f'string(APPEND CMAKE_{k}_LINKER_FLAGS " {flags}")' for k in ("SHARED", "EXE")
            )
        name = f"{part}_tvm_runtime_rpc"
        folder = Path(context.place(BUILD), f"{name}-prefix/src/{name}-build")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.cmake").write_text("\n".join(lines))
    *first, make = context.step.commands
    context.progress("configuring")
    for command in first:
        context.run(command)
    context.progress("compiling")
    context.run_parallel(make)
    for file in Path(context.place(BUILD), "hexagon_rpc").iterdir():
        copy(file, context.out / "lib" / file.name, 0o755)
        if file.name in ANDROID:
            strip_binary(context, android, context.out / "lib" / file.name)
    install_licences(context, tree, "tvm")
