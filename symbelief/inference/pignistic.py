"""The pignistic probability of a consonant belief: draw a cut, and then a point of it uniformly."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import budget
from symbelief.exact.conditions import Conditions
from symbelief.exact.implicit import ImplicitIntegral
from symbelief.exact.powers import substitute
from symbelief.inference.consonant import ConsonantBelief
from symbelief.models.gambles import as_gamble
from symbelief.models.integrals import integral_by_cases
from symbelief.models.spaces import bounds, interior
from symbelief.models.value import Value
from symbelief.notation.display import Display
from symbelief.optimize.spans import spans_of
from symbelief.proof.cases import in_each_case


class Pignistic(Value):
    """A precise probability on one real parameter."""

    belief: ConsonantBelief

    def __init__(self, belief: Any) -> None:
        if not (isinstance(belief, ConsonantBelief) and belief._on_line):
            raise Undecided("pignistic() needs a consonant belief on one real parameter; take a marginal, or coarsen")
        self._set(belief=belief)

    @property
    def conditions(self) -> Conditions:
        return self.belief.conditions

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.belief.free_symbols

    def expect(self, f: Any, given: Any = ()) -> sp.Expr:
        """The expectation of a gamble, or the probability of an event."""
        belief, level, end = self.belief, sp.Dummy("w"), sp.Dummy("t")
        ((x, region),) = belief.space.items()
        gamble = as_gamble(f, belief.space, belief.free_symbols)
        if not gamble.has(x):
            return gamble
        with budget():
            facts, inner = belief._facts(given, gamble), interior({end: region})
            anchor = spans_of(inner[end])[0].sample()
            sides = [
                (
                    way
                    * integral_by_cases(gamble, {x: sp.Interval(*(anchor, end)[::way])}, (*facts, *bounds(inner), c)),
                    c,
                )
                for way, c in ((1, end > anchor), (-1, end < anchor))
            ]
            primitive = sp.Piecewise(sides[0], (sides[1][0], True))

            def mean(cut: sp.Set) -> sp.Expr:
                spans = [span for span in spans_of(cut) if not span.is_point]
                if not spans or any(edge.is_infinite for span in spans for edge in span[:2] if edge.is_Atom):
                    raise InvalidInput("a cut is a point or unbounded, so has no even spread; coarsen instead")
                areas = (substitute(primitive, {end: s.hi}) - substitute(primitive, {end: s.lo}) for s in spans)
                return sp.Add(*areas) / sp.Add(*(span.hi - span.lo for span in spans))

            return ImplicitIntegral(in_each_case(mean, belief.cut(level, facts), evaluate=True), (level, 0, 1))

    prob = lower = upper = expect

    def _key(self) -> Hashable:
        return self.belief

    def _display_(self) -> Display:
        return Display("The pignistic probability of", self.belief)
