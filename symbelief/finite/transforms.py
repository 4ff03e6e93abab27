"""Vectors over all subsets, in binary order, and the one fast transform that links them."""

from contextlib import suppress
from functools import cache
from operator import add, sub
from typing import Any

from symbelief.errors import InvalidInput, TooLarge
from symbelief.finite.weights import Array, Weights

MAX_VECTOR_LABELS = 24
MAX_OBJECT_VECTOR_LABELS = 22
KINDS = ("m", "bel", "pl", "q", "b")


def check_vector(labels: int, kind: str = "m", limit: int = MAX_VECTOR_LABELS) -> None:
    if kind not in KINDS:
        raise InvalidInput(f"unknown kind of vector {kind!r}; choose from {', '.join(KINDS)}")
    if labels > limit:
        raise TooLarge(
            f"a vector on {labels} labels has 2**{labels} entries and the limit is 2**{limit}; "
            "ask for the sets that you need one by one"
        )


def transform(vector: Array, *, upward: bool, operation: Any = add) -> Array:
    """Accumulate over the supersets (``upward``) or the subsets of each set. The inverse operation undoes it."""
    import numpy as np

    for _ in range(len(vector).bit_length() - 1):
        # Each pass treats the highest bit and makes it the lowest, which keeps NumPy's inner loops long.
        lacking, having = vector.reshape(2, -1)
        vector = np.empty_like(vector)
        vector[0::2] = operation(lacking, having) if upward else lacking
        vector[1::2] = having if upward else operation(having, lacking)
    return vector


def to_vector(weights: Weights, labels: int, kind: str) -> Array:
    """The numerators, over the total weight, of one of `KINDS` at every subset."""
    import numpy as np

    masks, values = weights.arrays
    vector = np.zeros(1 << labels, values.dtype)
    vector[masks] = values
    if kind == "m":
        return vector
    if kind in ("bel", "pl"):
        vector[0] = 0
    vector = transform(vector, upward=kind == "q")
    return vector[-1] - vector[::-1] if kind == "pl" else vector


def to_masses(vector: Array, kind: str, one: Any) -> Array:
    """The inverse of `to_vector`. Bel and Pl leave out the empty set, which gets what is missing from ``one``."""
    if kind == "m":
        return vector
    if kind == "pl":
        return transform(one - vector[::-1], upward=False, operation=sub)
    masses = transform(vector, upward=kind == "q", operation=sub)
    if kind == "bel":
        masses[0] = one - vector[-1]
    return masses


def from_vector(vector: Array, total: int) -> Weights:
    """Integer weights from a vector of them."""
    masks = vector.nonzero()[0]
    return Weights(None, total, (masks, vector[masks]))


def values(weights: Weights, labels: int, kind: str, dtype: Any) -> Any:
    """One of `KINDS` at every subset: a list of exact values, or an array of the nearest floats."""
    machine = dtype is not None and weights.is_numeric and weights.total <= 2**53
    check_vector(labels, kind, MAX_VECTOR_LABELS if machine else MAX_OBJECT_VECTOR_LABELS)
    numerators = to_vector(weights, labels, kind)
    if dtype is not None and _is_float(dtype) and weights.is_numeric:
        # Either division is of exact operands, so it rounds once.
        return ((numerators if machine else numerators.astype(object)) / weights.total).astype(dtype, copy=False)
    exact = list(map(cache(weights.share), numerators.tolist()))
    return exact if dtype is None else as_array(exact, dtype)


def as_array(exact: list[Any], dtype: Any) -> Array:
    """Exact values as objects, or as the nearest floats."""
    import numpy as np

    if _is_float(dtype) and not all(value.is_number for value in exact):
        raise InvalidInput("masses with symbols have no float values; substitute numbers with subs first")
    return np.array(exact, dtype)


def _is_float(dtype: Any) -> bool:
    import numpy as np

    with suppress(TypeError):
        if (kind := np.dtype(dtype).kind) in "fO":
            return kind == "f"
    raise InvalidInput(f"masses cannot have the dtype {dtype!r}; ask for float")
