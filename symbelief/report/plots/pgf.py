"""A chart as pgfplots source."""

from symbelief.notation.display import Cell
from symbelief.notation.escape import escape
from symbelief.notation.printer import Printer
from symbelief.report.plots.chart import TINT, Axis, Chart, Mark, Point

PREAMBLE = (r"\usepackage{pgfplots}", r"\pgfplotsset{compat=1.16}")
_WIDTH = 8  # cm
_STYLES = {
    "line": "line width=1pt, line join=round, {dashes}",
    "guide": "line width=0.5pt, line join=round, {dashes}",
    "area": f"fill, fill opacity={TINT}, line width=0.5pt, line join=round, area legend",
    "band": f"fill, fill opacity={TINT}, draw=none",
    "solid": "fill, line width=0.5pt, area legend",
    "dots": "only marks, mark=*, mark size=1.6pt",
}


def source(chart: Chart) -> str:
    options = [
        f"scale only axis, width={_WIDTH}cm, height={_WIDTH * chart.aspect:.2f}cm, clip=false, scaled ticks=false",
        "axis lines*=left, tick align=outside" if chart.framed else "hide axis",
        *_axis("x", chart.x),
        *_axis("y", chart.y),
        r"tick label style={font=\footnotesize}, legend pos=outer north east, legend cell align=left",
        r"legend style={draw=none, font=\small}",
    ]
    notes = [rf"\node[{n.side}, font=\small] at {_at(n.point, chart)} {{{_label(n.label)}}};" for n in chart.notes]
    body = [*(_mark(mark, chart) for mark in chart.marks), *notes]
    opening = "\\begin{tikzpicture}\n\\begin{axis}[\n  " + ",\n  ".join(options) + "]"
    return "\n".join([opening, *body, r"\end{axis}", r"\end{tikzpicture}"])


def _axis(name: str, axis: Axis) -> list[str]:
    lo, hi = (_number(end, axis) for end in axis.limits)
    places = ", ".join(_number(value, axis) for value, _ in axis.ticks) or r"\empty"
    labels = ",".join(f"{{{_label(label)}}}" for _, label in axis.ticks)
    return [
        f"{name}min={lo}, {name}max={hi}, {name}label={{{_label(axis.label)}}}",
        f"{name}tick={{{places}}}, {name}ticklabels={{{labels}}}",
    ]


def _mark(mark: Mark, chart: Chart) -> str:
    red, green, blue = bytes.fromhex(mark.colour)
    options = f"color={{rgb,255:red,{red};green,{green};blue,{blue}}}, " + _STYLES[mark.kind].format(dashes=mark.dashes)
    points = [_at(point, chart) for point in mark.points]
    lines = "\n  ".join(" ".join(points[start : start + 5]) for start in range(0, len(points), 5))
    path = f"coordinates {{\n  {lines}}}{' -- cycle' * mark.is_filled};"
    if mark.label is None:
        return rf"\addplot[{options}, forget plot] {path}"
    return f"\\addplot[{options}] {path}\n\\addlegendentry{{{{{_label(mark.label)}}}}}"


def _at(point: Point, chart: Chart) -> str:
    return f"({_number(point[0], chart.x)},{_number(point[1], chart.y)})"


def _number(value: float, axis: Axis) -> str:
    """TeX computes with five digits, so an axis that needs more runs from 0 to 1 under its true tick labels."""
    lo, hi = axis.limits
    is_tame = 0.01 < hi - lo < 1000 and max(-lo, hi) < 20 * (hi - lo)
    return f"{value if is_tame else (value - lo) / (hi - lo):.5f}".rstrip("0").rstrip(".")


def _label(cell: Cell) -> str:
    if cell is None or isinstance(cell, str):
        return escape(cell or "")
    return "".join(map(_label, cell)) if isinstance(cell, tuple) else rf"\({Printer(digits=4)(cell).tex}\)"
