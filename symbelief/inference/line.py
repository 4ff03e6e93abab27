"""Calculations on one real parameter, run once for each case of the other symbols."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import attempt
from symbelief.exact.conditions import Conditions
from symbelief.optimize.candidates import constant_order
from symbelief.optimize.cases import explore, gather
from symbelief.optimize.events import pieces
from symbelief.optimize.facts import Facts
from symbelief.optimize.limits import limit
from symbelief.optimize.shape import Shape
from symbelief.optimize.spans import Span


class Curve(NamedTuple):
    """A smooth formula that rises (1), falls (-1) or is level (0) on some span."""

    formula: sp.Expr
    direction: int


class Cell(NamedTuple):
    """A span on which each of several functions is a `Curve`."""

    span: Span
    curves: tuple[Curve, ...]


def by_cases(calculate: Callable[[Facts], sp.Basic], conditions: Conditions) -> sp.Basic:
    """The result, as a Piecewise if it depends on a case that the conditions leave open."""
    result = gather(explore(calculate, Facts(conditions)))
    if not isinstance(result, sp.Piecewise):
        return result
    *cases, last = result.args
    while cases and cases[-1].expr == last.expr:
        cases.pop()
    return sp.Piecewise(*cases, last, evaluate=False) if cases else last.expr


def cells(functions: Sequence[sp.Expr], x: sp.Symbol, spans: Sequence[Span], facts: Facts) -> list[Cell]:
    """Cut the spans, in order, until every function is smooth and monotone on each part."""
    found = [Cell(span, ()) for span in spans]
    for f in map(facts.reduce, functions):
        found = [Cell(part, (*cell.curves, curve)) for cell in found for part, curve in _curves(f, x, cell.span, facts)]
    return found


def _curves(f: sp.Expr, x: sp.Symbol, span: Span, facts: Facts) -> list[tuple[Span, Curve]]:
    found = []
    for piece, formula in pieces(f, x, span, facts):
        chart = [(piece, None)] if formula is None else Shape(x, facts).directions(formula, piece)
        for part, direction in [each for each in chart if not each[0].is_point] or chart:
            if direction is None:
                raise InvalidInput(f"{f} has no real value for {x} in {part.as_set()}; narrow the space")
            found.append((part, Curve(formula, direction)))
    return found


def at_end(f: sp.Expr, x: sp.Symbol, span: Span, end: int, facts: Facts) -> sp.Expr:
    """The limit of f from inside a span, at its left end (-1) or its right end (1)."""
    return limit(f, x, span.hi if end > 0 else span.lo, -end, facts)


def has_heavy_tail(f: sp.Expr, x: sp.Symbol, end: sp.Expr, facts: Facts) -> bool:
    """Whether x f(x) is proved to stay above 0 towards an infinite end, so that f has no integral there."""
    with suppress(Undecided):
        value = attempt(lambda: limit(x * f, x, end, -1 if end is sp.oo else 1, facts), 1)
        return value is not None and bool(value.is_extended_positive)
    return False


def summit(chart: Sequence[Cell], x: sp.Symbol, facts: Facts) -> int | None:
    """How many cells come before the first function starts to fall; None if it then rises again."""
    steps = [(0, chart[0].curves[0].direction)]
    for index, (before, after) in enumerate(pairwise(chart), 1):
        (f, _), (g, direction) = before.curves[0], after.curves[0]
        if f != g or before.span.hi != after.span.lo:
            jump = facts.order(at_end(g, x, after.span, -1, facts), at_end(f, x, before.span, 1, facts))
            steps.append((index, jump))
        steps.append((index, direction))
    falls = next((i for i, (_, step) in enumerate(steps) if step < 0), len(steps))
    if any(step > 0 for _, step in steps[falls:]):
        return None
    return steps[falls][0] if falls < len(steps) else len(chart)


def may_jump(f: sp.Expr) -> bool:
    return bool(f.has(sp.Piecewise, sp.sign, sp.Heaviside, sp.floor, sp.ceiling))


def is_continuous(f: sp.Expr, x: sp.Symbol, spans: Sequence[Span], facts: Facts) -> bool:
    """Whether the cases of a function agree wherever they touch."""
    if not may_jump(f) or f.has(sp.floor, sp.ceiling):
        return not may_jump(f)
    for (left, g), (right, h) in (pair for span in spans for pair in pairwise(pieces(f, x, span, facts))):
        if g is None or h is None or facts.order(at_end(g, x, left, 1, facts), at_end(h, x, right, -1, facts)):
            return False
    return True


def crest(f: sp.Expr, x: sp.Symbol, spans: Sequence[Span], facts: Facts) -> sp.Expr:
    """The place up to which a continuous function rises, and after which it falls. `Undecided` if there is none."""
    chart = cells([f], x, spans, facts)
    rising = summit(chart, x, facts)
    if rising is None:
        raise Undecided(f"{f} has several peaks")
    return chart[rising - 1].span.hi if rising else chart[0].span.lo


def largest(values: Sequence[sp.Expr], sign: int = 1) -> sp.Expr:
    """The largest of up to two values (0 of none), or with sign -1 the smallest. Symbols open no further cases."""
    if len(set(values)) < 2:
        return values[0] if values else sp.S.Zero
    gap = sign * (values[0] - values[1])
    order = None if gap.free_symbols else constant_order(gap)
    return (sp.Max if sign > 0 else sp.Min)(*values, evaluate=False) if order is None else values[order < 0]
