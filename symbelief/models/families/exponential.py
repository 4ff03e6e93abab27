"""Waiting times."""

from typing import Any

import sympy as sp

from symbelief.exact.numbers import Number
from symbelief.models.families.gamma import Gamma


class Exponential(Gamma):
    """f(x) = rate exp(-rate x) for x >= 0.

    >>> Exponential(sp.Symbol("rate")).likelihood([2, sp.Interval(5, sp.oo)])
    rate*exp(-7*rate)
    """

    def __init__(self, rate: Number, *, known: Any = ()) -> None:
        self._begin(known)
        self._define(sp.S.One, rate)
