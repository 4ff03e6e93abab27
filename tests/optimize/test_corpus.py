import pytest
import sympy as sp

from symbelief import enclose, infimum, supremum
from tests.optimize.corpus import CORPUS, reference


@pytest.mark.parametrize("problem", CORPUS, ids=lambda problem: problem.name)
def test_value_and_rung(problem):
    found = (supremum if problem.sign > 0 else infimum)(problem.f, problem.domain, problem.given)
    expected = reference(problem)
    assert found.method == problem.method
    assert not found.value.has(sp.Float)
    if expected.is_Float:
        low, high = enclose(found.value, 50)
        assert abs((low + high) / 2 / expected - 1) < 1e-49
    else:
        assert found.value == expected
