"""The `device.test-armnn` task."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..engine.errors import BadRequest, Failed, KilnError
from ..engine.files import user_path
from ..recipes.armnn_options import ArmnnOptions
from ..recipes.catalogue import RECIPES
from ..recipes.flags import flag, split_phrases, whole_number
from ..recipes.request import Request
from .build import build
from .devices import Devices, in_parallel, result_of, show_commands
from .running import RunFlags
from .summary import columns
lazy from ..device.armnn_tests import ArmnnTests
lazy from ..device.doctest_choice import Selection
lazy from ..device.doctest_run import Results
lazy from ..device.junit import write_junit
lazy from ..device.known_failures import known_failures

SHOWN_FAILURES = 20
STATUSES = ("passed", "failed", "skipped", "not run")


@dataclass(frozen=True)
class Tested(ArmnnOptions):
    parser: bool = flag(True, "The TFLite parser and its tests.")
    delegate: bool = flag(True, "The classic TFLite delegate and its tests.")
    sample_backend: bool = flag(True, "The sample dynamic backend and its tests.")
    tests: bool = field(default=True, init=False)


@dataclass(frozen=True)
class Cases:
    filter: Sequence[str] = flag((), "Only the cases with these names. * and ? are wildcards.")
    suite: Sequence[str] = flag((), "Only the cases of the suites with these names.")
    exclude: Sequence[str] = flag((), "Not the cases with these names.")
    shard: str = flag("1/1", "I/N: only the Ith of N parts.")
    timeout: str = flag("600", "The seconds that one case may take. Default: 600.")
    junit: str | None = flag(None, "Write the results to this JUnit file.")

    def selection(self) -> Selection:
        found = re.fullmatch(r"\s*([0-9]{1,4})\s*/\s*([0-9]{1,4})\s*", self.shard)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise BadRequest(f"--shard takes I/N with I from 1 to N, not {self.shard!r}.")
        if (
            self.junit is not None
            and (path := user_path(self.junit)).exists()
            and not path.is_file()
        ):
            raise BadRequest(f"--junit takes the name of an ordinary file, not {self.junit!r}.")
        filters = {
            "test-case": _patterns(self.filter, "--filter"),
            "test-suite": _patterns(self.suite, "--suite"),
            "test-case-exclude": _patterns(self.exclude, "--exclude"),
        }
        shard = (int(found[1]), int(found[2]))
        return Selection(filters, shard, whole_number(self.timeout, "--timeout"))

    def write_junit(self, runs: dict[str, list[Results]]) -> None:
        if self.junit:
            write_junit(user_path(self.junit).resolve(), runs)


def _patterns(values: Sequence[str], flag_name: str) -> list[str]:
    patterns = split_phrases(values)
    if values and not patterns:
        raise BadRequest(f"{flag_name} is empty. Give a name, or a pattern such as '*Conv*'.")
    return patterns


def test_armnn(
    report: dict[str, Any],
    request: Request,
    flags: RunFlags,
    choice: Devices,
    cases: Cases,
    options: Tested,
) -> None:
    """Build Arm NN for a device, and run its unit tests and its delegate's there."""

    def write_failure(text: str) -> None:
        cases.write_junit({"no device": [Results("ndkiln", problems=[text])]})

    selection = cases.selection()
    if flags.dry_run:
        _test(report, request, flags, choice, selection, options)
        return
    write_failure("The run did not finish.")  # So that no earlier file is taken for this run's.
    try:
        runs = _test(report, request, flags, choice, selection, options)
    except KilnError as error:
        write_failure(str(error))
        raise
    cases.write_junit({job.session.step.label: found for job, found in runs.items()})
    _conclude(report, runs)


def _test(
    report: dict[str, Any],
    request: Request,
    flags: RunFlags,
    choice: Devices,
    selection: Selection,
    options: Tested,
) -> dict[ArmnnTests, list[Results]]:
    run = flags.start(request.home)
    targets = choice.for_armnn(run, request, flags.dry_run)
    known = known_failures(request)
    jobs = [ArmnnTests(run, device, abi, options, selection, known) for device, abi in targets]
    commands = [(job.session.device, job.commands) for job in jobs]
    request = replace(request, abi=[job.session.abi.name for job in jobs])
    recipe = RECIPES["sample-backend" if options.sample_backend else "armnn"]
    backend_path = jobs[0].session.as_programs_see(options.backend_path)
    outcomes = build(
        report, run, request, flags, recipe, replace(options, backend_path=backend_path)
    )
    if flags.dry_run:
        for device, shown in commands:
            show_commands(report, device, shown)
        return {}
    results = ("armnn", "sample-backend")
    payloads = {
        job: job.payload(*(result_of(run, outcomes, name, job.session.abi) for name in results))
        for job in jobs
    }
    return dict(zip(jobs, in_parallel(run, lambda job: job.run(payloads[job]), jobs), strict=True))


def _conclude(report: dict[str, Any], runs: dict[ArmnnTests, list[Results]]) -> None:
    rows: list[Sequence[str]] = [("Device", "Program", *map(str.capitalize, STATUSES))]
    reasons, remarks, errors = Counter[str](), list[str](), []
    for job, programs in runs.items():
        session = job.session
        for results in programs:
            counts = Counter[str](verdict.status for verdict in results.verdicts)
            numbers = {status: counts[status] for status in STATUSES}
            rows.append((session.step.label, results.program, *map(str, numbers.values())))
            failed = [v.case.name for v in results.verdicts if v.status == "failed"]
            known = {v.case.name: v.message for v in results.verdicts if v.status == "known"}
            remarks += (f"{results.program}: {name}: {cause}" for name, cause in known.items())
            report.setdefault("tests", []).append(
                {
                    "serial": session.device.serial,
                    "abi": session.abi.name,
                    "program": results.program,
                }
                | {"counts": numbers, "failed": failed, "problems": results.problems}
                | {"known_failures": list(known)}
            )
            reasons.update(v.message for v in results.verdicts if v.status == "skipped")
        if lines := list(_failures(programs)):
            errors.append(
                "\n  ".join([f"The tests failed on {session.step.label}:", *lines, *session.logs])
            )
    remarks += (f"Skipped {count}: {reason}" for reason, count in reasons.items())
    print("", columns(rows), *remarks, sep="\n")
    if errors:
        raise Failed("\n".join(errors))


def _failures(programs: Sequence[Results]) -> Iterator[str]:
    failed = [(r.program, v) for r in programs for v in r.verdicts if v.status == "failed"]
    for program, verdict in failed[:SHOWN_FAILURES]:
        yield f"{program}: {verdict.case.name}: {verdict.message[:300]}".replace("\n", "\n    ")
    if more := len(failed[SHOWN_FAILURES:]):
        yield f"... and {more} more"
    yield from (text.replace("\n", "\n    ") for results in programs for text in results.problems)
