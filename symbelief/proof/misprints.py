"""Name the usual misprint in a refuted equation: a wrong sign or a missing factor."""

import sympy as sp

from symbelief.errors import TooLarge
from symbelief.exact.compact import compact, size
from symbelief.exact.conditions import Conditions, flattened
from symbelief.exact.symbols import symbols_of
from symbelief.proof.forms import Forms
from symbelief.proof.prover import prove
from symbelief.proof.signs import is_defined
from symbelief.proof.splitting import Case, Split

SHORT_FACTOR = 4


def missing_factor(claim: sp.Eq, given: Conditions) -> sp.Expr | None:
    """A constant, or a very short expression, that is proved to turn the right side into the left."""
    if (factor := _general_ratio(claim, given)) is None:
        return None
    telling = size(factor) <= SHORT_FACTOR and size(factor) < min(map(size, claim.args)) / 2
    if not (telling or (symbols_of(claim) and not symbols_of(factor)) or factor == -1):
        return None
    corrected = sp.Eq(claim.lhs, factor * claim.rhs, evaluate=False)
    return factor if is_defined(factor, given) and prove(corrected, given) else None


def _general_ratio(claim: sp.Eq, given: Conditions) -> sp.Expr | None:
    """Left over right in the general case: at each split, the one without an equation."""
    try:
        forms = Forms(Case(given))
        lhs, rhs = map(forms.settled, forms.of(*claim.args))
        return None if 0 in (lhs, rhs) else compact(forms.meaning(forms.settled(lhs / rhs))).doit()
    except Split as split:
        narrower = flattened([*given, split.conditions[-1 if isinstance(split.conditions[0], sp.Eq) else 0]])
        return None if narrower == given else _general_ratio(claim, narrower)
    except (TooLarge, ZeroDivisionError):
        return None
