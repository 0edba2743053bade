"""Puts built jars into the user's Maven repository."""

from pathlib import Path

from ..builders import maven
from ..engine.context import Context
from ..engine.step import Step
from ..toolchains.java import jdk
from .request import Request

INSTALL = "maven-install"
ATTACHED = ("sources", "javadoc")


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
