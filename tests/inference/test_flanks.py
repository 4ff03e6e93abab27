"""Intervals with symbolic ends and data, against the same questions with numbers."""

from itertools import product

import pytest
import sympy as sp

import symbelief as sb
from symbelief.exact.powers import substitute
from symbelief.inference import one_peak
from tests.inference.common import R, close, lam, mu, theta

s, t, y = sp.symbols("s t y")
EVENTS = [
    theta <= t,
    theta < t,
    sp.Le(s, theta),
    (theta >= s) & (theta <= t),
    (theta > s) & (theta < t),
    (theta <= s) | (theta > t),
]


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.parametrize("family", [sb.Bernoulli, sb.Geometric])
def test_every_order_of_the_ends_and_the_peak(family, event, monkeypatch):
    belief = sb.likelihood_belief(family(theta), sb.Summary(2, y))
    formulas = belief.pl(event), belief.bel(event)
    monkeypatch.setattr(one_peak, "flank_height", lambda *_: None)
    ends = [R(k, 4) for k in (-1, 0, 1, 2, 4, 5)]
    for total in (0, 1, 2):
        numeric = belief.subs({y: total})
        for lo, hi in product(ends, ends):
            values = {s: lo, t: hi, y: sp.Integer(total)}
            question = event.xreplace(values)
            assert [substitute(f, values) for f in formulas] == [numeric.pl(question), numeric.bel(question)]


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (sb.Gamma(theta, lam), [1, 2, 4]),
        (sb.Uniform(theta, lam), [1, 2, 4]),
        (sb.MultivariateNormal([theta, mu], covariance=[[2, 1], [1, 3]]), [(1, 2), (0, 1)]),
        (sb.Multinomial(3, ["a", "b", "c"]), [(1, 1, 1), (2, 1, 0)]),
    ],
)
def test_a_profile_is_the_supremum_over_the_rest(model, data):
    belief = sb.likelihood_belief(model, data)
    for x, event in product(model.parameters[:2], (lambda x: x <= R(1, 5), lambda x: x >= 9)):
        assert close(belief.pl(event(x)), belief._highest(event(x), ()) / belief._total)
    for x in model.parameters[:2]:
        profile = belief.marginal(x)
        ends = [end for end in profile.cut(R(1, 3)).args[:2] if end != belief.mle[x]]
        assert ends and all(close(profile.pl(R(sp.N(end, 20))), R(1, 3)) for end in ends)
