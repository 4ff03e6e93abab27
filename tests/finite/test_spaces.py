import pickle
from functools import reduce
from itertools import pairwise, product
from operator import mul

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import symbelief as sb
from symbelief import Frame, InvalidInput, Mass, TooLarge, TotalConflict
from tests.finite.strategies import FRAME, events, masses, same, subsets

R = sp.Rational
X, Y, Z, W = Frame([0, 1], "x"), Frame([0, 1], "y"), Frame(["u", "v", "w"], "z"), Frame([(0, 1), 2], "w")
BLOCKS = {0: ["a", "c"], 1: ["b", "d"]}
p, q = sp.symbols("p q")


def products():
    return st.lists(st.sampled_from([X, Y, Z, W]), min_size=1, max_size=2, unique=True).map(lambda f: reduce(mul, f))


@st.composite
def sources(draw):
    frame = draw(products())
    first, second = (draw(st.lists(st.sampled_from(frame.labels), min_size=1)) for _ in range(2))
    return sb.combine(Mass.simple(frame, first, draw(st.sampled_from([0.5, p]))), Mass.simple(frame, second, 0.2))


def test_products_are_flat_and_keep_their_variables():
    assert (X * Y) * Z == X * (Y * Z) != Y * X * Z
    assert (X * W).labels == ((0, (0, 1)), (0, 2), (1, (0, 1)), (1, 2))
    assert pickle.loads(pickle.dumps(X * Y * Z)).variables == eval(repr(X * Y * Z)).variables == (X, Y, Z)
    assert Frame(X * Y) != X * Y
    m = Mass.simple(["a", "b"], "a", p)
    assert m.extend(["a", "b"] * X).marginal(["b", "a"]) == m


def test_equal_labels_do_not_confuse_variables():
    joint = Mass.logical(Y, 1).extend(X * Y)
    assert joint == Mass.logical(X * Y, [(0, 1), (1, 1)])
    assert joint.marginal(X).is_vacuous
    assert joint.marginal([Y, X]) == joint.extend(Y * X) == Mass.logical(Y * X, [(1, 0), (1, 1)])


@given(masses(empty=True), events())
def test_extension_and_marginalisation(m, a):
    joint = m.extend(X * FRAME * Z)
    assert same(joint.bel(list(product(X, a, Z))), m.bel(a))
    assert joint.marginal(FRAME) == joint.marginal(Z * Frame(FRAME.labels[::-1])).marginal(FRAME) == m


@given(masses(), events(X))
def test_coarsening_keeps_the_beliefs_that_it_can_state(m, a):
    coarse, fine = m.coarsen(X, BLOCKS), [label for x in a for label in BLOCKS[x]]
    assert same(coarse.bel(a), m.bel(fine))
    assert coarse.refine(FRAME, BLOCKS).coarsen(X, BLOCKS) == coarse == m.image(X, lambda label: int(label in "bd"))
    assert coarse.refine(FRAME, BLOCKS) == coarse.image(FRAME, BLOCKS)


@given(st.lists(sources(), min_size=1, max_size=4), st.data(), st.sampled_from(["dempster", "conjunctive"]))
@settings(max_examples=2 * settings.default.max_examples)
def test_fuse_equals_combining_on_the_full_product(ms, data, rule):
    mentioned = st.sampled_from([variable for m in ms for variable in m.frame.variables])
    onto = reduce(mul, data.draw(st.lists(mentioned, min_size=1, max_size=2, unique=True)))
    assert sb.fuse(ms, onto, rule) == sb.combine([m.extend(X * Y * Z * W) for m in ms], rule=rule).marginal(onto)


@pytest.mark.parametrize(("length", "support"), [(200, R(9, 10)), (30, p)])
def test_a_long_chain_of_implications(length, support):
    frames = [Frame([0, 1], f"x{i}") for i in range(length)]
    links = [Mass.simple(f * g, [(0, 0), (0, 1), (1, 1)], support) for f, g in pairwise(frames)]
    assert sb.fuse([Mass.logical(frames[0], 1), *links], onto=frames[-1]).bel(1) == support ** (length - 1)


def test_conflict_elsewhere_is_still_conflict():
    ms = [Mass.vacuous(X), Mass.simple(Y, 0, p), Mass.logical(Y, 1)]
    with pytest.raises(TotalConflict):
        sb.fuse(ms, X).subs({p: 1})


@given(masses(), masses(whole=True), masses(whole=True))
@settings(max_examples=settings.default.max_examples // 3)
def test_the_generalised_bayesian_theorem_is_ballooning(m0, m1, seen):
    models = {0: m0, 1: m1}
    balloons = [sb.balloon(m, X, x) for x, m in models.items()]
    assert balloons[0].condition(list(product(FRAME, [0]))).marginal(FRAME) == m0
    assert sb.generalized_bayes(X, models, seen) == sb.fuse([*balloons, seen], onto=X)
    assert sb.generalized_bayes(X, models, "a") == sb.generalized_bayes(X, {x: m.pl("a") for x, m in models.items()})


def test_the_plausibility_of_a_hypothesis():
    likelihoods = {"a": p, "b": q, "c": R(1, 3), "d": 0}
    m = sb.generalized_bayes(FRAME, likelihoods, rule="conjunctive")
    assert all(same(m.pl(a), 1 - sp.prod(1 - likelihoods[x] for x in a)) for a in subsets())


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda m: X * X, "same variable twice"),
        (lambda m: X * Frame([1, 2], "x"), "share a name"),
        (lambda m: m.extend(Y * Z), "not among the variables"),
        (lambda m: m.marginal(Y), "not among the variables"),
        (lambda m: m.refine(FRAME, {0: ["a", "b"], 1: ["b", "c", "d"]}), "not a partition: 'b' is in two"),
        (lambda m: m.refine(FRAME, {0: "a", 1: ["b", "c"]}), "not a partition: 'd' is in no"),
        (lambda m: m.refine(FRAME, {0: (), 1: ...}), "not a partition: the block of 0 is empty"),
        (lambda m: m.image(FRAME, {0: "a"}), "no image for 1"),
        (lambda m: sb.fuse([m], Y), "no source mentions"),
        (lambda m: sb.fuse([m, Mass.vacuous(Frame([1, 2], "x"))], X), "share a name"),
        (lambda m: sb.fuse([m], X, "yager"), "dempster, conjunctive"),
        (lambda m: sb.fuse([], X), "nothing"),
        (lambda m: sb.generalized_bayes(X, {0: 0.5}), "no likelihood for 1"),
        (lambda m: sb.generalized_bayes(X, {0: 0.5, 1: 2}), "likelihood of 1"),
        (lambda m: sb.generalized_bayes(X, {0: m, 1: m}), "observed="),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(InvalidInput, match=cause):
        attempt(Mass.vacuous(X))


def test_a_product_that_cannot_fit_is_refused():
    frames = [Frame([0, 1], f"x{i}") for i in range(30)]
    with pytest.raises(TooLarge):
        reduce(mul, frames)
    with pytest.raises(TooLarge):
        sb.fuse([Mass.vacuous(f * g) for i, f in enumerate(frames) for g in frames[:i]], frames[0])
    with pytest.raises(TooLarge):
        sb.generalized_bayes(range(30), dict.fromkeys(range(30), 0.5))
