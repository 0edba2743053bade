"""An NDK that builds real C++ for Android's triples, from Debian's clang, lld and libc++.

No registry has bionic, so glibc stands in for it under bionic's file names, and libgcc for LLVM's
helpers and unwinder. What it links therefore runs under QEMU with `device/` as the root, and never
on Android. It has no `__BIONIC__`, stack protector or fortified functions, and the namespace of its
libc++ is not `__ndk1`.
"""

import os
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ci.programs import from_debian
from tasks.engine.files import digest
from tasks.engine.step import Command, Step

from .ndk import ANDROID, LLVM, TOOLCHAIN_FILE, write, write_top

BIONIC = Path(__file__).with_name("bionic")
REVISIONS = {14: "25.0.8775105", 19: "28.2.13676358"}
APIS = (21, 24, 30)
# Debian's programs find LLVM's libraries only where it installs them.
WRAPPER = """\
#!/bin/bash
[[ $1 == -cc1* ]] || set -- {defaults} "$@" {last}
LD_LIBRARY_PATH=${{0%/*}}/../lib exec -a "$0" "${{0%/*}}/{name}.real" "$@"
"""
# Google's clang is built with these. Like bionic, glibc is to declare `syscall` in strict C too.
DEFAULTS = (
    "--start-no-unused-arguments -fuse-ld=lld --rtlib=compiler-rt --unwindlib=libunwind "
    '-stdlib=libc++ -stdlib++-isystem "${0%/*}/../sysroot/usr/include/c++/v1" '
    "-D_DEFAULT_SOURCE --end-no-unused-arguments"
)
UNOPTIMISED = "--start-no-unused-arguments -O0 -g0 --end-no-unused-arguments"
TOOLS = {
    "clang": ("clang", "clang++"),
    "lld": ("ld.lld",),
    "llvm-ar": ("llvm-ar", "llvm-ranlib"),
    "llvm-objcopy": ("llvm-objcopy",),
}
# glibc has these in its loader, which nothing links by name here.
IN_THE_LOADER = """\
void __tls_get_addr(void) {}
void ___tls_get_addr(void) {}
long __stack_chk_guard;
"""


@dataclass(frozen=True)
class Port:
    """Debian's for an ABI. armel passes floats in integer registers, as armeabi-v7a does."""

    architecture: str
    triple: str
    loader: str
    qemu: str


PORTS = {
    "arm64-v8a": Port("arm64", "aarch64-linux-gnu", "ld-linux-aarch64.so.1", "qemu-aarch64"),
    "armeabi-v7a": Port("armel", "arm-linux-gnueabi", "ld-linux.so.3", "qemu-arm"),
    "x86": Port("i386", "i386-linux-gnu", "ld-linux.so.2", "qemu-i386"),
    "x86_64": Port("amd64", "x86_64-linux-gnu", "ld-linux-x86-64.so.2", "qemu-x86_64"),
}


def glibc_ndk(clang, optimising=True):
    """The step whose result is the NDK with that release of clang.

    One that is not `optimising` overrides each -O flag, and so builds in less than half the time.
    """
    programs = (f"clang-{clang}", f"lld-{clang}", f"llvm-{clang}", f"libllvm{clang}")
    programs += (f"libclang-cpp{clang}", f"libclang-common-{clang}-dev")
    headers = ("android-liblog-dev", "android-libnativehelper-dev")
    host = from_debian(f"llvm-{clang}", {"bookworm": (*programs, *headers)}, "usr/lib")
    libraries = ("libc6", "libc6-dev", "linux-libc-dev", "libgcc-12-dev", "zlib1g", "zlib1g-dev")
    libraries += (f"libc++-{clang}-dev",)
    ports = {
        abi: from_debian(f"sysroot-{abi}", {"bookworm": libraries}, "usr/lib", port.architecture)
        for abi, port in PORTS.items()
    }
    own = [Path(__file__), TOOLCHAIN_FILE, *sorted(BIONIC.rglob("*.[ch]"))]
    inputs = {"files": digest([path.read_text() for path in own]), "optimising": str(optimising)}
    return Step(
        "test-ndk",
        None,
        inputs,
        partial(_make, clang, optimising, host, ports),
        (host, *ports.values()),
    )


def emulator(ndk, abi, *folders):
    """What goes before a program. `folders` have the libraries that ship with it."""
    root = ndk / "device" / abi
    path = os.pathsep.join(map(str, [*folders, root / "lib"]))
    return [PORTS[abi].qemu, "-L", str(root), "-E", f"LD_LIBRARY_PATH={path}"]


def _make(clang, optimising, host, ports, context):
    unpacked, llvm = Path(context.place(host.folder)), context.out / LLVM
    write_top(context.out, REVISIONS[clang])
    own = unpacked / f"usr/lib/llvm-{clang}"
    for name, aliases in TOOLS.items():
        _copy(own / "bin" / name, llvm / f"bin/{name}.real")
        defaults = DEFAULTS if name == "clang" else ""
        last = UNOPTIMISED if name == "clang" and not optimising else ""
        text = WRAPPER.format(name=name, defaults=defaults, last=last)
        for alias in aliases:
            write(llvm / "bin" / alias, text, 0o755)
    shutil.copytree(own / "lib/clang", llvm / "lib/clang", ignore_dangling_symlinks=True)
    for pattern in ("libLLVM*.so.*", "libclang-cpp.so.*"):
        for library in unpacked.glob(f"usr/lib/*/{pattern}"):
            if library.is_file() and not (llvm / "lib" / library.name).exists():
                _copy(library, llvm / "lib" / library.name)
    include = llvm / "sysroot/usr/include"
    shutil.copytree(BIONIC, include, ignore=shutil.ignore_patterns("*.c"))
    write(include / "android/ndk-version.h", f"#define __NDK_MAJOR__ {REVISIONS[clang][:2]}\n")
    _copy(unpacked / "usr/include/android/android/log.h", include / "android/log.h")
    _copy(unpacked / "usr/include/android/nativehelper/jni.h", include / "jni.h")
    for abi, step in ports.items():
        sysroot = _Sysroot(context, clang, abi, Path(context.place(step.folder)))
        sysroot.add_headers()
        sysroot.add_c_library()
        sysroot.add_cxx_library()
        sysroot.add_device()


@dataclass
class _Sysroot:
    context: object
    clang: int
    abi: str
    debian: Path

    def __post_init__(self):
        self.android, self.port = ANDROID[self.abi], PORTS[self.abi]
        self.llvm = self.context.out / LLVM
        self.lib = self.llvm / "sysroot/usr/lib" / self.android.folder
        self.shared = self.debian / "lib" / self.port.triple
        self.static = self.debian / "usr/lib" / self.port.triple

    def add_headers(self):
        include, theirs = self.llvm / "sysroot/usr/include", self.debian / "usr/include"
        shutil.copytree(theirs / self.port.triple, include / self.android.folder)
        if not (include / "c++").exists():
            skipped = shutil.ignore_patterns("c++", self.port.triple)
            shutil.copytree(theirs, include, ignore=skipped, dirs_exist_ok=True)
            shutil.copytree(self.debian / f"usr/lib/llvm-{self.clang}/include/c++", include / "c++")

    def add_c_library(self):
        [gcc] = self.debian.glob("usr/lib/gcc/*/12")
        _copy(gcc / "libgcc.a", Path(self.run("clang", "-print-libgcc-file-name").strip()))
        _copy(gcc / "libgcc_eh.a", self.lib / "libunwind.a")
        _copy(gcc / "libatomic.a", self.lib / "libatomic.a")
        for api in APIS:
            folder = self.lib / str(api)
            for name, version in {"libc.so": 6, "libm.so": 6, "libz.so": 1}.items():
                _renamed(self.shared / f"{name}.{version}", folder / name)
            self.compile(BIONIC / "crtbegin.c", "begin.o", api)
            extra = ("-u", "atexit", "-u", "pthread_atfork", self.static / "libc_nonshared.a")
            self.run("ld.lld", "-r", "begin.o", *extra, "-o", folder / "crtbegin_so.o")
            start = (self.static / "Scrt1.o", folder / "crtbegin_so.o")
            self.run("ld.lld", "-r", *start, "-o", "start.o")
            # lld 19 cannot read the unwind tables that it has just joined.
            self.run("llvm-objcopy", "-R", ".eh_frame", "start.o", folder / "crtbegin_dynamic.o")
            for name in ("crtend_so.o", "crtend_android.o"):
                self.compile(os.devnull, folder / name, api)
            write(self.context.work / "loader.c", IN_THE_LOADER)
            self.link(folder / "libdl.so", "-nostdlib", "loader.c", api=api)
            self.link(folder / "liblog.so", BIONIC / "log.c", api=api)
            write(folder / "libc++.so", "INPUT(-lc++_shared)\n")
            write(folder / "libc++.a", "INPUT(-lc++_static)\n")

    def add_cxx_library(self):
        """Like Google's, that of r25 is aligned to 4 KB."""
        archive = self.lib / "libc++_static.a"
        debians = self.debian / f"usr/lib/llvm-{self.clang}/lib/libc++.a"
        # It asks for libpthread and librt, which Android does not have.
        self.run("llvm-objcopy", "--remove-section=.deplibs", debians, archive)
        whole = ("-Wl,--whole-archive", archive, "-Wl,--no-whole-archive", "-latomic", "-lm")
        pages = f"-Wl,-z,max-page-size={4096 if self.clang == 14 else 16384}"
        self.link(self.lib / "libc++_shared.so", *whole, pages, "-Wl,--no-undefined")

    def add_device(self):
        root = self.context.out / "device" / self.abi
        for name, version in {"libc.so": 6, "libm.so": 6, "libz.so": 1, "libdl.so": 2}.items():
            _copy(self.shared / f"{name}.{version}", root / f"lib/{name}.{version}")
            (root / "lib" / name).symlink_to(f"{name}.{version}")
        _copy(self.lib / f"{APIS[0]}/liblog.so", root / "lib/liblog.so")
        for name in ("linker", "linker64"):
            _copy(self.shared / self.port.loader, root / "system/bin" / name)

    def compile(self, source, output, api):
        self.run("clang", "-O2", "-fPIC", "-c", "-xc", source, "-o", output, api=api)

    def link(self, output, *arguments, api=APIS[0]):
        flags = ("-shared", "-fPIC", f"-Wl,-soname,{output.name}")
        self.run("clang", *flags, *arguments, "-o", output, api=api)

    def run(self, tool, *arguments, api=APIS[0]):
        target = [f"--target={self.android.triple}{api}"] if tool == "clang" else []
        argv = (self.llvm / "bin" / tool, *target, *arguments)
        return self.context.run(Command(tuple(map(str, argv)))).stdout.decode()


def _copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def _renamed(library, target):
    """A copy to link against, whose SONAME has no version."""
    old, new = library.name.encode() + b"\0", target.name.encode()
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(library.read_bytes().replace(old, new.ljust(len(old), b"\0")))
