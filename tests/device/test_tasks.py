"""The device tasks from end to end, on the stand-in Arm NN."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tasks.device.tensors import Tensor, largest_difference, read_numbers
from tasks.engine.errors import BadRequest
from tasks.engine.files import file_digest

from ..standins.ndk import write

# One build serves both tasks.
BUILD = ("--sample-backend", "--backend-path", "/data/local/tmp/x")
TEST, MODEL = ("device.test-armnn", *BUILD, "--no-delegate", "--tools"), (*BUILD, "--tests")


def counts(call):
    return [list(entry["counts"].values()) for entry in call.json["tests"]]


def test_all_devices_are_tested_and_one_failure_fails_the_task(task, board, rack):
    assert counts(task(*TEST)) == [[5, 0, 2, 0]]
    there = board.tmp / "ndkiln/armnn-tests-host"
    assert sorted(path.name for path in there.glob("lib/*")) == [
        "libarmnn.so",
        "libarmnnTestUtils.so",
    ]
    assert (there / "bin/src/backends/backendsCommon/test/backendsTestPath3").is_dir()
    assert (board.tmp / "x/libArm_SampleDynamic_backend.so").is_file()
    try:
        write((other := rack.board(1)).tmp / "trouble", "fail")
        call = task(*TEST, "--all-devices", "--junit", "reports/all.xml", code=1)
    finally:
        other.kill()
    assert sorted(counts(call)) == [[3, 2, 2, 0], [5, 0, 2, 0]]
    assert f"{board.serial} (host): sent 0 files" in call.err
    assert f"The tests failed on {other.serial} (host):\n  UnitTests: Troubled: " in call.err
    totals = ElementTree.parse("reports/all.xml").getroot().attrib
    assert (totals["tests"], totals["failures"]) == ("14", "2")


def test_qemu_is_a_device(task):
    assert counts(task(*TEST, "--device", "qemu", "--exclude", "Last")) == [[4, 0, 2, 0]]
    write(Path("my model.tflite"), "1234TFL3")
    Path("a").write_bytes(b"\xef\xbb\xbf1, 2.5,\r\n-8e0\r\n")
    write(Path("c"), "1 2.0 255")
    inputs = ("--input", "a", "--input", "c")
    call = task("device.run-model", "my model.tflite", *MODEL, "--device", "qemu", *inputs)
    assert [(b["backend"], b["median_ms"], b["difference"]) for b in call.json["backends"]] == [
        ("CpuRef", 9, 0),
        ("CpuAcc", 9, 2),
        ("GpuAcc", None, None),
    ]
    assert "qemu has no 64-bit OpenCL driver" in call.err


def test_a_model_that_a_backend_cannot_run(task, board):
    def run(text, *flags, code=0):
        write(Path("m.tflite"), text)
        return task("device.run-model", "m.tflite", *MODEL, *flags, code=code)

    assert "lacks the identifier TFL3" in run("<html>", code=2).err
    assert "no 64-bit OpenCL driver" in run("1234TFL3", "--backend", "gpuacc", code=3).err
    write(Path("a"), "1 2 3")
    assert "has 2 inputs, and --input gives 1" in run("1234TFL3", "--input", "a", code=2).err
    write(board.root / "vendor/lib64/libOpenCL.so", "")
    assert run("1234TFL3partly").json["backends"][1]["note"] == "Some layers ran on CpuRef."
    assert "None of the preferred" in run("1234TFL3absent", code=1).err
    assert "On GpuAcc, ExecuteNetwork was ended by signal 6" in run("1234TFL3crash", code=1).err
    assert "On CpuRef, ExecuteNetwork was ended by signal 6" in run("1234TFL3late", code=1).err


def test_an_abort_of_24_02_after_all_its_work_is_no_failure(chain, pins, armnn_tree, tmp_path):
    archive = Path(shutil.make_archive("armnn", "tar", armnn_tree.parent, armnn_tree.name))
    text, old = (tmp_path / "pins.toml").read_text(), tmp_path / "armnn-24.02.tar"
    pins(text.replace(file_digest(old), file_digest(archive)))
    archive.replace(old)
    write(Path("m.tflite"), "1234TFL3late")
    call = chain("device.run-model", "m.tflite", "--device", "qemu", "--no-neon", "--no-opencl")
    assert call.json["backends"][0]["median_ms"] == 9


@pytest.mark.parametrize(
    ("data", "kind", "message"),
    [
        (b"1 2", "Float32", "has 2 numbers, but x .* takes 3"),
        (b"1 2 256", "QAsymmU8", "has 256, but .* from 0 to 255"),
        (b"1 2 0.5", "Signed32", "has 0.5, but .* whole numbers"),
        (b"1 2 1e39", "Float32", "32-bit floating-point"),
        (b"1 2 three", "Float32", "'three'"),
        (b"\x93NUMPY", "Float32", "must be UTF-8 text"),
    ],
)
def test_inputs_that_do_not_fit_are_refused(data, kind, message):
    (file := Path("input")).write_bytes(data)
    with pytest.raises(BadRequest, match=message):
        Tensor("x", (1, 3), kind).accept(read_numbers(file), file)


def test_a_nan_is_no_small_difference():
    nan, inf = float("nan"), float("inf")
    assert largest_difference([nan, inf, 1], [nan, inf, 1.5]) == 0.5
    assert largest_difference([0, nan], [1, 0]) == inf
