"""Lists and mappings as events and gambles, through every kind of object that reads them."""

import numpy as np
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
