"""Turns a build's compilations into units."""

import os
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from ...engine.context import CommandFailed, Context
from ...engine.files import digest
from ..graph import GENERATED, Compile, Graph, Link, Precompiled, Unit
from .baggage import baggage, folder_of
from .groups import Group, form_groups
from .macros import Macros
from .rules import Candidate, Rules
from .survey import FLAGS, Survey, survey_text, written

MAX_SURVEYS = 4


def plan_units(context: Context, graph: Graph) -> list[Unit]:
    return [unit for batch in plan_batches(context, graph, set()) for unit in batch]


def plan_batches(context: Context, graph: Graph, headers: set[str]) -> Iterator[list[Unit]]:
    """Each is yielded as soon as it is known. `headers` gains those that the units rest on."""
    consumers: dict[str, list[Link]] = defaultdict(list)
    for link in graph.links:
        for name in link.inputs:
            consumers[name].append(link)
    archive_folders: dict[str, set[str]] = defaultdict(set)
    for compilation in graph.compiles:
        for link in (link for link in consumers[compilation.object] if link.is_archive):
            archive_folders[link.target].add(folder_of(compilation.source))
    by_flags: dict[tuple[str, ...], dict[str, Compile]] = defaultdict(dict)
    for compilation in graph.compiles:
        if _may_be_included(context, compilation):
            by_flags[compilation.compiler].setdefault(compilation.source, compilation)
    groups = [[*group.values()] for group in by_flags.values() if len(group) > 1]
    surveyed = {compilation for group in groups for compilation in group}
    yield [Unit((c,)) for c in graph.compiles if c not in surveyed]
    # The largest group is likely to have the longest units, which must not start last.
    for group in sorted(groups, key=len, reverse=True):
        yield from _batches(context, graph, group, consumers, archive_folders, headers)


def _batches(
    context: Context,
    graph: Graph,
    pending: list[Compile],
    consumers: Mapping[str, list[Link]],
    archive_folders: Mapping[str, set[str]],
    headers: set[str],
) -> Iterator[list[Unit]]:
    """What a survey misreads goes into the next."""
    waiting: list[Compile] = []
    for _ in range(MAX_SURVEYS):
        if len(pending) < 2 or not (survey := _survey(context, graph, pending)):
            break
        with context.shared.budget:
            compiles, macros = dict(zip(survey.sources, pending, strict=True)), Macros(survey)
            if spoilers := macros.spoilers():
                waiting += (compiles[piece] for piece in survey.sources if piece in spoilers)
                pending = [compiles[piece] for piece in survey.sources if piece not in spoilers]
                continue
            rules = Rules(survey, macros)
            headers.update(header.path for piece in survey.pieces for header in piece.includes)
            yield [Unit((compiles[piece],)) for piece in rules.alone]
            members = {candidate: compiles[candidate.piece] for candidate in rules.candidates}
            sorts = _sorts(rules, members, consumers, archive_folders)
            yield [_unit(rules, group, members) for group in form_groups(rules, sorts)]
        pending, waiting = [*map(compiles.__getitem__, macros.misread), *waiting], []
    yield [Unit((compilation,)) for compilation in (*pending, *waiting)]


def _may_be_included(context: Context, compilation: Compile) -> bool:
    path = context.work / compilation.source
    if (
        not compilation.is_cxx
        or not path.is_file()
        or not {'"', "\n"}.isdisjoint(compilation.source)
    ):
        return False
    # Text that the flags add would come between the precompiled headers and the source.
    if any(flag.startswith(("-include", "-imacros", "--include")) for flag in compilation.compiler):
        return False
    source = written(str(path))
    # The survey could not give back one of the compiler's own, such as __has_attribute.
    sets_reserved = any(name.startswith("__") for name in source.sets)
    return not (source.configures_headers or source.positional or sets_reserved)


def _survey(context: Context, graph: Graph, compiles: Sequence[Compile]) -> Survey | None:
    sources = [compilation.source for compilation in compiles]
    name = f"{GENERATED}/survey-{digest(compiles[0].compiler)[:8]}.cpp"
    (context.work / GENERATED).mkdir(exist_ok=True)
    (context.work / name).write_bytes(os.fsencode(survey_text(context.work, sources)))
    try:
        result = context.run(graph.command(*compiles[0].compiler, *FLAGS, name), quiet=True)
    except CommandFailed:
        context.log("These sources cannot be read together, so each is compiled on its own.")
        return None
    return Survey(context.work, sources, result.stdout, result.stderr)


def _sorts(
    rules: Rules,
    compiles: Mapping[Candidate, Compile],
    consumers: Mapping[str, list[Link]],
    archive_folders: Mapping[str, set[str]],
) -> Collection[list[Candidate]]:
    """Only sources that are linked alike may be one object."""
    others = {
        candidate.piece: {
            folder
            for target in archive_folders.keys() - {k.target for k in consumers[compilation.object]}
            for folder in archive_folders[target]
        }
        for candidate, compilation in compiles.items()
    }
    brought = baggage(rules.facts, others, rules.starting)
    alike: dict[Hashable, list[Candidate]] = defaultdict(list)
    for candidate in sorted(compiles, key=lambda candidate: compiles[candidate].source):
        links = consumers[compiles[candidate].object]
        brings = brought[candidate.piece] if any(link.is_archive for link in links) else 0
        alike[brings, candidate.kind, *(link.target for link in links)].append(candidate)
    return alike.values()


def _unit(rules: Rules, group: Group, compiles: Mapping[Candidate, Compile]) -> Unit:
    members = tuple(compiles[candidate] for candidate in group.members)
    precompiled = None
    if group.headers:
        precompiled = Precompiled(members[0].compiler, tuple(group.headers.includes.values()))
    macros = tuple(
        (compiles[member].source, *macro)
        for number, member in enumerate(group.members)
        for macro in rules.renaming.macros(member.piece, number, group.pieces).items()
    )
    ahead = group.members if len(members) > 1 or macros else ()
    includes = dict.fromkeys(text for member in ahead for text in member.includes.values())
    sources = [member.piece for member in group.members]
    cost = sum(len(source.text) for source in sources)
    adding = any(source.closure & ~source.bits & rules.emitting for source in sources)
    return Unit(members, tuple(includes), precompiled, cost, adding, macros)
