"""Read tables as users give them, one column at a time."""

from collections.abc import Hashable, Sequence
from numbers import Number
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array

from symbelief.errors import InvalidInput
from symbelief.exact.numbers import exact
from symbelief.models.data import is_missing

Column = Any  # a pandas Series or a NumPy vector
MISSING = -1
WIDEST_RANGE = 1_000


def split(table: Any) -> list[Column]:
    """The columns of a DataFrame, each with its own dtype, or of anything that makes an array."""
    if hasattr(table, "iloc") and table.ndim == 2 and table.size:
        return [column for _, column in table.items()]
    # NumPy would turn the numbers in rows that also hold text into text.
    array = check_array(table, dtype=object if isinstance(table, list | tuple) else None, ensure_all_finite=False)
    if isinstance(table, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(table), None, array)
    if array.dtype.kind in "iu":  # transposing is far quicker on narrow integers
        array = array.astype(np.result_type(*map(np.min_scalar_type, (array.min(), array.max()))), copy=False)
    return list(np.ascontiguousarray(array.T))


def holds_numbers(column: Column) -> bool:
    """Whether the dtype, or for plain objects every value, is numeric. Booleans and categoricals are not."""
    if column.dtype == object:
        return all(is_missing(value) or (isinstance(value, Number) and not isinstance(value, bool)) for value in column)
    return column.dtype.kind in "iuf"


def factorize(column: Column, name: str) -> tuple[np.ndarray, Sequence[Hashable]]:
    """A code for each cell, `MISSING` for a gap, and the value of each code. Some values may not occur."""
    try:
        return _factorize(column, name)
    except TypeError as error:
        raise TypeError(f"{name}: each argument must be a string or a number ({error})") from None


def _factorize(column: Column, name: str) -> tuple[np.ndarray, Sequence[Hashable]]:
    if hasattr(column, "factorize"):
        codes, values = column.factorize()
        return codes, [_category(value, name) for value in np.asarray(values)]
    if column.dtype.kind in "iuf":
        present = column[~np.isnan(column)] if column.dtype.kind == "f" else column
        _refuse_infinity(present, name)
        low, high = (int(present.min()), int(present.max())) if len(present) else (0, -1)
        if high - low < WIDEST_RANGE and abs(low) < WIDEST_RANGE and (present is column or not (present % 1).any()):
            whole = column if present is column else np.where(np.isnan(column), low + MISSING, column)
            return whole.astype(np.int16) - np.int16(low), range(low, high + 1)
    positions: dict[Hashable, int] = {}
    cells = column.tolist() if column.dtype.kind in "US" else column
    codes = [MISSING if is_missing(cell) else positions.setdefault(cell, len(positions)) for cell in cells]
    return np.array(codes), [_category(value, name) for value in positions]


def _category(value: Any, name: str) -> Hashable:
    """Floats of any width name the same category."""
    if isinstance(value, float | np.floating):
        _refuse_infinity(value, name)
        return float(str(value))
    return value


def as_numbers(column: Column, name: str) -> np.ndarray:
    """The cells with NaN for a gap. A narrow float becomes the double that prints like it."""
    values = np.asarray(column)
    if values.dtype.kind == "f" and values.itemsize < 8:
        values = values.astype(bytes).astype(float)
    if values.dtype.kind not in "iuf":
        values = np.array([np.nan if is_missing(value) else value for value in values], object)
        if not holds_numbers(values):
            raise InvalidInput(f"{name} holds values that are not numbers; list it in categorical_features")
        if all(isinstance(value, float) for value in values):
            values = values.astype(float)
        else:
            values = np.array([value if is_missing(value) else exact(value) for value in values], object)
    _refuse_infinity(values.astype(float), name)
    return values


def _refuse_infinity(values: Any, name: str) -> None:
    if np.isinf(values).any():
        raise InvalidInput(f"{name} contains infinity; mark an unknown value with NaN or None")
