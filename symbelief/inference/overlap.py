"""Dempster's rule between two precise samples about the same several parameters.

Their log-likelihoods are concave, on one scale for both. So on a convex set, the best pairs of levels that the two
contours reach together are those at the maximisers of a weighted sum of the samples.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import TotalConflict, Undecided
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution, as_conditions, substitute_conditions
from symbelief.exact.powers import substitute
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.intervals import Band, RandomInterval
from symbelief.inference.likelihood import IndependentBelief, SampleBelief, shared_model
from symbelief.inference.line import Cell, Curve, at_end, by_cases
from symbelief.inference.staircase import volume_under
from symbelief.models import ExponentialFamily
from symbelief.models.algebra import joined_powers
from symbelief.models.integrals import integral_over
from symbelief.models.sample import Sample
from symbelief.optimize.events import select
from symbelief.optimize.facts import Facts
from symbelief.optimize.slopes import log_derivative
from symbelief.optimize.spans import Span, membership

WEIGHT = sp.Dummy("s", dummy_index=0)
"""Of the second sample."""

Blend = tuple[Any, Sample, Substitution]
"""A model, the weighted sum of two of its samples, and the maximiser of that."""


def blends(first: Any, second: Any) -> list[Blend] | None:
    """One for each model; None unless both beliefs come from precise samples of the same exponential families."""
    ones, others = ({part.model: part for part in _parts(belief)} for belief in (first, second))
    if ones.keys() != others.keys() or not all(map(_is_precise, (*_parts(first), *_parts(second)))):
        return None
    found, alone = [], len(ones) == 1
    for model in ones:
        a, b = ones[model].sample, others[model].sample
        u, w = ((1 - WEIGHT) / a.size, WEIGHT / b.size) if alone else (1 - WEIGHT, WEIGHT)  # size 1 is shorter
        total = tuple(u * x + w * y for x, y in zip(a.total, b.total, strict=True))
        blend = Sample(
            u * a.size + w * b.size, total, conditions=(*a.conditions, *b.conditions, WEIGHT > 0, WEIGHT < 1)
        )
        if (fit := model.parameters_for(tuple(part / blend.size for part in total))) is None:
            return None
        found.append((model, blend, {x: compact(value) for x, value in fit.items()}))
    return found


def _parts(belief: Any) -> list[Any]:
    if not isinstance(belief, IndependentBelief):
        return [belief]
    return [each for part in belief.parts for each in _parts(part)]


def _is_precise(belief: Any) -> bool:
    if not (isinstance(belief, SampleBelief) and isinstance(belief.model, ExponentialFamily)):
        return False
    return belief._estimate is not None and not belief.sample.uncertain


class Overlap(RandomInterval):
    """The intersection of a cut of each source. It answers for events that are about one of the parameters."""

    sources: tuple[Any, Any]
    _held: Boolean
    """What the belief was conditioned on."""

    @staticmethod
    def between(first: Any, second: Any, held: Boolean = sp.true, given: Conditions = ()) -> Overlap:
        pair, inside = (first, second), first._inside & second._inside & held
        known = {"sources": pair, "model": shared_model(pair), "_held": held}
        return Overlap._of([Band(each.likelihood) for each in pair], first.space, [pair, given], inside, **known)

    @cached_property
    def _blends(self) -> list[Blend]:
        return blends(*self.sources) or []

    def _met(self, event: Boolean, facts: Conditions) -> sp.Expr:
        event &= self._held
        x, *others = event.free_symbols & set(self._space) or self.parameters[:1]
        if others:
            raise Undecided("after Dempster's rule on several parameters, an event may mention one of them; use pool")
        scale = self.sources[0]._total * self.sources[1]._total
        return by_cases(lambda case: scale * self._on_axis(event, x, case), facts)

    def _on_axis(self, event: Boolean, x: sp.Symbol, facts: Facts) -> sp.Expr:
        spans = select([facts.reduce(part) for part in (membership(x, self._space[x]), event)], x, facts)
        legs = [leg for span in spans for leg in self._path(x, span, facts)]
        return _area(legs, facts) if len(spans) == 1 else volume_under(legs, WEIGHT, facts)

    def _path(self, x: sp.Symbol, span: Span, facts: Facts) -> list[Cell]:
        """The two contours at the maximiser within a span. While the free one lies outside, x is held at an end."""
        model, blend, fit = next(each for each in self._blends if x in each[2])
        whole, best = facts.reduce(self._space[x]), facts.reduce(fit[x])
        below = sp.false if span.lo == whole.start else sp.Lt(best, span.lo, evaluate=False)
        above = sp.false if span.hi == whole.end else sp.Gt(best, span.hi, evaluate=False)
        free, legs = {y: value for _, _, each in self._blends for y, value in each.items()}, []
        for case, end in ((below, span.lo), (above, span.hi), (~below & ~above, None)):
            for part in select([membership(WEIGHT, sp.Interval(0, 1)), case], WEIGHT, facts):
                rest = {} if end is None or len(fit) == 1 else model.ridge(blend, x)
                if rest is None:
                    raise Undecided(f"the best fit with {x} held has no closed form here; use pool")
                held = {} if end is None else {y: substitute(value, {x: end}) for y, value in {x: x, **rest}.items()}
                f, g = (facts.reduce(substitute(each._curve, free | held)) for each in self.sources)
                legs.append(Cell(part, (Curve(f, -int(f.has(WEIGHT))), Curve(g, int(g.has(WEIGHT))))))
        return legs

    def _restricted(self, event: Boolean, conditions: Conditions) -> RandomInterval:
        belief = Overlap.between(*self.sources, self._held & event, as_conditions([self.conditions, conditions]))
        if len(belief._held.free_symbols & set(self._space)) == 1 and belief._total == 0:
            raise TotalConflict(f"the belief rules out {event}, so nothing is left to normalise")
        return belief

    def _substituted(self, values: Substitution) -> ParameterBelief:
        both = self.sources[0]._substituted(values) & self.sources[1]._substituted(values)
        kept = set(self.conditions) - set(as_conditions(self.sources))
        return both._restricted(substitute(self._held, values), substitute_conditions(kept, values))


def _area(path: list[Cell], facts: Facts) -> sp.Expr:
    """Of the pairs of levels below a path: a rectangle at its start, and then the integral of f dg."""
    terms = []
    for span, ((f, _), (g, moves)) in path:
        if span.lo == 0 and not span.left_open:
            terms.append(at_end(f * g, WEIGHT, span, -1, facts))
        if moves and not span.is_point:
            rate = joined_powers(f, g) * compact(log_derivative(g, WEIGHT))
            terms.append(integral_over(rate, {WEIGHT: sp.Interval(span.lo, span.hi)}, facts.given))
    return sp.Add(*terms)
