"""The sign of a polynomial on a product of simplices, read from its coefficients.

Masses and chances lie in simplices. Written in all of them, the left-over share included, a belief or a normaliser has
no negative coefficient. This settles at once what z3 cannot settle in many variables.
"""

from collections import defaultdict
from collections.abc import Iterator
from math import comb

import sympy as sp

from symbelief.exact.conditions import Conditions
from symbelief.exact.rings import Polynomial
from symbelief.exact.structure import ANY, NONNEGATIVE, NONPOSITIVE, Signs, sign_reader
from symbelief.proof.rational import Field

MAX_DEGREE = 6
MAX_TERMS = 20_000


def signs_on_simplices(expr: sp.Expr, given: Conditions) -> Signs:
    """The signs that a polynomial in non-negative parts may take."""
    reader, simplices = sign_reader(given), list(_simplices(given))
    rests = [sp.Dummy() for _ in simplices]
    field = Field(expr, *(total for total, _ in simplices), first=rests)
    polynomial = field.fraction(expr)[0]
    present = [atom for atom, degree in zip(field.atoms, polynomial.degrees(), strict=True) if degree > 0]
    if not all(reader(atom) <= NONNEGATIVE for atom in present):
        return ANY
    for rest, (total, members) in zip(rests, simplices, strict=True):
        positions = [field.atoms.index(member) for member in members]
        polynomial = _homogeneous(polynomial, positions, field.fraction(total + rest)[0])
    coefficients = polynomial.coeffs()
    return NONNEGATIVE if all(c > 0 for c in coefficients) else NONPOSITIVE if all(c < 0 for c in coefficients) else ANY


def _simplices(given: Conditions) -> Iterator[tuple[sp.Expr, tuple[sp.Symbol, ...]]]:
    """The sums of non-negative symbols that are at most 1, with their members. No two share a member."""
    bounds = (
        condition.gts - condition.lts for condition in given if isinstance(condition, sp.Le | sp.Lt | sp.Ge | sp.Gt)
    )
    used: set[sp.Symbol] = set()
    for members in sorted((sp.Add.make_args(1 - bound) for bound in bounds), key=len, reverse=True):
        if all(x.is_Symbol and x not in used and sign_reader(given)(x) <= NONNEGATIVE for x in members):
            used.update(members)
            yield sp.Add(*members), members


def _homogeneous(polynomial: Polynomial, positions: list[int], one: Polynomial) -> Polynomial:
    """Raise every term to the same degree in some variables, by factors of a sum whose value is 1."""
    by_degree: dict[int, dict] = defaultdict(dict)
    for powers, coefficient in polynomial.terms() if len(polynomial) <= MAX_TERMS else ():
        by_degree[int(sum(powers[i] for i in positions))][powers] = coefficient
    highest = max(by_degree, default=0)
    if not 0 < highest <= MAX_DEGREE or comb(len(one) + highest, highest) * len(polynomial) > 100 * MAX_TERMS:
        return polynomial
    return sum(polynomial.context().from_dict(part) * one ** (highest - degree) for degree, part in by_degree.items())
