"""What a mass function shows: its table, its repr and its pandas table."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp

from symbelief.errors import SymbeliefError
from symbelief.exact.compact import compact, size
from symbelief.exact.conditions import Conditions
from symbelief.exact.numbers import exact
from symbelief.exact.parser import MAX_LENGTH
from symbelief.finite.code import code
from symbelief.finite.frame import Frame
from symbelief.finite.reading import comparison, sum_of
from symbelief.finite.transforms import as_array
from symbelief.finite.weights import Weights, shortened
from symbelief.notation import text
from symbelief.notation.derivation import equals
from symbelief.notation.display import Display, Name, Table

MAX_INLINE_CONFLICT_SIZE = 3
CONFLICT = Name("K")


def in_reading_order(weights: Weights) -> list[int]:
    """Small sets first, and those of one size in the order of their labels."""
    return sorted(sorted(weights.table, key=lambda mask: bin(mask)[:1:-1], reverse=True), key=int.bit_count)


def is_long(conflict: sp.Expr) -> bool:
    return size(conflict) > MAX_INLINE_CONFLICT_SIZE


def table(frame: Frame, weights: Weights, conditions: Conditions, name: Name = CONFLICT) -> Display:
    values = {mask: weights.share(weights.table[mask]) for mask in in_reading_order(weights)}
    where = []
    if not weights.is_numeric and is_long(conflict := compact(1 - weights.total)):
        # A long normaliser is written once, not in every row.
        where, positive = [(name, conflict)], comparison(compact(weights.total), strict=True)
        conditions = tuple(sp.Lt(conflict, 1, evaluate=False) if c == positive else c for c in conditions)
        for mask, value in values.items():
            if size(value) > size(weight := compact(weights.table[mask])):
                values[mask] = weight / (1 - conflict)
    rows = [(frame.cell(mask), value) for mask, value in values.items()]
    header = (Name("A"), Name("m", Name("A")))
    variables = [frame.heading()] if len(frame.variables) > 1 else []
    return Display(Table(header, rows, missing=0), *variables, where=where, provided=conditions)


def source(frame: Frame, weights: Weights, conditions: Conditions) -> str:
    """Python that builds the mass function again: with text for the values where that reads back, else with SymPy."""
    masses = {mask: weights.share(weights.table[mask]) for mask in in_reading_order(weights)}
    given = []
    if not weights.is_numeric:
        implied = {comparison(mass, strict=False) for mass in masses.values()}
        given = [condition for condition in conditions if condition not in implied]
        if (total := sum_of(shortened(masses))) != 1:
            given = list(dict.fromkeys([*given, equals(total, 1)]))  # true, but perhaps too hard to prove again
    write = _quoted if all(map(_reads_back, [*masses.values(), *given])) else code
    keys = [... if mask == frame.whole else tuple(frame.members(mask)) for mask in masses]
    values = map(write, masses.values())
    if any(key in frame for key in keys):  # the tuple would be read as a label, so lists stand for the sets
        entries = (f"({code(frame.members(mask))}, {value})" for mask, value in zip(masses, values, strict=True))
        body = f"[{', '.join(entries)}]"
    else:
        entries = (f"{'...' if key is ... else code(key)}: {value}" for key, value in zip(keys, values, strict=True))
        body = f"{{{', '.join(entries)}}}"
    facts = f", given=[{', '.join(map(write, given))}]" if given else ""
    return f"Mass({frame!r}, {body}{facts})"


def _quoted(value: sp.Basic) -> str:
    return repr(text(value, full=True))


def _reads_back(value: sp.Basic) -> bool:
    if value.is_Rational:
        return value.q.bit_length() < MAX_LENGTH  # so its digits are well within the limit
    try:
        parsed = exact(text(value, full=True))
    except SymbeliefError:
        return False
    if value.is_Relational:
        return parsed in (value, value.reversed)
    return parsed == value or (isinstance(parsed, sp.Expr) and compact(parsed - value) == 0)


def data_frame(frame: Frame, weights: Weights, columns: Mapping[str, Callable[[Any], sp.Expr]], dtype: Any) -> Any:
    """A pandas table with a row for each focal set, and a column for each function of it."""
    import pandas as pd

    masks = in_reading_order(weights)
    cells = {
        name: as_array([at(frame.members(mask)) for mask in masks], dtype or object) for name, at in columns.items()
    }
    return pd.DataFrame(cells, pd.Index(frame.subsets(masks), dtype=object, name="set"))
