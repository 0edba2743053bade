"""Chooses how a step is compiled."""

from collections.abc import Sequence

from ..compile.build import Mode
from ..engine.step import Step, in_order
from ..sources.pins import Pin
from ..sources.pins_file import shipped_pins
from ..toolchains.toolchain import Toolchain
from .request import Request


def choose_mode(
    request: Request,
    toolchain: Toolchain,
    *,
    source: str,
    needs: Sequence[Step],
    compiled: Sequence[Step] = (),
    has_options: bool = False,
) -> Mode:
    """A unity build only of what was audited: a marked pin, with nothing of the user's added.

    `compiled` are the other sources that the step compiles.
    """
    if request.plain or toolchain.old:
        return "plain"
    steps = in_order(needs)
    if has_options or source not in request.names or any(step.editable for step in steps):
        return "exact"
    pins = [request.pin(step.source) for step in steps if step.name.endswith("-source")]
    if any(pin.patches and not _is_shipped(pin) for pin in pins):
        return "exact"
    pin, others = request.pin(source), [request.pin(step.source) for step in compiled]
    return "unity" if pin.unity and _were_audited_together(pin, others) else "exact"


def _is_shipped(pin: Pin) -> bool:
    return pin in shipped_pins().sources.get(pin.name, {}).get(pin.version, {}).values()


def _were_audited_together(pin: Pin, others: Sequence[Pin]) -> bool:
    """A shipped mark speaks for the shipped profiles. The user's own speaks for the user's."""
    if not _is_shipped(pin) or not others:
        return True
    return all(map(_is_shipped, others)) and any(
        all(profile.get(each.name) == each.version for each in (pin, *others))
        for profile in shipped_pins().profiles.values()
    )
