"""Successes in a fixed number of trials."""

from functools import cached_property
from typing import Any

import sympy as sp

from symbelief.exact.numbers import Number
from symbelief.exact.special import BetaCDF
from symbelief.models.algebra import logarithm
from symbelief.models.families.base import NamedExponential
from symbelief.models.law import Law
from symbelief.models.sample import Vector
from symbelief.models.spaces import integers


class Binomial(NamedExponential):
    """P(x) = C(trials, x) chance**x (1 - chance)**(trials - x). The number of trials is always known.

    >>> Binomial(3, sp.Symbol("theta")).density_at(2)
    3*theta**2*(1 - theta)
    """

    trials: sp.Expr
    chance: sp.Expr

    def __init__(self, trials: Number, chance: Number, *, known: Any = ()) -> None:
        self._begin(known)
        self._define(self._count("trials", trials), chance)

    def _define(self, trials: sp.Expr, chance: Number) -> None:
        p = self._argument("chance", chance, sp.Interval(0, 1))
        x = self._observe(integers(0, trials))
        self._set(trials=trials, chance=p)
        self._form(
            statistic=[x],
            natural=[logarithm(p) - logarithm(1 - p)],
            log_partition=-trials * logarithm(1 - p),
            mean=[trials * p],
        )

    @cached_property
    def density(self) -> sp.Expr:
        x = self.variable
        return self.carrier * self.chance**x * (1 - self.chance) ** (self.trials - x)

    @cached_property
    def carrier(self) -> sp.Expr:
        return sp.S.One if self.trials == 1 else sp.binomial(self.trials, self.variable)

    def _cdf(self, x: sp.Expr) -> sp.Expr:
        return BetaCDF(self.trials - x, x + 1, 1 - self.chance)

    def margins(self, size: sp.Expr, total: Vector) -> Vector:
        return total[0], size * self.trials - total[0]

    def normaliser(self, strength: sp.Expr, total: Vector) -> sp.Expr:
        a, b = self.margins(strength, total)
        return sp.gamma(a + b) / (sp.gamma(a) * sp.gamma(b))

    def conjugate_law(self, strength: sp.Expr, total: Vector) -> Law:
        a, b = self.margins(strength, total)
        return Law("Beta", self.chance, a=a, b=b)

    def sum_of(self, draws: Number) -> "Binomial":
        return Binomial(draws * self.trials, self.chance, known=self.known)
