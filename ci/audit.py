"""Compiles a build's sources alone and as the units that it would use, and compares the two.

`python -m ci.audit [RECIPE]` takes the flags of `build.RECIPE`. The default is acl. With
`--needs` it also audits all that the build compiles first.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tasks.builders.compiler import Compiler
from tasks.builders.graph import Graph, Unit
from tasks.builders.merge.plan import plan_units
from tasks.builders.native import NativeBuild
from tasks.cli.build import build_task
from tasks.engine.context import Context
from tasks.engine.errors import BadRequest, Failed
from tasks.engine.files import digest, file_digest
from tasks.engine.step import Step, in_order
from tasks.recipes.catalogue import RECIPES, Recipe
from tasks.recipes.request import Request

from . import ir
from .program import run_task

# Without optimisation, each function still shows what the source made it call.
UNOPTIMISED_IR = ("-O0", "-g0", "-S", "-emit-llvm")
SHOWN = 20


def audit(context: Context, graph: Graph, units: Sequence[Unit]) -> str:
    """Raise if any unit differs from its sources. Return what was compared."""
    compiler = Compiler(context, graph, UNOPTIMISED_IR, ".ll")
    describing = Compiler(context, graph, (*UNOPTIMISED_IR, "-g"), ".debug.ll")

    def text(output: str) -> str:
        return (context.work / output).read_text(errors="replace")

    def read(output: str) -> ir.Module:
        return ir.Module(text(output))

    def compare(unit: Unit) -> tuple[int, int, list[str]]:
        merged = compiler.compile(unit)
        if unit not in merged:  # A build would compile these separately too.
            return 0, 0, []
        alone = {p.members[0].source: read(compiler.compile(p)[p]) for p in unit.separately()}
        symbols = sum(len(module.bodies) for module in alone.values())
        module = read(merged[unit])
        found = list(ir.differences(alone, module))
        if shared := ir.shared_variables(alone.values(), module):
            shared -= ir.constants(text(describing.compile(unit)[unit]))
        found += (f"{name[1:]} is one variable when merged, not one a file" for name in shared)
        return len(alone), symbols, found

    changed = sorted((u for u in units if not u.is_plain), key=lambda unit: -len(unit.members))
    results = context.each("auditing", compare, changed)
    found = [difference for _, _, differences in results for difference in differences]
    context.log("\n".join(found))
    if found:
        head = f"{len(found)} differences between merged and separate files:"
        raise Failed("\n  ".join([head, *found[:SHOWN]]) + f"\nLog: {context.log_file}")
    files, symbols = sum(result[0] for result in results), sum(result[1] for result in results)
    if not files:
        raise Failed("No file was merged or used precompiled headers, so nothing was compared.")
    return (
        f"No difference in {symbols:,} definitions of {files} files. "
        f"The other {len(graph.compiles) - files} are compiled as upstream does."
    )


def audited(step: Step) -> Step:
    """A step that audits what `step` would build."""
    build = step.action
    if not isinstance(build, NativeBuild):
        raise BadRequest(f"{step.name} compiles nothing, so there is nothing to audit.")

    def action(context: Context) -> None:
        graph = build.graph(context)
        verdict = audit(context, graph, plan_units(context, graph))
        (context.out / "audit.txt").write_text(verdict + "\n")
        context.notes.append(f"{step.label}: {verdict}")

    logic = digest([file_digest(Path(file)) for file in (__file__, ir.__file__)])
    return replace(
        step,
        name=f"{step.name}-audit",
        inputs={**step.inputs, "audit": logic},
        action=action,
        outputs=("audit.txt",),
        check=None,
    )


def auditing(recipe: Recipe[Any], needs: bool = False) -> Recipe[Any]:
    def plan(request: Request, options: object) -> list[Step]:
        """Prove that a build's merged units mean what its separate files do."""
        goals = recipe.plan(request, options)
        compiled = [step for step in in_order(goals) if isinstance(step.action, NativeBuild)]
        return list(map(audited, compiled if needs else goals))

    return replace(recipe, plan=plan)


if __name__ == "__main__":
    name = sys.argv.pop(1) if sys.argv[1:] and sys.argv[1] in RECIPES else "acl"
    if needs := "--needs" in sys.argv:
        sys.argv.remove("--needs")
    run_task(build_task("audit", auditing(RECIPES[name], needs)))
