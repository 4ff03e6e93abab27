"""Read a binary float as the number that was typed."""

import re
from decimal import Decimal
from math import isqrt
from typing import Any

from symbelief.errors import TooLarge

Ratio = tuple[int, int]

DOUBLE_DIGITS = 15
MAX_DENOMINATOR = 10_000
MAX_EXPONENT = 100_000
RELATIVELY_TINY = 1e-9
COINCIDENCE = 2e-3  # roughly the share of arbitrary floats that may be mistaken for a fraction
ROUNDING_TRAIL = re.compile("0{5}|9{5}")


def decimal_ratio(value: Decimal) -> Ratio:
    if value and abs(value.adjusted()) > MAX_EXPONENT:
        raise TooLarge(f"{value:.3e} has over {MAX_EXPONENT:,} digits; use a symbol for it")
    return value.as_integer_ratio()


def float_ratio(value: float) -> Ratio:
    """Numerator and denominator, perhaps not in lowest terms, of a finite double."""
    if -1e6 < value < 1e6 and (millionths := round(value * 1e6)) / 1e6 == value:
        return millionths, 1_000_000
    if value.is_integer() and abs(value) <= 2**53:
        return int(value), 1
    return typed_ratio(value, repr(value), DOUBLE_DIGITS)


def typed_ratio(value: Any, shortest: str, sure_digits: int) -> Ratio:
    """Read a float of any width, given its shortest repr and the digits that its type always keeps."""
    digits = shortest.partition("e")[0].replace(".", "").strip("-0")
    if len(digits) > sure_digits * 3 // 4 and (simple := _simple_neighbour(float(value), digits, sure_digits)):
        if len(digits) > sure_digits:
            return simple
        # A computed float can end in zeros by chance, and then looks typed. Redoing the computation tells them apart.
        top, bottom = simple
        rounded = type(value)
        if value in (rounded(top / bottom), 1 - rounded((bottom - top) / bottom)):
            return simple
    return Decimal(shortest).as_integer_ratio()


def _simple_neighbour(value: float, digits: str, sure_digits: int) -> Ratio | None:
    """A short decimal or a small fraction from which the value differs by no more than rounding error."""
    size = abs(value)
    error = 10.0**-sure_digits if sure_digits >= DOUBLE_DIGITS else 0.2 * 10.0**-sure_digits
    # Subtracting from 1 leaves an error of the size of 1's last digit in however small a result.
    tolerance = min(error * max(1.0, size), max(error, RELATIVELY_TINY) * size)
    for trail in ROUNDING_TRAIL.finditer(digits):
        short = f"{value:.{trail.end() - 1}e}"
        if abs(float(short) - value) <= tolerance:
            return Decimal(short).as_integer_ratio()
    if size < 0.5 / MAX_DENOMINATOR:
        return None
    largest = min(MAX_DENOMINATOR, isqrt(int(COINCIDENCE / tolerance)))
    # Any fraction this close is a convergent of the continued fraction.
    previous, bottom, rest = 0, 1, size % 1
    while bottom <= largest:
        top = round(value * bottom)
        if abs(top / bottom - value) <= tolerance:
            return top, bottom
        if not rest:
            break
        term, rest = divmod(1 / rest, 1)
        previous, bottom = bottom, int(term) * bottom + previous
    return None
