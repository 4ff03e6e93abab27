"""Lower and upper variance, as min over c of the lower and the upper prevision of (f - c)**2.

The upper one is the largest variance of a mixture of members, and two members are always enough.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations, combinations_with_replacement

import sympy as sp

from symbelief.errors import TooLarge
from symbelief.exact.compact import compact, size
from symbelief.exact.conditions import Conditions
from symbelief.exact.numbers import INFINITIES
from symbelief.imprecise.bound import LOWER, UPPER, Bound, at_least_as_far, extreme, furthest
from symbelief.imprecise.ends import at_corner
from symbelief.imprecise.patch import Patch
from symbelief.imprecise.search import Problem, Search
from symbelief.optimize import supremum
from symbelief.optimize.deferred import ImplicitSupremum, deferred
from symbelief.optimize.wording import plainly
from symbelief.proof.cases import negation
from symbelief.proof.refine import refine
from symbelief.proof.signs import has_sign, is_defined

MAX_CORNERS = 100
Moments = tuple[sp.Expr, sp.Expr]  # the previsions of f and of f**2


def lower(problem: Problem, bound: Callable[[int], Bound]) -> sp.Expr:
    if problem.is_event:
        ends = [bound(side).value for side in (LOWER, UPPER)]
        return extreme(furthest(map(_of_event, ends), LOWER, problem.given), LOWER)
    return _bound_of(problem, lambda first, second: second - first**2, LOWER)


def upper(problem: Problem, bound: Callable[[int], Bound]) -> sp.Expr:
    if problem.is_event:
        least, most = (bound(side).value for side in (LOWER, UPPER))
        if sp.Tuple(least, most).has(sp.Piecewise):  # in a condition, SymPy would compare the cases that do not apply
            return sp.Rational(1, 4) - extreme([sp.S.Zero, least - sp.S.Half, sp.S.Half - most], UPPER) ** 2
        cases = [(_of_event(least), 2 * least - 1), (_of_event(most), 1 - 2 * most)]
        return _by_case(cases, sp.Rational(1, 4), problem.given)
    moments = [(patch, (problem.moment(patch, 1), problem.moment(patch, 2))) for patch in problem.patches]
    corners = [
        (at_corner(first, patch, corner, problem.given), at_corner(second, patch, corner, problem.given))
        for patch, (first, second) in moments
        for corner in patch.corners()
    ]
    if any(second == sp.oo for _, second in corners):
        return sp.oo
    if split := next((part for pair in corners for part in pair if isinstance(part, sp.Piecewise)), None):
        case = split.args[0].cond
        yes, no = (upper(replace(problem, given=(*problem.given, fact)), bound) for fact in (case, negation(case)))
        return sp.Piecewise((yes, case), *(no.args if isinstance(no, sp.Piecewise) else [(no, True)]))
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
        # Where the second moment diverges, so does the variance; elsewhere the first one is finite.
        first = _casewise(problem.moment(patch, 1), lambda value: sp.S.Zero if value in INFINITIES else value)
        return sp.piecewise_fold(_casewise(second, lambda value: value if value == sp.oo else combine(first, value)))

    return problem.about(moment).bound(side).value


def _casewise(f: sp.Expr, change: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
    f = sp.piecewise_fold(f)
    return sp.Piecewise(*((change(value), case) for value, case in f.args)) if f.is_Piecewise else change(f)


def _corners_suffice(patch: Patch, first: sp.Expr, second: sp.Expr, problem: Problem) -> bool:
    """Whether second - 2 c first is convex for every c, in the tied coordinates and in each other one.

    If f is monotone, (f - c)**2 has one dip, which serves as well.
    """
    convex, concave = (Search(problem, patch, side).is_convex for side in (UPPER, LOWER))
    dipped = [x for x, shape in problem.shapes.items() if shape.monotone]
    groups = [[x] for x in patch.spans if x not in (*patch.tied, *dipped)] + [patch.tied] * bool(patch.tied)
    return all(convex(second, group) and convex(first, group) and concave(first, group) for group in groups)


def _mixed(a: Moments, b: Moments, given: Conditions) -> sp.Expr:
    """The largest variance of a mixture of two distributions."""
    one, other = compact(a[1] - a[0] ** 2), compact(b[1] - b[0] ** 2)
    step, lead = compact(a[0] - b[0]), compact(one - other)
    if step == 0:
        return extreme(furthest([one, other], UPPER, given), UPPER)
    gap, rate = step**2, compact(lead, step)
    forms = (own + _joined(step - way * rate) ** 2 / 4 for own, way in ((one, 1), (other, -1)))
    inside = min(compact((one + other) / 2 + gap / 4 + rate**2 / 4), *forms, key=size)
    if rate == 0:
        return inside
    if is_defined(rate, given) and (sign := next((k for k in (1, -1) if has_sign(k * step, ">=", given)), None)):
        gap, lead = sign * step, sign * rate
    return _by_case([(one, lead - gap), (other, -lead - gap)], inside, given)


def _of_event(p: sp.Expr) -> sp.Expr:
    return p * _joined(1 - p)


def _joined(value: sp.Expr) -> sp.Expr:
    """A rational function over one denominator, even if that is longer."""
    return sp.factor(value) if value.free_symbols and value.is_rational_function() else value


def _by_case(cases: list[tuple[sp.Expr, sp.Expr]], otherwise: sp.Expr, given: Conditions) -> sp.Expr:
    """The first value whose margin is not negative."""
    tests = [(value, plainly(_joined(margin) >= 0, given)) for value, margin in cases]
    return refine(sp.Piecewise(*tests, (otherwise, True)), given)


def _centre(a: Moments, b: Moments, variance: sp.Expr) -> sp.Expr:
    """The mean of the mixture that has this variance, the largest."""
    for first, second in (a, b):
        if at_least_as_far(second - first**2, variance, UPPER):
            return first
    return (a[1] - b[1]) / (2 * (a[0] - b[0]))


def _over_all_mixtures(one: tuple[Patch, Moments], other: tuple[Patch, Moments], given: Conditions) -> sp.Expr:
    weight = sp.Dummy("w", real=True)
    domain, constraints, mixed = {weight: sp.Interval(0, 1)}, [], sp.zeros(2, 1)
    closure = [weight >= 0, weight <= 1]
    for i, share, (patch, moments) in ((1, weight, one), (2, 1 - weight, other)):
        twins = {x: sp.Dummy(f"{x.name}{i}", real=True) for x in patch.spans}
        domain |= {twins[x]: region for x, region in patch.domain(sp.Add(*moments), given, {}).items()}
        constraints += [relation.xreplace(twins) for relation in patch.constraints]
        closure += patch.closure(twins, given)
        mixed += share * sp.Matrix(moments).xreplace(twins)
    variance = mixed[1] - mixed[0] ** 2
    best = supremum(variance, domain, given=[*given, *constraints]).value
    return deferred(variance, tuple(domain), sp.And(*closure))[0] if best.has(ImplicitSupremum) else best
