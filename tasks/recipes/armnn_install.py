"""What an Arm NN build delivers, and where it goes."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..builders.cmake_package import Target, write_cmake_package
from ..builders.graph import Graph
from ..builders.headers import add_missing_includes, install_included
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
    """Folders of delegate/ that become include/<package_name>/."""

    @property
    def include_folder(self) -> str:
        return f"include/{self.package_name}" if self.headers else "include"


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
# Public headers include some of these.
PRIVATE_HEADER_FOLDERS = ("src/armnn", "src/armnnUtils", "src/backends", "third-party")
MISSING_INCLUDES = {
    "armnn/IProfiler.hpp": ["<armnn/Optional.hpp>", "<armnn/Types.hpp>"],
    "armnn/IWorkingMemHandle.hpp": ["<armnn/BackendId.hpp>", "<utility>"],
    "armnn/profiling/ArmNNProfiling.hpp": ["<cstdint>", "<string>"],
}
# UnitTests looks for these beside itself.
FIXTURE_PATTERNS = (
    "src/backends/backendsCommon/test/test*",
    "src/backends/backendsCommon/test/backendsTestPath*",
    "src/backends/dynamic/reference/*.so",
)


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
    add_missing_includes(include, MISSING_INCLUDES)
    private = [tree / folder for folder in PRIVATE_HEADER_FOLDERS]
    install_included(include.glob("armnn*/**/*.hpp"), folder=include, roots=private)
    tflite_headers = [Path(context.place(s.folder), "include") for s in uses if s.name == "tflite"]
    for library in (each for each in libraries(options) if each.headers):
        folder = context.out / library.include_folder
        for part in library.headers:
            install_tree(tree / "delegate" / part / "include", folder)
        install_included(folder.glob("*"), folder=folder, roots=tflite_headers, beside=[include])
    targets = [
        Target(name=each.package_name, file=Path(each.target).name, headers=each.include_folder)
        for each in libraries(options)
    ]
    write_cmake_package(context, toolchain, package="Armnn", targets=targets, standard=17)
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
