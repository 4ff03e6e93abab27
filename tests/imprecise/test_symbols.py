"""Symbolic bounds: they read well, and agree with the numerical ones wherever the conditions hold."""

from functools import cache

import pytest
import sympy as sp
from hypothesis import assume, given
from hypothesis import strategies as st
from sympy import Interval, oo
from sympy import Rational as R

import symbelief as sb

theta, v, x, a, b, k, n, s, y = sp.symbols("theta v x a b k n s y")
SETTINGS = [(2, R(1, 2), R(1, 2), 3, 1), (2, 0, 1, 0, 0), (R(1, 2), 0, R(1, 4), 20, 0), (1, R(1, 4), 1, 20, 20)]


def general(model):
    return sb.ImprecisePrior(model, s, Interval(a, b)).update(sb.Summary(size=n, total=y))


@pytest.mark.parametrize(
    ("model", "ask"),
    [
        (sb.Bernoulli(theta), lambda p: p.upper_variance(theta)),
        (sb.Bernoulli(theta), lambda p: p.next.upper_variance(x > 0)),
        (sb.Poisson(theta), lambda p: p.upper_variance(theta)),
        (sb.Poisson(theta), lambda p: p.predictive_bounds(1)[1]),
        (sb.Exponential(theta), lambda p: p.upper_variance(theta)),
        (sb.Normal(theta, variance=4), lambda p: p.lower((theta - 1) ** 2)),
    ],
)
def test_deriving_and_substituting_commute(model, ask):
    priors = general(model)
    formula = ask(priors)
    for setting in SETTINGS:
        values = dict(zip((s, a, b, n, y), setting, strict=True))
        found, expected = formula.subs(values), ask(priors.subs(values))
        assert found == expected or sp.simplify(found - expected) == 0


def test_an_unevaluated_bound_survives_when_the_ends_of_the_means_meet():
    values = {s: 2, a: R(1, 2), b: R(1, 2), n: 3, y: 1}
    poisson = general(sb.Poisson(theta))
    assert poisson.predictive_bounds(k)[1].subs(values | {k: 2}) == 3 * R(5, 6) ** 2 / 6**2
    assert poisson.predictive_bounds(k)[1].subs({s: 2, a: 0, b: 1, n: 0, y: 0, k: 0}) == 1
    coin = sb.ImprecisePrior(sb.Bernoulli(theta), 2, Interval(a, b))
    assert coin.upper((theta > R(1, 5)) & (theta < R(3, 5))).subs(values) == R(2, 5)  # the uniform prior


def test_the_cases_of_a_variance_have_no_positive_factors():
    idm = sb.IDM(["A", "B"], s=s).update({"A": y, "B": n - y})
    for variance in idm.upper_variance(idm.chance("A")), idm.next.upper_variance("A"):
        assert [(case.lhs - case.rhs).is_polynomial() for _, case in variance.args[:-1]] == [True, True]
    assert idm.upper(idm.chance("A") / idm.chance("B")).args[0] == (oo, n <= y + 1)


def test_roots_cancel_in_normal_bounds():
    known = general(sb.Normal(theta, variance=1))
    assert known.upper_variance(theta) == 1 / (n + s) + s**2 * (a - b) ** 2 / (4 * (n + s) ** 2)
    assert known.lower(theta > 0) == (1 + sp.erf((a * s + y) / sp.sqrt(n + s) / sp.sqrt(2))) / 2
    unknown = sb.ImprecisePrior(sb.Normal(theta, variance=v), s, (0, 1))
    assert {part.exp for part in unknown.predictive_bounds(x)[0].atoms(sp.Pow)} == {-s / 2 - 2, -R(1, 2), -1, 2}


def test_the_upper_variance_of_a_monotone_gamble_is_that_of_a_mixture_of_the_ends():
    priors = sb.ImprecisePrior(sb.Exponential(theta), 2, Interval(1, 5))  # the rate is Gamma(3, 2 y)
    low, high = ((R(3, t), R(12, t**2)) for t in (10, 2))
    share = sp.Symbol("share")
    first, second = (share * p + (1 - share) * q for p, q in zip(low, high, strict=True))
    assert priors.upper_variance(theta) == sp.maximum(second - first**2, share, Interval(0, 1))


QUESTIONS = [
    (sb.Bernoulli(theta), "lower", sp.log(theta)),
    (sb.Bernoulli(theta), "upper", sp.log(theta)),
    (sb.Bernoulli(theta), "upper", theta > R(1, 2)),
    (sb.Poisson(theta), "lower", theta > 1),
]


@cache
def over_strengths(model, side, f):
    priors = sb.ImprecisePrior(model, (1, s + 1), Interval(a, b)).update(sb.Summary(size=n, total=y))
    with sb.budget(120):
        return priors, getattr(priors, side)(f)


@given(st.sampled_from(QUESTIONS), st.sampled_from([0, R(1, 2)]), st.sampled_from([R(1, 2), 1]), st.integers(0, 2))
def test_an_unevaluated_bound_holds_where_a_mean_lies_on_the_edge(question, low, high, size):
    (priors, formula), (_, side, f) = over_strengths(*question), question
    values = {s: 1, a: low, b: high, n: size, y: 0 if side == "lower" else size}
    assume((low == 0) if side == "lower" else (high == 1))
    assert formula.subs(values) == getattr(priors.subs(values), side)(f)


def test_a_variance_is_infinite_where_the_second_moment_is():
    idm = sb.IDM(list("ABC"), 2).update({"A": a, "B": b, "C": 2})
    odds = 1 / idm.chance("A")
    formula = idm.lower_variance(odds)
    for count in range(3):
        assert formula.subs({a: count, b: 1}) == idm.subs({a: count, b: 1}).lower_variance(odds)
    assert formula.subs({a: 0, b: 1}) == oo


def test_the_variance_of_an_event_whose_bounds_have_cases():
    priors = sb.ImprecisePrior(sb.Normal(theta, variance=1), (1, s + 1), Interval(0, b)).update([0])
    formula = priors.upper_variance(theta > k)
    for end in (R(1, 2), 2, -1):
        expected = priors.subs({s: 1, b: 1}).upper_variance(theta > end)
        assert sp.expand(formula.subs({s: 1, b: 1, k: end}) - expected) == 0
