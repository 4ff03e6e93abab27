import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from symbelief.errors import InvalidInput
from symbelief.exact.compact import compact

a, b, c = sp.symbols("a b c")
leaves = st.sampled_from([a, b, c, 1 - a, sp.Rational(2, 3), sp.Integer(-1), 1 / (1 + b), sp.exp(c)])
expressions = st.recursive(
    leaves, lambda inner: st.builds(sp.Add, inner, inner) | st.builds(sp.Mul, inner, inner), max_leaves=12
)


@given(expressions, expressions)
def test_the_value_is_kept(top, bottom):
    if sp.cancel(bottom) != 0:
        assert sp.cancel(compact(top, bottom) - top / bottom) == 0


@pytest.mark.parametrize(
    ("top", "bottom", "short"),
    [
        ((1 - b) - (1 - a) * (1 - b), 1, a * (1 - b)),
        (a * (1 - b) + b * (1 - a) + (1 - a) * (1 - b), 1, 1 - a * b),
        (a / (a + b) + b / (a + b), 1, 1),
        (4 - 4 * b, 1 - b, 4),
        (a - a**2, 1 - a**2, a / (1 + a)),
        ((sp.sqrt(2) + 1) * (sp.sqrt(2) - 1), 1, 1),
        ((a + b) ** 2 - a**2 - b**2 - 2 * a * b, c, 0),
    ],
)
def test_short_forms(top, bottom, short):
    assert compact(top, bottom) == short


def test_long_products_are_not_expanded():
    expr = 1 - sp.prod(1 - x for x in sp.symbols("x:40"))
    assert compact(expr) == expr
    assert compact(1 - a ** (10**9)) == 1 - a ** (10**9)


def test_a_hidden_zero_denominator_is_refused():
    with pytest.raises(InvalidInput):
        compact(a, (a + 1) * (a - 1) - a**2 + 1)


def test_powers_with_symbolic_exponents_factor_out():
    expr = 5 ** (2 * a + 6) * 6 ** (-2 * a - 8) * (a + 3) + 5 ** (2 * a + 6) * 6 ** (-2 * a - 6)
    assert compact(expr).subs(a, 1) == expr.subs(a, 1)
