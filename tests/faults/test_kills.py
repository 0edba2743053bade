"""SIGKILL at seeded moments of fetching, unpacking, building, storing and uploading."""

import random
import shutil
import subprocess
import time
from pathlib import Path

from tasks.engine.files import walk
from tasks.toolchains.ndk import LLVM

from ..conftest import contents, invoke_argv

ROUNDS_A_TEST = 10
# What a run has said or made when a phase begins, and about how long that phase takes.
PHASES = {
    "fetch": ("source: starting", 0.2),
    "unpack": ("unpacking", 0.05),
    "configure": ("configuring", 0.5),
    "build": ("compiling", 0.3),
    "store": ("checking", 0.1),
    "upload": ("(arm64-v8a): built after", 0.03),
}


def pytest_generate_tests(metafunc):
    if "seeds" in metafunc.fixturenames:
        seeds = range(metafunc.config.getoption("--kills"))
        parts = [seeds[n : n + ROUNDS_A_TEST] for n in seeds[::ROUNDS_A_TEST]]
        metafunc.parametrize("seeds", parts, ids=lambda part: str(part.start))


def test_the_next_run_gives_the_outputs_of_a_clean_one(seeds, standins, ndk, invoke, monkeypatch):
    monkeypatch.setenv("ANDROID_NDK_HOME", str(ndk))

    def outputs(name, task, *flags, home=""):
        monkeypatch.setenv("NDKILN_HOME", str(Path(name, f"home{home}").absolute()))
        monkeypatch.setenv("NDKILN_REMOTE_CACHE", f"{name}/shared")
        call = invoke(task, "--json", "--out", f"{name}/out{home}", *flags)
        files = contents(Path(name, f"out{home}"))
        return call, {n: file for n, file in files.items() if not n.endswith(".ndkiln.json")}

    clean, killed = {}, 0
    for seed in seeds:
        chance, (sign, seconds) = random.Random(seed), [*PHASES.values()][seed % len(PHASES)]
        task = chance.choice(["build.acl", "build.flatbuffers"])
        clean[task] = clean.get(task) or outputs(f"clean {task}", task)[1]
        monkeypatch.setenv("NDKILN_HOME", str(Path(str(seed), "home").absolute()))
        monkeypatch.setenv("NDKILN_REMOTE_CACHE", f"{seed}/shared")
        argv = invoke_argv(task, "--upload", "--out", f"{seed}/out")
        with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
            assert any(sign.encode() in line for line in child.stderr), seed
            time.sleep(chance.uniform(0, seconds))
            child.kill()
        killed += child.returncode < 0
        call, found = outputs(str(seed), task, "--upload")
        assert (found, "damaged" in call.err) == (clean[task], False), seed
        invoke("cache.check")
        call, found = outputs(str(seed), task, home=" of another machine")
        assert (found, call.json["steps"][-1]["shared"]) == (clean[task], True), seed
        shutil.rmtree(str(seed))
    print(f"{killed} of {len(seeds)} runs were still going when they were killed")
    assert killed


def test_the_next_run_waits_for_a_killed_ones_compiler(invoke, ndk, acl_tree, tmp_path):
    copy = shutil.copytree(ndk, tmp_path / "ndk", symlinks=True)
    clang, started, go = copy / LLVM / "bin/clang-14", tmp_path / "started", tmp_path / "go"
    waiting = (
        f'case "$*" in *" -c "*) mkdir {started} && until test -e {go}; do sleep 0.1; done; esac'
    )
    clang.write_text(clang.read_text().replace("\n", f"\n{waiting}\n", 1))
    argv = invoke_argv("build.acl", "--ndk", copy, "--source", f"acl={acl_tree}", "--plain")
    with subprocess.Popen(argv, stderr=subprocess.DEVNULL) as first:
        while first.poll() is None and not started.exists():
            time.sleep(0.05)
        first.kill()
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as second:
        said = second.stderr.readline()
        go.touch()
        second.communicate()
    assert said.startswith("Waiting for another run")
    assert second.returncode == 0
    assert not [name for name, _ in walk("out") if ".draft" in name]
