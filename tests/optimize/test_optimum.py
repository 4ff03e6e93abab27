import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import mpmath
import pytest
import sympy as sp
from sympy import Interval, Rational, exp

import symbelief as sb
from tests.optimize.corpus import UNIT, a, bump, half, x, y

EXAMPLES = [
    (x * (1 - x), {x: UNIT}),
    (a * x * (1 - x), {x: UNIT}),
    (x**2 * exp(-3 * x) * (1 - exp(-x)), {x: UNIT}),
    (bump(0, 1) + a * bump(3, 1), {x: sp.Reals}),
    (sp.sin(3 * x) * sp.cos(2 * y) + x * y / 5, {x: UNIT, y: UNIT}),
    (sp.besselj(1, x), {x: Interval(0, 3)}),
]


@pytest.mark.parametrize(("f", "domain"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_optimum_is_a_value_that_prints_and_derives(f, domain):
    top = sb.supremum(f, domain)
    copy = pickle.loads(pickle.dumps(top))
    assert copy == top == sb.supremum(f, domain)
    assert hash(copy) == hash(top)
    assert top.method in str(top)
    assert "sup" in sb.latex(top)
    assert all(sb.verify(step.claim, given=step.conditions) for step in sb.derive(top) if step.claim is not None)
    with pytest.raises(AttributeError):
        top.value = 0


def test_the_losing_candidates_are_kept():
    top = sb.infimum(x - x**3, {x: Interval(-1, 2)})
    assert {candidate.value for _, candidate in top.candidates} == {-2 * sp.sqrt(3) / 9, -6}


def test_input_as_users_give_it():
    expected = sb.supremum(x * (1 - x), {x: Interval(0, Rational(1, 5))})
    assert sb.supremum("x*(1 - x)", {"x": (0, 0.2)}) == expected
    assert sb.supremum(x * (1 - x), {x: Interval(0, 0.2)}) == expected
    assert sb.supremum(x * (1 - x), {x: UNIT}, "x <= 20%").value == expected.value
    assert sb.supremum(x * (1 - x), {x: {0, Fraction(1, 5)}}).value == expected.value


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((x, {x: sp.EmptySet}), "empty"),
        ((x, {x: Interval(2, 1)}), "empty"),
        ((x, {x: UNIT}, [x > 2]), "empty"),
        ((x + y, {x: UNIT, y: UNIT}, [x + y > 2]), "empty"),
        ((a * x, {x: UNIT}, [a > 1, a < 0]), "contradict"),
        ((x, {x: UNIT}, [x == 1]), r"sympy\.Eq"),
        ((x, UNIT), "must map symbols to sets"),
        ((x, {}), "must map symbols to sets"),
        ((x, {x + 1: UNIT}), "different symbols"),
        ((x, {x: 3}), "must be a set"),
        ((x, {x: [0, 1]}), "ambiguous"),
        ((x, {x: sp.Rationals}), "cannot use"),
        ((x > 0, {x: UNIT}), "must be a number or an expression"),
        ((float("nan"), {x: UNIT}), "NaN"),
        ((sp.log(x), {x: Interval(-1, 1)}), "not real"),
        ((1 / x, {x: {0}}), "defined nowhere"),
        ((sp.Piecewise((x, x < half)), {x: UNIT}), "no case"),
        ((x, {sp.Symbol("x", positive=True): UNIT}), "two different symbols"),
        ((x, {x: UNIT}, (), -1), "positive number of seconds"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(sb.InvalidInput, match=message):
        sb.supremum(*arguments)


def test_a_variable_cannot_be_substituted():
    with pytest.raises(sb.InvalidInput, match="variable of the optimisation"):
        sb.supremum(a * x, {x: UNIT}).subs({x: 1})


def test_the_budget_ends_a_call_in_any_thread():
    f = sum(sp.sin(10**6 * i * x * y) * exp(x / i) for i in range(1, 30))
    with ThreadPoolExecutor(1) as pool, pytest.raises(sb.Undecided, match="budget"):
        pool.submit(sb.supremum, f, {x: UNIT, y: UNIT}, budget=0.05).result()


def test_precision_is_left_as_found():
    before = mpmath.mp.prec, flint.ctx.prec
    sp.N(sb.supremum(bump(0, 1) + 2 * bump(3, 1), {x: sp.Reals}).value, 80)
    assert (mpmath.mp.prec, flint.ctx.prec) == before


def test_assumptions_on_a_variable_narrow_its_domain():
    whole, negative = sp.Symbol("whole", integer=True), sp.Symbol("negative", negative=True)
    assert sb.supremum(whole, {whole: (0, 2.5)}).value == 2
    assert sb.supremum(negative, {negative: (-1, 1)}).value == 0


def test_a_supremum_that_waits_claims_no_proof():
    waiting = sb.supremum(sp.exp(-(x**2)) + a * sp.exp(-((x - 3) ** 2)), {x: sp.Reals})
    assert (waiting.method, waiting.subs({a: 2}).method) == ("numerical", "certified")
