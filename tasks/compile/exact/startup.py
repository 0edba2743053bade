"""Checks that precompiling leaves the order of the headers' initialisers harmless.

Clang emits what a precompiled header defines with the outer scopes first, not as it was written.
"""

import re

from ...builders.graph import Graph
from ...engine.context import Context
from ..initialisers import initialisers, overtaken
from ..ir import NAME, Module
from ..units import Precompiled

TO_IR = ("-w", "-g0", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-", "-xc++")
# A named section, and assembly outside functions, hold things in the order in which they come.
_PLACED = re.compile(rf'\n(?:(?!@llvm\.){NAME} = .*, section "|module asm .*)')


def starts_alike(context: Context, graph: Graph, headers: Precompiled) -> bool:
    """Compile an empty file with the precompiled header, and if need be the headers without it."""

    def module(*inputs: str) -> Module | None:
        result = context.run(
            graph.command(*headers.compiler, *TO_IR, *inputs), quiet=True, check=False
        )
        return None if result.status else Module(result.stdout.decode(errors="replace"))

    if not (precompiled := module("-include-pch", headers.output, "/dev/null")):
        return False
    after, placed = initialisers(precompiled), _PLACED.findall(precompiled.text)
    if len(placed) < 2 and (len(after) < 2 or not any(each.effects for each in after)):
        return True
    if not (parsed := module(f"./{headers.name}.h")):
        return False
    before = initialisers(parsed)
    same_ones = sorted(each.tokens for each in before) == sorted(each.tokens for each in after)
    # Two that look the same could have changed places unseen.
    distinct = len({each.tokens for each in before}) == len(before)
    same_places = placed == _PLACED.findall(parsed.text)
    return same_ones and distinct and same_places and not any(overtaken(before, after))
