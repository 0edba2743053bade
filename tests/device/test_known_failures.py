"""Four of the delegate's tests fail with Debian's pairing of versions."""

import pytest

from tasks.device.doctest_report import Case, Verdict
from tasks.device.known_failures import judged, known_failures
from tasks.recipes.request import Request


@pytest.mark.parametrize(
    ("name", "status", "judgement"),
    [
        ("ArmnnDelegate Registered", "failed", "known"),
        ("ArmnnDelegate Registered", "passed", "failed"),
        ("Sum_Uint8_KeepDims_CpuAcc_Test", "skipped", "skipped"),
        ("Sum_Fp32_CpuRef_Test", "failed", "failed"),
    ],
)
def test_exactly_those_may_fail_and_must(name, status, judgement):
    causes = known_failures(Request(profile="debian"))["DelegateUnitTests"]
    assert judged(Verdict(Case("", name, ""), status), causes).status == judgement


def test_none_is_known_of_another_profile_or_of_the_users_tree(tmp_path):
    (tmp_path / "mine").mkdir()
    assert known_failures(Request(profile="24.02")) == {}
    assert known_failures(Request(profile="debian", source=["armnn=mine"])) == {}
