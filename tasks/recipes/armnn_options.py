"""Arm NN's flags."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ..engine.errors import BadRequest
from ..toolchains.abis import Abi
from .acl_options import AclOptions
from .flags import flag, key_values, refuse

BACKEND_PATH = "/data/local/tmp/ndkiln/dynamic/sample"
# The flags that are one CMake switch each.
SWITCHES = {
    "ref": "ARMNNREF",
    "neon": "ARMCOMPUTENEON",
    "opencl": "ARMCOMPUTECL",
    "parser": "BUILD_TF_LITE_PARSER",
    "delegate": "BUILD_CLASSIC_DELEGATE",
    "opaque_delegate": "BUILD_OPAQUE_DELEGATE",
    "serializer": "BUILD_ARMNN_SERIALIZER",
    "tests": "BUILD_UNIT_TESTS",
    "tools": "BUILD_TESTS",
    "jni": "BUILD_DELEGATE_JNI_INTERFACE",
    "sample_backend": "SAMPLE_DYNAMIC_BACKEND",
}


@dataclass(frozen=True)
class ArmnnOptions:
    ref: bool = flag(True, "The reference backend, CpuRef.")
    neon: bool = flag(True, "The CpuAcc backend. x86 never has it.")
    opencl: bool = flag(True, "The GpuAcc backend.")
    parser: bool = flag(False, "The TFLite parser.")
    delegate: bool = flag(False, "The classic TFLite delegate.")
    opaque_delegate: bool = flag(False, "The opaque TFLite delegate.")
    serializer: bool = flag(False, "The serializer and deserializer.")
    tests: bool = flag(False, "UnitTests and the delegates' tests, with their fixtures.")
    tools: bool = flag(False, "ExecuteNetwork.")
    jni: bool = flag(False, "The classic delegate's Java binding.")
    sample_backend: bool = flag(False, "Load dynamic backends, and test the sample one.")
    backend_path: str = flag(BACKEND_PATH, "The device folder of the sample backend.")
    arch: str | None = flag(None, "ACL's arch, such as armv8.2-a.")
    multi_isa: bool = flag(False, "Add ACL's FP16, SVE and SVE2 kernels, chosen at run time.")
    option: Sequence[str] = flag((), "KEY=VALUE: any other CMake option of Arm NN.")

    @cached_property
    def extra(self) -> dict[str, str]:
        extra = key_values(self.option, "--option", "KEY=VALUE")
        for name, switch in SWITCHES.items():
            if switch in extra:
                prefix = "--no-" if getattr(type(self), name) else "--"
                raise BadRequest(
                    f"--option cannot set {switch}. Use {prefix}{name.replace('_', '-')}."
                )
        return extra

    @property
    def any_delegate(self) -> bool:
        return self.delegate or self.opaque_delegate

    def has_neon(self, abi: Abi) -> bool:
        return self.neon and "x86" not in abi.cpu

    def acl(self, abi: Abi) -> AclOptions | None:
        if not self.has_neon(abi) and not self.opencl:
            return None
        return AclOptions(self.arch, self.neon, self.opencl, multi_isa=self.multi_isa)

    def check(self, abi: Abi) -> None:
        path = self.backend_path
        conflicts = {
            "There would be no backend (x86 has no Neon).": not (self.ref or self.acl(abi)),
            "--arch and --multi-isa need CpuAcc or GpuAcc.": (
                bool(self.arch or self.multi_isa) and not self.acl(abi)
            ),
            "--tools needs a way to read models: --parser, --serializer or a delegate.": (
                self.tools and not (self.parser or self.serializer or self.any_delegate)
            ),
            "--jni needs --delegate, and an Android ABI or `host`.": (
                self.jni and not (self.delegate and (abi.android or abi.name == "host"))
            ),
            "A delegate's tests need --parser, whose schema they use.": (
                self.tests and self.any_delegate and not self.parser
            ),
            "--backend-path must be absolute, and may hold only letters, digits and / . _ -": not (
                PurePosixPath(path).is_absolute() and all(c.isalnum() or c in "/._-" for c in path)
            ),
        }
        refuse(conflicts)
