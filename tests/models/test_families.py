"""The conformance suite: every family against SciPy."""

import math
import pickle

import pytest
import sympy as sp
from pytest import approx

import symbelief as sb
from tests.models.catalogue import ROWS, R, a, b, c, reference_density, rows

every = pytest.mark.parametrize("name", rows())
scalar = pytest.mark.parametrize("name", rows(lambda row: isinstance(row.model.variable, sp.Symbol)))
exponential = pytest.mark.parametrize("name", rows(lambda row: isinstance(row.model, sb.ExponentialFamily)))


def value(expr, at):
    return float(sp.N(expr.subs(at), 20))


@every
def test_density(name):
    row = ROWS[name]
    for x in row.data:
        assert value(row.model.density_at(x), row.at) == approx(reference_density(row, row.at.values(), x))


@scalar
def test_distribution_function(name):
    row = ROWS[name]
    law = row.reference(*map(float, row.at.values()))
    for x in (-2, 0, 1, 2.5, 4, 7):
        assert value(row.model.cdf(x), row.at) == approx(law.cdf(x), abs=1e-12)
    strictly_between = law.cdf(4 - 1e-11) - law.cdf(1)
    assert value(row.model.prob(sp.Interval.open(1, 4)), row.at) == approx(strictly_between, abs=1e-9)


@exponential
def test_exponential_form_is_the_density(name):
    row = ROWS[name]
    model = row.model
    for x in row.data:
        pairing = sum(psi * tau for psi, tau in zip(model.natural, model.statistic_at(x), strict=True))
        form = model._carrier_at(model._point(x)[0]) * sp.exp(pairing - model.log_partition)
        assert value(form, row.at) == approx(reference_density(row, row.at.values(), x))


@pytest.mark.parametrize("name", rows(lambda row: hasattr(row.model, "natural") and not row.model.constraints))
def test_declared_mean_is_the_gradient_of_the_log_partition(name):
    row = ROWS[name]
    derived = row.model._natural_gradient(row.model.log_partition)
    assert [value(m, row.at) for m in row.model.mean_statistic] == approx([value(m, row.at) for m in derived])


@every
def test_likelihood_and_its_maximiser(name):
    row = ROWS[name]
    sample = row.model.read(row.data)
    best = {key: sp.N(x, 30) for key, x in row.model.maximiser(sample).items()}
    assert set(best) == set(row.at)

    def reference(at):
        return math.prod(reference_density(row, [at[key] for key in row.at], x) for x in row.data)

    likelihood = row.model.likelihood(sample)
    assert value(likelihood, row.at) / value(likelihood, best) == approx(reference(row.at) / reference(best))
    for step in (1e-3, -1e-3):
        for key in [a] if row.model.constraints and c in best else best:
            moved = {**best, key: best[key] + step} | ({c: best[c] - step} if c in best else {})
            assert reference(moved) < reference(best)


@exponential
def test_a_summary_stands_for_the_data(name):
    row = ROWS[name]
    sample = row.model.read(row.data)
    assert row.model.likelihood(sb.Summary(sample.size, sample.total)) == row.model.likelihood(row.data)


@every
def test_no_data_and_vacuous_data_say_nothing(name):
    row = ROWS[name]
    assert row.model.likelihood([]) == row.model.likelihood([...]) == 1
    assert row.model.likelihood([*row.data, ..., sb.Uncertain(...)]) == row.model.likelihood(row.data)


@every
def test_certain_data_is_precise_data(name):
    row = ROWS[name]
    assert row.model.read([sb.Uncertain({x: 1}) for x in row.data]) == row.model.read(row.data)


@every
def test_is_a_value(name):
    model = ROWS[name].model
    copy = pickle.loads(pickle.dumps(model))
    assert copy == model and hash(copy) == hash(model)
    assert [other for other in ROWS if ROWS[other].model == model] == [name]
    assert sb.latex(model) and str(model)
    with pytest.raises(AttributeError):
        model.density = 1


@every
def test_substituting_the_parameters_fixes_them(name):
    row = ROWS[name]
    fixed = row.model.subs(row.at)
    assert fixed.parameters == ()
    assert float(fixed.density_at(row.data[0])) == approx(reference_density(row, row.at.values(), row.data[0]))


def test_the_bernoulli_kernel_holds_on_the_boundary():
    n, y = sp.symbols("n y")
    kernel = sb.Bernoulli(a).likelihood(sb.Summary(size=n, total=y))
    assert kernel == a**y * (1 - a) ** (n - y)
    for count, edge in ((0, 0), (5, 1)):
        assert kernel.subs({n: 5, y: count}) == sb.Bernoulli(a).likelihood(sb.Summary(5, count))
        assert kernel.subs({a: edge}).subs({n: 5, y: count}) == 1


def test_known_symbols_carry_conditions():
    model = sb.Normal(a, variance=b, known=[b])
    assert (model.parameters, model.conditions) == ((a,), (b > 0,))
    assert model.subs({b: 4}) == sb.Normal(a, variance=4)
    assert model.subs({b: c}) == sb.Normal(a, variance=c, known=c)
    assert sb.Binomial(b, a).parameters == (a,)
    assert sb.Poisson(a * b, known=[b]).space == {a: sp.Interval(0, sp.oo)}
    assert sb.Bernoulli(1 - a / 2).space == {a: sp.Interval(0, 2)}


def test_symbolic_trials_and_ends():
    general = sb.Binomial(b, a).cdf(c)
    for chance, end in ((0, 0), (1, 3), (1, 2), (R(1, 3), R(3, 2)), (R(1, 3), -1), (R(1, 3), 5)):
        assert general.subs({a: chance, b: 3, c: end}) == sb.Binomial(3, chance).cdf(end)


def test_a_parameter_may_be_called_x():
    x = sp.Symbol("x")
    assert sb.Poisson(x).density_at(2) == x**2 * sp.exp(-x) / 2


def test_moments_of_vector_observations():
    urn, plane = ROWS["Multinomial"].model, ROWS["MultivariateNormal"].model
    x1, x2, _ = urn.variable
    assert urn.expect(x1 * x2) == 6 * a * b
    assert urn.prob(x1 >= 3) == a**3
    assert sp.expand(plane.expect(x1 * x2)) == a * b + 1


def test_a_model_whose_support_moves():
    x = sp.Symbol("x")
    shifted = sb.Model(sp.exp(a - x), x, sp.Interval(a, sp.oo), {a: sp.Reals})
    likelihood = shifted.likelihood([1, 3])
    assert (likelihood.subs(a, 1), likelihood.subs(a, R(11, 10))) == (sp.exp(-2), 0)
    assert shifted.cdf(2).subs(a, 0) == 1 - sp.exp(-2) and shifted.cdf(2).subs(a, 3) == 0


x = sp.Symbol("x")
UNIT, COUNTS = {a: sp.Interval(0, 1)}, sp.Naturals0
LOG_ODDS = {"statistic": x, "natural": sp.log(a / (1 - a))}


@pytest.mark.parametrize(
    "build, message",
    [
        (lambda: sb.Bernoulli(1.2), "must lie in"),
        (lambda: sb.Poisson(a * b), "known="),
        (lambda: sb.Normal(a, variance=a), "of its own"),
        (lambda: sb.Normal(a), "exactly one"),
        (lambda: sb.Normal(a, variance=0), "must lie in"),
        (lambda: sb.Bernoulli(sp.sin(a)), "cannot tell"),
        (lambda: sb.Binomial(2.5, a), "whole number"),
        (lambda: sb.Normal(sp.Symbol("m", positive=True), variance=1), "without assumptions"),
        (lambda: sb.Uniform(2, 1), "below"),
        (lambda: sb.Categorical("abc"), "as a list"),
        (lambda: sb.Categorical(["a", "a"]), "distinct"),
        (lambda: sb.Categorical({"a": 0.5, "b": 0.4}), "add up to 1"),
        (lambda: sb.MultivariateNormal([a, b], covariance=[[1, 2], [2, 1]]), "positive definite"),
        (lambda: sb.Model(a**x, x, COUNTS, UNIT), "adds up to"),
        (lambda: sb.Model(-a * sp.exp(-a * x), x, sp.Interval(0, sp.oo), UNIT), "negative"),
        (lambda: sb.Model(1, x, (0, 1), UNIT), "Interval"),
        (lambda: sb.ExponentialFamily(x, {0, 1}, UNIT, **LOG_ODDS, log_partition=sp.log(1 - a)), "log-partition"),
        (lambda: sb.Normal(a, variance=b).maximiser(sb.Normal(a, variance=b).read([1])), "unbounded"),
        (lambda: sb.Uniform(0, a).maximiser(sb.Uniform(0, a).read([0])), "unbounded"),
    ],
)
def test_bad_models(build, message):
    with pytest.raises(sb.InvalidInput, match=message):
        build()
