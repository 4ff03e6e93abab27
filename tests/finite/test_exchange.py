"""Tables and repr, and agreement with the float libraries where they are installed."""

from io import StringIO

import pandas as pd
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import symbelief as sb
from symbelief import Frame, InvalidInput, Mass, combine
from tests.finite.strategies import FRAME, events, masses, subsets

AB, ABC, WHOLE = Frame(["a", "b"]), Frame(["a", "b", "c"]), frozenset(FRAME)
p, q = sp.symbols("p q")
modest = st.dictionaries(events(empty=False), st.integers(1, 20), max_size=6).map(
    lambda table: Mass(FRAME, {WHOLE: 5} | table, normalize=True)
)


@given(masses(empty=True))
def test_a_pandas_table_comes_back(m):
    table = m.to_pandas("bel", "pl")
    assert table["pl"].tolist() == [m.pl(a) for a in table.index]
    assert Mass(FRAME, table) == Mass(FRAME, table.reset_index()) == Mass(FRAME, m.to_pandas()["m"]) == m


def test_tables_as_users_make_them():
    m = Mass(ABC, {"a": 0.2, ("a", "b"): 0.8})
    assert Mass(ABC, m.to_pandas(dtype=float)) == m
    assert Mass(ABC, pd.DataFrame({"focal": ["a", ["a", "b"]], "weight": [0.2, 0.8]})) == m
    assert Mass(ABC, pd.DataFrame({"mass": [0.2, 0.8], "focal": ["a", {"a", "b"}]}).astype({"mass": "float32"})) == m
    with pytest.raises(InvalidInput, match="which columns"):
        Mass(ABC, pd.DataFrame({"x": [1], "y": [1], "z": [1]}))
    with pytest.raises(InvalidInput, match="give the frame"):
        Mass({"a": 1})


def two(x, y, rule):
    return combine(Mass.simple(AB, "a", x), Mass.simple(AB, "b", y), Mass.simple(AB, "a", y), rule=rule)


@pytest.mark.parametrize(
    "build",
    [
        lambda: two(sp.Symbol("p", positive=True), q, "dempster"),
        lambda: two(sp.Symbol("50% 'sure'"), sp.Symbol("pi"), "dempster"),
        lambda: two(sp.Dummy("x"), sp.Symbol("lambda"), "yager"),
        lambda: two(sp.exp(-p), sp.sqrt(2) / 2, "dempster"),
        lambda: two(p, q, "cautious"),
        lambda: two(p, q, "pcr5"),
        lambda: combine(Mass.generic(ABC, "f"), Mass.generic(ABC, "g"), rule="pcr6"),
        lambda: Mass.consonant(ABC, {"a": 1, "b": p, "c": q}),
        lambda: sb.approximate(Mass.generic(AB), 2),
        lambda: Mass(AB, {"a": p, "b": q}, given=[sp.Eq(p + q, 1)]),
        lambda: Mass.simple(AB, "a", sp.Rational(1, 3**100_000)),
        lambda: Mass(["a", "b", ("a", "b"), p], [(["a", "b"], 0.5), (("a", "b"), 0.25), (p, 0.25)]),
        lambda: Mass.simple(AB, "a", p).extend(AB * ABC),
    ],
)
def test_repr_evaluates_back(build):
    m = build()
    again = eval(repr(m), vars(sp) | vars(sb))
    assert again == m
    assert again.free_symbols == m.free_symbols


def floats(m):
    return {a: float(mass) for a, mass in m.items()}


def close(ours, theirs):
    table = {frozenset(a): value for a, value in theirs.items()}
    return all(float(ours[a]) == pytest.approx(table.get(a, 0), abs=1e-8) for a in subsets())


@given(modest, modest)
def test_against_pyds(m1, m2):
    pyds = pytest.importorskip("pyds")
    first, second = pyds.MassFunction(floats(m1)), pyds.MassFunction(floats(m2))
    assert Mass(first) == Mass(FRAME, first) == m1
    assert close(m1 & m2, first & second)
    assert close(combine(m1, m2, rule="disjunctive"), first | second)
    assert close(m1.pignistic(), first.pignistic())
    assert close(sb.inverse_pignistic(m1), pyds.MassFunction.pignistic_inverse(first.pignistic().to_dict()))
    assert close(sb.generalized_bayes(FRAME, m1.contour), first.gbt({x: float(m1.pl(x)) for x in FRAME}))
    assert float(sb.weight_of_conflict(m1, m2)) == pytest.approx(first.conflict(second), abs=1e-9)
    assert float(sb.uncertainty(m1, "nonspecificity")) == pytest.approx(first.hartley_measure())


@given(modest, modest)
def test_against_evtools(m1, m2):
    pytest.importorskip("evtools")
    from evtools import combinations, corrections, dsvector

    def theirs(m):
        return dsvector.DSVector.from_sparse(list(FRAME), floats(m))

    first, second, n1, n2 = theirs(m1), theirs(m2), sb.negate(m1), sb.negate(m2)
    assert m1.to_vector("b", dtype=float) == pytest.approx(first.to_b().dense)
    assert close(combine(m1, m2, rule="cautious"), combinations.cautious(first, second).sparse)
    assert close(combine(n1, n2, rule="bold"), combinations.bold(theirs(n1), theirs(n2)).sparse)
    assert close(sb.decondition(m1, {"a", "b"}), combinations.decondition(first, frozenset("ab")).sparse)
    rates, kept = {("a", "b"): 0.3, ("c", "d"): 0.6}, {frozenset("ab"): 0.7, frozenset("cd"): 0.4}
    assert close(m1.discount(rates), corrections.theta_contextual_discount(first, kept).sparse)
    assert close(sb.reinforce(m1, rates), corrections.contextual_reinforce(first, kept).sparse)
    assert close(sb.plausibility_transform(m1), dict(zip(FRAME, first.to_plp(), strict=True)))


@given(st.lists(modest, min_size=2, max_size=3))
def test_against_evidencelib(ms):
    frame = pytest.importorskip("evidencelib").Frame.dst(list(FRAME))
    first, *others = (frame.mass({"|".join(a): mass for a, mass in floats(m).items()}) for m in ms)
    for rule in ("yager", "dubois-prade", "pcr5", "pcr6", "disjunctive"):
        result = getattr(first, rule.replace("-", "_"))(*others).to_dict()
        assert close(combine(ms, rule=rule), {tuple(key.split("|")): mass for key, mass in result.items()})
    assert close(sb.dsmp(ms[0]), first.dsmp())
    assert float(sb.distance(*ms[:2])) == pytest.approx(first.jousselme_distance(others[0]), abs=1e-7)
    assert float(sb.uncertainty(ms[0], "deng")) == pytest.approx(first.deng_entropy())
    assert float(sb.uncertainty(ms[0], "strife")) == pytest.approx(first.strife())


@pytest.mark.parametrize("labels", [["cat", "rat", "it's"], [1, 12, 2], ["h1", "h10", "h (2)"]])
def test_a_table_comes_back_through_csv(labels):
    m = Mass.from_vector(labels, [sp.Rational(weight, 36) for weight in range(1, 9)])
    for dtype in (None, float):
        assert Mass(labels, pd.read_csv(StringIO(m.to_pandas("pl", dtype=dtype).to_csv()))) == m


@pytest.mark.parametrize("written", ["a,b", " b, a ", "a|b", "{a; b}", "[a, b]", "('a', 'b')"])
def test_a_spreadsheet_may_write_sets_out(written):
    table = pd.DataFrame({"set": [written, "c ", "Ω"], "m": ["50%", 0.2, "3/10"]})
    assert Mass(ABC, table) == Mass(ABC, {("a", "b"): 0.5, "c": 0.2, ...: 0.3})


@pytest.mark.parametrize(
    ("labels", "written", "cause"),
    [
        (["a", "b"], "a, x", "'x' is not a label"),
        (["a", "b"], "ab", "not a label"),
        (["a", "b"], " ", "not a label"),
        (["a", "b"], ",", "not a label"),
        (["a", "b"], None, "blank"),
        (["a", "b", "c", "a, b"], "a, b, c", "told apart"),
        ([1, "1", 2], "1, 2", "told apart"),
    ],
)
def test_an_unclear_set_in_a_spreadsheet_is_refused(labels, written, cause):
    with pytest.raises(InvalidInput, match=cause):
        Mass(labels, pd.DataFrame({"set": [written], "m": [1]}))


def test_outside_a_table_text_is_one_label():
    with pytest.raises(InvalidInput, match=r"give several labels as \('a', 'b'\)"):
        Mass(ABC, {"a, b": 1})


@pytest.mark.parametrize(
    ("sheet", "index"),
    [
        ("Set,m,pl\n2,0.7,0.7\n1,0.3,0.3\n", None),
        ("Note, Mass, Set\nx,0.7,2\ny,0.3,1\n", None),
        ("focal,weight,\n2,0.7,\n1,0.3,\n,,\n", None),
        ("focal,m,pl\n2,0.7,0.7\n1,0.3,0.3\n", 0),
        ('set,m\n"[""2""]",0.7\n1,0.3\n…,0\nset(),0\n', None),
    ],
)
def test_a_sheet_is_read_by_its_headings(sheet, index):
    assert Mass([0, 1, 2], pd.read_csv(StringIO(sheet), index_col=index)) == Mass([0, 1, 2], {2: 0.7, 1: 0.3})


@pytest.mark.parametrize(
    ("sheet", "index"),
    [
        ("focal,m,note\n2,0.7,x\n1,0.3,y\n", None),
        ("0,1,2,m\n0,0,1,0.5\n1,1,0,0.5\n", None),
        ("set,m1,m2\n0,0.2,0.5\n1,0.8,0.5\n", 0),
        ("set,bel\n0,0.5\n1,0.5\n", None),
    ],
)
def test_row_numbers_and_other_columns_are_not_taken_for_sets_or_masses(sheet, index):
    with pytest.raises(InvalidInput, match="which columns"):
        Mass([0, 1, 2], pd.read_csv(StringIO(sheet), index_col=index))
