import io
import stat
import tarfile
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.engine.errors import Failed
from tasks.sources import unpack as module
from tasks.sources.unpack import unpack


def make_tar(path, entries):
    with tarfile.open(path, "w:gz") as archive:
        for name, mode, content in entries:
            info = tarfile.TarInfo(name)
            if stat.S_ISLNK(mode):
                info.type, info.linkname = tarfile.SYMTYPE, content
            else:
                info.mode, info.size = mode, len(content)
            archive.addfile(info, io.BytesIO(content.encode()))


def make_zip(path, entries):
    with zipfile.ZipFile(path, "w") as archive:
        for name, mode, content in entries:
            info = zipfile.ZipInfo(name)
            info.external_attr = mode << 16
            archive.writestr(info, content)


def unpacked(folder, make, entries):
    make(folder / "archive", entries)
    return unpack(folder / "archive", folder / "into", lambda _: None, jobs=2)


LINK = stat.S_IFLNK | 0o777
both_formats = pytest.mark.parametrize("make", [make_tar, make_zip])


@both_formats
def test_links_and_modes_are_kept_and_the_top_folder_goes(tmp_path, make):
    entries = [("top/bin/cc", LINK, "cc-14"), ("top/bin/cc-14", 0o4755, "x"), ("top/é", 0o644, "")]
    top = unpacked(tmp_path, make, [*entries, ("top/dangling", LINK, "nothing")])
    assert (top / "bin/cc").readlink() == Path("cc-14")
    assert (top / "dangling").is_symlink()
    assert [stat.S_IMODE((top / n).stat().st_mode) for n in ("bin/cc", "é")] == [0o755, 0o644]


@both_formats
@pytest.mark.parametrize(
    "entries",
    [
        [("../escaped", 0o644, "")],
        [("a/../../escaped", 0o644, "")],
        [("link", LINK, ".."), ("link/escaped", 0o644, "")],
        [("link", LINK, ".."), ("link/escaped", LINK, "x")],
        [("link", LINK, "../elsewhere")],
        [("top/link", LINK, "..")],
    ],
)
def test_an_escape_is_refused(tmp_path, make, entries):
    with pytest.raises(Failed, match=r"outside|both a link"):
        unpacked(tmp_path, make, entries)
    assert {path.name for path in tmp_path.iterdir()} == {"archive", "into"}


names = st.lists(st.sampled_from(["a", "b", "..", "."]), min_size=1, max_size=3).map("/".join)


@given(st.lists(st.tuples(names, st.sampled_from([LINK, 0o644]), names), max_size=5))
def test_no_archive_writes_outside_its_folder(entries):
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "1/2/3")).mkdir(parents=True)
        with suppress(Failed):
            unpacked(folder, make_tar, entries)
        outside = [path.name for place in (folder, *folder.parents[:3]) for path in place.iterdir()]
        assert sorted(outside) == ["1", "2", "3", "archive", "into"]


@both_formats
def test_an_archive_past_the_limit_is_refused(tmp_path, make, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 10)
    with pytest.raises(Failed, match="past the limit"):
        unpacked(tmp_path, make, [("a", 0o644, "123456"), ("b", 0o644, "123456")])
    assert len(list((tmp_path / "into").iterdir())) == 1


def test_hard_links_count_towards_the_limit(tmp_path, monkeypatch):
    def make(path, entries):
        with tarfile.open(path, "w") as archive:
            (tmp_path / "a").write_text("123456")
            (tmp_path / "b").hardlink_to(tmp_path / "a")
            for name in "ab":
                archive.add(tmp_path / name, name)

    monkeypatch.setattr(module, "MAX_BYTES", 10)
    with pytest.raises(Failed, match="past the limit"):
        unpacked(tmp_path, make, [])


@pytest.mark.parametrize("kind", [tarfile.REGTYPE, tarfile.XHDTYPE, tarfile.GNUTYPE_LONGNAME])
def test_a_small_archive_that_promises_gigabytes_is_refused_unread(tmp_path, kind):
    def make(path, _):
        (info := tarfile.TarInfo("a")).type, info.size = kind, 2**30
        path.write_bytes(tarfile.TarInfo("first").tobuf() + info.tobuf())

    with pytest.raises(Failed, match="past the limit"):
        unpacked(tmp_path, make, [])


def test_what_is_no_archive_is_named(tmp_path):
    with pytest.raises(Failed, match="Cannot unpack"):
        unpacked(tmp_path, lambda path, _: path.write_text("<html>"), [])
