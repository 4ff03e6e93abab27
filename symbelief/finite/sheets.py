"""Read a pandas table, perhaps from a spreadsheet, where a set can only be text."""

import re
from typing import Any

from symbelief.errors import InvalidInput
from symbelief.finite.frame import Frame

SEPARATORS = re.compile("[,;|]")
BRACKETED = re.compile(r"(?:frozenset\()?\{(.*)\}\)?|\[(.*)\]|\((.*)\)", re.DOTALL)
SIGNS = dict.fromkeys(["Ω", "\N{OHM SIGN}", "Θ", "...", "…"], ...) | dict.fromkeys(
    ["∅", "Ø", "set()", "frozenset()"], ()
)
VALUES = ("m", "mass")
DERIVED = ("bel", "pl")


def rows(table: Any, what: str) -> list[tuple[Any, Any]]:
    """The values are in the column "m" or "mass", or else the last; the keys are in "set", the other or the index."""
    from pandas import isna

    filled = table.notna().to_numpy()
    if filled.shape[1] > 1 and filled.any():  # without the blank margins of a sheet
        named = [not _heading(name).startswith("unnamed: ") for name in table.columns]
        numbered = table.index.dtype.kind == "i" and table.index.name is None
        table = table.iloc[filled.any(axis=1) | (not numbered), filled.any(axis=0) | named]
    names, index = list(map(_heading, table.columns)), _heading(table.index.name)
    values = [name for name in names if name in VALUES]
    if not values and len(names) <= (1 if table.index.name is not None else 2):
        values = [name for name in names[-1:] if what != "the masses" or name not in ("bel", "pl")]
    others = [name for name in names if name not in (*values, *DERIVED)]
    if "set" in names or index == "set":
        others = [name for name in names if name == "set"]
    elif len(others) > 1 and table.index.dtype.kind != "i":  # row numbers could pass for labels
        others = []
    if len(values) != 1 or len(others) > 1 or names.count(values[0]) > 1:
        raise InvalidInput(f"cannot tell which columns hold {what}; name them 'set' and 'm'")
    keys = table.iloc[:, names.index(others[0])] if others else table.index
    if any(isna(key) is True for key in keys):
        raise InvalidInput("a set is blank; write {} for the empty set, or read NA with keep_default_na=False")
    return list(zip(keys, table.iloc[:, names.index(values[0])].to_numpy(), strict=True))


def _heading(name: Any) -> str:
    return str(name).strip().lower()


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
    by_text = {quoted: label for label in frame for quoted in (repr(label), f'"{label}"')} | by_text
    names = [name for part in SEPARATORS.split(inside) if (name := part.strip())]
    return frame.mask([by_text.get(name, name) for name in names] if names or match else cell)
