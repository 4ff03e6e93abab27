"""Exact bounds on the predictive density of a Normal model whose mean and variance are both unknown.

The Student density has no stationary point inside a set of means. Along an edge its slope has the sign of a cubic.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import sympy as sp

from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.enclosure import compare
from symbelief.exact.special import big_gamma, power
from symbelief.imprecise.bound import LOWER, UPPER, Bound, Candidate, extreme, furthest
from symbelief.imprecise.formulas import stationary_cubic, student_kernel, updated_mean
from symbelief.imprecise.patch import Patch, Vector, coordinate
from symbelief.imprecise.search import Problem
from symbelief.optimize.deferred import deferred
from symbelief.optimize.facts import INFINITIES
from symbelief.optimize.spans import Span
from symbelief.proof.signs import has_sign

REASON = "The density has no stationary point inside the set; on an edge its stationary points are roots of a cubic"


def student_constant(n: sp.Expr) -> sp.Expr:
    """The factor that turns `student_kernel` into the predictive density."""
    return big_gamma((n + 4) / 2) / big_gamma((n + 3) / 2) / sp.sqrt(sp.pi * (n + 1))


def bounds(problem: Problem, size: sp.Expr, total: Vector, x: sp.Expr) -> tuple[Bound, Bound]:
    """The bounds on the density at x, for a fixed strength."""
    found = [pair for patch in problem.patches for pair in _candidates(problem, patch, size, total, x)]
    lower, upper = (
        Bound(side, problem.gamble, tuple(each for only, each in found if only != -side), REASON, (), problem.given)
        for side in (LOWER, UPPER)
    )
    return lower, upper


def on_edges(problem: Problem) -> Problem:
    """The problem for a range of strengths. For each strength the bounds still lie on the edges."""
    patches = []
    for patch in problem.patches:
        means = replace(patch, spans={x: span for x, span in patch.spans.items() if x != patch.strength})
        strengths = {patch.strength: patch.spans[patch.strength]}
        bounded = not any(end in INFINITIES for span in means.spans.values() for end in span[:2])
        if (
            len(means.spans) < 2
            or not bounded
            or not all(means.holds(c, problem.given) is True for c in means.corners())
        ):
            patches.append(patch)
            continue
        t = coordinate("t", False)
        for edge, span in _edges(means, t):
            mean = tuple(y.xreplace(edge) for y in patch.mean)
            patches.append(Patch(mean, {t: span, **strengths}, patch.strength))
    return replace(problem, patches=patches)


def _candidates(
    problem: Problem, patch: Patch, size: sp.Expr, total: Vector, x: sp.Expr
) -> Iterator[tuple[int, Candidate]]:
    """The corners of a patch and the stationary points on its edges, each with the side it serves, or 0 for both."""
    n, t = patch.strength + size, coordinate("t", False)
    location, square = (updated_mean(patch.strength, y, size, part) for y, part in zip(patch.mean, total, strict=True))
    distance, variance, constant = location - x, sp.expand(square - location**2), student_constant(n)

    def density(e: sp.Expr, v: sp.Expr) -> sp.Expr:
        pole = (
            sp.Piecewise((sp.oo, sp.Eq(e, 0)), (0, True))
            if not v.has(sp.CRootOf) and v.is_positive is not True
            else None
        )
        if pole is None or has_sign(v, ">", problem.given):
            return constant * student_kernel(n, e, v, power)
        return pole if v == 0 else sp.Piecewise((constant * student_kernel(n, e, v, power), v > 0), (pole, True))

    for corner in patch.corners():
        far = any(value in INFINITIES for value in corner.values())
        value = sp.S.Zero if far else density(distance.xreplace(corner), variance.xreplace(corner))
        yield 0, problem.candidate(patch, value, corner)
    for edge, span in _edges(patch, t):
        e, v = _coefficients(distance.xreplace(edge), t, 2), _coefficients(variance.xreplace(edge), t, 3)
        # Where the variance vanishes all along, the density is 0 but for a pole.
        roots = _stationary(stationary_cubic(n, e, v) if any(v) else e, span, problem.given)
        for root in roots or ():
            point = {symbol: value.xreplace({t: root}) for symbol, value in edge.items()}
            value = density(e[0] + e[1] * root, v[0] + v[1] * root + v[2] * root**2)
            yield 0, problem.candidate(patch, value, point, "closed form" if root.is_Rational else "algebraic")
        for side in (LOWER, UPPER) if roots is None else ():
            along = student_kernel(n, distance, variance, power).xreplace(edge)
            best, (place,) = deferred(side * along, (t,), sp.And(*span.interior().relations(t)))
            point = {symbol: value.xreplace({t: place}) for symbol, value in edge.items()}
            yield side, problem.candidate(patch, side * constant * best, point, "certified")


def _edges(patch: Patch, t: sp.Symbol) -> Iterator[tuple[Substitution, Span]]:
    """Lines that cover the finite boundary, each as coordinates in terms of t."""
    for start, end in combinations(patch.vertices, 2):
        yield {x: start[x] + t * (end[x] - start[x]) for x in start}, Span(sp.S.Zero, sp.S.One)
    for x in patch.spans if not patch.tied else ():
        others = [{y: end} for y, span in patch.spans.items() if y != x for end in span[:2] if end not in INFINITIES]
        for fixed in others if len(patch.spans) > 1 else [{}]:
            yield {x: t, **fixed}, patch.spans[x]


def _coefficients(polynomial: sp.Expr, t: sp.Symbol, count: int) -> list[sp.Expr]:
    expanded = sp.expand(polynomial)
    return [expanded.coeff(t, degree) for degree in range(count)]


def _stationary(polynomial: Sequence[sp.Expr], span: Span, given: Conditions) -> list[sp.Expr] | None:
    """Points of the span among which are all the roots in it; None if they have no form in the symbols."""
    c0, *higher = coefficients = [sp.expand(c) for c in polynomial]
    if not any(higher):
        return []
    if span.is_numeric and all(c.is_Rational for c in coefficients):
        roots = dict.fromkeys(sp.Poly(coefficients[::-1], sp.Symbol("t")).real_roots())
        return [root for root in roots if compare(root, span.lo) == 1 == compare(span.hi, root)]
    if any(higher[1:]) or not has_sign(higher[0], "!=", given):
        return None
    above = extreme(furthest([compact(-c0, higher[0]), span.lo], UPPER, given), UPPER)
    return [extreme(furthest([above, span.hi], LOWER, given), LOWER)]
