import decimal
import sys

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from symbelief import InvalidInput, latex, text
from symbelief.notation.display import Formula, Name

x = sp.Symbol("x")
tiny = sp.Rational(1, 10**60)


@given(st.integers(-(10**40), 10**40), st.integers(2, 10**40), st.integers(1, 30))
def test_rounding_agrees_with_the_decimal_module(p, q, digits):
    value = sp.Rational(p, q)
    if not value.is_Integer:
        expected = decimal.Context(digits, decimal.ROUND_HALF_UP).divide(value.p, value.q)
        assert decimal.Decimal(text(value, digits)) == expected


@pytest.mark.parametrize(
    ("value", "digits", "shown"),
    [
        (sp.Rational(2, 3), 3, "0.667"),
        (sp.Rational(145, 1000), 2, "0.15"),
        (sp.Rational(145, 1000) - tiny, 2, "0.14"),
        (sp.Rational(9999, 10000), 3, "1.00"),
        (sp.Rational(-1, 2), 4, "-0.5"),
        (sp.Integer(123456), 2, "123456"),
        (sp.pi, 30, "3.14159265358979323846264338328"),
        (sp.Rational(1, 8) - sp.exp(-50), 2, "0.12"),
        (sp.sqrt(10**20 + 1) - 10**10, 3, "5.00e-11"),
        (sp.log(6) - sp.log(2) - sp.log(3), 3, "0"),
        (sp.sqrt(2) * x ** sp.Rational(1, 3) / 2, 3, "0.707*x^(1/3)"),
        (1 - x / 3, 2, "1 - 0.33*x"),
        (sp.Interval(sp.Rational(1, 3), sp.oo), 2, "[0.33, oo)"),
    ],
)
def test_digits(value, digits, shown):
    assert text(value, digits) == shown


def test_a_rounded_value_is_never_called_equal():
    assert text(Formula(Name("K"), sp.Rational(1, 3)), 2) == "K ≈ 0.33"
    assert text(Formula(Name("K"), sp.Rational(1, 4)), 2) == "K = 0.25"
    assert text(sp.Eq(x, 1 - tiny)) == "x ≈ 1.00000"
    assert latex(sp.Rational(2, 3) ** 100) == r"\mathopen{\approx}\,2.45965 \times 10^{-18}"
    assert latex(tiny) == "10^{-60}"


def test_a_root_shows_its_digits_unless_asked_in_full():
    root = sp.CRootOf(x**5 - x - 1, 0)
    assert text(root) == "≈ 1.16730"
    assert "x^5 - x - 1" in text(root, full=True)


def test_thousands_of_digits_print_in_full():
    limit = sys.get_int_max_str_digits()
    value = sp.Rational(10**9000 + 1, 10**9001)
    top, bottom = "1" + "0" * 8999 + "1", "1" + "0" * 9001
    assert text(value, full=True) == f"{top}/{bottom}"
    assert top in latex(value * x + 1, full=True)
    assert text(value) == "≈ 0.100000"
    assert sys.get_int_max_str_digits() == limit


@pytest.mark.parametrize("options", [{"digits": 0}, {"digits": 2.5}, {"digits": True}, {"digits": "3"}, {"width": 1}])
def test_bad_options(options):
    with pytest.raises(InvalidInput, match=next(iter(options))):
        latex(x, **options)


def test_rounding_never_makes_a_strict_inequality_false():
    claim = sp.Lt(sp.Rational(1, 6), sp.Rational(167, 1000), evaluate=False)
    assert text(claim, digits=2) == "0.1667 < 0.167"
