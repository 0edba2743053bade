"""JOCL's and JOCLBlast's jars, from upstream's Maven builds."""

import os
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..builders import maven
from ..builders.copies import make_copy
from ..builders.install import copy, install_licences, install_tree
from ..engine.context import Context
from ..engine.errors import Failed
from ..engine.files import digest, remove, walk
from ..engine.step import WORK, Step
from ..toolchains.java import jdk
from ..toolchains.needs import POCL, require
from .jocl import BLAST, JOCL, NATIVES, jocl_abis, native
from .jocl_names import release
from .native import logic
from .request import Request, flag

ARTIFACTS = {"jocl": "jocl", "joclblast": "jocl-blast"}
INSTALL = "maven-install"
ATTACHED = ("sources", "javadoc")


@dataclass(frozen=True)
class JarOptions:
    blast: bool = flag(False, "Also JOCLBlast's jars.")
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
        for binding in ([JOCL, BLAST] if options.blast else [JOCL])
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
            poms.append(pom := maven.Pom(_project(context, source, steps) / "pom.xml"))
            pom.modernise(plugins)
            pom.depend_on(poms[0])  # The JOCL that JOCLBlast names does not know arm64.
            pom.save()
        maven.package(context, command, poms)
        for pom in poms:
            stem, project = f"{pom.artifact}-{pom.version}", pom.path.parent
            _check_natives(project / f"target/{stem}.jar", project / NATIVES)
            for ending in endings:
                copy(project / f"target/{stem}{ending}", context.out / f"{stem}{ending}")
            copy(pom.path, context.out / f"{stem}.pom")
            install_licences(context, project, project.name)

    stems = (f"{ARTIFACTS[project]}-{release(request, project) or '*'}" for project in natives)
    outputs = tuple(stem + ending for stem in stems for ending in endings)
    inputs = {"recipe": logic(__file__), "plugins": digest(plugins)}
    return Step(name, None, inputs, build, (java, *sources, *libraries), (command,), outputs)


def _project(context: Context, source: Step, natives: Sequence[Step]) -> Path:
    """A copy with these natives, and none that an earlier build left in the user's tree."""
    project = make_copy(context, source)
    for name in (NATIVES, "target"):
        remove(project / name)
    (project / NATIVES).mkdir()
    for step in natives:
        result = Path(context.place(step.folder))
        install_tree(result / NATIVES, project / NATIVES, suffixes=None)
        licences = project / "target/classes/META-INF/licenses"
        install_tree(result / "share/licenses", licences, suffixes=None)
    return project


def _check_natives(jar: Path, natives: Path) -> None:
    with zipfile.ZipFile(jar) as archive:
        packed = {n for n in archive.namelist() if n.startswith("lib/") and not n.endswith("/")}
    wanted = {name for name, _ in walk(natives, "lib/")}
    faults = [f"lacks {name}" for name in sorted(wanted - packed)]
    faults += [f"has {name}, which was not asked for" for name in sorted(packed - wanted)]
    if faults:
        raise Failed(f"{jar.name} {'; '.join(faults)}. Check what its pom copies to lib/.")


def installation(request: Request, built: Step) -> Step:
    """It runs every time, with the user's own Maven settings."""
    java, version = jdk(), request.pins.maven["maven-install-plugin"]
    goal = f"org.apache.maven.plugins:maven-install-plugin:{version}:install-file"

    def install(context: Context) -> None:
        for pom in sorted(Path(context.place(built.folder)).glob("*.pom")):
            stem = str(pom).removesuffix(".pom")
            files = [f"-DpomFile={pom}", f"-Dfile={stem}.jar"]
            files += [f"-D{kind}={stem}-{kind}.jar" for kind in ATTACHED]
            maven.run(context, maven.maven(java, [goal, *files], {}))

    shown = request.out_folder / built.name
    return Step(INSTALL, None, {}, install, (java, built), at=shown)
