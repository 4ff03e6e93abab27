"""The base of the named families that are exponential."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from symbelief.exact.conditions import Conditions, Substitution
from symbelief.models.algebra import solve_for
from symbelief.models.exponential_family import ExponentialFamily
from symbelief.models.family import Family
from symbelief.models.sample import Sample, Vector

Exprs = Sequence[sp.Expr]


class NamedExponential(Family, ExponentialFamily):
    """A subclass calls `_form`, and writes `_cdf`, `margins`, `normaliser`, `conjugate_law` and `sum_of`.

    Its `density` and `carrier` are cached properties: SymPy builds them slowly, and summarised data needs neither.
    """

    def _form(self, *, statistic: Exprs, natural: Exprs, log_partition: sp.Expr, mean: Exprs) -> None:
        """Declare the exponential form, and the expectation of the statistic."""
        self._declare(statistic, natural, log_partition)
        self._set(mean_statistic=tuple(mean))

    def _checked(self, solution: Substitution | None, sample: Sample) -> Substitution | None:
        """The space of a named family takes in every possible mean, so there is nothing to check."""
        return solution

    def _is_plainly_possible(self, regions: list[Any]) -> bool:
        """With unknown parameters, every point of the support can occur."""
        if self.parameters and all(region is ... or isinstance(region, frozenset) for region in regions):
            return all(self._possible(region) for region in regions if region is not ...)
        return super()._is_plainly_possible(regions)

    def _other(self, held: sp.Symbol, argument: sp.Expr, value: sp.Expr) -> Substitution | None:
        """The parameter that is not held, such that its argument has this value."""
        (other,) = set(self.parameters) - {held}
        solution = solve_for(other, argument, value)
        return None if solution is None else {other: solution}

    def proper(self, strength: sp.Expr, total: Vector) -> Conditions:
        return ()
