"""Sets of priors: on the simplex, in the plane of two mean statistics, or as one mean against the strength."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.imprecise import IDM, ImprecisePrior, Simplex
from symbelief.imprecise.patch import Patch
from symbelief.models import Categorical, Multinomial, Normal, Summary
from symbelief.notation.display import Cell, Formula, Label, Name
from symbelief.report.plots.chart import Axis, Chart, Mark, Note, Point, extent
from symbelief.report.plots.sampling import function, spaced, to_float
from symbelief.report.plots.series import Series, shared

_TRIANGLE = (0.0, 0.0), (1.0, 0.0), (0.5, math.sqrt(3) / 2)
_STEPS = 24  # along each curved edge


def prior_sets(series: Sequence[Series]) -> Chart:
    """One set that has seen data is drawn before and after it. A dot marks the mean statistic of the data."""
    series = [each._replace(result=_as_prior(each.result)) for each in series]
    model = shared([each.result.model for each in series], "model")
    if len(model.statistic) not in ((2, 3) if isinstance(model, Multinomial) else (1, 2)):
        raise InvalidInput("a figure shows priors for at most three categories or two statistics; coarsen the model")
    if any(each.result.sample.uncertain for each in series):
        raise InvalidInput('after uncertain data the posteriors are not conjugate; draw kind="cdf" instead')
    if len(series) == 1 and (after := series[0].result).sample.size != 0:
        before = after.before
        series = [Series(0, "before", before), Series(1, "after", after)]

    marks: list[Mark] = []
    data = []
    for each in series:
        label, sample = _label(each), each.result.sample
        for outline in (_outline(each.result, patch) for patch in each.result.patches):
            kind: Any = "dots" if len(outline) == 1 else "line" if _is_flat(outline) else "area"
            marks.append(Mark(kind, outline, each.position, label))
            label = None
        if sample.size != 0:
            seen = _place(model, sample.size, [total / sample.size for total in sample.total])
            data.append((to_float(seen[0]), to_float(seen[1])))
    marks += [Mark("dots", tuple(data), label="data")] * bool(data)
    return _on_simplex(model, marks) if len(model.statistic) == 3 else _in_plane(model, marks)


def _as_prior(result: Any) -> ImprecisePrior:
    if not isinstance(result, IDM):
        return result
    prior = ImprecisePrior(Categorical(result.frame.labels), result.s, Simplex())
    return prior.update(Summary(size=result.size, total=result.counts))


def _label(each: Series) -> Cell:
    strength = each.result.strength
    formula = Formula(Name("n"), strength, sign="in" if isinstance(strength, sp.Set) else "=")
    return formula if each.label is None else (each.label, ", ", formula)


def _is_line(model: Any) -> bool:
    return len(model.statistic) - isinstance(model, Multinomial) == 1


def _place(model: Any, strength: sp.Expr, mean: Sequence[sp.Expr]) -> Sequence[sp.Expr]:
    """Where a prior goes in the figure."""
    if _is_line(model):
        return strength, mean[-1]
    if len(mean) == 2:
        return mean
    return (mean[1] + mean[2] / 2) / model.trials, sp.sqrt(3) * mean[2] / 2 / model.trials


def _outline(prior: ImprecisePrior, patch: Patch) -> tuple[Point, ...]:
    """The edge of a patch."""
    symbols = list(patch.spans)
    place = _place(prior.model, patch.strength + prior.sample.size, prior.updated(patch))
    across, up = (function(coordinate, symbols) for coordinate in place)
    corners = [[float(corner[x]) for x in symbols] for corner in patch.corners()]
    if not all(math.isfinite(x) for corner in corners for x in corner):
        raise InvalidInput("an unbounded set of priors cannot be drawn; give it finite ends")

    def image(point: Sequence[float]) -> Point:
        x, y = across(*point), up(*point)
        if x is None or y is None:
            raise InvalidInput("a prior of strength 0 cannot be drawn; start the strengths above 0")
        return float(x), float(y)

    def around(ring: list[list[float]]) -> tuple[Point, ...]:
        ring = [ring[i] for i in (0, 1, 3, 2, 0)] if len(ring) == 4 else ring
        steps = ([spaced(pair, _STEPS) for pair in zip(*edge, strict=True)] for edge in pairwise(ring))
        return tuple(
            dict.fromkeys(map(image, [ring[0], *(point for edge in steps for point in zip(*edge, strict=True))]))
        )

    # The strength, if it varies, is the last coordinate.
    slices = [corners[::2], corners[1::2]] if patch.strength in symbols else [corners]
    if _is_line(prior.model):
        extremes = [[pick(ring, key=image) for ring in slices] for pick in (min, max)]
        return around(extremes[0] + extremes[1] * (extremes[0] != extremes[1]))
    if all(y.diff(x, 2) == 0 for y in patch.mean for x in symbols):
        return _hull([image(corner) for corner in corners])
    return _swept(*map(around, slices)) if len(slices) > 1 and prior.sample.size != 0 else around(slices[0])


def _swept(first: Sequence[Point], last: Sequence[Point]) -> tuple[Point, ...]:
    """The edge of all that an outline passes over as the strength grows. Each point moves along a straight line."""
    edges = [sorted(edge) for edge in (*pairwise(first), *pairwise(last), *zip(first, last, strict=False))]
    lower, upper = [], []
    for x in sorted({x for x, _ in (*first, *last)}):
        heights = [a[1] + (b[1] - a[1]) * (x - a[0]) / (b[0] - a[0]) for a, b in edges if a[0] < x < b[0]]
        heights += [y for across, y in (*first, *last) if across == x]
        lower.append((x, min(heights)))
        upper.append((x, max(heights)))
    return (*lower, *reversed(upper))


def _turn(a: Point, b: Point, c: Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _is_flat(points: Sequence[Point]) -> bool:
    """Whether the points do not come back to enclose an area."""
    return len(points) <= 2 or len(points) == _STEPS + 1


def _hull(points: list[Point]) -> tuple[Point, ...]:
    """The convex hull, by Andrew's monotone chain."""
    halves: list[Point] = []
    for ordered in (sorted(set(points)), sorted(set(points), reverse=True)):
        chain: list[Point] = []
        for point in ordered:
            while len(chain) > 1 and _turn(chain[-2], chain[-1], point) <= 0:
                chain.pop()
            chain.append(point)
        halves += chain[:-1]
    return tuple(halves or points[:1])


def _on_simplex(model: Any, marks: list[Mark]) -> Chart:
    sides: Any = "left", "right", "above"
    notes = tuple(map(Note, _TRIANGLE, map(Label, model.labels), sides))
    edge = Mark("guide", (*_TRIANGLE, _TRIANGLE[0]))
    return Chart(Axis(None, (-0.3, 1.3)), Axis(None, (-0.04, 0.96)), (edge, *marks), notes, 1 / 1.6, framed=False)


def _in_plane(model: Any, marks: list[Mark]) -> Chart:
    across, up = extent([point for mark in marks for point in mark.points])
    if _is_line(model):
        name = Name("y", sub=Label(model.labels[-1]) if isinstance(model, Multinomial) else None)
        return Chart(Axis.over(Name("n"), across, margin=0.1), Axis.over(name, up, margin=0.1), tuple(marks))
    y1, y2 = sp.symbols("y_1 y_2")
    x = Axis.over(y1, across, margin=0.2)
    if not isinstance(model, Normal):
        return Chart(x, Axis.over(y2, up, margin=0.1), tuple(marks))
    lowest = 0 if x.limits[0] < 0 < x.limits[1] else min(end**2 for end in x.limits)
    y = Axis.over(y2, (lowest, up[1] + 0.1 * (up[1] - lowest)))
    reach = math.sqrt(y.limits[1])
    parabola = tuple((t, t * t) for t in spaced((max(x.limits[0], -reach), min(x.limits[1], reach)), 60))
    return Chart(x, y, (*marks, Mark("guide", parabola, label=Formula(y2, y1**2))))
