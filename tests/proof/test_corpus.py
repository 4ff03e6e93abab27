import pytest
import sympy as sp

import symbelief as sb
from tests.proof.corpus import FALSE, TRUE, Claim, a, b, half, k, m, same, t, x

# Arguments that the benchmark's corpus does not reach.
FURTHER = [
    same("reflection by the cosine", sp.gamma(half + x) * sp.gamma(half - x), sp.pi / sp.cos(sp.pi * x)),
    same("digamma duplication", sp.digamma(2 * a), (sp.digamma(a) + sp.digamma(a + half)) / 2 + sp.log(2)),
    same("trigamma duplication", 4 * sp.trigamma(2 * a), sp.trigamma(a) + sp.trigamma(a + half)),
    Claim("digamma below the logarithm", sp.digamma(a) < sp.log(a)),
    Claim("digamma rises", sp.digamma(a + b) > sp.digamma(a)),
    Claim("compound interest", (1 + a / b) ** b < sp.exp(a)),
    Claim("weighted means", a**x * b ** (1 - x) <= x * a + (1 - x) * b, (x >= 0, x <= 1)),
    same("even double factorial", sp.factorial2(2 * m), 2**m * sp.factorial(m)),
    same(
        "even Normal moments",
        sp.Integral(t ** (2 * m) * sp.exp(-(t**2) / 2), (t, -sp.oo, sp.oo)),
        sp.sqrt(2 * sp.pi) * sp.factorial2(2 * m - 1),
    ),
    same("Newton's series", sp.Sum(sp.binomial(a, k) * x**k, (k, 0, sp.oo)), (1 + x) ** a, (x**2 < 1,)),
    Claim("a kink anywhere", 4 * sp.Integral(abs(t - x), (t, 0, 1)) >= 1),
    same("harmonic numbers", sp.Sum(1 / k, (k, 1, m)), sp.harmonic(m)),
    same("alternating binomials", sp.Sum((-1) ** k * sp.binomial(a, k), (k, 0, m)), (-1) ** m * sp.binomial(a - 1, m)),
]


def name(claim):
    return claim.name


@pytest.mark.parametrize("claim", [*TRUE, *FURTHER], ids=name)
def test_true_claims_are_proved(claim):
    assert sb.verify(claim.relation, given=claim.given).status == "proved"


@pytest.mark.parametrize("claim", FALSE, ids=name)
def test_false_claims_get_a_counterexample_that_sympy_confirms(claim):
    point = sb.verify(claim.relation, given=claim.given).counterexample
    assert all(condition.subs(point) is sp.true for condition in claim.given)
    assert not any(value.has(sp.Float) or value.free_symbols for value in point.values())
    lhs, rhs = (side.subs(point).doit() for side in claim.relation.args)
    assert claim.relation.func(sp.N(sp.expand_func(lhs - rhs), 80), 0) is sp.false
