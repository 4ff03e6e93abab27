"""Each closed form is derived with symbols, and then compared with mpmath or with adding up the terms."""

import mpmath
import pytest
import sympy as sp
from sympy import Abs, Interval, Rational, beta, binomial, exp, factorial, gamma, log, oo, sqrt

from symbelief.exact.powers import substitute
from symbelief.proof.kernels import closed_integral, conditional_integral, conditional_sum
from tests.proof.corpus import (
    a,
    b,
    beta_density,
    binomial_mass,
    c,
    gamma_density,
    half,
    k,
    m,
    mu,
    normal_density,
    p,
    poisson_mass,
    rate,
    t,
    unit,
    v,
    x,
    y,
    z,
)

VALUES = {
    a: Rational(5, 2),
    b: Rational(4, 3),
    c: Rational(7, 4),
    rate: Rational(6, 5),
    v: half,
    mu: -half,
    x: Rational(2, 7),
}


@pytest.mark.parametrize(
    ("f", "lo", "hi"),
    [
        ((t - mu) ** 3, -1, c),
        ((t - mu) ** 2 * beta_density, 0, 1),
        (t * beta_density, Rational(1, 5), half),
        (log(t) ** 2 * beta_density, 0, 1),
        (t * log(t) + (1 - t) * log(1 - t), 0, 1),
        (Abs(t - half) * beta_density, 0, 1),
        (t * (2 * t - 2) ** a * (c + 1 - t) ** b, 1, c + 1),
        (t**45 * (1 - t) ** 3, 0, half),
        ((t + 1) * t**a * (t + c) ** (-a - b - 3), 0, oo),
        ((1 - t) * (-t) ** a * (c - 2 * t) ** (-a - b - 3), -oo, -1),
        ((t**2 + 1) * t**x, 1, 2),
        ((t + 1) / t, 1, c + 1),
        (t * (t + c) ** (-a - 2), 0, oo),
        ((t - 1) ** 2 * gamma_density, 0, oo),
        (t * gamma_density, b, oo),
        (log(t) * gamma_density, 0, oo),
        ((1 - t) ** a * 3**t, -oo, 1),
        (t**2 * exp(x * t), -1, 2),
        (exp(-Abs(t - mu)), -oo, oo),
        ((1 + t) * t ** (-a - 2) * exp(-b / t), 0, oo),
        (t**a * exp(-((t / b) ** c)), 0, 2),
        ((t * exp(-t)) ** a, 0, oo),
        (exp(a * t) / (1 + exp(t)) ** (a + b), -oo, 1),
        (exp(a * t - b * exp(t)), -oo, 2),
        (exp(-((log(t) - mu) ** 2)), 0, oo),
        (t**4 * normal_density, -oo, oo),
        ((t**3 + t) * normal_density, -1, c),
        ((t**2 + t) * (1 + (t - mu) ** 2 / v) ** (-a - 2), -oo, oo),
        ((1 + t) * (2 + t**2) ** (-a - 1), -1, 3),
    ],
)
def test_integrals_agree_with_quadrature(f, lo, hi):
    closed = closed_integral(f, {t: Interval(lo, hi)})
    start, stop = (mpmath.mpf(float(sp.S(end).subs(VALUES))) for end in (lo, hi))
    path = [start, *(kink for kink in (-0.5, 0.5) if start < kink < stop), stop]
    expected = mpmath.quad(sp.lambdify(t, f.subs(VALUES), "mpmath"), path)
    assert float(sp.N(substitute(closed, VALUES), 20)) == pytest.approx(float(expected), rel=1e-7)


def test_a_simplex_agrees_with_nested_intervals():
    f = x ** (a - 1) * y ** (b - 1) * z ** (c - 1) * (x + 2 * y * z)
    nested = closed_integral(f.subs(z, 1 - x - y), {x: Interval(0, 1), y: Interval(0, 1 - x)})
    whole = {a: 2, b: 3, c: 4}
    expected = sp.integrate(f.subs(whole).subs(z, 1 - x - y).expand(), (y, 0, 1 - x), (x, 0, 1))
    assert closed_integral(f, (x, y, z)).subs(whole) == nested.subs(whole) == expected
    assert closed_integral(x, (x, y, z)) / closed_integral(1, (x, y, z)) == Rational(1, 3)


def test_moments_of_a_huge_posterior_are_short():
    kernel, unit_interval = t**500_000 * (1 - t) ** 499_999, {t: Interval(0, 1)}
    density = kernel / closed_integral(kernel, unit_interval)
    assert closed_integral(t * density, unit_interval) == Rational(500_001, 1_000_001)


def test_unions_and_empty_intervals():
    assert closed_integral(t, {t: Interval(0, 1) | Interval(2, 3)}) == 3
    assert [closed_integral(t, {t: Interval(0, x)}).subs(x, end) for end in (-2, 2)] == [0, 2]


@pytest.mark.parametrize(
    ("f", "lo", "hi"),
    [
        (1 / t, 0, 1),
        (1 / t**2, -1, 1),
        (t**x, 0, 1),
        (t**-a, 0, oo),
        (exp(t), 0, oo),
        (t / (1 + t**2), -oo, oo),
        (sqrt(t), -1, 1),
    ],
)
def test_no_closed_form_without_convergence(f, lo, hi):
    assert closed_integral(f, {t: Interval(lo, hi)}) is None


def test_conditions_of_convergence():
    assert conditional_integral(t ** (x - 1) * exp(-y * t), {t: Interval(0, oo)}) == (gamma(x) / y**x, (x > 0, y > 0))
    assert conditional_sum(x**k, k, 0, oo) == (1 / (1 - x), (1 - x > 0, 1 + x > 0))


@pytest.mark.parametrize(
    ("f", "lo", "hi"),
    [
        (k**3, 1, m),
        (k * p**k, 0, m),
        (binomial(k, 2), 0, m),
        (k**2 * binomial_mass, 0, m),
        (k * binomial_mass, 2, m + 3),
        (k * binomial_mass, 0, sp.floor(m / 2)),
        (binomial(m, k) * (-1) ** k, 0, m),
        (binomial(m, k) / (k + 1), 0, m),
        (k * poisson_mass, 0, m),
        (binomial(k + a - 1, k), 0, m),
        (k * binomial(k + a - 1, k) / 3**k, 1, m),
        (k**2 * binomial(m, k) * beta(k + a, m - k + b), 0, m),
        (k * binomial(a, k) * binomial(b + 1, m - k), 0, m),
    ],
)
def test_finite_sums_agree_with_their_terms_on_the_boundary_too(f, lo, hi):
    closed, needs = conditional_sum(f, k, lo, hi, unit(p))
    assert needs == ()
    for point in ({**VALUES, m: sp.S(count), p: sp.S(chance)} for count in (0, 1, 4) for chance in (0, half, 1)):
        terms = [
            f.subs(k, i).subs(point) for i in range(lo, hi.subs(point) + 1) if f.subs({**point, p: half, k: i}) != 0
        ]
        assert float(sp.N(substitute(closed, point), 20)) == pytest.approx(float(sp.Add(*terms)), abs=1e-12)


@pytest.mark.parametrize(
    ("f", "lo"),
    [
        (k**3 * poisson_mass, 0),
        (k * x**k / factorial(k - 2), 2),
        ((k + 1) ** 2 / (1 + a) ** k, 3),
        (k**2 * binomial(k + a - 1, k) / (1 + b) ** k, 0),
        (k * beta(a + 9, b + k), 0),
    ],
)
def test_series_agree_with_a_long_partial_sum(f, lo):
    term = sp.lambdify(k, f.subs(VALUES), "mpmath")
    expected = mpmath.fsum(term(mpmath.mpf(i)) for i in range(lo, 200))
    closed, needs = conditional_sum(f, k, lo, oo)
    assert needs == ()
    assert float(sp.N(closed.subs(VALUES), 20)) == pytest.approx(float(expected), rel=1e-9)
