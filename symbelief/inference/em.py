"""Evidential EM: climb the likelihood of uncertain data through the expected sufficient statistic."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import budget
from symbelief.exact.conditions import Substitution, as_substitution
from symbelief.exact.numbers import number
from symbelief.exact.powers import substitute
from symbelief.inference.iteration import Arithmetic, LocalFit, Numbers, climb, dot
from symbelief.models import ExponentialFamily, Uncertain
from symbelief.models.sample import Sample, Vector, is_sequence
from symbelief.models.spaces import bounds, hull, interior, within
from symbelief.models.uncertain import bell_of
from symbelief.optimize.spans import spans_of


class Steps:
    """The E step and the M step of an exponential family, on numbers."""

    def __init__(self, model: Any, arithmetic: Arithmetic) -> None:
        if not isinstance(model, ExponentialFamily) or not model.parameters:
            raise InvalidInput("EM needs an exponential family with an unknown parameter; use likelihood_belief")
        self.model, self.arithmetic = model, arithmetic
        size, total = sp.Dummy(), tuple(sp.Dummy() for _ in model.statistic)
        solution = model.parameters_for(total)
        if solution is None:
            raise Undecided("the M step has no closed form in this family; use likelihood_belief(model, data).mle")
        self.fit = arithmetic.function([solution[x] for x in model.parameters], total)
        self._kernel = arithmetic.function([model.kernel(size, total)], (size, *total, *model.parameters))

    def expectations(self, sample: Sample) -> list[tuple[Any, Callable[..., list[Any]]]]:
        """Each part's count, and a function from the parameters to its likelihood and its expected statistic."""
        model, number = self.model, self.arithmetic.number
        parts: list[tuple[Any, Callable[..., list[Any]]]] = []
        for each, count in sample.uncertain:
            formulas = [model.factor(each), *model.expected_statistic(each)]
            function = self.arithmetic.function(formulas, model.parameters)
            parts.append((number(count), partial(self.arithmetic.carefully, function)))
        if sample.size != 0:
            mean = [number(part / sample.size) for part in sample.total]
            parts.append((number(sample.size), partial(self._precise, number(sp.S.One), mean)))
        return parts

    def _precise(self, one: Any, statistic: Numbers, *parameters: Any) -> list[Any]:
        return [*self._kernel(one, *statistic, *parameters), *statistic]

    def maximised(self, weights: Numbers, statistics: Sequence[Numbers]) -> list[Any]:
        """The parameters that fit a weighted mean of statistics."""
        size = sum(weights)
        return self.fit(*(dot(weights, part) / size for part in zip(*statistics, strict=True)))


def evidential_em(
    model: ExponentialFamily, data: Any, start: Any = None, *, steps: int | None = None, digits: int | None = 20
) -> LocalFit:
    """Climb the likelihood of uncertain data from ``start``, for at most ``steps`` steps.

    Iterates are rationals of ``digits`` digits. With ``digits=None`` they are exact, and may hold symbols.

    >>> from symbelief import Bernoulli
    >>> theta = sp.Symbol("theta")
    >>> evidential_em(Bernoulli(theta), [1, 0, Uncertain({1: 1, 0: 0.5})], steps=1, digits=None).estimate
    {theta: 5/9}
    """
    arithmetic = Arithmetic(digits, steps)
    with budget(), arithmetic.working():
        family = Steps(model, arithmetic)
        sample = model.read(data)
        if sample.size == 0 and not sample.uncertain:
            raise InvalidInput("there is nothing to fit; give at least one observation that says something")
        check_bounded(model, sample)
        counts, expectations = zip(*family.expectations(sample), strict=True)

        def update(parameters: Numbers) -> tuple[Numbers, Any]:
            rows = [expected(*parameters) for expected in expectations]
            height = dot(counts, [arithmetic.log(row[0]) for row in rows])
            return family.maximised(counts, [row[1:] for row in rows]), height

        return climb(update, starting_point(model, sample, start), arithmetic)


def check_bounded(model: Any, sample: Sample) -> None:
    """Precise values with no spread make a density unbounded, unless an uncertain observation excludes them."""
    try:
        model.estimable(replace(sample, uncertain=()))
    except InvalidInput:
        seen = [each.plausibility(x) for x, _ in sample.points or () for each, _ in sample.uncertain]
        if not sample.uncertain or (seen and 0 not in seen):
            raise


def starting_point(model: ExponentialFamily, sample: Sample, start: Any = None) -> Substitution:
    """The given start, completed by a fit to typical values of the observations or else by a point of the space."""
    count = len(model.parameters)
    point = {x: sp.Rational(1, count) if model.constraints else _inside(region) for x, region in model.space.items()}
    if not model.discrete and (mean := rough_statistic(model, sample)):
        point |= {x: value for x, value in (model.parameters_for(mean) or {}).items() if is_inside(model, {x: value})}
    return overridden(point, start, partial(is_inside, model))


def overridden(point: Substitution, start: Any, allowed: Callable[[Substitution], bool]) -> Substitution:
    if start is None:
        return point
    if not isinstance(start, Mapping) or not set(map(str, start)) <= set(map(str, point)):
        raise InvalidInput(f"start maps some of the parameters {tuple(point)} to values; got {start!r:.60}")
    point = point | as_substitution(start, point)
    if not allowed(point):
        raise InvalidInput(f"the start {point} must lie strictly inside the space, as EM cannot leave its edge")
    return point


def _inside(region: sp.Set) -> sp.Expr:
    return spans_of(hull(region))[0].sample()


def is_inside(model: ExponentialFamily, point: Substitution) -> bool:
    return all(
        substitute(relation, point) is not sp.false for relation in (*bounds(interior(model.space)), *model.constraints)
    )


def typical_value(observation: Uncertain) -> Any:
    """A value that a continuous observation makes plausible, to start from; ``...`` if it suggests none."""
    places: list[sp.Expr] = []
    for region, degree in observation.pieces:
        if isinstance(region, frozenset):
            places += (number(place, "a value") for place in region)
        elif region is not ...:
            edges = [end for span in spans_of(region) for end in span[:2] if not end.is_infinite]
            places += edges or (bell_of(degree) or ())[1:2]
    return sp.Add(*places) / len(places) if places else ...


def rough_statistic(model: ExponentialFamily, sample: Sample) -> Vector | None:
    """The mean statistic, with a typical value in place of each continuous observation that is uncertain."""
    typical = [typical_value(each) for each, _ in sample.uncertain if not model.discrete]
    inside = interior({model.variable: model.support})[model.variable]
    usable = [(x, sp.S.One) for x in typical if x is not ... and sp.false not in within(x, inside)]
    size, total = sample.size + len(usable), model._add_totals([sample.total, model._total(usable)])
    return tuple(part / size for part in total) if size != 0 else None


def each_observation(model: ExponentialFamily, data: Any) -> list[Sample]:
    """One sample for each observation, in order."""
    items = data.to_numpy() if hasattr(data, "to_numpy") else data
    if not is_sequence(items) or hasattr(items, "items"):
        raise InvalidInput(f"give the observations one by one, in a list or an array; got {data!r:.60}")
    samples = []
    for position, item in enumerate(items):
        try:
            samples.append(model.read([item]))
        except InvalidInput as error:
            raise InvalidInput(str(error).replace("position 0", f"position {position}")) from None
    return samples
