"""Read data, in whatever form it is given, into a `Sample`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import as_conditions, check_names
from symbelief.models.sample import Point, Sample, Summary, as_count, is_sequence
from symbelief.models.uncertain import Uncertain

if TYPE_CHECKING:
    from symbelief.models.model import Model


def read(model: "Model", data: Any) -> Sample:
    points: Counter[Point] = Counter()
    uncertain: Counter[Uncertain] = Counter()
    samples, conditions = [], []
    for item, count, place in _groups(model, data):
        try:
            observed = _observation(model, item)
            if isinstance(observed, Sample):
                samples += [observed] * count
            elif isinstance(observed, Uncertain):
                uncertain[observed] += count
                conditions += observed.conditions
            elif item is not ...:
                point, implied = model._point(observed)
                points[point] += count
                conditions += implied
        except InvalidInput as error:
            raise InvalidInput(f"{place()}{error}") from None
        if isinstance(count, sp.Basic):
            conditions.append(count >= 0)
    counted = tuple((point, sp.S(count)) for point, count in points.items() if count != 0)
    grouped = tuple((each, sp.S(count)) for each, count in uncertain.items() if count != 0)
    size = sp.Add(*(count for _, count in counted))
    sample = _joined(model, [Sample(size, model._total(counted), counted, grouped, tuple(conditions)), *samples])
    _check_symbols(model, sample)
    return sample


def _groups(model: "Model", data: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Each distinct item with its count, and a function that says where it stands."""
    if isinstance(data, Mapping):
        for item, count in data.items():
            yield item, as_count(count, f"the count of {item!r}")[0], str
        return
    items = _items(model, data)
    try:
        counts = Counter(items)
    except TypeError:
        items = [_hashable(item) for item in items]
        counts = Counter(items)
    for item, count in counts.items():
        yield item, count, lambda item=item: _place(items, item) if is_sequence(data) else ""


def _place(items: list[Any], item: Any) -> str:
    return f"at position {next(i for i, other in enumerate(items) if other is item)} of the data: "


def _items(model: "Model", data: Any) -> list[Any]:
    if data is None or isinstance(data, set | frozenset):
        raise InvalidInput(f"data is a list, an array or a Summary, not {data!r:.60}; an empty list means no data")
    if not is_sequence(data) or _is_evidence(data):
        return [data[()] if hasattr(data, "dtype") else data]
    if hasattr(data, "to_numpy"):
        data = data.to_numpy()
    shape = getattr(data, "shape", ())
    if len(shape) == 2 and model.dimension is None:
        if min(shape) > 1:
            raise InvalidInput(f"the data is a table of shape {tuple(shape)}; pass one column of it")
        data = data.reshape(-1) if hasattr(data, "dtype") else list(data)
    # Narrow floats keep their type, which tells how many of their digits were meant.
    narrow = hasattr(data, "dtype") and data.dtype.kind == "f" and data.dtype.itemsize < 8
    items = data.tolist() if hasattr(data, "tolist") and not narrow else list(data)
    if model.dimension and items and not any(is_sequence(x) or _is_evidence(x) for x in items):
        return [tuple(items)]
    return items


def _hashable(item: Any) -> Any:
    if isinstance(item, set):
        return frozenset(item)
    if isinstance(item, Mapping):
        return frozenset(item.items()), Mapping
    if _is_evidence(item) or not is_sequence(item):
        return item.item() if getattr(item, "ndim", None) == 0 and item.__hash__ is None else item
    return tuple(map(_hashable, item))


def _is_evidence(item: Any) -> bool:
    return item is ... or isinstance(item, Summary | Sample | Uncertain | sp.Set) or hasattr(item, "contour")


def _observation(model: "Model", item: Any) -> Any:
    """A Sample, an Uncertain, or else the raw value of a precise observation."""
    if isinstance(item, Summary):
        return model._summarised(item)
    if isinstance(item, Sample) or item is ...:
        return item
    if isinstance(item, tuple) and item[-1:] == (Mapping,):
        return dict(item[0])
    if _is_missing(item):
        raise InvalidInput(f"the value is missing ({item}); write ... in its place to mark it as unknown, or drop it")
    if isinstance(item, frozenset) or _is_evidence(item):
        return model._uncertain(item if isinstance(item, Uncertain) else Uncertain(item))
    return item


def _is_missing(item: Any) -> bool:
    return item is None or item is sp.nan or type(item).__name__ in ("NAType", "NaTType") or bool(item != item)


def _joined(model: "Model", samples: list[Sample]) -> Sample:
    filled = [sample for sample in samples if sample.size != 0] or samples[:1]
    listed = [sample.points for sample in filled if sample.points is not None]
    return Sample(
        sp.Add(*(sample.size for sample in filled)),
        model._add_totals([sample.total for sample in filled]),
        _merged(listed) if len(listed) == len(filled) else None,
        _merged([sample.uncertain for sample in samples]),
        as_conditions([sample.conditions for sample in samples]),
    )


def _merged(tallies: list[Any]) -> tuple[tuple[Any, sp.Expr], ...]:
    counts: Counter[Any] = Counter()
    for tally in tallies:
        for item, count in tally:
            counts[item] += count
    return tuple((item, sp.S(count)) for item, count in counts.items())


def _check_symbols(model: "Model", sample: Sample) -> None:
    symbols = sample.free_symbols
    check_names(symbols | model.free_symbols)
    if shared := symbols & set(model.parameters):
        raise InvalidInput(f"the data mentions the unknown parameter {shared.pop()}; use another symbol in the data")
