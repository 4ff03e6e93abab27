import pytest
import sympy as sp

import symbelief as sb
from tests.proof.corpus import FALSE, TRUE


def name(claim):
    return claim.name


@pytest.mark.parametrize("claim", TRUE, ids=name)
def test_true_claims_are_proved(claim):
    assert sb.verify(claim.relation, given=claim.given).status == "proved"


@pytest.mark.parametrize("claim", FALSE, ids=name)
def test_false_claims_get_a_counterexample_that_sympy_confirms(claim):
    point = sb.verify(claim.relation, given=claim.given).counterexample
    assert all(condition.subs(point) is sp.true for condition in claim.given)
    assert not any(value.has(sp.Float) or value.free_symbols for value in point.values())
    lhs, rhs = (side.subs(point).doit() for side in claim.relation.args)
    assert claim.relation.func(sp.N(sp.expand_func(lhs - rhs), 80), 0) is sp.false
