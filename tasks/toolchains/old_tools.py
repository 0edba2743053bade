"""A check for the compilers of old NDKs and SDKs, which need libraries that few machines have."""

from ..engine.context import CommandFailed, Context
from ..engine.errors import Missing
from ..engine.step import Command


def check_starts(context: Context, compiler: str, *, owner: str) -> None:
    try:
        context.run(Command((compiler, "--version")))
    except CommandFailed as error:
        raise Missing(
            f"{owner}'s clang does not start: {error.result.first_error}\n"
            "On Linux it needs the packages libncurses5 and libtinfo5."
        ) from error
