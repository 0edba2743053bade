"""The workflow of the Android matrix: shared steps first, then one job for each cell."""

from collections.abc import Sequence

from ..engine.errors import BadRequest
from ..recipes.matrix import cells_of
from ..recipes.request import Request
from ..sources.pins import Pins
from . import parts
from .parts import MISSED, NOT_A_PULL_REQUEST, Yaml, expression, job, run
from .stages import Job, divide

MAX_JOBS = 256
BUILD = 'invoke matrix.android --cell "$CELL" ${STEP:+--step "$STEP"}'


def android(pins: Pins) -> Yaml:
    request, cells = Request().varied(pins), cells_of(pins, "android")
    stages, last = divide({name: cell.plan(request, {}) for name, cell in cells.items()})
    if max(map(len, [*stages, last])) > MAX_JOBS:
        raise BadRequest(f"GitHub runs at most {MAX_JOBS} jobs of a matrix. Make it smaller.")
    jobs: dict[str, Yaml] = {}
    for number, stage in enumerate(stages, 1):
        handed_on = parts.upload(expression("format('store-{0}', matrix.id)"), "given")
        jobs[f"shared-{number}"] = _job(stage, list(jobs), [handed_on])
    packed = run("Pack", 'tar -czf "$CELL.tar.gz" -C out "$CELL"')  # An artifact loses modes.
    jobs["cells"] = _job(
        last, list(jobs), [packed, parts.upload(expression("matrix.id"), "*.tar.gz")]
    )
    on = {**parts.ON_MAIN, "pull_request": None, "workflow_dispatch": None}
    return parts.workflow("Android matrix", on, jobs)


def _job(stage: Sequence[Job], earlier: Sequence[str], ending: Sequence[Yaml]) -> Yaml:
    shared_store = {
        "NDKILN_REMOTE_CACHE": expression("vars.NDKILN_REMOTE_CACHE"),
        "NDKILN_REMOTE_CACHE_TOKEN": expression(
            f"{NOT_A_PULL_REQUEST} && secrets.NDKILN_REMOTE_CACHE_TOKEN || ''"
        ),
        "UPLOAD": expression(f"{NOT_A_PULL_REQUEST} && vars.NDKILN_REMOTE_CACHE || ''"),
    }
    plan = f'{BUILD} --dry-run --json | python {parts.PRINT_KEY} >> "$GITHUB_OUTPUT"'
    making = [
        parts.download(expression("matrix.takes"), "taken", if_=f"matrix.takes && {MISSED}"),
        run("Build", f"{BUILD} --take taken --give given ${{UPLOAD:+--upload}}", env=shared_store),
    ]
    steps = [
        *parts.set_up(),
        run("Plan", plan, id="plan"),
        *parts.cached("given", "ndkiln", making),
        *ending,
    ]
    each = [{"id": j.id, "cell": j.cell, "step": j.step, "takes": _pattern(j.needs)} for j in stage]
    # A shared step that fails must not stop the cells which do not need it.
    order = {"needs": earlier, "if_": expression("!cancelled()")} if earlier else {}
    name, env = expression("matrix.id"), parts.from_matrix("cell", "step")
    return job(steps, 180, each, name=name, **order, env=env)


def _pattern(needs: Sequence[Job]) -> str:
    names = ",".join(f"store-{need.id}" for need in needs)
    return f"{{{names}}}" if len(needs) > 1 else names
