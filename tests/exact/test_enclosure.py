import pytest
import sympy as sp

from symbelief.errors import InvalidInput, TooLarge, Undecided
from symbelief.exact.enclosure import compare, constant_sign, enclose
from symbelief.exact.powers import big_gamma, power

R, x = sp.Rational, sp.Symbol("x")
TINY = sp.exp(sp.Integer(10) ** -300) - 1


@pytest.mark.parametrize("value", [sp.pi, -sp.exp(200), sp.exp(-200), TINY, sp.CRootOf(x**5 - x - 1, 0)])
@pytest.mark.parametrize("digits", [1, 50])
def test_brackets_to_significant_digits(value, digits):
    low, high = enclose(value, digits)
    reference = R(value.evalf(150, maxn=1000))
    assert low.is_Rational and low <= reference <= high
    assert high - low < abs(reference) / 10**digits


def test_rationals_and_hidden_zeros():
    assert enclose(0.8) == (R(4, 5), R(4, 5))
    low, high = enclose(sp.sin(1) ** 2 + sp.cos(1) ** 2 - 1, 20)
    assert -R(1, 10**20) < low <= 0 <= high < R(1, 10**20)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((x,), InvalidInput),
        ((sp.oo,), InvalidInput),
        ((sp.pi, 0), InvalidInput),
        ((sp.pi, 2.5), InvalidInput),
        ((sp.pi, 10**9), TooLarge),
        ((sp.exp(10**12),), TooLarge),
        ((sp.Function("g")(1),), Undecided),
        ((sp.sign(sp.sin(1) ** 2 + sp.cos(1) ** 2 - 1, evaluate=False),), Undecided),
    ],
)
def test_refusals(arguments, error):
    with pytest.raises(error):
        enclose(*arguments)


def test_signs():
    assert constant_sign(TINY) == 1
    assert constant_sign(sp.sqrt(2) + sp.sqrt(3) - sp.sqrt(5 + 2 * sp.sqrt(6))) == 0
    assert constant_sign(sp.log(12) - 2 * sp.log(2) - sp.log(3)) == 0
    assert constant_sign(x) is None
    assert compare(power(R(1, 4), 20_000), power(R(1, 2), 40_000)) == 0
    assert compare(big_gamma(2001), 2000 * big_gamma(2000)) == 0
    assert [compare(sp.pi, sp.oo), compare(sp.oo, sp.oo), compare(sp.oo, -sp.oo)] == [-1, 0, 1]


def test_huge_powers_cancel_without_being_multiplied_out():
    n = 10**12
    assert compare(power(R(3, 10), n) * power(R(10, 3), n + 1), R(10, 3)) == 0
    assert compare(power(R(3, 10), n) * power(R(10, 3), n + 1), R(10, 3) + R(1, 10**50)) == -1
    with pytest.raises(TooLarge):
        power(3, n).multiplied_out()
