import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from ci.programs import actionlint

from ..conftest import ROOT
from .runner import GitHub, Values

FILES = [*sorted(ROOT.glob(".github/workflows/*.yml")), ROOT / "action.yml"]
SMALL = """
[[matrices.android]]
build = "acl"
[[matrices.android]]
build = "armnn"
features = { core = {}, parser = { parser = true }, tools = { parser = true, tools = true } }
"""


def read(path):
    return YAML(typ="safe").load(Path(path))


def built(github):
    """A build's log names its compilations. That of a result which was only taken is empty."""
    logs = (log for home in github.homes for log in home.glob("logs/*"))
    return sorted(log.name for log in logs if log.stat().st_size and "-source-" not in log.name)


@pytest.fixture
def github(standins, ndk, monkeypatch, tmp_path):
    monkeypatch.setenv("ANDROID_NDK_HOME", str(ndk))
    return GitHub(tmp_path / "github")


def test_the_linters_pass(obtain):
    subprocess.run([obtain(actionlint) / "actionlint", *FILES[:-1]], check=True)
    subprocess.run([Path(sys.executable).with_name("zizmor"), "--offline", *FILES], check=True)


def test_no_script_holds_an_expression_and_only_a_release_may_write():
    for name, document in ((path.stem, read(path)) for path in FILES):
        for job in document.get("jobs", {"": document.get("runs")}).values():
            assert not [step for step in job["steps"] if "${{" in step.get("run", "")]
            assert name == "release" or "permissions" not in job
    assert "cache" not in (ROOT / ".github/workflows/release.yml").read_text().lower()
    assert not [
        event for event in read(ROOT / ".github/workflows/hexagon.yml")["on"] if "pull" in event
    ]


def test_the_linux_tests_run_on_debian_where_none_is_skipped():
    job = read(ROOT / ".github/workflows/tests.yml")["jobs"]["linux"]
    assert job["container"]["image"].endswith("-bookworm")
    assert "--privileged" in job["container"]["options"]


def test_check_notices_a_changed_matrix_and_a_users_file_is_kept(invoke, pins):
    pins(SMALL)
    invoke("ci.generate", "--check")
    assert (
        "Out of date: .github/workflows/android.yml."
        in invoke("ci.generate", "--check", "--to", ROOT, code=1).err
    )
    Path("action.yml").write_text("mine")
    assert "action.yml is in the way" in invoke("ci.generate", "--to", ".", code=2).err
    assert (Path("action.yml").read_text(), Path(".github").exists()) == ("mine", False)


def test_the_jobs_of_the_matrix_build_each_step_once(github, invoke):
    with Path(os.environ["NDKILN_VERSIONS"]).open("a") as file:
        file.write(SMALL)
    invoke("ci.generate", "--to", ".")
    workflow = read(".github/workflows/android.yml")
    github.run_workflow(workflow, "pull_request")
    assert [name.rpartition("-")[0] for name in built(github)] == [
        "acl-arm64-v8a",
        *["armnn-arm64-v8a"] * 3,
        "flatbuffers-arm64-v8a",
        "flatbuffers-host",
        "tflite-schema-host",
    ]
    assert len(set(built(github))) == 7
    assert not (github.folder / "caches").exists()
    with tarfile.open(github.folder / "artifacts/armnn-tools/armnn-tools.tar.gz") as archive:
        assert archive.getmember("armnn-tools/arm64-v8a/armnn/bin/ExecuteNetwork").mode == 0o755
    assert "armnn-tools  built" in (github.homes[-1].parent / "STEP_SUMMARY").read_text()

    workflow["jobs"] = {"shared-1": workflow["jobs"]["shared-1"]}
    for expected in (3, 0):
        github.run_workflow(workflow, "push")
        assert len(built(github)) == expected


def test_the_action_builds_once_and_keeps_its_command_as_text(github, monkeypatch, tmp_path):
    (programs := tmp_path / "ndkiln/bin").mkdir(parents=True)
    for name, words in {"python": "", "ndkiln": f"-m invoke -r {ROOT}"}.items():
        (programs / name).write_text(f'#!/bin/sh\nexec {sys.executable} {words} "$@"\n')
        (programs / name).chmod(0o755)
    monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))
    command = "build.acl --abi x86\n --option 'extra_cxx_flags=-DA -DB=`touch>ran`'"
    inputs = Values(command=command, out="my libraries")
    for expected in (1, 0):
        github.homes = []
        work = github.run_steps(read(FILES[-1])["runs"]["steps"], {}, "push", inputs=inputs)
        assert (work / "my libraries/x86/acl/lib/libarm_compute.so").is_file()
        assert len(built(github)) == expected
    assert not list(tmp_path.rglob("ran"))
