import pickle
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import linprog

from symbelief import CredalSet, InvalidInput, Mass, TooLarge, latex, verify
from symbelief.errors import Undecided
from tests.finite.strategies import FRAME, events, numeric_masses
from tests.imprecise.oracles import assert_checks_out

R = sp.Rational
ABC = ["a", "b", "c"]
p, q = sp.symbols("p q")
gambles = st.lists(st.integers(-4, 4), min_size=4, max_size=4).map(lambda values: dict(zip(FRAME, values, strict=True)))


@st.composite
def bounds(draw):
    """Lower bounds that some probability meets."""
    odds = draw(st.lists(st.integers(0, 3), min_size=4, max_size=4).filter(any))
    chosen = draw(st.lists(st.tuples(gambles, st.integers(0, 2)), max_size=5))
    return [
        (f, R(sum(o * v for o, v in zip(odds, f.values(), strict=True)), sum(odds)) - R(slack, 2))
        for f, slack in chosen
    ]


def expectation(point, f):
    return sum(point[label] * f[label] for label in point)


def test_a_published_natural_extension():
    credal = CredalSet(range(4), [(dict(enumerate((4, 2, 1, 0))), 3)], [(dict(enumerate((4, 1, 2, 0))), 3)])
    assert (credal.lower(0), credal.upper(0)) == (R(1, 2), R(3, 4))
    assert credal.is_coherent is True


@given(bounds(), gambles)
def test_the_natural_extension_agrees_with_scipy_and_the_vertices(stated, f):
    credal = CredalSet(FRAME, stated)
    rows, limits = [[-v for v in g.values()] for g, _ in stated], [-float(b) for _, b in stated]
    expected = linprog(list(f.values()), rows or None, limits or None, [[1] * 4], [1]).fun
    assert float(credal.lower(f)) == pytest.approx(expected, abs=1e-8)
    assert credal.upper(f) == max(expectation(vertex, f) for vertex in credal.vertices)
    assert CredalSet.from_vertices(FRAME, credal.vertices) == credal == pickle.loads(pickle.dumps(credal))


@given(numeric_masses(), gambles)
def test_a_choquet_integral_is_a_natural_extension(m, f):
    credal = CredalSet.from_mass(m)
    assert (credal.lower(f), credal.upper(f)) == (m.lower(f), m.upper(f))
    assert credal.to_mass() == m
    by_order = {tuple(m.bel(o[: o.index(x) + 1]) - m.bel(o[: o.index(x)]) for x in FRAME) for o in permutations(FRAME)}
    assert {tuple(vertex.values()) for vertex in credal.vertices} == by_order


@given(numeric_masses(), events(), events())
def test_conditioning_has_the_closed_form_of_fagin_and_halpern(m, a, b):
    assume(m.bel(a & b) + m.pl(b - a) > 0)
    assert CredalSet.from_mass(m).condition(b).lower(a) == m.bel(a & b) / (m.bel(a & b) + m.pl(b - a))


def test_vertices_leave_out_mixtures():
    rows = [[1, 0, 0], [0, 0.5, 0.5], [0.5, 0.25, 0.25]]
    for table in (rows, np.array(rows), pd.DataFrame(rows, columns=ABC)[["c", "a", "b"]]):
        credal = CredalSet.from_vertices(ABC, table)
        assert [tuple(vertex.values()) for vertex in credal.vertices] == [(1, 0, 0), (0, R(1, 2), R(1, 2))]
    assert credal.condition(["b", "c"]).vertices == [{"a": 0, "b": R(1, 2), "c": R(1, 2)}]


def test_sure_loss_and_coherence():
    assert CredalSet.avoids_sure_loss(ABC, {"a": 0.6, "b": 0.5}) is False
    assert CredalSet(ABC, {"a": 0.6}, {"b": 0.5}).is_coherent is False
    assert verify(
        sp.Equivalent(CredalSet.avoids_sure_loss(ABC, {"a": p, "b": q}, given=[p >= 0, q >= 0]), p + q <= 1),
        given=[p >= 0, q >= 0],
    )


@pytest.mark.parametrize(
    "build",
    [
        lambda p, q: CredalSet.from_intervals(ABC, {"a": (p, 0.6), "b": (0.1, q)}),
        lambda p, q: CredalSet.from_intervals(ABC, {"a": (p, 0.6), "b": (0.1, q)}).condition(["a", "b"]),
        lambda p, q: CredalSet(ABC, [({"a": p, "b": 1, "c": 0}, 0.5)]),
        lambda p, q: CredalSet.from_vertices(ABC, [[p, 1 - p, 0], [0, q, 1 - q]]).condition(["a", "c"]),
        lambda p, q: CredalSet.from_mass(Mass(ABC, {"a": p * q, ("b", "c"): 1 - q, ...: q - p * q})),
        lambda p, q: CredalSet(ABC, {"a": 0.2}),
    ],
)
def test_deriving_then_substituting_is_substituting_then_deriving(build):
    symbolic = build(p, q)
    lower, upper = symbolic.lower({"a": 2, "b": -1, "c": q}), symbolic.upper("a")
    for values in [{p: 0, q: R(1, 10)}, {p: R(3, 5), q: 1}, {p: R(1, 2), q: R(1, 2)}]:
        numeric = build(*values.values())
        assert (lower.subs(values), upper.subs(values)) == (
            numeric.lower({"a": 2, "b": -1, "c": values[q]}),
            numeric.upper("a"),
        )
        assert symbolic.subs(values) == numeric


def test_symbolic_intervals_read_like_the_textbook():
    credal = CredalSet.from_intervals(["a", "b"], {"a": (p, q)}, given=[p >= 0, q <= 1])
    assert (credal.lower("b"), credal.upper("b")) == (1 - q, 1 - p)
    assert credal.to_mass() == Mass(["a", "b"], {"a": p, "b": 1 - q, ...: q - p})
    assert r"P(\{\text{a}\}) \geq p" in latex(credal)
    loose = CredalSet.from_intervals(ABC, {"a": (p, 0.6), "b": (0.1, q)}).condition(["a", "b"])
    assert loose.lower("a") == sp.Max(p, sp.Piecewise((p / (p + q), p >= 0), (0, True)))
    assert str(credal).startswith("every probability on {a, b} with")


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: CredalSet(ABC, {"a": 0.6, "b": 0.5}), "sure loss"),
        (lambda: CredalSet(ABC, {"a": 2 + p**2}), "sure loss"),
        (lambda: CredalSet.from_intervals(ABC, {"a": 0.5}), "pair"),
        (lambda: CredalSet.from_vertices(ABC, []), "empty"),
        (lambda: CredalSet.from_vertices(ABC, [[0.5, 0.5]]), "each of the 3"),
        (lambda: CredalSet(ABC, upper={"a": 0}).condition("a"), "upper probability 0"),
        (lambda: CredalSet.from_intervals(ABC, dict.fromkeys(ABC, (0, 0.5))).to_mass(), "not a belief function"),
        (lambda: CredalSet(ABC, [({"a": 1, "b": -1, "c": 0}, 0)]).to_mass(), "smaller"),
        (lambda: CredalSet(ABC, {"a": p}).subs({p: 2}), "breaks"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(InvalidInput, match=cause):
        attempt()


def test_a_large_symbolic_set_is_refused():
    with pytest.raises(TooLarge):
        CredalSet.from_intervals(range(12), dict.fromkeys(range(12), (p, q)))


def test_sets_with_too_many_vertices_still_compare():
    def within(high):
        return CredalSet.from_intervals(range(24), dict.fromkeys(range(24), (0.02, high)))

    assert within(0.06) != within(0.061)


def test_vertices_with_symbols():
    e = sp.Symbol("e")
    lower = {"x": (1 - e) / 2, "y": (1 - e) / 3, "z": (1 - e) / 6}
    contaminated = CredalSet(["x", "y", "z"], lower, given=[e >= 0, e <= 1])
    for value in (0, sp.Rational(1, 3), 1):
        found = {tuple(p.subs(e, value) for p in vertex.values()) for vertex in contaminated.vertices}
        assert found == {tuple(vertex.values()) for vertex in contaminated.subs({e: value}).vertices}
    with pytest.raises(Undecided, match="give conditions"):
        _ = CredalSet.from_intervals(["x", "y"], {"x": (e, 1)}).vertices


def test_a_bound_names_its_vertex_and_checks_out():
    credal = CredalSet.from_intervals(ABC, {"a": (0.2, 0.5), "c": (0.1, 0.4)})
    gamble = {"a": 10, "b": 4, "c": 0}
    for model in (credal, credal.condition({"b", "c"})):
        for bound, value in (
            (model.lower_bound(gamble), model.lower(gamble)),
            (model.upper_bound(gamble), model.upper(gamble)),
        ):
            assert bound.value == value == sum(gamble[label] * share for label, share in bound.mean_statistic.items())
            assert_checks_out(bound)
    coin = CredalSet.from_intervals(["a", "b"], {"a": (p, q)}, given=[p >= 0, q <= 1])
    assert coin.lower_bound("b").value == 1 - q
    assert_checks_out(coin.lower_bound("b"))
