"""Keep a formula defined where a symbolic mass vanishes: by a condition, or by a case."""

from collections.abc import Callable

import sympy as sp

from symbelief.errors import InvalidInput, TotalConflict
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution, substitute_conditions
from symbelief.exact.symbols import symbols_in
from symbelief.finite.reading import comparison
from symbelief.finite.weights import Weights, is_zero
from symbelief.notation import text
from symbelief.proof.signs import has_sign, satisfiable

MAX_CHECKED_SYMBOLS = 4  # with more, the search for a point can take longer than the combination


class _Survives(sp.StrictGreaterThan):
    """That a total is positive. It has a type of its own because to break it is a total conflict."""


def with_totals(given: Conditions, *sources: Weights) -> Conditions:
    """The conditions, followed by those under which the sources' weights can be divided by their totals."""
    totals = [compact(source.total) for source in sources if not source.is_numeric]
    return (*given, *(_Survives(total, 0, evaluate=False) for total in totals if not total.is_number))


def as_shown(conditions: Conditions) -> Conditions:
    """The conditions as plain SymPy relations."""
    return tuple(dict.fromkeys(comparison(c.lhs, strict=True) if type(c) is _Survives else c for c in conditions))


def substituted(conditions: Conditions, substitution: Substitution) -> Conditions:
    """What remains of the conditions. They go in order, since a later one may divide by an earlier total."""
    remaining: Conditions = ()
    for condition in conditions:
        if type(condition) is not _Survives:
            remaining += substitute_conditions([condition], substitution)
        elif not (total := compact(condition.lhs.xreplace(substitution))).is_number:
            remaining += (_Survives(total, 0, evaluate=False),)
        elif is_zero(total):
            raise TotalConflict("with these values the conflict is 1, and the masses are undefined; choose others")
    return tuple(dict.fromkeys(remaining))


def check_possible(conditions: Conditions, most_symbols: float = MAX_CHECKED_SYMBOLS) -> None:
    """Refuse conditions that no point meets."""
    if conditions and len(symbols_in(conditions)) <= most_symbols and satisfiable(as_shown(conditions)) is False:
        if satisfiable(others := [c for c in conditions if type(c) is not _Survives]) is False:
            raise InvalidInput(f"nothing meets {text(sp.And(*others))}; drop one of these conditions")
        raise TotalConflict(f"the conflict is 1 wherever {text(sp.And(*others))}; discount a source")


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
