"""What a linker sees of an object file: its symbols and its sections."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from ...engine.errors import Failed

_START_UP = re.compile(r"\.(?:(?:preinit|init|fini)_array|[cd]tors)(?:\.\d+)?")
# What compilers make by themselves. Any other section was asked for by name.
_USUAL = re.compile(
    r"(?:\.(?:text|data|rodata|bss|tdata|tbss|gcc_except_table|eh_frame|ARM\.ex(?:idx|tab))"
    r"(?:\..*)?|\.l(?:data|bss|rodata).*)"
)
ALLOCATED, IN_GROUP = 0x2, 0x200
LOCAL, WEAK = 0, 2


@dataclass(frozen=True)
class Symbol:
    is_weak: bool
    visibility: int
    is_shared_copy: bool = False
    """It is an inline function or the like, of which the linker keeps any one copy."""


@dataclass(frozen=True, eq=False)
class Object:
    defined: dict[str, Symbol]
    undefined: dict[str, Symbol]
    named_sections: frozenset[str]
    runs_at_start: bool

    @property
    def own(self) -> dict[str, Symbol]:
        """The definitions that no other object is expected to have."""
        return {name: s for name, s in self.defined.items() if not s.is_shared_copy}


def read_object(path: Path) -> Object:
    with path.open("rb") as file:
        if file.read(4) != b"\x7fELF":
            raise Failed(f"{path} is not an ELF object, so the audit cannot read its symbols.")
        elf = ELFFile(file)
        is_64_bit, table, count = elf.elfclass == 64, elf["e_shoff"], elf.num_sections()
        names_index = elf.get_shstrndx()
    # An object has thousands of sections and symbols, for which pyelftools takes seconds.
    data = path.read_bytes()
    header = struct.Struct("<IIQQQQIIQQ" if is_64_bit else "<10I")
    sections = list(header.iter_unpack(data[table : table + count * header.size]))

    def content(index: int) -> bytes:
        offset, size = sections[index][4:6]
        return data[offset : offset + size]

    def text(strings: bytes, start: int) -> str:
        return strings[start : strings.index(b"\0", start)].decode(errors="replace")

    section_names = content(names_index)
    loaded = {text(section_names, s[0]) for s in sections if s[2] & ALLOCATED and s[5]}
    types = [section[1] for section in sections]
    symbols = types.index(2)  # SHT_SYMTAB
    strings = content(sections[symbols][6])
    large = content(types.index(18)) if 18 in types else b""  # SHT_SYMTAB_SHNDX
    defined, undefined = {}, {}
    entries = struct.iter_unpack("<IBBHQQ" if is_64_bit else "<I8xBBH", content(symbols))
    for number, (name, info, other, index, *_) in enumerate(entries):
        if info >> 4 == LOCAL:
            continue
        is_weak, visibility = info >> 4 == WEAK, other & 3
        if not index:
            undefined[text(strings, name)] = Symbol(is_weak, visibility)
            continue
        in_section = index < 0xFF00 or index == 0xFFFF
        [index] = struct.unpack_from("<I", large, 4 * number) if index == 0xFFFF else [index]
        grouped = in_section and bool(sections[index][2] & IN_GROUP)
        defined[text(strings, name)] = Symbol(is_weak, visibility, is_weak and grouped)
    starting = set(filter(_START_UP.fullmatch, loaded))
    named = frozenset(name for name in loaded - starting if not _USUAL.fullmatch(name))
    return Object(defined, undefined, named, bool(starting))
