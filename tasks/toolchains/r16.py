"""What is different in NDK r16b, the last with armeabi, mips and mips64."""

from .abis import Abi
from .toolchain import LARGE_PAGES, PAGE_SIZE

MAJOR = 16
# GNU's linkers put writable data right after what becomes read-only, so that must end with a page.
LINK_FLAGS = (LARGE_PAGES, f"-Wl,-z,common-page-size={PAGE_SIZE}")


def objcopy(abi: Abi, host: str) -> str:
    """It has GNU's, in a folder for each architecture. One serves both kinds of MIPS."""
    triple = abi.sysroot_triple.replace("mipsel", "mips64el")
    folder = abi.cpu if "x86" in abi.cpu else triple
    return f"toolchains/{folder}-4.9/prebuilt/{host}/bin/{triple}-objcopy"
