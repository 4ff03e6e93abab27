"""One trial."""

from typing import Any

import sympy as sp

from symbelief.exact.compact import compact
from symbelief.exact.numbers import Number
from symbelief.models.families.binomial import Binomial
from symbelief.models.sample import Point, Vector


class Bernoulli(Binomial):
    """P(x) = chance**x (1 - chance)**(1 - x) for x = 0, 1.

    >>> Bernoulli(sp.Symbol("theta")).likelihood([1, 0, 1])
    theta**2*(1 - theta)
    """

    def __init__(self, chance: Number, *, known: Any = ()) -> None:
        self._begin(known)
        self._define(sp.S.One, chance)

    def textbook_predictive(self, strength: sp.Expr, total: Vector, point: Point) -> sp.Expr:
        outcomes = zip(self.margins(strength, total), (point, 1 - point), strict=True)
        return sp.Mul(*(compact(share, strength) ** times for share, times in outcomes if times != 0))
