"""Suprema of likelihoods over events."""

from contextlib import suppress
from typing import Any

import sympy as sp
from flint import arb
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput
from symbelief.exact.balls import compile_balls, precision, to_ball
from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.implicit import ImplicitNumber, ImplicitRoot
from symbelief.exact.special import substitute
from symbelief.inference.belief import in_each_case
from symbelief.inference.em import starting_point
from symbelief.models import Binomial, Exponential, Model, Normal, Poisson
from symbelief.models.sample import Sample
from symbelief.models.spaces import Space
from symbelief.optimize import supremum
from symbelief.optimize.inverse import MAX_ALGEBRAIC_DEGREE
from symbelief.optimize.slopes import degree, log_derivative

BRACKET_BITS = 600


def highest(f: sp.Expr, space: Space, event: Boolean, facts: Conditions) -> sp.Expr:
    """The supremum over an event of a function that is not negative; 0 if the event is empty."""
    if event is sp.false:
        return sp.S.Zero
    try:
        value = supremum(f, space, [*facts, event]).value
    except InvalidInput:
        if _is_empty(space, event, facts):
            return sp.S.Zero
        raise
    return in_each_case(lambda part: sp.S.Zero if part == -sp.oo else part, value)


def _is_empty(space: Space, event: Boolean, facts: Conditions) -> bool:
    with suppress(InvalidInput):
        return supremum(0, space, [*facts, event]).value == -sp.oo
    return True


def concave_maximum(model: Model, sample: Sample, likelihood: sp.Expr) -> tuple[Substitution, sp.Expr] | None:
    """The maximiser and the maximum for numeric uncertain data whose log-likelihood is known to be concave.

    The score then changes sign once at most, so no search is needed. None also where a search finds a closed form.
    """
    if len(model.parameters) != 1 or likelihood.free_symbols != set(model.parameters):
        return None
    ((x, region),) = model.space.items()
    score = log_derivative(likelihood, x)
    if (degree(score, x) or MAX_ALGEBRAIC_DEGREE) < MAX_ALGEBRAIC_DEGREE:
        return None
    if isinstance(model, Binomial) and model.trials == 1 and model.chance == x:
        for end, way in ((sp.S.Zero, 1), (sp.S.One, -1)):
            top = substitute(likelihood, {x: end})
            if top != 0 and way * substitute(score, {x: end}) <= 0:
                return {x: end}, top
    elif not _has_inner_peak(model, sample):
        return None
    ends = _bracket(score, model, sample) if isinstance(model, Normal) else region.args[:2]
    if ends is None:
        return None
    root = ImplicitRoot(score, x, *ends)
    return {x: root}, PeakValue(likelihood, sp.Tuple(x, region.start, region.end), root)


def _has_inner_peak(model: Model, sample: Sample) -> bool:
    """Whether the data keep the log-likelihood concave, and bound the parameter on both sides."""
    pieces = [piece for each, _ in sample.uncertain for piece in each.pieces]
    if not all(isinstance(region, sp.Interval) for region, _ in pieces):
        return False
    if isinstance(model, Normal) and model.mean in model.parameters:  # smoothing keeps a contour log-concave
        return sample.size != 0 or any(region.measure.is_finite or weight != 1 for region, weight in pieces)
    if isinstance(model, Exponential | Poisson) and all(
        weight == 1 for _, weight in pieces
    ):  # censoring lowers variance
        bounded = any(
            region.start >= int(model.discrete) and region.start > 0 and region.end < sp.oo for region, _ in pieces
        )
        return bounded or bool(sample.total[0] > 0)
    return False


def _bracket(score: sp.Expr, model: Normal, sample: Sample) -> list[sp.Expr] | None:
    """Two means near the data with the root between them. Farther out, normal probabilities cancel to nothing."""
    slope = compile_balls(score, model.parameters)
    centre, ends = starting_point(model, sample)[model.mean], []
    for side in (-1, 1):
        places = (centre + side * 2**k * sp.sqrt(model.variance) for k in range(-1, 5))
        with precision(BRACKET_BITS):
            ends.append(next((place for place in places if side * slope(to_ball(place)) < 0), None))
    return None if None in ends else ends


class PeakValue(ImplicitNumber):
    """``(f, (x, lo, hi), place)``: f at its maximiser. A long product would repeat that root in every factor."""

    def _ball_(self) -> arb:
        return compile_balls(self.args[0], self.bound_symbols)(to_ball(self.args[2]))

    def _eval_is_positive(self) -> bool:
        return True

    def _definition_text(self, printer: Any) -> str:
        return f"max({printer._print(self.args[0])}, {printer._print(self.bound_symbols[0])})"

    def _definition_latex(self, printer: Any) -> str:
        return rf"\max_{{{printer._print(self.bound_symbols[0])}}}\left({printer._print(self.args[0])}\right)"
