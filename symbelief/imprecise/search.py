"""Find the bound of a prevision over a set of priors: at the ends where that is proved, and by `supremum` otherwise."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import comb
from typing import Any

import sympy as sp

from symbelief.errors import TooLarge, Undecided
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.special import substitute
from symbelief.imprecise.bound import METHODS, UPPER, Bound, Candidate, Objective
from symbelief.imprecise.patch import Patch, Vector
from symbelief.imprecise.shapes import Shape
from symbelief.notation.display import Cell
from symbelief.optimize import infimum, supremum
from symbelief.optimize.cases import explore, gather
from symbelief.optimize.facts import INFINITIES, Facts
from symbelief.optimize.limits import limit
from symbelief.optimize.slopes import degree
from symbelief.proof.signs import has_sign

MAX_SIMPLICES = 200
Found = tuple[sp.Expr, Substitution, str]  # a value, where it lies, and how it is known


@dataclass(frozen=True)
class Problem:
    """A gamble and a set of priors.

    ``moment(patch, order)`` is the prevision of a power of the gamble, in the coordinates of the patch. ``shapes`` tells
    what is proved of the prevision along some coordinates. ``shown`` puts a mean in the form that the user gave.
    """

    gamble: Cell
    moment: Callable[[Patch, int], sp.Expr]
    patches: Sequence[Patch]
    given: Conditions
    shown: Callable[[Vector], Any]
    shapes: Mapping[sp.Symbol, Shape] = field(default_factory=dict)

    def bound(self, side: int) -> Bound:
        candidates, objectives, searched = [], [], False
        for patch in self.patches:
            formula = self.moment(patch, 1)
            search = Search(patch, side, self.given, self.shapes)
            candidates += [self.candidate(patch, *found) for found in search.run(formula, {})]
            objectives.append(Objective(formula, patch.ranges))
            searched |= search.looked_inside
        reason = (
            "The optimum may lie inside the set, which is searched as a whole"
            if searched
            else "The prevision has no optimum inside the set that beats these corners"
        )
        return Bound(side, self.gamble, tuple(candidates), reason, tuple(objectives), self.given)

    def candidate(self, patch: Patch, value: sp.Expr, point: Substitution, method: str = METHODS[0]) -> Candidate:
        if len(point) < len(patch.spans):
            point = patch.centre() | point
        mean = tuple(part.xreplace(point) for part in patch.mean)
        return Candidate(
            value, patch.strength.xreplace(point), self.shown(mean), patch.holds(point, self.given), method
        )


class Search:
    """Removes one coordinate after another, for as long as the bound is proved to lie at its ends."""

    def __init__(self, patch: Patch, side: int, given: Conditions, shapes: Mapping[sp.Symbol, Shape]) -> None:
        self.patch, self.side, self.given, self.shapes = patch, side, given, shapes
        self.looked_inside = False

    def run(self, f: sp.Expr, point: Substitution) -> Iterator[Found]:
        patch = self.patch
        left = [x for x in patch.spans if x in f.free_symbols]
        if not left:
            yield compact(f) if f.free_symbols and f.is_rational_function() else f, point, METHODS[0]
            return
        if set(left) & set(patch.tied) and (self.is_convex(f, patch.tied) or _is_linear_ratio(f, patch.tied)):
            for vertex in patch.vertices:
                yield from self.run(at_point(f, patch, vertex, self.given), point | vertex)
            return
        for x in left:
            if x not in patch.tied and (ends := self.ends(f, x)):
                for end in ends:
                    value = patch.spans[x].hi if end > 0 else patch.spans[x].lo
                    yield from self.run(approach(f, x, value, -end, self.facts(f, x)), point | {x: value})
                return
        self.looked_inside = True
        for face in self.faces(left):
            yield self.optimum(substitute(f, face), point | face)

    def facts(self, f: sp.Expr, *without: sp.Symbol) -> Conditions:
        gone = set(self.patch.spans) - f.free_symbols | set(without)
        return (*self.given, *(relation for relation in self.patch.ranges if not relation.free_symbols & gone))

    def ends(self, f: sp.Expr, x: sp.Symbol) -> tuple[int, ...]:
        if ends := self.shapes.get(x, Shape.UNKNOWN).ends(self.side):
            return ends
        if degree(f, x) is not None and (degree(compact(f), x) in (0, 1) or self.is_convex(f, [x])):
            return -1, 1
        return ()

    def is_convex(self, f: sp.Expr, symbols: list[sp.Symbol]) -> bool:
        """Whether a polynomial is proved convex, or concave if the lower bound is sought."""
        if not f.is_polynomial(*symbols):
            return False
        if len(symbols) == 1:
            return has_sign(self.side * f.diff(symbols[0], 2), ">=", (*self.given, *self.patch.ranges))
        polynomial = sp.Poly(f, *symbols)
        if polynomial.total_degree() != 2:
            return bool(polynomial.total_degree() < 2)
        bend = self.side * sp.Matrix([[polynomial.diff(a, b).as_expr() for a in symbols] for b in symbols])
        return all(entry.is_Rational for entry in bend) and _is_semidefinite(bend)

    def faces(self, left: list[sp.Symbol]) -> list[Substitution]:
        """Cover a hull of more points than its dimension needs with simplices, by setting weights to 0."""
        tied = self.patch.tied
        if not set(left) & set(tied) or len(self.patch.vertices) != len(tied) + 1:
            return [{}]
        rank = sp.Matrix(self.patch.mean).jacobian(tied).rank()
        if comb(len(tied), rank) > MAX_SIMPLICES:
            raise TooLarge("the polytope has too many vertices for a prevision that is not linear; give fewer")
        return [dict.fromkeys(dropped, sp.S.Zero) for dropped in combinations(tied, len(tied) - rank)]

    def optimum(self, f: sp.Expr, point: Substitution) -> Found:
        patch = self.patch
        tied = patch.tied if f.free_symbols & set(patch.tied) else []
        wanted = (f.free_symbols | set(tied)) - set(point)
        domain = {x: region for x, region in patch.domain(f, self.given).items() if x in wanted}
        constraints = [relation.xreplace(point) for relation in patch.constraints if tied]
        best = (supremum if self.side == UPPER else infimum)(f, domain, given=[*self.given, *constraints])
        return best.value, point | best.at, best.method


def _is_linear_ratio(f: sp.Expr, symbols: list[sp.Symbol]) -> bool:
    if not f.is_rational_function(*symbols):
        return False
    return all(sp.Poly(part, *symbols).total_degree() <= 1 for part in compact(f).as_numer_denom())


def _is_semidefinite(matrix: sp.Matrix) -> bool:
    """The eigenvalues are real, so none is negative exactly if the characteristic polynomial alternates in sign."""
    return all(c * (-1) ** i >= 0 for i, c in enumerate(matrix.charpoly().all_coeffs()))


def at_point(f: sp.Expr, patch: Patch, point: Substitution, given: Conditions) -> sp.Expr:
    """The value of f at a corner of a patch, as a limit from inside."""
    for x, value in point.items():
        f = approach(f, x, value, -1 if value == patch.spans[x].hi else 1, given)
    return f


def approach(f: sp.Expr, x: sp.Symbol, end: sp.Expr, direction: int, given: Conditions) -> sp.Expr:
    """The limit of f as x tends to an end from the right (direction 1) or from the left (-1)."""
    if end not in INFINITIES and f.is_polynomial(x):
        return substitute(f, {x: end})

    def in_one_case(facts: Facts) -> sp.Expr:
        point = facts.reduce(end)
        near = _branch(facts.reduce(f), x, point, direction, facts)
        return near if near in INFINITIES else limit(near, x, point, direction, facts)

    return gather(explore(in_one_case, Facts(given)))


def _branch(f: sp.Expr, x: sp.Symbol, end: sp.Expr, direction: int, facts: Facts) -> sp.Expr:
    """The formula that applies just inside an end."""

    def applies(condition: sp.Basic) -> bool:
        if not condition.is_Relational:
            return bool(condition.func(*map(applies, condition.args)) if condition.args else condition)
        gap = condition.lhs - condition.rhs
        for slope in (gap, direction * gap.diff(x)):
            if sign := facts.sign(limit(slope, x, end, direction, facts)):
                return bool(condition.func(sign, 0))
        if gap.has(x):
            raise Undecided("a prevision changes its formula at an end of the set of priors; move that end slightly")
        return bool(condition.func(0, 0))

    if not f.has(sp.Piecewise):
        return f
    if isinstance(f, sp.Piecewise):
        return _branch(next(value for value, condition in f.args if applies(condition)), x, end, direction, facts)
    return f.func(*(_branch(part, x, end, direction, facts) for part in f.args))
