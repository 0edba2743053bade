"""Files from Maven Central, through Maven and the user's own settings for it."""

from collections.abc import Sequence

from tasks.builders import maven
from tasks.engine.context import Context
from tasks.engine.step import OUT, Step
from tasks.recipes.request import Pinned
from tasks.toolchains.java import jdk


def artifacts(coordinates: Sequence[str]) -> Step:
    """Each is group:artifact:version:type, perhaps with :classifier."""
    plugin = "maven-dependency-plugin"
    goal, java = f"org.apache.maven.plugins:{plugin}:{Pinned().pins.maven[plugin]}:copy", jdk()

    def fetch(context: Context) -> None:
        for artifact in coordinates:
            arguments = [goal, f"-Dartifact={artifact}", f"-DoutputDirectory={OUT}"]
            maven.run_privately(context, maven.maven(java, arguments, {}))

    return Step("published", None, {"artifacts": " ".join(coordinates)}, fetch, (java,))
