"""Dempster's rule between beliefs on the same parameters."""

from functools import partial, reduce
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TotalConflict, Undecided
from symbelief.exact.compact import compact
from symbelief.exact.conditions import as_conditions, check_names
from symbelief.exact.implicit import ImplicitIntegral
from symbelief.exact.powers import substitute
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.counts import CountInterval, count_belief
from symbelief.inference.fiducial import FiducialBelief, common_jacobian
from symbelief.inference.focal import FiniteMixture
from symbelief.inference.intervals import RandomInterval, as_interval
from symbelief.inference.joint import JointBelief
from symbelief.inference.likelihood import SampleBelief, joint_space, shared_model
from symbelief.inference.overlap import Overlap, blends
from symbelief.inference.peaks import Peak
from symbelief.models import ExponentialFamily
from symbelief.models.algebra import joined_powers
from symbelief.models.family import Family
from symbelief.models.integrals import closed_form
from symbelief.models.spaces import Space, bounds, interior
from symbelief.optimize.spans import membership
from symbelief.proof.cases import in_each_case


def combined(first: ParameterBelief, second: ParameterBelief) -> ParameterBelief:
    """The belief of the intersection of two independent random sets, given that it is not empty."""
    pair = (first, second)
    check_names(first.free_symbols | second.free_symbols)
    if set(first.parameters) != set(second.parameters) or any(isinstance(each, JointBelief) for each in pair):
        return _side_by_side(first, second)
    space, conditions, model = joint_space(pair), as_conditions(pair), shared_model(pair)
    for one, other in (pair, pair[::-1]):
        if isinstance(one, FiniteMixture):
            return FiniteMixture._of(one._mapped(partial(combined, other)), conditions)
    for one, other in (pair, pair[::-1]):
        if _is_logical(other):
            return _narrowed(one, other, space)
    if jacobians := [each.jacobian for each in pair if isinstance(each, FiducialBelief)]:
        jacobian = common_jacobian(jacobians, space)
        return FiducialBelief._of(first._weight() * second._weight(), jacobian, space, conditions, model=model)
    if isinstance(first, CountInterval) and isinstance(second, CountInterval) and first.model == second.model:
        return count_belief(model, first.model.read([first.sample, second.sample]), conditions)
    if len(space) > 1 and blends(first, second):
        return Overlap.between(first, second)
    bands = [band for each in pair for band in as_interval(each).bands]
    known: dict[str, Any] = {"model": model}
    if (
        isinstance(first, SampleBelief)
        and isinstance(second, SampleBelief)
        and (agreement := _agreement(first, second)) is not None
    ):
        known["_total"] = in_each_case(lambda share: share * first._total * second._total, agreement)
    return RandomInterval._of(bands, space, conditions, first._inside & second._inside, **known)._checked()


def _side_by_side(first: ParameterBelief, second: ParameterBelief) -> ParameterBelief:
    """Each belief says nothing about the parameters that only the other has."""
    space = joint_space((first, second))
    for one, other in ((first, second), (second, first)):
        if _is_logical(other) and set(one.space) & set(other.space):
            missing = {x: region for x, region in space.items() if x not in one.space}
            return _narrowed(combined(one, ConsonantBelief.vacuous(missing)) if missing else one, other, space)
    parts: list[ParameterBelief] = []
    for new in (part for each in (first, second) for part in (each.parts if isinstance(each, JointBelief) else [each])):
        shared = [part for part in parts if set(part.space) & set(new.space)]
        if any(set(part.space) != set(new.space) for part in shared):
            raise Undecided(
                f"beliefs about {shared[0].parameters} and {new.parameters} share only some parameters, and Dempster's "
                "rule is not worked out for that; combine their marginals, or use pool"
            )
        parts = [*(part for part in parts if part not in shared), reduce(combined, [*shared, new])]
    joint = [each for each in (first, second) if isinstance(each, JointBelief)]
    return JointBelief._of(parts, sp.And(*(each._inside for each in joint)), joint)


def _narrowed(belief: ParameterBelief, logical: ParameterBelief, space: Space) -> ParameterBelief:
    narrower = [membership(x, region) for x, region in space.items() if region != belief.space[x]]
    return belief._restricted(sp.And(logical._inside, *narrower), logical.conditions)


def _agreement(first: SampleBelief, second: SampleBelief) -> sp.Expr | None:
    """The probability that two cuts meet, if the peaks are implicit or symbolic; None for any other beliefs.

    Between the peaks, the two contours trace the edge of the levels at which they do.
    """
    pair, s = (first, second), sp.Dummy("s")
    if not all(each._single and isinstance(each.model, ExponentialFamily) for each in pair):
        return None
    (x,) = first.parameters
    line = (1 - s) * first.mle[x] + s * second.mle[x]
    if line.free_symbols - {s} and blends(first, second):
        return _agreement_of_totals(first, second)
    if not line.has(Peak) or first.space != second.space:
        return None
    falling, rising = (substitute(each._curve, {x: line}) for each in pair)
    start = substitute(second._curve, first.mle)
    return sp.S.One if first.mle == second.mle else start + ImplicitIntegral(falling * rising.diff(s), (s, 0, 1))


def _agreement_of_totals(first: SampleBelief, second: SampleBelief) -> sp.Expr | None:
    """Both scores are linear in the mean statistic. So one formula serves, whichever peak comes first."""
    model, ((x, region),), end = first.model, first.space.items(), sp.Dummy("end")
    (m, (a,)), (n, (b,)) = ((each.sample.size, each.sample.total) for each in (first, second))
    # Totals that differ cannot both lie on one edge, so the integral exists.
    margins = [margin > 0 for margin in model.margins(m + n, (a + b,))]
    facts = as_conditions([first, second, margins, bounds(interior({end: region}))])
    rate = joined_powers(first.likelihood, second.likelihood, compact(model.natural[0].diff(x)))
    primitive = closed_form(rate, x, sp.Interval(region.start, end), facts)
    if primitive is None or not isinstance(model, Family) or primitive.has(sp.log):
        return None
    scale, shape = primitive.as_independent(end, as_Add=False)
    area = substitute(shape, {end: second.mle[x]}) - substitute(shape, {end: first.mle[x]})
    heights = m * substitute(second._curve, first.mle) + n * substitute(first._curve, second.mle)
    value = (heights + (m * b - n * a) * scale * area / (first._total * second._total)) / (m + n)
    return sp.Piecewise((1, sp.Eq(m * b, n * a)), (value, True))


def _is_logical(belief: ParameterBelief) -> bool:
    return isinstance(belief, ConsonantBelief) and belief.likelihood == 1


def conflict(*sources: Any) -> sp.Expr:
    """The probability that the random sets have nothing in common."""
    if not all(isinstance(source, ParameterBelief) for source in sources):
        raise InvalidInput("the conflict is between beliefs on the same parameters; coarsen them to mix with a Mass")
    points = [x for source in sources if isinstance(source, FiducialBelief) for x in source.parameters]
    if len(set(points)) < len(points):
        return sp.S.One  # two random points never coincide
    try:
        agreement = reduce(combined, sources)._total
    except TotalConflict:
        return sp.S.One
    scale = sp.Mul(*(source._total for source in sources))
    return in_each_case(lambda part: 1 - joined_powers(part, 1 / scale), agreement)
