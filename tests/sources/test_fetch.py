import random
import subprocess
from dataclasses import replace

import pytest

from tasks.engine.errors import Failed, Missing
from tasks.engine.files import file_digest, remove
from tasks.sources import download
from tasks.sources.fetch import copy_to_mirror, obtain
from tasks.sources.pins import Pin
from tasks.sources.steps import pinned_source

from .test_unpack import make_tar

DATA = random.Random(0).randbytes(2**21)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0)


@pytest.fixture
def pin(server):
    (server.folder / "file").write_bytes(DATA)
    return Pin("x", "1", url=f"{server.url}/file", sha256=file_digest(server.folder / "file"))


def test_a_download_is_retried_resumed_and_kept(context, server, pin):
    server.faults = [503, "cut", 429, "cut"]
    assert obtain(context, pin).read_bytes() == DATA
    offsets = [wanted for _, wanted in server.requests]
    assert offsets == [None, None, "bytes=1048576-", "bytes=1048576-", "bytes=1572864-"]
    obtain(context, pin)
    assert len(server.requests) == 5


def test_a_server_without_ranges_sends_it_all_again(context, server, pin):
    server.faults = ["cut", "no ranges"]
    assert obtain(context, pin).read_bytes() == DATA


@pytest.mark.parametrize("left", [b"rubbish", DATA, DATA + b"more"], ids=len)
def test_whatever_an_earlier_run_left_is_harmless(context, home, pin, left):
    (home.downloads / "sha256").mkdir(parents=True)
    (home.downloads / f"{pin.address}.part").write_bytes(left)
    (home.downloads / pin.address).write_bytes(b"damaged")
    assert obtain(context, pin).read_bytes() == DATA


def test_a_wrong_digest_shows_both_and_keeps_nothing(context, home, pin):
    with pytest.raises(Failed, match=f"has sha256 {pin.sha256}, but the pin expects 0{{64}}"):
        obtain(context, replace(pin, sha256="0" * 64))
    assert not any((home.downloads / "sha256").iterdir())


@pytest.mark.parametrize(("status", "attempts"), [(404, 1), (500, download.ATTEMPTS)])
def test_only_passing_faults_are_retried(context, server, pin, status, attempts):
    server.faults = [status] * 10
    with pytest.raises(Missing, match=f"HTTP status {status}"):
        obtain(context, pin)
    assert len(server.requests) == attempts


def test_a_mirror_comes_first_and_a_bad_one_does_no_harm(context, server, pin, monkeypatch):
    (server.folder / "mirror/sha256").mkdir(parents=True)
    (server.folder / "mirror" / pin.address).write_text("wrong")
    monkeypatch.setenv("NDKILN_MIRROR", f"{server.url}/mirror/")
    assert obtain(context, pin).read_bytes() == DATA
    assert [path for path, _ in server.requests] == [f"/mirror/{pin.address}", "/file"]


def test_offline_names_what_is_missing(context, server, pin):
    context.shared.offline = True
    with pytest.raises(Missing, match=f"Cannot get x 1.\n--offline .* {pin.address}"):
        obtain(context, pin)
    assert not server.requests


@pytest.fixture
def repository(tmp_path):
    """The pin is the second of three commits."""
    (folder := tmp_path / "repository").mkdir()

    def git(*arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        return subprocess.check_output(["git", "-C", folder, *identity, *arguments], text=True)

    git("init", "-q")
    (folder / "link").symlink_to("file")
    for text in ("first\n", "pinned\n", "later\n"):
        (folder / "file").write_text(text)
        git("add", ".")
        git("commit", "-qm", text)
    git("tag", "v1")
    return Pin("x", "1", git=folder.as_uri(), tag="v1", commit=git("rev-parse", "HEAD~").strip())


def test_git_gives_the_pinned_commit_alone(build, run, repository, tmp_path):
    (tmp_path / "user").mkdir()
    (tmp_path / "user/.gitconfig").write_text("[core]\nautocrlf = true\n")
    build(step := pinned_source(repository))
    tree = run.store.result(step)
    assert sorted(path.name for path in tree.iterdir()) == ["file", "link"]
    assert (tree / "link").is_symlink()
    assert (tree / "file").read_bytes() == b"pinned\n"
    log = ["git", "-C", run.home.downloads / repository.address, "log", "--format=%s"]
    assert subprocess.check_output(log) == b"pinned\n"


def test_a_tag_cannot_stand_in_for_the_commit(context, repository):
    with pytest.raises(Failed, match=r"does not have the pinned commit 1{40}"):
        obtain(context, replace(repository, commit="1" * 40))


@pytest.mark.parametrize("served", [False, True], ids=["folder", "web server"])
def test_a_mirror_replaces_upstream(context, build, server, pin, repository, monkeypatch, served):
    for each in (pin, repository):
        copy_to_mirror(context, each, server.folder / "m")
    for path in (
        context.shared.home.downloads,
        server.folder / "file",
        server.folder.parent / "repository",
    ):
        remove(path)
    monkeypatch.setenv("NDKILN_MIRROR", f"{server.url if served else server.folder}/m")
    context.shared.offline = not served
    assert obtain(context, pin).read_bytes() == DATA
    outcome = build(pinned_source(repository))["x-source"]
    assert outcome.error is None
    assert set(outcome.entry.files) == {"file", "link"}


def test_the_downloads_folder_can_be_the_mirror(context, home, pin):
    copy_to_mirror(context, pin, home.downloads)
    assert (home.downloads / pin.address).read_bytes() == DATA


def test_a_mirrors_password_is_never_shown(context, server, pin, repository, monkeypatch):
    monkeypatch.setenv("NDKILN_MIRROR", server.url.replace("//", "//user:secret@"))
    for gone in (replace(pin, url=f"{server.url}/gone"), replace(repository, git="file:///gone")):
        with pytest.raises(Missing) as error:
            obtain(context, gone)
        assert "secret" not in str(error.value) + context.log_file.read_text()


def test_patches_are_applied_keyed_and_must_fit(build, run, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)  # The home is inside a repository.
    make_tar(archive := tmp_path / "x.tgz", [("x/file", 0o644, "one\n")])
    patch = tmp_path / "fix.patch"
    pin = Pin("x", "1", url=archive.as_uri(), sha256=file_digest(archive), patches=(patch,))
    patch.write_text("--- a/file\n+++ b/file\n@@ -1 +1 @@\n-one\n+two\n")
    step = pinned_source(pin)
    patch.write_text(patch.read_text().replace("two", "later"))  # The key has the earlier text.
    build(step)
    assert (run.store.result(step) / "file").read_text() == "two\n"
    patch.write_text(patch.read_text().replace("one", "other"))
    assert "fix.patch does not apply to x 1" in str(build(pinned_source(pin))["x-source"].error)
