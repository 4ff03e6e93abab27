"""Failures before the first success."""

from typing import Any

import sympy as sp

from symbelief.exact.numbers import Number
from symbelief.exact.powers import power
from symbelief.models.families.negative_binomial import NegativeBinomial


class Geometric(NegativeBinomial):
    """P(x) = chance (1 - chance)**x, for x = 0, 1, ... failures.

    >>> Geometric(sp.Symbol("theta")).likelihood([0, 3])
    theta**2*(1 - theta)**3
    """

    def __init__(self, chance: Number, *, known: Any = ()) -> None:
        self._begin(known)
        self._define(sp.S.One, chance)

    def _cdf(self, x: sp.Expr) -> sp.Expr:
        return 1 - power(1 - self.chance, x + 1)
