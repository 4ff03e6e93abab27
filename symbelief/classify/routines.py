"""Enclosures of a prior set's predictive bounds at many values, far sooner than the exact bounds at each."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from symbelief.exact.ball_functions import hull
from symbelief.exact.balls import compile_balls, to_ball
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.imprecise import ImprecisePrior
from symbelief.models import ConjugatePrior
from symbelief.models.sample import Sample

Routine = Callable[[Any], list[Any]]
"""From a ball around a value to balls around the lower and the upper predictive, or to none if it cannot tell."""

BISECTIONS = 130


def routine_for(prior: ImprecisePrior, sample: Sample) -> Routine:
    x, means = sp.Dummy("x", real=True), prior.mean_statistic
    if isinstance(means, sp.Interval) and means.measure.is_finite and not isinstance(prior.strength, sp.Set):
        y = sp.Dummy("y", real=True)
        member = ConjugatePrior(prior.model, prior.strength, y, (y > means.start, y < means.end))
        return _along_means(member.update(prior.sample).update(sample).predictive(x), x, y, means)
    formulas = prior.update(sample).predictive_bounds(x)
    parts = [] if sp.Tuple(*formulas).has(ImplicitNumber) else [compile_balls(f, [x]) for f in formulas]
    return lambda point: [part(point) for part in parts]


def _along_means(predictive: sp.Expr, x: sp.Symbol, y: sp.Symbol, means: sp.Interval) -> Routine:
    """The predictive has one peak in the prior mean, so it is least at an end and greatest where its slope turns."""
    height, slope = (compile_balls(f, [x, y]) for f in (predictive, predictive.diff(y)))

    def bounds(point: Any) -> list[Any]:
        left, right = to_ball(means.start), to_ball(means.end)
        ends = height(point, left), height(point, right)
        if slope(point, right) > 0 or slope(point, left) < 0:
            return [ends[0].min(ends[1]), ends[0].max(ends[1])]
        for _ in range(BISECTIONS):
            middle = (left + 2 * right) / 3  # off centre, where a symmetric peak would leave no sign
            if not ((sign := slope(point, middle)) > 0 or sign < 0):
                break
            left, right = (middle, right) if sign > 0 else (left, middle)
        return [ends[0].min(ends[1]), height(point, hull(left, right))]

    return bounds
