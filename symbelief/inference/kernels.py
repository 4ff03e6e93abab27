"""Likelihoods as products: their support, their form up to a constant, and their ratio to a constant."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.compact import compact
from symbelief.models.algebra import joined_powers


def split_support(likelihood: sp.Expr) -> tuple[sp.Expr, Boolean]:
    """A formula, and the relation outside which the likelihood is 0 instead."""
    factors, relations = [], []
    for factor in sp.Mul.make_args(likelihood):
        if isinstance(factor, sp.Piecewise) and len(factor.args) == 2 and 0 in (case.expr for case in factor.args):
            (first, relation), (second, _) = factor.args
            factor = first + second
            relations.append(relation if second == 0 else ~relation)
        factors.append(factor)
    return sp.Mul(*factors), sp.And(*relations)


def on_support(formula: sp.Expr, inside: Boolean) -> sp.Expr:
    return formula if inside is sp.true else sp.Piecewise((formula, inside), (0, True))


def relative(kernel: sp.Expr, top: sp.Expr) -> sp.Expr:
    """kernel / top, as the textbook writes it."""
    if isinstance(top, sp.Piecewise):
        return sp.Piecewise(*((relative(kernel, value), case) for value, case in top.args))
    return sp.S.One if kernel == top else tidied(joined_powers(kernel / top))


def tidied(product: sp.Expr) -> sp.Expr:
    """Shorten the exponent of an exponential factor, if it is a small rational function."""

    def shorter(factor: sp.Expr) -> sp.Expr:
        if not isinstance(factor, sp.exp) or not factor.free_symbols or not factor.exp.is_rational_function():
            return factor
        return sp.exp(min(factor.exp, compact(factor.exp), key=sp.count_ops))

    return sp.Mul(*map(shorter, sp.Mul.make_args(product)))


def without_exponential_constant(product: sp.Expr, parameters: Iterable[sp.Symbol]) -> sp.Expr:
    """The product without the terms of its exponent that are free of the parameters."""
    factors = sp.Mul.make_args(product)
    kept = (sp.exp(f.exp.as_independent(*parameters, as_Add=True)[1]) if isinstance(f, sp.exp) else f for f in factors)
    return sp.Mul(*kept)


def signature(kernel: sp.Expr, parameters: Iterable[sp.Symbol]) -> Hashable:
    """A key that is the same for products that differ by a factor free of the parameters."""
    unknown = tuple(parameters)
    exponents: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    expanded = kernel.is_Add and kernel.is_polynomial(*unknown)
    for factor in sp.Mul.make_args(compact(kernel) if expanded else kernel):
        base, exponent = factor.as_base_exp()
        if base.has(*unknown):
            exponents[sp.expand_mul(base).as_content_primitive()[1]] += exponent
        else:
            exponents[base] += sp.expand(exponent).as_independent(*unknown, as_Add=True)[1]
    return frozenset((base, sp.expand(exponent)) for base, exponent in exponents.items() if exponent != 0)
