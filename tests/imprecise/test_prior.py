import pickle

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats
from sympy import Interval, oo
from sympy import Rational as R

import symbelief as sb
from tests.imprecise.oracles import assert_checks_out, close, ends, extremes, floats

theta, mu, v, x, a, b, c, n, s, y = sp.symbols("theta mu v x a b c n s y")
COIN = sb.Bernoulli(theta)
VACUOUS = sb.ImprecisePrior(COIN, 2, Interval(0, 1))
CONFLICT = sb.ImprecisePrior(COIN, Interval(1, 4), Interval(0.25, 0.75)).update([1, 0, 1])
DICE = sb.Categorical(["a", "b", "c"])
tosses = st.lists(st.integers(0, 1), max_size=5)
quadratics = st.tuples(*[st.integers(-3, 3)] * 3).map(lambda k: k[0] + k[1] * theta + k[2] * theta**2)


def conflict(f):
    """The extremes of a function of the posterior over the priors of CONFLICT."""
    return extremes(lambda n, y: f(stats.beta(2 + n * y, 1 + n - n * y)), (1, 4), (0.25, 0.75))


@pytest.mark.parametrize(
    ("model", "data", "total"),
    [
        (sb.Binomial(5, theta), [1, 4], 5),
        (sb.Poisson(theta), [1, 4], 5),
        (sb.Exponential(theta), [1, 4], 5),
        (sb.Geometric(theta), [1, 4], 5),
        (sb.NegativeBinomial(3, theta), [1, 4], 5),
        (sb.Gamma(3, rate=theta), [1, 4], 5),
        (sb.Normal(theta, variance=2), [1, 4], 5),
        (sb.Normal(0, variance=theta), [1, 4], 17),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_expected_statistic_ranges_over_the_updated_means(model, data, total):
    posterior = sb.ImprecisePrior(model, 3, Interval(1, 2)).update(data)
    expected = (R(3 + total, 5), R(6 + total, 5))
    assert posterior.mean_bounds == posterior.next.bounds(model.statistic[0]) == expected
    assert (posterior.strength, posterior.mean_statistic) == (5, Interval(*expected))


def test_walters_normal_example():
    posterior = sb.ImprecisePrior(sb.Normal(mu, variance=1), 5, Interval(3, 4)).update(sb.Summary(size=10, total=40))
    assert posterior.bounds(mu) == (R(11, 3), 4)
    assert np.round(ends(posterior.credible_interval(0.95, "union")), 3).tolist() == [3.161, 4.506]
    assert (posterior.lower_variance(mu), posterior.upper_variance(mu)) == (R(1, 15), R(1, 15) + R(1, 36))
    assert floats(posterior.cdf_bounds(3.9)) == close(stats.norm([4, 11 / 3], 15**-0.5).cdf(3.9))


@given(tosses, quadratics, quadratics, st.integers(0, 3))
def test_coherence(data, f, g, factor):
    posterior = VACUOUS.update(data)
    lower, upper = posterior.bounds(f)
    unit = {theta: Interval(0, 1)}
    assert sb.infimum(f, unit).value <= lower <= upper <= sb.supremum(f, unit).value
    assert upper == -posterior.lower(-f) and posterior.lower(factor * f) == factor * lower
    assert posterior.lower(f + g) >= lower + posterior.lower(g)


@given(tosses, quadratics, st.fractions(1, 4, max_denominator=9), st.fractions(0.25, 0.75, max_denominator=9))
def test_no_member_lies_outside_and_the_witness_attains_the_bound(data, f, strength, mean):
    posterior = CONFLICT.update(data)
    lower, upper = posterior.lower_bound(f), posterior.upper_bound(f)
    assert lower.value <= posterior.member(strength, mean).expect(f) <= upper.value
    for bound in (lower, upper):
        reached = posterior.member(bound.strength, bound.mean_statistic).expect(f)
        assert bound.attained is True and float(reached) == close(float(bound.value))


@given(tosses, tosses)
def test_the_order_of_updates_does_not_matter(first, second):
    assert CONFLICT.update(first).update(second) == CONFLICT.update(second + first)


@pytest.mark.parametrize(
    ("model", "law", "totals"),
    [
        (COIN, lambda k, t: stats.beta(t, k - t), [0, 3]),
        (sb.Poisson(theta), lambda k, t: stats.gamma(t, scale=1 / k), [0, 7]),
        (sb.Exponential(theta), lambda k, t: stats.gamma(k + 1, scale=1 / t), [1, 7]),
        (sb.Normal(theta, variance=1), lambda k, t: stats.norm(t / k, k**-0.5), [0, -2]),
    ],
)
def test_symbolic_tails_hold_on_the_boundary(model, law, totals):
    general = sb.ImprecisePrior(model, s, Interval(a, b)).update(sb.Summary(size=n, total=y))
    bounds = sp.Tuple(*general.bounds(theta <= c), *general.next.cdf_bounds(c))
    means, samples = [(0, R(1, 2)), (R(1, 2), R(1, 2))], [(0, 0), (3, totals[0]), (3, totals[1])]

    @given(st.sampled_from(means), st.sampled_from(samples), st.sampled_from([-1, R(1, 3), 2]))
    def check(mean, sample, end):
        values = dict(zip((s, a, b, n, y, c), (2, *mean, *sample, end), strict=True))
        first, found = general.subs({k: w for k, w in values.items() if k != c}), floats(bounds.subs(values))
        assert found == close(floats([*first.bounds(theta <= end), *first.next.cdf_bounds(end)]))
        tails = [law(sample[0] + 2, sample[1] + 2 * max(float(m), 1e-12)).cdf(float(end)) for m in mean]
        assert found[:2] == pytest.approx(sorted(tails), abs=1e-8)

    check()


@pytest.mark.parametrize("model", [COIN, sb.Poisson(theta), sb.Exponential(theta)])
def test_unbounded_strengths_make_a_tail_vacuous_if_the_means_lie_on_both_sides(model):
    means = Interval(0.25, 4 if isinstance(model, sb.Exponential) else 0.75)
    posterior = sb.ImprecisePrior(model, Interval(1, oo), means).update([1, 1])
    for bound, limit in [(posterior.lower_bound(theta > 0.5), 0), (posterior.upper_bound(theta > 0.5), 1)]:
        assert (bound.value, bound.strength, bound.attained) == (limit, oo, False)
        assert float(posterior.member(400, bound.mean_statistic).prob(theta > 0.5)) == pytest.approx(limit, abs=1e-6)


def test_one_point_and_finite_sets():
    precise = [sb.ConjugatePrior(COIN, 2, mean).update([1]) for mean in (0.25, 0.75)]
    for f in (theta * (1 - theta), theta > 0.3, sp.log(theta)):
        values = [each.expect(f) for each in precise]
        assert sb.ImprecisePrior(COIN, 2, 0.25).update([1]).bounds(f) == (values[0], values[0])
        assert sb.ImprecisePrior(COIN, 2, {0.25, 0.75}).update([1]).bounds(f) == (min(values), max(values))


def test_an_interval_of_strengths():
    assert CONFLICT.bounds(theta) == CONFLICT.predictive_bounds(1) == (R(3, 7), R(5, 7))
    assert floats(CONFLICT.bounds(theta * (1 - theta))) == close(conflict(lambda p: p.mean() - p.var() - p.mean() ** 2))
    assert floats(CONFLICT.bounds(theta >= 0.5)) == close(conflict(lambda p: p.sf(0.5)))
    agreeing, conflicting = (CONFLICT.update([outcome, 1] * 3).mean_statistic for outcome in (0, 1))
    assert conflicting.measure > agreeing.measure


def test_the_best_strength_can_lie_inside():
    posterior = sb.ImprecisePrior(COIN, Interval(1, 40), 0.2).update([1] * 4)
    bound = posterior.upper_bound(theta * (1 - theta))
    expected = extremes(lambda n: (4 + n / 5) * (4 * n / 5) / ((n + 4) * (n + 5)), (1, 40))[1]
    assert float(bound.value) == close(expected) and 1 < bound.strength < 40


def test_peaks_inside_a_range_of_means():
    inside = extremes(lambda y: np.diff(special.betainc(2 * y, 2 - 2 * y, [[0.2], [0.4]]), axis=0)[0], (0.01, 0.99))[1]
    assert floats(VACUOUS.bounds(Interval(0.2, 0.4))) == close([0, inside])
    assert floats(VACUOUS.bounds((theta < 0.2) | (theta > 0.4))) == close([1 - inside, 1])
    counts = sb.ImprecisePrior(sb.Poisson(theta), 2, Interval(0, 5)).update([1, 3, 2])
    assert floats(counts.predictive_bounds(2)) == close(
        extremes(lambda y: stats.nbinom.pmf(2, 6 + 2 * y, 5 / 6), (0, 5))
    )
    assert floats(counts.next.cdf_bounds(2)) == close(stats.nbinom.cdf(2, [16, 6], 5 / 6))


def test_a_prevision_with_no_closed_form():
    expected = [
        integrate.quad(lambda p, law=law: np.exp(p) * law.pdf(p), 0, 1)[0]
        for law in (stats.beta(1, 4), stats.beta(3, 2))
    ]
    assert floats(VACUOUS.update([1, 0, 0]).bounds(sp.exp(theta))) == close(expected)
    assert VACUOUS.bounds(sp.exp(theta)) == (1, sp.E)


def test_limits_and_unbounded_sets():
    assert VACUOUS.bounds(theta) == VACUOUS.bounds(theta >= 0.5) == VACUOUS.next.bounds({1}) == (0, 1)
    assert VACUOUS.upper_bound(theta).attained is False and VACUOUS.upper_bound(theta * (1 - theta)).attained is True
    assert (VACUOUS.bounds(theta > 0), VACUOUS.bounds(1 / theta)) == ((1, 1), (1, oo))
    line = sb.ImprecisePrior(sb.Normal(mu, variance=1), 2, sp.Reals).update([1, 2])
    assert (line.bounds(mu), line.bounds(mu > 0), line.bounds(mu**2)) == ((-oo, oo), (0, 1), (R(1, 4), oo))
    assert line.upper_variance(mu) == oo and line.credible_interval(0.9, "union") == sp.Reals
    waiting = sb.ImprecisePrior(sb.Exponential(theta), 2, Interval(0, oo))
    assert (waiting.bounds(theta), waiting.update([1, 2]).bounds(theta)) == ((0, oo), (0, R(5, 3)))
    assert waiting.next.upper(x**3) == oo


def test_a_gamble_with_a_pole_is_not_taken_for_monotone():
    event = 1 / (theta - R(1, 2)) > 5
    assert floats(VACUOUS.bounds(event)) == pytest.approx(floats(VACUOUS.bounds(Interval(0.5, 0.7))))


def test_upper_variance_needs_a_mixture():
    assert (VACUOUS.lower_variance(theta), VACUOUS.upper_variance(theta)) == (0, R(1, 4))
    worst = lambda c: conflict(lambda p: p.var() + (p.mean() - c) ** 2)[1]  # noqa: E731
    expected = optimize.minimize_scalar(worst, bounds=(0, 1), options={"xatol": 1e-7}).fun
    assert float(CONFLICT.upper_variance(theta)) == pytest.approx(expected, rel=1e-6)
    least, most = conflict(lambda p: p.var())
    assert float(CONFLICT.lower_variance(theta)) == close(least) and expected > most


@pytest.mark.parametrize("counts", [[1, 3, 2], [0, 0]])
def test_credible_intervals_have_their_level(counts):
    posterior = sb.ImprecisePrior(sb.Poisson(theta), 2, Interval(1, 3)).update(counts)
    laws = stats.gamma(sum(counts) + np.linspace(2, 6, 21), scale=1 / (2 + len(counts)))
    found = {kind: ends(posterior.credible_interval(0.9, kind)) for kind in ("shortest", "likelihood", "union")}
    assert found["union"] == close([laws.ppf(0.05).min(), laws.ppf(0.95).max()])
    for lo, hi in (found["shortest"], found["likelihood"]):
        assert (laws.cdf(hi) - laws.cdf(lo)).min() == close(0.9)
    starts = np.linspace(0, laws.ppf(0.1).min(), 2000, endpoint=False)[:, None]
    narrowest = (laws.ppf(laws.cdf(starts) + 0.9) - starts).max(axis=1).min()
    assert np.diff(found["shortest"])[0] == pytest.approx(narrowest, rel=1e-3)


def test_union_interval_over_strengths():
    expected = [conflict(lambda p: p.ppf(0.05))[0], conflict(lambda p: p.ppf(0.95))[1]]
    with sb.budget(120):
        assert ends(CONFLICT.credible_interval(0.9, "union")) == close(expected)


SYMBOLIC = sb.ImprecisePrior(COIN, s, Interval(0, 1)).update(sb.Summary(size=n, total=y))


@pytest.mark.parametrize(
    "f", [theta, theta * (1 - theta), theta >= R(1, 3), theta <= c, 1 / theta, sp.log(theta)], ids=str
)
def test_deriving_commutes_with_substituting(f):
    general = SYMBOLIC.bounds(f)
    for size, total in [(0, 0), (3, 0), (3, 3), (7, 2)]:
        values = {n: size, y: total, s: 2, c: R(1, 4)}
        expected = SYMBOLIC.subs(values).bounds(f.subs(values))
        assert floats(bound.subs(values) for bound in general) == close(floats(expected))


def test_symbolic_sets():
    assert SYMBOLIC.bounds(theta) == (y / (n + s), (y + s) / (n + s))
    posterior = sb.ImprecisePrior(COIN, Interval(1, 4), Interval(a, b)).update(sb.Summary(size=n, total=y))
    values = {a: R(1, 4), b: R(3, 4), n: 3, y: 2}
    assert posterior.subs(values) == CONFLICT
    assert tuple(bound.subs(values) for bound in posterior.bounds(theta)) == CONFLICT.bounds(theta)
    assert posterior.lower(theta, given=[y > n * a]) == (4 * a + y) / (n + 4)
    variance = SYMBOLIC.upper_variance(theta)
    for values in ({n: 6, y: 1, s: 2}, {n: 0, y: 0, s: 1}, {n: 50, y: 1, s: R(1, 2)}):
        assert variance.subs(values) == SYMBOLIC.subs(values).upper_variance(theta)


def test_uncertain_data():
    posterior = VACUOUS.update([1, 0, sb.Uncertain({1: 1, 0: 0.5})])

    def mean(y):
        law = stats.beta(1 + 2 * y, 3 - 2 * y)
        return (law.mean() + law.var() + law.mean() ** 2) / (1 + law.mean())

    assert floats(posterior.bounds(theta)) == close(extremes(mean, (0, 1))) == floats(posterior.predictive_bounds(1))


def test_the_simplex_gives_the_idm():
    posterior, idm = (
        sb.ImprecisePrior(DICE, 2, sb.Simplex()).update(list("aab")),
        sb.IDM(["a", "b", "c"]).update(list("aab")),
    )
    first, second, _ = DICE.chances
    for f in (first - second, first * second, first > 0.5):
        assert posterior.bounds(f) == idm.bounds(f)
    assert posterior.next.bounds({"a": 1, "b": 5, "c": 2}) == idm.next.bounds({"a": 1, "b": 5, "c": 2})
    assert posterior.mean_statistic == sb.Polytope([(0.8, 0.2, 0), (0.4, 0.6, 0), (0.4, 0.2, 0.4)])


def test_intervals_of_chances_are_cut_by_the_simplex():
    ranges = {"a": (0.1, 0.5), "b": (0.2, 0.6), "c": (0.1, 0.4)}
    prior = sb.ImprecisePrior(DICE, 2, ranges)
    for values in ([1, -1, 0], [3, 1, 2]):
        least = optimize.linprog(values, A_eq=[[1, 1, 1]], b_eq=[1], bounds=list(ranges.values())).fun
        assert float(prior.next.lower(dict(zip("abc", values, strict=True)))) == close(least)
    hull = sb.ImprecisePrior(DICE, 2, prior.update([]).update(["a"]).mean_statistic)
    assert hull.next.bounds("a") == prior.update(["a"]).next.bounds("a")
    assert prior.upper(sp.Mul(*DICE.chances)) == R(8, 27) / 24


def test_a_box_of_vectors():
    model = sb.MultivariateNormal([a, b], covariance=[[1, 0], [0, 1]])
    posterior = sb.ImprecisePrior(model, 1, (Interval(-1, 1), Interval(2, 4))).update([(0, 0)])
    assert (posterior.bounds(a - b), posterior.bounds(a**2 + b**2)) == ((-R(5, 2), -R(1, 2)), (2, R(21, 4)))


def test_values_and_derivations():
    boxed = sb.ImprecisePrior(sb.Normal(mu, variance=v), 2, sb.MomentBox((a, b), (1, 4))).update([1])
    for value in (CONFLICT, SYMBOLIC, SYMBOLIC.next, boxed, sb.ImprecisePrior(DICE, 2, sb.Simplex())):
        copy = pickle.loads(pickle.dumps(value))
        assert copy == value and hash(copy) == hash(value) and str(value) and sb.latex(value)
    assert sb.latex(sb.derive(CONFLICT))
    for bound in (
        CONFLICT.lower_bound(theta),
        CONFLICT.upper_bound(theta * (1 - theta)),
        SYMBOLIC.lower_bound(theta**2),
    ):
        assert_checks_out(bound)


NORMAL = sb.Normal(mu, variance=v)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.ImprecisePrior(COIN, 0, 0.5), "positive"),
        (lambda: sb.ImprecisePrior(COIN, Interval(0, 2), 0.5), "positive"),
        (lambda: sb.ImprecisePrior(COIN, (3, 1), 0.5), "empty"),
        (lambda: sb.ImprecisePrior(COIN, 2, Interval(1, 0)), "empty"),
        (lambda: sb.ImprecisePrior(COIN, 2, set()), "empty"),
        (lambda: sb.ImprecisePrior(COIN, 2, Interval(0.5, 1.5)), "must lie in"),
        (lambda: sb.ImprecisePrior(COIN, 2, Interval(0, oo)), "must lie in"),
        (lambda: sb.ImprecisePrior(COIN, 2, 0), "edge"),
        (lambda: sb.ImprecisePrior(COIN, 2, Interval(0, theta)), "unknown parameter"),
        (lambda: sb.ImprecisePrior(COIN, 2, sb.MomentBox(0, 1)), "Normal"),
        (lambda: sb.ImprecisePrior(COIN, 2, sb.Simplex()), "Categorical"),
        (lambda: sb.ImprecisePrior(sb.Uniform(0, theta), 2, 1), "exponential family"),
        (lambda: sb.ImprecisePrior(NORMAL, 2, (Interval(0, 2), Interval(1, 5))), "must lie in"),
        (lambda: sb.ImprecisePrior(NORMAL, 2, (1, 1)), "edge"),
        (lambda: sb.ImprecisePrior(NORMAL, 2, Interval(0, 1)), "2 components"),
        (lambda: sb.ImprecisePrior(NORMAL, 2, [(0, 1), (2, 5)]), "Polytope"),
        (lambda: sb.ImprecisePrior(DICE, 2, sb.Polytope([(1, 1, 0), (0, 0, 1)])), "must lie in"),
        (lambda: sb.ImprecisePrior(DICE, 2, {"a": (0.6, 1), "b": (0.6, 1)}), "add up"),
        (lambda: sb.MomentBox((0, 1), (-1, 1)), "positive"),
        (lambda: VACUOUS.update([2]), "support"),
        (lambda: VACUOUS.lower(theta == 1), "Eq"),
        (lambda: VACUOUS.lower({0: 1, 1: 2}), r"\.next"),
        (lambda: VACUOUS.next.lower(theta), "observation"),
        (lambda: VACUOUS.credible_interval(0.9, "hpd"), "shortest"),
        (lambda: VACUOUS.credible_interval(95, "union"), "level"),
        (lambda: VACUOUS.credible_interval(0.9, "likelihood"), "flat"),
        (lambda: SYMBOLIC.subs({n: 2, y: 3}), "breaks"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sb.InvalidInput, match=message):
        call()


@pytest.mark.parametrize(
    ("model", "strength", "means", "data", "law"),
    [
        (COIN, 2, (0, 1), sb.Summary(10_000, 3_000), lambda n, t: stats.beta(3_000 + t, 7_000 + n - t)),
        (sb.Normal(mu, variance=2), 1.5, (-3, 6), [1, 0, 3], lambda n, t: stats.norm((t + 4) / 4.5, 2 / 3)),
        (sb.Normal(mu, variance=2), 1.5, (-90, 60), [1, 0, 3], lambda n, t: stats.norm((t + 4) / 4.5, 2 / 3)),
        (sb.Exponential(theta), 2, (1e12, 4e12), [3e12], lambda n, t: stats.gamma(4, scale=1 / (t + 3e12))),
    ],
    ids=["large", "apart", "far apart", "tiny"],
)
def test_the_shortest_interval_at_any_scale(model, strength, means, data, law):
    laws = law(strength, strength * np.array(means))
    with sb.budget(120):
        lo, hi = ends(sb.ImprecisePrior(model, strength, means).update(data).credible_interval(0.9, "shortest"))
    assert (laws.cdf(hi) - laws.cdf(lo)).min() == close(0.9)
    for shift in (hi - lo) * np.array([-1e-4, 1e-4]):
        assert (laws.cdf(hi + shift) - laws.cdf(lo + shift)).min() < 0.9


def test_a_finite_set_may_touch_the_boundary():
    three = sb.ImprecisePrior(COIN, 2, {0, 0.5, 1})
    assert three.update([1, 0]).bounds(theta * (1 - theta)) == (R(3, 20), R(1, 5))
    assert (three.bounds(theta > 0.3), three.upper(1 / theta)) == ((0, 1), oo)
    assert three.upper_bound(theta).attained is False
    both = sb.ImprecisePrior(COIN, s, {0, 1}).update(sb.Summary(size=n, total=y))
    assert both.bounds(theta**2) == SYMBOLIC.bounds(theta**2)
    with pytest.raises(sb.InvalidInput, match="edge alone"):
        sb.ImprecisePrior(COIN, 2, {0})
    with pytest.raises(sb.InvalidInput, match="outside"):
        sb.ImprecisePrior(COIN, 2, {0, 1.5})


def test_before_drops_the_data():
    assert VACUOUS.update([1, 0]).before == VACUOUS


def test_a_symbol_called_x_is_not_the_observation():
    future = sb.ImprecisePrior(sb.Exponential(theta), 2, Interval(1, 2)).next
    assert floats(bound.subs(x, 3) for bound in future.cdf_bounds(x)) == close(stats.lomax(3, scale=[4, 2]).cdf(3))
    with pytest.raises(sb.InvalidInput, match="another symbol"):
        future.lower(Interval(0, x))
    counted = sb.ImprecisePrior(sb.Poisson(theta), 2, {x}, given=[x > 5]).next
    assert floats(bound.subs(x, 6) for bound in counted.bounds(Interval(1, 2))) == close(
        floats(counted.prior.subs({x: 6}).next.bounds(Interval(1, 2)))
    )


@pytest.mark.parametrize("event", [Interval(2, 4), Interval(0, 0.6), Interval(2.5, oo), Interval(0, 15)])
def test_poisson_events_over_strengths_are_certified_even_far_in_a_tail(event):
    posterior = sb.ImprecisePrior(sb.Poisson(theta), (1, 9), Interval(1, 6)).update([1, 4, 3])

    def chance(n0, y0):
        law = stats.gamma(n0 * y0 + 8, scale=1 / (n0 + 3))
        return law.cdf(float(event.end)) - law.cdf(float(event.start))

    found = [float(sb.enclose(bound, digits=30)[0]) for bound in posterior.bounds(event)]
    assert found == pytest.approx(extremes(chance, (1, 9), (1, 6)), rel=1e-7, abs=0)


def test_a_symbolic_peak_with_no_closed_form_is_found_once_it_has_values():
    posterior = sb.ImprecisePrior(sb.Geometric(theta), s, Interval(1, 4)).update(sb.Summary(size=n, total=y))
    values = {s: 2, n: 3, y: 6}
    found = [bound.xreplace({k: sp.S(v) for k, v in values.items()}) for bound in posterior.predictive_bounds(2)]
    assert floats(found) == close(extremes(lambda y0: stats.betanbinom.pmf(2, 1, 6, 6 + 2 * y0), (1, 4)))


def test_surds_cancel_in_a_constant_bound():
    posterior = sb.ImprecisePrior(sb.Normal(theta, variance=1), (1, 3), Interval(3, 4)).update([3, 5])
    assert posterior.upper(sp.Max(theta, 4)) == 4 + 1 / sp.sqrt(6 * sp.pi)


@pytest.mark.parametrize("data", [[1, 4, 3], [0], [9, 9]])
def test_a_union_interval_over_strengths(data):
    def law(n0, y0):
        return stats.gamma(n0 * y0 + sum(data), scale=1 / (n0 + len(data)))

    found = sb.ImprecisePrior(sb.Poisson(theta), (1, 4), Interval(1, 6)).update(data).credible_interval(0.9, "union")
    low, high = (extremes(lambda *prior, p=p: law(*prior).ppf(p), (1, 4), (1, 6)) for p in (0.05, 0.95))
    assert ends(found) == close([low[0], high[1]])


def test_a_positive_gamble_with_no_closed_form_is_certified_over_strengths():
    posterior = sb.ImprecisePrior(COIN, (1, 4), Interval(0.2, 0.7)).update([1, 0, 1])
    found = [float(sb.enclose(bound, digits=30)[0]) for bound in posterior.bounds(sp.exp(-theta))]
    assert found == close(extremes(lambda n0, y0: special.hyp1f1(n0 * y0 + 2, n0 + 3, -1), (1, 4), (0.2, 0.7)))


def test_a_union_interval_whose_end_is_set_by_a_strength_inside():
    priors = sb.ImprecisePrior(COIN, (1, 101), Interval(0.2, 0.3)).update([0] * 10)
    top = optimize.minimize_scalar(lambda k: -stats.beta.ppf(0.95, 0.3 * k, 10 + 0.7 * k), bounds=(1, 101))
    found = priors.credible_interval(0.9, "union")
    assert 30 < top.x < 70 and "1 <= n_0 <= 101" in str(found.end) and r"\min_" in sp.latex(found.end)
    assert ends(found) == close([stats.beta.ppf(0.05, 0.2, 10.8), -top.fun])
    with pytest.raises(sb.Undecided, match="strength inside"):
        sb.ImprecisePrior(COIN, (1, 101), Interval(0.6, 1)).update([1] * 3).credible_interval(0.9, "shortest")


def test_a_shortest_interval_stays_short_when_the_distribution_functions_are_sums():
    found = sb.ImprecisePrior(sb.Poisson(theta), 5, Interval(3, 5)).update([0]).credible_interval(0.9, "shortest")
    lo, hi = ends(found)
    laws = stats.gamma([15, 25], scale=1 / 6)
    assert list(laws.cdf(hi) - laws.cdf(lo)) == close([0.9, 0.9])
    assert max(len(str(found)), len(sp.latex(found))) < 10_000


def test_a_vanishing_strength_leaves_all_the_weight_at_the_two_ends():
    priors = sb.ImprecisePrior(sb.Bernoulli(theta), sp.Interval.Lopen(0, 2), sp.Interval(0.25, 0.75))
    assert priors.lower((theta > 0.2) & (theta < 0.5)) == 0
    strengths = np.linspace(1e-9, 2, 20_001)
    tails = stats.beta.cdf(0.2, strengths * [[0.75], [0.25]], strengths * [[0.25], [0.75]])
    assert priors.upper(theta < 0.2) == sp.Rational(3, 4)
    assert floats(priors.bounds(theta < 0.2)) == close([tails.min(), tails.max()])
