"""Enclosures of a prior set's predictive bounds at many values, far sooner than the exact bounds at each."""

from collections.abc import Callable
from functools import reduce
from itertools import product

import sympy as sp
from flint import arb

from symbelief.exact.balls import compile_balls, to_ball
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES
from symbelief.imprecise import ImprecisePrior
from symbelief.imprecise.bound import LOWER, UPPER
from symbelief.imprecise.narrowing import Odds
from symbelief.imprecise.patch import Patch
from symbelief.models import ConjugatePrior

Routine = Callable[[arb], list[arb]]
"""From a ball around a value to balls around the logs of the lower and the upper predictive; none if it cannot tell."""


def routine_for(posterior: ImprecisePrior) -> Routine:
    x = sp.Dummy("x", real=True)
    if len(posterior.model.statistic) == 1 and not posterior.sample.uncertain and all(map(_is_box, posterior.patches)):
        return _joined([routine for patch in posterior.patches for routine in _on_rim(posterior, patch, x)])
    formulas = posterior.predictive_bounds(x)
    parts = [] if sp.Tuple(*formulas).has(ImplicitNumber) else [compile_balls(f, [x]) for f in formulas]
    return lambda point: [part(point).log() for part in parts]


def _is_box(patch: Patch) -> bool:
    ends = (end for span in patch.spans.values() for end in span[:2])
    return not patch.tied and patch.inward is None and not any(end in INFINITIES for end in ends)


def _on_rim(posterior: ImprecisePrior, patch: Patch, x: sp.Symbol) -> list[Routine]:
    """One routine for each side of a rectangle of strengths and means, inside which no bound lies."""
    member = ConjugatePrior(posterior.model, patch.strength, patch.mean, patch.ranges).update(posterior.sample)
    f = member.predictive(x)
    if not patch.spans:
        height = compile_balls(f, [x])
        return [lambda point: [height(point).log()] * 2]

    def along(moving: sp.Symbol, odds: Odds, fixed: list[sp.Expr]) -> Routine:
        def bounds(point: arb) -> list[arb]:
            lo, hi, *others = map(to_ball, [*patch.spans[moving][:2], *fixed])
            found = {side: odds.narrow(side, lo, hi, [*others, point]) for side in (LOWER, UPPER)}
            return [side * each.peak if each else arb.nan() for side, each in found.items()]

        return bounds

    routines = []
    for moving in patch.spans:
        others = [other for other in patch.spans if other != moving]
        odds = Odds(f, member.normaliser, [moving, *others, x], is_event=False)
        routines += [along(moving, odds, list(ends)) for ends in product(*(patch.spans[y][:2] for y in others))]
    return routines


def _joined(routines: list[Routine]) -> Routine:
    def bounds(point: arb) -> list[arb]:
        lower, upper = zip(*(routine(point) for routine in routines), strict=True)
        return [reduce(arb.min, lower), reduce(arb.max, upper)]

    return bounds
