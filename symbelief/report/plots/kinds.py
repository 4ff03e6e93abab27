"""Choose the figure for a result, and hand it to matplotlib or to a report."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.numbers import Number, number
from symbelief.imprecise import IDM, ImprecisePrior
from symbelief.inference.belief import ParameterBelief
from symbelief.models.sample import is_sequence
from symbelief.report import markdown, typeset
from symbelief.report.parts import Page, Part, Picture
from symbelief.report.plots import bands, bars, contours, pgf, priors, pyplot
from symbelief.report.plots.chart import Chart, Range
from symbelief.report.plots.series import read_series


class Kind(NamedTuple):
    build: Callable[..., Chart]
    accepts: Any
    options: tuple[str, ...]


KINDS = {
    "contour": Kind(contours.contour, ParameterBelief, ("between", "cuts")),
    "priors": Kind(priors.prior_sets, ImprecisePrior | IDM, ()),
    "bars": Kind(bars.bars, object, ("events",)),
    "cdf": Kind(bands.cdf, object, ("between",)),
    "predictive": Kind(bands.predictive, ParameterBelief | ImprecisePrior | IDM, ("between",)),
}


@dataclass(frozen=True)
class Figure(Part):
    """A figure to add to a `Report`, to draw with `plot`, or to paste as `source`. ``chart`` holds its points."""

    chart: Chart
    caption: str = ""
    preamble = pgf.PREAMBLE

    @property
    def source(self) -> str:
        """The tikzpicture. It needs the packages pgfplots, amsmath and amssymb."""
        return pgf.source(self.chart)

    def plot(self, ax: Any = None) -> Any:
        """Draw on matplotlib axes, or on new ones, and return them."""
        return pyplot.draw(self.chart, pyplot.new_axes(self.chart, managed=True) if ax is None else ax)

    def latex(self, page: Page) -> str:
        caption = [rf"\par\nopagebreak {{\small {typeset.prose(self.caption)}\par}}"] * bool(self.caption)
        return typeset.centered("\n".join([typeset.shrunk(self.source), *caption]))

    def markdown(self, page: Page) -> str:
        picture = Picture(self.plot(pyplot.new_axes(self.chart, managed=False)).figure)
        return "\n\n".join([picture.markdown(page), *[markdown.prose(self.caption)] * bool(self.caption)])

    def __repr__(self) -> str:
        return "<Figure: add it to a Report, or use .plot() or .source>"


def figure(
    results: Any,
    kind: str | None = None,
    *,
    vary: Mapping[Any, Any] | None = None,
    between: Any = None,
    cuts: Number | Iterable[Number] = (),
    events: Iterable[Any] = (),
    caption: str = "",
) -> Figure:
    """A figure of one result, of a list, or of a mapping from labels to results. It needs no matplotlib.

    ``kind`` is "contour", "priors", "bars", "cdf" or "predictive"; by default the first that suits the results.
    ``vary`` maps symbols to the values at which to draw. ``between`` is the range of the axis, or a pair of ranges.
    ``cuts`` are levels of a contour, and ``events`` are the events that get bars. A report sets ``caption`` below.

    >>> from symbelief import Bernoulli, likelihood_belief
    >>> belief = likelihood_belief(Bernoulli(sp.Symbol("theta")), [1, 0])
    >>> max(figure(belief).chart.marks[0].points, key=lambda point: point[1])
    (0.5, 1.0)
    """
    series = read_series(results, vary or {})
    options = {"between": _ranges(between), "cuts": _levels(cuts), "events": _listed(events)}
    suited = [name for name, each in KINDS.items() if all(isinstance(s.result, each.accepts) for s in series)]
    if kind is None:
        has_frame = getattr(series[0].result, "frame", None) is not None
        kind = "bars" if has_frame or options["events"] else next(name for name in suited if name != "bars")
    if kind not in suited:
        raise InvalidInput(f"cannot draw kind={kind!r} for this result; choose from {', '.join(suited)}")
    if unused := [name for name, value in options.items() if value and name not in KINDS[kind].options]:
        raise InvalidInput(f"a figure of kind {kind!r} takes no {unused[0]}")
    axes = len(series[0].result.parameters) if kind == "contour" else 1
    if len(options["between"]) not in (0, axes):
        raise InvalidInput(f"between takes one (low, high) for each of this figure's {axes} variable(s)")
    return Figure(KINDS[kind].build(series, **{name: options[name] for name in KINDS[kind].options}), str(caption))


def plot(results: Any, kind: str | None = None, *, ax: Any = None, **options: Any) -> Any:
    """Draw `figure` with matplotlib, on ``ax`` or on new axes, and return the axes."""
    drawn = figure(results, kind, **options)
    return pyplot.titled(drawn.plot(ax), drawn.caption)


def _listed(values: Any) -> list[Any]:
    return list(values) if is_sequence(values) else [values]


def _levels(cuts: Any) -> list[sp.Expr]:
    levels = [number(level, "a level") for level in _listed(cuts)]
    if not all(level.is_number and 0 < level <= 1 for level in levels):
        raise InvalidInput(f"the levels of cuts are numbers above 0 and at most 1, not {cuts}")
    return levels


def _ranges(between: Any) -> list[Range]:
    if between is None:
        return []
    parts = _listed(between)
    pairs = parts if all(is_sequence(part) or isinstance(part, sp.Interval) for part in parts) else [parts]
    ranges = [[number(x, "an end") for x in (p.args[:2] if isinstance(p, sp.Interval) else p)] for p in pairs]
    if not all(len(ends) == 2 and all(x.is_number for x in ends) and ends[0] < ends[1] for ends in ranges):
        raise InvalidInput(f"between takes two numbers, the lower first, not {between}")
    return [(float(lo), float(hi)) for lo, hi in ranges]
