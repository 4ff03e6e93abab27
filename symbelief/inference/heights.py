"""Suprema of likelihoods over events."""

from contextlib import suppress

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Conditions, conjuncts
from symbelief.inference.kernels import on_support
from symbelief.models.spaces import Space
from symbelief.optimize import supremum
from symbelief.proof.cases import in_each_case
from symbelief.proof.refine import refine


def highest(f: sp.Expr, space: Space, event: Boolean, facts: Conditions) -> sp.Expr:
    """The supremum over an event of a function that is not negative; 0 if the event is empty."""
    if event is sp.false:
        return sp.S.Zero
    # A part of the event that is free of the variables is a case, which the search would take for a fact.
    if (case := sp.And(*(part for part in conjuncts(event) if not part.has(*space)))) is not sp.true:
        rest = sp.And(*(part for part in conjuncts(event) if part.has(*space)))
        case = refine(case, facts)
        return sp.S.Zero if case is sp.false else on_support(highest(f, space, rest, (*facts, case)), case)
    try:
        value = supremum(f, space, [*facts, event]).value
    except InvalidInput:
        if _is_empty(space, event, facts):
            return sp.S.Zero
        raise
    return in_each_case(lambda part: sp.S.Zero if part == -sp.oo else part, value)


def _is_empty(space: Space, event: Boolean, facts: Conditions) -> bool:
    with suppress(InvalidInput):
        return supremum(0, space, [*facts, event]).value == -sp.oo
    return True
