import pytest
import sympy as sp

import symbelief as sb
from symbelief.exact.implicit import ImplicitIntegral

a, b, c, n, r, t, x, y, y1, y2 = sp.symbols("a b c n r t x y y1 y2")
R, UNIT = sp.Rational, sp.Interval(0, 1)


def test_the_normal_predictive_reads_as_students_density():
    predictive = sb.ConjugatePrior(sb.Normal(a, precision=b), n, (y1, y2)).predictive(x)
    assert (1 + (x - y1) ** 2 / ((n + 1) * (y2 - y1**2))) ** (-n / 2 - 2) in predictive.args


def test_bases_are_written_once():
    assert (1 - t) ** (n * y - 1) in sb.ConjugatePrior(sb.Geometric(t), n, y).density.args
    plane = sb.MultivariateNormal([a, b], covariance=[[1, r], [r, 1]])
    square = (a - y1) ** 2 - 2 * r * (a - y1) * (b - y2) + (b - y2) ** 2
    assert sb.ConjugatePrior(plane, n, (y1, y2)).density.has(square)


@pytest.mark.parametrize(
    ("model", "mean"),
    [
        (sb.Poisson(t), 3),
        (sb.Normal(t, variance=3), 1),
        (sb.Normal(1, variance=t), 2),
        (sb.Normal(a, precision=b), (1, 3)),
    ],
)
@pytest.mark.parametrize("point", [0, 2, 60])
def test_a_textbook_predictive_is_the_derived_one(model, mean, point):
    prior = sb.ConjugatePrior(model, R(5, 3), mean)
    assert abs(sp.N(prior.predictive(point) / prior.predictive([point]), 40) - 1) < 1e-35


def test_one_draw_of_a_label_has_the_mean_as_its_chance():
    for model, mean, labels in [(sb.Bernoulli(t), y, [0, 1]), (sb.Categorical(["u", "v"]), (y, 1 - y), "uv")]:
        prior = sb.ConjugatePrior(model, n, mean)
        assert all(sp.cancel(prior.predictive(label) - prior.predictive([label])) == 0 for label in labels)


def test_dirichlet_previsions_use_that_the_means_add_up():
    model = sb.Categorical([0, 1, 2])
    prior, chance = sb.ConjugatePrior(model, n, (y, y1, y2)), model.chance(1)
    assert prior.expect(chance**2) == y1 * (n * y1 + 1) / (n + 1)
    assert prior.expect(sp.log(chance)) == sp.digamma(n * y1) - sp.digamma(n)


def test_many_labels_are_pooled():
    model = sb.Categorical(range(200))
    prior = sb.ConjugatePrior(model, 200, [R(1, 200)] * 200)
    assert prior.expect(sum(chance**2 for chance in model.chances)) == R(2, 201)
    assert prior.prob(model.chance(3) > R(1, 2)) == R(1, 2) ** 199


def test_an_alternating_gamble_that_diverges_has_no_expectation():
    draw = sb.ConjugatePrior(sb.Poisson(t), 2, 1).next
    assert draw.expect((-1) ** x) == R(1, 4)
    for gamble in ((-4) ** x, c**x):
        with pytest.raises(sb.Undecided):
            draw.expect(gamble)


def test_predictions_after_uncertain_data():
    prior, seen = sb.ConjugatePrior(sb.Poisson(t), 2, 1), sp.Interval(1, 2)
    posterior = prior.update([seen])
    assert posterior.predictive([0, 1]) == prior.predictive([seen, 0, 1]) / prior.predictive([seen])
    assert posterior.predictive(1, draws=2) == 2 * posterior.predictive([0, 1])
    assert posterior.next.prob(x <= 1) == posterior.predictive(0) + posterior.predictive(1)


def test_a_linear_event_in_two_variables_has_a_closed_form():
    assert sb.Distribution(1, {a: UNIT, b: UNIT}).prob(a + b < 0.5) == R(1, 8)
    assert sb.Distribution(a * b, {a: UNIT, b: UNIT}).prob(a - b > 0.1) == sp.integrate(
        2 * a * (a - R(1, 10)) ** 2, (a, R(1, 10), 1)
    )


def test_a_linear_density_states_when_it_is_not_negative():
    assert sb.Distribution(1 + c * t, {t: UNIT}).conditions == (c + 1 >= 0,)


def test_a_gamble_that_is_not_real_is_refused():
    with pytest.raises(sb.InvalidInput, match="not real"):
        sb.Distribution(1, {t: UNIT}).expect(sp.log(t - 2))


def test_a_density_with_a_kink_is_censored_in_closed_form():
    laplace = sb.Model(sp.exp(-abs(x - t)) / 2, x, sp.Reals, {t: sp.Reals})
    assert laplace.likelihood([sp.Interval(0, 2)]).subs(t, 1) == 1 - sp.exp(-1)


def test_poles_that_cancel_leave_a_finite_expectation():
    model = sb.Categorical(["u", "v", "w"])
    chance = model.chance("u")
    value = sb.ConjugatePrior(model, 3, [R(1, 3)] * 3).expect(1 / chance - 1 / (chance + chance**2))
    assert abs(sp.N(value - (4 * sp.log(2) - 2), 20)) < 1e-15


def test_bayes_rule_is_derived():
    steps = sb.derive(sb.Distribution(t, {t: UNIT}).times(1 - t))
    assert "Z = 1/6" in str(steps)
    assert "p(t | data) = 6*t*(1 - t)" in str(steps)


@pytest.mark.parametrize("model", [sb.Exponential(t), sb.Poisson(t), sb.Normal(t, variance=1)])
def test_a_symbol_called_x_is_not_the_observed_variable(model):
    def results(z):
        vague = [sp.Interval(z, sp.oo), sb.Uncertain.gaussian(z, variance=1)]
        return [model.cdf(z), *(model.likelihood([each]) for each in vague)]

    for with_x, with_y in zip(results(x), results(y), strict=True):
        assert abs(sp.N(with_x.subs({x: 2, t: 1}) - with_y.subs({y: 2, t: 1}))) < 1e-12
    prior = sb.ConjugatePrior(model, 2, x)
    assert prior.next.density.subs(prior.next.variable, y) == prior.predictive(y)
    assert prior.next.expect(x**2) == sb.ConjugatePrior(model, 2, y).next.expect(x**2).subs(y, x)
    following = sb.ConjugatePrior(model, 2, 1).next
    assert abs(sp.N(following.prob(sp.Interval(0, x)).subs(x, 2) - following.prob(sp.Interval(0, 2)))) < 1e-12


def test_the_predictive_mean_after_symbolic_data():
    assert sb.ConjugatePrior(sb.Normal(a, variance=b), 2, (0, 1)).update([y]).next.expect(x) == y / 3


def test_a_fully_symbolic_normal_posterior_has_closed_previsions():
    posterior = sb.ConjugatePrior(sb.Normal(a, variance=b), n, (y1, y2)).update(sb.Summary(r, (t, y)))
    values = {n: 2, y1: 1, y2: 3, r: 3, t: 7, y: 21}
    for ask in (lambda p: p.expect(b), lambda p: p.next.expect(x**2), lambda p: p.next.prob(x > 1)):
        assert not ask(posterior).has(ImplicitIntegral)
        assert abs(sp.N(ask(posterior).subs(values) - ask(posterior.subs(values)), 30)) < 1e-25
