"""Exact sums of a long column of floats, each read as `exact` reads it, at the speed of NumPy.

A float's shortest decimal is found in double-double arithmetic. The few values that may be a rounded fraction, or
for which that arithmetic is too close to call, go through `float_ratio` one by one.
"""

from collections import Counter
from fractions import Fraction
from functools import cache, cached_property
from math import prod

import numpy as np
import sympy as sp

from symbelief.exact.floats import COINCIDENCE, MAX_DENOMINATOR, RELATIVELY_TINY, float_ratio
from symbelief.exact.numbers import exact
from symbelief.models.logarithms import LogSum
from symbelief.proof.rational import coefficients

CHUNK = 2**14  # fits the processor's cache, and keeps sums of products of limbs below 2**53
LIMB = 19
FACTORS = 64  # multiplied exactly before a logarithm is taken
WIDEST_EXPONENT = 250
TOO_CLOSE = 1e-6


class Column:
    """Finite numbers as chunks of digits / 10**places, and the others as (numerator, denominator, count)."""

    def __init__(self, values: np.ndarray) -> None:
        self.size = len(values)
        self.decimals: list[tuple[np.ndarray, np.ndarray]] = []
        singles = []
        for start in range(0, len(values), CHUNK):
            chunk = values[start : start + CHUNK]
            digits, places, doubtful = _decimals(chunk if chunk.dtype == np.float32 else chunk.astype(float))
            doubtful |= chunk.dtype == np.float16
            singles.append(chunk[doubtful])
            if not doubtful.all():
                self.decimals.append((digits[~doubtful], places[~doubtful]))
        distinct, counts = np.unique(np.concatenate(singles), return_counts=True)
        plain = values.dtype == float
        ratios = map(float_ratio, distinct.tolist()) if plain else (exact(x).as_numer_denom() for x in distinct)
        self.others = [(int(p), int(q), count) for (p, q), count in zip(ratios, counts.tolist(), strict=True)]

    @cached_property
    def power_sums(self) -> tuple[Fraction, Fraction]:
        """The sum of the numbers, and the sum of their squares."""
        first: Counter[int] = Counter()  # numerators, by denominator
        second: Counter[int] = Counter()
        for digits, places in self.decimals:
            _add_decimals(digits, places, first, second)
        for top, bottom, count in self.others:
            first[bottom] += count * top
            second[bottom**2] += count * top**2
        return _added(first), _added(second)

    def log_sum(self) -> LogSum:
        powers = [pair for top, bottom, count in self.others for pair in ((top, count), (bottom, -count))]
        for digits, places in self.decimals:
            factors = digits.tolist()
            powers += [(prod(factors[i : i + FACTORS]), 1) for i in range(0, len(factors), FACTORS)]
            powers.append((10, -int(places.sum())))
        return LogSum(self.size, powers)


def column_sum(f: sp.Expr, x: sp.Symbol, column: Column) -> sp.Expr | None:
    """The sum of f over the column, if f is log(x) or at most quadratic."""
    if f == sp.log(x):
        return column.log_sum()
    if (weights := coefficients(f, x)) is None or len(weights) > 3:
        return None
    sums = [column.size, *map(exact, column.power_sums)]
    return sp.Add(*(weight * part for weight, part in zip(weights, sums, strict=False)))


def _added(numerators: Counter[int]) -> Fraction:
    return sum((Fraction(top, bottom) for bottom, top in numerators.items()), Fraction(0))


def _add_decimals(digits: np.ndarray, places: np.ndarray, first: Counter[int], second: Counter[int]) -> None:
    """Add digits / 10**places, and their squares, in limbs small enough for floats to sum them exactly."""
    fewest, mask = int(places.min()), 2**LIMB - 1
    groups = places - fewest
    limbs = [(digits & mask).astype(float), (digits >> LIMB & mask).astype(float), (digits >> 2 * LIMB).astype(float)]
    terms = [(first, 1, limbs[i], 1 << LIMB * i) for i in range(3)]
    terms += [
        (second, 2, limbs[i] * limbs[j], (1 + (i != j)) << LIMB * (i + j)) for i in range(3) for j in range(i + 1)
    ]
    for sums, degree, weights, scale in terms:
        for group, total in enumerate(np.bincount(groups, weights).tolist(), fewest):
            if total:
                sums[10 ** (degree * max(group, 0))] += int(total) * scale * 10 ** (degree * max(-group, 0))


def _decimals(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Integers with x = digits / 10**places, and a mask of the values for which that is not certain."""
    if x.dtype == np.float32:
        return _narrow_decimals(x)
    size = np.abs(x)
    whole = (size == np.rint(size)) & (size < 2**53)
    # Floats just past 2**53 may have come from integers, which the cast to float has rounded.
    unusual = (size < 10.0**-WIDEST_EXPONENT) | (size > 10.0**WIDEST_EXPONENT) | ((size >= 2**53) & (size < 2**65))
    size[unusual & ~whole] = 1
    digits, places, doubtful = _shortest(np.where(whole, 1, size), width=17, sure=15)
    millionths = np.rint(size * 1e6)
    error = np.abs(millionths / 1e6 - size)
    # As in 0.1 + 0.2, where all the digits are used and only the last is off.
    rounded = (error <= 5e-16 * np.maximum(size, 1)) & (digits % 100 != 0) & (size > 1e-5) & (size < 1e3) & ~doubtful
    short = ((error == 0) & (size < 1e6)) | rounded
    tolerance = np.minimum(1e-15 * np.maximum(size, 1), RELATIVELY_TINY * size)
    doubtful |= (digits % 10**6 != 0) & (_has_trail(digits, width=17) | _is_near_fraction(size, tolerance))
    digits[short], places[short] = millionths[short], 6
    digits[whole], places[whole] = size[whole], 0
    return np.where(x < 0, -digits, digits), places, ~whole & (unusual | (doubtful & ~short))


def _narrow_decimals(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    unusual = (np.abs(x) < 1e-30) | (np.abs(x) > 1e30)
    size = np.where(unusual, 1, np.abs(x))
    digits, places, doubtful = _shortest(size, width=9, sure=6)
    wide = size.astype(float)
    doubtful |= (digits % 10**5 != 0) & (_has_trail(digits, width=9) | _is_near_fraction(wide, 2e-7 * wide))
    return np.where(x < 0, -digits, digits), places, unusual | doubtful


def _shortest(size: np.ndarray, width: int, sure: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The digits of `repr`, padded to the width; their decimal places; and a mask of close calls."""
    gap, size = np.spacing(size).astype(float), size.astype(float)
    places = width - 1 - np.floor(np.log10(size)).astype(np.int64)
    scale, scale_error = _powers_of_ten()[:, places + WIDEST_EXPONENT]
    high = size * scale
    (a, b), (c, d) = _halves(size), _halves(scale)
    low = ((a * c - high) + a * d + b * c) + b * d + size * scale_error
    high, low = np.rint(high), low + (high - np.rint(high))
    nearest = high.astype(np.int64) + np.rint(low).astype(np.int64)
    fraction, reach = low - np.rint(low), gap / 2 * scale
    doubtful = (high <= 10.0 ** (width - 1)) | (high >= 10.0**width)
    doubtful |= (np.abs(fraction) > 0.5 - TOO_CLOSE) | (np.frexp(size)[0] == 0.5)
    digits = nearest
    for unit in (10**k for k in range(1, width - sure + 1)):
        below = nearest // unit * unit
        offset = (nearest - below) + fraction
        distance = np.minimum(np.abs(offset), unit - offset)
        doubtful |= (np.abs(distance - reach) < TOO_CLOSE) | (
            (np.abs(distance - unit / 2) < TOO_CLOSE) & (distance < reach)
        )
        digits = np.where(distance < reach, below + unit * (offset > unit / 2), digits)
    return digits, places, doubtful


def _halves(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Veltkamp's split into two parts whose products are exact."""
    spread = x * (2**27 + 1)
    high = spread - (spread - x)
    return high, x - high


@cache
def _powers_of_ten() -> np.ndarray:
    powers = [Fraction(10) ** k for k in range(-WIDEST_EXPONENT, WIDEST_EXPONENT + 18)]
    return np.array([[float(power) for power in powers], [float(power - Fraction(float(power))) for power in powers]])


def _has_trail(digits: np.ndarray, width: int) -> np.ndarray:
    """Whether five zeros or five nines in a row occur among the digits."""
    found = np.zeros(len(digits), dtype=bool)
    # Padding is no trail, so it is turned into ones.
    for unit in (10**5, 10**4, 10**3, 10**2, 10):
        digits = np.where(digits // unit * unit == digits, digits + unit // 9, digits)
    for _ in range(width - 4):
        window = digits - digits // 10**5 * 10**5
        found |= (window == 0) | (window == 10**5 - 1)
        digits = digits // 10
    return found


def _is_near_fraction(size: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    """Whether a convergent of the continued fraction, with a small denominator, is within rounding error."""
    tolerance = 2 * tolerance
    largest = np.minimum(MAX_DENOMINATOR, np.sqrt(4 * COINCIDENCE / np.maximum(tolerance, 1e-30)))
    found = np.zeros(len(size), dtype=bool)
    previous, bottom, rest = np.zeros(len(size)), np.ones(len(size)), size - np.floor(size)
    with np.errstate(all="ignore"):
        while (active := bottom <= largest).any():
            found |= active & (np.abs(np.rint(size * bottom) / bottom - size) <= tolerance)
            term = np.floor(inverse := 1 / rest)
            previous, bottom, rest = bottom, term * bottom + previous, inverse - term
    return found
