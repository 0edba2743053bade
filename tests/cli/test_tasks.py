import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tasks.cli.flags import _guarded
from tasks.toolchains.ndk import LLVM

from ..conftest import invoke_argv


@pytest.mark.parametrize("flag", ["--dry-run", "--dry"])
def test_a_dry_run_shows_the_commands_and_writes_nothing(invoke, tmp_path, flag):
    plan = invoke("build.acl", "--abi", "x86,arm64-v8a", "--abi", "x86", flag, "--json").json
    ndk, source, *builds = plan["steps"]
    assert [(step["name"], step["abi"]) for step in builds] == [
        ("acl", "x86"),
        ("acl", "arm64-v8a"),
    ]
    assert {step["status"] for step in plan["steps"]} == {"planned"}
    assert builds[1]["needs"] == [ndk["key"], source["key"]]
    assert str(tmp_path / "out/arm64-v8a/acl/lib/libarm_compute.so") in builds[1]["outputs"]
    [command] = builds[1]["commands"]
    assert command["env"]["PATH"].endswith(f":{ndk['folder']}/{LLVM}/bin")
    assert "scons arch=arm64-v8a os=android" in invoke("build.acl", flag).out
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("build.acl --jobs many", 2, "--jobs takes a whole number"),
        ("build.acl --jobs 0", 2, "--jobs takes a whole number"),
        ("build.acl --api 99 --dry-run", 2, "API levels 21 to 33"),
        ("build.acl --profile 24.2", 2, "Did you mean '24.02'"),
        ("build.acl --ndk r99", 2, "Unknown NDK release"),
        ("build.acl --source acl=absent", 2, "no such folder"),
        ("build.acl --source acl=.", 2, "has no SConstruct"),
        ("build.acl --source other=.", 2, "Unknown source 'other'"),
        ("build.acl --cmake other", 2, "Unknown --cmake 'other'"),
        ("build.acl --operators ,", 2, "operators is empty"),
        ("verify ~nobody-at-all/x", 2, "does not exist"),
        ("fetch.source other", 2, "Unknown source"),
        ("verify absent", 2, "does not exist"),
        ("verify .", 1, "holds no library"),
        ("build.acl --ndk ./absent", 3, "is not an NDK"),
        ("build.acl --offline", 3, "Cannot get ndk r25"),
    ],
)
def test_errors_have_their_exit_code_and_reach_the_json(invoke, arguments, code, message):
    call = invoke(*arguments.split(), "--json", code=code)
    assert message in call.err
    assert message in call.json["error"]


def test_a_tree_that_the_build_does_not_use_is_pointed_out(invoke):
    call = invoke("build.acl", "--source", "armnn=.", "--dry-run", "--json")
    assert call.json["warnings"] == ["This build does not use --source armnn."]


def test_windows_is_pointed_to_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(Exception, match="run it in WSL"):
        _guarded(print, as_json=False)


def test_a_mirror_serves_an_offline_machine(invoke, upstream, tmp_path, monkeypatch):
    invoke("fetch.all", "--to", "mirror")
    assert len(list(Path("mirror/sha256").iterdir())) == 2
    upstream.requests.clear()
    monkeypatch.setenv("NDKILN_HOME", str(tmp_path / "other"))
    monkeypatch.setenv("NDKILN_MIRROR", "mirror")
    assert invoke("fetch.ndk", "--offline", "--json").statuses == {"ndk": "built"}
    source = invoke("fetch.source", "acl", "--offline", "--json").step("acl-source")
    assert Path(source["folder"], "SConstruct").is_file()
    assert not upstream.requests


def test_doctor_and_builds_say_how_to_get_a_missing_tool(invoke, acl_tree, monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    report = invoke("doctor", "--json")
    assert {"clang", "lld", "llvm"} <= set(report.json["packages"])
    assert "git" not in report.json["packages"]
    assert "invoke fetch.ndk" in report.err
    arguments = ("build.acl", "--abi", "host", "--source", f"acl={acl_tree}")
    invoke(*arguments, "--dry-run")
    assert "apt-get install clang lld llvm" in invoke(*arguments, code=3).err


def test_a_terminal_gets_a_bar_with_units(ndk, acl_tree):
    ours, theirs = pty.openpty()
    argv = invoke_argv("build.acl", "--ndk", ndk, "--source", f"acl={acl_tree}")
    subprocess.run(["stty", "cols", "100", "rows", "30"], stdin=theirs, check=True)
    child = subprocess.Popen(argv, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert child.wait() == 0
    assert re.search(rb"\racl \(arm64-v8a\): compiling: +\d+%\|[^\r]*\| \d/5 ", shown)
    assert b"kB  out/arm64-v8a/acl/lib/libarm_compute.so" in shown


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_child_and_the_next_run_works(invoke, ndk, acl_tree, tmp_path, number):
    copy = shutil.copytree(ndk, tmp_path / "ndk", symlinks=True)
    clang, pids = copy / LLVM / "bin/clang-14", tmp_path / "pids"
    real = clang.read_text()
    # This compiler ignores SIGTERM, and has a child of its own.
    clang.write_text(f"#!/bin/sh\ntrap '' TERM\nsleep 60 &\necho $$ $! > {pids}\nwait\n")
    arguments = ("build.acl", "--ndk", copy, "--source", f"acl={acl_tree}")
    child = subprocess.Popen(invoke_argv(*arguments), stderr=subprocess.PIPE, text=True)
    while child.poll() is None and not (pids.exists() and pids.read_text()):
        time.sleep(0.05)
    child.send_signal(number)
    errors = child.communicate()[1]
    assert child.returncode == 130
    assert errors.splitlines()[-1].startswith("error: Interrupted")
    for pid in pids.read_text().split():
        with suppress(FileNotFoundError, ProcessLookupError):
            assert "zombie" in Path(f"/proc/{pid}/status").read_text()
    clang.write_text(real)
    invoke(*arguments)
