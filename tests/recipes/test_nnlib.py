"""Hexagon NN with real make and clang, on the stand-ins."""

import shutil
from pathlib import Path

import pytest

from tasks.engine.errors import BadRequest
from tasks.engine.files import write_script
from tasks.recipes import nnlib
from tasks.recipes.request import Request

from ..conftest import STANDINS, contents
from ..standins.hexagon import make_sdk3
from .test_acl_build import binary

V = "V=hexagon_Release_dynamic_toolv83_v"
# The guide's table, with whether a row uses the code for its architecture.
GUIDE = [
    ("SD820", True, f"{V}60"),
    ("SD660", True, f"{V}60"),
    ("SD835", True, f"{V}60"),
    ("SD845", True, f"{V}65 V65=1"),
    ("SD845", False, f"{V}65"),
    ("SD670", True, f"{V}65 V65=1"),
    ("SD670", False, f"{V}65"),
    ("SD855", True, f"{V}66 V66=1"),
    ("SD855", False, f"{V}66"),
]


def skel(arch):
    return Path(f"out/hexagon-v{arch}/hexagon-skel", nnlib.SKEL)


def test_every_row_of_the_guide_builds_and_equal_rows_share_a_build(standins, sdk3):
    seen = set()
    for chip, arch_code, variables in GUIDE:
        call = standins("build.hexagon-skel", "--soc", chip, *["--no-arch-code"] * (not arch_code))
        step = call.step("hexagon-skel")
        assert step["commands"][-1]["argv"] == ["make", "VERBOSE=1", *variables.split()]
        assert step["status"] == ("cached" if variables in seen else "built")
        seen.add(variables)
        built = binary(file := skel(arch := int(variables[len(V) :][:2])))
        assert (built.machine, built.dsp) == ("EM_QDSP6", arch)
        assert (b"tuned-code" in file.read_bytes()) == variables.endswith("=1")


def test_variants_compile_at_once(standins, invoke, sdk3):
    (sdk3 / "meeting").mkdir()
    call = standins("build.hexagon-skel", "--soc", "all", "--jobs", "3")
    assert [s["abi"] for s in call.json["steps"] if s["abi"]] == [
        f"hexagon-v{a}" for a in nnlib.ARCHS
    ]
    invoke("verify", skel(66), "--abi", "hexagon-v66")
    assert "v60, which is older" in invoke("verify", skel(60), "--abi", "hexagon-v62").out
    assert (
        "v66, which v65 cannot run"
        in invoke("verify", skel(66), "--abi", "hexagon-v65", code=1).err
    )
    assert "32-bit EM_QDSP6, but arm64-v8a" in invoke("verify", skel(66), code=1).err


def test_objects_in_the_users_tree_are_not_used_and_the_tree_is_only_read(standins, ndk, tmp_path):
    sdk = make_sdk3(tmp_path / "sdk", ndk, "3.4.1", "8.2.07")
    flags = ("build.hexagon-skel", "--sdk", sdk, "--arch", "v65")
    standins(*flags, "--no-arch-code")
    tree = shutil.copytree(STANDINS / "nnlib", tmp_path / "mine")
    (stale := tree / "hexagon_Release_dynamic_toolv82_v65/ship").mkdir(parents=True)
    shutil.copy(skel(65), stale)
    shutil.copy(skel(65), stale / "libstale.so")
    before = contents(tree)
    standins(*flags, "--source", f"nnlib={tree}")
    assert b"tuned-code" in skel(65).read_bytes()
    assert list(skel(65).parent.iterdir()) == [skel(65)]
    assert contents(tree) == before


def test_both_controllers_build_with_their_test(standins, sdk3):
    call = standins("build.hexagon-controller", "--abi", "all")
    makes = [step["commands"][-1]["argv"][:4] for step in call.json["steps"] if step["abi"]]
    assert makes == [
        ["make", "VERBOSE=1", f"V={name}", "CDSP_FLAG=1"]
        for name in ("android_Release", "android_Release_aarch64")
    ]
    for abi, machine in {"armeabi-v7a": "EM_ARM", "arm64-v8a": "EM_AARCH64"}.items():
        library, test = (
            binary(Path("out", abi, "hexagon-controller", n))
            for n in (nnlib.CONTROLLER, nnlib.TEST)
        )
        assert (library.machine, library.api, library.alignment) == (machine, None, 16384)
        assert test.api == 26
        assert Path("out", abi, "hexagon-controller/share/licenses/nnlib/license.txt").is_file()
        assert "libhexagon_controller.so" in test.needed


def test_a_level_that_the_sdks_ndk_lacks_is_refused(standins, sdk3):
    call = standins("build.hexagon-controller", "--api", "24", "--dry-run", code=2)
    assert "has only API 26, not 24" in call.err


def test_a_compiler_that_lacks_ncurses_is_explained_first(standins, sdk3, home):
    said = "error while loading shared libraries: libncurses.so.5: cannot open shared object file"
    write_script(next(sdk3.rglob("hexagon-clang")), f"echo {said} >&2; exit 127")
    error = standins("build.hexagon-skel", "--arch", "v66", code=3).err
    assert "libncurses5 and libtinfo5" in error
    assert not list(home.work.rglob("library.a"))


@pytest.mark.parametrize(
    "name", ["sd855", "Snapdragon 855", "855", "sm8150", "MSMNILE", "SD865,sd888"]
)
def test_a_chip_has_many_names(name):
    assert nnlib.SkelOptions(soc=[name]).archs == [66]


@pytest.mark.parametrize(
    ("request_", "options", "message"),
    [
        ({}, {}, "Say which skel"),
        ({}, {"soc": ["SD854"]}, "Unknown chip 'SD854'. Did you mean"),
        ({}, {"arch": ["v68"]}, "Valid: v60, v65, v66"),
        ({"abi": ["arm64-v8a"]}, {"arch": ["66"]}, "not --abi"),
    ],
)
def test_a_wrong_request_is_refused(request_, options, message):
    with pytest.raises(BadRequest, match=message):
        nnlib.plan_skel(Request(**request_), nnlib.SkelOptions(**options))


def test_an_ndk_that_the_sdk_cannot_use_is_refused():
    with pytest.raises(BadRequest, match="NDK r21 or older, not r25"):
        nnlib.plan_controller(Request(ndk="r25"), nnlib.SdkOptions())
