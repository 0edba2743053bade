"""ACL's flags, and the SCons options that they stand for."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..engine.errors import BadRequest, unknown
from ..toolchains.toolchain import Toolchain
from .acl_operators import Selection, select
from .flags import flag, key_values, refuse

# By CPU. The first is the default, which runs on every device.
ARCHS = {
    "aarch64": (
        *("arm64-v8a", "arm64-v8.2-a", "arm64-v8.2-a-sve", "arm64-v8.2-a-sve2"),
        *("armv8a", "armv8.2-a", "armv8.2-a-sve"),
        *("armv8.6-a", "armv8.6-a-sve", "armv8.6-a-sve2", "armv8.6-a-sve2-sme2"),
    ),
    "arm": ("armv7a",),
    "x86": ("x86_32",),
    "x86_64": ("x86_64",),
}
# SCons options that --option may not set, with what sets each instead.
TAKEN = {
    **{name: f"--{name}".replace("_", "-") for name in ("arch", "multi_isa", "examples")},
    **{name: f"--{name}".replace("_", "-") for name in ("build_config", "high_priority")},
    **{name: f"--no-{name}".replace("_", "-") for name in ("neon", "opencl", "embed_kernels")},
    **dict.fromkeys(["os", "estate", "build"], "--abi"),
    **dict.fromkeys(["toolchain_prefix", "compiler_prefix"], "--ndk and --api"),
    **dict.fromkeys(["build_dir", "install_dir"], "--out"),
    **dict.fromkeys(["validate_examples", "benchmark_examples"], "--examples"),
    "compress_kernels": "--compress-kernels",
    "data_type_support": "--data-types",
    "data_layout_support": "--data-layouts",
    "debug": "--build-type",
}
BUILD_TYPES = ("release", "debug")


@dataclass(frozen=True)
class AclOptions:
    arch: str | None = flag(None, "ACL's arch, such as armv8.2-a. Default: the ABI's baseline.")
    neon: bool = flag(True, "The CPU backend. x86 never has it.")
    opencl: bool = flag(True, "The GPU backend.")
    embed_kernels: bool = flag(True, "Keep the OpenCL kernels in the library, not in share/.")
    compress_kernels: bool = flag(False, "Compress the embedded kernels (Android only).")
    multi_isa: bool = flag(False, "Add FP16, SVE and SVE2 kernels, chosen at run time.")
    build_config: str | None = flag(None, "A JSON file of operators, data_types and data_layouts.")
    operators: Sequence[str] = flag((), "Only these operators, such as Conv2d,Softmax.")
    data_types: Sequence[str] = flag((), "Only these data types, such as fp32,qasymm8.")
    data_layouts: Sequence[str] = flag((), "Only these layouts: nhwc, nchw.")
    high_priority: bool = flag(False, "Only ACL's preset of operators (not in 24.11 and later).")
    graph: bool = flag(False, "Also the graph libraries.")
    examples: bool = flag(False, "Also the example programs, and the graph libraries they use.")
    build_type: str = flag("release", "release or debug.")
    option: Sequence[str] = flag((), "KEY=VALUE: any other option of ACL's SConstruct.")

    @cached_property
    def selection(self) -> Selection:
        return select(self.build_config, self.operators, self.data_types, self.data_layouts)

    @cached_property
    def extra(self) -> dict[str, str]:
        extra = key_values(self.option, "--option", "KEY=VALUE")
        for name in extra.keys() & TAKEN.keys():
            raise BadRequest(f"--option cannot set {name}. Use {TAKEN[name]}.")
        for name, value in extra.items():
            try:
                shlex.split(value)
            except ValueError as error:
                raise BadRequest(f"--option {name} has an open quote or escape: {value}") from error
        return extra

    @cached_property
    def switches(self) -> dict[str, str]:
        """The options that are passed only when asked for, since not every release has them."""
        on = [n for n in ("compress_kernels", "multi_isa", "high_priority") if getattr(self, n)]
        switches = dict.fromkeys(on, "1")
        chosen = self.selection
        if chosen.operators:
            switches["build_config"] = chosen.as_json
        else:
            lists = {
                "data_type_support": chosen.data_types,
                "data_layout_support": chosen.data_layouts,
            }
            switches |= {name: ",".join(only) for name, only in lists.items() if only != ["all"]}
        return switches

    @property
    def asked(self) -> list[str]:
        return [*self.switches, *self.extra, *(["arch"] if self.arch else [])]


def is_on(settings: Mapping[str, str], name: str, default: str = "0") -> bool:
    return settings.get(name, default).lower() in ("1", "y", "yes", "t", "true", "on", "all")


def scons_options(options: AclOptions, toolchain: Toolchain) -> dict[str, str]:
    abi = toolchain.abi
    arch = (options.arch or ARCHS[abi.cpu][0]).lower()
    if arch not in ARCHS[abi.cpu]:
        raise unknown(f"--arch for {abi.name}:", arch, ARCHS[abi.cpu])
    if options.build_type.lower() not in BUILD_TYPES:
        raise unknown("--build-type", options.build_type, BUILD_TYPES)
    switches = {
        "neon": options.neon and "x86" not in arch,
        "opencl": options.opencl,
        "embed_kernels": options.opencl and options.embed_kernels,
        "examples": options.examples,
        "debug": options.build_type.lower() == "debug",
        "Werror": False,  # Each new clang finds something new to warn of.
        "benchmark_tests": False,
        "validation_tests": False,
    }
    settings = {
        "arch": arch,
        **({"estate": "32"} if abi.cpu == "x86" else {}),
        "os": "android" if abi.android else "linux",
        "toolchain_prefix": "llvm-",
        "compiler_prefix": toolchain.prefix,
        **{name: str(int(value)) for name, value in switches.items()},
        **options.switches,
        **options.extra,
    }
    flags = {
        "extra_cxx_flags": ("-fPIC", *toolchain.compile_flags),
        "extra_link_flags": toolchain.link_flags,
    }
    for name, ours in flags.items():
        settings[name] = " ".join([*ours, options.extra.get(name, "")]).strip()
    _refuse_conflicts(options, settings)
    return settings


def _refuse_conflicts(options: AclOptions, settings: Mapping[str, str]) -> None:
    """What ACL would reject, ignore or crash on."""
    neon, opencl, android = is_on(settings, "neon"), options.opencl, settings["os"] == "android"
    chosen = options.selection
    tests = is_on(settings, "validation_tests") or is_on(settings, "benchmark_tests")
    some_operators = bool(chosen.operators) or options.high_priority
    exceptions = is_on(settings, "exceptions", "1")
    conflicts = {
        "There would be no backend. Drop --no-opencl or --no-neon (x86 has no Neon).": (
            not neon and not opencl
        ),
        "--multi-isa needs a 64-bit Arm ABI and the Neon backend.": (
            options.multi_isa and not (neon and "v8" in settings["arch"])
        ),
        "--multi-isa needs fp16 among the data types.": (
            options.multi_isa and {"fp16", "all"}.isdisjoint(chosen.data_types)
        ),
        "--compress-kernels needs an Android ABI and embedded OpenCL kernels.": (
            options.compress_kernels and not (android and is_on(settings, "embed_kernels"))
        ),
        "--high-priority chooses the operators, data types and layouts itself. Drop the others.": (
            options.high_priority and chosen != select(None, (), (), ())
        ),
        "--graph, --examples and ACL's tests need every operator.": (
            some_operators and (options.graph or options.examples or tests)
        ),
        "exceptions=0 and standalone=1 need --no-opencl.": (
            opencl and (not exceptions or is_on(settings, "standalone"))
        ),
        "--examples and ACL's tests need exceptions.": (
            not exceptions and (options.examples or tests)
        ),
        "A sanitizer needs a runtime that ndkiln does not ship for Android.": (
            android and any(is_on(settings, name) for name in settings if "sanitizer" in name)
        ),
        "set_soname=1 gives versioned names, which Android does not install from an APK.": (
            android and is_on(settings, "set_soname")
        ),
    }
    refuse(conflicts)
