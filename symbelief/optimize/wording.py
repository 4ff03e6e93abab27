"""State a condition as a reader would: ``a <= 2/3`` rather than ``0 >= 3*a/2 - 1``."""

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.budget import attempt
from symbelief.exact.conditions import Conditions, as_relation
from symbelief.optimize.events import event_set
from symbelief.proof.refine import refine

SOLVING_SECONDS = 1
RATIONAL = (sp.Symbol, sp.Rational, sp.Add, sp.Mul, sp.Min, sp.Max, sp.Piecewise, sp.Tuple, Boolean)


def plainly(condition: Boolean, given: Conditions) -> Boolean:
    """A condition that is equivalent wherever ``given`` holds. A polynomial one on a single symbol is solved."""
    condition = refine(condition, given)
    if len(condition.free_symbols) == 1 and all(map(_is_polynomial, sp.preorder_traversal(condition))):
        (symbol,) = condition.free_symbols
        solved = attempt(lambda: event_set(condition, symbol, sp.Reals), SOLVING_SECONDS)
        if isinstance(solved, sp.Interval | sp.Union | sp.FiniteSet) and not solved.atoms(sp.Function, sp.CRootOf):
            return refine(as_relation(sp.Contains(symbol, solved, evaluate=False), "a set"), given)
    balanced = condition.replace(lambda part: part.is_Relational and part.free_symbols, _balanced)
    return refine(balanced, given)


def _is_polynomial(part: sp.Basic) -> bool:
    return isinstance(part, RATIONAL) or (part.is_Pow and part.exp.is_Integer and part.exp > 0)


def _balanced(relation: sp.Rel) -> Boolean:
    """Each term on the side where it has no minus sign, and an inequality on one Min or Max split into its cases."""
    if relation.has(sp.oo, -sp.oo):
        return relation
    if relation.rel_op in ("<", "<="):
        relation = relation.reversed
    difference = relation.lhs - relation.rhs
    terms = sp.Add.make_args(difference)
    extremes = [term for term in terms if term.has(sp.Min, sp.Max)]
    if len(extremes) == 1 and relation.rel_op in (">", ">="):
        (weight, extreme), rest = extremes[0].as_coeff_Mul(), difference - extremes[0]
        if isinstance(extreme, sp.Min | sp.Max):
            cases = (relation.func(rest + weight * arg, 0, evaluate=False) for arg in extreme.args)
            return (sp.And if isinstance(extreme, sp.Min) == bool(weight > 0) else sp.Or)(*map(_balanced, cases))
    right = -sp.Add(*(term for term in terms if term.could_extract_minus_sign()))
    balanced = relation.func(difference + right, right, evaluate=False)
    return balanced.reversed if balanced.lhs.is_number else balanced
