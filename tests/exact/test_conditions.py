from types import SimpleNamespace

import pytest
import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import as_conditions, as_substitution, substitute_conditions

p, q = sp.symbols("p q")
n = sp.Symbol("n", integer=True)


def test_conditions_come_from_relations_text_and_objects():
    holder = SimpleNamespace(conditions=(p >= 0, n > 1))
    assert as_conditions([holder, ["n < 5", p <= 0.5], p >= 0]) == (p >= 0, n > 1, n < 5, p <= sp.S.Half)


@pytest.mark.parametrize(("given", "cause"), [(p == q, "sympy.Eq"), (p, "relation"), ("1 > 2", "false")])
def test_what_is_no_condition_is_refused(given, cause):
    with pytest.raises(InvalidInput, match=cause):
        as_conditions([given])


def test_a_substitution_is_exact_and_takes_names():
    assert as_substitution({"n": 3.0, p: "1/n"}, [n, p]) == {n: 3, p: 1 / n}


@pytest.mark.parametrize(("mapping", "cause"), [({n: 0.5}, "integer"), ({sp.Symbol("n"): 1}, "two different symbols")])
def test_a_substitution_respects_declarations(mapping, cause):
    with pytest.raises(InvalidInput, match=cause):
        as_substitution(mapping, [n])


def test_substituting_keeps_open_conditions_and_names_a_broken_one():
    assert substitute_conditions([p >= 0, p + q <= 1], {p: sp.S.One}) == (q + 1 <= 1,)
    with pytest.raises(InvalidInput, match="p = -1 breaks the condition p >= 0"):
        substitute_conditions([p >= 0], {p: sp.S.NegativeOne})


def test_membership_becomes_relations_and_predicates_are_refused():
    x = sp.Symbol("x")
    assert set(as_conditions(sp.Contains(x, sp.Interval.Lopen(0, 0.5)))) == {sp.Lt(0, x), x <= sp.S.Half}
    with pytest.raises(InvalidInput, match="declare it"):
        as_conditions(sp.Q.positive(x))


def test_text_keeps_the_domain_that_cancels_and_no_more():
    p, q = sp.symbols("p q")
    assert set(as_conditions("sqrt(p)^2 < 1")) == {p >= 0, p < 1}
    assert set(as_conditions("p*q/p > 0")) == {sp.Ne(p, 0), q > 0}
    assert as_conditions("1/(2*p*q^2) > 1") == (1 / (2 * p * q**2) > 1,)
