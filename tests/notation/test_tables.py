import pytest
import sympy as sp

from symbelief import InvalidInput, Mass, latex, text
from symbelief.notation.display import Display, Formula, Label, Labels, Name, Table
from tests.notation.support import Shown, masses

p, q = sp.symbols("p q")
first = masses({("a", "b"): p, ("a", "b", "c"): 1 - p}, provided=[p >= 0, 1 - p >= 0])
second = masses({("c",): sp.Rational(1, 3), ("c", "b", "a"): sp.Rational(2, 3)})


def cells(shown):
    return [[cell.strip() for cell in line.split("  ") if cell] for line in shown.splitlines()]


def test_every_way_of_showing_an_object():
    assert str(first).splitlines() == [
        "A          m(A)",
        "---------  -----",
        "{a, b}     p",
        "{a, b, c}  1 - p",
        "provided 0 <= p <= 1",
    ]
    assert repr(first) == text(first)
    assert sp.latex(first) == latex(first)
    assert r"\{\text{a}, \text{b}\} & p" in first._repr_latex_()


def test_a_list_goes_side_by_side():
    header, _, *rows = cells(text([first, second]))
    assert header == ["A", "m_1(A)", "m_2(A)"]
    assert rows == [["{c}", "0", "1/3"], ["{a, b}", "p", "0"], ["{c, b, a}", "1 - p", "2/3"], ["provided 0 <= p <= 1"]]


def test_named_results_keep_their_own_definitions():
    one, other = (masses({("a",): 1 / (1 - k)}, where=[(Name("K"), k)]) for k in (p * q, p**2))
    assert cells(text({"Dempster": one, "R&D": other})) == [
        ["A", "Dempster", "R&D"],
        ["---", "-" * 18, "-" * 13],
        ["{a}", "1/(1 - K_Dempster)", "1/(1 - K_R&D)"],
        ["where K_Dempster = p*q and K_R&D = p^2"],
    ]


def test_different_frames_are_spelt_out():
    rows = cells(text([Mass.vacuous(["b", "a"]), Mass.vacuous(["b", "a", "c"])]))[2:]
    assert rows == [["{b, a}", "1", "0"], ["{b, a, c}", "0", "1"]]


def test_other_results_go_one_below_the_other():
    formula = Shown(Display(Formula(Name("K"), p)))
    assert text({"conflict": formula, "masses": second}) == f"conflict:\nK = p\nmasses:\n{second}"


def test_digits_round_a_table():
    assert cells(text(second, digits=2))[2:] == [["{c}", "0.33"], ["{c, b, a}", "0.67"]]


@pytest.mark.parametrize(
    ("cell", "tex", "plain"),
    [
        (Labels([]), r"\emptyset", "∅"),
        (Labels("ab", whole=True), r"\Omega", "Ω"),
        (Labels([1, "theta", None]), r"\{1, \text{theta}, \text{None}\}", "{1, theta, None}"),
        (Label(("a", 2)), r"(\text{a}, 2)", "(a, 2)"),
        (Label("a, b"), r"\text{{``}a, b{''}}", "“a, b”"),
        (("a", "b"), r"(\text{a}, \text{b})", "(a, b)"),
        (("at most ", p), r"\text{at most }p", "at most p"),
        ({"b", "a"}, r"\{\text{a}, \text{b}\}", "{a, b}"),
        (Name("Bel", Name("A")), r"\mathrm{Bel}(A)", "Bel(A)"),
        (Name("E", p, mark="lower", square=True), r"\underline{E}[p]", "lower E[p]"),
        (Name("p", p, given="data"), r"p(p \mid \text{data})", "p(p | data)"),
        (Name(sp.Symbol("mu_1"), mark="hat"), r"\hat{\mu}_{1}", "mu_1_hat"),
        (Name("Gamma", p, q), r"\mathrm{Gamma}(p, q)", "Gamma(p, q)"),
        (Formula(Name("p"), p + q), "p' = p + q", "p' = p + q"),
        (Formula(Name("p"), p), "p = p", "p = p"),
        (Formula(p, Name("Beta", 1, q), sign="~"), r"p \sim \mathrm{Beta}(1, q)", "p ~ Beta(1, q)"),
    ],
)
def test_cells(cell, tex, plain):
    assert (latex(cell), text(cell)) == (tex, plain)


def test_what_cannot_be_printed_is_named():
    with pytest.raises(InvalidInput, match="cannot print"):
        latex(object())


def test_a_notebook_cuts_a_long_table_short():
    long = masses({(k,): k for k in range(1000)})
    assert "871 more rows" in long._repr_latex_()
    assert r"\{999\}" in latex(long)


def test_conditions_and_numbers_in_plain_containers():
    assert text({"bet": p > 0, "keep": sp.true}).split()[-7:] == ["------", "bet", "p", ">", "0", "keep", "always"]
    assert text({10, 2, 1, "a"}) == "{1, 2, 10, a}"


def test_pandas_tables_keep_their_index():
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame({"m": [0.5, 0.25]}, pd.Index(["a", "a"], name="set"))
    assert text(table) == text(table["m"]) == "set  m\n---  ---\na    1/2\na    1/4"


def test_a_display_may_round_by_default():
    shown = Display(sp.Rational(2, 3), digits=2)
    assert (text(shown), text(shown, digits=3), text(shown, full=True)) == ("0.67", "0.667", "2/3")


def test_rows_of_one_name_are_not_lost_side_by_side():
    shown = Shown(Display(Table(["x", "y"], [["a", 7], ["a", 8]])))
    assert text([shown, shown]).count("7") == 2
