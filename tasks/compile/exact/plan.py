"""Gives each source the longest precompiled beginning that is worth its cost."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import compress

from ...builders.graph import Compile
from ..driver import Driver
from ..units import Precompiled
from .choice import Node, choose
from .hazards import Hazards
from .prefix import Prefix, Prefixes
from .startup import starts_alike
from .survey import Files, Preprocessor, survey
from .trace import Trace, repeated_by

LEAST_FILES = 4
"""With fewer of one set of flags, asking the compiler about them costs more than it can save."""
# These change how headers are found or read, or what comes before the first line of a source.
UNUSUAL_FLAGS = (
    *("-include", "--include", "-imacros", "--imacros", "-iquote", "-I-", "-iprefix", "-iwith"),
    *("-x", "-Xclang", "-Xpreprocessor", "-Wp,", "@", "-F", "-ivfsoverlay", "-trigraphs"),
    *("-fmodule", "-fcxx-modules", "-fms-", "-fopenmp", "-fdelayed-template", "-ftrigraphs"),
    *("-fprofile-", "-fcoverage-", "--coverage", "-save-temps", "-fpreprocessed"),
)


def plan_exact(
    driver: Driver, compiles: Sequence[Compile], files: Files
) -> dict[str, Sequence[str]]:
    """By object, the headers to precompile, each as it stands after #include."""
    context, graph = driver.context, driver.graph
    by_flags: dict[tuple[str, ...], list[Compile]] = defaultdict(list)
    for compilation in compiles:
        if (
            compilation.is_cxx
            and files.exists(compilation.source)
            and '"' not in compilation.source
        ):
            by_flags[compilation.compiler].append(compilation)
    groups = [
        group
        for flags, group in by_flags.items()
        if len(group) >= LEAST_FILES and not any(flag.startswith(UNUSUAL_FLAGS) for flag in flags)
    ]

    def plan(group: Sequence[Compile]) -> dict[str, list[Precompiled]]:
        preprocessor = Preprocessor(context, graph, group[0].compiler)
        sources = list(dict.fromkeys(compilation.source for compilation in group))
        by_source = _precompile(preprocessor, files, sources)
        return {c.object: by_source[c.source] for c in group if c.source in by_source}

    planned = context.each("reading includes", plan, sorted(groups, key=len, reverse=True))
    choices = {name: headers for found in planned for name, headers in found.items()}
    made = driver.precompile(list(dict.fromkeys(h for each in choices.values() for h in each)))
    verdicts = context.each("reading includes", partial(starts_alike, context, graph), made)
    sound = set(compress(made, verdicts))
    # The last choice is the longest.
    return {name: h.includes for name, each in choices.items() for h in each if h in sound}


def _precompile(
    preprocessor: Preprocessor, files: Files, sources: Sequence[str]
) -> dict[str, list[Precompiled]]:
    """By source, the precompiled headers that give it the same tokens, from short to long."""
    if not (found := survey(preprocessor, files, sources)):
        return {}
    files.included.update(found.headers)
    hazards = Hazards(preprocessor, files, found, sources)
    finder = Prefixes(files, found, hazards)
    prefixes: dict[str, Prefix] = {source: finder.of(source) for source in sources}

    def confirmed(node: Node) -> dict[str, Precompiled]:
        lines = prefixes[node.sources[0]].includes(node.length)
        again = set().union(*(repeated_by(prefixes[s], node.length) for s in node.sources))
        trace = Trace(preprocessor, files, lines, again)
        headers = Precompiled(preprocessor.compiler, tuple(header.text for header in lines))
        # The lines are the first source's, so they stand for the others only if they do for it.
        agreeing = [
            source
            for source in node.sources
            if trace.confirms(prefixes[source], node.length, files.real(source), hazards)
        ]
        return dict.fromkeys(agreeing, headers) if node.sources[0] in agreeing else {}

    results = preprocessor.context.each("reading includes", confirmed, choose(prefixes))
    choices = defaultdict(list)
    for result in results:
        for source, headers in result.items():
            choices[source].append(headers)
    return choices
