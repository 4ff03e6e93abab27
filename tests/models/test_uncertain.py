import pickle

import pytest
import sympy as sp
from pytest import approx
from scipy.integrate import quad

import symbelief as sb
from symbelief import Uncertain
from tests.models.catalogue import ROWS, R, a, b, c

r, x = sp.symbols("r x")
coin, lifetime = sb.Bernoulli(a), sb.Exponential(a)

OBSERVATIONS = {
    "censored": Uncertain(sp.Interval(1, sp.oo)),
    "interval with confidence": Uncertain(sp.Interval.Lopen(1, 3), confidence=0.9),
    "union": Uncertain(sp.Interval(-1, 0.5) | sp.Interval(2, 2.5)),
    "triangular": Uncertain.triangular(-1, 1, 2.5),
    "trapezoidal": Uncertain.trapezoidal(1, 1, 2, 4),
    "gaussian": Uncertain.gaussian(1.5, variance=2),
}


@pytest.mark.parametrize("kind", OBSERVATIONS)
@pytest.mark.parametrize("name", ["Binomial", "Poisson", "Exponential", "Gamma rate", "Normal both", "Uniform upper"])
def test_factor_and_expected_statistic_against_quadrature(name, kind):
    row, observation = ROWS[name], OBSERVATIONS[kind]
    law = row.reference(*map(float, row.at.values()))
    contour = sp.lambdify(x, observation.plausibility(x), "math")

    def weighed(f):
        if row.model.discrete:
            return sum(f(k) * contour(k) * law.pmf(k) for k in range(40))
        return quad(lambda t: f(t) * contour(t) * law.pdf(t), -20, 30, points=[-1, 0, 0.5, 1, 2, 2.5, 3, 4])[0]

    mass = weighed(lambda t: 1)
    assert float(row.model.factor(observation).subs(row.at)) == approx(mass)
    if hasattr(row.model, "statistic"):
        assert float(row.model.expected_statistic(observation)[0].subs(row.at)) == approx(weighed(lambda t: t) / mass)


def test_equal_observations_become_powers():
    data = [Uncertain({1: 1, 0: r})] * 10 + [Uncertain({0: 1, 1: r}) for _ in range(10)]
    assert coin.likelihood(data) == (a + r * (1 - a)) ** 10 * (r * a + 1 - a) ** 10
    assert set(coin.read(data).conditions) == {r >= 0, r <= 1}


def test_one_piece_of_evidence_in_four_forms():
    forms = [Uncertain({1: 1, 0: 0.2}), Uncertain(1, confidence=0.8), sb.Mass.simple([0, 1], 1, 0.8)]
    for form in [*forms, Uncertain({True: "100%", False: "1/5"})]:
        assert sp.expand(coin.likelihood([form])) == (1 + 4 * a) / 5


def test_labels():
    urn = ROWS["Categorical"].model
    assert urn.likelihood([{"r", "g"}, Uncertain({"b": 1, "r": 0.5})]) == (a + b) * (c + a / 2)
    assert urn.expected_statistic(Uncertain(["r", "g"])) == (a / (a + b), b / (a + b), 0)


def test_symbols_substitute():
    observation = Uncertain(sp.Interval(b, c), confidence=r)
    values = {b: 1, c: 2, r: R(1, 2)}
    special = observation.subs(values)
    assert special == Uncertain(sp.Interval(1, 2), confidence=0.5) == pickle.loads(pickle.dumps(special))
    assert lifetime.factor(observation).subs(values) == lifetime.factor(special)
    assert lifetime.factor(observation).subs({b: -1, c: 2, r: 1}) == 1 - sp.exp(-2 * a)


def test_a_fuzzy_number_of_no_width_is_precise():
    assert lifetime.read([Uncertain.triangular(2, 2, 2), Uncertain.gaussian(2, variance=0)]) == lifetime.read([2, 2])


@pytest.mark.parametrize(
    "build, message",
    [
        (lambda: Uncertain({1: 1.5}), "between 0 and 1"),
        (lambda: Uncertain({1: 0, 0: 0}), "rules out every value"),
        (lambda: Uncertain(sp.Interval(3, 2)), "rules out every value"),
        (lambda: Uncertain(sp.Interval(3, 2), confidence=0.9), "rules out every value"),
        (lambda: Uncertain(1, confidence=2), "between 0 and 1"),
        (lambda: Uncertain((2, 3)), "two values or an interval"),
        (lambda: Uncertain.triangular(1, 3, 2), "must not decrease"),
        (lambda: Uncertain.gaussian(0, variance=-1), "must not be negative"),
        (lambda: Uncertain({1: r}).subs({r: 2}), "breaks"),
        (lambda: lifetime.read([1, Uncertain(2, confidence=0.9)]), "position 1.*give an interval"),
        (lambda: lifetime.read([sb.Mass.simple([1, 2], 1, 0.9)]), "give an interval"),
        (lambda: lifetime.read([sp.Interval(-2, -1)]), "no plausible value"),
        (lambda: coin.read([Uncertain({2: 1, 0: 0.5})]), "outside the support"),
        (lambda: ROWS["Categorical"].model.read([{"r", "pink"}]), "not one of the labels"),
        (lambda: ROWS["Categorical"].model.read([sp.Interval(0, 1)]), "labels"),
    ],
)
def test_bad_observations(build, message):
    with pytest.raises(sb.InvalidInput, match=message):
        build()
