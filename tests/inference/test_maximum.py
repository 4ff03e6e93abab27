"""Maxima of uncertain data, against EM and SciPy."""

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import symbelief as sb
from symbelief.exact.enclosure import is_numerical
from symbelief.inference.heights import reaching
from symbelief.optimize.newton import Estimate
from tests.inference.common import R, close, lam, mu, theta, v

normal = sb.Normal(mu, variance=v)
fuzzy = sb.Uncertain.triangular
CASES = {
    "normal": (normal, [1, 2, 4, sp.Interval(3, sp.oo), fuzzy(0, 1, 3)]),
    "variance": (sb.Normal(0, variance=v), [1, 2, sp.Interval(3, sp.oo), sp.Interval(0, 1)]),
    "exponential": (sb.Exponential(lam), [fuzzy(k, k + 1, k + 3) for k in range(25)]),
    "poisson": (sb.Poisson(lam), [sb.Uncertain({k % 7: 1, k % 7 + 1: R(k, 40)}) for k in range(1, 30)]),
    "binomial": (sb.Binomial(3, theta), [sb.Uncertain({k % 3: 1, 3: R(k, 40)}) for k in range(1, 30)]),
    "categorical": (
        sb.Categorical(["a", "b", "c"]),
        ["a", "b", "b", *(sb.Uncertain({"a": R(k, 30), "b": R(k % 7 + 1, 8), "c": R(1, 9)}) for k in range(1, 30))],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_maximiser_is_where_em_ends(name):
    model, data = CASES[name]
    fit, best = sb.evidential_em(model, data), sb.likelihood_belief(model, data).mle
    assert all(abs(sp.N(best[x], 25) - fit[x]) < 1e-17 for x in model.parameters)


@pytest.mark.parametrize("name", ["variance", "exponential", "poisson", "normal"])
def test_one_parameter_is_certified(name):
    best = sb.likelihood_belief(*CASES[name]).mle
    assert all(is_numerical(value) == (len(best) > 1) for value in best.values())


LAWS = [
    (sb.Exponential(lam), lambda x: stats.expon(scale=1 / x), np.geomspace(1e-4, 1e3, 40001)),
    (sb.Normal(mu, variance=1), stats.norm, np.linspace(-20, 30, 50001)),
    (sb.Normal(0, variance=v), lambda x: stats.norm(0, np.sqrt(x)), np.geomspace(1e-3, 1e4, 40001)),
]


@settings(max_examples=max(settings.default.max_examples // 2, 1))
@given(
    st.sampled_from(LAWS),
    st.lists(st.tuples(st.sampled_from([0, 2, 7]), st.sampled_from([0, 0.5, 0.999, 1])), min_size=1, max_size=3),
    st.sampled_from([0.25, 1, 4]),
)
def test_doubtful_intervals_agree_with_a_grid(case, reports, end):
    model, make, grid = case
    grid, (x,) = np.append(grid, end), model.parameters
    law, data = make(grid), [sb.Uncertain(sp.Interval(a, a + 1), confidence=c) for a, c in reports]
    heights = law.pdf(1) * np.prod([1 - c + c * (law.cdf(a + 1) - law.cdf(a)) for a, c in reports], axis=0)
    belief, heights = sb.likelihood_belief(model, [1, *data]), heights / heights.max()
    assert close(belief.pl(x <= end), heights[grid <= end].max(), 1e-5)
    assert close(belief.bel(x <= end), 1 - heights[grid >= end].max(), 1e-5)
    assert close(belief.cut(0.5).sup, grid[heights >= 0.5].max(), 1e-3 * grid[heights >= 0.5].max() + 1e-3)


@pytest.mark.parametrize("reports", [[(7, 0.999), (0, 1)], [(7, 0.999), (2, 1)], [(2, 1), (7, 0.999), (0, 1)]])
def test_a_cut_over_several_peaks_is_certified(reports):
    grid = np.geomspace(0.1, 100, 20001)
    law, data = stats.norm(0, grid**0.5), [sb.Uncertain(sp.Interval(a, a + 1), confidence=c) for a, c in reports]
    heights = law.pdf(1) * np.prod([1 - c + c * (law.cdf(a + 1) - law.cdf(a)) for a, c in reports], axis=0)
    crossings = grid[1:][np.diff(heights >= heights.max() / 2)]
    with sb.budget(60):  # the proof gets only a share of it
        cut = sb.likelihood_belief(sb.Normal(0, variance=v), [1, *data]).cut(0.5)
    ends = sorted(float(end) for part in cut.atoms(sp.Interval) for end in part.args[:2])
    assert not is_numerical(cut) and ends == pytest.approx(crossings, rel=1e-3)


def test_a_plausibility_far_in_the_tail_of_a_variance():
    reports = [(7, 0.999), (7, 1), (2, 0.999)]
    data = [sb.Uncertain(sp.Interval(a, a + 1), confidence=c) for a, c in reports]
    law = stats.norm(0, np.geomspace(0.5, 20, 20001))
    heights = law.pdf(1) * np.prod([1 - c + c * (law.sf(a) - law.sf(a + 1)) for a, c in reports], axis=0)
    belief = sb.likelihood_belief(sb.Normal(0, variance=v), [1, *data])
    assert close(belief.pl(v <= 0.25) * heights.max() / heights[0], 1, 1e-6)


def test_a_cut_around_two_clusters():
    starts, grid = [R(k, 50) + 8 * (k % 2) for k in range(12)], np.linspace(-2, 11, 13001)
    data, law = [sb.Uncertain(sp.Interval(a, a + 1), confidence=0.9) for a in starts], stats.norm(grid)
    heights = np.prod([1 + 9 * (law.cdf(float(a) + 1) - law.cdf(float(a))) for a in starts], axis=0)
    cut = sb.likelihood_belief(sb.Normal(mu, variance=1), data).cut(0.2)
    assert len(cut.args) == 2 and close(cut.measure, np.sum(heights >= heights.max() / 5) / 1000, 3e-3)
    with sb.budget(60):
        belief = sb.likelihood_belief(sb.Normal(mu, variance=1), data[:3])
        assert belief.cut(1) == sp.FiniteSet(belief.mle[mu])


def test_a_numerical_supremum_still_gives_every_piece_of_a_cut():
    curve, space = sp.exp(-(mu**2)) + sp.exp(-((mu - 6) ** 2)) / 2, {mu: sp.Interval(-sp.oo, sp.oo)}
    cut = reaching(curve / Estimate(sp.Integer(2)), R(1, 8), space, (), sp.true)
    assert is_numerical(cut) and close(cut.measure, 2 * np.log(4) ** 0.5 + 2 * np.log(2) ** 0.5)


def test_a_narrow_second_peak_is_not_missed():
    data = [sb.Uncertain(sp.Interval(k, k + 1), confidence=c) for k, c in ((0, 0.9), (37, 0.8), (1000, 0.5))]
    belief, inside = sb.likelihood_belief(sb.Normal(mu, variance=1), data), 2 * stats.norm.cdf(0.5) - 1
    assert close(belief.pl(mu >= 20), (1 + 4 * inside) / (1 + 9 * inside))


def test_a_heavy_tail_has_an_infinite_expectation():
    model = sb.Normal(0, variance=v)
    assert sb.likelihood_belief(model, [1, sp.Interval(1, 2)]).upper(v) == sp.oo
    assert sp.N(sb.likelihood_belief(model, [1, 2, 1, sp.Interval(1, 2)]).upper(v)).is_finite


def test_the_profile_of_an_uncertain_chance():
    model, data = CASES["categorical"]
    belief, (first, second, third) = sb.likelihood_belief(model, data), model.chances
    shape = sp.lambdify(
        model.chances, belief.likelihood / sp.N(belief.likelihood.subs(sb.evidential_em(model, data).estimate))
    )
    rest = np.linspace(0, 0.7, 20001)
    assert close(belief.pl(third >= 0.3), shape(rest, 0.7 - rest, 0.3).max(), 1e-9)
    assert belief.pl(first <= 0) == belief.pl(second >= 1) == 0


@pytest.mark.parametrize("unit", [R(1, 10**12), 10**12])
def test_the_unit_of_measurement_does_not_matter(unit):
    def mean(k):
        return sb.likelihood_belief(normal, [sp.Interval(0, k), sp.Interval(2 * k, 3 * k), 5 * k]).mle[mu] / k

    assert close(mean(unit), mean(1), 1e-14)


def test_the_profile_of_censored_data():
    def cost(m, log_s):
        return -stats.norm.logpdf([1, 2, 4], m, np.exp(log_s)).sum() - stats.norm.logsf(3, m, np.exp(log_s))

    top, held = optimize.minimize(lambda z: cost(*z), [2, 0]).fun, optimize.minimize_scalar(lambda s: cost(1, s)).fun
    belief = sb.likelihood_belief(normal, [1, 2, 4, sp.Interval(3, sp.oo)])
    assert close(belief.pl(mu <= 1), np.exp(top - held), 1e-7)
    assert close(belief.marginal(mu).cut(R(np.exp(top - held))).start, 1, 1e-6)
    assert "Newton" in str(sb.derive(belief))


def test_the_higher_of_two_peaks_is_found():
    data = [sb.Uncertain(sp.Interval(k, k + 1), confidence=0.99) for k in (0, 0, 20, 20, 20)]
    belief = sb.likelihood_belief(sb.Normal(mu, variance=1), data)
    assert close(belief.mle[mu], 20.5)
    assert close(belief.pl(mu <= 10), 0.01 / (0.01 + 0.99 * (2 * stats.norm.cdf(0.5) - 1)))


def test_two_peaks_are_widened_one_by_one():
    data = [sb.Uncertain(sp.Interval(k, k + 1), confidence=0.99) for k in (0, 0, 20, 20, 20)]
    belief = sb.likelihood_belief(sb.Normal(mu, variance=1), data)
    wide, cut = belief.widen(2), belief.cut(0.01)
    assert close(wide.pl(mu <= -2), belief.pl(mu <= 0)) and close(wide.bel(mu < 24), belief.bel(mu < 22))
    assert close(wide.cut(0.01).measure, sp.N(cut.measure + 8))
    assert close(belief.widen(10).cut(0.01).measure, sp.N(cut.sup - cut.inf + 20))


def test_a_contour_with_a_floor_has_unbounded_cuts():
    belief = sb.likelihood_belief(sb.Normal(mu, variance=1), [sb.Uncertain(sp.Interval(0, 1), confidence=0.5)])
    assert belief.cut(0.1) == sp.Interval(-sp.oo, sp.oo)


def test_expectation_and_conflict_around_an_implicit_peak():
    model, grid = sb.Normal(mu, variance=1), np.linspace(-3, 8, 4001)
    first, second = (sb.likelihood_belief(model, data) for data in ([1, sp.Interval(0, 3), fuzzy(1, 2, 4)], [4]))
    shape = sp.lambdify(mu, first.likelihood, ["scipy", "numpy"])
    cuts = shape(grid) / shape(grid).max() >= ((np.arange(400) + 0.5) / 400)[:, None]
    ends = np.array([grid[cut].max() for cut in cuts])
    assert close(first.upper(mu), ends.mean(), 5e-3)
    assert close(sb.conflict(first, second), 1 - np.exp(-((ends - 4) ** 2) / 2).mean(), 5e-3)
    assert first.cut(1) == sp.FiniteSet(first.mle[mu])


def test_wide_fuzzy_numbers_need_no_variance():
    assert sb.likelihood_belief(normal, [fuzzy(0, 1, 3), fuzzy(1, 2, 3), fuzzy(0, 2, 4)]).mle == {mu: 2, v: 0}


@pytest.mark.parametrize("method", [sb.likelihood_belief, sb.evidential_em])
def test_one_precise_value_that_the_rest_allow_is_unbounded(method):
    with pytest.raises(sb.InvalidInput, match="unbounded"):
        method(normal, [1, sp.Interval(0, 2)])


def test_censored_lifetimes_give_deaths_over_total_time():
    rate = sp.Symbol("rate")
    data = [1, 2, *(sp.Interval(time, sp.oo) for time in range(1, 100))]
    assert sb.likelihood_belief(sb.Exponential(rate), data).mle == {rate: sp.Rational(2, 3 + sum(range(100)))}


def either(*ends):
    return sp.Union(*(sp.Interval(a, b) for a, b in zip(ends[::2], ends[1::2], strict=True)))


def chance(law, region):
    parts = [(float(part.start), float(part.end)) for part in region.atoms(sp.Interval)]
    return sum(np.maximum(law.cdf(b) - law.cdf(a), law.sf(a) - law.sf(b)) for a, b in parts)


@pytest.fixture
def no_proofs(monkeypatch):
    """What is left when the budget is too short for a proof."""
    monkeypatch.setattr("symbelief.inference.maximum.MAX_PROVED", 0)


@pytest.mark.parametrize("copies", [1, 2, 10])
@pytest.mark.parametrize("ends", [[(-10, -7, 11, 14), (-11, -9, 11, 12)], [(-5, -4, 4, 6), (-6, -3, 5, 6)]])
def test_each_piece_of_a_union_may_hold_a_peak(no_proofs, ends, copies):
    data = [either(*(end + R(j, 100) for end in each)) for j in range(copies) for each in ends]
    grid = np.linspace(-15, 15, 30001)
    heights = np.prod([chance(stats.norm(grid), each) for each in data], axis=0)
    belief, heights = sb.likelihood_belief(sb.Normal(mu, variance=1), data), heights / heights.max()
    assert close(belief.mle[mu], grid[heights.argmax()], 1e-3)
    for event, where in [(mu < 0, grid < 0), (mu > 0, grid > 0), (abs(mu) <= 4, abs(grid) <= 4 + 1e-9)]:
        assert float(belief.pl(event)) == pytest.approx(heights[where].max(), rel=1e-4, abs=0)


def test_a_peak_may_lie_far_from_all_the_data(no_proofs):
    data, grid = [either(0, 1, 60, 61), 29], np.linspace(10, 50, 40001)
    heights = chance(stats.norm(grid), data[0]) * stats.norm(grid).pdf(29)
    found = sb.likelihood_belief(sb.Normal(mu, variance=1), data).pl(mu > 30)
    assert float(found) == pytest.approx(heights[grid > 30].max() / heights.max(), rel=1e-4, abs=0)


def test_each_doubtful_count_has_its_peak(no_proofs):
    belief = sb.likelihood_belief(sb.Poisson(lam), [sb.Uncertain({k}, confidence=0.5) for k in (12, 70, 153)])
    top = 1 + stats.poisson(12).pmf(12)
    assert close(belief.pl(lam > 100), (1 + stats.poisson(153).pmf(153)) / top)
    assert close(belief.pl(lam <= 4), (1 + stats.poisson(4).pmf(12)) / top)


def test_two_clusters_with_the_variance_unknown():
    data = [either(-21, -19, 9, 10), either(-19, -17, 11, 12), either(-23, -22, 13, 14), either(-17, -16, 10, 11)]
    means, deviations = np.meshgrid(np.linspace(-25, 20, 901), np.geomspace(0.3, 30, 200))
    heights = np.prod([chance(stats.norm(means, deviations), each) for each in data], axis=0)
    assert close(sb.likelihood_belief(normal, data).mle[mu], means.flat[heights.argmax()], 0.05)


def test_a_small_variance_may_have_its_best_mean_on_another_piece():
    data = [either(-1.9, -0.5, 7.2, 7.7), either(-4, -2.7, 0, 0.3), either(-2.9, -2.6, -1.3, 1.5, 5.9, 6.6)]
    law = stats.norm(np.linspace(-4, 2, 3001), np.linspace(0.6, 2, 141)[:, None])
    heights = law.pdf(-2) * law.pdf(-1) * np.prod([chance(law, each) for each in data], axis=0)
    assert close(sb.likelihood_belief(normal, [*data, -2, -1]).pl(v <= 0.36), heights[0].max() / heights.max(), 1e-4)


def mixture(variances):
    x, bell = sp.Symbol("x"), lambda z, variance: sp.exp(-(z**2) / 2 / variance) / sp.sqrt(2 * sp.pi * variance)
    density = (1 - theta) * bell(x, 1) + theta * bell(x - mu, v)
    model = sb.Model(density, x, sp.Reals, {theta: sp.Interval(0, 1), mu: sp.Reals, v: variances})
    return model, [0, 0.5, -1, 1, 2, 2.5, 3.5]


def test_a_mixture_peaks_on_one_observation(monkeypatch):
    monkeypatch.setattr("symbelief.optimize.ladder.MAX_CERTIFIED_VARIABLES", 0)  # a proof would only time out
    belief = sb.likelihood_belief(*mixture(sp.Interval(R(1, 10**4), 100)))
    assert close(belief.mle[mu], 3.5) and close(belief.mle[v], 1e-4) and belief.pl(v < 0.01) == 1
    assert 0.999 < belief.pl(sp.Eq(theta, R(1, 7)) & sp.Eq(mu, R(7, 2)) & sp.Eq(v, R(1, 10**4))) <= 1


def test_a_mixture_whose_variance_may_vanish_is_unbounded():
    with pytest.raises(sb.InvalidInput, match="unbounded"):
        sb.likelihood_belief(*mixture(sp.Interval.open(0, sp.oo)))


def test_a_plausibility_above_one_is_never_returned():
    space, missed = {mu: sp.Interval(-sp.oo, sp.oo)}, Estimate(R(1, 2))
    belief = sb.ConsonantBelief._of(sp.exp(-(mu**2)), space, (), _total=missed)
    with pytest.raises(sb.Undecided, match="higher"):
        belief.pl(mu < 1)


def test_an_observation_of_infinite_density_is_refused():
    x, k, positive = *sp.symbols("x k"), sp.Interval.open(0, sp.oo)
    density = k / lam * (x / lam) ** (k - 1) * sp.exp(-((x / lam) ** k))
    weibull = sb.Model(density, x, sp.Interval(0, sp.oo), {k: positive, lam: positive})
    for model, data in [(weibull.subs({lam: 1}), [0, 1, 2]), (weibull, [0, 1, 2, sp.Interval(3, sp.oo)])]:
        with pytest.raises(sb.InvalidInput, match=r"unbounded.*interval"):
            sb.likelihood_belief(model, data)
    steep = sb.Model(density.subs(lam, 1), x, sp.Interval(0, sp.oo), {k: sp.Interval(1, sp.oo)})
    assert sb.likelihood_belief(steep, [0, 1, 2]).mle == {k: 1}


def test_a_peak_on_the_scale_of_one_tiny_observation_is_not_passed_over():
    x, k, s = sp.symbols("x k s")
    positive, data = sp.Interval.open(0, sp.oo), [1e-9, 1, 2, 5, 18, 60, 7]
    lomax = sb.Model(k / s * (1 + x / s) ** (-k - 1), x, sp.Interval(0, sp.oo), {k: positive, s: positive})
    assert stats.lomax(0.05, scale=1e-9).logpdf(data).sum() > stats.lomax(1.007, scale=3.977).logpdf(data).sum()
    with pytest.raises(sb.Undecided):
        sb.likelihood_belief(lomax, data).mle  # noqa: B018


def test_a_ratio_that_is_undefined_at_the_peak():
    p, q = sp.symbols("p q")
    arms = (sb.likelihood_belief(sb.Bernoulli(chance), sb.Summary(10, 0)) for chance in (p, q))
    assert sb.pool(*arms).pl(p / q >= 2) == 1
