"""What is left of a conjugate prior after uncertain observations."""

from collections.abc import Mapping
from typing import Any

import sympy as sp

from symbelief.exact.numbers import Number
from symbelief.models.distribution import Distribution
from symbelief.models.model import Model


class Posterior(Distribution):
    """A distribution of a model's parameters that is no longer conjugate, but still updates and predicts."""

    model: Model

    def __init__(self, model: Model, law: Distribution) -> None:
        self._set(**vars(law), model=model)

    def update(self, data: Any) -> "Posterior":
        sample = self.model.read(data)
        return Posterior(self.model, self.times(self.model.likelihood(sample), sample.conditions))

    def predictive(self, x: Any) -> sp.Expr:
        """The probability or density of the next observation."""
        point, inside = self.model._point(x)
        return self.expect(self.model._density_at(point), inside)

    def subs(self, mapping: Mapping[Any, Number]) -> "Posterior":
        return Posterior(self.model.subs(mapping), super().subs(mapping))
