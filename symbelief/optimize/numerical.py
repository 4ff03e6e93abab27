"""The last rung: a seeded search from many starts, polished by Newton's method. It proves nothing."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Any

import sympy as sp
from flint import arb

from symbelief.errors import Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_rational
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.powers import substitute
from symbelief.optimize.candidates import Candidate
from symbelief.optimize.inverse import decimal_bracket
from symbelief.optimize.newton import Estimate, EstimatedPoint, gradient_of
from symbelief.optimize.polytopes import Side, Variables
from symbelief.optimize.search import log_form
from symbelief.optimize.spans import Span
from symbelief.proof.smt import ask_z3

SAMPLES, STARTS = 600, 8
COSTLY_SAMPLES = 20  # where each value is itself a root or an integral; the best one is the only start
BARRIERS = (1e-3, 1e-5, 1e-7, 1e-10)
ACTIVE = 1e-5  # a constraint with less slack than this is taken to bind
BITS = 100

Vector = Any


def best_found(f: sp.Expr, hull: dict[sp.Symbol, Span], sides: list[Side], limits: list[Candidate]) -> list[Candidate]:
    """The highest point that the search finds, beside the ``limits`` known at poles and at infinity."""
    variables = tuple(hull)
    logs = log_form(f, variables, sides)
    landscape = _Landscape(f if logs is None else logs, variables, sides)
    starts = landscape.starts(list(hull.values()))
    top = max(map(landscape.climb, starts), key=landscape.height)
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


def _far_from(point: Vector, hull: list[Span]) -> Iterator[Vector]:
    """Points far out along each infinite axis. If one is higher, the function keeps growing or swinging."""
    for axis, span in enumerate(hull):
        for way in (way for way, end in ((-1, span.lo), (1, span.hi)) if end.is_infinite):
            for step in range(8, 60):
                far = point.copy()
                far[axis] += way * 1.7**step
                yield far


def _on_floats(expr: sp.Expr, variables: Variables) -> Callable[[Vector], float]:
    function = compile_balls(expr, variables, estimate=True)

    def evaluate(point: Vector) -> float:
        with precision(64):
            return float(function(*map(arb, point)))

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
        costly = any(part.free_symbols for part in self.f.atoms(ImplicitNumber))
        for _ in range(COSTLY_SAMPLES if costly else SAMPLES):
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
        return [point for _, point in points[: 1 if costly else STARTS]]

    def climb(self, point: Vector) -> Vector:
        """Quasi-Newton ascent, with a barrier at the boundary that fades away."""
        import numpy as np

        with np.errstate(all="ignore"):
            for weight in BARRIERS:
                metric, slope = np.eye(len(point)), self.ascent(point, weight)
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


def _drawn(lo: float, hi: float, generator: random.Random) -> float:
    if math.isfinite(hi - lo):
        return generator.uniform(lo, hi)
    distance = math.exp(generator.gauss(0, 2.5))
    return lo + distance if lo > -math.inf else hi - distance if hi < math.inf else distance * generator.choice((-1, 1))
