"""This machine's JDK."""

import os
import re
import sys
from pathlib import Path

from ..engine.files import user_path
from ..engine.process import Runner
from ..engine.step import Command, Step
from .needs import Need, install_line

JDK = Need("a JDK", "default-jdk", ("javac",))
# Upstream's build wants AWT too, which a headless JDK lacks.
FOR_JNI = ("include/jni.h", "include/jawt.h", "lib/libjawt.so")


def jdk(*files: str) -> Step:
    """That of JAVA_HOME, or else of the javac on PATH. It must have the files."""
    home = user_path(os.environ.get("JAVA_HOME") or _usual_home()).absolute()
    release = home / "release"
    text = release.read_text(errors="replace") if release.is_file() else ""
    version = re.search(r'^JAVA_VERSION="(.*)"', text, re.MULTILINE)
    missing = ""
    if absent := [name for name in ("bin/javac", *files) if not (home / name).is_file()]:
        missing = (
            f"A whole JDK is needed, but {home} has no {', '.join(absent)}. "
            f"Set JAVA_HOME to one, or run: {install_line([JDK])}"
        )
    inputs = {"version": version[1] if version else "unknown"}
    return Step("jdk", None, inputs, at=home, missing=missing)


def _usual_home() -> str:
    if sys.platform == "darwin":  # Its javac only finds the real one.
        return (
            Runner().run(Command(("/usr/libexec/java_home",), "/")).stdout.decode().strip() or "/"
        )
    return str(Path(JDK.find() or "/usr/bin/javac").resolve().parent.parent)
