import json
import subprocess
import sys

from ..conftest import ROOT


def planned(*flags):
    argv = [sys.executable, "-m", "ci.quickstart", "--dry-run", "--json", *flags]
    done = subprocess.run(argv, cwd=ROOT, capture_output=True, text=True, check=True)
    steps = json.loads(done.stdout)["steps"]
    return {step["name"]: step["abi"] for step in steps}, done.stderr


def test_it_builds_for_android_where_the_downloads_can_be_had(upstream):
    steps, said = planned()
    assert (steps["acl"], steps["convolution"]) == ("arm64-v8a", "arm64-v8a")
    assert "Cannot reach" not in said


def test_it_says_what_it_cannot_reach_and_builds_for_linux(upstream):
    (upstream.folder / "ndk.zip").unlink()
    steps, said = planned()
    assert (steps["acl"], steps["convolution"]) == ("linux-aarch64", "linux-aarch64")
    assert "Cannot reach ndk r25, so" in said


def test_offline_it_asks_no_server(upstream):
    assert "Cannot reach ndk r25 or acl 24.02" in planned("--offline")[1]
    assert not upstream.requests
