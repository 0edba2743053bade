"""The real sources, configured through the stand-in NDK's toolchain file.

That NDK has no C++ library, so nothing is compiled for Android: each link gives an empty file.
"""

import shutil
from pathlib import Path

import pytest

from tasks.checks.verify import Verdict
from tasks.compile.driver import Driver
from tasks.engine.files import file_digest
from tasks.recipes import armnn
from tasks.recipes.armnn_options import SWITCHES, ArmnnOptions
from tasks.recipes.request import Request

from .test_acl_real import needs_debian


@needs_debian
@pytest.mark.slow
def test_every_search_of_the_real_chain_succeeds_below_the_roots(build, ndk, monkeypatch):
    linked, real_build = {}, Driver.build

    def hollow(driver, plan):
        context, graph = driver.context, driver.graph
        if context.step.abi == "host":
            return real_build(driver, plan)
        for link in graph.links:
            (target := context.work / link.target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(next(ndk.rglob("libdl.so")), target)
        assert all("-O3" in compilation.compiler for compilation in graph.compiles)
        linked[context.step.label] = "\n".join(
            p.read_text() for p in context.work.glob("build.ninja")
        )
        return None

    monkeypatch.setattr(Driver, "build", hollow)
    monkeypatch.setattr("tasks.compile.build.outside_inputs", lambda *_: [])
    monkeypatch.setattr(Verdict, "raise_if_bad", lambda _: None)
    request = Request("debian", str(ndk), ["arm64-v8a", "armeabi-v7a"], plain=True)
    outcomes = build(*armnn.plan_sample(request, ArmnnOptions(**dict.fromkeys(SWITCHES, True))))
    assert [str(outcome.error) for outcome in outcomes.values() if outcome.error] == []
    for abi in request.abi:
        commands = linked[f"armnn ({abi})"]
        assert "NOTFOUND" not in commands
        assert all(w.endswith("/bin/flatc") for w in commands.split() if "/flatbuffers-host-" in w)
        for library in ("arm_compute-static", "flatbuffers", "tensorflow-lite", "absl_time"):
            assert any(f"-{abi}-" in w for w in commands.split() if w.endswith(f"/lib{library}.a"))
        assert f"sample-backend ({abi})" in linked


@pytest.mark.slow
def test_flatbuffers_is_the_same_wherever_it_is_built(invoke, monkeypatch, tmp_path):
    digests = []
    for place in ("here", "some other/place"):
        monkeypatch.setenv("NDKILN_HOME", str(tmp_path / place / "home"))
        flags = ("--abi", "host,linux-aarch64", "--profile", "debian", "--out", f"{place}/out")
        invoke("build.flatbuffers", *flags)
        files = sorted(Path(place).glob("out/*/flatbuffers/[bdl]*/*"))
        digests.append(list(map(file_digest, files)))
    assert len(digests[0]) == 4
    assert digests[0] == digests[1]
