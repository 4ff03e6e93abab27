import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
import sympy as sp
from sympy import Abs, Integral, Piecewise, Sum, binomial, exp, gamma, log, oo, pi, sqrt

import symbelief as sb
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.notation.derivation import Derivation, Step, equals
from tests.proof.corpus import FALSE, TRUE, a, b, half, inside, k, m, n, p, t, tiny, x, y, z

j = sp.Symbol("j", integer=True)
data, f = sp.IndexedBase("X"), sp.Function("f")


def generic(names):
    return [sb.Mass.generic(["a", "b", "c"], name) for name in names]


def test_dempsters_rule_is_associative_for_all_mass_functions():
    g, h, i = generic("ghi")
    assert sb.verify((g & h) & i, g & (h & i))


def test_inequalities_in_many_masses():
    g, h, i = generic("ghi")
    fused = g & h & i
    assert sb.verify(fused.bel("a") <= fused.pl("a"), given=[fused])
    assert sb.verify(fused.bel("a") < fused.pl("a"), given=[fused]).status == "refuted"
    assert sb.verify(fused.bel(["a", "b"]) <= fused.pl("a"), given=[fused]).status == "refuted"


def test_idempotence_is_refuted_by_a_simple_mass_function():
    (g,) = generic("g")
    point = sb.verify(g & g, g).counterexample
    concrete = g.subs(point)
    assert concrete & concrete != concrete
    assert len(concrete) == 2


def test_pcr6_is_not_associative():
    def rule(one, other):
        return sb.combine(one, other, rule="pcr6")

    g, h, i = (sb.Mass.generic(["a", "b"], name) for name in "ghi")
    point = sb.verify(rule(rule(g, h), i), rule(g, rule(h, i))).counterexample
    g, h, i = (source.subs(point) for source in (g, h, i))
    assert rule(rule(g, h), i) != rule(g, rule(h, i))


def test_an_objects_conditions_come_through_given():
    (g,) = generic("g")
    assert sb.verify(g.bel("a") <= g.pl("a"), given=[g])
    assert sb.verify(g.bel("a") <= g.pl("a")).status == "refuted"


@pytest.mark.parametrize(
    ("lhs", "rhs", "given"),
    [
        (0.1 + 0.2, "0.3", ()),
        (Fraction(1, 3), np.float64(1 / 3), ()),
        ("(a + b)^2 = a^2 + 2*a*b + b^2", None, ()),
        ("sqrt(x^2)", "x", "x >= 0"),
        ("sqrt(a^2)", a, ()),
        ("sqrt(a^2)", "a", [a > 1]),
        ([x + x, y * y], (2 * x, "y^2"), ()),
        (sp.Interval(0, a * (b + 1)), sp.Interval(0, a * b + a), ()),
        ([sqrt(a**2)], ["a"], ()),
        ({"low": x}, {"low": "x"}, ()),
        (sp.true, None, ()),
        (sp.Implies(x > 1, x**2 > 1), None, ()),
        (x**y * x**z, x ** (y + z), ()),
        ((x * y) ** j, x**j * y**j, ()),
        (sqrt(3 + 2 * sqrt(2)), 1 + sqrt(2), ()),
        (exp(pi) > pi**sp.E, None, ()),
        (gamma(x) * gamma(1 - x), pi / sp.sin(pi * x), ()),
        (sp.uppergamma(x + 1, y), x * sp.uppergamma(x, y) + y**x * exp(-y), ()),
        (sp.betainc(a, b, 0, x), Integral(t ** (a - 1) * (1 - t) ** (b - 1), (t, 0, x)), ()),
        (Integral(exp(-t), (t, 0, x)), 1 - exp(-x), ()),
        (Integral(x ** (a - half) * sqrt(1 - x), (x, 0, 1)), sp.beta(a + half, 3 * half), ()),
        (Sum(t * binomial(n, t) * p**t * (1 - p) ** (n - t), (t, 0, n)), n * p, ()),
        (Sum((data[j] - y) ** 2 - data[j] ** 2, (j, 1, m)), m * y**2 - 2 * y * Sum(data[k], (k, 1, m)), ()),
        (sp.Product(x * j, (j, 1, m)), x**m * sp.factorial(m), ()),
        (sp.Derivative(log(p**y), p), y / p, inside(p)),
        (f(x) * (1 + y), f(x) + y * f(x), ()),
        (log(1 + x) >= x - x**2 / 2, None, [x >= 0]),
        (Piecewise((oo, x <= 1), (1 / (x - 1), True)), Piecewise((1 / (x - 1), x > 1), (oo, True)), ()),
        ((x + y + z + t + p + 1) ** 150 * (x + 1), sum((x + y + z + t + p + 1) ** 150 * term for term in (x, 1)), ()),
    ],
)
def test_proved(lhs, rhs, given):
    assert sb.verify(lhs, rhs, given).status == "proved"


@pytest.mark.parametrize(
    ("lhs", "rhs", "counterexample"),
    [
        (sp.false, None, {}),
        (exp(pi * sqrt(163)), 262537412640768744, {}),
        (sp.Or(x > 1, x < 1), None, {x: 1}),
        (Sum((-1) ** k * binomial(m, k), (k, 0, m)), 0, {m: 0}),
        ((x**2) ** y, x ** (2 * y), {x: -1, y: half}),
        (Piecewise((1, sp.Eq(m, 12345)), (0, True)), 0, {m: 12345}),
        (Piecewise((1, sp.Eq(x**2, 2) & (x > 0)), (0, True)), 0, {x: sqrt(2)}),
        (Integral(sp.sin(t), (t, 0, y)), sp.cos(y), {y: 0}),
    ],
)
def test_refuted(lhs, rhs, counterexample):
    assert sb.verify(lhs, rhs).counterexample == counterexample


def test_binomial_symmetry_fails_for_negative_integers():
    point = sb.verify(binomial(j, k), binomial(j, j - k)).counterexample
    assert binomial(point[j], point[k]) != binomial(point[j], point[j] - point[k])


def test_the_usual_misprints_are_named():
    assert "differ by a sign" in str(sb.verify(log(1 / p), log(p)))
    doubled = sb.verify(2 * gamma(a + 1), a * gamma(a))
    assert doubled.factor == 2
    assert "differ by the factor 2" in str(doubled)
    assert sb.verify(Abs(x), x).factor is None


def test_the_verdict_shows_where_the_sides_are_defined():
    assert sb.verify(x / (x + x * y), 1 / (1 + y), [x > 0]).conditions[-1].subs({x: 1, y: -1}) is sp.false
    assert set(sb.verify(Integral(t ** (x - 1) * exp(-y * t), (t, 0, oo)), gamma(x) / y**x).conditions) == {
        x > 0,
        y > 0,
    }
    assert "n is an integer" in str(sb.verify(Sum(t, (t, 1, n)), n * (n + 1) / 2))


def test_agreement_without_a_proof_is_only_supported():
    verdict = sb.verify(sp.sin(2 * x), 2 * sp.sin(x) * sp.cos(x))
    assert (verdict.status, bool(verdict), verdict.counterexample) == ("supported", False, None)
    assert sb.verify(f(x).diff(x), f(y)).status == "undecided"


class Estimate(ImplicitNumber):
    certified = False

    def _ball_(self):
        return flint.arb(1)


@pytest.mark.parametrize("relation", [equals, sp.Ge])
def test_nothing_that_rests_on_an_estimate_is_proved(relation):
    value = sp.Expr.__new__(Estimate, t, sp.Tuple(t, 0, 1))
    assert sb.verify(relation(value * (x + 1), value * x + value)).status in ("supported", "undecided")


@pytest.mark.parametrize(
    ("lhs", "rhs", "given", "message"),
    [
        (x == x, None, (), "sympy.Eq"),
        (np.bool_(True), None, (), "sympy.Eq"),
        (x, y, [x == y], "sympy.Eq"),
        (x, None, (), "relation"),
        (x, x > 0, (), "given="),
        (x, x, [x > 0, x < 0], "contradict"),
        (x, x, [m > 0, m < 1], "contradict"),
        (sp.true, None, [x**2 + y**2 < x * y], "contradict"),
        (sqrt(-1 - x**2), 3, (), "defined nowhere"),
        (1 / ((x + 1) ** 2 - x**2 - 2 * x - 1), 0, (), "defined nowhere"),
        (log(x), log(x), [x <= 0], "defined nowhere"),
        (Integral(1 / t, (t, 0, 1)), Integral(2 / t, (t, 0, 1)), (), "diverges"),
        (Integral(t, t), t**2 / 2, (), "no limits"),
        (float("nan"), 0, (), "NaN"),
        (a, sp.Symbol("a"), (), "two different symbols"),
        (sp.Symbol("i", imaginary=True), 0, (), "real"),
        ([x, y], [x], (), "same entries"),
        (sb.Mass.vacuous(["a"]), 1, (), "mass function"),
        (Step("a definition"), None, (), "nothing to verify"),
    ],
)
def test_bad_input(lhs, rhs, given, message):
    with pytest.raises(sb.InvalidInput, match=message):
        sb.verify(lhs, rhs, given)


def test_conditions_that_nothing_is_known_to_meet_prove_nothing():
    assert sb.verify(x, x, [gamma(a) < half]).status == "undecided"
    assert sb.verify(Sum(x**k, (k, 0, oo)), 1 / (1 - x), [x > 1], budget=1).status == "undecided"


def test_a_budget_ends_the_call_without_a_proof():
    class Slow(sp.Function):
        @classmethod
        def eval(cls, argument):
            while argument.is_number:
                pass

    assert sb.verify(Slow(x), 0, budget=0.2).status == "undecided"
    with pytest.raises(sb.InvalidInput, match="budget"):
        sb.verify(x, x, budget=-1)


def test_verdicts_are_values():
    verdict = sb.verify(exp(x + tiny), exp(x))
    assert pickle.loads(pickle.dumps(verdict)) == verdict == sb.verify(exp(x + tiny), exp(x))
    assert pickle.loads(pickle.dumps(sb.verify("x/x = 1"))).claims == (sp.Eq(1, 1, evaluate=False),)
    assert len({verdict, verdict}) == 1
    verdict.counterexample.clear()
    assert verdict.counterexample == {x: 0}
    with pytest.raises(FrozenInstanceError):
        verdict.status = "proved"
    assert "refuted" in sb.latex(verdict)


@pytest.mark.parametrize("sides", [((p * (1 - p)) ** n, p**n * (1 - p) ** n), (log(1 / p), log(p))])
def test_a_verdicts_own_derivation_checks(sides):
    derivation = sb.derive(sb.verify(*sides, given="0 <= p <= 1"))
    assert len(derivation) > 1
    assert sb.verify(derivation)


def test_the_wrong_step_of_a_derivation_is_named():
    steps = [Step("square", equals(sqrt(x**2), x), [x > 0]), Step("define"), Step("slip", equals(sqrt(x**2), x))]
    assert sb.verify(steps[0])
    verdict = sb.verify(Derivation("roots", steps))
    assert (verdict.status, verdict.subject) == ("refuted", "step 3")


def test_threads_agree_and_precision_is_left_alone():
    claims, before = [*TRUE[8:22], *FALSE[:8]], (mpmath.mp.prec, flint.ctx.prec)
    renamed = {symbol: sp.Dummy(**symbol.assumptions0) for claim in claims for symbol in claim.relation.free_symbols}

    def status(claim):
        return sb.verify(claim.relation.xreplace(renamed), given=sp.Tuple(*claim.given).xreplace(renamed)).status

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(status, claims)) == ["proved"] * 14 + ["refuted"] * 8
    assert (mpmath.mp.prec, flint.ctx.prec) == before


def test_the_parts_of_a_claim_are_shown_by_name():
    assert "entry 1: " in str(sb.verify(["x*(x + 1)", "2*x"], ["x^2 + x", "x + x"]))
    assert "provided x > 0" in str(sb.derive(sb.verify("x^2 > x", given="x > 0")))


def test_a_failure_along_the_diagonal_is_found():
    v = sp.symbols("v0:8")
    assert sb.verify(sum(each**30 for each in v) >= 7 * sp.prod(v) ** 3, budget=3).status == "refuted"


def test_a_claim_nested_past_the_stack_is_too_large():
    nested = x
    for _ in range(2000):
        nested = sp.Add(sp.Mul(nested, x, evaluate=False), 1, evaluate=False)
    with pytest.raises(sb.TooLarge, match="nested"):
        sb.verify(nested, x)


def test_a_claim_that_is_real_nowhere_is_never_proved():
    x = sp.Symbol("x")
    assert not sb.verify(sp.asec(x) ** 2 >= 0, given=[x > 0, 2 * x < 1])
    with pytest.raises(sb.InvalidInput):
        sb.verify(sp.Piecewise((1, sp.log(x) > 0), (2, True)), 2, given=[x < 0])
