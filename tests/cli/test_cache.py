import os
import time
from pathlib import Path

import pytest

from tasks.cli.cache import Limit
from tasks.engine.errors import BadRequest
from tasks.engine.files import SETTLED_NS, walk
from tasks.engine.locks import claim
from tasks.engine.upkeep import discard, items

from ..conftest import contents
from ..engine.test_scheduler import shell
from ..standins.ndk import write


def names(items):
    return [
        Path(item["path"]).name.rpartition("-")[0] for item in items if item["kind"] == "result"
    ]


def test_the_least_recently_used_goes_first_and_the_users_files_stay(invoke, upstream, home):
    for abi in ("x86", "x86_64", "armeabi-v7a", "x86"):
        invoke("build.acl", "--abi", abi)
    (own := home.work / "my project").mkdir()
    before = invoke("cache.list", "--json").json["items"]
    assert [n for n in names(before) if "source" not in n and n != "ndk"] == [
        "acl-x86_64",
        "acl-armeabi-v7a",
        "acl-x86",
    ]
    keep = before[[Path(item["path"]).name[:11] for item in before].index("acl-armeabi") :]
    limit = f"{sum(item['size'] for item in keep)}B"
    planned = invoke("cache.prune", "--max-size", limit, "--dry-run", "--json").json["removed"]
    assert invoke("cache.prune", "--max-size", limit, "--json").json["removed"] == planned
    assert invoke("cache.list", "--json").json["items"] == keep
    assert invoke("build.acl", "--abi", "x86", "--json").statuses["acl"] == "cached"
    (home.ccache / "a").mkdir(parents=True)
    (home.ccache / "ccache.conf").touch()
    invoke("cache.prune", "--max-size", "0")
    assert [item["size"] for item in invoke("cache.list", "--json").json["items"]] == [0]
    assert own.exists()
    assert [path.name for path in home.ccache.iterdir()] == ["ccache.conf"]


LOOKALIKES = [
    f"store/notes-{'a' * 32}/files/text",
    f"store/notes-{'a' * 32}/entry.json",
    f"work/acl-x86-{'b' * 16}/work/main.cpp",
    f"logs/server-{'c' * 16}.log",
    f"state/idle/{'d' * 32}",
    f"downloads/sha256/{'e' * 64}",
    f"downloads/sha256/{'e' * 64}.part",
    f"downloads/git/{'f' * 40}/README",
    "downloads/maven/todo.txt",
    "ccache/README.md",
    "ccache/a/notes",
]


def test_only_the_users_files_are_left_even_if_their_names_fit(invoke, upstream, home, monkeypatch):
    monkeypatch.delenv("CCACHE_DISABLE")
    invoke("build.acl")
    invoke("build.acl", "--option", "no_such=1", code=2)  # Its build folder stays.
    [result] = home.store.glob("acl-arm64*/files")
    added = str((result / "lib/mine.txt").relative_to(home.root))
    for name in LOOKALIKES:
        write(home.root / name, "[]")
    assert invoke("cache.check", "--json").json["damaged"] == []
    write(home.root / added, "mine")
    for _ in range(2):
        invoke("cache.prune", "--max-size", "0")
    left = {name for name, entry in walk(home.root) if entry.is_file()}
    assert {name for name in left if "idle" in name or "state/" not in name} == {*LOOKALIKES, added}


@pytest.mark.parametrize("name", ["store", "downloads", "downloads/sha256", "logs", "store/acl-s*"])
def test_nothing_is_removed_through_a_link(invoke, upstream, home, tmp_path, name):
    invoke("fetch.source", "acl")
    [link] = home.root.glob(name)
    link.symlink_to(elsewhere := link.rename(tmp_path / "elsewhere"))
    for _, entry in walk(elsewhere):
        if entry.name != "entry.json":
            Path(entry).write_text("changed, so that a check would call it damaged")
    before = contents(elsewhere)
    invoke("cache.check")
    invoke("cache.prune", "--max-size", "0")
    assert contents(elsewhere) == before
    assert link.is_symlink()


def test_the_ccache_of_a_home_that_has_other_uses_stays(invoke, upstream, home):
    write(entry := home.ccache / f"a/b/{'c' * 31}R", "compiled by another project")
    write(home.root / "pip/selfcheck.json", "")
    invoke("fetch.source", "acl")
    invoke("cache.prune", "--max-size", "0")
    assert entry.exists()


def test_of_mavens_files_only_the_downloaded_go(home):
    claim(home, folder := home.downloads / "maven")
    write(folder / "a/1/_remote.repositories", "#NOTE\na-1.jar>central=\n")
    write(folder / "b/1/_remote.repositories", "#NOTE\nb-1.jar>=\n")
    for name in ("a/1/a-1.jar", "a/1/a-1.jar.sha1", "a/1/notes.txt", "b/1/b-1.jar"):
        write(folder / name, "")
    [item] = items(home)
    assert discard(home, item)
    assert sorted(contents(folder)) == ["a/1/notes.txt", "b/1/_remote.repositories", "b/1/b-1.jar"]


def test_a_remembered_run_is_removed(invoke, upstream, home):
    invoke("build.acl")
    for _ in range(2):  # A run is kept once all that it read has settled.
        time.sleep(SETTLED_NS / 1e9)
        invoke("build.acl")
    removed = invoke("cache.prune", "--max-size", "0", "--json").json["removed"]
    assert "remembered run" in {item["kind"] for item in removed}
    assert not any(home.state.glob("idle/*"))


def test_a_result_whose_record_is_damaged_is_still_removed(invoke, upstream, home):
    invoke("fetch.source", "acl")
    next(home.store.glob("*/entry.json")).write_text("{")
    assert "it is incomplete. It was removed" in invoke("cache.check", code=1).err
    assert not list(home.store.iterdir())


def test_what_a_running_build_uses_stays(invoke, build, run):
    build(step := shell("held", 'echo one > "$1/text"'))  # By this process, which still runs.
    assert "Running builds use the rest" in invoke("cache.prune", "--max-size", "0").out
    assert run.store.find(step)


def test_check_finds_a_change_that_keeps_size_and_time(invoke, upstream, home):
    invoke("build.acl")
    assert "are whole" in invoke("cache.check").out
    [library] = home.store.glob("*/files/lib/libarm_compute.so")
    status = library.stat()
    library.write_bytes(bytes(status.st_size))
    os.utime(library, ns=(status.st_atime_ns, status.st_mtime_ns))
    next(home.store.glob("acl-source*/files")).joinpath("new.h").touch()
    next(home.downloads.glob("sha256/*")).write_text("")
    faults = sorted(
        item["fault"] for item in invoke("cache.check", "--json", code=1).json["damaged"]
    )
    assert faults == ["its digest is wrong", "lib/libarm_compute.so was changed", "new.h was added"]
    assert invoke("build.acl", "--json").statuses["acl"] == "built"


@pytest.mark.parametrize(
    ("text", "size"),
    [("0", 0), ("20GB", 20e9), (" 1.5 GiB", 1.5 * 2**30), ("500m", 5e8), ("7B", 7)],
)
def test_sizes_as_people_type_them(text, size):
    assert Limit(text).bytes == size


@pytest.mark.parametrize("text", [None, "", "-1", "20", "1,5G", "lots"])
def test_an_unclear_size_is_refused(text):
    with pytest.raises(BadRequest, match="--max-size takes a size"):
        _ = Limit(text).bytes
