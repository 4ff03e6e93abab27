"""Values that are chosen by cases, all read like a Piecewise."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

KINKS = (sp.Piecewise, sp.Abs, sp.Min, sp.Max, sp.sign, sp.Heaviside)
CASES = (*KINKS, sp.KroneckerDelta)


@lru_cache(maxsize=8192)
def has_cases(expr: sp.Basic) -> bool:
    """Whether a value is chosen by cases anywhere in the expression."""
    return isinstance(expr, CASES) or any(map(has_cases, expr.args))


def pieces_of(expr: sp.Expr) -> list[tuple[sp.Expr, Boolean]]:
    """The (value, condition) pairs of any of `CASES`. Building a Piecewise would fold nested cases, which is slow."""
    first, *rest = expr.args
    match expr:
        case sp.Abs():
            pieces = [(first, (first, 0, ">=")), (-first, None)]
        case sp.sign():
            pieces = [(1, (first, 0, ">")), (-1, (first, 0, "<")), (0, None)]
        case sp.Heaviside():
            pieces = [(1, (first, 0, ">")), (0, (first, 0, "<")), (rest[0], None)]
        case sp.KroneckerDelta():
            pieces = [(1, (first, rest[0], "==")), (0, None)]
        case sp.Min() | sp.Max():
            others = expr.func(*rest, evaluate=False)
            pieces = [(first, (first, others, "<=" if isinstance(expr, sp.Min) else ">=")), (others, None)]
        case _:
            return [pair.args for pair in expr.args]
    return [(sp.S(value), sp.Rel(*test, evaluate=False) if test else sp.true) for value, test in pieces]


def branches(expr: sp.Expr) -> list[tuple[sp.Expr, Boolean]]:
    """Each value of any of `CASES`, with the full condition under which it is taken."""
    pieces = pieces_of(expr)
    passed = [negation(condition) for _, condition in pieces]
    return [(value, sp.And(*passed[:i], condition)) for i, (value, condition) in enumerate(pieces)]


def in_each_case(function: Callable[[Any], sp.Basic], value: sp.Basic, evaluate: bool = False) -> sp.Basic:
    """Apply a function inside a Piecewise, so that the cases stay outermost. ``evaluate`` merges equal ones."""
    if isinstance(value, sp.Piecewise):
        cases = ((in_each_case(function, part, evaluate), case) for part, case in value.args)
        return sp.Piecewise(*cases, evaluate=evaluate)
    return function(value)


def negation(condition: Boolean) -> Boolean:
    """The opposite condition, with the negations moved into the relations."""
    if condition.is_Relational:
        return condition.negated
    if isinstance(condition, sp.And | sp.Or):
        return (sp.Or if isinstance(condition, sp.And) else sp.And)(*map(negation, condition.args))
    return sp.Not(condition)
