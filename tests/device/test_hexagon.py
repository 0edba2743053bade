"""The Hexagon tasks through real adb. The device runs Android programs under QEMU."""

import shutil
import signal
import subprocess
import sys

import pytest

from ci.adbd.rack import ARM_BOARD
from tasks.device.qemu import SYSROOT
from tasks.engine.files import write_script

from ..conftest import invoke_argv
from ..recipes.test_acl_build import binary
from ..standins.ndk import write
from .conftest import make_phone

SKEL = "libhexagon_nn_skel.so"
TESTSIGS = "vendor/lib/rfsa/dsp/testsig"


@pytest.fixture
def phone(board, sdk3):
    """A Snapdragon 855, known by its board. glibc's loader stands in for Android's."""
    make_phone(board, **{"ro.soc.model": "", "ro.board.platform": "msmnile"})
    board.install({"env": f'echo "$@" >/data/started\n{ARM_BOARD["env"]}', "remount": "true"})
    shutil.copy(SYSROOT / "lib/ld-linux-aarch64.so.1", board.root / "system/bin/linker64")
    fastrpc = sdk3 / "libs/common/remote/ship/android_Release_aarch64"
    shutil.copytree(fastrpc, board.root / "vendor/lib64")
    return board


def test_the_skel_of_the_devices_chip_needs_no_root(standins, phone):
    phone.install({"id": "echo 2000", "remount": "touch /data/remounted"})
    call = standins("device.install-skel")
    assert binary(phone.tmp / "ndkiln/skel" / SKEL).dsp == 66
    assert (
        "export ADSP_LIBRARY_PATH='/data/local/tmp/ndkiln/skel;/system/lib/rfsa/adsp;" in call.err
    )
    assert "did not grant root" in standins("device.install-skel", "--system", code=3).err
    assert not (phone.root / "data/remounted").exists()
    assert not (phone.root / "system/vendor").exists()
    phone.start()  # This adbd ends when it is asked for root.
    write(phone.root / "sys/devices/soc0/soc_id", "321\n")
    standins("device.install-skel")
    assert binary(phone.tmp / "ndkiln/skel" / SKEL).dsp == 65


@pytest.mark.parametrize("task", ["install-skel", "test-hexagon", "push-tvm"])
def test_code_for_a_later_dsp_is_refused(standins, board, task):
    make_phone(board, **{"ro.soc.model": "MSM8996"})
    error = standins(f"device.{task}", "--arch", "v66", code=2).err
    assert "SD820, whose Hexagon v60 cannot run code for v66" in error


def test_an_unknown_chip_must_be_named(standins, board):
    make_phone(board)
    assert "(GS201) is no known Snapdragon" in standins("device.install-skel", code=2).err


@pytest.mark.parametrize("vendors", [[b"the vendor's"], []])
def test_restore_undoes_any_number_of_system_installs(standins, phone, vendors):
    (folder := phone.root / "system/vendor/lib/rfsa/adsp").mkdir(parents=True)
    for data in vendors:
        (folder / SKEL).write_bytes(data)
    for flags in ([], ["--no-arch-code"]):
        standins("device.install-skel", "--system", *flags)
        assert (b"plain-code" in (folder / SKEL).read_bytes()) == bool(flags)
    assert "Restored" in standins("device.install-skel", "--restore").err
    assert "had not changed" in standins("device.install-skel", "--restore").err
    assert [(path.name, path.read_bytes()) for path in folder.iterdir()] == [
        (SKEL, v) for v in vendors
    ]


def test_a_skel_that_the_user_put_over_ours_is_not_lost(standins, phone):
    standins("device.install-skel", "--system")
    write(file := phone.root / "system/vendor/lib/rfsa/adsp" / SKEL, "the user's")
    for flag in ("--system", "--restore"):
        assert "Move it away first" in standins("device.install-skel", flag, code=1).err
    assert file.read_text() == "the user's"


def test_a_failed_copy_leaves_the_vendors_file(standins, phone):
    write(file := phone.root / "system/vendor/lib/rfsa/adsp" / SKEL, "the vendor's")
    phone.install({"cp": 'echo cut >"$2"', "remount": "echo dm_verity is enabled"})
    assert "dm_verity is enabled" in standins("device.install-skel", "--system", code=1).err
    assert [path.read_text() for path in file.parent.iterdir()] == ["the vendor's"]


def test_controller_test_is_judged_by_what_it_prints(standins, phone):
    error = standins("device.test-hexagon", code=1).err
    assert "exited with status 0, and printed:\n  Failed." in error
    assert all(word in error for word in ("install-testsig", "ADSP_LIBRARY_PATH", ".logcat"))
    (phone.root / TESTSIGS).mkdir(parents=True)
    assert "Success!" in standins("device.test-hexagon").err
    folder = "/data/local/tmp/ndkiln/hexagon-test-arm64-v8a/dsp"
    assert f"ADSP_LIBRARY_PATH={folder};/system/lib" in (phone.root / "data/started").read_text()
    assert (phone.root / folder[1:] / SKEL).is_file()
    phone.install({"env": "true"})
    assert "printed:\n  nothing" in standins("device.test-hexagon", "--no-skel", code=1).err


def test_the_signing_script_gets_the_chosen_device_and_the_users_answer(
    standins, phone, rack, sdk3
):
    write_script(python2 := rack.folder / "bin/python2", f'exec {sys.executable} "$@"')
    other = rack.board(1)
    try:
        for board in (phone, other):
            write(board.root / "sys/devices/soc0/serial_number", "48879\n")
        flags = ("device.install-testsig", "--serial", other.serial)
        assert "exited with status 2" in standins(*flags, typed="n\n", code=1).err
        write(other.root / "vendor/lib", "in the way")
        assert "has no testsig-0x*beef.so" in standins(*flags, typed="y\n", code=1).err
        (other.root / "vendor/lib").unlink()
        assert "Agree?" in standins(*flags, typed="y\n").err
    finally:
        other.kill()
        python2.unlink()
    assert (other.root / TESTSIGS / "testsig-0xbeef.so").exists()
    assert not (phone.root / TESTSIGS).exists()


def test_tvm_is_pushed_and_served_until_ctrl_c(chain, phone, device, sdk4, ndk):
    def forwards():
        return subprocess.check_output(["adb", "forward", "--list"], text=True).split()

    def servers():
        return device.attempt("grep -l 'tvm_rpc_[a]ndroid' /proc/*/cmdline").stdout

    chain("device.push-tvm")
    folder = phone.tmp / "ndkiln/tvm-arm64-v8a/lib"
    assert len(list(folder.iterdir())) == 4
    assert binary(folder / "libhexagon_rpc_skel.so").dsp == 66
    argv = invoke_argv("device.push-tvm", "--ndk", ndk, "--serve")
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as child:
        assert any("server is at 127.0.0.1:9090" in line for line in child.stderr)
        during = forwards(), servers()
        child.send_signal(signal.SIGINT)
        assert child.wait() == 130
    assert during[0] == [phone.serial, "tcp:9090", "tcp:9090"]
    assert during[1]
    assert (
        "server --host=127.0.0.1 --port=9090 --port-end=9091"
        in (phone.root / "data/started").read_text()
    )
    write(phone.root / "data/busy", "")
    assert "Port 9090 is in use" in chain("device.push-tvm", "--serve", code=1).err
    assert not forwards()
    assert not servers()


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("install-skel --system", "-s SERIAL remount"),
        ("install-skel --restore", "-s SERIAL root"),
        ("install-testsig", "signer.py"),
        ("test-hexagon", "bin/controller_test"),
        ("push-tvm --serve", "forward --no-rebind tcp:9090 tcp:9090"),
    ],
)
def test_a_dry_run_needs_no_device_and_no_sdk(invoke, home, words, shown):
    assert shown in invoke(*f"device.{words}".split(), "--dry-run").out
    assert not home.root.exists()
