import pickle

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from symbelief import Frame, Mass, TotalConflict, combine, conflict, derive, verify
from symbelief.finite import kernels
from tests.finite.strategies import (
    FRAME,
    conjunctive_by_definition,
    events,
    masses,
    numeric_masses,
    same,
    subsets,
    substitutions,
)

WHOLE = frozenset(FRAME)


@given(masses(whole=True), masses())
def test_commutative(m1, m2):
    assert m1 & m2 == m2 & m1
    assert hash(m1 & m2) == hash(m2 & m1)


@given(masses(whole=True), masses(whole=True), masses())
def test_associative(m1, m2, m3):
    assert (m1 & m2) & m3 == m1 & (m2 & m3) == combine(m1, m2, m3)


@given(masses(empty=True, whole=True))
def test_the_vacuous_mass_is_neutral(m):
    assert combine(m, Mass.vacuous(FRAME), rule="conjunctive") == m
    assert m & Mass.vacuous(FRAME) == m.normalize()


@given(masses(), st.lists(st.integers(1, 9), min_size=4, max_size=4))
def test_a_prior_gives_bayes_rule(m, odds):
    prior = Mass.bayesian(FRAME, dict(zip(FRAME, odds, strict=True)), normalize=True)
    posterior, evidence = m & prior, sum(prior[label] * m.contour[label] for label in FRAME)
    assert posterior.is_bayesian
    assert all(same(posterior[label], prior[label] * m.contour[label] / evidence) for label in FRAME)


@given(events(empty=False), events(empty=False))
def test_logical_beliefs_intersect(a, b):
    first, second = Mass.logical(FRAME, a), Mass.logical(FRAME, b)
    if a & b:
        assert first & second == Mass.logical(FRAME, a & b)
    else:
        with pytest.raises(TotalConflict):
            first & second


@given(masses(whole=True), events(empty=False), events())
def test_conditioning_a_probability_is_bayesian(m, a, b):
    p = m.pignistic()
    assert same(p.condition(a).bel(b), p.bel(a & b) / p.bel(a))


@given(masses(empty=True), events())
def test_belief_and_plausibility_are_dual(m, a):
    assert same(m.pl(a), 1 - m[()] - m.bel(WHOLE - a))


@given(masses(), events(), events())
def test_belief_is_superadditive_and_plausibility_subadditive(m, a, b):
    assert verify(m.bel(a | b) + m.bel(a & b) >= m.bel(a) + m.bel(b), given=[m])
    assert verify(m.pl(a | b) + m.pl(a & b) <= m.pl(a) + m.pl(b), given=[m])


@given(masses(empty=True), st.sampled_from(["m", "bel", "pl", "q", "b"]))
def test_vectors_follow_the_definitions_and_come_back(m, kind):
    at = {"m": m.__getitem__, "bel": m.bel, "pl": m.pl, "q": m.q, "b": lambda a: m.bel(a) + m[()]}[kind]
    vector = m.to_vector(kind)
    assert all(same(vector[FRAME.mask(a)], at(a)) for a in subsets())
    assert Mass.from_vector(FRAME, vector, kind) == m


@given(st.lists(masses(empty=True), min_size=1, max_size=3))
def test_the_conjunctive_rule_follows_its_definition(sources):
    expected, result = conjunctive_by_definition(*sources), combine(sources, rule="conjunctive")
    assert set(result) == set(expected)
    assert all(same(result[a], mass) for a, mass in expected.items())
    assert same(conflict(sources), expected.get(frozenset(), 0))


@pytest.mark.parametrize(
    "kernel",
    [
        kernels.by_loop,
        lambda a, b: kernels.by_sorting(a, b, 4),
        lambda a, b: kernels.by_sorting(a, b, 63),
        lambda a, b: kernels.by_transform([a, b], 4),
        lambda a, b: kernels.by_commonality([a.as_expressions(), b.as_expressions()]),
    ],
)
@given(numeric_masses(empty=True, max_size=16), numeric_masses(empty=True, max_size=16))
def test_every_kernel_follows_the_definition(kernel, m1, m2):
    result = Mass._of(FRAME, kernel(m1._weights, m2._weights))
    assert dict(result.items()) == conjunctive_by_definition(m1, m2)


@given(masses(), masses(), masses(whole=True), substitutions())
def test_substitution_commutes_with_combination(m1, m2, m3, values):
    def outcome(compute):
        try:
            return compute()
        except TotalConflict:
            return "total conflict"

    before = outcome(lambda: m1.subs(values) & m2.subs(values) & m3.subs(values))
    assert outcome(lambda: (m1 & m2 & m3).subs(values)) == before


@given(masses(), st.sampled_from([0, sp.Rational(1, 3), 1, sp.Symbol("p")]), events(empty=False))
def test_discounting_scales_belief(m, rate, a):
    assert same(m.discount(rate).bel(a), 1 if a == WHOLE else (1 - rate) * m.bel(a))


@given(masses(), st.lists(st.integers(-5, 5), min_size=4, max_size=4), events())
def test_expectations_are_choquet_integrals(m, values, a):
    f = dict(zip(FRAME, values, strict=True))
    layers = sum(m.bel({x for x in FRAME if f[x] > level}) for level in range(-5, 5))
    assert same(m.lower(f), layers - 5)
    assert same(m.upper(f), -m.lower(lambda x: -f[x]))
    assert same(m.upper(a), m.pl(a))


@given(masses(whole=True), masses(), st.permutations(FRAME.labels))
def test_the_order_of_labels_does_not_matter(m1, m2, order):
    reordered = Mass(Frame(order), m2.items())
    assert reordered == m2
    assert hash(reordered) == hash(m2)
    assert m1 & reordered == m1 & m2


@given(masses(whole=True), masses())
def test_pickle_and_repr_give_it_back(m1, m2):
    m = m1 & m2
    assert pickle.loads(pickle.dumps(m)).conditions == m.conditions
    assert pickle.loads(pickle.dumps(m)) == m == eval(repr(m))


@given(masses(whole=True), masses())
def test_each_step_of_a_derivation_is_proved(m1, m2):
    claims = [step for step in derive(m1 & m2) if step.claim is not None]
    assert claims
    assert all(verify(step.claim, given=step.conditions) for step in claims)
