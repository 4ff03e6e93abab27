"""Operations on the weights of one mass function."""

from collections.abc import Sequence
from math import lcm, pi
from operator import mul
from zlib import crc32

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.powers import substitute
from symbelief.exact.symbols import symbols_in
from symbelief.finite.frame import Frame, positions
from symbelief.finite.weights import Weight, Weights
from symbelief.proof.refine import refine

FEW_SETS = 60  # below this, NumPy's overhead outweighs its speed


def substituted(weights: Weights, substitution: Substitution) -> Weights:
    table = {}
    for mask, weight in weights.table.items():
        value = substitute(sp.S(weight), substitution)
        if (short := compact(value)) != 0:
            table[mask] = short if short.is_number else value
    return Weights.of(table, substitute(sp.S(weights.total), substitution))


def mixture(shares: Weights, sources: Sequence[Weights]) -> Weights:
    """The average of mass functions. ``shares`` holds the weight of each, by its position."""
    if shares.is_numeric and all(source.is_numeric for source in sources):
        common = lcm(*(source.total for source in sources))
        scales = [common // source.total for source in sources]
    else:
        shares, sources = shares.as_expressions(), [source.as_expressions() for source in sources]
        totals = {source.total for source in sources}
        common, scales = sp.Mul(*totals), [sp.Mul(*totals - {source.total}) for source in sources]
    table: dict[int, Weight] = {}
    for position, share in shares.table.items():
        factor = share * scales[position]
        scaled = {mask: factor * weight for mask, weight in sources[position].table.items()}
        for mask in table.keys() & scaled.keys():
            scaled[mask] += table[mask]
        table |= scaled
    total = shares.total * common
    return Weights(table, total) if shares.is_numeric else Weights.of(table, total)


def discounted(weights: Weights, shares: Weights, whole: int) -> Weights:
    """``shares`` holds the part that is kept under 0, and the part that goes to the whole frame under 1."""
    if not (weights.is_numeric and shares.is_numeric and len(parts := shares.table) == 2):
        return mixture(shares, [weights, Weights({whole: 1}, 1)])
    kept = parts[0]
    table = {mask: kept * weight for mask, weight in weights.table.items()}
    table[whole] = table.get(whole, 0) + parts[1] * weights.total
    return Weights(table, shares.total * weights.total)


def pignistic(weights: Weights, labels: int) -> Weights:
    weights = weights.normalised()
    if not weights.is_numeric:
        table = {mask: weight / mask.bit_count() for mask, weight in weights.table.items()}
        return on_labels(label_sums(Weights(table, weights.total), labels), weights.total)
    common = lcm(*set(map(int.bit_count, weights.table)))
    table = {mask: common // mask.bit_count() * weight for mask, weight in weights.table.items()}
    return on_labels(label_sums(Weights(table, total := weights.total * common), labels), total)


def on_labels(values: Sequence[Weight], total: Weight) -> Weights:
    """The weights of a probability."""
    table = {1 << position: value for position, value in enumerate(values) if value != 0}
    return Weights(table, total) if type(total) is int else Weights.of(table, total)


def label_sums(weights: Weights, labels: int) -> list[Weight]:
    """For each label, the sum of the weights of the sets that hold it."""
    if not weights.is_numeric:
        entries = weights.table.items()
        return [sp.Add(*[weight for mask, weight in entries if mask >> position & 1]) for position in range(labels)]
    if len(weights) > FEW_SETS and labels < 64:
        masks, values = weights.arrays
        return [int(values @ (masks >> position & 1)) for position in range(labels)]
    sums = [0] * labels
    for mask, weight in weights.table.items():
        while mask:
            sums[position := mask.bit_length() - 1] += weight
            mask ^= 1 << position
    return sums


def size_sums(weights: Weights, labels: int) -> list[Weight]:
    """For each size from 0, the sum of the weights of the sets of that size."""
    if weights.is_numeric and len(weights) > FEW_SETS and labels < 64:
        import numpy as np

        masks, values = weights.arrays
        np.add.at(totals := np.zeros(labels + 1, values.dtype), np.bitwise_count(masks), values)
        return totals.tolist()
    sums = [0] * (labels + 1)
    for mask, weight in weights.table.items():
        sums[mask.bit_count()] += weight
    return sums


def lower_expectation(weights: Weights, values: Sequence[sp.Expr], conditions: Conditions) -> sp.Expr:
    """The Choquet integral: each focal set contributes the least value on it."""
    if 0 in weights.table:
        raise InvalidInput("mass on the empty set leaves expectations undefined; call normalize() first")
    rational = all(value.is_Rational for value in values)
    by_least: dict[sp.Expr, list[Weight]] = {}
    for mask, weight in weights.table.items():
        on_set = [values[position] for position in positions(mask)]
        by_least.setdefault(min(on_set) if rational else refine(sp.Min(*on_set), conditions), []).append(weight)
    return weights.share(sp.Add(*(least * weights.sum(each) for least, each in by_least.items())))


def fingerprint(weights: Weights, frame: Frame) -> str:
    """A few digits of a weighted sum of the masses at an arbitrary point: the same for every form of them."""
    codes = (1 + hash(subset) % 1009 for subset in frame.subsets(weights.table))
    value = weights.sum(map(mul, codes, weights.table.values())) / sp.S(weights.total)
    point = {symbol: sp.Rational(1 + crc32(symbol.name.encode()), 2**38) for symbol in symbols_in(value)}
    value = value.xreplace(point)
    # The factor pi keeps a round number off the edge between two roundings.
    return f"{abs(complex(value.evalf(20))) * pi:.7g}" if value.is_number else ""
