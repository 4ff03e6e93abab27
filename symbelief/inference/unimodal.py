"""Proofs that a likelihood of uncertain data has one peak."""

from typing import Any

import sympy as sp

from symbelief.inference.heights import SCALE, straightened
from symbelief.models import Categorical, Gamma, Normal, Poisson
from symbelief.models.sample import Sample
from symbelief.models.uncertain import Uncertain
from symbelief.optimize.isolate import isolate
from symbelief.optimize.slopes import log_derivative
from symbelief.optimize.spans import Span


def is_concave(model: Any, sample: Sample, parameters: tuple[sp.Symbol, ...]) -> bool:
    """Whether the log-likelihood is concave on some scale of these parameters. Smoothing keeps log-concavity."""
    observations = [each for each, _ in sample.uncertain]
    if isinstance(model, Categorical):
        return True
    if not has_no_gaps(sample):
        return False
    if isinstance(model, Normal) and parameters == (model.mean,):
        return True
    if isinstance(model, Gamma) and not model.shape.has(*parameters):
        # The density is log-concave in log(x), and so is a trapezoid on the positive numbers.
        return all(_is_crisp(each) or all(region.start >= 0 for region, _ in each.pieces) for each in observations)
    return isinstance(model, Normal | Poisson) and all(map(_is_crisp, observations))


def has_no_gaps(sample: Sample) -> bool:
    """Whether every uncertain observation is an interval or a fuzzy number."""
    return all(isinstance(region, sp.Interval) for each, _ in sample.uncertain for region, _ in each.pieces)


def _is_crisp(observation: Uncertain) -> bool:
    return [weight for _, weight in observation.pieces] == [1]


def has_one_peak(model: Any, sample: Sample, likelihood: sp.Expr) -> bool:
    """Whether interval arithmetic proves that the score of the one parameter never turns from negative to positive."""
    ((x, region),) = model.space.items()
    turning = _turning_range(model, sample)
    if not turning and (change := straightened(likelihood, model.space)):
        likelihood, x = likelihood.xreplace(change), SCALE
    lo, hi = turning or region.args[:2]
    parts = isolate(log_derivative(likelihood, x), x, Span(lo, hi, True, True))
    return all(proved.sign or proved.direction == -1 for _, proved in parts)


def _turning_range(model: Any, sample: Sample) -> list[sp.Expr] | None:
    """Where the model's mean lies among the data. Beyond all of them, every factor falls as the mean moves away."""
    if tuple(model.statistic) != (model.variable,):
        return None
    regions = [region for each, _ in sample.uncertain for region, _ in each.pieces if region is not ...]
    data = [x for region in regions for x in (region if isinstance(region, frozenset) else (region.inf, region.sup))]
    data += [sample.total[0] / sample.size] if sample.size != 0 else []
    if not all(isinstance(x, sp.Rational) for x in data) or len(set(data)) < 2:
        return None
    ((x, space),) = model.space.items()
    ends = [(model.parameters_for((mean,)) or {}).get(x) for mean in (min(data), max(data))]
    return sorted(ends) if all(isinstance(end, sp.Rational) and end in space.closure for end in ends) else None
