"""Looking about on a `Hill`, for places to climb from and for other peaks. Nothing here is a proof."""

import math
import random
from collections.abc import Iterable
from itertools import product
from typing import Any

import sympy as sp
from flint import arb

from symbelief.inference.peaks import MAX_STEP_LENGTH, Hill, Point, stretched
from symbelief.models import Gamma, Normal
from symbelief.models.rough import is_inside, typical_value
from symbelief.models.sample import Sample
from symbelief.models.uncertain import bell_of
from symbelief.optimize.spans import spans_of
from symbelief.optimize.survey import LEVEL, crests, spread, survey

ROUGH_BITS = 30
SCANNED = 16  # observations, and as many points evenly spread among them
MAX_VALLEY = 50  # e-folds; where no contour has a gap or a floor, a scan looks for no peak beyond a deeper one
SAMPLES, STARTS = 80, 8
STRIDES = (0.25, 0.5, 1, 1.5, 2, 3, 5, 8, 13)
DEPTHS = (2, 4, 8, 16, 32)  # e-folds towards an end of a range


def unit_of(sample: Sample) -> sp.Expr:
    """A power of 2 near the spread of the data, in which to measure a location."""
    values = _typical_values(sample) or [0.0]
    return sp.Integer(2) ** round(math.log2((max(values) - min(values)) / 4 or 1))


def starts(hill: Hill, sample: Sample) -> list[Point]:
    """Some of the better ones among many seeded points. A parameter may be near 1, or on the scale of the data."""
    values, generator = [x for x in _typical_values(sample) if x] or [1.0], random.Random(0)

    def drawn(lo: sp.Expr, hi: sp.Expr) -> arb:
        x = generator.choice(values)
        if hi is sp.oo and lo is not -sp.oo:
            return arb(generator.choice((0, 0, 1, -1, 2)) * math.log(abs(x)) + generator.gauss(0, 1))
        return arb(generator.choice((0, x / float(hill.unit) if lo is -sp.oo else 0)) + generator.gauss(0, 1))

    points = [[drawn(lo, hi) for _, lo, hi in hill.limits] for _ in range(SAMPLES)]
    heights = [hill.height(point, ROUGH_BITS, [60]) for point in points]
    ranked = sorted((i for i, height in enumerate(heights) if height.is_finite()), key=lambda i: -heights[i].mid())
    found = [points[i] for i in ranked[: 5 * STARTS : 5]]
    return found + (_on_extreme_scales(hill, found[0], values) if found else [])


def _on_extreme_scales(hill: Hill, best: Point, values: list[float]) -> list[Point]:
    """Better starts with a positive parameter on the scale of the least or the greatest observation."""
    sizes = sorted(math.log(abs(x)) for x in values)
    scales = [i for i in hill.moving if hill.limits[i][2] is sp.oo and hill.limits[i][1] is not -sp.oo]
    found = []
    for axis, size, way in product(scales, (sizes[0], sizes[-1]), (1, -1)):
        if abs(shift := way * size - best[axis]) > MAX_STEP_LENGTH:
            moves = ({axis: shift, other: arb(k / 2)} for other in hill.moving if other != axis for k in range(-12, 13))
            found.append(max((hill.moved(best, move) for move in moves), key=hill.rank, default=best))
    return [point for point in found if hill.rank(point) > hill.rank(best)]


def data_marks(model: Any, hill: Hill, axis: int, sample: Sample) -> list[float]:
    """Coordinates at which the model fits an end of a piece of an observation, or the precise ones."""
    (_, lo, hi), x = hill.limits[axis], model.parameters[axis]
    if isinstance(model, Normal) and model.mean == x:
        return _thinned([value / float(hill.unit) for value in _edges(sample)], 0.5) if lo is -sp.oo else []
    if not len(hill.limits) == len(model.statistic) == 1:
        return []
    values = _edges(sample)
    if not model.discrete:  # a scale: its peaks are as wide as one observation's, relatively
        centre = float(model.mean) if isinstance(model, Normal) and model.mean.is_number else 0.0
        grain = 0.25 / math.sqrt(max(1, model.shape) if isinstance(model, Gamma) and model.shape.is_number else 1)
        logs = _thinned([math.log(abs(value - centre)) for value in values if value != centre], grain)
        values = [centre + math.exp(u) for u in logs]
    means = (model.statistic[0].xreplace({model.variable: sp.Float(value)}) for value in values)
    fits = (model.parameters_for((mean,)) for mean in means if mean.is_real)
    return [stretched(fit[x], lo, hi, hill.unit) for fit in fits if fit and is_inside(model, fit)]


def _thinned(values: Iterable[float], grain: float) -> list[float]:
    return sorted({round(value / grain): value for value in values}.values())


def _edges(sample: Sample) -> list[float]:
    found = [x for x, _ in sample.points or ()]
    for region, degree in (piece for each, _ in sample.uncertain for piece in each.pieces if piece[0] is not ...):
        if isinstance(region, frozenset | sp.Interval):
            found += region if isinstance(region, frozenset) else region.args[:2]
        else:
            found += (end for span in spans_of(region) for end in span[:2])
        found += () if degree.is_Atom else (bell_of(degree) or ())[1:2]
    numbers = (float(x) for x in set(found) if isinstance(x, int | float | sp.Expr))
    return sorted(filter(math.isfinite, numbers))


def along(hill: Hill, point: Point, axis: int, sample: Sample) -> dict[float, Point]:
    """Points on an axis through a point, in order, by their shift from it."""
    shifts, width = {0.0}, 1.0
    if hill.limits[axis][1] is -sp.oo:  # a location, which has its peaks among the data
        data = sorted(x / float(hill.unit) - float(point[axis]) for x in _edges(sample)) or [0.0]
        width = data[-1] - data[0] or 1.0
        shifts |= set(spread(data, SCANNED + 1))
        shifts |= {data[0] + k * width / SCANNED for k in range(SCANNED)}
    shifts |= {way * width * stride for stride in STRIDES for way in (1, -1)}
    return {shift: hill.moved(point, {axis: arb(shift)}) for shift in sorted(shifts)}


def scan(hill: Hill, point: Point, axis: int, marks: Iterable[float], gapless: bool = False) -> list[Point]:
    """A point on each peak along an axis through a top, the highest first. The top itself stands for its own."""
    centre, known = float(point[axis]), {}
    inner = {0.0, *(mark - centre for mark in marks)}
    lo, hi, located = min(inner), max(inner), hill.limits[axis][1] is -sp.oo
    width = max(hi - lo, 1.0) if located else 1.0
    outer = {end + way * width * stride for stride in STRIDES for end, way in ((lo, -1), (hi, 1))}

    def height(shift: float) -> float:
        if shift not in known:
            there = hill.moved(point, {axis: arb(shift)})
            known[shift] = hill.rank(there, thorough=not shift or (not gapless and lo <= shift <= hi))
        return known[shift]

    for way in (1, -1):
        for shift in sorted((shift for shift in inner | outer if way * shift > 0), key=abs):
            if height(shift) < height(0.0) - MAX_VALLEY and gapless:
                break
    margin = 0 if located else 3  # a location has its peaks among the data
    if not gapless or crests(dict(sorted(known.items()))) != [0.0]:
        survey(height, [shift for shift in known if lo - margin <= shift <= hi + margin])
    row = {u: known[u] for u in sorted(known) if known[u] > -math.inf or (not gapless and lo <= u <= hi)}
    return [
        point if _on_one_level(row, shift) else hill.moved(point, {axis: arb(shift)})
        for shift in crests(row or {0.0: 0})
    ]


def _on_one_level(row: dict[float, float], shift: float) -> bool:
    return not shift or all(abs(row[u] - row.get(0.0, 0)) <= LEVEL for u in row if min(shift, 0) <= u <= max(shift, 0))


def rivals(hill: Hill, top: Point, marks: dict[int, list[float]], everywhere: bool) -> list[Point]:
    """Starts for peaks that no axis through the top meets: a location on the data, and another parameter far away.

    Unless they are wanted ``everywhere``, only those are kept from which the ground rises towards an end of a range.
    """
    found: list[Point] = []
    for axis, other, way in product(marks, hill.moving, (1, -1)):
        end = hill.limits[other][2 if way > 0 else 1]
        if axis == other or not marks[axis] or not end.is_finite:
            continue
        last = math.inf
        for depth in DEPTHS:
            moves = {u: {axis: u - top[axis], other: arb(way * depth)} for u in sorted(marks[axis])}
            heights = {u: hill.rank(hill.moved(top, move)) for u, move in moves.items()}
            best = [u for u in crests(heights) if heights[u] > -math.inf]
            if not best:
                break
            if everywhere or heights[best[0]] > last + LEVEL:
                found += [hill.moved(top, moves[u]) for u in best[: 3 if everywhere else 1]]
            last = heights[best[0]]
    return found


def _typical_values(sample: Sample) -> list[float]:
    values = [x for x, _ in sample.points or ()] + [typical_value(each) for each, _ in sample.uncertain]
    return [float(x) for x in values if x is not ...]
