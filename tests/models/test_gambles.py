"""Lists and mappings as events and gambles, through every kind of object that reads them."""

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import symbelief as sb

theta, mu, x = sp.symbols("theta mu x")
coin, normal = sb.Bernoulli(theta), sb.Normal(mu, variance=1)
ON_A_CONTINUUM = {
    "model": lambda: normal.expect,
    "prior": lambda: sb.ConjugatePrior(coin, 2, 0.5).expect,
    "predictive": lambda: sb.ConjugatePrior(normal, 2, 0).next.expect,
    "belief": lambda: sb.likelihood_belief(coin, [1, 0]).lower,
    "random interval": lambda: sb.dempster_belief(coin, [1, 0]).lower,
    "belief ahead": lambda: sb.likelihood_belief(normal, [1]).next.lower,
    "priors ahead": lambda: sb.ImprecisePrior(normal, 2, (0, 1)).next.lower,
}


@pytest.mark.parametrize("name", ON_A_CONTINUUM)
def test_on_a_continuum_only_a_set_lists_two_points(name):
    ask = ON_A_CONTINUUM[name]()
    assert ask({0.25, 0.75}) == 0
    with pytest.raises(sb.InvalidInput, match=r"Interval\(0.25, 0.75\)"):
        ask([0.25, 0.75])
    with pytest.raises(sb.InvalidInput, match="continuous"):
        ask({0: 1, 1: 5})


@pytest.mark.parametrize("pair", [[1, 2], (1, 2), np.array([1, 2])])
def test_an_uncertain_pair_is_not_guessed_at(pair):
    with pytest.raises(sb.InvalidInput, match="two values or an interval"):
        sb.Uncertain(pair, confidence=0.9)


def test_a_list_of_payoffs_is_not_taken_for_an_event():
    model = sb.Binomial(2, theta)
    for ask in (model.expect, sb.ConjugatePrior(model, 2, 1).next.expect, sb.likelihood_belief(model, [1]).next.lower):
        with pytest.raises(sb.InvalidInput, match="payoffs"):
            ask([10, 20, 30])
    assert sp.expand(model.expect([0, 1])) == 1 - theta**2


def test_a_mapping_on_counts_takes_a_default():
    payoffs, counts = {0: 1, ...: 5}, sb.Poisson(theta)
    assert counts.expect(payoffs) == 5 - 4 * sp.exp(-theta)
    ahead = sb.ImprecisePrior(counts, 2, (1, 2)).next
    assert ahead.bounds(payoffs) == tuple(5 - 4 * sp.Rational(2, 3) ** shape for shape in (2, 4))


def test_a_gamble_that_is_infinite_for_every_parameter_has_an_infinite_prevision():
    assert sb.ConjugatePrior(sb.Exponential(theta), 2, 1).next.expect(1 / x) == sp.oo


def test_the_tail_of_a_count_beyond_a_symbol():
    ahead, c = sb.ConjugatePrior(sb.Geometric(theta), 2, 1).next, sp.Symbol("c")
    tail = ahead.prob(x > c)
    for end in (-1, 0, 2, sp.Rational(5, 2)):
        assert tail.subs(c, end) == 1 - sum(ahead.density.subs(x, k) for k in range(3) if k <= end)


def test_the_probability_of_one_outcome():
    ahead = sb.ConjugatePrior.from_law(sb.Poisson(theta), shape=1, rate=1).next
    assert [ahead.prob(k) for k in range(3)] == [sp.Rational(1, 2 ** (k + 1)) for k in range(3)]
    with pytest.raises(sb.InvalidInput, match="not an event"):
        ahead.prob(x)


def test_the_chance_of_another_model_does_not_pass_for_a_constant():
    idm = sb.IDM(["a", "b", "c"], s=2).update({"a": 1, "b": 3})
    a, b = idm.chance("a"), idm.chance("b")
    merged = idm.coarsen({"a": "a", "other": ["b", "c"]})
    for model, gamble in [(idm.marginal("a"), a), (merged, b > 0.5), (idm, theta), (idm.next, {"a": a, ...: 0})]:
        with pytest.raises(sb.InvalidInput, match=r"unknown of this model|chance"):
            model.bounds(gamble)
    assert idm.marginal("a").bounds(theta) == merged.bounds(a) == (sp.Rational(1, 6), sp.S.Half)


def test_an_act_in_x_on_a_frame_of_numbers_is_ambiguous():
    toss = sb.dempster_belief(coin, [1, 1, 0]).next
    with pytest.raises(sb.InvalidInput, match="outcome or a constant"):
        sb.decide(toss, {"bet": 10 * x, "keep": 5}, "pignistic")
    assert sb.decide(toss, {"bet": {0: 0, 1: 10}, "keep": 5}, "pignistic") == {"bet"}


def test_counts_made_by_pandas_are_never_read_as_observations():
    table = pd.DataFrame({"count": [3, 3, 3, 1, 1, 2, 3], "mark": [3, 3, 3, 1, 1, 2, 3]})
    marks, labelled, idm = table["mark"], sb.Categorical([1, 2, 3]), sb.IDM([1, 2, 3])
    for counts in (marks.value_counts(), table.groupby("mark").size()):
        assert labelled.read(counts).total == (2, 1, 4) == tuple(idm.update(counts).counts.values())
        with pytest.raises(sb.InvalidInput, match="to_dict"):
            sb.Poisson(theta).read(counts)
    assert sb.Poisson(theta).read(table["count"]).size == idm.update(table["count"]).size == 7
    with pytest.raises(sb.InvalidInput, match="to_dict"):
        idm.update(table[:6].groupby("mark").size())


def test_a_linear_inequality_in_a_normal_vector():
    plane = sb.MultivariateNormal([theta, mu], covariance=[[2, 1], [1, 3]])
    prior, (first, second) = sb.ConjugatePrior(plane, 2, (0, 1)), plane.variable
    rng, cov = np.random.default_rng(0), np.array([[2, 1], [1, 3]])
    means = rng.multivariate_normal([0, 1], cov / 2, 200_000)
    noise = rng.multivariate_normal([0, 0], cov, 200_000)
    chances = [
        (prior.prob(2 * theta > mu + 1), means),
        (prior.next.prob(2 * first > second + 1), means + noise),
        (plane.prob(2 * first > second + 1).subs({theta: 0, mu: 1}), noise + np.array([0, 1])),
    ]
    for chance, draws in chances:
        assert float(chance) == pytest.approx(np.mean(draws @ [2, -1] > 1), abs=4e-3)
