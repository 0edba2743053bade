"""Runs a graph's links."""

import re
from collections.abc import Sequence

from ..engine.context import Context
from ..toolchains.toolchain import PROGRAM_PAGES
from .graph import Graph, Link


def link_all(context: Context, graph: Graph, pending: Sequence[Link]) -> None:
    while pending:
        unbuilt = {name for link in pending for name in (link.target, *link.aliases)}
        # A program can name a library with -l alone, so programs come last.
        ready = [k for k in pending if k.is_library and unbuilt.isdisjoint(k.inputs)] or pending
        context.each("linking", lambda link: _link(context, graph, link), ready)
        pending = [link for link in pending if link not in ready]


def _link(context: Context, graph: Graph, link: Link) -> None:
    target = context.work / link.target
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)  # An archive would keep its old members.
    for argv in link.commands:
        if not link.is_library:
            argv = (*argv, "-Wl,-rpath,$ORIGIN/../lib", PROGRAM_PAGES)
        elif not link.is_archive and "-soname" not in " ".join(argv):
            argv = (*argv, f"-Wl,-soname,{target.name}")  # Android's loader wants one.
        context.run(graph.command(*_shortened(context, link, argv)))
    for alias in link.aliases:
        (context.work / alias).unlink(missing_ok=True)
        (context.work / alias).symlink_to(target.name)


def _shortened(context: Context, link: Link, argv: tuple[str, ...]) -> tuple[str, ...]:
    """Pass the objects in a file, since a command's length is limited."""
    inputs = set(link.inputs)
    start = next((n for n, word in enumerate(argv) if word in inputs), None)
    if start is None:
        return argv
    name = f"{link.target}.arguments"
    escaped = (re.sub(r"""([\s\\'"])""", r"\\\1", word) for word in argv[start:])
    (context.work / name).write_text("\n".join(escaped), encoding="utf-8")
    return (*argv[:start], f"@{name}")
