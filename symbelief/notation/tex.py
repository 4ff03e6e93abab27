"""Results as one LaTeX formula, for TeX or for a notebook."""

from typing import Any

from symbelief.notation import boxes
from symbelief.notation.boxes import Box, displayed
from symbelief.notation.layout import Block, Grid, Sentence, blocks
from symbelief.notation.printer import Printer

SLIDE_WIDTH = 28  # ems: the line of a beamer slide, the narrowest of the usual classes
_NOTEBOOK_WIDTH = 50
_NOTEBOOK_ROWS = 130


def latex(obj: Any, digits: int | None = None, *, full: bool = False, width: float = SLIDE_WIDTH) -> str:
    r"""Any result as LaTeX for math mode. It needs only the packages amsmath and amssymb.

    A list of results, or a dictionary of named ones, puts their tables side by side. ``digits`` rounds numbers to that
    many significant digits. A huge rational shows as a decimal unless ``full`` is set. Lines break at ``width`` ems.

    >>> from sympy.abc import theta, n, y
    >>> print(latex(theta**y * (1 - theta) ** (n - y)))
    \theta^{y} (1 - \theta)^{n - y}
    """
    show = Printer(digits, full, width)
    return formula(blocks(obj, show), show)


def notebook(obj: Any) -> str:
    """The form that MathJax and KaTeX both read. A long table is cut short, as the browser would stall on it."""
    show = Printer(width=_NOTEBOOK_WIDTH, target="web")
    shortened: list[Block] = []
    for block in blocks(obj, show):
        if isinstance(block, Grid) and (hidden := len(block.rows) - _NOTEBOOK_ROWS) > 1:
            shortened += [Grid(block.rows[:_NOTEBOOK_ROWS]), Sentence([f"and {hidden} more rows, which print() shows"])]
        else:
            shortened.append(block)
    return "$\\displaystyle " + formula(shortened, show).replace("\n", " ") + "$"


def formula(parts: list[Block], show: Printer) -> str:
    """Blocks one below the other."""
    rows: list[Box] = []
    for block in parts:
        if isinstance(block, Grid):
            rows += [_array(header, body) for header, body in block.fitted(show.width)]
        else:
            rows += boxes.broken(block.box(show) if isinstance(block, Sentence) else block, show.width)
    return boxes.stack(rows)


def _array(header: list[list[Box]], body: list[list[Box]]) -> Box:
    tex = "\n".join(
        [rf"\begin{{array}}{{{columns(body or header)}}}", r"\hline", _rows(header), _rows(body), r"\end{array}"]
    )
    return Box(tex.replace("\n\n", "\n"), "", 0, len(header) + len(body))


def columns(body: list[list[Box]]) -> str:
    """Centred columns, but flush left for the first and for those with long formulas."""
    others = list(zip(*body, strict=True))[1:]
    return "l" + "".join("l" if max(box.width for box in column) > 14 else "c" for column in others)


def _rows(rows: list[list[Box]]) -> str:
    if not rows:
        return ""
    heights = [max(box.height for box in row) for row in rows]
    texs = [boxes.guarded(" & ".join(map(displayed, row))) for row in rows]
    # Arrays leave no room between a fraction and a rule.
    texs[0] += rf" \rule{{0pt}}{{{1.2 + 1.4 * min(heights[0], 4):.1f}ex}}"
    return boxes.array_rows([*texs, r"\hline"], [*heights, 1])
