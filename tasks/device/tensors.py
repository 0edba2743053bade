"""The numbers that go into a model and come out of it, as ExecuteNetwork reads and writes them."""

import math
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..engine.errors import BadRequest, Failed

MAX_INPUT_BYTES = 256 * 2**20
CHUNK_CHARACTERS = 2**16
WHOLE_NUMBERS = {
    "QAsymmU8": range(2**8),
    "QAsymmS8": range(-(2**7), 2**7),
    "QSymmS8": range(-(2**7), 2**7),
    "QSymm16": range(-(2**15), 2**15),
    "Signed32": range(-(2**31), 2**31),
}
FLOAT32 = (1.2e-38, 3.4e38)
DESCRIPTION = re.compile(r"^(.*), \[([\d,]*)\], (\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Numbers:
    """The numbers in a file. Each pass reads it again, so that it takes no memory."""

    file: Path
    count: int

    def __iter__(self) -> Iterator[float]:
        return _parse(self.file)


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    type: str

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __str__(self) -> str:
        return f"{self.name} ({self.type}, {'x'.join(map(str, self.shape))})"

    def generate(self, seed: int) -> list[float]:
        """The same on every run. 32-bit integers are often indexes, so they are 0."""
        chance = random.Random(seed)
        if self.type == "Signed32":
            return [0] * self.size
        if self.type in WHOLE_NUMBERS:
            return list(chance.choices(WHOLE_NUMBERS[self.type], k=self.size))
        return [round(chance.uniform(-1, 1), 6) for _ in range(self.size)]

    def accept(self, numbers: Numbers, file: Path) -> Iterator[float]:
        """Check that the numbers fit, and return them as ExecuteNetwork takes them.

        It runs with too few numbers, and writes past its buffer with too many.
        """
        if numbers.count != self.size:
            raise BadRequest(f"{file} has {numbers.count} numbers, but {self} takes {self.size}.")
        valid = WHOLE_NUMBERS.get(self.type)
        for number in numbers:
            if valid and not (number.is_integer() and int(number) in valid):
                expected = f"whole numbers from {valid[0]} to {valid[-1]}"
            elif not valid and FLOAT32[1] < abs(number) < math.inf:
                expected = "32-bit floating-point numbers"
            else:
                continue
            raise BadRequest(f"{file} has {number:g}, but {self} takes {expected}.")
        if valid:
            return map(int, numbers)
        return (0 if abs(number) < FLOAT32[0] else number for number in numbers)


def read_numbers(file: Path) -> Numbers:
    """Check that the file has only numbers, between white space or commas, and count them."""
    if not file.is_file():
        raise BadRequest(f"--input {file}: there is no such file.")
    if file.stat().st_size > MAX_INPUT_BYTES:
        raise BadRequest(f"--input {file} is past the limit of {MAX_INPUT_BYTES // 2**20} MiB.")
    return Numbers(file, count=sum(1 for _ in _parse(file)))


def _parse(file: Path) -> Iterator[float]:
    try:
        with file.open(encoding="utf-8-sig") as text:
            unfinished = ""
            while chunk := text.read(CHUNK_CHARACTERS).replace(",", " "):
                words = (unfinished + chunk).split()
                unfinished = "" if chunk[-1].isspace() else words.pop()
                if len(unfinished) > CHUNK_CHARACTERS:
                    raise ValueError(f"a word has more than {CHUNK_CHARACTERS:,} characters")
                yield from map(float, words)
            yield from map(float, unfinished.split())
    except ValueError as error:
        reason = str(error)[:100]
        raise BadRequest(f"--input {file} must be UTF-8 text of numbers: {reason}") from error


def write_numbers(file: Path, numbers: Iterable[float]) -> None:
    """Write an input file for ExecuteNetwork: a number on each line, and no line after the last."""
    remaining = map(str, numbers)
    with file.open("w") as text:
        text.write(next(remaining, ""))
        text.writelines(f"\n{number}" for number in remaining)


def described(text: str) -> tuple[list[Tensor], list[Tensor]]:
    """The inputs and outputs in ExecuteNetwork's `Network Info`."""
    inputs, outputs = (
        [
            Tensor(name, tuple(map(int, re.findall(r"\d+", shape))), kind)
            for name, shape, kind in DESCRIPTION.findall(part)
        ]
        for part in text.partition("Inputs in order:")[2].partition("Outputs in order:")[::2]
    )
    if not outputs:
        raise Failed("ExecuteNetwork did not describe the model's outputs.")
    return inputs, outputs


def written(text: str) -> list[float]:
    """The numbers in an output file, after its name and type."""
    return [float(word) for word in text.rpartition(":")[2].split()]


def largest_difference(ours: Sequence[float], reference: Sequence[float]) -> float:
    def difference(one: float, other: float) -> float:
        if one == other or (math.isnan(one) and math.isnan(other)):
            return 0
        return math.inf if math.isnan(one - other) else abs(one - other)

    if len(ours) != len(reference):
        return math.inf
    return max(map(difference, ours, reference, strict=True), default=0)
