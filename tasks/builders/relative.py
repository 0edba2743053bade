"""Takes this machine's folders out of compiler commands.

A unit then has the same command in every build folder and on every machine, which is what lets
ccache, and a build that follows an edit, know it again.
"""

import re
from dataclasses import replace
from functools import cache

from ..engine.context import Context
from ..engine.files import remove
from .graph import Compile, Graph

NEEDS = "needs"
"""The folder, within the build folder, of links to the results that the step needs."""


def relative(context: Context, graph: Graph, rename: str) -> Graph:
    """`rename` is the flag that hides the paths which the compiler finds by itself."""
    remove(context.work / NEEDS)
    (context.work / NEEDS).mkdir()
    names = {}
    for need in context.step.needs:
        names[folder := context.place(need.folder)] = name = f"{NEEDS}/{need.stem}"
        if not (context.work / name).is_symlink():
            (context.work / name).symlink_to(folder)
    names[str(context.work)] = "."
    folders = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"""(^-\w+|^|[="'])({folders})(?=[/"']|$)""")

    @cache
    def word(text: str) -> str:
        return pattern.sub(lambda found: found[1] + names[found[2]], text)

    compiles = (
        Compile(tuple(map(word, c.compiler)), word(c.source), c.object) for c in graph.compiles
    )
    hiding = tuple(f"{rename}={folder}={name}" for folder, name in names.items())
    return replace(graph, compiles=tuple(compiles), local_flags=hiding)
