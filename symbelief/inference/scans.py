"""Looking about on a `Hill`, for places to climb from and for other peaks. Nothing here is a proof."""

import math
import random
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import arb

from symbelief.inference.peaks import Hill, Point, stretched
from symbelief.models.rough import is_inside, typical_value
from symbelief.models.sample import Sample

ROUGH_BITS = 30
SCANNED = 16  # observations, and as many points evenly spread among them
SAMPLES, STARTS = 80, 8
STRIDES = (0.25, 0.5, 1, 1.5, 2, 3, 5, 8, 13)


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
    return [points[i] for i in ranked[: 5 * STARTS : 5]]


def landmarks(model: Any, hill: Hill, start: Point, axis: int, sample: Sample) -> list[float]:
    """Coordinates around the start, and where the model fits single observations. A peak may lie far from both."""
    _, lo, hi = hill.limits[axis]
    if lo is -sp.oo:
        return []
    marks = [float(start[axis]) + way * stride for stride in (0, *STRIDES) for way in (1, -1)]
    data = sorted(_typical_values(sample)) if len(hill.limits) == len(model.statistic) == 1 else []
    fits = []
    for value in sorted({data[k * (len(data) - 1) // SCANNED] for k in range(SCANNED + 1) if data}):
        mean = model.statistic[0].xreplace({model.variable: sp.Float(value)})
        if mean.is_real and (fit := model.parameters_for((mean,))) and is_inside(model, fit):
            fits.append(stretched(fit[model.parameters[0]], lo, hi, hill.unit))
    return [*marks, *fits, *((a + b) / 2 for a, b in pairwise(fits))]


def along(hill: Hill, point: Point, axis: int, sample: Sample, marks: Iterable[float] = ()) -> dict[float, Point]:
    """Points on an axis through a point, in order, by their shift from it. ``marks`` are further coordinates."""
    shifts, width = {0.0, *(mark - float(point[axis]) for mark in marks)}, 1.0
    if hill.limits[axis][1] is -sp.oo:  # a location, which has its peaks among the data
        data = sorted(x / float(hill.unit) - float(point[axis]) for x in _typical_values(sample)) or [0.0]
        width = data[-1] - data[0] or 1.0
        shifts |= {data[k * (len(data) - 1) // SCANNED] for k in range(SCANNED + 1)}
        shifts |= {data[0] + k * width / SCANNED for k in range(SCANNED)}
    shifts |= {way * width * stride for stride in STRIDES for way in (1, -1)}
    return {shift: hill.moved(point, {axis: arb(shift)}) for shift in sorted(shifts)}


def scan(
    hill: Hill, point: Point, axis: int, sample: Sample, depth: float = math.inf, marks: Iterable[float] = ()
) -> tuple[Point, bool]:
    """The highest of some points along an axis through a peak, and whether they all fall away from that peak."""
    points = along(hill, point, axis, sample, marks)
    heights = {0.0: hill.height(point, ROUGH_BITS, [60])}
    for way in (1, -1):
        for shift in sorted((shift for shift in points if way * shift > 0), key=abs):
            heights[shift] = hill.height(points[shift], ROUGH_BITS, [60])
            if heights[shift] < heights[0] - depth:
                break
    known = [shift for shift in sorted(heights) if heights[shift].is_finite()]
    best = max((shift for shift in known if heights[shift] > heights[0] + 1e-9), key=heights.__getitem__, default=0)
    rises = ((heights[a] - heights[b]) * (1 if b <= 0 else -1) > 1e-9 for a, b in pairwise(known))
    return points[best] if best else point, not any(rises)


def _typical_values(sample: Sample) -> list[float]:
    values = [x for x, _ in sample.points or ()] + [typical_value(each) for each, _ in sample.uncertain]
    return [float(x) for x in values if x is not ...]
