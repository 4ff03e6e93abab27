"""The Beta and Gamma distribution functions, and powers too large to write out, as SymPy functions."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import mpmath
import sympy as sp
from flint import fmpq

from symbelief.errors import TooLarge
from symbelief.exact import ball_functions as on
from symbelief.exact.enclosure import BallEvaluated
from symbelief.exact.numbers import exact

MAX_BITS = 13_000  # Python refuses to print integers not much longer than this
MAX_MULTIPLIED_BITS = 2_000_000
MAX_FACTORIAL = 1000
MAX_TERMS = 30  # of a sum that is written out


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


class DistributionFunction(SpecialFunction):
    """A function of shapes and then x, with values in [0, 1]."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        if argindex == len(self.args):
            return self.density(*self.args)
        return self.shape_derivative(*self.args, *(int(i == argindex) for i in range(1, len(self.args))))

    def _eval_is_nonnegative(self) -> bool | None:
        return self._eval_is_real()

    def _eval_is_positive(self) -> bool | None:
        return all(argument.is_positive for argument in self.args) or None


class BetaCDF(DistributionFunction):
    """The regularised incomplete beta function I_x(a, b), for a, b >= 0 and 0 <= x <= 1.

    It is 0 at x = 0 and 1 at x = 1 whatever the shapes; in between, a zero shape is a limit.

    >>> BetaCDF(2, 3, sp.Rational(1, 2))
    11/16
    >>> sp.N(BetaCDF(500_000, 500_001, sp.Rational(499, 1000)), 10)
    0.02280404170
    """

    nargs = 3
    upper_end = 1.0
    _on_balls_ = staticmethod(on.beta_cdf)

    @classmethod
    def eval(cls, a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr | None:
        if a.is_negative or b.is_negative:
            return None
        if x.is_extended_nonpositive or (1 - x).is_extended_nonpositive:
            return sp.S.Zero if x.is_extended_nonpositive else sp.S.One
        if a.is_zero and b.is_zero:
            return None
        if a.is_zero or b.is_zero:
            return sp.Piecewise((1, x > 0 if a.is_zero else x >= 1), (0, True))
        if a == b and x == sp.S.Half:
            return sp.S.Half
        if not (a.is_positive and b.is_positive):
            return None
        if _can_sum(a, b, x) and not (_can_sum(b, a, 1 - x) and (a - b).is_negative):
            return _beta_sum(a, b, x)
        if _can_sum(b, a, 1 - x):
            return 1 - _beta_sum(b, a, 1 - x)
        # Far in the upper tail all the information is in the complement, so let it cancel exactly against a 1.
        return 1 - cls(b, a, 1 - x) if _far_above_mean(a, b, x) else None

    @staticmethod
    def density(a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr:
        return power(x, a - 1) * power(1 - x, b - 1) / sp.beta(a, b)

    @staticmethod
    def shape_derivative(*arguments: sp.Expr) -> sp.Expr:
        return BetaCDFDerivative(*arguments)

    def _eval_rewrite_as_betainc(self, a: sp.Expr, b: sp.Expr, x: sp.Expr, **_: object) -> sp.Expr:
        return sp.betainc(a, b, 0, x) / sp.beta(a, b)

    def _eval_rewrite_as_betainc_regularized(self, a: sp.Expr, b: sp.Expr, x: sp.Expr, **_: object) -> sp.Expr:
        return sp.betainc_regularized(a, b, 0, x)

    def _eval_rewrite_as_Integral(self, a: sp.Expr, b: sp.Expr, x: sp.Expr, **_: object) -> sp.Expr:
        t = sp.Dummy("t")
        return sp.Integral(self.density(a, b, t), (t, 0, x))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        a, b, x = map(printer._print, self.args)
        return _raised(rf"I_{{{x}}}\left({a}, {b}\right)", exp)


def _far_above_mean(a: sp.Expr, b: sp.Expr, x: sp.Expr) -> bool:
    if not (a.is_Rational and b.is_Rational and x.is_Rational):
        return False
    gap = x - a / (a + b)
    return bool(gap > 0 and gap**2 * (a + b) ** 3 > 100 * a * b)


def _can_sum(a: sp.Expr, b: sp.Expr, x: sp.Expr) -> bool:
    """Whether the sum of b terms for I_x(a, b) is small enough to write out."""
    if not b.is_Integer or x.is_Float:
        return False
    if x.is_Rational and a.is_Rational:
        return bool((a + b) * (_bits(x) + 2 * _bits(sp.Integer(a.q))) <= MAX_BITS)
    return bool(b == 1 or (a.is_Rational and a + b <= MAX_TERMS + 1))


def _beta_sum(a: sp.Expr, b: sp.Integer, x: sp.Expr) -> sp.Expr:
    if x.is_Rational and a.is_Rational:
        shape, rest, total = fmpq(a.p, a.q), 1 - fmpq(x.p, x.q), fmpq(1)
        for j in range(int(b) - 1, 0, -1):
            total = 1 + total * rest * (shape + j - 1) / j
        return power(x, a) * sp.Rational(int(total.p), int(total.q))
    return power(x, a) * sp.Add(*(sp.rf(a, j) / sp.factorial(j) * (1 - x) ** j for j in range(int(b))))


class GammaCDF(DistributionFunction):
    """The regularised lower incomplete gamma function P(a, x), for a >= 0 and x >= 0.

    It is 0 at x = 0 whatever the shape; elsewhere a zero shape is a limit.

    >>> GammaCDF(3, 2)
    1 - 5*exp(-2)
    """

    nargs = 2
    upper_end = math.inf
    _on_balls_ = staticmethod(on.gamma_cdf)

    @classmethod
    def eval(cls, a: sp.Expr, x: sp.Expr) -> sp.Expr | None:
        if a.is_negative:
            return None
        if x.is_extended_nonpositive or x is sp.oo:
            return sp.S.One if x is sp.oo else sp.S.Zero
        if a.is_zero:
            return sp.Piecewise((1, x > 0), (0, True))
        if a == sp.S.Half:
            return sp.erf(sp.sqrt(x))
        # A tiny x would leave a difference that cancels beyond what SymPy's N recovers.
        if a.is_Integer and a <= MAX_TERMS and not x.is_Float and not (x.is_Rational and x**a * 2**150 < 1):
            return 1 - sp.exp(-x) * sp.Add(*(x**j / sp.factorial(j) for j in range(int(a))))
        return None

    @staticmethod
    def density(a: sp.Expr, x: sp.Expr) -> sp.Expr:
        return power(x, a - 1) * sp.exp(-x) / big_gamma(a)

    @staticmethod
    def shape_derivative(*arguments: sp.Expr) -> sp.Expr:
        return GammaCDFDerivative(*arguments)

    def _eval_rewrite_as_lowergamma(self, a: sp.Expr, x: sp.Expr, **_: object) -> sp.Expr:
        return sp.lowergamma(a, x) / sp.gamma(a)

    def _eval_rewrite_as_uppergamma(self, a: sp.Expr, x: sp.Expr, **_: object) -> sp.Expr:
        return 1 - sp.uppergamma(a, x) / sp.gamma(a)

    def _eval_rewrite_as_Integral(self, a: sp.Expr, x: sp.Expr, **_: object) -> sp.Expr:
        t = sp.Dummy("t")
        return sp.Integral(self.density(a, t), (t, 0, x))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        a, x = map(printer._print, self.args)
        return _raised(rf"P\left({a}, {x}\right)", exp)


class ShapeDerivative(SpecialFunction):
    """A derivative of a distribution function in its shapes. The arguments are the shapes, x, and the orders."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        count = len(self.args) // 2
        point, orders = self.args[: count + 1], self.args[count + 1 :]
        if argindex <= count:
            return self.func(*point, *(order + int(i == argindex) for i, order in enumerate(orders, 1)))
        symbols = [sp.Dummy(positive=True) for _ in point]
        derivative = self.density(*symbols).diff(*zip(symbols, orders, strict=False))
        return substitute(derivative, dict(zip(symbols, point, strict=True)))


class BetaCDFDerivative(ShapeDerivative):
    density = staticmethod(BetaCDF.density)
    _on_balls_ = staticmethod(partial(on.shape_derivative, on.beta_cdf))


class GammaCDFDerivative(ShapeDerivative):
    density = staticmethod(GammaCDF.density)
    _on_balls_ = staticmethod(partial(on.shape_derivative, on.gamma_cdf))


class Power(SpecialFunction):
    """A power of a positive rational that has too many digits to write out. `power` makes these."""

    nargs = 2
    _on_balls_ = staticmethod(on.power)

    def multiplied_out(self) -> sp.Expr:
        """The same number as an ordinary SymPy power."""
        _check_length(_bits(self.args[0]) * abs(self.args[1].p))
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
        return _raised(r"\left({}\right)^{{{}}}".format(*map(printer._print, self.args)), exp)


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
        return _raised(rf"\Gamma\left({printer._print(self.args[0])}\right)", exp)


def big_gamma(x: sp.Expr | int) -> sp.Expr:
    """``gamma(x)``, except that a factorial with thousands of digits stays a `BigGamma`."""
    x = sp.sympify(x, strict=True)
    return BigGamma(x) if x.is_Rational and x > MAX_FACTORIAL else sp.gamma(x)


def _check_length(bits: int) -> None:
    if bits > MAX_MULTIPLIED_BITS:
        raise TooLarge(f"written out, the number would pass {MAX_MULTIPLIED_BITS:,} bits; use sympy.N for its digits")


def _raised(latex: str, exponent: str | None) -> str:
    return latex if exponent is None else rf"\left({latex}\right)^{{{exponent}}}"


def _bits(number: sp.Rational) -> int:
    return (max(abs(number.p), number.q) - 1).bit_length()


def power(base: sp.Expr | int, exponent: sp.Expr | int) -> sp.Expr:
    """``base**exponent``, except that a rational with thousands of digits stays a `Power`. 0**0 is 1.

    >>> power(sp.Rational(2, 3), 4), power(sp.Rational(2, 3), 10**6)
    (16/81, (2/3)**(1000000))
    """
    base, exponent = sp.sympify(base, strict=True), sp.sympify(exponent, strict=True)
    if not exponent.is_Rational or max(abs(exponent.p), exponent.q) < 16:
        return base**exponent
    coefficient, rest = base.as_coeff_Mul(rational=True)
    if coefficient < 0:
        coefficient, rest = -coefficient, -rest
    if coefficient not in (0, 1) and _bits(coefficient) * max(abs(exponent.p), exponent.q) > MAX_BITS:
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
    return _rebuild(expr.func, *arguments)


def _rebuild(kind: type, *arguments: sp.Basic) -> sp.Basic:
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
        return kind(*arguments)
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
