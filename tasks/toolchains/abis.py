"""The ABI table."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..engine.errors import BadRequest, unknown


@dataclass(frozen=True)
class Abi:
    name: str
    cpu: str
    bits: int
    machine: str
    """The ELF e_machine, as pyelftools names it."""
    triple: str
    """What clang's --target takes, before the API level."""
    retired: bool = False
    """NDK r16b was the last to have it."""
    dsp: int = 0
    """A Hexagon's architecture version."""

    @property
    def android(self) -> bool:
        return "android" in self.triple

    @property
    def sysroot_triple(self) -> str:
        return self.triple.replace("armv7a", "arm")

    @property
    def jocl_platform(self) -> tuple[str, str]:
        """The system and the architecture, as JOCL's loader names them."""
        return "android" if self.android else "linux", self.cpu.replace("aarch64", "arm64")


_LINUX_ARM = Abi("linux-aarch64", "aarch64", 64, "EM_AARCH64", "aarch64-linux-gnu")
_LINUX_X86 = Abi("linux-x86_64", "x86_64", 64, "EM_X86_64", "x86_64-linux-gnu")

ABIS = {
    abi.name: abi
    for abi in (
        Abi("arm64-v8a", "aarch64", 64, "EM_AARCH64", "aarch64-linux-android"),
        Abi("armeabi-v7a", "arm", 32, "EM_ARM", "armv7a-linux-androideabi"),
        Abi("x86", "x86", 32, "EM_386", "i686-linux-android"),
        Abi("x86_64", "x86_64", 64, "EM_X86_64", "x86_64-linux-android"),
        Abi("armeabi", "arm", 32, "EM_ARM", "arm-linux-androideabi", retired=True),
        Abi("mips", "mips", 32, "EM_MIPS", "mipsel-linux-android", retired=True),
        Abi("mips64", "mips64", 64, "EM_MIPS", "mips64el-linux-android", retired=True),
        replace(_LINUX_ARM if platform.machine() == "aarch64" else _LINUX_X86, name="host"),
        _LINUX_ARM,
    )
}
CURRENT = tuple(abi for abi in ABIS.values() if not abi.retired)
LINUX_BY_CPU = {abi.cpu: abi for abi in (_LINUX_ARM, _LINUX_X86)}
DSPS = {
    version: Abi(f"hexagon-v{version}", "hexagon", 32, "EM_QDSP6", "hexagon", dsp=version)
    for version in (60, 62, 65, 66, 68, 69, 73, 75, 79, 81)
}


def find_abi(name: str) -> Abi:
    known = ABIS | {abi.name: abi for abi in DSPS.values()}
    if name.lower() not in known:
        raise unknown("ABI", name, known)
    return known[name.lower()]


def select_abis(names: Sequence[str], supported: Sequence[Abi], recipe: str) -> list[Abi]:
    """The named ABIs, each once. `all` is every Android ABI among the supported ones."""
    chosen: list[Abi] = []
    for name in names:
        if name.lower() == "all":
            chosen += [abi for abi in supported if abi.android]
        elif (abi := find_abi(name)) in supported:
            chosen.append(abi)
        else:
            valid = ", ".join(abi.name for abi in supported)
            raise BadRequest(f"{recipe} cannot be built for {abi.name}. Valid: {valid}, all.")
    return list(dict.fromkeys(chosen))
