"""The `audit` task."""

from dataclasses import dataclass, replace
from typing import Any

from invoke.collection import Collection

from ..compile.build import NativeBuild
from ..engine.errors import unknown
from ..engine.step import Step, in_order
from ..recipes.acl_options import AclOptions
from ..recipes.armnn_options import ArmnnOptions
from ..recipes.audit import audited, line_to_add
from ..recipes.flags import flag
from ..recipes.request import Request
from .build import BUILDS, build, own_options
from .console import show
from .flags import task
from .running import RunFlags


@dataclass(frozen=True)
class Audited:
    name: str = flag(None, "What to audit, named like its build task.")
    needs: bool = flag(False, "Also audit all that it compiles first.")


def audit(
    report: dict[str, Any],
    subject: Audited,
    request: Request,
    flags: RunFlags,
    armnn: ArmnnOptions,
    acl: AclOptions,
) -> None:
    """Compare a library's unity build with separate files. It takes that build's own flags."""
    if subject.name not in BUILDS:
        raise unknown("thing to audit", subject.name, BUILDS)
    recipe = BUILDS[subject.name]
    steps: list[Step] = []

    def plan(request: Request, own: Any) -> list[Step]:
        goals = recipe.plan(request, own)
        compiled = [step for step in in_order(goals) if isinstance(step.action, NativeBuild)]
        steps.extend(compiled if subject.needs and compiled else goals)
        return list(map(audited, steps))

    own = own_options(subject.name, recipe, (armnn, acl))
    build(report, flags.start(request.home), request, flags, replace(recipe, plan=plan), own)
    if not flags.dry_run:
        lines = (line_to_add(request, step) for step in steps)
        report["marks"] = list(dict.fromkeys(filter(None, lines)))
        for line in report["marks"]:
            show(line)


namespace = Collection(task("audit", audit, positional=["name"]))
