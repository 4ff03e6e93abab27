"""The maximum of a likelihood of uncertain data that is known to have one peak."""

from typing import Any

import sympy as sp
from flint import arb, ctx

from symbelief.exact.ball_functions import UNKNOWN
from symbelief.exact.balls import Evaluator, compile_balls, precision, to_ball
from symbelief.exact.conditions import Substitution
from symbelief.exact.implicit import ImplicitNumber
from symbelief.exact.special import substitute
from symbelief.inference.em import starting_point
from symbelief.models import Binomial, Exponential, Normal, Poisson
from symbelief.models.sample import Sample
from symbelief.optimize.inverse import MAX_ALGEBRAIC_DEGREE
from symbelief.optimize.slopes import degree, log_derivative

MAX_NEWTON_STEPS = 200


def concave_maximum(model: Any, sample: Sample, likelihood: sp.Expr) -> tuple[Substitution, sp.Expr] | None:
    """The maximiser and the maximum, for numeric data whose log-likelihood is concave in the natural parameter.

    None if that is not known, or if the general search will find a closed form.
    """
    if len(model.parameters) != 1 or likelihood.free_symbols != set(model.parameters):
        return None
    ((x, region),) = model.space.items()
    few = len(sample.uncertain) < MAX_ALGEBRAIC_DEGREE
    if few and (not likelihood.has(sp.erf) and degree(log_derivative(likelihood, x), x) is not None):
        return None
    if isinstance(model, Binomial) and model.trials == 1 and model.chance == x:
        for end, way in ((sp.S.Zero, 1), (sp.S.One, -1)):
            top = substitute(likelihood, {x: end})
            if top != 0 and way * substitute(log_derivative(likelihood, x), {x: end}) <= 0:
                return {x: end}, top
    elif not _has_inner_peak(model, sample):
        return None
    t = sp.Dummy(x.name, dummy_index=0)  # always the same one, so that equal problems are equal
    problem = _renamed(likelihood, x, t), sp.Tuple(t, region.start, region.end), starting_point(model, sample)[x]
    return {x: Peak(*problem)}, PeakValue(*problem)


def _has_inner_peak(model: Any, sample: Sample) -> bool:
    """Whether the data keep the log-likelihood concave, and bound the parameter on both sides."""
    pieces = [piece for each, _ in sample.uncertain for piece in each.pieces]
    if not all(isinstance(region, sp.Interval) for region, _ in pieces):
        return False
    if isinstance(model, Normal) and model.mean in model.parameters:  # smoothing keeps a contour log-concave
        return sample.size != 0 or any(region.measure.is_finite or weight != 1 for region, weight in pieces)
    if isinstance(model, Exponential | Poisson) and model.rate in model.parameters:  # censoring lowers the variance
        bounded = sample.total[0] > 0 or any(region.start > 0 and region.end < sp.oo for region, _ in pieces)
        return bool(bounded) and all(weight == 1 for _, weight in pieces)
    return False


def _renamed(expr: sp.Expr, old: sp.Symbol, new: sp.Symbol) -> sp.Expr:
    """Rename a symbol without evaluating anything again, which would take seconds in a long product."""
    if not expr.args:
        return new if expr == old else expr
    return expr.func(*(_renamed(part, old, new) for part in expr.args), evaluate=False)


class Peak(ImplicitNumber):
    """``(f, (x, lo, hi), start)``: the place between the ends up to which a positive f rises, and then falls."""

    operator = "argmax"

    def _ball_(self) -> arb:
        """A point that is higher than its two neighbours proves that the peak lies between them."""
        f, (x, lo, hi), start = self.args
        bits = ctx.prec
        for extra in (64, 1024, 16384):  # far in a tail, the probability of an interval cancels
            with precision(2 * bits + extra):
                curve = compile_balls(f, [x])
                place, gap = _newton(curve, to_ball(start), to_ball(lo), to_ball(hi), bits)
                if curve(place - gap) < curve(place) > curve(place + gap):
                    return (place - gap).union(place + gap)
        return UNKNOWN

    def _definition_text(self, printer: Any) -> str:
        return f"{self.operator}({printer._print(self.args[0])}, {printer._print(self.args[1][0])})"

    def _definition_latex(self, printer: Any) -> str:
        x, f = printer._print(self.args[1][0]), printer._print(self.args[0])
        return rf"\operatorname*{{{self.operator}}}_{{{x}}}\left({f}\right)"


class PeakValue(Peak):
    """The value of f there. Substituting the place would repeat the whole product in each of its factors."""

    operator = "max"
    is_positive = True

    def _ball_(self) -> arb:
        place = to_ball(Peak(*self.args))
        with precision(4 * ctx.prec):
            return compile_balls(self.args[0], self.bound_symbols)(place)


def _newton(curve: Evaluator, place: arb, lo: arb, hi: arb, bits: int) -> tuple[arb, arb]:
    """Climb the logarithm with steps that are halved until they gain. Returns the place and a gap to test it with."""
    for _ in range(MAX_NEWTON_STEPS):
        size = min((abs(place - end).mid() for end in (lo, hi) if end.is_finite()), default=1 + abs(place))
        gap = (size * arb(2) ** -bits).mid()
        left, here, right = (curve(place + k * gap).log().mid() for k in (-1, 0, 1))
        bend = 2 * here - left - right
        step = gap * (right - left) / (2 * bend) if bend > 0 else size * (right - left).sgn()
        while abs(step) > gap / 4 and not (lo < place + step < hi and curve(place + step).log() > here):
            step /= 2
        if not abs(step) > gap / 4:
            break
        place = (place + step).mid()
    return place, gap
