"""The action of a step that compiles C or C++."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from ..builders.graph import Compile, Graph
from ..builders.relative import relative
from ..builders.workspace import outside_inputs
from ..engine.context import Context
from ..toolchains.toolchain import Toolchain
from .units import Unit
lazy from .driver import Driver, Planner
lazy from .exact.memory import exact_units
lazy from .unity.exports import without_unread_marks
lazy from .unity.plan import plan_batches

Mode = Literal["plain", "exact", "unity"]
"""docs/compiling.md describes them."""


@dataclass(frozen=True, kw_only=True)
class NativeBuild:
    toolchain: Toolchain
    configure: Callable[[Context], Graph]
    install: Callable[[Context, Graph], None]
    mode: Mode
    source: str = ""
    """The name of the source whose pin can allow a unity build."""
    path_macros: Sequence[str] = ()
    harmless_at_start: Sequence[str] = ()
    """Parts of the symbols of variables and functions whose use at the start changes nothing."""
    kept_apart: Sequence[str] = ()
    """Ends of the paths of sources that a unity build must not merge."""

    def __call__(self, context: Context) -> None:
        driver = self.build(context)
        driver.remove_unused_headers()
        graph = driver.graph
        context.read_from_machine(outside_inputs(context, graph))
        self.install(context, graph)

    def build(self, context: Context) -> Driver:
        """Configure, compile and link."""
        self.toolchain.prepare(context)
        context.progress("configuring")
        graph = self.configure(context)
        if self.mode == "unity":
            unmarked = without_unread_marks(graph.compiles, graph.trees, context.work)
            graph = replace(graph, compiles=tuple(unmarked))
        rename = "-fdebug-prefix-map" if self.toolchain.old else "-ffile-prefix-map"
        graph = relative(context, graph, rename, self.path_macros)
        driver = Driver(context, graph, self.toolchain.step.key)
        driver.build(planner(self.mode, self.kept_apart))
        return driver


def planner(mode: Mode, kept_apart: Sequence[str] = ()) -> Planner:
    if mode == "exact":
        return exact_units
    if mode == "unity":
        return partial(_unity_units, tuple(kept_apart))
    return lambda _, compiles: [[Unit((compilation,)) for compilation in compiles]]


def _unity_units(
    kept_apart: tuple[str, ...], driver: Driver, compiles: Sequence[Compile]
) -> Iterator[list[Unit]]:
    yield [Unit((each,)) for each in compiles if each.source.endswith(kept_apart)]
    others = [each for each in compiles if not each.source.endswith(kept_apart)]
    yield from plan_batches(driver.context, driver.as_linked, others)
