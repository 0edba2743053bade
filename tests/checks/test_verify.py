import io
import shutil
import subprocess
import tarfile
import zipfile

import pytest

from tasks.checks.verify import verify
from tasks.engine.errors import BadRequest
from tasks.toolchains.abis import ABIS
from tasks.toolchains.ndk import LLVM
from tasks.toolchains.needs import CLANG, LLD, LLVM_TOOLS

from ..standins.ndk import link, protect_past_the_end

ARM64 = "aarch64-linux-android"


@pytest.fixture
def library(tmp_path, ndk):
    (tmp_path / "lib").mkdir()

    def library(*flags, name="libx.so", target=f"{ARM64}24", note=True, folder="lib", **keywords):
        (tmp_path / "x.s").write_text(".text\nf: .long 0\n")
        notes = [ndk / LLVM / "sysroot/usr/lib/note.S"] if note else []
        arguments = (*notes, tmp_path / "x.s", "-Wl,-z,max-page-size=16384", *flags)
        return link(tmp_path / folder / name, target, *arguments, **keywords)

    return library


def problems(path, abi="arm64-v8a", api=24):
    return "\n".join(verify(path, ABIS[abi], api).problems)


def test_a_good_library_passes(library):
    verdict = verify(library(), ABIS["arm64-v8a"], 30)
    assert (verdict.checked, verdict.problems, verdict.notes) == (1, [], [])


@pytest.mark.parametrize(
    ("flags", "keywords", "message"),
    [
        ((), {"target": "x86_64-linux-android24"}, "64-bit EM_X86_64, but arm64-v8a needs"),
        ((), {"target": "armv7a-linux-androideabi24"}, "is for 32-bit EM_ARM"),
        ((), {"target": f"{ARM64}30"}, "is built for API 30, but must run on API 24"),
        ((), {"note": False}, "has no Android note"),
        ((), {"soname": False}, "has no SONAME"),
        (("-Wl,-soname,libx.so.1",), {}, "has the SONAME libx.so.1"),
        (("-Wl,-z,max-page-size=4096",), {}, "is aligned to 4096 bytes"),
        (("-Wl,--omagic",), {}, "both writable and executable"),
    ],
)
def test_each_fault_is_named(library, flags, keywords, message):
    assert message in problems(library(*flags, **keywords))


def test_a_library_that_protects_pages_past_its_end_is_refused(library):
    protect_past_the_end(path := library())
    assert "protects pages past its end" in problems(path)


def test_a_library_without_a_note_passes_if_it_is_androids(library):
    assert problems(library(library(name="libc.so", folder="."), note=False)) == ""


@pytest.mark.parametrize("common", [4096, 16384])
def test_a_program_passes_exactly_if_it_starts(tmp_path, common):
    (tmp_path / "x.c").write_text("int main(void) { return 0; }")
    flags = ("-Wl,-z,max-page-size=16384", f"-Wl,-z,common-page-size={common}")
    subprocess.run([CLANG.find(), f"--ld-path={LLD.find()}", *flags, "x.c", "-o", "x"], check=True)
    starts = subprocess.run("./x").returncode == 0
    assert ("cannot start" not in problems(tmp_path / "x", "host", None)) == starts


def test_text_relocations_are_found(library, tmp_path):
    (tmp_path / "bad.s").write_text(".text\n.quad elsewhere\n")
    assert "has text relocations" in problems(library(tmp_path / "bad.s", "-Wl,-z,notext"))


def test_needed_libraries_must_be_public_at_that_level_or_shipped(library, tmp_path):
    needed = [library(name=f"lib{n}.so", folder=".") for n in ("log", "aaudio", "OpenCL", "mine")]
    shutil.copy(needed[-1], tmp_path / "lib")
    assert problems(library(*needed)).replace(str(tmp_path), "").splitlines() == [
        "/lib/libx.so needs libOpenCL.so, which is neither a system library nor shipped with it",
        "/lib/libx.so needs libaaudio.so, which Android has only from API 26",
    ]


def test_a_library_in_another_abis_folder_does_not_count_as_linux(library):
    assert "is an Android binary" in problems(library(), "linux-aarch64", None)


def test_32_bit_libraries_need_no_large_pages(library):
    path = library("-Wl,-z,max-page-size=4096", target="i686-linux-android24")
    assert problems(path, "x86") == ""


def test_an_old_runtime_is_a_note_that_names_the_profile(library):
    path = library("-Wl,-z,max-page-size=4096", name="libc++_shared.so")
    verdict = verify(path, ABIS["arm64-v8a"], 24)
    assert verdict.problems == []
    assert "--profile 26.01-r28" in verdict.notes[0]


@pytest.mark.parametrize("style", ["gnu", "bsd"])
def test_each_member_of_a_static_library_is_checked(tmp_path, style):
    objects = {"good.o": ARM64, "an-object-with-a-long-name.o": "x86_64-linux-gnu"}
    for name, target in objects.items():
        subprocess.run([CLANG.find(), f"--target={target}", "-xc", "-c", "/dev/null", "-o", name])
    subprocess.run([LLVM_TOOLS.find(), f"--format={style}", "rcs", "libx.a", *objects])
    verdict = verify(tmp_path / "libx.a", ABIS["arm64-v8a"], 24)
    assert verdict.checked == 2
    [problem] = verdict.problems
    assert "libx.a!an-object-with-a-long-name.o is for 64-bit EM_X86_64" in problem


def test_members_of_one_name_are_each_checked(tmp_path):
    for target in ("x86_64-linux-gnu", ARM64):
        subprocess.run([CLANG.find(), f"--target={target}", "-xc", "-c", "/dev/null", "-o", "x.o"])
        subprocess.run([LLVM_TOOLS.find(), "qc", "libx.a", "x.o"], check=True)
    assert "libx.a!x.o is for 64-bit EM_X86_64" in problems(tmp_path / "libx.a")


def test_an_encrypted_zip_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "x.zip", "w") as archive:
        archive.writestr("libx.so", "secret")
        archive.infolist()[0].flag_bits |= 1
    assert "is encrypted" in problems(tmp_path / "x.zip")


def test_archives_within_archives_are_searched(library, tmp_path):
    with zipfile.ZipFile(tmp_path / "x.aar", "w") as archive:
        archive.write(library(soname=False), "jni/libx.so")
    with tarfile.open(tmp_path / "x.tar.gz", "w:gz") as archive:
        archive.add("x.aar")
    assert "x.tar.gz!/x.aar!/jni/libx.so has no SONAME" in problems(tmp_path / "x.tar.gz")


def test_nesting_past_the_limit_is_refused(tmp_path):
    data = b""
    for _ in range(6):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr("inner", data)
        data = buffer.getvalue()
    (tmp_path / "x.zip").write_bytes(data)
    with pytest.raises(BadRequest, match="nested past the limit"):
        problems(tmp_path / "x.zip")


@pytest.mark.parametrize("keep", [0, 4, 30, 64, 500, -1])
def test_a_file_that_is_cut_short_fails(library, keep):
    path = library()
    path.write_bytes(path.read_bytes()[:keep])
    assert "is a damaged ELF file" in problems(path) or keep == 0
    assert problems(path)


def test_finding_nothing_is_a_failure(tmp_path):
    (tmp_path / "empty.a").write_bytes(b"!<arch>\n")
    (tmp_path / "README").write_text("text")
    assert "holds no library" in problems(tmp_path)
