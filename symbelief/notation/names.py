"""Words, labels, symbols and the names of quantities as boxes."""

import re
from collections.abc import Hashable
from numbers import Real
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.notation import boxes
from symbelief.notation.boxes import COMMA, EMPTY, GAP, Box, fence, join, text_width
from symbelief.notation.display import Labels, Name
from symbelief.notation.escape import GREEK, math_text, printable, syllables

if TYPE_CHECKING:
    from symbelief.notation.printer import Printer

_MARKS = {"hat": r"\hat", "bar": r"\bar", "lower": r"\underline", "upper": r"\overline"}
_WIDE_MARKS = _MARKS | {"hat": r"\widehat", "bar": r"\overline"}
_LETTERS = {name: name for name in GREEK.values()} | GREEK | {"lamda": "lambda"}
_SUBSCRIPT_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_SYMBOL = re.compile(r"\\?([^\W\d_]+?)(?:_?(bar|hat))?(?:([0-9]+)|_\{(.+)\}|_(.+?))?('*)")
_OPERATORS = {"sup": r"\sup", "inf": r"\inf", "max": r"\max", "min": r"\min", "log": r"\ln"}
_WORDS_ENDING_IN_HAT = ("chat", "that", "what")


def words(text: str, show: "Printer") -> Box:
    """Plain text. A long one can be broken between words, and inside a word that is too long for a line."""

    def piece(part: str) -> Box:
        return Box(math_text(part, show.target == "web"), part, text_width(part))

    box = piece(printable(text)) if text else EMPTY
    if box.width <= show.width / 3:
        return box
    parts = [part for word in re.findall(r"\S* ?", box.plain) for part in syllables(word)]
    return box._replace(pieces=join(GAP, map(piece, parts)).pieces)


def label(value: Hashable, show: "Printer") -> Box:
    if isinstance(value, str):
        hard_to_delimit = not value or value != value.strip() or "," in value
        return show(f"“{value}”" if hard_to_delimit else str(value))
    if isinstance(value, tuple):
        return fence(join(COMMA, (label(part, show) for part in value)))
    if isinstance(value, frozenset):
        return labels(Labels(sorted(value, key=_place)), show)
    if isinstance(value, sp.Basic) or type(value) is int:
        return show.verbatim(sp.Integer(value) if type(value) is int else value)
    return label(str(value), show)


def _place(value: Hashable) -> tuple[bool, Any]:
    """Numbers in their order, and then the rest alphabetically."""
    return (False, value) if isinstance(value, Real) else (True, str(value))


def labels(cell: Labels, show: "Printer") -> Box:
    if cell.whole:
        return Box(r"\Omega", "Ω", 0.8)
    if not cell.values:
        return show(sp.S.EmptySet)
    return fence(join(COMMA, map(show.label, cell.values)), "{", "}")


def name(cell: Name, show: "Printer") -> Box:
    if isinstance(cell.head, str):
        letter = None if cell.head == "Gamma" else _letter(cell.head)  # the law, not the function
        head = letter or _upright(cell.head, show)
    else:
        head = show.verbatim(cell.head)
    if cell.mark:
        head = _marked(head, cell.mark)
    if cell.sub is not None:
        head = boxes.subscript(head, _index(cell.sub, show) if isinstance(cell.sub, str) else show.script(cell.sub))
    inside = [join(COMMA, map(show.flagged, cell.args))] if cell.args else []
    if cell.given is not None:
        inside = [join(boxes.sign(r"\mid", "|", 0.9), [*inside, show.flagged(cell.given)])]
    return boxes.call(head, inside, *("[]" if cell.square else "()"))._replace(rounded=False) if inside else head


def symbol(written: str, show: "Printer") -> Box:
    """theta, alpha_1, y0, xbar and p' read as mathematics; any other name is text."""
    match = _SYMBOL.fullmatch(written.translate(_SUBSCRIPT_DIGITS))
    box = _letter(match[1]) if match and written not in _WORDS_ENDING_IN_HAT else None
    if not (match and box):
        reads_as_arithmetic = re.search(r"[-+*/^ ]|^[0-9.]", written)
        return show(written)._replace(level=boxes.SUM if reads_as_arithmetic else boxes.ATOM)
    if match[2]:
        box = _marked(box, match[2])
    if index := match[3] or match[4] or match[5]:
        box = boxes.subscript(box, _index(index, show))
    if primes := match[6]:
        box = Box(f"{{{box.tex}{primes}}}", "", box.width + 0.3 * len(primes))
    return box._replace(plain=printable(written))


def _letter(text: str) -> Box | None:
    """A Latin or Greek letter, in italics."""
    if text in _LETTERS:
        return Box("\\" + _LETTERS[text], text, 0.7)
    return Box(text, text, text_width(text) + 0.12) if re.fullmatch("[A-Za-z]", text) else None


def _upright(word: str, show: "Printer") -> Box:
    if word in _OPERATORS:
        return Box(_OPERATORS[word], word, text_width(word))
    return Box(rf"\mathrm{{{word}}}", word, text_width(word)) if re.fullmatch("[A-Za-z]+", word) else show(word)


def _index(text: str, show: "Printer") -> Box:
    return Box(text, text, text_width(text)) if re.fullmatch("[0-9]+", text) else _letter(text) or show(text)


def _marked(box: Box, mark: str) -> Box:
    """A hat or a bar, over the letter alone if that has a subscript."""
    match = re.fullmatch(r"(\\?[A-Za-z]+)(_\{.*\})", box.tex)
    letter, index = match.groups() if match and not box.pieces else (box.tex, "")
    plain = f"{box.plain}_{mark}" if mark in ("hat", "bar") else f"{mark} {box.plain}"
    command = _MARKS[mark] if box.width < 1 or index else _WIDE_MARKS[mark]
    return Box(f"{command}{{{letter}}}{index}", plain, box.width, box.height)
