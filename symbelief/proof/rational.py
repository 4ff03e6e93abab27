"""Rational functions in lowest terms, on which every algebraic argument rests."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import sympy as sp
from flint import fmpq_mpoly_ctx

from symbelief.errors import TooLarge
from symbelief.exact.rings import (
    MAX_EXPONENT,
    Polynomial,
    RationalFunctions,
    as_sympy,
    irreducible_factors,
    is_whole_power,
    linear_terms,
)

# flint cannot be interrupted, so work that could outlast the budget is refused beforehand.
MAX_TERM_PRODUCTS = 30_000_000
MAX_TERMS_FACTORED = 3000
MAX_DEGREE_FACTORED = 400
EXPANDED_POWERS = (8, 1000)  # high powers are left whole at first, since they often cancel as they are


@lru_cache(maxsize=8192)
def _order(atom: sp.Expr) -> tuple:
    """Symbols and constants by name, and then the rest. SymPy's own key is slow to build."""
    if not atom.args:
        return 0, type(atom).__name__, getattr(atom, "name", ""), getattr(atom, "dummy_index", 0), hash(atom)
    return 1, type(atom).__name__, tuple(map(_order, atom.args))


class Field(RationalFunctions):
    """The rational functions in the parts of some expressions. Those in ``first`` lead the lexicographic order."""

    def __init__(self, *exprs: sp.Expr, first: Sequence[sp.Expr] = (), highest: int = MAX_EXPONENT) -> None:
        rank = {atom: i for i, atom in enumerate(first)}
        super().__init__([*exprs, *first], MAX_TERM_PRODUCTS, lambda x: (rank.get(x, len(rank)), _order(x)), highest)

    def _convert(self, expr: sp.Expr) -> tuple[Polynomial, Polynomial]:
        """Cancel at every step. A divisor that is identically zero is a ZeroDivisionError."""
        return self.lowest_terms(*super()._convert(expr))

    @staticmethod
    def lowest_terms(top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, Polynomial]:
        if bottom.is_one():
            return top, bottom
        if bottom.is_zero():
            raise ZeroDivisionError
        common = top.gcd(bottom) * (1 if bottom.leading_coefficient() > 0 else -1)
        return top / common, bottom / common

    def quotient(self, top: Polynomial, bottom: Polynomial) -> sp.Expr:
        return self.expression(top) if bottom.is_one() else self.expression(top) / self.expression(bottom)

    def factors(self, expr: sp.Expr) -> tuple[sp.Rational, list[tuple[sp.Expr, int]]]:
        """A constant, and irreducible polynomials with their (possibly negative) multiplicities."""
        constant, factors = sp.S.One, []
        for polynomial, side in zip(self.fraction(expr), (1, -1), strict=True):
            if len(polynomial) > MAX_TERMS_FACTORED or polynomial.total_degree() > MAX_DEGREE_FACTORED:
                raise TooLarge("the expression is too large to factor; substitute numbers for some of its symbols")
            content, parts = irreducible_factors(polynomial)
            constant *= sp.Integer(content) ** side
            factors += [(self.expression(part), side * count) for part, count in parts]
        return constant, factors


@lru_cache(maxsize=8192)
def cancelled(expr: sp.Expr) -> sp.Expr:
    """One fraction of expanded polynomials, the same for all equal rational functions."""
    if expr.is_Atom:
        return expr
    if _are_monomials(terms := linear_terms(expr)):
        return sp.Add(*(term if c == 1 else as_sympy(c) * term for term, c in terms.items()))
    field = Field(expr)
    return field.quotient(*field.fraction(expr))


def _are_monomials(terms: Iterable[sp.Expr]) -> bool:
    """Whether a sum of these terms is an expanded polynomial already, so that no ring is needed."""
    factors = (factor for term in terms for factor in sp.Mul.make_args(term))
    return all(f.is_Atom or (is_whole_power(f) and f.exp.p > 0 and f.base.is_Atom) for f in factors)


def are_equal_fractions(one: sp.Expr, other: sp.Expr) -> bool:
    """Whether two expressions are equal by the rules for fractions alone."""
    for highest in EXPANDED_POWERS:
        field = Field(one, other, highest=highest)
        if field.fraction(one) == field.fraction(other):
            return True
        if not any(is_whole_power(atom, EXPANDED_POWERS[-1]) for atom in field.atoms):
            break
    return False


def coefficients(expr: sp.Expr, x: sp.Symbol) -> list[sp.Expr] | None:
    """The coefficients of a polynomial in ``x``, lowest first, or None if the expression is not one."""
    if not expr.has_free(x):
        return [expr]
    field = Field(expr, first=[x])
    top, bottom = field.fraction(expr)
    if bottom.degrees()[0] > 0 or any(atom.has_free(x) for atom in field.atoms[1:]):
        return None
    by_degree: list[dict] = [{} for _ in range(max(top.degrees()[0], 0) + 1)]
    for powers, coefficient in top.terms():
        by_degree[powers[0]][(0, *powers[1:])] = coefficient
    divisor = field.expression(bottom)
    return [field.expression(field.ring.from_dict(part)) / divisor for part in by_degree]


def linear_root(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
    """The root and the slope, if the expression is linear in ``x``."""
    line = coefficients(expr, x)
    return (-line[0] / line[1], line[1]) if line and len(line) == 2 else None


def partial_terms(expr: sp.Expr, divisor: sp.Expr) -> dict[sp.Expr, sp.Rational]:
    """Coefficients of monomials, and of monomials over ``divisor``, which must be a multiple of the denominator.

    For a fixed divisor this is linear, so that the terms of a sum are the sums of the terms.
    """
    if divisor is sp.S.One and _are_monomials(terms := linear_terms(expr)):
        return {term: as_sympy(coefficient) for term, coefficient in terms.items()}
    field = Field(expr, divisor)
    top, bottom = field.fraction(sp.Mul(expr, divisor, evaluate=False))
    ring = fmpq_mpoly_ctx.get(field.ring.names(), "lex")
    scaled, by = (ring.from_dict(part.to_dict()) for part in (top, field.fraction(divisor)[0]))
    found = {}
    for part, under in zip(divmod(scaled / bottom.leading_coefficient(), by), (1, divisor), strict=True):
        for powers, coefficient in part.terms():
            found[field.term(1, powers) / under] = as_sympy(coefficient)
    return found


@lru_cache(maxsize=1024)
def common_divisor(expr: sp.Expr, other: sp.Expr = sp.S.One) -> sp.Expr:
    """The least polynomial without content that the polynomial ``other`` and the denominator of ``expr`` divide."""
    if other is sp.S.One and _are_monomials(linear_terms(expr)):
        return other
    field = Field(expr, other)
    one, two = field.fraction(expr)[1], field.fraction(other)[0]
    return field.expression((one * two / one.gcd(two)).primitive()[1])
