"""`given` states facts about constants. One about an unknown would be ignored, so it is refused."""

import pytest
import sympy as sp

import symbelief as sb

theta, x, c = sp.symbols("theta x c")
IDM = sb.IDM(["a", "b"], s=2)
CHANCE, DRAWS, JOINT = IDM.chance("a"), IDM.next.draws(3), IDM * IDM
COUNTS = sb.ImprecisePrior(sb.Poisson(theta), 2, sp.Interval(1, 3))
LABELS = sb.ImprecisePrior(sb.Categorical(["a", "b"]), 2, sb.Simplex())
PRECISE = sb.ConjugatePrior(sb.Poisson(theta), 2, 1)
BELIEF = sb.likelihood_belief(sb.Poisson(theta), [1, 2])
ENVELOPES = [
    (IDM, CHANCE < 0.25, CHANCE),
    (IDM, CHANCE, sp.Symbol("theta_b", positive=True)),
    (IDM.next, "a", CHANCE),
    (DRAWS, DRAWS.count("a"), DRAWS.count("b")),
    (DRAWS, DRAWS.count("a"), CHANCE),
    (JOINT, JOINT.chance(0, "a"), JOINT.chance(1, "b")),
    (JOINT, JOINT.chance(0, "a"), CHANCE),
    (COUNTS, theta, theta),
    (COUNTS, theta, x),
    (COUNTS.next, x, x),
    (COUNTS.next, x, theta),
    (LABELS.next, "a", LABELS.model.chance("a")),
]
OTHERS = [(m, theta, u) for m in (PRECISE, BELIEF) for u in (theta, x)]
OTHERS += [(m.next, x, u) for m in (PRECISE, BELIEF) for u in (theta, x)]


def refused():
    return pytest.raises(sb.InvalidInput, match="cannot condition")


@pytest.mark.parametrize(("model", "f", "unknown"), ENVELOPES)
def test_no_question_conditions(model, f, unknown):
    for ask in (model.lower, model.upper_bound, model.bounds, model.lower_variance, model.upper_variance):
        with refused():
            ask(f, given=[unknown > 0.5])
    assert model.bounds(f, given=[c > 0.5]) == model.bounds(f)


@pytest.mark.parametrize(("model", "f", "unknown"), ENVELOPES + OTHERS)
def test_no_decision_conditions(model, f, unknown):
    with refused():
        sb.decide(model, {"act": f, "wait": 0}, "maximin", given=[unknown > 0.5])


@pytest.mark.parametrize(
    "call",
    [
        lambda: sb.IDM(["a", "b"], given=[CHANCE > 0.5]),
        lambda: sb.IDM(["a", "b"], given=[DRAWS.count("a") > 1]).next.draws(3),
        lambda: sb.IDM(["a", "b"], given=[JOINT.chance(0, "a") > 0.5]) * IDM,
        lambda: IDM.upper(CHANCE, given="theta_b > 1/2"),
        lambda: sb.ImprecisePrior(COUNTS.model, 2, sp.Interval(1, 3), given=[x > 2]).next.upper(x),
        lambda: COUNTS.predictive_bounds(1, given=[x > 0]),
        lambda: COUNTS.predictive_bounds(1, given=[theta > 1]),
        lambda: COUNTS.cdf_bounds(1, given=[theta > 1]),
        lambda: COUNTS.next.cdf_bounds(1, given=[x > 0]),
    ],
)
def test_no_other_route_conditions(call):
    with refused():
        call()


def test_a_fact_that_every_observation_meets_is_harmless():
    assert COUNTS.next.upper(x, given=[x >= 0]) == COUNTS.upper(theta, given=[x >= 0]) == 3


def test_a_constant_may_be_named_like_the_observation():
    assert COUNTS.upper(x * theta, given=[x > 0]) == 3 * x
    assert sb.decide(COUNTS, {"act": x * theta, "wait": 0}, "maximin", given=[x > 0]) == {"act"}
