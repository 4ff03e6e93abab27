"""The likelihood of an uncertain observation: the sum or integral of density times plausibility."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.cache import cacheit

from symbelief.exact.conditions import Conditions
from symbelief.exact.powers import substitute
from symbelief.models.integrals import integral_over
from symbelief.models.sample import Point
from symbelief.models.spaces import ends, within
from symbelief.models.uncertain import Uncertain, bell_of, true_value
from symbelief.optimize.spans import membership
from symbelief.proof.rational import coefficients

if TYPE_CHECKING:
    from symbelief.models.model import Model


def factor_of(model: "Model", observation: Uncertain) -> sp.Expr:
    degrees: Counter[Point] = Counter()
    terms = []
    for region, degree in observation.pieces:
        if isinstance(region, frozenset):
            degrees.update({point: degree * once for point, once in _counted_once(model._possible(region))})
        elif degree.has(true_value()):
            terms.append(_sloping(model, region, degree, observation.conditions))
        else:
            terms.append(degree if region is ... else degree * model.prob(region, observation.conditions))
    return sp.Add(*terms, *(degree * model._density_at(point) for point, degree in degrees.items()))


def _counted_once(points: frozenset[Point]) -> Iterator[tuple[Point, sp.Expr]]:
    """Each point with the weight 1, or 0 where its symbols make it equal to one before it."""
    seen = [point for point in points if not getattr(point, "free_symbols", None)]
    yield from ((point, sp.S.One) for point in seen)
    for point in sp.ordered(points.difference(seen)):
        yield point, sp.Piecewise((1, sp.And(*(sp.Ne(point, other) for other in seen))), (0, True))
        seen.append(point)


def _sloping(model: "Model", region: sp.Interval, degree: sp.Expr, given: Conditions) -> sp.Expr:
    """One side of a fuzzy number. Where it can be, it is integrated once for all observations and then filled in."""
    x, support = true_value(), model.support
    if not isinstance(support, sp.Interval) or support.free_symbols or region.free_symbols:
        f = degree.xreplace({x: model.variable})
        return model.expect(sp.Piecewise((f, membership(model.variable, region)), (0, True)), given)
    if bell := bell_of(degree):
        stand_ins, formula = blurred(model)
        return bell[0] * substitute(formula, dict(zip(stand_ins, bell[1:], strict=True)))
    lo, hi = max(region.start, support.start), min(region.end, support.end)
    if lo >= hi:
        return sp.S.Zero
    stand_ins, moments = partial_moments(model, lo == support.start, hi == support.end)
    values, line = dict(zip(stand_ins, (lo, hi), strict=True)), coefficients(degree, x) or ()
    return sp.Add(*(weight * substitute(moment, values) for weight, moment in zip(line, moments, strict=True)))


@cacheit
def partial_moments(model: "Model", from_start: bool, to_end: bool) -> tuple[tuple[sp.Symbol, ...], list[sp.Expr]]:
    """Stand-ins for the ends of a part of the support, and the integrals of the density and of x times it there."""
    stand_ins = sp.Dummy("lo", real=True), sp.Dummy("hi", real=True)
    first, last = ends(model.support)
    lo, hi = first if from_start else stand_ins[0], last if to_end else stand_ins[1]
    inside = [relation for end in stand_ins for relation in within(end, sp.Interval.open(first, last))]
    facts = model._facts([*inside, lo < hi])
    part = {model.variable: sp.Interval(lo, hi)}
    return stand_ins, [integral_over(model.variable**k * model.density, part, facts) for k in (0, 1)]


@cacheit
def blurred(model: "Model") -> tuple[tuple[sp.Symbol, ...], sp.Expr]:
    """Stand-ins for the centre and variance of a Gaussian contour, and the factor in them."""
    centre, variance = sp.Dummy("m", dummy_index=0, real=True), sp.Dummy("w", dummy_index=0, positive=True)
    return (centre, variance), model.expect(sp.exp(-((model.variable - centre) ** 2) / (2 * variance)))
