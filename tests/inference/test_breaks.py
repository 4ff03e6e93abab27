"""Poles, jumps and gaps, where a formula for continuous functions or for intervals would be wrong."""

import numpy as np
import pytest
import sympy as sp
from scipy import optimize, stats

import symbelief as sb
from tests.inference.common import R, close, draws, lam, mu, p, t, theta, w

standard = sb.likelihood_belief(sb.Normal(mu, variance=1), [0])


def test_a_gamble_with_a_pole_inside_the_focal_sets():
    assert standard.upper(1 / (mu - 1)) == draws(2, 1).upper(1 / (theta - R(1, 2))) == sp.oo
    half_widths = np.sqrt(-2 * np.log((np.arange(100_000) + 0.5) / 100_000))
    for way, bound in ((1, standard.upper), (-1, standard.lower)):
        extremes = np.where(half_widths > 1, way * np.pi / 2, np.arctan(1 / (-way * half_widths - 1)))
        assert close(bound(sp.atan(1 / (mu - 1))), extremes.mean(), 1e-4)


def test_the_next_observation_is_not_taken_to_fill_a_gap():
    two_values = sb.ConsonantBelief.vacuous({mu: {-10, 10}}).predict(standard.model)
    for following in (standard.condition(abs(mu) >= 10).next, two_values):
        with pytest.raises(sb.Undecided, match="gaps"):
            following.pl(sp.Interval(-1, 1))
    assert close(two_values.pl(two_values.variable <= -9), stats.norm.cdf(1))


def test_a_gamble_on_the_next_observation_that_does_not_move_one_way():
    spreading = sb.likelihood_belief(sb.Uniform(-p, p), [1, -0.5]).next
    with pytest.raises(sb.Undecided, match="monotone"):
        spreading.upper(spreading.variable)
    following = sb.dempster_belief(sb.Binomial(2, theta), [1]).next
    levels = following.pl({0, 2}), following.pl({2})  # the gamble is -2/3, -2 and 2 at 0, 1 and 2
    assert close(following.upper(1 / (following.variable - R(3, 2))), sp.N(-2 + 4 * levels[0] / 3 + 8 * levels[1] / 3))


@pytest.mark.parametrize("rate", [1 / p + 1, sp.sqrt(p) + 1, -sp.sqrt(p), p / (p + t)])
def test_an_argument_whose_inverse_breaks_down_gets_no_false_space(rate):
    with pytest.raises(sb.InvalidInput, match="cannot tell"):
        sb.Poisson(rate, known=[t])


def test_the_cut_of_many_observations_that_peak_on_the_boundary():
    weights = np.arange(1, 61) / 70
    belief = sb.likelihood_belief(sb.Poisson(lam), [sb.Uncertain({0: 1, 1: R(k, 70)}) for k in range(1, 61)])
    end = optimize.brentq(lambda z: np.log1p(weights * z).sum() - 60 * z - np.log(0.1), 0, 1)
    assert belief.cut(0.1).start == 0 and close(belief.cut(0.1).end, end) and belief.cut(1) == sp.FiniteSet(0)


def test_a_contour_with_a_floor_has_unbounded_cuts():
    data = [sb.Uncertain(sp.Interval(R(k, 10), R(k, 10) + 1), confidence=0.05) for k in range(1, 61)]
    belief = sb.likelihood_belief(sb.Exponential(lam), data)
    assert belief.cut(w).subs(w, R(1, 2)) == belief.cut(0.5) == belief.space[lam]
    assert close(belief.cut(w).subs(w, R(9, 10)).end, sp.N(belief.cut(0.9).end))


@pytest.mark.parametrize(
    ("model", "law", "values", "edge", "reach"),
    [
        (sb.Binomial(6, p), lambda z: stats.binom(6, z), (6, 0), R(1, 2), 1),
        (sb.Poisson(p), stats.poisson, (0, 6), 3, 10),
    ],
)
def test_a_second_peak_far_from_a_maximum_on_the_boundary(model, law, values, edge, reach):
    data = [(values[k % 2], R(401 + k, 600)) for k in range(60)]
    belief = sb.likelihood_belief(model, [sb.Uncertain({value}, confidence=c) for value, c in data])
    grid = np.linspace(0, reach, 5001)
    heights = np.prod([1 - float(c) + float(c) * law(grid).pmf(value) for value, c in data], axis=0)
    assert float(belief.pl(p >= edge)) == pytest.approx(heights[grid >= edge].max() / heights.max(), rel=1e-4, abs=0)
