"""What the names and the index of a pandas object say about its values."""

from collections.abc import Collection, Sequence
from typing import Any

from symbelief.errors import InvalidInput


def as_tally(data: Any, labels: Collection[Any]) -> Any:
    """A Series that pandas made by counting, as a mapping to counts. Any other data is returned as it is."""
    if not hasattr(data, "iloc") or data.ndim != 1:
        return data
    named, index = data.index.names != [None], data.index
    counted = data.name in ("count", "proportion") and (named or type(index).__name__ != "RangeIndex")
    binned = hasattr(index, "left") or hasattr(index, "categories")
    grouped = data.dtype.kind in "iu" and (binned or (data.name is None and named))  # as from groupby().size()
    if not (counted or grouped):
        return data
    if labels and (counted or not set(data) <= set(labels)):
        return data.to_dict()
    if labels or binned or index.dtype.kind in "biuf" or hasattr(index, "levels"):
        raise InvalidInput(
            "this Series could hold observations, or the count of each value in its index; "
            "pass .tolist() for observations, or .to_dict() for counts"
        )
    return data


def in_label_order(table: Any, labels: Sequence[Any]) -> Any:
    """A DataFrame with a column for each label, or such a row, in the labels' order. Other data is left as it is."""
    if not labels or not hasattr(table, "iloc"):
        return table
    names = table.axes[-1]
    if len(names) == len(labels) and set(names) == set(labels):
        return table.take([names.get_loc(label) for label in labels], axis=table.ndim - 1)
    if type(names).__name__ != "RangeIndex" and set(names) & set(labels):
        raise InvalidInput(f"the names {list(names)!r:.100} are not the labels {list(labels)!r:.100}; give each once")
    return table


def check_aligned(first: Any, second: Any) -> None:
    """Rows are paired by position, which is not what two pandas objects with the same rows in other orders mean."""
    if all(hasattr(table, "iloc") for table in (first, second)):
        ours, theirs = list(first.index), list(second.index)
        if ours != theirs and set(ours) == set(theirs):
            raise InvalidInput("the two tables list their rows in different orders; call sort_index() on both")
