"""Evaluate a real expression on complex balls near the real line, as rigorous integration needs.

The result is NaN unless the expression continues to a holomorphic function on the whole ball. So kinks, jumps and
branch cuts are never integrated across: the integrator bisects around them.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

import sympy as sp
from flint import acb, arb

from symbelief.errors import Undecided
from symbelief.exact.ball_functions import UNKNOWN, around_zero, whole_power
from symbelief.exact.balls import Evaluator, Extension, Rule

NOT_ANALYTIC = acb(UNKNOWN, UNKNOWN)


def _where(region: Callable[[acb], bool], function: Callable[[acb], acb]) -> Evaluator:
    return lambda z: function(z) if region(z) else NOT_ANALYTIC


def _disc(radius: arb) -> acb:
    return acb(around_zero(radius), around_zero(radius))


def _whole_power(z: acb, n: int) -> acb:
    if abs(n) <= 8:
        return z**n
    if z.real.contains(0):
        return _disc(whole_power(z.abs_upper() if n > 0 else z.abs_lower(), n))
    return (n * z.log()).exp() if z.real > 0 else (-1) ** (n % 2) * (n * (-z).log()).exp()


def _power(z: acb | arb, a: acb | arb) -> acb:
    if a.imag.is_zero() and a.real.is_integer():
        return _whole_power(acb(z), int(a.real.unique_fmpz()))
    return (acb(z).log() * a).exp() if z.real > 0 else NOT_ANALYTIC


def _distribution(function: sp.Function, density: acb, *arguments: acb) -> acb:
    """The value on the real line, plus the most that the density adds on the way up from there."""
    *shapes, z = arguments
    if z.real <= 0 or z.real >= function.upper_end:
        return acb(int(z.real > 0))
    if not 0 < z.real < function.upper_end:
        return NOT_ANALYTIC
    return function._on_balls_(*shapes, z.real) + _disc(z.imag * abs(density))


MEROMORPHIC = ("exp", "sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "sech", "sinc", "erf", "erfc", "gamma")
RULES: dict[type, Evaluator] = {
    **{getattr(sp, name): getattr(acb, name) for name in MEROMORPHIC},
    sp.Add: operator.add,
    sp.Mul: operator.mul,
    sp.Pow: _power,
    sp.Min: lambda z, w: acb(z).real_min(w, analytic=True),
    sp.Max: lambda z, w: acb(z).real_max(w, analytic=True),
    sp.Abs: lambda z: z.real_abs(analytic=True),
    sp.sign: lambda z: z.real_sgn(analytic=True),
    sp.floor: lambda z: z.real_floor(analytic=True),
    sp.ceiling: lambda z: z.real_ceil(analytic=True),
    sp.Heaviside: lambda z, _: z.real_heaviside(analytic=True),
    sp.log: _where(lambda z: z.real > 0, acb.log),
    sp.loggamma: _where(lambda z: z.real > 0, acb.lgamma),
    sp.atan: _where(lambda z: abs(z.imag) < 1 or not z.real.contains(0), acb.atan),
    sp.asin: _where(lambda z: abs(z.real) < 1, acb.asin),
    sp.acos: _where(lambda z: abs(z.real) < 1, acb.acos),
    sp.factorial: lambda z: (z + 1).gamma(),
    sp.polygamma: lambda order, z: acb(z).digamma() if order.is_zero() else acb(z).polygamma(order),
    sp.beta: lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    sp.binomial: lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
}


class Analytic(Extension):
    """A program whose first variable is a complex ball; the others are real."""

    def moving_rule(self, node: sp.Basic) -> Rule:
        if node.is_Pow and node.exp.is_Integer:
            return partial(_whole_power, n=int(node.exp)), [node.base]
        if type(node) in RULES:
            return RULES[type(node)], node.args
        if hasattr(node, "upper_end") and not any(self.moves(shape) for shape in node.args[:-1]):
            return partial(_distribution, node), [node.density(*node.args), *node.args]
        raise Undecided(f"{type(node).__name__} has no rule on complex balls")

    @staticmethod
    def sign_carrier(value: acb) -> arb:
        return value.real if value.is_finite() else UNKNOWN

    @staticmethod
    def merge(possible: list[acb], certain: bool) -> acb:
        return acb(possible[0]) if certain and len(possible) == 1 else NOT_ANALYTIC
