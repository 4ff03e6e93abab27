"""The fast path against definitions that are written out here, in exact arithmetic."""

from fractions import Fraction
from itertools import permutations, product
from math import prod

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris

import symbelief as sb
from symbelief.classify import NaiveCredalClassifier, credal_dominance, sieve

R = sp.Rational
CLASSES = [0, 1, 2]
cells = st.sampled_from([0, 0, 1, None])
# Few values and repeated rows make equal counts, and so exact ties.
tables = st.lists(
    st.tuples(st.tuples(cells, cells), st.sampled_from(CLASSES), st.integers(1, 4)), min_size=1, max_size=8
)
strengths = st.sampled_from([Fraction(1, 2), 1, 2])
QUERIES = [list(row) for row in product([0, 1, 2, None], repeat=2)]


def rows_of(table):
    return [list(x) for x, _, n in table for _ in range(n)], [y for _, y, n in table for _ in range(n)]


def sets(table, queries=QUERIES, **options):
    model = NaiveCredalClassifier(categorical_features="all", classes=CLASSES, **options)
    return model.fit(*rows_of(table)).predict_set(queries)


def all_exact(model, X):
    evidence, classes = model._evidence(X), range(len(model.classes_))
    return [
        [not any(evidence.contest(row, a, b).is_won() for a in classes if a != b) for b in classes]
        for row in range(len(X))
    ]


@given(tables, strengths)
def test_the_local_test_follows_the_formula(table, s):
    X, y = rows_of(table)

    def bound(query, label, extra):
        own = [x for x, c in zip(X, y, strict=True) if c == label]
        seen = [([x[i] for x in own if x[i] is not None], value) for i, value in enumerate(query) if value is not None]
        return (len(own) + extra) * prod(Fraction(column.count(v) + extra) / (len(column) + s) for column, v in seen)

    expected = [[not any(bound(q, a, 0) > bound(q, b, s) for a in CLASSES) for b in CLASSES] for q in QUERIES]
    assert sets(table, s=s).tolist() == expected


@given(tables, strengths, st.sampled_from([0, 0.05]), st.sampled_from(["ignore", "conservative"]))
def test_the_fast_path_is_the_exact_one_and_local_sets_hold_global_ones(table, s, epsilon, missing):
    found = {}
    for dominance in ("local", "global"):
        model = NaiveCredalClassifier(s, dominance, "all", CLASSES, epsilon, missing).fit(*rows_of(table))
        found[dominance] = model.predict_set(QUERIES)
        assert found[dominance].tolist() == all_exact(model, QUERIES)
    assert (found["global"] <= found["local"]).all()
    assert found["global"].any(axis=1).all()


@given(tables, st.sampled_from(["local", "global"]))
def test_sets_grow_with_s(table, dominance):
    assert (sets(table, s=0.5, dominance=dominance) <= sets(table, s=1.5, dominance=dominance)).all()


@given(tables, st.sampled_from(["local", "global"]))
def test_a_conservative_set_holds_those_of_every_completion(table, dominance):
    careful = sets(table, [[None, 0]], dominance=dominance, missing="conservative")
    for value in {x[0] for x, _, _ in table} - {None}:
        filled = [(tuple(value if cell is None else cell for cell in x), y, n) for x, y, n in table]
        assert (sets(filled, [[value, 0]], dominance=dominance) <= careful).all()


@given(
    st.integers(1, 9),
    st.integers(0, 9),
    st.lists(st.tuples(st.integers(1, 9), st.integers(0, 9)), min_size=1, max_size=4),
)
def test_the_global_test_agrees_with_a_grid(first, second, counts):
    counts = [(min(a, first), min(b, second)) for a, b in counts]
    x = np.linspace(1e-9, 2 - 1e-9, 4001)
    least = (((second + x) / (first + 2 - x)) ** (len(counts) - 1) * prod(a / (b + x) for a, b in counts)).min()
    assert credal_dominance((first, second), counts, dominance="global") == bool(least > 1 + 1e-6)


def test_the_two_cases_of_zaffalon():
    X, y = [[0] * 3] * 4 + [[1] * 3] * 4, ["a"] * 8
    model = NaiveCredalClassifier(1, "global", "all", ["a", "b"]).fit(X, y)
    assert model.predict_set([[0, 0, 0]]).tolist() == [[True, True]]
    assert model.explain([0, 0, 0]).margins["a", "b"] == 0
    first, second = (np.arange(5)[:, None] < counts for counts in ([3, 5, 3, 5], [5, 0, 5, 5]))
    model = NaiveCredalClassifier(2, "global").fit(np.vstack([first, second]), ["a"] * 5 + ["b"] * 5)
    assert model.predict_set([[True] * 4]).tolist() == [[True, True]]
    assert -R(1, 5) < model.explain([True] * 4).margins["a", "b"] <= R(6400, 7203) - 1


def test_the_symbolic_condition_is_that_of_the_talk():
    A, B, s, a1, a2, b1, b2, n, y1, y2, x = sp.symbols("A B s a1 a2 b1 b2 n y1 y2 x")
    condition = credal_dominance((A, B), [(a1, b1), (a2, b2)], s=s)
    talk = A / (A + B + s) * a1 * a2 / (A + s) ** 2 - (B + s) / (A + B + s) * (b1 + s) * (b2 + s) / (B + s) ** 2
    assert sb.verify(condition.gts - condition.lts, talk)
    prior = sb.ConjugatePrior(sb.Normal(sp.Symbol("mu"), variance=sp.Symbol("v")), n, (y1, y2))
    spread = (n * y2 - n * y1**2) ** ((n + 3) / 2) / (n * y2 + x**2 - (n * y1 + x) ** 2 / (n + 1)) ** ((n + 4) / 2)
    normal = sp.sqrt(n / (n + 1)) * sp.gamma((n + 4) / 2) / sp.gamma((n + 3) / 2) * spread
    condition = credal_dominance((A, B), s=s, bounds=[(prior.predictive(x), b1 / sp.sqrt(sp.pi))])
    talk = (A * normal - (B + s) * b1) / (A + B + s)
    assert sb.verify(sp.sqrt(sp.pi) * (condition.gts - condition.lts), talk, given=[prior])


@pytest.mark.parametrize("dominance", ["local", "global"])
def test_normal_attributes_agree_with_the_exact_bounds(dominance):
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], 9)
    X = np.column_stack([(rng.normal(size=18) + 3 * y).round(1), y ^ (rng.random(18) < 0.2)])
    model = NaiveCredalClassifier(1, dominance, [1]).fit(X, y)
    queries = [[-1, 0], [1.5, 0], [1.5, 1], [2.5, None], [None, 1], [40, 1], [1e200, 0]]
    assert model.predict_set(queries).tolist() == all_exact(model, queries)


def test_floats_bracket_the_exact_normal_bounds():
    X, y = np.array([[1.0], [2.5], [2.0], [7.0], [9.5]]), [0, 0, 0, 1, 1]
    (cells,) = NaiveCredalClassifier(classes=CLASSES).fit(X, y)._evidence([[-3.0], [2.2], [6.0]]).continuous
    for row, label, pieces in product(range(3), CLASSES, [1, 4096]):
        lower, upper = (float(sp.log(bound * X.std())) for bound in cells.bounds(row, label))
        logs = cells.logs(np.array([row]), pieces)[:, label, 0]
        assert logs[0] <= lower <= logs[1] and logs[2] <= upper <= logs[3]
        assert pieces == 1 or logs[1] - logs[0] < 0.01


def test_a_near_tie_on_a_normal_attribute_is_decided_exactly():
    model = NaiveCredalClassifier(s=1).fit([[0], [1], [2], [1], [8], [9], [10], [9]], [0] * 4 + [1] * 4)
    inside, outside = 1.0, 5.0
    for _ in range(26):
        middle = (inside + outside) / 2
        inside, outside = (inside, middle) if model.predict_set([[middle]]).all() else (middle, outside)
    assert model.explain([inside]).margins[0, 1] > 0 > model.explain([outside]).margins[0, 1]


@pytest.mark.parametrize(("family", "draw"), [(sb.Poisson, "poisson"), (sb.Exponential, "exponential")])
def test_other_families(family, draw):
    rng, y = np.random.default_rng(1), np.repeat([0, 1], 20)
    X = getattr(rng, draw)(2 + 7 * y).round(2)[:, None]
    prior = sb.ImprecisePrior(family(sp.Symbol("rate")), 2, sp.Interval(1, 10))
    found = NaiveCredalClassifier(priors={0: prior}).fit(X, y).predict_set(X)
    for row in range(0, 40, 8):
        bounds = [prior.update(X[y == label, 0]).predictive_bounds(X[row, 0]) for label in (0, 1)]
        assert found[row].tolist() == [not 20 * bounds[a][0] > 22 * bounds[b][1] for b, a in permutations((0, 1))]


@pytest.mark.parametrize("dominance", ["local", "global"])
def test_a_thousand_attributes_do_not_underflow(dominance, monkeypatch):
    rng, y = np.random.default_rng(2), np.repeat([0, 1], 300)
    X = (rng.random((600, 1000)) < 0.3 + 0.4 * y[:, None]).astype(int)
    monkeypatch.setattr(sieve, "BLOCK_ROWS", 250)
    found = NaiveCredalClassifier(dominance=dominance, categorical_features="all").fit(X, y).predict_set(X)
    assert (found == np.eye(2, dtype=bool)[y]).all()


@pytest.mark.parametrize("coarse", [lambda X: X.astype("float16"), lambda X: X + 1e13])
def test_floats_with_few_sure_digits_need_no_exact_contest(coarse, monkeypatch):
    X, y = load_iris(return_X_y=True)
    expected = NaiveCredalClassifier().fit(X, y).predict_set(X)
    monkeypatch.delattr("symbelief.classify.dominance.Contest.is_won")
    assert (NaiveCredalClassifier().fit(coarse(X), y).predict_set(coarse(X)) == expected).all()


def test_without_discrete_attributes_the_global_test_is_the_local_one():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=3_000)
    X = rng.normal(size=(3_000, 3)) + y[:, None]
    local, overall = (NaiveCredalClassifier(dominance=kind).fit(X, y).predict_set(X) for kind in ("local", "global"))
    assert (local == overall).all()


@pytest.mark.parametrize("family", [sb.Poisson, sb.Exponential, sb.Geometric])
@pytest.mark.parametrize(
    ("strength", "means", "earlier"),
    [(2, (1, 6), []), (2, (1, 6), [7, 9]), ((1, 9), (1, 6), []), ((1, 9), {1, 4}, [5])],
)
def test_floats_bracket_the_exact_bounds_of_other_families(family, strength, means, earlier):
    prior = sb.ImprecisePrior(family(sp.Symbol("rate")), strength, means).update(earlier)
    model = NaiveCredalClassifier(priors={0: prior}).fit([[2], [3]], [0, 0])
    (cells,) = model._evidence([[0], [2], [3], [9]]).continuous
    logs = cells.logs(np.arange(4), 1)[:, 0]
    assert not cells._known  # no exact bound was needed
    for row in range(4):
        lower, upper = (float(sp.log(bound.n(30))) for bound in cells.bounds(row, 0))
        assert logs[0, row] <= lower <= logs[1, row] and logs[2, row] <= upper <= logs[3, row]
