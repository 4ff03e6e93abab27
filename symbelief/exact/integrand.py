"""Hand an expression to flint's rigorous Gauss-Legendre integrator."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp
from flint import acb, arb, ctx

from symbelief.exact.analytic import Analytic
from symbelief.exact.ball_functions import UNKNOWN, ZERO, precision
from symbelief.exact.balls import Evaluator, compile_balls

MAX_DEGREE = 300  # flint computes a rule's nodes in one call, which no budget can interrupt
STEEP_EXPONENT = 30
JUMPS = (sp.floor, sp.ceiling, sp.sign, sp.Heaviside)


class Integrand:
    """A function of its first variable, to be integrated over a range on which it is bounded."""

    def __init__(self, g: sp.Expr, variables: Sequence[sp.Symbol]) -> None:
        self.real, self.analytic = (_with_peak(g, variables, compiler) for compiler in (compile_balls, Analytic))

    def integrate(self, a: int, b: int, balls: Sequence[arb], others: arb) -> arb:
        def f(z: acb, analytic: bool) -> acb:
            with precision(bits):
                return acb(self.analytic(z, *balls) if analytic or not z.imag.is_zero() else self.real(z.real, *balls))

        bits = self._bits_needed(acb(a), balls)
        samples = [f(acb(a + (b - a) * arb(share)), False).real for share in (0.13, 0.47, 0.89)]
        if not all(sample.is_finite() for sample in samples):
            return UNKNOWN
        # Where terms cancel, no rule gets below the rounding error, and only a higher precision helps.
        allowed = tolerance(others).max(min(sample.rad() for sample in samples)).max(arb(2) ** -(10**15))
        degree = min(ctx.prec // 2 + 60, MAX_DEGREE)
        limits = {"eval_limit": ctx.prec * (ctx.prec + 500), "depth_limit": 10_000, "deg_limit": degree}
        return _integral(f, a, b, abs_tol=allowed, use_heap=True, **limits).real

    def _bits_needed(self, z: acb, balls: Sequence[arb]) -> int:
        """Near an end, rounding can put an argument such as 1 - u**2 on a branch point that it only approaches."""
        for factor in (1, 2, 4, 8):
            with precision(factor * ctx.prec):
                if self.analytic(z, *balls).is_finite():
                    return ctx.prec
        return ctx.prec


def _integral(f: Callable[[acb, bool], acb], a: int, b: int, **options: Any) -> acb:
    """`acb.integral`, which an exception must not cross: it would carry on, and end with a SystemError."""
    errors: list[BaseException] = []

    def called_from_c(z: acb, analytic: bool) -> acb:
        try:
            if not errors:
                return f(z, analytic)
        except BaseException as error:
            errors.append(error)
        return acb(0)  # the quickest way to finish

    try:
        value = acb.integral(called_from_c, a, b, **options)
    except SystemError as error:  # Ctrl-C just as the callback began
        errors.append(error)
    if not errors:
        return value
    first = errors[0]
    while isinstance(first, SystemError) and first.__cause__:
        first = first.__cause__
    raise first


def _with_peak(g: sp.Expr, variables: Sequence[sp.Symbol], compiler: Callable[..., Evaluator]) -> Evaluator:
    """Compile ``g``. A likelihood's huge factors nearly cancel at its peak, so bound their logarithm as a whole."""
    plain, u = compiler(g, variables), variables[0]
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(g) if u in factor.free_symbols]
    steep = [(base, n) for base, n in powers if not (n.is_Rational and abs(n) < STEEP_EXPONENT)]
    if len(steep) < 2:
        return plain
    logarithm = sp.Add(*(n * sp.log(base) for base, n in steep))
    if logarithm.has(sp.I, *JUMPS, sp.Piecewise, sp.Abs, sp.Min, sp.Max):
        return plain
    rest = compiler(sp.Mul(*(f for f in sp.Mul.make_args(g) if f.as_base_exp() not in steep)), variables)
    exponent, slope = compiler(logarithm, variables), compiler(logarithm.diff(u), variables)

    def evaluate(z: Any, *balls: arb) -> Any:
        value = plain(z, *balls)
        if not value.is_finite() or value.rel_accuracy_bits() > 0:
            return value
        mean_value_form = exponent(z.mid(), *balls) + slope(z, *balls) * (z - z.mid())
        tighter = mean_value_form.exp() * rest(z, *balls)
        return tighter if tighter.abs_upper() < value.abs_upper() else value

    return evaluate


def tolerance(scale: arb) -> arb:
    """An error that is negligible beside ``scale``."""
    return (scale.abs_lower() * arb(2) ** -ctx.prec).mid() if scale.is_finite() else ZERO
