"""State a condition as a reader would: ``a <= 2/3`` rather than ``0 >= 3*a/2 - 1``."""

from functools import partial

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.budget import attempt
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, in_set
from symbelief.exact.numbers import INFINITIES
from symbelief.optimize.cases import readable
from symbelief.optimize.events import event_set
from symbelief.proof.refine import refine
from symbelief.proof.signs import has_sign

SOLVING_SECONDS = 1
POLYNOMIAL = (sp.Symbol, sp.Rational, sp.Add, sp.Mul, sp.Min, sp.Max, sp.Piecewise, sp.Tuple, Boolean)


def plainly(condition: Boolean, given: Conditions) -> Boolean:
    """A condition that is equivalent wherever ``given`` holds. A polynomial one on a single symbol is solved."""
    condition = refine(condition, given)
    if len(condition.free_symbols) == 1 and all(map(_is_polynomial, sp.preorder_traversal(condition))):
        (symbol,) = condition.free_symbols
        solved = attempt(lambda: event_set(condition, symbol, sp.Reals), SOLVING_SECONDS)
        if isinstance(solved, sp.Interval | sp.Union | sp.FiniteSet) and not solved.atoms(sp.Function, sp.CRootOf):
            return refine(readable(in_set(symbol, solved)), given)
    balanced = condition.replace(lambda part: part.is_Relational and part.free_symbols, partial(_balanced, given=given))
    return refine(balanced, given)


def _is_polynomial(part: sp.Basic) -> bool:
    return isinstance(part, POLYNOMIAL) or (part.is_Pow and part.exp.is_Integer and part.exp > 0)


def _without_positive_factors(value: sp.Expr, given: Conditions) -> sp.Expr:
    if not all(_is_polynomial(part) or (part.is_Pow and part.exp.is_Integer) for part in sp.preorder_traversal(value)):
        return value
    kept = (factor for factor in sp.Mul.make_args(compact(value)) if not has_sign(factor, ">", given))
    return sp.Mul(*kept).as_content_primitive()[1]


def _balanced(relation: sp.Rel, given: Conditions) -> Boolean:
    """Each term on the side where it has no minus sign, and an inequality on one Min or Max split into its cases."""
    if relation.has(*INFINITIES):
        return relation
    if relation.rel_op in ("<", "<="):
        relation = relation.reversed
    difference = _without_positive_factors(relation.lhs - relation.rhs, given)
    terms = sp.Add.make_args(difference)
    extremes = [term for term in terms if term.has(sp.Min, sp.Max)]
    if len(extremes) == 1 and relation.rel_op in (">", ">="):
        (weight, extreme), rest = extremes[0].as_coeff_Mul(), difference - extremes[0]
        if isinstance(extreme, sp.Min | sp.Max):
            cases = (relation.func(rest + weight * arg, 0, evaluate=False) for arg in extreme.args)
            join = sp.And if isinstance(extreme, sp.Min) == bool(weight > 0) else sp.Or
            return join(*(_balanced(case, given) for case in cases))
    right = -sp.Add(*(term for term in terms if term.could_extract_minus_sign()))
    balanced = relation.func(difference + right, right, evaluate=False)
    return balanced.reversed if balanced.lhs.is_number else balanced
