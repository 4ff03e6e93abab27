"""The Beta and Gamma distribution functions as SymPy functions."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import sympy as sp
from flint import fmpq

from symbelief.exact import ball_functions as on
from symbelief.exact.powers import MAX_BITS, SpecialFunction, big_gamma, bit_size, power, raised, substitute
from symbelief.exact.rings import as_fmpq, as_sympy
from symbelief.exact.shape_derivatives import shape_derivative

MAX_TERMS = 30  # of a sum that is written out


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
        return raised(rf"I_{{{x}}}\left({a}, {b}\right)", exp)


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
        return bool((a + b) * (bit_size(x) + 2 * bit_size(sp.Integer(a.q))) <= MAX_BITS)
    return bool(b == 1 or (a.is_Rational and a + b <= MAX_TERMS + 1))


def _beta_sum(a: sp.Expr, b: sp.Integer, x: sp.Expr) -> sp.Expr:
    if x.is_Rational and a.is_Rational:
        shape, rest, total = as_fmpq(a), 1 - as_fmpq(x), fmpq(1)
        for j in range(int(b) - 1, 0, -1):
            total = 1 + total * rest * (shape + j - 1) / j
        return power(x, a) * as_sympy(total)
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
        scale, rest = x.as_coeff_Mul(rational=True)  # SymPy remembers the sign of the rest, which data has in common
        if (rest if scale > 0 else x).is_extended_nonpositive or x is sp.oo:
            return sp.S.One if x is sp.oo else sp.S.Zero
        if a.is_zero:
            return sp.Piecewise((1, x > 0), (0, True))
        if a == sp.S.Half:
            return sp.erf(sp.sqrt(x))
        # A tiny x would leave a difference that cancels beyond what SymPy's N recovers.
        if a.is_Integer and a <= MAX_TERMS and not x.is_Float and not (x.is_Rational and x**a * 2**150 < 1):
            return 1 - sp.exp(-x) * sp.Add(*(x**j / sp.factorial(j) for j in range(int(a))))
        far_above_mean = a.is_Rational and x.is_Rational and x > a + 100 and (x - a) ** 2 > 100 * a
        return 1 - GammaTail(a, x) if far_above_mean else None  # so that a 1 cancels exactly, as for BetaCDF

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
        return raised(rf"P\left({a}, {x}\right)", exp)


class GammaTail(SpecialFunction):
    """Q(a, x) = 1 - P(a, x) at positive rationals. `GammaCDF` makes these where Q is tiny."""

    nargs = 2
    is_positive = True
    _on_balls_ = staticmethod(on.gamma_tail)

    def _eval_rewrite_as_uppergamma(self, a: sp.Expr, x: sp.Expr, **_: object) -> sp.Expr:
        return sp.uppergamma(a, x) / sp.gamma(a)

    def _sympystr(self, printer: Any) -> str:
        return "Q({}, {})".format(*map(printer._print, self.args))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return raised(r"Q\left({}, {}\right)".format(*map(printer._print, self.args)), exp)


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
    _on_balls_ = staticmethod(partial(shape_derivative, on.beta_cdf))


class GammaCDFDerivative(ShapeDerivative):
    density = staticmethod(GammaCDF.density)
    _on_balls_ = staticmethod(partial(shape_derivative, on.gamma_cdf))
