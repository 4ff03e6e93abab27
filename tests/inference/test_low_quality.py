import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from scipy import integrate, optimize, stats

import symbelief as sb
from symbelief.inference.heights import highest
from tests.inference.common import (
    R,
    a,
    cauchy,
    close,
    coin,
    counts,
    delta,
    lam,
    mu,
    n,
    on_grid,
    p,
    q,
    r,
    tenths,
    theta,
    tosses,
    v,
    y,
)


def leaning(ones, zeros, doubt):
    return [sb.Uncertain({1: 1, 0: doubt})] * ones + [sb.Uncertain({1: doubt, 0: 1})] * zeros


def test_the_partially_relevant_example():
    expected = [R(1048576, 14348907), R(4177248169415651, 23174285888671875), R(35184372088832, 95367431640625)]
    assert [tosses(20, 15).widen(radius).pl(0.5) for radius in (0, 0.05, 0.1)] == expected
    symbolic = tosses(n, y).widen(delta)
    assert symbolic.contour.subs({n: 20, y: 15, delta: R(1, 10), theta: R(1, 2)}) == expected[2]
    assert symbolic.pl(theta <= 0.5).subs({n: 20, y: 15, delta: R(1, 20)}) == expected[1]
    assert symbolic.subs({n: 20, y: 15, delta: 0}) == tosses(20, 15)


@given(counts, tenths, tenths)
def test_the_widened_contour_is_the_supremum_over_the_ball(count, radius, place):
    belief = tosses(*count)
    widened = belief.widen(radius)
    assert widened.contour.subs(theta, place) == widened.pl(place) == belief.pl(abs(theta - place) <= radius)
    assert belief.pl(place) <= widened.pl(place) <= belief.widen(radius + R(1, 20)).pl(place)
    assert belief.widen(0) == belief


@pytest.mark.parametrize("total", [0, 1, 3])
def test_widening_the_log_odds(total):
    widened = tosses(3, total).widen(sp.log(2), scale="log-odds")
    assert widened.pl(R(3, 4)) == tosses(3, total).pl(sp.Interval(R(3, 5), R(6, 7)))
    assert [widened.pl(end) for end in (0, 1)] == [tosses(3, total).pl(end) for end in (0, 1)]


@pytest.mark.parametrize("source", [tosses(2, 1), tosses(3, 0), sb.likelihood_belief(sb.Poisson(lam), [1])])
def test_a_widened_cut_is_the_level_set_of_the_widened_contour(source):
    symbolic = source.widen(delta).cut(0.5)
    for radius in (R(1, 10), R(1, 2)):
        widened = source.widen(radius)
        expected = sb.level_set(widened.contour, 0.5, widened.space)
        for cut in (widened.cut(0.5), symbolic.subs(delta, radius)):
            assert close(cut.start, sp.N(expected.start)) and close(cut.end, sp.N(expected.end))


def test_a_scale_with_a_bounded_range():
    belief = sb.likelihood_belief(sb.Poisson(lam), [4])
    assert belief.widen(0.5, scale=sp.sqrt(lam)).pl(1) == belief.pl(R(9, 4))
    assert belief.widen(sp.log(2), scale="log").pl(1) == belief.pl(2)


def test_widening_several_modes_and_a_jump():
    belief = sb.likelihood_belief(cauchy(), [-3, 3])
    contour = belief.widen(1).contour
    for place in (-5, -3, -1, 0, R(1, 2), 1, 2, 4):
        assert contour.subs(mu, place) == belief.pl(sp.Interval(place - 1, place + 1))
    jump = sb.likelihood_belief(sb.Uniform(0, theta), [2]).widen(0.5)
    assert (jump.pl(theta < 1.5), jump.pl(theta <= 1.5), jump.pl(4.5)) == (0, 1, R(1, 2))


def test_widening_in_a_box():
    belief = sb.likelihood_belief(sb.Normal(mu, variance=v), [1, 2, 4])
    box = belief.widen({mu: 1, v: 0.5})
    for m, s in [(0, 1), (0, 6), (2, R(1, 4)), (5, R(9, 2)), (2, 2)]:
        near = (mu >= m - 1) & (mu <= m + 1) & (v >= s - R(1, 2)) & (v <= s + R(1, 2))
        assert close(box.contour.subs({mu: m, v: s}), sp.N(belief.pl(near)))
    assert box.pl(mu <= 0) == belief.pl(mu <= 1)


def test_pooling_with_directly_relevant_data():
    pooled, grid = sb.pool(tosses(20, 15).widen(0.1), tosses(4, 1)), np.linspace(0, 1, 100_001)
    product = on_grid(tosses(20, 15).widen(0.1), grid) * on_grid(tosses(4, 1), grid)
    assert close(pooled.mle[theta], grid[product.argmax()], 1e-5)
    assert close(pooled.pl(theta <= 0.4), product[40_000] / product.max(), 1e-7)


@pytest.mark.parametrize(("radius", "message"), [(-0.1, "negative"), (theta, "parameter"), ({mu: 1}, "not one of")])
def test_a_bad_delta(radius, message):
    with pytest.raises(sb.InvalidInput, match=message):
        tosses(2, 1).widen(radius)


def test_the_uncertain_example():
    belief = sb.likelihood_belief(coin, leaning(10, 10, r))
    textbook = (4 * (theta + r * (1 - theta)) * (r * theta + 1 - theta) / (1 + r) ** 2) ** 10
    assert sb.verify(belief.contour, textbook, given=[belief])
    assert belief.subs({r: 0.5}).pl(0) == belief.pl(0).subs(r, R(1, 2)) == R(1073741824, 3486784401)
    assert belief.subs({r: 0}) == tosses(20, 10) and belief.subs({r: 1}) == sb.ConsonantBelief.vacuous(coin.space)


def test_the_maximiser_is_clipped():
    assert sb.likelihood_belief(coin, leaning(15, 5, R(1, 2))).mle == {theta: 1}
    symbolic = sb.likelihood_belief(coin, leaning(15, 5, r)).mle[theta]
    assert [symbolic.subs(r, value) for value in (0, R(1, 5), R(1, 2))] == [R(3, 4), R(7, 8), 1]


def test_certain_and_vacuous_observations():
    certain, vacuous = sb.Mass.logical([0, 1], 1), sb.Mass.vacuous([0, 1])
    assert sb.likelihood_belief(coin, [certain, sb.Uncertain({0: 1}), vacuous, ...]) == tosses(2, 1)


@pytest.mark.parametrize("lean", [0, 30])
def test_many_distinct_observations(lean):
    pairs = [(R(k + lean, 70), R(k * 7 % 26 + 1, 70)) for k in range(1, 27)]
    belief = sb.likelihood_belief(coin, [sb.Uncertain({1: one, 0: zero}) for one, zero in pairs])
    general = sb.ConsonantBelief.from_likelihood(belief.likelihood, coin.space)
    assert abs(sp.N(belief.mle[theta] - general.mle[theta], 40, chop=True)) < 1e-35
    assert close(belief.pl(theta < 0.3), sp.N(general.pl(theta < 0.3)))


def test_fuzzy_and_censored_normal_data():
    data = [101, sp.Interval(103, 105), sb.Uncertain.triangular(100, 101, 103), sb.Uncertain.gaussian(99, variance=2)]
    belief = sb.likelihood_belief(sb.Normal(mu, variance=1), data)

    def likelihood(m):
        fuzzy = integrate.quad(
            lambda z: stats.norm.pdf(z, m) * np.interp(z, [100, 101, 103], [0, 1, 0]), 100, 103, points=[101]
        )[0]
        return (
            stats.norm.pdf(101, m) * np.diff(stats.norm.cdf([103, 105], m))[0] * fuzzy * stats.norm.pdf(99, m, 3**0.5)
        )

    best = optimize.minimize_scalar(lambda m: -np.log(likelihood(m)), bounds=(100, 104), options={"xatol": 1e-9}).x
    assert close(belief.mle[mu], best, 1e-6) and close(belief.pl(mu <= 101), likelihood(101) / likelihood(best))
    assert all(close(likelihood(float(end)) / likelihood(best), 0.5) for end in belief.cut(0.5).args[:2])


@pytest.mark.parametrize("model", [sb.Exponential(lam), sb.Poisson(lam)])
def test_censored_rates_agree_with_em(model):
    data = [1, sp.Interval(3, 5), sp.Interval(4, sp.oo)]
    assert close(sb.likelihood_belief(model, data).mle[lam], sb.evidential_em(model, data)[lam], 1e-14)
    assert sb.likelihood_belief(sb.Exponential(lam), [1, 2, sp.Interval(5, sp.oo)]).mle == {lam: R(1, 4)}


def test_a_scale_is_undone_on_the_right_branch():
    belief = sb.ConsonantBelief.from_likelihood(-mu * sp.exp(mu), {mu: sp.Interval.open(-sp.oo, 0)})
    assert close(belief.widen(1, sp.log(mu**2)).pl(mu <= -3), belief.pl(mu <= -3 * sp.exp(-R(1, 2))))


def test_a_log_scale_on_a_bounded_space_has_a_formula():
    formula = sb.likelihood_belief(sb.Geometric(theta), sb.Summary(n, y)).widen(sp.log(2), "log").pl(theta <= a)
    assert [formula.subs({n: 1, y: 1, a: end}) for end in (0, R(1, 8), 1)] == [0, R(3, 4), 1]


def test_a_deferred_supremum_over_nothing_is_zero():
    top = highest(theta**n * (1 - theta) * sp.exp(y * sp.sin(theta)), coin.space, theta <= a, (n > 0,))
    assert top.subs({n: 1, y: 0, a: -1}) == 0


def spread_intervals(size, shift=0):
    ends = [(shift + R(k * 7 % 23, 10), R(k % 4 + 2, 10)) for k in range(size)]
    return [sp.Interval(lo, lo + width) for lo, width in ends]


def chance_of(law, intervals):
    return np.prod([law.cdf(float(each.end)) - law.cdf(float(each.start)) for each in intervals], axis=0)


def test_a_posterior_from_many_intervals_far_from_zero():
    model, data, grid = sb.Normal(mu, variance=1), spread_intervals(20, 1000), np.linspace(997, 1005, 801)
    weights = chance_of(stats.norm(grid), data) * stats.norm.pdf(grid, 0, 1000)
    posterior = sb.ConjugatePrior(model, strength=R(1, 10**6), mean_statistic=0).update(data)
    assert close(posterior.expect(mu), np.average(grid, weights=weights))
    assert "Product" in str(posterior)


@pytest.mark.parametrize("ends", [(0, theta), (theta, 3), (theta, theta + 4), (-theta, theta)])
def test_uniform_intervals_share_one_support(ends):
    model, data = sb.Uniform(*ends), [*spread_intervals(6), sp.Interval(1, sp.oo), sp.Interval(-1, 2)]
    likelihood = model.likelihood(data)
    for value in (each for each in (R(k, 4) for k in range(-9, 12)) if each in model.space[theta]):
        known = model.subs({theta: value})
        assert likelihood.subs(theta, value) == sp.Mul(*map(known.prob, data))


def test_the_ratio_of_two_uncertain_samples():
    first, second = spread_intervals(4, 1), spread_intervals(3)
    both = sb.pool(sb.likelihood_belief(sb.Exponential(p), first), sb.likelihood_belief(sb.Exponential(q), second))
    ratio, grid = float(both.marginal(p / q).cut(0.5).end), np.linspace(0.01, 5, 20001)
    one, moved = (chance_of(stats.expon(scale=1 / (k * grid)), first) for k in (1, ratio))
    other = chance_of(stats.expon(scale=1 / grid), second)
    assert close((moved * other).max() / (one.max() * other.max()), 0.5, 1e-6)


def test_a_ratio_of_chances_keeps_both_below_one():
    data = [0, 1, 1, *(sb.Uncertain({1: 1, 0: R(1, k)}) for k in (2, 3, 5))]
    both, grid = sb.pool(*(sb.likelihood_belief(sb.Bernoulli(z), data) for z in (p, q))), np.linspace(0, 1, 20001)
    cut, height = both.marginal(p / q).cut(0.25), sp.lambdify(theta, sb.likelihood_belief(coin, data).likelihood)
    assert close((height(float(cut.start) * grid) * height(grid)).max() / height(grid).max() ** 2, 0.25, 1e-6)
    assert close(cut.start * cut.end, 1)


def test_many_gaussian_counts():
    centres, grid, k = [R(j, 3) for j in range(3, 12)], np.linspace(1, 4, 30001), np.arange(40)[:, None]
    factors = [(stats.poisson.pmf(k, grid) * np.exp(-((k - float(m)) ** 2) / 2)).sum(axis=0) for m in centres]
    belief = sb.likelihood_belief(sb.Poisson(theta), [sb.Uncertain.gaussian(m, variance=1) for m in centres])
    assert close(belief.mle[theta], grid[np.prod(factors, axis=0).argmax()], 1e-4)


def test_the_top_cut_of_a_widened_belief_is_its_whole_plateau():
    implicit = sb.likelihood_belief(sb.Exponential(theta), spread_intervals(4, 1))
    assert close(implicit.widen(R(1, 10)).cut(1).measure, 0.2)
    assert implicit.widen(5).cut(1) == sp.Interval.Lopen(0, implicit.mle[theta] + 5)
    formula = sb.likelihood_belief(sb.Geometric(theta), sb.Summary(n, y)).widen(a).cut(r)
    assert formula.subs({n: 1, y: 3, a: R(1, 2), r: 1}) == sp.Interval.Lopen(0, R(3, 4))
    assert formula.subs({n: 1, y: 3, a: R(1, 8), r: 1}) == sp.Interval(R(1, 8), R(3, 8))
