"""Resolve Min, Max, Abs and Piecewise as far as the conditions allow."""

from collections.abc import Iterable
from functools import lru_cache

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.conditions import Conditions, flattened
from symbelief.proof.cases import CASES, has_cases, negation, pieces_of
from symbelief.proof.defined import where_defined
from symbelief.proof.signs import decide, has_sign, holds, is_defined


def refine(expr: sp.Basic, given: Iterable[Boolean] = ()) -> sp.Basic:
    """An expression, or a condition, that equals ``expr`` wherever ``given`` holds, with fewer cases.

    >>> p = sp.Symbol("p")
    >>> refine(sp.Min(p, p**2) + sp.Piecewise((1, p > 2), (sp.Abs(p), True)), [p >= 0, p <= 1])
    p**2 + p
    """
    return _refine(expr, flattened(given))


@lru_cache(maxsize=8192)
def _refine(expr: sp.Basic, given: Conditions) -> sp.Basic:
    if isinstance(expr, Boolean) and not expr.is_Symbol:
        return _condition(expr, given)
    if not has_cases(expr):
        return expr
    if isinstance(expr, sp.Piecewise):
        return _piecewise(expr, given)
    if bound := set(getattr(expr, "bound_symbols", ())):
        given = tuple(condition for condition in given if not condition.free_symbols & bound)
    args = [_refine(arg, given) for arg in expr.args]
    if isinstance(expr, sp.Min | sp.Max):
        return _extreme(expr.func, args, given)
    if isinstance(expr, sp.Abs):
        for operator, sign in ((">=", 1), ("<=", -1)):
            if has_sign(args[0], operator, given):
                return sign * args[0]
    elif isinstance(expr, CASES):
        for value, condition in pieces_of(expr):
            if (taken := decide(condition, given)) is None:
                break
            if taken:
                return value
    return expr if tuple(args) == expr.args else expr.func(*args)


def _extreme(function: type, args: list[sp.Expr], given: Conditions) -> sp.Expr:
    def beats(one: sp.Expr, other: sp.Expr) -> bool:
        return holds(sp.Rel(one, other, "<=" if function is sp.Min else ">=", evaluate=False), given)

    kept: list[sp.Expr] = []
    for arg in sorted(args, key=lambda arg: len(arg.free_symbols)):
        if not any(beats(other, arg) for other in kept):
            kept = [*(other for other in kept if not beats(arg, other)), arg]
    return kept[0] if len(kept) == 1 else function(*kept)


def _condition(condition: Boolean, given: Conditions) -> Boolean:
    if condition.is_Relational:
        if (answer := decide(condition, given)) is not None:
            return sp.true if answer else sp.false
        return condition.func(*(_refine(side, given) for side in condition.args)) if has_cases(condition) else condition
    if not isinstance(condition, sp.And | sp.Or):
        return condition
    if (answer := decide(condition, given)) is not None:
        return sp.true if answer else sp.false
    # Each part matters only where the others leave the outcome open.
    parts = list(condition.args)
    for i, part in enumerate(parts):
        others = [other for other in parts[:i] + parts[i + 1 :] if not where_defined(other)]
        context = others if isinstance(condition, sp.And) else map(negation, others)
        if is_defined(part, given):
            parts[i] = _condition(part, flattened([*given, *context]))
    return condition.func(*parts)


def _piecewise(expr: sp.Piecewise, given: Conditions) -> sp.Expr:
    pieces = []
    for value, condition in expr.args:
        condition = _condition(condition, given)
        if condition is not sp.false:
            pieces.append((_refine(value, flattened([*given, condition])), condition))
            given = flattened([*given, negation(condition)])
        if condition is sp.true:
            break
    return sp.Piecewise(*pieces) if pieces else expr
