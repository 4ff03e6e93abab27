"""Dempster's rule and profiles on several parameters, against grids of focal sets and SciPy."""

import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import optimize, stats

import symbelief as sb
from symbelief.exact.enclosure import is_numerical
from symbelief.inference.maximum import lone_maximum
from tests.inference.common import R, close, mu, v

p, q, t, x = sp.symbols("p q t x")
LEVELS = (np.arange(600) + 0.5) / 600
UNIT = np.linspace(0, 1, 601)


def tosses(chance, size, total, method=sb.likelihood_belief):
    return method(sb.Bernoulli(chance), sb.Summary(size, total))


def cut_ends(belief):
    grid = np.linspace(0, 1, 5001)
    cuts = sp.lambdify(belief.parameters, belief.contour)(grid) >= LEVELS[:, None]
    return np.array([(grid[cut].min(), grid[cut].max()) for cut in cuts]).T


def test_consonant_beliefs_about_different_parameters():
    first, second = tosses(p, 3, 2), tosses(q, 4, 1)
    both, (a, b), (c, d) = first & second, (end[:, None] for end in cut_ends(first)), cut_ends(second)
    assert close(both.pl(p <= q), (a <= d).mean(), 2e-3) and close(both.bel(p > q / 2), (a > d / 2).mean(), 2e-3)
    assert close(both.pl((p <= 0.5) | (q >= 0.5)), ((a <= 0.5) | (d >= 0.5)).mean(), 2e-3)
    assert close(both.lower(p * q), (a * c).mean(), 2e-3) and close(both.upper(p - q), (b - c).mean(), 2e-3)
    ordered = both & sb.ConsonantBelief.logical(p <= q, both.space)
    assert close(ordered.pl(p >= 0.7), ((b >= 0.7) & (np.maximum(a, 0.7) <= d)).sum() / (a <= d).sum(), 3e-3)
    assert sb.conflict(both, sb.ConsonantBelief.logical(p <= q, both.space)) == both.bel(p > q)


def test_two_of_dempsters_intervals_compare_like_beta_variables():
    both = tosses(p, 3, 2, sb.dempster_belief) & tosses(q, 3, 1, sb.dempster_belief)

    def below(*shapes):
        pairs = zip((p, q), shapes, strict=True)
        density = sp.Mul(*(y ** (a - 1) * (1 - y) ** (b - 1) for y, (a, b) in pairs))
        return sp.integrate(density, (p, 0, q), (q, 0, 1)) / sp.integrate(density, (p, 0, 1), (q, 0, 1))

    assert (both.bel(p <= q), both.pl(p <= q)) == (below((3, 1), (1, 3)), below((2, 2), (2, 2)))
    with pytest.raises(sb.Undecided, match="inequality"):
        both.pl(sp.Eq(p, q))


def test_a_joint_belief_obeys_the_laws_of_the_rule():
    a, b, c = tosses(p, 3, t), tosses(q, 4, 1), tosses(p, 2, 1)
    assert a & b == b & a == pickle.loads(pickle.dumps(a & b))
    assert (a & b).subs({t: 1}) & c == (a.subs({t: 1}) & c) & b
    assert (a & b) & sb.ConsonantBelief.vacuous((a & b).space) == a & b
    assert sb.conflict(c, b) == 0 and (c & b).contour == c.contour * b.contour
    prior = sb.Distribution(1, (c & b).space)
    assert c & b & prior == sb.pool(c, b) & prior
    assert "product" in str(sb.derive(c & b))
    with pytest.raises(sb.TotalConflict):
        (c & b).condition(p > q + 1)


def chances(data):
    return sb.likelihood_belief(sb.Categorical({"a": p, "b": q, "c": 1 - p - q}), list(data))


def normal(data):
    return sb.likelihood_belief(sb.Normal(mu, variance=v), data)


PAIRS = {
    "pooled": lambda: ([sb.pool(tosses(p, 4, a), tosses(q, 3, b)) for a, b in ((1, 0), (3, 2))], UNIT, UNIT),
    "chances": lambda: ([chances("aabc"), chances("abbbc")], UNIT, UNIT),
    "chances at an edge": lambda: ([chances("aa"), chances("abbbc")], UNIT, UNIT),
    "normal": lambda: ([normal([0, 1]), normal([0, 1, 3])], np.linspace(-2, 4, 601), np.linspace(0.01, 4, 400)),
}


@pytest.mark.parametrize("name", PAIRS)
def test_the_rule_on_the_same_parameters(name):
    sources, *axes = PAIRS[name]()
    both, (y, z), grid = sources[0] & sources[1], sources[0].parameters, np.meshgrid(*axes)
    possible = sp.lambdify((y, z), sp.And(*both.constraints))(*grid) & (grid[0] < np.inf)
    first, second = (sp.lambdify((y, z), each._curve)(*grid) for each in sources)

    def mass(event):
        inside = possible & sp.lambdify((y, z), event)(*grid)
        f, g = first[inside], second[inside]
        return np.mean([g[f >= level].max(initial=0) for level in LEVELS])

    whole, cut = mass(sp.true), R(2, 5) + R(1, 10**6)
    assert close(sb.conflict(*sources), 1 - whole, 5e-3)
    for event in (y <= cut, z >= cut, (y >= 0.3999) & (y <= 0.6001)):
        assert close(both.pl(event), mass(event) / whole, 1e-2)
    assert close(both.condition(y <= cut).pl(y <= cut / 2), mass(y <= cut / 2) / mass(y <= cut), 1e-2)
    if name == "chances":
        assert close(both.bel((y > 0.2) & (y < 0.4)), 1 - mass((y <= 0.2001) | (y >= 0.3999)) / whole, 1e-2)
        assert close(both.pl(y <= t).subs(t, cut), both.pl(y <= cut))


def test_a_logical_belief_about_one_of_the_parameters():
    belief = normal([0, 1])
    assert belief & sb.ConsonantBelief.logical(mu >= 1, {mu: sp.Reals}) == belief.condition(mu >= 1)


def test_a_continuous_gamble_with_cases():
    belief, kinked = tosses(p, 3, 1, sb.dempster_belief), sp.Piecewise((p**2, p < R(1, 2)), (R(1, 4), True))
    assert belief.upper(kinked) == sb.Distribution(p * (1 - p), belief.space).expect(kinked)


def test_the_profile_interval_of_a_censored_weibull_sample():
    positive, deaths = sp.Interval.open(0, sp.oo), [900, 2100, 2500, 3300, 3900]
    weibull = sb.Model(p / q * (x / q) ** (p - 1) * sp.exp(-((x / q) ** p)), x, positive, {p: positive, q: positive})
    belief = sb.likelihood_belief(weibull, [*deaths, *[sp.Interval(4000, sp.oo)] * 2])
    cut, median = belief.marginal(p).cut(0.15), belief.marginal(q * sp.log(2) ** (1 / p)).cut(0.15)

    def profile(k):
        law = stats.weibull_min(k, scale=((np.sum(np.array(deaths, float) ** k) + 2 * 4000.0**k) / 5) ** (1 / k))
        return law.logpdf(deaths).sum() + 2 * law.logsf(4000)

    top = -optimize.minimize_scalar(lambda k: -profile(k), bounds=(0.5, 8)).fun
    assert all(close(np.exp(profile(float(end)) - top), 0.15, 1e-7) for end in (cut.start, cut.end))
    for end in (float(median.start), float(median.end)):
        laws = (stats.weibull_min(k, scale=end / np.log(2) ** (1 / k)) for k in np.linspace(0.5, 6, 300))
        assert close(np.exp(max(law.logpdf(deaths).sum() + 2 * law.logsf(4000) for law in laws) - top), 0.15, 1e-4)
    assert is_numerical(cut.start) and float(cut.start) < float(cut.end)


def test_two_peaks_of_a_model_are_not_taken_for_one():
    density = (sp.exp(-((x - p) ** 2) / 2) + sp.exp(-((x - q) ** 2) / 2)) / sp.sqrt(8 * sp.pi)
    model = sb.Model(density, x, sp.Reals, {p: sp.Reals, q: sp.Reals})
    apart, together = model.read([0, 1, 5, 6]), model.read([0, 1])
    assert lone_maximum(model, apart, model.likelihood(apart)) is None
    assert close(lone_maximum(model, together, model.likelihood(together)).place[p], 0.5)


@pytest.mark.parametrize(
    ("quantity", "mean_at"),
    [
        (lambda m, d: m + 2 * d, lambda value, d: value - 2 * d),
        (lambda m, d: 1 - 3 * m + d, lambda value, d: (1 + d - value) / 3),
        (lambda m, d: m / d, lambda value, d: value * d),
        (lambda m, d: (1 - m) / (2 * d) + 1, lambda value, d: 1 - 2 * d * (value - 1)),
    ],
)
@pytest.mark.parametrize("spread", ["variance", "precision"])
def test_a_normal_quantile_or_effect_size_has_a_profile_in_closed_form(quantity, mean_at, spread):
    m, w, data = sp.Symbol("m"), sp.Symbol("w"), np.array([1.2, 3.4, 2.2, 5.0])
    deviation = sp.sqrt(w) ** (1 if spread == "variance" else -1)
    cut = sb.likelihood_belief(sb.Normal(m, **{spread: w}), data).marginal(quantity(m, deviation)).cut(0.5)
    top = stats.norm.logpdf(data, data.mean(), data.std()).sum()
    for end in map(float, (cut.start, cut.end)):
        best = optimize.minimize_scalar(
            lambda d, end=end: -stats.norm.logpdf(data, mean_at(end, d), d).sum(), bounds=(0.1, 20)
        )
        assert np.exp(-best.fun - top) == pytest.approx(0.5)
    assert cut.start < cut.end


def test_a_profile_takes_the_highest_peak_of_the_other_parameter():
    data, positive = [-5, -4.8, -4.5, 0.3, 4, 5, 5.5], sp.Interval.open(0, sp.oo)
    cauchy = sb.Model(q / (sp.pi * (q**2 + (x - p) ** 2)), x, sp.Reals, {p: sp.Reals, q: positive})
    belief = sb.likelihood_belief(cauchy, data)
    top = stats.cauchy.logpdf(data, float(belief.mle[p]), float(belief.mle[q])).sum()
    heights = stats.cauchy.logpdf(data, np.linspace(-6, 6, 20_001)[:, None], float(belief.marginal(q).cut(0.15).start))
    assert close(np.exp(heights.sum(1).max() - top), 0.15, 1e-6)


def test_a_profile_that_levels_off_has_an_unbounded_cut():
    data, positive = [0.1, 0.3, 0.5, 1, 2, 4, 9, 30], sp.Interval.open(0, sp.oo)
    belief = sb.likelihood_belief(
        sb.Model(p * q**p / (x + q) ** (p + 1), x, positive, {p: positive, q: positive}), data
    )
    top = stats.lomax.logpdf(data, float(belief.mle[p]), scale=float(belief.mle[q])).sum()
    floor = np.exp(stats.expon.logpdf(data, scale=np.mean(data)).sum() - top)
    assert belief.marginal(p).cut(0.9 * floor).end == sp.oo and float(belief.marginal(p).cut(1.1 * floor).end) < 1000


def test_the_sum_of_two_of_dempsters_rates():
    first, second = (sb.dempster_belief(sb.Poisson(z), [count]) for z, count in ((p, 2), (q, 1)))
    ends = [sb.Distribution(x ** (shape - 1) * sp.exp(-x), {x: sp.Interval(0, sp.oo)}) for shape in (3, 5)]
    assert [bound(p + q >= 3) for bound in ((first & second).bel, (first & second).pl)] == [
        e.prob(x >= 3) for e in ends
    ]


def test_a_prior_on_many_censored_lifetimes():
    starts, grid = np.arange(1, 61) / 10, np.linspace(0.01, 2, 2000)[:, None]
    belief = sb.likelihood_belief(sb.Exponential(p), [sp.Interval(R(k, 10), R(k + 10, 10)) for k in range(1, 61)])
    weights = np.prod(np.exp(-grid * starts) * (1 - np.exp(-grid)), axis=1) * np.exp(-grid[:, 0])
    assert close(
        (belief & sb.Distribution(sp.exp(-p), belief.space)).expect(p), np.average(grid[:, 0], weights=weights)
    )
