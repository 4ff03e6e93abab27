from concurrent.futures import ThreadPoolExecutor

import flint
import pytest
import sympy as sp
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from symbelief.errors import Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import FUNCTIONS, compile_balls, to_ball, to_rational
from symbelief.exact.budget import budget
from symbelief.exact.special import BetaCDF, GammaCDF

x, y = sp.symbols("x y")
R = sp.Rational

EXPRESSIONS = [
    x**2 - x**3 + 1 / (x + 5) ** 2,
    sp.sqrt(x) + x ** R(7, 3) + (x + 5) ** x,
    sp.exp(x) * sp.sin(x) + sp.atan(x) - sp.cosh(x) * sp.tanh(x),
    sp.log(x) + sp.loggamma(x) + sp.digamma(x) + sp.polygamma(2, x),
    sp.gamma(x) + sp.factorial(x) + sp.binomial(x, 3) + sp.binomial(7, x),
    sp.beta(x + 5, x + R(9, 2)) + sp.catalan(x + 5),
    sp.erf(x) + sp.erfc(x**2) + sp.uppergamma(R(5, 2), x + 5) + sp.lowergamma(x + 5, 2),
    sp.LambertW(x),
    sp.LambertW(-sp.exp(-1 - x**2), -1),
    sp.Abs(x - 1) + sp.Min(x, x**2, 1) - sp.Max(x, 0) + sp.sign(x) + sp.floor(x) + sp.Heaviside(x),
    sp.Piecewise((sp.log(x), (x > 1) & (x <= 2)), (7, sp.Eq(x, 0) | (x < -1)), (x, True)),
    x * sp.CRootOf(y**5 - 3 * y - 1, 1) + sp.pi * sp.EulerGamma,
]
eighths = st.integers(-24, 32).map(lambda n: R(n, 8))


def holds(ball, value):
    return ball.overlaps(arb(str(value), "1e-25") * (1 + arb(0, "1e-25")))


@pytest.mark.parametrize("expr", EXPRESSIONS, ids=range(len(EXPRESSIONS)))
@given(st.lists(eighths, min_size=3, max_size=3).map(sorted))
def test_a_box_holds_the_value_of_each_point(expr, points):
    lo, point, hi = points
    value = sp.N(expr.subs(x, point), 30)
    if value.is_real:
        f = compile_balls(expr, [x])
        with precision(120):
            assert holds(f(to_ball(lo).union(to_ball(hi))), value)
            assert holds(f(to_ball(point)), value)


@pytest.mark.parametrize("expr", EXPRESSIONS, ids=range(len(EXPRESSIONS)))
def test_a_point_gives_a_narrow_ball(expr):
    with precision(120):
        assert compile_balls(expr, [x])(arb(4) / 3).rel_accuracy_bits() > 100


def test_powers_stay_finite_at_zero():
    with precision(64):
        assert -0.001 < compile_balls(x**2, [x])(arb(0, 1)) < 1.001
        assert -0.001 < compile_balls(x**y, [x, y])(arb(0.5, 0.5), arb(0.5, 0.25)) < 1.001
        assert compile_balls(x**y, [x, y])(arb(0), arb(0)) == 1
        assert not compile_balls(1 / x, [x])(arb(0, 1)).is_finite()
        assert not compile_balls(sp.sqrt(x), [x])(arb(-1)).is_finite()


@pytest.mark.parametrize("expr", [BetaCDF(x, 3 - x, y), GammaCDF(x, y), BetaCDF(x, 2 * x, y).diff(x)])
def test_distribution_functions_on_boxes(expr):
    with precision(64):
        box = compile_balls(expr, [x, y])(arb(1.5, 0.125), arb(0.5, 0.125))
    assert box.is_finite()
    for a in (R(11, 8), R(13, 8)):
        for b in (R(3, 8), R(5, 8)):
            assert holds(box, sp.N(expr.subs({x: a, y: b}), 30))


def test_relations_have_three_values():
    f = compile_balls((x > 0) & (x < 2), [x])
    with precision(64):
        assert [f(arb(1, 0.5)), f(arb(2, 0.5)), f(arb(3, 0.5))] == [True, None, False]


def test_unknown_functions_and_symbols_are_refused():
    for expr in (sp.Function("g")(x), x + y):
        with pytest.raises(Undecided):
            compile_balls(expr, [x])


def test_threads_get_the_digits_of_one_thread():
    def digits(bits):
        with precision(bits):
            return [to_rational(to_ball(sp.exp(sp.pi) + sp.log(n)).mid()) for n in range(2, 100)]

    before, sizes = flint.ctx.prec, [40, 3000, 90, 700] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(digits, sizes)) == list(map(digits, sizes))
    assert flint.ctx.prec == before


def test_the_budget_also_ends_a_wait_for_the_precision():
    def wait():
        with budget(0.05), precision(64):
            pass

    with precision(100), ThreadPoolExecutor(1) as pool, pytest.raises(Undecided):
        pool.submit(wait).result()


@pytest.mark.parametrize("outer", [kind for kind in FUNCTIONS if 1 in kind.nargs], ids=str)
def test_an_unknown_argument_gives_no_false_bound(outer):
    with precision(64):
        for inner in (1 / x, sp.log(x), sp.gamma(x)):
            f = compile_balls(outer(inner), [x])
            assert all(f(arb(1, 2)).overlaps(f(arb(point))) for point in (0.25, 0.75, 1.5, 2.75))
