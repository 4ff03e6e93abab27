"""Roots and logarithms of rationals in the form that SymPy gives them, without its slow search for a simpler one."""

from collections.abc import Iterable
from functools import cache
from math import isqrt, prod

import sympy as sp
from flint import fmpz
from sympy.core.add import _addsort
from sympy.core.mul import _unevaluated_Mul

MAX_FACTORED_INTEGER = 2**64
MAX_SIMPLIFIED_ROOT = 2**1000


def prime_powers(whole: int) -> list[tuple[int, int]]:
    """The factors of a positive integer. A long one is left whole."""
    return [(int(p), k) for p, k in fmpz(whole).factor()] if whole < MAX_FACTORED_INTEGER else [(whole, 1)]


def root(radicand: int, divisor: int) -> sp.Expr:
    """sqrt(radicand) / divisor."""
    if (whole := isqrt(radicand)) ** 2 == radicand:
        return sp.Rational(whole, divisor)
    if radicand >= MAX_FACTORED_INTEGER:
        square = sp.Rational(radicand, divisor**2)
        return sp.sqrt(square) if square.q < MAX_SIMPLIFIED_ROOT else sp.Pow(square, sp.S.Half, evaluate=False)
    inside = prod(prime for prime, power in prime_powers(radicand) if power % 2)
    return times(sp.Rational(isqrt(radicand // inside), divisor), sp.Pow(inside, sp.S.Half, evaluate=False))


def times(factor: sp.Rational, constant: sp.Expr) -> sp.Expr:
    """A root or a logarithm times a factor other than 0."""
    return constant if factor is sp.S.One else sp.Mul._from_args((factor, constant), True)


def log(value: sp.Rational) -> sp.Expr:
    """The logarithm of a positive rational whose numerator is not 1."""
    result = sp.Basic.__new__(sp.log, value)
    result.nargs = _log_2().nargs  # all that SymPy's constructor adds, and most of its time
    return result


def in_bits(twos: sp.Rational, logs: Iterable[tuple[sp.Rational, int]]) -> sp.Expr:
    """``twos`` plus the sum of factor * log2(n) over (factor, n), for distinct n above 2."""
    terms = [times(factor, log(sp.Integer(n))) for factor, n in logs]
    if not terms:
        return twos
    _addsort(terms)
    bits = _unevaluated_Mul(sp.Add._from_args(terms, True), _per_bit())
    return sp.Add._from_args((twos, bits), True) if twos.p else bits


@cache
def _log_2() -> sp.Expr:
    return sp.log(2)


@cache
def _per_bit() -> sp.Expr:
    return 1 / _log_2()
