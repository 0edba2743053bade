"""Tells an initialiser that only fills its own variable from one that others could notice."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from .ir import NAME, Module, unnumbered

_CALL = re.compile(rf"\b(?:call|invoke) [^@\n]*?(?:({NAME})\(|%[\w.]+\()")
_REFERENCE = re.compile(NAME)
_WRITABLE = re.compile(rf"\n({NAME}) = (?:[\w()]+ )*?global ")
_CONSTRUCTORS = re.compile(r"\n@llvm\.global_[cd]tors = (.*)")
# These allocate, copy and throw, or work on the objects of the C++ library that they are given.
_CONTAINED = re.compile(
    r"@(?:llvm\.|__cxa_|__clang_call_terminate|__gxx_|_Z(?:n[wa]|d[la])|_ZNK?S[tsaiod]|_ZSt"
    r"|(?:mem(?:cpy|move|set|cmp|chr)|str(?:len|cmp)|bcmp)$)"
)
_ALWAYS_SHARED = ("@__dso_handle", "@_ZGV", "@_ZTV", "@_ZTI", "@_ZStL8__ioinit")


@dataclass(frozen=True)
class Initialiser:
    tokens: tuple[str, ...]
    """Those of its usual path, by which it is known again."""
    effects: tuple[str, ...]
    """The other variables and the unknown functions that it reaches."""


def initialisers(module: Module) -> list[Initialiser]:
    """All that runs at the start or at the end, in its order."""
    writable = set(_WRITABLE.findall(module.text))
    found = []
    for name in _REFERENCE.findall(" ".join(_CONSTRUCTORS.findall(module.text))):
        if body := module.functions.get(name):
            is_list = name.lstrip('@"').startswith("_GLOBAL__")
            for part in filter(None, _CALL.findall(body)) if is_list else [name]:
                tokens = tuple(module.paths(module.functions[part])[0])
                found.append(Initialiser(tokens, _effects(module, part, writable)))
    return found


def _effects(module: Module, start: str, writable: Collection[str]) -> tuple[str, ...]:
    def variables(body: str) -> list[str]:
        names = dict.fromkeys(_REFERENCE.findall(body))
        return [n for n in names if n in writable and not n.startswith(_ALWAYS_SHARED)]

    own = set()
    if start.startswith("@__cxx_global_var_init"):
        temporaries = {name for name in writable if name.startswith(("@_ZGR", "@.ref.tmp"))}
        named = set(variables(module.functions[start])) - temporaries
        own = temporaries | named if len(named) == 1 else temporaries
    effects, reached = set[str](), [start]
    for name in reached:
        if name in module.functions:
            body = module.functions[name]
            effects.update(set(variables(body)) - own)
            callees = {callee or "a function pointer" for callee in _CALL.findall(body)}
            reached += sorted(callees.difference(reached))
        elif not _CONTAINED.match(name):
            effects.add(name)
    return tuple(sorted(unnumbered(name).removeprefix("@") for name in effects))
