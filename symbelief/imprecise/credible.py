"""The three kinds of credible interval for a set of priors.

With one parameter, the probability of an interval has one peak along the prior means, so only their ends matter.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.conditions import Substitution, as_conditions
from symbelief.exact.implicit import ImplicitRoot
from symbelief.exact.special import BetaCDF, GammaCDF, substitute
from symbelief.imprecise import normal
from symbelief.imprecise.bound import LOWER, UPPER, at_least_as_far, extreme, furthest
from symbelief.imprecise.ends import at_corner
from symbelief.imprecise.patch import Patch, coordinate
from symbelief.imprecise.search import Problem, Search
from symbelief.imprecise.shapes import Shape, shape_of
from symbelief.models.spaces import require
from symbelief.optimize.slopes import degree, log_derivative
from symbelief.optimize.spans import Span, rational_bounds, spans_of
from symbelief.proof.refine import refine
from symbelief.proof.signs import has_sign

if TYPE_CHECKING:
    from symbelief.imprecise.prior import ImprecisePrior

KINDS = ("shortest", "likelihood", "union")
Ends = tuple[sp.Expr, sp.Expr]


@dataclass(frozen=True)
class Cdf:
    """A distribution function, as a formula in x that holds inside a span. A constant has all its mass at one end."""

    formula: sp.Expr
    x: sp.Symbol
    span: Span

    def __call__(self, x: sp.Expr) -> sp.Expr:
        return sp.Integer(x == self.span.hi) if x in self.span[:2] else substitute(self.formula, {self.x: x})

    def quantile(self, p: sp.Expr) -> sp.Expr:
        if not self.formula.has(self.x):
            return self.span.lo if self.formula == 1 else self.span.hi
        for core in self.formula.atoms(sp.erf):
            slope, rest = sp.factor(core.args[0].diff(self.x)), self.formula.xreplace({core: (z := sp.Dummy())})
            # Linear in erf of a linear function, it can only be a Normal law.
            if not sp.Tuple(slope, rest).has(self.x) and degree(rest, z) == 1:
                centre = sp.cancel(-core.args[0].xreplace({self.x: 0}) / slope)
                return centre + (-sp.erfinv(1 - 2 * p) if (1 - 2 * p).is_positive else sp.erfinv(2 * p - 1)) / abs(
                    slope
                )
        return ImplicitRoot(self.formula - p, self.x, *self.span[:2])


def interval(prior: ImprecisePrior, level: sp.Expr, kind: str, theta: sp.Symbol | None) -> sp.Interval:
    model = prior.model
    if kind not in KINDS:
        raise InvalidInput(f"the kind of interval is one of {', '.join(map(repr, KINDS))}, not {kind!r}")
    if theta not in model.parameters and (theta is not None or len(model.parameters) > 1):
        raise InvalidInput(f"name one of {model.parameters} as the parameter of the interval")
    theta = theta or model.parameters[0]
    given = (*prior.conditions, *require([level > 0, level < 1], f"the level must lie between 0 and 1; got {level}"))
    (span,) = spans_of(model.space[theta])
    x = coordinate("x", bool(span.lo.is_extended_nonnegative))
    problem = prior._problem(theta <= x, (*given, *span.interior().relations(x)))
    if kind == "union":
        ends = [_outer_quantile(prior, problem, Cdf(sp.S.Zero, x, span), theta, level, side) for side in (LOWER, UPPER)]
        return sp.Interval(*ends)
    if len(model.statistic) > 1 or prior.sample.uncertain or (prior.free_symbols | level.free_symbols) - {theta}:
        raise Undecided(f'a "{kind}" interval needs one parameter, precise data and no symbols; use subs, or "union"')
    cdfs = [
        Cdf(refine(at_corner(formula, patch, corner, problem.given), problem.given), x, span)
        for patch in problem.patches
        for formula in [problem.moment(patch, 1)]
        for corner in patch.corners()
    ]
    found = sp.Interval(*(_shortest(cdfs, level) if kind == "shortest" else _level_set(prior, cdfs, level)))
    if isinstance(prior.strength, sp.Interval) and _fall_short(prior._problem(found, prior.conditions), level):
        raise Undecided(f'a strength inside the range is least favourable, which "{kind}" cannot treat; use "union"')
    return found


def _fall_short(problem: Problem, level: sp.Expr) -> list[tuple[Patch, Substitution]]:
    """The least favourable priors for an event, corners aside, that do not give it the level."""
    return [
        (patch, point)
        for patch in problem.patches
        for value, point, _ in Search(problem, patch, LOWER).run(problem.moment(patch, 1), {})
        if not any(point.items() <= corner.items() for corner in patch.corners())
        and not at_least_as_far(value, level, UPPER)
    ]


def _outer_quantile(
    prior: ImprecisePrior, problem: Problem, cdf: Cdf, theta: sp.Symbol, level: sp.Expr, side: int
) -> sp.Expr:
    """The furthest end of the equal-tailed interval of any member."""
    values, given = [], (*prior.conditions, level > 0, level < 1)
    for patch in problem.patches:
        formula, fixed = problem.moment(patch, 1), {}
        for y, shape in problem.shapes.items():
            if y in patch.spans:
                fixed = {y: patch.spans[y][shape.ends(-side) == (1,)]}
                formula = refine(at_corner(formula, patch, fixed, problem.given), problem.given)
        quantile = _student_quantile(prior, patch, theta, level, side) or replace(cdf, formula=formula).quantile(
            (1 + side * level) / 2
        )
        search = Search(replace(problem, given=as_conditions(given), shapes={}), patch, side)
        values += [value for value, _, _ in search.run(refine(quantile, given), fixed)]
    return extreme(furthest(values, side, as_conditions(given)), side)


def _student_quantile(
    prior: ImprecisePrior, patch: Patch, theta: sp.Symbol, level: sp.Expr, side: int
) -> sp.Expr | None:
    """For a Normal model with both parameters unknown, the quantile is a standard one, shifted and scaled."""
    model: Any = prior.model
    if not normal.is_student(prior):
        return None
    n, (location, spread), t = patch.strength + prior.sample.size, normal.moments(prior, patch), coordinate("t", True)
    freedom = n + 3
    if theta == model.mean:
        standard = ImplicitRoot(BetaCDF(sp.S.Half, freedom / 2, t**2 / (freedom + t**2)) - level, t, 0, sp.oo)
        return location + side * standard * sp.sqrt(spread / freedom)
    if theta not in (model.variance, model.precision):
        return None
    way = 1 if theta == model.precision else -1
    standard = ImplicitRoot(GammaCDF(freedom / 2, t) - (1 + way * side * level) / 2, t, 0, sp.oo)
    return (2 * standard / (n * spread)) ** way


def _outermost(values: list[sp.Expr], side: int) -> sp.Expr:
    return extreme(furthest(values, side), side)


def _anchored(cdfs: list[Cdf], level: sp.Expr, left: bool, right: bool) -> Ends:
    """The shortest interval that has the level under every distribution and reaches the given ends of the span."""
    lo, hi = cdfs[0].span[:2]
    return (
        lo if left else _outermost([cdf.quantile(1 - level) for cdf in cdfs], LOWER),
        hi if right else _outermost([cdf.quantile(level) for cdf in cdfs], UPPER),
    )


def _level_set(prior: ImprecisePrior, cdfs: list[Cdf], level: sp.Expr) -> Ends:
    model, sample, span = prior.model, prior.sample, cdfs[0].span
    if sample.size == 0:
        raise InvalidInput('without data the likelihood is flat; use the kind "shortest" or "union"')
    (theta,), a, b = model.parameters, coordinate("a", False), coordinate("b", False)
    best = (model.maximiser(sample) or {}).get(theta)
    if best is None:
        raise Undecided('the likelihood has no peak in closed form; use the kind "shortest" or "union"')
    if best in span[:2]:
        return _anchored(cdfs, level, best == span.lo, best == span.hi)
    if not all(cdf.formula.has(cdf.x) for cdf in cdfs):
        return span.lo, span.hi
    height = model.natural[0] * sample.total[0] - sample.size * model.log_partition
    mirror = ImplicitRoot(height.xreplace({theta: b}) - height.xreplace({theta: a}), b, best, span.hi)
    left = _outermost([ImplicitRoot(cdf(mirror) - cdf(a) - level, a, span.lo, best) for cdf in cdfs], LOWER)
    return left, substitute(mirror, {a: left})


def _shortest(cdfs: list[Cdf], level: sp.Expr) -> Ends:
    """The width needed under one unimodal distribution dips once as the interval slides, so two of them decide."""
    left, right = (any(cdf.formula == constant for cdf in cdfs) for constant in (1, 0))
    if left or right:
        return _anchored(cdfs, level, left, right)
    own = {cdf: _densest(cdf, level) for cdf in cdfs}
    if len(own) == 1:
        return own[cdfs[0]]
    order = sorted(own, key=lambda cdf: _inner(own[cdf][0], LOWER))
    options = list(dict.fromkeys(_shared(one, other, own, level) for one, other in combinations(order, 2)))
    return options[0] if len(options) == 1 else max(options, key=lambda ends: (ends[1] - ends[0]).evalf(20))


def _densest(cdf: Cdf, level: sp.Expr) -> Ends:
    """The interval of highest density."""
    x, a, inside = cdf.x, coordinate("a", False), tuple(cdf.span.interior().relations(cdf.x))
    density = sp.factor(cdf.formula.diff(x))
    slope = log_derivative(density, x)
    for sign in (-1, 1):
        if has_sign(sign * slope, ">=", inside):
            return _anchored([cdf], level, sign < 0, sign > 0)
    if not any(
        Shape.FALLING in shape_of(sp.cancel(slope * x**k), x, inside) for k in (0, 1, 2) if k == 0 or x.is_positive
    ):
        raise Undecided('a posterior may have several modes, which "shortest" cannot treat; use "union"')
    if cdf.formula.has(sp.erf) and cdf.span.lo == -sp.oo:
        return cdf.quantile((1 - level) / 2), cdf.quantile((1 + level) / 2)
    end = cdf.quantile(cdf(a) + level)
    balance = substitute(density, {x: end}) - substitute(density, {x: a})
    start = ImplicitRoot(balance, a, cdf.span.lo, _inner(cdf.quantile(1 - level), UPPER))
    return start, substitute(end, {a: start})


def _shared(one: Cdf, other: Cdf, own: dict[Cdf, Ends], level: sp.Expr) -> Ends:
    """The shortest interval for two distributions, of which the first has its own further left."""
    for chosen, second in ((one, other), (other, one)):
        start, end = own[chosen]
        if at_least_as_far(second(end) - second(start), level, UPPER):
            return start, end
    a = coordinate("a", False)
    end = one.quantile(one(a) + level)
    last = min(_inner(own[other][0], UPPER), _inner(one.quantile(1 - level), UPPER))
    start = ImplicitRoot(other(end) - other(a) - level, a, _inner(own[one][0], LOWER), last)
    return start, substitute(end, {a: start})


def _inner(end: sp.Expr, side: int) -> sp.Expr:
    """A rational just inside the end of a bracket, which is cheaper to evaluate."""
    return rational_bounds(end, 9)[side == LOWER]
