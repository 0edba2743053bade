"""Chooses sets of headers to precompile, and the sources that use each."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..units import quoted
from .rules import Candidate, Rules
from .survey import Piece, numbers_in, readers, union

# Precompiling costs about as much as parsing the same text this many times.
COST = 2.5
# What a user pays, as a share of parsing it, for precompiled text that it would not have included.
BURDEN = 0.15
# In bits of a set of pieces: a saving that is smaller is not worth a compiler run.
LEAST_SAVING = 100
SEEDS = 6

Includes = dict[Piece, str]


@dataclass(frozen=True)
class HeaderSet:
    includes: Includes
    pieces: int
    users: list[Candidate]

    def saving(self, user: Candidate) -> float:
        shared = (user.piece.closure & self.pieces).bit_count()
        return shared - BURDEN * (self.pieces.bit_count() - shared)


def choose_headers(rules: Rules) -> dict[Candidate, HeaderSet]:
    """Add the set that saves most, given the sets so far, until none is worth its cost."""
    spellings = {header: text for c in rules.candidates for header, text in c.includes.items()}
    reading = readers(rules.facts, [candidate.piece for candidate in rules.candidates])
    users = {h: [rules.candidates[n] for n in numbers_in(reading[h])] for h in spellings}
    shared = [header for header in spellings if len(users[header]) > COST]
    bundles = _bundles(rules, spellings, shared)
    chosen: dict[Candidate, HeaderSet] = {}
    saved: dict[Candidate, float] = dict.fromkeys(rules.candidates, 0)

    def unparsed(header: Piece) -> float:
        covered = (chosen[c].pieces if c in chosen else 0 for c in users[header])
        sizes = [(header.closure & ~pieces).bit_count() for pieces in covered]
        return sum(sizes) - COST * header.closure.bit_count()

    def gain(headers: HeaderSet) -> float:
        better = (max(0, headers.saving(user) - saved[user]) for user in headers.users)
        return sum(better) - COST * headers.pieces.bit_count()

    order = [bundles[header] for header in sorted(shared, key=lambda h: -len(users[h]))]
    seeds, widened = list(shared), list[HeaderSet]()
    while seeds:
        seeds.sort(key=unparsed, reverse=True)
        trials = [_grow(rules, [bundles[s], *order], users[s], saved) for s in seeds[:SEEDS]]
        best = max([*trials, *widened], key=gain)
        if gain(best) < LEAST_SAVING:
            break
        for user in best.users:
            if best.saving(user) > saved[user]:
                chosen[user], saved[user] = best, best.saving(user)
        del seeds[trials.index(best) if best in trials else 0]
        # Most of its users may be able to take more headers than all of them can.
        widened.append(_grow(rules, [best.includes, *order], best.users, saved))
    return chosen


def _bundles(rules: Rules, spellings: Includes, headers: Sequence[Piece]) -> dict[Piece, Includes]:
    """Each header after those that always precede it, since it may not compile without them."""
    preceding = dict.fromkeys(headers, -1)
    for candidate in rules.candidates:
        seen = 0
        for header in candidate.piece.includes:
            if header in preceding:
                preceding[header] &= 0 if header.system else seen
            seen |= header.closure
    spellings = {header: quoted(header.path) for header in rules.nameable} | spellings
    in_order = sorted(spellings, key=lambda header: header.after)
    bundles: dict[Piece, Includes] = {}
    for header, missing in preceding.items():
        bundle = bundles[header] = {}
        for earlier in in_order:
            if earlier.bits & missing:
                bundle[earlier] = spellings[earlier]
                missing &= ~earlier.closure
        bundle[header] = spellings[header]
    return bundles


def _grow(
    rules: Rules,
    bundles: Sequence[Includes],
    users: list[Candidate],
    saved: dict[Candidate, float],
) -> HeaderSet:
    """Take each header in turn if it saves more than it costs, and than the users that it loses."""
    includes: Includes = {}
    pieces = 0
    barred = {user: user.shuns | rules.emitting & ~user.piece.closure for user in users}
    worth = dict.fromkeys(users, 0.0)
    unsaved = {user: user.piece.closure.bit_count() - saved[user] for user in users}
    for bundle in bundles:
        new = union(header.closure for header in bundle) & ~pieces
        if not new or rules.macros.read(bundle, pieces) is None:
            continue
        size = new.bit_count()
        after = {
            user: value + (1 + BURDEN) * (user.piece.closure & new).bit_count() - BURDEN * size
            for user, value in worth.items()
            if not barred[user] & new
        }
        lost = sum(unsaved[user] for user in worth.keys() - after.keys())
        won = sum(value - worth[user] for user, value in after.items())
        if not includes or won - lost > COST * size:
            includes, pieces, worth = includes | bundle, pieces | new, after
    fitting = [u for u in worth if rules.macros.allow(u.piece.includes, [u.piece], pieces)]
    return HeaderSet(includes, pieces, fitting)
