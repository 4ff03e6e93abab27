"""Whether two densities differ by a constant factor only."""

from collections.abc import Sequence

import sympy as sp

from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.exact.powers import substitute
from symbelief.models.spaces import Space, is_discrete
from symbelief.optimize.slopes import log_derivative
from symbelief.proof.cases import KINKS
from symbelief.proof.prover import prove


def are_proportional(first: sp.Expr, second: sp.Expr, space: Space, given: Conditions) -> bool:
    """True only with a proof."""
    return first == second or all(_alike_in(x, region, first, second, given) for x, region in space.items())


def _alike_in(x: sp.Symbol, region: sp.Set, first: sp.Expr, second: sp.Expr, given: Conditions) -> bool:
    if isinstance(region, sp.FiniteSet):
        rows = [(substitute(first, {x: point}), substitute(second, {x: point})) for point in region.args]
        a, b = next((row for row in rows if row != (0, 0)), rows[0])
        return all(_is_zero(a * d - b * c, [fact for fact in given if not fact.has(x)]) for c, d in rows)
    if isinstance(region, sp.Interval) and not sp.Tuple(first, second).has(*KINKS, sp.floor):
        return _is_zero(log_derivative(first, x) - log_derivative(second, x), given)
    twin = {x: sp.Dummy(integer=is_discrete(region) or None, real=True)}
    crossed = first * second.xreplace(twin) - second * first.xreplace(twin)
    return _is_zero(crossed, (*given, *(fact.xreplace(twin) for fact in given)))


def _is_zero(expr: sp.Expr, given: Sequence[sp.Basic]) -> bool:
    return compact(expr) == 0 or bool(prove(sp.Eq(expr, 0, evaluate=False), tuple(given)))
