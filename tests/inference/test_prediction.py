import numpy as np
import pytest
import sympy as sp
from scipy import stats

import symbelief as sb
from tests.inference.common import (
    R,
    close,
    coin,
    cuts_on_grid,
    draws,
    lam,
    mu,
    n,
    statuses,
    theta,
    tosses,
    v,
    y,
)

LEVELS = (np.arange(500) + 0.5) / 500


def test_the_next_toss():
    assert (tosses(2, 1).next.bel(1), tosses(2, 1).next.pl(1)) == (R(1, 6), R(5, 6))
    assert (draws(n, y).next.bel(1), draws(n, y).next.pl(1)) == (y / (n + 1), (y + 1) / (n + 1))
    symbolic = tosses(n, y).next
    assert all(symbolic.subs({n: 2, y: total}) == tosses(2, total).next for total in range(3))


@pytest.mark.parametrize(
    ("model", "data", "grid", "quantile"),
    [
        (sb.Poisson(lam), [2, 3], np.linspace(1e-9, 15, 3000), stats.poisson.ppf),
        (sb.Binomial(4, theta), [1, 2], np.linspace(1e-9, 1, 3000), lambda z, chance: stats.binom.ppf(z, 4, chance)),
        (sb.Normal(mu, variance=1), [2], np.linspace(-3, 7, 3000), stats.norm.ppf),
    ],
)
def test_the_next_observation_ranges_over_the_cut(model, data, grid, quantile):
    belief = sb.likelihood_belief(model, data)
    cuts = np.ma.array(np.tile(grid, (200, 1)), mask=~cuts_on_grid(belief, grid, 200))
    lo, hi = (quantile(LEVELS[:, None], ends.data) for ends in (cuts.min(1), cuts.max(1)))
    following, event = belief.next, sp.Interval(1, 3)
    assert close(following.pl(event), ((lo <= 3) & (hi >= 1)).mean(), 0.01)
    assert close(following.bel(event), ((lo >= 1) & (hi <= 3)).mean(), 0.01)
    assert close(following.upper(following.variable), hi.mean(), 0.02)
    assert close(following.lower(following.variable <= 2), (hi <= 2).mean(), 0.01)
    assert sb.latex(following) and set(statuses(following)) == {"proved"}


def test_the_next_normal_observation_with_both_parameters_unknown():
    belief = sb.likelihood_belief(sb.Normal(mu, variance=v), [1, 2, 4, 3])
    m, s = (axis.ravel() for axis in np.meshgrid(np.linspace(-8, 13, 700), np.geomspace(0.03, 200, 700)))
    contour, below = sp.lambdify((mu, v), belief.contour)(m, s), stats.norm.cdf(1, m, s**0.5)
    ranked = below[np.argsort(-contour)]
    sizes = np.searchsorted(np.sort(-contour), -LEVELS)
    following = belief.next
    assert close(following.pl(following.variable <= 1), np.maximum.accumulate(ranked)[sizes].mean(), 0.005)
    assert close(following.bel(following.variable <= 1), np.minimum.accumulate(ranked)[sizes].mean(), 0.005)


def test_the_next_count_under_dempsters_interval():
    random = np.random.default_rng(0)
    start = random.gamma(3, size=100_000)
    lo, hi = stats.poisson.ppf(random.random(100_000), [start, start + random.exponential(size=100_000)])
    following = sb.dempster_belief(sb.Poisson(lam), [3]).next
    assert close(following.bel(sp.Interval(2, 4)), ((lo >= 2) & (hi <= 4)).mean(), 0.005)


def test_a_gamble_on_finitely_many_outcomes():
    following = sb.likelihood_belief(sb.Binomial(2, theta), [1]).next
    assert following.upper({1: 3}) == 3 * following.pl(1)


def test_labels_fiducial_beliefs_and_other_models():
    following = sb.likelihood_belief(sb.Categorical(["a", "b", "c"]), list("aabcc")).next
    assert (following.bel({"a"}), following.pl({"a"})) == (tosses(5, 2).next.bel(1), tosses(5, 2).next.pl(1))
    waiting = sb.dempster_belief(sb.Exponential(lam), [1]).next
    assert waiting.bel(waiting.variable > 1) == waiting.pl(waiting.variable > 1) == R(1, 2)
    own = sb.ConsonantBelief(theta, coin.space)
    assert own.predict(coin) == tosses(1, 1).next
    with pytest.raises(sb.InvalidInput, match="predict"):
        _ = own.next


def test_an_end_may_be_named_like_the_observation():
    following = (
        sb.dempster_belief(sb.Exponential(lam), [1, 2]).next,
        sb.likelihood_belief(sb.Exponential(lam), [1, 2]).next,
    )
    for belief in following:
        own = belief.variable
        for ask in belief.pl, belief.bel:
            assert close(ask(sp.Interval(own, sp.oo), given=[own > 0]).subs(own, 2), sp.N(ask(sp.Interval(2, sp.oo))))


def test_a_model_must_admit_every_plausible_parameter():
    belief, doubled = sb.likelihood_belief(coin, [1, 1, 0]), sb.Bernoulli(2 * theta)
    with pytest.raises(sb.InvalidInput, match="theta <= 1/2"):
        belief.predict(doubled)
    # On [0, 1/2] the contour is 8 theta^2 (1 - theta).
    assert belief.condition(theta <= 0.5).predict(doubled).bel(1) == 1 - sp.integrate(
        16 * theta**2 * (1 - theta), (theta, 0, R(1, 2))
    )


def test_the_distribution_function_of_a_rounded_equation():
    u = sp.Symbol("u")
    model = sb.SamplingEquation(sp.floor(theta + u), sb.Distribution(1, {u: sp.Interval(0, 1)}), {theta: sp.Reals})
    assert [model.cdf(1).subs(theta, R(k, 4)) for k in (-2, 2, 5, 9)] == [1, 1, R(3, 4), 0]


def test_a_derivation_names_what_lies_between_the_random_ends():
    assert "10*theta lies between" in str(sb.derive(sb.dempster_belief(sb.Poisson(10 * theta), [3])))


def test_for_against_and_unknown_of_a_count():
    assert sb.dempster_belief(sb.Poisson(lam), [3]).next.pqr(0) == (R(1, 16), R(7, 8), R(1, 16))
