"""Input with names, or from another object, is read by those names or refused: never silently by position."""

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import symbelief as sb

R = sp.Rational
theta, mu, v, p, q, x = sp.symbols("theta mu v p q x")
LABELS = ["a", "b", "c"]
TABLE = pd.DataFrame({"x": [3, 0, 2, 1], "y": [7, 0, 4, 2]})
first, second = (sb.IDM(["y", "n"], 1).update({label: 9}) for label in "yn")


def test_a_sample_of_another_model_is_read_again():
    sample = sb.Normal(mu, variance=1).read([1, 2, 3])
    assert sb.likelihood_belief(sb.Normal(0, variance=v), sample).mle == {v: R(14, 3)}
    assert sb.Categorical(LABELS[::-1]).read([sb.Categorical(LABELS).read(["a", "a", "b"])]).total == (0, 1, 2)
    assert sb.Bernoulli(q).read(sb.Bernoulli(p).read(sb.Summary(5, 2))).total == (2,)


@pytest.mark.parametrize(
    "ahead",
    [
        lambda: sb.dempster_belief(sb.Poisson(mu), [x]).next,
        lambda: sb.ImprecisePrior(sb.Poisson(mu), 1, (0, 1)).update([x]).next,
        lambda: sb.ConjugatePrior(sb.Poisson(mu), 1, 1).update([x]).next,
    ],
)
def test_a_datum_called_x_is_not_the_next_observation(ahead):
    ahead = ahead()
    assert ahead.upper(ahead.variable) == ahead.upper(x) != x
    with pytest.raises(sb.InvalidInput, match="rename"):
        ahead.upper(ahead.variable - x)


def test_the_levels_of_an_index_are_matched_to_variables_by_name():
    rain, wet = sb.Frame([1, 0], "rain"), sb.Frame([1, 0], "wet")
    table = pd.DataFrame({"wet": [1, 1, 0, 0], "rain": [1, 0, 1, 0], "p": [0.1, 0.2, 0.3, 0.4]})
    chances = table.groupby(["wet", "rain"]).p.sum()
    joint = sb.Mass.bayesian(rain * wet, chances)
    assert joint == sb.Mass(rain * wet, chances) and joint.marginal(rain).bel(1) == R(2, 5)
    assert (joint.lower(chances), joint.bel(chances[chances == 0.2].index)) == (R(3, 10), R(1, 5))


def test_names_win_over_positions():
    alpha = pd.Series({"c": 5, "b": 3, "a": 2})
    assert sb.ConjugatePrior.from_law(sb.Categorical(LABELS), alpha=alpha).predictive("a") == R(1, 5)
    by_set = pd.Series({frozenset("b"): 0.6, frozenset("a"): 0.1, frozenset("ab"): 0.3})
    for vector in (by_set, pd.Series([0, 0.1, 0.6, 0.3]).sort_values()):
        assert sb.Mass.from_vector(["a", "b"], vector)["b"] == R(3, 5)
    sets = pd.DataFrame({"B": [False, True], "A": [True, False]})
    assert sb.set_scores(["A", "B"], sets, ["A", "B"])["single_accuracy"] == 1
    plane = sb.MultivariateNormal([p, q], covariance=[[1, 0], [0, 1]])
    assert plane.read(pd.DataFrame({"q": [1, 1], "p": [5, 5]})).total == (10, 2)


@pytest.mark.parametrize(
    ("ask", "complaint"),
    [
        (lambda: sb.Bernoulli(p).read(sb.Poisson(mu).read([0, 0, 2])), "2"),
        (lambda: sb.Normal(0, variance=v).read(sb.Normal(mu, variance=1).read(sb.Summary(3, 6))), "another model"),
        (lambda: sb.Poisson(mu).read(TABLE[["x"]].value_counts()), "to_dict"),
        (lambda: sb.Normal(mu, variance=1).read(["12/05/2020"]), "text"),
        (lambda: sb.Exponential(mu).read([np.timedelta64(1, "h")]), "unit"),
        (lambda: sb.evidential_regression(TABLE.x.sort_values(), TABLE.y), "sort_index"),
        (lambda: sb.evidential_mixture(TABLE.y, pd.Series(list("aabb"))[::-1], ["a", "b"]), "sort_index"),
        (lambda: sb.evidential_regression(TABLE.x.to_dict(), TABLE.y), "list or an array"),
        (lambda: (first * second).bounds(first.chance("y") > second.chance("y")), "position"),
        (lambda: sb.decide(first * second, {1: first.chance("y"), 2: second.chance("y")}, "maximality"), "position"),
        (lambda: first.bounds((first * second).chance(0, "y")), "not an unknown"),
        (lambda: sb.decide(sb.Mass.vacuous([0, 1]), pd.DataFrame([[1, 10], [2, 0]]), "maximin"), "column"),
        (lambda: sb.set_scores([0, 1], [[0.9, 0.1], [0.2, 0.8]], [0, 1]), "true or false"),
        (lambda: sb.verify("5!=100"), "factorial"),
    ],
)
def test_what_could_mean_two_things_is_refused(ask, complaint):
    with pytest.raises(sb.InvalidInput, match=complaint):
        ask()


def test_unequal_is_read_where_no_factorial_can_be_meant():
    assert (sb.exact("x!=0"), sb.exact("x != 1")) == (sp.Ne(x, 0), sp.Ne(x, 1))


@pytest.mark.parametrize("criterion", ["maximin", "hurwicz", "maximality", "interval-dominance"])
def test_joined_models_still_take_sure_and_equal_acts(criterion):
    trial = first * second
    gain = trial.chance(0, "y") - trial.chance(1, "y")
    assert sb.decide(trial, {"new": gain, "same": gain, "nothing": 0, "fee": -1}, criterion) == {"new", "same"}


def test_a_marginal_keeps_the_order_that_was_asked_for():
    belief = sb.likelihood_belief(sb.Normal(mu, variance=v), [1, 3])
    turned = belief.marginal([v, mu])
    assert turned.parameters == (v, mu)
    assert turned.pl(sp.ProductSet(sp.FiniteSet(1), sp.FiniteSet(2))) == 1
    assert turned.contour.subs({mu: 1, v: 2}) == belief.contour.subs({mu: 1, v: 2}) == R(1, 2)


def test_bins_from_pandas_in_every_form():
    model, lives = sb.Exponential(mu), pd.Series([1, 3, 4, 7])
    bins = pd.cut(lives, [0, 2, 5, np.inf])
    expected = model.read([sp.Interval.Lopen(0, 2), *[sp.Interval.Lopen(2, 5)] * 2, sp.Interval.open(5, sp.oo)])
    for data in (bins, bins.array, pd.Index(bins), [sb.Uncertain(each) for each in bins]):
        assert model.read(data) == expected
    with pytest.raises(sb.InvalidInput, match="to_dict"):
        model.read(lives.groupby(bins, observed=False).size())
    assert model.read(pd.Index([1, 2])).total == model.read(pd.array([1, 2], dtype="Int64")).total == (3,)


def test_dummies_are_labels():
    assert sb.evidential_mixture([0, 2, 7, 9], pd.get_dummies(list("bbaa")), ["a", "b"])["mu_b"] == 1
