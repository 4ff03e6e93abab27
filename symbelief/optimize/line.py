"""Candidates for the supremum in one variable: the upper ends of the monotone stretches."""

from __future__ import annotations

from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.numbers import INFINITIES, is_undefined
from symbelief.optimize.candidates import Candidate
from symbelief.optimize.events import first_kink, pieces, select
from symbelief.optimize.facts import Facts
from symbelief.optimize.isolate import high_ground
from symbelief.optimize.limits import defined_value, limit, shortened, value_at
from symbelief.optimize.shape import Chart, Shape
from symbelief.optimize.slopes import LEVELLING, exponentials, guards
from symbelief.optimize.spans import Span, integer_ends


class Stretch(NamedTuple):
    """A point, or an open interval on which the formula is smooth and rises (1), falls (-1) or is level (0)."""

    span: Span
    formula: sp.Expr
    direction: int


def line_candidates(
    f: sp.Expr, x: sp.Symbol, events: list[Boolean], facts: Facts, whole: bool = False
) -> list[Candidate]:
    """Every local supremum of f where the events hold; none if they hold nowhere. ``whole`` keeps x to integers."""
    spans = select(events, x, facts)
    if not spans:
        return []
    shift, scale, core = _normalised(f, x, facts)
    found = []
    for span in spans:
        stretches = monotone_stretches(core, x, span, facts, summits_only=not whole)
        found += _at_integers(stretches, x, facts) if whole else _peaks(stretches, x, facts)
    return [candidate.mapped(scale, shift) for candidate in found]


def unbounded_at(f: sp.Expr, x: sp.Symbol, events: list[Boolean], facts: Facts) -> list[Candidate] | None:
    """A pole or an end where f tends to infinity. That settles the supremum, whatever f does elsewhere."""
    parts = (part for span in select(events, x, facts) for part in pieces(f, x, span, facts))
    cells = [
        (span, known, formula)
        for piece, formula in parts
        for span, known in ([(piece, None)] if formula is None else Shape(x, facts).smooth_cells(formula, piece))
    ]
    if unreal := [span for span, known, _ in cells if known is None and not span.is_point]:
        raise _not_real(x, unreal[0])  # a numerical search would pass over it
    for span, known, formula in cells:
        for end, side in () if known is None else ((span.lo, 1), (span.hi, -1)):
            with suppress(Undecided):
                if limit(formula, x, end, side, facts) == sp.oo:
                    return [Candidate(sp.oo, ((x, end),), sp.false, "limit")]
    return None


def _normalised(f: sp.Expr, x: sp.Symbol, facts: Facts) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
    """f as shift + scale * core with a positive scale, so that values are compared without the symbols in those."""
    shift, rest = f.as_independent(x, as_Add=True)
    scale, core = rest.as_independent(x, as_Add=False)
    outer = sp.Tuple(shift, scale)
    if rest == 0 or is_undefined(f) or first_kink(outer, set()) or not outer.free_symbols:
        return sp.S.Zero, sp.S.One, f
    if (known := facts.decide(sp.Gt(scale, 0, evaluate=False))) is None:
        return shift, sp.S.One, rest
    return (shift, scale, core) if known else (shift, sp.S.One, rest)


def monotone_stretches(f: sp.Expr, x: sp.Symbol, span: Span, facts: Facts, summits_only: bool = False) -> list[Stretch]:
    """The span in order. With ``summits_only``, parts that are proved to lie below others may be left out."""
    stretches = []
    for piece, formula in pieces(f, x, span, facts):
        if formula is None:
            raise _not_real(x, piece)
        if formula == -sp.oo or is_undefined(formula):
            continue
        for each in exponentials(formula, x) if summits_only and not piece.is_point else ():
            for part in select([*piece.relations(x), sp.Lt(each.base, 0, evaluate=False)], x, facts):
                raise _not_real(x, part)
        for part, direction in (
            _directions(formula, x, piece, facts) if summits_only else Shape(x, facts).directions(formula, piece)
        ):
            if direction is None:
                raise _not_real(x, part)
            stretches.append(Stretch(part, formula, direction))
    return stretches


def _not_real(x: sp.Symbol, span: Span) -> InvalidInput:
    return InvalidInput(f"the function is not real, or has no case, for {x} in {span.as_set()}; narrow the domain")


def _directions(f: sp.Expr, x: sp.Symbol, span: Span, facts: Facts) -> Chart:
    """The directions of f, at least on every part of the span where it could reach its supremum."""
    shape = Shape(x, facts)
    if f.free_symbols != {x} or not span.is_numeric:
        return shape.directions(f, span)
    endless = span.lo in INFINITIES or span.hi in INFINITIES
    if endless and f.has(sp.sin, sp.cos) and (period := _period(f, x)):
        start = span.sample()
        return shape.directions(f, Span(start, start + period) if span.hi == sp.oo else Span(start - period, start))
    if not endless or not f.has(sp.sin, sp.cos, *LEVELLING) or shape.is_elementary(f):
        with suppress(Undecided):
            return shape.directions(f, span)
    guards(f, x)  # raises if f is not made of known functions
    return [part for high in high_ground(f, x, span) for part in shape.directions(f, high)]


def _period(f: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    waves = [wave for wave in f.atoms(sp.sin, sp.cos) if x in wave.free_symbols]
    slopes = [wave.args[0].diff(x) for wave in waves]
    if x in sp.Tuple(f.xreplace(dict.fromkeys(waves, sp.Dummy())), *slopes).free_symbols:
        return None
    ratios = [slope / slopes[0] for slope in slopes]
    if not all(ratio.is_Rational for ratio in ratios):
        return None
    return 2 * sp.pi * sp.ilcm(1, *(ratio.q for ratio in ratios)) / abs(slopes[0])


def _peaks(stretches: list[Stretch], x: sp.Symbol, facts: Facts) -> list[Candidate]:
    found = []
    for index, (span, f, direction) in enumerate(stretches):
        if span.is_point:
            value = defined_value(f, x, span.lo, facts)
            kind = "end" if index in (0, len(stretches) - 1) else "critical point"
            candidate = value is not None and Candidate(value, ((x, span.lo),), sp.true, kind)
        elif direction == 0:
            candidate = Candidate(limit(f, x, span.sample(), 1, facts), ((x, span.as_set()),), sp.true, "plateau")
        else:
            end = span.hi if direction > 0 else span.lo
            candidate = Candidate(limit(f, x, end, -direction, facts), ((x, end),), sp.false, "limit")
        if candidate and not _outdone(candidate, stretches[max(0, index - 2) : index + 3], x, facts):
            found.append(candidate)
    return _with_closed_plateaus(found, x)


def _outdone(candidate: Candidate, near: list[Stretch], x: sp.Symbol, facts: Facts) -> bool:
    """Whether the function climbs on from the same value, or takes that very value at the point it approaches."""
    at = candidate.point[0][1]
    if at in INFINITIES or candidate.value in INFINITIES:
        return False
    for span, f, direction in near:
        climbs = at == (span.lo if direction > 0 else span.hi) and direction != 0
        if (climbs or (span == Span(at, at) and candidate.kind == "limit")) and _same(
            value_at(f, x, at, facts), candidate.value
        ):
            return True
    return False


def _same(a: sp.Expr | None, b: sp.Expr) -> bool:
    return a is not None and (a == b or (bool(a.free_symbols) and shortened(a - b) == 0))


def _with_closed_plateaus(found: list[Candidate], x: sp.Symbol) -> list[Candidate]:
    """Join each plateau with the neighbours that have its value."""
    result = []
    for value, run in groupby(found, key=lambda candidate: candidate.value):
        group = list(run)
        places = [each.point[0][1] for each in group if each.attained is sp.true]
        if any(each.kind == "plateau" for each in group):
            spans = [Span(*p.args) if isinstance(p, sp.Interval) else Span(p, p) for p in places]
            group = [Candidate(value, ((x, span.as_set()),), sp.true, "plateau") for span in _touching_joined(spans)]
        result += group
    return result


def _touching_joined(spans: list[Span]) -> list[Span]:
    result: list[Span] = []
    for span in spans:
        if result and result[-1].hi == span.lo and not (result[-1].right_open and span.left_open):
            first = result.pop()
            span = Span(first.lo, span.hi, first.left_open, span.right_open)
        result.append(span)
    return result


def _at_integers(stretches: list[Stretch], x: sp.Symbol, facts: Facts) -> list[Candidate]:
    found = []
    for span, f, direction in stretches:
        first, last = integer_ends(span)
        if facts.less(last, first):
            continue
        end = last if direction > 0 else first if direction < 0 or first not in INFINITIES else sp.Min(last, 0)
        if end in INFINITIES:
            found.append(Candidate(limit(f, x, end, -direction, facts), ((x, end),), sp.false, "limit"))
        elif (value := defined_value(f, x, end, facts)) is not None:
            found.append(Candidate(value, ((x, end),), sp.true, "point"))
    return found
