import subprocess
import threading
import time
import tomllib

import pytest

from tasks.engine.files import file_digest
from tasks.sources.pins_file import load_pins

from ..conftest import invoke_argv
from ..recipes.test_acl_real import needs_debian


@pytest.fixture
def file(pins, tmp_path, server):
    """A pins file as Windows saves it, whose profile has a repository and an archive."""

    def git(*words):
        argv = ["git", "-c", "user.name=t", "-c", "user.email=t@t.invalid", *words]
        return subprocess.run(argv, check=True, capture_output=True, text=True).stdout.strip()

    git("init")
    for tag in ("v1.9", "v1.10", "v2.0-rc1"):
        git("commit", "--allow-empty", "-m", tag)
        git("tag", "-m", tag, tag)
    (server.folder / "b-2.0.zip").write_text("two")
    text = f"""# Mine.
        default = "own"
        [profiles.own]
        a = "1.9"  # Why.
        b = "1.0"
        [sources.a."1.9"]
        git = "{tmp_path}"
        tag = "v1.9"
        commit = "{git("rev-parse", "v1.9^{commit}")}"
        [sources.b."1.0"]
        url = "{server.url}/b-1.0.zip"
        sha256 = "{"0" * 64}"
    """
    return pins(text.replace("\n", "\r\n").encode("utf-8-sig")), git


def test_a_later_release_is_found_and_pinned_with_the_comments_kept(invoke, file, server):
    path, git = file
    assert invoke("pins.outdated", "--json").json["pins"] == [
        {"name": "a", "version": "1.9", "state": "outdated", "newest": "1.10"},
        {"name": "b", "version": "1.0", "state": "not checked", "newest": ""},
    ]
    invoke("pins.set", "a", "v1.10")
    invoke("pins.set", "b", "2.0")
    assert [
        (pin["version"], pin["digest"]) for pin in invoke("pins.show", "--json").json["pins"]
    ] == [
        ("1.10", git("rev-parse", "v1.10^{commit}")),
        ("2.0", file_digest(server.folder / "b-2.0.zip")),
    ]
    assert path.read_bytes().startswith(b"# Mine.\r\n")
    assert b'a = "1.10"  # Why.\r\n' in path.read_bytes()
    assert invoke("pins.outdated", "--json").json["pins"][0]["state"] == "current"
    git("tag", "--force", "v1.10")
    assert "its tag has moved" in invoke("pins.outdated").out


def test_a_commit_and_a_known_version_can_be_pinned(invoke, file):
    commit = file[1]("rev-parse", "HEAD")
    invoke("pins.set", "a", commit)
    invoke("pins.set", "ndk", "r28c", "--profile", "24.02")
    assert load_pins().pin("a", load_pins().profile(None)["a"]).commit == commit
    assert load_pins().profile("24.02")["ndk"] == "r28c"


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("a", "1.11"), 2, "Unknown tag"),
        (("b", "3.0"), 3, "HTTP status 404"),
        (("b", "../x"), 2, "is no version"),
        (("c", "1.0"), 2, "Unknown source"),
    ],
)
def test_what_cannot_be_resolved_changes_nothing(invoke, file, arguments, code, message):
    before = file[0].read_bytes()
    assert message in invoke("pins.set", *arguments, code=code).err
    assert file[0].read_bytes() == before


def table(name, version, **keys):
    lines = (f"{key} = {value!r}" for key, value in keys.items())
    return "\n".join(["", f'[sources.{name}."{version}"]', *lines, ""])


def archive(server, name, version, **more):
    """The table of an archive that the server has."""
    (path := server.folder / f"{name}-{version}.zip").write_text(version)
    keys = {"url": f"{server.url}/{path.name}", "sha256": file_digest(path)}
    return table(name, version, **keys | more)


def test_a_new_version_gets_the_patches_and_no_other_key(invoke, pins, server):
    patches = ["fixes/a.patch", "/elsewhere/b.patch"]
    archive(server, "b", "2")
    # The server's address has this version in it too.
    path = pins('profiles."24.02".b = "1"' + archive(server, "b", "1", patches=patches, api=[1, 2]))
    assert invoke("pins.set", "b", "2", "--json").json["patches"] == patches
    assert tomllib.loads(path.read_text())["sources"]["b"]["2"] == {
        "url": f"{server.url}/b-2.zip",
        "sha256": file_digest(server.folder / "b-2.zip"),
        "patches": patches,
    }


def test_the_patches_that_a_known_version_lacks_are_named(invoke, pins, server):
    tables = archive(server, "b", "1", patches=["a.patch"]) + archive(server, "b", "2")
    pins('profiles."24.02".b = "1"' + tables)
    assert "not have the former version's patches: a.patch" in invoke("pins.set", "b", "2").out


def test_a_digest_copied_from_another_version_is_refused(invoke, pins, server):
    first = archive(server, "b", "1")
    wrong = file_digest(server.folder / "b-1.zip")
    path = pins(
        text := 'profiles."24.02".b = "1"' + first + archive(server, "b", "2", sha256=wrong)
    )
    call = invoke("pins.set", "b", "2", code=1)
    assert f"is {file_digest(server.folder / 'b-2.zip')}, but its pin has {wrong}" in call.err
    assert (call.out, path.read_text()) == ("", text)


def test_a_commit_that_is_not_its_tags_is_refused(invoke, file, tmp_path):
    path, git = file
    wrong = table("a", "1.10", git=str(tmp_path), tag="v1.10", commit=git("rev-parse", "HEAD"))
    path.write_bytes(path.read_bytes() + wrong.encode())
    assert git("rev-parse", "v1.10^{commit}") in invoke("pins.set", "a", "1.10", code=1).err


def test_a_commit_does_not_take_the_table_of_another_that_begins_alike(invoke, file, tmp_path):
    path, git = file
    commit = git("rev-parse", "HEAD")
    other = table("a", commit[:7], git=str(tmp_path), commit=commit[:7] + "0" * 33)
    path.write_bytes(path.read_bytes() + other.encode())
    assert invoke("pins.set", "a", commit, "--json").json["version"] == commit
    assert load_pins().pin("a", commit[:7]).commit.endswith("0" * 33)


def test_a_digest_that_upstream_does_not_confirm_is_not_called_pinned(invoke, file):
    said = invoke("pins.set", "b", "1.0").out
    assert "could not be confirmed" in said
    assert "now pins" not in said


def test_one_hosts_archive_is_not_pinned_for_both(invoke, pins, server):
    hosts = {f"{host}.url": f"{server.url}/{host}-1.zip" for host in ("linux", "darwin")}
    hosts |= {f"{host}.sha256": "0" * 64 for host in ("linux", "darwin")}
    pins('profiles."24.02".b = "1"' + table("b", "1", **hosts))
    assert 'Add [sources.b."2"]' in invoke("pins.set", "b", "2", code=2).err


def test_edits_at_the_same_time_all_stay(pins, server, monkeypatch, tmp_path):
    names = ["p", "q", "r", "s"]
    profile = "".join(f'profiles."24.02".{name} = "1"\n' for name in names)
    path = pins(profile + "".join(archive(server, name, "1") for name in names))
    server.faults += [go := threading.Event()] * len(names)
    runs = []
    for name in names:
        archive(server, name, "2")
        monkeypatch.setenv("NDKILN_HOME", str(tmp_path / name))
        runs.append(subprocess.Popen(invoke_argv("pins.set", name, "2")))
    while server.faults and all(run.poll() is None for run in runs):
        time.sleep(0.01)
    path.write_text("# An editor wrote this.\n" + path.read_text())
    go.set()
    assert [run.wait() for run in runs] == [0] * len(names)
    assert {load_pins().profile("24.02")[name] for name in names} == {"2"}
    assert path.read_text().startswith("# An editor wrote this.")


@needs_debian
def test_a_version_of_debians_is_resolved(invoke, pins):
    pins("")
    invoke("pins.set", "clblast", "1.5.3", "--profile", "debian")
    assert load_pins().pin("clblast", "1.5.3").sha256.startswith("8d4fc4716e5ac4fe2f5a292c")
