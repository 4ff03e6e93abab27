"""Cuts of functions of the parameters, against profiles that SciPy maximises."""

import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import optimize, special, stats

import symbelief as sb
from symbelief.exact.enclosure import is_numerical
from tests.inference.common import R, a, c, close, mu, n, p, q, t, theta, tosses, v, w, y

LEVEL = R(3, 20)


def arms(first, second, size=20):
    pairs = ((p, first), (q, second))
    return sb.pool(*(sb.likelihood_belief(sb.Bernoulli(z), sb.Summary(size, total)) for z, total in pairs))


def highest(log_likelihood, lo, hi):
    grid = np.linspace(lo, hi, 201)[1:-1]
    best, step = grid[np.argmax([log_likelihood(z) for z in grid])], (hi - lo) / 190
    bounds = max(lo, best - step), min(hi, best + step)
    return -optimize.minimize_scalar(lambda z: -log_likelihood(z), bounds=bounds, options={"xatol": 1e-12}).fun


COMPARISONS = {  # each quantity, and p in terms of it and q
    "difference": (p - q, lambda value, z: z + value),
    "contrast": (1 - 2 * p - 3 * q, lambda value, z: (1 - value - 3 * z) / 2),
    "log ratio": (sp.log(p) - sp.log(q), lambda value, z: z * np.exp(value)),
    "odds ratio": (p * (1 - q) / q / (1 - p), lambda value, z: special.expit(special.logit(z) + np.log(value))),
}


@pytest.mark.parametrize("name", COMPARISONS)
@pytest.mark.parametrize(("first", "second", "size"), [(7, 8, 20), (700, 90, 2000)])
def test_two_proportions(name, first, second, size):
    quantity, other = COMPARISONS[name]
    cut = arms(first, second, size).marginal(quantity).cut(LEVEL)

    def joint(x, z):
        return stats.binom.logpmf([first, second], size, [x, z]).sum() if 0 < x < 1 else -1e9

    for end in (cut.start, cut.end):
        value = float(end)
        top = highest(lambda z, value=value: joint(other(value, z), z), 0, 1)
        assert np.exp(top - joint(first / size, second / size)) == pytest.approx(0.15, abs=1e-6)
    assert cut.start < cut.end and not is_numerical(cut) and pickle.loads(pickle.dumps(cut)) == cut


def test_a_count_of_zero_leaves_a_ratio_unbounded():
    up, down = arms(8, 0).marginal(p / q, t), arms(8, 0).marginal(q / p)
    assert up.mle == {t: sp.oo} and up.cut(LEVEL).end == sp.oo and down.cut(LEVEL).start == 0
    assert close(up.cut(LEVEL).start * down.cut(LEVEL).end, 1)
    assert arms(20, 8).marginal(COMPARISONS["odds ratio"][0]).cut(LEVEL).end == sp.oo


def test_the_lognormal_mean():
    data = np.array([1, 3, 2, 5, 4.5])
    belief, top = sb.likelihood_belief(sb.Normal(mu, variance=v), data), stats.norm.logpdf(data, 3.1, data.std()).sum()
    for end in map(float, belief.marginal(sp.exp(mu + v / 2)).cut(LEVEL).args[:2]):
        best = highest(lambda d, end=end: stats.norm.logpdf(data, np.log(end) - d * d / 2, d).sum(), 0, 10)
        assert np.exp(best - top) == pytest.approx(0.15)
    assert belief.marginal(mu + v / 2).cut(1) == sp.FiniteSet(R(211, 50))


def test_two_means_whose_line_has_two_peaks():
    first, second = np.array([0, 1, 2]), np.array([0, 2, 3, 4])
    samples = ((sb.Normal(mu, variance=v), first), (sb.Normal(a, variance=c), second))
    cut = sb.pool(*(sb.likelihood_belief(*each) for each in samples)).marginal(mu - a).cut(R(1, 1000))

    grid = np.linspace(-15, 15, 100_001)

    def student(data, mean):
        return -len(data) / 2 * np.log1p((mean - data.mean()) ** 2 / data.var())

    for end in map(float, cut.args[:2]):
        best = max(student(first, grid + end) + student(second, grid))
        assert np.exp(best) == pytest.approx(0.001)


def test_a_function_of_one_quantity_has_the_image_of_its_cut():
    belief = arms(7, 8)
    lo, hi = belief.marginal(p - q).cut(LEVEL).args[:2]
    left, right = sorted([float(end) for end in part.args[:2]] for part in belief.marginal(1 / (p - q)).cut(LEVEL).args)
    assert [*left, *right] == pytest.approx([-np.inf, 1 / float(lo), 1 / float(hi), np.inf])
    size = belief.marginal(abs(p - q)).cut(LEVEL)
    assert size.start == 0 and close(size.end, -lo)
    ratio, logarithm = belief.marginal(p / q, t), belief.marginal(sp.log(p / q), t)
    assert close(logarithm.contour.subs(t, sp.log(2)), sp.N(ratio.contour.subs(t, 2)))
    assert close(logarithm.cut(w).subs(w, LEVEL).end, np.log(float(ratio.cut(LEVEL).end)))


@pytest.mark.parametrize("total", [0, 1, 3])
def test_the_symbolic_odds(total):
    general = tosses(n, y).marginal(theta / (1 - theta)).cut(w).subs({n: 3, y: total, w: LEVEL})
    special_case = tosses(3, total).marginal(theta / (1 - theta)).cut(LEVEL)
    assert [float(end) for end in general.args[:2]] == pytest.approx([float(end) for end in special_case.args[:2]])
