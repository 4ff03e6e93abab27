import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from symbelief.errors import InvalidInput, SymbeliefError, TooLarge
from symbelief.exact.numbers import exact

R = sp.Rational
a, b, beta, theta, lam, S, N, E = sp.symbols("a b beta theta lambda S N E")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" 4/5 ", R(4, 5)),
        ("80 %", R(4, 5)),
        ("1 − 12.5%", R(7, 8)),
        (".5e-30", R(5, 10**31)),
        ("1 - beta", 1 - beta),
        ("-theta^2", -(theta**2)),
        ("2^3^2", 512),
        ("2**-a*b", 2**-a * b),
        ("a/b/2", a / b / 2),
        ("a - b - 1", a - b - 1),
        ("gamma(a+1) * beta(a, beta)", sp.gamma(a + 1) * sp.beta(a, beta)),
        ("lambda*S + N*E", lam * S + N * E),
        ("a! / sqrt(2*pi)", sp.factorial(a) / sp.sqrt(2 * sp.pi)),
        ("0 < a <= 1", (a > 0).reversed & (a <= 1)),
        ("a = b or a != 1", sp.Eq(a, b) | sp.Ne(a, 1)),
        pytest.param("1" + "0" * 5000, sp.Integer(10) ** 5000, id="long"),
    ],
)
def test_text_is_read_as_mathematics(text, expected):
    assert exact(text) == expected


def test_names_resolve_to_known_symbols():
    n = sp.Symbol("n", positive=True)
    assert exact("sqrt(n^2)", [n]) == n


@pytest.mark.parametrize(
    "text",
    ["", "1 +", "(1", "1)", "0,8", "2a", "a (1 - a)", "1/0", "nan", "a.b", "a[0]", "7 % 2", "(a > 1) + 1", "a and b"],
)
def test_malformed_text_is_refused(text):
    with pytest.raises(InvalidInput):
        exact(text)


def test_text_is_never_run(tmp_path):
    with pytest.raises(InvalidInput):
        exact(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "text",
    ["9**9**9**9", "(2*a)^(10^10)", "exp(10^10*log(2))", "1e999999999", "(10^9)!", "(" * 500 + "1" + ")" * 500],
    ids=lambda text: text[:20],
)
def test_vast_text_is_refused(text):
    with pytest.raises(TooLarge):
        exact(text)


PIECES = [*"ab0129.+-*/^()!%,<=& ", "oo", "e", "gamma(", "log(", "Max(", "sqrt(", "binomial(", "θ", "'", "²"]


@settings(max_examples=settings.default.max_examples * 10)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=8))
def test_any_text_gives_an_exact_value_or_our_error(text):
    try:
        value = exact(text)
    except SymbeliefError:
        return
    assert not value.has(sp.Float, sp.nan)


def test_superscripts_are_one_exponent():
    assert exact("x²³ + 10⁻³") == sp.Symbol("x") ** 23 + sp.Rational(1, 1000)


@pytest.mark.parametrize(
    "text", ["rf(x, 20000)", "harmonic(20000)", "sqrt(10^9999+1)", "12^(12345678/12345679)", "floor(exp(exp(20)))"]
)
def test_what_sympy_would_write_out_is_refused(text):
    with pytest.raises(TooLarge):
        exact(text)


def test_a_power_of_e_is_not_guessed_at():
    e, x = sp.symbols("e x")
    for text in ("e^x >= 1 + x", "e**-1"):
        with pytest.raises(InvalidInput, match="exp"):
            exact(text)
    assert (exact("e^x", [e]), exact("e^2*(1 - e)")) == (e**x, e**2 * (1 - e))
