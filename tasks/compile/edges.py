"""Turns units into Ninja's edges, and writes the files that those read."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..builders.ccache import SUM
from ..builders.graph import Graph
from ..builders.manifest import Edge, bindings
from .units import Precompiled, Unit, including, quoted

RULE = "ndkiln_compile"
# Clang is a few percent faster when glibc grows its heap in large steps, with huge pages.
HUGE_PAGES = {"GLIBC_TUNABLES": f"glibc.malloc.hugetlb=1:glibc.malloc.top_pad={2**24}"}
RULES = f"""\
rule {RULE}
  command = $compiler -MD -MF $out.d -MT object -o $out -c $source
  depfile = $out.d
  deps = gcc
"""
# Without times, a precompiled header is still valid after a build has put an equal file in place.
PRECOMPILE = ("-xc++-header", "-Xclang", "-fno-pch-timestamp")


@dataclass(frozen=True)
class EdgeWriter:
    folder: Path
    graph: Graph
    ccache: str | None = None

    def unit(self, unit: Unit, output: str = "", flags: Sequence[str] = ()) -> Edge:
        """With `output` and `flags`, the unit is compiled to something other than its object."""
        first, headers = unit.members[0], unit.precompiled
        if not unit.is_one_file:
            self._write(unit.source, _unity_text(unit))
        argv = (*first.compiler, *unit.flags, *flags)
        # Ninja must still wait for what the project says that an object depends on.
        upstream = (self.graph.manifest.by_output[member.object] for member in unit.members)
        declared = [name for edge in upstream for name in edge.implicit]
        reads = [*declared]
        if headers:
            argv = (*argv, "-include-pch", headers.output)
            reads.append(headers.output)
        output = output or unit.object
        if self.ccache and output.endswith((".o", ".os")) and not declared:
            argv = (self.ccache, *argv)
        return self._edge(argv, unit.source, output, reads)

    def precompiled(self, headers: Precompiled) -> Edge:
        self._write(f"{headers.name}.h", including(headers.includes))
        # ccache learns the headers themselves from each unit's dependencies.
        self._write(headers.output + SUM, [headers.name])
        argv = (*headers.compiler, *PRECOMPILE)
        if headers.instantiates:
            argv = (*argv, "-fpch-instantiate-templates")
        return self._edge(argv, f"./{headers.name}.h", headers.output, ())

    def _edge(self, argv: Sequence[str], source: str, output: str, reads: Sequence[str]) -> Edge:
        compiler = _joined((*argv, *self.graph.local_flags))
        return Edge(
            outputs=(output,),
            rule=RULE,
            inputs=(source,),
            implicit=tuple(reads),
            # Ninja would drop the ./ from $in, and so from __FILE__.
            bindings=bindings(compiler=compiler, source=shlex.quote(source)),
        )

    def _write(self, name: str, lines: Iterable[str]) -> None:
        """A file that is already so keeps its time."""
        path = self.folder / name
        content = os.fsencode("".join(f"{line}\n" for line in lines))
        if not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)


_joined = lru_cache(maxsize=256)(shlex.join)


def _unity_text(unit: Unit) -> Iterator[str]:
    yield from including(unit.includes)
    for member in unit.members:
        macros = {name: text for source, name, text in unit.macros if source == member.source}
        yield from _unwarned([f"#define {name} {text}" for name, text in macros.items()])
        yield from including([quoted(member.source)])
        yield from _unwarned([f"#undef {name}" for name in macros])


def _unwarned(lines: Sequence[str]) -> Sequence[str]:
    pragma = "#pragma clang diagnostic"
    return lines and [f"{pragma} push", f'{pragma} ignored "-Weverything"', *lines, f"{pragma} pop"]
