"""Random claims, judged against SymPy's plain evaluation on a grid."""

from itertools import product

import pytest
import sympy as sp
from hypothesis import assume, given
from hypothesis import strategies as st

import symbelief as sb
from symbelief.notation.derivation import equals
from symbelief.proof.defined import where_defined
from symbelief.proof.induction import prove_by_induction
from symbelief.proof.kernels import conditional_integral
from symbelief.proof.prover import prove
from symbelief.proof.refine import refine
from symbelief.proof.signs import decide
from symbelief.proof.slopes import prove_by_logarithms
from tests.proof.corpus import TRUE, half, k, tiny, x, y

IDENTITIES = [claim for claim in TRUE if isinstance(claim.relation, sp.Eq)]
GRID = [dict(zip((x, y), pair, strict=True)) for pair in product(map(sp.S, (-2, -1, -half, 0, half, 1, 2)), repeat=2)]
UNARY = [sp.Abs, sp.sqrt, sp.log, sp.exp, sp.gamma, lambda u: 1 / u, lambda u: u**2, lambda u: -u]
BINARY = [sp.Add, sp.Mul, sp.Pow, sp.Max, lambda u, v: u - v]
# Rewritings that are right for positive arguments, and not for all.
RULES_OF_THUMB = [
    lambda e: sp.expand(e, force=True),
    lambda e: sp.powdenest(e, force=True),
    lambda e: sp.logcombine(e, force=True),
    lambda e: e.replace(sp.Abs, lambda u: u),
]


def value(expr, point):
    """The value if every part is real and finite, else None."""
    if expr.is_Atom:
        result = point.get(expr, expr)
    else:
        args = [value(arg, point) for arg in expr.args]
        if None in args or any(abs(arg) > 30 for arg in args):
            return None
        result = expr.func(*args)
    return result if result.is_real else None


def gap_sign(lhs, rhs, point):
    sides = value(lhs, point), value(rhs, point)
    if None in sides:
        return None
    gap = sides[0].evalf(40) - sides[1].evalf(40)
    return 0 if abs(gap) < 1e-30 else sp.sign(gap)


def applied(function, *args):
    try:
        result = function(*args)
    except ValueError:  # Max of a value that is not real
        return args[0]
    return result if result.free_symbols and not result.has(sp.I, sp.zoo, sp.nan, sp.re, sp.im, sp.arg) else args[0]


def grown(parts):
    return st.builds(applied, st.sampled_from(UNARY), parts) | st.builds(applied, st.sampled_from(BINARY), parts, parts)


expressions = grown(grown(st.sampled_from([x, y, x + 1, x * y, sp.S(2), half]) | grown(st.sampled_from([x, y]))))
conditions = st.lists(st.sampled_from([x >= 0, y > 0, x <= 1, x <= y, sp.Ne(y, 1), sp.Eq(x, 1 - y)]), max_size=3)


def points(facts):
    return [point for point in GRID if all(fact.subs(point) for fact in facts)]


@given(st.sampled_from(IDENTITIES), st.sampled_from(["shift", "scale", "bump"]))
def test_a_perturbed_identity_is_refuted(claim, kind):
    lhs, rhs = claim.relation.args
    symbol = min(claim.relation.free_symbols, key=str)
    centre = next(c for c in (sp.Rational(3, 7), sp.S(3)) if not (symbol.is_integer and c < 1))
    bump = sp.Piecewise((1, sp.Abs(symbol - centre) < tiny), (0, True))
    assume(kind != "bump" or all(fact.subs(symbol, centre) is not sp.false for fact in claim.given))
    changed = {"shift": rhs + tiny, "scale": rhs * (1 + tiny), "bump": rhs + bump}[kind]
    assert sb.verify(lhs, changed, claim.given).status == "refuted"


@given(expressions, st.sampled_from(RULES_OF_THUMB), conditions)
def test_a_proved_equation_holds_on_the_grid(lhs, rule, facts):
    claim = equals(lhs, applied(rule, lhs))
    if prove(claim, (*facts, *where_defined(claim)), 0.05):
        assert {gap_sign(*claim.args, point) for point in points(facts)} <= {0, None}


@given(expressions, expressions, conditions)
def test_a_decided_sign_holds_on_the_grid(lhs, rhs, facts):
    answer = decide(sp.Ge(lhs, rhs, evaluate=False), facts)
    excluded = {True: {-1}, False: {0, 1}, None: set()}[answer]
    assert not (excluded and excluded & {gap_sign(lhs, rhs, point) for point in points(facts)})


@given(expressions, expressions, conditions)
def test_refining_keeps_the_value(one, other, facts):
    expr = applied(sp.Min, one, sp.Abs(other, evaluate=False))
    refined = refine(expr, facts)
    assert refined == expr or {gap_sign(expr, refined, point) for point in points(facts)} <= {0, None}


def test_reversed_limits_give_an_inner_integral_no_false_facts():
    nested = sp.Integral(x * sp.Integral(abs(y), (y, 0, x)), (x, 0, -1))
    assert sb.verify(nested, -sp.Rational(1, 8)).status == "proved"
    assert sb.verify(nested, sp.Rational(1, 8)).status == "refuted"


@pytest.mark.parametrize(
    "total",
    [sp.Integral(x**y, (x, 0, 1)), sp.Integral(x**y * sp.cos(x), (x, 0, 1)), sp.Sum(y**k, (k, 0, sp.oo))],
    ids=str,
)
def test_convergence_is_not_taken_for_granted_beside_infinity(total):
    assert sb.verify(total < sp.oo).status == "refuted"


def test_divergence_that_is_not_proved_is_not_denied():
    assert sb.verify(sp.Sum(1 / (k * sp.log(k)), (k, 2, sp.oo)), sp.oo).status == "undecided"
    assert sb.verify(sp.Integral(x**y, (x, 0, 1)) < sp.oo, given=[y > 0]).status == "proved"


def test_infinite_parts_do_not_cancel_by_a_change_of_order():
    f = x**5 * sp.exp(-(x**2 + 1) / y) / y**4
    assert conditional_integral(f, {x: sp.Interval(-sp.oo, sp.oo), y: sp.Interval(0, sp.oo)}) is None


def test_an_unevaluated_logarithm_keeps_its_base():
    assert sb.verify(sp.log(x, half, evaluate=False) >= 0, given=[x > 1]).status == "refuted"


def test_alternatives_must_have_a_truth_value():
    assert sb.verify(sp.Implies(x > 0, sp.log(x) < x)).conditions == ()
    with pytest.raises(sb.InvalidInput, match="defined nowhere"):
        sb.verify(sp.Or(sp.sqrt(-1 - x**2) >= 0, x**2 < 0))


def test_induction_needs_its_start_and_each_step():
    n = sp.Symbol("n", integer=True, nonnegative=True)
    total = sb.ImplicitSum(1 / (k * (k + 1)), (k, 1, n))
    formulas = [n / (n + 1), n / (n + 1) + tiny, n / (n + 1) + sp.Piecewise((1, sp.Eq(n, 10**9)), (0, True))]
    assert [bool(prove_by_induction(equals(total, formula), ())) for formula in formulas] == [True, False, False]


def test_logarithms_leave_no_zero_base_out():
    assert prove_by_logarithms((1 - x) ** y <= sp.exp(-x * y), (x <= 1, y > 0))
    assert not prove_by_logarithms(x**y * sp.exp(y) > x**y, (x >= 0, y > 0))


def test_a_gap_in_a_closed_form_hides_no_counterexample():
    n, m, j = sp.symbols("n m j", integer=True, nonnegative=True)
    draws = sp.Sum(sp.binomial(n, k) * sp.binomial(m, j - k), (k, 0, j))
    assert sb.verify(draws > 0).status == "refuted"
    verdict = sb.verify(draws, sp.binomial(n + m, j))
    assert (verdict.status, verdict.conditions) == ("proved", ())


def test_the_search_leaves_bound_variables_alone():
    assert sb.verify(sp.Integral(abs(x - y) * sp.cos(x), (x, 0, 1)), y).status == "refuted"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("log(1 + 1e-200) > 0", "proved"),
        ("log(1 + 1e-200) = 0", "refuted"),
        ("acos(1 - 1e-200) <= 0", "refuted"),
        ("erf(30) = 1", "refuted"),
        ("floor(erf(30)) = 1", "refuted"),
        ("ceiling(1 - erf(30)) = 1", "proved"),
        ("sign(log(6) - log(2) - log(3)) = 0", "proved"),
    ],
)
def test_text_does_not_rest_on_sympys_digits(text, status):
    assert sb.verify(text).status == status


def test_conditions_and_points_do_not_rest_on_sympys_digits():
    assert sb.verify("x > 1", given="x > 2 and log(1 + 1e-200) > 0")
    assert sb.verify("floor(erf(x))", 1, given="x = 30").values == (0, 1)


def test_text_keeps_the_domain_that_sympy_cancels():
    x = sp.Symbol("x")
    assert sb.verify("sqrt(x)^2 >= 0").conditions == (x >= 0,)
    assert sb.verify("x/x", "1").conditions == (sp.Ne(x, 0),)
    assert sb.verify("(x > 0 and 1/(2*x) > 0) or x < 0").counterexample == {x: 0}
    for text in ("1/0 = 1/0", "sqrt(-1)^2 = -1", "log(-1 - x^2) - log(-1 - x^2) = 0"):
        with pytest.raises(sb.InvalidInput):
            sb.verify(text)


def test_a_claim_about_an_undefined_function_is_about_all_functions():
    (x, y), f, data = sp.symbols("x y"), sp.Function("f"), sp.IndexedBase("data")
    assert sb.verify(sp.log(f(x) ** 2), 2 * sp.log(f(x))).conditions[-1] == (f(x) > 0)
    assert sb.verify(f(x) * f(y) > 1, given=[f(x) > 1, sp.Eq(x, y)])
    point = sb.verify(f(x), f(y)).counterexample
    assert point[x] != point[y]
    assert point[f(x)] != point[f(y)]
    assert sb.verify(data[1] + data[2], 2 * data[1]).status == "refuted"
    assert sb.verify(sp.Function("g", positive=True)(x) + x**2 > 0)
    assert sb.verify(f(x).diff(x), 0).status == "undecided"


@pytest.mark.parametrize(
    ("claim", "condition", "counterexample"),
    [
        ("x >= 0", "sqrt(x)^2 < 4", None),
        ("x > 0", "exp(log(x)) < 4", None),
        ("x != 0", "x*y/x > 0", None),
        ("x >= 0", "x = -3 or sqrt(x)^2 < 1", {x: -3}),
        ("(x > 0 and sqrt(x)^2 = x) or sqrt(y)^2 >= 0", (), None),
        ("log(1, x) + x > 0", (), None),
        ("rf(x, 2) != 6", "x < 0", {x: -3}),
        (sp.Mod(1, x) < 1, x >= 0, {x: 2}),
    ],
)
def test_a_verdict_is_about_the_points_where_all_that_was_written_is_defined(claim, condition, counterexample):
    verdict = sb.verify(claim, given=condition)
    assert (bool(verdict), verdict.counterexample) == (counterexample is None, counterexample)


def test_an_argument_needs_to_be_defined_only_where_its_value_is_used():
    f = sp.Function("f")
    one, other = (sp.Piecewise((f(sp.log(x)), x > 0), (f(side * x), True)) for side in (1, -1))
    assert sb.verify(one, other).counterexample[x] < 0
    assert sb.verify(sp.Or(x <= 0, sp.Eq(f(sp.log(x)), 0))).counterexample[x] > 0


def test_text_names_the_parameter_of_a_given_model():
    model = sb.Bernoulli(sp.Symbol("y", real=True))
    assert sb.verify("y*(1 - y) >= 0", given=[model])
    assert sb.supremum("y", {"y": sp.S.Reals}, given=[model]).value == 1
    with pytest.raises(sb.InvalidInput, match="two different symbols"):
        sb.verify(y >= 0, given=[model])


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("sqrt(binomial(n, 3)^2)^3 = binomial(n, 3)^3", "proved"),
        ("sign(binomial(n, 3))^2 = 1", "refuted"),
        ("sign(atan(-n))^2 = 1", "refuted"),
        ("sign(acos(n))^2 = 1", "refuted"),
        ("atan(n) >= 0", "proved"),
    ],
)
def test_text_does_not_rest_on_the_signs_that_sympy_misjudges(claim, status):
    assert sb.verify(claim, given=sp.Symbol("n", integer=True) >= 0).status == status
