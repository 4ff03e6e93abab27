"""Rule out most of a range of strengths, or of means, from a few values of a positive prevision.

Along such a range the natural parameters of the posterior move on a line, so the integral of its kernel against any
positive function is log-convex. The prevision is a ratio of two such integrals, and the slopes of their logarithms at
the ends of a cell bound its own slope inside. That is far tighter than ball arithmetic on a distribution function.
"""

from collections.abc import Sequence
from functools import cache, reduce
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, ctx

from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import Evaluator, to_ball
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.imprecise.bound import UPPER
from symbelief.optimize.ranges import TupleProgram
from symbelief.optimize.slopes import derivative, log_derivative

MAX_CELLS = 100
BITS = 20  # of the height
GUARD_BITS = 64


class Probe(NamedTuple):
    """A function at one point. Its slope is ``gain - loss``, and both of those rise along the line."""

    height: arb
    gain: arb
    loss: arb


class Narrowed(NamedTuple):
    peak: arb
    """A ball around the greatest height."""
    shares: tuple[sp.Rational, sp.Rational] | None
    """The part of the range in which it lies unless it lies at an end, from 0 to 1."""


class Odds:
    """The log of a prevision, or the log odds of an event, as the first of some variables moves.

    ``normaliser`` is that of the posterior.
    """

    def __init__(self, f: sp.Expr, normaliser: sp.Expr, variables: Sequence[sp.Symbol], is_event: bool) -> None:
        x = variables[0]
        slope = derivative(f, x) if is_event else log_derivative(f, x)
        self.parts = TupleProgram(sp.Tuple(f, slope, -log_derivative(normaliser, x)), tuple(variables), False)
        self.is_event = is_event

    def probe(self, side: int, *point: arb) -> Probe:
        f, slope, growth = self.parts(*point)
        if self.is_event:
            height, above, below = (f / (1 - f)).log(), growth + slope / f, growth - slope / (1 - f)
        else:
            height, above, below = f.log(), growth + slope, growth
        return Probe(height, above, below) if side == UPPER else Probe(-height, below, above)

    def narrow(self, side: int, lo: arb, hi: arb, others: Sequence[arb], bits: int = BITS) -> Narrowed | None:
        """Where ``side`` times the function is greatest. None if it breaks down, or the `precision` is too low."""
        whole, tolerance = 4**bits, arb(2) ** -bits
        at = cache(lambda k: self.probe(side, lo + (hi - lo) * k / whole, *others))
        starts, step, best = [0], whole, at(0).height.max(at(whole).height)
        while True:
            ends = {k: (at(k), at(k + step)) for k in starts}
            if not all(part.rad() < tolerance / 8 for pair in ends.values() for probe in pair for part in probe):
                return None
            best = reduce(arb.max, (probe.height for pair in ends.values() for probe in pair), best)
            tops = {k: _top(*pair, (hi - lo) * step / whole) for k, pair in ends.items()}
            tops = {k: top for k, top in tops.items() if top is not None and not top < best}
            if not tops:
                return Narrowed(best, None)
            peak = best.union(reduce(arb.max, tops.values(), best))
            if step == 1 or len(tops) > MAX_CELLS or peak.rad() < tolerance:
                return Narrowed(peak, (sp.Rational(min(tops), whole), sp.Rational(max(tops) + step, whole)))
            step //= 2
            starts = [start for k in tops for start in (k, k + step)]


class Extreme(ImplicitNumber):
    """``(p, (n, lo, hi), normaliser, side)``: the greatest or the least probability over a range of strengths."""

    def _evaluator_(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        p, (n, lo, hi), normaliser, side = self.args
        odds = Odds(p, normaliser, [n, *variables], is_event=True)

        def evaluate(*others: arb) -> arb:
            bits = ctx.prec if all(ball.is_exact() for ball in others) else BITS
            with precision(ctx.prec + GUARD_BITS):
                found = odds.narrow(int(side), to_ball(lo), to_ball(hi), others, bits)
                return 1 / (1 + (-int(side) * found.peak).exp()) if found else arb.nan()

        return evaluate

    def _definition_text(self, printer: Any) -> str:
        p, limit, _, side = self._shown_args()
        n, lo, hi = map(printer._print, limit)
        return f"{'max' if side == UPPER else 'min'}({printer._print(p)}, {lo} <= {n} <= {hi})"

    def _definition_latex(self, printer: Any) -> str:
        p, n, lo, hi = map(printer._print, (self.args[0], *self.args[1]))
        return rf"\{'max' if self.args[-1] == UPPER else 'min'}_{{{lo} \leq {n} \leq {hi}}}\left({p}\right)"


def _top(left: Probe, right: Probe, width: arb) -> arb | None:
    """A bound on the height in a cell, or None if it is monotone there."""
    least, most = left.gain - right.loss, right.gain - left.loss
    if least > 0 or most < 0:
        return None
    return (left.height + most.max(0) * width).min(right.height + (-least).max(0) * width)
