"""A chart drawn by matplotlib, which is imported on first use."""

import re
from importlib.util import find_spec
from typing import Any

from symbelief.errors import SymbeliefError
from symbelief.notation.display import Cell, Label, Labels
from symbelief.notation.escape import printable
from symbelief.notation.printer import Printer
from symbelief.report.plots.chart import TINT, Chart, Mark

_WIDTH = 5.6  # inches
_SIDES = {  # an offset in points, and the alignment of the text
    "above": ((0, 4), "center", "bottom"),
    "below": ((0, -4), "center", "top"),
    "left": ((-4, 0), "right", "center"),
    "right": ((4, 0), "left", "center"),
}


class MissingMatplotlib(SymbeliefError, ImportError):
    """The extra ``plot`` is not installed."""


def new_axes(chart: Chart, managed: bool) -> Any:
    """Axes on a new figure. Only a ``managed`` figure is known to pyplot, which shows it and keeps it open."""
    if find_spec("matplotlib") is None:
        raise MissingMatplotlib(
            'drawing needs matplotlib; install symbelief with its extra: pip install ".[plot]". '
            "A figure in a .tex or .pdf report needs only pgfplots"
        )
    size = _WIDTH, 0.7 + (_WIDTH - 1) * chart.aspect
    if managed:
        from matplotlib import pyplot

        return pyplot.figure(figsize=size, layout="constrained").subplots()
    from matplotlib.figure import Figure

    return Figure(figsize=size, layout="constrained").subplots()


def draw(chart: Chart, ax: Any) -> Any:
    for mark in chart.marks:
        _mark(mark, ax)
    for note in chart.notes:
        offset, across, up = _SIDES[note.side]
        ax.annotate(_label(note.label), note.point, offset, textcoords="offset points", ha=across, va=up)
    for axis, drawn in ((chart.x, ax.xaxis), (chart.y, ax.yaxis)):
        drawn.set_ticks([value for value, _ in axis.ticks], [_label(label) for _, label in axis.ticks])
        drawn.set_label_text(_label(axis.label))
    ax.set(xlim=chart.x.limits, ylim=chart.y.limits)
    ax.spines[["top", "right"]].set_visible(False)
    if not chart.framed:
        ax.set_aspect("equal")
        ax.set_axis_off()
    if any(mark.label is not None for mark in chart.marks):
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def titled(ax: Any, title: str) -> Any:
    if title:
        ax.set_title(_label(title), wrap=True)
    return ax


def _mark(mark: Mark, ax: Any) -> None:
    across, up = zip(*mark.points, strict=True)
    colour, dashes = f"#{mark.colour}", mark.dashes.replace("dashdotted", "dashdot")
    # A legend leaves out a label that starts with an underscore, unless a zero-width space comes first.
    label = None if mark.label is None else "\u200b" * _label(mark.label).startswith("_") + _label(mark.label)
    if mark.is_filled:
        face, edge = (colour, 1 if mark.kind == "solid" else TINT), 0 if mark.kind == "band" else 0.8
        ax.fill(across, up, facecolor=face, edgecolor=colour, linewidth=edge, label=label)
    elif mark.kind == "dots":
        ax.plot(across, up, "o", color=colour, markersize=4, label=label)
    else:
        ax.plot(across, up, color=colour, linewidth=1.6 if mark.kind == "line" else 0.8, linestyle=dashes, label=label)


def _label(cell: Cell) -> str:
    """Text stays text. A formula is set as mathematics, if matplotlib's small TeX can read it."""
    from matplotlib.mathtext import MathTextParser

    if cell is None or isinstance(cell, str):
        return printable(cell or "").replace("$", r"\$")
    if isinstance(cell, tuple):
        return "".join(map(_label, cell))
    box = Printer(digits=4)(cell)
    if isinstance(cell, Label | Labels) or re.search(r"\\text\{(?![A-Za-z0-9]+\})", box.tex):
        return _label(box.plain)
    try:
        MathTextParser("path").parse(f"${box.tex}$")
    except ValueError:
        return _label(box.plain)
    return f"${box.tex}$"
