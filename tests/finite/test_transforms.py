"""Corrections, revisions, probabilities, approximations, orderings and measures."""

import pickle
from itertools import permutations

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog, minimize

import symbelief as sb
from symbelief import Frame, InvalidInput, Mass, TotalConflict
from symbelief.finite.measures import MEASURES
from tests.finite.strategies import (
    FRAME,
    agrees,
    commutes_with_substitution,
    events,
    masses,
    numeric_masses,
    same,
    subsets,
    substitutions,
    symbolic_masses,
)

R = sp.Rational
AB, ABC, WHOLE = Frame(["a", "b"]), Frame(["a", "b", "c"]), frozenset(FRAME)
p, q = sp.symbols("p q")
few = settings(max_examples=settings.default.max_examples // 3)
modest = st.dictionaries(events(empty=False), st.integers(1, 9), min_size=1, max_size=8).map(
    lambda table: Mass(FRAME, table, normalize=True)
)


def vertices(m):
    """The extreme probabilities: each mass goes to the first label of its set, in some order."""
    for order in permutations(FRAME):
        yield {x: sum(mass for a, mass in m.items() if min(a, key=order.index) == x) for x in FRAME}


def test_contextual_discounting():
    m = Mass(["a", "h", "r"], {"a": 0.5, "r": 0.5})
    assert m.discount({"a": 0.4}) == Mass(m.frame, {"a": 0.5, "r": 0.3, ("a", "r"): 0.2})
    assert m.discount({...: p}) == m.discount(p)
    assert m.discount({}) == m


@given(masses(), st.dictionaries(events(), st.sampled_from([0, R(1, 3), 1, p]), max_size=3), events())
def test_contexts_scale_implicability_and_commonality(m, rates, a):
    assert same(m.discount(rates).b(a), m.b(a) * sp.prod(1 - rate for c, rate in rates.items() if not c <= a))
    assert same(sb.reinforce(m, rates).q(a), m.q(a) * sp.prod(1 - rate for c, rate in rates.items() if not a <= c))


@given(masses(whole=True), events(empty=False))
def test_deconditioning_is_least_committed(m, a):
    wide = sb.decondition(m.condition(a), a)
    assert wide.condition(a) == m.condition(a)
    assert sb.more_committed(m, sb.decondition(m, a)) is sp.true


@given(masses(whole=True), st.sampled_from([0, R(1, 3), p]), events())
def test_jeffreys_revision(m, share, a):
    revised = sb.jeffrey(m, {("a", "b"): share, ("c", "d"): 1 - share})
    assert same(revised.bel({"a", "b"}), share)
    assert same(revised.pl(a), share * m.condition({"a", "b"}).pl(a) + (1 - share) * m.condition({"c", "d"}).pl(a))


@given(numeric_masses(max_size=9), events(empty=False))
def test_the_envelope_is_that_of_the_conditioned_probabilities(m, b):
    m = sb.combine(m, Mass.logical(FRAME, min(b)), rule="average")
    result, points = sb.condition_envelope(m, b), list(vertices(m))
    for a in subsets():
        assert result.bel(a) == min(sp.S(sum(v[x] for x in a & b)) / sum(v[x] for x in b) for v in points)


@given(masses())
def test_probabilities_follow_their_definitions(m):
    assert agrees(sb.plausibility_transform(m), {frozenset(x): m.pl(x) / sum(m.contour.values()) for x in FRAME})
    claim = {x: m[x] + R(1, 1000) for x in FRAME}
    shares = {x: sum(mass * claim[x] / sum(map(claim.get, a)) for a, mass in m.items() if x in a) for x in FRAME}
    assert agrees(sb.dsmp(m), {frozenset(x): share for x, share in shares.items()})


@given(numeric_masses())
def test_the_inverse_pignistic_is_least_committed(m):
    least = sb.inverse_pignistic(m)
    assert least.is_consonant
    assert least.pignistic() == m.pignistic()
    assert all(least.pl(x) == sum(min(m.pignistic()[x], m.pignistic()[y]) for y in FRAME) for x in FRAME)
    assert sb.more_committed(m.pignistic(), least, "q")


@given(numeric_masses(max_size=12), st.integers(1, 5), st.permutations(FRAME.labels))
def test_approximations_bracket_the_original(m, k, order):
    inner, outer = sb.approximate(m, k, "inner"), sb.approximate(m, k)
    assert max(len(inner), len(outer)) <= k
    assert sb.more_committed(inner, m)
    assert sb.more_committed(m, outer)
    assert sb.approximate(Mass(order, m.items()), k) == outer


@given(modest, modest, st.booleans())
@settings(max_examples=4 * settings.default.max_examples)
def test_orderings_follow_their_definitions(m1, m2, related):
    m1 = sb.combine(m1, m2, rule="conjunctive") if related else m1
    assert sb.more_committed(m1, m2, "pl") == all(m1.pl(a) <= m2.pl(a) for a in subsets())
    assert sb.more_committed(m1, m2, "q") == all(m1.q(a) <= m2.q(a) for a in subsets())
    moves = [(a, b) for a in subsets() for b in m2 if a <= b]
    rows = [[move[side] == a for move in moves] for side in (0, 1) for a in subsets()]
    plan = linprog(np.zeros(len(moves)), A_eq=rows, b_eq=[float(m[a]) for m in (m1, m2) for a in subsets()])
    assert sb.more_committed(m1, m2) == plan.success


@pytest.mark.parametrize("order", ["pl", "q", "specialization"])
@given(symbolic_masses(whole=True), masses(whole=True), substitutions())
@few
def test_a_symbolic_ordering_is_its_condition(order, m1, m2, values):
    assert sb.more_committed(m1, m2, order).subs(values) == sb.more_committed(m1.subs(values), m2.subs(values), order)


@given(numeric_masses(empty=True), numeric_masses(empty=True))
def test_jousselmes_distance_follows_its_definition(m1, m2):
    gap = {a: m1[a] - m2[a] for a in {*m1, *m2}}
    form = sum(gap[a] * gap[b] * (R(len(a & b), len(a | b)) if a | b else 1) for a in gap for b in gap)
    assert sb.distance(m1, m2) ** 2 == form / 2


@given(numeric_masses(), numeric_masses())
def test_the_pignistic_distance_is_the_largest_gap(m1, m2):
    gaps = (abs(m1.pignistic().bel(a) - m2.pignistic().bel(a)) for a in subsets())
    assert sb.distance(m1, m2, "pignistic") == max(gaps)


def test_the_distance_between_long_masses():
    long = R(3**5000, 7**5000)
    assert sb.distance(Mass.simple(AB, "a", long), Mass.vacuous(AB)) ** 2 == long**2 / 2
    assert sb.distance(Mass(AB, {"a": long, "b": 1 - long}), Mass.logical(AB, "b")) == long


def test_symbolic_measures_read_like_the_textbook():
    m = Mass.simple(AB, "a", p)
    assert sb.distance(m, Mass.vacuous(AB)) == p / sp.sqrt(2)
    assert sb.distance(m, Mass.simple(AB, "a", q)) == abs(p - q) / sp.sqrt(2)
    assert sb.uncertainty(m, "nonspecificity") == 1 - p
    weight = sb.weight_of_conflict(m, Mass.simple(AB, "b", q))
    assert (weight.subs({p: R(1, 2), q: 1}), weight.subs({p: 1, q: 1})) == (sp.log(2), sp.oo)
    assert sb.weight_of_conflict(Mass.logical(AB, "a"), Mass.logical(AB, "b")) == sp.oo


def test_the_weight_of_conflict_of_masses_with_cases_holds_on_the_boundary():
    def weight(p, q):
        shared = sb.combine(Mass.simple(AB, "a", p), Mass.simple(AB, "b", q), rule="pcr6")
        return sb.weight_of_conflict(shared, Mass.logical(AB, "b"))

    for values in [(0, 0), (1, 0), (0, 1), (R(1, 2), R(1, 3))]:
        assert weight(p, q).xreplace(dict(zip((p, q), map(sp.S, values), strict=True))) == weight(*values)


@given(modest)
def test_entropies_follow_their_definitions(m):
    def expected(term, mass=m):
        return sum(float(w) * np.log2(float(term(a, w))) for a, w in mass.items())

    values = {
        "nonspecificity": expected(lambda a, w: len(a)),
        "discord": -expected(lambda a, w: sum(v * len(a & b) / len(b) for b, v in m.items())),
        "strife": -expected(lambda a, w: sum(v * len(a & b) / len(a) for b, v in m.items())),
        "deng": -expected(lambda a, w: w / (2 ** len(a) - 1)),
        "jirousek-shenoy": expected(lambda a, w: len(a)) - expected(lambda a, w: w, sb.plausibility_transform(m)),
    }
    assert {kind: float(sb.uncertainty(m, kind)) for kind in values} == pytest.approx(values)


@given(modest)
def test_aggregate_uncertainty_is_the_largest_entropy(m):
    rows, lower = np.array([[x in a for x in FRAME] for a in subsets()[:-1]]), [float(m.bel(a)) for a in subsets()[:-1]]
    best = minimize(
        lambda x: x @ np.log2(x),
        np.maximum([float(m.pignistic()[x]) for x in FRAME], 1e-12),
        bounds=[(1e-12, 1)] * 4,
        constraints=[{"type": "ineq", "fun": lambda x: rows @ x - lower}, {"type": "eq", "fun": lambda x: sum(x) - 1}],
    )
    assert float(sb.uncertainty(m, "aggregate")) == pytest.approx(-best.fun, abs=1e-4)


def test_aggregate_uncertainty_on_a_large_frame():
    m = Mass(range(129), {**{(i, i + 1): 1 for i in range(1, 128)}, 0: 127}, normalize=True)
    assert sb.uncertainty(m, "aggregate") == R(9, 2)


OPERATIONS = {
    "envelope": lambda m: sb.condition_envelope(sb.combine(m, m.pignistic(), rule="average"), ["a", "b"]),
    "jeffrey": lambda m: sb.jeffrey(m, {"a": 0.5, ("b", "c"): 0.5}),
    "plausibility": sb.plausibility_transform,
    "dsmp": sb.dsmp,
    "inverse pignistic": sb.inverse_pignistic,
    "outer": lambda m: sb.approximate(m, 2),
    "inner": lambda m: sb.approximate(m, 2, "inner"),
    "jousselme": lambda m: sb.distance(m, Mass.simple(ABC, "a", 0.5)),
    "pignistic": lambda m: sb.distance(m, Mass.simple(ABC, "a", 0.5), "pignistic"),
    **{kind: lambda m, kind=kind: sb.uncertainty(m, kind) for kind in MEASURES},
}


@pytest.mark.parametrize("name", OPERATIONS)
@given(symbolic_masses(ABC, whole=True), substitutions())
@few
def test_substitution_commutes_on_the_boundary_too(name, m, values):
    assert commutes_with_substitution(OPERATIONS[name], [m], values)


def test_conditioning_on_the_impossible():
    m = Mass.logical(ABC, "a")
    for attempt in (m.condition, lambda a: sb.condition_envelope(m, a), lambda a: sb.jeffrey(m, {a: 1})):
        with pytest.raises(TotalConflict):
            attempt("b")


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda m: m.discount({"a": 2}), "rate for {a}"),
        (lambda m: m.discount({"z": 0.5}), "not a label"),
        (lambda m: sb.reinforce(m, 0.5), "mapping"),
        (lambda m: sb.condition_envelope(m, "a"), "belief 0"),
        (lambda m: sb.dsmp(m, 0), "positive epsilon"),
        (lambda m: sb.dsmp(m, -1), "negative"),
        (lambda m: sb.approximate(m, 0), "whole number"),
        (lambda m: sb.approximate(m, 1, "upper"), "outer, inner"),
        (lambda m: sb.distance(m, m, "euclid"), "jousselme, pignistic"),
        (lambda m: sb.distance(m, {"a": 1}), "expected a Mass"),
        (lambda m: sb.distance(m, Mass.vacuous(AB)), "frames differ"),
        (lambda m: sb.uncertainty(sb.negate(m), "deng"), "normalize"),
        (lambda m: sb.more_committed(m, m, "bel"), "pl, q, specialization"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(InvalidInput, match=cause):
        attempt(Mass.vacuous(ABC))


@given(numeric_masses(), numeric_masses(), st.sampled_from(list(MEASURES)))
def test_measures_have_the_form_that_sympy_would_give_them(m1, m2, kind):
    def rebuilt(value):
        return value.func(*map(rebuilt, value.args)) if value.args else value

    for value in (sb.uncertainty(m1, kind), sb.distance(m1, m2), sb.weight_of_conflict(m1, m2)):
        assert value == rebuilt(value) == pickle.loads(pickle.dumps(value))
        assert all(vars(log) == vars(sp.log(*log.args)) for log in value.atoms(sp.log))


def test_nonspecificity_of_many_focal_sets():
    m = Mass.from_vector(range(7), [sp.Rational(mask, 127 * 64) for mask in range(128)])
    gap = sb.uncertainty(m, "nonspecificity") - sum(mass * sp.log(len(a), 2) for a, mass in m.items())
    assert sp.expand(sp.expand_log(gap, factor=True).subs(sp.log(6), sp.log(2) + sp.log(3))) == 0
