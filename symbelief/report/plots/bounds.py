"""Lower and upper probabilities: bars for events, distribution functions, and predictive bands."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.finite import Mass
from symbelief.imprecise import IDM, ImprecisePrior
from symbelief.inference.belief import ParameterBelief
from symbelief.notation.display import Cell, Label, Name
from symbelief.report.plots.chart import Axis, Chart, Mark, Point, Range, rectangle
from symbelief.report.plots.sampling import ends, function, spaced, to_float, trace, window, within
from symbelief.report.plots.series import Series, shared

MAX_BARS = 60
_STEPS = 60  # where every point takes two optimisations
Edges = tuple[Sequence[Point], Sequence[Point]]


def bars(series: Sequence[Series], events: Sequence[Any] = ()) -> Chart:
    """A solid bar up to the lower probability of each event, and a tinted one up to the upper."""
    results = [each.result.next if isinstance(each.result, IDM) else each.result for each in series]
    frame = shared([getattr(result, "frame", None) for result in results], "frame")
    if frame is None and not events:
        raise InvalidInput("bars need a finite frame, or events=[...]")
    names = [frame.cell(frame.mask(event)) if frame else event for event in events]
    events, names = (events, names) if events else ([{label} for label in frame], list(map(Label, frame)))
    if len(events) * len(series) > MAX_BARS:
        raise TooLarge(f"a figure holds at most {MAX_BARS} bars; choose some with events=[...]")
    is_belief = all(isinstance(result, Mass | ParameterBelief) for result in results)
    lower, upper = (Name("Bel"), Name("Pl")) if is_belief else ("lower", "upper")
    marks, thickness = [], 0.72 / len(series)
    for each, result in zip(series, results, strict=True):
        for row, event in enumerate(events):
            top = 0.36 - row - each.position * thickness
            up = top - 0.88 * thickness, top
            low, high = (result.bel, result.pl) if isinstance(result, Mass) else (result.lower, result.upper)
            labels = (None, None) if row else (lower, upper) if each.label is None else (each.label, None)
            marks.append(Mark("solid", rectangle((0, to_float(low(event))), up), each.position, labels[0]))
            marks.append(Mark("area", rectangle((0, to_float(high(event))), up), each.position, labels[1]))
    rows = Axis(None, (0.4 - len(events), 0.6), tuple((-row, name) for row, name in enumerate(names)))
    scale = Axis.over(None if series[0].label is None else (lower, " (solid) and ", upper, " (tinted)"), (0, 1))
    return Chart(scale, rows, tuple(marks), aspect=min(2.2, 0.06 + len(events) * (0.04 + 0.035 * len(series))))


def cdf(series: Sequence[Series], between: Sequence[Range] = ()) -> Chart:
    """The band between the lower and the upper probability of a value up to x."""
    results = [each.result for each in series]
    variable, space = shared([_line(result) for result in results], "variable")
    if all(isinstance(result, ParameterBelief) for result in results):
        end = sp.Dummy("end", real=True)
        inside = [space.inf <= end, end <= space.sup]
        pairs = [[function(side(variable <= end, inside), [end]) for side in (r.bel, r.pl)] for r in results]
        (limits,) = between or [window([f for pair in pairs for f in pair], ends(space))]
        limits = within(limits, space)
        edges: list[Edges] = [(trace(lower, limits), trace(upper, limits)) for lower, upper in pairs]
    else:
        limits, places = _places(results, variable, space, between)
        edges = [_edges(lambda x, r=r: (r.lower(variable <= x), r.upper(variable <= x)), places) for r in results]  # type: ignore[misc]
        if _is_discrete(space):
            edges = [(_stairs(lower, limits), _stairs(upper, limits)) for lower, upper in edges]
    return _bands(series, edges, Axis.over(variable, limits, _is_discrete(space)), Name("F", variable), 1)


def predictive(series: Sequence[Series], between: Sequence[Range] = ()) -> Chart:
    """The lower and upper probability, or density, of each value of the next observation."""
    futures = [each.result.next for each in series]
    if getattr(futures[0], "frame", None) and not between:
        return bars([each._replace(result=future) for each, future in zip(series, futures, strict=True)])
    variable, space = shared([_line(future) for future in futures], "sample space")
    is_discrete, is_prior = _is_discrete(space), all(isinstance(each.result, ImprecisePrior) for each in series)
    if not (is_discrete or is_prior):
        raise InvalidInput('a belief about a continuous observation has no density; draw its .next with kind="cdf"')
    limits, places = _places(futures, variable, space, between)
    edges = [
        _edges(each.result.predictive_bounds if is_prior else _at_points(future), places)
        for each, future in zip(series, futures, strict=True)
    ]
    if is_discrete:
        limits = limits[0] - 0.5, limits[1] + 0.5
        edges = [(_stairs(lower, limits, 0.5), _stairs(upper, limits, 0.5)) for lower, upper in edges]
    height = max(y for _, upper in edges for _, y in upper)
    return _bands(series, edges, Axis.over(variable, limits, is_discrete), Name("p", variable), height)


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


def _is_discrete(space: sp.Set) -> bool:
    return bool(space.is_subset(sp.Integers))


def _places(
    results: Sequence[Any], variable: sp.Symbol, space: sp.Set, between: Sequence[Range]
) -> tuple[Range, list[sp.Expr]]:
    """The limits of the axis, and short exact numbers along it."""
    (limits,) = between or [window([function(f, [variable]) for r in results for f in _guides(r)], ends(space))]
    lo, hi = within(limits, space)
    if _is_discrete(space):
        first, last = math.ceil(lo), math.floor(hi)
        return (first, last), list(map(sp.Integer, range(first, last + 1, 1 + (last - first) // (2 * _STEPS))))
    unit = sp.Integer(10) ** math.floor(math.log10((hi - lo) / _STEPS) - 1)
    places = [round(x / unit) * unit for x in spaced((lo, hi), _STEPS)]
    return (lo, hi), [x if x in space else x + unit * sp.sign((lo + hi) / 2 - x) for x in places]


def _guides(result: Any) -> list[sp.Expr]:
    """Precise densities, which show cheaply where the bounds change: those near the corners of a set of priors."""
    prior = getattr(result, "prior", result)
    if not isinstance(prior, ImprecisePrior):
        estimate = getattr(getattr(result, "belief", None), "mle", None)
        return [result.model.density.xreplace(estimate)] if estimate else []
    densities = []
    for patch in prior._patches:
        centre = patch.centre()
        for corner in patch.corners():
            near = {x: (9 * end + centre[x]) / 10 if end.is_finite else centre[x] for x, end in corner.items()}
            mean = [y.xreplace(near) for y in patch.mean]
            member: Any = prior.member(patch.strength.xreplace(near), mean if len(mean) > 1 else mean[0])
            densities.append(member.density if result is prior else member.predictive(result.variable))
    return densities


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
