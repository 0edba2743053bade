"""What is different in NDK r16b, the last with armeabi, mips and mips64."""

from ..engine.context import CommandFailed, Context
from ..engine.errors import Missing
from ..engine.step import Command
from .abis import Abi

MAJOR = 16


def objcopy(abi: Abi, host: str) -> str:
    """It has GNU's, in a folder for each architecture. One serves both kinds of MIPS."""
    triple = abi.sysroot_triple.replace("mipsel", "mips64el")
    folder = abi.cpu if "x86" in abi.cpu else triple
    return f"toolchains/{folder}-4.9/prebuilt/{host}/bin/{triple}-objcopy"


def check_starts(context: Context, clang: str) -> None:
    try:
        context.run(Command((clang, "--version")))
    except CommandFailed as error:
        raise Missing(
            f"NDK r16b's clang does not start: {error.result.first_error}\n"
            "On Linux it needs the packages libncurses5 and libtinfo5."
        ) from error
