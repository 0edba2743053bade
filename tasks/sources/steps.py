"""The steps that provide a source tree: from a pin, or the user's own."""

from collections.abc import Collection
from pathlib import Path

from ..engine.context import Context
from ..engine.errors import BadRequest
from ..engine.files import file_digest
from ..engine.home import Home
from ..engine.step import Step
from .pins import Pin
from .user_tree import UserTree


def pin_inputs(pin: Pin) -> dict[str, str]:
    inputs = {"pin": f"{pin.version} {pin.commit or pin.sha256}"}
    for number, patch in enumerate(pin.patches, 1):
        if not patch.is_file():
            raise BadRequest(f"The patch {patch}, which the pin of {pin} lists, does not exist.")
        inputs[f"patch {number}"] = file_digest(patch)
    return inputs


def pinned_source(pin: Pin) -> Step:
    def fetch(context: Context) -> None:
        from .fetch import fetch_tree  # Imports requests, which a cached run never needs.

        fetch_tree(context, pin)

    return Step(f"{pin.name}-source", None, pin_inputs(pin), fetch)


def user_source(name: str, folder: Path, home: Home, results: Collection[Path]) -> Step:
    """`results` are the folders that builds write to, which may lie inside the tree."""
    tree = UserTree(folder, home, (home.root, *results))
    return Step(f"{name}-source", None, {}, at=folder, editable=tree)
