"""AARs, archives and SBOMs of the stand-ins, read by the real tools."""

import json
import re
import shutil
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator

from ci import prefab
from tasks.engine.files import file_digest

from ..conftest import STANDINS
from ..recipes.test_acl_build import binary
from ..support import build_project, for_android

OLD = ("--profile", "24.02")
ANDROID = "{http://schemas.android.com/apk/res/android}"


def shapes(aar, module):
    """The kinds of file in an AAR."""
    names = (name for name in zipfile.ZipFile(aar).namelist() if not name.endswith("/"))
    return {re.sub(r"(include|licenses)/.*", r"\1", name.replace(module, "M")) for name in names}


def test_a_project_links_against_the_aar_through_googles_prefab(standins, r28, published):
    standins("package.aar", "armnn", *OLD, "--ndk", r28, "--no-neon", "--no-opencl", "--parser")
    [jar] = published(prefab.tool()).iterdir()
    config, _ = prefab.generate(jar, Path("out/armnn-aar/armnn-24.02.aar"), Path("aar").absolute())
    Path("CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.19)
        project(app CXX)
        find_package(armnn 24.02 REQUIRED CONFIG)
        add_executable(app {STANDINS}/armnn/src/Main.cpp)
        target_link_libraries(app armnn::armnnTfLiteParser)""")
    build_project(".", armnn_DIR=config.parent, **for_android(r28, "arm64-v8a", "aar"))
    assert {"libarmnn.so", "libarmnnTfLiteParser.so"} <= set(binary(Path("app/app")).needed)


def test_the_aar_has_the_layout_of_a_published_one(standins, r28, published):
    standins("package.aar", "acl", *OLD, "--ndk", r28, "--abi", "all", "--group", "com.example")
    ours = "out/acl-aar/acl-24.02.aar"
    [theirs] = published("com.facebook.fbjni:fbjni:0.7.0:aar").iterdir()
    assert shapes(ours, "arm_compute") == shapes(theirs, "fbjni") | {"META-INF/licenses"}
    manifest = ElementTree.fromstring(zipfile.ZipFile(ours).read("AndroidManifest.xml"))
    driver = {f"{ANDROID}name": "libOpenCL.so", f"{ANDROID}required": "false"}
    assert manifest.find("application/uses-native-library").attrib == driver
    assert manifest.find("uses-sdk").get(f"{ANDROID}minSdkVersion") == "30"
    pom = ElementTree.parse("out/acl-aar/acl-24.02.pom").getroot()
    assert [part.text for part in pom[1:5]] == ["com.example", "acl", "24.02", "aar"]


def test_a_runtime_that_16_kb_devices_cannot_load_is_refused(chain):
    assert "libc++_shared.so is aligned to 4 KB" in chain("package.aar", "acl", *OLD, code=1).err
    assert not Path("out").exists()


def test_an_aar_has_its_own_default_profile(invoke):
    plan = invoke("package.aar", "armnn", "--dry-run").out
    assert "pin: r28c" in plan
    assert "armnn-26.01.aar" in plan


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("package.aar", "tflite"), "Valid: acl, armnn, jocl"),
        (("package.aar", "acl", "--abi", "host"), "only Android ABIs, not host"),
        (("package.aar", "acl", "--group", 'a"b'), "--group takes a Java package name"),
        (("package.archive", "acl", "--parser"), "acl has no flag --parser"),
        (("package.sbom", "jocl", "--no-neon"), "jocl has no flag --neon"),
    ],
)
def test_a_wrong_request_is_named(invoke, arguments, message):
    assert message in invoke(*arguments, "--dry-run", code=2).err


def test_equal_inputs_give_equal_packages(standins, r28, monkeypatch, tmp_path):
    digests = []
    for place, zone in (("one", "UTC"), ("other place", "Asia/Tokyo")):
        monkeypatch.setenv("NDKILN_HOME", str(tmp_path / place / "home"))
        monkeypatch.setenv("TZ", zone)
        for kind in ("aar", "archive"):
            standins(f"package.{kind}", "acl", *OLD, "--ndk", r28, "--out", f"{place}/out")
        files = sorted(path for path in Path(place, "out").rglob("acl-24.02*"))
        digests.append({path.name: file_digest(path) for path in files})
    assert len(digests[0]) == 3
    assert digests[0] == digests[1]


def test_an_archive_has_the_result_and_its_sbom(chain, invoke):
    chain("package.archive", "acl", "--graph")
    [archive] = Path("out/arm64-v8a/acl-archive").glob("*.tar.gz")
    invoke("verify", archive)
    shutil.unpack_archive(archive, ".")
    top = Path("acl-24.02-arm64-v8a")
    assert (top / "include/arm_compute/Operators.h").is_file()
    files = json.loads(next(top.glob("share/*.cdx.json")).read_text())["metadata"]["component"]
    hashes = {file["name"]: file["hashes"][0]["content"] for file in files["components"]}
    assert hashes == {f"lib/{path.name}": file_digest(path) for path in top.glob("lib/lib*")}
    assert "lib/libarm_compute_graph.so" in hashes


def test_the_sbom_is_valid_and_has_only_the_pins_that_were_used(chain, acl_tree, tmp_path):
    chain("package.sbom", "armnn", "--source", f"acl={acl_tree}")
    text = Path("out/arm64-v8a/armnn-sbom/armnn-24.02-arm64-v8a.cdx.json").read_text()
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    parts = {part["name"]: part for part in json.loads(text)["components"]}
    assert parts.keys() == {"armnn", "acl", "flatbuffers"}
    assert parts["flatbuffers"]["hashes"][0]["content"] == file_digest("flatbuffers-23.5.26.tar")
    assert "version" not in parts["acl"]
    assert '"25.0.8775105"' in text
    assert str(tmp_path) not in text
