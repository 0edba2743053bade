"""`invoke build.acl` from end to end, with real SCons and clang on the stand-ins."""

import re
import subprocess
from pathlib import Path

import pytest

from tasks.checks.elf import read_binary
from tasks.engine.files import digest, walk

from ..conftest import contents

LIB = Path("out/arm64-v8a/acl/lib")


def binary(path):
    with Path(path).open("rb") as file:
        return read_binary(file)


def has_version(flavour):
    """It ends with __FILE__, from which later releases of clang drop the ./ in front."""
    pattern = re.escape(flavour) + r" (\./)?src/core/Version\.cpp"
    return re.search(pattern.encode(), (LIB / "libarm_compute.so").read_bytes())


@pytest.fixture
def own(invoke, ndk, acl_tree):
    """Build the user's tree with the user's NDK."""
    return lambda *flags, **keywords: invoke(
        "build.acl", "--json", "--ndk", ndk, "--source", f"acl={acl_tree}", *flags, **keywords
    )


def test_it_downloads_builds_and_verifies_and_then_has_nothing_to_do(invoke, upstream):
    first = invoke("build.acl", "--abi", "arm64-v8a", "--json")
    assert first.statuses == {"ndk": "built", "acl-source": "built", "acl": "built"}
    assert "Android SDK License Agreement" in first.err
    assert re.search(r"acl \(arm64-v8a\): compiling, \d/5 commands", first.err)
    assert sorted(Path(output).name for output in first.step("acl")["outputs"]) == [
        "libarm_compute-static.a",
        "libarm_compute.so",
        "libc++_shared.so",
    ]
    shared = binary(LIB / "libarm_compute.so")
    assert (shared.machine, shared.api, shared.alignment) == ("EM_AARCH64", 30, 16384)
    assert shared.soname == "libarm_compute.so"
    assert b"kernel void add" in (LIB / "libarm_compute.so").read_bytes()
    headers = [name for name, _ in walk(LIB.parent / "include")]
    assert headers == ["arm_compute/Operators.h", "half/half.hpp", "support/Half.h"]
    invoke("verify", LIB.parent, "--abi", "arm64-v8a", "--api", "30")
    assert "built for API 30" in invoke("verify", LIB.parent, "--api", "24", code=1).err

    requests = len(upstream.requests)
    second = invoke("build.acl", "--abi", "arm64-v8a", "--json")
    assert set(second.statuses.values()) == {"cached"}
    assert len(upstream.requests) == requests
    assert "26.01-r28" in second.err


def test_every_android_abi_builds_in_one_run(own):
    steps = own("--abi", "all", "--api", "24").json["steps"]
    built = {s["abi"]: binary(s["outputs"][1]).machine for s in steps if s["status"] == "built"}
    assert built == {
        "arm64-v8a": "EM_AARCH64",
        "armeabi-v7a": "EM_ARM",
        "x86": "EM_386",
        "x86_64": "EM_X86_64",
    }


def test_examples_for_the_host_run_from_where_they_are(own):
    own("--abi", "host", "--examples", "--no-embed-kernels", "--option", "set_soname=1")
    folder = Path("out/host/acl")
    assert subprocess.run(folder / "bin/neon_sum").returncode == 5
    assert (folder / "lib/libarm_compute.so").resolve().name == "libarm_compute.so.43.0.0"
    assert (folder / "lib/libarm_compute_graph-static.a").is_file()
    assert (folder / "share/cl_kernels/add.cl").is_file()


@pytest.mark.parametrize("flags", [(), ("--multi-isa",), ("--plain",)])
def test_each_file_is_compiled_once_for_both_libraries(own, home, flags):
    own(*flags)
    [log] = home.logs.iterdir()
    assert log.read_text().count(" -c ") == 5


def test_the_users_tree_is_only_read_and_one_edit_compiles_one_unit(own, acl_tree, home):
    before = contents(acl_tree)
    own()
    assert contents(acl_tree) == before
    source = acl_tree / "src/operators/Softmax.cpp"
    source.write_text(source.read_text().replace("a < 0", "a < 7"))
    again = own("--explain")
    assert again.step("acl")["explain"][0].startswith("acl-source changed")
    [log] = home.logs.iterdir()
    assert log.read_text().count(" -c ") == 1


def test_a_new_header_that_hides_another_is_noticed(own, acl_tree):
    own()
    (hiding := acl_tree / "src/core/arm_compute/Operators.h").parent.mkdir()
    hiding.write_text('#define FLAVOUR "hidden"')
    own()
    assert has_version("hidden")


def test_a_broken_source_is_a_failed_build_and_not_a_wrong_request(own, acl_tree):
    (acl_tree / "SConscript").write_text("no_such_name")
    assert "no_such_name" in own(code=1).err
    (acl_tree / "filelist.json").write_text("{")
    assert "filelist.json" in own("--operators", "Add", code=2).err


def test_odd_paths_work_and_leave_no_trace_in_the_result(invoke, upstream, monkeypatch, tmp_path):
    results = set()
    for name in ("plain", "it's a $home é #1"):
        monkeypatch.setenv("NDKILN_HOME", str(tmp_path / name))
        invoke("build.acl", "--build-type", "debug", "--out", f"{name} out")
        results.add(digest(contents(tmp_path / f"{name} out/arm64-v8a/acl/lib")))
    assert len(results) == 1


def test_an_options_text_stays_text(own):
    text = "a;touch${IFS}x;$(touch_y)`z`${1+1}"
    own("--option", f"extra_cxx_flags='-DFLAVOUR=\"{text} b\"'")
    assert has_version(f"{text} b")


def test_chosen_operators_give_a_smaller_library(own):
    own("--operators", "Add,Softmax")
    library = (LIB / "libarm_compute.so").read_bytes()
    assert b"softmax" in library
    assert b"conv2d" not in library


def test_an_operator_that_acls_table_forgets_is_added(own, acl_tree):
    (acl_tree / "src/operators/Add.h").write_text("#pragma once")
    source = acl_tree / "src/operators/Conv2d.cpp"
    source.write_text('#include "src/operators/Add.h"\n' + source.read_text())
    assert "also need Add." in own("--operators", "Conv2d").step("acl")["notes"][0]
    assert b"_ZN11arm_compute3addEii" in (LIB / "libarm_compute.so").read_bytes()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--operators", "conv2d"], "Did you mean 'Conv2d'"),
        (["--operators", "Scatter", "--no-opencl"], "Unknown operator for the cpu backend"),
        (["--high-priority"], "Unknown option for this version: 'high_priority'"),
        (["--operators", "Add", "--option", "assert=1"], "Did you mean 'asserts'"),
        (["--option", "asserts=maybe"], "maybe"),
    ],
)
def test_what_this_source_lacks_is_refused_before_compiling(own, home, flags, message):
    assert message in own(*flags, code=2).err
    assert not any(" -c " in log.read_text() for log in home.logs.glob("*"))


def test_a_library_that_fails_its_checks_is_not_stored(own, home):
    failed = own("--option", "extra_link_flags=-Wl,-z,max-page-size=4096", code=1)
    assert "libarm_compute.so is aligned to 4096 bytes" in failed.err
    assert failed.statuses["acl"] == "failed"
    assert not any(home.store.iterdir())
    assert not Path("out").exists()
