"""The ladder: reduce the problem while that is exact, then certify what is left, and only then search."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import attempt
from symbelief.exact.conditions import conjuncts
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES, is_undefined
from symbelief.exact.powers import substitute
from symbelief.optimize.candidates import Candidate, leaders, representative
from symbelief.optimize.cases import explore, leaves
from symbelief.optimize.censored import lone_peak
from symbelief.optimize.events import first_kink, select
from symbelief.optimize.facts import Facts
from symbelief.optimize.limits import limit, shortened
from symbelief.optimize.line import line_candidates, unbounded_at
from symbelief.optimize.numerical import best_found, spike
from symbelief.optimize.polytopes import Side, Variables, affine, at_vertices, on_simplex, sides_of, vertices
from symbelief.optimize.search import interior_candidates, is_interior, stationary_candidate
from symbelief.optimize.shape import Shape
from symbelief.optimize.slopes import degree, derivative, poles, sign_factors
from symbelief.optimize.spans import Span, integer_ends, line
from symbelief.proof.cases import branches
from symbelief.proof.signs import has_sign, satisfiable

MAX_CERTIFIED_VARIABLES = 4
MAX_ENUMERATED = 1000

Found = list[Candidate]


@dataclass(frozen=True)
class Task:
    """Maximise f where all the events hold, in one case of the other symbols."""

    f: sp.Expr
    variables: Variables
    events: tuple[Boolean, ...]
    facts: Facts
    whole: frozenset[sp.Symbol] = frozenset()
    may_search: bool = True  # whether the numerical rung is allowed

    def candidates_where_defined(self) -> Found:
        """As `candidates`. A reduction can cancel a pole, as in Abs(x)/x; if a candidate lies on one, it is cut out."""
        found = self.candidates()
        kinked = first_kink(self.f, set(self.variables)) is not None
        suspects = [each for each in found if each.attained is not sp.false or (kinked and each.value != sp.oo)]
        points = [{x: representative(place) for x, place in each.point} for each in suspects]
        hit = [off for off, pole in poles(self.f).items() if any(_vanishes(pole, point) for point in points)]
        cuts = [off for off in hit if off not in self.events]
        return replace(self, events=(*self.events, *cuts)).candidates_where_defined() if cuts else found

    def candidates(self) -> Found:
        """Candidates among which the supremum is; none if the domain is empty."""
        events = [part for event in self.events for part in conjuncts(event.to_nnf(simplify=False))]
        outside = [event for event in events if not event.has(*self.variables)]
        if outside and not select(outside, sp.Dummy(), self.facts):
            return []
        if not self.variables:
            return [] if is_undefined(self.f) else [Candidate(self.f, (), sp.true, "point")]
        task = replace(self, events=tuple(dict.fromkeys(event for event in events if event not in outside)))
        if len(self.variables) > 1:
            if satisfiable([*self.facts.given, *task.events]) is False:
                return []
            if (found := task.on_equation()) is not None or (found := task.by_cases()) is not None:
                return found
        return task.climb()

    def climb(self) -> Found:
        reasons = []
        for method, share in self.methods():
            try:
                if (found := attempt(method, share=share)) is not None:
                    return found
            except Undecided as error:
                reasons += str(error).split("; ")  # nested searches repeat each other
        raise Undecided("; ".join(dict.fromkeys(reasons)) or "no method gave an answer in time; raise the budget")

    def methods(self) -> Iterator[tuple[Callable[[], Found | None], float]]:
        """Each method that applies, with the share of the remaining time that it may take."""
        f, variables, facts = self.f, self.variables, self.facts
        sides = None if self.whole else sides_of(list(self.events))
        numeric = sp.Tuple(f, *self.events).free_symbols <= set(variables)
        share = 0.6 if self.may_search else 1
        if numeric and sides is not None and f.has(sp.erf, sp.erfc):
            yield partial(self.around_peak, sides), 0.5
        if len(variables) == 1:
            yield partial(line_candidates, f, variables[0], list(self.events), facts, bool(self.whole)), share
            if not self.whole:
                yield partial(unbounded_at, f, variables[0], list(self.events), facts), 0.3
            if numeric and self.may_search:
                yield self.by_cases, 1
        else:
            if sides is not None:
                yield partial(at_vertices, f, variables, sides, facts), 1
                yield partial(on_simplex, f, variables, sides, facts), 1
            if numeric and sides is not None:
                yield lambda: spike(f, self.hull(sides), self.events), 0.15
            simple = attempt(lambda: next((x for x in variables if self.is_simple(x)), None), share=0.1)
            if simple is not None:
                yield partial(self.profiled, simple), 0.4
            if numeric and sides is not None and len(variables) <= MAX_CERTIFIED_VARIABLES:
                yield partial(self.certified, sides), 0.7 if self.may_search else 1
            if len(variables) <= MAX_CERTIFIED_VARIABLES or not numeric or sides is None:
                yield from ((partial(self.profiled, x), 0.15) for x in variables if x != simple)
        if self.whole:
            yield self.enumerated, 1
        if numeric and sides is not None and self.may_search:
            yield partial(self.searched, sides), 1

    def by_cases(self) -> Found | None:
        """Split the domain where it is a union, or where a formula has a kink."""
        for event in self.events:
            if isinstance(event, sp.Or | sp.Ne):
                parts = event.args if isinstance(event, sp.Or) else (sp.Lt(*event.args), sp.Gt(*event.args))
                others = [other for other in self.events if other != event]
                return [each for part in parts for each in replace(self, events=(*others, part)).candidates()]
        kink = first_kink(sp.Tuple(self.f, *self.events), set(self.variables))
        if kink is None:
            return None
        found: Found = []
        for formula, condition in branches(kink):
            f, *events = (part.xreplace({kink: formula}) for part in (self.f, *self.events))
            if f != -sp.oo and f is not sp.nan:
                found += replace(self, f=f, events=(*events, condition)).candidates()
        return found

    def enumerated(self) -> Found | None:
        """Try each value of a whole variable whose range is short."""
        for x in (x for x in self.variables if x in self.whole):
            spans = select([event for event in self.events if event.free_symbols == {x}], x, self.facts)
            ranges = [sp.Range(first, last + 1) for first, last in map(integer_ends, spans)]
            if sum(each.size for each in ranges) <= MAX_ENUMERATED:
                values = [(value, substitute(self.f, {x: value})) for each in ranges for value in each]
                defined = [(value, f) for value, f in values if not is_undefined(f)]
                return [each for value, f in defined for each in self.without(x, value, f, list(self.events))]
        return None

    def on_equation(self) -> Found | None:
        for event in self.events:
            if isinstance(event, sp.Eq) and (solved := self.solved_for(event.lhs - event.rhs)):
                x, solution = solved
                others = [other for other in self.events if other != event]
                f = substitute(self.f, {x: solution})
                return [] if is_undefined(f) else self.without(x, solution, f, others)
        return None

    def solved_for(self, zero: sp.Expr) -> tuple[sp.Symbol, sp.Expr] | None:
        """A variable in which the expression is linear with a constant slope, and its value where that vanishes."""
        for x in reversed(self.variables):
            row = None if x in self.whole else affine(zero, (x,))
            if row and not row[0].has(*self.variables) and not self.facts.is_zero(row[0]):
                return x, sp.expand_mul(-row[1] / row[0])
        return None

    def without(self, x: sp.Symbol, solution: sp.Expr, f: sp.Expr, events: list[Boolean]) -> Found:
        """Maximise over the other variables, with x tied to them."""
        rest = tuple(other for other in self.variables if other != x)
        try:
            events = [substitute(event, {x: solution}) for event in events]
        except TypeError:  # a constraint is undefined there
            return []
        task = replace(self, f=f, variables=rest, events=tuple(events), whole=self.whole - {x})
        return [self.extended(each, x, solution) for each in task.candidates()]

    def extended(self, outer: Candidate, x: sp.Symbol, place: sp.Basic) -> Candidate:
        """The candidate with a coordinate for x, which may be a formula in the other coordinates."""
        point = dict(outer.point)
        needed = [other for other in point if other in place.free_symbols]
        point |= {other: representative(point[other]) for other in needed}
        if needed:
            place = shortened(self.located(representative(place), {other: point[other] for other in needed}))
        return replace(outer, point=tuple((each, point.get(each, place)) for each in self.variables))

    def located(self, formula: sp.Expr, point: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
        """The formula at a point, or its limit there in one coordinate after another."""
        direct = substitute(formula, point)
        if not direct.has(sp.nan, sp.zoo, *INFINITIES):
            return direct
        for x, at in point.items():
            tree = explore(partial(_limit_in_case, formula, x, at, -1 if at == sp.oo else 1), Facts(self.facts.given))
            *_, (_, formula) = leaves(tree)  # the last case is the one without coincidences
        return formula

    def is_simple(self, x: sp.Symbol) -> bool:
        """Whether the best x has a plain formula in the other variables: it is separate, monotone or solves a line."""
        others = set(self.variables) - {x}
        if x in self.whole and others - self.whole:
            return False
        if any(affine(event.lhs - event.rhs, (x,)) is None for event in self.events if event.has(*others)):
            return False
        shape = Shape(x, self.facts.assuming(self.events))
        return all(
            not factor.has(x)
            or not factor.has(*others)
            or degree(factor, x) == 1
            or (degree(factor, x) is None and not factor.has(sp.sin, sp.cos) and shape.proved_sign(factor, line()))
            for factor, _ in sign_factors(derivative(self.f, x), x)
        )

    def profiled(self, x: sp.Symbol) -> Found:
        """Maximise over x with the others as symbols, and then each resulting formula where it applies."""
        own = [event for event in self.events if event.has(x)]
        others = [event for event in self.events if not event.has(x)]

        def inner(facts: Facts) -> Found:
            events = [facts.reduce_event(event) for event in own]
            return leaders(line_candidates(facts.reduce(self.f), x, events, facts, x in self.whole), facts)

        rest = tuple(other for other in self.variables if other != x)
        base = replace(self, variables=rest, whole=self.whole - {x}, may_search=False)
        found = []
        for case, best in leaves(explore(inner, Facts(self.facts.given).assuming(others)), exclusive=True):
            for each in best:
                for outer in replace(base, f=each.value, events=(*others, case)).candidates():
                    attained = sp.And(each.attained, outer.attained)
                    found.append(replace(self.extended(outer, x, each.point[0][1]), attained=attained))
        return found

    def hull(self, sides: list[Side]) -> dict[sp.Symbol, Span]:
        """A box around the domain."""
        oblique = any(len(side.slack.free_symbols) > 1 for side in sides)
        if oblique and (corners := vertices(sides, self.variables)):
            return {x: Span(min(c[x] for c in corners), max(c[x] for c in corners)) for x in self.variables}
        own = {x: [event for event in self.events if event.free_symbols == {x}] for x in self.variables}
        spans = {x: select(events, x, self.facts) for x, events in own.items()}
        return {x: Span(parts[0].lo, parts[-1].hi) for x, parts in spans.items()}

    def certified(self, sides: list[Side]) -> Found | None:
        if not all(affine(side.slack, self.variables) for side in sides):
            return None
        found = [each for side in sides for each in self.on_side(side, sides)] + self.at_infinity(sides)
        if all(each.value != sp.oo for each in found):
            found += interior_candidates(self.f, self.hull(sides), sides, [each.value for each in found])
        return [replace(each, searched=True) for each in found] or None

    def around_peak(self, sides: list[Side]) -> Found | None:
        """A lone peak is the answer if it lies inside. If not, the way up to it leaves the domain through a side."""
        if first_kink(self.f, set(self.variables)) or not all(affine(side.slack, self.variables) for side in sides):
            return None
        positive = [x for x in self.variables if has_sign(x, ">=", self.events)]
        if (peak := lone_peak(self.f, self.variables, positive)) is None:
            return None
        if is_interior(peak, sides):
            return [stationary_candidate(self.f, peak)]
        return [replace(each, searched=True) for side in sides for each in self.on_side(side, sides)] or None

    def searched(self, sides: list[Side]) -> Found:
        def limits() -> Found:
            singular = [side for side in sides if self.is_pole(side)]
            return [each for side in singular for each in self.on_side(side, sides)] + self.at_infinity(sides)

        found = attempt(limits, share=0.3) or []
        return (
            found if any(each.value == sp.oo for each in found) else best_found(self.f, self.hull(sides), sides, found)
        )

    def is_pole(self, side: Side) -> bool:
        solved = self.solved_for(side.slack)
        return solved is not None and substitute(self.f, dict([solved])).has(sp.nan, sp.zoo, *INFINITIES)

    def on_side(self, side: Side, sides: list[Side]) -> Found:
        x, solution = self.solved_for(side.slack) or (None, None)
        others = [other.relation() for other in sides if other != side]
        if self.is_pole(side):
            return self.approaching(x, solution, int(sp.sign(derivative(side.slack, x))), others)
        task = replace(self, may_search=False)
        found = task.without(x, solution, substitute(self.f, {x: solution}), others)
        return [replace(each, attained=sp.false, kind="limit") for each in found] if side.strict else found

    def at_infinity(self, sides: list[Side]) -> Found:
        found = []
        for x in self.variables:
            slopes = [derivative(side.slack, x) for side in sides]
            others = [side.relation() for side in sides if not side.slack.has(x)]
            for way in (1, -1):
                if all(slope.is_number and way * slope >= 0 for slope in slopes):
                    found += self.approaching(x, way * sp.oo, -way, others)
        return found

    def approaching(self, x: sp.Symbol, end: sp.Expr, side: int, events: list[Boolean]) -> Found:
        """Limits as x tends to an end, if they can be found. No proof that the list is complete leans on them."""
        inside = [substitute(event, {x: end}) for event in events]
        task = replace(self, may_search=False)
        try:
            tree = explore(partial(_limit_in_case, self.f, x, end, side), Facts().assuming(inside))
            cases = [(case, value) for case, value in leaves(tree, exclusive=True) if value != -sp.oo]
            found = [each for case, value in cases for each in task.without(x, end, value, [*inside, case])]
        except (Undecided, InvalidInput):
            return []
        return [replace(each, attained=sp.false, kind="limit") for each in found]


def _vanishes(pole: sp.Expr, point: dict[sp.Symbol, sp.Expr]) -> bool:
    plain = not any(point[x].has(ImplicitNumber, *INFINITIES) for x in pole.free_symbols & set(point))
    return plain and sp.expand_mul(substitute(pole, point)) == 0


def _limit_in_case(f: sp.Expr, x: sp.Symbol, end: sp.Expr, side: int, facts: Facts) -> sp.Expr:
    return limit(facts.reduce(f), x, facts.reduce(end), side, facts)
