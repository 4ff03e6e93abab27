"""Any result as a list of blocks (sentences, equations and grids), which each output format then writes in its way."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, Literal

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput
from symbelief.exact.numbers import exact
from symbelief.notation import boxes
from symbelief.notation.boxes import EMPTY, Box
from symbelief.notation.compare import side_by_side
from symbelief.notation.definitions import Definitions
from symbelief.notation.display import (
    Cell,
    Display,
    Displayable,
    Formula,
    Heading,
    Label,
    Labels,
    Name,
    Table,
    shown_symbols,
)
from symbelief.notation.printer import Printer

_COLUMN_GAP = 1.1  # ems
_NARROWEST_WRAPPED_COLUMN = 8
_VERDICTS = {sp.true: "always", sp.false: "never"}


@dataclass(frozen=True)
class Sentence:
    """Running text with formulas in it."""

    items: list[str | Box]
    role: Literal["text", "heading", "note"] = "text"

    def box(self, show: Printer) -> Box:
        pieces = (show(item) if isinstance(item, str) else item for item in self.items)
        return boxes.row(piece for box in pieces for piece in ((boxes.GAP, box) if box.plain[:1] != "," else (box,)))

    def pieces(self, width: float) -> Iterator[str | Box | list[Box]]:
        """The items for a paragraph. A formula too large to run in the text comes in a list, to be displayed."""
        after_display = False
        for item in self.items:
            if isinstance(item, str):
                yield item.lstrip(",. ") if after_display else item
            after_display = not isinstance(item, str) and (item.width > 0.6 * width or item.height > 2)
            if not isinstance(item, str):
                yield [item] if after_display else item


@dataclass(frozen=True)
class Grid:
    """A table; its first row is the header."""

    rows: list[list[Box]]

    def fitted(self, width: float) -> Iterator[tuple[list[list[Box]], list[list[Box]]]]:
        """The header rows and body rows of as many narrower tables as it takes. A long cell runs on in extra rows."""
        if sum(natural := column_widths(self.rows)) <= width:
            yield self.rows[:1], self.rows[1:]
            return
        rooms = [room - _COLUMN_GAP + 0.01 for room in _narrowed(natural, width)]
        cells = [list(map(boxes.broken, row, rooms)) for row in self.rows]
        # What cannot be broken may still be wider than its room.
        widths = [
            max(line.width for cell in column for line in cell) + _COLUMN_GAP for column in zip(*cells, strict=True)
        ]
        groups = [[0]]
        for column in range(1, len(widths)):
            if len(groups[-1]) > 1 and sum(widths[index] for index in groups[-1]) + widths[column] > width + 0.01:
                groups.append([0])
            groups[-1].append(column)
        for group in groups:
            header, *body = (list(map(list, zip_longest(*(row[i] for i in group), fillvalue=EMPTY))) for row in cells)
            yield header, [line for row in body for line in row]


Block = Sentence | Grid | Box


def column_widths(rows: list[list[Box]]) -> list[float]:
    return [max(box.width for box in column) + _COLUMN_GAP for column in zip(*rows, strict=True)]


def _narrowed(widths: list[float], line: float) -> list[float]:
    """Narrow the widest columns until all fit on the line; if that is too cramped, until each fits beside the first."""
    room = line
    for done, width in enumerate(sorted(widths)):
        if (share := room / (len(widths) - done)) < width:
            break
        room -= width
    if share >= _NARROWEST_WRAPPED_COLUMN:
        return [min(width, share) for width in widths]
    first = min(widths[0], 0.4 * line)
    return [first, *(min(width, line - first) for width in widths[1:])]


def blocks(obj: Any, show: Printer) -> list[Block]:
    display = _unfolded(as_display(obj))
    symbols = shown_symbols(display)
    own = {symbol for symbol in symbols if symbol.is_Dummy}
    return list(_blocks(display, show.telling_apart(own, symbols - own), frozenset([sp.true])))


def _unfolded(display: Display) -> Display:
    """The display with the results inside it replaced by what they show."""
    parts = (_unfolded(as_display(p)) if isinstance(p, (Display, Displayable)) else p for p in display.parts)
    return Display(*parts, where=display.where, provided=display.provided, digits=display.digits)


def as_display(obj: Any) -> Display:
    """What is shown for a result, for several of them, or for a plain value."""
    if isinstance(obj, Display):
        return obj
    if isinstance(obj, Displayable):
        return obj._display_()
    if hasattr(obj, "iloc"):  # a pandas table or series
        columns = obj.items() if obj.ndim == 2 else [("value" if obj.name is None else obj.name, obj)]
        cells = [[Label(name), *map(_as_cell, column.to_numpy())] for name, column in columns]
        header, *body = zip([obj.index.name or "", *map(Label, obj.index)], *cells, strict=True)
        return Display(Table(header, body))
    if isinstance(obj, (list, tuple, Mapping)) and obj:
        named = list(obj.items() if isinstance(obj, Mapping) else enumerate(obj, 1))
        if any(isinstance(result, (Displayable, Mapping)) for _, result in named):
            return side_by_side({name: as_display(result) for name, result in named}, isinstance(obj, Mapping))
    if isinstance(obj, Mapping):
        if obj and all(isinstance(key, sp.Basic) for key in obj):
            return Display(*(Formula(key, _as_cell(value)) for key, value in obj.items()))
        if obj and all(isinstance(value, Boolean) and not value.is_Symbol for value in obj.values()):
            rows = [[_as_key(key), _VERDICTS.get(condition, condition)] for key, condition in obj.items()]
            return Display(Table(["", "when"], rows))
        return Display(Table(["", "value"], [[_as_key(key), _as_cell(value)] for key, value in obj.items()]))
    if isinstance(obj, (list, tuple)) and obj and all(isinstance(item, Relational) for item in obj):
        return Display(sp.And(*obj, evaluate=False))
    return Display(obj if isinstance(obj, Table) else _as_cell(obj))


def _as_key(key: Any) -> Cell:
    return key if isinstance(key, (Name, Formula)) else Label(key)


def _as_cell(value: Any) -> Cell:
    if isinstance(value, (sp.Basic, str, Label, Labels, Name, Formula)):
        return value
    if isinstance(value, (set, frozenset)):
        return Label(frozenset(value))
    if isinstance(value, (bool, type(None))):
        return str(value)
    if isinstance(value, sp.MatrixBase):
        return value.as_immutable()
    if hasattr(value, "tolist") and getattr(value, "ndim", 0) > 0:
        return _as_cell(value.tolist())
    if isinstance(value, (list, tuple)):
        cells = [_as_cell(item) for item in value]
        in_sentence = isinstance(value, tuple) and any(isinstance(cell, str) and cell != cell.strip() for cell in cells)
        return tuple(cells) if in_sentence else Name("", *cells) if cells else Labels(())
    try:
        return exact(value)
    except InvalidInput as error:
        raise InvalidInput(f"cannot print a {type(value).__name__}: {error}") from None


def _blocks(display: Display, outer: Printer, said: frozenset[Cell]) -> Iterator[Block]:
    """``said`` holds the definitions and conditions that an enclosing display states."""
    if display.digits and not (outer.digits or outer.full):
        outer = replace(outer, digits=display.digits)
    # A name that already means something else is not used.
    meanings = dict(outer.definitions.pairs)
    where = [
        (name, value)
        for name, value in display.where
        if meanings.get(name, value) == value and not (isinstance(name, Name) and outer.is_taken(name, display))
    ]
    show = replace(outer, definitions=Definitions([*outer.definitions.pairs, *where])) if where else outer
    for part in display.parts:
        if isinstance(part, Display):
            yield from _blocks(part, show, said.union(display.where, display.provided))
        elif isinstance(part, Table):
            yield Grid([[show.flagged(cell) for cell in row] for row in (part.header, *part.rows)])
        elif isinstance(part, Heading):
            yield Sentence(list(_items(part.title, show)), "heading")
        elif isinstance(part, (str, tuple)):
            sentence = Sentence(list(_items(part, show)))
            has_words = any(isinstance(item, str) and item.strip(" ,;") for item in sentence.items)
            yield sentence if has_words else sentence.box(show)
        else:
            yield show.flagged(part)
    defined = [Formula(name, value) for name, value in where if (name, value) not in said]
    if defined := [formula for formula in defined if not _is_stated(formula, display)]:
        yield _listing("where", [show(formula) for formula in defined])
    if conditions := [condition for condition in display.provided if condition not in said]:
        yield _listing("provided", show.conditions(conditions))


def _is_stated(definition: Formula, display: Display) -> bool:
    name, value = definition.sides
    return any(
        _is_stated(definition, part) if isinstance(part, Display) else part.sides[0] == name and value in part.sides
        for part in display.parts
        if isinstance(part, (Display, Formula))
    )


def _items(cell: Cell, show: Printer) -> Iterator[str | Box]:
    if isinstance(cell, tuple):
        for item in cell:
            yield from _items(item, show)
    else:
        yield cell if isinstance(cell, str) else show.flagged(cell)


def _listing(word: str, formulas: Sequence[Box]) -> Sentence:
    items: list[str | Box] = [f"{word} ", formulas[0]]
    for formula in formulas[1:]:
        items += [" and " if formula is formulas[-1] else ", ", formula]
    return Sentence(items, "note")
