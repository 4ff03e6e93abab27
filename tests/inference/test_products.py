"""Long samples of uncertain data, against the same likelihood written out factor by factor."""

import pickle

import pytest
import sympy as sp

import symbelief as sb
from symbelief.models import products
from tests.inference.common import R, close, lam, mu, theta, v

U = sb.Uncertain
LENGTHS = [
    sp.Interval(1, 2),
    sp.Interval(-1, R(3, 2)),
    sp.Interval(3, sp.oo),
    sp.Interval(-sp.oo, 2),
    sp.Interval(sp.sqrt(2), 3),
    sp.Union(sp.Interval(0, 1), sp.Interval(2, 4)),
    U(sp.Interval(2, 3), confidence=0.9),
    U(sp.Interval(2, 3), confidence=1 / sp.sqrt(2)),
    U.triangular(-1, 1, 2),
    U.triangular(1, 1, 3),
    U.trapezoidal(1, 2, 3, 5),
    {1, 2},
    2,
]
BELLS = [U.gaussian(2, variance=3), U.gaussian(0, variance=1), U.gaussian(sp.sqrt(2), variance=1)]
COUNTS = [
    U({0: 1, 2: 0.5}),
    U({1, 3}, confidence=0.8),
    sp.Interval(0, 2),
    sp.Interval.open(1, 5),
    sp.Interval(R(3, 2), R(5, 2)),
    sp.Interval(2, sp.oo),
    sp.Interval(-1, sp.oo),
    U.triangular(-1, 1, R(7, 2)),
    U.trapezoidal(1, 2, 4, 9),
    1,
]
CASES = [
    (sb.Normal(mu, variance=v), LENGTHS + BELLS),
    (sb.Normal(mu, variance=2), LENGTHS + BELLS),
    (sb.Exponential(lam), LENGTHS + BELLS),
    (sb.Gamma(theta, lam), LENGTHS),
    *((model, COUNTS) for model in (sb.Poisson(lam), sb.Binomial(5, theta), sb.Geometric(theta))),
    (sb.NegativeBinomial(2, theta), COUNTS),
    (sb.Categorical({"a": theta, "b": lam, "c": 1 - theta - lam}), [U({"a": 1, "b": 0.2}), U("c", 0.5), {"a", "c"}]),
]


@pytest.fixture
def always_packed(monkeypatch):
    monkeypatch.setattr(products, "MAX_WRITTEN_FACTORS", 0)


@pytest.mark.parametrize(("model", "data"), CASES)
def test_a_product_is_proportional_to_the_likelihood(always_packed, model, data):
    packed, plain = products.packed_likelihood(model, model.read(data)), model.likelihood(data)
    points = [dict.fromkeys(model.parameters, value) for value in (R(1, 5), R(3, 7))]
    ratios = [sp.N((f / plain).xreplace(at), 30) for at in points for f in (packed, products.written_out(packed))]
    assert products.is_packed(packed)
    assert all(abs(ratio / ratios[0] - 1) < 1e-25 for ratio in ratios)


def test_a_long_sample_answers_like_its_formula():
    data = [U({1: R(k, 61), 0: R(k * 37 % 60 + 1, 61)}) for k in range(1, 61)]
    belief, formula = sb.likelihood_belief(sb.Bernoulli(theta), data), sb.Bernoulli(theta).likelihood(data)
    best = R(sp.N(belief.mle[theta], 50))
    assert abs(sp.Add(*(f.diff(theta) / f for f in formula.args)).subs(theta, best)) < 1e-45
    ratio = formula.subs(theta, R(1, 4)) / formula.subs(theta, best)
    assert close(belief.pl(theta <= R(1, 4)), ratio) and close(belief.contour.subs(theta, R(1, 4)), ratio)
    assert close(belief.cut(R(sp.N(ratio, 20))).start, R(1, 4))
    assert pickle.loads(pickle.dumps(belief)).mle == sb.likelihood_belief(sb.Bernoulli(theta), data[::-1]).mle


def test_a_long_sample_may_peak_at_an_end():
    belief = sb.likelihood_belief(sb.Bernoulli(theta), [U({1: 1, 0: R(k, 60)}) for k in range(60)])
    assert (belief.mle, belief.pl(0), belief.pl(1)) == ({theta: 1}, 0, 1)


def test_many_gaussian_numbers_give_the_weighted_mean():
    data = [U.gaussian(k, variance=k % 5 + 1) for k in range(60)]
    mean = sum(R(k, k % 5 + 2) for k in range(60)) / sum(R(1, k % 5 + 2) for k in range(60))
    assert sb.likelihood_belief(sb.Normal(mu, variance=1), data).mle == {mu: mean}


@pytest.mark.parametrize("size", [5, 60])
def test_uncertain_counts_of_labels_end_where_em_does(size):
    model = sb.Multinomial(2, ["a", "b", "c"])
    data = [(1, 0, 1), (0, 1, 1), *(U({(1, 1, 0): R(k, 61), (2, 0, 0): R(1, 2)}) for k in range(1, size))]
    fit, best = sb.evidential_em(model, data), sb.likelihood_belief(model, data).mle
    assert all(close(best[x], fit[x]) for x in model.parameters)


def test_a_gaussian_number_about_a_count():
    weights = {k: sp.exp(-R((k - 2) ** 2, 2)) for k in range(15)}
    best = sb.likelihood_belief(sb.Poisson(lam), [3, U.gaussian(2, variance=1)]).mle[lam]
    cut_off = lam**3 * sp.exp(-2 * lam) * sum(weight * lam**k / sp.factorial(k) for k, weight in weights.items())
    assert close(best, sp.nsolve(sp.log(cut_off).diff(lam), 2))


def test_a_chance_that_a_long_sample_rules_out():
    model = sb.Categorical(["a", "b", "c"])
    data = [U({"abc"[k % 3]: 1, "abc"[(k + 1) % 3]: R(k, 61)}) for k in range(1, 61)]
    assert sb.likelihood_belief(model, data).pl(model.chance("a") >= 1) == 0
