"""The cells of the matrices in versions.toml."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import product
from math import prod
from typing import Any

from ..engine.errors import BadRequest, unknown
from ..engine.step import Step
from ..sources.pins import Pins
from .catalogue import RECIPES, Recipe
from .request import Request

MAX_CELLS = 10_000
NOT_TAKEN = {"hexagon-skel": {"abi", "api"}}
"""By build, the shared flags that it has no use for."""
ALTERNATIVES = {"arch", "soc"}
"""Two ways to choose one thing, so the user's one replaces a cell's other."""
PER_BUILD = {"option": ("acl", "armnn"), "arch": ("hexagon-skel", "tvm-hexagon-api")}
"""Flags of one name whose values mean something else to each of these builds."""


@dataclass(frozen=True)
class Cell:
    tags: tuple[str, ...]
    """The name of its build, then each value that it has."""
    flags: Mapping[str, Any]

    @property
    def id(self) -> str:
        return "-".join(self.tags)

    def takes(self, flag: str) -> bool:
        """Whether its build has a use for the flag."""
        build = self.tags[0]
        return flag in _defaults(build) and flag not in NOT_TAKEN.get(build, ())

    def build(self, request: Request, given: Mapping[str, Any]) -> tuple[Recipe[Any], Request, Any]:
        """Its recipe, request and options. The user's flags, `given`, override the cell's."""
        recipe = RECIPES[self.tags[0]]
        taken = {name: value for name, value in given.items() if self.takes(name)}
        replaced = ALTERNATIVES if ALTERNATIVES & taken.keys() else set()
        unset = {f.name: f.default for f in fields(Request) if not self.takes(f.name)}
        flags = unset | {k: v for k, v in self.flags.items() if k not in replaced} | taken

        def of(kind: Any) -> dict[str, Any]:
            return {field.name: flags[field.name] for field in fields(kind) if field.name in flags}

        return recipe, request.varied(**of(Request)), recipe.options(**of(recipe.options))

    def plan(self, request: Request, given: Mapping[str, Any]) -> Sequence[Step]:
        recipe, varied, options = self.build(request, given)
        return recipe.plan(varied, options)


def check_flags(cells: Sequence[Cell], given: Mapping[str, Any]) -> list[str]:
    """Refuse a flag that fits none of the cells. Return a warning for each that fits only some."""
    builds, warnings = {cell.tags[0] for cell in cells}, []
    for name, value in given.items():
        typed = f"--{'no-' if value is False else ''}{name.replace('_', '-')}"
        takers = {cell.tags[0] for cell in cells if cell.takes(name)}
        others = " and ".join(sorted(builds - takers))
        if not takers:
            raise BadRequest(f"No chosen cell takes {typed}: it is no flag of {others}.")
        if len(rivals := sorted(takers.intersection(PER_BUILD.get(name, ())))) > 1:
            raise BadRequest(
                f"{' and '.join(rivals)} each have their own {typed}. "
                f"Choose the cells of one, such as with --tag {rivals[0]}."
            )
        if others:
            warnings.append(f"The cells of {others} do not take {typed}, and are built without it.")
    return warnings


def cells_of(pins: Pins, matrix: str) -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    try:
        for cell in (cell for group in pins.matrices[matrix] for cell in _cells(group)):
            if cells.setdefault(cell.id, cell) is not cell:
                raise BadRequest(f"Two cells are named {cell.id}.")
    except BadRequest as error:
        raise BadRequest(f"In matrices.{matrix} of {pins.file}: {error}") from error
    return cells


def _cells(group: Mapping[str, Any]) -> Iterator[Cell]:
    """Each key but `build` and `features` is a flag with its values. Each feature sets several."""
    if (build := str(group.get("build", ""))) not in RECIPES:
        raise unknown("build", build, RECIPES)
    axes = [
        [
            (f"api{value}" if name == "api" else str(value), {name: value})
            for value in _listed(values)
        ]
        for name, values in group.items()
        if name not in ("build", "features")
    ]
    features = group.get("features", {})
    if not isinstance(features, dict) or not all(isinstance(f, dict) for f in features.values()):
        raise BadRequest("features must be a table of tables of flags.")
    axes += [list(features.items())] if features else []
    if not 0 < prod(map(len, axes)) <= MAX_CELLS:
        raise BadRequest(f"{build} must have from 1 to {MAX_CELLS:,} cells.")
    for choice in product(*axes):
        tags = (build, *(re.sub(r"[^\w.+-]+", "_", tag) for tag, _ in choice))
        settings = (setting for _, flags in choice for setting in flags.items())
        yield Cell(tags, dict(_flag(build, name, value) for name, value in settings))


def _listed(values: object) -> list[Any]:
    return values if isinstance(values, list) else [values]


def _defaults(build: str) -> dict[str, Any]:
    """Each flag of a build, with its default."""
    return {f.name: f.default for kind in (Request, RECIPES[build].options) for f in fields(kind)}


def _flag(build: str, name: str, value: object) -> tuple[str, Any]:
    """As the command line would give it."""
    known = _defaults(build)
    if (name := name.replace("-", "_")) not in known:
        raise unknown(f"flag of {build}:", name, known)
    is_switch, repeats = isinstance(known[name], bool), known[name] == ()
    values = _listed(value) if repeats else [value]
    if not all(type(one) in ((bool,) if is_switch else (str, int)) for one in values):
        wanted = "true or false" if is_switch else "text in quotes"
        raise BadRequest(f"{name} takes {wanted}, not {value!r}.")
    return name, value if is_switch else [*map(str, values)] if repeats else str(value)
