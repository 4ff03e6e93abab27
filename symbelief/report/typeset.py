"""Blocks as the paragraphs, displayed equations and tables of a LaTeX document."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from symbelief.notation import boxes
from symbelief.notation.boxes import Box, displayed
from symbelief.notation.escape import escape, syllables
from symbelief.notation.layout import Block, Grid, Sentence, column_widths
from symbelief.notation.tex import columns

_MAX_UNBROKEN_LINES = 24  # a longer table may break across pages
_KEEP_WITH_NEXT = r"{\postdisplaypenalty=10000"
DISPLAY_OPENINGS = (r"\[", r"\begin{align*}", r"\begin{gather*}", _KEEP_WITH_NEXT)
_PARAGRAPHS = {
    "text": "\n\n%s",
    "heading": "\n\n\\medskip{\\bfseries %s\\par}\\nopagebreak",
    "note": "\n\n\\nopagebreak{\\centering\\parskip=0pt %s\\par}",
}


def prose(text: str) -> str:
    """Escaped text. A word too long for a line may break anywhere."""
    pieces = re.split(r"(\S{25,})", text)
    return "".join(
        r"\allowbreak{}".join(map(escape, syllables(piece) if index % 2 else [piece]))
        for index, piece in enumerate(pieces)
    )


def centered(tex: str) -> str:
    return f"\\begin{{center}}\n{tex}\n\\end{{center}}"


def write(blocks: Sequence[Block], width: float) -> str:
    """Equations and tables are displays in the paragraph before them, so that no page ends between the two.

    Nor does one end between a display and its "where" or "provided" line.
    """
    written: list[str] = []
    for is_short, run in groupby(blocks, lambda block: isinstance(block, Box) and block.width <= width):
        group: list[Any] = list(run)
        if is_short and len(group) > 1:
            lines = " \\\\\n".join(boxes.guarded(box.tex) for box in group)
            written.append(f"\n\\begin{{gather*}}\n{lines}\n\\end{{gather*}}")
        else:
            for block in group:
                if isinstance(block, Sentence) and block.role == "note" and written[-1:] and _is_display(written[-1]):
                    written[-1] = f"\n{_KEEP_WITH_NEXT}{written[-1]}}}%"
                written.append(_block(block, width))
    return "".join(written).strip()


def _is_display(tex: str) -> bool:
    return tex.endswith((r"\]", r"\end{align*}", r"\end{gather*}"))


def _block(block: Block, width: float) -> str:
    if isinstance(block, Sentence):
        return _PARAGRAPHS[block.role] % "".join(_in_sentence(piece, width) for piece in block.pieces(width)).strip()
    if isinstance(block, Grid):
        return "".join(f"\n{tex}" for header, body in block.fitted(width) for tex in _tables(header, body, width))
    return "\n" + _equation(block, width)


def _in_sentence(piece: str | Box | list[Box], width: float) -> str:
    if isinstance(piece, str):
        return prose(piece)
    return f"\n{_equation(piece[0], width)}\n" if isinstance(piece, list) else rf"\({piece.tex}\)"


def _display(tex: str) -> str:
    return f"\\[\n{tex}\n\\]"


def shrunk(tex: str) -> str:
    """What could not be broken is scaled down, if it really is wider than the line."""
    return rf"\resizebox{{\ifdim\width>0.98\linewidth 0.98\linewidth\else\width\fi}}{{!}}{{{tex}}}"


def _equation(box: Box, width: float) -> str:
    lines = [shrunk(_in_text(line)) if line.width > width else line.tex for line in boxes.broken(box, width)]
    if len(lines) == 1:
        return _display(lines[0])
    line_break = " \\\\*\n&" if len(lines) < 5 else " \\\\\n&"  # the star keeps a short formula on one page
    return "\\begin{align*}\n&" + line_break.join(lines) + "\n\\end{align*}"


def _tables(header: list[list[Box]], body: list[list[Box]], width: float) -> Iterator[str]:
    alignment, head = columns(body or header), f"\\toprule\n{_rows(header)}\\midrule\n"

    def tabular(rows: list[list[Box]]) -> str:
        return f"\\begin{{tabular}}{{{alignment}}}\n{head}{_rows(rows)}\\bottomrule\n\\end{{tabular}}"

    if sum(column_widths(header + body)) > width + 1:
        step = _MAX_UNBROKEN_LINES // 2
        yield from (_display(shrunk(tabular(body[start : start + step]))) for start in range(0, len(body) or 1, step))
    elif sum(max(box.height for box in row) for row in body) > _MAX_UNBROKEN_LINES:
        # An unseen row of the widest cells lines the header up on the first run of TeX.
        widest = " & ".join(_in_text(max(column, key=lambda box: box.width)) for column in zip(*body, strict=True))
        frame = f"{widest} \\kill\n{head}\\endhead\n\\bottomrule\n\\endfoot\n"
        yield f"\\begin{{longtable}}{{{alignment}}}\n{frame}{_rows(body)}\\end{{longtable}}"
    else:
        yield _display(tabular(body))


def _in_text(box: Box) -> str:
    return rf"\({displayed(box)}\)" if box.tex else ""


def _rows(rows: list[list[Box]]) -> str:
    lines = [" & ".join(map(_in_text, row)) + " \\\\\n" for row in rows]
    spacious = any(box.height > 1 for row in rows for box in row)
    return ("\\addlinespace\n" * spacious).join(lines)
