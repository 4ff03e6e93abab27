"""Sums of waiting times."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import sympy as sp

from symbelief.exact.conditions import Substitution
from symbelief.exact.implicit import ImplicitRoot
from symbelief.exact.numbers import Number
from symbelief.exact.special import GammaCDF
from symbelief.models.algebra import solve_in_turn
from symbelief.models.families.base import NamedExponential
from symbelief.models.law import Law
from symbelief.models.sample import Sample, Vector
from symbelief.models.spaces import positive


class Gamma(NamedExponential):
    """f(x) = rate**shape x**(shape - 1) exp(-rate x) / Gamma(shape) for x > 0.

    The statistic is x if only the rate is unknown, log(x) if only the shape is, and (x, log(x)) if both are.

    >>> Gamma(3, sp.Symbol("rate")).likelihood([1, 4])
    rate**6*exp(-5*rate)
    """

    shape: sp.Expr
    rate: sp.Expr

    def __init__(self, shape: Number, rate: Number, *, known: Any = ()) -> None:
        self._begin(known)
        self._define(self._argument("shape", shape, positive()), rate)

    def _define(self, a: sp.Expr, rate: Number) -> None:
        r = self._argument("rate", rate, positive())
        x = self._observe(sp.Interval(0, sp.oo, left_open=a != 1))
        self._set(shape=a, rate=r)
        if not self._is_unknown(a):
            self._form(statistic=[x], natural=[-r], log_partition=-a * sp.log(r), mean=[a / r])
            return
        used = slice(0 if self._is_unknown(r) else 1, None)
        self._form(
            statistic=[x, sp.log(x)][used],
            natural=[-r, a][used],
            log_partition=sp.log(sp.gamma(a)) - a * sp.log(r),
            mean=[a / r, sp.digamma(a) - sp.log(r)][used],
        )

    @cached_property
    def density(self) -> sp.Expr:
        a, r, x = self.shape, self.rate, self.variable
        return r**a * x ** (a - 1) * sp.exp(-r * x) / sp.gamma(a)

    @cached_property
    def carrier(self) -> sp.Expr:
        a, r, x = self.shape, self.rate, self.variable
        if not self._is_unknown(a):
            return x ** (a - 1) / sp.gamma(a)
        return 1 / x if self._is_unknown(r) else sp.exp(-r * x) / x

    def _cdf(self, x: sp.Expr) -> sp.Expr:
        return GammaCDF(self.shape, self.rate * x)

    def parameters_for(self, mean: Vector) -> Substitution | None:
        if not self._is_unknown(self.shape):
            return super().parameters_for(mean)
        shape = _best_shape(mean[-1], lambda a: a / mean[0] if len(mean) == 2 else self.rate)
        return solve_in_turn([(self.shape, shape), (self.rate, shape / mean[0])][: len(mean)], self.parameters)

    def ridge(self, sample: Sample, held: sp.Symbol) -> Substitution | None:
        mean, mean_log = (part / sample.size for part in sample.total)
        if self.shape.has(held):
            return self._other(held, self.rate, self.shape / mean)
        return self._other(held, self.shape, _best_shape(mean_log, lambda _: self.rate))

    def margins(self, size: sp.Expr, total: Vector) -> Vector:
        if len(total) == 2:  # the arithmetic mean is at least the geometric one
            return total[0], size * sp.log(total[0] / size) - total[1]
        return () if self._is_unknown(self.shape) else total

    def normaliser(self, strength: sp.Expr, total: Vector) -> sp.Expr:
        if self._is_unknown(self.shape):
            return super().normaliser(strength, total)
        shape = strength * self.shape + 1
        return total[0] ** shape / sp.gamma(shape)

    def conjugate_law(self, strength: sp.Expr, total: Vector) -> Law | None:
        if self._is_unknown(self.shape):
            return None
        return Law("Gamma", self.rate, shape=strength * self.shape + 1, rate=total[0])

    def sum_of(self, draws: Number) -> "Gamma":
        return Gamma(draws * self.shape, self.rate, known=self._known_with(draws))


def _best_shape(mean_log: sp.Expr, rate: Callable[[sp.Symbol], sp.Expr]) -> sp.Expr:
    """The shape at which log(x) has this mean. The rate may go with the shape."""
    a = sp.Dummy("a", positive=True)
    return ImplicitRoot(sp.digamma(a) - sp.expand_log(sp.log(rate(a))) - mean_log, a, 0, sp.oo)
