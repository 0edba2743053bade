"""The `device.run-model` task."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..engine.errors import Failed, Missing, unknown
from ..engine.files import user_path
from ..recipes.armnn_options import ArmnnOptions
from ..recipes.catalogue import RECIPES
from ..recipes.flags import flag, split_commas, whole_number
from ..recipes.request import Request
from .build import build
from .devices import Devices, in_parallel, result_of, show_commands
from .running import RunFlags
from .summary import columns
lazy from ..device.armnn_model import Measure, ModelRun, check_model
lazy from ..device.armnn_tests import why_not
lazy from ..device.session import Session
lazy from ..device.tensors import read_numbers

BACKENDS = {name.lower(): name for name in ("CpuRef", "CpuAcc", "GpuAcc")}


@dataclass(frozen=True)
class WithTools(ArmnnOptions):
    ref: bool = field(default=True, init=False)
    parser: bool = field(default=True, init=False)
    tools: bool = field(default=True, init=False)


@dataclass(frozen=True)
class Model:
    model: str = flag(None, "The .tflite file.")
    input: Sequence[str] = flag((), "A text file of numbers for each input. Default: generated.")
    backend: Sequence[str] = flag((), "CpuAcc or GpuAcc, beside CpuRef. Default: all usable ones.")
    iterations: str = flag("5", "The timed runs on each backend. Default: 5.")
    timeout: str = flag("600", "The seconds that one run may take. Default: 600.")


def run_model(
    report: dict[str, Any],
    request: Request,
    flags: RunFlags,
    choice: Devices,
    model: Model,
    options: WithTools,
) -> None:
    """Time a TFLite model on each backend of a device, and compare its outputs with CpuRef's."""
    check_model(path := user_path(model.model))
    given = [read_numbers(user_path(file)) for file in model.input]
    asked = split_commas(name.lower() for name in model.backend)
    for name in set(asked) - BACKENDS.keys():
        raise unknown("backend", name, BACKENDS.values())
    wanted = [BACKENDS[name] for name in BACKENDS if name in ("cpuref", *(asked or BACKENDS))]
    limits = (
        whole_number(model.iterations, "--iterations"),
        whole_number(model.timeout, "--timeout"),
    )
    run, jobs = flags.start(request.home), []
    for device, abi in choice.for_armnn(run, request, flags.dry_run):
        reasons = {name: why for name in wanted if (why := why_not(name, options, device, abi))}
        if asked and reasons:
            raise Missing("\n".join(reasons.values()))
        usable = [name for name in wanted if name not in reasons]
        session = Session(run, device, abi, "armnn-model")
        aborts = request.is_pinned("armnn", "24.02")
        job = ModelRun(session, path, given, usable, *limits, aborts_at_exit=aborts)
        jobs.append((job, [Measure(name, note=why) for name, why in reasons.items()]))
    request = replace(request, abi=[job.session.abi.name for job, _ in jobs])
    outcomes = build(report, run, request, flags, RECIPES["armnn"], options)
    if flags.dry_run:
        for job, _ in jobs:
            show_commands(report, job.session.device, job.commands)
        return

    def measure(job: ModelRun) -> list[Measure]:
        return job.run(result_of(run, outcomes, "armnn", job.session.abi))

    measured = in_parallel(run, measure, [job for job, _ in jobs])
    rows = [("Device", "Backend", "Median", "Largest difference", "")]
    errors = []
    for (job, unusable), measures in zip(jobs, measured, strict=True):
        where = {"serial": job.session.device.serial, "abi": job.session.abi.name}
        for one in (*measures, *unusable):
            rows.append((job.session.step.label, *_cells(one)))
            infinite = {"difference": "inf"} if one.difference == math.inf else {}
            report.setdefault("backends", []).append(where | asdict(one) | infinite)
        if notes := [one.note for one in measures if one.failed]:
            errors += [*notes, *job.session.logs]
    print("", columns(rows), sep="\n")
    if errors:
        raise Failed("\n".join(errors))


def _cells(measure: Measure) -> tuple[str, str, str, str]:
    if measure.failed:
        return measure.backend, "failed", "", ""
    if measure.median_ms is None:
        return measure.backend, "skipped", "", measure.note
    return measure.backend, f"{measure.median_ms:.2f} ms", f"{measure.difference:.3g}", measure.note
