"""The steps that provide a source tree: from a pin, or the user's own."""

import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path

from ..engine import machine
from ..engine.context import Context
from ..engine.errors import BadRequest
from ..engine.home import Home
from ..engine.step import Step
from .pins import Pin
from .user_tree import UserTree
lazy from .fetch import fetch_tree


def read_patches(pin: Pin) -> dict[Path, bytes]:
    """The pin's patches. The key and the build both use these bytes, whatever the files do."""
    for patch in pin.patches:
        if not machine.is_file(patch):
            raise BadRequest(f"The patch {patch}, which the pin of {pin} lists, does not exist.")
    return {patch: machine.read_bytes(patch) for patch in pin.patches}


def pin_inputs(pin: Pin, patches: Mapping[Path, bytes]) -> dict[str, str]:
    inputs = {"pin": f"{pin.version} {pin.commit or pin.sha256}"}
    for number, patch in enumerate(pin.patches, 1):
        inputs[f"text of patch {number}"] = hashlib.sha256(patches[patch]).hexdigest()
    return inputs


def pinned_source(pin: Pin) -> Step:
    patches = read_patches(pin)

    def fetch(context: Context) -> None:
        fetch_tree(context, pin, patches)

    return Step(f"{pin.name}-source", None, pin_inputs(pin, patches), fetch)


def user_source(name: str, folder: Path, home: Home, results: Collection[Path]) -> Step:
    """`results` are the folders that builds write to, which may lie inside the tree."""
    return Step(f"{name}-source", None, {}, at=folder, editable=UserTree(folder, home, results))
