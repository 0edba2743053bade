"""Has Ninja build a graph with the units that a mode plans."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from ..builders.ccache import Ccache, find_ccache
from ..builders.graph import Compile, Graph, Link
from ..builders.manifest import Edge
from ..builders.ninja import EdgeFailed, run_ninja
from ..builders.workspace import Workspace
from ..engine.context import Context
from .edges import HUGE_PAGES, RULES, EdgeWriter
from .units import PRECOMPILED, Precompiled, Unit

# As in __PRETTY_FUNCTION__. An object from ccache may have the path of another home.
_ABSOLUTE_TYPE_NAME = re.compile(rb" at /[^\0]*?-[0-9a-f]{16}/work/")
type Planner = Callable[[Driver, Sequence[Compile]], Iterable[Sequence[Unit]]]
"""Gives the units of some compilations, in batches, each as soon as it is known."""


@dataclass(frozen=True)
class Stage:
    """Compilations that can be planned together, once the files that they wait for are made."""

    prerequisites: list[str]
    compiles: list[Compile]


def stages(graph: Graph) -> list[Stage]:
    """A compilation comes a stage after any that it waits for, such as those of a generator."""
    compiles = {compilation.object: compilation for compilation in graph.compiles}
    ready_at: dict[str, int] = {}
    found: dict[int, Stage] = defaultdict(lambda: Stage([], []))
    for edge in graph.manifest.needed_for(graph.targets):
        number = max((ready_at.get(name, 0) for name in edge.needs), default=0)
        if compilation := compiles.get(edge.outputs[0]):
            found[number].prerequisites.extend(name for name in edge.needs if name in ready_at)
            found[number].compiles.append(compilation)
            number += 1
        ready_at.update(dict.fromkeys(edge.written, number))
    return [found[number] for number in sorted(found)]


class Driver:
    def __init__(self, context: Context, graph: Graph, toolchain_key: str = "") -> None:
        self.context, self.graph, self._toolchain_key = context, graph, toolchain_key
        self._stages = stages(graph)
        self.workspace = Workspace(context, graph, stage_count=len(self._stages))
        self._ccache: Ccache | None = None
        self.units: dict[Unit, Edge] = {}
        self._stand_ins: dict[str, Compile] = {}
        """By object, the equal compilation whose object is linked in its place."""
        self._made: set[Edge] = set()

    def build(self, plan: Planner) -> None:
        for number, stage in enumerate(self._stages):
            waits_for = self.graph.manifest.needed_for(stage.prerequisites)
            if any(not edge.is_phony for edge in waits_for):
                self.make(list(dict.fromkeys(stage.prerequisites)))
            # A command without a real output would otherwise run again in each stage.
            self._made.update(waits_for)
            self.workspace.settle(number)
            self._ccache = find_ccache(
                self.context, self.graph, self._toolchain_key, self.workspace
            )
            self._compile_while_planning(plan(self, self._once_each(stage.compiles)))
            self._keep_our_path_out()
        self.make(self.graph.targets)
        self.context.log(f"{len(self.graph.compiles)} files made {len(self.units)} objects.")

    def precompile(self, headers: list[Precompiled]) -> list[Precompiled]:
        """Build these now. Return those that could be built."""
        try:
            if headers:
                self.make((), more=list(map(self.writer.precompiled, headers)))
        except EdgeFailed as error:
            if len(others := [h for h in headers if h.output != error.output]) == len(headers):
                raise
            return self.precompile(others)
        return headers

    def _keep_our_path_out(self) -> None:
        """Compile plainly each file that names a precompiled lambda by its absolute path."""
        work, units = self.context.work, [unit for unit in self.units if unit.precompiled]
        objects = ((unit, work / unit.object) for unit in units)
        if telling := [u for u, path in objects if _ABSOLUTE_TYPE_NAME.search(path.read_bytes())]:
            self._compile_plainly(telling, "The name of a type holds the build folder's path.")

    def _compile_plainly(self, units: Sequence[Unit], cause: str) -> None:
        names = ", ".join(member.source for unit in units for member in unit.members)
        self.context.log(f"Compiling plainly: {names}\nCause: {cause}")
        for unit in units:
            del self.units[unit]
        self._add([part for unit in units for part in unit.separately()])

    def remove_unused_headers(self) -> None:
        """Those that earlier builds precompiled would fill the disk of one who keeps editing."""
        used = {unit.precompiled.name for unit in self.units if unit.precompiled}
        for path in self.context.work.glob(f"{PRECOMPILED}*"):
            if path.name.partition(".")[0] not in used:
                path.unlink()

    def unit_of(self) -> dict[str, Unit]:
        """By each object of the graph that is planned, the unit that stands for it."""
        found = {member.object: unit for unit in self.units for member in unit.members}
        stand_ins = self._stand_ins.items()
        return found | {
            name: found[twin.object] for name, twin in stand_ins if twin.object in found
        }

    @property
    def as_linked(self) -> Graph:
        """The graph in which each link names the objects that stand in for its own."""

        def linked(link: Link) -> Link:
            names = (twin.object if (twin := self._stand_ins.get(n)) else n for n in link.inputs)
            return replace(link, inputs=tuple(names))

        return replace(self.graph, links=tuple(map(linked, self.graph.links)))

    def _once_each(self, compiles: Sequence[Compile]) -> list[Compile]:
        """Let two libraries link one object where they compile a source with the same flags."""
        replaceable, consumers = self.graph.replaceable_objects, self.graph.consumers
        first: dict[tuple[tuple[str, ...], str], Compile] = {}
        linked_by: dict[Compile, set[str]] = defaultdict(set)
        for compilation in (c for c in compiles if c.object in replaceable):
            twin = first.setdefault((compilation.compiler, compilation.source), compilation)
            links = {link.target for link in consumers[compilation.object]}
            if twin is not compilation and links.isdisjoint(linked_by[twin]):
                self._stand_ins[compilation.object] = twin
                (self.context.work / compilation.object).unlink(missing_ok=True)
            linked_by[twin] |= links
        return [c for c in compiles if c.object not in self._stand_ins]

    def _compile_while_planning(self, batches: Iterable[Sequence[Unit]]) -> None:
        """One Ninja runs at a time. What is planned meanwhile waits for the next."""
        waiting: list[Unit] = []
        running: Future[None] | None = None
        with ThreadPoolExecutor(1) as pool:
            for batch in batches:
                waiting += batch
                if waiting and (not running or running.done()):
                    if running:
                        running.result()
                    self._add(waiting)
                    running = pool.submit(self.make, ())
            if running:
                running.result()
        if waiting:
            self._add(waiting)
            self.make(())

    def _add(self, units: list[Unit]) -> None:
        """Take the units out of the list. The longest go first."""
        units.sort(key=lambda unit: -unit.cost)
        self.units.update((unit, self.writer.unit(unit)) for unit in units)
        units.clear()

    @property
    def writer(self) -> EdgeWriter:
        ccache = self._ccache.program if self._ccache else None
        return EdgeWriter(self.context.work, self.graph, ccache)

    def make(self, targets: Sequence[str], more: Sequence[Edge] = ()) -> None:
        """Build the targets, the outputs of `more`, and all units that are planned.

        Where a command fails that the mode has changed, its sources are compiled as upstream does.
        """
        env = {**self.graph.env, **HUGE_PAGES, **(self._ccache.env if self._ccache else {})}
        head = self.graph.manifest.head + RULES
        while True:
            goals = [*targets, *(edge.outputs[0] for edge in (*self.units.values(), *more))]
            edges = {edge.outputs: edge for edge in (*self._edges(), *more)}
            try:
                return run_ninja(self.context, head, edges.values(), goals, env)
            except EdgeFailed as error:
                if not (suspects := self._suspects(error.output)):
                    raise
                self._compile_plainly(suspects, error.result.first_error)

    def _suspects(self, output: str) -> list[Unit]:
        changed = (unit for unit in self.units if not unit.is_plain)
        if any(link.target == output for link in self.graph.links):
            return [unit for unit in changed if len(unit.members) > 1]
        return [u for u in changed if output in (u.object, u.precompiled and u.precompiled.output)]

    def _edges(self) -> Iterator[Edge]:
        writer = self.writer
        headers = dict.fromkeys(unit.precompiled for unit in self.units if unit.precompiled)
        yield from map(writer.precompiled, headers)
        yield from self.units.values()
        ours = {unit.object for unit in self.units}
        unit_of = self.unit_of()
        links = {link.target for link in self.graph.links}
        for edge in self.graph.manifest.edges:
            name = edge.outputs[0]
            if name in ours:
                continue
            if edge in self._made or name in unit_of or name in self._stand_ins:
                yield Edge(edge.written, "phony")
            elif name in links:
                yield replace(edge, inputs=tuple(self._linked(edge.inputs, unit_of)))
            else:
                yield edge

    def _linked(self, inputs: Sequence[str], unit_of: dict[str, Unit]) -> Iterator[str]:
        """A link's inputs, with each unit's object in the place of its first member."""
        for name in inputs:
            name = twin.object if (twin := self._stand_ins.get(name)) else name
            if not (unit := unit_of.get(name)):
                yield name
            elif unit.members[0].object == name:
                yield unit.object
