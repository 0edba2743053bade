"""Turns a build's compilations into units."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import cache

from ...builders.graph import OURS, SECTIONS, Compile, Graph, Link
from ...engine.context import CommandFailed, Context
from ...engine.files import digest
from ..units import Precompiled, Unit
from .baggage import baggage, folder_of
from .facts import runs_at_start
from .groups import Group, form_groups
from .macros import Macros
from .order import LinkOrder
from .rules import Candidate, Rules
from .survey import FLAGS, Piece, Survey, survey_text, written

MAX_SURVEYS = 4
MAX_SURVEYED = 1000
"""The rules compare all files of a survey with each other, so a larger project gets several."""
# With these, the optimiser may round differently once it sees into a function of another file.
LOOSE_MATH = re.compile(
    r"-Ofast|-f(?:fast-math|unsafe-math-optimizations|associative-math|fp-(?:contract|model)=fast)"
)


def plan_batches(
    context: Context, graph: Graph, compiles: Sequence[Compile]
) -> Iterator[list[Unit]]:
    """Each is yielded as soon as it is known."""
    context.progress("grouping files")
    archive_folders: dict[str, set[str]] = defaultdict(set)
    for compilation in graph.compiles:
        for link in (link for link in graph.consumers[compilation.object] if link.is_archive):
            archive_folders[link.target].add(folder_of(compilation.source))
    by_flags: dict[tuple[str, ...], dict[str, Compile]] = defaultdict(dict)
    for compilation in compiles:
        if compilation.object in graph.replaceable_objects and _may_be_included(
            context, compilation
        ):
            by_flags[compilation.compiler].setdefault(compilation.source, compilation)
    alike = ([*group.values()] for group in by_flags.values())
    parts = (g[n : n + MAX_SURVEYED] for g in alike for n in range(0, len(g), MAX_SURVEYED))
    groups = [group for group in parts if len(group) > 1]
    surveyed = {compilation.object for group in groups for compilation in group}
    yield [Unit((c,)) for c in compiles if c.object not in surveyed]
    # The largest group is likely to have the longest units, which must not start last.
    for group in sorted(groups, key=len, reverse=True):
        yield from _batches(context, graph, group, archive_folders)


def _batches(
    context: Context, graph: Graph, pending: list[Compile], archive_folders: Mapping[str, set[str]]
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
        yield [Unit((compiles[piece],)) for piece in rules.alone]
        with context.shared.budget:
            units = _units(graph, rules, compiles, archive_folders)
        yield units
        pending, waiting = [*map(compiles.__getitem__, macros.misread), *waiting], []
    yield [Unit((compilation,)) for compilation in (*pending, *waiting)]


def _units(
    graph: Graph,
    rules: Rules,
    compiles: Mapping[Piece, Compile],
    archive_folders: Mapping[str, set[str]],
) -> list[Unit]:
    members = {candidate: compiles[candidate.piece] for candidate in rules.candidates}
    free = {c.object: p for p, c in compiles.items() if not runs_at_start(rules.facts[p])}
    quiet = {name for name, piece in free.items() if not piece.closure & rules.starting}
    order = LinkOrder(graph, free, quiet)

    def may_follow(group: Sequence[Candidate], new: Candidate) -> bool:
        return order.allows([members[member].object for member in group], members[new].object)

    sorts = _sorts(rules, members, graph.consumers, archive_folders)
    return [_unit(rules, group, members) for group in form_groups(rules, sorts, may_follow)]


def _may_be_included(context: Context, compilation: Compile) -> bool:
    path = context.work / compilation.source
    if (
        not compilation.is_cxx
        or not path.is_file()
        or not {'"', "\n"}.isdisjoint(compilation.source)
    ):
        return False
    if _has_unsuitable_flag(compilation.compiler):
        return False
    source = written(str(path))
    # The survey could not give back one of the compiler's own, such as __has_attribute.
    sets_reserved = any(name.startswith("__") for name in source.sets)
    return not (source.configures_headers or source.positional or sets_reserved)


@cache
def _has_unsuitable_flag(flags: tuple[str, ...]) -> bool:
    """Text that a flag includes would come between the precompiled headers and the source."""
    includes = any(flag.startswith(("-include", "-imacros", "--include")) for flag in flags)
    return includes or any(map(LOOSE_MATH.fullmatch, flags))


def _survey(context: Context, graph: Graph, compiles: Sequence[Compile]) -> Survey | None:
    sources = [compilation.source for compilation in compiles]
    name = f"./{OURS}survey-{digest(compiles[0].compiler)[:8]}.cpp"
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
    for candidate in compiles:
        links = consumers[compiles[candidate].object]
        brings = brought[candidate.piece] if any(link.is_archive for link in links) else 0
        alike[brings, candidate.kind, *(link.target for link in links)].append(candidate)
    return alike.values()


def _unit(rules: Rules, group: Group, compiles: Mapping[Candidate, Compile]) -> Unit:
    members = tuple(compiles[candidate] for candidate in group.members)
    flags, precompiled = _quiet(members[0].compiler), None
    if group.headers:
        lines = tuple(group.headers.includes.values())
        precompiled = Precompiled((*members[0].compiler, *flags), lines, instantiates=True)
    macros = tuple(
        (compiles[member].source, *macro)
        for number, member in enumerate(group.members)
        for macro in rules.renaming.macros(member.piece, number, group.pieces).items()
    )
    ahead = group.members if len(members) > 1 or macros else ()
    includes = dict.fromkeys(text for member in ahead for text in member.includes.values())
    if not (ahead or precompiled):
        return Unit(members)
    return Unit(
        members,
        includes=tuple(includes),
        precompiled=precompiled,
        cost=sum(len(member.piece.text) for member in group.members),
        macros=macros,
        flags=(*flags, *SECTIONS),
    )


def _quiet(flags: Sequence[str]) -> tuple[str, ...]:
    """Warnings about merged text would only mislead, but one that is an error must stay one."""
    blanket = [flag for flag in flags if flag in ("-Werror", "-Wno-error")]
    single = any(flag.startswith(("-Werror=", "-Werror-", "-pedantic-errors")) for flag in flags)
    return () if single or blanket[-1:] == ["-Werror"] else ("-w",)
