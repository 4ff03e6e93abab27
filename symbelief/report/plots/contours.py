"""Contour functions of one parameter with their cuts, and of two parameters as level curves."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.inference import ConsonantBelief
from symbelief.notation.display import Formula, Name
from symbelief.optimize.spans import spans_of
from symbelief.report.plots.chart import Axis, Chart, Mark, Note, Range
from symbelief.report.plots.levels import level_curves
from symbelief.report.plots.sampling import ends, function, spaced, to_float, trace, window, within
from symbelief.report.plots.series import Series, shared

LEVELS = sp.Rational(1, 10), sp.Rational(1, 2), sp.Rational(9, 10)
_CELLS = 60


def contour(series: Sequence[Series], between: Sequence[Range] = (), cuts: Sequence[sp.Expr] = ()) -> Chart:
    parameters = shared([tuple(each.result.parameters) for each in series], "parameters")
    if len(parameters) > 2:
        raise InvalidInput(f"a figure shows one or two parameters, not {len(parameters)}; take a .marginal first")
    if len(parameters) == 2:
        return _of_two(series, parameters, between, cuts or LEVELS)
    (theta,) = parameters
    functions = [function(each.result.contour, parameters) for each in series]
    (limits,) = between or [window(functions, ends(sp.Union(*(each.result.space[theta] for each in series))))]
    marks, notes = [], []
    for each, f in zip(series, functions, strict=True):
        points = trace(f, within(limits, each.result.space[theta]), [x for (x,) in _peak(each.result)])
        marks.append(Mark("line", points, each.position, each.label, each.position))
        marks += [mark for level in cuts for mark in _cut(each, level, limits)]
    height = max(y for mark in marks for _, y in mark.points)
    if height == 0:
        raise InvalidInput('the contour is 0 throughout; draw kind="cdf" instead')
    for level in cuts:
        marks.insert(0, Mark("guide", tuple((x, to_float(level)) for x in limits), dash=3))
        notes.append(Note((limits[1], to_float(level)), level, "right"))
    top = 1.05 * (1 if height > 0.5 else max([height, *map(to_float, cuts)]))
    return Chart(Axis.over(theta, limits), Axis.over(Name("pl", theta), (0, top)), tuple(marks), tuple(notes))


def _peak(belief: Any) -> list[tuple[float, ...]]:
    is_consonant = isinstance(belief, ConsonantBelief)
    return [tuple(to_float(belief.mle[x]) for x in belief.parameters)] if is_consonant else []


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
    levels = sorted(levels, key=to_float, reverse=True)
    limits = between or [_reach([each.result for each in series], x, to_float(levels[-1])) for x in parameters]
    across, up = (spaced(part, _CELLS) for part in limits)
    marks = []
    for each in series:
        f, box = function(each.result.contour, parameters), [ends(each.result.space[x]) for x in parameters]
        values = {
            point: float(f(*point) or 0) if all(lo <= x <= hi for x, (lo, hi) in zip(point, box, strict=True)) else 0
            for point in product(across, up)
        }
        for dash, level in enumerate(levels):
            label: Any = Formula(Name("pl"), level)
            label = label if each.label is None else (each.label, ", ", label)
            for curve in level_curves(across, up, values, to_float(level)):
                marks.append(Mark("line", curve, each.position, label, dash))
                label = None
        for x, y in _peak(each.result):
            if across[0] <= x <= across[-1] and up[0] <= y <= up[-1]:
                marks.append(Mark("dots", ((x, y),), each.position))
    return Chart(Axis.over(parameters[0], limits[0]), Axis.over(parameters[1], limits[1]), tuple(marks), aspect=0.8)


def _reach(beliefs: Sequence[Any], x: sp.Symbol, level: float) -> Range:
    """The range of one parameter that holds the lowest level curve, with some room around it."""
    marginals = [function(belief.marginal(x).contour, [x]) for belief in beliefs]
    return window(marginals, ends(sp.Union(*(belief.space[x] for belief in beliefs))), level / 2)
