"""The sum of the logarithms of many observations, as one exact number."""

from collections.abc import Iterable
from typing import Any

import sympy as sp
from flint import arb

from symbelief.exact.implicit_number import ImplicitNumber

MAX_WRITTEN_LOGARITHMS = 12


class LogSum(ImplicitNumber):
    """The logarithm of a product of (positive integer, exponent) pairs, which stand for ``size`` observations.

    It has no arguments, so that SymPy never walks through the data.
    """

    is_Atom = is_real = True
    size: int
    powers: tuple[tuple[int, int], ...]

    def __new__(cls, size: int, powers: Iterable[tuple[int, int]]) -> "LogSum":
        self: LogSum = sp.Expr.__new__(cls)
        self.size, self.powers = size, tuple(sorted(powers))
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.size, self.powers

    _hashable_content = __getnewargs__

    def _ball_(self) -> arb:
        return sum((arb(base).log() * exponent for base, exponent in self.powers), arb(0))

    def _definition_text(self, printer: Any) -> str:
        return f"Sum(log(x_i), (i, 1, {self.size}))"

    def _definition_latex(self, printer: Any) -> str:
        return rf"\left(\sum_{{i=1}}^{{{self.size}}} \ln x_i\right)"
