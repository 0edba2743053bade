import os
from pathlib import Path

import pytest

from tasks.cli.cache import Limit
from tasks.engine.errors import BadRequest

from ..engine.test_scheduler import shell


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
