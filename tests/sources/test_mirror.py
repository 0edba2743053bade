import pytest

from tasks.engine.errors import BadRequest
from tasks.sources.git import BRANCH
from tasks.sources.mirror import put_in_mirror
from tasks.sources.pins import Pin

from ..conftest import contents
from ..standins.ndk import write

ARCHIVE = Pin("a", "1", url="file:///a", sha256="a" * 64)
REPOSITORY = Pin("b", "1", git="/b", commit="b" * 40)


@pytest.mark.parametrize("pin", [ARCHIVE, REPOSITORY])
def test_a_users_folder_in_a_mirror_is_not_replaced(tmp_path, pin):
    target = tmp_path / "mirror" / pin.address
    write(target / "main.cpp", "mine")
    with pytest.raises(BadRequest, match="is in the way"):
        put_in_mirror(pin, tmp_path / "fetched", target)
    assert (target / "main.cpp").read_text() == "mine"


def test_nothing_is_replaced_through_a_link(tmp_path):
    write(mine := tmp_path / "mine" / ARCHIVE.sha256, "mine")
    (tmp_path / "sha256").symlink_to(mine.parent)
    with pytest.raises(BadRequest, match="writes through no link"):
        put_in_mirror(ARCHIVE, tmp_path / "fetched", tmp_path / ARCHIVE.address)
    assert mine.read_text() == "mine"


def test_a_damaged_repository_is_replaced(tmp_path):
    write(tmp_path / "fetched" / BRANCH, "whole")
    write((target := tmp_path / REPOSITORY.address) / BRANCH, "damaged")
    put_in_mirror(REPOSITORY, tmp_path / "fetched", target)
    assert contents(target) == contents(tmp_path / "fetched")
