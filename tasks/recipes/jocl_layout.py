"""Where JOCL's native libraries go."""

from pathlib import Path

from ..builders.install import copy, install_tree
from ..engine.context import Context
from ..toolchains.abis import Abi

NATIVES = "nativeLibraries"
"""Laid out as upstream's Maven build takes it into a jar's lib/."""


def lay_out(context: Context, abi: Abi, bound: list[Path]) -> None:
    """An app loads only from its ABI's folder. Elsewhere the loader has one for dependencies."""
    own = context.out / NATIVES / (abi.name if abi.android else "")
    for library in context.out.glob("lib/*.so"):
        copy(library, own / library.name, 0o755)
    for result in bound:
        for library in result.glob("lib/*.so"):
            for folder in (
                context.out / "lib",
                own if abi.android else own.joinpath(*abi.jocl_platform),
            ):
                copy(library, folder / library.name, 0o755)
        install_tree(result / "share/licenses", context.out / "share/licenses", suffixes=None)
