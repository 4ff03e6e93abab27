import pickle

import mpmath
import pytest
import sympy as sp
from pytest import approx
from scipy import stats

import symbelief as sb
from symbelief import Distribution

t, u, w, a, b = sp.symbols("t u w a b")
UNIT, POSITIVE = {t: sp.Interval(0, 1)}, {t: sp.Interval(0, sp.oo)}
SIMPLEX = dict.fromkeys((t, u, w), sp.Interval(0, 1)), sp.Eq(t + u + w, 1)
R = sp.Rational


def test_events_and_gambles():
    ramp = Distribution(5 * t, UNIT)
    assert ramp.density == 2 * t
    assert ramp.prob(t <= 0.5) == ramp.prob(sp.Interval(-1, 0.5)) == ramp.prob("t < 1/2") == R(1, 4)
    assert ramp.prob((t < 0.25) | (t > 0.75)) == ramp.prob(t * (1 - t) < R(3, 16)) == R(1, 2)
    assert ramp.prob(sp.Eq(t, 0.5)) == ramp.prob(t > 2) == 0
    assert ramp.expect(abs(t - 0.5)) == R(1, 4)
    assert ramp.expect(sp.Max(t, 0.5)) == R(17, 24)
    assert (ramp.expect(sp.log(t)), ramp.expect(a * t), ramp.variance(t)) == (-R(1, 2), 2 * a / 3, R(1, 18))
    assert [ramp.prob(t <= a).subs(a, end) for end in (-1, 0, R(1, 3), 1, 2)] == [0, 0, R(1, 9), 1, 1]


def test_convergence_becomes_a_condition():
    beta = Distribution(t ** (a - 1) * (1 - t) ** (b - 1), UNIT)
    assert set(beta.conditions) == {a > 0, b > 0}
    assert beta.expect(t) == a / (a + b)
    assert beta.subs({a: 2, b: 1}) == Distribution(t, UNIT)
    with pytest.raises(sb.InvalidInput):
        beta.subs({a: 0})


def test_an_implicit_normaliser():
    odd = Distribution(t**t, UNIT)
    expected = mpmath.quad(lambda x: x ** (x + 1), [0, 1]) / mpmath.quad(lambda x: x**x, [0, 1])
    assert float(odd.expect(t)) == approx(float(expected), rel=1e-12)


def test_discrete_spaces():
    two = Distribution(t, {t: {0.25, 0.75}})
    assert (two.prob(t > 0.5), two.expect(t), two.expect({0.25: 4})) == (R(3, 4), R(5, 8), 1)
    assert two == Distribution(4 ** (2 * t) + 1, two.space) != Distribution(1, two.space)
    geometric = Distribution(R(1, 2) ** t, {t: sp.Naturals0})
    assert (geometric.expect(t), geometric.prob(t < 2), geometric.prob(t > 2.5)) == (1, R(3, 4), R(1, 8))


def test_several_variables():
    square = Distribution(t + u, {**UNIT, u: sp.Interval(0, 1)})
    assert (square.expect(t * u), square.prob((t < 0.5) & (u < 0.5))) == (R(1, 3), R(1, 8))
    assert square.marginal(t) == Distribution(2 * t + 1, UNIT)
    assert float(square.prob(t < u)) == approx(0.5)


def test_the_simplex():
    dirichlet = Distribution(t**2 * u, *SIMPLEX)
    assert Distribution(1, *SIMPLEX).expect(t) == R(1, 3)
    assert dirichlet.expect(t * w) == R(1, 14)
    assert dirichlet.expect(sp.log(u)) == sp.digamma(2) - sp.digamma(6)
    assert float(dirichlet.prob(t + w <= 0.5)) == approx(stats.beta(4, 2).cdf(0.5))
    assert float(dirichlet.prob(t > 2 * u)) == approx(stats.beta(3, 2).sf(2 / 3))
    assert dirichlet == Distribution(t**2 * (1 - t - w), *SIMPLEX)
    assert dirichlet.expect(1 / w) == sp.oo
    triangle = Distribution(t**2 * (1 - t - u), {**UNIT, u: sp.Interval(0, 1)}, t + u <= 1)
    assert triangle.expect(t * u) == R(1, 14)


def test_equality_ignores_form():
    beta = Distribution(t * (1 - t) ** 2, UNIT)
    for same in (sp.expand(beta.density), sp.exp(sp.log(t) + 2 * sp.log(1 - t) + 1), t * abs(t - 1) ** 2):
        other = Distribution(same, {t: sp.Interval.open(0, 1)})
        assert beta == other and hash(beta) == hash(other)
    assert beta == pickle.loads(pickle.dumps(beta))
    assert beta != Distribution(t**2 * (1 - t), UNIT) and beta != Distribution(beta.density, {t: sp.Interval(0, 0.5)})
    assert beta != beta.density
    tail = Distribution(sp.Piecewise((t**-3, t >= 2), (0, True)), POSITIVE)
    assert tail == Distribution(t**-3, {t: sp.Interval(2, sp.oo)})
    assert Distribution(sp.Piecewise((2, t < 0.5), (1, True)), UNIT) != Distribution(1, UNIT)


def test_a_likelihood_that_misses_the_prior_is_total_conflict():
    with pytest.raises(sb.TotalConflict):
        Distribution(1, UNIT).times(sb.Uniform(0, t).likelihood([2]))


@pytest.mark.parametrize(
    "build, message",
    [
        (lambda: Distribution(1, POSITIVE), "does not integrate"),
        (lambda: Distribution(1 / t, UNIT), "does not integrate"),
        (lambda: Distribution(1 / (t - R(1, 3)) ** 2, UNIT), "does not integrate"),
        (lambda: Distribution(1 / (1 + t), {t: sp.Naturals0}), "does not integrate"),
        (lambda: Distribution(0, UNIT), "0 almost everywhere"),
        (lambda: Distribution(t - 0.25, UNIT), "negative"),
        (lambda: Distribution(-t, UNIT), "negative"),
        (lambda: Distribution(t, {t: {-1, 2}}), "negative"),
        (lambda: Distribution(t, sp.Interval(0, 1)), "maps symbols"),
        (lambda: Distribution(t, UNIT).prob(u > 0), "not about t"),
        (lambda: Distribution(t, UNIT).prob(t == 1), "sympy.Eq"),
        (lambda: Distribution(t, UNIT).expect(sp.Symbol("t", positive=True)), "two different symbols"),
        (lambda: Distribution(t, UNIT).subs({t: 1}), "variable of the distribution"),
        (lambda: Distribution(1 / (1 + t**2), {t: sp.Reals}).expect(t), "does not exist"),
    ],
)
def test_bad_distributions(build, message):
    with pytest.raises(sb.InvalidInput, match=message):
        build()
