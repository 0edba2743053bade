"""`verify` inside AARs, APKs and jars."""

import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from tasks.checks.verify import verify
from tasks.toolchains.abis import ABIS
from tasks.toolchains.needs import LLVM_TOOLS

from .test_verify import library  # noqa: F401

MACHINES = {
    "AArch64": "EM_AARCH64",
    "ARM": "EM_ARM",
    "Intel 80386": "EM_386",
    "Advanced Micro Devices X86-64": "EM_X86_64",
}
X86 = "i686-linux-android24"


def zipped(name, members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(name, "w", compression) as archive:
        for member, path in members.items():
            archive.write(path, member)
    return Path(name)


def test_each_library_must_fit_the_abi_of_its_folder(library):  # noqa: F811
    arm, x86 = library(), library(target=X86, folder=".")
    good = zipped("good.aar", {"jni/arm64-v8a/libx.so": arm, "jni/x86/libx.so": x86})
    verdict = verify(good, None, 24)
    assert (verdict.abis, verdict.problems) == (["arm64-v8a", "x86"], [])
    assert verify(good, ABIS["x86"], 24).problems == []
    assert (
        "has nothing for x86_64, only arm64-v8a, x86"
        in verify(good, ABIS["x86_64"], 24).problems[0]
    )
    [problem] = verify(zipped("bad.jar", {"lib/x86/libx.so": arm}), None, 24).problems
    assert "but x86 needs 32-bit EM_386" in problem


def test_another_abis_library_is_not_shipped_with_it(library):  # noqa: F811
    needs_y = library(library(name="liby.so"))
    members = {
        "jni/arm64-v8a/libx.so": needs_y,
        "jni/x86/liby.so": library(name="liby.so", target=X86),
    }
    [problem] = verify(zipped("x.aar", members), None, 24).problems
    assert "arm64-v8a/libx.so needs liby.so" in problem


@pytest.mark.parametrize("aligned", [False, True])
def test_an_uncompressed_library_must_lie_on_a_page_boundary_of_its_apk(library, aligned):  # noqa: F811
    info = zipfile.ZipInfo("lib/arm64-v8a/libx.so")
    info.extra = bytes(16384 - 30 - len(info.filename) if aligned else 0)
    with zipfile.ZipFile("x.apk", "w") as archive:
        archive.writestr(info, library().read_bytes())
    assert ("zipalign -P 16" in str(verify(Path("x.apk"), None, 24).problems)) != aligned


def readelf(path):
    program = LLVM_TOOLS.find().resolve().with_name("llvm-readelf")
    # As bytes, since LLVM 19 does not decode the note of NDK r25's x86, which is aligned to 2.
    argv = [program, "-hldW", "--hex-dump=.note.android.ident", path]
    text = subprocess.run(argv, capture_output=True, text=True).stdout
    note = re.search(r"6f696400 (\w\w)(\w\w)0000", text)  # The end of "Android", and the level.
    return {
        "machine": MACHINES[re.search(r"Machine: +(.*)", text)[1]],
        "api": int(note[2] + note[1], 16) if note else None,
        "needed": re.findall(r"\(NEEDED\).*\[(.*)\]", text),
        "alignment": min(int(n, 16) for n in re.findall(r"(?m)^ +LOAD .* (0x\w+)$", text)),
    }


@pytest.mark.parametrize(
    "coordinates",
    [
        "org.tensorflow:tensorflow-lite:1.13.1",
        "org.tensorflow:tensorflow-lite:2.16.1",
        "com.facebook.fbjni:fbjni:0.7.0",
        pytest.param(
            "com.microsoft.onnxruntime:onnxruntime-android:1.32.0", marks=pytest.mark.slow
        ),
    ],
)
def test_published_aars_are_read_as_llvm_reads_them(published, coordinates):
    [aar] = published(f"{coordinates}:aar").iterdir()
    verdict, archive = verify(aar, None, None), zipfile.ZipFile(aar)
    assert len(verdict.binaries) == sum(name.endswith(".so") for name in archive.namelist()) >= 4
    for binary in verdict.binaries:
        path, abi = binary.pop("path"), ABIS[binary.pop("abi")]
        expected = readelf(archive.extract(path.partition("!/")[2]))
        assert binary == expected
        assert (abi.name in path, abi.machine) == (True, expected["machine"])
        too_small = abi.bits == 64 and expected["alignment"] < 16384
        assert (f"{path} is aligned" in str(verdict.problems)) == too_small
