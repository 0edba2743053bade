"""A repeated request is answered from memory only while nothing that it rests on has changed."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from tasks.engine.files import SETTLED_NS

from ..conftest import ROOT, invoke_argv


def run(*flags):
    """Return what it printed, and whether it was a replay, which loads no recipe."""
    python, *rest = invoke_argv(
        "build.acl", "--abi", "arm64-v8a,linux-aarch64", *flags, root=Path.cwd() / "code"
    )
    done = subprocess.run([python, "-X", "importtime", *rest], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout, "tasks.recipes" not in done.stderr


def settle(*flags):
    """Return the output, once it is replayed."""
    time.sleep(SETTLED_NS / 1e9)
    real, _ = run(*flags)
    assert run(*flags) == (real, True)
    return real


def test_each_kind_of_change_is_seen(upstream, home, monkeypatch, tmp_path):
    shutil.copytree(ROOT / "tasks", "code/tasks")
    shutil.copy(ROOT / "tasks.py", "code")
    for name in ("bin", "first", "second"):
        Path(name).mkdir()
    Path("out").symlink_to("first")
    Path("choice.json").write_text(
        '{"operators": ["Add"], "data_types": ["fp32"], "data_layouts": ["all"]}'
    )
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    flags = ("--build-config", "choice.json")
    run(*flags)
    assert "built" not in settle(*flags)

    [entry] = home.store.glob("acl-linux-aarch64-*")
    os.utime(entry, (1, 1))
    assert run(*flags)[1]
    assert entry.stat().st_mtime > 1  # It counts as used.

    def append(path):
        with Path(path).open("a") as file:
            file.write("\n")

    library = Path("out/linux-aarch64/acl/lib/libarm_compute.so")
    changes = [
        library.unlink,
        lambda: append(os.environ["NDKILN_VERSIONS"]),
        lambda: append("choice.json"),
        lambda: append("code/tasks/cli/summary.py"),
        lambda: (entry / "files/lib/libarm_compute.so").touch(),
        lambda: Path("bin/new-program").touch(),
        lambda: (entry / "files/lib/added").touch(),
        lambda: (Path.home().mkdir(), (Path.home() / ".invoke.json").write_text("{}")),
        lambda: (Path("out").unlink(), Path("out").symlink_to("second")),
        lambda: monkeypatch.setenv("ANDROID_NDK_HOME", "other"),
    ]
    for number, change in enumerate(changes):
        if number:
            settle(*flags)
        change()
        assert not run(*flags)[1], number
        assert library.is_file()


def test_a_users_tree_is_never_replayed(invoke, ndk, acl_tree, home):
    for _ in range(2):
        invoke("build.acl", "--ndk", ndk, "--source", f"acl={acl_tree}")
        time.sleep(SETTLED_NS / 1e9)
    invoke("build.acl", "--ndk", ndk, "--source", f"acl={acl_tree}")
    assert not (home.state / "idle").exists()


def test_a_reader_may_leave_early(home):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        for words in (["--list"], ["build.acl", "--dry-run"]):
            done = subprocess.run(invoke_argv(*words), stdout=pipe, stderr=subprocess.PIPE)
            assert (done.returncode, done.stderr) == (0, b"")
