"""A formula for a finite sum is right if it starts right and grows by the summand."""

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import TooLarge
from symbelief.exact.conditions import Conditions, flattened
from symbelief.exact.domains import compared, is_whole
from symbelief.exact.implicit import ImplicitSum
from symbelief.exact.symbols import symbols_of
from symbelief.notation.derivation import equals
from symbelief.proof.prover import Outcome, prove
from symbelief.proof.rational import linear_root
from symbelief.proof.signs import has_sign, holds, is_defined


def prove_by_induction(claim: Boolean, given: Conditions) -> Outcome:
    """Prove an equation that is linear in one sum, by induction on a symbol in its upper limit."""
    if not isinstance(claim, sp.Eq) or len(sums := claim.atoms(ImplicitSum)) != 1:
        return Outcome()
    (total,), unknown = sums, sp.Dummy()
    f, (k, lo, hi) = total.args
    try:
        line = linear_root((claim.lhs - claim.rhs).xreplace({total: unknown}), unknown)
    except (TooLarge, ZeroDivisionError):
        return Outcome()
    whole = holds(sp.And(is_whole(lo), is_whole(hi), compared(hi, ">=", lo - 1)), given)
    if not (whole and line and is_defined(line[0], given) and has_sign(line[1], "!=", given)):
        return Outcome()
    for n in sp.ordered(n for n in symbols_of(hi) if n not in symbols_of(hi - n)):
        # The claim's formula with its upper limit moved to j; where j is hi, it is the claim's.
        j, before = sp.Dummy("j", integer=True), sp.Dummy("i", integer=True)
        at_j, at_before = (line[0].xreplace({n: end - hi + n}) for end in (j, before))
        start = [compared(j, "==", lo - 1)]
        step = [compared(j, ">=", lo), compared(j, "<=", hi), compared(before, "==", j - 1)]
        parts = [(equals(at_j, 0), start), (equals(at_j, at_before + f.xreplace({k: j})), step)]
        if all(_shown(part, flattened([*given, *extra])) for part, extra in parts):
            return Outcome(("induction",))
    return Outcome()


def _shown(claim: Boolean, given: Conditions) -> bool:
    return is_defined(claim, given) and bool(prove(claim, given))
