"""What runs when a program starts, and whether another order of it could be noticed."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from .ir import NAME, Module, unnumbered

_CALL = re.compile(rf"\b(?:call|invoke) [^@\n]*?(?:({NAME})\(|%[\w.]+\()")
_DESTRUCTOR = re.compile(rf"@__(?:cxa|aeabi)_atexit\([^@\n]*({NAME})")
_REFERENCE = re.compile(NAME)
_WRITABLE = re.compile(rf"\n({NAME}) = (?:[\w()]+ )*?global ")
_CONSTRUCTORS = re.compile(r"\n@llvm\.global_[cd]tors = (.*)")
# These allocate, copy and throw, or work on the objects of the C++ library that they are given.
_CONTAINED = re.compile(
    r"@(?:llvm\.|__cxa_|__clang_call_terminate|__gxx_|_Z(?:n[wa]|d[la])|_ZNK?S[tsaiod]|_ZSt"
    r"|(?:mem(?:cpy|move|set|cmp|chr)|str(?:len|cmp)|bcmp)$)"
)
# Guards, tables of types, and the temporaries that a variable keeps alive.
_NO_STATE = ("@__dso_handle", "@_ZGV", "@_ZTV", "@_ZTI", "@_ZGR", "@.ref.tmp")


@dataclass(frozen=True)
class Initialiser:
    tokens: tuple[str, ...]
    """Those of its usual path, by which it is known again."""
    effects: tuple[str, ...]
    """The other variables and the unknown functions that it, or its destructor, reaches."""
    variable: str = ""
    """The one that it fills, if that is clear."""
    runs_once: bool = False
    """Many objects have it, and it runs in the first."""

    @property
    def is_iostream(self) -> bool:
        """That of <iostream>, of which each file that needs it has its own."""
        return any("ios_base4Init" in token for token in self.tokens)


def initialisers(module: Module) -> list[Initialiser]:
    """All that runs at the start or at the end, in its order."""
    writable = set(_WRITABLE.findall(module.text))
    found = []
    for name in _REFERENCE.findall(" ".join(_CONSTRUCTORS.findall(module.text))):
        if body := module.functions.get(name):
            is_list = name.lstrip('@"').startswith("_GLOBAL__")
            for part in filter(None, _CALL.findall(body)) if is_list else [name]:
                found.append(_initialiser(module, part, writable))
    return found


def overtaken(before: Sequence[Initialiser], after: Sequence[Initialiser]) -> Iterator[str]:
    """Each change of order that a program could notice, judged by the effects in `before`.

    An initialiser without effects may move, unless one with effects could rely on it.
    """
    place = {each.tokens: number for number, each in reversed(list(enumerate(after)))}
    firsts = list({each.tokens: each for each in before if each.tokens in place}.values())
    for number, later in enumerate(firsts):
        for earlier in firsts[:number]:
            matters = later.effects or later.variable in earlier.effects
            if matters and place[later.tokens] < place[earlier.tokens]:
                yield f"{later.variable or later.effects[0]} moves before {earlier.variable}"


def _initialiser(module: Module, start: str, writable: Collection[str]) -> Initialiser:
    def variables(body: str) -> set[str]:
        names = set(_REFERENCE.findall(body))
        return {name for name in names if name in writable and not name.startswith(_NO_STATE)}

    body = module.functions[start]
    named = variables(body)
    own = named if start.startswith("@__cxx_global_var_init") and len(named) == 1 else set()
    effects, reached = set[str](), [start, *_DESTRUCTOR.findall(body)]
    for name in reached:
        if name in module.functions:
            effects |= variables(module.functions[name]) - own
            callees = {
                callee or "a function pointer" for callee in _CALL.findall(module.functions[name])
            }
            reached += sorted(callees.difference(reached))
        elif not _CONTAINED.match(name):
            effects.add(name)
    return Initialiser(
        tokens=tuple(module.paths(body)[0]),
        effects=tuple(sorted(unnumbered(name).removeprefix("@") for name in effects)),
        variable=unnumbered("".join(own)).removeprefix("@"),
        runs_once="@_ZGV" in body,
    )
