"""The `device` tasks."""

from invoke.collection import Collection

from . import device_hexagon, device_tvm
from .device_model import run_model
from .device_tests import test_armnn
from .devices import list_devices
from .flags import task

namespace = Collection(
    "device",
    task("list", list_devices),
    task("test-armnn", test_armnn),
    task("run-model", run_model, positional=["model"]),
    task("install-testsig", device_hexagon.install_testsig),
    task("install-skel", device_hexagon.install_skel),
    task("test-hexagon", device_hexagon.test_hexagon),
    task("push-tvm", device_tvm.push_tvm),
)
