import pickle

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from scipy import stats

import symbelief as sb
from tests.inference.common import (
    LINE,
    POSITIVE,
    R,
    a,
    c,
    cauchy,
    close,
    coin,
    counts,
    draws,
    lam,
    mu,
    n,
    statuses,
    t,
    tenths,
    theta,
    tosses,
    u,
    v,
    x,
    y,
)

uniform = sb.Distribution(1, {u: sp.Interval(0, 1)})


def cases(*outcomes):
    return sb.SamplingEquation(sp.Piecewise(*outcomes), uniform, coin.space)


def test_the_bernoulli_and_poisson_examples():
    belief, event = draws(20, 10), sp.Interval(0.4, 0.6)
    assert belief.bel(event) == R(391163498181, 762939453125) and belief.pl(event) == R(71044684191281, 95367431640625)
    triple = sb.dempster_belief(sb.Poisson(lam), [3]).pqr(lam <= 2)
    assert all(map(close, triple, (0.14287654, 0.67667642, 0.18044704), [1e-8] * 3))


def test_symbolic_forms():
    belief, arrivals = draws(n, y), sb.dempster_belief(sb.Poisson(lam), sb.Summary(n, y))
    assert belief.contour == sp.binomial(n, y) * theta**y * (1 - theta) ** (n - y)
    assert (belief.lower(theta), belief.upper(theta)) == (y / (n + 1), (y + 1) / (n + 1))
    assert (arrivals.lower(lam), arrivals.upper(lam)) == (y / n, (y + 1) / n)
    assert statuses(draws(5, 2)) == statuses(belief) == statuses(arrivals) == ["proved"]


@pytest.fixture(scope="module")
def derived():
    return [ask(sp.Interval(a, c)) for ask in (draws(n, y).bel, draws(n, y).pl)]


@given(counts, tenths, tenths)
def test_closed_forms_agree_with_combining_single_trials(derived, count, lo, hi):
    size, total = count
    trials = sb.combine(*[tosses(1, 1)] * total, *[tosses(1, 0)] * (size - total))
    event, values = sp.Interval(lo, hi), {n: size, y: total, a: lo, c: hi}
    assert [f.subs(values) for f in derived] == [trials.bel(event), trials.pl(event)]
    for other in (event, sp.Interval.open(lo, hi), sp.FiniteSet(lo, hi), ~sp.Eq(theta, lo)):
        assert draws(*count).pqr(other) == trials.pqr(other)


def test_against_simulated_order_statistics():
    lo, hi = np.sort(np.random.default_rng(0).random((200_000, 4)))[:, 1:3].T
    belief = draws(4, 2)
    assert close(belief.lower(theta * (1 - theta)), np.minimum(lo * (1 - lo), hi * (1 - hi)).mean(), 1e-3)
    assert close(belief.upper(-((theta - 0.3) ** 2)), -((np.clip(0.3, lo, hi) - 0.3) ** 2).mean(), 1e-3)
    assert close(belief.bel((theta < 0.4) | (theta > 0.6)), ((hi < 0.4) | (lo > 0.6)).mean(), 5e-3)


def test_fifty_thousand_trials_stay_factored():
    value = draws(50_000, 25_000).pl(sp.Interval(0.49, 0.503))
    assert close(value, stats.beta.cdf(0.503, 25_000, 25_001) - stats.beta.cdf(0.49, 25_001, 25_000))
    assert len(str(draws(50_000, 25_000))) < 500


def test_a_falling_chance_mirrors_the_interval():
    mirrored = sb.dempster_belief(sb.Bernoulli(1 - theta), [1, 0, 0])
    assert mirrored == draws(3, 2) and mirrored.pqr(sp.Interval(0.2, 0.7)) == draws(3, 2).pqr(sp.Interval(0.2, 0.7))


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (coin, [1, 0, 1]),
        (sb.Binomial(3, theta), [0, 2]),
        (sb.Geometric(theta), [1, 2]),
        (sb.NegativeBinomial(2, theta), [1, 2]),
        (sb.Poisson(theta), [0, 3]),
        (sb.Exponential(theta), [1, 2]),
        (sb.Exponential(theta), [1, sp.Interval(2, 3)]),
        (sb.Gamma(2, theta), [1, 2]),
        (sb.Normal(theta, variance=1), [1, 2]),
        (sb.Normal(0, variance=theta), [1, 2]),
        (sb.Uniform(0, theta), [0.25, 0.5]),
    ],
)
def test_bayes_is_recovered_and_samples_combine(model, data):
    belief, prior = sb.dempster_belief(model, data), sb.Distribution(theta, coin.space)
    assert belief & prior == sb.likelihood_belief(model, data) & prior
    assert sb.dempster_belief(model, data[:1]) & sb.dempster_belief(model, data[1:]) == belief
    assert pickle.loads(pickle.dumps(belief)) == belief and sb.latex(belief)


def test_a_fiducial_density_is_not_what_meets_the_prior():
    prior = sb.Distribution(sp.exp(-lam), {lam: POSITIVE})
    equation = sb.SamplingEquation(u / lam, sb.Distribution(sp.exp(-u), {u: POSITIVE}), {lam: POSITIVE})
    belief = sb.dempster_belief(equation, [1])
    assert belief == sb.dempster_belief(sb.Exponential(lam), [1]) and statuses(belief) == ["proved"]
    assert belief.contour == 0 and belief.density == sp.exp(-lam) and belief.bel(lam < 1) == belief.pl(lam < 1)
    assert (belief & prior).expect(lam) == 1 and prior.times(belief.density).expect(lam) == R(1, 2)


def test_the_fiducial_belief_is_the_limit_of_narrow_intervals():
    model = sb.Exponential(lam)
    narrow = sb.dempster_belief(model, [sp.Interval(z, z + R(1, 10**6)) for z in (1, 3)])
    assert close(narrow.bel(lam < 1), sp.N(sb.dempster_belief(model, [1, 3]).bel(lam < 1)), 1e-5)


def test_location_models():
    assert sb.dempster_belief(cauchy(), [1]).pl(mu < 0) == R(1, 4)
    belief = sb.dempster_belief(sb.Normal(mu, variance=v, known=[v]), sb.Summary(n, t))
    assert belief.upper(mu) == t / n and belief.subs({n: 2, t: 3, v: 1}) == sb.dempster_belief(
        sb.Normal(mu, variance=1), [1, 2]
    )


def test_an_equation_implies_its_sampling_distribution():
    equation = cases((1, u <= theta), (0, True))
    assert [equation.density_at(k) for k in (0, 1)] == [1 - theta, theta]
    assert sb.dempster_belief(equation, [1, 0, 1]) == draws(3, 2) and sb.likelihood_belief(equation, [1, 0]) == tosses(
        2, 1
    )


def test_two_equations_for_one_model_differ():
    stacked = cases((0, u <= theta / 2), (1, u <= (1 + theta) / 2), (2, True))
    apart = cases((1, u <= R(1, 2)), (0, u <= (1 + theta) / 2), (2, True))
    assert [stacked.density_at(k) for k in range(3)] == [apart.density_at(k) for k in range(3)]
    assert sb.dempster_belief(stacked, [1]).bel(theta <= 0.5) == R(1, 4)
    assert sb.dempster_belief(apart, [1]).bel(theta <= 0.5) == 0


def test_rounded_observations():
    belief = sb.dempster_belief(sb.SamplingEquation(sp.floor(mu + u), uniform, {mu: LINE}), [1])
    assert belief.pqr(mu <= 0.5) == (0, R(1, 2), R(1, 2)) and (belief.lower(mu), belief.upper(mu)) == (R(1, 2), R(3, 2))


def test_finite_noise():
    noise = sb.Distribution(1, {u: {1, 2, 3}})
    equation = sb.SamplingEquation(sp.Piecewise((1, theta >= u / 4), (0, True)), noise, coin.space)
    one, zero = (sb.dempster_belief(equation, [k]) for k in (1, 0))
    both = sb.dempster_belief(equation, [1, 0])
    assert one.bel(theta >= 0.5) == R(2, 3) and sb.conflict(one, zero) == R(2, 3)
    assert both == one & zero == zero & one and both.pqr(theta < 0.5) == (R(1, 3), R(1, 3), R(1, 3))
    assert (both.lower(theta), both.upper(theta)) == (R(1, 3), R(2, 3)) and statuses(both) == ["proved"]
    assert (one & tosses(2, 1)) & zero == both & tosses(2, 1) and "focal set" in str(both)
    assert (both & sb.Distribution(1, coin.space)).prob(theta < 0.5) == R(1, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.dempster_belief(sb.Normal(mu, variance=v), [1, 2]), "one real parameter"),
        (lambda: sb.dempster_belief(coin, [sb.Uncertain({0: 1, 1: 0.5})]), "likelihood_belief"),
        (lambda: sb.SamplingEquation(theta + u, "uniform", coin.space), "Distribution"),
        (lambda: sb.SamplingEquation(theta + (u - 0.5) ** 2, uniform, coin.space), "cannot solve"),
        (lambda: sb.dempster_belief(sb.SamplingEquation(mu**2 + u, uniform, {mu: LINE}), [2]), "determines mu"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sb.InvalidInput, match=message):
        call()


def test_a_flat_density_moves_with_its_support():
    model = sb.Model(1, x, sp.Interval(sp.exp(mu), sp.exp(mu) + 1), {mu: LINE})
    assert sb.dempster_belief(model, [2]).pl(mu <= sp.log(R(5, 4))) == R(1, 4)
