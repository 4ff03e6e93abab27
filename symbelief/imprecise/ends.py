"""The value of a prevision at an end of a range of priors, which is a limit from inside."""

from collections.abc import Callable
from dataclasses import replace

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import Undecided
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.implicit import ImplicitIntegral, ImplicitSum
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import power, substitute
from symbelief.exact.special import BetaCDF
from symbelief.imprecise.patch import Patch, coordinate
from symbelief.optimize.cases import explore, gather
from symbelief.optimize.facts import Facts
from symbelief.optimize.limits import limit
from symbelief.optimize.spans import Span


def is_implicit(f: sp.Expr) -> bool:
    return bool(f.has(ImplicitIntegral, ImplicitSum))


def at_corner(f: sp.Expr, patch: Patch, corner: Substitution, given: Conditions) -> sp.Expr:
    """The limit of f as some coordinates of a patch tend to these values."""
    if is_implicit(f):
        if patch.is_regular(corner, given) is not True:
            raise Undecided("a prevision with no closed form has no known limit on the edge; keep the means off it")
        return substitute(f, corner)
    for x, value in corner.items():
        if x in f.free_symbols:
            f = approach(f, x, value, -1 if value == patch.spans[x].hi else 1, given)
    return f


def from_inside(prevision: Callable[[Patch], sp.Expr], patch: Patch, given: Conditions) -> sp.Expr:
    """The prevision on a patch, as a limit if that is a lone mean on the boundary."""
    if patch.inward is None:
        return prevision(patch)
    step = coordinate("epsilon", True)
    mean = tuple(y + step * (inner - y) for y, inner in zip(patch.mean, patch.inward, strict=True))
    line = replace(patch, mean=mean, spans={**patch.spans, step: Span(sp.S.Zero, sp.S.One)}, inward=None)
    return at_corner(prevision(line), line, {step: sp.S.Zero}, (*given, *patch.ranges))


def approach(f: sp.Expr, x: sp.Symbol, end: sp.Expr, direction: int, given: Conditions) -> sp.Expr:
    """The limit of f as x tends to an end from the right (direction 1) or from the left (-1)."""
    if end not in INFINITIES and f.is_polynomial(x):
        return substitute(f, {x: end})

    def in_one_case(facts: Facts) -> sp.Expr:
        point = facts.reduce(end)
        near = facts.reduce(f)
        return near if near in INFINITIES else limit(off_zero(near, x, point, facts), x, point, direction, facts)

    value: sp.Expr = gather(explore(in_one_case, Facts(given)))
    return value.xreplace({either: _with_tie(either) for either in value.atoms(sp.Or)})


def off_zero(f: sp.Expr, x: sp.Symbol, end: sp.Expr, facts: Facts) -> sp.Expr:
    """The same function, with the shapes raised in each `BetaCDF` that jumps at an end because both vanish there."""

    def raised(a: sp.Expr, b: sp.Expr, z: sp.Expr) -> sp.Expr:
        density = power(z, a) * power(1 - z, b) * sp.gamma(a + b + 1) / sp.gamma(a + 1) / sp.gamma(b + 1)
        return BetaCDF(a + 1, b + 1, z) + density * (compact(b, a + b) - z)

    totals = {} if end in INFINITIES else {cdf: sp.expand(sp.Add(*cdf.args[:2])) for cdf in f.atoms(BetaCDF)}
    jumping = (cdf for cdf, total in totals.items() if total.has(x) and facts.is_zero(total.xreplace({x: end})))
    return f.xreplace({cdf: raised(*cdf.args) for cdf in jumping})


def _with_tie(either: sp.Or) -> Boolean:
    """a <= b, if it says that a < b or a = b."""
    for strict in either.atoms(sp.Lt, sp.Gt):
        if set(either.args) == {strict, sp.Eq(*strict.args, evaluate=False)}:
            return sp.Rel(*strict.args, f"{strict.rel_op}=")
    return either
