import gc
import math
import pickle
import random
import weakref
from fractions import Fraction
from functools import reduce
from operator import and_

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import symbelief as sb
from symbelief import Frame, InvalidInput, Mass, TooLarge, TotalConflict, combine, conflict, latex
from tests.finite.strategies import conjunctive_by_definition, same

R = sp.Rational
ABC = Frame(["a", "b", "c"])
alpha, beta, p, q = sp.symbols("alpha beta p q")


def test_the_witness():
    suspects = ["Peter", "John", "Mary"]
    m = Mass.from_random_set(suspects, {"drunk": "20%", "sober": 0.8}, {"drunk": ..., "sober": ["Peter", "John"]})
    assert (m.bel({"Peter", "John"}), m.pl({"Peter", "John"})) == (R(4, 5), 1)
    both = Mass.simple(suspects, ("Peter", "John"), alpha) & Mass.simple(suspects, "Mary", beta)
    assert both["Mary"] == beta * (1 - alpha) / (1 - alpha * beta)
    assert (alpha * beta < 1) in both.conditions


@pytest.mark.parametrize("doubt", [0.01, 1e-10, 1e-200])
def test_zadeh(doubt):
    first, second = (Mass(["M", "C", "T"], {label: 1 - doubt, "T": doubt}) for label in "MC")
    assert first & second == Mass.logical(["M", "C", "T"], "T")
    assert conflict(first, second) == 1 - first["T"] ** 2


def test_forty_alternating_sources():
    m = combine(Mass.simple(ABC, "ab"[i % 2], 0.9) for i in range(40))
    assert m["a"] == m["b"] == R(10**20 - 1, 2 * 10**20 - 1)


@pytest.mark.parametrize(
    ("labels", "sets", "sources", "top"),
    [(8, 200, 2, 9), (8, 40, 3, 10**7), (20, 40, 2, 10**17), (62, 30, 2, 9), (300, 20, 2, 9), (7, 2, 12, 100)],
)
def test_large_sources_follow_the_definition(labels, sets, sources, top):
    rng, frame = random.Random(labels), Frame(range(labels))
    tables = [
        {frozenset(x for x in frame if rng.random() < 0.7): rng.randint(1, top) for _ in range(sets)}
        for _ in range(sources)
    ]
    ms = [Mass(frame, table, normalize=True) for table in tables]
    expected = conjunctive_by_definition(*ms)
    surviving = 1 - expected.pop(frozenset(), 0)
    assert dict(combine(ms).items()) == {subset: mass / surviving for subset, mass in expected.items()}


def test_a_long_chain_multiplies_commonalities():
    rng, frame = random.Random(1), Frame(range(10))
    ms = [Mass.simple(frame, rng.sample(frame.labels, 7), rng.randint(1, 99) / 100) for _ in range(150)]
    m = combine(ms, rule="conjunctive")
    assert all(m.q(a) == sp.prod(each.q(a) for each in ms) for a in [(), 3, (1, 2, 8), ...])
    assert m.normalize() == reduce(and_, ms)


@pytest.mark.parametrize("join", [combine, lambda ms: reduce(and_, ms)])
def test_binary_sources_print_in_linear_length(join):
    def length(n):
        symbols = zip(sp.symbols(f"p10:{10 + n}"), sp.symbols(f"q10:{10 + n}"), strict=True)
        return len(latex(join([Mass(["a", "b"], {"a": x, "b": y, ...: 1 - x - y}) for x, y in symbols])))

    assert length(24) < 2.2 * length(12)


def test_cancellation_does_not_hide_total_conflict():
    m = Mass(ABC, {"a": p, "b": 1 - p}).condition("a")
    assert m["a"] == 1
    assert (p > 0) in m.conditions
    for derived in (m, m.discount(1), m.pignistic(), m & m):
        with pytest.raises(TotalConflict):
            derived.subs({p: 0})


def test_labels_are_never_split_or_matched_in_part():
    m = Mass(["cat", "rat", "h1", "h10", ("cat", "rat"), 0], {"cat": 0.1, "h1": 0.2, ("cat", "rat"): 0.3, 0: 0.4})
    assert m.contour == {"cat": R(1, 10), "rat": 0, "h1": R(1, 5), "h10": 0, ("cat", "rat"): R(3, 10), 0: R(2, 5)}
    assert m.bel(["cat", "rat"]) == R(1, 10)


@pytest.mark.parametrize(
    "table",
    [
        {"a": "1/3", "b": Fraction(2, 3)},
        {"a": 1 / 3, "b": 1 - 1 / 3, "c": 0},
        pd.Series([1 / 3, 2 / 3], ["a", "b"]),
        dict(zip(np.array(["a", "b"]), np.array([1 / 3, 2 / 3], np.float32), strict=True)),
        [(["a"], R(1, 3)), ({"b"}, R(2, 3))],
    ],
)
def test_any_form_of_input_gives_the_same_mass(table):
    assert dict(Mass(np.array(["a", "b", "c"]), table).items()) == {frozenset("a"): R(1, 3), frozenset("b"): R(2, 3)}


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_floats_within_rounding_error_are_rescaled(dtype):
    values = np.random.default_rng(0).random(200).astype(dtype)
    m = Mass.bayesian(range(200), dict(enumerate(values / values.sum())))
    assert sum(mass for _, mass in m.items()) == 1


@pytest.mark.parametrize("kind", ["bel", "pl", "q", "b"])
def test_a_float_vector_keeps_the_focal_sets(kind):
    rng, frame = random.Random(2), Frame(range(6))
    m = Mass(frame, {frozenset(rng.sample(range(6), 3)): rng.random() for _ in range(8)}, normalize=True)
    vector = m.to_vector(kind, dtype=float)
    assert vector.tolist() == [value.p / value.q for value in m.to_vector(kind)]
    assert set(Mass.from_vector(frame, vector, kind)) == set(m)


def test_irrational_masses():
    m = Mass(ABC, {"a": "sqrt(2)/2", ...: 1 - sp.sqrt(2) / 2})
    assert same((m & m)[...], R(3, 2) - sp.sqrt(2))
    assert m.conditions == ()
    assert m == Mass(ABC, {"a": 1 / sp.sqrt(2), ...: 1 / (2 + sp.sqrt(2))})


def test_consonant_masses_have_their_contour():
    m = Mass.consonant(ABC, {"a": 1, "b": 0.4})
    assert dict(m.items()) == {frozenset("a"): R(3, 5), frozenset("ab"): R(2, 5)}
    unordered = Mass.consonant(ABC, {"a": 1, "b": p, "c": q})
    for values in [(0, 0), (R(1, 3), R(1, 2)), (1, R(1, 2))]:
        point = unordered.subs(dict(zip((p, q), values, strict=True)))
        assert point.is_consonant
        assert tuple(point.contour.values()) == (1, *values)
    assert Mass.consonant(ABC, {"a": 1, "b": p, "c": q}, given=[p >= q])["a"] == 1 - p


def test_a_vector_may_stand_for_a_mapping_on_the_labels():
    values = np.array([0.2, 0.3, 0.5], "float32")
    assert Mass.bayesian(ABC, values) == Mass(ABC, {"a": 0.2, "b": 0.3, "c": 0.5})
    assert Mass.consonant(ABC, [1, p, 0]).contour == {"a": 1, "b": p, "c": 0}


def test_numbers_are_still_labels_where_they_cannot_be_payoffs():
    m = Mass([0, 1, 2], {0: 0.3, ...: 0.7})
    assert [m.lower(event) for event in ([1, 0], {2, 1, 0}, [0, 1, 2])] == [R(3, 10), 1, 1]
    assert Mass.simple([True, False], True, p).bel([True]) == p


def test_a_copy_keeps_the_conditions():
    m = Mass(ABC, {"a": p, ...: 1 - p}, given=2 * p > 1)
    assert Mass(ABC, m).conditions == m.conditions


@pytest.mark.parametrize(
    "use",
    [
        lambda m: combine(m, m, rule="pcr6"),
        lambda m: combine(m, Mass.vacuous(ABC), rule="cautious") & Mass.vacuous(ABC),
        lambda m: sb.generalized_bayes([1, 2], {1: m, 2: m}, observed=...),
        lambda m: sb.remove(m, Mass.vacuous(ABC)),
        lambda m: Mass(ABC, m),
        sb.plausibility_transform,
        sb.inverse_pignistic,
        sb.dsmp,
    ],
)
def test_the_total_conflict_of_an_input_stays_one(use):
    m = pickle.loads(pickle.dumps(use(Mass.simple(ABC, "a", p) & Mass.simple(ABC, "b", q))))
    assert (p * q < 1) in m.conditions
    with pytest.raises(TotalConflict):
        m.subs({p: 1, q: 1})
    with pytest.raises(InvalidInput, match="breaks"):
        m.subs({p: 2, q: 0.5})


def test_a_total_conflict_in_disguise_is_found():
    zero = sp.log(6) - sp.log(2) - sp.log(3)
    coin = {"a": p, "b": 1 - p}
    with pytest.raises(TotalConflict):
        Mass(ABC, {"a": zero, "b": 1 - zero}).condition("a")
    with pytest.raises(TotalConflict):
        Mass(ABC, coin).condition("a").subs({p: zero})
    with pytest.raises(TotalConflict):
        combine(Mass(ABC, coin, given=p <= 0), Mass.logical(ABC, "a"))


def test_special_classes():
    tests = ["is_vacuous", "is_logical", "is_simple", "is_bayesian", "is_consonant", "is_dogmatic", "is_normal"]

    def passed(m):
        return {test.removeprefix("is_") for test in tests if getattr(m, test)}

    assert passed(Mass.vacuous(ABC)) == {"vacuous", "logical", "simple", "consonant", "normal"}
    assert passed(Mass.simple(ABC, (), p)) == {"simple", "consonant"}
    assert passed(Mass.bayesian(ABC, {"a": p, "b": 1 - p})) == {"bayesian", "dogmatic", "normal"}
    assert passed(Mass.generic(ABC)) == {"normal"}


def test_rescaling_symbols_needs_a_positive_sum():
    m = Mass(ABC, {"a": p, "b": "q"}, normalize=True)
    assert m["a"] == p / (p + q)
    with pytest.raises(InvalidInput, match="breaks"):
        m.subs({p: 0, q: 0})


def test_numbers_of_many_thousand_digits_print():
    m = combine([Mass.simple(ABC, "a", R(1, 10**100 + 1))] * 60)
    assert "0." in str(m) or "e-" in str(m)
    assert eval(repr(m)) == m


def test_a_chain_lets_go_of_its_inputs():
    first = Mass.from_vector(range(8), [0] + [R(1, 255)] * 255) & Mass.vacuous(range(8))
    alive = weakref.ref(first._weights.arrays[1])
    result = first & first & Mass.vacuous(range(8))
    del first
    gc.collect()
    assert alive() is None
    assert len(result) == 255


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Mass(ABC, {"a": -0.1, ...: 1.1}), "negative"),
        (lambda: Mass(ABC, {"a": 1 - sp.sqrt(2), ...: sp.sqrt(2)}), "negative"),
        (lambda: Mass(ABC, {"a": p, "b": -1 - p, ...: 2}), "negative"),
        (lambda: Mass(ABC, {"a": math.nan, ...: 1}), "NaN"),
        (lambda: Mass(ABC, {"a": math.inf}), "infinite"),
        (lambda: Mass(ABC, {"a": 0.5, "b": 0.499}), "999/1000.*normalize=True"),
        (lambda: Mass(ABC, {"a": p, "b": q}), r"p \+ q.*normalize=True"),
        (lambda: Mass(ABC, {}, normalize=True), "sum to 0"),
        (lambda: Mass(["Peter", "John"], {"Petr": 1}), "did you mean 'Peter'"),
        (lambda: Mass(ABC, {"ab": 1}), "not a label"),
        (lambda: Mass(ABC, {("a", "b"): 0.5, ("b", "a"): 0.5}), "twice"),
        (lambda: Mass.vacuous([0, 1]).lower([1, 0]), "payoffs"),
        (lambda: Mass.vacuous([0, 1]).upper(np.array([0, 1])), "payoffs"),
        (lambda: Mass.vacuous(ABC).lower((1, 0, p)), "payoffs"),
        (lambda: Mass.vacuous([0, 1, 2]).bel(np.array([True, False, False])), "collection of labels"),
        (lambda: Mass.vacuous([0, 1, 2]).bel({0: 0, 1: 1}), "collection of labels"),
        (lambda: Mass.vacuous([0, 1, 2]).bel(pd.DataFrame([[1], [2]])), "collection of labels"),
        (lambda: Mass.vacuous(ABC).to_vector(dtype="real"), "ask for float"),
        (lambda: Mass.bayesian(ABC, [0.5, 0.5]), "mapping"),
        (lambda: Mass(ABC, {"a": 1}, given=p < 0) & Mass(ABC, {"a": 1}, given=p > 1), "nothing meets"),
        (lambda: Frame(["a", "a"]), "twice"),
        (lambda: Frame("abc"), "one label"),
        (lambda: Frame([1, math.nan]), "NaN"),
        (lambda: Mass.vacuous(ABC) & Mass.vacuous(["a", "b"]), "frames differ"),
        (lambda: Mass.vacuous(ABC) & Mass.vacuous(Frame(ABC, name="x")), "frames differ"),
        (lambda: Mass.simple(ABC, "a", p).subs({p: 2}), "breaks"),
        (lambda: Mass(ABC, {"a": p, "b": q, ...: 1 - p - q}).subs({p: 2}), "nothing meets"),
        (lambda: Mass.simple(ABC, "a", p) & Mass.simple(ABC, "a", sp.Symbol("p", real=True)), "two different"),
        (lambda: Mass.simple(ABC, "a", 1.2), "support"),
        (lambda: Mass.vacuous(ABC).discount(-0.1), "rate"),
        (lambda: Mass.consonant(ABC, {"a": 0.5}), "peaks at 1/2"),
        (lambda: Mass.from_vector(["a", "b"], {"a": 0.7, "b": 0.6}, "bel"), "negative: -3/10"),
        (lambda: Mass.from_vector(ABC, [0, 1]), "8 entries"),
        (lambda: Mass.simple(ABC, "a", p).to_vector(dtype=float), "subs"),
        (lambda: Mass.vacuous(ABC).lower({"a": 1}), "no value for 'b'"),
        (lambda: combine(), "nothing"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(InvalidInput, match=cause):
        attempt()


@pytest.mark.parametrize("attempt", [lambda: Mass.generic(range(40)), lambda: Mass.vacuous(range(45)).to_vector()])
def test_work_that_cannot_fit_is_refused(attempt):
    with pytest.raises(TooLarge):
        attempt()


def test_a_symbol_takes_any_place_among_many_numeric_plausibilities():
    contour = {label: R(label, 10) for label in range(1, 11)}
    m = Mass.consonant(range(11), {0: p} | contour)
    assert all(m.subs({p: value}).contour == {0: value} | contour for value in (0, R(1, 4), R(1, 2), 1))


def test_conditions_leave_out_what_holds_for_every_real_value():
    t = sp.Symbol("t")
    assert Mass.simple(["a", "b"], "a", sp.exp(-t)).conditions == (sp.exp(-t) <= 1,)
    assert Mass.simple(["a", "b"], "a", t**2).conditions == (t**2 <= 1,)
    with pytest.raises(InvalidInput):
        Mass.simple(["a", "b"], "a", sp.sqrt(t)).subs({t: -1})


def test_dict_gives_the_masses_even_if_every_focal_set_is_a_pair():
    table = {frozenset("ab"): R(1, 4), frozenset("bc"): R(3, 4)}
    m = Mass(["a", "b", "c"], table)
    assert dict(m) == dict(zip(m.keys(), m.values(), strict=True)) == table
