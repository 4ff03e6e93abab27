"""Powers and factorials that are too large to write out, and a substitution that keeps them so."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import mpmath
import sympy as sp

from symbelief.errors import TooLarge
from symbelief.exact import ball_functions as on
from symbelief.exact.enclosure import BallEvaluated, rounded
from symbelief.exact.numbers import exact

MAX_BITS = 13_000  # Python refuses to print integers not much longer than this
MAX_MULTIPLIED_BITS = 2_000_000
MAX_FACTORIAL = 1000


class SpecialFunction(BallEvaluated, sp.Function):
    """A real function whose digits come from its rule on balls."""

    def __new__(cls, *arguments: Any, **options: Any) -> sp.Expr:
        # SymPy would run text as Python, and keep a float as a Float.
        symbols = {symbol for a in arguments if isinstance(a, sp.Basic) for symbol in a.free_symbols}
        return super().__new__(
            cls, *(a if isinstance(a, sp.Basic) else exact(a, symbols) for a in arguments), **options
        )

    @classmethod
    def _imp_(cls, *arguments: Any) -> Any:
        """The function for `lambdify`: on mpmath numbers at their precision, otherwise on floats and arrays."""
        if any(isinstance(argument, mpmath.mpf) for argument in arguments):
            value = cls(*(sp.Float(mpmath.mpf(a), precision=mpmath.mp.prec) for a in arguments), evaluate=False)
            return mpmath.mpf(value.evalf(mpmath.mp.dps + 3))
        import numpy as np

        return np.vectorize(cls._on_floats, otypes=[float])(*arguments)[()]

    @classmethod
    def _on_floats(cls, *arguments: float) -> float:
        with on.precision(120):
            return float(cls._on_balls_(*(on.ONE * float(argument) for argument in arguments)))

    def _eval_is_real(self) -> bool | None:
        return None if any(argument.is_extended_real is False for argument in self.args) else True


class Power(SpecialFunction):
    """A power of a positive rational that has too many digits to write out. `power` makes these."""

    nargs = 2
    _on_balls_ = staticmethod(on.power)

    def multiplied_out(self) -> sp.Expr:
        """The same number as an ordinary SymPy power."""
        _check_length(bit_size(self.args[0]) * abs(self.args[1].p))
        return sp.Pow(*self.args)

    def _eval_rewrite_as_Pow(self, *_: sp.Expr, **__: object) -> sp.Expr:
        return self.multiplied_out()

    def logarithm(self) -> sp.Expr:
        return self.args[1] * sp.log(self.args[0])

    def _eval_power(self, exponent: sp.Expr) -> sp.Expr | None:
        return power(self.args[0], self.args[1] * exponent) if exponent.is_Rational else None

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_positive or None

    def _sympystr(self, printer: Any) -> str:
        return "({})**({})".format(*map(printer._print, self.args))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return raised(r"\left({}\right)^{{{}}}".format(*map(printer._print, self.args)), exp)


class BigGamma(SpecialFunction):
    """The gamma function at a rational too large for the factorial to be written out. `big_gamma` makes these."""

    nargs = 1
    _on_balls_ = staticmethod(on.gamma)

    def multiplied_out(self) -> sp.Expr:
        """The same number as an ordinary SymPy value."""
        _check_length(self.args[0] * int(self.args[0]).bit_length())
        return sp.gamma(*self.args)

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_positive or None

    def _sympystr(self, printer: Any) -> str:
        return f"gamma({printer._print(self.args[0])})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return raised(rf"\Gamma\left({printer._print(self.args[0])}\right)", exp)


def big_gamma(x: sp.Expr | int) -> sp.Expr:
    """``gamma(x)``, except that a factorial with thousands of digits stays a `BigGamma`."""
    x = sp.sympify(x, strict=True)
    return BigGamma(x) if x.is_Rational and x > MAX_FACTORIAL else sp.gamma(x)


def _check_length(bits: int) -> None:
    if bits > MAX_MULTIPLIED_BITS:
        raise TooLarge(f"written out, the number would pass {MAX_MULTIPLIED_BITS:,} bits; use sympy.N for its digits")


def raised(latex: str, exponent: str | None) -> str:
    return latex if exponent is None else rf"\left({latex}\right)^{{{exponent}}}"


def bit_size(number: sp.Rational) -> int:
    return (max(abs(number.p), number.q) - 1).bit_length()


def power(base: sp.Expr | int, exponent: sp.Expr | int) -> sp.Expr:
    """``base**exponent``, except that a rational with thousands of digits stays a `Power`. 0**0 is 1.

    >>> power(sp.Rational(2, 3), 4), power(sp.Rational(2, 3), 10**6)
    (16/81, (2/3)**(1000000))
    """
    base, exponent = sp.sympify(base, strict=True), sp.sympify(exponent, strict=True)
    if base is sp.S.One and not exponent.is_number:  # SymPy is slow to see that the exponent is finite
        return base
    if not exponent.is_Rational or max(abs(exponent.p), exponent.q) < 16:
        return base**exponent
    coefficient, rest = base.as_coeff_Mul(rational=True)
    if coefficient < 0:
        coefficient, rest = -coefficient, -rest
    if coefficient not in (0, 1) and bit_size(coefficient) * max(abs(exponent.p), exponent.q) > MAX_BITS:
        factor = Power(coefficient, exponent) if exponent > 0 else Power(1 / coefficient, -exponent)
        return factor * power(rest, exponent)
    if base.is_Pow and base.base.is_Rational and base.base > 0 and base.exp.is_Rational:
        return power(base.base, base.exp * exponent)
    return base**exponent


def substitute(expr: sp.Basic, values: Mapping[sp.Symbol, sp.Expr]) -> sp.Basic:
    """Put exact values for symbols, all at once, without multiplying out huge powers and factorials.

    >>> theta = sp.Symbol("theta")
    >>> substitute(theta**500_000, {theta: sp.Rational(1, 3)})
    (1/3)**(500000)
    """
    if expr in values:
        return sp.sympify(values[expr], strict=True)
    if not expr.args:
        return expr
    if hasattr(expr, "bound_symbols"):
        return expr.substituted(values) if hasattr(expr, "substituted") else expr.subs(values, simultaneous=True)
    if isinstance(expr, sp.Piecewise):
        return _substitute_cases(expr, values)
    arguments = tuple(substitute(argument, values) for argument in expr.args)
    if all(new is old for new, old in zip(arguments, expr.args, strict=True)):
        return expr
    return applied(expr.func, *arguments)


def applied(kind: type, *arguments: sp.Basic) -> sp.Basic:
    """``kind(*arguments)``, kept from the evaluations at which SymPy is slow or wrong."""
    if kind is sp.floor or kind is sp.ceiling:
        return rounded(kind, *arguments)
    if kind is sp.Pow:
        return power(*arguments)
    if kind in (sp.gamma, sp.factorial, sp.binomial) and all(argument.is_Rational for argument in arguments):
        n, k = arguments[0], arguments[-1]
        if kind is sp.binomial and min(k, n - k) > MAX_FACTORIAL:
            return big_gamma(n + 1) / (big_gamma(k + 1) * big_gamma(n - k + 1))
        if kind is not sp.binomial and n > MAX_FACTORIAL:
            return big_gamma(n if kind is sp.gamma else n + 1)
    if kind in (sp.Min, sp.Max):
        return _extreme(kind, arguments)
    return kind(*arguments)


def _extreme(kind: type, arguments: tuple[sp.Basic, ...]) -> sp.Basic:
    try:
        # SymPy's attempts to order LambertW of a symbol are slow, and fail.
        return kind(*arguments, evaluate=not any(each.has(sp.LambertW) and each.free_symbols for each in arguments))
    except ValueError:  # SymPy takes some real values for complex ones, such as LambertW on the branch -1
        return kind(*arguments, evaluate=False)


def _substitute_cases(expr: sp.Piecewise, values: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Cases that no longer apply are not touched: they may be undefined at these values."""
    cases = []
    for value, condition in expr.args:
        condition = substitute(condition, values)
        if condition is not sp.false:
            cases.append((substitute(value, values), condition))
        if condition is sp.true:
            break
    return sp.Piecewise(*cases) if cases else sp.nan
