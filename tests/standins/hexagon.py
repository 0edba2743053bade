"""Hexagon SDKs with the real layouts around this machine's clang, which emits true Hexagon ELF.

Clang 14 ends at v69, so for later versions the compiler rewrites the version in what it emits.
"""

import json
from pathlib import Path

from tasks.toolchains.needs import CLANG, LLD

from .ndk import ANDROID, link, write

FILES = Path(__file__).with_name("hexagon_sdk")
CONTROLLERS = {"armeabi-v7a": "android_Release", "arm64-v8a": "android_Release_aarch64"}
SDK_LIBRARIES = (
    *("libs/common/atomic", "libs/common/rpcmem"),
    *("libs/fastcv/dspCV", "test/common/test_util"),
)
COMPILER = r"""#!/bin/bash
for word; do
  case $word in -mv7?) later=${{word#-mv}} ;; esac
  [ "$before" = -o ] && out=$word
  before=$word
done
[ "$1" = --version ] && exec {clang} --version
{clang} --target=hexagon -nostdinc -nostdlib -w --ld-path={lld} \
  "${{@/#-mv7?/-mv69}}" || exit
[ -z "$later" ] || printf "\\x$later" | dd of="$out" bs=1 seek=36 conv=notrunc status=none
"""
# It takes long enough for a second one to meet it.
QAIC = """#!/bin/sh
for out; do :; done
mkdir "$out/.busy" || { echo "qaic: error: two runs write the same files"; exit 1; }
sleep 0.2
echo '#define QAIC 1' >"$out/hexagon_rpc.h"
echo 'int hexagon_rpc_stub(void) { return 0; }' >"$out/hexagon_rpc_stub.c"
echo 'int hexagon_rpc_skel(void) { return 0; }' >"$out/hexagon_rpc_skel.c"
rmdir "$out/.busy"
"""


def _common(root, version, tools):
    numbers = zip(("MAJOR", "MINOR", "MAINT", "BUILD"), [*version.split("."), 0], strict=False)
    header = "".join(f"#define VERSION_{name}    {number}\r\n" for name, number in numbers)
    (root / "incs/stddef").mkdir(parents=True)
    (root / "incs/version.h").write_bytes(b"/* \xa9 */\r\n" + header.encode())
    write(root / "setup_sdk_env.source", (FILES / "setup_sdk_env.source").read_text())
    folder = root / "tools/HEXAGON_Tools" / tools / "Tools"
    lld = folder / "bin/ld.lld"
    for name in ("hexagon-clang", "hexagon-clang++"):
        write(folder / "bin" / name, COMPILER.format(clang=CLANG.find(), lld=lld), 0o755)
    lld.symlink_to(LLD.find())  # Clang knows it only by this name.
    return folder


def _fastrpc(folder, abi, ndk):
    folder.mkdir(parents=True)
    link(folder / "libcdsprpc.so", f"{ANDROID[abi].triple}21", next(ndk.rglob("note.S")))


def make_sdk3(root, ndk, version="3.4.3", tools="8.3.02"):
    _common(root, version, tools)
    write(root / "build/make.d/rules.min", (FILES / "rules.min").read_text())
    write(root / "tools/qaic/Makefile", (FILES / "qaic.min").read_text())
    write(root / "scripts/testsig.py", (FILES / "testsig.txt").read_text())
    for library in SDK_LIBRARIES:
        write(root / library / "Makefile", (FILES / "library.min").read_text())
    own_ndk = root / "tools/android-ndk-r19c"  # It is cut down to one API level.
    write(own_ndk / "platforms/android-26/arch-arm64/usr/lib/crtbegin_dynamic.o", "")
    (own_ndk / "toolchains").symlink_to(ndk / "toolchains")
    for abi, variant in CONTROLLERS.items():
        _fastrpc(root / "libs/common/remote/ship" / variant, abi, ndk)
    return root


def make_sdk4(root, ndk, version="4.5.0.3", tools="8.5.08"):
    write(_common(root, version, tools) / "lib/iss/libwrapper.so", "")
    if version >= "6":
        (root / "incs/version.h").unlink()
        write(root / "hexagon_sdk.json", json.dumps({"root": {"id": {"version": version}}}))
    write(root / "ipc/fastrpc/qaic/Ubuntu16/qaic", "#!/bin/sh\nexit 1\n", 0o755)
    write(root / "ipc/fastrpc/qaic/Ubuntu18/qaic", QAIC, 0o755)
    write(root / "utils/scripts/signer.py", (FILES / "testsig.txt").read_text())
    _fastrpc(root / "ipc/fastrpc/remote/ship/android_aarch64", "arm64-v8a", ndk)
    files = [
        *("ipc/fastrpc/rpcmem/inc/rpcmem.h", "utils/googletest/gtest/CMakeLists.txt"),
        "libs/qhl/prebuilt/hexagon_toolv84_v68/libqhmath.a",
        "libs/qhl_hvx/prebuilt/hexagon_toolv84_v68/libqhmath_hvx.a",
    ]
    for arch in ("v66", "v68", "v73"):
        files += (f"rtos/qurt/compute{arch}/include/{name}/a.h" for name in ("posix", "qurt"))
        files.append(f"ipc/fastrpc/rtld/ship/hexagon_toolv84_{arch}/dlfcn.h")
    for name in files:
        write(root / name, "")
    return root
