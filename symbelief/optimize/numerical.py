"""The last rung: a seeded search from many starts, polished by Newton's method. It proves nothing."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise, permutations, product, takewhile
from typing import Any

import sympy as sp
from flint import arb
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_rational
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import is_undefined
from symbelief.exact.powers import substitute
from symbelief.exact.special import GammaCDF
from symbelief.optimize.candidates import Candidate
from symbelief.optimize.facts import Facts
from symbelief.optimize.inverse import decimal_bracket
from symbelief.optimize.limits import limit
from symbelief.optimize.newton import Estimate, EstimatedPoint, gradient_of
from symbelief.optimize.polytopes import Side, Variables
from symbelief.optimize.search import log_form
from symbelief.optimize.spans import Span
from symbelief.optimize.survey import crests, landmarks, spread, survey
from symbelief.proof.smt import ask_z3

SAMPLES, STARTS = 600, 8
COSTLY_SAMPLES = 20  # where each value is itself a root or an integral; the best one is the only start
BARRIERS = (1e-3, 1e-5, 1e-7, 1e-10)
ACTIVE = 1e-5  # a constraint with less slack than this is taken to bind
BITS = 100
MARKS = 40  # of the landmarks of one variable among several
SCALES = [4.0**k for k in range(-20, 21)]

Vector = Any


def best_found(f: sp.Expr, hull: dict[sp.Symbol, Span], sides: list[Side], limits: list[Candidate]) -> list[Candidate]:
    """The highest point that the search finds, beside the ``limits`` known at poles and at infinity."""
    variables = tuple(hull)
    logs = log_form(f, variables, sides)
    landscape = _Landscape(f if logs is None else logs, variables, sides)
    starts = landscape.starts(list(hull.values()))
    if not landscape.costly:
        starts += landscape.marked_starts(starts[0], list(hull.values()))
    # The barrier can push a climb off a narrow peak. Then nothing settles as high as its start.
    top = max([*map(landscape.climb, starts), *starts], key=landscape.height)
    found = list(limits)
    if point := landscape.polished(top):
        attained = not any(side.strict for side in landscape.binding(top))
        found.append(Candidate(substitute(f, point), tuple(point.items()), sp.S(attained), "best point found"))
    with precision(BITS):
        highest = max([top, *_far_from(top, list(hull.values()))], key=landscape.height)
        reached = compile_balls(f, variables, estimate=True)(*map(arb, highest))
        values = {each: compile_balls(each.value, estimate=True)() for each in found}
        found = [each for each in found if not values[each].is_nan()]  # polishing can end on a pole
        if not any(values[each].mid() >= (reached - abs(reached) * 1e-9 - 1e-30).mid() for each in found):
            raise Undecided("a numerical search did not settle on a highest point; try a smaller, closed domain")
    return [Candidate(Estimate(each.value), each.point, each.attained, each.kind) for each in found]


def spike(f: sp.Expr, hull: dict[sp.Symbol, Span], events: tuple[Boolean, ...]) -> list[Candidate] | None:
    """An infinite limit at an end of one variable's range while another stands on a landmark, as in a mixture."""
    inner = {x: span.sample() for x, span in hull.items()}
    for x, y in permutations(hull, 2):
        marks = [mark for mark in landmarks(f, x) if hull[x].lo < mark < hull[x].hi]
        for mark, (end, side) in product(spread(marks, 3), ((hull[y].lo, 1), (hull[y].hi, -1))):
            point = {z: at for z, at in (inner | {x: mark}).items() if z != y}
            free = all(substitute(each, point) is sp.true for each in events if each.free_symbols != {y})
            if free and end.is_finite and is_undefined(substitute(curve := substitute(f, point), {y: end})):
                with suppress(Undecided, InvalidInput):
                    if limit(curve, y, end, side, Facts()) == sp.oo:
                        return [Candidate(sp.oo, tuple((z, point.get(z, end)) for z in hull), sp.false, "limit")]
    return None


def _far_from(point: Vector, hull: list[Span]) -> Iterator[Vector]:
    """Points far out along each infinite axis. If one is higher, the function keeps growing or swinging."""
    for axis, span in enumerate(hull):
        for way in (way for way, end in ((-1, span.lo), (1, span.hi)) if end.is_infinite):
            for step in range(8, 60):
                far = point.copy()
                far[axis] += way * 1.7**step
                yield far


def _on_floats(expr: sp.Expr, variables: Variables) -> Callable[[Vector], float]:
    function, cancels = compile_balls(expr, variables, estimate=True), expr.has(sp.erf, sp.erfc, GammaCDF)

    def evaluate(point: Vector) -> float:
        for bits in (64, 256, 2048):  # far in a tail, a difference of probabilities cancels
            with precision(bits):
                value = function(*map(arb, point))
            if value.rel_accuracy_bits() > 30 or not cancels:
                break
        return float(value)

    return evaluate


class _Landscape:
    def __init__(self, f: sp.Expr, variables: Variables, sides: list[Side]) -> None:
        self.f, self.variables, self.sides = f, variables, sides
        self.value = _on_floats(f, variables)
        self.slacks = [_on_floats(side.slack, variables) for side in sides]
        self.slopes = [_on_floats(f.diff(x), variables) for x in variables]
        barrier = sp.Add(*(sp.log(side.slack) for side in sides))
        self.barrier = _on_floats(barrier, variables)
        self.pushes = [_on_floats(barrier.diff(x), variables) for x in variables]
        self.scale = 1.0
        self.costly = any(part.free_symbols for part in f.atoms(ImplicitNumber))

    def height(self, point: Vector, weight: float = 0) -> float:
        barrier = self.barrier(point)  # NaN outside the domain
        value = self.value(point) / self.scale + weight * barrier if math.isfinite(barrier) else math.nan
        return value if math.isfinite(value) else -math.inf

    def starts(self, hull: list[Span]) -> list[Vector]:
        """The best of many points. One that falls outside the domain is pulled towards the last one inside."""
        import numpy as np

        generator = random.Random(0)
        inner = ask_z3([sp.Gt(side.slack, 0, evaluate=False) for side in self.sides], 1).point or {}
        anchor = np.array([float(inner.get(x, span.sample())) for x, span in zip(self.variables, hull, strict=True)])
        ends, points = [(float(span.lo), float(span.hi)) for span in hull], []
        for _ in range(COSTLY_SAMPLES if self.costly else SAMPLES):
            point = np.array([_drawn(lo, hi, generator) for lo, hi in ends])
            for _ in range(30):
                if (height := self.height(point)) > -math.inf:
                    points.append((height, point))
                    anchor = (anchor + point) / 2 if self.height((anchor + point) / 2) > -math.inf else anchor
                    break
                point = (point + anchor) / 2
        if not points:
            raise Undecided("found no point of the domain at which the function is real")
        points.sort(key=lambda pair: -pair[0])
        self.scale = (points[0][0] - points[len(points) // 4][0]) or 1.0
        return [point for _, point in points[: 1 if self.costly else STARTS]]

    def marked_starts(self, best: Vector, hull: list[Span]) -> list[Vector]:
        """Starts on peaks too narrow or too far to be hit by chance: on the landmarks, and at every scale."""
        marks = [[float(mark) for mark in landmarks(self.f, x)] for x in self.variables]
        scales = [_scales(float(span.lo), float(span.hi)) for span in hull]

        def at(*moves: tuple[int, float]) -> Vector:
            point = best.copy()
            for axis, value in moves:
                point[axis] = value
            return point

        if len(hull) == 1:
            row = [u for u in (*marks[0], *scales[0], best[0]) if self.height([u]) > -math.inf or u in marks[0]]
            ground = survey(lambda u: self.height([u]), row)
            return [at((0, u)) for u in crests(ground)[:STARTS] if ground[u] > -math.inf]
        found: list[Vector] = []
        for axis, other in permutations(range(len(hull)), 2):
            places = spread([u for u in marks[axis] if hull[axis].lo < u < hull[axis].hi], MARKS)
            places = sorted({*places, *((a + b) / 2 for a, b in pairwise(places))})
            if not places and hull[axis].lo.is_finite and hull[axis].hi is sp.oo:  # a scale or a shape
                places = scales[axis][::2]
            rungs = sorted({best[other], *scales[other][::2]})
            grid = {u: {w: self.height(at((axis, u), (other, w))) for w in rungs} for u in places}
            tops = {u: crests(column) for u, column in grid.items()}
            chosen = [(u, tops[u][0]) for u in crests({u: grid[u][tops[u][0]] for u in places})[:3]]
            lesser = [(u, w) for u in places for w in tops[u][1:]]  # these may gain more from a climb
            chosen += sorted(lesser, key=lambda pair: -grid[pair[0]][pair[1]])[:2]
            found += (at((axis, u), (other, w)) for u, w in chosen if grid[u][w] > -math.inf)
        return sorted(found, key=lambda top: -self.height(top))[: 2 * STARTS]

    def climb(self, point: Vector) -> Vector:
        """Quasi-Newton ascent, with a barrier at the boundary that fades away."""
        import numpy as np

        with np.errstate(all="ignore"):
            for weight in BARRIERS:
                stiffness = np.array([1 + weight * push(point) ** 2 for push in self.pushes])  # beside a boundary
                metric, slope = np.diag(1 / stiffness), self.ascent(point, weight)
                for _ in range(40 + 10 * len(point)):
                    if (step := self.step(point, metric @ slope, weight)) is None:
                        break
                    point = point + step
                    change = slope - (slope := self.ascent(point, weight))
                    if (curvature := step @ change) > 0:
                        shear = np.eye(len(point)) - np.outer(step, change) / curvature
                        metric = shear @ metric @ shear.T + np.outer(step, step) / curvature
        return point

    def ascent(self, point: Vector, weight: float) -> Vector:
        parts = zip(self.slopes, self.pushes, strict=True)
        return 0 * point + [slope(point) / self.scale + weight * push(point) for slope, push in parts]

    def step(self, point: Vector, direction: Vector, weight: float) -> Vector | None:
        start = self.height(point, weight)
        steps = takewhile(lambda step: (abs(step) > 1e-11 * abs(point)).any(), (direction * 0.3**k for k in range(25)))
        return next((step for step in steps if self.height(point + step, weight) > start), None)

    def binding(self, point: Vector) -> list[Side]:
        tight = [side for side, slack in zip(self.sides, self.slacks, strict=True) if slack(point) < ACTIVE]
        return tight[: len(point)]

    def polished(self, top: Vector) -> dict[sp.Symbol, sp.Expr] | None:
        """The stationary point of the Lagrangian next to the top, as numbers that can be refined to any precision."""
        binding = self.binding(top)
        weights = tuple(sp.Symbol(f"multiplier_{i}") for i in range(len(binding)))
        lagrangian = self.f + sp.Add(*(w * side.slack for w, side in zip(weights, binding, strict=True)))
        unknowns = self.variables + weights
        with precision(2 * BITS):
            start = [*map(arb, top), *[arb(0)] * len(weights)]
            point = gradient_of(lagrangian, unknowns, True).newton(start, 3 * BITS, damped=True)
            if point is None or any(abs(x - at) > 1e-2 * (1 + abs(at)) for x, at in zip(point, top, strict=False)):
                return None
            if any(slack([float(x) for x in point[: len(top)]]) < -1e-14 for slack in self.slacks):
                return None
            middles = [to_rational(ball.mid()) for ball in point]
        limits = [sp.Tuple(x, *decimal_bracket(at, at, 25)) for x, at in zip(unknowns, middles, strict=True)]
        return {x: EstimatedPoint(lagrangian, *limits, sp.Integer(i)) for i, x in enumerate(self.variables)}


def _scales(lo: float, hi: float) -> list[float]:
    """Points inside a range, at distances of every size from its ends, or else from 0."""
    origins = [(end, way) for end, way in ((lo, 1), (hi, -1)) if math.isfinite(end)] or [(0.0, 1), (0.0, -1)]
    points = (end + way * scale for end, way in origins for scale in SCALES if scale > 1e-9 * abs(end))
    return [u for u in points if lo < u < hi]


def _drawn(lo: float, hi: float, generator: random.Random) -> float:
    if math.isfinite(hi - lo):
        return generator.uniform(lo, hi)
    distance = math.exp(generator.gauss(0, 2.5))
    return lo + distance if lo > -math.inf else hi - distance if hi < math.inf else distance * generator.choice((-1, 1))
