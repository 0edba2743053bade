import subprocess

import pytest

from tasks.engine.files import file_digest
from tasks.sources.pins_file import load_pins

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


@needs_debian
def test_a_version_of_debians_is_resolved(invoke, pins):
    pins("")
    invoke("pins.set", "clblast", "1.5.3", "--profile", "debian")
    assert load_pins().pin("clblast", "1.5.3").sha256.startswith("8d4fc4716e5ac4fe2f5a292c")
