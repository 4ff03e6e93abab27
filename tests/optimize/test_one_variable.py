import pytest
import sympy as sp
from sympy import Interval, Rational, exp, log, oo

from symbelief import Undecided, enclose, infimum, supremum
from symbelief.exact.powers import power
from symbelief.exact.special import BetaCDF, GammaCDF
from tests.optimize.corpus import HALF_LINE, OPEN_UNIT, POSITIVE, UNIT, a, bump, half, k, n, s, x


def summary(optimum):
    return optimum.value, optimum.at[x], optimum.attained


@pytest.mark.parametrize(
    ("f", "region", "expected"),
    [
        (x, OPEN_UNIT, (1, 1, False)),
        (x, UNIT, (1, 1, True)),
        (x, HALF_LINE, (oo, oo, False)),
        (1 / (x - half), UNIT, (oo, half, False)),
        (-1 / x, Interval(1, oo), (0, oo, False)),
        (sp.sin(x) / x, POSITIVE, (1, 0, False)),
        (x**x, Interval(0, half), (1, 0, True)),
        (x * log(1 + 1 / x), POSITIVE, (1, oo, False)),
        (sp.sqrt(x**2 + x) - x, POSITIVE, (half, oo, False)),
        (log(log(x)) / log(x), Interval(2, oo), (exp(-1), exp(sp.E), True)),
        (sp.erf(x), sp.Reals, (1, oo, False)),
        (x - sp.sin(x) - x**3 / 6, UNIT, (0, 0, True)),
        (sp.sin(2 * x) + 1, sp.Reals, (2, sp.pi / 4, True)),
        (sp.Piecewise((x, x < half), (0, True)), UNIT, (half, half, False)),
        (sp.Piecewise((x, x <= half), (0, True)), UNIT, (half, half, True)),
        (sp.Piecewise((5, sp.Eq(x, half)), (x, True)), UNIT, (5, half, True)),
        (sp.Piecewise((x**-3, x > 2), (0, True)), POSITIVE, (Rational(1, 8), 2, False)),
        (sp.Abs(exp(-x)), HALF_LINE, (1, 0, True)),
        (x * (1 - x), sp.FiniteSet(0, Rational(1, 3), 2), (Rational(2, 9), Rational(1, 3), True)),
        (x * (1 - x), UNIT - sp.FiniteSet(half), (Rational(1, 4), half, False)),
        (x**3 * exp(-2 * x / 3), sp.Naturals0, (125 * exp(-Rational(10, 3)), 5, True)),
        (sp.binomial(10, x), sp.Range(11), (252, 5, True)),
    ],
    ids=str,
)
def test_value_place_and_whether_it_is_attained(f, region, expected):
    assert summary(supremum(f, {x: region})) == expected
    assert summary(infimum(-f, {x: region})) == (-expected[0], *expected[1:])


def test_every_maximiser_is_listed():
    assert [point[x] for point in supremum(x**2 - x**4, {x: sp.Reals}).points] == [-sp.sqrt(half), sp.sqrt(half)]
    assert [point[x] for point in supremum(3**x / sp.factorial(x), {x: sp.Naturals0}).points] == [2, 3]


def test_a_plateau_is_an_interval():
    top = supremum(sp.Min(1, 2 * x, 3 - x), {x: Interval(0, 3)})
    assert (top.value, top.points) == (1, ({x: Interval(half, 2)},))
    assert top.at[x] in Interval(half, 2)


def test_a_tie_between_implicit_values_keeps_both_points():
    top = supremum(bump(-2, 1) + bump(2, 1), {x: sp.Reals})
    left, right = (sp.N(point[x], 30) for point in top.points)
    assert abs(left + right) < 1e-25 < right
    assert enclose(top.value, 30)[0] > 1


@pytest.mark.parametrize("width", [Rational(1, 10**4), Rational(1, 10**9)])
def test_a_spike_beside_a_hill_is_found(width):
    top = supremum(bump(0, 1) + bump(Rational(7, 10), width), {x: UNIT})
    assert top.method == "certified"
    assert abs(top.at[x] - Rational(7, 10)) < width


def test_a_rival_that_is_higher_by_a_hair_wins():
    top = supremum(x**2 - x**4 - x / 10**60, {x: sp.Reals})
    assert len(top.points) == 1
    assert top.at[x] < 0


def test_a_million_trials_stay_factored():
    top = supremum(x**300_000 * (1 - x) ** 700_000, {x: UNIT})
    assert top.value == power(Rational(3, 10), 300_000) * power(Rational(7, 10), 700_000)


def test_a_normalised_likelihood_peaks_at_exactly_one():
    likelihood = sp.prod(x + Rational(i, 61) * (1 - x) if i % 2 else 1 - x + Rational(i, 61) * x for i in range(1, 61))
    top = supremum(likelihood, {x: UNIT})
    assert top.method == "certified"
    assert supremum(likelihood / top.value, {x: Interval(0.1, 0.9)}).value == 1


@pytest.mark.parametrize(
    ("f", "region", "start"),
    [
        ((sp.erf(x + 1) - sp.erf(x - 1)) * exp(-((x - 3) ** 2)), sp.Reals, 2),
        (x**3 * sp.prod(exp(-i * x) - exp(-2 * i * x) for i in range(1, 8)), POSITIVE, 0.2),
        (x**3 * exp(-x) * (1 - GammaCDF(Rational(5, 2), 2 * x)), POSITIVE, 1.3),
    ],
    ids=["Normal", "exponential", "Gamma"],
)
def test_censored_likelihoods_are_certified_on_the_whole_space(f, region, start):
    top = supremum(f, {x: region})
    assert top.method == "certified"
    assert abs(sp.N(top.at[x], 20) - sp.nsolve(f.diff(x) / f, start)) < 1e-12


def test_a_pole_settles_the_supremum_whatever_happens_elsewhere():
    assert summary(supremum(1 / x + x * sp.sin(x), {x: POSITIVE})) == (oo, 0, False)


def test_endless_growth_is_not_passed_off_as_a_number():
    with pytest.raises(Undecided, match="did not settle"):
        supremum(x * sp.sin(x), {x: HALF_LINE})


def test_a_wave_that_dies_down():
    top = supremum(x * exp(-x) * sp.sin(3 * x), {x: HALF_LINE})
    assert top.method == "certified"
    assert abs(top.at[x] - sp.nsolve((x * exp(-x) * sp.sin(3 * x)).diff(x), 0.6)) < 1e-12


def test_a_distribution_function_is_monotone_in_symbolic_shapes():
    top = supremum(BetaCDF(k + s * x, n - k + s - s * x, half), {x: OPEN_UNIT}, [s > 0, k >= 0, k <= n])
    assert summary(top) == (BetaCDF(k, n - k + s, half), 0, False)


def test_an_unknown_function_is_only_searched():
    top = supremum(sp.besselj(1, x), {x: Interval(0, 10)})
    assert top.method == "numerical"
    assert "≈" in str(top.value)
    assert abs(sp.N(top.value, 40) - sp.N(sp.besselj(1, sp.nsolve(sp.besselj(1, x).diff(x), 2, prec=50)), 50)) < 1e-38
    with pytest.raises(Undecided):
        enclose(top.value)


def test_declared_assumptions_do_not_hide_an_end():
    p = sp.Symbol("p", positive=True)
    assert supremum((1 - p) ** 3, {p: UNIT}).at == {p: 0}
    assert supremum(-p, {p: sp.Reals}, [p > 0]).value == 0


def test_where_the_function_is_real_becomes_a_condition():
    top = supremum(sp.sqrt(x - a), {x: UNIT})
    assert (top.value, top.conditions) == (sp.sqrt(1 - a), (a <= 0,))
