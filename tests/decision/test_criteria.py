import pickle

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import symbelief as sb
from symbelief.decision.criteria import CRITERIA
from tests.finite.strategies import FRAME, numeric_masses
from tests.imprecise.oracles import assert_checks_out

R = sp.Rational
p, u, theta = sp.symbols("p u theta")
PAYOFFS = [(4, 0), (0, 4), (3, 2), (0.5, 3), (2.35, 2.35), (4.1, -0.3)]
ACTS = {name: {"heads": heads, "tails": tails} for name, (heads, tails) in enumerate(PAYOFFS, 1)}
COIN = ["heads", "tails"]
gambles = st.fixed_dictionaries(dict.fromkeys(FRAME, st.integers(0, 3)))


@pytest.mark.parametrize(
    "model",
    [
        sb.CredalSet.from_intervals(COIN, {"heads": (0.28, 0.7)}),
        sb.CredalSet.from_vertices(COIN, [(0.28, 0.72), (0.7, 0.3)]),
        sb.Mass(COIN, {"heads": 0.28, "tails": 0.3, ...: 0.42}),
        sb.IDM(COIN, s=42).update({"heads": 28, "tails": 30}).next,
    ],
)
def test_the_example_of_troffaes(model):
    assert {criterion: sb.decide(model, ACTS, criterion) for criterion in CRITERIA} == {
        "maximin": {5},
        "maximax": {2},
        "maximality": {1, 2, 3, 5},
        "interval-dominance": {1, 2, 3, 5, 6},
        "e-admissibility": {1, 2, 3},
        "hurwicz": {3},  # both are the expectation at P(heads) = 0.49
        "pignistic": {3},
    }


@given(numeric_masses(), st.lists(gambles, min_size=1, max_size=4))
def test_the_criteria_are_nested(m, payoffs):
    acts = dict(enumerate(payoffs))
    best = {criterion: sb.decide(m, acts, criterion) for criterion in CRITERIA}
    assert best["pignistic"] <= best["e-admissibility"] <= best["maximality"] <= best["interval-dominance"]
    assert best["maximin"] <= best["maximality"]
    assert best["maximax"] <= best["e-admissibility"]
    assert sb.decide(m, acts, "hurwicz", optimism=0) == best["maximin"]


@pytest.mark.parametrize("criterion", CRITERIA)
def test_conditions_agree_with_numbers_on_their_boundary_too(criterion):
    def best(p, u):
        acts = {"bet": {"heads": 2, "tails": 0}, "against": {"heads": 0, "tails": 2}, "keep": {...: u}}
        return sb.decide(sb.Mass.simple(COIN, "heads", p), acts, criterion)

    conditions = best(p, u)
    for values in ({p: R(i, 4), u: R(j, 2)} for i in (0, 1, 2, 4) for j in (0, 2, 3, 4, 5)):
        assert {act for act, when in conditions.items() if when.subs(values)} == best(*values.values())


def test_a_belief_on_a_parameter():
    belief = sb.likelihood_belief(sb.Bernoulli(theta), [1, 0])  # theta is expected to lie in [1/6, 5/6]
    acts = {"bet": theta, "sixth": "1/6", "tenth": 0.1}
    assert sb.decide(belief, acts, "maximin") == {"bet", "sixth"}
    assert sb.decide(belief, acts, "maximality") == {"bet", "sixth"}


@pytest.mark.parametrize("build", [sb.likelihood_belief, sb.dempster_belief])
def test_the_pignistic_mean_of_a_parameter(build):
    # After one success both have the focal set [U, 1], for a uniform U.
    belief, mean = build(sb.Bernoulli(theta), [1]), R(3, 4)
    assert sb.decide(belief, {"bet": theta, "keep": u}, "pignistic") == {"bet": u <= mean, "keep": u >= mean}


def test_an_event_about_the_next_count():
    following = sb.likelihood_belief(sb.Poisson(theta), [1, 2]).next
    assert sb.decide(following, {"few": {0, 1}, "little": 0.01, "half": 0.5}) == {"few", "half"}


def test_a_set_of_priors():
    priors = sb.ImprecisePrior(sb.Bernoulli(theta), strength=2, mean_statistic=sp.Interval(0.25, 0.75))
    assert sb.decide(priors, {"bet": theta, "half": theta / 2, "keep": 0.5}, "maximality") == {"bet", "keep"}
    assert sb.decide(priors, {"a": theta, "b": 0, "c": 1}, "e-admissibility") == {"c"}
    assert sb.decide(priors, {"high": theta >= 0.1, "low": sp.Interval(0, 0.01), "none": 0}) == {"high"}
    chosen = sb.decide(priors, {"a": theta, "b": 1 - theta, "c": u}, "e-admissibility")
    assert chosen == {"a": u <= R(3, 4), "b": u <= R(3, 4), "c": u >= R(1, 2)}


def test_e_admissibility_under_priors_on_three_outcomes_is_that_of_the_credal_set():
    acts = {"a": [1, 0, 0], "b": [0, 1, 0], "c": [0, 0, 1], "less": 0.3, "tie": R(1, 3)}
    priors = sb.ImprecisePrior(sb.Categorical(list("abc")), 2, sb.Simplex()).update(list("abc")).next
    idm = sb.IDM(list("abc"), 2).update(list("abc")).next
    assert sb.decide(priors, acts, "e-admissibility") == sb.decide(idm, acts, "e-admissibility") == set(acts) - {"less"}
    del acts["tie"]
    assert "less" in sb.decide(priors, acts, "maximality") - sb.decide(priors, acts, "e-admissibility")


def test_the_pignistic_value_of_an_act_that_is_not_linear():
    # The mean of theta**2 over [U, 1] is (1 + U + U**2)/3, whose expectation is 11/18.
    belief = sb.likelihood_belief(sb.Bernoulli(theta), [1])
    assert sb.decide(belief, {"bet": theta**2, "keep": 0.611}, "pignistic") == {"bet"}
    assert sb.decide(belief, {"bet": theta**2, "keep": 0.612}, "pignistic") == {"keep"}


def test_the_next_observation_is_a_finite_model():
    priors = sb.ImprecisePrior(sb.Bernoulli(theta), strength=2, mean_statistic=sp.Interval(0.25, 0.75))
    acts = {"one": priors.next.variable, "zero": {0: 1, 1: 0}, "keep": 0.4}
    assert sb.decide(priors.next, acts, "maximality") == set(acts)
    for criterion in ("e-admissibility", "pignistic"):
        assert sb.decide(priors.next, acts, criterion) == {"one", "zero"}


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_precise_distribution_maximises_expectation(criterion):
    uniform = sb.Distribution(1, {theta: sp.Interval(0, 1)})
    assert sb.decide(uniform, {"a": theta, "b": 1 - theta, "c": 0.5, "d": theta**2}, criterion) == {"a", "b", "c"}


def test_numbers_and_rows_are_utilities_even_if_they_look_like_labels():
    m = sb.Mass.bayesian([0, 1], {0: 0.75, 1: 0.25})
    assert sb.decide(m, {"nothing": 0, "zero": [1, 0], "one": (0, 1), "half": "1/2"}) == {"zero"}
    idm = sb.IDM(COIN, s=1).update({"heads": 3})
    assert sb.decide(idm, {"bet": idm.chance("heads"), "keep": 0.5}) == {"bet"}


@given(numeric_masses(), st.lists(gambles, min_size=3, max_size=4))
def test_a_mass_function_and_its_credal_set_admit_the_same_acts(m, payoffs):
    acts = dict(enumerate(payoffs))
    assert sb.decide(m, acts, "e-admissibility") == sb.decide(sb.CredalSet.from_mass(m), acts, "e-admissibility")


def test_a_condition_on_one_symbol_is_solved():
    acts = {"risk": [u, 0], "keep": 1, "hedge": [0, 2]}
    m = sb.Mass.vacuous(COIN)
    assert sb.decide(m, acts, "maximax") == {"risk": u >= 2, "hedge": u <= 2}
    assert sb.decide(m, acts, "e-admissibility") == {"risk": u >= 1, "keep": u <= 2, "hedge": True}


def test_irrational_ties_and_near_ties():
    root = sp.sqrt(2)
    acts = {"a": {...: root - 1}, "b": {...: 1 / (root + 1)}, "c": {...: root - 1 - R(1, 10**200)}}
    assert sb.decide(sb.Mass.vacuous(COIN), acts, "maximin") == {"a", "b"}


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((ACTS, "best"), {}, "choose from maximin"),
        (({}, "maximin"), {}, "at least one"),
        ((ACTS, "hurwicz"), {"optimism": 2}, "optimism"),
        ((ACTS, "maximin"), {"optimism": 1}, "hurwicz"),
        (({"a": {"heads": 1}}, "maximin"), {}, "no value for 'tails'"),
    ],
)
def test_bad_input_is_named(arguments, options, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        sb.decide(sb.Mass.vacuous(COIN), *arguments, **options)


@pytest.mark.parametrize("criterion", ["maximin", "maximality"])
def test_acts_on_the_next_label_take_every_form(criterion):
    dice, data = sb.Categorical(list("abc")), list("aaaaaaaaab")
    acts = {"row": [1, 0, 0], "event": {"b", "c"}, "table": {"b": 1, ...: 0}, "sure": 0.3}
    for model in (sb.ConjugatePrior(dice, 3, [R(1, 3)] * 3).update(data), sb.likelihood_belief(dice, data)):
        assert sb.decide(model.next, acts, criterion) == {"row"}


@pytest.mark.parametrize("criterion", ["maximin", "maximax", "hurwicz", "interval-dominance", "maximality"])
@pytest.mark.parametrize("share", [sp.Rational(3, 10), sp.Symbol("share")])
def test_a_decision_has_a_derivation(criterion, share):
    acts = {"coat": {"wet": 3, "dry": 1}, "shirt": {"wet": -2, "dry": 4}, "bed": {...: -3}}
    best = sb.decide(sb.Mass.simple(["wet", "dry"], "wet", share), acts, criterion)
    copy = pickle.loads(pickle.dumps(best))
    assert copy == best and repr(best).startswith("{")
    assert "bed is ruled out" in str(sb.derive(copy))
    assert_checks_out(best)


def test_e_admissibility_does_not_mix_separate_priors():
    priors, hedge = sb.ImprecisePrior(sb.Bernoulli(theta), 2, {0.2, 0.8}), R(3, 5)
    bets = {"heads": {0: 0, 1: 1}, "tails": {0: 1, 1: 0}, "hedge": hedge}
    assert sb.decide(priors.next, bets, "maximality") == set(bets)
    assert sb.decide(priors.next, bets, "e-admissibility") == {"heads", "tails"}
    bets = {"heads": theta, "tails": 1 - theta, "hedge": hedge}
    assert sb.decide(priors, bets, "e-admissibility") == {"heads", "tails"}


def test_e_admissibility_for_a_normal_prior_set():
    mu, v = sp.symbols("mu v")
    box = sb.MomentBox(mean=(-1, 1), variance=(1, 4))
    priors = sb.ImprecisePrior(sb.Normal(mu, variance=v), 2, box).update([1, 2, 0.5, -1, 3])
    # The posterior mean runs from 1/2 to 15/14. Midway between two estimates, each loses 1/16 more than the middle one.
    acts = {"low": -((mu - R(1, 2)) ** 2), "high": -((mu - 1) ** 2)}
    acts["middle"] = -((mu - R(3, 4)) ** 2) - R(1, 16)
    dear = acts | {"middle": acts["middle"] - R(1, 100)}
    assert sb.decide(priors, acts, "e-admissibility") == sb.decide(priors, dear, "maximality") == set(acts)
    chosen = sb.decide(priors, dear, "e-admissibility")
    assert chosen == {"low", "high"}
    assert_checks_out(chosen)


@pytest.mark.parametrize(
    "means", [sb.MomentBox(mean=(-1, 1), variance=(1, 4)), sb.Polytope([(-1, 2), (1, 2), (1, 5)]), {(-1, 2), (1, 2)}]
)
def test_events_under_a_normal_prior_set(means):
    mu, v = sp.symbols("mu v")
    priors = sb.ImprecisePrior(sb.Normal(mu, variance=v), 2, means).update([1, 2, 0.5, -1, 3])
    # One of two opposite events has at least 1/2, and each has less under some prior.
    acts = {"low": mu < 0.8, "high": mu > 0.8, "hedge": 0.45, "narrow": (mu > 0.7) & (mu < 0.9)}
    with sb.budget(120):
        assert sb.decide(priors, acts, "maximality") == {"low", "high", "hedge"}
        assert sb.decide(priors, acts, "e-admissibility") == {"low", "high"}


def test_acts_that_tie_only_where_the_posteriors_collapse():
    priors = sb.ImprecisePrior(sb.Bernoulli(theta), 2, sp.Interval(0, 1)).update([1])
    # The posterior mean runs from 1/3 to 1. Both of the first acts tend to 1, and the event gets there first.
    acts = {"event": theta > 0.5, "chance": theta, "opposite": 1 - theta, "hedge": 0.49}
    assert sb.decide(priors, acts, "maximality") == set(acts)
    assert sb.decide(priors, acts, "e-admissibility") == set(acts) - {"hedge"}
