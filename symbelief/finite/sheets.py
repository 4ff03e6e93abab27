"""Read a pandas table, perhaps from a spreadsheet, where a set can only be text."""

import re
from typing import Any

from symbelief.errors import InvalidInput
from symbelief.finite.frame import Frame

SEPARATORS = re.compile("[,;|]")
BRACKETED = re.compile(r"(?:frozenset\()?\{(.*)\}\)?|\[(.*)\]|\((.*)\)", re.DOTALL)
SIGNS = {"Ω": ..., "...": ..., "∅": (), "frozenset()": ()}


def rows(table: Any, what: str) -> list[tuple[Any, Any]]:
    """The values are in the column "m" or "mass", or else the last; the keys are in "set", the first or the index."""
    names = list(table.columns)
    values = next((name for name in ("m", "mass") if name in names), names[-1] if 0 < len(names) < 3 else None)
    if values is None:
        raise InvalidInput(f"cannot tell which columns hold {what}; name them 'set' and 'm'")
    indexed = table.index.name == "set" or len(names) != 2
    keys = table["set"] if "set" in names else table.index if indexed else table[names[names[0] == values]]
    return list(zip(keys, table[values].to_numpy(), strict=True))


def cell_mask(frame: Frame, cell: Any) -> int:
    """The mask of an event, or of a set that is written out: ``a, b``, ``{a, b}``, or as pandas writes a frozenset."""
    if not isinstance(cell, str) or cell in frame or not (cell := cell.strip()) or cell in frame:
        return frame.mask(cell)
    if cell in SIGNS:
        return frame.mask(SIGNS[cell])
    by_text = {str(label): label for label in frame}
    if len(by_text) < len(frame) or any(map(SEPARATORS.search, by_text)):
        raise InvalidInput(f"{cell!r} is not a label, and the labels cannot be told apart in text; give lists")
    inside = match[match.lastindex or 0] if (match := BRACKETED.fullmatch(cell)) and cell not in by_text else cell
    by_text = {repr(label): label for label in frame} | by_text
    names = [name for part in SEPARATORS.split(inside) if (name := part.strip())]
    return frame.mask([by_text.get(name, name) for name in names] if names or match else cell)
