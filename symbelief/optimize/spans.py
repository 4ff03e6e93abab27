"""Intervals and points on the line, with ends that may be symbolic."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import sympy as sp
from flint import arb
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import to_rational
from symbelief.exact.conditions import in_set, within
from symbelief.exact.enclosure import refine, rounded
from symbelief.exact.numbers import INFINITIES
from symbelief.optimize.facts import Facts
from symbelief.proof.cases import branches

T = TypeVar("T")


class Span(NamedTuple):
    """An interval that is not empty. A point is a closed span with equal ends."""

    lo: sp.Expr
    hi: sp.Expr
    left_open: bool = False
    right_open: bool = False

    @property
    def is_point(self) -> bool:
        return self.lo == self.hi

    @property
    def is_numeric(self) -> bool:
        return not (self.lo.free_symbols or self.hi.free_symbols)

    def interior(self) -> Span:
        return Span(self.lo, self.hi, True, True)

    def relations(self, x: sp.Expr) -> list[Boolean]:
        """The relations that put x in the span."""
        return within(x, *self)

    def sample(self) -> sp.Expr:
        """A point inside; a simple fraction if the ends are numbers."""
        if self.is_point:
            return self.lo
        if not self.is_numeric:
            return self.hi - 1 if self.lo == -sp.oo else self.lo + 1 if self.hi == sp.oo else (self.lo + self.hi) / 2
        for digits in (10, 50):
            lo, hi = rational_bounds(self.lo, digits)[1], rational_bounds(self.hi, digits)[0]
            if lo < hi:
                return simplest_between(lo, hi)
        return (self.lo + self.hi) / 2

    def as_set(self) -> sp.Set:
        return sp.FiniteSet(self.lo) if self.is_point else sp.Interval(*self)


def line() -> Span:
    return Span(-sp.oo, sp.oo, True, True)


def rational_bounds(value: sp.Expr, digits: int) -> tuple[sp.Expr, sp.Expr]:
    """Rationals around a number, no closer than 10**-digits, so that they stay short however tiny the number is."""
    if value.is_Rational or value in INFINITIES:
        return value, value
    bits = 4 * digits
    ball = refine(value, bits, lambda ball: ball.rad() < (1 + abs(ball)) * arb(2) ** -bits, estimate=True)
    if not abs(ball) < arb(2) ** 100_000:
        raise Undecided("found no digits of a point on which the answer turns")
    with precision(bits):
        ball += arb(0, arb(2) ** -bits)
        return to_rational(ball.lower()), to_rational(ball.upper())


def simplest_between(lo: sp.Expr, hi: sp.Expr) -> sp.Rational:
    """The fraction with the smallest denominator that lies strictly between two rationals or infinities."""
    if lo < 0 < hi:
        return sp.S.Zero
    if hi <= 0:
        return -simplest_between(-hi, -lo)
    whole = sp.Integer(lo.p // lo.q)
    if whole + 1 < hi:
        return whole + 1
    return whole + 1 / simplest_between(1 / (hi - whole), sp.oo if lo == whole else 1 / (lo - whole))


def cut(span: Span, at: sp.Expr, facts: Facts, *, point_goes_left: bool) -> tuple[Span | None, Span | None]:
    """The parts of a span to the left and to the right of a point; None for an empty part."""
    lo, hi, left_open, right_open = span
    if facts.less(at, lo) if point_goes_left and not left_open else not facts.less(lo, at):
        return None, span
    if facts.less(hi, at) if not point_goes_left and not right_open else not facts.less(at, hi):
        return span, None
    return Span(lo, at, left_open, not point_goes_left), Span(at, hi, point_goes_left, right_open)


def joined(parts: Iterable[tuple[Span, T]]) -> list[tuple[Span, T]]:
    """Merge neighbours with the same label, in a list of spans that follow one another without gaps."""
    result: list[tuple[Span, T]] = []
    for span, label in parts:
        if result and result[-1][1] == label:
            first = result.pop()[0]
            span = Span(first.lo, span.hi, first.left_open, span.right_open)
        result.append((span, label))
    return result


def union_of(spans: Iterable[Span]) -> sp.Set:
    """The union of spans that are known to lie apart."""
    parts = [span.as_set() for span in spans if not span.is_point]
    if points := [span.lo for span in spans if span.is_point]:
        parts.append(sp.FiniteSet(*points))
    return sp.Union(*parts, evaluate=False) if len(parts) > 1 else parts[0] if parts else sp.EmptySet


def spans_of(region: sp.Set) -> list[Span]:
    """The intervals and points of a set that `event_set` or `level_set` returned, in one of its cases."""
    if isinstance(region, sp.Interval):
        return [Span(region.start, region.end, bool(region.left_open), bool(region.right_open))]
    if isinstance(region, sp.Union):
        spans = [span for part in region.args for span in spans_of(part)]
    elif region is sp.EmptySet or (region.is_finite_set and region.is_iterable):
        spans = [Span(point, point) for point in region]
    else:
        raise InvalidInput(f"{region} is not a finite union of intervals and points")
    return sorted(spans, key=lambda span: span.lo.evalf(30)) if all(span.is_numeric for span in spans) else spans


def membership(x: sp.Expr, region: sp.Basic) -> Boolean:
    """The relation that puts x in a set on the line, which may be a short range or depend on cases."""
    return in_set(x, region, _in_other_set)


def _in_other_set(x: sp.Expr, region: sp.Basic) -> Boolean:
    if isinstance(region, sp.Piecewise):
        return sp.Or(*(case & membership(x, part) for part, case in branches(region)))
    if isinstance(region, sp.Range) and region.is_finite_set:
        return membership(x, sp.FiniteSet(*region))
    raise InvalidInput(f"cannot use {region} as a set on the line; give intervals, points or a union of them")


def ends_in_order(intervals: Iterable[sp.Interval]) -> list[Boolean]:
    """For each interval with finite ends, that it is not empty."""
    finite = (each for each in intervals if each.start not in INFINITIES and each.end not in INFINITIES)
    return [(sp.Lt if each.left_open or each.right_open else sp.Le)(each.start, each.end) for each in finite]


def integer_hull(region: sp.Basic) -> Span | None:
    """The interval whose whole numbers make up the set, if it is a set of consecutive integers."""
    if region in (sp.Integers, sp.Naturals, sp.Naturals0):
        lo, hi = region.inf, region.sup
    elif isinstance(region, sp.Range) and region.step == 1:
        lo, hi = region.start, region.stop - 1
    else:
        return None
    return Span(lo, hi, lo in INFINITIES, hi in INFINITIES)


def integer_ends(span: Span) -> tuple[sp.Expr, sp.Expr]:
    """The first and the last whole number in a span. If it holds none, the first exceeds the last."""
    first = rounded(sp.floor, span.lo) + 1 if span.left_open else rounded(sp.ceiling, span.lo)
    return first, rounded(sp.ceiling, span.hi) - 1 if span.right_open else rounded(sp.floor, span.hi)
