"""Integrals over the simplex of chances that add up to 1."""

from collections.abc import Sequence
from itertools import combinations

import sympy as sp

from symbelief.exact.conditions import Conditions
from symbelief.models.divergence import or_infinite
from symbelief.models.integrals import integral_by_cases
from symbelief.proof.kernels import conditional_integral
from symbelief.proof.products import Setting, tidy

Shapes = dict[sp.Symbol, sp.Expr]


def integral_on_simplex(f: sp.Expr, chances: Sequence[sp.Symbol], given: Conditions) -> sp.Expr:
    """The integral over all chances but the last, which makes up their sum to 1."""
    shapes, rest = _dirichlet_part(f, chances)
    constant, rest = rest.as_independent(*chances, as_Add=False)
    if rest.is_polynomial(*chances) and (closed := conditional_integral(f, chances, given)) is not None:
        return or_infinite(*closed, f, (*given, *(chance > 0 for chance in chances)))
    if rest.is_Add:
        weight = constant * sp.Mul(*(chance ** (shape - 1) for chance, shape in shapes.items()))
        return sp.Add(*(integral_on_simplex(weight * term, chances, given) for term in rest.args))
    # A chance whose shape may not be positive stays on its own, so that its integral can be seen to diverge.
    setting = Setting(given)
    safe = [chance for chance in chances if setting.knows(shapes[chance], ">")]
    above, below = [], []
    for first, second in combinations(safe, 2):
        if first in shapes and second in shapes and not (merged := rest.xreplace({first: first - second})).has(second):
            above += [shapes[first], shapes[second]]
            shapes[first] += shapes.pop(second)
            below.append(shapes[first])
            rest = merged
    return _on_box(tidy(setting, constant, above=above, below=below), rest, shapes, given)


def _dirichlet_part(f: sp.Expr, chances: Sequence[sp.Symbol]) -> tuple[Shapes, sp.Expr]:
    """Split f into the product of chance**(shape - 1), and the rest."""
    shapes, rest = dict.fromkeys(chances, sp.S.One), []
    for factor in sp.Mul.make_args(f):
        base, exponent = factor.as_base_exp()
        if base in shapes and not exponent.has(*chances):
            shapes[base] += exponent
        else:
            rest.append(factor)
    return shapes, sp.Mul(*rest)


def _on_box(constant: sp.Expr, rest: sp.Expr, shapes: Shapes, given: Conditions) -> sp.Expr:
    """Break the stick: each chance takes a share of what the earlier ones left, which makes the shares independent.

    Chances that the rest does not mention go first, so that an event about ratios of the others loses their share.
    """
    order = sorted(shapes, key=rest.has)
    shares = [sp.Dummy("u", positive=True) for _ in order[1:]]
    left, values, weight = sp.S.One, {}, constant
    for i, (chance, share) in enumerate(zip(order, shares, strict=False)):
        later = sp.Add(*(shapes[other] for other in order[i + 1 :]))
        weight *= share ** (later - 1) * (1 - share) ** (shapes[chance] - 1)
        values[chance], left = left * (1 - share), left * share
    rest = rest.xreplace({**values, order[-1]: left})
    rest = rest.replace(lambda part: part.is_Relational, _without_common_shares)
    rest = sp.expand_log(rest)
    return integral_by_cases(weight * rest, dict.fromkeys(shares, sp.Interval(0, 1)), given)


def _without_common_shares(relation: sp.Rel) -> sp.Basic:
    factors = sp.Mul.make_args(sp.factor_terms(sp.expand(relation.lhs - relation.rhs)))
    return relation.func(sp.Mul(*(factor for factor in factors if not factor.is_positive)), 0)
