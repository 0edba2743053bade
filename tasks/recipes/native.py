"""The step of a recipe that compiles C or C++ for one toolchain."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from ..compile.build import NativeBuild
from ..engine.files import digest, file_digest
from ..engine.step import Command, Step
from ..toolchains.abis import Abi

PACKAGE = Path(__file__).parent.parent
SHARED_LOGIC = (
    "builders/**/*.py",
    "compile/**/*.py",
    "checks/*.py",
    "toolchains/*.py",
    "recipes/native*.py",
)


@cache
def logic(recipe: str) -> str:
    """A digest of the code that decides a result: the recipe's files, and what they build with."""
    own = Path(recipe).parent.glob(f"{Path(recipe).stem.partition('_')[0]}*.py")
    return digest(sorted([*map(file_digest, own), *_shared_logic()]))


@cache
def _shared_logic() -> list[str]:
    return [file_digest(path) for pattern in SHARED_LOGIC for path in PACKAGE.glob(pattern)]


def checked(path: Path, abi: Abi, api: int | None, machine_only: bool = False) -> list[str]:
    """Raise if a result would not load. Return the notes on it."""
    from ..checks.verify import verify  # Imports pyelftools, which a cached run never needs.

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
        (*outputs, *(f"lib/{library}" for library in toolchain.runtime)),
        check if toolchain.makes_elf else None,
    )
