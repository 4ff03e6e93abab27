import numpy as np
import pytest
import sympy as sp

import symbelief as sb
from tests.inference.common import POSITIVE, R, close, cuts_on_grid, draws, mu, theta, tosses


def test_it_averages_over_the_cuts():
    belief, grid = tosses(5, 2), np.linspace(0, 1, 2001)
    cuts, betting = cuts_on_grid(belief, grid), belief.pignistic()
    assert close(betting.expect(theta**2), np.mean(cuts @ grid**2 / cuts.sum(axis=1)), 1e-3)
    assert close(betting.prob(theta <= 0.5), np.mean(cuts[:, :1001].sum(axis=1) / cuts.sum(axis=1)), 1e-3)


def test_a_normal_mean():
    assert close(sb.likelihood_belief(sb.Normal(mu, variance=1), [3]).pignistic().expect(mu**2), 9 + R(2, 3))


def test_refusals():
    with pytest.raises(sb.InvalidInput, match="unbounded"):
        sb.ConsonantBelief.vacuous({mu: POSITIVE}).pignistic().expect(sp.exp(-mu))
    with pytest.raises(sb.Undecided, match="consonant"):
        draws(3, 1).pignistic()


def test_kinks_that_coincide_leave_no_empty_stretch():
    x, grid = sp.Symbol("x"), np.linspace(-60, 60, 240_001)
    cauchy = sb.Model(1 / (sp.pi * (1 + (x - theta) ** 2)), x, sp.Reals, {theta: sp.Reals})
    heights = 1 / ((1 + (grid - 4) ** 2) * (1 + (grid + 4) ** 2))
    order = np.argsort(-heights)
    levels, shares = heights[order] / heights.max(), np.cumsum(abs(grid[order]) < 1) / np.arange(1, len(grid) + 1)
    chance = sb.likelihood_belief(cauchy, [-4, 4]).pignistic().prob(abs(theta) < 1)
    assert float(chance.n(5)) == pytest.approx(-np.diff(levels) @ shares[:-1], abs=1e-4)
