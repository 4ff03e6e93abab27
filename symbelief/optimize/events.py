"""Events on one variable as unions of intervals and points, and level sets."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import attempt
from symbelief.exact.budget import budget as time_limit
from symbelief.exact.conditions import as_relation, conjuncts, replaced
from symbelief.exact.numbers import exact, is_undefined, number
from symbelief.exact.powers import substitute
from symbelief.exact.structure import HOLDS_FOR
from symbelief.optimize.cases import explore, gather
from symbelief.optimize.facts import Facts
from symbelief.optimize.problem import Problem, as_domain_set
from symbelief.optimize.shape import Shape
from symbelief.optimize.slopes import degree, derivative, exponentials, poles, with_decay_outside
from symbelief.optimize.spans import Span, cut, integer_ends, integer_hull, joined, line, membership, union_of
from symbelief.proof.cases import KINKS, pieces_of

Division = list[tuple[Span, bool | None]]


def event_set(event: Any, symbol: sp.Symbol, space: Any, given: Any = ()) -> sp.Set:
    """The part of ``space`` where a relation on ``symbol`` holds, or that lies in a set.

    The result is a union of intervals and points. If its form depends on other symbols, it is a Piecewise of such sets.

    >>> x = sp.Symbol("x")
    >>> event_set(x * (1 - x) < sp.Rational(3, 16), x, sp.Interval(0, 1))
    Union(Interval.Ropen(0, 1/4), Interval.Lopen(3/4, 1))
    """
    with time_limit():
        problem = Problem.read(0, {symbol: space}, given, also=event)
        if isinstance(event, set | frozenset | list | range | sp.Set | sp.Piecewise):
            region = as_domain_set(set(event) if isinstance(event, list) else event, symbol, problem.symbols)
            if problem.whole:
                region = region.xreplace(
                    {part: hull.as_set() for part in region.atoms(sp.Set) if (hull := integer_hull(part))}
                )
            return _region(problem, membership(symbol, region))
        relation = as_relation(event, "an event", problem.symbols)
        if relation.free_symbols and symbol not in relation.free_symbols:
            raise InvalidInput(f"the event {relation} says nothing about {symbol}; state it in terms of {symbol}")
        return _region(problem, relation)


def level_set(f: Any, level: Any, domain: Any, given: Any = (), budget: float | None = None) -> sp.Set:
    """The points of the domain where ``f >= level``, with every piece and both ends.

    If the form of the set depends on other symbols, the result is a Piecewise of sets. In several variables it is a
    `ConditionSet` of tuples.

    >>> x, w = sp.symbols("x w")
    >>> level_set(x * sp.exp(1 - x), w, {x: sp.Interval(0, sp.oo)}, given=[w > 0, w < 1])
    Interval(-LambertW(-w*exp(-1)), -LambertW(-w*exp(-1), -1))
    """
    with time_limit(budget):
        problem = Problem.read(f, domain, given, also=level)
        above = sp.Ge(problem.objective, number(level, "the level", problem.symbols), evaluate=False)
        if len(problem.variables) == 1:
            return _region(problem, above)
        space = sp.ProductSet(*problem.regions)
        return sp.ConditionSet(problem.variables, sp.And(above, *problem.constraints), space)


def _region(problem: Problem, event: Boolean) -> sp.Set:
    (x,) = problem.plain.values()
    parts = replaced((*problem.restrictions, event), problem.plain)

    def calculate(facts: Facts) -> sp.Set:
        events = [facts.reduce_event(part) for part in parts]
        # Taking the kinks apart can cancel a pole, as in Abs(x)/x.
        kinked = [each for event in events for each in conjuncts(event) if each.is_Relational and each.has(*KINKS)]
        spans = select([*events, *(off for each in kinked for side in each.args for off in poles(side))], x, facts)
        return sp.Union(*map(_whole_numbers, spans)) if problem.whole else union_of(spans)

    def region() -> sp.Set:
        return gather(explore(calculate, Facts(problem.conditions)))

    if not sp.And(*parts).free_symbols - {x}:
        return region()
    with suppress(Undecided):
        if (found := attempt(region, share=0.5)) is not None:
            return found
    return ImplicitSet(x, replaced(sp.And(*problem.constraints, event), problem.plain), problem.regions[0])


class ImplicitSet(sp.ConditionSet):
    """A set whose pieces have no closed form in its symbols. It is worked out as soon as they have values."""

    def __new__(cls, symbol: sp.Symbol, condition: Boolean, space: sp.Set) -> sp.Set:
        if (condition.free_symbols | space.free_symbols) - {symbol}:
            return sp.Basic.__new__(cls, symbol, condition, space)
        return event_set(condition, symbol, space)

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> sp.Set:
        values = {} if old == self.sym else {old: exact(new)}
        condition = Facts(solved=tuple(values.items())).reduce_event(self.condition)
        return self.func(self.sym, condition, substitute(self.base_set, values))


def _whole_numbers(span: Span) -> sp.Set:
    first, last = integer_ends(span)
    if not span.is_numeric:
        return sp.Intersection(sp.Integers, sp.Interval(first, last), evaluate=False)
    return sp.Integers if span == line() else sp.Range(first, last + 1)


def select(events: list[Boolean], x: sp.Symbol, facts: Facts) -> list[Span]:
    """The parts of the line where all the events hold. Each event is looked at only where the earlier ones hold."""
    return [span for span, holds in _all_of(events, x, line(), facts) if holds]


def divide(event: Boolean, x: sp.Symbol, span: Span, facts: Facts) -> Division:
    """The span in consecutive parts, each marked with whether the event holds on it.

    A lone relation gets the mark None where a side has no real value.
    """
    if event in (sp.true, sp.false):
        return [(span, bool(event))]
    if isinstance(event, sp.And):
        return _all_of(sorted(event.args, key=sp.count_ops), x, span, facts)
    if isinstance(event, sp.Or):
        return _all_of(list(event.args), x, span, facts, wanted=False)
    if isinstance(event, sp.Not):
        return [(part, not holds) for part, holds in divide(event.args[0], x, span, facts)]
    if isinstance(event, sp.Contains):
        return divide(membership(*event.args), x, span, facts)
    if not event.is_Relational:
        if (plain := event.to_nnf()) == event:
            raise InvalidInput(f"cannot read {event} as an event; use relations joined by &, | and ~")
        return divide(plain, x, span, facts)
    if x not in event.free_symbols:
        return [(span, _holds(event.lhs, event.rhs, event.rel_op, facts))]
    if x not in event.lhs.free_symbols:
        event = sp.Rel(event.rhs, event.lhs, event.reversed.rel_op, evaluate=False)
    f, level = (event.lhs - event.rhs, sp.S.Zero) if x in event.rhs.free_symbols else event.args
    parts = pieces(f, x, span, facts)
    return joined(part for piece, g in parts for part in _compared(g, event.rel_op, level, x, piece, facts))


def _all_of(events: list[Boolean], x: sp.Symbol, span: Span, facts: Facts, wanted: bool = True) -> Division:
    """A part keeps the mark ``wanted`` only if every event gives it that mark."""
    parts: Division = [(span, wanted)]
    for event in events:
        finer = (divide(event, x, part, facts) if mark == wanted else [(part, mark)] for part, mark in parts)
        parts = joined((part, bool(mark)) for division in finer for part, mark in division)
    return parts


def _holds(a: sp.Expr, b: sp.Expr, operator: str, facts: Facts) -> bool:
    if operator in ("==", "!="):
        return facts.is_zero(a - b) == (operator == "==")
    less = facts.less(a, b) if operator in ("<", ">=") else facts.less(b, a)
    return less == (operator in ("<", ">"))


def _compared(f: sp.Expr | None, operator: str, level: sp.Expr, x: sp.Symbol, span: Span, facts: Facts) -> Division:
    if f is None or is_undefined(sp.Tuple(f, level)):
        return [(span, None)]
    if x not in f.free_symbols:
        return [(span, _holds(f, level, operator, facts))]
    wanted = HOLDS_FOR[operator]
    if degree(f, x) != 1 or x in (slope := derivative(f, x)).free_symbols:
        chart = Shape(x, facts).compared(f, level, span)
        return [(part, None if sign is None else sign in wanted) for part, sign in chart]
    offset = f.xreplace({x: sp.S.Zero})
    if not (rising := facts.sign(slope)):
        return [(span, _holds(offset, level, operator, facts))]
    root = sp.expand_mul((level - offset) / slope) if slope.is_number else (level - offset) / slope
    before, at, after = (sign * rising in wanted for sign in (-1, 0, 1))
    left, right = cut(span, root, facts, point_goes_left=at == before)
    point = None
    if right and at not in (before, after):
        point, right = cut(right, root, facts, point_goes_left=True)
    return [(part, holds) for part, holds in ((left, before), (point, at), (right, after)) if part]


def pieces(f: sp.Expr, x: sp.Symbol, span: Span, facts: Facts) -> list[tuple[Span, sp.Expr | None]]:
    """The span in consecutive parts, each with a formula for f free of cases and kinks; None where f has none."""
    kink = first_kink(f, {x})
    if kink is None:
        if f.has(sp.I):  # as a case of sqrt(sign(x))
            return [(span, sp.nan if span.is_point else None)]
        for each in exponentials(f, x):
            if x not in each.base.free_symbols and facts.is_zero(each.base):
                steps = (0, sp.Gt(each.exp, 0)), (1, sp.Eq(each.exp, 0)), (sp.nan, True)
                return pieces(f.xreplace({each: sp.Piecewise(*steps, evaluate=False)}), x, span, facts)
        return [(span, with_decay_outside(f, x))]
    waiting, parts = [(span, pieces_of(kink))], []
    while waiting:
        part, cases = waiting.pop()
        if not cases:
            parts.append((part, None))
        elif cases[0] == (sp.nan, sp.true):
            parts.append((part, sp.nan))
        elif cases[0][1] is sp.true:
            parts += pieces(f.xreplace({kink: cases[0][0]}), x, part, facts)
        else:
            # A case of a Piecewise just does not apply where its condition is undefined; Max and its kin are undefined.
            test = cases[0][1]
            division = _all_of([test], x, part, facts) if kink.is_Piecewise else divide(test, x, part, facts)
            for each, holds in reversed(division):
                nothing = [(sp.nan, sp.true)] if each.is_point else []
                waiting.append((each, [(cases[0][0], sp.true)] if holds else nothing if holds is None else cases[1:]))
    return parts


def first_kink(f: sp.Expr, variables: set[sp.Symbol]) -> sp.Expr | None:
    """The outermost Piecewise, Abs, Min, Max or step that depends on the variables."""
    nodes = sp.preorder_traversal(f)
    for node in nodes:
        if hasattr(node, "bound_symbols"):
            nodes.skip()
        elif isinstance(node, sp.Piecewise) or (isinstance(node, KINKS) and variables & node.free_symbols):
            return node
    return None
