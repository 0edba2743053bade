"""Takes this machine's folders out of compiler commands.

A compilation then has the same command in every build folder and on every machine, which is what
lets ccache, and a build that follows an edit, know it again.
"""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from ..engine.context import Context
from .copies import NEEDS, bring_in
from .graph import Compile, Graph

_PATH_LENGTH = re.compile(r"-D\w*(?:PATH|DIR|ROOT|PREFIX|FILE|SOURCE|SRC)\w*=(\d+)", re.IGNORECASE)


def relative(context: Context, graph: Graph, rename: str, macros: Collection[str] = ()) -> Graph:
    """`rename` is the flag that hides the paths which the compiler finds by itself.

    The values of macros stay as they are, since a program may open them. Those of `macros` do not.
    """
    if _counts_on_absolute_paths(graph):
        return graph
    needs = {context.place(need.folder): need for need in context.step.needs}
    names = {folder: f"./{NEEDS}/{need.stem}" for folder, need in needs.items()}
    names[str(context.work)] = "."
    folders = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"""(^-\w+|^|[="'])({folders})(?=[/"'=]|$)""")
    used = set()

    def shorten(found: re.Match[str]) -> str:
        used.add(found[2])
        return found[1] + names[found[2]]

    def word(text: str) -> str:
        is_kept = text.startswith("-D") and text[2:].partition("=")[0] not in macros
        return text if is_kept else pattern.sub(shorten, text)

    words = cache(lambda flags: tuple(map(word, flags)))
    compiles = tuple(Compile(words(c.compiler), word(c.source), c.object) for c in graph.compiles)
    for folder in used & needs.keys():
        bring_in(context, needs[folder])
    # A result that rests on a user's tree moves with every edit, and commands must not.
    lasting = (folder for folder in names if folder not in needs or not needs[folder].editables)
    hiding = tuple(f"{rename}={folder}={names[folder]}" for folder in lasting)
    return replace(graph, compiles=compiles, local_flags=hiding)


def _counts_on_absolute_paths(graph: Graph) -> bool:
    """Whether a macro holds the length of the source's path, as in `__FILE__ + PATH_SIZE`."""
    lengths = {str(len(os.fsencode(tree)) + slash) for tree in graph.trees for slash in (0, 1)}
    return any(found[1] in lengths for found in map(_PATH_LENGTH.fullmatch, graph.flags) if found)
