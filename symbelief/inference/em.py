"""Evidential EM: climb the likelihood of uncertain data through the expected sufficient statistic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import budget
from symbelief.inference.iteration import Arithmetic, LocalFit, Numbers, climb, dot
from symbelief.models import ExponentialFamily
from symbelief.models.rough import starting_point
from symbelief.models.sample import Sample, is_sequence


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

    >>> from symbelief import Bernoulli, Uncertain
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
