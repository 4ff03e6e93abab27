"""The profile of a linear function of two parameters, where the best point on each line solves a polynomial."""

from functools import reduce
from typing import Any

import sympy as sp
from flint import acb_poly, arb, ctx

from symbelief.exact.ball_functions import UNKNOWN, precision
from symbelief.exact.balls import Evaluator, compile_balls
from symbelief.exact.conditions import Conditions
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import substitute
from symbelief.models.spaces import Space, bounds
from symbelief.optimize.inverse import MAX_ALGEBRAIC_DEGREE
from symbelief.optimize.polytopes import affine
from symbelief.optimize.slopes import degree, log_derivative
from symbelief.proof.cases import has_cases
from symbelief.proof.signs import is_defined


def contrast_profile(curve: sp.Expr, space: Space, g: sp.Expr, z: sp.Symbol, facts: Conditions) -> sp.Expr | None:
    """The supremum where g = z of a product of two curves, each with one peak in its own parameter."""
    row = affine(g, tuple(space)) if len(space) == 2 else None
    if not row or not all(slope.is_number and slope.is_nonzero for slope in row[:2]) or has_cases(curve):
        return None
    (x, own), (y, other), (a, b, c) = *space.items(), row
    along = sp.Dummy(x.name, dummy_index=0)
    f = substitute(curve, {x: along, y: (z - c - a * along) / b})
    smooth = is_defined(curve, (*facts, *bounds({x: own.closure, y: other.closure})))
    if not smooth or not 0 < (degree(log_derivative(f, along), along) or 0) <= MAX_ALGEBRAIC_DEGREE:
        return None
    ends = [-b / a * end if end in INFINITIES else (z - c - b * end) / a for end in (other.start, other.end)]
    lo, hi = ends[::-1] if a * b > 0 else ends
    return StationaryTop(f, sp.Tuple(along, sp.Max(own.start, lo), sp.Min(own.end, hi)))


class StationaryTop(ImplicitNumber):
    """``(f, (x, lo, hi))``: the maximum of f, which lies at a finite end or where a rational score vanishes."""

    def _evaluator_(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        f, (x, *ends) = self.args
        score = sp.Poly(sp.numer(sp.cancel(log_derivative(f, x))), x).all_coeffs()[::-1]
        height = compile_balls(f, (x, *variables), estimate)
        parts = [compile_balls(part, variables, estimate) for part in (*ends, *score)]

        def evaluate(*balls: arb) -> arb:
            tolerance = arb(2) ** -ctx.prec if all(ball.is_exact() for ball in balls) else None
            with precision(2 * ctx.prec):
                lo, hi, *coefficients = (part(*balls) for part in parts)
                try:
                    roots = acb_poly(coefficients).roots(tolerance)
                except ValueError:  # a double root, which the points close by do not have
                    return UNKNOWN
                # A point that is no peak does no harm, so the roots need not be told to be real or in the range.
                places = [end for end in (lo, hi) if end.is_finite()] + [root.real.max(lo).min(hi) for root in roots]
                return reduce(arb.max, (height(place, *balls) for place in places)) if places else UNKNOWN

        return evaluate

    def _definition_text(self, printer: Any) -> str:
        f, (x, lo, hi) = self._shown_args()
        return "max({}, {} <= {} <= {})".format(*map(printer._print, (f, lo, x, hi)))

    def _definition_latex(self, printer: Any) -> str:
        f, (x, lo, hi) = self._shown_args()
        return r"\max_{{{} \leq {} \leq {}}}\left({}\right)".format(*map(printer._print, (lo, x, hi, f)))
