"""The domain of a function survives whatever cancels on the way to its bound."""

import pytest
import sympy as sp
from hypothesis import assume, given
from hypothesis import strategies as st

from symbelief import InvalidInput, Undecided, infimum, level_set, supremum
from tests.proof.test_soundness import value

x, a = sp.symbols("x a")
SPAN = sp.Interval(-2, 2)
parts = st.sampled_from([sp.sqrt(x), sp.log(x), 1 / x, a / x, a * sp.log(x + 1), x - a, sp.sqrt(1 - x), sp.S.One])
kinks = st.sampled_from([sp.Max, sp.Min, sp.Mul, lambda u, v: sp.sign(u) + v, lambda u, v: sp.sign(u * v)])


@given(kinks, parts, parts, st.sampled_from([-1, 0, 1]))
def test_a_level_set_holds_only_points_where_every_part_is_real(kink, u, v, level):
    f = kink(u, v)
    assume(not f.has(sp.log(x) * sp.log(x + 1)))  # the sign of its slope next to 0 is Undecided
    # Some have no closed form in a, and the search for one takes half of the budget.
    region = level_set(f, level, {x: SPAN}, given=[a >= 0, a <= 1] if f.has(a) else [], budget=4)
    for weight in map(sp.S, (0, 1)):
        inside = region.subs(a, weight)
        for point in map(sp.S, ("-2", "-1", "-1/2", "0", "1/3", "1", "2")):
            height = value(f.subs(a, weight), {x: point})
            assert inside.contains(point) == (height is not None and height >= level)


@pytest.mark.parametrize(
    "f",
    ["sign(sqrt(x))", "min(log(x), -x - 5)", "max(sqrt(x), 3)", "sin(log(x))", "sqrt(sign(x))", "x + (-2)^(1/3)"],
)
def test_no_part_that_is_not_real_is_passed_over(f):
    with pytest.raises(InvalidInput, match="real"):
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


def test_the_base_of_an_exponential_is_not_taken_to_be_positive():
    assert infimum((-sp.S.Half) ** x, {x: sp.Range(0, 9)}).value == -sp.S.Half
    top = supremum(a**x, {x: sp.Interval(1, 2)})
    assert [all(each.subs(a, base) for each in top.conditions) for base in (-1, 0, 1)] == [False, True, True]
    low = infimum(a**x, {x: sp.Interval.open(1, sp.oo)}, given=[a >= 0, a < 1])
    assert [low.attained.subs(a, base) for base in (0, sp.S.Half)] == [True, False]
    with pytest.raises(Undecided):
        supremum(a**x, {x: sp.Naturals0})
    with pytest.raises(InvalidInput, match="not real"):
        infimum((-x - 1) ** (1 / x), {x: sp.Interval(1, sp.oo)})


def test_cases_are_not_merged_under_a_formula_that_has_a_pole_in_one():
    assert infimum((x - 2) / (2 - x), {x: sp.Interval.open(a, sp.oo)}).value.subs(a, 1) == -1


def test_a_root_is_out_of_reach_of_a_substitution_for_its_variable():
    region = level_set(x**5 - x, "1/7", {x: SPAN})
    assert region.has(sp.CRootOf)
    assert region.xreplace({x: sp.S.One}) == region
