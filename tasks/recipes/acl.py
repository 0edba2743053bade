"""Arm Compute Library."""

from dataclasses import replace
from pathlib import Path

from ..builders import scons
from ..builders.cmake_package import Target, write_cmake_package
from ..builders.graph import SECTIONS, Graph
from ..builders.headers import add_missing_includes, install_included
from ..builders.install import install_binaries, install_licences, install_tree
from ..compile.build import NativeBuild
from ..engine.context import Context
from ..engine.step import Step
from ..toolchains.abis import CURRENT, Abi
from .acl_operators import operators_to_build
from .acl_options import AclOptions, is_on, scons_options
from .acl_workarounds import mended
from .mode import choose_mode
from .native import logic, native_step
from .request import ARM_API, Request

HEADER_FOLDERS = {
    "arm_compute": "arm_compute",
    "support": "support",
    "utils": "utils",
    "include": "",
}
_FUNCTIONS = [f'"arm_compute/runtime/{name}.h"' for name in ("IFunction", "IMemoryManager")]
MISSING_INCLUDES = {
    "graph/backends/FusedDepthwiseConvolutionBatchNormalizationFunction.h": _FUNCTIONS,
    "graph/backends/Utils.h": _FUNCTIONS,
    "graph/frontend/Layers.h": ['"arm_compute/graph/Graph.h"'],
    "runtime/IAssetManager.h": ['"arm_compute/runtime/IMemoryManager.h"'],
    "graph/frontend/ILayer.h": ['"arm_compute/graph/Types.h"'],
}
PACKAGE_TARGETS = (
    Target(name="Core", file="libarm_compute.so"),
    Target(name="Graph", file="libarm_compute_graph.so"),
)
# The audit cannot tell by itself that it does not matter when, or how often, these run.
HARMLESS_AT_START = (
    "clRelease",  # The destructors of OpenCL handles, which are null until they are used.
    "9Scheduler17_custom_scheduler",  # These two start empty, and only their destructors do more.
    "9Scheduler11_schedulers",
    "14get_layout_map",  # It gives a constant table.
    "15transforms_fp32",  # Winograd's constant tables, whose entries have virtual destructors.
)


def plan(request: Request, options: AclOptions) -> list[Step]:
    """Build Arm Compute Library: the static and shared library, and the headers."""
    return [acl(request, options, abi) for abi in request.abis(CURRENT, "ACL")]


def acl(request: Request, options: AclOptions, abi: Abi) -> Step:
    toolchain, source = request.toolchain(abi, ARM_API), request.step("acl")
    settings = scons_options(options, toolchain)
    call = scons.scons_command(settings, {**toolchain.env, "CC": "clang", "CXX": "clang++"})
    products = _products(options, settings)

    def configure(context: Context) -> Graph:
        tree = Path(context.place(source.folder))
        asked = options.selection.operators
        operators = operators_to_build(asked, settings, tree)
        completed = {"build_config": replace(options.selection, operators=operators).as_json}
        if added := [name for name in operators if name not in asked]:
            context.notes.append(f"The chosen operators also need {', '.join(added)}.")
        real_call = scons.scons_command(settings | completed, call.env) if added else call
        # Releases before 24.01 have a second, core library that their users link too.
        targets = [*products.values(), "build/libarm_compute_core*"]
        graph = scons.configure(context, source, real_call, targets, options.asked)
        compiles = (replace(c, compiler=(*c.compiler, *SECTIONS)) for c in graph.compiles)
        return replace(graph, compiles=tuple(mended(c, tree, abi) for c in compiles))

    def install(context: Context, graph: Graph) -> None:
        tree = Path(context.place(source.folder))
        install_binaries(context, graph.links, toolchain, strip=not is_on(settings, "debug"))
        include = context.out / "include"
        for folder, name in HEADER_FOLDERS.items():
            install_tree(tree / folder, include / name)
        add_missing_includes(include / "arm_compute", MISSING_INCLUDES)
        # Some include a header of src/, and from 52.5 on one names include/ itself.
        install_included(include.glob("arm_compute/**/*.h"), folder=include, roots=[tree])
        if targets := [t for t in PACKAGE_TARGETS if f"lib/{t.file}" in products]:
            write_cmake_package(
                context, toolchain, package="ArmCompute", targets=targets, standard=14
            )
        if options.opencl and not options.embed_kernels:
            kernels = tree / "src/core/CL/cl_kernels"
            install_tree(kernels, context.out / "share/cl_kernels", (".cl", ".h"))
        install_licences(context, tree, "acl")

    if source.at:
        operators_to_build(options.selection.operators, settings, source.at)
    has_options = bool(options.option)
    mode = choose_mode(request, toolchain, source="acl", needs=[source], has_options=has_options)
    build = NativeBuild(
        toolchain=toolchain,
        configure=configure,
        install=install,
        mode=mode,
        source="acl",
        harmless_at_start=HARMLESS_AT_START,
    )
    inputs = {
        "recipe": logic(__file__),
        "scons": scons.scons_version(),
        "outputs": " ".join(products),
    }
    return native_step("acl", build, inputs, [source], [call], list(products))


def _products(options: AclOptions, settings: dict[str, str]) -> dict[str, str]:
    """Each output, with the pattern of the SCons targets that give it."""
    products = {}
    for name in [
        "arm_compute",
        *(["arm_compute_graph"] if options.graph or options.examples else []),
    ]:
        products[f"lib/lib{name}-static.a"] = f"build/lib{name}-static.a"
        if not is_on(settings, "standalone"):
            products[f"lib/lib{name}.so"] = f"build/lib{name}.so*"
    if options.examples:
        products["bin/*"] = "build/examples/*"
    for kind in ("validation", "benchmark"):
        if is_on(settings, f"{kind}_tests"):
            products[f"bin/arm_compute_{kind}"] = f"build/tests/arm_compute_{kind}"
    return products
