"""The conjunctive product of weights, by whichever of four kernels suits the sources."""

from collections.abc import Sequence, Sized
from math import prod
from operator import attrgetter

import sympy as sp

from symbelief.errors import TooLarge
from symbelief.exact.compact import compact
from symbelief.finite.transforms import MAX_OBJECT_VECTOR_LABELS, from_vector, to_masses, to_vector
from symbelief.finite.weights import INT64_LIMIT, Array, Weights, dtype_for

LOOP_PAIRS = 150  # below this, NumPy's overhead outweighs its speed
MAX_PAIRS = 25_000_000
MAX_SYMBOLIC_PAIRS = 300_000
MAX_COMMONALITY_SETS = 64


def intersect(sources: Sequence[Weights], labels: int) -> Weights:
    """Give each product of weights, one from each source, to the intersection of their sets."""
    if len(sources) > 2:
        sources = sorted(sources, key=attrgetter("is_numeric"), reverse=True)  # spare SymPy what ints can do
    result = sources[0]
    for done, source in enumerate(sources[1:], 1):
        if not (result.is_numeric and source.is_numeric):
            return _with_symbols([each.as_expressions() for each in (result, *sources[done:])])
        if len(result) * len(source) <= LOOP_PAIRS:
            result = by_loop(result, source)
            continue
        rest = [other for other in sources[done:] if other.is_numeric]
        if _transform_pays(result, rest, labels):
            return intersect([by_transform([result, *rest], labels), *sources[done + len(rest) :]], labels)
        check_pairs(len(result) * len(source), numeric=True)
        result = by_sorting(result, source, labels) if labels < 64 else by_loop(result, source)
    return result


def dempster_pair(first: Weights, second: Weights, frame: Sized) -> Weights:
    """The normalised product. Small sources skip the choice of a kernel, which would take longer than the work."""
    left, right = first._table, second._table
    if left and right and first.is_numeric and second.is_numeric and len(left) * len(right) <= LOOP_PAIRS:
        table = _products(left, right)
        if surviving := first.total * second.total - table.pop(0, 0):
            return Weights(table, surviving)
    return intersect([first, second], len(frame)).normalised()


def check_pairs(pairs: int, numeric: bool) -> None:
    if pairs > (limit := MAX_PAIRS if numeric else MAX_SYMBOLIC_PAIRS):
        raise TooLarge(f"{pairs:,} pairs of focal sets are over the limit of {limit:,}; approximate a source")


def _transform_pays(result: Weights, rest: Sequence[Weights], labels: int) -> bool:
    """Compare rough costs in nanoseconds, supposing that the result grows no further."""
    if labels > MAX_OBJECT_VECTOR_LABELS:
        return False
    small = result.total.bit_length() + sum(source.total.bit_length() for source in rest) < 64
    sparse = len(result) * sum(map(len, rest)) * (20 if small else 150)
    one_transform = labels * (4_000 + (1 << labels))
    return sparse > one_transform * (len(rest) + (2 if small else 30))


def by_loop(first: Weights, second: Weights) -> Weights:
    return Weights(_products(first.table, second.table), first.total * second.total)


def _products(first: dict[int, int], second: dict[int, int]) -> dict[int, int]:
    table: dict[int, int] = {}
    others = second.items()
    for mask, weight in first.items():
        for other_mask, other_weight in others:
            if (meet := mask & other_mask) in table:
                table[meet] += weight * other_weight
            else:
                table[meet] = weight * other_weight
    return table


def by_sorting(first: Weights, second: Weights, labels: int) -> Weights:
    """All pairs at once; sorting brings equal intersections together."""
    import numpy as np

    total = first.total * second.total
    (masks, values), (other_masks, other_values) = first.arrays, second.arrays
    meets = np.bitwise_and.outer(masks, other_masks).ravel()
    products = np.multiply.outer(values.astype(dtype_for(total)), other_values.astype(dtype_for(total))).ravel()
    if total < INT64_LIMIT and labels + (shift := int(products.max()).bit_length()) < 64:
        meets, products = _sorted_together(meets, products, shift)
    elif labels + (shift := len(meets).bit_length()) < 64:
        meets, order = _sorted_together(meets, np.arange(len(meets)), shift)
        products = products[order]
    else:
        order = meets.argsort()
        meets, products = meets[order], products[order]
    starts = np.flatnonzero(np.concatenate(([True], meets[1:] != meets[:-1])))
    return Weights(None, total, (meets[starts], np.add.reduceat(products, starts)))


def _sorted_together(keys: Array, values: Array, shift: int) -> tuple[Array, Array]:
    """Sort both in place, by key. A plain sort of the two packed together is several times faster than argsort."""
    keys <<= shift
    keys |= values
    keys.sort()
    values[:] = keys
    values &= (1 << shift) - 1
    keys >>= shift
    return keys, values


def by_transform(sources: Sequence[Weights], labels: int) -> Weights:
    """Multiply commonalities over all subsets. Every value on the way back is a sum of weights, so within the total."""
    total = prod(source.total for source in sources)
    settled: Array = 1
    batch, bound = to_vector(sources[0], labels, "q"), sources[0].total
    for source in sources[1:]:
        # Multiply in machine integers for as long as they are sure to fit.
        commonalities = to_vector(source, labels, "q")
        if bound * source.total < INT64_LIMIT:
            batch, bound = batch * commonalities, bound * source.total
        else:
            settled, batch, bound = settled * batch.astype(object), commonalities, source.total
    return from_vector(to_masses(settled * batch.astype(dtype_for(total)), "q", total), total)


def _with_symbols(sources: Sequence[Weights]) -> Weights:
    """Each run of sources whose few intersections coincide is taken at once, so a long product is built only once."""
    run, masks = [sources[0]], set(sources[0].table)
    for source in sources[1:]:
        check_pairs(len(masks) * len(source), numeric=False)
        meets = [mask & other for mask in masks for other in source.table]
        masks = set(meets)
        if len(masks - {0}) < min(len(meets) - meets.count(0), MAX_COMMONALITY_SETS):
            run.append(source)
        else:
            run = [_by_terms(by_commonality(run).as_expressions(), source).as_expressions()]
    return Weights.of((result := by_commonality(run)).table, result.total)


def _by_terms(first: Weights, second: Weights) -> Weights:
    terms: dict[int, list[sp.Expr]] = {}
    others = [(mask, compact(weight)) for mask, weight in second.table.items()]
    for mask, weight in first.table.items():
        short = compact(weight)
        for other_mask, other_weight in others:
            terms.setdefault(mask & other_mask, []).append(short * other_weight)
    return Weights.of({mask: sp.Add(*each) for mask, each in terms.items()}, first.total * second.total)


def by_commonality(sources: Sequence[Weights]) -> Weights:
    """Multiply commonalities on the focal sets of the result alone, keeping products as products.

    Each weight is then a signed sum of such products, and the sums telescope in the next combination. That keeps the
    length of a chain's result linear in the number of sources.
    """
    if len(sources) == 1:
        return sources[0]
    meets = {-1}
    for source in sources:
        meets = {meet & mask for meet in meets for mask in source.table}
    table: dict[int, sp.Expr] = {}
    for meet in sorted(meets, reverse=True):
        product = sp.Mul(*(_commonality(source, meet) for source in sources))
        table[meet] = sp.Add(product, *(-weight for mask, weight in table.items() if mask & meet == meet))
    return Weights.of(table, sp.Mul(*(source.total for source in sources)))


def _commonality(source: Weights, subset: int) -> sp.Expr:
    above = [weight for mask, weight in source.table.items() if mask & subset == subset]
    return compact(source.sum(above)) if subset else source.total
