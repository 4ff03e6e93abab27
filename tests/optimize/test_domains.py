"""The domain of a function survives whatever cancels on the way to its bound."""

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from symbelief import InvalidInput, infimum, level_set, supremum
from tests.proof.test_soundness import value

x, a = sp.symbols("x a")
SPAN = sp.Interval(-2, 2)
parts = st.sampled_from([sp.sqrt(x), sp.log(x), 1 / x, a / x, a * sp.log(x + 1), x - a, sp.sqrt(1 - x), sp.S.One])
kinks = st.sampled_from([sp.Max, sp.Min, sp.Mul, lambda u, v: sp.sign(u) + v, lambda u, v: sp.sign(u * v)])


@given(kinks, parts, parts, st.sampled_from([-1, 0, 1]))
def test_a_level_set_holds_only_points_where_every_part_is_real(kink, u, v, level):
    f = kink(u, v)
    region = level_set(f, level, {x: SPAN}, given=[a >= 0, a <= 1] if f.has(a) else [])
    for weight in map(sp.S, (0, 1)):
        inside = region.subs(a, weight)
        for point in map(sp.S, ("-2", "-1", "-1/2", "0", "1/3", "1", "2")):
            height = value(f.subs(a, weight), {x: point})
            assert inside.contains(point) == (height is not None and height >= level)


@pytest.mark.parametrize("f", [sp.sign(sp.sqrt(x)), sp.Min(sp.log(x), -x - 5), sp.Max(sp.sqrt(x), x + 3)], ids=str)
def test_a_kink_hides_no_part_that_is_not_real(f):
    with pytest.raises(InvalidInput, match="not real"):
        infimum(f, {x: SPAN})


def test_a_pole_within_a_case_is_left_out_though_it_cancels():
    f = x**3 * sp.Piecewise((1 / x, x < 1), (1, True))
    assert infimum(f, {x: SPAN}).attained is False
    assert level_set(f, 0, {x: SPAN}) == SPAN - sp.FiniteSet(0)


def test_text_keeps_the_domain_that_sympy_cancels():
    assert infimum("sqrt(x)^2", {x: SPAN}).at == {x: 0}
    assert infimum("x^3/x", {x: SPAN}).attained is False
    assert level_set("x/x", 1, {x: SPAN}) == SPAN - sp.FiniteSet(0)
    assert supremum("a*x/a", {x: SPAN}).conditions == (sp.Ne(a, 0),)
    assert supremum("1/(2*x^2)", {x: sp.Interval(1, 2)}).problem.constraints == ()
    with pytest.raises(InvalidInput, match="nowhere"):
        supremum("x + sqrt(-1)^2", {x: SPAN})
