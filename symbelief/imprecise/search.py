"""Find the bound of a prevision over a set of priors: at the ends where that is proved, and else by `supremum`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import TooLarge, Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import to_ball
from symbelief.exact.compact import compact, size
from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.enclosure import ball_sign
from symbelief.exact.implicit import ImplicitIntegral, ImplicitRoot
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import applied, substitute
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.imprecise.bound import UPPER, Bound, Candidate, Objective
from symbelief.imprecise.ends import at_corner, from_inside, is_implicit, off_zero
from symbelief.imprecise.narrowing import Narrowed, Odds
from symbelief.imprecise.patch import Patch, Vector, coordinate
from symbelief.imprecise.shapes import Shape
from symbelief.notation.display import Cell
from symbelief.optimize import infimum, supremum
from symbelief.optimize.deferred import ImplicitSupremum, deferred
from symbelief.optimize.facts import Facts
from symbelief.optimize.limits import at_implicit
from symbelief.optimize.polytopes import sides_of
from symbelief.optimize.search import interior_candidates
from symbelief.optimize.slopes import degree, derivative, sign_factors
from symbelief.optimize.spans import Span
from symbelief.proof.cases import in_each_case
from symbelief.proof.signs import has_sign

MAX_SIMPLICES = 200
MAX_HALVINGS = 30
NARROWING_BITS = (128, 512, 2048)  # a probability close to 0 or 1 needs more
Found = tuple[sp.Expr, Substitution, str]  # a value, where it lies, and how it is known


@dataclass(frozen=True)
class Problem:
    """A gamble and a set of priors.

    ``formula(patch, order)`` is the prevision of a power of the gamble, in the coordinates of the patch. ``shown`` puts
    a mean in the form that the user gave. ``shapes`` tells what is proved of the prevision along some coordinates.
    ``edge(end)`` is the limit of the gamble where posteriors collapse as a mean of one component leaves its range.
    ``places(patch, prevision, side)`` lists points among which a bound is known to lie, or None.
    ``margin(mean)`` is positive if the event becomes certain as the strength grows, and negative if its opposite does.
    ``normaliser(patch)`` is that of the posterior, and is given only if the gamble is nowhere negative.
    ``edges`` are searched instead of the patches, if the bounds on this gamble are known to lie there.
    """

    gamble: Cell
    formula: Callable[[Patch, int], sp.Expr]
    patches: Sequence[Patch]
    given: Conditions
    shown: Callable[[Vector], Any]
    shapes: Mapping[sp.Symbol, Shape] = field(default_factory=dict)
    edge: Callable[[int], sp.Expr] | None = None
    places: Callable[[Patch, sp.Expr, int], list[Substitution] | None] | None = None
    margin: Callable[[Vector], sp.Expr] | None = None
    normaliser: Callable[[Patch], sp.Expr | None] | None = None
    edges: Sequence[Patch] = ()

    @property
    def is_event(self) -> bool:
        return not isinstance(self.gamble, sp.Expr | str)

    def about(self, formula: Callable[[Patch, int], sp.Expr]) -> "Problem":
        """The problem of bounding another formula, of which nothing is known, over the same priors."""
        return Problem("f", formula, self.patches, self.given, self.shown)

    def besides(self, x: sp.Symbol) -> Conditions:
        """The facts that hold whatever the variable x is. The others are about a user's symbol of the same name."""
        return tuple(fact for fact in self.given if not fact.has(x))

    def moment(self, patch: Patch, order: int) -> sp.Expr:
        return from_inside(lambda inner: _without_content(self.formula(inner, order)), patch, self.given)

    @cached_property
    def previsions(self) -> list[tuple[Patch, sp.Expr]]:
        """Each patch to search, and the formula on it."""
        return [(patch, self.moment(patch, 1)) for patch in self.edges or self.patches]

    def bound(self, side: int) -> Bound:
        candidates, objectives, searched = [], [], False
        for patch, formula in self.previsions:
            search = Search(self, patch, side)
            places = self.places(patch, formula, side) if self.places else None
            found = [(at_implicit(formula, p) or substitute(formula, p), p, "closed form") for p in places or ()]
            candidates += [self.candidate(patch, *each) for each in found or search.run(formula, {})]
            objectives.append(Objective(formula, patch.ranges))
            searched |= search.looked_inside
        reason = (
            "The optimum may lie inside the set, which is searched as a whole"
            if searched
            else "By monotonicity or convexity, no other prior beats these"
        )
        return Bound(side, self.gamble, tuple(candidates), reason, tuple(objectives), self.given)

    def candidate(self, patch: Patch, value: sp.Expr, point: Substitution, method: str = "closed form") -> Candidate:
        if len(point) < len(patch.spans):
            point = patch.centre() | point
        mean = self.shown(tuple(part.xreplace(point) for part in patch.mean))
        return Candidate(value, patch.strength.xreplace(point), mean, patch.holds(point, self.given), method)


class Search:
    """Removes one coordinate after another, for as long as the bound is proved to lie at its ends."""

    def __init__(self, problem: Problem, patch: Patch, side: int) -> None:
        self.problem, self.patch, self.side, self.given = problem, patch, side, problem.given
        self.looked_inside = False

    def run(self, f: sp.Expr, point: Substitution) -> Iterator[Found]:
        """The candidates for the bound on f, in which the coordinates in ``point`` are already fixed."""
        patch, symbols = self.patch, f.free_symbols
        left = [x for x in patch.spans if x in symbols]
        if not left:
            yield in_each_case(_tidy, f), point, "closed form"
            return
        if left == [patch.strength] and self.becomes_certain(point):
            yield sp.Integer(self.side == UPPER), point | {patch.strength: sp.oo}, "closed form"
            return
        if set(left) & set(patch.tied) and (self.is_convex(f, patch.tied) or _is_linear_ratio(f, patch.tied)):
            for vertex in patch.vertices:
                yield from self.run(at_corner(f, patch, vertex, self.facts(f, *vertex)), point | vertex)
            return
        sides = next(([(x, end) for end in ends] for x in left if (ends := self.ends(f, x))), None)
        self.looked_inside |= not sides
        if sides := sides or self.rim(left):
            yield from (found for x, end in sides for found in self.from_end(f, x, end, point))
            return
        n = patch.strength
        lo, hi = patch.spans[n][:2] if n in patch.spans else (n, n)
        if found := self.narrowing(f, point):
            yield from ((_tidy(substitute(f, {n: end})), point | {n: end}, "closed form") for end in (lo, hi))
            if found.shares:
                yield from self.between(f, point, Span(*(lo + share * (hi - lo) for share in found.shares)))
            return
        if symbols == {n} and lo == 0 and hi.is_Rational and (smooth := off_zero(f, n, lo, Facts())) != f:
            yield from (found for way in (-1, 1) for found in self.from_end(f, n, way, point))
            yield from self.between(smooth, point, patch.spans[n])
            return
        for face in self.faces(left):
            yield self.peak(f, point) or self.unsolved(f, point) or self.optimum(substitute(f, face), point | face)

    def from_end(self, f: sp.Expr, x: sp.Symbol, end: int, point: Substitution) -> Iterator[Found]:
        return self.run(self.at_end(f, x, end, point), point | {x: self.patch.spans[x][end > 0]})

    def narrowing(self, f: sp.Expr, point: Substitution) -> Narrowed | None:
        """The part of the strengths, if any, in which f may beat its values at their ends. None if unknown."""
        n, problem = self.patch.strength, self.problem
        if not problem.normaliser or f.free_symbols != {n} or n not in self.patch.spans or f.has(sp.Piecewise):
            return None
        if (normaliser := problem.normaliser(self.patch)) is None:
            return None
        (lo, hi), normaliser = self.patch.spans[n][:2], substitute(normaliser, point)
        if is_implicit(normaliser) or normaliser.free_symbols != {n} or not (lo.is_Rational and hi.is_Rational):
            return None
        # SymPy is slow to differentiate around an implicit number, such as the end of a credible interval.
        names = {part: sp.Dummy() for part in f.atoms(ImplicitNumber) if part.is_number}
        plain = f.xreplace(names)
        names = {part: name for part, name in names.items() if plain.has(name)}
        odds = Odds(plain, normaliser, [n, *names.values()], isinstance(problem.gamble, Boolean))
        for bits in (64,) if is_implicit(f) else NARROWING_BITS:
            with precision(bits):
                if found := odds.narrow(self.side, to_ball(lo), to_ball(hi), list(map(to_ball, names))):
                    return found
        return None

    def between(self, f: sp.Expr, point: Substitution, part: Span) -> list[Found]:
        """The best in a narrow part of the strengths. Its slope there would resist a proof of its signs."""
        patch, n = self.patch, self.patch.strength
        if not f.has(BetaCDF, GammaCDF):
            return [Search(self.problem, replace(patch, spans={**patch.spans, n: part}), self.side).optimum(f, point)]
        turns = interior_candidates(self.side * f, {n: part}, sides_of(list(part.relations(n))) or [], [])
        return [(self.side * turn.value, point | dict(turn.point), "certified") for turn in turns]

    def becomes_certain(self, point: Substitution) -> bool:
        """Whether ever stronger priors with this mean take a probability to 1, or to 0 if the lower is sought."""
        patch = self.patch
        if not self.problem.margin or patch.spans[patch.strength].hi != sp.oo:
            return False
        margin = self.problem.margin(tuple(y.xreplace(point) for y in patch.mean))
        return not margin.has(sp.nan, sp.zoo, *INFINITIES) and has_sign(self.side * margin, ">", self.given)

    def facts(self, f: sp.Expr, *without: sp.Symbol) -> Conditions:
        gone = set(self.patch.spans) - f.free_symbols | set(without)
        return (*self.given, *(relation for relation in self.patch.ranges if not relation.free_symbols & gone))

    def ends(self, f: sp.Expr, x: sp.Symbol) -> tuple[int, ...]:
        if x in self.patch.tied:
            return ()
        shape = self.problem.shapes.get(x, Shape.UNKNOWN)
        if ends := shape.ends(self.side):
            return ends
        most, others = degree(f, x), set(self.patch.spans) - {x}
        # Fewer ends save a search over the other coordinates.
        for end in (1, -1) if most == 1 and f.has(*others) else ():
            if has_sign(end * self.side * f.diff(x), ">=", (*self.given, *self.patch.ranges)):
                return (end,)
        if most is None or (shape and most > 1 and f.free_symbols == {x}):  # `peak` is quicker
            return ()
        return (-1, 1) if most == 1 or degree(compact(f), x) in (0, 1) or self.is_convex(f, [x]) else ()

    def rim(self, left: list[sp.Symbol]) -> list[tuple[sp.Symbol, int]]:
        """The sides of a bounded rectangle of strengths and means, if no stationary point lies inside.

        At one, the gamble less its prevision would be orthogonal to 1, psi and b(psi). As b is strictly convex, that
        takes three changes of sign, which a gamble with a known shape does not have.
        """
        bounded = not any(end in INFINITIES for x in left for end in self.patch.spans[x][:2])
        shaped = len(left) == 2 and any(self.problem.shapes.get(x) for x in left)
        return [(x, end) for x in left for end in (-1, 1)] if bounded and shaped else []

    def at_end(self, f: sp.Expr, x: sp.Symbol, end: int, point: Substitution) -> sp.Expr:
        span, edge, facts = self.patch.spans[x], self.problem.edge, self.facts(f, x)
        corner = point | {x: span[end > 0]}
        if (
            edge
            and x in self.problem.shapes
            and (is_implicit(f) or (corner[x] in INFINITIES and f.has(BetaCDF, GammaCDF) and self.problem.is_event))
            and (regular := self.patch.is_regular(corner, facts)) is not True
        ):
            inside = substitute(f, {x: span.sample()})
            if inside == self.side * sp.oo:
                return inside
            # The prevision follows the posterior to the edge, provided that the other tail stays integrable.
            if not any(edge(way).has(*INFINITIES) for way in (-1, 1)) or (inside.is_number and inside.is_finite):
                return (
                    sp.Piecewise((substitute(f, corner), regular), (edge(end), True))
                    if regular is not False
                    else edge(end)
                )
        return at_corner(f, self.patch, corner, facts)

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

    def peak(self, f: sp.Expr, point: Substitution) -> Found | None:
        """The end that a single peak lies at; or its turn, if the slope has no zeros in closed form anyway."""
        x, *others = f.free_symbols
        if others or not self.problem.shapes.get(x):
            return None
        special = f.has(BetaCDF, GammaCDF) or is_implicit(f)
        slope, span = self.side * derivative(f, x), self.patch.spans[x]
        # Off centre, since the turn of a symmetric problem is where no sign can be proved.
        probe = Span(span.lo, span.sample()).sample()
        way = ball_sign(substitute(slope, {x: probe})) if span.is_numeric else None
        if not way:
            return None
        end = span[way > 0]
        regular = self.patch.is_regular(point | {x: end}, self.given) is True
        for step in range(1 if regular else MAX_HALVINGS if special else 0):
            further = end if regular else probe + way * 3**step if end in INFINITIES else (probe + 2 * end) / 3
            sign = ball_sign(substitute(slope, {x: further}))
            if sign == way and regular:
                return substitute(f, {x: end}), point | {x: end}, "closed form"
            if sign == -way and special:
                turn = ImplicitRoot(slope, x, *sorted([probe, further]))
                return substitute(f, {x: turn}), point | {x: turn}, "certified"
            probe = further if sign else probe
        return None

    def unsolved(self, f: sp.Expr, point: Substitution) -> Found | None:
        """A single peak with symbols, left as a supremum at once if its turn is the root of a cubic or worse."""
        x, *others = (x for x in self.patch.spans if f.has(x))
        if others or f.free_symbols == {x} or not self.problem.shapes.get(x):
            return None
        if not any(part.has(x) for part in f.atoms(sp.gamma, sp.beta)) or sp.Tuple(*self.given).has(sp.Eq):
            if degree(f, x) is None:
                return None
            slope = derivative(f, x)
            degrees = [degree(part, x) or 0 for part, power in sign_factors(slope, x) if power > 0 and part.has(x)]
            if min(degrees, default=0) < 3 or any(has_sign(slope, sign, self.facts(f)) for sign in (">=", "<=")):
                return None
        return *self.postponed(f, point, [x]), "certified"

    def postponed(self, f: sp.Expr, point: Substitution, left: list[sp.Symbol]) -> tuple[sp.Expr, Substitution]:
        """The bound and its place, to be worked out when the symbols have values."""
        names = {x: coordinate(x.name, False) for x in left}
        where = sp.And(*self.patch.closure(point | names, self.given))
        best, place = deferred(self.side * f.xreplace(names), tuple(names.values()), where)
        return self.side * best, point | dict(zip(left, place, strict=True))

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
        domain = {x: region for x, region in patch.domain(f, self.given, point).items() if x in wanted}
        if not domain:
            return f, point, "closed form"
        if len(domain) > 1 and any(is_implicit(outer.args[0]) for outer in f.atoms(ImplicitIntegral)):
            raise Undecided(
                "the prevision is a multiple integral with no closed form, which cannot be searched over several prior "
                "parameters; ask about a polynomial, one linear inequality or one unknown, or use single priors"
            )
        constraints = [relation.xreplace(point) for relation in patch.constraints if tied]
        best = (supremum if self.side == UPPER else infimum)(f, domain, given=[*self.given, *constraints])
        if best.value.has(ImplicitSupremum) and not all(patch.spans[x].is_numeric for x in domain):
            return *self.postponed(f, point, list(domain)), best.method
        return in_each_case(_tidy, best.value), point | best.at, best.method


def _without_content(f: sp.Expr) -> sp.Expr:
    """With the numbers taken out of roots of sums, so that sqrt(n/2 + s/2) cancels against sqrt(n + s)."""
    roots = [part for part in f.atoms(sp.Pow) if part.exp.is_Rational and part.exp.q > 1 and part.free_symbols]
    split = {root: root.base.as_content_primitive() for root in roots}
    return f.xreplace({root: k**root.exp * rest**root.exp for root, (k, rest) in split.items() if k != 1})


def _with_short_sums(f: sp.Basic) -> sp.Basic:
    if not (f.is_Add or f.is_Mul or f.is_Pow or isinstance(f, sp.exp)) or not f.free_symbols:
        return f
    if (parts := tuple(map(_with_short_sums, f.args))) != f.args:
        f = applied(f.func, *parts)
    return min(f, compact(f), key=size) if f.is_Add else f


def _tidy(value: sp.Expr) -> sp.Expr:
    if value.free_symbols:
        return compact(value) if value.is_rational_function() else _with_short_sums(value)
    # A surd outside a sum may cancel against its terms.
    nested = any(factor.is_Add for term in sp.Add.make_args(value) for factor in sp.Mul.make_args(term))
    if not nested or value.has(ImplicitNumber, sp.CRootOf):
        return value
    return min(value, sp.Add(*(sp.expand_mul(term, deep=False) for term in sp.Add.make_args(value))), key=size)


def _is_linear_ratio(f: sp.Expr, symbols: list[sp.Symbol]) -> bool:
    if not f.is_rational_function(*symbols):
        return False
    return all(sp.Poly(part, *symbols).total_degree() <= 1 for part in compact(f).as_numer_denom())


def _is_semidefinite(matrix: sp.Matrix) -> bool:
    """The eigenvalues are real, so none is negative exactly if the characteristic polynomial alternates in sign."""
    return all(c * (-1) ** i >= 0 for i, c in enumerate(matrix.charpoly().all_coeffs()))
