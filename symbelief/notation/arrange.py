"""The order in which a textbook writes terms and factors. Nothing here changes a value."""

import re
from collections.abc import Sequence
from typing import Any

import sympy as sp

Factor = tuple[sp.Expr, sp.Expr]  # base and exponent
OPEN_ENDED = sp.Sum, sp.Integral, sp.Product, sp.Derivative, sp.Limit, sp.Subs  # would seem to take in a neighbour


def is_negative(term: sp.Expr) -> bool:
    """Whether a term is written with a minus sign."""
    first = term.args[0] if term.is_Mul else term
    return first.p < 0 if first.is_Rational else bool(first.is_Number and first.is_extended_negative)


def negated(term: sp.Expr) -> sp.Expr:
    """Minus a term, without multiplying anything out."""
    if not (term.is_Mul and term.args[0].is_Number):
        return -term
    first, *rest = term.args
    return sp.Mul(*([] if first == -1 else [-first]), *rest, evaluate=False)


def opposite(total: sp.Expr) -> sp.Expr:
    return sp.Add(*(-term for term in sp.Add.make_args(total)))


def _names(expr: sp.Expr) -> list[list[Any]]:
    """A key that puts p2 before p10."""
    split = (re.split(r"([0-9]{1,9})", symbol.name) for symbol in expr.free_symbols)
    return sorted([int(part) if index % 2 else part for index, part in enumerate(name)] for name in split)


def _degree(term: sp.Expr) -> float:
    """The degree of a monomial; any other term counts as infinite."""
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(term) if not factor.is_number]
    if all(base.is_Symbol and exponent.is_Integer and exponent.p > 0 for base, exponent in powers):
        return sum(exponent.p for _, exponent in powers)
    return float("inf")


def _place(term: sp.Expr) -> tuple[Any, ...]:
    names = _names(term)
    is_correction = names in ([["delta"]], [["epsilon"]])  # theta + delta
    return is_correction, _degree(term), is_negative(term), names


def ordered_terms(total: sp.Add) -> list[sp.Expr]:
    """1 - p - q + pq, n - y + 1, x^2 + 2x + 1. A sum that was built unevaluated keeps its order."""
    if any(term.is_Number or term.is_Add for term in total.args[1:]):
        return list(total.args)
    constants = [term for term in total.args[:1] if term.is_Number]
    terms = sorted(total.args[len(constants) :], key=_place)
    polynomial = max(map(_degree, terms)) < float("inf")
    if polynomial and len(terms) > 1 and not is_negative(terms[-1]) and len(total.free_symbols) == 1:
        return terms[::-1] + constants
    constant_leads = is_negative(terms[0]) or total.is_number or (constants == [1] and not 0 < _degree(terms[0]) < 9)
    terms = constants + terms if constant_leads or _place(terms[0])[0] else terms + constants
    first = next((index for index, term in enumerate(terms) if not is_negative(term)), 0)
    return [terms[first], *terms[:first], *terms[first + 1 :]]


def factors_of(product: sp.Expr) -> list[Factor]:
    return [factor.args if factor.is_Pow else (factor, sp.S.One) for factor in sp.Mul.make_args(product)]


def _rank(factor: Factor) -> int:
    base, exponent = factor
    if base.is_Number and exponent.is_Number:
        return 0 if exponent.is_Integer else 1
    if isinstance(base, (sp.binomial, sp.gamma, sp.factorial, sp.beta)):
        return 2
    if base.is_number and exponent.is_number and not base.is_Add and not isinstance(base, sp.exp):
        return 3
    if base.is_Atom:
        return 4 if exponent.is_Number else 6
    if base.is_Add or base.is_Mul:
        return 5 if exponent.is_Number and not _minus_signs(base) else 7
    return 9 if base.has(*OPEN_ENDED, sp.Piecewise) else 8


def ordered_factors(factors: Sequence[Factor]) -> list[Factor]:
    """Numbers, coefficients, symbols, brackets, functions; x^y comes before (1 - x)^(n - y)."""
    return sorted(factors, key=lambda factor: (_rank(factor), _names(factor[0]), _minus_signs(factor[0])))


def _minus_signs(base: sp.Expr) -> int:
    return sum(map(_has_minus, sp.Mul.make_args(base)))


def _has_minus(base: sp.Expr) -> bool:
    return base.is_Add and any(map(is_negative, base.args))


def absorb_minus(factors: list[Factor]) -> list[Factor] | None:
    """The factors of minus the product, if turning differences round achieves that: -q (p - 1) is q (1 - p)."""
    differences = [
        factor
        for factor in factors
        if factor[1].is_odd and _has_minus(factor[0]) and not all(map(is_negative, factor[0].args))
    ]
    backwards = [factor for factor in differences if factor[0].args[0] == -1]
    turned = backwards or [factor for factor in differences if factor[0].args[0] != 1]
    if len(turned) % 2 == 0:
        return None
    return [(opposite(base), power) if (base, power) in turned else (base, power) for base, power in factors]


def under_one_root(factors: list[Factor]) -> list[Factor]:
    """Undo SymPy's splitting of roots: sqrt(2) / (2 sqrt(pi) sqrt(v)) is 1 / sqrt(2 pi v)."""
    half = sp.S.Half
    roots = [base for base, exponent in factors if exponent is half]
    roots_below = [base for base, exponent in factors if exponent.is_Rational and exponent == -half]
    if len(roots) + len(roots_below) < 2:
        return factors
    rest = [factor for factor in factors if factor[1] not in (half, -half)]
    surd = next((base for base in roots if base.is_Integer and base > 0), None)
    divisor = next((base for base, exponent in rest if base.is_Integer and exponent == -1), None)
    if roots_below and surd and divisor and divisor % surd == 0:
        roots.remove(surd)
        roots_below.append(surd)
        rest.remove((divisor, -1))
        rest += [(divisor / surd, sp.S.NegativeOne)] * (divisor != surd)
    for bases, exponent in ((roots, half), (roots_below, -half)):
        # Roots multiply only while at most one of the bases can be negative.
        if len(bases) > 1 and sum(not base.is_positive for base in bases) <= 1:
            bases = [sp.Mul(*sorted(bases, key=lambda base: not base.is_Number), evaluate=False)]
        rest += [(base, exponent) for base in bases]
    return rest


def split_fraction(factors: Sequence[Factor]) -> tuple[list[Factor], list[Factor]]:
    """The factors above and below the fraction bar."""
    top: list[Factor] = []
    bottom: list[Factor] = []
    exponents = {exponent for _, exponent in factors}
    for base, exponent in factors:
        if exponent.is_Number or len(factors) == 1:
            below = exponent.is_Number and is_negative(exponent)
        else:  # a symbolic exponent goes below only to face its opposite
            below = exponent.could_extract_minus_sign() and -exponent in exponents
        (bottom if below else top).append((base, -exponent if below else exponent))
    return top, bottom
