"""A Python wheel as a source of headers, through pip and the index that it is set up with."""

import shutil
import sys
from pathlib import Path

from ..engine.context import CommandFailed, Context
from ..engine.errors import Missing
from ..engine.step import Command
from .download import accept
from .pins import Pin


def fetch_wheel(context: Context, pin: Pin, target: Path) -> None:
    """That very file, whatever this host and this Python are."""
    name, version, python, _, platforms = pin.wheel.removesuffix(".whl").split("-")
    tags = ("--python-version", python[2:], "--platform", platforms.split(".")[0])
    pip = (sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:")
    context.progress("downloading")
    try:
        context.run(Command((*pip, *tags, f"{name}=={version}")), network=True)
    except CommandFailed as error:
        raise Missing(f"pip did not deliver {pin.wheel}: {error}") from error
    accept(context.work / pin.wheel, target, pin.sha256, pin.wheel)


def surface_licences(tree: Path) -> None:
    """Put them where a source archive has them."""
    for licence in tree.glob("*.dist-info/LICENSE*"):
        shutil.copy(licence, tree)
