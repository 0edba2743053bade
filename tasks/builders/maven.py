"""Runs Maven on a project's own pom, changed so that it works on today's JDKs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ..engine.context import CommandFailed, Context
from ..engine.errors import Failed, Missing
from ..engine.step import WORK, Command, Step
from ..toolchains.needs import MAVEN, require

NAMESPACE = "http://maven.apache.org/POM/4.0.0"
# They sign and upload. One needs a key, and the other is downloaded for every build.
PUBLISHERS = ("maven-gpg-plugin", "central-publishing-maven-plugin")
PROPERTIES = {
    "project.build.sourceEncoding": "UTF-8",
    "project.build.outputTimestamp": "1980-02-01T00:00:00Z",  # Makes the jars reproducible.
    "maven.compiler.release": "8",  # The oldest that JDK 21 has, and what Android takes.
    "doclint": "none",
}
UTF_8 = "C.UTF-8"
"""Under the locale C, Java cannot open a path with an accent."""
REPLACED = ("source", "target", "additionalparam", "forkMode", "argLine")
UNREACHABLE = ("could not be resolved", "Could not resolve", "Non-resolvable")
REACTOR = f"""<project xmlns="{NAMESPACE}"><modelVersion>4.0.0</modelVersion>
<groupId>ndkiln</groupId><artifactId>all</artifactId><version>0</version>
<packaging>pom</packaging><modules>{{modules}}</modules></project>
"""


class Pom:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._root = ElementTree.parse(path).getroot()
        except (FileNotFoundError, ElementTree.ParseError) as error:
            raise Failed(f"Cannot read the pom {path}: {error}") from error
        for element in self._root.iter():
            element.tag = element.tag.rpartition("}")[2]
        self.artifact, self.version = map(self._root.findtext, ("artifactId", "version"))

    def modernise(self, plugins: Mapping[str, str]) -> None:
        """Literal values in a pom cannot be overridden from the command line."""
        for parent in list(self._root.iter()):
            for child in list(parent):
                replaced = parent.tag == "configuration" and child.tag in REPLACED
                if replaced or child.findtext("artifactId") in PUBLISHERS:
                    parent.remove(child)
        listed = _child(_child(self._root, "build"), "plugins")
        for name, version in plugins.items():
            if (plugin := listed.find(f"plugin[artifactId='{name}']")) is None:
                _child(plugin := ElementTree.SubElement(listed, "plugin"), "artifactId").text = name
            _child(plugin, "version").text = version
        for name, value in PROPERTIES.items():
            _child(_child(self._root, "properties"), name).text = value

    def depend_on(self, other: Pom) -> None:
        for found in self._root.iterfind(f"dependencies/dependency[artifactId='{other.artifact}']"):
            _child(found, "version").text = other.version

    def save(self) -> None:
        self._root.attrib = {"xmlns": NAMESPACE}
        ElementTree.indent(self._root)
        ElementTree.ElementTree(self._root).write(self.path, "UTF-8")


def _child(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return ElementTree.SubElement(parent, tag) if found is None else found


def maven(java: Step, arguments: Sequence[str], env: Mapping[str, str]) -> Command:
    argv = ("mvn", "--batch-mode", "--no-transfer-progress", "--strict-checksums", *arguments)
    return Command(argv, WORK, {"JAVA_HOME": java.folder, "LC_ALL": UTF_8, **env})


def package(context: Context, command: Command, poms: Sequence[Pom]) -> None:
    """Build the projects together."""
    folders = (pom.path.parent.relative_to(context.work) for pom in poms)
    modules = "".join(f"<module>{folder}</module>" for folder in folders)
    (context.work / "pom.xml").write_text(REACTOR.format(modules=modules))
    run_privately(context, command)


def run_privately(context: Context, command: Command) -> None:
    """With a repository of ndkiln's own, so that the user's stays as it is."""
    (context.work / ".mvn").mkdir(exist_ok=True)
    (context.work / ".mvn/jvm.config").write_text("-XX:TieredStopAtLevel=1\n")
    context.shared.store.claim(folder := context.shared.home.downloads / "maven")
    repository = f"-Dmaven.repo.local={folder}"
    with context.shared.lock("Maven's repository"), context.shared.budget:
        run(context, replace(command, argv=(*command.argv, repository)))


def run(context: Context, command: Command) -> None:
    require(context.step.label, [MAVEN])
    context.progress("running Maven")
    offline = ("--offline",) if context.shared.offline else ()
    try:
        context.run(replace(command, argv=(*command.argv, *offline)), network=True)
    except CommandFailed as error:
        if any(words in error.result.text for words in UNREACHABLE):
            raise Missing(f"Maven cannot get a plugin or library: {error}") from error
        raise
