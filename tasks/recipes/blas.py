"""CLBlast and clBLAS, two BLAS libraries for OpenCL."""

import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ..builders.cmake import RELEASE_FLAGS, CMakeProject, Options
from ..builders.copies import copy_of
from ..builders.graph import Graph
from ..builders.install import copy, install_binaries, install_licences, install_tree
from ..engine.context import Context
from ..engine.files import write_script
from ..engine.step import WORK, Step
from ..toolchains.abis import CURRENT, Abi
from ..toolchains.toolchain import OWN_ROOTS_ONLY
from .blas_stub import STUBS, link_opencl_stub
from .cmake import chosen_cmake
from .flags import NoOptions
from .native_cmake import cmake_step
from .request import JOCL_API, Request


def plan_clblast(request: Request, _: NoOptions) -> list[Step]:
    """Build CLBlast."""
    return [clblast(request, abi) for abi in request.abis(CURRENT, "CLBlast")]


def plan_clblas(request: Request, _: NoOptions) -> list[Step]:
    """Build clBLAS."""
    return [clblas(request, abi) for abi in request.abis(CURRENT, "clBLAS")]


def clblast(request: Request, abi: Abi) -> Step:
    options = dict.fromkeys(("TUNERS", "SAMPLES"), False)
    headers = [f"include/clblast{part}.h" for part in ("", "_c", "_half")]
    return _library(request, abi, "clblast", "", options, headers)


def clblas(request: Request, abi: Abi) -> Step:
    options: Options = {
        **dict.fromkeys(("BUILD_TEST", "BUILD_KTEST", "BUILD_CLIENT"), False),
        "CMAKE_DISABLE_FIND_PACKAGE_Boost": True,
        "PYTHON_EXECUTABLE": f"{WORK}/toolchain/python",  # It generates kernels.
        "CMAKE_C_FLAGS_RELEASE": f"{RELEASE_FLAGS} -Wno-implicit-function-declaration",
        "CMAKE_CXX_FLAGS_RELEASE": f"{RELEASE_FLAGS} -Wno-narrowing",
    }

    def prepare(context: Context) -> None:
        write_script(context.work / "toolchain/python", f'exec {shlex.quote(sys.executable)} "$@"')
        if abi.android:  # clBLAS asks for it, but Android has it within the C library.
            (context.work / "stubs/libpthread.a").write_bytes(b"!<arch>\n")

    headers = ["src/clBLAS.h", "src/clBLAS-complex.h", "include/clBLAS.version.h"]
    return _library(request, abi, "clBLAS", "/src", options, headers, prepare)


def _library(
    request: Request,
    abi: Abi,
    name: str,
    folder: str,
    options: Options,
    headers: Sequence[str],
    own_prepare: Callable[[Context], None] = lambda _: None,
) -> Step:
    toolchain = request.toolchain(abi, JOCL_API)
    source, opencl = request.step(name.lower()), request.step("opencl-headers")
    options = {
        **OWN_ROOTS_ONLY,
        "OPENCL_INCLUDE_DIRS": opencl.folder,
        "OPENCL_LIBRARIES": f"{STUBS}/libOpenCL.so",
        "CMAKE_SHARED_LINKER_FLAGS": " ".join([*toolchain.link_flags, "-Lstubs"]),
        "CMAKE_SKIP_RPATH": True,  # Java loads it from a folder that others can write to.
        **options,
    }

    def prepare(context: Context) -> None:
        link_opencl_stub(context, toolchain, Path(context.place(opencl.folder)))
        own_prepare(context)

    def install(context: Context, graph: Graph) -> None:
        install_binaries(context, (link for link in graph.links if link.is_library), toolchain)
        for header in headers:  # Those that are not in the source are generated.
            places = (Path(context.place(root), header) for root in (source.folder, WORK))
            found = next(filter(Path.is_file, places), Path(header))
            copy(found, context.out / "include" / found.name)
        install_tree(Path(context.place(opencl.folder), "CL"), context.out / "include/CL")
        install_licences(context, Path(context.place(opencl.folder)), "opencl-headers")

    cmake, tree = chosen_cmake(request), copy_of(source) + folder
    project = CMakeProject(
        toolchain, cmake, tree, options, [name], [source], tools=[opencl], prepare=prepare
    )
    return cmake_step(name.lower(), __file__, request, project, install, [f"lib/lib{name}.so"])
