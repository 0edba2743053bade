"""This machine's JDK."""

import os
import re
import sys

from ..engine import machine
from ..engine.files import user_path
from ..engine.step import Step
from ..engine.tree import Tree
from .needs import Need, install_line

JDK = Need("a JDK", "default-jdk", ("javac",))
# Upstream's build wants AWT too, which a headless JDK lacks.
FOR_JNI = ("include/jni.h", "include/jawt.h", "lib/libjawt.so")
# Manuals and settings, and what each machine generates when the JDK is installed.
NOT_READ = (
    *("conf", "docs", "jmods", "legal", "man", "lib/security", "lib/src.zip"),
    *("lib/server/classes.jsa", "lib/server/classes_nocoops.jsa"),
)


def jdk(*files: str) -> Step:
    """That of JAVA_HOME, or else of the javac on PATH. It must have the files."""
    home = user_path(os.environ.get("JAVA_HOME") or _usual_home()).absolute()
    text = machine.read_text(home / "release")
    version = re.search(r'^JAVA_VERSION="(.*)"', text, re.MULTILINE)
    missing = ""
    if absent := [name for name in ("bin/javac", *files) if not machine.is_file(home / name)]:
        missing = (
            f"A whole JDK is needed, but {home} has no {', '.join(absent)}. "
            f"Set JAVA_HOME to one, or run: {install_line([JDK])}"
        )
    inputs = {"version": version[1] if version else "unknown"}
    installed = {} if missing else {"content": Tree(home, ignored=NOT_READ)}
    return Step("jdk", None, inputs, at=home, installed=installed, missing=missing)


def jni_options(java: Step) -> dict[str, str]:
    """For CMake's FindJNI. A JNI library links neither of the two, so they do for any target."""
    include = f"{java.folder}/include"
    return {
        **dict.fromkeys(("JAVA_INCLUDE_PATH", "JAVA_AWT_INCLUDE_PATH"), include),
        "JAVA_INCLUDE_PATH2": f"{include}/linux",
        **dict.fromkeys(("JAVA_AWT_LIBRARY", "JAVA_JVM_LIBRARY"), "unused"),
    }


def _usual_home() -> str:
    if sys.platform == "darwin":  # Its javac only finds the real one.
        return machine.run("/usr/libexec/java_home").stdout.decode().strip() or "/"
    return str(machine.resolve(JDK.find() or "/usr/bin/javac").parent.parent)
