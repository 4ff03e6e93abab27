"""A box is a piece of a formula in both of its forms, LaTeX and plain text, with a size, so that lines can be broken.

Widths are generous estimates in ems; heights count lines of text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

# How tightly a box holds together, which decides where parentheses are needed.
SUM, OPERATOR, PRODUCT, POWER, ATOM = range(5)
INDENT = 1.0  # of a continued line
_SCRIPT_SCALE = 0.8
_WIDTH_CLASSES = {"ijl.,:;'!|": 0.3, " frstI()-": 0.4, "0123456789acegoz": 0.5, "mw%&#+<=>@": 0.85, "MW": 1.05}
_WIDTHS = {char: width for chars, width in _WIDTH_CLASSES.items() for char in chars}
_TEXT = re.compile(r"\\text\{[^{}]*\}")


class Box(NamedTuple):
    tex: str
    plain: str
    width: float
    height: int = 1
    level: int = ATOM
    rounded: bool = False  # holds a decimal that only approximates its number
    pieces: tuple["Box", ...] = ()  # the same content in a form that can be broken
    lead: str | None = None  # if set, a line may break here, and the next line starts with this LaTeX
    forced: bool = False  # the line does break here, if the formula needs several


def text_width(text: str) -> float:
    return sum(_WIDTHS.get(char, 1.0 if char > "ɏ" else 0.78 if char.isupper() else 0.55) for char in text)


def sign(tex: str, plain: str | None = None, width: float = 1.3) -> Box:
    """An operator or a relation, before which a line may break."""
    return Box(f" {tex} ", f" {plain or tex} ", width, lead=f"{tex} ")


EMPTY = Box("", "", 0)
GAP = Box("", "", 0, lead="")
MINUS = Box("-", "-", 0.8)
COMMA = Box(", ", ", ", 0.45, pieces=(Box(",", ",", 0.45), GAP))


def row(boxes: Iterable[Box], level: int = ATOM) -> Box:
    """Boxes one after another."""
    return join(EMPTY, boxes, level)


def join(separator: Box, boxes: Iterable[Box], level: int = ATOM) -> Box:
    """Boxes with a sign or a comma between each two."""
    pieces = items = tuple(boxes)
    if not items:
        return EMPTY
    texs, plains, widths, heights, _, rounded, _, _, _ = zip(*items, strict=True)
    if separator is not EMPTY:
        spaced = [separator] * (2 * len(items) - 1)
        spaced[::2] = items
        pieces = tuple(spaced)
    if "\n" in (plain := separator.plain.join(plains)):
        plain = _hanging([piece.plain for piece in pieces])
    width = sum(widths) + separator.width * (len(items) - 1)
    return Box(separator.tex.join(texs), plain, width, max(heights), level, any(rounded), pieces)


def _hanging(plains: Sequence[str]) -> str:
    """Join plain texts, keeping the lines of each one above one another."""
    joined = ""
    for plain in plains:
        joined += plain.replace("\n", "\n" + " " * len(joined.rpartition("\n")[2]))
    return joined


def fence(body: Box, left: str = "(", right: str = ")") -> Box:
    """A box between brackets that are as tall as it is."""
    opening, closing, first, last = _brackets(left, right, body.height > 1)
    plain = _hanging((left, body.plain, right)) if "\n" in body.plain else left + body.plain + right
    width = body.width + 2 * first.width
    return Box(opening + body.tex + closing, plain, width, body.height, ATOM, body.rounded, (first, body, last))


@cache
def _brackets(left: str, right: str, tall: bool) -> tuple[str, str, Box, Box]:
    """Their LaTeX on one line, and their boxes for a body that is broken over several."""
    opening, closing = (f"\\{bracket}" if bracket in "{}" else bracket for bracket in (left, right))
    size, width = (r"\bigg", 0.9) if tall else (r"\big", 0.5 if left == "{" else 0.42)
    apart = Box(f"{size}l{opening}", left, width), Box(f"{size}r{closing}", right, width)
    return (rf"\left{opening}", rf"\right{closing}", *apart) if tall else (opening, closing, *apart)


def at_least(level: int, box: Box) -> Box:
    """The box, in parentheses if it holds together less tightly than ``level``."""
    return box if box.level >= level else fence(box)


def call(head: Box, args: Iterable[Box], left: str = "(", right: str = ")") -> Box:
    return row([head, fence(join(COMMA, args), left, right)])


def slash(top: Box, bottom: Box) -> Box:
    top = at_least(POWER if re.fullmatch(r"\d+/\d+", top.plain) else PRODUCT, top)
    return row([top, GAP, Box("/", "/", 0.5), at_least(POWER, bottom)], PRODUCT)


def fraction(top: Box, bottom: Box) -> Box:
    """Stacked if it fits on the line; broken at a slash if not."""
    tex = rf"\frac{{{top.tex}}}{{{bottom.tex}}}"
    return slash(top, bottom)._replace(
        tex=tex, width=max(top.width, bottom.width) + 0.3, height=top.height + bottom.height
    )


def subscript(base: Box, index: Box) -> Box:
    """An index too long for the line is broken in square brackets instead."""
    plain = index.plain if index.level == ATOM and " " not in index.plain else f"({index.plain})"
    braced = f"{{{base.tex}}}" if "_" in base.tex and base.tex.endswith("}") else base.tex
    box = Box(
        f"{braced}_{{{index.tex}}}", f"{base.plain}_{plain}", base.width + _SCRIPT_SCALE * index.width, base.height
    )
    return box._replace(rounded=index.rounded, pieces=(base, fence(index, "[", "]")) if box.width > 12 else ())


def superscript(base: Box, exponent: Box) -> Box:
    plain = "^" + at_least(ATOM, exponent).plain
    raised = Box(f"^{{{exponent.tex}}}", plain, _SCRIPT_SCALE * exponent.width, rounded=exponent.rounded)
    return row([at_least(ATOM, base), raised], POWER)


def _lines(box: Box, width: float) -> list[Box]:
    """Break a box into lines, at the outermost places that make them fit."""
    result: list[list[Box]] = [[]]
    used = 0.0
    for word in _words(_fitting(box, 0.85 * width)):
        needed = sum(piece.width for piece in word)
        if (used + needed > width or word[0].forced) and used > 2 * INDENT:
            word[0] = word[0]._replace(tex=word[0].lead or "", width=1.3 if word[0].lead else 0)
            result.append([])
            used = INDENT
        result[-1] += word
        used += needed
    return [row(_merged(line)) for line in result]


def _merged(pieces: Iterable[Box]) -> Iterator[Box]:
    """The pieces of a line, with neighbouring words in one \\text again."""
    for is_text, run in groupby(
        (piece for piece in pieces if piece.tex), lambda piece: bool(_TEXT.fullmatch(piece.tex))
    ):
        box = row(run)
        yield box._replace(tex=box.tex.replace(r"}\text{", "")) if is_text else box


def _fitting(box: Box, width: float) -> Iterator[Box]:
    if box is not COMMA and (box.width <= width or not box.pieces):
        yield box
    else:
        for piece in box.pieces:
            yield from _fitting(piece, width)


def _words(pieces: Iterable[Box]) -> list[list[Box]]:
    """Runs of pieces that stay on one line; each but the first starts at a place to break."""
    words: list[list[Box]] = []
    for piece in pieces:
        if piece.lead is not None or not words:
            words.append([])
        words[-1].append(piece)
    return words


def stack(lines: Sequence[Box]) -> str:
    """LaTeX for lines one below the other, flush left."""
    if len(lines) < 2:
        return row(lines).tex
    gaps = [2 if line.tex.startswith(r"\begin{array}") else 1 for line in lines]
    return "\\begin{aligned}\n" + array_rows([f"&{line.tex}" for line in lines], gaps) + "\n\\end{aligned}"


def broken(box: Box, width: float) -> list[Box]:
    """The lines of a box, those after the first indented."""
    if box.width <= width:
        return [box]
    first, *rest = _lines(box, width)
    return [first, *(row([Box(r"\quad{}", "  ", INDENT), line]) for line in rest)]


def displayed(box: Box) -> str:
    """LaTeX for a cell of an array, where fractions would otherwise be small."""
    return rf"\displaystyle {box.tex}" if box.height > 1 else box.tex


def guarded(tex: str) -> str:
    """LaTeX for the start of a row, where a bracket would be read as an option of the line break before it."""
    return "{}" + tex if tex.startswith("[") else tex


def array_rows(rows: Sequence[str], heights: Sequence[int]) -> str:
    """The rows of an array, with more space around the tall ones."""
    gaps = (min(max(pair), 4) for pair in pairwise(heights))
    breaks = [" \\\\\n" if gap == 1 else f" \\\\[{gap}ex]\n" for gap in gaps]
    return "".join(tex + end for tex, end in zip(rows, [*breaks, ""], strict=True))
