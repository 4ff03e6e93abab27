"""Dempster's rule between beliefs on the same parameters."""

from functools import partial, reduce
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TotalConflict
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Substitution, as_conditions, check_names
from symbelief.exact.implicit import ImplicitIntegral
from symbelief.exact.powers import substitute
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.counts import CountInterval, count_belief
from symbelief.inference.fiducial import FiducialBelief, common_jacobian
from symbelief.inference.focal import FiniteMixture
from symbelief.inference.intervals import RandomInterval, as_interval
from symbelief.inference.likelihood import SampleBelief, joint_space, shared_model
from symbelief.inference.peaks import Peak
from symbelief.models import ExponentialFamily
from symbelief.models.algebra import joined_powers
from symbelief.models.integrals import integral_over
from symbelief.optimize.slopes import log_derivative
from symbelief.optimize.spans import membership
from symbelief.proof.cases import in_each_case


def combined(first: ParameterBelief, second: ParameterBelief) -> ParameterBelief:
    """The belief of the intersection of two independent random sets, given that it is not empty."""
    pair = (first, second)
    check_names(first.free_symbols | second.free_symbols)
    if set(first.parameters) != set(second.parameters):
        raise InvalidInput(
            f"the beliefs are about different parameters, {first.parameters} and {second.parameters}; "
            "use pool for the belief of the joint sample"
        )
    space, conditions, model = joint_space(pair), as_conditions(pair), shared_model(pair)
    for one, other in (pair, pair[::-1]):
        if isinstance(one, FiniteMixture):
            return FiniteMixture._of(one._mapped(partial(combined, other)), conditions)
    for one, other in (pair, pair[::-1]):
        if _is_logical(other):
            narrower = [membership(x, region) for x, region in space.items() if region != one.space[x]]
            return one._restricted(sp.And(other._inside, *narrower), other.conditions)
    if jacobians := [each.jacobian for each in pair if isinstance(each, FiducialBelief)]:
        jacobian = common_jacobian(jacobians, space)
        return FiducialBelief._of(first._weight() * second._weight(), jacobian, space, conditions, model=model)
    if isinstance(first, CountInterval) and isinstance(second, CountInterval) and first.model == second.model:
        return count_belief(model, first.model.read([first.sample, second.sample]), conditions)
    bands = [band for each in pair for band in as_interval(each).bands]
    known: dict[str, Any] = {"model": model}
    if (
        isinstance(first, SampleBelief)
        and isinstance(second, SampleBelief)
        and (agreement := _agreement(first, second)) is not None
    ):
        known["_total"] = agreement * first._total * second._total
    return RandomInterval._of(bands, space, conditions, first._inside & second._inside, **known)._checked()


def _agreement(first: SampleBelief, second: SampleBelief) -> sp.Expr | None:
    """The probability that two cuts meet. Where they touch, the two contours trace the edge of the levels that do."""
    s = sp.Dummy("s")
    if (path := _touching(first, second, s)) is None:
        return None
    if first.mle == second.mle:
        return sp.S.One
    falling, rising = (substitute(each._curve, path) for each in (first, second))
    start = substitute(second._curve, first.mle)
    if sp.Tuple(*path.values()).has(Peak):
        return start + ImplicitIntegral(falling * rising.diff(s), (s, 0, 1))
    slope = joined_powers(falling * rising) * compact(log_derivative(rising, s))
    return start + integral_over(slope, {s: sp.Interval(0, 1)}, as_conditions([first, second]))


def _touching(first: SampleBelief, second: SampleBelief, s: sp.Symbol) -> Substitution | None:
    """Where the cuts touch, from one maximiser (s = 0) to the other; None if unknown, or if bands do it better."""
    if first._estimate is None or second._estimate is None:
        return None
    if first._single and second._single:
        (x,), smooth = first.parameters, all(isinstance(each.model, ExponentialFamily) for each in (first, second))
        line = (1 - s) * first.mle[x] + s * second.mle[x]
        return {x: line} if smooth and line.has(Peak) and first.space == second.space else None
    one, other, model = first.sample, second.sample, first.model
    if model != second.model or not isinstance(model, ExponentialFamily) or one.uncertain or other.uncertain:
        return None
    # Cuts are convex in the natural parameter, so they touch at the fit to a weighted mean of the two samples.
    means = [(1 - s) * a / one.size + s * b / other.size for a, b in zip(one.total, other.total, strict=True)]
    fit = model.parameters_for(tuple(means))
    return fit and {x: compact(value) for x, value in fit.items()}


def _is_logical(belief: ParameterBelief) -> bool:
    return isinstance(belief, ConsonantBelief) and belief.likelihood == 1


def conflict(*sources: Any) -> sp.Expr:
    """The probability that the random sets have nothing in common."""
    if not all(isinstance(source, ParameterBelief) for source in sources):
        raise InvalidInput("the conflict is between beliefs on the same parameters; coarsen them to mix with a Mass")
    if sum(isinstance(source, FiducialBelief) for source in sources) > 1:
        return sp.S.One  # two random points never coincide
    try:
        agreement = reduce(combined, sources)._total
    except TotalConflict:
        return sp.S.One
    scale = sp.Mul(*(source._total for source in sources))
    return in_each_case(lambda part: 1 - part / scale, agreement)
