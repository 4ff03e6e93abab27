"""Lower and upper variance, as min over c of the lower and the upper prevision of (f - c)**2.

The upper one is the largest variance of a mixture of members, and two members are always enough.
"""

from collections.abc import Callable
from itertools import combinations, combinations_with_replacement

import sympy as sp

from symbelief.errors import TooLarge
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.exact.implicit_number import twin_of
from symbelief.imprecise.bound import LOWER, UPPER, Bound, at_least_as_far, extreme, furthest
from symbelief.imprecise.ends import at_corner
from symbelief.imprecise.patch import Patch
from symbelief.imprecise.search import Problem, Search
from symbelief.optimize import supremum
from symbelief.proof.refine import refine

MAX_CORNERS = 100
Moments = tuple[sp.Expr, sp.Expr]  # the previsions of f and of f**2


def lower(problem: Problem, bound: Callable[[int], Bound]) -> sp.Expr:
    if problem.is_event:
        ends = [bound(side).value for side in (LOWER, UPPER)]
        return extreme(furthest([p * (1 - p) for p in ends], LOWER, problem.given), LOWER)
    return _bound_of(problem, lambda first, second: second - first**2, LOWER)


def upper(problem: Problem, bound: Callable[[int], Bound]) -> sp.Expr:
    if problem.is_event:
        least, most = (bound(side).value for side in (LOWER, UPPER))
        return _mixed((least, least), (most, most), problem.given)
    moments = [(patch, (problem.moment(patch, 1), problem.moment(patch, 2))) for patch in problem.patches]
    corners = [
        (at_corner(first, patch, corner, problem.given), at_corner(second, patch, corner, problem.given))
        for patch, (first, second) in moments
        for corner in patch.corners()
    ]
    if any(second == sp.oo for _, second in corners):
        return sp.oo
    if len(corners) > MAX_CORNERS:
        raise TooLarge(f"an upper variance takes a set of at most {MAX_CORNERS} corners; merge some categories")
    pairs = {
        _mixed(a, b, problem.given): (a, b) for a, b in combinations(corners * 2 if len(corners) == 1 else corners, 2)
    }
    best = extreme(furthest(pairs, UPPER, problem.given), UPPER)
    if all(_corners_suffice(patch, *pair, problem) for patch, pair in moments):
        return best
    if best in pairs and not best.free_symbols:
        # Any c gives an upper bound. If that meets the variance of the mixture, both are the answer.
        c = _centre(*pairs[best], best)
        ceiling = _bound_of(problem, lambda first, second: second - 2 * c * first + c**2, UPPER)
        if ceiling == sp.oo or at_least_as_far(best, ceiling, UPPER):
            return ceiling if ceiling == sp.oo else best
    values = [_over_all_mixtures(a, b, problem.given) for a, b in combinations_with_replacement(moments, 2)]
    return extreme(furthest(values, UPPER, problem.given), UPPER)


def _bound_of(problem: Problem, combine: Callable[[sp.Expr, sp.Expr], sp.Expr], side: int) -> sp.Expr:
    def moment(patch: Patch, _: int) -> sp.Expr:
        second = problem.moment(patch, 2)
        if second == sp.oo:
            return second
        # Where both moments diverge, so does the variance.
        return sp.piecewise_fold(combine(problem.moment(patch, 1), second)).xreplace({sp.nan: sp.oo})

    return problem.about(moment).bound(side).value


def _corners_suffice(patch: Patch, first: sp.Expr, second: sp.Expr, problem: Problem) -> bool:
    """Whether second - 2 c first is convex for every c, in the tied coordinates and in each other one."""
    convex, concave = (Search(problem, patch, side).is_convex for side in (UPPER, LOWER))
    groups = [[x] for x in patch.spans if x not in patch.tied] + [patch.tied] * bool(patch.tied)
    return all(convex(second, group) and convex(first, group) and concave(first, group) for group in groups)


def _mixed(a: Moments, b: Moments, given: Conditions) -> sp.Expr:
    """The largest variance of a mixture of two distributions."""
    one, other = compact(a[1] - a[0] ** 2), compact(b[1] - b[0] ** 2)
    gap, lead = compact(a[0] - b[0]) ** 2, compact(one - other)
    if gap == 0:
        return extreme(furthest([one, other], UPPER, given), UPPER)
    inside = compact((one + other) / 2 + gap / 4 + lead**2 / (4 * gap))
    return refine(sp.Piecewise((one, lead >= gap), (other, -lead >= gap), (inside, True)), given)


def _centre(a: Moments, b: Moments, variance: sp.Expr) -> sp.Expr:
    """The mean of the mixture that has this variance, the largest."""
    for first, second in (a, b):
        if at_least_as_far(second - first**2, variance, UPPER):
            return first
    return (a[1] - b[1]) / (2 * (a[0] - b[0]))


def _over_all_mixtures(one: tuple[Patch, Moments], other: tuple[Patch, Moments], given: Conditions) -> sp.Expr:
    weight = sp.Dummy("w", nonnegative=True)
    domain, constraints, mixed = {weight: sp.Interval(0, 1)}, [], sp.zeros(2, 1)
    for share, (patch, moments) in ((weight, one), (1 - weight, other)):
        twins = {x: twin_of(x) for x in patch.spans}
        domain |= {twins[x]: region for x, region in patch.domain(sp.Add(*moments), given, {}).items()}
        constraints += [relation.xreplace(twins) for relation in patch.constraints]
        mixed += share * sp.Matrix(moments).xreplace(twins)
    return supremum(mixed[1] - mixed[0] ** 2, domain, given=[*given, *constraints]).value
