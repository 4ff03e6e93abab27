"""Keep a formula defined where a symbolic mass vanishes: by a condition, or by a case."""

from collections.abc import Callable

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.finite.reading import comparison
from symbelief.finite.weights import Weights
from symbelief.proof.signs import has_sign, satisfiable


def with_totals(given: Conditions, *sources: Weights) -> Conditions:
    """The conditions, followed by those under which the sources' weights can be divided by their totals."""
    totals = [compact(source.total) for source in sources if not source.is_numeric]
    return (*given, *(comparison(total, strict=True) for total in totals if not total.is_number))


def with_positive(given: Conditions, value: sp.Expr, complaint: str) -> Conditions:
    """The conditions under which a value that is not negative is also not 0."""
    if value.p > 0 if value.is_Rational else has_sign(value, ">", given):
        return given
    if value.is_Rational or satisfiable(conditions := (*given, comparison(value, strict=True))) is False:
        raise InvalidInput(complaint)
    return conditions


def unless_zero(value: sp.Expr, formula: Callable[[sp.Expr], sp.Expr], given: Conditions) -> sp.Expr:
    """A formula of a value that is not negative, and 0 where the value is 0."""
    if value.is_Rational:
        return formula(value) if value else value
    if value.has(sp.Piecewise):
        # SymPy multiplies out all the cases in the condition of a case, which takes exponential time.
        sign = sp.sign(value, evaluate=False)
        return sign * formula(value + 1 - sign)
    if has_sign(value, ">", given):
        return formula(value)
    return sp.Piecewise((formula(value), comparison(value, strict=True)), (0, True))
