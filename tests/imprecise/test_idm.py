import pickle
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats
from sympy import Rational as R

import symbelief as sb
from tests.imprecise.oracles import assert_checks_out, close, ends, extremes, floats

a, b, c, n, s, y = sp.symbols("a b c n s y")
COLOURS = ["red", "blue", "green"]
COUNTS = {"red": 1, "blue": 3, "green": 2}
MARBLES = sb.IDM(COLOURS, s=2).update(COUNTS)
red, blue, green = map(MARBLES.chance, COLOURS)
triples = st.tuples(*[st.integers(0, 5)] * 3)
payoffs = st.tuples(*[st.integers(-4, 4)] * 3)


def on_colours(values):
    return dict(zip(COLOURS, values, strict=True))


def over_simplex(f, counts=(1, 3, 2)):
    """The extremes of f(shapes) over the prior means, for s = 2."""
    shares = lambda u, w: (u, (1 - u) * w, (1 - u) * (1 - w))  # noqa: E731
    return extremes(lambda u, w: f(*(k + 2 * t for k, t in zip(counts, shares(u, w), strict=True))), (0, 1), (0, 1))


@pytest.mark.parametrize(
    ("s", "chance", "deviations", "interval"),
    [
        (2, (R(1, 8), R(3, 8)), [0.110, 0.188], [0.0031, 0.6587]),
        (1, (R(1, 7), R(2, 7)), [0.124, 0.164], [0.0076, 0.5834]),
    ],
)
def test_walleys_marbles(s, chance, deviations, interval):
    idm = sb.IDM(COLOURS, s=s).update(COUNTS)
    assert idm.next.bounds({"red"}) == idm.bounds(red) == idm.predictive_bounds("red") == chance
    assert np.sqrt(floats([idm.lower_variance(red), idm.upper_variance(red)])).round(3).tolist() == deviations
    assert np.round(ends(idm.credible_interval("red", 0.95, "likelihood")), 4).tolist() == interval


def test_walleys_tail_and_the_other_intervals():
    assert MARBLES.bounds(red >= 0.5) == MARBLES.bounds("theta_red > 1/2") == (R(1, 128), R(29, 128))
    assert np.round(ends(MARBLES.credible_interval("red", 0.95, "shortest")), 4).tolist() == [0.0072, 0.6588]
    union = [stats.beta(1, 7).ppf(0.025), stats.beta(3, 5).ppf(0.975)]
    assert ends(MARBLES.credible_interval("red", 0.95, "union")) == close(union)


@given(triples, payoffs)
def test_linear_bounds_are_those_of_the_mass_function(counts, values):
    idm, gamble = sb.IDM(COLOURS).update(on_colours(counts)), on_colours(values)
    mass, form = idm.next.to_mass(), np.dot(values, [red, blue, green])
    assert idm.next.bounds(gamble) == idm.bounds(form) == (mass.lower(gamble), mass.upper(gamble))


@given(triples, payoffs, st.integers(0, 5))
def test_splitting_a_category_changes_nothing(counts, values, extra):
    fine = sb.IDM([*COLOURS, "lime"]).update({**on_colours(counts), "lime": extra})
    coarse = fine.coarsen({"red": "red", "blue": "blue", "green": ["green", "lime"]})
    assert coarse == sb.IDM(COLOURS).update(on_colours(counts)).update(["green"] * extra)
    for f in (np.dot(values, [red, blue, green]) > 0.5, green**2 * values[0] + red):
        assert coarse.bounds(f) == fine.bounds(f.subs(green, fine.chance(["green", "lime"])))


def test_polynomials_have_optima_inside():
    assert MARBLES.upper(red * blue * green) == R(5, 192)
    assert floats(MARBLES.bounds(red * blue * green)) == close(over_simplex(lambda a, b, c: a * b * c / 720))
    expected = over_simplex(lambda a, b, c: (a * (a + 1) * b - c * (c + 1) * (c + 2)) / 720)
    assert floats(MARBLES.bounds(red**2 * blue - green**3)) == close(expected)


@given(triples)
def test_entropy_and_other_symmetric_gambles(counts):
    idm, total = sb.IDM(COLOURS).update(on_colours(counts)), sum(counts) + 2

    def entropy(*shapes):
        return sum(k / total * (special.digamma(total + 1) - special.digamma(k + 1)) for k in shapes)

    def squares(*shapes):
        return sum(k * (k + 1) for k in shapes) / (total * (total + 1))

    assert floats(idm.bounds(idm.entropy)) == close(over_simplex(entropy, counts))
    assert floats(idm.bounds(red**2 + blue**2 + green**2)) == close(over_simplex(squares, counts))


@given(triples)
def test_a_kink_is_bounded_at_the_vertices_with_symbols_too(counts):
    def expect(f, p, q):  # red + blue is independent of the share of red in it
        inner = stats.beta(p, q).expect(lambda u: f(u, 1 - u), points=[0.5]) if p and q else f(p > 0, q > 0)
        return (p + q) / (sum(counts) + 2) * inner

    general, values = sb.IDM(COLOURS).update(on_colours((a, b, c))), dict(zip((a, b, c), counts, strict=True))
    vertices = [(counts[0] + i, counts[1] + j) for i, j in [(2, 0), (0, 2), (0, 0)]]
    for ask, gamble, f, best in [
        (sb.IDM.upper, abs(red - blue), lambda u, w: abs(u - w), max),
        (sb.IDM.upper, sp.Max(red, blue), max, max),
        (sb.IDM.lower, sp.Max(red, blue), max, min),
        (sb.IDM.lower, sp.Min(red, blue), min, min),
    ]:
        found = ask(general.subs(values), gamble)
        assert found == ask(general, gamble).subs(values)
        assert float(found) == close(best(expect(f, *shapes) for shapes in vertices))


def test_entropy_of_a_large_sample():
    idm = sb.IDM(["a", "b"]).update({"a": 10**6, "b": 10**6})
    assert floats(idm.bounds(idm.entropy)) == pytest.approx([np.log(2)] * 2, abs=1e-6)


@pytest.mark.parametrize("s", [2, R(1, 2)])
def test_an_inequality_that_weighs_three_chances(s):
    def chance(a, b, c):  # of red + 3 blue > 2 green, given the share u of blue within red and blue
        inner = lambda u: stats.beta.pdf(u, b, a) * stats.beta.cdf((1 + 2 * u) / (3 + 2 * u), c, a + b)  # noqa: E731
        return integrate.quad(inner, 0, 1)[0]

    found = sb.IDM(COLOURS, s).update(COUNTS).bounds(red + 3 * blue > 2 * green)
    assert floats(found) == close([chance(1, 3, 2 + float(s)), chance(1, 3 + float(s), 2)])


def test_limits_on_the_boundary():
    vacuous = sb.IDM(COLOURS)
    assert vacuous.bounds(red) == vacuous.bounds(red > blue) == vacuous.bounds(red >= 0.5) == (0, 1)
    assert (vacuous.bounds(red > 0), vacuous.bounds(red >= 1)) == ((1, 1), (0, 0))
    assert vacuous.bounds(red + blue + green >= 1) == (1, 1)
    assert vacuous.lower(sp.log(red)) == -sp.oo
    assert MARBLES.bounds(blue / red) == (R(3, 2), sp.oo)
    assert MARBLES.bounds(red / (red + blue)) == (R(1, 6), R(1, 2))
    assert sb.IDM(["only"]).next.bounds("only") == (1, 1)


SYMBOLIC = sb.IDM(COLOURS, s=s).update(on_colours([a, b, c]))
GAMBLES = [red - 2 * blue, red**2, red * (1 - red), red * blue, red > blue, red >= R(1, 3), 1 / red, MARBLES.entropy]


@pytest.mark.parametrize("f", GAMBLES, ids=str)
def test_deriving_commutes_with_substituting(f):
    general = SYMBOLIC.bounds(f)
    for counts in [(0, 0, 0), (0, 4, 0), (1, 3, 2), (7, 0, 1)]:
        values = dict(zip((a, b, c, s), (*counts, 2), strict=True))
        assert floats(bound.subs(values) for bound in general) == close(floats(SYMBOLIC.subs(values).bounds(f)))


def test_symbolic_closed_forms():
    idm = sb.IDM(["yes", "no"], s=s).update(sb.Summary(size=n, total={"yes": y}))
    assert idm.next.bounds("yes") == (y / (n + s), (y + s) / (n + s))
    assert idm.next.lower({"yes": a, "no": 0}, given=[a > 0]) == a * y / (n + s)
    witness = idm.next.upper_bound({"yes": a, "no": b}).mean_statistic
    assert [witness["yes"].subs({a: value, b: 0, n: 3, y: 1, s: 1}) for value in (1, -1)] == [1, 0]


def test_several_draws_follow_the_urn():
    draws = MARBLES.next.draws(3)

    def chance(event):
        def of_shapes(*shapes):
            total = 0
            for order in product(range(3), repeat=3):
                steps = [(shapes[k] + order[:i].count(k)) / (8 + i) for i, k in enumerate(order)]
                total += event(Counter(order)) * np.prod(steps, axis=0)
            return total

        return over_simplex(of_shapes)

    reds, blues = draws.count("red"), draws.count("blue")
    assert floats(draws.bounds(sp.Eq(reds, 1))) == close(chance(lambda seen: seen[0] == 1))
    assert floats(draws.bounds(reds > blues)) == close(chance(lambda seen: seen[0] > seen[1]))
    assert floats(draws.bounds(reds**2)) == close(chance(lambda seen: seen[0] ** 2))
    assert MARBLES.next.draws(n).bounds(reds) == (n / 8, 3 * n / 8)


def test_variance_of_the_next_payoff():
    gamble, centres = on_colours([1, 2, 5]), [R(k, 8) for k in range(8, 41)]
    squares = [{label: (value - centre) ** 2 for label, value in gamble.items()} for centre in centres]
    assert MARBLES.next.lower_variance(gamble) == min(map(MARBLES.next.lower, squares))
    assert MARBLES.next.upper_variance(gamble) == min(map(MARBLES.next.upper, squares))
    assert MARBLES.next.upper_variance("blue") == R(1, 4)


@pytest.mark.parametrize(("s", "margin"), [(1, 0), (R(1, 2), 0), (2, R(1, 10))])
def test_comparing_two_treatments(s, margin):
    prior = sb.IDM(["cured", "not"], s=s)
    trial = prior.update({"cured": 9, "not": 1}) * prior.update({"cured": 6, "not": 4})
    first, second, s = trial.chance(0, "cured"), trial.chance(1, "cured"), float(s)

    def better(one, other):
        return integrate.quad(lambda p: stats.beta.pdf(p, *other) * stats.beta.sf(p + float(margin), *one), 0, 1)[0]

    expected = [better((9, 1 + s), (6 + s, 4)), better((9 + s, 1), (6, 4 + s))]
    assert floats(trial.bounds(first > second + margin)) == close(expected)
    assert floats(trial.bounds(first - second)) == close([(3 - s) / (10 + s), (3 + s) / (10 + s)])


def test_comparing_with_zero_and_symbolic_counts():
    prior = sb.IDM(["cured", "not"], s=1)
    trial = prior.update({"cured": 9, "not": a}) * prior.update({"cured": 6, "not": 4})
    event = trial.chance(0, "cured") > trial.chance(1, "cured")
    for value in (0, 2):
        general = [bound.subs(a, value) for bound in trial.bounds(event)]
        assert floats(general) == close(floats(trial.subs({a: value}).bounds(event)))
    assert (prior * prior).bounds(event) == (0, 1)


OBSERVED = ["red", "blue", "blue", "blue", "green", "green"]


@pytest.mark.parametrize(
    "data",
    [
        OBSERVED,
        [*OBSERVED, ...],
        iter(OBSERVED),
        np.array(OBSERVED),
        np.array(OBSERVED)[:, None],
        pd.Series(OBSERVED, dtype="category"),
        pd.Series(OBSERVED).value_counts(),
        pd.DataFrame({"colour": OBSERVED}),
        {"red": 1.0, "blue": np.int64(3), "green": "2"},
        sb.Summary(size=6, total=COUNTS),
    ],
)
def test_every_form_of_data(data):
    assert sb.IDM(COLOURS).update(data) == MARBLES


def test_values():
    for value in (MARBLES, SYMBOLIC, MARBLES.next, MARBLES.next.draws(2), MARBLES * MARBLES, MARBLES.upper_bound(red)):
        copy = pickle.loads(pickle.dumps(value))
        assert copy == value and hash(copy) == hash(value) and str(value) and sb.latex(value)
    assert sb.IDM(COLOURS[::-1]).update("red") == sb.IDM(COLOURS).update(["red"])


def test_derivations():
    for result in (
        MARBLES,
        SYMBOLIC,
        SYMBOLIC.next.lower_bound(on_colours([1, y, 3])),
        MARBLES.upper_bound(red * blue),
    ):
        assert_checks_out(result)
    bound = MARBLES.upper_bound(red)
    assert (bound.strength, bound.mean_statistic, bound.attained) == (2, {"red": 1}, False)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.IDM(COLOURS, s=0), "positive"),
        (lambda: sb.IDM([]), "at least one"),
        (lambda: MARBLES.update({"red": -1}), "whole number"),
        (lambda: MARBLES.update({"red": 0.5}), "whole number"),
        (lambda: MARBLES.update({"red": red}), "names a chance"),
        (lambda: MARBLES.update(["rde"]), "did you mean 'red'"),
        (lambda: MARBLES.update(["red", None]), "missing"),
        (lambda: MARBLES.update(sb.Summary(size=9, total=COUNTS)), "add up"),
        (lambda: MARBLES.lower({"red"}), r"\.next"),
        (lambda: MARBLES.lower("red"), r"\.chance"),
        (lambda: MARBLES.lower(red == blue), "Eq"),
        (lambda: MARBLES.next.lower({"red": 1}), "no value"),
        (lambda: MARBLES.next.draws(2).lower(red), r"\.count"),
        (lambda: MARBLES.coarsen({"x": ["red", "blue"]}), "exactly one"),
        (lambda: (MARBLES * MARBLES).lower(red), "which model"),
        (lambda: SYMBOLIC.subs({a: -1}), "breaks"),
        (lambda: SYMBOLIC.lower(red, given=[s < 0]), "contradict"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sb.InvalidInput, match=message):
        call()


def test_too_many_draws():
    draws = MARBLES.next.draws(10**6)
    with pytest.raises(sb.TooLarge):
        draws.lower(draws.count("red") > draws.count("blue"))


def test_a_multiple_integral_is_declined_with_its_cause():
    with sb.budget(120), pytest.raises(sb.Undecided, match="multiple integral"):
        MARBLES.upper(red * blue > 0.1)


def test_a_model_that_is_given_keeps_its_chances_on_the_simplex():
    idm = sb.IDM(["a", "b", "c"])
    a, b, c = map(idm.chance, "abc")
    assert sb.verify(4 * a * b <= 1).status == "refuted"
    assert sb.verify(4 * a * b <= 1, given=[idm]) and sb.verify(a + b, 1 - c, given=idm)
    assert sb.verify(a + b, 1, given=idm).status == "refuted"
    both = idm * idm
    assert sb.verify(both.chance(0, "a") - both.chance(1, "a") <= 1, given=[both])
    assert sb.verify(both.chance(0, "a") + both.chance(1, "b") <= 1, given=[both]).status == "refuted"
    assert sb.supremum(a * b, {a: sp.Reals, b: sp.Reals}, given=[idm]).value == sp.Rational(1, 4)


def test_an_event_with_no_closed_prevision_is_undecided():
    idm = sb.IDM(["a", "b", "c"]).update({"a": 1, "b": 2})
    a, b, c = map(idm.chance, "abc")
    with pytest.raises(sb.Undecided, match="no closed form"):
        idm.lower((a > b) ^ (a > c))
