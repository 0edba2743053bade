"""Builds a project with separate objects and as a unity build, and compares the two."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, partial

from ...builders.graph import OURS, Compile, Link
from ...builders.manifest import Edge
from ...engine.context import Context
from ...engine.errors import Failed
from ...engine.files import digest, remove
from ..driver import Driver
from ..initialisers import Initialiser, initialisers, overtaken
from ..ir import Module, unnumbered
from ..units import Unit
from .compare import constants, differences, shared_variables
from .link import File, Links, Member, symbol_differences
from .objects import Object, read_object

# Without optimisation, each function still shows what the source made it call.
UNOPTIMISED = ("-O0", "-g0", "-w")
FOLDER = f"{OURS}audit"
SHOWN = 20


@dataclass(frozen=True)
class Side:
    """What one of the two builds made."""

    units: Mapping[str, Unit]
    """By each object of the graph."""
    objects: Mapping[Unit, Object]


def take_side(context: Context, driver: Driver, units: Collection[Unit]) -> Side:
    """Read a finished build's objects, and compile some of its units to IR."""
    _compile_to_ir(driver, units)
    objects = {unit: read_object(context.work / unit.object) for unit in driver.units}
    return Side(driver.unit_of(), objects)


def _compile_to_ir(driver: Driver, units: Collection[Unit], flags: Sequence[str] = ()) -> None:
    edges: dict[object, Edge] = {}
    for unit in units:
        output = _ir_file(unit, flags)
        if headers := unit.precompiled:
            headers = replace(headers, compiler=(*headers.compiler, *UNOPTIMISED))
            edges.setdefault(headers, driver.writer.precompiled(headers))
        emitting = (*UNOPTIMISED, *flags, "-S", "-emit-llvm")
        edges[unit] = driver.writer.unit(replace(unit, precompiled=headers), output, emitting)
    driver.make((), more=list(edges.values()))


def _ir_file(unit: Unit, flags: Sequence[str] = ()) -> str:
    return f"{FOLDER}/{digest([repr(unit), flags])[:16]}.ll"


@dataclass(frozen=True)
class Audit:
    context: Context
    harmless: Sequence[str] = ()
    """Parts of the symbols of variables and functions whose use at the start changes nothing."""

    def start(self) -> None:
        if self.context.step.editables:
            remove(self.context.work / FOLDER)

    def separate_side(self, driver: Driver) -> Side:
        return take_side(self.context, driver, [u for u in driver.units if u.members[0].is_cxx])

    def compare(self, separate: Side, driver: Driver) -> str:
        """Raise if the unity build that `driver` made differs. Return what was compared."""
        changed = [unit for unit in driver.units if not unit.is_plain]
        if not changed:
            raise Failed("No file was merged or used precompiled headers, so nothing was compared.")
        merged = take_side(self.context, driver, changed)
        units = sorted(driver.units, key=lambda unit: -len(unit.members))
        results = self.context.each("auditing", partial(self._unit, separate), units)
        files = {alone: file for result in results for alone, file in result.files.items()}
        found = [difference for result in results for difference in result.differences]
        found += self._shared_state(driver, dict(zip(units, results, strict=True)))
        found += self._links(driver, separate, merged, files)
        found = list(dict.fromkeys(found))
        self.context.log("\n".join(found))
        if found:
            head = f"{len(found)} differences between merged and separate files:"
            raise Failed("\n  ".join([head, *found[:SHOWN]]) + f"\nLog: {self.context.log_file}")
        compared = sum(len(unit.members) for unit in changed)
        return (
            f"No difference in {sum(result.definitions for result in results):,} definitions of "
            f"{compared} files, or in {len(driver.graph.links)} links. The other "
            f"{len(driver.units) - len(changed)} files are compiled as upstream does."
        )

    def _text(self, unit: Unit, flags: Sequence[str] = ()) -> str:
        return (self.context.work / _ir_file(unit, flags)).read_text(errors="replace")

    def _unit(self, separate: Side, unit: Unit) -> _Result:
        parts = [separate.units[member.object] for member in unit.members]
        modules = {p: Module(self._text(p)) for p in parts if p.members[0].is_cxx}
        starts = {part: self._initialisers(module) for part, module in modules.items()}
        files = {
            part: self._file(part, separate.objects[part], modules.get(part), starts.get(part))
            for part in parts
        }
        if unit.is_plain:
            return _Result(files)
        alone = {part.source: module for part, module in modules.items()}
        module = Module(self._text(unit))
        before = [each for part in parts for each in starts[part]]
        return _Result(
            files,
            differences=[
                *differences(alone, module),
                *self._start_up(unit, before, initialisers(module)),
            ],
            definitions=sum(len(each.bodies) for each in alone.values()),
            shared=shared_variables(alone.values(), module),
        )

    def _file(
        self, unit: Unit, found: Object, module: Module | None, starts: list[Initialiser] | None
    ) -> File:
        # One that runs once is in every file that needs it, so no file relies on another's.
        own = [each for each in starts or () if not (each.runs_once or each.is_iostream)]
        runs_at_start = found.runs_at_start and (starts is None or bool(own))
        has_effects = runs_at_start and (starts is None or any(each.effects for each in own))
        weak = (name for name, symbol in found.own.items() if symbol.is_weak)
        meanings = {n: repr(module.meanings(unnumbered(f"@{n}"))) for n in weak if module}
        return File(unit.source, found, runs_at_start, has_effects, meanings)

    def _initialisers(self, module: Module) -> list[Initialiser]:
        """With only those effects that are not known to be harmless."""

        def judged(each: Initialiser) -> Initialiser:
            names = {effect: f"{effect} {each.variable}" for effect in each.effects}
            left = (e for e in each.effects if not any(part in names[e] for part in self.harmless))
            return replace(each, effects=tuple(left))

        return list(map(judged, initialisers(module)))

    def _start_up(
        self, unit: Unit, alone: Sequence[Initialiser], merged: Sequence[Initialiser]
    ) -> Iterator[str]:
        """Each initialiser with effects must run as often as before, and after the same others."""
        names = " + ".join(member.source for member in unit.members)
        known = {each.tokens for each in alone}
        for each in merged:
            if each.tokens not in known and not each.is_iostream:
                yield f"{names}: an initialiser runs only when merged: {each.tokens[:4]}"
        # A function of another member is no longer unknown, so only the separate files can tell.
        effects = {
            each.tokens: each.effects for each in alone if each.effects and not each.runs_once
        }
        before, after = (
            Counter(e.tokens for e in side if e.tokens in effects) for side in (alone, merged)
        )
        for tokens in before - after:
            yield f"{names}: an initialiser that reaches {effects[tokens][:3]} runs less often"
        for change in overtaken(alone, merged):
            yield f"{names}: the initialiser of {change}"

    def _shared_state(self, driver: Driver, results: Mapping[Unit, _Result]) -> Iterator[str]:
        """Only debug information tells a constant that code fills from a variable."""
        shared = {unit: result.shared for unit, result in results.items() if result.shared}
        _compile_to_ir(driver, shared, ["-g"])
        for unit, names in shared.items():
            for name in sorted(names - constants(self._text(unit, ["-g"]))):
                yield f"{name[1:]} is one variable when merged, not one a file"

    def _links(
        self, driver: Driver, separate: Side, merged: Side, files: Mapping[Unit, File]
    ) -> Iterator[str]:
        @cache
        def file_of(compilation: Compile) -> File:
            return files[separate.units[compilation.object]]

        units = {
            u: Member(tuple(map(file_of, u.members)), found) for u, found in merged.objects.items()
        }
        singles = {file: Member((file,), file.object) for file in files.values()}
        compiles = {compilation.object: compilation for compilation in driver.graph.compiles}
        alone: dict[str, list[Member]] = {}
        together: dict[str, list[Member]] = {}
        for link in driver.graph.links:
            alone[link.target], together[link.target] = [], []
            for name in (name for name in link.inputs if name in compiles):
                unit = merged.units[name]
                member = next(m for m in unit.members if m.source == compiles[name].source)
                alone[link.target].append(singles[file_of(member)])
                if member is unit.members[0]:
                    together[link.target].append(units[unit])
        for unit in (unit for unit in units if not unit.is_plain):
            yield from symbol_differences(units[unit])
        links = [_with_libraries(driver, link) for link in driver.graph.links]
        yield from Links(
            links, alone, together, partial(self._beyond_runtime, driver)
        ).differences()

    def _beyond_runtime(self, driver: Driver, symbols: Collection[str]) -> set[str]:
        """Link a library that needs them all, and see which the linker misses."""
        cxx = next(c for c in driver.graph.compiles if c.is_cxx)
        lines = [".data", *(f'.dc.a "{name}"' for name in sorted(symbols))]
        (self.context.work / FOLDER / "needs.s").write_text("\n".join(lines) + "\n")
        flags = (
            "-w",
            "-shared",
            "-fuse-ld=lld",
            "-Wl,--no-undefined,--no-demangle,--error-limit=0",
        )
        argv = (*cxx.compiler, *flags, f"{FOLDER}/needs.s", "-o", f"{FOLDER}/needs.so")
        said = self.context.run(driver.graph.command(*argv), quiet=True, check=False).text
        return set(re.findall(r"undefined (?:\w+ )?symbol: (\S+)", said))


@dataclass(frozen=True)
class _Result:
    """Of comparing one unit with its files."""

    files: Mapping[Unit, File]
    differences: Sequence[str] = ()
    definitions: int = 0
    shared: Set[str] = frozenset()


def _with_libraries(driver: Driver, link: Link) -> Link:
    """The link with the libraries that upstream declares for it as its inputs."""
    manifest, targets = driver.graph.manifest, {other.target for other in driver.graph.links}
    names = list(manifest.by_output[link.target].needs)
    for name in names:
        if name not in targets and (edge := manifest.by_output.get(name)):
            names += (each for each in edge.needs if each not in names)
    return replace(link, inputs=tuple(name for name in names if name in targets))
