"""Comparing gambles prior by prior."""

from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import sympy as sp
from sympy.logic.boolalg import BooleanFalse

from symbelief.errors import Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import to_ball
from symbelief.exact.budget import budget
from symbelief.exact.compact import compact
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import substitute
from symbelief.imprecise.bound import UPPER, at_least_as_far
from symbelief.imprecise.ends import at_corner, is_implicit
from symbelief.imprecise.future import NextObservation
from symbelief.imprecise.patch import Patch
from symbelief.imprecise.prior import ImprecisePrior
from symbelief.imprecise.search import Problem
from symbelief.optimize.ranges import BITS, around, compile_ranges, range_of

Priors = ImprecisePrior | NextObservation
Lead: TypeAlias = sp.Expr | BooleanFalse | None
MAX_BOXES = 4_000


def greatest_lead(priors: Priors, f: Any, rivals: Iterable[Any]) -> sp.Expr:
    """The most by which one member of the set expects more of a gamble than of the best of its rivals."""
    with budget():
        own, *others = _problems(priors, f, *rivals)

        def lead(patch: Patch, order: int) -> sp.Expr:
            value = own.formula(patch, order)
            return sp.Min(*(compact(value - other.formula(patch, order)) for other in others), evaluate=False)

        return own.about(lead).bound(UPPER).value


def some_lead(priors: Priors, f: Any, rivals: Iterable[Any]) -> Lead:
    """A lead that one member gives and that is not negative, or false if `greatest_lead` is negative.

    This is far sooner found. None if the previsions are rational or hold symbols, or if the lead is too close to 0.
    """
    with budget():
        problems = _problems(priors, f, *rivals)
        for patch in problems[0].patches:
            if not all(end.is_Rational for span in patch.spans.values() for end in span[:2]):
                return None
            own, *others = formulas = sp.Tuple(*(problem.moment(patch, 1) for problem in problems))
            if is_implicit(formulas) or formulas.has(sp.Piecewise, *INFINITIES):
                return None
            if formulas.free_symbols - set(patch.spans) or all(each.is_rational_function() for each in formulas):
                return None
            if (lead := _bisected([own - other for other in others], patch)) is not sp.false:
                return lead
        return sp.false


def _problems(priors: Priors, *gambles: Any) -> list[Problem]:
    return [priors._problem(f, priors.conditions) for f in gambles]


def _bisected(gains: Sequence[sp.Expr], patch: Patch) -> Lead:
    """Halve the patch until a point has no negative gain, or each box has one."""
    slacks = [relation.gts - relation.lts for relation in patch.constraints]
    over = compile_ranges(sp.Tuple(*gains, *slacks), *patch.spans)
    boxes = deque([[span[:2] for span in patch.spans.values()]])
    corners, collapsed = sp.sift(patch.corners(), lambda corner: patch.is_regular(corner, ()) is True, binary=True)
    for corner in collapsed:
        with suppress(Undecided):
            limits = {at_corner(gain, patch, corner, ()) for gain in gains}
            if all(at_least_as_far(limit, sp.S.Zero, UPPER) for limit in limits):
                return sp.Min(*limits, evaluate=False)
    for _ in range(MAX_BOXES):
        box = boxes.popleft()
        centre = [(lo + hi) / 2 for lo, hi in box]
        point = corners.pop() if corners else dict(zip(patch.spans, centre, strict=True))
        with precision(BITS):
            is_won = all(value.lo >= 0 for value in over(*(around(to_ball(point[x])) for x in patch.spans)))
            is_lost = any(value.hi < 0 for value in over(*(range_of(*side) for side in box)))
        if is_won and patch.is_regular(point, ()) is True:
            return sp.Min(*{substitute(gain, point) for gain in gains}, evaluate=False)
        if not is_lost:
            if not box:
                break
            shares = [(hi - lo) / (span.hi - span.lo) for (lo, hi), span in zip(box, patch.spans.values(), strict=True)]
            i = shares.index(max(shares))
            boxes += ([*box[:i], half, *box[i + 1 :]] for half in ((box[i][0], centre[i]), (centre[i], box[i][1])))
        if not boxes:
            return sp.false
    return None
