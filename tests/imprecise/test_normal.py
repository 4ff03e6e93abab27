from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import symbelief as sb
from symbelief.imprecise import formulas
from symbelief.imprecise.student import student_constant
from tests.imprecise.oracles import assert_checks_out, close, ends, extremes, floats, student

mu, v, x = sp.symbols("mu v x")
MODEL = sb.Normal(mu, variance=v)
BOX = sb.ImprecisePrior(MODEL, 2, sb.MomentBox(mean=(-1, 1), variance=(1, 4)))
DATA = [1, 2, 0.5, -1, 3]
halves = st.integers(-10, 10).map(lambda k: k / 2)
widths = st.integers(1, 12).map(lambda k: k / 2)


@given(widths, st.lists(halves, max_size=4), halves, widths, widths, widths, halves)
def test_bounds_equal_a_numerical_search(strength, data, mean, width, variance, more, at):
    box = (mean, mean + width), (variance, variance + more)
    found = sb.ImprecisePrior(MODEL, strength, sb.MomentBox(*box)).update(data).predictive_bounds(at)
    expected = extremes(lambda m, w: student(strength, data, m, w).logpdf(at), *box)
    assert np.log(floats(found)) == pytest.approx(expected, abs=1e-6)


def test_a_bound_inside_an_edge_is_algebraic_and_attained():
    posterior = BOX.update(DATA)
    _, upper = posterior.explain_predictive(0.7)
    first, second = floats(upper.mean_statistic)
    assert (upper.method, upper.attained) == ("algebraic", True) and -1 < first < 1
    assert student(2, DATA, first, second - first**2).pdf(0.7) == close(float(upper.value))
    assert_checks_out(upper)


def test_polygon():
    corners = np.array([(0, 1), (3, 10), (0, 12), (-2, 5)])

    def density(a, b):
        weights = np.array([(1 - a) * (1 - b), a * (1 - b), a * b, (1 - a) * b])
        first, second = corners.T @ weights
        return student(2, [1, 2], first, second - first**2).pdf(1.5)

    found = sb.ImprecisePrior(MODEL, 2, sb.Polytope(corners)).update([1, 2]).predictive_bounds(1.5)
    assert floats(found) == close(extremes(density, (0, 1), (0, 1)))


def test_a_vanishing_variance_and_an_unbounded_box():
    touching = sb.ImprecisePrior(MODEL, 2, sb.MomentBox((-1, 1), (0, 1)))
    assert touching.predictive_bounds(0.5) == (0, sp.oo)
    assert touching.update([0.5, 0.5]).predictive_bounds(0.5)[1] == sp.oo
    assert touching.predictive_bounds(2)[0] == 0
    everything = sb.ImprecisePrior(MODEL, 2, sb.MomentBox((-sp.oo, sp.oo), (0, sp.oo))).update([1, 2])
    highest = extremes(lambda m, w: student(2, [1, 2], m, w).pdf(1), (-5, 5), (0, 5))[1]
    assert floats(everything.predictive_bounds(1)) == close([0, highest])


@pytest.mark.parametrize("data", [[], DATA])
def test_a_symbolic_observation(data):
    at, posterior = sp.Rational(7, 10), BOX.update(data)
    with sb.budget(120):
        general = [bound.xreplace({x: at}) for bound in posterior.predictive_bounds(x)]
    assert floats(general) == close(floats(posterior.predictive_bounds(at)))


def test_moments_and_tails():
    posterior = BOX.update(DATA)
    assert posterior.mean_bounds == tuple(tuple(map(sp.S, pair)) for pair in [("1/2", "15/14"), ("69/28", "101/28")])
    for at in (1, -9):
        expected = extremes(lambda m, w, at=at: student(2, DATA, m, w).logcdf(at), (-1, 1), (1, 4))
        assert np.log(floats(posterior.next.cdf_bounds(at))) == close(expected)


def test_the_variance_is_least_where_prior_and_data_agree():
    posterior = BOX.update([0, 1])
    laws = [stats.invgamma(3.5, scale=student(2, [0, 1], m, w).var() * 2) for m, w in ((0.5, 1), (-1, 4))]
    assert floats(posterior.bounds(v > 2)) == close([law.sf(2) for law in laws])


def test_union_intervals():
    def quantiles(p):
        def of_mean(m, w):
            law = student(2, DATA, m, w)
            return law.mean() + (law.ppf(p) - law.mean()) / np.sqrt(8)

        def of_variance(m, w):
            return stats.invgamma(5, scale=student(2, DATA, m, w).var() * 7 / 2).ppf(p)

        return [extremes(f, (-1, 1), (1, 4))[p > 0.5] for f in (of_mean, of_variance)]

    for parameter, *expected in zip((mu, v), quantiles(0.05), quantiles(0.95), strict=True):
        assert ends(BOX.update(DATA).credible_interval(0.9, "union", parameter)) == close(expected)


def test_the_formulas_serve_arrays_and_fractions():
    means, data = np.linspace(-1, 1, 5), np.array(DATA)
    location, variance = formulas.normal_update(2, 5, data.mean(), data.var(), means, 3)
    density = float(student_constant(sp.S(7))) * formulas.student_kernel(7, location - 0.7, variance)
    assert density == close(student(2, DATA, means, 3).pdf(0.7))
    assert formulas.idm_bounds(Fraction(1), 6, 2) == (Fraction(1, 8), Fraction(3, 8))


def test_the_stationary_points_are_where_the_slope_vanishes():
    strength, size, average, spread, m, w, at = values = sp.symbols("n0 k a q m w x", positive=True)
    location, variance = formulas.normal_update(strength, size, average, spread, m, w)
    n = strength + size
    height = -(sp.log(variance) + (n + 4) * sp.log(1 + formulas.student_excess(n, location - at, variance))) / 2
    t = sp.Symbol("t")
    edge = [sp.Poly(part.subs(m, average + t), t).all_coeffs()[::-1] for part in (location - at, variance)]
    cubic = sum(c * (m - average) ** i for i, c in enumerate(formulas.stationary_cubic(n, *edge)))
    point = dict(zip(values, map(sp.Integer, (2, 5, 3, 7, 11, 13, 17)), strict=True))
    assert (height.diff(m) * 2 * variance * ((n + 1) * variance + (location - at) ** 2) - cubic).subs(point) == 0
    best = (formulas.peak_variance(n, location - at) - variance.subs(w, 0)) * n / strength
    assert height.diff(w).subs(w, best).subs(point) == 0


def test_an_interval_of_the_next_observation():
    def chance(m, w):
        law = student(2, [1, 2], m, w)
        return law.cdf(1) - law.cdf(0)

    with sb.budget(120):
        assert floats(BOX.update([1, 2]).next.bounds(sp.Interval(0, 1))) == close(extremes(chance, (-1, 1), (1, 4)))


def test_an_interval_of_strengths():
    box = (1, 3), (-1, 1), (1, 4)
    with sb.budget(120):
        found = sb.ImprecisePrior(MODEL, box[0], sb.MomentBox(*box[1:])).update([1, 2]).predictive_bounds(1)
    assert floats(found) == close(extremes(lambda n, m, w: student(n, [1, 2], m, w).pdf(1), *box))


def test_a_tail_over_an_interval_of_strengths():
    box = (1, 4), (0, 1), (1, 4)
    prior = sb.ImprecisePrior(MODEL, box[0], sb.MomentBox(*box[1:]))
    with sb.budget(120):
        found = prior.update([-2, 4]).next.bounds(prior.next.variable > 2)
        assert prior.lower(mu > 0) == sp.S.Half
    assert floats(found) == close(extremes(lambda n, m, w: student(n, [-2, 4], m, w).sf(2), *box))


def test_the_root_of_a_square_is_resolved():
    prior = sb.ImprecisePrior(MODEL, 2, sb.MomentBox(mean=0, variance=(1, 4)))
    assert prior.predictive_bounds(x, [x > 1, x < 1.5])[1] == 25 * sp.sqrt(5) / (81 * sp.pi * x)


@pytest.mark.parametrize("parameter", [mu, v])
@pytest.mark.parametrize("data", [DATA, [5, 6, 5.5]])
def test_shortest_and_likelihood_intervals(data, parameter):
    mean, variance = np.meshgrid(np.linspace(-1, 1, 2001), np.linspace(1, 4, 4))
    n, law = 2 + len(data), student(2, data, mean, variance)
    location, spread = law.mean(), law.var()  # the updated moments
    law = stats.t(n + 3, location, np.sqrt(spread / (n + 3)))
    law = law if parameter == mu else stats.invgamma((n + 3) / 2, scale=n * spread / 2)

    def coverage(lo, hi):
        return (law.cdf(hi) - law.cdf(lo)).min()

    lo, hi = ends(BOX.update(data).credible_interval(0.9, "shortest", parameter))
    assert coverage(lo, hi) == pytest.approx(0.9, abs=1e-6)
    assert all(coverage(lo + shift, hi + shift) < 0.9 for shift in (-0.3, -0.01, 0.01, 0.3))
    lo, hi = ends(BOX.update(data).credible_interval(0.9, "likelihood", parameter))
    assert coverage(lo, hi) == pytest.approx(0.9, abs=1e-6)
    fits = [
        (end, np.mean((np.array(data) - end) ** 2)) if parameter == mu else (np.mean(data), end) for end in (lo, hi)
    ]
    left, right = (stats.norm(m, np.sqrt(w)).logpdf(data).sum() for m, w in fits)
    assert left == close(right)


@pytest.mark.parametrize(
    ("strength", "means", "level"),
    [(2, sb.Polytope([(0, 1), (1, 3), (0, 4)]), 0.9), (2, sb.MomentBox((0, 1), 1), 0.3)],
)
def test_a_shortest_interval_is_declined_where_the_corners_may_not_decide(strength, means, level):
    with pytest.raises(sb.Undecided, match="needs"):
        sb.ImprecisePrior(BOX.model, strength, means).update(DATA).credible_interval(level, "shortest", mu)


def test_an_interval_of_the_variance():
    def chance(mean, variance):
        law = stats.invgamma(5, scale=7 * student(2, DATA, mean, variance).var() / 2)
        return law.cdf(3) - law.cdf(1)

    found = [float(sb.enclose(bound, digits=30)[0]) for bound in BOX.update(DATA).bounds((v > 1) & (v < 3))]
    assert found == close(extremes(chance, (-1, 1), (1, 4)))


def overshoot(law, at):
    """The expectation of max(X - at, 0) under a Student law."""
    freedom, location, scale = law.args
    z = (at - location) / scale
    return scale * ((freedom + z**2) / (freedom - 1) * stats.t.pdf(z, freedom) - z * stats.t.sf(z, freedom))


@settings(max_examples=settings().max_examples // 5)
@given(widths, st.lists(halves, max_size=3), halves, widths, halves, st.sampled_from([1, -2]))
def test_a_kink_equals_a_numerical_search(strength, data, mean, width, at, weight):
    box = (mean, mean + width), (1, 3)
    priors = sb.ImprecisePrior(MODEL, strength, sb.MomentBox(*box)).update(data)

    def prevision(m, w):
        law = student(strength, data, m, w)
        return weight * overshoot(law, at) - weight * law.mean() / 3

    with sb.budget(120):
        found = priors.next.bounds(weight * sp.Max(x - sb.exact(at), 0) - weight * x / 3)
    assert floats(found) == pytest.approx(extremes(prevision, *box), abs=1e-6)


def test_a_kink_on_a_polygon_and_its_variance():
    priors = sb.ImprecisePrior(MODEL, 2, sb.Polytope([(-2, 5), (2, 5)])).next
    assert floats(priors.bounds(sp.Max(x, 0))) == close(
        extremes(lambda m: overshoot(student(2, [], m, 5 - m**2), 0), (-2, 2))
    )
    one = sb.ImprecisePrior(MODEL, 2, (0, 1)).next
    assert one.lower_variance(abs(x)) == one.lower(x**2) - one.lower(abs(x)) ** 2


def test_a_posterior_can_collapse_between_the_corners():
    priors = sb.ImprecisePrior(MODEL, 2, sb.MomentBox((-1, 2), (0, 1))).update([1])
    widest = priors.member(2, (-1, 2))
    assert priors.bounds(1 / v) == (widest.expect(1 / v), sp.oo)
    assert priors.lower(sp.log(v)) == -sp.oo
    with pytest.raises(sb.Undecided, match="proper posteriors"):
        priors.credible_interval(0.9, "shortest", v)


@pytest.mark.parametrize("kind", ["shortest", "likelihood"])
def test_an_interval_for_the_mean_over_strengths(kind):
    box = (1, 4), (-1, 1), (1, 4)

    def coverage(lo, hi):
        def chance(n, m, w):
            freedom, location, scale = student(n, DATA, m, w).args
            law = stats.t(freedom, location, scale / np.sqrt(freedom - 2))
            return law.cdf(hi) - law.cdf(lo)

        return extremes(chance, *box)[0]

    priors = sb.ImprecisePrior(MODEL, box[0], sb.MomentBox(*box[1:])).update(DATA)
    with sb.budget(120):
        lo, hi = ends(priors.credible_interval(0.9, kind, mu))
    assert coverage(lo, hi) == close(0.9)
    assert kind == "likelihood" or all(coverage(lo + shift, hi + shift) < 0.9 for shift in (-0.01, 0.01))
