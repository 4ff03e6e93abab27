"""Bars for the lower and upper probabilities of events."""

from collections.abc import Sequence
from typing import Any

from symbelief.errors import InvalidInput, TooLarge
from symbelief.finite import Mass
from symbelief.imprecise import IDM
from symbelief.inference.belief import ParameterBelief
from symbelief.notation.display import Label, Name
from symbelief.report.plots.chart import Axis, Chart, Mark, rectangle
from symbelief.report.plots.sampling import to_float
from symbelief.report.plots.series import Series, shared

MAX_BARS = 60


def bars(series: Sequence[Series], events: Sequence[Any] = ()) -> Chart:
    """A solid bar up to the lower probability of each event, and a tinted one up to the upper."""
    results = [each.result.next if isinstance(each.result, IDM) else each.result for each in series]
    frame = shared([getattr(result, "frame", None) for result in results], "frame")
    if events:
        names = [frame.cell(frame.mask(event)) if frame else event for event in events]
    elif frame:
        events, names = [[label] for label in frame], list(map(Label, frame))
    else:
        raise InvalidInput("bars need a finite frame, or events=[...]")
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
