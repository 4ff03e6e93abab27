"""Where an expression is defined: each of its parts is real and finite there. 0**0 is 1."""

from collections.abc import Iterator
from functools import lru_cache

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.conditions import Conditions
from symbelief.exact.domains import own_conditions
from symbelief.exact.numbers import INFINITIES
from symbelief.proof.cases import branches, negation

NOT_REAL = frozenset({*INFINITIES, sp.zoo, sp.nan, sp.I})


@lru_cache(maxsize=8192)
def where_defined(expr: sp.Basic) -> Conditions:
    """The conditions under which an expression, or both sides of a relation, are defined; inner parts come first."""
    if expr.is_Atom:
        return (sp.false,) if expr in NOT_REAL else ()
    if expr.is_Relational or isinstance(expr, sp.Min | sp.Max):
        parts = [part for side in expr.args if side not in INFINITIES for part in where_defined(side)]
    elif isinstance(expr, sp.Piecewise):
        parts = list(_of_piecewise(expr))
    elif expr.is_Add or expr.is_Mul or expr.is_Pow or (expr.is_Function and isinstance(expr, sp.Expr)):
        parts = [part for arg in expr.args for part in where_defined(arg)]
        if not (expr.is_Add or expr.is_Mul or sp.false in parts):
            parts += own_conditions(expr) or ()
    else:
        parts = []
    return tuple(dict.fromkeys(part for part in parts if part is not sp.true))


def where_decided(claim: Boolean) -> Conditions:
    """The conditions under which a claim has a truth value. In an `Or`, one true part makes up for undefined ones."""
    if claim.is_Relational or not any(map(where_defined, claim.atoms(sp.Rel))):
        return where_defined(claim)
    claim = claim.to_nnf(simplify=False)
    if not isinstance(claim, sp.And | sp.Or):
        return where_defined(claim)
    decided = {part: sp.And(*where_decided(part)) for part in claim.args}
    decisive = (sp.And(need, part if isinstance(claim, sp.Or) else negation(part)) for part, need in decided.items())
    return (sp.Or(sp.And(*decided.values()), *decisive),)


def _of_piecewise(expr: sp.Piecewise) -> Iterator[Boolean]:
    yield sp.Or(*(condition for _, condition in expr.args))
    earlier = sp.false
    for _, test in expr.args:
        yield from (sp.Or(earlier, part) for part in where_decided(test))
        earlier |= test
    for value, taken in branches(expr):
        if value not in INFINITIES:  # an infinite branch is a stated value, as for a bound that diverges
            yield from (sp.Or(negation(taken), part) for part in where_defined(value))


@lru_cache(maxsize=8192)
def has_known_domain(expr: sp.Basic) -> bool:
    """Whether `where_defined` knows where each of SymPy's functions in an expression is real."""
    if expr.is_Function and isinstance(expr, sp.Expr) and own_conditions(expr) is None:
        return False
    return all(map(has_known_domain, expr.args))
