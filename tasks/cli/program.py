"""All tasks, for Invoke and for the installed `ndkiln` program."""

from invoke.collection import Collection
from invoke.program import Program

from . import build, cache, device_hexagon, device_tvm, fetch, matrix, package, pins
from .device_model import run_model
from .device_tests import test_armnn
from .devices import list_devices
from .doctor import doctor
from .flags import task
from .verify import verify
from .workflows import generate

namespace = Collection(
    task("doctor", doctor),
    task("verify", verify, positional=["path"]),
    fetch.namespace,
    build.namespace,
    matrix.namespace,
    cache.namespace,
    pins.namespace,
    Collection("ci", task("generate", generate)),
    Collection(
        "device",
        task("list", list_devices),
        task("test-armnn", test_armnn),
        task("run-model", run_model, positional=["model"]),
        task("install-testsig", device_hexagon.install_testsig),
        task("install-skel", device_hexagon.install_skel),
        task("test-hexagon", device_hexagon.test_hexagon),
        task("push-tvm", device_tvm.push_tvm),
    ),
    Collection(
        "package",
        task("aar", package.package_aar, positional=["name"]),
        task("archive", package.package_archive, positional=["name"]),
        task("sbom", package.package_sbom, positional=["name"]),
        task("mace", package.package_mace, positional=["dir"]),
    ),
)


def main() -> None:
    from importlib.metadata import version

    Program(
        name="ndkiln", binary_names=["ndkiln"], namespace=namespace, version=version("ndkiln")
    ).run()
