"""Calculations on one real parameter, run once for each case of the other symbols."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import attempt
from symbelief.exact.conditions import Conditions
from symbelief.exact.numbers import INFINITIES
from symbelief.optimize.candidates import constant_order
from symbelief.optimize.cases import explore, gather
from symbelief.optimize.events import pieces
from symbelief.optimize.facts import Facts
from symbelief.optimize.limits import defined_value, limit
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
    if f.has(sp.Piecewise) and not span.is_point:
        formulas = [formula for part, formula in pieces(f, x, span, facts) if not part.is_point]
        f = f if not formulas or (nearest := formulas[0 if end < 0 else -1]) is None else nearest
    return limit(f, x, span.hi if end > 0 else span.lo, -end, facts)


def has_heavy_tail(f: sp.Expr, x: sp.Symbol, end: sp.Expr, facts: Facts) -> bool:
    """Whether x f(x) is proved to stay above 0 towards an infinite end, so that f has no integral there."""
    with suppress(Undecided):
        value = attempt(lambda: limit(x * f, x, end, -1 if end is sp.oo else 1, facts), 1)
        return value is not None and bool(value.is_extended_positive)
    return False


def moves(chart: Sequence[Cell], x: sp.Symbol, facts: Facts) -> list[tuple[int, int]]:
    """The direction of the first function into each cell and then along it, with the index of the cell."""
    steps = [(0, chart[0].curves[0].direction)]
    for index, (before, after) in enumerate(pairwise(chart), 1):
        steps += [(index, _jump(before, after, x, facts)), (index, after.curves[0].direction)]
    return steps


def _jump(before: Cell, after: Cell, x: sp.Symbol, facts: Facts) -> int:
    """One formula jumps too, where it is undefined: 1/x falls on both sides of 0, yet rises across it."""
    (f, _), (g, _), place = before.curves[0], after.curves[0], before.span.hi
    if f == g and place == after.span.lo and defined_value(f, x, place, facts) is not None:
        return 0
    return facts.order(at_end(g, x, after.span, -1, facts), at_end(f, x, before.span, 1, facts))


def summit(chart: Sequence[Cell], x: sp.Symbol, facts: Facts) -> int | None:
    """How many cells come before the first function starts to fall; None if it then rises again."""
    steps = moves(chart, x, facts)
    falls = next((i for i, (_, step) in enumerate(steps) if step < 0), len(steps))
    if any(step > 0 for _, step in steps[falls:]):
        return None
    return steps[falls][0] if falls < len(steps) else len(chart)


def may_jump(f: sp.Expr) -> bool:
    return bool(f.has(sp.Piecewise, sp.sign, sp.Heaviside, sp.floor, sp.ceiling))


def crest(f: sp.Expr, x: sp.Symbol, spans: Sequence[Span], facts: Facts) -> sp.Expr:
    """The place up to which a continuous function rises, and after which it falls. `Undecided` for any other."""
    chart = cells([f], x, spans, facts)
    for before, after in (pair for pair in pairwise(chart) if pair[0].span.hi == pair[1].span.lo):
        if _jump(before, after, x, facts) or at_end(before.curves[0].formula, x, before.span, 1, facts) in INFINITIES:
            raise Undecided(f"{f} is not continuous")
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
