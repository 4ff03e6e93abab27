"""The base of the named families that are exponential."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.numbers import Number
from symbelief.models.exponential_family import ExponentialFamily
from symbelief.models.family import Family
from symbelief.models.sample import Sample, Vector


class NamedExponential(Family, ExponentialFamily):
    """A subclass calls `_form`, and writes `_cdf`, `margins`, `normaliser`, `conjugate_law` and `sum_of`."""

    def _form(
        self,
        density: sp.Expr,
        *,
        carrier: Number = 1,
        statistic: Sequence[sp.Expr],
        natural: Sequence[sp.Expr],
        log_partition: sp.Expr,
        mean: Sequence[sp.Expr],
    ) -> None:
        """Declare the density, its exponential form, and the expectation of the statistic."""
        self._declare(carrier, statistic, natural, log_partition)
        self._set(density=density, mean_statistic=tuple(mean))

    def _checked(self, solution: Substitution | None, sample: Sample) -> Substitution | None:
        """The space of a named family takes in every possible mean, so there is nothing to check."""
        return solution

    def _is_plainly_possible(self, regions: list[Any]) -> bool:
        """With unknown parameters, every point of the support can occur."""
        if self.parameters and all(region is ... or isinstance(region, frozenset) for region in regions):
            return all(self._possible(region) for region in regions if region is not ...)
        return super()._is_plainly_possible(regions)

    def proper(self, strength: sp.Expr, total: Vector) -> Conditions:
        return ()
