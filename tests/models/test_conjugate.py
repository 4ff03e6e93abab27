"""Every conjugate family against quadrature, and the textbook's formulas."""

import pickle
from functools import cache

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import symbelief as sb
from tests.models.catalogue import ROWS, R, a, b, c, rows

n, y, s, t, x = sp.symbols("n y s t x")
coin = sb.Bernoulli(a)
every = pytest.mark.parametrize("name", rows(lambda row: row.mean is not None))


@cache
def prior_of(name):
    return sb.ConjugatePrior(ROWS[name].model, 4, ROWS[name].mean)


def rule(region):
    """Double-exponential nodes and weights."""
    u = np.linspace(-3, 3, 385)
    inner, slope = np.pi / 2 * np.sinh(u), np.pi / 2 * np.cosh(u) * (u[1] - u[0])
    if region.end == 1:
        return (1 + np.tanh(inner)) / 2, slope / 2 / np.cosh(inner) ** 2
    return (np.exp(inner), slope * np.exp(inner)) if region.start == 0 else (np.sinh(inner), slope * np.cosh(inner))


def quadrature(prior, f):
    nodes, weights = zip(*map(rule, list(prior.space.values())[:2]), strict=True)
    grid, weight = np.meshgrid(*nodes, indexing="ij"), np.prod(np.meshgrid(*weights, indexing="ij"), axis=0)
    if prior.constraints:
        first, share = grid
        grid, weight = [first, (1 - first) * share, (1 - first) * (1 - share)], weight * (1 - first)
    constant, body = (prior.density * f).as_independent(*prior.variables, as_Add=False)
    with np.errstate(all="ignore"):
        values = sp.lambdify(prior.variables, body, "scipy")(*grid) * weight
    return float(sp.N(constant)) * values[np.isfinite(values)].sum()


@every
def test_prior_integrates_to_one_and_has_the_stated_mean(name):
    prior = prior_of(name)
    assert quadrature(prior, 1) == approx(1, rel=1e-6)
    for mean, stated in zip(prior.model.mean_statistic, prior.total, strict=True):
        assert quadrature(prior, mean) == approx(float(stated / 4), abs=1e-6)
        assert float(sp.N(sb.Distribution.expect(prior, mean))) == approx(float(stated / 4))
        assert float(sp.N(prior.expect(2 * mean + 1))) == approx(float(stated / 2 + 1))


@every
def test_predictive_and_marginal_likelihood_are_integrals(name):
    prior, data = prior_of(name), ROWS[name].data
    densities = [prior.model.density_at(point) for point in data]
    assert float(sp.N(prior.predictive(data[0]))) == approx(quadrature(prior, densities[0]), rel=1e-6)
    assert float(sp.N(prior.marginal_likelihood(data))) == approx(quadrature(prior, sp.Mul(*densities)), rel=1e-6)


@every
def test_update_is_bayes_rule_in_any_order(name):
    prior, data = prior_of(name), ROWS[name].data
    posterior = prior.update(data)
    bayes = sb.Distribution(prior.density * prior.model.likelihood(data), prior.space, prior.constraints)
    assert posterior == bayes and bayes == posterior and hash(posterior) == hash(bayes)
    assert posterior == prior.update(data[1:]).update(data[:1]) == pickle.loads(pickle.dumps(posterior))
    assert posterior != prior


@pytest.mark.parametrize("name", rows(lambda row: row.mean is not None and hasattr(row.model, "known")))
def test_named_law_is_the_density(name):
    prior = prior_of(name).update(ROWS[name].data)
    law, at = prior.law, ROWS[name].at
    if law is None:
        assert name == "Gamma shape"
        return
    p = [np.array(value.tolist() if value.is_Matrix else value, dtype=float) for value in law.parameters.values()]
    subject = sp.Matrix(law.subject if isinstance(law.subject, sp.Tuple) else [law.subject])
    point = [float(part) for part in subject.subs(at)]
    densities = {
        "Beta": lambda: stats.beta(*p).pdf(point[0]),
        "Gamma": lambda: stats.gamma(p[0], scale=1 / p[1]).pdf(point[0]),
        "InverseGamma": lambda: stats.invgamma(p[0], scale=p[1]).pdf(point[0]),
        "Normal": lambda: stats.multivariate_normal(*p).pdf(point),
        "Dirichlet": lambda: stats.dirichlet(*p).pdf(point),
        "NormalGamma": lambda: (
            stats.norm(p[0], (p[1] * point[1]) ** -0.5).pdf(point[0]) * stats.gamma(p[2], scale=1 / p[3]).pdf(point[1])
        ),
        "NormalInverseGamma": lambda: (
            stats.norm(p[0], (point[1] / p[1]) ** 0.5).pdf(point[0]) * stats.invgamma(p[2], scale=p[3]).pdf(point[1])
        ),
    }
    stretch = abs(float(subject.jacobian(prior.variables).det().subs(at)))
    assert float(prior.density.subs(at)) == approx(densities[law.name]() * stretch)
    assert sb.ConjugatePrior.from_law(prior.model, **law.parameters) == prior


@pytest.mark.parametrize("name", ["Bernoulli", "Poisson", "Exponential", "Normal mean", "Normal both", "Categorical"])
def test_derivation_is_proved(name):
    assert sb.verify(sb.derive(prior_of(name).update(ROWS[name].data)))


@pytest.mark.parametrize("name", ["Bernoulli", "Poisson", "Geometric", "Exponential", "Normal mean", "Normal centred"])
def test_natural_density_carries_no_jacobian(name):
    prior, at = prior_of(name), ROWS[name].at
    natural = prior.natural_density(x).subs(x, prior.model.natural[0])
    assert float((natural * prior.model.jacobian).subs(at)) == approx(float(prior.density.subs(at)))


def test_symbolic_results_read_like_the_textbook():
    posterior = sb.ConjugatePrior(coin, s, t).update(sb.Summary(size=n, total=y))
    assert posterior.predictive(1) == posterior.expect(a) == posterior.mean_statistic == (s * t + y) / (s + n)
    assert posterior.law.parameters == {"a": s * t + y, "b": s + n - s * t - y}
    assert sb.ConjugatePrior.from_law(coin, a=b, b=c).expect(a * (1 - a)) == b * c / ((b + c) * (b + c + 1))


@given(st.integers(0, 6), st.integers(0, 6), st.fractions(0, 1, max_denominator=9).filter(lambda t: 0 < t < 1))
def test_deriving_and_substituting_commute(heads, tails, mean):
    general = sb.ConjugatePrior(coin, 2, t).update(sb.Summary(size=n, total=y))
    values = {n: heads + tails, y: heads, t: sb.exact(mean)}
    special = sb.ConjugatePrior(coin, 2, mean).update([1] * heads + [0] * tails)
    assert general.subs(values) == special
    assert general.expect(a**2 * (1 - a)).subs(values) == special.expect(a**2 * (1 - a))


def test_a_declared_family_with_two_parameters():
    space = {a: sp.Reals, b: sp.Interval.open(0, sp.oo)}
    form = {"statistic": (x, x**2), "natural": (a * b, -b / 2), "log_partition": (b * a**2 - sp.log(b)) / 2}
    declared = sb.ExponentialFamily(x, sp.Reals, space, carrier=1 / sp.sqrt(2 * sp.pi), **form)
    prior, named = sb.ConjugatePrior(declared, 4, (1, 3)), prior_of("Normal both")
    assert prior.update([1, 2]) == named.update([1, 2])
    assert float(prior.predictive(2)) == approx(float(named.predictive(2)))
    assert declared.maximiser(declared.read([1, 2])) == {a: R(3, 2), b: 4}
    with pytest.raises(sb.InvalidInput, match="does not integrate"):
        sb.ConjugatePrior(declared, 4, (2, 3))


def test_several_draws():
    prior = sb.ConjugatePrior.from_law(coin, a=2, b=3)
    assert [prior.predictive(k, draws=3) for k in range(4)] == [R(k, 35) for k in (10, 12, 9, 4)]
    assert prior.marginal_likelihood([1, 0, 0]) == prior.marginal_likelihood(sb.Summary(3, 1)) == R(4, 35)
    for name in ("Poisson", "Geometric"):
        prior = prior_of(name)
        assert prior.predictive(3, draws=2) == sum(prior.marginal_likelihood([k, 3 - k]) for k in range(4))
    assert prior_of("Categorical").predictive({"r": 1, "b": 1}, draws=2) == 2 * R(1, 3) * R(4, 15)
    assert float(prior_of("Normal mean").predictive(1, draws=2)) == approx(stats.norm(2, 12**0.5).pdf(1))


def test_the_next_observation():
    student = stats.t(7, 1, (5 * 2 / 7) ** 0.5)
    following = prior_of("Normal both").next
    assert float(following.density.subs(x, 3)) == approx(student.pdf(3))
    assert float(following.prob(x <= 3)) == approx(student.cdf(3))
    assert following.expect(x**2) == 3
    assert float(prior_of("Poisson").next.prob(x >= 3)) == approx(stats.nbinom(12, 0.8).sf(2))
    assert prior_of("Exponential").next.prob(x > 2) == R(8, 10) ** 5
    assert prior_of("Categorical").update(["r"]).next.prob({"r", "g"}) == R(11, 15)


def test_a_divergent_prevision_is_infinite():
    assert sb.ConjugatePrior(coin, 2, 0.5).expect(1 / a) == sp.oo
    assert sb.ConjugatePrior(coin, 2, 0.5).expect(-1 / (a - R(1, 2)) ** 2) == -sp.oo
    assert sb.ConjugatePrior(sb.Exponential(a), 1, 1).next.expect(x**2) == sp.oo
    assert sb.ConjugatePrior(sb.Poisson(a), 1, 1).expect(sp.exp(a)) == sp.oo
    lomax = sb.ConjugatePrior(sb.Exponential(a), 2, t).next
    assert lomax.expect(x**3) == lomax.expect(sp.exp(x)) == sp.oo
    assert float(lomax.expect(sp.exp(-x)).subs(t, 1)) == approx(stats.lomax(3, scale=2).expect(lambda z: np.exp(-z)))
    general = sb.ConjugatePrior(coin, s, t).expect(1 / a)
    assert [general.subs({s: strength, t: R(1, 2)}) for strength in (1, 2, 4)] == [sp.oo, sp.oo, 3]
    with pytest.raises(sb.SymbeliefError):
        sb.ConjugatePrior(coin, 2, 0.5).expect(1 / (a - R(1, 2)))


@pytest.mark.parametrize("model, mean", [(sb.Normal(0, variance=b), 1), (sb.Normal(a, variance=b), (0, 1))])
def test_infinite_parts_do_not_cancel(model, mean):
    following = sb.ConjugatePrior(model, 1, mean).next
    assert following.expect(x**6) == sp.oo
    with pytest.raises(sb.InvalidInput, match="does not exist"):
        following.expect(x**5)


def test_divergence_does_not_depend_on_the_order_of_the_variables():
    prior = sb.ConjugatePrior(sb.Normal(a, variance=b), 2, (0, 1))
    for law in (prior, sb.Distribution(prior.density, {b: prior.space[b], a: sp.Reals})):
        assert law.expect(a**6) == law.expect(sp.exp(a)) == sp.oo
        with pytest.raises(sb.InvalidInput, match="does not exist"):
            law.expect(a**5)
        with pytest.raises(sb.InvalidInput, match="does not exist"):
            law.expect(a**5 + b)
        assert law.expect(a**3 + a * b + b) == R(2, 3)


def test_a_million_observations_stay_small():
    posterior = sb.ConjugatePrior(coin, 2, 0.5).update(sb.Summary(10**6, 400_000))
    assert posterior.expect(a) == posterior.predictive(1) == R(400_001, 1_000_002)
    assert float(posterior.prob(a <= 0.4)) == approx(stats.beta(400_001, 600_001).cdf(0.4))
    assert posterior == sb.Distribution(a**400_000 * (1 - a) ** 600_000, posterior.space)
    counts = sb.ConjugatePrior(sb.Poisson(a), 1, 1).update(sb.Summary(10**6, 3 * 10**6))
    assert float(counts.predictive(2)) == approx(stats.nbinom(3 * 10**6 + 1, 1 - 1 / (10**6 + 2)).pmf(2))
    normal = prior_of("Normal both").update(sb.Summary(10**6, (10**6, 3 * 10**6)))
    assert float(normal.predictive(0)) == approx(stats.norm(1, 2**0.5).pdf(0), rel=1e-5)
    assert normal.expect(a) == 1
    assert len(str(posterior) + str(counts) + str(normal)) < 1500


def test_uncertain_data_gives_a_mixture():
    prior, doubtful = sb.ConjugatePrior(coin, 2, 0.5), sb.Uncertain({1: 1, 0: 0.5})
    assert prior.update([1, doubtful]) == sb.Distribution(a * (1 + a), prior.space)
    assert prior.update([doubtful]).update([1]) == prior.update([1, doubtful])
    assert prior.update([doubtful]).predictive(1) == R(5, 9)
    assert prior.marginal_likelihood([1, doubtful]) == R(1, 3) + R(1, 12)


@pytest.mark.parametrize(
    "build, message",
    [
        (lambda: sb.ConjugatePrior(coin, 0, 0.5), "strength must be positive"),
        (lambda: sb.ConjugatePrior(coin, 1, 1), "strictly inside"),
        (lambda: sb.ConjugatePrior(coin, 1, a), "unknown parameter"),
        (lambda: sb.ConjugatePrior(sb.Normal(a, variance=b), 1, (2, 4)), "strictly inside"),
        (lambda: sb.ConjugatePrior(sb.Normal(a, variance=b), 1, 2), "2 numbers"),
        (lambda: sb.ConjugatePrior(ROWS["Categorical"].model, 1, [0.5] * 3), "add up to"),
        (lambda: sb.ConjugatePrior(sb.Uniform(0, a), 1, 1), "exponential family"),
        (lambda: sb.ConjugatePrior(sb.Bernoulli(0.5), 1, 0.5), "no unknown parameter"),
        (lambda: sb.ConjugatePrior(coin, s, t).subs({t: 2}), "breaks the condition"),
        (lambda: sb.ConjugatePrior(coin, 2, 0.5).predictive(2), "outside the support"),
        (lambda: sb.ConjugatePrior.from_law(coin, shape=1), "Beta, with a, b"),
        (lambda: sb.ConjugatePrior.from_law(sb.Exponential(a), shape=1, rate=1), "use Distribution"),
        (lambda: prior_of("Poisson").marginal_likelihood(sb.Summary(2, 3)), "observations themselves"),
    ],
)
def test_bad_priors(build, message):
    with pytest.raises(sb.InvalidInput, match=message):
        build()


def test_roots_of_the_same_sum_cancel():
    m, size, strength = sp.symbols("m size strength")
    prior = sb.ConjugatePrior(sb.Normal(m, variance=1), strength=strength, mean_statistic=0)
    assert prior.update(sb.Summary(size, 0)).expect(m**2) == 1 / (size + strength)
