import pickle

import mpmath
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from symbelief.exact.powers import BigGamma, Power, big_gamma, power, substitute
from symbelief.exact.special import BetaCDF, GammaCDF

a, b, x = sp.symbols("a b x")
R = sp.Rational
chances = st.fractions(0, 1, max_denominator=12).map(R)


@given(st.integers(1, 60), st.integers(1, 60), chances)
def test_whole_shapes_give_the_binomial_tail(i, j, p):
    n = i + j - 1
    tail = sum(sp.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in range(i, n + 1))
    assert BetaCDF(i, j, p) == tail == BetaCDF(i, j, x).subs(x, p)


@given(st.integers(0, 3), st.integers(1, 3), st.sampled_from([0, R(1, 3), 1]), st.permutations([a, b, x]))
def test_the_order_of_substitution_does_not_matter(i, j, p, order):
    for f in (BetaCDF(a, b, x), BetaCDF(b, a, x), GammaCDF(a, x)):
        values = {a: i, b: j, x: p}
        assert f.subs([(symbol, values[symbol]) for symbol in order]) == substitute(f, values)


def test_zero_shapes_and_ends():
    assert [BetaCDF(0, 2, R(1, 3)), BetaCDF(2, 0, R(1, 3)), GammaCDF(0, 2)] == [1, 0, 1]
    assert [BetaCDF(a, b, 0), BetaCDF(a, b, 1), GammaCDF(a, 0), GammaCDF(a, sp.oo)] == [0, 1, 0, 1]


@pytest.mark.parametrize("n", [7, 5_000, 1_000_000])
@pytest.mark.parametrize("z", [-15, -5, -1, 0, 2, 15])
def test_digits_agree_with_scipy_in_both_tails(n, z):
    p = R(1, 3) * (1 + R(z, 16 if n == 7 else int(n**0.5)))
    value, shape = BetaCDF(R(n, 3), R(2 * n, 3), p), (n / 3, 2 * n / 3, float(p))
    assert float(value) == pytest.approx(special.betainc(*shape), rel=1e-8, abs=0)
    assert float(1 - value) == pytest.approx(special.betaincc(*shape), rel=1e-8, abs=0)
    assert float(GammaCDF(n, 3 * n * p)) == pytest.approx(special.gammainc(n, float(3 * n * p)), rel=1e-5, abs=0)


def test_many_digits_agree_with_the_rewritten_forms():
    for value, form in [(BetaCDF(R(5, 2), R(1, 3), R(2, 7)), sp.betainc), (GammaCDF(R(7, 3), R(1, 2)), sp.lowergamma)]:
        assert abs(sp.N(value, 120) - sp.N(value.rewrite(form), 120)) < R(1, 10**118)


@pytest.mark.parametrize("orders", [(0, 0, 1), (1, 0, 0), (0, 2, 0), (1, 1, 0), (1, 0, 1)])
def test_derivatives_agree_with_differences(orders):
    point = {a: R(5, 2), b: R(7, 2), x: R(1, 4)}
    ours = BetaCDF(a, b, x).diff(*zip(point, orders, strict=True)).subs(point)
    theirs = mpmath.diff(lambda a, b, x: mpmath.betainc(a, b, 0, x, regularized=True), (2.5, 3.5, 0.25), orders)
    assert float(ours) == pytest.approx(float(theirs), rel=1e-12)
    ours = GammaCDF(a, x).diff((a, orders[0]), (x, orders[2])).subs(point)
    theirs = mpmath.diff(lambda a, x: mpmath.gammainc(a, 0, x, regularized=True), (2.5, 0.25), orders[::2])
    assert float(ours) == pytest.approx(float(theirs), rel=1e-12)


def test_lambdify():
    expr = BetaCDF(a, R(5, 2), x) + GammaCDF(a, x)
    expected = special.betainc(1.5, 2.5, [0.1, 0.6]) + special.gammainc(1.5, [0.1, 0.6])
    assert sp.lambdify((a, x), expr, "scipy")(1.5, [0.1, 0.6]) == pytest.approx(expected, rel=1e-13)
    with mpmath.workdps(40):
        value = sp.lambdify((a, x), expr, "mpmath")(mpmath.mpf(3) / 2, mpmath.mpf(1) / 10)
    assert abs(sp.N(expr.subs({a: R(3, 2), x: R(1, 10)}), 40) - sp.Float(value, 40)) < 1e-38


def test_small_powers_are_plain_and_huge_ones_stay_factored():
    assert [power(R(2, 3), 100), power(0, 0), power(x, 10**6)] == [R(2, 3) ** 100, 1, x**10**6]
    assert power(R(-2, 3), 10**6 + 1) == -Power(R(2, 3), 10**6 + 1)
    assert power(2 * x, 10**6) == Power(2, 10**6) * x**10**6
    assert power(R(2, 3), 20_000).rewrite(sp.Pow) == R(2, 3) ** 20_000
    assert big_gamma(5) == 24 and big_gamma(10**6) == BigGamma(10**6)


def test_substitute_keeps_a_large_binomial_probability_small():
    value = substitute(sp.binomial(a, b) * x**b * (1 - x) ** (a - b), {a: 10**6, b: 300_000, x: R(3, 10)})
    assert len(str(value)) < 200
    assert float(value) == pytest.approx(
        float(BetaCDF(300_000, 700_001, R(3, 10)) - BetaCDF(300_001, 700_000, R(3, 10)))
    )


def test_printing_and_pickling():
    assert sp.latex(BetaCDF(a, b, x)) == r"I_{x}\left(a, b\right)"
    for value in (BetaCDF(a, b, x), GammaCDF(a, x).diff(a), power(3, 10**6), big_gamma(10**6)):
        assert pickle.loads(pickle.dumps(value)) == value


def test_text_and_floats_are_read_exactly():
    assert BetaCDF("2", 3, 0.5) == R(11, 16)
    assert GammaCDF("beta", x).args[0] == sp.Symbol("beta")


@pytest.mark.parametrize(("i", "j"), [(300, 701), (998, 3), (3, 998)])
@pytest.mark.parametrize("p", [R(1, 300), R(3, 10), R(2, 3), R(99, 100)])
def test_many_digits_at_large_shapes_agree_with_the_exact_sum(i, j, p):
    assert abs(sp.N(BetaCDF(i, j, p, evaluate=False), 300) / BetaCDF(i, j, p) - 1) < R(1, 10**298)


@pytest.mark.parametrize(("a", "x"), [(40, 1000), (sp.Rational(81, 2), 200), (5000, 9000), (sp.Rational(1, 3), 2**62)])
def test_the_far_gamma_tail_keeps_its_digits(a, x):
    with mpmath.workdps(60):
        expected = mpmath.gammainc(mpmath.mpf(sp.S(a).p) / sp.S(a).q, x, regularized=True)
        assert abs(mpmath.mpf(sp.N(1 - GammaCDF(a, x), 30)) / expected - 1) < 1e-28
