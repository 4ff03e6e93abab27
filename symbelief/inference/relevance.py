"""Partially relevant data: evidence about parameters that are only close to those of interest."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution, as_conditions, substitute_conditions
from symbelief.exact.numbers import INFINITIES, number
from symbelief.exact.powers import substitute
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.flanks import precedes
from symbelief.inference.heights import highest
from symbelief.inference.kernels import relative
from symbelief.inference.line import at_end, by_cases, cells, largest
from symbelief.models.algebra import solve_for, undoes
from symbelief.models.spaces import bounds, hull, interior, require
from symbelief.notation.derivation import Derivation, Step, derive
from symbelief.notation.display import Formula, Name
from symbelief.optimize.facts import Facts
from symbelief.optimize.spans import Span, membership, spans_of, union_of
from symbelief.proof.cases import in_each_case
from symbelief.proof.refine import refine
from symbelief.proof.signs import has_sign, is_defined

SCALES = {"log": sp.log, "log-odds": lambda x: sp.log(x / (1 - x)), "logit": lambda x: sp.log(x / (1 - x))}


@dataclass(frozen=True)
class Ball:
    """The values within ``delta`` of x on a scale. ``steps`` are its two ends, if they have a formula everywhere."""

    x: sp.Symbol
    delta: sp.Expr
    scale: sp.Expr
    steps: tuple[sp.Expr, sp.Expr] | None

    def holds(self, other: sp.Symbol) -> Boolean:
        if self.steps:
            return (other >= self.steps[0]) & (other <= self.steps[1])
        gap = self.scale.xreplace({self.x: other}) - self.scale
        return (gap >= -self.delta) & (gap <= self.delta)


def widen(belief: ConsonantBelief, delta: Any, scale: Any) -> ConsonantBelief:
    scales = _by_parameter(belief, scale, "scale")
    balls, conditions = {}, [*belief.conditions]
    for x, value in _by_parameter(belief, delta, "delta").items():
        radius = number(value, "delta", belief.free_symbols)
        if radius.has(*belief.parameters):
            raise InvalidInput(f"delta mentions a parameter: {radius}; for a relative distance pass scale='log'")
        conditions += require([radius >= 0], f"delta must not be negative; got {radius}", belief.conditions)
        if radius != 0:
            balls[x] = _ball(x, belief.space[x], radius, scales.get(x))
    if not balls:
        return belief
    if isinstance(belief, Widened) and (joined := _joined(belief, balls)):
        belief, balls = belief.source, joined
    widened = Widened.__new__(Widened)
    widened._set(source=belief, balls=balls, _space=belief.space, conditions=as_conditions(conditions))
    widened._set(model=belief.model, _estimate=belief._estimate, _total=sp.S.One)
    widened._set(_inside=sp.And(*(belief.model.constraints if belief.model else ())))
    ridge = belief._ridge()
    if ridge and all(ball.steps for ball in balls.values()):
        contour, inside = belief._curve, belief._inside
        for x, mode in ridge:
            if x in balls:
                contour, inside = _spread(contour, inside, balls[x], mode, alone=len(ridge) == 1)
        widened._set(likelihood=contour, _inside=inside, _single=belief._single)
    return widened


def _joined(belief: Widened, balls: dict[sp.Symbol, Ball]) -> dict[sp.Symbol, Ball] | None:
    """In a box, two steps on one scale reach as far as one step of their total length."""
    if belief.model and belief.model.constraints:
        return None
    joined = belief.balls | balls
    for x in belief.balls.keys() & balls.keys():
        old, new = belief.balls[x], balls[x]
        if old.scale != new.scale or not isinstance(belief.space[x], sp.Interval):
            return None
        joined[x] = _ball(x, belief.space[x], old.delta + new.delta, old.scale)
    return joined


def _by_parameter(belief: ConsonantBelief, value: Any, what: str) -> dict[sp.Symbol, Any]:
    if not isinstance(value, Mapping):
        return dict.fromkeys(belief.parameters, value)
    found = {number(key, f"a key of {what}", belief.parameters): part for key, part in value.items()}
    if stray := set(found) - set(belief.parameters):
        raise InvalidInput(f"{what} names {stray.pop()}, which is not one of the parameters {belief.parameters}")
    return found


def _ball(x: sp.Symbol, region: sp.Set, delta: sp.Expr, scale: Any) -> Ball:
    if scale is None or scale == x:
        return Ball(x, delta, x, (x - delta, x + delta))
    g = SCALES[scale](x) if isinstance(scale, str) and scale in SCALES else number(scale, "the scale", [x])
    if g.free_symbols != {x}:
        raise InvalidInput(f"the scale is 'log', 'log-odds' or an expression in {x} alone; got {scale}")
    (span,) = spans_of(interior({x: hull(region)})[x])
    chart = cells([g], x, [span], Facts())
    level, direction = sp.Dummy(), chart[0].curves[0].direction
    inverse = solve_for(x, g, level) if len(chart) == 1 else None
    if inverse is None or not undoes(inverse, level, g, x, as_conditions(span.relations(x))):
        return Ball(x, delta, g, None)
    # A step may lead past the end of the scale, so the inverse must go on in the same direction.
    endless = all(at_end(g, x, span, end, Facts()) in INFINITIES for end in (-1, 1))
    if not (endless or (is_defined(inverse, ()) and has_sign(direction * inverse.diff(level), ">"))):
        return Ball(x, delta, g, None)
    down, up = (compact(sp.expand(inverse.xreplace({level: g + side * direction * delta}))) for side in (-1, 1))
    return Ball(x, delta, g, (down, up))


def _spread(contour: sp.Expr, inside: Boolean, ball: Ball, mode: sp.Expr, alone: bool) -> tuple[sp.Expr, Boolean]:
    """With one peak, the best value in the ball is the one that is nearest to it."""
    x, (down, up) = ball.x, ball.steps or (ball.x, ball.x)
    left, right = x < _at(down, x, mode), x > _at(up, x, mode)
    places = [(up, left), (mode, ~right), (down, sp.true)]
    values = [(_at(contour, x, place), case) for place, case in places]
    if alone:
        values[1] = (sp.S.One, ~right)
    possible = (~left | substitute(inside, {x: up})) & (~right | substitute(inside, {x: down}))
    return sp.Piecewise(*values), possible & substitute(inside, {x: mode})


def _at(f: sp.Expr, x: sp.Symbol, place: sp.Expr) -> sp.Expr:
    """A product at a place, with no fraction left inside a factor."""
    factors = (factor.as_base_exp() for factor in sp.Mul.make_args(substitute(f, {x: place})))
    return sp.Mul(
        *((compact(base) if base.is_Add and f.has(sp.exp) | place.has(sp.exp) else base) ** k for base, k in factors)
    )


class Widened(ConsonantBelief):
    """A belief whose contour is the supremum of another's over a ball, inside the space."""

    source: ConsonantBelief
    balls: dict[sp.Symbol, Ball]

    @cached_property
    def likelihood(self) -> sp.Expr:
        source, twins = self.source, {x: sp.Dummy(x.name) for x in self.balls}
        near = sp.And(source._inside.xreplace(twins), *(ball.holds(twins[x]) for x, ball in self.balls.items()))
        space, facts = {twins[x]: self._space[x] for x in twins}, (*self.conditions, *bounds(self._space))
        top = highest(source.likelihood.xreplace(twins), space, near, facts)
        return refine(in_each_case(lambda value: relative(value, source._total), top), facts)

    @property
    def mle(self) -> Substitution:
        return self.source.mle

    @property
    def _is_uneven(self) -> bool:
        """Whether the contour on the line has no formula from a single peak, though each ball has one."""
        return self._on_line and not self._single and all(ball.steps for ball in self.balls.values())

    def _near(self, spans: list[Span], facts: Facts) -> Boolean:
        """That the parameter lies within delta of one of the spans."""
        ((x, ball),) = self.balls.items()
        down, up = map(facts.reduce, ball.steps or ())
        wider = [s._replace(lo=at_end(down, x, s, -1, facts), hi=at_end(up, x, s, 1, facts)) for s in spans]
        return sp.Or(*(membership(x, span.as_set()) for span in wider))

    def _pl(self, event: Boolean, facts: Conditions) -> sp.Expr:
        if not self._is_uneven:
            return super()._pl(event, facts)
        return by_cases(lambda case: self.source._pl(self._near(self._spans(event, case), case), case.given), facts)

    def _cut(self, level: sp.Expr, facts: Conditions) -> sp.Set:
        """Each end of the source's cut moves outwards, as far as the space allows."""
        (x, ball), region = next(iter(self.balls.items())), self._space[self.parameters[0]]
        if self._is_uneven and isinstance(cut := self.source._cut(level, facts), sp.Interval | sp.Union):
            return by_cases(lambda case: union_of(self._spans(self._near(spans_of(cut), case), case)), facts)
        if not self._single:
            return super()._cut(level, facts)

        def clipped(step: sp.Expr, end: sp.Expr, way: int) -> list[tuple[sp.Expr, bool, Boolean]]:
            """The new end, whether it is open, and the case in which that is so."""
            edge, place = region.args[way > 0], _at(step, x, end)
            if edge in INFINITIES or edge in region:
                return [(refine(place if edge in INFINITIES else largest([place, edge], -way), facts), False, sp.true)]
            lo, hi = (place, edge)[::way]
            inner = precedes(lo, hi, True, facts)
            return [row for row in [(place, False, inner), (edge, True, ~inner)] if row[2] is not sp.false]

        def stretched(cut: sp.Set) -> sp.Set:
            if cut is sp.EmptySet:
                return cut
            sides = product(*map(clipped, ball.steps or (), spans_of(cut)[0][:2], (-1, 1)))
            *cases, last = ((sp.Interval(lo, hi, left, right), a & b) for (lo, left, a), (hi, right, b) in sides)
            return sp.Piecewise(*cases, (last[0], True))

        return in_each_case(stretched, self.source._cut(level, facts), evaluate=True)

    def _again(self, source: ConsonantBelief, values: Substitution) -> ConsonantBelief:
        balls = [ball for x, ball in self.balls.items() if x in source.parameters]
        deltas = {ball.x: substitute(ball.delta, values) for ball in balls}
        return widen(source, deltas, {ball.x: ball.scale for ball in balls})

    def _profile(self, quantity: sp.Expr, symbol: sp.Symbol) -> ConsonantBelief | None:
        part = self.source._profile(quantity, symbol) if quantity == symbol else None
        return part and self._again(part, {})

    def _substituted(self, values: Substitution) -> ConsonantBelief:
        substitute_conditions(set(self.conditions) - set(self.source.conditions), values)
        return self._again(self.source._substituted(values), values)

    def _derivation_(self) -> Derivation:
        shown = Formula(Name("pl", *self._space), self.contour)
        step = Step("Take the supremum over the ball", conditions=self.conditions, shown=shown)
        return Derivation("Partially relevant data", [*derive(self.source), step], where=self._named())

    def _formulas(self) -> tuple[sp.Basic, ...]:
        return (*self.source.free_symbols, *(ball.delta for ball in self.balls.values()))
