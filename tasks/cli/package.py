"""The `package` tasks."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import Any

from invoke.collection import Collection

from ..engine.errors import unknown
from ..engine.files import user_path
from ..engine.step import Step
from ..package.subject import Subject
from ..recipes import nnlib
from ..recipes.acl_options import AclOptions
from ..recipes.armnn_options import ArmnnOptions
from ..recipes.catalogue import RECIPES, Recipe
from ..recipes.flags import NoOptions, flag
from ..recipes.nnlib_make import OPS
from ..recipes.request import Request
from .build import build, own_options
from .flags import task
from .running import RunFlags
from .summary import columns
lazy from ..package import mace
lazy from ..package.aar_contents import CONTENTS, plan_aar
lazy from ..package.archive import plan_archives
lazy from ..package.sbom import plan_sboms

OWN_FLAGS = (ArmnnOptions, AclOptions)
# Hexagon's results hold code of Qualcomm's SDK, which is not ours to package.
PACKABLE = [name for name, recipe in RECIPES.items() if recipe.options in (NoOptions, *OWN_FLAGS)]


@dataclass(frozen=True)
class Named:
    name: str = flag(None, "What to package, named like its build task.")


@dataclass(frozen=True)
class Coordinates:
    group: str = flag("local.ndkiln", "The pom's groupId. Default: local.ndkiln.")


def package_aar(
    report: dict[str, Any],
    named: Named,
    request: Request,
    flags: RunFlags,
    coordinates: Coordinates,
    armnn: ArmnnOptions,
    acl: AclOptions,
) -> None:
    """Make an Android library of jocl, armnn or acl, with that build's own flags."""
    request = replace(request, profile=request.profile or request.pins.default_aar)
    plan = partial(plan_aar, group=coordinates.group)
    _package(report, named.name, list(CONTENTS), request, flags, (armnn, acl), plan)


def package_archive(
    report: dict[str, Any],
    named: Named,
    request: Request,
    flags: RunFlags,
    armnn: ArmnnOptions,
    acl: AclOptions,
) -> None:
    """Pack a build for each ABI, with its SBOM. It takes that build's own flags."""
    _package(report, named.name, PACKABLE, request, flags, (armnn, acl), plan_archives)


def package_sbom(
    report: dict[str, Any],
    named: Named,
    request: Request,
    flags: RunFlags,
    armnn: ArmnnOptions,
    acl: AclOptions,
) -> None:
    """Write a build's CycloneDX bill of materials for each ABI. It takes that build's own flags."""
    _package(report, named.name, PACKABLE, request, flags, (armnn, acl), plan_sboms)


def _package(
    report: dict[str, Any],
    name: str,
    names: Sequence[str],
    request: Request,
    flags: RunFlags,
    given: Sequence[Any],
    pack: Callable[[Subject], list[Step]],
) -> None:
    if name not in names:
        raise unknown("thing to package", name, names)
    recipe = RECIPES[name]
    own = own_options(name, recipe, given)

    def plan(request: Request, own: Any) -> list[Step]:
        builds = [step for step in recipe.plan(request, own) if step.name == name]
        return pack(Subject(name, request, own, builds))

    build(report, flags.start(request.home), request, flags, replace(recipe, plan=plan), own)


@dataclass(frozen=True)
class MaceTree:
    dir: str = flag(None, "A checkout of MACE.")
    force: bool = flag(False, "Install even if this MACE does not match nnlib.")


def package_mace(
    report: dict[str, Any],
    tree: MaceTree,
    request: Request,
    flags: RunFlags,
    options: nnlib.SkelOptions,
) -> None:
    """Install ops.h, the controllers and the skels into MACE. By default, all of them."""
    mace.check_tree(folder := user_path(tree.dir).resolve(), tree.force)
    options = options if options.archs else replace(options, soc=["all"])
    request, run = replace(request, abi=request.abi or ["all"]), flags.start(request.home)
    outcomes = build(report, run, request, flags, Recipe(nnlib.plan_both, type(options)), options)
    outputs = {"hexagon-controller": nnlib.CONTROLLER, "hexagon-skel": nnlib.SKEL}
    steps: list[Step] = [outcome.step for outcome in outcomes if outcome.step.name in outputs]
    files = {mace.OPS: run.store.result(steps[0]) / OPS}
    for step in steps:
        place = f"{str(step.abi).removeprefix('hexagon-')}/{PurePath(outputs[step.name]).name}"
        files[f"{mace.NNLIB}/{place}"] = run.store.result(step) / outputs[step.name]
    if flags.dry_run:
        changes = [mace.Change(name, "planned") for name in files]
    else:
        if not tree.force:
            mace.check_operations(folder, files[mace.OPS])
        changes = mace.install(folder, files, request.out_folder / "mace-replaced")
    report["changes"] = [asdict(change) for change in changes]
    print("", columns([(f"In {folder}", "Change", "Kept as"), *map(astuple, changes)]), sep="\n")


namespace = Collection(
    "package",
    task("aar", package_aar, positional=["name"], replayable=True),
    task("archive", package_archive, positional=["name"], replayable=True),
    task("sbom", package_sbom, positional=["name"], replayable=True),
    task("mace", package_mace, positional=["dir"]),
)
