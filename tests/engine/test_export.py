import pytest

from tasks.engine.errors import BadRequest
from tasks.engine.export import export
from tasks.engine.files import walk
from tasks.engine.store import describe


@pytest.fixture
def show(tmp_path_factory, tmp_path):
    def show(files):
        source = tmp_path_factory.mktemp("stored")
        for name, text in files.items():
            (source / name).parent.mkdir(exist_ok=True)
            (source / name).write_text(text)
        export(source, {name: describe(file.path) for name, file in walk(source)}, tmp_path / "out")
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
