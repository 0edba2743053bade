"""Whether the ACL and TensorFlow of a request are those that its Arm NN asks for."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ..engine import machine
from ..engine.step import Step
from ..sources.pins_file import shipped_pins
from .armnn_options import ArmnnOptions
from .request import Request

# Each source's name for people, Arm NN's script that states its revision, and the variable there.
SCRIPTS = {
    "acl": ("ACL", "scripts/get_compute_library.sh", "DEFAULT_CLFRAMEWORKREVISION"),
    "tensorflow": ("TensorFlow", "scripts/get_tensorflow.sh", "DEFAULT_TENSORFLOW_REVISION"),
}


def mismatches(
    request: Request, options: ArmnnOptions, tree_of: Callable[[Step], Path | None]
) -> Iterator[str]:
    """`tree_of` gives a source's folder, or None where it cannot be had, as in a dry run."""
    shipped = shipped_pins().profiles.get(request.profile or request.pins.default, {})

    def overridden(name: str) -> bool:
        return bool(request.step(name).at) or request.pin(name).version != shipped.get(name)

    used = {
        "acl": options.neon or options.opencl,
        "tensorflow": options.parser or options.any_delegate,
    }
    for name, (title, script, variable) in SCRIPTS.items():
        if not used[name] or not (overridden("armnn") or overridden(name)):
            continue
        tree = tree_of(request.step("armnn"))
        wanted = _stated(tree / script, variable) if tree else None
        wanted = wanted or (None if overridden("armnn") else shipped.get(name))
        own = request.step(name).at
        pin = None if own else request.pin(name)
        if wanted and not (pin and _is_same(wanted, pin.version, pin.commit)):
            given = f"your tree {own}" if own else pin and pin.version
            yield f"Arm NN was tested with {title} {wanted}, but this build uses {given}."


def _stated(script: Path, variable: str) -> str | None:
    text = machine.read_text(script)
    found = re.search(rf"""^{variable}=["']*([\w./-]+)""", text, re.MULTILINE)
    return found[1] if found else None


def _is_same(wanted: str, version: str, commit: str) -> bool:
    """A revision is a commit, a tag such as v24.02, or a branch such as arm_compute_24_02."""
    if re.fullmatch("[0-9a-f]{7,40}", wanted):
        return commit.startswith(wanted)
    return re.findall(r"\d+", wanted) == re.findall(r"\d+", version)
