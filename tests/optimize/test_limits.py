import pytest
import sympy as sp
from sympy import E, Rational, cos, erf, erfc, exp, gamma, log, loggamma, oo, pi, polygamma, sin, sqrt

from symbelief import Undecided, infimum, supremum
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.optimize.facts import Facts
from symbelief.optimize.limits import limit

x, a = sp.symbols("x a")
half = Rational(1, 2)


@pytest.mark.parametrize(
    ("f", "point", "expected"),
    [
        (x - sqrt(x**2 + x), oo, -half),
        (x * ((1 + 1 / x) ** x - E), oo, -E / 2),
        (log(1 + exp(x)) - x, oo, 0),
        (exp(x) * (log(1 + exp(x)) - x), oo, 1),
        (x * (log(x) - polygamma(0, x)), oo, half),
        (x**2 * (polygamma(1, x) - 1 / x), oo, half),
        (x**x * exp(-x) * sqrt(x) / gamma(x + 1), oo, 1 / sqrt(2 * pi)),
        (x * (loggamma(x) - (x - half) * log(x) + x - log(2 * pi) / 2), oo, Rational(1, 12)),
        (gamma(x + a) / gamma(x) / x**a, oo, 1),
        (x**2 * (1 - sqrt(pi) * x * exp(x**2) * erfc(x)), oo, half),
        (x * exp(x**2) * (1 + erf(x)), -oo, -1 / sqrt(pi)),
        (erfc(x) ** (1 / x**2), oo, exp(-1)),
        ((1 - GammaCDF(half * 3, x)) * exp(x) / sqrt(x), oo, 2 / sqrt(pi)),
        (x * (pi / 2 - sp.atan(x)), oo, 1),
        (log(sp.cosh(x)) - x, oo, -log(2)),
        ((x + sin(x)) / x, oo, 1),
        (exp(-x) * cos(x) ** 2, oo, 0),
        (x - log(x) * Rational(1, 10**40) * x, oo, -oo),
        ((x - sin(x)) / x**3, 0, Rational(1, 6)),
        (gamma(x) - 1 / x, 0, -sp.EulerGamma),
        (polygamma(0, x) + 1 / x, 0, -sp.EulerGamma),
        (BetaCDF(half, half, x) / sqrt(x), 0, 2 / pi),
        (GammaCDF(half, x) / sqrt(x), 0, 2 / sqrt(pi)),
        (sp.tan(x), pi / 2, -oo),
    ],
    ids=str,
)
def test_limits_whose_leading_terms_cancel(f, point, expected):
    assert sp.simplify(limit(f, x, sp.S(point), -1 if point == oo else 1, Facts((a > 0,)))) == expected


@pytest.mark.parametrize("f", [sin(x), x * cos(x), sin(x) - sin(x + 1), GammaCDF(x, x)], ids=str)
def test_a_limit_that_is_not_proved_is_refused(f):
    with pytest.raises(Undecided):
        limit(f, x, oo, -1, Facts())


def test_bounds_that_are_approached_through_a_cancellation():
    low = infimum(log(1 + a * exp(x)) - x, {x: sp.Reals}, given=[a > 0])
    assert (low.value, low.at, low.method) == (log(a), {x: oo}, "closed form")
    assert supremum(x * (log(x + 1) - log(x)), {x: sp.Interval(1, oo)}).value == 1


@pytest.mark.parametrize(
    ("f", "point", "left", "right"),
    [
        (sp.Piecewise((1 / x, x < 0), (sin(x) / x, x > 0), (7, True)), 0, -oo, 1),
        (sp.Piecewise((1, sin(x) > x), (2, True)), 0, 1, 2),
        (sp.sign(x - 1) + sp.Heaviside(1 - x) / 2, 1, -half, 1),
        (abs(x) / x + sp.Max(x, a), 0, a - 1, a + 1),
    ],
    ids=str,
)
def test_a_limit_takes_the_case_on_its_side(f, point, left, right):
    assert [limit(f, x, sp.S(point), side, Facts((a > 0,))) for side in (-1, 1)] == [left, right]


def test_a_limit_far_out_takes_the_last_case():
    assert limit(sp.Piecewise((x, x < a), (sp.Min(2, x) + 1 / x, True)), x, oo, -1, Facts((a > 0,))) == 2
    with pytest.raises(Undecided):
        limit(sp.floor(x), x, sp.S.One, -1, Facts())
