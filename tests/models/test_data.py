import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import symbelief as sb
from symbelief.exact.floats import float_ratio
from symbelief.models.columns import Column

a, b, n, y = sp.symbols("a b n y")
coin, normal, colours = sb.Bernoulli(a), sb.Normal(a, variance=b), sb.Categorical({"r": a, "g": 1 - a})
R = sp.Rational


@pytest.mark.parametrize(
    "data",
    [
        (1, 0, 1),
        [True, False, True],
        [1.0, Fraction(0), "1"],
        np.array([1, 0, 1]),
        np.array([True, False, True]),
        np.array([[1], [0], [1]], dtype=np.float32),
        pd.Series([1, 0, 1], index=[7, 8, 9]),
        pd.Series([1, 0, 1], dtype="Int64"),
        pd.Series([1, 0, 1], dtype="category"),
        pd.DataFrame({"x": [1, 0, 1]}),
        sp.Matrix([1, 0, 1]),
        {1: 2, 0: 1},
        sb.Summary(size=3, total=2),
        [sb.Summary(size=2, total=1), 1],
    ],
)
def test_forms_of_data(data):
    sample = coin.read(data)
    assert (sample.size, sample.total) == (3, (2,))


def test_floats_mean_what_was_typed():
    for data in ([0.1, 0.2], np.array([0.1, 0.2], dtype=np.float32), (x for x in (1 - 0.9, 0.2))):
        assert normal.read(data).total == (R(3, 10), R(1, 20))


def test_symbolic_data_brings_its_conditions():
    sample = coin.read(sb.Summary(size=n, total=y))
    assert sb.verify(sp.And(y >= 0, y <= n), given=sample.conditions)
    assert sample.subs({n: 3, y: 0}) == coin.read(sb.Summary(3, 0))
    assert sb.Exponential(a).read([y, n]).conditions == (y >= 0, n >= 0)
    assert colours.likelihood({"r": y, "g": n}) == a**y * (1 - a) ** n
    with pytest.raises(sb.InvalidInput, match="breaks"):
        sample.subs({n: 3, y: 4})


def test_uniform_summary():
    model = sb.Uniform(0, a)
    assert model.likelihood(sb.Summary(3, largest=2)) == model.likelihood([1, 2, 0.5])
    assert model.maximiser(model.read([n, y])) == {a: sp.Max(n, y)}


def one_by_one(values):
    read = [Fraction(*float_ratio(value)) for value in values.tolist()]
    return sum(read), sum(x * x for x in read)


COLUMNS = {
    "all digits": lambda rng, k: rng.normal(size=k),
    "all sizes": lambda rng, k: rng.normal(size=k) * 10.0 ** rng.integers(-300, 300, k),
    "large": lambda rng, k: rng.normal(size=k) * 10.0 ** rng.integers(3, 20, k),
    "steps": lambda rng, k: np.arange(k) * 0.001,
    "fractions": lambda rng, k: rng.integers(1, 9999, k) / rng.integers(1, 60, k),
    "twelve places": lambda rng, k: rng.normal(size=k).round(12),
    "complements": lambda rng, k: 1 - rng.random(k).round(7),
    "products": lambda rng, k: rng.random(k).round(3) * rng.random(k).round(3) * 1e3,
    "powers": lambda rng, k: np.concatenate([2.0 ** np.arange(-80, 80), 10.0 ** np.arange(-30, 30), [0, 5e-324]]),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_is_read_like_its_values(kind):
    values = COLUMNS[kind](np.random.default_rng(1), 3_000 if kind == "all sizes" else 20_000)
    assert Column(values).power_sums == one_by_one(values)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_any_floats_are_summed_exactly(values):
    assert Column(np.array(values)).power_sums == one_by_one(np.array(values))


def test_long_data_agrees_with_its_parts():
    rng = np.random.default_rng(2)
    floats, whole = rng.normal(size=2_100), rng.integers(0, 2**62, 2_100)
    cases = [(normal, floats), (normal, floats.astype(np.float32)), (sb.Poisson(a), whole), (sb.Uniform(a, b), floats)]
    for model, values in [*cases, (normal, [*floats.tolist(), R(1, 3), sp.Interval(0, 1)])]:
        long, parts = model.read(values), model.read([model.read(values[:1_000]), model.read(values[1_000:])])
        assert long.points is None
        assert (long.size, long.total, long.uncertain) == (parts.size, parts.total, parts.uncertain)


LONG = np.arange(5_000.0)


@pytest.mark.parametrize(
    "model, data, message",
    [
        (coin, [1, 0, 2], "position 2.*outside the support"),
        (coin, [1, 0.5], "position 1.*outside the support"),
        (coin, [1, float("nan")], r"position 1.*write \.\.\."),
        (coin, [None], "missing"),
        (coin, pd.Series([1, None], dtype="Int64"), "position 1.*missing"),
        (coin, np.ma.array([1, 0], mask=[False, True]), "position 1.*missing"),
        (coin, ["yes"], "Categorical"),
        (coin, [{1: 1, 0: 0.5}], "Uncertain"),
        (coin, {0, 1}, "set"),
        (coin, None, "empty list"),
        (coin, np.ones((2, 2)), "one column"),
        (coin, [a], "unknown parameter"),
        (coin, {1: -1}, "whole number"),
        (coin, sb.Summary(3, 4), "no 3 observations"),
        (coin, sb.Summary(3, 1.5), "no 3 observations"),
        (coin, sb.Summary(n, n + 1), "no n observations"),
        (sb.Poisson(a), sb.Summary(0, 1), "no 0 observations"),
        (sb.Poisson(a), np.append(LONG, 0.5), "position 5000"),
        (sb.Exponential(a), [*LONG.tolist(), -1], "position 5000"),
        (normal, np.append(LONG, np.nan), "position 5000.*missing"),
        (normal, [1, float("inf")], "position 1.*infinite"),
        (normal, [[1, 2], [3, 4]], "position 0"),
        (normal, sb.Summary(2, (4, 1)), "no 2 observations"),
        (normal, sb.Summary(1, (1, 2)), "no 1 observations"),
        (normal, sb.Summary(2, 4), "2 numbers"),
        (colours, ["r", "pink"], "position 1.*not one of the labels"),
        (colours, sb.Summary(3, {"r": 1, "g": 1}), "no 3 observations"),
        (sb.Uniform(0, a), [-1], "outside the support"),
        (sb.Uniform(0, a), sb.Summary(3, 2), "largest="),
    ],
)
def test_bad_data(model, data, message):
    with pytest.raises(sb.InvalidInput, match=message):
        model.read(data)


def test_too_many_values_for_a_model_without_a_statistic():
    with pytest.raises(sb.TooLarge, match="Summary"):
        sb.Model(a * sp.exp(-a * y), y, sp.Interval(0, sp.oo), {a: sp.Interval.open(0, sp.oo)}).read(np.arange(60_000))


@pytest.mark.parametrize("kind", sorted(set(COLUMNS) - {"all sizes", "powers"}))
@pytest.mark.parametrize("width", [np.float32, np.float16])
def test_a_narrow_column_is_read_like_its_values(kind, width):
    values = COLUMNS[kind](np.random.default_rng(3), 5_000)
    values = values[np.abs(values) < np.finfo(width).max].astype(width)
    values = np.concatenate([values, np.array([0, 1e-40, 0.1, 1 / 3, 2048, 0.99999], dtype=width)])
    read = [Fraction(*map(int, sb.exact(value).as_numer_denom())) for value in values]
    assert Column(values).power_sums == (sum(read), sum(x * x for x in read))


@pytest.mark.parametrize("size", [30, 2_500])
def test_many_logarithms_are_one_number(size):
    values = np.append(np.random.default_rng(4).gamma(3, size=size), [1 / 3, 2, 2])
    total = sb.Gamma(a, b).read(values).total[1]
    with mpmath.workdps(50):
        expected = mpmath.fsum(mpmath.log(mpmath.mpf(x.p) / x.q) for x in map(sb.exact, values))
    assert abs(sp.N(total, 45) - sp.Float(expected, 50)) < 1e-38
    assert total == pickle.loads(pickle.dumps(total)) == sb.Gamma(a, 1).read(values[::-1]).total[0]
    assert total != sb.Gamma(a, 1).read(values + 1).total[0]


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, pd.DataFrame, np.float32])
def test_long_vector_data(form):
    plane = sb.MultivariateNormal([a, b], covariance=np.eye(2))
    values = np.random.default_rng(5).normal(size=(2_100, 2)).round(4)
    assert plane.read(form(values)).total == tuple(sum(map(sb.exact, part)) for part in values.T)
    values[7, 1] = np.nan
    with pytest.raises(sb.InvalidInput, match="position 7"):
        plane.read(form(values))


def test_long_counts_must_add_up():
    first = np.arange(3_000)
    rows = np.stack([first, 5_000 - first], axis=1)
    model = sb.Multinomial(5_000, ["a", "b"])
    assert model.read(rows).total == tuple(rows.sum(axis=0).tolist())
    rows[9, 0] += 1
    with pytest.raises(sb.InvalidInput, match="position 9"):
        model.read(rows)


@pytest.mark.parametrize("entry", ["n/a", "NA", "3-5", "2020-01-05", range(2, 5)])
def test_a_stray_entry_is_not_read_as_a_formula(entry):
    with pytest.raises(sb.InvalidInput, match="position 1"):
        normal.read(["1e-3", entry])


def test_binned_data_is_censored():
    binned = pd.cut(pd.Series([0, 1, 3]), [-1, 1, 4])
    assert sb.Poisson(a).likelihood(binned) == sb.Poisson(a).likelihood([sp.Interval(0, 1)] * 2 + [sp.Interval(2, 4)])


def test_thousands_of_numbers_as_labels():
    assert sb.Categorical(range(2100)).read(list(range(2100))).total == (1,) * 2100


def test_a_huge_listed_support_is_refused():
    with pytest.raises(sb.TooLarge, match="consecutive"):
        sb.Model(1, sp.Symbol("k"), range(0, 10**9, 2), {})
