"""An NDK with the real layout around this machine's clang. It emits true Android ELF.

It has no C or C++ library beyond empty stubs. Like r25, it aligns to 4 KB unless told otherwise,
and its start-up code has no writable data.
"""

import json
import stat
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

from tasks.toolchains.needs import CLANG, LLD, LLVM_TOOLS


class Android(NamedTuple):
    triple: str
    folder: str
    """In the sysroot."""


ANDROID = {
    "arm64-v8a": Android("aarch64-linux-android", "aarch64-linux-android"),
    "armeabi-v7a": Android("armv7a-linux-androideabi", "arm-linux-androideabi"),
    "x86": Android("i686-linux-android", "i686-linux-android"),
    "x86_64": Android("x86_64-linux-android", "x86_64-linux-android"),
}
HOST = f"{sys.platform}-x86_64"
LLVM = f"toolchains/llvm/prebuilt/{HOST}"
TOOLCHAIN_FILE = Path(__file__).with_name("android.toolchain.cmake")
REVISION = "25.0.8775105"
APIS = (21, 24, 26, 30)
NOTE = """\
    .section .note.android.ident,"a",%note
    .balign 4
    .long 8, 132, 1
    .asciz "Android"
    .long __ANDROID_API__
    .asciz "r25"
    .fill 124
    .text
    .weak _start
    .hidden _start
_start:
"""
DRIVER = """\
#!/bin/sh
root=$(dirname "$0")/../sysroot/usr/lib
case " $* " in
*" -c "* | *" -E "* | *" -xc++-header "* | *" -dumpversion "*) exec {clang} -nostdinc "$@" ;;
esac
triple=$(echo "$1" | sed 's/--target=//; s/[0-9]*$//; s/armv7a/arm/')
case "${{0##*/}} $* " in
*" -static-libstdc++ "*) ;;
clang++*) set -- "$@" -lc++_shared ;;
esac
case " $* " in *" -nostartfiles "*) ;; *) set -- "$@" -xassembler-with-cpp "$root/note.S" ;; esac
exec {clang} -nostdlib -w --ld-path={lld} -Wl,-z,max-page-size=4096 "$@" \\
    -L"$root/$triple" -L"$root/$triple/stubs" -lc
"""
OLD_DRIVER = """\
#!/bin/sh
case " $* " in
*" -ffile-prefix-map="* | *" -fpch-instantiate-templates "*) echo "unknown argument"; exit 1 ;;
*" -c "* | *" --version "*) exec {clang} -nostdinc "$@" ;;
esac
exec {clang} -nostdlib -w --ld-path={lld} -Wl,-z,max-page-size=4096 "$(dirname "$0")/../note.S" "$@"
"""
GNU_TOOLS = {
    **{f"{cpu}-linux-android": f"{cpu}-linux-android" for cpu in ("aarch64", "mips64el")},
    "arm-linux-androideabi": "arm-linux-androideabi",
    "x86": "i686-linux-android",
    "x86_64": "x86_64-linux-android",
}
WRAPPER = '#!/bin/sh\nexec $(dirname $0)/{driver} --target={target} "$@"\n'


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def write_top(root, revision):
    """The files outside toolchains/."""
    write(root / "source.properties", f"Pkg.Desc = Android NDK\nPkg.Revision = {revision}\n")
    write(root / "meta/platforms.json", json.dumps({"min": 19, "max": 33}))
    write(root / "NOTICE.toolchain", "The licences of LLVM and libc++.\n")
    write(root / "build/cmake/android.toolchain.cmake", TOOLCHAIN_FILE.read_text())


def make_ndk(root):
    llvm = root / LLVM
    write_top(root, REVISION)
    write(note := llvm / "sysroot/usr/lib/note.S", NOTE)
    write(llvm / "sysroot/usr/include/jni.h", "#pragma once\n")
    write(llvm / "bin/clang-14", DRIVER.format(clang=CLANG.find(), lld=LLD.find()), 0o755)
    (llvm / "bin/clang").symlink_to("clang-14")
    (llvm / "bin/clang++").symlink_to("clang")
    write(llvm / "bin/llvm-ar", f'#!/bin/sh\nexec {LLVM_TOOLS.find()} "$@"\n', 0o755)
    write(llvm / "bin/llvm-ranlib", f'#!/bin/sh\nexec {LLVM_TOOLS.find()} s "$@"\n', 0o755)
    objcopy = LLVM_TOOLS.find().resolve().with_name("llvm-objcopy")
    write(llvm / "bin/llvm-objcopy", f'#!/bin/sh\nexec {objcopy} "$@"\n', 0o755)
    for abi in ANDROID.values():
        for target in (f"{abi.triple}{api}" for api in APIS):
            for driver in ("clang", "clang++"):
                text = WRAPPER.format(driver=driver, target=target)
                write(llvm / f"bin/{target}-{driver}", text, 0o755)
        folder = note.parent / abi.folder
        (folder / "stubs").mkdir(parents=True)
        write(folder / "libatomic.a", "!<arch>\n")
        for name in (
            "libc++_shared.so",
            *(f"stubs/lib{n}.so" for n in ("c", "m", "dl", "log", "z")),
        ):
            link(folder / name, f"{abi.triple}21", note, "-Wl,-z,max-page-size=4096")
    return root


def make_r16(root):
    """Its clang is old, and its other tools are GNU's."""
    write(root / "source.properties", "Pkg.Desc = Android NDK\nPkg.Revision = 16.1.4479499\n")
    write(root / LLVM / "note.S", NOTE.replace("r25", "r16"))
    write(root / LLVM / "bin/clang", OLD_DRIVER.format(clang=CLANG.find(), lld=LLD.find()), 0o755)
    (root / LLVM / "bin/clang++").symlink_to("clang")
    text = TOOLCHAIN_FILE.with_name("r16.toolchain.cmake").read_text()
    write(root / "build/cmake/android.toolchain.cmake", text)
    for folder, triple in GNU_TOOLS.items():
        for tool in ("ar", "ranlib", "objcopy"):
            real = LLVM_TOOLS.find().resolve().with_name(f"llvm-{tool}")
            path = root / f"toolchains/{folder}-4.9/prebuilt/{HOST}/bin/{triple}-{tool}"
            write(path, f'#!/bin/sh\nexec {real} "$@"\n', 0o755)
    return root


def link(output, target, *arguments, soname=True):
    """Link a shared library with no other libraries."""
    flags = [f"--target={target}", "-shared", "-nostdlib", f"--ld-path={LLD.find()}"]
    flags += [f"-Wl,-soname,{output.name}"] if soname else []
    subprocess.run([CLANG.find(), *flags, *arguments, "-o", output], check=True)
    return output


def zip_tree(folder, archive):
    """Zip it as Google does: under its own name, with links and modes."""
    with zipfile.ZipFile(archive, "w") as file:
        for path in sorted(folder.rglob("*")):
            name = str(path.relative_to(folder.parent))
            if path.is_symlink():
                info = zipfile.ZipInfo(name)
                info.external_attr = (stat.S_IFLNK | 0o777) << 16
                file.writestr(info, str(path.readlink()))
            else:
                file.write(path, name)
    return archive


def protect_past_the_end(library):
    """What common-page-size=16384 makes lld before 18 do to a 64-bit library without data."""
    with library.open("r+b") as file:
        elf = ELFFile(file)
        [number] = (n for n, s in enumerate(elf.iter_segments()) if s["p_type"] == "PT_GNU_RELRO")
        start = elf.get_segment(number)["p_vaddr"]
        file.seek(elf["e_phoff"] + number * elf["e_phentsize"] + 40)  # p_memsz
        file.write((16384 - start % 16384).to_bytes(8, "little"))
