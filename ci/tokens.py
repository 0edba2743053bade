"""Compares the preprocessed tokens of each file with and without its exact precompiled headers.

`python -m ci.tokens` takes the flags of `build.armnn`, and checks all that this compiles.
"""

import re
from dataclasses import replace
from typing import Any

from tasks.builders.graph import Graph
from tasks.cli.flags import task
from tasks.cli.running import RunFlags, run_plan
from tasks.compile.build import NativeBuild
from tasks.compile.units import Unit
from tasks.engine.context import Context
from tasks.engine.errors import Failed
from tasks.engine.step import Step, in_order
from tasks.recipes import armnn
from tasks.recipes.armnn_options import ArmnnOptions
from tasks.recipes.request import Request

from .program import run_task

# A header that is read again may repeat a pragma, which the plan has found to leave nothing behind.
_PRAGMA = re.compile(rb"^#pragma (?:GCC|clang) (?:diagnostic|system_header).*", re.MULTILINE)


def same_tokens(context: Context, graph: Graph, unit: Unit) -> bool:
    """The text of the precompiled header goes first, as it does in the real compilation."""

    def tokens(*flags: str) -> list[bytes]:
        argv = (
            *unit.members[0].compiler,
            *graph.local_flags,
            *flags,
            "-w",
            "-E",
            "-P",
            unit.source,
        )
        return _PRAGMA.sub(b"", context.run(graph.command(*argv), quiet=True).stdout).split()

    assert unit.precompiled
    return tokens() == tokens("-include", f"./{unit.precompiled.name}.h")


def compared(step: Step) -> Step:
    def action(context: Context) -> None:
        assert isinstance(step.action, NativeBuild)
        driver = replace(step.action, mode="exact").build(context)
        units = [unit for unit in driver.units if unit.precompiled]
        same = context.each("comparing", lambda u: same_tokens(context, driver.graph, u), units)
        if differing := [unit.source for unit, equal in zip(units, same, strict=True) if not equal]:
            raise Failed(f"The tokens differ in {len(differing)} files: {differing[:10]}")
        context.notes.append(f"{step.label}: no token differs in {len(units)} files compared.")

    return replace(step, name=f"{step.name}-tokens", action=action, outputs=(), check=None)


def tokens(report: dict[str, Any], request: Request, flags: RunFlags, own: ArmnnOptions) -> None:
    """Check that exact builds of Arm NN and of all that it needs read the tokens of plain ones."""
    steps = [s for s in in_order(armnn.plan(request, own)) if isinstance(s.action, NativeBuild)]
    run_plan(report, flags.start(request.home), list(map(compared, steps)), flags, None)


if __name__ == "__main__":
    run_task(task("tokens", tokens))
