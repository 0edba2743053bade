"""A machine that is crowded, full, read-only or oddly set up."""

import json
import os
import shlex
import shutil
import ssl
import subprocess
import threading
from pathlib import Path

import pytest
import trustme

from tasks.engine.certificates import VARIABLES
from tasks.engine.files import file_digest, walk
from tasks.toolchains.ndk import LLVM

from ..conftest import STANDINS, contents, invoke_argv
from ..standins.server import serving

ARMNN = ("build.armnn", "--no-opencl")


def test_eight_runs_beside_a_prune_build_each_step_once(upstream, invoke):
    upstream.faults += [gate := threading.Event()] * 2
    argv = invoke_argv("build.acl", "--json")
    runs = [subprocess.Popen(argv, stdout=-1, stderr=-1, text=True) for _ in range(8)]
    for run in runs:  # Once a run says anything, it has laid claim to its steps.
        run.stderr.readline()
    gate.set()
    prunes = 0
    while all(run.poll() is None for run in runs):
        prunes += bool(invoke("cache.prune", "--max-size", "0"))
    reports = [json.loads(run.communicate()[0]) for run in runs]
    assert [run.returncode for run in runs] == [0] * 8
    built = [s["name"] for report in reports for s in report["steps"] if s["status"] == "built"]
    assert (sorted(built), prunes > 0) == (["acl", "acl-source", "ndk"], True)


def in_own_mounts(script, home):
    """The home is a small file system in memory."""
    build, check = (shlex.join(invoke_argv(task)) for task in ("build.acl", "cache.check"))
    home.root.mkdir()
    start = f'set -e; build() {{ {build}; }}; check() {{ {check}; }}; cd "{Path.cwd()}"'
    argv = ["unshare", "--map-root-user", "--mount", "sh", "-c", f"{start}\n{script}"]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return done.stderr


@pytest.mark.parametrize("size", ["40k", "300k", "520k"])
def test_a_full_disk_is_named_and_the_next_run_continues(upstream, home, size):
    script = f"""mount -t tmpfs -o size={size} none home
        build && exit 9
        mount -o remount,size=50m home; check; build; check"""
    assert "No space left on device" in in_own_mounts(script, home).partition("error:")[2]


def test_a_read_only_home_is_named(upstream, home):
    script = """mount -t tmpfs -o ro none home
        build && exit 9
        mount -o remount,rw home; build"""
    assert f"Read-only file system: '{home.root}" in in_own_mounts(script, home)


def test_a_compiler_that_is_killed_for_memory_is_named(invoke, ndk, acl_tree, tmp_path, home):
    copy = shutil.copytree(ndk, tmp_path / "ndk", symlinks=True)
    clang, full = copy / LLVM / "bin/clang-14", tmp_path / "full"
    dying = f'case "$*" in *Version*) test -e {full} && kill -9 $$; esac'
    clang.write_text(clang.read_text().replace("\n", f"\n{dying}\n", 1))
    full.touch()
    arguments = ("build.acl", "--ndk", copy, "--source", f"acl={acl_tree}")
    assert "lack of memory. Try a lower --jobs" in invoke(*arguments, code=1).err
    assert not any(home.store.iterdir())
    full.unlink()
    invoke(*arguments)


@pytest.mark.parametrize("damage", ["echo more >>", ": >", "rm"])
def test_a_changed_file_is_repaired(invoke, upstream, home, damage):
    invoke("build.acl")
    before = contents(Path("out/arm64-v8a/acl/lib"))
    source = ("store/acl-source*/files/src/core/Version.cpp", "downloads/sha256/*")
    for patterns in ((), ("store/*/files/lib/libarm_compute.so", *source)):
        paths = [path for pattern in patterns for path in home.root.glob(pattern)]
        for path in (*paths, "out/arm64-v8a/acl/lib/libarm_compute.so"):
            subprocess.run(f"{damage} {path}", shell=True, check=True)
        invoke("build.acl")
        assert contents(Path("out/arm64-v8a/acl/lib")) == before


def snapshot(folder):
    files = ((name, entry) for name, entry in walk(folder) if not name.endswith(".ndkiln.json"))
    return {name: (file_digest(entry.path), entry.stat().st_mode) for name, entry in files}


def test_the_callers_settings_and_paths_change_nothing(chain, monkeypatch, tmp_path):
    chain(*ARMNN, "--out", "clean")
    settings = {
        "CC": "false",
        "CXX": "false",
        "CXXFLAGS": "-DNO",
        "MAKEFLAGS": "-n",
        "LDFLAGS": "-x",
    }
    settings |= {"LC_ALL": "POSIX", "PYTHONUTF8": "0", "TZ": "Asia/Tokyo", "SCONSFLAGS": "-n"}
    settings |= {"CMAKE_GENERATOR": "Xcode", "CMAKE_BUILD_TYPE": "Debug", "CPATH": "/absent"}
    place = tmp_path.joinpath("it's (née) a & b", *["long" * 50] * 4)
    for name, value in (settings | {"NDKILN_HOME": str(place / "home")}).items():
        monkeypatch.setenv(name, value)
    before = os.umask(0o077)
    try:
        chain(*ARMNN, "--out", place / "out")
    finally:
        os.umask(before)
    assert snapshot(place / "out") == snapshot("clean")


@pytest.mark.parametrize(
    "character", ['"', "\\", ";", "$", "#", "%", "[", "=", ",", "`", "\n", "*"]
)
def test_a_character_works_or_is_refused_before_building(chain, monkeypatch, tmp_path, character):
    monkeypatch.setenv("NDKILN_HOME", str(tmp_path / f"a{character}b"))
    if character in '";\\\n[':
        assert repr(character) in chain(*ARMNN, "--dry-run", code=2).err
    else:
        chain(*ARMNN)


def test_a_read_only_tree_is_built_and_edited(chain, tmp_path):
    tree = shutil.copytree(STANDINS / "flatbuffers", tmp_path / "mine")
    (tree / "util.cpp").chmod(0o444)
    chain("build.flatbuffers", "--source", f"flatbuffers={tree}")
    [copy] = tmp_path.glob("home/work/*/work/sources/flatbuffers/util.cpp")
    assert copy.stat().st_mode & 0o200


def pin(pins, url, archive):
    pins(f'[sources.acl."24.02"]\nurl = "{url}/acl.tar"\nsha256 = "{file_digest(archive)}"')


def test_an_archive_that_its_server_calls_encoded_is_kept_as_sent(invoke, upstream):
    upstream.faults.append("labelled gzip")
    invoke("fetch.source", "acl")


def test_the_users_git_settings_change_nothing(invoke, pins):
    Path("repository").mkdir()
    Path("repository/.gitattributes").write_text("text filter=loud")
    Path("repository/text").write_text("quiet")
    script = (
        "git init; git add .; git -c user.name=t -c user.email= commit -m t; git rev-parse HEAD"
    )
    commit = subprocess.check_output(script, shell=True, cwd="repository", text=True).split()[-1]
    Path.home().mkdir()
    settings = '[safe]\nbareRepository = explicit\n[filter "loud"]\nsmudge = tr a-z A-Z\n'
    (Path.home() / ".gitconfig").write_text(settings)
    pins(f'[sources.acl."24.02"]\ngit = "{Path.cwd()}/repository"\ncommit = "{commit}"')
    folder = invoke("fetch.source", "acl", "--json").step("acl-source")["folder"]
    assert Path(folder, "text").read_text() == "quiet"


def test_a_proxy_is_used(invoke, pins, server, monkeypatch):
    with serving(server.folder) as origin:
        pin(pins, origin.url, shutil.make_archive(server.folder / "acl", "tar", STANDINS / "acl"))
        monkeypatch.setenv("http_proxy", server.url)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
        invoke("fetch.source", "acl")
        assert (origin.requests, server.requests) == ([], [(f"{origin.url}/acl.tar", None)])


@pytest.mark.parametrize("variable", VARIABLES[:3])
def test_a_certificate_authority_is_trusted_only_when_named(invoke, pins, monkeypatch, variable):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path("ca.pem")
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    with serving(Path.cwd(), tls) as server:
        pin(pins, server.url, shutil.make_archive("acl", "tar", STANDINS / "acl"))
        assert "authorities in SSL_CERT_FILE" in invoke("fetch.source", "acl", code=3).err
        monkeypatch.setenv(variable, str(Path("ca.pem").absolute()))
        invoke("fetch.source", "acl")
