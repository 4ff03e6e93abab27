"""Events that join several comparisons, against quadrature over a grid of priors."""

from itertools import product

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats
from sympy import Rational as R

import symbelief as sb
from tests.imprecise.oracles import close, floats

LABELS = ["red", "blue", "green", "white"]
red, blue, green, white = map(sb.IDM(LABELS).chance, LABELS)
k = sp.Symbol("k")


def model(counts, s=2):
    return sb.IDM(LABELS[: len(counts)], s).update(dict(zip(LABELS, counts, strict=False)))


def over_priors(chance, counts, s, steps=4):
    means = [np.array(t) / steps for t in product(range(steps + 1), repeat=len(counts)) if sum(t) == steps]
    values = [chance(*(counts + s * t)) for t in means]
    return [min(values), max(values)]


def quad(f, lo=0, hi=1):
    return integrate.quad(f, lo, hi, epsabs=1e-11)[0]


@pytest.mark.parametrize(("counts", "s"), [((1, 3, 2), 2), ((4, 3, 3), 1.5), ((5, 3, 4, 2), 1), ((5, 3, 4, 2), 0.5)])
def test_the_most_probable_category(counts, s):
    def chance(own, *rivals):
        return quad(lambda x: stats.gamma.pdf(x, own) * stats.gamma.cdf(x, rivals).prod(), hi=60)

    event = sp.And(*(red > rival for rival in (blue, green, white)[: len(counts) - 1]))
    lower, upper = floats(model(counts, s).bounds(event))
    assert [lower, upper] == close(over_priors(chance, counts, s, steps=2))
    assert floats(model(counts, s).bounds(~event)) == close([1 - upper, 1 - lower])


def test_the_least_probable_category_is_likeliest_inside_the_simplex():
    def chance(own, *rivals):
        return quad(lambda x: stats.gamma.pdf(x, own) * stats.gamma.sf(x, rivals).prod(), hi=60)

    event = (red < blue) & (red < green)
    assert floats(model((1, 3, 2)).bounds(event)) == close(over_priors(chance, (1, 3, 2), 2))
    assert model((1, 3, 2)).upper_bound(event).mean_statistic == {"blue": R(1, 4), "green": R(3, 4)}


@pytest.mark.parametrize("s", [2, 0.5])
def test_a_box(s):
    def chance(a, b, c):
        return quad(lambda p: stats.beta.pdf(p, a, b + c) * stats.beta.cdf(0.5 / (1 - p), b, c), lo=0.3)

    found = model((1, 3, 2), s).bounds((red > 0.3) & (blue < 0.5))
    assert floats(found) == close(over_priors(chance, (1, 3, 2), s, steps=2))


def test_whole_counts_give_the_fractions_of_the_multiple_integral():
    posterior = sb.ConjugatePrior(sb.Categorical(LABELS[:3]), 8, {"red": R(3, 8), "blue": R(3, 8), "green": R(1, 4)})
    first, second, third = map(posterior.model.chance, LABELS[:3])
    expected = posterior.prob((first > second) & (first > third))
    assert model((1, 3, 2, 7)).upper((red > blue) & (red > green)) == expected


def test_a_comparison_with_a_maximum_and_the_variance_of_an_event():
    marbles, best, least = model((1, 3, 2)), (red > blue) & (red > green), (red < blue) & (red < green)
    assert marbles.bounds(red > sp.Max(blue, green)) == marbles.bounds(best)
    assert marbles.bounds(red <= sp.Max(blue, green)) == marbles.bounds(~best)
    assert marbles.lower(sp.Min(blue, green) > red) == marbles.lower(least)
    assert marbles.upper_variance(best) == marbles.upper(best) * marbles.lower(~best)


def test_empty_and_symbolic_counts():
    event = (red > blue) & (red > green)
    assert model((0, 0, 0)).bounds(event) == (0, 1)
    assert model((0, 0, 2)).bounds(event) == model((0, 0, 2)).bounds(red > green)
    general = model((2, k, 1)).bounds(event)
    for value in (0, 3):
        assert floats(bound.subs(k, value) for bound in general) == close(floats(model((2, value, 1)).bounds(event)))


def test_inequalities_that_always_or_never_hold():
    marbles = model((1, 3, 2))
    assert marbles.bounds((red > blue) & (red < 2)) == marbles.bounds(red > blue)
    assert marbles.bounds((red > 1) & (blue > green)) == (0, 0)
    assert marbles.bounds((red >= 0) | (blue > green)) == (1, 1)


@pytest.mark.parametrize("s", [1, 0.5])
def test_the_best_of_three_treatments_and_an_odds_ratio(s):
    arms = [(9, 1), (6, 4), (5, 5)]
    first, second, third = (sb.IDM(["cured", "not"], s).update({"cured": a, "not": b}) for a, b in arms)
    trial = first * second * third
    x, y, z = (trial.chance(i, "cured") for i in range(3))
    corners = product(*([stats.beta(a + s * t, b + s * (1 - t)) for t in (0, 1)] for a, b in arms))
    best, odds = np.transpose(
        [
            (
                quad(lambda p, laws=laws: laws[0].pdf(p) * laws[1].cdf(p) * laws[2].cdf(p)),
                quad(lambda p, laws=laws: laws[0].pdf(p) * laws[1].cdf(p / (2 - p))),
            )
            for laws in corners
        ]
    )
    assert floats(trial.bounds((x > y) & (x > z))) == close([min(best), max(best)])
    assert floats(trial.bounds(x / (1 - x) > 2 * y / (1 - y))) == close([min(odds), max(odds)])
    assert trial.bounds(x > 0.8) == first.bounds(first.chance("cured") > 0.8)
    with pytest.raises(sb.Undecided, match="monotone"):
        trial.lower((x > y) & (y > z))


@pytest.mark.parametrize(("counts", "s"), [((2, 3, 1), 2), ((4, 1, 3), 1.5)])
def test_a_curved_inequality(counts, s):
    def given_red(reach):
        def chance(own, rival, rest):
            below = lambda x: stats.beta.cdf(reach(x) / (1 - x), rival, rest)  # noqa: E731
            return quad(lambda x: stats.beta.pdf(x, own, rival + rest) * below(x))

        return over_priors(chance, counts, s, steps=2)

    assert floats(model(counts, s).bounds(red**2 > blue)) == close(given_red(lambda x: x**2))
    assert floats([model(counts, s).upper(red * blue < 0.1)]) == close(given_red(lambda x: 0.1 / x)[1:])


def test_a_curved_inequality_with_an_empty_category():
    assert model((0, 3, 1)).lower(red * blue > 0.1) == 0
    assert model((2, 0, 1)).upper(red**2 > blue) == 1
