from pathlib import Path

import pytest

from tasks.engine.errors import BadRequest
from tasks.package.mace import install

from ..conftest import STANDINS, contents
from ..recipes.test_acl_build import binary
from ..standins.ndk import write

OPS = "// MACE's licence\r\nDEF_OP(INPUT)\r\nDEF_OP(OUTPUT)\r\nDEF_OP(Conv)\r\nDEF_OP(Conv_ref)\r\n"


@pytest.fixture
def mace(tmp_path):
    write((tree := tmp_path / "my mace") / "mace/mace.bzl", "")
    files = {"ops.h": OPS, "hexagon_nn.h": "int __QAIC_HEADER(hexagon_nn_version)(int*);"}
    for name in (
        "arm64-v8a/libcdsprpc.so",
        "arm64-v8a/libhexagon_controller.so",
        "v66/libhexagon_nn_skel.so",
    ):
        files[name] = f"MACE's {name}"
    for name, text in files.items():
        write(tree / "third_party/nnlib" / name, text)
    return tree


def listing(tree):
    return contents(tree)


def test_only_nnlibs_files_change_and_the_old_ones_are_kept(standins, sdk3, mace):
    before, folder = listing(mace), mace / "third_party/nnlib"
    assert len(standins("package.mace", mace, "--dry-run").json["changes"]) == 6
    assert listing(mace) == before
    changes = standins("package.mace", mace).json["changes"]
    after = listing(mace)
    assert {name for name in after if after[name] != before.get(name)} == {
        c["file"] for c in changes
    }
    assert len(changes) == 6
    assert before.keys() <= after.keys()
    assert (folder / "ops.h").read_bytes() == (STANDINS / "nnlib/interface/ops.def").read_bytes()
    assert binary(folder / "v65/libhexagon_nn_skel.so").dsp == 65
    assert binary(folder / "armeabi-v7a/libhexagon_controller.so").machine == "EM_ARM"
    assert sorted(Path(c["kept"]).read_bytes().decode() for c in changes if c["kept"]) == [
        OPS,
        "MACE's arm64-v8a/libhexagon_controller.so",
        "MACE's v66/libhexagon_nn_skel.so",
    ]
    assert {c["action"] for c in standins("package.mace", mace).json["changes"]} == {"unchanged"}


def test_a_tree_that_does_not_match_is_left_alone_unless_forced(standins, sdk3, mace, tmp_path):
    def refusal(tree):
        before = listing(mace)
        error = standins("package.mace", tree, *one, code=2).err
        assert listing(mace) == before
        return error

    one = ("--soc", "SD855", "--abi", "arm64-v8a")
    assert "is not a MACE tree: it lacks mace/mace.bzl" in refusal(tmp_path)
    write(mace / "third_party/nnlib/ops.h", OPS + "DEF_OP(Other)")
    assert "Operation 4 is Other in" in refusal(mace)
    write(mace / "third_party/nnlib/hexagon_nn.h", "int __QAIC_HEADER(hexagon_nn_get_mem_stats)();")
    assert "v0.13.0 to v1.0.2" in refusal(mace)
    assert len(standins("package.mace", mace, *one, "--force").json["changes"]) == 3


@pytest.mark.parametrize("link", ["my mace/third_party/nnlib/v66", "out/mace-replaced"])
def test_nothing_is_installed_or_kept_through_a_link(mace, tmp_path, link):
    name = "third_party/nnlib/v66/libhexagon_nn_skel.so"
    write(tmp_path / "new.so", "new")
    (tmp_path / "out/mace-replaced").mkdir(parents=True)
    mine = (tmp_path / link).rename(tmp_path / "mine")
    (tmp_path / link).symlink_to(mine)
    before = listing(mine), listing(mace)
    with pytest.raises(BadRequest, match=f"{link} is in the way"):
        install(mace, {name: tmp_path / "new.so"}, keep=tmp_path / "out/mace-replaced")
    assert (listing(mine), listing(mace)) == before
