"""Spares a build the planning after an edit that cannot change the plan."""

from collections.abc import Iterator, Mapping, Sequence

from ...builders.graph import Compile
from ...builders.workspace import PLAN
from ...engine.files import digest, read_record, write_json
from ..driver import Driver
from ..units import Precompiled, Unit
from .plan import plan_exact
from .survey import Files


def exact_units(driver: Driver, compiles: Sequence[Compile]) -> Iterator[list[Unit]]:
    files = Files(driver.context.work)
    plan = _remembered_plan if driver.context.step.editables else plan_exact
    includes = plan(driver, compiles, files)

    def unit(compilation: Compile) -> Unit:
        lines = tuple(includes.get(compilation.object, ()))
        headers = Precompiled(compilation.compiler, lines) if lines else None
        return Unit((compilation,), precompiled=headers, cost=files.length(compilation.source))

    yield list(map(unit, compiles))


def _remembered_plan(
    driver: Driver, compiles: Sequence[Compile], files: Files
) -> Mapping[str, Sequence[str]]:
    """The plan that a cold build would make. Of a source, only the directives have a say in it."""
    work, present = driver.context.work, driver.workspace.present
    file = work / f"{PLAN}{digest([c.object for c in compiles])[:12]}.json"
    record = read_record(file)
    sources = {files.real(c.source).removeprefix(f"{work}/") for c in compiles} & present.keys()
    # By the digest of a source, that of its directives.
    outlines = {
        present[name]: record.get("outlines", {}).get(present[name])
        or digest(files.scan(f"{work}/{name}").directives)
        for name in sources
    }
    flag_sets = {flags: digest(flags) for flags in {c.compiler for c in compiles}}
    contents = present | {name: outlines[present[name]] for name in sources}
    key = digest([[(flag_sets[c.compiler], c.source) for c in compiles], contents])
    includes: Mapping[str, Sequence[str]] | None = record.get("plans", {}).get(key)
    if includes is None:
        includes = plan_exact(driver, compiles, files)
    # All of a source counts if another file includes it.
    is_reusable = files.included.isdisjoint(f"{work}/{name}" for name in sources)
    write_json(file, {"outlines": outlines, "plans": {key: includes} if is_reusable else {}})
    return includes
