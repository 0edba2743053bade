"""Builds a graph: each file once for all libraries, in merged units unless asked not to."""

import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..engine.context import CommandFailed, Context
from ..toolchains.toolchain import Toolchain
from .exports import without_unread_marks
from .graph import Compile, Graph, Link, Unit
from .link import link_all
from .relative import relative

_SYMBOL_ERROR = re.compile(r"(?i)(?:undefined|duplicate) (?:\w+ )?symbol|undefined reference")


@dataclass(frozen=True)
class NativeBuild:
    """A step's action."""

    toolchain: Toolchain
    configure: Callable[[Context], Graph]
    install: Callable[[Context, Graph], None]
    plain: bool

    def graph(self, context: Context) -> Graph:
        self.toolchain.prepare(context)
        context.progress("configuring")
        rename = "-fdebug-prefix-map" if self.toolchain.old else "-ffile-prefix-map"
        graph = self.configure(context)
        if graph.trees and not self.plain:
            unmarked = without_unread_marks(graph.compiles, graph.trees, context.work)
            graph = replace(graph, compiles=tuple(unmarked))
        graph = relative(context, _once_each(graph), rename)
        # With these the linker can drop what a program does not use of a merged unit.
        flags = ("-ffunction-sections", "-fdata-sections")
        compiles = (replace(c, compiler=(*c.compiler, *flags)) for c in graph.compiles)
        return replace(graph, compiles=tuple(compiles), compiler=self.toolchain.step.key)

    def __call__(self, context: Context) -> None:
        graph = self.graph(context)
        separate = [[Unit((compilation,)) for compilation in graph.compiles]]
        try:
            build_units(context, graph, separate if self.plain else _merged(context, graph))
        except CommandFailed as error:
            if self.plain or not _SYMBOL_ERROR.search(error.result.text):
                raise
            context.shared.reporter.say("The merged units do not link. Compiling separately.")
            build_units(context, graph, separate)
        self.install(context, graph)


def _merged(context: Context, graph: Graph) -> Iterator[list[Unit]]:
    from .merge.memory import LEAST_FILES, Memory

    is_worth_it = context.step.editables and len(graph.compiles) >= LEAST_FILES
    memory = Memory(context, graph) if is_worth_it else None
    if memory and (recalled := memory.recall()):
        yield recalled
        return
    from .merge.plan import plan_batches

    context.progress("grouping files")
    units: list[Unit] = []
    headers: set[str] = set()
    try:
        for batch in plan_batches(context, graph, headers):
            units += batch
            yield batch
    except (LookupError, RecursionError, ValueError):  # No source may be too strange to build.
        context.log(traceback.format_exc())
        context.shared.reporter.say(f"Cannot group these sources. Log: {context.log_file}")
        placed = {member for unit in units for member in unit.members}
        yield [Unit((compilation,)) for compilation in graph.compiles if compilation not in placed]
    else:
        if memory:
            memory.keep(units, headers)


def _once_each(graph: Graph) -> Graph:
    """Let the static and the shared library use one object where their flags are the same."""
    first: dict[tuple[tuple[str, ...], str], Compile] = {}
    same: dict[str, str] = {}
    for compilation in graph.compiles:
        once = _without_repeated_pic(compilation.compiler)
        kept = first.setdefault((once, compilation.source), replace(compilation, compiler=once))
        same[compilation.object] = kept.object
    links = tuple(_using(link, same) for link in graph.links)
    return replace(graph, compiles=tuple(first.values()), links=links)


def _without_repeated_pic(flags: tuple[str, ...]) -> tuple[str, ...]:
    """SCons adds -fPIC for a shared library, wherever else it stands already."""
    if {flag for flag in flags if re.fullmatch("(?i)-f(no-)?pi[ce]", flag)} != {"-fPIC"}:
        return flags
    return tuple(f for n, f in enumerate(flags) if f != "-fPIC" or n == flags.index(f))


def _using(link: Link, objects: Mapping[str, str]) -> Link:
    """The link with other objects, each where it is first needed."""

    def swapped(words: Sequence[str]) -> tuple[str, ...]:
        keyed = ((objects[w], objects[w]) if w in objects else (n, w) for n, w in enumerate(words))
        return tuple(dict(keyed).values())

    return replace(link, commands=tuple(map(swapped, link.commands)), inputs=swapped(link.inputs))


def build_units(context: Context, graph: Graph, batches: Iterable[list[Unit]]) -> None:
    from .compiler import Compiler

    compiled = Compiler(context, graph).compile_all(batches)
    objects = {
        member.object: output for unit, output in compiled.items() for member in unit.members
    }
    context.log(f"{len(graph.compiles)} files were compiled in {len(compiled)} units.")
    pending = [_using(link, objects) for link in graph.links]
    if graph.linker:
        graph.linker(pending)
    else:
        link_all(context, graph, pending)
