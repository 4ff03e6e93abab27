"""Failures before a given number of successes."""

from functools import cached_property
from typing import Any

import sympy as sp

from symbelief.exact.numbers import Number
from symbelief.exact.special import BetaCDF
from symbelief.models.algebra import logarithm
from symbelief.models.families.base import NamedExponential
from symbelief.models.law import Law
from symbelief.models.sample import Vector
from symbelief.models.spaces import integers, positive


class NegativeBinomial(NamedExponential):
    """P(x) = C(x + successes - 1, x) chance**successes (1 - chance)**x, for x = 0, 1, ... failures.

    The number of successes is always known, and need not be whole.

    >>> NegativeBinomial(2, sp.Symbol("theta")).density_at(3)
    4*theta**2*(1 - theta)**3
    """

    successes: sp.Expr
    chance: sp.Expr

    def __init__(self, successes: Number, chance: Number, *, known: Any = ()) -> None:
        self._begin(known)
        successes = self._exact(successes, "successes")
        self._set(_known=self._known_with(successes))
        self._define(self._argument("successes", successes, positive()), chance)

    def _define(self, r: sp.Expr, chance: Number) -> None:
        p = self._argument("chance", chance, sp.Interval.Lopen(0, 1))
        x = self._observe(integers(0, sp.oo))
        self._set(successes=r, chance=p)
        self._form(
            statistic=[x],
            natural=[logarithm(1 - p)],
            log_partition=-r * logarithm(p),
            mean=[r * (1 - p) / p],
        )

    @cached_property
    def density(self) -> sp.Expr:
        return self.carrier * self.chance**self.successes * (1 - self.chance) ** self.variable

    @cached_property
    def carrier(self) -> sp.Expr:
        return sp.S.One if self.successes == 1 else sp.binomial(self.variable + self.successes - 1, self.variable)

    def _cdf(self, x: sp.Expr) -> sp.Expr:
        return BetaCDF(self.successes, x + 1, self.chance)

    def margins(self, size: sp.Expr, total: Vector) -> Vector:
        return total

    def normaliser(self, strength: sp.Expr, total: Vector) -> sp.Expr:
        a, b = self.conjugate_law(strength, total).parameters.values()
        return sp.gamma(a + b) / (sp.gamma(a) * sp.gamma(b))

    def conjugate_law(self, strength: sp.Expr, total: Vector) -> Law:
        return Law("Beta", self.chance, a=strength * self.successes + 1, b=total[0])

    def sum_of(self, draws: Number) -> "NegativeBinomial":
        return NegativeBinomial(draws * self.successes, self.chance, known=self.known)
