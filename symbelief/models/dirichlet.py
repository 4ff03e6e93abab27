"""Expectations under a Dirichlet law, at a cost that depends only on the chances that the gamble mentions."""

import sympy as sp

from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.exact.numbers import INFINITIES
from symbelief.models.distribution import Distribution
from symbelief.models.simplex import Shapes
from symbelief.proof.products import MAX_GAMMA_SHIFT, rising


def dirichlet_expectation(gamble: sp.Expr, shapes: Shapes, strength: sp.Expr, given: Conditions) -> sp.Expr:
    """``strength`` is the sum of the shapes."""
    terms = sp.Add.make_args(sp.expand(gamble) if _is_modest_polynomial(gamble, shapes) else gamble)
    parts = [_of_term(term, shapes, strength, given) for term in terms]
    if len(parts) == 1:
        return parts[0]
    if sp.Tuple(*parts).has(*INFINITIES):  # the infinite parts of the terms may cancel
        return _pooled(gamble, shapes, strength, given)
    return compact(sp.Add(*parts))


def _is_modest_polynomial(gamble: sp.Expr, shapes: Shapes) -> bool:
    powers = (power.exp for power in gamble.atoms(sp.Pow) if power.base.is_Add)
    return bool(gamble.is_polynomial(*gamble.free_symbols & set(shapes))) and all(k in (2, 3) for k in powers)


def _of_term(term: sp.Expr, shapes: Shapes, strength: sp.Expr, given: Conditions) -> sp.Expr:
    weight, rest = term.as_independent(*term.free_symbols & set(shapes) or [sp.Dummy()], as_Add=False)
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(rest) if factor != 1]
    if not all(base in shapes and k.is_Integer and 0 < k <= MAX_GAMMA_SHIFT for base, k in powers):
        return _pooled(term, shapes, strength, given)
    moment = sp.Mul(weight, *(rising(shapes[chance], int(k)) for chance, k in powers))
    return compact(moment, rising(strength, sum(int(k) for _, k in powers)))


def _pooled(gamble: sp.Expr, shapes: Shapes, strength: sp.Expr, given: Conditions) -> sp.Expr:
    """Pool the chances that the gamble does not mention into one; the law is still a Dirichlet."""
    mentioned = gamble.free_symbols
    kept = {chance: shape for chance, shape in shapes.items() if chance in mentioned}
    if len(kept) < len(shapes):
        kept[sp.Dummy("rest")] = strength - sp.Add(*kept.values())
    kernel = sp.Mul(*(chance ** (shape - 1) for chance, shape in kept.items()))
    facts = [given, sp.Eq(sp.Add(*kept), 1), [shape > 0 for shape in kept.values()]]
    return Distribution(kernel, dict.fromkeys(kept, sp.Interval(0, 1)), facts).expect(gamble)
