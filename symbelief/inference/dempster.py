"""Dempster's method: the belief that an equation X = a(theta, U) and the data put on theta."""

from functools import reduce
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.budget import budget
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, as_conditions
from symbelief.exact.numbers import INFINITIES
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.counts import count_belief
from symbelief.inference.equation import SamplingEquation
from symbelief.inference.fiducial import fiducial
from symbelief.inference.intervals import band_belief
from symbelief.inference.likelihood import observed
from symbelief.inference.rule import combined
from symbelief.models import Binomial, Model, NegativeBinomial, Poisson, Uncertain
from symbelief.models.algebra import joined_powers
from symbelief.models.family import Family
from symbelief.models.sample import Sample
from symbelief.models.spaces import bounds, ends, interior, within
from symbelief.proof.prover import prove


def dempster_belief(model: Model, data: Any, given: Any = ()) -> ParameterBelief:
    """Dempster's belief about the one parameter of a model, or of a `SamplingEquation`.

    A trial succeeds when a uniform U is at most the chance, and Poisson counts are arrivals of a unit-rate process. Any
    other model is drawn by inverting its distribution function.

    >>> from symbelief import Bernoulli
    >>> theta = sp.Symbol("theta")
    >>> dempster_belief(Bernoulli(theta), [1, 0, 1]).pqr(theta <= 0.5)
    (1/8, 1/2, 3/8)
    """
    sample, conditions = observed(model, data, given)
    with budget():
        if sample.size == 0 and not sample.uncertain:
            return ConsonantBelief._of(sp.S.One, model.space, conditions, sp.And(*model.constraints), model=model)
        if isinstance(model, SamplingEquation):
            return reduce(combined, model._beliefs(sample, conditions))
        if len(model.parameters) != 1 or not isinstance(model.space[model.parameters[0]], sp.Interval):
            raise InvalidInput("Dempster's method takes one real parameter; use likelihood_belief for other models")
        if isinstance(model, Binomial | NegativeBinomial | Poisson):
            if sample.uncertain:
                raise InvalidInput("Dempster's method takes counts as certain; use likelihood_belief for these data")
            return count_belief(model, sample, conditions)
        parts = [_within(model, _as_interval(each), count, conditions) for each, count in sample.uncertain]
        if model.discrete:
            parts += [_within(model, sp.FiniteSet(point), count, conditions) for point, count in _points(sample)]
        elif sample.size != 0:
            parts.append(fiducial(model, sample, _drift(model, conditions), conditions))
        return reduce(combined, parts)


def _points(sample: Sample) -> tuple[tuple[Any, sp.Expr], ...]:
    if sample.points is None:
        raise InvalidInput("Dempster's belief for this model depends on each observation; list them")
    return sample.points


def _as_interval(observation: Uncertain) -> sp.Interval:
    (region, degree), *others = observation.pieces
    if others or degree != 1 or not isinstance(region, sp.Interval):
        raise InvalidInput("Dempster's method takes precise values and intervals; use likelihood_belief for the rest")
    return region


def _within(model: Model, values: sp.Set, count: sp.Expr, conditions: Conditions) -> ParameterBelief:
    """X lies among the values when U lies between the distribution function before and after them."""
    before = sp.Interval(-sp.oo, values.inf, True, not getattr(values, "left_open", False))
    lower = model.prob(before) if before is not sp.EmptySet else sp.S.Zero
    return band_belief(model, lower + model.prob(values), lower, count, conditions)


def _carries_an_end(drift: sp.Expr, model: Model, facts: Conditions) -> bool:
    """Whether no mass flows through one end of the support. A flat density would fit any drift without this."""
    if not isinstance(model.support, sp.Interval):
        return False
    return any(
        end in INFINITIES
        or prove(sp.Eq(drift.xreplace({model.variable: end}), end.diff(*model.parameters), evaluate=False), facts)
        for end in ends(model.support)
    )


def _drift(model: Model, conditions: Conditions) -> sp.Expr:
    """How fast an observation moves with the parameter while U = F(X) stays fixed, up to its sign."""
    (parameter,), x, t = model.parameters, model.variable, sp.Dummy()
    facts = [*conditions, *bounds(interior(model.space))]
    if isinstance(model, Family):
        cdf = model._cdf(x)
    else:
        for drift in (sp.S.One, x / parameter, -x / parameter):  # location, scale and rate need no integral
            flow = model.density.diff(parameter) + (drift * model.density).diff(x)
            on_support = as_conditions([facts, within(x, model.support)])
            if prove(sp.Eq(flow, 0, evaluate=False), on_support) and _carries_an_end(
                drift, model, as_conditions(facts)
            ):
                return drift
        inside = [*facts, *within(t, interior({x: model.support})[x])]
        cdf = model.prob(x <= t, inside).xreplace({t: x})
    slope = sp.expand_mul(cdf.diff(parameter) / model.density)
    return compact(sp.Add(*(joined_powers(sp.expand_power_base(term, force=True)) for term in sp.Add.make_args(slope))))
