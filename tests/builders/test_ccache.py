"""The real ccache, on the stand-ins."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tasks.engine.files import file_digest

from ..conftest import STANDINS
from ..recipes.test_acl_real import needs_debian

pytestmark = needs_debian
ARMNN = ("build.armnn", "--abi", "host", "--no-opencl", "--no-neon", "--serializer", "--tools")


@pytest.fixture
def counts(with_ccache):
    """Returns ccache's hits and misses since the last call."""

    def counts():
        text = subprocess.check_output(["ccache", "--print-stats", "--zero-stats"], text=True)
        found = dict(line.split() for line in text.splitlines() if "\t" in line)
        return int(found["direct_cache_hit"]), int(found["cache_miss"])

    return counts


def test_another_option_and_another_home_compile_nothing(chain, counts, monkeypatch, tmp_path):
    chain("build.armnn")
    hits, misses = counts()
    assert (hits, misses > 0) == (0, True)
    chain("build.armnn", "--option", "PROFILING_BACKEND_STREAMLINE=ON", "--out", "changed")
    hits, more_misses = counts()
    assert (hits > 0, more_misses) == (True, 0)
    monkeypatch.setenv("NDKILN_HOME", str(tmp_path / "other/home"))
    chain("build.armnn", "--out", "other")
    assert counts() == (misses, 0)
    monkeypatch.setenv("NDKILN_HOME", str(tmp_path / "third"))
    monkeypatch.setenv("CCACHE_DISABLE", "1")
    chain("build.armnn", "--out", "without")
    libraries = (f"{out}/arm64-v8a/armnn/lib/libarmnn.so" for out in ("out", "other", "without"))
    assert len(set(map(file_digest, libraries))) == 1


def test_units_with_a_precompiled_header_are_found_from_another_home(
    chain, counts, monkeypatch, tmp_path
):
    tree = shutil.copytree(STANDINS / "flatbuffers", tmp_path / "mine")
    text = "#include <iostream>\n#include <regex>\nstatic int own;\nint f{}() {{ return own; }}\n"
    for number in range(8):
        (tree / f"f{number}.cpp").write_text(text.format(number))
    with (tree / "CMakeLists.txt").open("a") as file:
        file.write("file(GLOB more f?.cpp)\ntarget_sources(flatc PRIVATE ${more})\n")
    archive = Path(shutil.make_archive("flatbuffers-23.5.26", "tar", tree)).absolute()
    pins = Path(os.environ["NDKILN_VERSIONS"])
    pin = f'url = "{archive.as_uri()}"\nsha256 = "{file_digest(archive)}"'
    pins.write_text(f'[sources.flatbuffers."23.5.26"]\n{pin}')
    seen = []
    for name in ("one", "two"):
        monkeypatch.setenv("NDKILN_HOME", name)
        chain("build.flatbuffers", "--abi", "host")
        assert "-include-pch" in next(Path(name).glob("logs/flatbuffers-host-*")).read_text()
        shutil.rmtree(name)
        seen.append(counts())
    assert seen[1] == (seen[0][1], 0)


def test_an_edit_or_a_header_that_hides_another_is_never_missed(chain, counts, tmp_path, pins):
    tree = shutil.copytree(STANDINS / "armnn", tmp_path / "mine")
    source = tree / "src/Layer.cpp"
    source.write_text('#include "value.h"\n' + source.read_text().replace("return 3", "return N"))
    overlay = Path(os.environ["NDKILN_VERSIONS"]).read_text()
    for number, folder in enumerate(("include", "include", "src")):
        (tree / folder / "value.h").write_text(f"#define N {number}\n")
        archive = Path(shutil.make_archive(f"armnn{number}", "tar", tree)).absolute()
        pins(f"""profiles."24.02".armnn = "mine"\n{overlay}
            [sources.armnn.mine]
            url = "{archive.as_uri()}"
            sha256 = "{file_digest(archive)}"
        """)
        chain(*ARMNN)
        assert subprocess.run("out/host/armnn/bin/ExecuteNetwork").returncode == 4 + number
        hits, misses = counts()
        assert (hits > 0, misses == 1) == (number == 1, number == 1)
