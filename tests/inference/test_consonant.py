import pickle

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from scipy import optimize, stats

import symbelief as sb
from tests.inference.common import (
    POSITIVE,
    R,
    a,
    c,
    cauchy,
    close,
    coin,
    counts,
    cuts_on_grid,
    delta,
    draws,
    lam,
    mu,
    n,
    p,
    q,
    r,
    statuses,
    t,
    tenths,
    theta,
    tosses,
    v,
    w,
    x,
    y,
)

normal = sb.Normal(mu, variance=v)
SAMPLES = [
    (coin, [1, 0, 1], theta),
    (coin, [0, 0], theta),
    (sb.Binomial(3, theta), [3, 3], theta),
    (sb.Poisson(lam), [0, 1], lam),
    (sb.Poisson(lam), [0], lam),
    (sb.Geometric(theta), [0, 3], theta),
    (sb.NegativeBinomial(2, theta), [1, 4], theta),
    (sb.Exponential(lam), [1, 2], lam),
    (sb.Exponential(1 / t), [0.5, 0.25], t),
    (sb.Gamma(2, lam), [1, 4], lam),
    (sb.Normal(mu, variance=2), [0, 1], mu),
    (sb.Normal(0, variance=v), [0.5, 1], v),
    (sb.Uniform(0, theta), [0.2, 0.5], theta),
]


def test_the_bernoulli_example():
    belief = tosses(20, 10)
    assert belief.pl({0.25}) == belief.pl(0.25) == belief.pl(theta <= 0.25) == R(59049, 1048576)
    assert belief.bel(sp.Interval(0.4, 0.6)) == R(31964050675249, 95367431640625)
    assert close(belief.cut(0.5).start, 0.37061008, 1e-8) and close(belief.cut(0.5).end, 0.62938992, 1e-8)


def test_the_symbolic_contour_is_the_textbook_one():
    belief = tosses(n, y)
    assert belief.mle == {theta: y / n}
    assert belief.contour == theta**y * (1 - theta) ** (n - y) / ((y / n) ** y * (1 - y / n) ** (n - y))
    assert r"\hat{\theta}" in sb.latex(belief)


@pytest.fixture(scope="module")
def derived():
    belief = tosses(n, y)
    return belief.contour, belief.pl(theta < t), belief.bel(sp.Interval(a, c)), belief.upper(theta), belief.lower(theta)


@given(counts, tenths, tenths)
def test_deriving_then_substituting_is_substituting_then_deriving(derived, count, lo, hi):
    values, belief = {n: count[0], y: count[1], t: lo, a: lo, c: hi}, tosses(*count)
    direct = (
        belief.contour,
        belief.pl(theta < lo),
        belief.bel(sp.Interval(lo, hi)),
        belief.upper(theta),
        belief.lower(theta),
    )
    assert [sp.expand(formula.subs(values)) for formula in derived] == [sp.expand(value) for value in direct]
    assert tosses(n, y).subs(values) == belief


@pytest.mark.parametrize(("model", "data", "z"), SAMPLES)
def test_closed_forms_agree_with_the_general_search(model, data, z):
    fast = sb.likelihood_belief(model, data)
    general = sb.ConsonantBelief.from_likelihood(model.likelihood(data), model.space)
    assert fast == general and hash(fast) == hash(general) and fast.mle == general.mle
    for event in (z < 0.5, z <= 0.5, z >= 0.75, (z < 0.25) | (z > 0.9), sp.Eq(z, 1), z < -1):
        assert close(fast.pl(event), sp.N(general.pl(event))) and close(fast.bel(event), sp.N(general.bel(event)))
    for f in (sp.exp(-z), z):
        assert close(sp.atan(fast.lower(f)), sp.N(sp.atan(general.lower(f))))


@pytest.mark.parametrize(("model", "data", "z"), SAMPLES)
def test_bayes_is_recovered_and_every_step_is_proved(model, data, z):
    belief = sb.likelihood_belief(model, data)
    prior = sb.Distribution(z * (1 - z), {z: sp.Interval(0, 1)})
    assert belief & prior == prior & belief == sb.Distribution(prior.density * model.likelihood(data), prior.space)
    assert set(statuses(belief)) == {"proved"}
    assert pickle.loads(pickle.dumps(belief)) == belief and sb.latex(belief)


def test_symbolic_bayes():
    prior = sb.Distribution(theta ** (a - 1) * (1 - theta) ** (c - 1), coin.space)
    assert sb.verify((tosses(n, y) & prior).expect(theta), (a + y) / (a + c + n), given=[prior, tosses(n, y)])
    conjugate = sb.ConjugatePrior(coin, 2, 0.5)
    assert (tosses(n, y) & conjugate).predictive(1) == (y + 1) / (n + 2)


def test_a_prior_without_a_conjugate_kernel():
    posterior = tosses(2, 1) & sb.Distribution(1 / (1 + sp.exp(theta)), coin.space)
    grid = (np.arange(100_000) + 0.5) / 100_000
    assert close(posterior.expect(theta), np.average(grid, weights=grid * (1 - grid) / (1 + np.exp(grid))))


def test_derivations_of_symbolic_and_own_models():
    pareto = sb.Model(a / x ** (a + 1), x, sp.Interval(1, sp.oo), {a: POSITIVE})
    for model, data in [(coin, sb.Summary(n, y)), (normal, [1, 2, 4]), (pareto, [2, 3]), (cauchy(), [-3, 3])]:
        assert statuses(sb.likelihood_belief(model, data)) == ["proved"] * (2 * len(model.parameters) + 1)


def test_open_and_closed_ends_differ_at_a_jump():
    belief = sb.likelihood_belief(sb.Uniform(0, theta), [1, 2, 0.5])
    assert (belief.pl(theta < 2), belief.pl(theta <= 2), belief.bel(theta <= 4)) == (0, 1, R(7, 8))
    assert belief.cut(R(1, 8)) == sp.Interval(2, 4) and (belief.lower(theta), belief.upper(theta)) == (2, 3)


def test_cuts_have_both_ends():
    assert tosses(34, 0).cut(w) == sp.Interval(0, 1 - w ** R(1, 34))
    poisson = sb.likelihood_belief(sb.Poisson(lam), [1])
    assert poisson.cut(w) == sp.Interval(-sp.LambertW(-w / sp.E), -sp.LambertW(-w / sp.E, -1))
    assert tosses(3, 1).cut(0) == sp.Interval(0, 1) and tosses(3, 1).cut(1) == sp.FiniteSet(R(1, 3))


def test_a_symbolic_cut_is_right_on_the_boundary():
    cut = tosses(n, y).cut(w)
    for total in (0, 1, 3):
        late, early = cut.subs({n: 3, y: total, w: R(1, 2)}), tosses(3, total).cut(0.5)
        assert close(late.start, sp.N(early.start)) and close(late.end, sp.N(early.end))


@given(counts, tenths, tenths)
def test_cuts_are_nested(count, first, second):
    wide, narrow = (tosses(*count).cut(level) for level in sorted([first, second]))
    assert sp.N(wide.inf) <= sp.N(narrow.inf) and sp.N(narrow.sup) <= sp.N(wide.sup)


def test_a_million_trials_stay_factored():
    belief = tosses(10**6, 300_000)
    for end in belief.cut(0.5).args[:2]:
        at = float(end)
        assert close(stats.binom.pmf(300_000, 10**6, at) / stats.binom.pmf(300_000, 10**6, 0.3), 0.5, 1e-7)
    assert len(str(belief.pl(theta <= 0.299))) < 200


def test_two_modes():
    belief = sb.likelihood_belief(cauchy(), [-3, 3])
    assert belief.cut(0.9) == sp.Interval(-sp.sqrt(10), -sp.sqrt(6)) | sp.Interval(sp.sqrt(6), sp.sqrt(10))
    assert belief.bel(mu > 0) == 0 and belief.pl(abs(mu) < 1) == R(36, 85)


@pytest.mark.parametrize(
    "f", [theta, theta**2, theta * (1 - theta), abs(theta - R(1, 2)), sp.Piecewise((2, theta > R(3, 5)), (0, True))]
)
def test_expectations_integrate_over_the_cuts(f):
    belief, grid = tosses(5, 1), np.linspace(0, 1, 4001)
    values = np.ma.array(np.tile(sp.lambdify(theta, f)(grid), (1000, 1)), mask=~cuts_on_grid(belief, grid, 1000))
    assert close(belief.lower(f), values.min(1).mean(), 2e-3) and close(belief.upper(f), values.max(1).mean(), 2e-3)


def test_events_are_gambles_and_expectations_may_be_infinite():
    belief = tosses(5, 1)
    assert belief.lower(theta < 0.5) == belief.bel(theta < 0.5) and belief.upper(sp.Interval(0.5, 1)) == belief.pl(
        "theta >= 1/2"
    )
    assert belief.lower(r) == r and sum(belief.pqr(theta < 0.5)) == 1
    assert sb.likelihood_belief(sb.Exponential(lam), [1]).upper(1 / lam) == sp.oo


def test_the_normal_marginals_are_the_profiles():
    belief = sb.likelihood_belief(normal, [1, 2, 4])
    assert belief.marginal(mu).contour == (1 + (mu - R(7, 3)) ** 2 / R(14, 9)) ** R(-3, 2)
    general = sb.ConsonantBelief.from_likelihood(normal.likelihood([1, 2, 4]), normal.space)
    for z, event in ((mu, mu <= 0), (v, v >= 5), (v, v < 1)):
        assert close(belief.pl(event), sp.N(general.marginal(z).pl(event)))
    assert close(belief.contour.subs({mu: 1, v: 2}), sp.N(general.contour.subs({mu: 1, v: 2})))


def test_a_composite_hypothesis_has_the_likelihood_ratio():
    rates = sb.pool(*(sb.likelihood_belief(sb.Bernoulli(z), sb.Summary(10, k)) for z, k in ((p, 7), (q, 2))))
    ratio = R(9, 20) ** 9 * R(11, 20) ** 11 / (R(7, 10) ** 7 * R(3, 10) ** 3 * R(1, 5) ** 2 * R(4, 5) ** 8)
    difference = rates.marginal(p - q, t)
    assert rates.pl(sp.Eq(p, q)) == rates.pl(p <= q) == difference.pl(t <= 0) == ratio
    assert difference.mle == {t: R(1, 2)} and difference.space == {t: sp.Interval(-1, 1)}
    joint = sp.lambdify((p, q), rates.contour)
    best = optimize.minimize_scalar(lambda z: -joint(z + 0.2, z), bounds=(0, 0.8), options={"xatol": 1e-10})
    assert close(difference.contour.subs(t, R(1, 5)), -best.fun)


def test_the_ratio_of_two_rates_and_chained_derivations():
    rates = sb.pool(sb.likelihood_belief(sb.Poisson(p), [3, 4]), sb.likelihood_belief(sb.Poisson(q), [1, 1, 2]))
    ratio, share = rates.marginal(p / q, t), tosses(11, 7)
    for end, expected in zip(ratio.cut(0.5).args[:2], share.cut(0.5).args[:2], strict=True):
        assert close(2 * end / (2 * end + 3), sp.N(expected))
    assert set(statuses(ratio)) == set(statuses(share.widen(delta))) == {"proved"}


def test_a_likelihood_that_may_vanish_gets_a_condition():
    belief = sb.likelihood_belief(coin, [sb.Uncertain({1: a, 0: c})])
    assert not sp.And(*belief.conditions).subs({a: 0, c: 0}) and sp.And(*belief.conditions).subs({a: 0, c: 1})


def test_categories():
    model = sb.Categorical(["a", "b", "c"])
    belief, (first, second, _) = sb.likelihood_belief(model, list("aabcc")), model.chances
    general = sb.ConsonantBelief.from_likelihood(belief.likelihood, model.space, model.constraints)
    assert belief.pl(first <= 0.2) == general.pl(first <= 0.2) == R(16, 27)
    assert belief.marginal(first + second, theta) == tosses(5, 3) and belief.pl(first <= second) == R(27, 32)


def test_a_finite_space():
    belief = sb.ConsonantBelief.from_likelihood(theta * (1 - theta), {theta: {0.1, 0.5, 0.8}})
    mass = sb.Mass.consonant([1, 5, 8], {1: R(9, 25), 5: 1, 8: R(16, 25)})
    assert belief.lower(10 * theta) == mass.lower({1: 1, 5: 5, 8: 8}) and belief.pl(theta > 0.6) == mass.pl(8)


@pytest.mark.parametrize("belief", [tosses(5, 1), draws(4, 2), tosses(2, 0) & tosses(3, 2)])
def test_coarsening_keeps_every_belief(belief):
    low, high = theta < 0.1, theta > 0.5
    mass = belief.coarsen({"low": low, "middle": ..., "high": high})
    assert mass.bel({"low", "high"}) == belief.bel(low | high) and mass.pl("middle") == belief.pl(~(low | high))
    assert mass.bel({"low", "middle"}) == belief.bel(~high)


def test_a_symbolic_coarsening():
    mass = tosses(n, y).coarsen([theta < 0.5, ...])
    assert all(mass.subs({n: 4, y: total}) == tosses(4, total).coarsen([theta < 0.5, ...]) for total in (0, 1, 2, 4))


def test_marginals_of_a_transformed_parameter():
    belief = sb.likelihood_belief(normal, [1, 2, 4])
    deviation, variance = belief.marginal(sp.sqrt(v)).cut(0.5), belief.marginal(v).cut(0.5)
    assert close(deviation.start**2, sp.N(variance.start)) and close(deviation.end**2, sp.N(variance.end))
    assert tosses(2, 2).marginal(theta / (1 - theta), t).mle == {t: sp.oo}
    assert belief.pl(sp.Interval(0, 1) * sp.Interval(1, 2)) == belief.contour.subs({mu: 1, v: 2})


def test_equality_ignores_scale_and_expansion():
    assert sb.ConsonantBelief.from_likelihood(3 * theta - 3 * theta**2, coin.space) == tosses(2, 1) != tosses(4, 2)


def test_no_data_is_vacuous():
    vacuous = sb.ConsonantBelief.vacuous(coin.space)
    assert sb.likelihood_belief(coin, []) == sb.dempster_belief(coin, []) == tosses(n, y).subs({n: 0, y: 0}) == vacuous
    assert (vacuous.bel(theta < 1), vacuous.pl(0.5), vacuous.lower(theta), vacuous.upper(theta)) == (0, 1, 0, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.likelihood_belief(coin, [1, 2]), "position 1"),
        (lambda: sb.likelihood_belief(coin, [1, float("nan")]), "unknown"),
        (lambda: sb.likelihood_belief([1], coin), "model"),
        (lambda: sb.likelihood_belief(sb.Bernoulli(0.5), [1]), "no unknown"),
        (lambda: tosses(2, 3), "total"),
        (lambda: sb.likelihood_belief(normal, [1]), "unbounded"),
        (lambda: sb.likelihood_belief(normal, [sb.Uncertain(1, confidence=0.9)]), "interval"),
        (lambda: sb.ConsonantBelief.from_likelihood(1 / theta, {theta: POSITIVE}), "unbounded"),
        (lambda: sb.ConsonantBelief.from_likelihood(0, coin.space), "0 everywhere"),
        (lambda: sb.ConsonantBelief.from_likelihood(theta - 0.5, coin.space), "negative"),
        (lambda: sb.ConsonantBelief(theta / 2, coin.space), "not 1"),
        (lambda: tosses(2, 1).pl(mu < 1), "not about theta"),
        (lambda: tosses(2, 1).pl(theta == 1), "sympy.Eq"),
        (lambda: tosses(2, 1).pl(sp.Symbol("theta", positive=True) < 1), "theta"),
        (lambda: tosses(2, 1).pl(theta < t, given=[theta > 0]), "condition"),
        (lambda: tosses(2, 1).cut(2), "between 0 and 1"),
        (lambda: tosses(2, 1).marginal(mu), "marginal"),
        (lambda: tosses(2, 1).subs({theta: 1}), "parameter"),
        (lambda: tosses(n, y).subs({n: 2, y: 3}), "breaks"),
        (lambda: tosses(2, 1).coarsen({1: theta <= 0.5, 2: theta >= 0.5}), "overlap"),
        (lambda: tosses(2, 1).coarsen({1: theta < 0.5, 2: theta > 0.5}), "leave"),
        (lambda: tosses(2, 1) & sb.Distribution(1, {p: sp.Interval(0, 1)}), "nothing about theta"),
        (lambda: tosses(2, 1) & sb.Distribution(1 / theta, coin.space), "integrate"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sb.InvalidInput, match=message):
        call()


def test_tied_parameters_get_no_score_step():
    assert "score" not in str(sb.derive(sb.likelihood_belief(sb.Categorical(["a", "b", "c"]), ["a", "a", "b"])))


def test_equality_ignores_form():
    assert sb.ConsonantBelief(1 - (2 * theta - 1) ** 2, coin.space) == tosses(2, 1) != tosses(4, 2)
    assert sb.ConsonantBelief(sp.cos(theta) ** 2, coin.space) == sb.ConsonantBelief(1 - sp.sin(theta) ** 2, coin.space)
    assert tosses(5, 2).widen(0.1).widen(0.1) == tosses(5, 2).widen(0.2) != tosses(5, 2).widen(0.1)


def test_a_profile_keeps_the_support_of_its_own_parameter():
    belief = sb.likelihood_belief(sb.Uniform(a, c), [1, 2, 3])
    assert [belief.marginal(a).contour.subs(a, end) for end in (-1, 1, 2)] == [R(1, 8), 1, 0]
    assert [belief.widen({a: 1}).contour.subs({a: 1, c: end}) for end in (2, 3)] == [0, 1]


def test_a_belief_that_is_given_keeps_its_parameters_in_their_space():
    belief = sb.likelihood_belief(coin, [1, 1])
    assert sb.verify(belief.contour <= 1).status == "refuted"
    assert sb.verify(belief.contour <= 1, given=[belief])
    assert sb.verify(belief.contour > 0, given=[belief.condition(theta >= 0.5)]).counterexample == {theta: 0}
    chances = sb.likelihood_belief(sb.Categorical(["a", "b", "c"]), list("aabbbc"))
    assert sb.verify(chances.contour <= 1, given=[chances])
    assert sb.supremum(chances.contour, chances.space, given=[chances]).value == 1
    assert "theta_a + theta_b + theta_c = 1" in str(chances)
    waiting = sb.Exponential(lam)
    assert sb.verify(waiting.density <= lam, given=[waiting])
    assert sb.verify(theta <= 1, given=[sb.ImprecisePrior(coin, 2, (0, 1))])


def test_symbolic_answers_have_each_formula_once():
    belief = sb.likelihood_belief(coin, sb.Summary(n, y))
    between = belief.pl(sp.Interval(a, c))
    assert [value for value, _ in between.args] == [0, belief.contour.subs(theta, c), belief.contour.subs(theta, a), 1]
    assert between.args[0].cond == (a > 1) | (a > c) | (c < 0)
    for value in (belief.widen(delta).pl(theta <= a), sb.dempster_belief(coin, sb.Summary(n, y)).pqr(theta <= a)[2]):
        assert value.atoms(sp.Piecewise) == {value}
    assert belief.coarsen([theta <= a, ...]).conditions == belief.conditions


def test_the_cut_of_a_function_with_a_pole_or_a_jump_has_its_gap():
    belief = sb.likelihood_belief(sb.Normal(mu, variance=1), [0])
    level, tight = sp.exp(-2), sb.likelihood_belief(sb.Normal(mu, variance=1), [3])
    assert belief.cut(level) == sp.Interval(-2, 2)
    assert belief.marginal(1 / mu).cut(level) == sp.Reals - sp.Interval.open(R(-1, 2), R(1, 2))
    assert tight.marginal(1 / mu).cut(level) == sp.Interval(R(1, 5), 1)
    jump = sp.Piecewise((mu, mu < 1), (mu + 5, True))
    assert belief.marginal(jump).cut(level) == sp.Interval.Ropen(-2, 1) | sp.Interval(6, 7)


def test_a_model_that_is_given_keeps_its_counts_whole():
    x = coin.variable
    assert sb.verify(x**2, x, given=[coin])
    assert sb.verify(x**2, x, given=[sb.Binomial(n, theta)]).counterexample == {n: 2, x: 2}
    assert sb.supremum(sb.Poisson(2).density, {x: sp.Naturals0}, given=[sb.Poisson(2)]).value == 2 * sp.exp(-2)


def test_a_cut_keeps_both_peaks_of_a_tiny_likelihood():
    data = [sb.Uncertain({0 if k % 2 else 6}, confidence=R(400 + k, 600)) for k in range(1, 61)]
    left, right = sb.likelihood_belief(sb.Binomial(6, theta), data).cut(0.1).args

    def likelihood(t):
        return np.prod([1 - (400 + k) / 600 * (1 - ((1 - t) ** 6 if k % 2 else t**6)) for k in range(1, 61)])

    assert (left.start, right.end) == (0, 1)
    for end in (left.end, right.start):
        assert likelihood(float(end)) / likelihood(1) == pytest.approx(0.1)
