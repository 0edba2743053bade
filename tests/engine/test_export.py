import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tasks.engine import export as export_module
from tasks.engine.errors import BadRequest
from tasks.engine.export import RECORD, export
from tasks.engine.files import walk
from tasks.engine.store import describe_all

EMPTY_FOLDER = None


def make(folder, files):
    """A text is a file, and a Path is a link to it."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            (folder / name).write_text(content)
        elif content:
            (folder / name).symlink_to(content)
        else:
            (folder / name).mkdir()
    return folder


def read(folder):
    def content(path):
        if path.is_symlink():
            return path.readlink()
        return EMPTY_FOLDER if path.is_dir() else path.read_text()

    return {name: content(Path(entry)) for name, entry in walk(folder) if name != RECORD}


@pytest.fixture
def show(tmp_path_factory, tmp_path):
    def show(files, to="out"):
        source = make(tmp_path_factory.mktemp("stored"), files)
        export(source, describe_all(source), tmp_path / to)
        return source

    return show


def test_editing_a_result_spoils_nothing_and_is_undone(show, tmp_path):
    stored = show({"lib/a": "one"})
    (tmp_path / "out/lib/a").write_text("edited")
    assert (stored / "lib/a").read_text() == "one"
    show({"lib/a": "one"})
    assert (tmp_path / "out/lib/a").read_text() == "one"


def test_old_results_go_and_the_users_files_stay(show, tmp_path):
    show({"lib/a": "one", "bin/b": "two"})
    (tmp_path / "out/lib/mine").write_text("mine")
    show({"include/c": "three"})
    assert [name for name, _ in walk(tmp_path / "out")] == [".ndkiln.json", "include/c", "lib/mine"]
    assert not (tmp_path / "out/bin").exists()


def test_a_users_file_in_the_way_is_an_error(show, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a").write_text("mine")
    with pytest.raises(BadRequest, match="out/a is in the way"):
        show({"a": "ours"})
    assert (tmp_path / "out/a").read_text() == "mine"


def test_a_users_file_with_the_same_content_stays_the_users(show, tmp_path):
    make(tmp_path / "out", {"LICENSE": "MIT"})
    show({"LICENSE": "MIT", "a": "one"})
    with pytest.raises(BadRequest, match="out/LICENSE is in the way"):
        show({"LICENSE": "BSD"})
    show({"b": "two"})
    assert read(tmp_path / "out") == {"LICENSE": "MIT", "b": "two"}


@pytest.mark.parametrize("link", ["out/x86", "out/x86/acl", "out/x86/acl/lib", "out/x86/acl/lib/x"])
def test_nothing_is_written_through_a_linked_folder(show, tmp_path, link):
    show({"lib/x/a": "one"}, to="out/x86/acl")
    mine = (tmp_path / link).rename(tmp_path / "mine")
    (tmp_path / link).symlink_to(mine)
    before = read(mine)
    with pytest.raises(BadRequest, match=f"{link} is in the way: ndkiln writes through no link"):
        show({"lib/x/a": "two", "lib/x/b": "new"}, to="out/x86/acl")
    assert read(mine) == before


def test_nothing_is_deleted_through_a_linked_folder(show, tmp_path):
    show({"lib/a": "one", "lib/empty": EMPTY_FOLDER})
    mine = (tmp_path / "out/lib").rename(tmp_path / "mine")
    (tmp_path / "out/lib").symlink_to(mine)
    show({"b": "two"})
    assert read(mine) == {"a": "one", "empty": EMPTY_FOLDER}
    assert read(tmp_path / "out") == {"b": "two", "lib": mine}


SHAPES = [{"x": "file"}, {"x/y": "inner"}, {"x": EMPTY_FOLDER}, {"x": Path("z"), "z/y": "linked"}]


@pytest.mark.parametrize("before", SHAPES)
@pytest.mark.parametrize("after", SHAPES)
def test_a_name_can_change_between_file_folder_and_link(show, tmp_path, before, after):
    show(before)
    show(after)
    assert read(tmp_path / "out") == after


def test_a_folder_with_a_users_file_does_not_give_way_to_a_file(show, tmp_path):
    show({"x/y": "ours"})
    make(tmp_path / "out", {"x/mine": "mine"})
    with pytest.raises(BadRequest, match="out/x is in the way"):
        show({"x": "file"})
    assert read(tmp_path / "out") == {"x/mine": "mine", "x/y": "ours"}


@pytest.mark.parametrize(("next_files", "left"), [({"a": "one"}, "one"), ({"b": ""}, "two")])
def test_an_edit_that_keeps_size_and_time_is_noticed(show, tmp_path, next_files, left):
    show({"a": "one"})
    status = (file := tmp_path / "out/a").stat()
    file.write_text("two")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    show(next_files)
    assert file.read_text() == left


def test_an_untouched_file_is_not_read_and_a_touched_one_once(show, tmp_path, monkeypatch):
    reads, file_digest = [], export_module.file_digest
    monkeypatch.setattr(export_module, "file_digest", lambda p: reads.append(p) or file_digest(p))
    files = {"a": "one", "b": "two"}
    show(files)
    (tmp_path / "out/b").touch()
    show(files)
    show(files)
    assert reads == [f"{tmp_path}/out/b"]


def test_exports_at_the_same_time_leave_one_whole_result(tmp_path):
    results = [{f"lib/{n}-{i % 2}": str(i) * 50_000 for n in range(20)} for i in range(6)]
    sources = [make(tmp_path / str(i), files) for i, files in enumerate(results)]
    with ThreadPoolExecutor(len(sources)) as pool:
        list(
            pool.map(lambda source: export(source, describe_all(source), tmp_path / "out"), sources)
        )
    assert read(tmp_path / "out") in results
