"""What an Arm NN build delivers, and where it goes."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..builders.graph import Graph
from ..builders.install import install_binaries, install_tree
from ..checks.names import FIXTURES
from ..engine.context import Context
from ..engine.step import Step
from ..toolchains.toolchain import Toolchain
from .armnn_options import ArmnnOptions


@dataclass(frozen=True)
class Library:
    target: str
    """Its path in the build folder."""
    package_name: str
    headers: tuple[str, ...] = ()
    """Folders that become include/<package_name>/."""


# By the flag that asks for each.
LIBRARIES = {
    "": Library("libarmnn.so", "Armnn"),
    "parser": Library("libarmnnTfLiteParser.so", "TfLiteParser"),
    "serializer": Library("libarmnnSerializer.so", "Serializer"),
    "delegate": Library("delegate/libarmnnDelegate.so", "Delegate", ("classic", "common")),
    "opaque_delegate": Library(
        "delegate/libarmnnOpaqueDelegate.so", "OpaqueDelegate", ("opaque", "common")
    ),
    "jni": Library("delegate/armnnDelegateJNI/libarmnn_delegate_jni.so", "DelegateJni"),
}
# UnitTests looks for these beside itself.
FIXTURE_PATTERNS = (
    "src/backends/backendsCommon/test/test*",
    "src/backends/backendsCommon/test/backendsTestPath*",
    "src/backends/dynamic/reference/*.so",
)
PACKAGE_HEAD = """\
get_filename_component(_armnn_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(ARMNN_LIBRARIES Armnn::Armnn)
if(TARGET Armnn::Armnn)
  return()
endif()
"""
PACKAGE_TARGET = """\
add_library(Armnn::{name} SHARED IMPORTED)
set_target_properties(Armnn::{name} PROPERTIES
  IMPORTED_LOCATION "${{_armnn_root}}/lib/{file}"
  IMPORTED_SONAME "{file}"
  INTERFACE_INCLUDE_DIRECTORIES "${{_armnn_root}}/include{headers}"
  INTERFACE_COMPILE_FEATURES cxx_std_17
  INTERFACE_LINK_LIBRARIES "{needs}")
"""


def libraries(options: ArmnnOptions) -> list[Library]:
    return [library for name, library in LIBRARIES.items() if not name or getattr(options, name)]


def products(options: ArmnnOptions) -> dict[str, str]:
    """Each output, with the target that gives it."""
    programs = {
        "tests/ExecuteNetwork": options.tools,
        "UnitTests": options.tests,
        "GatordMock": options.tests,
        "delegate/DelegateUnitTests": options.tests and options.delegate,
        "delegate/OpaqueDelegateUnitTests": options.tests and options.opaque_delegate,
    }
    return {
        **{f"lib/{Path(library.target).name}": library.target for library in libraries(options)},
        **{f"bin/{Path(target).name}": target for target, wanted in programs.items() if wanted},
    }


def install(
    options: ArmnnOptions,
    toolchain: Toolchain,
    source: Step,
    uses: Sequence[Step],
    context: Context,
    graph: Graph,
) -> None:
    tree, include = Path(context.place(source.folder)), context.out / "include"
    fixtures = [path for pattern in FIXTURE_PATTERNS for path in context.work.glob(pattern)]
    links = (
        link
        for link in graph.links
        if not link.is_archive
        and not any((context.work / link.target).is_relative_to(path) for path in fixtures)
    )
    install_binaries(context, links, toolchain)
    install_tree(tree / "include", include)
    for part in ("common", "client"):
        install_tree(tree / "profiling" / part / "include", include / part / "include")
    package = [PACKAGE_HEAD]
    for library in libraries(options):
        name = library.package_name
        for part in library.headers:
            install_tree(tree / "delegate" / part / "include", include / name)
        headers, needs = f"/{name}" * bool(library.headers), "Armnn::Armnn" * (name != "Armnn")
        file = Path(library.target).name
        package.append(PACKAGE_TARGET.format(name=name, file=file, headers=headers, needs=needs))
    (config := context.out / "lib/cmake/Armnn/ArmnnConfig.cmake").parent.mkdir(parents=True)
    config.write_text("\n".join(package))
    for step in uses:  # They are linked in, so their licences go with the result.
        if (licences := Path(context.place(step.folder), "share/licenses")).is_dir():
            install_tree(licences, context.out / "share/licenses", suffixes=None)
    if options.tests:
        _install_fixtures(context, fixtures)


def _install_fixtures(context: Context, fixtures: Sequence[Path]) -> None:
    """With their empty folders, link chains and dangling link."""
    for path in fixtures:
        target = context.out / "bin" / path.relative_to(context.work)
        target.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            shutil.copytree(path, target, symlinks=True)
        else:
            shutil.copy(path, target)
    (context.out / "bin/src" / FIXTURES).write_text("Arm NN's tests need these broken files.\n")
