from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import symbelief as sb
from tests.inference.common import (
    R,
    close,
    coin,
    mu,
    r,
    statuses,
    t,
    tenths,
    theta,
    v,
)

soft = st.lists(st.tuples(tenths, tenths).filter(lambda pair: pair[0] != pair[1]), min_size=1, max_size=5)


def never_falls(fit):
    return all(before <= after for before, after in pairwise(fit.log_likelihoods))


def best(log_likelihood, start):
    options = {"xatol": 1e-9, "fatol": 1e-14, "maxiter": 10_000, "maxfev": 10_000}
    return optimize.minimize(lambda z: -log_likelihood(*z), start, method="Nelder-Mead", options=options).x


@given(soft)
def test_em_never_lowers_the_likelihood(pairs):
    data = [1, 0, *(sb.Uncertain({1: one, 0: zero}) for one, zero in pairs)]
    exact, likelihood = sb.evidential_em(coin, data, steps=2, digits=None), coin.likelihood(data)
    assert all(likelihood.subs(old) <= likelihood.subs(new) for old, new in pairwise(exact.iterates))
    fit = sb.evidential_em(coin, data)
    assert never_falls(fit) and fit.converged and close(fit[theta], sp.N(sb.likelihood_belief(coin, data).mle[theta]))


def test_a_symbolic_step():
    fit = sb.evidential_em(coin, [0, sb.Uncertain({1: 1, 0: r})], {theta: t}, steps=1, digits=None)
    assert sb.verify(fit[theta], t / (t + r * (1 - t)) / 2) and "stopped" in str(fit)


def test_digits_are_right_and_the_maximum_is_called_local():
    fit = sb.evidential_em(coin, [1, 0, sb.Uncertain({1: 1, 0: 0.5})], digits=50)
    assert abs(sp.N(fit[theta] - 1 / sp.sqrt(3), 5)) < 1e-49 and fit[theta].is_Rational
    assert "local" in str(fit) and fit.method == "local" and set(statuses(fit)) == {"proved"}


def test_a_normal_sample_far_from_zero():
    data = [1001, 1003, sp.Interval(1002, 1004), sp.Interval(1004, sp.oo), sb.Uncertain.gaussian(1000, variance=1)]
    fit = sb.evidential_em(sb.Normal(mu, variance=v), data)

    def log_likelihood(m, s):
        m, law = m + 1000, stats.norm(m + 1000, s**0.5)
        intervals = np.log((law.cdf(1004) - law.cdf(1002)) * law.sf(1004))
        return law.logpdf([1001, 1003]).sum() + intervals + stats.norm.logpdf(1000, m, (s + 1) ** 0.5)

    assert never_falls(fit) and np.allclose(
        [float(fit[mu] - 1000), float(fit[v])], best(log_likelihood, [2, 2]), atol=1e-5
    )


def test_regression_on_precise_responses_is_least_squares():
    xs, ys = np.array([[0, 1], [1, 0], [2, 2], [3, 1], [4, 5]]), [1, 2, 2, 5, 4]
    fit = sb.evidential_regression(xs, ys)
    expected, (squares,), *_ = np.linalg.lstsq(np.c_[np.ones(5), xs], ys, rcond=None)
    assert np.allclose([float(value) for value in fit.estimate.values()], [*expected, squares / 5])
    assert sb.evidential_regression([1, 2], [1, 3], intercept=False)["beta_1"] == R(7, 5)


def test_regression_on_uncertain_responses():
    ys = [0, 2, sp.Interval(1, 3), sb.Uncertain.gaussian(4, variance=1), 3, ...]
    fit = sb.evidential_regression(range(6), ys)

    def log_likelihood(first, slope, s):
        precise = stats.norm.logpdf([0, 2, 3], first + slope * np.array([0, 1, 4]), s**0.5).sum()
        censored = np.log(np.diff(stats.norm.cdf([1, 3], first + 2 * slope, s**0.5))[0])
        return precise + censored + stats.norm.logpdf(4, first + 3 * slope, (s + 1) ** 0.5)

    found = [float(value) for value in fit.estimate.values()]
    assert never_falls(fit) and np.allclose(found, best(log_likelihood, [0.5, 0.7, 0.5]), atol=1e-5)


def test_a_mixture_with_soft_labels():
    values, contours = np.array([0, 1, 2, 3.5, 3, 5, 6, 8]), np.array([[1, 0.2]] * 4 + [[0.3, 1]] * 4)
    fit = sb.evidential_mixture(values, contours, ["a", "b"])

    def log_likelihood(weight, m1, v1, m2, v2):
        densities = np.c_[
            weight * stats.norm.pdf(values, m1, v1**0.5), (1 - weight) * stats.norm.pdf(values, m2, v2**0.5)
        ]
        return np.log((contours * densities).sum(1)).sum()

    found = [float(fit[name]) for name in ("pi_a", "mu_a", "v_a", "mu_b", "v_b")]
    assert never_falls(fit) and np.allclose(found, best(log_likelihood, [0.5, 1.5, 2, 5.5, 3]), atol=1e-4)
    labels = [{"a": 1, "b": 0.2}] * 4 + [sb.Mass.simple(["a", "b"], "b", 0.7)] * 4
    assert sb.evidential_mixture(list(values), labels, ["a", "b"]) == fit


def test_a_mixture_without_labels_parts_the_classes():
    fit = sb.evidential_mixture([0, 1, 2, 20, 21, sp.Interval(21.9, 22.1)], [...] * 6, [1, 2])
    assert close(fit["mu_1"], 1) and close(fit["mu_2"], 21, 0.01)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sb.evidential_em(sb.Uniform(0, theta), [1]), sb.InvalidInput, "exponential family"),
        (lambda: sb.evidential_em(coin, []), sb.InvalidInput, "nothing to fit"),
        (lambda: sb.evidential_em(coin, [1], {theta: 0}), sb.InvalidInput, "inside"),
        (lambda: sb.evidential_em(coin, [1], {mu: 0.5}), sb.InvalidInput, "start"),
        (lambda: sb.evidential_em(coin, [sb.Uncertain({1: 1, 0: r})]), sb.InvalidInput, "value for r"),
        (lambda: sb.evidential_em(coin, [1], digits=None), sb.TooLarge, "steps"),
        (lambda: sb.evidential_regression([1, 1, 1], [1, 2, 3]), sb.InvalidInput, "dependent"),
        (lambda: sb.evidential_regression([1, 2], [1, 2, 3]), sb.InvalidInput, "2 rows"),
        (lambda: sb.evidential_regression([1, 2, 3], [1, float("nan"), 3]), sb.InvalidInput, "position 1"),
        (lambda: sb.evidential_regression([1, 2, 3], [1, 2, 3]), sb.InvalidInput, "unbounded"),
        (lambda: sb.evidential_mixture([1, 2], ["a", "z"], ["a", "b"]), sb.InvalidInput, "position 1"),
        (lambda: sb.evidential_mixture([1, 2, 3], ["a", "a", "b"], ["a", "b"]), sb.Undecided, "unbounded"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_columns_that_name_the_labels_are_matched_by_name():
    soft = pd.DataFrame({"b": [0, 0, 0, 1, 1, 1], "a": [1, 1, 1, 0, 0, 0]})
    assert sb.evidential_mixture([0, 1, 2, 7, 8, 9], soft, ["a", "b"])["mu_a"] == 1
    model, counts = sb.Multinomial(3, ["a", "b"]), pd.DataFrame({"b": [1, 0], "a": [2, 3]})
    assert model.read(counts).total == model.read([counts.iloc[0], counts.iloc[1]]).total == (5, 1)
    with pytest.raises(sb.InvalidInput, match="not the labels"):
        model.read(counts.rename(columns={"a": "A"}))
