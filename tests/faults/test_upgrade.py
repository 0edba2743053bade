"""What release 0.1.0 wrote still opens. tests/fixtures/write_format_1.sh made it, at 7a253c9."""

import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from tasks.engine import bundle
from tasks.engine.files import read_record, walk

from ..conftest import ROOT, contents


@pytest.fixture(autouse=True)
def old(home, tmp_path, monkeypatch):
    """Its home, mirror, shared store, out/ and pins file, in the working folder."""
    subprocess.run(["tar", "-xf", ROOT / "tests/fixtures/format-1.tar.gz"], check=True)
    monkeypatch.setenv("NDKILN_VERSIONS", str(tmp_path / "pins.toml"))


def test_its_home_is_listed_checked_and_pruned(invoke, home):
    kinds = Counter(item["kind"] for item in invoke("cache.list", "--json").json["items"])
    assert kinds == {
        "result": 3,
        "build folder": 1,
        "log": 6,
        "archive": 1,
        "repository": 1,
        "ccache": 1,
    }
    assert invoke("cache.check", "--json").json == {"checked": 4, "damaged": []}
    invoke("cache.prune", "--max-size", "0")
    assert {name.split("/")[0] for name, entry in walk(home.root) if entry.is_file()} == {"state"}


@pytest.mark.parametrize("origin", ["home", "mirror"])
def test_its_pins_are_fetched_offline(invoke, home, monkeypatch, origin):
    before = {folder.parent.name[:10]: contents(folder) for folder in home.store.glob("*/files")}
    shutil.rmtree(home.store)
    if origin == "mirror":
        shutil.rmtree(home.root)
        monkeypatch.setenv("NDKILN_MIRROR", "mirror")
    call = invoke("fetch.all", "--offline", "--json")
    assert call.statuses == {"acl-source": "built", "ruy-source": "built"}
    for name in call.statuses:
        assert contents(Path(call.step(name)["folder"])) == before[name]


def test_its_shared_store_can_be_read(tmp_path):
    [record] = Path("shared/ac").iterdir()
    with Path("shared/cas", read_record(record)["sha256"]).open("rb") as file:
        bundle.unpack(file, record.name, tmp_path / "unpacked")
    Path("out/x86_64/acl/.ndkiln.json").unlink()
    assert contents(tmp_path / "unpacked") == contents(tmp_path / "out/x86_64/acl")


def test_what_it_built_is_not_served(invoke, ndk, monkeypatch):
    monkeypatch.setenv("NDKILN_REMOTE_CACHE", "shared")
    [old_key] = (record.name for record in Path("shared/ac").iterdir())
    call = invoke("build.acl", "--ndk", ndk, "--abi", "x86_64", "--offline", "--upload", "--json")
    step = call.step("acl")
    assert (step["status"], step["shared"]) == ("built", False)
    assert {record.name for record in Path("shared/ac").iterdir()} == {old_key, step["key"]}
    assert step["key"] != old_key
    assert "Warning" not in call.err
