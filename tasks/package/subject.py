"""What a package is made of, and the steps that make packages."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..engine import machine
from ..engine.context import Context
from ..engine.files import digest, walk
from ..engine.step import Step, in_order
from ..recipes.native import logic
from ..recipes.request import Request
from ..sources.pins import Pin


@dataclass(frozen=True)
class Subject:
    name: str
    request: Request
    options: Any
    builds: Sequence[Step]
    """One for each ABI."""

    def for_each_abi(self) -> list[Subject]:
        return [replace(self, builds=[build]) for build in self.builds]

    @property
    def stem(self) -> str:
        """Begins the name of a package for one ABI."""
        return f"{self.name}-{self.version}-{self.builds[0].abi}"

    @property
    def sources(self) -> dict[str, Pin | Step]:
        """By name: the pin that was used, or the step of the user's own tree. Its own is first."""
        steps = [step for step in in_order(self.builds) if step.name.endswith("-source")]
        steps.sort(key=lambda step: step.name != f"{self.project}-source")
        named = ((step.source, step) for step in steps)
        return {name: step if step.editable else self.request.pin(name) for name, step in named}

    @property
    def project(self) -> str:
        """The name of its own source."""
        first = self.name.partition("-")[0]
        return {"tflite": "tensorflow", "sample": "armnn"}.get(first, first)

    @property
    def version(self) -> str:
        """As a file name and Maven can hold it."""
        own = self.sources[self.project]
        return re.sub(r"[+~]", "-", own.version) if isinstance(own, Pin) else "local"

    @property
    def licence(self) -> str | None:
        return self.request.pins.licences.get(self.project)

    def step(
        self,
        kind: str,
        abi: str | None,
        action: Callable[[Context], None],
        outputs: Sequence[str],
        inputs: Mapping[str, str],
        also_needs: Sequence[Step] = (),
    ) -> Step:
        code = machine.glob(Path(__file__).parent, "*.py")
        own = {"packaging": digest([logic(str(file)) for file in code])}
        needs = (*self.builds, *also_needs)
        return Step(f"{self.name}-{kind}", abi, own | {**inputs}, action, needs, (), tuple(outputs))


# Not planning: the packages' actions call it.
def files_of(folder: Path, prefix: str) -> dict[str, Path]:
    """All that is below a folder, if there is one, by its name in a package."""
    return {n: Path(entry.path) for n, entry in walk(folder, prefix)} if folder.is_dir() else {}
