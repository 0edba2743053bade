"""The jars of JOCL and its bindings, from upstream's Maven builds."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..builders import maven
from ..builders.install import copy, install_licences
from ..engine.context import Context
from ..engine.files import digest
from ..engine.step import WORK, Step
from ..toolchains.java import jdk
from ..toolchains.needs import POCL, require
from .flags import flag
from .jar_install import ATTACHED, installation
from .jar_natives import check_natives, project_with
from .jocl import BLAS, BLAST, JOCL, jocl_abis, native
from .jocl_layout import NATIVES
from .jocl_names import release
from .native import logic
from .request import Request

ARTIFACTS = {"jocl": "jocl", "joclblast": "jocl-blast", "joclblas": "jocl-blas"}


@dataclass(frozen=True)
class JarOptions:
    blast: bool = flag(False, "Also JOCLBlast's jars.")
    blas: bool = flag(False, "Also JOCLBLAS's jars.")
    tests: bool = flag(True, "Run upstream's tests if `host` is among the ABIs.")
    install: bool = flag(False, "Put the jars into your Maven repository.")


def plan(request: Request, options: JarOptions) -> list[Step]:
    """Build JOCL's jars of classes, sources and javadoc, with the natives of the chosen ABIs."""
    # On an arm64 machine, `host` and linux-aarch64 give the same file.
    abis = {
        abi.triple: abi for abi in sorted(jocl_abis(request), key=lambda a: a.name, reverse=True)
    }
    natives = {
        binding.loader.project.lower(): [native(request, binding, abi) for abi in abis.values()]
        for binding, wanted in ((JOCL, True), (BLAST, options.blast), (BLAS, options.blas))
        if wanted
    }
    built = jars(request, "jocl-jar", natives, options.tests, ATTACHED)
    return [built, installation(request, built)] if options.install else [built]


def classes(request: Request) -> Step:
    """JOCL's classes alone."""
    return jars(request, "jocl-classes", {"jocl": []}, False, ())


def jars(
    request: Request,
    name: str,
    natives: Mapping[str, Sequence[Step]],
    tests: bool,
    attached: Sequence[str],
) -> Step:
    """`natives` are by project, with JOCL's first."""
    sources, java = [*map(request.step, natives)], jdk()
    plugins = {name: v for name, v in request.pins.maven.items() if name.endswith("-plugin")}
    libraries = [step for steps in natives.values() for step in steps]
    tested = [f"{step.folder}/lib" for step in libraries if tests and step.abi == "host"]
    # Without this the loader would take a library from the temporary folder, however old.
    env = {"LD_LIBRARY_PATH": os.pathsep.join(tested), "POCL_CACHE_DIR": WORK} if tested else {}
    skipped = [] if attached else ["-Dmaven.source.skip", "-Dmaven.javadoc.skip"]
    arguments = ["package", *([] if tested else ["-DskipTests"]), *skipped]
    command = maven.maven(java, arguments, {"MAVEN_SKIP_RC": "1", **env})
    endings = [".jar", *(f"-{kind}.jar" for kind in attached)]

    def build(context: Context) -> None:
        require("Running JOCL's tests (--no-tests skips them)", [POCL] if tested else [])
        poms: list[maven.Pom] = []
        for source, steps in zip(sources, natives.values(), strict=True):
            poms.append(pom := maven.Pom(project_with(context, source, steps) / "pom.xml"))
            pom.modernise(plugins)
            pom.depend_on(poms[0])  # JOCLBlast's JOCL lacks arm64; JOCLBLAS's is unpublished.
            pom.save()
        maven.package(context, command, poms)
        for pom in poms:
            stem, project = f"{pom.artifact}-{pom.version}", pom.path.parent
            check_natives(project / f"target/{stem}.jar", project / NATIVES)
            for ending in endings:
                copy(project / f"target/{stem}{ending}", context.out / f"{stem}{ending}")
            copy(pom.path, context.out / f"{stem}.pom")
            install_licences(context, project, project.name)

    stems = (f"{ARTIFACTS[project]}-{release(request, project) or '*'}" for project in natives)
    outputs = tuple(stem + ending for stem in stems for ending in endings)
    inputs = {"recipe": logic(__file__), "plugins": digest(plugins)}
    return Step(name, None, inputs, build, (java, *sources, *libraries), (command,), outputs)
