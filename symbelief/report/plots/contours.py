"""Contour functions of one parameter with their cuts, and of two parameters as level curves."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import attempt
from symbelief.inference import ConsonantBelief
from symbelief.notation.display import Formula, Name
from symbelief.optimize import supremum
from symbelief.optimize.spans import spans_of
from symbelief.report.plots.chart import Axis, Chart, Mark, Note, Point, Range
from symbelief.report.plots.levels import level_curves
from symbelief.report.plots.sampling import (
    ends,
    function,
    is_discrete,
    spaced,
    to_float,
    trace,
    whole_numbers,
    window,
    within,
)
from symbelief.report.plots.series import Series, shared

Peaks = list[tuple[float, ...]]

LEVELS = sp.Rational(1, 10), sp.Rational(1, 2), sp.Rational(9, 10)
_FOOTHILLS = sp.Rational(1, 50)
_SEARCH_SECONDS = 1
_CELLS = 50
_WIDENINGS = 12


def contour(series: Sequence[Series], between: Sequence[Range] = (), cuts: Sequence[sp.Expr] = ()) -> Chart:
    parameters = shared([tuple(each.result.parameters) for each in series], "parameters")
    if len(parameters) == 1:
        return _of_one(series, parameters[0], between, cuts)
    is_tied = any(tie.has(sp.Eq) for each in series for tie in each.result.constraints)
    if len(parameters) > 2 or is_tied or any(map(is_discrete, series[0].result.space.values())):
        raise InvalidInput("a figure shows one parameter, or two that vary freely; take a .marginal first")
    return _of_two(series, parameters, between, cuts)


def landmarks(belief: Any) -> list[float]:
    """Points on every hill of a consonant belief's contour, which sampling alone could miss."""
    if not isinstance(belief, ConsonantBelief):
        return []
    points = [x for (x,) in _peak(belief)]
    with suppress(Undecided):  # without the cut, the peak alone must do
        cut = attempt(lambda: belief.cut(_FOOTHILLS), _SEARCH_SECONDS)
        for span in spans_of(cut) if cut is not None and not cut.has(sp.ConditionSet) else ():
            points += spaced((to_float(span.lo), to_float(span.hi)), 8)
    return [x for x in points if math.isfinite(x)]


def contour_points(belief: Any, limits: Range, through: Sequence[float]) -> tuple[Point, ...]:
    ((theta, space),) = belief.space.items()
    f = function(belief.contour, [theta])
    if is_discrete(space):
        return tuple((x, float(f(x) or 0)) for x in whole_numbers(within(limits, space)) if x in space)
    return trace(f, within(limits, space), through)


def _of_one(series: Sequence[Series], theta: sp.Symbol, between: Sequence[Range], cuts: Sequence[sp.Expr]) -> Chart:
    space = sp.Union(*(each.result.space[theta] for each in series))
    hills = [x for each in series for x in landmarks(each.result)]
    (limits,) = between or [window([function(each.result.contour, [theta]) for each in series], ends(space), hills)]
    is_whole = is_discrete(space)
    marks, notes = [], []
    for each in series:
        points = contour_points(each.result, limits, hills)
        marks.append(Mark("dots" if is_whole else "line", points, each.position, each.label, each.position))
        marks += [] if is_whole else [mark for level in cuts for mark in _cut(each, level, limits)]
    height = max((y for mark in marks for _, y in mark.points), default=0)
    if height == 0:
        raise InvalidInput('the contour is 0 throughout; draw kind="cdf" instead')
    for level in cuts:
        marks.insert(0, Mark("guide", tuple((x, to_float(level)) for x in limits), dash=3))
        notes.append(Note((limits[1], to_float(level)), level, "right"))
    top = 1.05 * (1 if height > 0.5 else max([height, *map(to_float, cuts)]))
    across = Axis.over(theta, limits, is_whole, margin=0.03 * is_whole)
    return Chart(across, Axis.over(Name("pl", theta), (0, top)), tuple(marks), tuple(notes))


def _peak(belief: Any) -> Peaks:
    """The highest point, if it is known or quickly found."""
    best = belief.mle if isinstance(belief, ConsonantBelief) else None
    if best is None and belief.contour != 0:
        with suppress(Undecided):
            best = attempt(lambda: supremum(belief.contour, belief.space).at, 3 * _SEARCH_SECONDS)
    return [tuple(to_float(best[x]) for x in belief.parameters)] if best else []


def _cut(each: Series, level: sp.Expr, limits: Range) -> Iterator[Mark]:
    if not isinstance(each.result, ConsonantBelief):
        raise InvalidInput("only a consonant belief has cuts")
    for span in spans_of(each.result.cut(level)):
        lo, hi, height = max(to_float(span.lo), limits[0]), min(to_float(span.hi), limits[1]), to_float(level)
        if lo <= hi:
            yield Mark("area", ((lo, 0), (lo, height), (hi, height), (hi, 0)), each.position)


def _of_two(
    series: Sequence[Series], parameters: Sequence[sp.Symbol], between: Sequence[Range], levels: Sequence[sp.Expr]
) -> Chart:
    peaks = {each.position: _peak(each.result) for each in series}
    levels = sorted(levels or _default_levels(series, peaks), key=to_float, reverse=True)
    lowest = to_float(levels[-1]) / 2
    boxes = [between] if between else [_box_around(each.result, peaks[each.position], lowest) for each in series]
    limits = [(min(lo for lo, _ in sides), max(hi for _, hi in sides)) for sides in zip(*boxes, strict=True)]
    across, up = (spaced(side, _CELLS) for side in limits)
    marks = []
    for each in series:
        f = _surface(each.result)
        for dash, curves in enumerate(level_curves(f, across, up, list(map(to_float, levels)))):
            name = Formula(Name("pl"), levels[dash])
            label = name if each.label is None else (each.label, ", ", name)
            marks += [Mark("line", curve, each.position, None if i else label, dash) for i, curve in enumerate(curves)]
        for x, y in peaks[each.position]:
            if across[0] <= x <= across[-1] and up[0] <= y <= up[-1]:
                marks.append(Mark("dots", ((x, y),), each.position))
    return Chart(Axis.over(parameters[0], limits[0]), Axis.over(parameters[1], limits[1]), tuple(marks), aspect=0.8)


def _default_levels(series: Sequence[Series], peaks: Mapping[int, Peaks]) -> Sequence[sp.Expr]:
    """Shares of the height, which is below 1 for a belief that is not consonant."""
    if any(isinstance(each.result, ConsonantBelief) for each in series):
        return LEVELS
    height = max((_surface(each.result)(*peak) for each in series for peak in peaks[each.position]), default=0) or 1
    return [sp.Rational(f"{to_float(level) * height:.2g}") for level in LEVELS]


def _surface(belief: Any) -> Callable[[float, float], float]:
    """The contour, which is 0 outside the parameter space."""
    f, ((left, right), (low, high)) = function(belief.contour, belief.parameters), map(ends, belief.space.values())
    return lambda x, y: float(f(x, y) or 0) if left <= x <= right and low <= y <= high else 0


def _box_around(belief: Any, peaks: Peaks, level: float) -> list[Range]:
    """Start from the two sections through the peak, and move out each side on which the contour exceeds the level."""
    spaces = list(map(ends, belief.space.values()))
    if not peaks or sp.oo in map(abs, peaks[0]):
        raise InvalidInput("the contour has no peak to draw around; pass between=[(low, high), (low, high)]")
    (x, y), f, height = peaks[0], function(belief.contour, belief.parameters), _surface(belief)
    share = level / (height(x, y) or 1)
    box = [window([lambda t: f(t, y)], spaces[0], [x], share), window([lambda t: f(x, t)], spaces[1], [y], share)]
    for _ in range(_WIDENINGS):
        across, up = (spaced(side, _CELLS) for side in box)
        edges = [[[height(x, y) for y in up] for x in box[0]], [[height(x, y) for x in across] for y in box[1]]]
        for axis, ((lo, hi), space) in enumerate(zip(box, spaces, strict=True)):
            before, after = ((hi - lo) / 5 * (max(edge) > 1.5 * level) for edge in edges[axis])
            box[axis] = max(lo - before, space[0]), min(hi + after, space[1])
        if box == [(across[0], across[-1]), (up[0], up[-1])]:
            break
    return box
