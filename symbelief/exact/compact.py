"""Short forms of rational expressions: factored where that is shorter, and never expanded at length."""

from collections import Counter
from functools import lru_cache, partial

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.rings import MAX_EXPONENT, Polynomial, RationalFunctions, irreducible_factors

MAX_WORK = 2_000
MAX_SURD_SIZE = 30
Factors = tuple[tuple[sp.Expr, int], ...]  # (base, exponent) pairs: SymPy would multiply a number into a lone sum


def compact(top: sp.Expr | int, bottom: sp.Expr | int = 1) -> sp.Expr:
    """A short form of top / bottom, equal to it wherever it is defined. An identically zero sum of modest size is 0.

    >>> a, b = sp.symbols("a b")
    >>> compact((1 - b) - (1 - a) * (1 - b), 1 - b**2)
    a/(b + 1)
    """
    above, below = _factors(sp.S(top)), _factors(sp.S(bottom))
    result = _product(above + _inverse(below))
    if any(base.is_Add for base, _ in below):
        result = min(result, _in_lowest_terms(sp.S(top), sp.S(bottom)) or result, key=size)
    if result.is_number and not result.is_Rational and size(result) < MAX_SURD_SIZE:
        # Surds obey relations that the polynomial ring does not know.
        result = min(sp.expand(sp.radsimp(result)), result, key=size)
    return result


@lru_cache(maxsize=2**14)
def size(expr: sp.Basic) -> int:
    """The number of symbols and numbers that a reader sees."""
    return sum(size(part) for part in expr.args if part is not sp.S.NegativeOne) or 1


def _inverse(factors: Factors) -> Factors:
    return tuple((base, -exponent) for base, exponent in factors)


def _product(factors: Factors) -> sp.Expr:
    powers: Counter[sp.Expr] = Counter()
    number = sp.S.One
    for base, exponent in factors:
        if not base.is_Rational:
            powers[base] += exponent
        elif base is not sp.S.One:
            number *= base**exponent
    if number is sp.zoo or number is sp.nan:
        raise InvalidInput("an expression divides by something that is identically zero")
    if number < 0:
        # b - a reads better than -(a - b)
        for base, exponent in list(powers.items()):
            if base.is_Add and exponent % 2 and any(term.could_extract_minus_sign() for term in base.args):
                powers[-base] += powers.pop(base)
                number = -number
                break
    return sp.Mul(number, *(base if k == 1 else base**k for base, k in powers.items()))


@lru_cache(maxsize=2**14)
def _factors(expr: sp.Expr) -> Factors:
    if expr.is_Mul:
        return tuple(factor for part in expr.args for factor in _factors(part))
    if expr.is_Pow and expr.exp.is_Integer:
        return tuple((base, exponent * expr.exp.p) for base, exponent in _factors(expr.base))
    if not expr.is_Add:
        return ((expr, 1),)
    terms = [_powers(term) for term in expr.args]
    shared = terms[0].copy()
    for term in terms[1:]:
        shared &= term
    if not shared:
        return _factors_of_sum(expr)
    # Dividing would not do: SymPy does not always cancel powers with symbolic exponents.
    rests = (_multiplied(term, without=shared) for term in terms)
    rest = sp.Add(*(term.as_coeff_Mul()[0] * part for term, part in zip(expr.args, rests, strict=True)))
    return _factors(_multiplied(shared, without=Counter())) + _factors(rest)


def _powers(term: sp.Expr) -> Counter[sp.Expr]:
    """The exponent of each base in a product, its numeric coefficient aside."""
    powers: Counter[sp.Expr] = Counter()
    for part in sp.Mul.make_args(term.as_coeff_Mul()[1]):
        base, exponent = (part.base, part.exp.p) if part.is_Pow and part.exp.is_Integer else (part, 1)
        powers[base] += exponent if base != 1 else 0
    return powers


def _multiplied(powers: Counter[sp.Expr], without: Counter[sp.Expr]) -> sp.Expr:
    return sp.Mul(*(base ** (exponent - without[base]) for base, exponent in powers.items()))


def _factors_of_sum(expr: sp.Expr) -> Factors:
    field = RationalFunctions([expr], MAX_WORK)
    try:
        factors = _factored(field, *field.fraction(expr), longest=size(expr))
    except TooLarge:
        factors = None
    return factors or ((expr, 1),)


def _in_lowest_terms(top: sp.Expr, bottom: sp.Expr) -> sp.Expr | None:
    """The quotient in lowest terms, if a factor cancels."""
    field = RationalFunctions([top, bottom], MAX_WORK)
    try:
        (a, b), (c, d) = field.fraction(top), field.fraction(bottom)
    except TooLarge:
        return None
    factors = None if a.gcd(c).is_constant() else _factored(field, a * d, b * c, longest=size(top) + size(bottom))
    return factors and _product(factors)


def _factored(field: RationalFunctions, top: Polynomial, bottom: Polynomial, longest: int) -> Factors | None:
    """The irreducible factors of a quotient, or failing that its expansion, if no longer than ``longest``."""
    if bottom.is_zero() or top.is_zero():
        return ((sp.S.Zero, -1 if bottom.is_zero() else 1),)
    if max(top.total_degree(), bottom.total_degree()) > MAX_EXPONENT:
        return None
    shared = top.gcd(bottom)
    expanded = [(top / shared, 1), (bottom / shared, -1)]
    factored = []
    for polynomial, direction in expanded:
        content, parts = irreducible_factors(polynomial)
        factored += [(field.one * content, direction), *((part, int(k) * direction) for part, k in parts)]
    length = partial(_length, list(map(size, field.atoms)))
    best = min(factored, expanded, key=length)
    if length(best) > longest:
        return None
    return tuple(factor for polynomial, k in best for factor in _normalised(field, polynomial, k))


def _length(sizes: list[int], factors: list[tuple[Polynomial, int]]) -> int:
    """What `size` would say of the product, without building it."""
    monomials = (powers for polynomial, _ in factors if not polynomial.is_constant() for powers in polynomial.monoms())
    return sum(sum(own + (k > 1) for own, k in zip(sizes, powers, strict=True) if k) or 1 for powers in monomials)


def _normalised(field: RationalFunctions, polynomial: Polynomial, exponent: int) -> Factors:
    """Content and primitive part, with a positive lowest term as in 1 - p, so that equal factors look equal."""
    lowest = min(polynomial.terms(), key=lambda term: sum(term[0]))
    content = polynomial.content() * (1 if lowest[1] > 0 else -1)
    return (sp.Integer(int(content)), exponent), (field.expression(polynomial / content), exponent)
