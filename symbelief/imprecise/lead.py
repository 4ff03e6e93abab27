"""Comparing gambles prior by prior."""

from collections.abc import Iterable
from typing import Any

import sympy as sp

from symbelief.exact.budget import budget
from symbelief.exact.compact import compact
from symbelief.imprecise.bound import UPPER
from symbelief.imprecise.future import NextObservation
from symbelief.imprecise.patch import Patch
from symbelief.imprecise.prior import ImprecisePrior

Priors = ImprecisePrior | NextObservation


def greatest_lead(priors: Priors, f: Any, rivals: Iterable[Any]) -> sp.Expr:
    """The most by which one member of the set expects more of a gamble than of the best of its rivals."""
    with budget():
        own, *others = (priors._problem(g, priors.conditions) for g in (f, *rivals))

        def lead(patch: Patch, order: int) -> sp.Expr:
            value = own.formula(patch, order)
            return sp.Min(*(compact(value - other.formula(patch, order)) for other in others), evaluate=False)

        return own.about(lead).bound(UPPER).value
