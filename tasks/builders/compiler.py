"""Compiles units. One that fails is compiled again as separate files."""

import os
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import PurePath

from ..engine.context import CommandFailed, Context
from ..engine.files import digest
from .graph import GENERATED, Graph, Precompiled, Unit
from .incremental import Incremental
from .merge.survey import quoted

# The timestamps are left out because Incremental compares contents.
PRECOMPILE = ("-xc++-header", "-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp")


class Compiler:
    def __init__(
        self, context: Context, graph: Graph, flags: Sequence[str] = (), suffix: str = ".o"
    ) -> None:
        self._context = context
        self._flags, self._suffix = flags, suffix
        self._incremental = Incremental(context, graph)
        self._precompiled: dict[Precompiled, Future[str]] = {}
        self._lock = threading.Lock()

    def compile_all(self, batches: Iterable[Collection[Unit]]) -> dict[Unit, str]:
        """Return the units that were really compiled, each with its output."""

        def items() -> Iterator[Precompiled | Unit]:
            for units in batches:
                yield from dict.fromkeys(unit.precompiled for unit in units if unit.precompiled)
                yield from sorted(units, key=lambda unit: (not unit.is_plain, -unit.cost))

        def work(item: Precompiled | Unit) -> dict[Unit, str]:
            if isinstance(item, Unit):
                return self.compile(item)
            self._precompile(item)
            return {}

        try:
            results = self._context.each("compiling", work, items())
        finally:
            self._incremental.save()
        return {unit: output for result in results for unit, output in result.items()}

    def compile(self, unit: Unit) -> dict[Unit, str]:
        first = unit.members[0]
        if unit.is_plain:
            output = first.object if self._suffix == ".o" else f"{first.object}{self._suffix}"
            argv = (*first.compiler, *self._flags, "-c", first.source)
            self._incremental.compile(argv, output, [first.source])
            return {unit: output}
        try:
            return {unit: self._compile_merged(unit)}
        except CommandFailed as error:
            names = ", ".join(member.source for member in unit.members)
            self._context.log(f"Compiling separately: {names}\nCause: {error.result.first_error}")
        return {k: v for part in unit.separately() for k, v in self.compile(part).items()}

    def _compile_merged(self, unit: Unit) -> str:
        first = unit.members[0]
        identity = digest([member.object for member in unit.members])[:8]
        name = f"{GENERATED}/{PurePath(first.source).stem}-{identity}"
        self._write(f"{name}.cpp", _text(unit))
        reads = [self._precompile(unit.precompiled).result()] if unit.precompiled else []
        using = ("-include-pch", *reads) if reads else ()
        argv = (*self._command(first.compiler), *using, "-c", f"{name}.cpp")
        self._incremental.compile(argv, name + self._suffix, reads)
        return name + self._suffix

    def _precompile(self, headers: Precompiled) -> Future[str]:
        """The first to ask does the work."""
        mine: Future[str] = Future()
        with self._lock:
            future = self._precompiled.setdefault(headers, mine)
        if future is mine:
            identity = digest([headers.compiler, headers.includes, self._flags])[:8]
            name = f"{GENERATED}/headers-{identity}"
            try:
                self._write(f"{name}.h", _including(headers.includes))
                argv = (*self._command(headers.compiler), *PRECOMPILE, f"{name}.h")
                self._incremental.compile(argv, f"{name}.pch")
                mine.set_result(f"{name}.pch")
            except BaseException as error:  # Its users raise it.
                mine.set_exception(error)
        return future

    def _command(self, compiler: Sequence[str]) -> tuple[str, ...]:
        # __FILE__ stays as it would be. Warnings about merged text would only mislead.
        strictness = [flag for flag in compiler if flag in ("-Werror", "-Wno-error")]
        quiet = () if strictness[-1:] == ["-Werror"] else ("-w",)
        return (*compiler, *self._flags, f"-ffile-prefix-map={GENERATED}/../=", *quiet)

    def _write(self, name: str, lines: Iterable[str]) -> None:
        path = self._context.work / name
        content = os.fsencode("".join(f"{line}\n" for line in lines))
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)


def _text(unit: Unit) -> Iterator[str]:
    yield from _including(unit.includes)
    for member in unit.members:
        macros = {name: text for source, name, text in unit.macros if source == member.source}
        yield from _unwarned([f"#define {name} {text}" for name, text in macros.items()])
        yield from _including([quoted(member.source)])
        yield from _unwarned([f"#undef {name}" for name in macros])


def _including(files: Iterable[str]) -> Iterator[str]:
    return (f"#include {file}" for file in files)


def _unwarned(lines: Sequence[str]) -> Sequence[str]:
    pragma = "#pragma clang diagnostic"
    return lines and [f"{pragma} push", f'{pragma} ignored "-Weverything"', *lines, f"{pragma} pop"]
