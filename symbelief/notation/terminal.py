"""Results as plain text."""

import re
import unicodedata
from typing import Any

from symbelief.notation.layout import Block, Grid, Sentence, blocks
from symbelief.notation.printer import Printer


def text(obj: Any, digits: int | None = None, *, full: bool = False) -> str:
    """Any result as plain text, as `print` shows it. The options are those of `latex`.

    >>> from sympy.abc import p, q
    >>> text(p * (1 - p - q) ** 2)
    'p*(1 - p - q)^2'
    """
    show = Printer(digits, full)
    return "\n".join(_block(block, show) for block in blocks(obj, show))


def _block(block: Block, show: Printer) -> str:
    if isinstance(block, Grid):
        return _table(block)
    return (block.box(show) if isinstance(block, Sentence) else block).plain


def _table(grid: Grid) -> str:
    header, *body = ([_on_one_line(box.plain) for box in row] for row in grid.rows)
    widths = [max(map(_columns, column)) for column in zip(header, *body, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - _columns(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in (header, ["-" * min(width, 60) for width in widths], *body)
    )


def _on_one_line(cell: str) -> str:
    return re.sub(" +", " ", cell.replace("\n", ";")) if "\n" in cell else cell


def _columns(cell: str) -> int:
    """The width on a terminal, where a Chinese character takes two columns and an accent none."""
    if cell.isascii():
        return len(cell)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in cell)
