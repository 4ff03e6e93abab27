"""Write a value that is chosen by cases as one short list of them."""

from collections.abc import Iterator

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.budget import attempt
from symbelief.exact.conditions import Conditions
from symbelief.proof.cases import has_cases, negation
from symbelief.proof.signs import is_defined, satisfiable

Row = tuple[sp.Expr, Conditions]  # a value, and the relations that all hold where it is taken
MAX_CASES = 16


def merge_cases(expr: sp.Expr, given: Conditions) -> sp.Expr:
    """The same value under the conditions, as one Piecewise that has each formula once.

    >>> t = sp.Symbol("t")
    >>> merge_cases(sp.Piecewise((0, t < 0), (t, t < 1), (1, True)) - sp.Piecewise((0, t < 1), (1, True)), ())
    Piecewise((0, (t >= 1) | (t < 0)), (t, True))
    """
    parts = list(_choices(expr))
    if not parts or (parts == [expr] and _is_plain(expr)) or sum(len(part.args) for part in parts) > MAX_CASES:
        return expr
    if not all(part.args[-1].cond is sp.true and all(_is_simple(c, given) for _, c in part.args) for part in parts):
        return expr
    shorter = attempt(lambda: _gathered(list(_cases(_settled(expr, {}), (), given)), given), share=0.2)
    return expr if shorter is None else shorter


def _gathered(cases: list[Row], given: Conditions) -> sp.Expr | None:
    if not cases:
        return None
    *values, last = dict.fromkeys(value for value, _ in cases)
    rows = []
    for value in values:
        own, cases = [path for each, path in cases if each == value], [case for case in cases if case[0] != value]
        rows.append((value, _separating(own, [path for _, path in cases], given)))
    return sp.Piecewise(*rows, (last, True), evaluate=False) if rows else last


def _choices(expr: sp.Basic) -> Iterator[sp.Piecewise]:
    """Each Piecewise from the outside in, but none in an integral or the like, where it may be about a bound symbol."""
    if isinstance(expr, sp.Piecewise):
        yield expr
        for value, _ in expr.args:
            yield from _choices(value)
    elif expr.is_Add or expr.is_Mul:
        for argument in expr.args:
            yield from _choices(argument)


def _is_simple(condition: Boolean, given: Conditions) -> bool:
    """Whether it can be asked in any order. An earlier case may be what keeps a later condition defined."""
    if isinstance(condition, sp.And | sp.Or):
        return all(_is_simple(part, given) for part in condition.args)
    return condition is sp.true or (
        condition.is_Relational and not has_cases(condition) and is_defined(condition, given)
    )


def _is_plain(expr: sp.Piecewise) -> bool:
    return len({value for value, _ in expr.args}) == len(expr.args) and not any(c.has(sp.Or) for _, c in expr.args)


def _cases(expr: sp.Expr, path: Conditions, given: Conditions) -> Iterator[Row]:
    """Cases that exclude one another, found by settling one relation at a time."""
    if (outermost := next(_choices(expr), None)) is None:
        yield expr, path
        return
    relation = next(sp.ordered(outermost.args[0].cond.atoms(sp.Rel)))
    for side in (relation, negation(relation)):
        if satisfiable([*given, *path, side]) is not False:
            yield from _cases(_settled(expr, {side: sp.true, negation(side): sp.false}), (*path, side), given)


def _settled(expr: sp.Expr, truths: dict[Boolean, Boolean]) -> sp.Expr:
    if not isinstance(expr, sp.Piecewise):
        return expr.func(*(_settled(part, truths) for part in expr.args)) if any(_choices(expr)) else expr
    rows = [(_settled(value, truths), rest) for value, case in expr.args if (rest := case.xreplace(truths)) != sp.false]
    return rows[0][0] if rows[0][1] is sp.true else sp.Piecewise(*rows, evaluate=False)


def _separating(own: list[Conditions], others: list[Conditions], given: Conditions) -> Boolean:
    """A short condition that holds in some cases and fails in the others."""
    found: list[Conditions] = []
    for path in own:
        if any(set(kept) <= set(path) for kept in found):
            continue
        if found and satisfiable([*given, *path, *(negation(sp.And(*kept)) for kept in found)]) is False:
            continue
        kept = path
        for relation in path:
            rest = tuple(each for each in kept if each != relation)
            if rest and _excludes(rest, others, given):
                kept = rest
        found.append(kept)
    return sp.Or(*(sp.And(*kept) for kept in found))


def _excludes(relations: Conditions, paths: list[Conditions], given: Conditions) -> bool:
    """Whether the relations are proved to rule out each path. Mostly that shows in which relations a path has."""
    own, opposites = set(relations), set(map(negation, relations))
    open_paths = [path for path in paths if opposites.isdisjoint(path)]
    if any(own.issubset(path) for path in open_paths):
        return False
    return all(satisfiable([*given, *path, *relations]) is False for path in open_paths)
