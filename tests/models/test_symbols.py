"""The user's symbols, where they meet a model's own."""

import pytest
import sympy as sp

import symbelief as sb

a, k, n, rate, t, x, y = sp.symbols("a k n rate t x y")
POSITIVE_X = sp.Symbol("x", positive=True)
WAITING = sb.Exponential(rate)
PRIOR = sb.ConjugatePrior(WAITING, 3, 2)


@pytest.mark.parametrize("expect", [WAITING.expect, PRIOR.next.expect, sb.likelihood_belief(WAITING, [1]).next.upper])
def test_a_namesake_of_the_observation_is_no_constant(expect):
    for gamble in (POSITIVE_X**2, POSITIVE_X > 1):
        with pytest.raises(sb.InvalidInput, match="named x"):
            expect(gamble)


@pytest.mark.parametrize("end", [x, POSITIVE_X, t])
def test_the_end_of_a_set_may_have_any_name(end):
    tail = sp.Interval(end, sp.oo)
    assert WAITING.prob(tail).subs(end, 2) == sp.exp(-2 * rate)
    assert PRIOR.next.prob(tail).subs(end, 2) == PRIOR.next.prob(x > 2)
    assert WAITING.likelihood([tail]) == sp.exp(-rate * end)


def test_a_symbolic_point_of_censoring_lies_in_the_support():
    belief = sb.likelihood_belief(WAITING, [1, sp.Interval(t, sp.oo)])
    assert belief.mle == {rate: 1 / (1 + t)}
    assert belief.subs({t: 0}) == sb.likelihood_belief(WAITING, [1, sp.Interval(0, sp.oo)])
    with pytest.raises(sb.InvalidInput, match="t >= 0"):
        belief.subs({t: -1})


def test_a_substitution_does_not_capture_a_variable():
    shifted = sb.Model(sp.exp(a + t - x), x, sp.Interval(a + t, sp.oo), {t: sp.Reals})
    for model, value in [(shifted, x), (shifted, t), (sb.Normal(t, variance=a, known=[a]), t)]:
        with pytest.raises(sb.InvalidInput, match="another symbol"):
            model.subs({a: value})


@pytest.mark.parametrize("values", [{n: 0, y: 3}, {n: 2.5, y: 3}])
def test_values_that_no_sample_has_are_refused(values):
    model, data = sb.Poisson(rate), sb.Summary(n, y)
    priors = sb.ConjugatePrior(model, 1, 1), sb.ImprecisePrior(model, 1, (1, 2))
    beliefs = sb.likelihood_belief(model, data), sb.dempster_belief(model, data)
    for result in (*beliefs, *(prior.update(data) for prior in priors)):
        with pytest.raises(sb.InvalidInput, match="size"):
            result.subs(values)


def test_a_support_that_ends_at_a_plain_symbol():
    serial_numbers = sb.Model(1 / n, k, sp.Range(1, n + 1), {n: sp.S.Naturals})
    assert sb.likelihood_belief(serial_numbers, [19, 60]).pl(n >= 100) == sp.Rational(9, 25)


@pytest.mark.parametrize(
    ("ends", "data", "half_cut"),
    [((-t, t), [-2, 1], (2, 2 * sp.sqrt(2))), ((t, 2 * t), [4, 6], (3, 4)), ((t - 1, t + 1), [2, 3], (2, 3))],
)
def test_both_ends_of_a_uniform_may_hold_the_unknown(ends, data, half_cut):
    assert sb.likelihood_belief(sb.Uniform(*ends), data).cut(0.5) == sp.Interval(*half_cut)


def test_the_next_variable_is_the_observation_even_if_the_prior_uses_x():
    following = sb.ConjugatePrior(sb.Poisson(rate), 2, x).next
    assert following.expect(following.variable**2).subs(x, 2) == 7
    assert sb.decide(following, {"none": sp.FiniteSet(0), "nothing": 0}) == {"none"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.Distribution(1, {y: sp.Interval(0, x), x: sp.Interval(0, 1)}), "given="),
        (lambda: sb.Model(1 / x, x, sp.Interval(0, x), {}), "mentions x"),
        (lambda: sb.Model(sp.S.Half, POSITIVE_X, sp.Interval(-1, 1), {}), "without assumptions"),
        (lambda: WAITING.prob(x > 3, given=[x > 2]), "not condition on"),
        (lambda: PRIOR.expect(rate, given=[rate > 2]), "not condition on"),
        (lambda: PRIOR.next.prob(x > 3, given=[x > 2]), "not condition on"),
        (lambda: sb.Distribution(1, {y: sp.Interval(0, 3)}).prob(y > 2, given=[y > 1]), "not condition on"),
        (lambda: sb.ImprecisePrior(WAITING, 2, (1, 2)).next.upper(x > 3, given=[x > 2]), "not condition on"),
        (lambda: sb.decide(PRIOR, {"bet": rate, "keep": 1}, given=[rate > 2]), "not condition on"),
        (lambda: PRIOR.next.prob(x > rate), "not in the parameter"),
        (lambda: sb.decide(PRIOR.next, {"tail": sp.Interval(x, sp.oo), "sure": 0.5}), "another symbol"),
        (lambda: sb.decide(sb.ImprecisePrior(sb.Bernoulli(a), 2, (0, 1)).next, {"bet": POSITIVE_X}), "named x"),
    ],
)
def test_a_symbol_in_two_roles_is_refused(call, message):
    with pytest.raises(sb.InvalidInput, match=message):
        call()


def test_a_python_range_is_a_run_of_integers():
    assert sb.Distribution(k, {k: range(1, 4)}).expect(k) == sp.Rational(7, 3)


def test_members_of_a_set_that_turn_out_equal_count_once():
    either = sb.Poisson(1).likelihood([{a, 1}])
    assert (either.subs(a, 1), either.subs(a, 0)) == (sp.exp(-1), 2 * sp.exp(-1))


def test_a_fuzzy_number_with_the_peak_x_shows_its_slopes():
    assert "x'/x" in str(sb.Uncertain.triangular(0, x, 5))


def test_a_moment_that_the_conditions_make_infinite():
    v, s = sp.symbols("v s")
    assert sb.ConjugatePrior(sb.Normal(0, variance=v), s, 2, given=[s < 1]).expect(v**2) == sp.oo
    assert sb.ConjugatePrior(sb.Normal(0, variance=v), s, 2, given=[s > 2]).expect(v**2) == 4 * s / (s - 2)
