import pickle
from functools import cache

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import symbelief as sb
from tests.inference.common import (
    R,
    a,
    c,
    cauchy,
    close,
    coin,
    counts,
    cuts_on_grid,
    draws,
    mu,
    n,
    statuses,
    theta,
    tosses,
    v,
    y,
)

beliefs = st.one_of(
    counts.map(lambda count: tosses(*count)),
    counts.map(lambda count: draws(*count)),
    counts.map(lambda count: tosses(*count).widen(0.1)),
    st.integers(1, 4).map(lambda k: sb.ConsonantBelief.logical(sp.Interval(R(k, 10), R(k + 4, 10)), coin.space)),
)
step = sb.ConsonantBelief(sp.Piecewise((1, theta >= R(1, 2)), (R(1, 5), True)), coin.space)


@given(beliefs, beliefs, beliefs)
def test_the_laws_of_combination(first, second, third):
    assert first & second == second & first
    assert (first & second) & third == first & (second & third)
    assert first & sb.ConsonantBelief.vacuous(coin.space) == first
    assert ((first & second) & third).pl(theta < 0.45) == (first & (third & second)).pl(theta < 0.45)


@pytest.mark.parametrize(
    ("first", "second", "lo", "hi"),
    [
        (tosses(5, 1), tosses(4, 3), 0, 1),
        (tosses(3, 0), tosses(2, 2).widen(0.2), 0, 1),
        (step, tosses(3, 1), 0, 1),
        (tosses(5, 1).condition((theta < 0.1) | (theta > 0.3)), tosses(4, 3), 0, 1),
        (sb.likelihood_belief(sb.Uniform(0, theta), [0.4]), sb.likelihood_belief(sb.Poisson(theta), [0]), 1e-9, 10),
        (sb.likelihood_belief(cauchy(), [-3, 3]), sb.likelihood_belief(cauchy(), [1]), -30, 30),
    ],
)
def test_the_rule_intersects_independent_cuts(first, second, lo, hi):
    grid, (z,), both = np.linspace(lo, hi, 3001), first.parameters, first & second
    ones, others = (cuts_on_grid(belief, grid).astype(np.float32) for belief in (first, second))

    def meets(where):
        return (ones[:, where] @ others[:, where].T > 0).mean()

    agreement, outside = meets(grid == grid), (grid < 0.2) | (grid > 0.7)
    assert close(sb.conflict(first, second), 1 - agreement, 0.01)
    assert close(both.pl(z > 0.6), meets(grid > 0.6) / agreement, 0.01)
    assert close(both.bel(sp.Interval(0.2, 0.7)), 1 - meets(outside) / agreement, 0.01)


def test_the_rule_is_not_pooling():
    first, second = tosses(1, 1), tosses(1, 0)
    assert sb.conflict(first, second) == R(1, 2) and (first & second).contour == 2 * theta * (1 - theta)
    assert sb.pool(first, second) == tosses(2, 1) != first & second
    assert (first & second).pqr(theta < 0.3) == draws(2, 1).pqr(theta < 0.3)
    assert ((first & second).lower(theta), (first & second).upper(theta)) == (R(1, 3), R(2, 3))
    assert statuses(first & second) == ["proved"] and pickle.loads(pickle.dumps(first & second)) == first & second


def test_symbolic_conflict():
    conflict = sb.conflict(tosses(n, y), tosses(2, 1))
    for total in range(4):
        assert conflict.subs({n: 3, y: total}) == sb.conflict(tosses(3, total), tosses(2, 1))
    assert (tosses(n, y) & tosses(2, 1)).subs({n: 3, y: 0}) == tosses(3, 0) & tosses(2, 1)


def test_a_logical_belief_keeps_consonance():
    known = sb.ConsonantBelief.logical(theta >= 0.5, coin.space)
    belief = tosses(4, 1) & known
    assert isinstance(belief, sb.ConsonantBelief) and belief == tosses(4, 1).condition(theta >= 0.5)
    assert belief.mle == {theta: R(1, 2)} and sb.conflict(tosses(4, 1), known) == tosses(4, 1).bel(theta < 0.5)
    assert known & (theta <= 0.75) == sb.ConsonantBelief.logical(sp.Interval(0.5, 0.75), coin.space)
    assert (known & sb.Distribution(1, coin.space)).expect(theta) == R(3, 4)


def test_on_a_finite_space_it_is_the_finite_rule():
    space, parts = {theta: {0.1, 0.5, 0.8}}, {k: {R(k, 10)} for k in (1, 5, 8)}
    sources = [sb.ConsonantBelief.from_likelihood(f, space) for f in (theta * (1 - theta), theta, 1 - theta**2)]
    assert sb.combine(*sources).coarsen(parts) == sb.combine(*(source.coarsen(parts) for source in sources))


def test_several_parameters_still_reach_a_prior():
    model = sb.Normal(mu, variance=v)
    both, prior = (
        sb.likelihood_belief(model, [1, 2]) & sb.likelihood_belief(model, [3, 6]),
        sb.ConjugatePrior(model, 1, (0, 1)),
    )
    assert both & prior == prior.update([1, 2, 3, 6])
    with pytest.raises(sb.Undecided, match="several parameters"):
        both.pl(mu < v)


def test_total_conflict_and_different_parameters():
    low, high = (sb.ConsonantBelief.logical(event, coin.space) for event in (theta < 0.5, theta >= 0.5))
    for first, second in [(low, high), (tosses(2, 1) & low, draws(2, 1) & high), (tosses(1, 1), sp.FiniteSet(0))]:
        with pytest.raises(sb.TotalConflict):
            first & second
    assert sb.conflict(low, high) == 1
    with pytest.raises(sb.Undecided, match="pool"):
        tosses(2, 1) & sb.likelihood_belief(sb.Normal(theta, variance=v), [1, 2])
    with pytest.raises(sb.InvalidInput, match="consonant"):
        sb.pool(low, draws(2, 1))


def test_the_conflict_in_two_parameters():
    first, second = (sb.likelihood_belief(sb.Normal(mu, variance=v), data) for data in ([1, 2, 4], [2, 5, 6, 7]))
    grid = np.meshgrid(np.linspace(2, 6, 400), np.linspace(1, 6, 400))
    one, other = (sp.lambdify((mu, v), belief.contour)(*grid) for belief in (first, second))
    agreement = np.mean([other[one >= level].max() for level in (np.arange(400) + 0.5) / 400])
    assert close(sb.conflict(first, second), 1 - agreement, 3e-3)
    assert close((first & second).contour.subs({mu: 2, v: 1}), one[0, 0] * other[0, 0] / agreement, 1e-6)


@cache
def symbolic_conflict(model):
    return sb.conflict(*(sb.likelihood_belief(model, sb.Summary(*data)) for data in ((n, y), (c, a))))


@given(
    st.sampled_from([coin, sb.Geometric(theta), sb.Poisson(theta), sb.Exponential(theta), sb.Normal(0, variance=v)]),
    counts,
    counts,
)
def test_one_formula_gives_the_conflict_of_two_samples(model, first, second):
    pair = [(size, total + (not model.discrete)) for size, total in (first, second)]
    formula = symbolic_conflict(model)
    expected = sb.conflict(*(sb.likelihood_belief(model, sb.Summary(*data)) for data in pair))
    assert len(formula.args) == 2
    assert close(formula.subs(dict(zip((n, y, c, a), (*pair[0], *pair[1]), strict=True))), expected)
