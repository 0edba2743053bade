"""The native libraries of JOCL, and of its bindings for CLBlast and clBLAS."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..builders.cmake import CMakeProject, Options
from ..builders.copies import copy_of
from ..builders.graph import Graph
from ..builders.install import install_binaries
from ..engine.context import Context
from ..engine.errors import BadRequest
from ..engine.step import Step
from ..toolchains import r16
from ..toolchains.abis import ABIS, CURRENT, Abi
from ..toolchains.hexagon import numbers
from ..toolchains.java import FOR_JNI, jdk, jni_options
from ..toolchains.needs import OPENGL
from ..toolchains.toolchain import OWN_ROOTS_ONLY
from . import blas
from .cmake import chosen_cmake
from .flags import NoOptions, split_commas
from .jocl_layout import lay_out
from .jocl_names import RENAME, Loader, release
from .native_cmake import cmake_step
from .request import JOCL_API, Request

FIRST_ON_ANDROID = "2.0.5"


@dataclass(frozen=True)
class Binding:
    loader: Loader
    library: Callable[[Request, Abi], Step] | None = None
    """What it binds, if that is not the device's own driver."""
    options: Callable[[str], Options] = lambda _: {}
    """Point it to that library's folder."""


JOCL = Binding(Loader("JOCL", "CL.java"))
BLAST = Binding(
    Loader("JOCLBlast", "blast/CLBlast.java"),
    blas.clblast,
    lambda root: {"CLBLAST_INSTALL_DIR": root, "CLBlast_LIBRARY": f"{root}/lib/libclblast.so"},
)
BLAS = Binding(
    Loader("JOCLBLAS", "blas/CLBLAS.java"),
    blas.clblas,
    lambda root: {
        "CLBLAS_INCLUDE_DIR": f"{root}/include",
        "CLBLAS_LIBRARY": f"{root}/lib/libclBLAS.so",
    },
)


def plan(request: Request, _: NoOptions) -> list[Step]:
    """Build JOCL's native library, under the name that its Java loader looks for."""
    return [native(request, JOCL, abi) for abi in jocl_abis(request)]


def plan_blast(request: Request, _: NoOptions) -> list[Step]:
    """Build JOCLBlast's native library, with CLBlast bundled."""
    return [native(request, BLAST, abi) for abi in request.abis(CURRENT, "JOCLBlast")]


def plan_blas(request: Request, _: NoOptions) -> list[Step]:
    """Build JOCLBLAS's native library, with clBLAS bundled."""
    return [native(request, BLAS, abi) for abi in request.abis(CURRENT, "JOCLBLAS")]


def jocl_abis(request: Request) -> list[Abi]:
    """`all` is what the NDK has. For another that is named, the toolchain says what to do."""
    named = split_commas(name.lower() for name in request.abi)
    has_all = request.chosen_ndk.major == r16.MAJOR
    return request.abis(
        [a for a in ABIS.values() if has_all or a in CURRENT or a.name in named], "JOCL"
    )


def native(request: Request, binding: Binding, abi: Abi) -> Step:
    loader, name = binding.loader, binding.loader.project.lower()
    _check_version(binding, abi, release(request, name))
    toolchain = request.toolchain(abi, JOCL_API, alone=not binding.library)
    source, common = request.step(name), request.step("joclcommon")
    bound = [binding.library(request, abi)] if binding.library else []
    java = [] if abi.android else [jdk(*FOR_JNI)]
    options: Options = {
        **OWN_ROOTS_ONLY,
        "JOCL_PLATFORM": "-".join(abi.jocl_platform),
        "CMAKE_SKIP_RPATH": True,  # Java loads it from a folder that others can write to.
        **(_desktop(java[0]) if java else {}),
        **(binding.options(bound[0].folder) if bound else {}),
    }

    def prepare(context: Context) -> None:
        _check_version(binding, abi, loader.version_in(Path(context.place(source.folder))))
        if not (sibling := context.work / "sources/JOCLCommon").exists():
            sibling.symlink_to(Path(copy_of(common)).name)

    def install(context: Context, graph: Graph) -> None:
        install_binaries(context, (link for link in graph.links if not link.is_archive), toolchain)
        lay_out(context, abi, [Path(context.place(step.folder)) for step in bound])

    project = CMakeProject(
        toolchain,
        chosen_cmake(request),
        copy_of(source),
        options,
        [f"lib{loader.project}_*.so"],
        [source, common],
        bound,
        tools=java,
        programs=[OPENGL] if java else [],
        prepare=prepare,
        script=RENAME,
    )
    file = loader.file_name(abi, request)
    return cmake_step(name, __file__, request, project, install, [f"lib/{file}"])


def _desktop(java: Step) -> Options:
    """Upstream demands OpenGL but does not link it, so this machine's headers do for any target."""
    return {
        **jni_options(java),
        "OPENGL_gl_LIBRARY": "unused",
        "OPENGL_INCLUDE_DIR": "/usr/include",
    }


def _check_version(binding: Binding, abi: Abi, version: str | None) -> None:
    if binding is JOCL and abi.android and version and numbers(version) < numbers(FIRST_ON_ANDROID):
        raise BadRequest(
            f"JOCL {version} does not compile for Android. Use {FIRST_ON_ANDROID} or later."
        )
