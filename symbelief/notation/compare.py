"""Several results in one display: side by side if each is a table with the same kind of rows."""

from collections.abc import Hashable, Mapping
from typing import Any

from symbelief.notation.display import Cell, Display, Heading, Label, Labels, Name, Table


def side_by_side(displays: Mapping[Hashable, Display], named: bool) -> Display:
    """Join displays, whose keys are their names or else their numbers."""
    tables = {key: _only_table(display) for key, display in displays.items()}
    joinable = {key: table for key, table in tables.items() if table is not None}
    if len(joinable) < len(tables) or len({table.header[0] for table in joinable.values()}) > 1:
        return Display(
            *(part for key, display in displays.items() for part in [Heading((Label(key), ":"))] * named + [display])
        )
    where = {}
    for key, display in displays.items():
        for name, value in display.where:
            shared = all(dict(other.where).get(name, value) == value for other in displays.values())
            where[name if shared else _indexed(name, key)] = value
    provided = dict.fromkeys(condition for display in displays.values() for condition in display.provided)
    return Display(_joined(joinable, named), where=where.items(), provided=provided)


def _only_table(display: Display) -> Table | None:
    """The display's one table, if the first column tells its rows apart."""
    match display.parts:
        case [Table(rows=rows) as table] if len({_row_key(row[0]) for row in rows}) == len(rows):
            return table
    return None


def _joined(tables: Mapping[Hashable, Table], named: bool) -> Table:
    by_row = [{_row_key(row[0]): row for row in table.rows} for table in tables.values()]
    stubs = {key: row[0] for rows in by_row for key, row in rows.items()}
    if all(isinstance(stub, Labels) for stub in stubs.values()):
        stubs = _in_frame_order(stubs)
    header = [next(iter(tables.values())).header[0]]
    body = [[stub] for stub in stubs.values()]
    for (key, table), rows in zip(tables.items(), by_row, strict=True):
        columns = table.header[1:]
        header += [Label(key)] if named and len(columns) == 1 else [_indexed(column, key) for column in columns]
        for line, stub in zip(body, stubs, strict=True):
            line += rows[stub][1:] if stub in rows else [table.missing] * len(columns)
    return Table(header, body)


def _in_frame_order(stubs: dict[Any, Labels]) -> dict[Any, Labels]:
    """Small sets first. The order of the labels is read off the largest sets."""
    largest_first = sorted(stubs.values(), key=lambda stub: -len(stub.values))
    labels = dict.fromkeys(label for stub in largest_first for label in stub.values)
    place = {label: index for index, label in enumerate(labels)}
    if any(stub.whole and len(stub.values) < len(labels) for stub in stubs.values()):  # the frames differ
        stubs = {key: Labels(stub.values) for key, stub in stubs.items()}
    keys = {key: (stub.whole, len(stub.values), sorted(place[x] for x in stub.values)) for key, stub in stubs.items()}
    return {key: stubs[key] for key in sorted(stubs, key=keys.__getitem__)}


def _row_key(stub: Cell) -> Any:
    # The order of labels differs between frames that are equal.
    return frozenset(stub.values) if isinstance(stub, Labels) and stub.values else stub


def _indexed(cell: Cell, key: Hashable) -> Cell:
    """m(A) of the second result is m_2(A)."""
    if isinstance(cell, Name) and cell.sub is None:
        return Name(cell.head, *cell.args, sub=Label(key), mark=cell.mark, given=cell.given, square=cell.square)
    return (cell, " (", Label(key), ")") if isinstance(cell, (str, tuple)) else Name(cell, sub=Label(key))
