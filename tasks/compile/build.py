"""The action of a step that compiles C or C++."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..builders.graph import Graph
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
        driver.build(planner(self.mode))
        return driver


def planner(mode: Mode) -> Planner:
    if mode == "exact":
        return exact_units
    if mode == "unity":
        return lambda driver, compiles: plan_batches(driver.context, driver.as_linked, compiles)
    return lambda _, compiles: [[Unit((compilation,)) for compilation in compiles]]
