"""Read data, in whatever form it is given, into a `Sample`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.conditions import as_conditions, check_names
from symbelief.exact.symbols import symbols_in
from symbelief.finite import Mass
from symbelief.models.sample import MAX_LISTED_POINTS, Point, Sample, Summary, as_count, is_sequence
from symbelief.models.tables import as_tally, in_label_order
from symbelief.models.uncertain import Uncertain, is_bin

if TYPE_CHECKING:
    from symbelief.models.model import Model

MAX_DISTINCT_ITEMS = 50_000

Place = Callable[[Any], str]
"""Says where in the data an item stands."""


def read(model: "Model", data: Any) -> Sample:
    if isinstance(data, Sample):
        return _own(model, data)
    data = as_tally(data, getattr(model, "labels", ()) if model.dimension is None else ())
    if isinstance(data, Mapping) and not isinstance(data, Mass):
        counts = {item: as_count(count, f"the count of {item!r}")[0] for item, count in data.items()}
        samples = _tallied(model, counts, lambda item: "")
    elif is_sequence(data) and not _is_evidence(data):
        samples = _listed(model, _items(model, data))
    elif data is None:
        raise InvalidInput("data is a list, an array or a Summary, not None; an empty list means no data")
    else:
        samples = _tallied(model, {data[()] if hasattr(data, "dtype") else data: 1}, lambda item: "")
    sample = _joined(model, samples)
    symbols = sample.free_symbols
    check_names(symbols | model.free_symbols)
    if shared := symbols & set(model.parameters):
        raise InvalidInput(f"the data mentions the unknown parameter {shared.pop()}; use another symbol in the data")
    return sample


def _meaning(model: "Model") -> Any:
    return type(model), model.support, getattr(model, "statistic", None), getattr(model, "labels", None)


def _own(model: "Model", sample: Sample) -> Sample:
    """A sample that another kind of model made is read again, since its total means something else."""
    if sample.meaning in (None, _meaning(model)):
        return sample
    if sample.points is None and sample.size != 0:
        raise InvalidInput("this sample was summarised for another model; pass the data themselves")
    return read(model, dict([*(sample.points or ()), *sample.uncertain]))


def is_missing(item: Any) -> bool:
    return item is None or item is sp.nan or type(item).__name__ in ("NAType", "NaTType") or bool(item != item)


def _items(model: "Model", data: Any) -> Any:
    """A list, or an array of numbers with a row for each observation."""
    if isinstance(data, set | frozenset):
        raise InvalidInput("a set cannot hold repeated observations; give a list, or Uncertain(set) for one of them")
    labels = getattr(model, "labels", [*map(str, model.parameters)]) if model.dimension else ()
    data = in_label_order(data, labels)
    if hasattr(data, "to_numpy"):
        # The nullable types of pandas, such as Int64, would otherwise turn whole numbers into floats.
        data = data.to_numpy(dtype=object) if str(getattr(data, "dtype", "")).istitle() else data.to_numpy()
    shape = getattr(data, "shape", ())
    if len(shape) > 1 and model.dimension is None:
        if sum(length > 1 for length in shape) > 1:
            raise InvalidInput(f"the data is a table of shape {tuple(shape)}; pass one column of it")
        data = data.ravel() if hasattr(data, "dtype") else list(data)
    if hasattr(data, "dtype") and data.dtype.kind in "fiu" and data.ndim <= 2 and not hasattr(data, "mask"):
        return [tuple(data)] if model.dimension and data.ndim == 1 else data
    items = data.tolist() if hasattr(data, "tolist") else list(data)
    if model.dimension and items and not any(is_sequence(x) or _is_evidence(x) for x in items):
        return [tuple(items)]
    named = labels and any(hasattr(kind, "iloc") for kind in set(map(type, items)))
    return [in_label_order(item, labels) for item in items] if named else items


def _listed(model: "Model", items: Any) -> list[Sample]:
    def place(item: Any) -> str:
        same = (i for i, other in enumerate(map(_hashable, items)) if other is item or _alike(other, _hashable(item)))
        return f"at position {next(same)} of the data: "

    column, rest = _split(items, model.dimension)
    sample = None if column is None else _column(model, column, place)
    left = rest if sample else _as_list(items)
    try:
        counts = Counter(left)
    except TypeError:
        counts = Counter(map(_hashable, left))
    return _tallied(model, counts, place) + ([sample] if sample else [])


def _as_list(items: Any) -> list[Any]:
    """Narrow floats keep their type, which tells how many of their digits were meant."""
    if getattr(items, "ndim", 1) == 2:
        return list(zip(*map(_as_list, items.T), strict=True))
    plain = isinstance(items, list) or (items.dtype.kind == "f" and items.itemsize < 8)
    return list(items) if plain else items.tolist()


def _alike(first: Any, second: Any) -> bool:
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(_alike, first, second))
    return is_missing(first) and is_missing(second) if is_missing(first) or is_missing(second) else first == second


def _split(items: Any, dimension: int | None) -> tuple[Any, list[Any]]:
    """The plain numbers or vectors of a long list as an array, and the other items."""
    if len(items) <= MAX_LISTED_POINTS:
        return None, []
    if not isinstance(items, list):
        return items, []
    import numpy as np

    plain = {float, int, np.float64, np.int64}
    if dimension:
        if not set(map(type, items)) <= {tuple, list} or set(map(len, items)) != {dimension}:
            return None, []
        items = list(chain.from_iterable(items))
    rest = [] if set(map(type, items)) <= plain else [item for item in items if type(item) not in plain]
    column = np.array([item for item in items if type(item) in plain] if rest else items)
    rounded = column.dtype.kind == "f" and (np.abs(column) >= 2**53).any() and int in map(type, items)
    if column.dtype == object or rounded or (dimension and rest):
        return None, []
    return column.reshape(-1, dimension) if dimension else column, rest


def _column(model: "Model", values: Any, place: Place) -> Sample | None:
    """Summarise many distinct observations without making a SymPy number of each, if the model allows it."""
    import numpy as np

    ordered = np.sort(values, axis=0)
    if np.count_nonzero(ordered[1:] != ordered[:-1]) < MAX_LISTED_POINTS:
        return None
    values = values if model.dimension else ordered
    table = values.reshape(len(values), -1)
    # Whatever lies between two valid values is valid, unless it ought to be whole.
    parts = (*table.T, table.sum(axis=1), np.isnan(table).any(axis=1))
    extremes = [pick(part) for part in parts for pick in (np.argmin, np.argmax)]
    fractional = np.flatnonzero(model.discrete and (table != np.rint(table)).any(axis=1))
    witnesses = _as_list(values[[*extremes, *fractional[:MAX_LISTED_POINTS]]])
    checked = _tallied(model, dict.fromkeys(witnesses, 1), place)[0]
    total = model._column_total(values) if len(fractional) < MAX_LISTED_POINTS else None
    return None if total is None else Sample(sp.Integer(len(values)), total, conditions=checked.conditions)


def _tallied(model: "Model", counts: Mapping[Any, Any], place: Place) -> list[Sample]:
    if len(counts) > MAX_DISTINCT_ITEMS:
        raise TooLarge(f"this model takes up to {MAX_DISTINCT_ITEMS:,} distinct values; round them, or give a Summary")
    points: Counter[Point] = Counter()
    uncertain: Counter[Uncertain] = Counter()
    samples = []
    conditions = [count >= 0 for count in counts.values() if isinstance(count, sp.Basic)]
    for item, count in counts.items():
        try:
            observed = _observation(model, item)
            if isinstance(observed, Sample):
                samples += [observed] * _repeats(count)
            elif isinstance(observed, Uncertain):
                uncertain[observed] += count
                conditions += observed.conditions
            elif observed is not ...:
                point, implied = model._point(observed)
                _check_text(observed, point)
                points[point] += count
                conditions += implied
        except InvalidInput as error:
            raise InvalidInput(f"{place(item)}{error}") from None
    counted = _merged([points.items()])
    size = sp.Add(*(count for _, count in counted))
    return [Sample(size, model._total(counted), counted, _merged([uncertain.items()]), tuple(conditions)), *samples]


def _check_text(value: Any, point: Point) -> None:
    """Entries such as "n/a", "3-5" and "12/05/2020" would pass for arithmetic."""
    if isinstance(value, tuple):
        for part, read_as in zip(value, point, strict=True):
            _check_text(part, read_as)
    elif isinstance(value, str) and value != point and (symbols_in(point) or re.search(r"\d *- *\d|/.*/", value)):
        raise InvalidInput(
            f"{value!r:.60} is text, not a number; write ... for an unknown value, an Interval for a range, "
            "or a SymPy symbol, and use Categorical for labels"
        )


def _repeats(count: Any) -> int:
    if not isinstance(count, int):
        raise InvalidInput("a Summary cannot be given a count; put it in a list")
    return count


class _Counts(dict[Any, Any]):
    """A mapping that is one observation, made hashable so that equal ones are grouped."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))


def _hashable(item: Any) -> Any:
    if isinstance(item, set | frozenset):
        return frozenset(item)
    if isinstance(item, dict):
        return _Counts(item)
    if _is_evidence(item) or not is_sequence(item):
        return item[()] if getattr(item, "ndim", None) == 0 and item.__hash__ is None else item
    return tuple(map(_hashable, item))


def _is_evidence(item: Any) -> bool:
    return item is ... or isinstance(item, Summary | Sample | Uncertain | Mass | sp.Set)


def _observation(model: "Model", item: Any) -> Any:
    """A Sample, an Uncertain, ``...``, or else the raw value of a precise observation."""
    if isinstance(item, Summary):
        return model._summarised(item)
    if isinstance(item, Sample):
        return _own(model, item)
    if item is ...:
        return item
    if is_missing(item):
        raise InvalidInput(f"the value is missing ({item}); write ... in its place to mark it as unknown, or drop it")
    if isinstance(item, dict) and not model.dimension:
        raise InvalidInput(f"{dict(item)!r:.60} is a mapping; write Uncertain(...) around it if it is a contour")
    if isinstance(item, frozenset) or _is_evidence(item) or is_bin(item):
        return model._uncertain(item if isinstance(item, Uncertain) else Uncertain(item))
    return item


def _joined(model: "Model", samples: Sequence[Sample]) -> Sample:
    filled = [sample for sample in samples if sample.size != 0] or samples[-1:]
    listed = [sample.points for sample in filled if sample.points is not None]
    return Sample(
        sp.Add(*(sample.size for sample in filled)),
        model._add_totals([sample.total for sample in filled]),
        _merged(listed) if len(listed) == len(filled) or filled[0].size == 0 else None,
        _merged([sample.uncertain for sample in samples]),
        as_conditions([sample.conditions for sample in samples]),
        _meaning(model),
    )


def _merged(tallies: Iterable[Iterable[tuple[Any, Any]]]) -> tuple[tuple[Any, sp.Expr], ...]:
    counts: Counter[Any] = Counter()
    for tally in tallies:
        for item, count in tally:
            counts[item] += count
    return tuple((item, sp.S(count)) for item, count in counts.items() if count != 0)
