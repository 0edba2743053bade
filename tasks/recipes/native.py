"""The step of a recipe that compiles C or C++ for one toolchain."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from ..compile.build import NativeBuild
from ..engine.code import code_digest
from ..engine.step import Command, Step
from ..toolchains.abis import Abi
lazy from ..checks.verify import verify


@cache
def logic(recipe_file: str) -> str:
    """A digest of the code that decides a result: the recipe, and all that it imports."""
    return code_digest(Path(recipe_file).absolute())


def checked(path: Path, abi: Abi, api: int | None, machine_only: bool = False) -> list[str]:
    """Raise if a result would not load. Return the notes on it."""
    verdict = verify(path, abi, api, machine_only)
    verdict.raise_if_bad()
    return verdict.notes


def native_step(
    name: str,
    build: NativeBuild,
    inputs: Mapping[str, str],
    needs: Sequence[Step],
    commands: Sequence[Command],
    outputs: Sequence[str],
) -> Step:
    toolchain = build.toolchain

    check = partial(checked, abi=toolchain.abi, api=toolchain.api)
    return Step(
        name,
        toolchain.abi.name,
        {**inputs, "mode": build.mode},
        build,
        (toolchain.step, *needs),
        tuple(commands),
        tuple(outputs),
        check if toolchain.makes_elf else None,
        optional_outputs=tuple(f"lib/{library}" for library in toolchain.runtime),
    )
