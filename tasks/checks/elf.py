"""The rules for one ELF file."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from elftools.elf.constants import P_FLAGS
from elftools.elf.dynamic import DynamicSegment
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_DT_FLAGS
from elftools.elf.sections import Section
from elftools.elf.segments import NoteSegment

from ..toolchains.abis import Abi
from ..toolchains.toolchain import PAGE_SIZE
from .names import OPENCL_NAMES

# Android's public libraries, by the API level that brought them.
_ANDROID_LIBRARIES = {
    1: "c m dl log z android stdc++ jnigraphics EGL GLESv1_CM GLESv2 GLESv3 OpenSLES OpenMAXAL",
    21: "mediandk",
    24: "vulkan camera2ndk",
    26: "aaudio nativewindow sync",
    27: "neuralnetworks",
    29: "amidi binder_ndk",
    31: "icu nativehelper",
}
FIRST_API = {f"lib{n}.so": api for api, names in _ANDROID_LIBRARIES.items() for n in names.split()}
FASTRPC = "libcdsprpc.so"
"""Reaches the Hexagon DSP. Qualcomm's devices have it."""
_OPENCL_CLIENTS = ("libclblast.so", "libclBLAS.so")
"""They are of no use without a device's driver. Other libraries must open it when they need it."""
_LINUX_LIBRARY = re.compile(
    r"(?:ld-linux.*|lib(?:c|m|dl|rt|pthread|stdc\+\+|gcc_s|atomic|g?omp|z|OpenCL))\.so\.\d+"
)


@dataclass
class Binary:
    """What the rules need to know of an ELF file."""

    machine: str
    bits: int
    little_endian: bool
    kind: str
    is_loaded: bool
    """If not, only its machine is read."""
    dsp: int = 0
    """A Hexagon file's architecture version."""
    api: int | None = None
    is_program: bool = False
    soname: str | None = None
    needed: list[str] = field(default_factory=list)
    text_relocations: bool = False
    writable_code: bool = False
    alignment: int | None = None
    """The least among its loaded segments."""
    mapped: list[range] = field(default_factory=list)
    protected: range = range(0)
    """The 4 KB pages that are loaded, and those that become read-only after relocation."""


class _AsLoaded(ELFFile):
    """A loader reads no sections. Leaving them out also spares parsing each hash table."""

    def iter_sections(self, type: str | None = None) -> Iterator[Section]:
        return iter(())


def read_binary(stream: IO[bytes], loaded: bool = True) -> Binary:
    elf = _AsLoaded(stream)
    loaded &= elf["e_type"] != "ET_REL"
    binary = Binary(str(elf["e_machine"]), elf.elfclass, elf.little_endian, elf["e_type"], loaded)
    if binary.machine == "EM_QDSP6":  # Its digits are written in hexadecimal: 0x66 is v66.
        binary.dsp = int(f"{elf['e_flags'] & 0xFF:x}")
    size = stream.seek(0, 2)
    if elf["e_shoff"] + elf["e_shnum"] * elf["e_shentsize"] > size:
        raise EOFError("it is cut short")
    for segment in elf.iter_segments() if loaded else ():
        start, end = segment["p_vaddr"], segment["p_vaddr"] + segment["p_memsz"]
        if segment["p_type"] == "PT_GNU_RELRO":
            binary.protected = range(start // 4096, end // 4096)
        elif segment["p_type"] == "PT_LOAD":
            binary.mapped.append(range(start // 4096, -(-end // 4096)))
            binary.alignment = min(binary.alignment or segment["p_align"], segment["p_align"])
            both = P_FLAGS.PF_W | P_FLAGS.PF_X
            binary.writable_code |= segment["p_flags"] & both == both
        elif segment["p_type"] == "PT_INTERP":
            binary.is_program = True
        elif isinstance(segment, NoteSegment):
            for note in segment.iter_notes():
                if note["n_name"] == "Android" and note["n_type"] in (1, "NT_GNU_ABI_TAG"):
                    [binary.api] = struct.unpack_from("<I", note["n_descdata"])
        elif isinstance(segment, DynamicSegment):
            _read_dynamic(segment, binary)
    binary.is_program |= binary.kind == "ET_EXEC"
    return binary


def _read_dynamic(segment: DynamicSegment, binary: Binary) -> None:
    for tag in segment.iter_tags():
        match tag["d_tag"]:
            case "DT_NEEDED":
                binary.needed.append(vars(tag)["needed"])
            case "DT_SONAME":
                binary.soname = vars(tag)["soname"]
            case "DT_TEXTREL":
                binary.text_relocations = True
            case "DT_FLAGS":
                binary.text_relocations |= bool(tag["d_val"] & ENUM_DT_FLAGS["DF_TEXTREL"])


def wrong_machine(binary: Binary, abi: Abi) -> str | None:
    if (binary.machine, binary.bits, binary.little_endian) == (abi.machine, abi.bits, True):
        too_new = binary.dsp > abi.dsp
        return f"is for Hexagon v{binary.dsp}, which v{abi.dsp} cannot run" if too_new else None
    order = "" if binary.little_endian else "big-endian "
    return (
        f"is for {order}{binary.bits}-bit {binary.machine}, "
        f"but {abi.name} needs {abi.bits}-bit {abi.machine}"
    )


def misaligned(number: int | None, abi: Abi) -> bool:
    """Whether an alignment or an offset would not do on a device with large pages."""
    return abi.bits == 64 and abi.cpu != "mips64" and bool(number and number % PAGE_SIZE)


def problems(
    binary: Binary, name: str, abi: Abi, api: int | None, beside: set[str]
) -> Iterator[str]:
    """What keeps a library or program from loading. `beside` names the files that ship with it."""
    if binary.text_relocations:
        yield "has text relocations; compile it with -fPIC"
    if binary.writable_code:
        yield "has a segment that is both writable and executable"
    yield from protection_problems(binary)
    if not binary.is_program and not binary.soname:
        yield f"has no SONAME; link it with -Wl,-soname,{name}"
    elif binary.soname and binary.soname not in beside:
        yield f"has the SONAME {binary.soname}, and no file has that name"
    if abi.android:
        yield from _android_problems(binary, api)
    elif binary.api is not None:
        yield f"is an Android binary, but {abi.name} is Linux"
    vendors = (
        {FASTRPC, *(OPENCL_NAMES[:1] if name in _OPENCL_CLIENTS else [])} if abi.android else set()
    )
    for library in sorted(set(binary.needed) - beside - vendors):
        first = FIRST_API.get(library) if abi.android else None
        level = api or binary.api
        if first and level and first > level:
            yield f"needs {library}, which Android has only from API {first}"
        elif not first and (abi.android or not _LINUX_LIBRARY.fullmatch(library)):
            yield f"needs {library}, which is neither a system library nor shipped with it"


def protection_problems(binary: Binary) -> Iterator[str]:
    """lld before 18 lets the range that becomes read-only run past its segment."""
    remedy = "link it with -Wl,-z,common-page-size=4096"
    last_protected = binary.protected[-1:] if binary.is_program else ()
    if not all(any(page in pages for pages in binary.mapped) for page in last_protected):
        yield f"protects unloaded pages, so it cannot start; {remedy}"
    elif binary.mapped and binary.protected.stop > max(pages.stop for pages in binary.mapped):
        yield f"protects pages past its end, so it cannot be loaded; {remedy}"


def _android_problems(binary: Binary, api: int | None) -> Iterator[str]:
    # The note comes from the start-up objects, which the Hexagon SDK leaves out of libraries.
    needs_android = any(name in FIRST_API or name == FASTRPC for name in binary.needed)
    if binary.api is None and not needs_android:
        yield "has no Android note and needs none of Android's libraries, so no NDK linked it"
    elif api and binary.api and binary.api > api:
        yield f"is built for API {binary.api}, but must run on API {api}"
    if binary.kind == "ET_EXEC" and binary.needed:
        yield "is not position-independent; link it with -pie"
