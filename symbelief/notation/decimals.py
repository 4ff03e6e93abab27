"""Numbers as digits: in full at any size, or correctly rounded."""

import math
from typing import NamedTuple

import sympy as sp
from flint import fmpz

from symbelief.errors import SymbeliefError
from symbelief.exact.enclosure import constant_sign, enclose, is_numerical
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.notation.boxes import MINUS, PRODUCT, SUM, Box, row

DEFAULT_DIGITS = 6
_MAX_INTEGER = 10**24
_MAX_FRACTION = 10**20  # numerator times denominator


class Rounded(NamedTuple):
    """The number d.ddd... * 10**exponent, with the digits in ``figures``."""

    negative: bool
    figures: str
    exponent: int
    exact: bool


def all_digits(integer: int) -> str:
    # Python's own conversion refuses more than 4,300 digits.
    return str(fmpz(integer))


def is_unreadable(constant: sp.Basic) -> bool:
    """Whether a decimal says more than the exact form: that has very many digits, or only poses a problem."""
    if not constant.is_Rational:
        return isinstance(constant, (ImplicitNumber, sp.CRootOf)) or any(map(is_unreadable, constant.args))
    if constant.q == 1:
        return abs(constant.p) >= _MAX_INTEGER
    return constant.q >= _MAX_FRACTION or abs(constant.p) * constant.q >= _MAX_FRACTION


def round_rational(value: sp.Rational, digits: int) -> Rounded:
    """Round to significant digits; a tie goes away from zero."""
    if value.p == 0:
        return Rounded(False, "0", 0, True)
    p, q, ten = fmpz(abs(value.p)), fmpz(value.q), fmpz(10)
    exponent = math.floor((p.bit_length() - q.bit_length() - 1) * math.log10(2))  # never too high
    while True:
        shift = digits - 1 - exponent
        top, bottom = (p * ten**shift, q) if shift >= 0 else (p, q * ten**-shift)
        figures = str((2 * top + bottom) // (2 * bottom))
        if len(figures) <= digits:
            return Rounded(value.p < 0, figures, exponent, top % bottom == 0)
        exponent += 1


def round_constant(value: sp.Expr, digits: int) -> Rounded | None:
    """Round a value without symbols, or give None if its digits cannot be established."""
    if value.is_Rational:
        return round_rational(value, digits)
    try:
        if is_numerical(value):
            return round_rational(sp.Rational(sp.N(value, digits + 3)), digits)._replace(exact=False)
        for guard in (4, 40):
            lower, upper = enclose(value, digits + guard)
            low, high = (round_rational(end, digits)._replace(exact=False) for end in (lower, upper))
            if low == high:
                return round_rational(lower, digits) if lower == upper else low
            if lower <= 0 <= upper and constant_sign(value) == 0:
                return round_rational(sp.S.Zero, digits)
    except SymbeliefError:
        pass
    return None


def look_alike(first: object, second: object, digits: int) -> bool:
    """Whether two constants round to the same decimal."""
    numbers = [side for side in (first, second) if isinstance(side, sp.Expr) and side.is_number and side.is_real]
    rounded = [each._replace(exact=False) for side in numbers if (each := round_constant(side, digits))]
    return len(rounded) == 2 and rounded[0] == rounded[1]


def decimal(number: Rounded) -> Box:
    """A rounded number, with a power of ten if it is very large or very small."""
    figures, exponent = number.figures, number.exponent
    scientific = not -5 < exponent < len(figures)
    if scientific:
        whole, part = figures[0], figures[1:]
    elif exponent < 0:
        whole, part = "0", "0" * (-exponent - 1) + figures
    else:
        whole, part = figures[: exponent + 1], figures[exponent + 1 :]
    part = part.rstrip("0") if number.exact else part
    written = f"{whole}.{part}" if part else whole
    box = Box(written, written, 0.5 * len(written), rounded=not number.exact)
    if scientific:
        power = Box(rf" \times 10^{{{exponent}}}", f"e{exponent}", 3 + 0.4 * len(str(exponent)))
        box = row([box, power], PRODUCT)
        box = box._replace(tex=box.tex.removeprefix(r"1 \times ")) if number.exact else box
    return row([MINUS, box], SUM) if number.negative else box
