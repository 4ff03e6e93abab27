"""Bands between a lower and an upper function: distribution functions, and predictive densities."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.imprecise import ImprecisePrior
from symbelief.inference import ConsonantBelief
from symbelief.inference.belief import ParameterBelief
from symbelief.notation.display import Cell, Name
from symbelief.report.plots.bars import bars
from symbelief.report.plots.chart import Axis, Chart, Mark, Point, Range
from symbelief.report.plots.contours import contour_points, landmarks
from symbelief.report.plots.sampling import (
    Function,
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

_STEPS = 60  # where every point takes two optimisations
Edges = tuple[Sequence[Point], Sequence[Point]]


def cdf(series: Sequence[Series], between: Sequence[Range] = ()) -> Chart:
    """The band between the lower and the upper probability of a value up to x."""
    results = [each.result for each in series]
    variable, space = shared([_line(result) for result in results], "variable")
    hills = [x for result in results for x in landmarks(result)]
    (limits,) = between or [window([f for result in results for f in _guides(result, variable)], ends(space), hills)]
    limits, places = _places(limits, space)
    edges = [_distribution_functions(result, variable, limits, places, hills) for result in results]
    if is_discrete(space):
        edges = [(_stairs(lower, limits), _stairs(upper, limits)) for lower, upper in edges]
    return _bands(series, edges, Axis.over(variable, limits, is_discrete(space)), Name("F", variable), 1)


def _distribution_functions(
    result: Any, x: sp.Symbol, limits: Range, places: Sequence[sp.Expr], hills: Sequence[float]
) -> Edges:
    if isinstance(result, ConsonantBelief):  # the highest of the contour so far, and of what is still to come
        along, heights = zip(*contour_points(result, limits, hills), strict=True)
        before, beyond = (to_float(result.pl(event)) for event in (x <= along[0], x > along[-1]))
        later = heights[1:] if is_discrete(result.space[x]) else heights[:-1]
        to_come = reversed(list(accumulate(reversed(later), max, initial=beyond)))
        so_far = accumulate(heights[1:], max, initial=before)
        return [(t, 1 - y) for t, y in zip(along, to_come, strict=True)], list(zip(along, so_far, strict=True))
    if isinstance(result, ParameterBelief):
        lower, upper = _symbolic_edges(result, x)
        return trace(lower, limits), trace(upper, limits)
    return _edges(lambda end: (result.lower(x <= end), result.upper(x <= end)), places)


def _symbolic_edges(belief: ParameterBelief, x: sp.Symbol) -> list[Function]:
    end, space = sp.Dummy("end", real=True), belief.space[x]
    return [function(side(x <= end, [space.inf <= end, end <= space.sup]), [end]) for side in (belief.bel, belief.pl)]


def predictive(series: Sequence[Series], between: Sequence[Range] = ()) -> Chart:
    """The lower and upper probability, or density, of each value of the next observation."""
    futures = [each.result.next for each in series]
    if getattr(futures[0], "frame", None) and not between:
        return bars([each._replace(result=future) for each, future in zip(series, futures, strict=True)])
    variable, space = shared([_line(future) for future in futures], "sample space")
    is_whole, is_prior = is_discrete(space), all(isinstance(each.result, ImprecisePrior) for each in series)
    if not (is_whole or is_prior):
        raise InvalidInput('a belief about a continuous observation has no density; draw its .next with kind="cdf"')
    (limits,) = between or [window([f for future in futures for f in _guides(future, variable)], ends(space))]
    limits, places = _places(limits, space)
    edges = [
        _edges(each.result.predictive_bounds if is_prior else _at_points(future), places)
        for each, future in zip(series, futures, strict=True)
    ]
    if is_whole:
        limits = limits[0] - 0.5, limits[1] + 0.5
        edges = [(_stairs(lower, limits, 0.5), _stairs(upper, limits, 0.5)) for lower, upper in edges]
    height = max(y for _, upper in edges for _, y in upper)
    return _bands(series, edges, Axis.over(variable, limits, is_whole), Name("p", variable), height)


def _at_points(future: Any) -> Callable[[sp.Expr], tuple[sp.Expr, sp.Expr]]:
    return lambda x: (future.lower(sp.FiniteSet(x)), future.upper(sp.FiniteSet(x)))


def _bands(series: Sequence[Series], edges: Sequence[Edges], axis: Axis, name: Cell, height: float) -> Chart:
    marks = []
    for each, (lower, upper) in zip(series, edges, strict=True):
        labels = ("upper", "lower") if each.label is None else (each.label, None)
        marks.append(Mark("band", (*lower, *reversed(upper)), each.position))
        marks += [
            Mark("line", tuple(upper), each.position, labels[0]),
            Mark("line", tuple(lower), each.position, labels[1], 1),
        ]
    return Chart(axis, Axis.over(name, (0, 1.05 * height)), tuple(marks))


def _line(result: Any) -> tuple[sp.Symbol, sp.Set]:
    """The one quantity that a result is about, and the set in which it lies."""
    if isinstance(result, ParameterBelief | ImprecisePrior):
        space = result.space if isinstance(result, ParameterBelief) else result.model.space
        if len(space) == 1:
            return next(iter(space.items()))
    elif isinstance(getattr(result, "variable", None), sp.Symbol):
        model = getattr(result, "prior", result).model
        if not hasattr(model, "labels"):
            return result.variable, model.support
    raise InvalidInput('this figure is about one real quantity; take a .marginal or .next, or draw kind="bars"')


def _places(limits: Range, space: sp.Set) -> tuple[Range, list[sp.Expr]]:
    """The limits of the axis, and short exact numbers along it."""
    lo, hi = within(limits, space)
    if is_discrete(space):
        whole = whole_numbers((lo, hi))
        return (whole[0], whole[-1]), list(map(sp.Integer, whole))
    unit = sp.Integer(10) ** math.floor(math.log10((hi - lo) / _STEPS) - 1)
    places = [round(x / unit) * unit for x in spaced((lo, hi), _STEPS)]
    return (lo, hi), [x if x in space else x + unit * sp.sign((lo + hi) / 2 - x) for x in places]


def _guides(result: Any, x: sp.Symbol) -> list[Function]:
    """Functions that are cheap to evaluate, and that change where the bounds do."""
    if isinstance(result, ConsonantBelief):
        return [function(result.contour, [x])]
    if isinstance(result, ParameterBelief):
        return _symbolic_edges(result, x)
    if isinstance(result, ImprecisePrior):
        return [function(member.density, [x]) for member in _outer_members(result)]
    if hasattr(result, "prior"):
        return [function(member.predictive(x), [x]) for member in _outer_members(result.prior)]
    estimate = getattr(result.belief, "mle", None)
    return [function(result.model.density.xreplace(estimate), [x])] if estimate else []


def _outer_members(prior: ImprecisePrior) -> Iterator[Any]:
    """The posteriors of priors near the corners of the set. Those at the corners may be improper."""
    for patch in prior.patches:
        centre = patch.centre()
        for corner in patch.corners():
            near = {x: (9 * end + centre[x]) / 10 if end.is_finite else centre[x] for x, end in corner.items()}
            mean = [y.xreplace(near) for y in patch.mean]
            yield prior.member(patch.strength.xreplace(near), mean if len(mean) > 1 else mean[0])


def _edges(bounds: Callable[[sp.Expr], tuple[sp.Expr, sp.Expr]], places: Sequence[sp.Expr]) -> Edges:
    rows = [(float(x), *map(to_float, bounds(x))) for x in places]
    if not (rows := [row for row in rows if math.isfinite(row[2])]):
        raise InvalidInput("the upper bound is infinite throughout; update the priors with some data first")
    return [(x, lower) for x, lower, _ in rows], [(x, upper) for x, _, upper in rows]


def _stairs(points: Sequence[Point], limits: Range, lead: float = 0) -> list[Point]:
    """Each value holds from ``lead`` before its place until the next one begins."""
    starts = [x - lead for x, _ in points]
    steps = zip(starts, [*starts[1:], limits[1]], points, strict=True)
    return [(x, y) for start, stop, (_, y) in steps for x in (start, stop)]
