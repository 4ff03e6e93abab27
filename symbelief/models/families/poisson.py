"""Counts of events that occur at a constant rate."""

from functools import cached_property
from typing import Any

import sympy as sp

from symbelief.exact.numbers import Number
from symbelief.exact.powers import big_gamma
from symbelief.exact.special import GammaCDF
from symbelief.models.algebra import logarithm, product_of
from symbelief.models.families.base import NamedExponential
from symbelief.models.law import Law
from symbelief.models.sample import Point, Vector
from symbelief.models.spaces import integers
from symbelief.proof.products import MAX_GAMMA_SHIFT, rising


class Poisson(NamedExponential):
    """P(x) = rate**x exp(-rate) / x! for x = 0, 1, ...

    >>> Poisson(sp.Symbol("rate")).likelihood([2, 3])
    rate**5*exp(-2*rate)
    """

    rate: sp.Expr

    def __init__(self, rate: Number, *, known: Any = ()) -> None:
        self._begin(known)
        rate = self._argument("rate", rate, sp.Interval(0, sp.oo))
        x = self._observe(integers(0, sp.oo))
        self._set(rate=rate)
        self._form(statistic=[x], natural=[logarithm(rate)], log_partition=rate, mean=[rate])

    @cached_property
    def density(self) -> sp.Expr:
        return self.carrier * self.rate**self.variable * sp.exp(-self.rate)

    @cached_property
    def carrier(self) -> sp.Expr:
        return 1 / sp.factorial(self.variable)

    def _cdf(self, x: sp.Expr) -> sp.Expr:
        return 1 - GammaCDF(x + 1, self.rate)

    def margins(self, size: sp.Expr, total: Vector) -> Vector:
        return total

    def normaliser(self, strength: sp.Expr, total: Vector) -> sp.Expr:
        return strength ** total[0] / sp.gamma(total[0])

    def conjugate_law(self, strength: sp.Expr, total: Vector) -> Law:
        return Law("Gamma", self.rate, shape=total[0], rate=strength)

    def textbook_predictive(self, strength: sp.Expr, total: Vector, point: Point) -> sp.Expr:
        shape, short = total[0], point.is_Integer and point <= MAX_GAMMA_SHIFT
        ways = rising(shape, int(point)) if short else big_gamma(shape + point) / big_gamma(shape)
        chances = (strength / (strength + 1), shape), (strength + 1, -point)
        return product_of(ways / big_gamma(point + 1) if point.is_number else ways / sp.factorial(point), chances)

    def sum_of(self, draws: Number) -> "Poisson":
        return Poisson(draws * self.rate, known=self._known_with(draws))
