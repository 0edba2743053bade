"""Arm NN's tests that fail through no fault of the build or the device."""

from collections.abc import Mapping
from dataclasses import replace

from ..recipes.request import Request
from .doctest_report import Verdict

NO_PARAMETERS = "It adds a node without parameters, which TFLite 2.14 refuses."
NO_SCALE = "Its model has no quantisation scale, and TFLite 2.14's own kernel divides by it."
# Debian pairs Arm NN with a later TensorFlow than it was written for.
DEBIAN_PAIR = {"armnn": "23.08", "tensorflow": "2.14.1+dfsg"}
DEBIAN_FAILURES = {
    "ArmnnDelegate Registered": NO_PARAMETERS,
    "ArmnnDelegateOptimizerOptionsRegistered": NO_PARAMETERS,
    "Sum_Uint8_KeepDims_CpuAcc_Test": NO_SCALE,
    "Sum_Uint8_KeepDims_CpuRef_Test": NO_SCALE,
}
KnownFailures = Mapping[str, Mapping[str, str]]
"""By program and case, the cause."""


def known_failures(request: Request) -> KnownFailures:
    if all(request.is_pinned(name, version) for name, version in DEBIAN_PAIR.items()):
        return {"DelegateUnitTests": DEBIAN_FAILURES}
    return {}


def judged(verdict: Verdict, causes: Mapping[str, str]) -> Verdict:
    """A known failure is none. It is one if that case passes, since the list is then wrong."""
    cause = causes.get(verdict.case.name)
    if cause and verdict.status == "failed":
        return replace(verdict, status="known", message=f"Known to fail: {cause}")
    if cause and verdict.status == "passed":
        return replace(verdict, status="failed", message=f"It passed, but should fail: {cause}")
    return verdict
