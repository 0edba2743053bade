"""Spares a build the planning after an edit that cannot change the plan."""

from collections.abc import Iterator, Sequence

from ...builders.graph import Compile, Graph
from ...builders.workspace import PLAN, Workspace
from ...engine.context import Context
from ...engine.files import digest, read_record, write_json
from ..units import Precompiled, Unit
from .plan import plan_exact
from .survey import Files


def remembered_plan(
    context: Context, graph: Graph, compiles: Sequence[Compile], workspace: Workspace
) -> Iterator[list[Unit]]:
    """The plan that a cold build would make. Of a source, only the directives have a say in it."""
    files = Files(context.work)
    if not context.step.editables:
        yield _units(compiles, plan_exact(context, graph, compiles, files), files)
        return
    file = context.work / f"{PLAN}{digest([c.object for c in compiles])[:12]}.json"
    record = read_record(file)
    # By the name in the workspace: the digest of each source, and that of its directives.
    sources: dict[str, list[str]] = {}
    for compilation in compiles:
        name = files.real(compilation.source).removeprefix(f"{context.work}/")
        if content := workspace.present.get(name):
            known = record.get("sources", {}).get(name, [""])
            sources[name] = (
                known if known[0] == content else [content, _outline(files, compilation)]
            )
    numbers = {flags: n for n, flags in enumerate(dict.fromkeys(c.compiler for c in compiles))}
    contents = workspace.present | {name: outline for name, (_, outline) in sources.items()}
    key = digest([[*numbers], [(numbers[c.compiler], c.source) for c in compiles], contents])
    if record.get("key") == key:
        includes = record["includes"]
    else:
        includes = plan_exact(context, graph, compiles, files)
        if any(f"{context.work}/{name}" in files.included for name in sources):
            key = ""  # All of that source counts.
    write_json(file, {"key": key, "sources": sources, "includes": includes})
    yield _units(compiles, includes, files)


def _outline(files: Files, compilation: Compile) -> str:
    return digest(files.scan(files.real(compilation.source)).directives)


def _units(
    compiles: Sequence[Compile], includes: dict[str, Sequence[str]], files: Files
) -> list[Unit]:
    def unit(compilation: Compile) -> Unit:
        lines = tuple(includes.get(compilation.object, ()))
        headers = Precompiled(compilation.compiler, lines) if lines else None
        return Unit((compilation,), precompiled=headers, cost=files.length(compilation.source))

    return list(map(unit, compiles))
