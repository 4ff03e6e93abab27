from itertools import product

import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from symbelief.proof.merging import merge_cases

a, b, x = sp.symbols("a b x")
relations = st.sampled_from([a > 0, a >= 1, a > b, b < 0, b <= 1, sp.Eq(a, b), sp.Eq(a, 0), a * b > 1, sp.Ne(b, 1)])
conditions = st.one_of(relations, st.builds(sp.And, relations, relations), st.builds(sp.Or, relations, relations))


def choices(values):
    rows = st.lists(st.tuples(values, conditions), min_size=1, max_size=2)
    return st.builds(lambda rows, last: sp.Piecewise(*rows, (last, True)), rows, values)


formulas = st.sampled_from([0, 1, a, b])


@given(choices(formulas | choices(formulas)), choices(formulas), st.sampled_from([(), (a >= 0,), (a <= b, b < 2)]))
def test_the_value_is_the_same_wherever_the_conditions_hold(first, second, facts):
    value = first - 2 * second
    shorter = merge_cases(value, facts)
    for point in product(map(sp.S, [-1, 0, sp.S.Half, 1, 3]), repeat=2):
        at = dict(zip((a, b), point, strict=True))
        if all(fact.xreplace(at) for fact in facts):
            assert shorter.xreplace(at) == value.xreplace(at)


def test_each_formula_comes_once_and_under_a_short_condition():
    value = sp.Piecewise((0, (a > 0) & (a > b)), (b, a > 0), (0, b < a), (b, True))
    assert merge_cases(value, ()) == sp.Piecewise((0, a > b), (b, True))


def test_cases_that_guard_a_condition_or_sit_in_an_integral_are_left_alone():
    guarded = sp.Piecewise((0, sp.Eq(a, 0)), (1, b / a > 1), (0, True))
    inside = sp.Integral(sp.Piecewise((1, x > a), (0, True)), (x, 0, 1)) + 1
    both = inside + sp.Piecewise((1, x > a), (0, True))
    assert merge_cases(both, ()) == sp.Piecewise((inside + 1, x > a), (inside, True))
    assert (merge_cases(guarded, ()), merge_cases(inside, ())) == (guarded, inside)
