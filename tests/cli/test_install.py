"""ndkiln installed outside the checkout, and run by a user who is not root."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from ..conftest import ROOT
from ..recipes.test_acl_real import needs_debian

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
SMALL = ("--operators", "Floor", "--data-types", "fp32", "--no-opencl")


@needs_debian
@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_installed_program_builds_the_real_acl(origin, request):
    """Another user cannot enter pytest's folders, nor perhaps run the Python of these tests."""
    folder = Path(tempfile.mkdtemp())
    request.addfinalizer(lambda: shutil.rmtree(folder))
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", folder / "env"], check=True)
    subprocess.run(["git", "clone", "--quiet", ROOT, "clone"], check=True)
    pip, package = (
        [sys.executable, "-m", "pip", "--quiet"],
        f"git+{Path('clone').absolute().as_uri()}",
    )
    if origin == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "./clone"], check=True)
        [package] = Path().glob("*.whl")
    subprocess.run([*pip, "--python", folder / "env/bin/python", "install", package], check=True)
    shutil.rmtree("clone")
    folder.chmod(0o777)
    argv = [folder / "env/bin/ndkiln", "build.acl", "--abi", "linux-aarch64", "--profile", "debian"]
    env = {"HOME": str(folder), "PATH": os.defpath}
    subprocess.run([*argv, *SMALL], cwd=folder, env=env, check=True, **NOBODY)
    assert (folder / "out/linux-aarch64/acl/lib/libarm_compute.so").stat().st_uid != 0
    assert (folder / ".cache/ndkiln/store").is_dir()
