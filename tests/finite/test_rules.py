import operator
import pickle
import random
from collections import Counter
from itertools import product

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import symbelief as sb
from symbelief import Frame, InvalidInput, Mass, TooLarge, combine, verify
from symbelief.finite.rules import RULES
from tests.finite.strategies import (
    FRAME,
    agrees,
    commutes_with_substitution,
    masses,
    numeric_masses,
    same,
    subsets,
    substitutions,
)

R = sp.Rational
AB, ABC, WHOLE = Frame(["a", "b"]), Frame(["a", "b", "c"]), frozenset(FRAME)
p, q = sp.symbols("p q")
few = settings(max_examples=settings.default.max_examples // 3)


def on_abc(**table):
    return Mass(ABC, {tuple(key.strip("_")): mass for key, mass in table.items()})


def by_definition(rule, sources):
    table = Counter()
    for choice in product(*(source.items() for source in sources)):
        sets, amount = [a for a, _ in choice], sp.prod(mass for _, mass in choice)
        meet, join = frozenset.intersection(*sets), frozenset.union(*sets)
        if meet or not rule.startswith("pcr"):
            table[{"disjunctive": join, "yager": meet or WHOLE}.get(rule, meet or join)] += amount
            continue
        claims = {a: (sp.prod if rule == "pcr5" else sum)(mass for b, mass in choice if b == a) for a in sets}
        for a, claim in claims.items():
            table[a] += amount * claim / sum(claims.values())
    return table


def fit_for(rule, **options):
    """Sources that the rule accepts."""
    sources = masses(whole=rule in ("cautious", "bold", "dempster"), **options)
    return sources.map(sb.negate) if rule == "bold" else sources


def test_zadeh_by_pcr5():
    m = combine(*(Mass(["M", "C", "T"], {label: 0.9, "T": 0.1}) for label in "MC"), rule="pcr5")
    assert [m[label] for label in "MCT"] == [R(486, 1000), R(486, 1000), R(28, 1000)]


@pytest.mark.parametrize(
    ("rule", "printed"), [("pcr5", [0.723281, 0.182460, 0.094259]), ("pcr6", [0.743496, 0.162245, 0.094259])]
)
def test_three_sources_by_pcr(rule, printed):
    sources = [Mass.from_vector(AB, [0, *row]) for row in [(0.6, 0.1, 0.3), (0.5, 0.3, 0.2), (0.4, 0.1, 0.5)]]
    assert combine(sources, rule=rule).to_vector(dtype=float)[1:] == pytest.approx(printed, abs=1e-6)


def test_the_cautious_and_bold_examples():
    first, second = on_abc(ab=0.3, bc=0.5, abc=0.2), on_abc(b=0.3, bc=0.4, abc=0.3)
    assert combine(first, second, rule="cautious") == on_abc(b=0.6, ab=0.12, bc=0.2, abc=0.08)
    assert sb.decompose(first) == {frozenset("b"): R(7, 4), frozenset("ab"): R(2, 5), frozenset("bc"): R(2, 7)}
    bold = combine(on_abc(_=0.1, ab=0.3, bc=0.6), on_abc(_=0.1, b=0.5, bc=0.4), rule="bold")
    assert bold == on_abc(_="1/168", b="5/168", ab="3/28", bc="3/14", abc="9/14")


@pytest.mark.parametrize("rule", ["disjunctive", "yager", "dubois-prade", "pcr5", "pcr6"])
@given(
    st.lists(numeric_masses(max_size=15), min_size=1, max_size=2) | st.lists(numeric_masses(), min_size=3, max_size=3)
)
def test_rules_follow_their_definition_for_any_number_of_sources(rule, sources):
    assert dict(combine(sources, rule=rule).items()) == by_definition(rule, sources)


@given(st.lists(masses(), min_size=1, max_size=3))
@few
def test_the_average_and_murphy(sources):
    mean = combine(sources, rule="average")
    assert agrees(mean, {a: sum(m[a] for m in sources) / len(sources) for a in subsets()})
    assert combine(sources, rule="murphy") == combine([mean] * len(sources))


@given(masses(empty=True), masses(empty=True))
def test_the_disjunctive_rule_multiplies_implicabilities(m1, m2):
    m = combine(m1, m2, rule="disjunctive")
    assert all(same(m.b(a), m1.b(a) * m2.b(a)) for a in subsets())
    assert sb.negate(m) == combine(sb.negate(m1), sb.negate(m2), rule="conjunctive")


@pytest.mark.parametrize("rule", RULES)
@given(st.data(), substitutions())
@few
def test_substitution_commutes_with_every_rule(rule, data, values):
    sources = data.draw(st.lists(fit_for(rule), min_size=2, max_size=2 if rule in ("cautious", "bold") else 3))
    assert commutes_with_substitution(lambda *each: combine(each, rule=rule), sources, values)


@pytest.mark.parametrize("rule", ["pcr5", "pcr6"])
def test_a_conflict_between_vanishing_masses_gives_nothing(rule):
    first, second = Mass.simple(AB, "a", p), Mass.simple(AB, "b", q)
    m = combine(first, second, rule=rule)
    assert m["a"].subs({p: 0, q: 0}) == 0
    assert verify(m["a"], p * (1 - q) + p**2 * q / (p + q), given=[m, p > 0])
    for values in [{p: 0, q: 0}, {p: 0, q: 1}, {p: R(1, 3), q: R(1, 2)}]:
        assert commutes_with_substitution(
            lambda x, y: combine(combine(x, y, rule=rule), y, rule=rule), [first, second], values
        )


@pytest.mark.parametrize("rule", RULES)
def test_verify_settles_the_laws_of_every_rule(rule):
    f, g, h = (Mass.generic(AB, name, normal=rule != "bold") for name in "fgh")

    def join(*sources):
        return combine(*sources, rule=rule)

    def status(holds):
        return "proved" if holds else "refuted"

    associative = rule in ("dempster", "conjunctive", "disjunctive", "cautious", "bold")
    assert verify(join(f, g), join(g, f)).status == "proved"
    assert verify(join(f, f), f).status == status(rule in ("cautious", "bold", "average"))
    assert verify(join(join(f, g), h), join(f, join(g, h))).status == status(associative)


@given(numeric_masses(whole=True), numeric_masses(whole=True), numeric_masses(whole=True, empty=True))
def test_the_laws_of_the_cautious_rule(m1, m2, m3):
    def cautious(*sources):
        return combine(sources, rule="cautious")

    def conjunctive(*sources):
        return combine(sources, rule="conjunctive")

    assert cautious(m1, m1) == m1
    assert cautious(cautious(m1, m2), m3) == cautious(m3, m2, m1)
    assert conjunctive(m3, cautious(m1, m2)) == cautious(conjunctive(m3, m1), conjunctive(m3, m2))


@given(numeric_masses(whole=True, empty=True, max_size=9))
def test_weights_follow_their_definition(m):
    expected = {a: sp.prod(m.q(b) ** (-1) ** (len(b - a) + 1) for b in subsets() if a <= b) for a in subsets()[:-1]}
    assert sb.decompose(m) == {a: weight for a, weight in expected.items() if weight != 1}


@given(masses(whole=True, empty=True))
def test_decompositions_come_back(m):
    assert sb.recompose(FRAME, sb.decompose(m)) == m
    assert sb.recompose(FRAME, sb.decompose(sb.negate(m), "disjunctive"), "disjunctive") == sb.negate(m)


def test_weights_are_sparse_on_a_large_frame():
    rng, frame = random.Random(0), Frame(range(300))
    weights = {frozenset(rng.sample(frame.labels, 200)): R(rng.randint(1, 9), 10) for _ in range(7)}
    sources = [Mass.simple(frame, a, 1 - weight) for a, weight in weights.items()]
    m = combine(sources)
    assert sb.decompose(m) == weights
    assert combine(m, *sources, rule="cautious") == m
    assert sb.remove(m, sources[0]) == combine(sources[1:])


@pytest.mark.parametrize("rule", ["dempster", "conjunctive", "disjunctive"])
@given(masses(), masses(whole=True))
@few
def test_a_source_can_be_removed_again(rule, m, source):
    source = sb.negate(source) if rule == "disjunctive" else source
    assert sb.remove(combine(m, source, rule=rule), source, rule) == m


@given(st.lists(masses(), min_size=2, max_size=3))
@few
def test_a_rule_of_ones_own(sources):
    def dubois_prade(*sets):
        return frozenset.intersection(*sets) or frozenset.union(*sets)

    assert combine(sources, rule=dubois_prade) == combine(sources, rule="dubois-prade")
    assert combine(sources, rule=operator.and_) == combine(sources, rule="conjunctive")
    assert combine(sources, rule=frozenset.union) == combine(sources, rule="disjunctive")
    assert pickle.loads(pickle.dumps(m := combine(sources, rule=lambda a, b: a ^ b))) == m


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("x", "y", "count"), [(0.3, 0.6, 3), (p, q, 2), (p, q, 1)])
def test_every_rule_has_steps_that_are_proved(rule, x, y, count):
    sources = [Mass.simple(ABC, "a", x), Mass.simple(ABC, ["b", "c"], y), on_abc(b=0.5, ab=0.2, abc=0.3)][:count]
    m = combine(map(sb.negate, sources) if rule == "bold" else sources, rule=rule)
    steps = sb.derive(m)
    claims = [step for step in steps if step.claim is not None]
    assert len(claims) >= (len(m) - 1 if count > 1 else 0)
    assert all(verify(step.claim, given=step.conditions) for step in claims)
    assert sb.latex(steps)


@pytest.mark.parametrize(
    "use",
    [
        lambda m: m.discount(q),
        lambda m: m.discount(1),
        lambda m: m.discount({"a": q, "b": 0.5}),
        lambda m: sb.reinforce(m, {"c": q}).pignistic(),
        lambda m: sb.reinforce(m, {"c": q}),
        lambda m: sb.decondition(m, ["a", "b"]),
        lambda m: m.extend(m.frame * [0, 1]),
        lambda m: m.extend(m.frame * [0, 1]).marginal([0, 1]),
        lambda m: m.coarsen([0, 1], {0: ["a", "b"], 1: "c"}),
        lambda m: m.image([0, 1], {"a": (), "b": 0, "c": ...}),
    ],
)
@pytest.mark.parametrize("x", [0.5, p])
def test_corrections_and_maps_have_steps_that_are_proved(use, x):
    m = use(on_abc(a=x / 2, ab=x / 2, abc=1 - x))
    steps = sb.derive(pickle.loads(pickle.dumps(m)))
    assert sum(step.claim is not None for step in steps) >= len(m)
    assert verify(steps)
    assert sb.latex(steps)


def test_a_long_conflict_is_spelled_out_once_and_a_chain_has_its_own():
    both = Mass.generic(["a", "b"], "g") & Mass.generic(["a", "b"], "h")
    assert "1 - g_a*h_b" not in str(sb.derive(both))
    chain = str(sb.derive(both & Mass.simple(["a", "b"], "a", p)))
    assert chain.count("K = ") == chain.count("K_all = ") == 1


DENSE = Mass(range(11), {tuple(i for i in range(11) if n >> i & 1): n**3 + 1 for n in range(1, 2048)}, normalize=True)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: combine(on_abc(a=1), rule="pcr7"), "dempster, conjunctive, disjunctive, yager, dubois-prade, pcr5"),
        (lambda: combine(on_abc(a=1), on_abc(a=1), "yager"), "rule="),
        (lambda: combine(on_abc(a=1), on_abc(abc=1), rule="cautious"), "dogmatic"),
        (lambda: combine(on_abc(a=p, b=1 - p), on_abc(abc=1), rule="cautious"), "dogmatic"),
        (lambda: combine(on_abc(a=p, abc=1 - p), on_abc(abc=1), rule="cautious").subs({p: 1}), "breaks"),
        (lambda: combine(on_abc(a=1), on_abc(_=1), rule="bold"), "normal"),
        (lambda: combine(on_abc(a=1), on_abc(_=1), rule="pcr6"), "empty set"),
        (lambda: combine(on_abc(a=1), on_abc(a=1), rule=lambda a: a), "two sets"),
        (lambda: combine(on_abc(a=1), on_abc(a=1), rule=lambda a, b: {"z"}), "not a label"),
        (lambda: sb.decompose(on_abc(a=1)), "dogmatic"),
        (lambda: sb.recompose(ABC, {"a": 2}), "do not fit"),
        (lambda: sb.recompose(ABC, {"a": 0}), "positive"),
        (lambda: sb.recompose(ABC, {...: 0.5}), "leave it out"),
        (lambda: sb.remove(on_abc(a=1), on_abc(a=1)), "dogmatic"),
        (lambda: sb.remove(on_abc(abc=1), on_abc(a=0.5, abc=0.5)), "cannot have been combined"),
        (lambda: sb.remove(on_abc(abc=1), on_abc(abc=1), "yager"), "choose from"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(InvalidInput, match=cause):
        attempt()


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: combine([on_abc(a=0.5, b=0.5)] * 40, rule="pcr6"),
        lambda: combine(DENSE, DENSE.discount(0.5), rule="cautious"),
        lambda: combine([Mass.simple(ABC, x, R(1, 7**20_000 + i)) for i, x in enumerate("abcab")], rule="pcr5"),
        lambda: sb.decompose(Mass(range(40), [(set(range(40)) - {i}, 1) for i in range(41)], normalize=True)),
    ],
)
def test_work_that_cannot_fit_is_refused(attempt):
    with pytest.raises(TooLarge):
        attempt()


def test_a_method_of_set_serves_as_a_rule():
    first, second = (sb.Mass.simple(["a", "b", "c"], label, 0.5) for label in "ab")
    assert sb.combine(first, second, rule=set.union) == sb.combine(first, second, rule="disjunctive")
