"""The places where a supremum can lie, and the choice among them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls
from symbelief.exact.enclosure import compare, is_numerical
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES
from symbelief.optimize.facts import Facts
from symbelief.optimize.spans import spans_of

METHODS = ("closed form", "algebraic", "certified", "numerical")  # from the strongest
TIE_BITS = 400

Point = tuple[tuple[sp.Symbol, sp.Basic], ...]


@dataclass(frozen=True)
class Candidate:
    """A value that the function takes or approaches at a point. On a plateau, a coordinate is a set."""

    value: sp.Expr
    point: Point
    attained: Boolean
    kind: str
    searched: bool = False  # whether it took branch-and-bound to rule out other points

    def mapped(self, scale: sp.Expr | int, shift: sp.Expr | int = 0) -> Candidate:
        """The candidate for scale * f + shift, where the scale is positive if the value is infinite."""
        return self if self.value in INFINITIES else replace(self, value=scale * self.value + shift)


def representative(place: sp.Basic) -> sp.Expr:
    """One point of a plateau; any other coordinate as it is."""
    return spans_of(place)[0].sample() if isinstance(place, sp.Set) else place


def method_of(candidates: Iterable[Candidate]) -> str:
    """The lowest rung on which any of the candidates stands."""
    rung = 0
    for candidate in candidates:
        parts = sp.Tuple(candidate.value, *(value for _, value in candidate.point))
        marks = (True, parts.has(sp.CRootOf), candidate.searched or parts.has(ImplicitNumber), is_numerical(parts))
        rung = max(rung, *(index for index, mark in enumerate(marks) if mark))
    return METHODS[rung]


def leaders(candidates: Iterable[Candidate], facts: Facts) -> list[Candidate]:
    """The candidates that no other is proved to beat, the attained ones first."""
    kept: list[Candidate] = []
    for candidate in sorted(dict.fromkeys(candidates), key=lambda each: each.attained is not sp.true):
        if not any(_beats(other, candidate, facts) for other in kept):
            kept = [*(other for other in kept if not _beats(candidate, other, facts)), candidate]
    return kept


def _beats(a: Candidate, b: Candidate, facts: Facts) -> bool:
    """Whether b can be left out: it is lower, or no higher and a is attained at least as surely."""
    if a.value == b.value:
        return a.attained is sp.true and b.attained is not sp.true
    if a.value in INFINITIES or b.value in INFINITIES:
        return a.value == sp.oo or b.value == -sp.oo
    gap = a.value - b.value
    if gap.free_symbols:
        weak = a.attained is sp.true or b.attained is sp.false
        return bool(facts.decide((sp.Ge if weak else sp.Gt)(gap, 0, evaluate=False)))
    order = constant_order(gap)
    return order == 1 or (order == 0 and a.attained is sp.true and b.attained is not sp.true)


def constant_order(gap: sp.Expr) -> int | None:
    """The sign of a gap. Ties between implicit numbers are common, by symmetry, and no precision will break them."""
    if not gap.has(ImplicitNumber, sp.CRootOf):
        return compare(gap, sp.S.Zero)
    for bits in (64, TIE_BITS):
        with precision(bits):
            ball = compile_balls(gap, estimate=True)()
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
    return None


def top_value(best: list[Candidate]) -> sp.Expr:
    """The largest value among the leaders. Where they could not be told apart, it stays a Max."""
    values = list(dict.fromkeys(candidate.value for candidate in best))
    if not any(value.free_symbols for value in values):
        values = [values[0], *(value for value in values[1:] if constant_order(value - values[0]) != 0)]
    return values[0] if len(values) == 1 else sp.Max(*values, evaluate=False)


def of_winner(best: list[Candidate], parts: list[sp.Basic]) -> sp.Basic:
    """Of one part for each leader, that of the first leader with the largest value."""
    if len(set(parts)) == 1 or not any((each.value - best[0].value).free_symbols for each in best[1:]):
        return parts[0]
    wins = [sp.And(*(sp.Ge(a.value, b.value) for b in best[i + 1 :])) for i, a in enumerate(best)]
    return sp.Piecewise(*zip(parts, wins, strict=True))
