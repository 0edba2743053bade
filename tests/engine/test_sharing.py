"""The shared store, in a folder and on a real nginx."""

import hashlib
import io
import json
import shutil
from compression import zstd
from pathlib import Path

import pytest

from ci.nginx import TOKEN, nginx
from ci.programs import servers
from tasks.engine import sharing
from tasks.engine.context import Reporter, Run
from tasks.engine.errors import BadRequest
from tasks.engine.files import file_digest
from tasks.engine.home import Home
from tasks.engine.remote import open_remote
from tasks.engine.scheduler import execute, forecast

from ..recipes.test_acl_real import needs_debian
from .test_scheduler import shell

SCRIPT = 'cd "$1"; echo one > text; chmod +x text; mkdir empty; ln -s nothing link'
FIRST = shell("first", SCRIPT, outputs=("text",))
SECOND = shell("second", 'cat "$2/text" > "$1/text"', FIRST, outputs=("text",))


class Said(Reporter, list):
    say = list.append


@pytest.fixture
def machine(tmp_path):
    """Run on a new machine. Return the run, and the names of the steps that it built."""

    def machine(location, *goals, write=False, token=TOKEN):
        run = Run(Home(tmp_path / f"machine {len(list(tmp_path.glob('machine*')))}"), 2)
        run.reporter = Said()
        run.share(str(location), token, write)
        execute(run, outcomes := forecast(run, goals))
        assert not any(outcome.error for outcome in outcomes)
        assert all((run.store.result(goal) / "text").read_text() == "one\n" for goal in goals)
        return run, [outcome.step.name for outcome in outcomes if outcome.status == "built"]

    return machine


@pytest.fixture
def url(obtain, tmp_path):
    with nginx(obtain(servers), tmp_path / "nginx") as url:
        yield url


def test_a_result_arrives_whole_and_without_what_it_needed(machine):
    assert machine("store", SECOND)[1] == ["first", "second"]
    assert not Path("store").exists()
    machine("store", SECOND, write=True)
    run, built = machine("store", SECOND)
    assert (built, run.taken) == ([], {SECOND.key})
    folder = machine("store", FIRST)[0].store.result(FIRST)
    assert (folder / "text").stat().st_mode & 0o777 == 0o755
    assert (folder / "link").readlink() == Path("nothing")
    assert (folder / "empty").is_dir()


def test_an_upload_gives_what_was_built_earlier_and_what_the_store_has_lost(build, run):
    build(SECOND)
    run.share("store", write=True)
    for _ in range(2):
        build(SECOND)
        assert len(list(Path("store/cas").iterdir())) == 2
        shutil.rmtree("store/cas")


def test_what_a_licence_forbids_is_never_given(machine):
    private = shell("private", SCRIPT, outputs=("text",), shareable=False)
    machine("store", private, write=True)
    assert not Path("store").exists()


def truncate(served, blob):
    blob.write_bytes(blob.read_bytes()[:-9])


def alter(served, blob):
    blob.write_bytes(blob.read_bytes()[:-1] + b"?")


def swap(served, blob):
    shutil.copy(served / "ac" / FIRST.key, served / "ac" / SECOND.key)


def garble(served, blob):
    (served / "ac" / SECOND.key).write_text("<html>Sign in</html>")


def lose(served, blob):
    blob.unlink()


@needs_debian
@pytest.mark.parametrize("damage", [truncate, alter, swap, garble, lose])
def test_a_damaged_entry_is_built_and_then_replaced(machine, url, damage):
    machine(url, SECOND, write=True)
    served = Path("nginx/served")
    damage(served, served / "cas" / json.loads((served / "ac" / SECOND.key).read_text())["sha256"])
    run, built = machine(url, SECOND, write=True)
    assert built == ["second"]
    assert "has a damaged entry of second" in run.reporter[0]
    assert machine(url, SECOND)[1] == []


@needs_debian
@pytest.mark.parametrize(
    ("place", "token", "cause"),
    [("/broken", TOKEN, "status 500"), ("/slow", TOKEN, "too slow"), ("", "wrong", "status 401")],
)
def test_a_failing_server_costs_one_warning(machine, url, monkeypatch, place, token, cause):
    machine(url, SECOND, write=True)
    monkeypatch.setattr(sharing, "PATIENCE_SECONDS", 1 if place == "/slow" else 60)
    run, built = machine(url + place, SECOND, write=True, token=token)
    assert built == ["first", "second"]
    [warning] = run.reporter
    assert cause in warning


def store_by_hand(step, files, content):
    """Format 1."""
    record = json.dumps({"format": 1, "key": step.key, "notes": [], "files": files}).encode()
    blob = zstd.compress(len(record).to_bytes(8) + record + content)
    sha256, store = hashlib.sha256(blob).hexdigest(), open_remote("store")
    store.put(f"cas/{sha256}", io.BytesIO(blob))
    store.put(
        f"ac/{step.key}", io.BytesIO(json.dumps({"sha256": sha256, "size": len(blob)}).encode())
    )


def test_an_entry_of_format_1_still_opens(machine):
    store_by_hand(FIRST, {"text": {"size": 4, "mode": 0o644}}, b"one\n")
    assert machine("store", FIRST)[1] == []


@pytest.mark.parametrize("name", ["../../../../../escaped", "{}/escaped", "link/escaped"])
def test_an_entry_cannot_write_outside_its_folder(machine, tmp_path, name):
    files = {"link": {"link": str(tmp_path)}, name.format(tmp_path): {"size": 1, "mode": 0o644}}
    store_by_hand(FIRST, files, b"x")
    assert machine("store", FIRST)[1] == ["first"]
    assert not Path("escaped").exists()


@pytest.mark.parametrize(
    ("location", "token"),
    [
        ("http://store.invalid", "secret"),
        ("http://127.0.0.1.invalid", "secret"),
        ("http://me:secret@store.invalid", ""),
        ("https://store.invalid", "secret\nmore"),
        ("https://me:1/secret@store.invalid", ""),
        ("ftp://store.invalid", "secret"),
    ],
)
def test_a_token_that_could_leak_is_refused_without_being_shown(location, token):
    with pytest.raises(BadRequest) as error:
        open_remote(location, token)
    assert "secret" not in str(error.value)


@needs_debian
def test_a_hit_needs_no_ndk_and_no_source(invoke, upstream, url, monkeypatch, home, tmp_path):
    monkeypatch.setenv("NDKILN_REMOTE_CACHE", url)
    monkeypatch.setenv("NDKILN_REMOTE_CACHE_TOKEN", f"{TOKEN}\n")
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request_target")
    assert "a pull request never writes" in invoke("build.acl", "--upload").err
    assert not any(Path("nginx/served").iterdir())
    monkeypatch.setenv("GITHUB_EVENT_NAME", "push")
    first = invoke("build.acl", "--upload", "--json")
    assert len(list(Path("nginx/served/cas").iterdir())) == 1

    upstream.requests.clear()
    monkeypatch.setenv("NDKILN_HOME", str(tmp_path / "other machine"))
    monkeypatch.setenv("http_proxy", upstream.url)
    monkeypatch.delenv("no_proxy")
    second = invoke("build.acl", "--json", "--out", "other")
    assert second.statuses == {"ndk": "skipped", "acl-source": "skipped", "acl": "cached"}
    assert second.step("acl")["shared"]
    assert upstream.requests == []
    assert (
        len({file_digest(f"{o}/arm64-v8a/acl/lib/libarm_compute.so") for o in ("out", "other")})
        == 1
    )
    written = [path.read_text() for path in (*home.logs.iterdir(), *home.store.glob("*/*.json"))]
    assert TOKEN not in "".join([*written, first.out, first.err, second.out, second.err])
