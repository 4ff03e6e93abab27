"""Where the bounds lie for a Normal model whose mean and variance are both unknown.

The Student density has no stationary point inside a set of means. Along an edge its slope has the sign of a cubic.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

import sympy as sp

from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.enclosure import compare
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import power
from symbelief.exact.symbols import symbols_in
from symbelief.imprecise.bound import LOWER, UPPER, Bound, Candidate, extreme, furthest
from symbelief.imprecise.formulas import stationary_cubic, student_kernel
from symbelief.imprecise.gambles import kinked_form, linear_form
from symbelief.imprecise.means import MomentBox
from symbelief.imprecise.patch import Patch, coordinate
from symbelief.imprecise.search import Problem
from symbelief.imprecise.shapes import Shape, shape_of
from symbelief.imprecise.student import (
    held,
    moments,
    student_cdf,
    student_constant,
    student_density,
    student_distance,
    student_law,
)
from symbelief.optimize.deferred import deferred
from symbelief.optimize.events import event_set
from symbelief.optimize.polytopes import sides_of
from symbelief.optimize.search import interior_candidates
from symbelief.optimize.spans import Span, spans_of
from symbelief.proof.refine import refine
from symbelief.proof.signs import has_sign

if TYPE_CHECKING:
    from symbelief.imprecise.prior import ImprecisePrior

REASON = "The density has no stationary point inside the set; on an edge its stationary points are roots of a cubic"
# From n and the coefficients of the updated mean and variance along an edge, a polynomial with the slope's sign.
Slope = Callable[[sp.Expr, list[sp.Expr], list[sp.Expr]], Sequence[sp.Expr]]
Face = tuple[Substitution, dict[sp.Symbol, Span]]  # the coordinates of a patch in terms of others, and their ranges


def bounds(prior: ImprecisePrior, problem: Problem, x: sp.Expr) -> tuple[Bound, Bound]:
    """The bounds on the predictive density at x."""
    if isinstance(prior.strength, sp.Interval):

        def density(patch: Patch, _: int) -> sp.Expr:
            n, (location, variance) = patch.strength + prior.sample.size, moments(prior, patch)
            return student_constant(n) * student_kernel(n, compact(location - x), compact(variance), power)

        def slope(n: sp.Expr, location: list[sp.Expr], variance: list[sp.Expr]) -> Sequence[sp.Expr]:
            return stationary_cubic(n, (location[0] - x, location[1]), variance)

        problem = _located(prior, replace(problem, formula=density), slope, Shape.PEAKED)
        return problem.bound(LOWER), problem.bound(UPPER)
    found = [pair for patch in problem.patches for pair in _candidates(prior, problem, patch, x)]
    lower, upper = (
        Bound(side, problem.gamble, tuple(each for only, each in found if only != -side), REASON, (), problem.given)
        for side in (LOWER, UPPER)
    )
    return lower, upper


def narrowed(prior: ImprecisePrior, problem: Problem, centred: sp.Symbol) -> Problem:
    """Add where the bounds lie, for some gambles. ``centred`` is the mean or the observation.

    A gamble in it with one peak or dip has no stationary point in location and scale together, and one in the spread
    depends on the updated variance alone. The probability of a tail is monotone in (threshold - location) /
    sqrt(variance), and a monotone gamble in the spread is so in the variance.
    """
    f, (_, spread) = problem.gamble, prior.model.parameters
    unknowns = f.free_symbols & {prior.model.variable, *prior.model.parameters}
    if unknowns == {spread}:
        shape = shape_of(f, spread, (*problem.given, spread > 0))
        if shape.monotone:
            return _located(prior, problem, partial(_tail_slope, None), Shape.ONE_WAY)
        return _on_rim(prior, problem, shape) if problem.is_event else _on_edges(problem)
    if unknowns != {centred} or (not problem.is_event and f.is_polynomial(centred)):
        return problem
    form = linear_form(f.lhs - f.rhs, [centred]) if f.is_Relational else None
    if form and centred in form[1] and has_sign(form[1][centred], "!=", problem.given):
        problem = _smooth(prior, problem, centred) if isinstance(prior.strength, sp.Interval) else problem
        return _located(prior, problem, partial(_tail_slope, -form[0] / form[1][centred]), Shape.ONE_WAY)
    if not problem.is_event and (kinked := _kinked(prior, problem, centred)):
        return kinked
    if not (shape := shape_of(f, centred, problem.besides(centred))):
        return problem
    # The probability of an interval rises and then falls with the scale.
    smooth = _smooth(prior, problem, centred) if problem.is_event else None
    return _on_rim(prior, smooth, shape & Shape.ONE_WAY) if smooth else _on_edges(problem)


def _tail_slope(
    threshold: sp.Expr | None, _: sp.Expr, location: list[sp.Expr], variance: list[sp.Expr]
) -> Sequence[sp.Expr]:
    """The `Slope` of (location - threshold) / sqrt(variance), or without a threshold of 1 / sqrt(variance)."""
    (v0, v1, v2), (e0, e1) = variance, (1, 0) if threshold is None else (location[0] - threshold, location[1])
    return 2 * e1 * v0 - e0 * v1, e1 * v1 - 2 * e0 * v2


def _kinked(prior: ImprecisePrior, problem: Problem, centred: sp.Symbol) -> Problem | None:
    """The problem for the larger or the smaller of two linear gambles, whose prevision is monotone in the scale."""
    if not (form := kinked_form(problem.gamble, [centred])):
        return None
    line, weight, inner = form
    rate = inner.diff(centred)
    if not (rate.is_comparable and rate != 0 and weight.is_comparable):
        return None
    kink = -inner.xreplace({centred: 0}) / rate

    def moment(patch: Patch, order: int) -> sp.Expr:
        if order > 1:
            return problem.formula(patch, order)
        n, location, spread = student_law(prior, patch, centred)
        distance = student_distance(n, location, spread, kink)
        return line.xreplace({centred: location}) + weight * abs(rate) * distance

    return _on_rim(prior, replace(problem, formula=moment), Shape.RISING if weight > 0 else Shape.FALLING)


def _on_rim(prior: ImprecisePrior, problem: Problem, widening: Shape) -> Problem:
    """The problem, if its bounds are known to lie on the edges of the means."""
    model = prior.model
    is_numeric = symbols_in(prior, problem.gamble.free_symbols - {model.variable}) <= set(model.parameters)
    if is_numeric and all(patch.is_closed(problem.given) for patch in problem.patches):
        return _located(prior, problem, None, widening)
    return _on_edges(problem)


def _located(prior: ImprecisePrior, problem: Problem, slope: Slope | None, widening: Shape) -> Problem:
    """Add the places of a prevision whose bounds lie on the edges of the means. Without a slope they are searched.

    ``widening`` is its shape as the updated variance grows and the location stays; RISING says that it is convex in
    location and scale too, and FALLING that it is concave.
    """
    t = coordinate("t", False)

    def edges(means: Patch, side: int) -> Iterable[tuple[Substitution, Span]]:
        # Along the top of a MomentBox the scale is convex in the location.
        return () if widening.ends(side) == (1,) and isinstance(prior._means, MomentBox) else _edges(means, t)

    def search(faces: list[Face], f: sp.Expr, side: int, rim: list[Substitution]) -> list[Substitution]:
        return _inside(faces, f, side, rim, is_positive=not isinstance(problem.gamble, sp.Expr))

    def at_one_strength(patch: Patch, f: sp.Expr, side: int) -> list[Substitution] | None:
        points, n = list(patch.corners()), patch.strength + prior.sample.size
        if slope is None:
            return points + search([(edge, {t: span}) for edge, span in edges(patch, side)], f, side, points)
        location, variance = moments(prior, patch)
        for edge, span in _edges(patch, t):
            along = _low_coefficients(location.xreplace(edge), t, 2), _low_coefficients(variance.xreplace(edge), t, 3)
            if (roots := _stationary(slope(n, *along), span, problem.given)) is None:
                return None
            points += [{x: value.xreplace({t: root}) for x, value in edge.items()} for root in roots]
        return points

    def places(patch: Patch, f: sp.Expr, side: int) -> list[Substitution] | None:
        if not patch.is_closed(problem.given):
            return None
        n, means = patch.strength, patch.means
        w = next((x for x in means.spans if x not in patch.tied and not patch.mean[0].has(x)), None)
        if w is not None and (ways := widening.ends(side)):
            points = []
            for fixed in ({w: patch.spans[w][way > 0]} for way in ways):
                if (found := places(patch.fixing(fixed), held(f, fixed), side)) is None:
                    return None
                points += [point | fixed for point in found]
            return points
        if n not in patch.spans:
            return at_one_strength(patch, f, side)
        if not (f.free_symbols <= set(patch.spans) and all(span.is_numeric for span in patch.spans.values())):
            return None
        ends = {end: at_one_strength(patch.fixing({n: end}), held(f, {n: end}), side) for end in patch.spans[n][:2]}
        if None in ends.values():
            return None
        points = [point | {n: end} for end, found in ends.items() for point in found or ()]
        strengths = {n: patch.spans[n]}
        faces = [(corner | {n: n}, strengths) for corner in means.corners()]
        faces += [(edge | {n: n}, {t: span, **strengths}) for edge, span in edges(means, side)]
        return points + search(faces, f, side, points)

    return replace(problem, places=places)


def _inside(faces: list[Face], f: sp.Expr, side: int, rim: list[Substitution], is_positive: bool) -> list[Substitution]:
    """The stationary points of a function inside some faces, that can beat the points of their rim."""

    def height(value: sp.Expr) -> sp.Expr:  # a product stays one, since it is searched through its logarithm
        return value**side if is_positive and f.is_Mul else side * value

    seen, points = [height(_as_written(f, point)) for point in rim], []
    for face, hull in faces:
        # SymPy would try to tell the sign of every term in a positive symbol.
        plain = {x: coordinate(x.name, False) for x in hull}
        face = {x: value.xreplace(plain) for x, value in face.items()}
        hull, part = {plain[x]: span for x, span in hull.items()}, held(f, face)
        if not part.free_symbols >= hull.keys():  # then its values recur on the rim
            continue
        sides = sides_of([relation for x, span in hull.items() for relation in span.relations(x)])
        for found in interior_candidates(height(part), hull, sides or [], seen):
            points.append({x: value.xreplace(dict(found.point)) for x, value in face.items()})
            seen = [*seen, found.value]
    return points


def _smooth(prior: ImprecisePrior, problem: Problem, centred: sp.Symbol) -> Problem:
    """Write the probability of an event so that it has no kink where the location passes one of its ends."""
    region = event_set(problem.gamble, centred, sp.Reals, problem.besides(centred))
    if region is sp.EmptySet or isinstance(region, sp.Piecewise):
        return problem
    spans = spans_of(region)

    def probability(patch: Patch, _: int) -> sp.Expr:
        law = student_law(prior, patch, centred)
        return sp.Add(*(way * student_cdf(*law, span[way > 0]) for span in spans for way in (1, -1)))

    return replace(problem, formula=probability)


def _on_edges(problem: Problem) -> Problem:
    """The problem on the edges of the set of means, for every strength. It must be known that the bounds lie there."""
    patches, t = [], coordinate("t", False)
    for patch in problem.patches:
        means, strengths = patch.means, {x: span for x, span in patch.spans.items() if x == patch.strength}
        if len(means.spans) < 2 or not all(means.holds(c, problem.given) is True for c in means.corners()):
            patches.append(patch)
            continue
        for edge, span in _edges(means, t):
            patches.append(Patch(tuple(y.xreplace(edge) for y in patch.mean), {t: span, **strengths}, patch.strength))
    return replace(problem, edges=patches)


def _candidates(prior: ImprecisePrior, problem: Problem, patch: Patch, x: sp.Expr) -> Iterator[tuple[int, Candidate]]:
    """The corners of a patch and the stationary points on its edges, each with the side it serves, or 0 for both."""
    n, t, (location, variance) = prior.strength, coordinate("t", False), moments(prior, patch)
    distance, constant = location - x, student_constant(n)

    def density(e: sp.Expr, v: sp.Expr) -> sp.Expr:
        if v == 0:
            return sp.Piecewise((sp.oo, sp.Eq(e, 0)), (0, True))
        if n.is_Rational and e.is_Rational and v.is_Rational:
            return student_density(n, e, v)
        value = constant * student_kernel(n, e, v, power)
        if v.is_number or has_sign(v, ">", problem.given):
            return value if v.is_number else refine(_with_abs(value), problem.given)
        return sp.Piecewise((value, v > 0), (density(e, sp.S.Zero), True))

    for corner in patch.corners():
        far = any(value in INFINITIES for value in corner.values())
        value = sp.S.Zero if far else density(distance.xreplace(corner), variance.xreplace(corner))
        yield 0, problem.candidate(patch, value, corner)
    for edge, span in _edges(patch, t):
        e, v = _low_coefficients(distance.xreplace(edge), t, 2), _low_coefficients(variance.xreplace(edge), t, 3)
        # Where the variance vanishes all along, the density is 0 but for a pole.
        roots = _stationary(stationary_cubic(n, e, v) if any(v) else e, span, problem.given)
        for root in roots or ():
            point = {symbol: value.xreplace({t: root}) for symbol, value in edge.items()}
            if any(v) and root.has(sp.CRootOf):
                value = _as_written(student_density(n, e[0] + e[1] * t, v[0] + v[1] * t + v[2] * t**2), {t: root})
            else:
                value = density(e[0] + e[1] * root, v[0] + v[1] * root + v[2] * root**2)
            yield 0, problem.candidate(patch, value, point, "closed form" if root.is_Rational else "algebraic")
        for side in (LOWER, UPPER) if roots is None else ():
            along = student_kernel(n, distance, variance, power).xreplace(edge)
            best, (place,) = deferred(side * along, (t,), sp.And(*span.interior().relations(t)))
            point = {symbol: value.xreplace({t: place}) for symbol, value in edge.items()}
            yield side, problem.candidate(patch, side * constant * best, point, "certified")


def _as_written(f: sp.Expr, point: Substitution) -> sp.Expr:
    """f at a point, as it is written. SymPy would refine an algebraic number slowly for each power, to no avail."""
    if f in point or not f.has(*point):
        return point.get(f, f)
    return f.func(*(_as_written(part, point) for part in f.args), evaluate=False)


def _with_abs(value: sp.Expr) -> sp.Expr:
    """SymPy leaves sqrt(a**2) alone, as it does not know that a is real."""
    return value.replace(
        lambda part: part.is_Pow and part.base.is_Pow and part.base.exp == 2,
        lambda part: sp.Abs(part.base.base) ** (2 * part.exp),
    )


def _edges(patch: Patch, t: sp.Symbol) -> Iterator[tuple[Substitution, Span]]:
    """Lines that cover the finite boundary, each as coordinates in terms of t."""
    for start, end in combinations(patch.vertices, 2):
        yield {x: start[x] + t * (end[x] - start[x]) for x in start}, Span(sp.S.Zero, sp.S.One)
    for x in patch.spans if not patch.tied else ():
        others = [{y: end} for y, span in patch.spans.items() if y != x for end in span[:2] if end not in INFINITIES]
        for fixed in others if len(patch.spans) > 1 else [{}]:
            yield {x: t, **fixed}, patch.spans[x]


def _low_coefficients(polynomial: sp.Expr, t: sp.Symbol, count: int) -> list[sp.Expr]:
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
