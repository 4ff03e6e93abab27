"""Cuts, plausibilities and expectations under a continuous contour that rises to its mode and then falls."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy as sp
from flint import arb
from sympy.logic.boolalg import Boolean

from symbelief.errors import Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_ball, to_rational
from symbelief.exact.conditions import Conditions
from symbelief.exact.enclosure import is_numerical
from symbelief.exact.implicit import ImplicitIntegral, ImplicitRoot
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import substitute
from symbelief.inference.flanks import flank_height
from symbelief.inference.line import at_end, by_cases, crest, has_heavy_tail, largest
from symbelief.inference.peaks import Peak, PeakValue
from symbelief.models.algebra import joined_powers
from symbelief.models.integrals import integral_by_cases, integral_over
from symbelief.models.products import written_out
from symbelief.optimize.events import first_kink
from symbelief.optimize.facts import Facts
from symbelief.optimize.spans import Span
from symbelief.proof.cases import has_cases, in_each_case
from symbelief.proof.refine import refine
from symbelief.proof.signs import decide

if TYPE_CHECKING:
    from symbelief.inference.consonant import ConsonantBelief

MAX_STRIDES = 20
NEGLIGIBLE = 1e-9  # a contour that is higher this far out may never fall to a symbolic level


def plausibility(belief: ConsonantBelief, event: Boolean, facts: Conditions) -> sp.Expr:
    ((x, mode),), curve = belief.mle.items(), belief._heights
    plain = belief._on_line and belief._inside is sp.true and not (has_cases(curve) or belief._space[x].free_symbols)
    if plain and (height := flank_height(event, curve, x, belief._space[x], mode, facts)) is not None:
        return height
    return by_cases(lambda case: _nearest_the_peak(belief, event, case), facts)


def _nearest_the_peak(belief: ConsonantBelief, event: Boolean, facts: Facts) -> sp.Expr:
    ((x, mode),) = belief.mle.items()
    mode, region, ends = facts.reduce(mode), facts.reduce(belief._space[x]), {}
    for span in belief._spans(event, facts):
        if span.hi != region.end and facts.less(span.hi, mode):
            ends["left"] = span.hi
        elif span.lo != region.start and facts.less(mode, span.lo):
            ends["right"] = span.lo
            break
        else:
            return sp.S.One
    curve = facts.reduce(belief._heights)
    return largest([refine(substitute(curve, {x: end}), facts.given) for end in ends.values()])


def expectation(belief: ConsonantBelief, f: sp.Expr, facts: Facts) -> sp.Expr:
    """f at the mode, plus the integral of f' times the contour from there to the peak of f."""
    ((x, mode),) = belief.mle.items()
    f, mode = facts.reduce(f), facts.reduce(mode)
    peak, start = crest(f, x, belief._spans(sp.true, facts), facts), substitute(f, {x: mode})
    # An implicit number is finite, though its definition may mention infinity.
    if start.xreplace(dict.fromkeys(start.atoms(ImplicitNumber), x)).has(sp.nan, sp.zoo, *INFINITIES):
        raise Undecided(f"{f} is not finite at the mode")
    sign = 1 if peak == sp.oo or (peak != -sp.oo and decide(mode <= peak, facts.given)) else facts.order(peak, mode)
    if sign == 0 or peak == mode:
        return start
    between = sp.Interval(*(mode, peak)[::sign], True, True)
    integrand = joined_powers(f.diff(x) * facts.reduce(belief._curve))
    if peak in INFINITIES and integrand.has(sp.erf) and has_heavy_tail(f.diff(x) * belief.likelihood, x, peak, facts):
        return sp.oo
    if integrand.has(PeakValue):  # no closed form is to be had
        return start + sign * ImplicitIntegral(integrand, (x, *(mode, peak)[::sign]))
    area = integral_by_cases if first_kink(integrand, {x}) else integral_over
    # The area under the contour itbelief shrinks to 0 as the mode reaches a finite end, so that needs no case.
    apart = [sign * mode < sign * peak] if not f.diff(x).has(x) and peak not in INFINITIES else []
    scale, shape = integrand.as_independent(x, as_Add=False) if apart else (1, integrand)
    gain = area(shape, {x: between}, (*facts.given, *(r for r in apart if r.free_symbols)))
    if gain.has(sp.oo) and isinstance(gain, sp.Piecewise) and scale == 1:  # SymPy would keep start + oo
        return in_each_case(lambda part: sign * part if part in INFINITIES else start + sign * part, gain)
    return start + sign * scale * gain


def implicit_cut(belief: ConsonantBelief, level: sp.Expr, facts: Facts) -> sp.Set:
    """On each side of the one peak, the contour crosses the level once or not at all."""
    ((x, mode),), (span,) = belief.mle.items(), belief._spans(sp.true, facts)
    if level == 1 and sp.Tuple(belief._total, mode).has(Peak):
        return sp.FiniteSet(mode)
    curve, mode, level = map(facts.reduce, (belief._heights, mode, level))
    for side, end, is_open in ((-1, "lo", "left_open"), (1, "hi", "right_open")):
        past = getattr(span, end) in INFINITIES and _past_the_crossing(curve - level, x, mode, side)
        lo, hi = (mode, past or getattr(span, end))[::side]
        crosses = past not in INFINITIES if past else _falls_below(curve, level, x, span, side, facts)
        if crosses and (hi is sp.oo or lo is -sp.oo or facts.less(lo, hi)):
            span = span._replace(**{end: ImplicitRoot(curve - level, x, lo, hi), is_open: False})
    return span.as_set()


def _past_the_crossing(gap: sp.Expr, x: sp.Symbol, mode: sp.Expr, side: int) -> sp.Expr | None:
    """A point where a profile or a long product is below its level; infinity if it levels off above that.

    Far out, they are slow or have no digits.
    """
    tops = gap.atoms(PeakValue)
    if not tops or gap.free_symbols != {x} or not any(x in part.free_symbols for part in gap.atoms(ImplicitNumber)):
        return None
    with precision(64):
        centre, height = compile_balls(mode, estimate=True)(), compile_balls(gap, [x], estimate=True)
        step = side * min(abs(centre).mid(), *(to_ball(top.unit) for top in tops)) / 64
        last = drop = arb.nan()
        for k in range(MAX_STRIDES if centre.is_finite() else 0):
            if (here := height(place := (centre + step * 4**k).mid())) < 0:
                return to_rational(place)
            if 0 < 2 * (last - here) < drop and drop < here / 1000 and is_numerical(gap):
                return side * sp.oo
            last, drop = here, last - here
    return None


def _falls_below(curve: sp.Expr, level: sp.Expr, x: sp.Symbol, span: Span, side: int, facts: Facts) -> bool:
    """Whether a curve with one peak ends below the level. An end that is not in the span is probed from close by."""
    end, is_open = (span.lo, span.left_open) if side < 0 else (span.hi, span.right_open)
    nested = any(x in part.free_symbols for part in curve.atoms(PeakValue, ImplicitRoot))
    if end in INFINITIES or (is_open and nested) or (curve.has(PeakValue) and not nested):
        if curve.free_symbols != {x} or nested:
            return True
        with precision(400):
            near = arb(side * 10**40) if end in INFINITIES else to_ball(end) - arb(side * bool(is_open)) / 10**80
            height = compile_balls(curve, [x], estimate=True)(near)
            if not level.free_symbols:
                return not height >= compile_balls(level, estimate=True)()
            if not height > NEGLIGIBLE:
                return True
    scale, shape = written_out(curve).as_independent(x, as_Add=False)
    return facts.less(scale * at_end(shape, x, span, side, facts), level)
