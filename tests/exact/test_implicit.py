import pickle
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import pytest
import sympy as sp
from sympy import E, Piecewise, exp, log, oo, pi, sqrt

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_ball
from symbelief.exact.budget import budget
from symbelief.exact.enclosure import constant_sign, enclose, is_numerical
from symbelief.exact.implicit import ImplicitIntegral as Integral
from symbelief.exact.implicit import ImplicitRoot as Root
from symbelief.exact.implicit import ImplicitSum as Sum
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.powers import big_gamma, power
from symbelief.exact.special import BetaCDF, GammaCDF

x, y, k, w = sp.symbols("x y k w")
R = sp.Rational
HALF, THIRD = R(1, 2), R(1, 3)
DOTTIE = Root(sp.cos(x) - x, x, 0, 1)

CERTIFIED = [
    (Root(x * exp(1 - x) - HALF, x, 1, oo), -sp.LambertW(-1 / (2 * E), -1)),
    (Root(log(x) + 1000, x, 0, 1), exp(-1000)),
    (Root(x**3 + 2, x, -oo, oo), -sp.cbrt(2)),
    (Root((x - THIRD) ** 3, x, 0, 1), THIRD),
    (Root(power(4, 500_000) * (x - x**2) ** 500_000 - HALF, x, 0, HALF), (1 - sqrt(1 - exp(-log(2) / 500_000))) / 2),
    (Root(x**3 - Root(x**2 - 2, x, 0, 2), x, 0, 2), sp.root(2, 6)),
    (Root(Integral(exp(-(y**2)), (y, 0, x)) - HALF, x, 0, 3), sp.erfinv(1 / sqrt(pi))),
    (Integral(1 / sqrt(1 - x**2), (x, -1, 1)), pi),
    (Integral(log(x) * log(1 - x), (x, 1, 0)), pi**2 / 6 - 2),
    (Integral(x ** R(-999, 1000), (x, 0, 1)), 1000),
    (Integral(1 / (1 + x**2), (x, oo, -oo)), -pi),
    (Integral(exp(x), (x, -oo, DOTTIE)), exp(DOTTIE)),
    (
        Integral(x**300_000 * (1 - x) ** 700_000, (x, 0, 1)),
        big_gamma(300_001) * big_gamma(700_001) / big_gamma(1_000_002),
    ),
    (Integral(x**10**6 * exp(-1000 * x), (x, 0, oo)), big_gamma(10**6 + 1) / power(1000, 10**6 + 1)),
    (Integral(exp(-(10**6) * (x - 1000) ** 2) + exp(-(x**2)), (x, -oo, oo)), sqrt(pi) * R(1001, 1000)),
    (Integral(1 / sqrt(abs(x - THIRD)), (x, 0, 1)), 2 * sqrt(THIRD) + 2 * sqrt(2 * THIRD)),
    (Integral(Piecewise((x, x**2 < HALF), (0, True)), (x, 0, 1)), R(1, 4)),
    (Integral(sp.Min(x, sp.cos(x)), (x, 0, 1)), DOTTIE**2 / 2 + sp.sin(1) - sp.sin(DOTTIE)),
    (Integral(BetaCDF(R(5, 2), R(7, 2), x), (x, 0, 1)), R(7, 12)),
    (Integral(exp(-x) * y**2, (x, 0, oo), (y, 0, 1)), THIRD),
    (Sum(k**2 * 1000**k / sp.factorial(k), (k, 0, oo)), 1_001_000 * exp(1000)),
    (Sum(sp.Min(k, 3) * sp.binomial(k + 2, k) / 2**k, (k, 0, oo)), R(33, 2)),
    (Sum(sp.binomial(k, 50) / 2**k, (k, 0, oo)), 2),
    (Sum(exp(-(k**2)), (k, -oo, oo)), sum(exp(-(j**2)) for j in range(-12, 13))),
    (Sum(1 / k, (k, 1, 500)), sp.harmonic(500)),
]
NUMERICAL = [
    (Integral(x / (exp(x) - 1), (x, 0, oo)), pi**2 / 6),
    (Integral(Root(x * exp(1 - x) - w, x, 0, 1), (w, 0, 1)), 3 - E),
    (Integral(Root(x * exp(1 - x) - w, x, 1, oo), (w, 0, 1)), 3),
    (Integral(exp(-x * y), (x, 0, 1), (y, 0, 1)), sp.EulerGamma - sp.Ei(-1)),
    (Integral(Piecewise((x * y, x > y), (0, True)), (x, 0, 1), (y, 0, 1)), R(1, 8)),
    (Integral(sp.Si(x), (x, 0, 1)), sp.Si(1) + sp.cos(1) - 1),
    (Sum(k ** R(-3, 2), (k, 1, oo)), sp.zeta(R(3, 2))),
    (Sum((-1) ** k / k, (k, 1, oo)), -log(2)),
    (Sum(sp.beta(4, k + R(5, 2)), (k, 0, oo)), sp.beta(3, R(5, 2))),
]


@pytest.mark.parametrize(("value", "expected"), CERTIFIED, ids=range(len(CERTIFIED)))
def test_certified_values_are_bracketed(value, expected):
    low, high = (sp.N(end, 60) / sp.N(expected, 60) for end in enclose(value, 30))
    assert min(low, high) - R(1, 10**55) <= 1 <= max(low, high) + R(1, 10**55)
    assert abs(high - low) < R(1, 10**30)


@pytest.mark.parametrize(("value", "expected"), NUMERICAL, ids=range(len(NUMERICAL)))
def test_numerical_values_have_digits_but_no_proof(value, expected):
    assert abs(sp.N(value, 25) / sp.N(expected, 30) - 1) < 1e-24
    assert is_numerical(2 * value + 1) and constant_sign(value) is None
    assert "≈" in str(value) and r"\approx" in sp.latex(value)
    with pytest.raises(Undecided, match="numerical"):
        enclose(value)


def test_proved_divergence_is_infinite():
    assert Integral(1 / x, (x, 0, 1)) == Integral(1 / sqrt(x), (x, 1, oo)) == Sum(1 / k, (k, 1, oo)) == oo
    assert Integral(-1 / (x - THIRD) ** 2, (x, 0, 1)) == -Sum(2**k, (k, 0, oo)) == -oo


@pytest.mark.parametrize(
    "value",
    [
        Integral(1 / x, (x, -1, 1)),
        Integral(1 / (x * log(x)), (x, 2, oo)),
        Integral(sp.sin(x), (x, 0, oo)),
        Integral(1 / (x**2 - HALF) ** 2, (x, 0, 1)),
        Integral(sqrt(x), (x, -1, 1)),
        Integral(1 / (x + y) ** 2, (x, 0, 1), (y, 0, 1)),
        Sum((-1) ** k, (k, 0, oo)),
        Sum(1 / (k * log(k)), (k, 2, oo)),
        Root(1 / (x - THIRD), x, 0, 1),
        Root(x**2 + 1, x, 0, 1),
    ],
    ids=range(10),
)
def test_what_has_no_value_is_never_a_number(value):
    with pytest.raises(Undecided), budget(2):
        sp.N(value)


def test_digits_survive_cancellation():
    root = Root(x**2 - 2, x, 1, 2)
    close = R(sp.N(sqrt(2), 60))
    assert sp.N(root - close, 20) == sp.N(sqrt(2) - close, 20)
    assert str(sp.N(root, 500)) == str(sp.N(sqrt(2), 500))
    assert abs(float(Integral(x * exp(-(x**2)), (x, -oo, oo)))) < 1e-50


def test_arithmetic_and_comparisons():
    assert 0 < DOTTIE < 1 and DOTTIE.is_positive and DOTTIE - DOTTIE == 0
    assert [sp.Min(DOTTIE, 1), sp.Max(DOTTIE, HALF), abs(-DOTTIE), sp.floor(10 * DOTTIE)] == [DOTTIE] * 3 + [7]
    assert DOTTIE in sp.Interval(0, 1) and sp.Interval(0, DOTTIE) & sp.Interval(HALF, 1) == sp.Interval(HALF, DOTTIE)
    assert float(DOTTIE) == float(mpmath.findroot(lambda t: mpmath.cos(t) - t, 1)) == sp.lambdify(x, DOTTIE * x)(1)
    assert sp.simplify(DOTTIE + x) == sp.expand(DOTTIE + x) == DOTTIE + x


def test_bound_symbols():
    root = Root(x**2 - w, x, 0, 10)
    assert root.free_symbols == {w} and sp.N(root) == root
    assert root.subs(x, 1) == root.xreplace({x: 1}) == root
    for renamed in (root.subs(w, x), root.xreplace({w: x})):
        assert renamed.free_symbols == {x} and float(renamed.subs(x, 2)) == 2**0.5
    assert float(root.evalf(subs={w: 2})) == 2**0.5 and not root.subs(w, 0.1).has(sp.Float)
    assert float(Integral(x, (x, 0, x)).subs(x, 3)) == 4.5


def test_a_root_at_an_end_is_that_end():
    assert Root(x * exp(1 - x) - w, x, 0, 1).subs(w, 1) == 1
    assert float(Root(x * (x - THIRD), x, 0, 1)) == 1 / 3


def test_derivatives():
    assert float(Root(x**2 - w, x, 0, 10).diff(w).subs(w, 4)) == 0.25
    assert float(Integral(exp(w * x), (x, 0, w)).diff(w).subs(w, 1)) == pytest.approx(float(E + 1), rel=1e-14)
    assert float(Sum(w**k, (k, 0, oo)).diff(w).subs(w, HALF)) == 4


def test_printing_and_pickling():
    assert str(DOTTIE) == f"Root({sp.cos(x) - x} = 0, 0 <= x <= 1)"
    assert r"\int\limits_{0}^{1} x^{x}\, dx" in sp.latex(Integral(x**x, (x, 0, 1)))
    for value in (DOTTIE, Integral(x**w, (x, 0, 1)), Sum(w**k, (k, 0, oo)), NUMERICAL[3][0]):
        assert pickle.loads(pickle.dumps(value)) == value


def test_bad_ranges():
    for build in (lambda: Integral(x, (0, 1)), lambda: Sum(k, (k, HALF, 9)), lambda: Root(x, "x", 0, 1)):
        with pytest.raises(InvalidInput):
            build()


def test_the_budget_ends_an_integral_and_leaves_the_precision():
    with pytest.raises(Undecided, match="budget"), budget(0.1):
        sp.N(Integral(x**x, (x, 0, 2)), 3000)
    assert (flint.ctx.prec, mpmath.mp.prec) == (53, 53)


def test_threads_get_the_same_brackets():
    def bracket(digits):
        return enclose(Integral(exp(-(x**3)), (x, 0, DOTTIE)), digits)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(bracket, range(10, 90, 10))) == list(map(bracket, range(10, 90, 10)))


class AtUpperEnd(ImplicitNumber):
    def _ball_(self):
        f, (variable, _, hi) = self.args
        return to_ball(f.subs(variable, hi))


def test_a_subclass_needs_one_method():
    value = AtUpperEnd(w * exp(x), sp.Tuple(x, 0, 1))
    assert float(value.subs(w, 2)) == float(2 * E)
    assert float(Root(value - 1, w, 0, 1)) == float(1 / E)


def test_a_series_is_extrapolated_only_once_it_has_settled():
    expected = 10**4 * (sp.zeta(3) + mpmath.psi(2, 10**4 + 1) / 2) + mpmath.psi(1, 10**4 + 1)
    assert float(Sum(sp.Max(1 / k**2, 10**4 / k**3), (k, 1, oo))) == pytest.approx(float(expected), rel=1e-14)
    assert float(Sum(w**k, (k, 0, oo)).subs(w, 0)) == 1


def test_a_bound_symbol_is_not_mistaken_for_the_free_one():
    assert not DOTTIE.has(x) and Root(sp.cos(x) - x, x, 0, 1) == DOTTIE
    assert sp.Poly(DOTTIE * x + 1, x).all_coeffs() == [DOTTIE, 1]
    inner = Root(x**2 - w, x, 0, 10).subs(w, x)
    assert float(Integral(inner * DOTTIE, (x, 1, 4)) / DOTTIE) == pytest.approx(14 / 3, rel=1e-14)


def test_substitution_keeps_a_clipped_lambert_branch():
    f = sp.Max(0, 5 + sp.LambertW(-w / 3, -1), evaluate=False)
    expected = mpmath.quad(lambda t: 5 + mpmath.lambertw(-t / 3, -1).real, [0.5, 1])
    assert float(Integral(f, (w, HALF, 1))) == pytest.approx(float(expected), rel=1e-13)
    assert float(Integral(f, (w, 0, HALF**6))) == 0
    clipped = mpmath.quad(lambda t: 5 + mpmath.lambertw(-t / 3, -1).real, [15 * mpmath.exp(-5), 0.5])
    assert float(Integral(f, (w, 0, 1))) == pytest.approx(float(clipped + expected), rel=1e-13)


def test_an_estimated_radius_covers_the_dropped_terms():
    t, shape = sp.Symbol("t"), sp.Rational(1, 13)
    integral = Integral(sp.exp(shape * t) / (1 + sp.exp(t)) ** (2 * shape), (t, -sp.oo, sp.oo))
    with precision(240):
        assert compile_balls(integral, estimate=True)().overlaps(compile_balls(sp.beta(shape, shape))())


@pytest.mark.parametrize(
    ("f", "reference"),
    [
        (BetaCDF(sp.S(5) / 2, sp.S(7) / 3, 1 - x**2), lambda t: mpmath.betainc(2.5, 7 / 3, 0, 1 - t**2, True)),
        (BetaCDF(sp.S(5) / 2, sp.S(1) / 3, exp(-x)), lambda t: mpmath.betainc(2.5, 1 / 3, 0, mpmath.exp(-t), True)),
        (10**22 * GammaCDF(22, x) * exp(-x), lambda t: 1e22 * mpmath.gammainc(22, 0, t, True) * mpmath.exp(-t)),
    ],
)
def test_rounding_in_the_integrand_does_not_stall_quadrature(f, reference):
    low, high = enclose(Integral(f, (x, 0, 1)), 20)
    assert [float(low), float(high)] == pytest.approx([float(mpmath.quad(reference, [0, 1]))] * 2, rel=1e-12)


def test_sympy_does_not_expand_the_equation_of_a_root():
    t = sp.Symbol("t")
    root = Root((t + sp.sqrt(1 + t**2)) ** 60 * (3 + t + sp.sqrt(2 + t)) ** 50 - 10**40, t, 0, 1)
    assert sp.expand(2 * (1 + root)) == 2 + 2 * root
    assert (sp.log(root) < 0) is sp.true


def test_the_argument_of_a_distribution_function_may_touch_its_end():
    x, half = sp.Symbol("x"), sp.S.Half
    # I(1/2, 1/2) at 4x(1 - x) is 4 asin(sqrt(x)) / pi up to x = 1/2, and at x its mean is 1/2.
    for z, expected in ((4 * x * (1 - x), 2 / sp.pi), (sp.Min(1, 2 * x), 3 * half / 2)):
        low, high = enclose(Integral(BetaCDF(half, half, z), (x, 0, 1)), 10)
        assert low <= expected <= high


def test_an_integral_is_infinite_only_if_no_other_part_can_offset_it():
    x = sp.Symbol("x")
    assert Integral(sp.cos(3 * x) / x, (x, 0, 1)) == sp.oo
    for f, lo in ((1 / x - 1 / (2 * x**2 - 1) ** 2, 0), (x**x / x, -1), (1 / x - sp.exp(1 / (1 - x)), 0)):
        assert Integral(f, (x, lo, 1)) != sp.oo


def test_a_root_that_is_a_simple_fraction_becomes_one_under_subs():
    x, c = sp.symbols("x c")
    root = Root(x * exp(x) - c, x, 0, 2)
    assert root.subs(c, sqrt(E) / 2) == sp.S.Half
    assert isinstance(root.subs(c, sqrt(E) / 2 + sp.Rational(1, 10**40)), Root)
