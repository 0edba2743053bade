"""A manifest for a build system that gives only commands."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from .graph import Compile, Graph, Link
from .manifest import Edge, Manifest, bindings

# The objects go into a file, since a command's length is limited.
RULES = """\
rule link
  command = $line
  rspfile = $out.rsp
  rspfile_content = $in
rule alias
  command = ln -sf $name $out
"""


def graph_of(env: Mapping[str, str], compiles: Sequence[Compile], links: Sequence[Link]) -> Graph:
    """The graph that makes all of the links."""
    objects = {compilation.object for compilation in compiles}
    libraries = tuple(name for k in links if k.is_library for name in (k.target, *k.aliases))
    edges = [Edge((c.object,), "phony", (c.source,)) for c in compiles]  # Units replace these.
    for link in links:
        edges += _edges(link, objects, libraries)
    targets = tuple(name for link in links for name in (link.target, *link.aliases))
    return Graph(env, tuple(compiles), tuple(links), Manifest(RULES, tuple(edges)), targets)


def _edges(link: Link, objects: set[str], libraries: tuple[str, ...]) -> Iterator[Edge]:
    target = PurePath(link.target)
    lines = [shlex.join(("rm", "-f", link.target))]  # An archive would keep its old members.
    for argv in link.commands:
        if not link.is_library:
            argv = (*argv, "-Wl,-rpath,$ORIGIN/../lib")
        elif not link.is_archive and "-soname" not in " ".join(argv):
            argv = (*argv, f"-Wl,-soname,{target.name}")  # Android's loader wants one.
        words = [word for word in argv if word not in objects]
        if places := [number for number, word in enumerate(argv) if word in objects]:
            words.insert(places[0], f"@{link.target}.rsp")
        lines.append(shlex.join(words))
    named = dict.fromkeys(word for argv in link.commands for word in argv if word in objects)
    others = tuple(name for name in link.inputs if name not in named)
    yield Edge(
        outputs=(link.target,),
        rule="link",
        inputs=tuple(named),
        # A program can name a library with -l alone.
        implicit=others if link.is_library else (*others, *libraries),
        bindings=bindings(line=" && ".join(lines)),
    )
    for alias in link.aliases:
        name = shlex.quote(target.name)
        yield Edge((alias,), "alias", (link.target,), bindings=bindings(name=name))
