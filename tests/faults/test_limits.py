"""Input that is large, endless or not UTF-8."""

import os
import shutil
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from tasks.checks.verify import verify
from tasks.device.tensors import CHUNK_CHARACTERS, Tensor, read_numbers, write_numbers
from tasks.engine.errors import BadRequest, Failed
from tasks.package.formats import write_zip

from ..standins.ndk import LLVM

MIB = 2**20
LATIN_1 = os.fsdecode(b"caf\xe9")
any_bytes_in_names = pytest.mark.skipif(sys.platform != "linux", reason="APFS takes only UTF-8")


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("large", ["asset", "library", "object", "archive"])
def test_verify_holds_no_large_member_in_memory(ndk, large):
    library = (ndk / LLVM / "sysroot/usr/lib/aarch64-linux-android/libc++_shared.so").read_bytes()
    padded = library.ljust(64 * MIB, b"\0")
    if large == "object":
        padded = padded[:16] + b"\1" + padded[17:]  # ET_REL
    with zipfile.ZipFile("inner.zip", "w") as inner:
        inner.writestr("model.bin", padded[1:])
    name, data = {
        "asset": ("assets/model.bin", padded[1:]),
        "library": ("assets/libc++_shared.so", padded),
        "object": ("a.a", b"!<arch>\n" + f"{'a.o/':48}{len(padded):<10}`\n".encode() + padded),
        "archive": ("assets/inner.zip", Path("inner.zip").read_bytes()),
    }[large]
    with zipfile.ZipFile("a.apk", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as apk:
        apk.writestr("lib/arm64-v8a/libc++_shared.so", library)
        apk.writestr(name, data)
    assert peak_bytes(lambda: verify(Path("a.apk"), None, None).raise_if_bad()) < 24 * MIB


def test_an_input_is_not_held_in_memory():
    count, file = 300_000, Path("input")
    file.write_text("12.5, -3,\r\n7 " * (count // 3))  # Chunks end within numbers too.
    tensor = Tensor("x", (count,), "Float32")

    def convert():
        write_numbers(Path("sent"), tensor.accept(read_numbers(file), file))

    assert peak_bytes(convert) < 3 * MIB
    assert Path("sent").read_text() == "\n".join(["12.5", "-3.0", "7.0"] * (count // 3))


def test_an_input_that_is_one_endless_word_is_refused():
    (file := Path("input")).write_text("1" * 3 * CHUNK_CHARACTERS)
    with pytest.raises(BadRequest, match="a word has more than"):
        read_numbers(file)


@pytest.mark.parametrize("name", ["/dev/zero", "pipe"])
def test_a_device_or_pipe_is_no_settings_file(invoke, monkeypatch, name):
    os.mkfifo("pipe")
    error = invoke("build.acl", "--dry-run", "--build-config", name, code=2).err
    assert f"{name}: it is not an ordinary file" in error
    monkeypatch.setenv("NDKILN_VERSIONS", name)
    assert f"{name}: it is not an ordinary file" in invoke("pins.show", code=2).err


def test_a_latin_1_name_is_refused_in_a_zip():
    with pytest.raises(Failed, match="only UTF-8 names"):
        write_zip(Path("a.aar"), {f"include/{LATIN_1}.h": b""})


@pytest.fixture
def in_latin_1(tmp_path, monkeypatch):
    """Work in such a folder, with the home in it, at a terminal that takes only UTF-8."""
    (folder := tmp_path / LATIN_1).mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("NDKILN_HOME", str(folder / "home"))
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8:strict")
    return folder


@any_bytes_in_names
def test_builds_work_in_a_latin_1_folder(chain, invoke, in_latin_1, acl_tree, ndk, monkeypatch):
    monkeypatch.setenv("NDKILN_REMOTE_CACHE", (in_latin_1 / "shared").as_uri())
    tree = acl_tree.rename(in_latin_1 / "acl")
    own_ndk = shutil.copytree(ndk, in_latin_1 / "ndk", symlinks=True)
    built = invoke("build.acl", "--ndk", own_ndk, "--source", f"acl={tree}", "--out", LATIN_1)
    assert "caf\\udce9/arm64-v8a/acl/lib/libarm_compute.so" in built.out
    chain("package.archive", "flatbuffers", "--upload")
    assert any((in_latin_1 / "shared/ac").iterdir())
    assert "all fit" in invoke("verify", LATIN_1).out
    assert "caf\\udce9/home" in invoke("cache.list").out


@any_bytes_in_names
def test_sources_work_in_a_latin_1_folder(invoke, upstream, in_latin_1, tmp_path, monkeypatch):
    def git(*words):
        argv = ["git", "-C", tmp_path, "-c", "user.name=t", "-c", "user.email=t@t.invalid", *words]
        return subprocess.run(argv, check=True, capture_output=True, text=True).stdout.strip()

    git("init")
    git("commit", "--allow-empty", "-m", "one")
    text = Path(os.environ["NDKILN_VERSIONS"]).read_text().replace('ndk = "r25"', 'a = "1"')
    text += f'[sources.a.1]\ngit = "{tmp_path}"\ncommit = "{git("rev-parse", "HEAD")}"\n'
    (in_latin_1 / "pins.toml").write_text(text)
    monkeypatch.setenv("NDKILN_VERSIONS", "pins.toml")
    assert "now pins a 1" in invoke("pins.set", "a", "1").out
    invoke("fetch.all", "--to", "mirror")
    invoke("cache.prune", "--max-size", "0")
    (tmp_path / ".git").rename(tmp_path / "gone")
    monkeypatch.setenv("NDKILN_MIRROR", "mirror")
    statuses = invoke("fetch.all", "--offline", "--json").statuses
    assert statuses == {"a-source": "built", "acl-source": "built"}
