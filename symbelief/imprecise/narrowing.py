"""Rule out most of a range of strengths, or of means, from a few values of a positive prevision.

Along such a range the natural parameters of the posterior move on a line, so the integral of its kernel against any
positive function is log-convex. The prevision is a ratio of two such integrals, and the slopes of their logarithms at
the ends of a cell bound its own slope inside. That is far tighter than ball arithmetic on a distribution function.
"""

from collections.abc import Sequence
from functools import cache, reduce
from typing import NamedTuple

import sympy as sp
from flint import arb

from symbelief.imprecise.bound import UPPER
from symbelief.optimize.ranges import TupleProgram
from symbelief.optimize.slopes import derivative, log_derivative

MAX_CELLS = 100
MAX_HALVINGS = 40
TOLERANCE = 1e-6  # on the height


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

    def narrow(self, side: int, lo: arb, hi: arb, others: Sequence[arb]) -> Narrowed | None:
        """Where ``side`` times the function is greatest. None if it breaks down, or the `precision` is too low."""
        whole = 2**MAX_HALVINGS
        at = cache(lambda k: self.probe(side, lo + (hi - lo) * k / whole, *others))
        starts, step, best = [0], whole, at(0).height.max(at(whole).height)
        while True:
            ends = {k: (at(k), at(k + step)) for k in starts}
            if not all(part.rad() < TOLERANCE / 8 for pair in ends.values() for probe in pair for part in probe):
                return None
            best = reduce(arb.max, (probe.height for pair in ends.values() for probe in pair), best)
            tops = {k: _top(*pair, (hi - lo) * step / whole) for k, pair in ends.items()}
            tops = {k: top for k, top in tops.items() if top is not None and not top < best}
            if not tops:
                return Narrowed(best, None)
            peak = best.union(reduce(arb.max, tops.values(), best))
            if step == 1 or len(tops) > MAX_CELLS or peak.rad() < TOLERANCE:
                return Narrowed(peak, (sp.Rational(min(tops), whole), sp.Rational(max(tops) + step, whole)))
            step //= 2
            starts = [start for k in tops for start in (k, k + step)]


def _top(left: Probe, right: Probe, width: arb) -> arb | None:
    """A bound on the height in a cell, or None if it is monotone there."""
    least, most = left.gain - right.loss, right.gain - left.loss
    if least > 0 or most < 0:
        return None
    return (left.height + most.max(0) * width).min(right.height + (-least).max(0) * width)
