import re

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.parsing.sympy_parser import convert_xor, implicit_multiplication, parse_expr, standard_transformations

from symbelief import latex, text
from symbelief.exact.implicit import ImplicitRoot
from symbelief.exact.powers import power
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.notation.display import Display, Formula, Name

p, q, n, x, y, v, mu, theta = sp.symbols("p q n x y v mu theta")
half, bound = sp.S.Half, sp.Dummy("x")


@pytest.mark.parametrize(
    ("expr", "tex", "plain"),
    [
        (1 - p - q, "1 - p - q", "1 - p - q"),
        (1 - p - q + p * q, "1 - p - q + p q", "1 - p - q + p*q"),
        (n - y + 1, "n - y + 1", "n - y + 1"),
        (y - n, "y - n", "y - n"),
        (x**2 + 2 * x + 1, "x^{2} + 2 x + 1", "x^2 + 2*x + 1"),
        (3 * x**2 - 2 * x**3, "3 x^{2} - 2 x^{3}", "3*x^2 - 2*x^3"),
        (sp.factor(q - p * q), "q (1 - p)", "q*(1 - p)"),
        (p**y * (1 - p) ** (n - y), "p^{y} (1 - p)^{n - y}", "p^y*(1 - p)^(n - y)"),
        ((1 + x**2 / v) ** (-n / 2), r"\left(1 + \frac{x^{2}}{v}\right)^{-n/2}", "(1 + x^2/v)^(-n/2)"),
        (1 / sp.sqrt(2 * sp.pi * v), r"\frac{1}{\sqrt{2 \pi v}}", "1/sqrt(2*pi*v)"),
        (sp.sqrt(p) * sp.sqrt(q), r"\sqrt{p} \sqrt{q}", "sqrt(p)*sqrt(q)"),
        (5 * 2**x, r"5 \cdot 2^{x}", "5*2^x"),
        (sp.binomial(n, y) * p, r"\binom{n}{y} p", "binomial(n, y)*p"),
        (BetaCDF(y, n - y + 1, x), "I_{x}(y, n - y + 1)", "I_x(y, n - y + 1)"),
        (GammaCDF(y, x).diff(y), r"\partial_{1} P(y, x)", "∂1 P(y, x)"),
        (
            ImplicitRoot(x**5 + x - p, x, 0, 1),
            r"\mathrm{root}_{x \in [0, 1]}(x - p + x^{5})",
            "root_(x in [0, 1])(x - p + x^5)",
        ),
        (power(half, 10**6), r"\left(\frac{1}{2}\right)^{1000000}", "(1/2)^1000000"),
        (GammaCDF(y, x), "P(y, x)", "P(y, x)"),
        (sp.LambertW(x, -1), "W_{-1}(x)", "W_(-1)(x)"),
        (sp.Max(0, 1 - x), r"\max(0, 1 - x)", "max(0, 1 - x)"),
        (sp.Integral(1 - x, (x, 0, p)), r"\int_{0}^{p} (1 - x) \, dx", "integral(1 - x, x = 0..p)"),
        (sp.Interval.Lopen(0, 1) | sp.FiniteSet(2), r"(0, 1] \cup \{2\}", "(0, 1] ∪ {2}"),
        (sp.erfc(x + 1), r"\operatorname{erfc}{\left(x + 1 \right)}", "erfc(x + 1)"),
        (sp.Mul(half, half, evaluate=False), r"\frac{1}{2} \cdot \frac{1}{2}", "1/2*1/2"),
        (sp.Sum(x * bound, (bound, 0, n)), r"\sum_{{x'} = 0}^{n} x {x'}", "sum(x*x', x' = 0..n)"),
        (0.8, r"\frac{4}{5}", "4/5"),
        ((0, p), "(0, p)", "(0, p)"),
    ],
)
def test_textbook_forms(expr, tex, plain):
    assert (latex(expr), text(expr)) == (tex, plain)


@pytest.mark.parametrize(
    ("name", "tex"),
    [
        ("theta", r"\theta"),
        ("θ₁", r"\theta_{1}"),
        (r"\theta", r"\theta"),
        ("lambda", r"\lambda"),
        ("alpha_1", r"\alpha_{1}"),
        ("y0", "y_{0}"),
        ("xbar", r"\bar{x}"),
        ("theta_hat", r"\hat{\theta}"),
        ("theta_R&D", r"\theta_{\text{R\&D}}"),
        ("clinical", r"\text{clinical}"),
        ("that", r"\text{that}"),
        ("50%", r"\text{50\%}"),
        (r"\input{x}", r"\text{\textbackslash{}input\{x\}}"),
    ],
)
def test_symbol_names(name, tex):
    assert (latex(sp.Symbol(name)), text(sp.Symbol(name))) == (tex, name)


def test_cases_have_plain_conditions():
    cases = sp.Piecewise((1, (x >= 0) & (p - x > 0)), (q, 1 - x - q >= 0), (0, True))
    assert text(cases).splitlines() == ["{1  if 0 <= x < p", " q  else if q + x <= 1", " 0  otherwise}"]
    assert r"1 & \text{if }0 \leq x < p \\" in latex(cases)


@pytest.mark.parametrize(
    ("tests", "last"),
    [
        ([x < p, x <= q], "if p <= x <= q"),
        ([x < 0, x < 1, x < 2], "if 1 <= x < 2"),
        ([x < p, x < q, x < v], "else if q <= x < v"),
        ([x < 0, x > 1], "if x > 1"),
        ([x <= 0, x >= 0], "else if x >= 0"),
        ([sp.Eq(y, 0), y > 0], "if y > 0"),
        ([(x > 0) & (x / 2 < 1), x > 0], "if x >= 2"),
        ([y > 0, (x > 0) & ((p > 0) | (q > 0))], "else if x > 0 and (p > 0 or q > 0)"),
    ],
)
def test_cases_that_may_overlap_say_so(tests, last):
    cases = sp.Piecewise(*enumerate(tests), evaluate=False)
    assert text(cases).splitlines()[-1] == f" {len(tests) - 1}  {last}}}"


def test_an_estimate_is_named_once():
    contour = (n * theta / y) ** y * ((1 - theta) / (1 - y / n)) ** (n - y)
    where = [(Name(theta, mark="hat"), y / n)]
    assert text(
        Display(Formula(Name("pl", theta), contour), where=where, provided=[y >= 0, n - y >= 0])
    ).splitlines() == [
        "pl(theta) = (theta/theta_hat)^y*((1 - theta)/(1 - theta_hat))^(n - y)",
        "where theta_hat = y/n",
        "provided 0 <= y <= n",
    ]


@pytest.mark.parametrize("conflict", [p * q, p * q + x * y])
def test_the_conflict_is_named_in_its_complement(conflict):
    shown = Display(
        mu / (1 - conflict), -v / (conflict - 1), where=[(Name("K"), conflict)], provided=[1 - conflict > 0]
    )
    assert text(shown).splitlines() == ["mu/(1 - K)", "v/(1 - K)", f"where K = {text(conflict)}", "provided K < 1"]


def test_a_name_that_the_user_has_taken_is_not_used():
    assert text(Display(sp.Symbol("K") / (1 - p * q), where=[(Name("K"), p * q)])) == "K/(1 - p*q)"


def test_only_the_tightest_bounds_are_stated():
    provided = [n >= 0, n > 0, x < 2, 2 * x <= 1, x > -1, p + q <= 1, sp.Ne(n, 1)]
    assert text(Display(provided=provided)) == "provided n > 0, -1 < x <= 1/2, p + q <= 1 and n != 1"


def test_a_number_is_defined_but_not_replaced():
    assert text(Display(half * p, half, where=[(Name("K"), half)])) == "p/2\n1/2\nwhere K = 1/2"


def _grow(parts):
    exponents = st.sampled_from([2, 3, -1, -2, half, -half, y, -y, y - 1, 1 - y])
    pairs = st.tuples(parts, parts)
    return st.one_of(
        pairs.map(lambda ab: ab[0] + ab[1]),
        pairs.map(lambda ab: ab[0] - ab[1]),
        pairs.map(lambda ab: ab[0] * ab[1]),
        pairs.map(lambda ab: ab[0] / ab[1]),
        pairs.map(lambda ab: sp.Mul(*ab, evaluate=False)),
        pairs.map(lambda ab: sp.Add(*ab, evaluate=False)),
        st.tuples(parts, exponents).map(lambda ab: ab[0] ** ab[1]),
    )


LEAVES = [p, q, y, -p, p - 1, 1 - q, p * q, 1 - p * q, p / q, sp.sqrt(2), sp.Integer(-3), half, sp.Rational(-2, 3)]
expressions = st.recursive(st.sampled_from(LEAVES), _grow, max_leaves=10)


def _read_latex(tex):
    tex = re.sub(r"\\(begin|end)\{aligned\}|&|\\\\|\\quad\{\}|\\left|\\right|\\bigg?[lr]?|\n", " ", tex)
    tex = tex.replace(r"\cdot", "*").replace(r"\times", "*")
    innermost = [(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"), (r"\\sqrt\{([^{}]*)\}", r"((\1)^(1/2))")]
    while "{" in tex:
        for pattern, replacement in [*innermost, (r"\^\{([^{}]*)\}", r"^(\1)")]:
            tex = re.sub(pattern, replacement, tex)
    return tex.strip()


def _read(source):
    steps = (*standard_transformations, convert_xor, implicit_multiplication)
    return parse_expr(source, {"p": p, "q": q, "y": y, "K": p * q, "R": p / q}, steps)


@given(expressions)
@settings(max_examples=6 * settings.default.max_examples)
def test_what_is_printed_has_the_value_of_the_expression(expr):
    point = {p: sp.Rational(2, 7), q: sp.Rational(-13, 11), y: sp.Rational(5, 3)}
    value = expr.doit().subs(point)
    if not value.is_finite or expr.has(sp.I, sp.zoo, sp.nan):
        return
    named = text(Display(expr, where=[(Name("K"), p * q), (Name("R"), p / q)]), full=True).splitlines()[0]
    for source in (text(expr, full=True), named, *(_read_latex(latex(expr, full=True, width=w)) for w in (10, 99))):
        assert complex(_read(source).subs(point)) == pytest.approx(complex(value)), source


@pytest.mark.parametrize(
    ("expr", "tex"),
    [
        (y * sp.Mod(x, 2), r"y (x \bmod 2)"),
        (sp.Derivative(sp.Function("f")(x), x) * sp.log(y), r"\ln(y) \cdot \frac{d}{d x} f(x)"),
        (x - sp.Symbol("a+b"), r"x - (\text{a+b})"),
        (sp.Symbol("a-b") ** 2, r"(\text{a-b})^{2}"),
        (bound - x, "{x'} - x"),
        (Formula(Name("m", sub=1), Name("m", sub=2), sign="oplus"), r"m_{1} \oplus m_{2}"),
    ],
)
def test_neighbours_do_not_run_together(expr, tex):
    assert latex(expr) == tex


def test_our_variable_gets_a_prime_throughout_a_display():
    shown = Display(Formula(Name("x"), 2), Display(bound**2, provided=[bound > 0]), Name("f", x))
    assert text(shown) == "x' = 2\nx'^2\nprovided x' > 0\nf(x)"


def test_a_name_is_not_used_where_it_would_mean_something_else():
    named = [(Name("K"), p * n)]
    assert text(Display(p * n + sp.Sum(p * n, (n, 1, q)), where=named)) == "K + sum(n*p, n = 1..q)\nwhere K = n*p"
    assert text(Display(Display(p * n + x * y, where=[(Name("K"), x * y)]), where=named)) == "K + x*y\nwhere K = n*p"


@pytest.mark.parametrize(
    ("expr", "plain"),
    [
        (x + sp.pi - sp.Rational(22, 7), "x - 0.00126"),
        (x + y * (1 - sp.sqrt(2)), "x - 0.414*y"),
        (x - y * (1 - sp.sqrt(2)), "x + 0.414*y"),
        (x * (1 - sp.sqrt(2)) / y, "-0.414*x/y"),
    ],
)
def test_constants_are_rounded_together_and_keep_their_sign(expr, plain):
    assert text(expr, digits=3) == plain


def test_bounds_that_follow_on_make_one_chain():
    assert text([q <= 1, p > 0, x >= p, x < q]) == "0 < p <= x < q <= 1"
    assert text([p < q, q < p]) in ("p < q < p", "q < p < q")


def test_a_factor_stays_out_of_the_denominator_of_a_broken_fraction():
    assert r"/y\biggr) \exp" in latex(sum(sp.symbols("a1:18")) / y * sp.exp(x / p))


def test_an_alternative_among_conditions_is_fenced():
    shown = text(Display(Formula(Name("f"), p), provided=[x > 0, (p > 0) | (q > 0)]))
    assert shown.endswith("provided x > 0 and (p > 0 or q > 0)")
