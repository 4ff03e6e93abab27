"""Linear constraints, and the objectives whose supremum over them is known at once."""

from __future__ import annotations

from functools import reduce
from itertools import combinations
from math import comb
from typing import NamedTuple

import sympy as sp
from flint import fmpq, fmpq_mat
from sympy.logic.boolalg import Boolean

from symbelief.exact.compact import compact
from symbelief.exact.powers import power, substitute
from symbelief.exact.rings import as_fmpq, as_sympy
from symbelief.optimize.candidates import Candidate
from symbelief.optimize.facts import Facts
from symbelief.optimize.slopes import as_power, degree, derivative
from symbelief.proof.signs import has_sign, satisfiable

MAX_VERTEX_TRIALS = 20_000

Variables = tuple[sp.Symbol, ...]


class Side(NamedTuple):
    """The constraint slack >= 0, or slack > 0 if it is strict."""

    slack: sp.Expr
    strict: bool

    def relation(self) -> Boolean:
        return (sp.Gt if self.strict else sp.Ge)(self.slack, 0, evaluate=False)


def sides_of(events: list[Boolean]) -> list[Side] | None:
    """The events as inequalities without repeats, if they are all inequalities."""
    strict: dict[sp.Expr, bool] = {}
    for event in events:
        if not isinstance(event, sp.Ge | sp.Gt | sp.Le | sp.Lt):
            return None
        slack = (event.gts - event.lts).as_content_primitive()[1]
        strict[slack] = strict.get(slack, False) or isinstance(event, sp.Gt | sp.Lt)
    return [Side(*item) for item in strict.items()]


def affine(expr: sp.Expr, variables: Variables) -> list[sp.Expr] | None:
    """The coefficients of the variables and then the constant, if the expression is linear in them."""
    present = expr.free_symbols & set(variables)
    if any(degree(expr, x) != 1 for x in present):
        return None
    slopes = [derivative(expr, x) if x in present else sp.S.Zero for x in variables]
    if any(slope.free_symbols & present for slope in slopes):
        return None
    return [*slopes, expr.xreplace(dict.fromkeys(present, sp.S.Zero))]


def rational_rows(sides: list[Side], variables: Variables) -> list[list[fmpq]] | None:
    rows = [affine(side.slack, variables) for side in sides]
    if not all(row and all(entry.is_Rational for entry in row) for row in rows):
        return None
    return [[as_fmpq(entry) for entry in row] for row in rows if row]


def vertices(sides: list[Side], variables: Variables) -> list[dict[sp.Symbol, sp.Rational]] | None:
    """The corners of the closure, if the sides enclose a bounded polytope that is rational and not too intricate."""
    rows, size = rational_rows(sides, variables), len(variables)
    if rows is None or comb(len(rows), size) > MAX_VERTEX_TRIALS or not _is_bounded(sides, variables):
        return None
    found: dict[tuple[fmpq, ...], None] = {}
    for chosen in combinations(rows, size):
        matrix = fmpq_mat([row[:-1] for row in chosen])
        if matrix.det() != 0:
            point = matrix.solve(fmpq_mat([[-row[-1]] for row in chosen])).entries()
            if all(sum(a * b for a, b in zip(row, [*point, 1], strict=True)) >= 0 for row in rows):
                found[tuple(point)] = None
    return [{x: as_sympy(v) for x, v in zip(variables, point, strict=True)} for point in found]


def _is_bounded(sides: list[Side], variables: Variables) -> bool:
    """Whether no direction stays inside for ever."""
    directions = [side.slack.as_independent(*variables, as_Add=True)[1] for side in sides]
    moves = sp.Or(*(sp.Ne(x, 0, evaluate=False) for x in variables))
    return satisfiable([moves, *(sp.Ge(direction, 0, evaluate=False) for direction in directions)]) is False


def at_vertices(f: sp.Expr, variables: Variables, sides: list[Side], facts: Facts) -> list[Candidate] | None:
    """A ratio of linear functions is largest at a corner, as long as its denominator keeps away from zero."""
    if any(degree(f, x) is None for x in variables):
        return None
    top, bottom = sp.fraction(compact(*f.as_numer_denom()))
    if not (affine(top, variables) and affine(bottom, variables)) or not (corners := vertices(sides, variables)):
        return None
    if {facts.sign(bottom.xreplace(corner)) for corner in corners} not in ({1}, {-1}):
        return None
    values = [compact(top.xreplace(corner), bottom.xreplace(corner)) for corner in corners]
    if not all(_is_inside(corner, sides) for corner in corners):  # then ties decide whether the value is attained
        highest = reduce(lambda a, b: b if facts.less(a, b) else a, values)
        values = [highest if facts.is_zero(highest - value) else value for value in values]
    found = []
    for value in dict.fromkeys(values):
        tied = [corner for corner, other in zip(corners, values, strict=True) if other == value]
        points = [corner for corner in tied if _is_inside(corner, sides)]
        centre = {x: sum(corner[x] for corner in tied) / len(tied) for x in variables}
        attained = bool(points) or _is_inside(centre, sides)
        kind = "corner" if points else "plateau" if attained else "limit"
        found += [
            Candidate(value, tuple(p.items()), sp.S(attained), kind) for p in points or ([centre] if attained else tied)
        ]
    return found


def _is_inside(point: dict[sp.Symbol, sp.Rational], sides: list[Side]) -> bool:
    return all(side.slack.xreplace(point) > 0 for side in sides if side.strict)


def on_simplex(f: sp.Expr, variables: Variables, sides: list[Side], facts: Facts) -> list[Candidate] | None:
    """A product of powers of chances that sum to 1 is largest where they are proportional to the exponents."""
    chances = [*variables, 1 - sp.Add(*variables)]
    scale, product = f.as_independent(*variables, as_Add=False)
    exponents = dict.fromkeys(chances, sp.S.Zero)
    for base, exponent in map(as_power, sp.Mul.make_args(product)):
        if base not in exponents or exponent.has(*variables) or not has_sign(exponent, ">=", facts.given):
            return None
        exponents[base] += exponent
    if not (set(chances) <= {side.slack for side in sides} and has_sign(scale, ">=", facts.given)):
        return None
    total = sp.Add(*exponents.values())
    if facts.is_zero(total):
        return None
    shares = {chance: exponent / total for chance, exponent in exponents.items()}
    point = {x: shares[x] for x in variables}
    within = facts.assuming([sp.Gt(total, 0, evaluate=False)])
    if not all(within.decide(sp.Ge(substitute(side.slack, point), 0, evaluate=False)) for side in sides):
        return None
    attained = sp.And(*(sp.Gt(compact(substitute(side.slack, point)), 0) for side in sides if side.strict))
    if (known := within.decide(attained)) is not None:
        attained = sp.S(known)
    value = scale * sp.Mul(*(power(shares[chance], exponent) for chance, exponent in exponents.items()))
    return [Candidate(value, tuple(point.items()), attained, "stationary point")]
