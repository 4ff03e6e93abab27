import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.numbers import exact, number

R = sp.Rational
x = sp.Symbol("x")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0.8, R(4, 5)),
        (-1 / 3, R(-1, 3)),
        (0.1 + 0.2, R(3, 10)),
        (1 - 0.999999, R(1, 10**6)),
        (1 - 2 / 3, R(1, 3)),
        (1e-30, R(1, 10**30)),
        (1 - 1e-15, 1 - R(1, 10**15)),
        (0.333333333333, R(333333333333, 10**12)),
        (1e15 + 1, 10**15 + 1),
        (1e22, 10**22),
        (math.pi, R("3.141592653589793")),
        (1.2345678901234567e-20, R("1.2345678901234567e-20")),
        (123456789012.34567, R("123456789012.34567")),
        (np.float32(0.8), R(4, 5)),
        (np.float32(1 / 3), R(1, 3)),
        (np.float32(0.123456), R("0.123456")),
        (np.float16(0.1), R(1, 10)),
        (np.float64(0.7), R(7, 10)),
        (np.array(0.7), R(7, 10)),
        (np.uint8(200), 200),
        (Fraction(2, 6), R(1, 3)),
        (Decimal("0.1000000000000000000001"), R(10**21 + 1, 10**22)),
        (mpmath.mpf(0.8), R(4, 5)),
        (sp.Float("0.8", 40), R(4, 5)),
        (sp.Float("1e-400"), R(1, 10**400)),
        (1 - 0.8 * x**0.5, 1 - 4 * sp.sqrt(x) / 5),
        (sp.Interval(0.25, 1 / 3), sp.Interval(R(1, 4), R(1, 3))),
        (x <= 0.1, x <= R(1, 10)),
        (-math.inf, -sp.oo),
    ],
)
def test_a_number_means_what_was_typed(value, expected):
    assert exact(value) == expected


def test_complements_of_short_decimals_are_short():
    assert all(exact(1 - k / 10_000) == 1 - R(k, 10_000) for k in range(10_001))


def test_quotients_of_small_integers_are_fractions():
    assert all(exact(p / q) == R(p, q) for q in [*range(1, 120), 9973] for p in range(0, 2 * q, 1 + q // 100))


@given(st.integers(-(10**15) + 1, 10**15 - 1), st.integers(-40, 20))
def test_typed_decimals_come_back(digits, exponent):
    assert exact(float(f"{digits}e{exponent}")) == digits * R(10) ** exponent


@given(st.floats(allow_nan=False, allow_infinity=False, allow_subnormal=False))
def test_a_reading_stays_within_rounding_error(value):
    error = abs(exact(value) - R(value))
    assert error <= abs(R(value)) / 10**8
    assert error <= max(1, abs(R(value))) * R(12, 10**16)


@pytest.mark.parametrize(
    "value", [math.nan, np.float32("nan"), Decimal("NaN"), sp.nan, True, None, 1j, [1], np.ones(2)]
)
def test_what_is_not_a_number_is_refused(value):
    with pytest.raises(InvalidInput):
        exact(value)


@pytest.mark.parametrize("value", [math.inf, x * sp.oo, sp.I, "sqrt(-2)", x > 0, math.nan])
def test_number_names_what_must_be_finite_and_real(value):
    with pytest.raises(InvalidInput, match="the rate"):
        number(value, "the rate")


def test_a_decimal_with_a_vast_exponent_is_refused():
    with pytest.raises(TooLarge):
        exact(Decimal("1e999999999"))
