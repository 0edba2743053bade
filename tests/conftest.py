import json
import os
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from ci.programs import servers
from ci.published import artifacts
from tasks.engine.context import Context, Run
from tasks.engine.files import file_digest, write_script
from tasks.engine.home import Home
from tasks.engine.scheduler import execute, forecast
from tasks.engine.step import Step
from tasks.sources.pins_file import shipped_pins
from tasks.sources.user_tree import UserTree

from .standins.hexagon import make_sdk3, make_sdk4
from .standins.ndk import ANDROID, LLVM, REVISION, link, make_ndk, make_r16, zip_tree
from .standins.server import serving

ROOT = Path(__file__).parent.parent
STANDINS = ROOT / "tests/standins"
STANDIN_ACL = STANDINS / "acl"

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--shared-home", help="Keep the long builds of tests/android in this folder.")
    parser.addoption("--kills", type=int, default=6, help="Rounds of SIGKILL in tests/faults.")
    parser.addoption("--steps", type=int, default=24, help="Random steps in tests/faults.")
    parser.addoption("--graphs", type=int, default=30, help="Include graphs in tests/compile.")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has its own home, and sees no NDK or setting of this machine."""
    for name in list(os.environ):
        if (
            name.startswith(("NDKILN_", "ANDROID_", "ADB_", "HEXAGON_", "GITHUB_", "CCACHE_"))
            and name != "NDKILN_DEBIAN_MIRROR"
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("NDKILN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CCACHE_DISABLE", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    return Home(tmp_path / "home")


@pytest.fixture
def run(home):
    return Run(home, jobs=2)


@pytest.fixture
def build(run):
    """Run a plan, and return its outcomes by name."""

    def build(*goals):
        outcomes = forecast(run, goals)
        execute(run, outcomes)
        return {outcome.step.name: outcome for outcome in outcomes}

    return build


@pytest.fixture
def context(run):
    step = Step("test", None, {})
    run.store.prepare(step)
    return Context(run, step)


@pytest.fixture
def server(tmp_path):
    (tmp_path / "served").mkdir()
    with serving(tmp_path / "served") as server:
        yield server


@pytest.fixture
def pins(tmp_path, monkeypatch):
    """Write the user's pins file."""

    def write(text):
        path = tmp_path / "pins.toml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        monkeypatch.setenv("NDKILN_VERSIONS", str(path))
        return path

    return write


@pytest.fixture(scope="session")
def ndk(tmp_path_factory):
    return make_ndk(tmp_path_factory.mktemp("ndk") / "android-ndk-r25")


@pytest.fixture
def r28(ndk, tmp_path):
    """An NDK whose runtime suits 16 KB pages."""
    root = shutil.copytree(ndk, tmp_path / "r28", symlinks=True)
    (root / "source.properties").write_text("Pkg.Revision = 28.2.13676358\n")
    folder = root / LLVM / "sysroot/usr/lib"
    for abi in ANDROID.values():
        runtime = folder / abi.folder / "libc++_shared.so"
        link(runtime, f"{abi.triple}21", folder / "note.S", "-Wl,-z,max-page-size=16384")
    return root


@pytest.fixture(scope="session")
def r16(tmp_path_factory):
    return make_r16(tmp_path_factory.mktemp("ndk") / "android-ndk-r16b")


@pytest.fixture(scope="session")
def obtain(shared_home):
    """The folder of a step's result, which all tests share."""

    def obtain(step):
        run = Run(shared_home, jobs=2)
        execute(run, outcomes := forecast(run, [step]))
        assert not outcomes[-1].error
        return run.store.result(step)

    return obtain


@pytest.fixture(scope="session")
def published(obtain):
    """Get a folder with files from Maven Central."""
    return lambda *coordinates: obtain(artifacts(coordinates))


@pytest.fixture
def with_ccache(obtain, tmp_path, monkeypatch):
    """Puts Debian's ccache on PATH."""
    root = obtain(servers)
    libraries = next(root.glob("usr/lib/*-linux-gnu"))
    write_script(
        tmp_path / "bin/ccache", f'LD_LIBRARY_PATH={libraries} exec {root}/usr/bin/ccache "$@"'
    )
    (tmp_path / "bin/clang-14").symlink_to("ccache")  # As in /usr/lib/ccache.
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "ccache"))
    monkeypatch.delenv("CCACHE_DISABLE")


@pytest.fixture
def acl_tree(tmp_path):
    return shutil.copytree(STANDIN_ACL, tmp_path / "my-acl")


@pytest.fixture
def upstream(server, pins, ndk):
    """A default profile of only an NDK and an ACL, with stand-ins for both on the server."""
    zip_tree(ndk, server.folder / "ndk.zip")
    with tarfile.open(server.folder / "acl.tar.gz", "w:gz") as archive:
        archive.add(STANDIN_ACL, "ComputeLibrary-24.02")
    pins(f"""
        default = "served"
        profiles.served = {{ ndk = "r25", acl = "24.02" }}
        [sources.ndk.r25]
        revision = "{REVISION}"
        url = "{server.url}/ndk.zip"
        sha256 = "{file_digest(server.folder / "ndk.zip")}"
        [sources.acl."24.02"]
        url = "{server.url}/acl.tar.gz"
        sha256 = "{file_digest(server.folder / "acl.tar.gz")}"
    """)
    return server


@pytest.fixture
def standins(invoke, pins, tmp_path):
    """Run a task with a stand-in for each source of the default profiles."""
    tables, known = [], shipped_pins()
    pinned = {pin for p in (known.default, known.default_aar) for pin in known.profile(p).items()}
    for name, version in (pin for pin in pinned if pin[0] not in ("ndk", "cmake")):
        folder = STANDINS / name if (STANDINS / name).exists() else STANDINS / "dependency"
        with tarfile.open(archive := tmp_path / f"{name}-{version}.tar", "w") as file:
            file.add(folder, name)
        tables += [f'[sources.{name}."{version}"]', f'url = "{archive.as_uri()}"']
        tables.append(f'sha256 = "{file_digest(archive)}"')
    pins("\n".join(tables))
    return lambda task, *flags, **keywords: invoke(task, "--json", "--offline", *flags, **keywords)


@pytest.fixture
def chain(standins, ndk):
    """The same with the stand-in NDK."""
    return lambda task, *flags, **keywords: standins(task, "--ndk", ndk, *flags, **keywords)


@pytest.fixture
def sdk3(ndk, tmp_path):
    return make_sdk3(tmp_path / "user/Qualcomm/Hexagon_SDK/3.4.3", ndk)


@pytest.fixture
def sdk4(ndk, tmp_path):
    return make_sdk4(tmp_path / "user/Qualcomm/Hexagon_SDK/4.5.0.3", ndk)


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory, worker_id, pytestconfig):
    """One home for all workers, for what takes long to get."""
    if kept := pytestconfig.getoption("--shared-home"):
        return Home(pytestconfig.invocation_params.dir / kept / "shared")
    base = tmp_path_factory.getbasetemp()
    return Home((base if worker_id == "master" else base.parent) / "shared")


def contents(folder):
    return UserTree(folder, Home(Path("none").absolute()), ()).files


@dataclass
class Call:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def statuses(self):
        return {step["name"]: step["status"] for step in self.json["steps"]}

    def step(self, name):
        [step] = (step for step in self.json["steps"] if step["name"] == name)
        return step


def invoke_argv(*arguments, root=ROOT):
    return [sys.executable, "-m", "invoke", "-r", str(root), *map(str, arguments)]


@pytest.fixture
def invoke():
    def invoke(*arguments, code=0, typed="", root=ROOT):
        argv = invoke_argv(*arguments, root=root)
        done = subprocess.run(argv, capture_output=True, text=True, input=typed)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stderr
        return Call(done.returncode, done.stdout, done.stderr)

    return invoke
