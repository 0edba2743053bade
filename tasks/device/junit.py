"""Test results as a JUnit file."""

import re
from collections.abc import Mapping
from pathlib import Path

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from ..engine.files import replacing
from .doctest_report import Case, Verdict
from .doctest_run import Results

ELEMENTS = {"failed": Failure, "skipped": Skipped, "not run": Error, "known": Skipped}
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(path: Path, runs: Mapping[str, list[Results]]) -> None:
    """A suite for each device and program. A failure outside any case is an error named (run)."""
    document = JUnitXml("ndkiln")
    for label, programs in runs.items():
        for results in programs:
            problems = (
                Verdict(Case("", "(run)", ""), "not run", text) for text in results.problems
            )
            suite = TestSuite(f"{results.program} on {label}")
            suite.add_testcases([_case(results.program, v) for v in (*results.verdicts, *problems)])
            document.add_testsuite(suite)
    document.update_statistics()  # type: ignore[no-untyped-call]
    with replacing(path) as draft:
        document.write(str(draft))


def _case(program: str, verdict: Verdict) -> TestCase:
    group = ".".join(filter(None, (program, verdict.case.suite)))
    case = TestCase(verdict.case.name, group, verdict.seconds)
    if element := ELEMENTS.get(verdict.status):
        message = NOT_XML.sub("?", verdict.message)
        result = element(message.partition("\n")[0])
        result.text = message
        case.result = [result]
    return case
