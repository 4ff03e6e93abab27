"""A distribution of a model's parameters, which updates and predicts by integration."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.numbers import Number
from symbelief.exact.powers import power
from symbelief.exact.symbols import symbols_in
from symbelief.models.distribution import Distribution
from symbelief.models.exponential_family import ExponentialFamily
from symbelief.models.predictive import Predictive
from symbelief.models.products import packed_likelihood
from symbelief.models.sample import MAX_LISTED_POINTS, Point, Sample, as_count, is_sequence, replaced
from symbelief.models.spaces import bounds


class Posterior(Distribution):
    """What is left of a conjugate prior after uncertain observations. `ConjugatePrior` adds the closed forms."""

    model: ExponentialFamily

    def __init__(self, model: ExponentialFamily, law: Distribution) -> None:
        self._set(**vars(law), model=model)

    def update(self, data: Any) -> Any:
        sample = self.model.read(data)
        return Posterior(self.model, self._given(sample))

    def _given(self, sample: Sample) -> Distribution:
        return self._times(packed_likelihood(self.model, sample, integrated=True), sample.conditions, check_sign=False)

    def predictive(self, x: Any, draws: Number = 1) -> sp.Expr:
        """The probability or density of the next observation, of a list of them, or that ``draws`` add up to x."""
        draws, implied = as_count(draws, "the number of draws")
        if isinstance(x, list) and draws == 1 and (not self.model.dimension or any(map(is_sequence, x))):
            return self.marginal_likelihood(x)
        model = self.model if draws == 1 else self.model.sum_of(draws)
        point, inside = model._point(x)
        if draws == 1 and (closed := self._closed_predictive(point)) is not None:
            return closed
        return self.expect(model._density_at(point), [implied, inside, model.conditions])

    def _plainly(self, prevision: Callable[["Posterior"], sp.Expr], given: Any) -> sp.Expr:
        """A prevision under this distribution, or under an equal one that is easier to integrate."""
        return prevision(self)

    def _closed_predictive(self, point: Point) -> sp.Expr | None:
        return None

    def _next_density(self, variable: Any) -> sp.Expr:
        names = variable if isinstance(variable, tuple) else (variable,)
        renamed = dict(zip(self.model._sample_space, names, strict=True))
        return self.expect(*replaced((self.model.density, bounds(self.model._sample_space)), renamed))

    @property
    def next(self) -> Predictive:
        """The distribution of the next observation."""
        return Predictive(self)

    def marginal_likelihood(self, data: Any) -> sp.Expr:
        """The probability or density of the observations, in their order."""
        model, sample = self.model, self.model.read(data)
        product = model.kernel(sample.size, sample.total) * model.uncertain_likelihood(sample)
        return self._carrier_of(sample) * self.expect(product, sample.conditions)

    def _carrier_of(self, sample: Sample) -> sp.Expr:
        if sample.points is not None:
            return sp.Mul(*(power(self.model._carrier_at(point), count) for point, count in sample.points))
        if not self.model.carrier.has(*symbols_in(self.model.variable)):
            return power(self.model.carrier, sample.size)
        raise InvalidInput(
            f"this needs the observations themselves, with at most {MAX_LISTED_POINTS:,} distinct values; "
            "for the probability of their sum use predictive(total, draws=size)"
        )

    def subs(self, mapping: Mapping[Any, Number]) -> "Posterior":
        return Posterior(self.model.subs(mapping), super().subs(mapping))
