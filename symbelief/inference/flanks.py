"""The plausibility of an interval, or of all that lies outside one, under a contour with one peak.

The answer turns on a few comparisons, each of which is made once. Exploring their combinations takes far longer.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.conditions import Conditions
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import substitute
from symbelief.inference.line import largest
from symbelief.optimize.facts import Facts
from symbelief.proof.cases import negation
from symbelief.proof.signs import decide, has_sign


class Ray(NamedTuple):
    """The values above (1) or below (-1) an end."""

    end: sp.Expr
    way: int
    is_open: bool


def flank_height(
    event: Boolean, curve: sp.Expr, x: sp.Symbol, region: sp.Interval, mode: sp.Expr, facts: Conditions
) -> sp.Expr | None:
    """The supremum of a continuous curve that rises to 1 at the mode and then falls; None for any other event."""
    event = negation(event.args[0]) if isinstance(event, sp.Not) else event
    found = [_ray(part, x) for part in (event.args if isinstance(event, sp.And | sp.Or) else [event])]
    rays = sorted((ray for ray in found if ray), key=lambda ray: ray.way)
    if len({ray.way for ray in rays}) < len(found):
        return None
    edges = {-1: Ray(region.start, 1, bool(region.left_open)), 1: Ray(region.end, -1, bool(region.right_open))}
    meets = [_meet(ray, edges[ray.way], facts) for ray in rays]
    misses = [~_meet(ray._replace(is_open=False), Ray(mode, -ray.way, False), facts) for ray in rays]

    def at(*chosen: Ray) -> sp.Expr:
        return largest([substitute(curve, {x: ray.end}) for ray in chosen])

    alone = [partial(at, ray) for ray in rays]
    if isinstance(event, sp.Or):
        on_peak = sp.Or(*(meet & ~miss for meet, miss in zip(meets, misses, strict=True)))
        both = partial(at, *rays), sp.And(*meets)
        return _first_that_holds([(lambda: sp.S.One, on_peak), both, *zip(alone, meets, strict=True), (at, sp.true)])
    possible = [*meets, *([_meet(rays[0], rays[1], facts)] if rays[1:] else [])]
    empty = sp.Or(*(~each for each in possible))
    return _first_that_holds([(at, empty), *zip(alone, misses, strict=True), (lambda: sp.S.One, sp.true)])


def _ray(relation: Boolean, x: sp.Symbol) -> Ray | None:
    if not relation.is_Relational or relation.rel_op in ("==", "!="):
        return None
    way = 1 if relation.gts == x else -1
    own, end = (relation.gts, relation.lts)[::way]
    return Ray(end, way, "=" not in relation.rel_op) if own == x and not end.has(x, *INFINITIES) else None


def _meet(ray: Ray, opposite: Ray, facts: Conditions) -> Boolean:
    if opposite.end in INFINITIES:
        return sp.S(opposite.end == ray.way * sp.oo)
    lo, hi = (ray.end, opposite.end)[:: ray.way]
    return precedes(lo, hi, ray.is_open or opposite.is_open, facts)


def precedes(a: sp.Expr, b: sp.Expr, strictly: bool, facts: Conditions) -> Boolean:
    """That a is below b: true, false, or a relation without the denominators that are known to be positive."""
    if not (a.free_symbols or b.free_symbols):
        return sp.S(Facts().less(a, b) if strictly else not Facts().less(b, a))
    (p, q), (r, s) = (_fraction(side, facts) for side in (a, b))
    relation = sp.Rel(p * s, r * q, "<" if strictly else "<=", evaluate=False)
    known = decide(relation, facts)
    return sp.S(known) if known is not None else relation.reversed if relation.lhs.is_number else relation


def _fraction(value: sp.Expr, facts: Conditions) -> tuple[sp.Expr, sp.Expr]:
    top, bottom = sp.fraction(value)
    return (top, bottom) if bottom.free_symbols and has_sign(bottom, ">", facts) else (value, sp.S.One)


def _first_that_holds(cases: list[tuple[Callable[[], sp.Expr], Boolean]]) -> sp.Expr:
    """A value is worked out only if its case can occur, as it may be undefined otherwise."""
    rows: dict[Boolean, sp.Expr] = {}
    for value, case in cases:
        if case is not sp.false and case not in rows and sp.true not in rows:
            rows[case] = value()
    if len(set(rows.values())) == 1:
        return rows[sp.true]
    return sp.Piecewise(*((value, case) for case, value in rows.items()), evaluate=False)
