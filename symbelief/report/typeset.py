"""Blocks as the paragraphs, displayed equations and tables of a LaTeX document."""

import re
from collections.abc import Iterator, Sequence

from symbelief.notation import boxes
from symbelief.notation.boxes import Box
from symbelief.notation.escape import escape
from symbelief.notation.layout import Block, Grid, Sentence, column_widths
from symbelief.notation.tex import columns, displayed

_LONGEST_SHORT_TABLE = 24  # lines; a longer table may break across pages


def prose(text: str) -> str:
    """Escaped text. A word too long for a line may break anywhere."""
    pieces = re.split(r"(\S{25,})", text)
    return "".join(
        r"\allowbreak{}".join(map(escape, re.findall(r".{1,5}[\u0300-\u036f]*", piece))) if index % 2 else escape(piece)
        for index, piece in enumerate(pieces)
    )


def centered(tex: str) -> str:
    return f"\\begin{{center}}\n{tex}\n\\end{{center}}"


def write(blocks: Sequence[Block], width: float) -> str:
    written = ""
    for block in blocks:
        if isinstance(block, Sentence):
            pieces = (_in_sentence(piece, width) for piece in block.pieces(width))
            written += "\n\n" + "".join(pieces).strip()
        elif isinstance(block, Grid):
            tables = (table for header, body in block.fitted(width) for table in _tables(header, body, width))
            written += "\n\\nopagebreak\n" * bool(written) + "\n".join(tables)
        else:
            written += "\n" + _equation(block, width)
    return written.strip()


def _in_sentence(piece: str | Box | list[Box], width: float) -> str:
    if isinstance(piece, str):
        return prose(piece)
    return f"\n{_equation(piece[0], width)}\n" if isinstance(piece, list) else rf"\({piece.tex}\)"


def _equation(box: Box, width: float) -> str:
    # What cannot be broken is scaled down.
    lines = [
        rf"\resizebox{{0.98\linewidth}}{{!}}{{\(\displaystyle {line.tex}\)}}" if line.width > width else line.tex
        for line in boxes.broken(box, width)
    ]
    if len(lines) == 1:
        return f"\\[\n{lines[0]}\n\\]"
    return "\\begin{align*}\n&" + " \\\\\n&".join(lines) + "\n\\end{align*}"


def _tables(header: list[list[Box]], body: list[list[Box]], width: float) -> Iterator[str]:
    head = f"{{{columns(body or header)}}}\n\\toprule\n{_rows(header)}\\midrule\n"
    if sum(column_widths(header + body)) > width + 1:
        for start in range(0, len(body) or 1, _LONGEST_SHORT_TABLE // 2):
            rows = _rows(body[start : start + _LONGEST_SHORT_TABLE // 2])
            yield centered(
                f"\\resizebox{{\\linewidth}}{{!}}{{\\begin{{tabular}}{head}{rows}\\bottomrule\n\\end{{tabular}}}}"
            )
    elif sum(max(box.height for box in row) for row in body) > _LONGEST_SHORT_TABLE:
        yield f"\\begin{{longtable}}{head}\\endhead\n\\bottomrule\n\\endfoot\n{_rows(body)}\\end{{longtable}}"
    else:
        yield centered(f"\\begin{{tabular}}{head}{_rows(body)}\\bottomrule\n\\end{{tabular}}")


def _rows(rows: list[list[Box]]) -> str:
    lines = [" & ".join(rf"\({displayed(box)}\)" if box.tex else "" for box in row) + " \\\\\n" for row in rows]
    spacious = any(box.height > 1 for row in rows for box in row)
    return ("\\addlinespace\n" * spacious).join(lines)
