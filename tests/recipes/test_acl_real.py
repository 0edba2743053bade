"""The real Compute Library, from Debian's mirror, cut down to what one convolution needs."""

import platform
from pathlib import Path

import pytest

from ci.convolution import PROGRAM, convolution, run_and_check
from tasks.recipes import acl
from tasks.recipes.acl_options import AclOptions
from tasks.recipes.request import ARM_API, Request
from tasks.toolchains.abis import ABIS

pytestmark = needs_debian = pytest.mark.skipif(
    not Path("/etc/os-release").exists() or platform.freedesktop_os_release()["ID"] != "debian",
    reason="needs Debian's mirror",
)


def test_a_convolution_gives_the_right_numbers(build, run):
    request, abi = Request("debian"), ABIS["linux-aarch64"]
    options = AclOptions(opencl=False, operators=["Conv2d"], data_types=["fp32"])
    program = convolution(acl.acl(request, options, abi), request.toolchain(abi, ARM_API))
    assert [str(outcome.error) for outcome in build(program).values() if outcome.error] == []
    assert len(run_and_check(run.store.result(program) / PROGRAM)) == 144


def test_a_version_that_debian_no_longer_has_is_said_to_be_gone(invoke, pins):
    pins(f'[sources.acl."24.02"]\ndebian = "arm-compute-library"\nsha256 = "{"0" * 64}"')
    assert (
        "Debian no longer has arm-compute-library 24.02"
        in invoke("fetch.source", "acl", code=3).err
    )
