"""The steps that audit unity builds."""

from dataclasses import replace

from ..compile.build import NativeBuild
from ..engine.context import Context
from ..engine.errors import BadRequest
from ..engine.step import Step
from .native import logic
from .request import Request
lazy from ..compile.audit.run import Audit

REPORT = "audit.txt"


def audited(step: Step) -> Step:
    """A step that compares a unity build of `step` with separate objects, whatever its pin says."""
    build = step.action
    if not isinstance(build, NativeBuild) or build.toolchain.old or not build.toolchain.makes_elf:
        raise BadRequest(f"{step.label} can have no unity build, so there is nothing to audit.")

    def action(context: Context) -> None:
        audit = Audit(context, build.harmless_at_start)
        audit.start()
        separate = audit.separate_side(replace(build, mode="exact").build(context))
        verdict = audit.compare(separate, replace(build, mode="unity").build(context))
        (context.out / REPORT).write_text(verdict + "\n")
        context.notes.append(f"{step.label}: {verdict}")

    inputs = {name: value for name, value in step.inputs.items() if name != "mode"}
    inputs["audit"] = logic(__file__)
    return replace(
        step, name=f"{step.name}-audit", inputs=inputs, action=action, outputs=(REPORT,), check=None
    )


def line_to_add(request: Request, step: Step) -> str | None:
    """How to mark the step's pin, if it has no mark and the audit was of that pin as it stands."""
    build = step.action
    if not isinstance(build, NativeBuild) or step.editables or build.source not in request.names:
        return None
    pin = request.pin(build.source)
    if pin.unity or pin.patches:
        return None
    return f'To use unity builds, add to [sources.{pin.name}."{pin.version}"]: unity = true'
