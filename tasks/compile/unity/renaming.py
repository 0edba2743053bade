"""Gives a source's own functions and variables other names, so that they cannot clash in a unit.

A macro does that, around the one source. It means the same only if the name occurs in nothing else
that the source reads, and if the program cannot see how the name is spelt.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from .facts import Facts
from .macros import Macros
from .survey import Piece, Survey
from .text import LITERAL, WORD, code_only

SUFFIX = "_merged"
# These give a function's name, and can be made to give the old one.
OWN_NAME = frozenset({"__func__", "__FUNCTION__"})
# These give it too, and cannot. The last two do so also from a header's default argument.
SPELLING = frozenset({"__PRETTY_FUNCTION__", "typeid"})
CALLER = frozenset({"__builtin_FUNCTION", "__builtin_source_location"})
_NOT_CODE = re.compile(r"(?:__attribute|__declspec|\[\s*\[)[^;{]*|#pragma.*")
_LINKAGE = re.compile(r'\bextern\s*"')


class Renaming:
    def __init__(
        self, survey: Survey, macros: Macros, facts: Mapping[Piece, Facts], sources: Sequence[Piece]
    ) -> None:
        self._survey, self._macros, self._facts = survey, macros, facts
        self._declaring: dict[str, int] = defaultdict(int)
        for piece, fact in facts.items():
            for found in fact.declarations:
                self._declaring[found.name] |= piece.bits
        own = {source: self._contested(source) for source in sources}
        wanted = CALLER.union(*own.values())
        self._mentioning: dict[str, int] = defaultdict(int)
        for piece, fact in facts.items():
            written = survey.written(piece)
            used = {name for _, name in fact.uses}
            for words in (used, written.words, written.sets, *(w for _, w in written.unless)):
                for name in wanted & words:
                    self._mentioning[name] |= piece.bits
        self._names = {source: self._safe(source, own[source]) for source in own if own[source]}

    def _contested(self, source: Piece) -> set[str]:
        """The names that it keeps to itself, and that another file declares too."""
        mine, others = set[str](), set[str]()
        for found in self._facts[source].declarations:
            is_own = found.local and found.kind in ("function", "variable")
            (mine if is_own else others).add(found.name)
        return {n for n in mine - others if n.isidentifier() and self._declaring[n] & ~source.bits}

    def _safe(self, source: Piece, names: set[str]) -> set[str]:
        written, code = self._survey.written(source), code_only(source.text)
        if _LINKAGE.search(code) or SUFFIX in code:
            return set()
        words = set(WORD.findall(code))
        # Text that a macro may have made from a name, or in which it would not be a name.
        odd = " ".join(
            [*(found[0] for found in LITERAL.finditer(source.text)), *_NOT_CODE.findall(code)]
        )
        fixed = {*WORD.findall(odd), *written.tests, *written.sets, *self._survey.predefined}
        asks_callers = any(self._mentioning[name] & source.closure for name in CALLER)
        if words & SPELLING or fixed & OWN_NAME or asks_callers:
            fixed |= {d.name for d in self._facts[source].declarations if d.kind == "function"}
        if self._macros.may_paste(source):
            names = {name for name in names if not self._is_part(name, words)}
        headers = source.closure & ~source.bits
        return {name for name in names - fixed if not self._mentioning[name] & headers}

    def _is_part(self, name: str, words: set[str]) -> bool:
        return name in self._macros.names or any(name in word for word in words - {name})

    def facts(self) -> dict[Piece, Facts]:
        """What each file declares and uses, once those names are out of the way."""
        facts = dict(self._facts)
        for source, names in self._names.items():
            facts[source] = replace(
                facts[source],
                declarations=tuple(d for d in facts[source].declarations if d.name not in names),
                uses=frozenset(use for use in facts[source].uses if use[1] not in names),
            )
        return facts

    def macros(self, source: Piece, number: int, unit: int) -> dict[str, str]:
        """What to define around the source, in a unit that reads the pieces `unit`."""
        names = sorted(self._names.get(source, ()))
        beside = unit & ~source.bits
        macros = {n: f"{n}{SUFFIX}{number}" for n in names if self._declaring[n] & beside}
        renamed = [*macros.items()]
        for own in sorted(OWN_NAME & {name for _, name in self._facts[source].uses}):
            for old, new in renamed:
                test = f'__builtin_strcmp({own}, "{new}") == 0'
                macros[own] = f'__builtin_choose_expr({test}, "{old}", {macros.get(own, own)})'
        return macros
