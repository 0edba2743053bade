"""Compares the IR of a unit with that of its files, symbol by symbol."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from ..ir import NAME, Module, unnumbered

_LOOSE_MATH = re.compile(r"= f(?:add|sub|mul|div) (?:\w+ )*?(?:fast|reassoc|contract) ")


def differences(alone: Mapping[str, Module], merged: Module) -> Iterator[str]:
    """How the merged module departs from the modules of its sources."""
    for source, module in alone.items():
        for name, bodies in module.bodies.items():
            others = merged.bodies.get(name, [])
            meanings = merged.meanings(name)
            for body in bodies:
                own = module.tokens(body)
                if own in meanings or any(_same(module, body, merged, o) for o in others):
                    continue
                yield f"{source}: {name[1:]} {_contrast(own, meanings)}"
    for name in sorted(merged.strong.difference(*(module.strong for module in alone.values()))):
        yield f"{name[1:]} is defined only when merged"
    layouts = merged.layouts()
    for source, module in alone.items():
        for name, own_layouts in module.layouts().items():
            if name in layouts and (lost := own_layouts - layouts[name]):
                yield f"{source}: {name} is laid out as {min(lost)} alone, but not when merged"
    if len(alone) > 1 and _LOOSE_MATH.search(merged.text):
        yield f"{', '.join(alone)}: with fast math, merging lets the optimiser round differently"
    yield from (f"{name} is renamed, but is not the file's own" for name in merged.renamed)


def shared_variables(alone: Iterable[Module], merged: Module) -> set[str]:
    """The variables in use that each file has a copy of, and that are one when merged."""
    copies = sum((module.variables for module in alone), Counter[str]())
    return {name for name in copies - merged.variables if _is_used(name, merged)}


def constants(text: str) -> set[str]:
    """The variables that debug information marks `const`. The IR does not, if code fills them."""
    nodes = dict(re.findall(r"\n(!\d+) = (.*)", text))

    def is_constant(node: str) -> bool:
        tag = re.search(r"tag: DW_TAG_(\w+)", nodes[node])
        if tag and tag[1] not in ("typedef", "array_type"):
            return tag[1] in ("const_type", "reference_type")
        inner = re.search(r"\b(?:var|type|baseType): (!\d+)", nodes[node])
        return bool(inner and is_constant(inner[1]))

    described = re.findall(rf"\n({NAME}) = internal .*!dbg (!\d+)", text)
    return {unnumbered(name) for name, node in described if is_constant(node)}


def _same(module: Module, body: str, merged: Module, other: str) -> bool:
    """Clang leaves out the clean-up after a call if it has seen that the callee cannot throw."""
    (usual, unwinding), (other_usual, other_unwinding) = module.paths(body), merged.paths(other)
    return usual == other_usual and (unwinding <= other_unwinding or other_unwinding <= unwinding)


def _is_used(name: str, module: Module) -> bool:
    """Whether anything but its initialiser refers to it."""
    return any(
        name in tokens
        for symbol in module.bodies
        if symbol != name and "__cxx_global" not in symbol
        for tokens in module.meanings(symbol)
    )


def _contrast(own: list[str], others: list[list[str]]) -> str:
    if not others:
        return "is missing when merged"
    other = max(others, key=lambda tokens: len(set(tokens) & set(own)))
    lost, gained = Counter(own) - Counter(other), Counter(other) - Counter(own)
    return f"has {list(lost)[:4]} alone, but {list(gained)[:4]} when merged"
