"""Conditions in the form in which a textbook states them. Nothing here changes where they hold."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import sympy as sp
from sympy.core.relational import Relational

from symbelief.exact.conditions import conjuncts
from symbelief.exact.numbers import INFINITIES
from symbelief.notation.arrange import is_negative


def balanced(relation: Relational) -> Relational:
    """A comparison with zero, with its negative terms moved across: 1 - p - q >= 0 is p + q <= 1."""
    if not all(isinstance(side, sp.Expr) for side in relation.args):
        return relation
    if relation.lhs == 0:
        relation = relation.reversed
    terms = sp.Add.make_args(relation.lhs)
    if relation.rhs == 0 and any(map(is_negative, terms)):
        left = sp.Add(*(term for term in terms if not is_negative(term)))
        right = sp.Add(*(-term for term in terms if is_negative(term)))
        relation = relation.func(left, right, evaluate=False)
    if relation.lhs.is_number and not relation.rhs.is_number:
        relation = relation.reversed
    scale, rest = relation.lhs.as_coeff_Mul()
    if relation.rhs.is_Rational and scale.is_Rational and scale > 0 and not rest.is_number:
        return relation.func(rest, relation.rhs / scale, evaluate=False)
    return relation


def strongest(relations: Sequence[Relational]) -> list[Relational]:
    """The relations without those that a tighter bound on the same quantity implies: n > 0 makes n >= 0 needless."""
    bounds = defaultdict(list)
    for relation in relations:
        if _is_ordering(relation) and (margins := _margins(relation)):
            slack, quantity = margins[0].as_coeff_Add()
            bounds[quantity].append((slack, "=" in relation.rel_op, relation))
    implied = {bound[2] for group in bounds.values() for bound in group}
    implied -= {min(group, key=lambda bound: bound[:2])[2] for group in bounds.values()}
    return [relation for relation in relations if relation not in implied]


def chains(relations: Sequence[Relational]) -> list[list[Any]]:
    """Relations as lists of sides and signs, with those that follow on joined: [0, "<", a, "<", b, "<=", 1]."""
    by_side = defaultdict(list)
    for relation in relations:
        for side in relation.args:
            by_side[side].append(relation)
    result, done = [], set()
    for relation in relations:
        if relation in done:
            continue
        done.add(relation)
        run = [relation]
        for end in (0, -1):
            while _is_ordering(relation) and not (side := run[end].gts if end else run[end].lts).is_number:
                free = (other for other in by_side[side] if other not in done and _is_ordering(other))
                if (link := next((other for other in free if side == (other.lts if end else other.gts)), None)) is None:
                    break
                done.add(link)
                run.insert(len(run) if end else 0, link)
        if len(run) > 1:
            result.append([run[0].lts, *(item for link in run for item in (link.rel_op.replace(">", "<"), link.gts))])
        else:
            result.append([relation.lhs, relation.rel_op, relation.rhs])
    return result


def _link(low: Relational, high: Relational) -> bool:
    return _is_ordering(low) and _is_ordering(high) and low.gts == high.lts and not low.gts.is_number


def _is_ordering(condition: sp.Basic) -> bool:
    return isinstance(condition, Relational) and condition.rel_op[0] in "<>"


def stated_apart(tests: Sequence[sp.Basic]) -> Iterator[tuple[list[sp.Basic], bool]]:
    """The parts of each case's test, and whether it plainly excludes the cases before it.

    SymPy takes the first case that applies, but a reader takes any. So x < a, x < b becomes x < a, a <= x < b.
    """
    cases = [list(sp.ordered(conjuncts(test))) for test in tests]
    for index, parts in enumerate(cases):
        unshared = [part for part in cases[index - 1] if part not in parts] if index else []
        if len(unshared) == 1 and isinstance(unshared[0], Relational):
            opposite = unshared[0].negated
            if len(cases[index - 1]) > 1 or any(_link(opposite, part) or _link(part, opposite) for part in parts):
                parts = parts if _exclusive(unshared, parts) else [*parts, opposite]
        yield parts, all(_exclusive(earlier, parts) for earlier in cases[:index])


def _exclusive(first: Sequence[sp.Basic], second: Sequence[sp.Basic]) -> bool:
    """Whether a relation of the first list plainly contradicts one of the second."""
    for one, other in product(first, second):
        if isinstance(one, Relational) and other in (one.negated, one.negated.reversed):
            return True
        for margin, other_margin in product(_margins(one), _margins(other)):
            gap = margin + other_margin
            if gap.is_Number and (gap < 0 or (gap == 0 and {one.rel_op, other.rel_op} & {"<", ">"})):
                return True
    return False


def _margins(condition: sp.Basic) -> list[sp.Expr]:
    """Expressions that are at least 0 where a condition holds."""
    if not isinstance(condition, Relational) or not all(isinstance(side, sp.Expr) for side in condition.args):
        return []
    if condition.has(*INFINITIES) or condition.rel_op == "!=":
        return []
    difference = condition.lhs - condition.rhs
    if difference.is_number:
        return []
    difference /= difference.as_coeff_Add()[1].primitive()[0]
    return {"=": [difference, -difference], ">": [difference], "<": [-difference]}[condition.rel_op[0]]
