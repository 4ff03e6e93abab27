import pytest
import sympy as sp
from sympy import Abs, Max, Min, Piecewise, exp, gamma, log, oo, sqrt

from symbelief.exact.implicit import ImplicitRoot
from symbelief.proof.refine import refine
from symbelief.proof.signs import decide, satisfiable
from tests.proof.corpus import counts, m, n, p, q, s, t, tiny, unit, x, y

root = ImplicitRoot(sp.cos(t) - t, t, 0, 1)


@pytest.mark.parametrize(
    ("relation", "given", "answer"),
    [
        (y / n <= 1, counts, True),
        (n - y + s > 0, counts, True),
        (y > n, counts, False),
        (y > 0, counts, None),
        (p * q <= p / 2, unit(p, q), None),
        (x**2 + y**2 >= x * y, (), True),
        (m >= 1, [m > 0], True),
        (x >= 1, [x > 0], None),
        (sp.Ne(2 * m, 3 + 2 * sp.floor(x)), (), True),
        (x**n >= 0, (), None),
        (x**n >= 0, [x >= 0], True),
        (x**n > 0, [x >= 0], None),
        (p**n <= 1, [*unit(p), n >= 0], True),
        (exp(x) < exp(y), [x < y], True),
        (log(x) < 2, [x < exp(2)], True),
        (gamma(x) > 0, (), None),
        (gamma(n - y + 1) > 0, counts, True),
        (x < sp.pi, [x < 3], True),
        (x < root, [x < sp.Rational(7, 10)], True),
        (x < root, [x < sp.Rational(3, 4)], None),
        ((x - tiny) * (x + tiny) < 0, [Abs(x) < tiny], True),
        (x < oo, (), True),
        (Piecewise((oo, x > 0), (0, True)) + 1 > x**2, (), None),
        # A branch that is not taken asks nothing of x.
        (Piecewise((sqrt(x), x > 0), (0, True)) + x >= 0, (), None),
        ((x > 0) & (log(x) < x), (), None),
        ((x <= 0) | (log(x) < x), (), True),
    ],
)
def test_decide(relation, given, answer):
    assert decide(relation, given) is answer


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ((), True),
        ([x > 0, x < 0], False),
        ([sp.Eq(x**2, 2)], True),
        ([m > 0, m < 1], False),
        ([log(x) > 2], True),
        ([log(x) > x], False),
        ([sqrt(x) >= 0, x < 0], False),
        ([gamma(s) < sp.S.Half], None),
    ],
)
def test_satisfiable(given, answer):
    assert satisfiable(given) is answer


@pytest.mark.parametrize(
    ("expr", "given", "refined"),
    [
        (Min(p, p**2, 2), unit(p), p**2),
        (Max(p, q, p * q), unit(p, q), Max(p, q)),
        (exp(Abs(y - n)), counts, exp(n - y)),
        (sp.sign(n) + sp.Heaviside(-n), counts, 1),
        (Piecewise((0, y > n), (1, y < 0), (2, True)), counts, 2),
        (Piecewise((Abs(x), x > 1), (7, x > 2), (Max(x, 1), True)), (), Piecewise((x, x > 1), (1, True))),
        (Piecewise((1, (p >= 0) & (p < q)), (0, p >= q)), unit(p), Piecewise((1, p < q), (0, True))),
        (sp.Integral(Abs(x), (x, -1, 1)), [x > 0], sp.Integral(Abs(x), (x, -1, 1))),
    ],
)
def test_refine(expr, given, refined):
    assert refine(expr, given) == refined


@pytest.mark.parametrize("operator", ["<=", ">="])
def test_nothing_is_proved_of_a_sum_with_infinity(operator):
    assert decide(sp.Rel(oo + x, 0, operator, evaluate=False)) is None
