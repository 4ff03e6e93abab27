import pickle

import pytest
import sympy as sp
from sympy import Interval, LambertW, Rational, exp, log, oo, pi, sqrt

from symbelief import InvalidInput, enclose, level_set
from symbelief.exact.powers import power
from symbelief.optimize.events import event_set
from symbelief.optimize.spans import spans_of
from symbelief.proof.cases import in_each_case
from tests.optimize.corpus import HALF_LINE, POSITIVE, UNIT, a, b, bump, half, k, n, v, x, y

w = sp.Symbol("w")
LEVEL = [w > 0, w <= 1]


@pytest.mark.parametrize(
    ("event", "space", "expected"),
    [
        (x <= 0.25, UNIT, Interval(0, half**2)),
        ("x**2 < 2", sp.Reals, Interval.open(-sqrt(2), sqrt(2))),
        (sp.Ne(x, half), UNIT, UNIT - sp.FiniteSet(half)),
        (sp.Eq(x**2, 1), sp.Reals, sp.FiniteSet(-1, 1)),
        (abs(x - 1) > 2, sp.Reals, Interval.open(-oo, -1) | Interval.open(3, oo)),
        ((x < 0.25) | ~(x < 0.25), UNIT, UNIT),
        (log(x / (1 - x)) > 0, UNIT, Interval.open(half, 1)),
        (log(x) < 0, sp.Reals, Interval.open(0, 1)),
        (1 / x >= 1, sp.Reals, Interval.Lopen(0, 1)),
        (x > 2, UNIT, sp.EmptySet),
        (Interval(-1, 0) | sp.FiniteSet(1, 3), UNIT, sp.FiniteSet(0, 1)),
        (x > 1.5, sp.Naturals0, sp.Range(2, oo)),
        (sp.Range(2, oo), sp.Naturals0, sp.Range(2, oo)),
    ],
    ids=str,
)
def test_events(event, space, expected):
    assert event_set(event, x, space) == expected


@pytest.mark.parametrize(
    "event", [x < a, x >= a, sp.Eq(x, a), (x > a) & (x <= b), (x < a) | (x > b), a * x <= b], ids=str
)
def test_symbolic_events_are_right_in_every_case(event):
    general = event_set(event, x, UNIT)
    for values in ({a: p, b: q} for p in (-1, 0, half, 1, 2) for q in (-1, 0, half, 1)):
        special = general.subs(values)
        for point in (Rational(i, 4) for i in range(-1, 6)):
            assert (point in special) == (point in UNIT and bool(event.subs(values).subs(x, point))), (values, point)


def test_cases_of_a_set_can_be_mapped():
    length = in_each_case(lambda part: sum(span.hi - span.lo for span in spans_of(part)), event_set(x <= a, x, UNIT))
    assert [length.subs(a, value) for value in (-1, half, 2)] == [0, half, 1]


def test_an_event_must_be_about_the_variable():
    with pytest.raises(InvalidInput, match="says nothing about x"):
        event_set(y > 0, x, UNIT)
    with pytest.raises(InvalidInput, match=r"sympy\.Eq"):
        event_set(x == 1, x, UNIT)


def test_a_poisson_cut_has_both_lambert_branches():
    cut = level_set((n * x / k) ** k * exp(k - n * x), w, {x: HALF_LINE}, [*LEVEL, k > 0, n > 0])
    z = -(w ** (1 / k)) / sp.E
    assert cut == Interval(-k * LambertW(z) / n, -k * LambertW(z, -1) / n)


def test_a_symbolic_bernoulli_cut_is_right_on_the_boundary():
    contour = x**k * (1 - x) ** (n - k) / ((k / n) ** k * (1 - k / n) ** (n - k))
    cut = level_set(contour, w, {x: UNIT}, [*LEVEL, k >= 0, k <= n, n > 0])
    assert cut.subs({k: 0, n: 34}) == Interval(0, 1 - w ** Rational(1, 34))
    inner = cut.subs({k: 10, n: 20, w: half})
    assert [float(inner.start), float(inner.end)] == pytest.approx([0.37061008, 0.62938992])


def test_closed_forms():
    assert level_set((1 - x) ** 34, w, {x: UNIT}, LEVEL) == Interval(0, 1 - w ** Rational(1, 34))
    assert level_set(exp(-((x - a) ** 2)), w, {x: sp.Reals}, LEVEL) == Interval(a - sqrt(-log(w)), a + sqrt(-log(w)))
    assert level_set(x * exp(x), 2, {x: sp.Reals}) == Interval(LambertW(2), oo)
    assert level_set(sp.sin(x), 0.5, {x: Interval(0, 7)}) == Interval(pi / 6, 5 * pi / 6) | Interval(13 * pi / 6, 7)
    assert level_set(sp.Piecewise((8 / x**3, x > 2), (0, True)), half**3, {x: POSITIVE}) == Interval.Lopen(2, 4)
    assert level_set(4 * x * (1 - x), 1, {x: UNIT}) == sp.FiniteSet(half)


@pytest.mark.parametrize(
    ("f", "space", "pieces"),
    [
        (x**7 * (1 - x) ** 13 / Rational(7**7 * 13**13, 20**20), UNIT, 1),
        (x**500_000 * (1 - x) ** 500_000 / power(half, 10**6), UNIT, 1),
        (x**300_000 * (1 - x) ** 700_000 / power(Rational(3, 10), 300_000) / power(Rational(7, 10), 700_000), UNIT, 1),
        (x**-2 * exp(2 - 2 / x), POSITIVE, 1),
        ((1 + (x - 1) ** 2 / 3) ** -Rational(5, 2), sp.Reals, 1),
        (bump(0, 1) + bump(4, 1) + bump(2, Rational(1, 10**4)), sp.Reals, 3),
    ],
    ids=["algebraic", "symmetric million", "million", "variance", "Student", "three modes"],
)
def test_the_function_crosses_the_level_within_1e_49_of_each_end(f, space, pieces):
    spans = spans_of(level_set(f, half, {x: space}))
    assert len(spans) == pieces
    plain = f.replace(
        lambda part: hasattr(part, "multiplied_out"), lambda part: sp.Float(part.args[0], 90) ** part.args[1]
    )
    for span in spans:
        for end, inward in ((span.lo, 1), (span.hi, -1)):
            at, step = sp.Float(enclose(end, 55)[0], 90), inward * sp.Float("1e-49", 90)
            assert plain.subs(x, at - step).evalf(80) < half < plain.subs(x, at + step).evalf(80)


@pytest.mark.parametrize(
    "f", [x * exp(1 - x), x**2 * (1 - x) * 27 / 4, sp.Min(1, 2 * x, 3 - x), exp(-x / v).subs(v, 2)], ids=str
)
def test_a_free_level_is_right_in_every_case(f):
    general = level_set(f, w, {x: Interval(0, 3)})
    for level in (-100, 0, half, 1, 2):
        ours, direct = (spans_of(each) for each in (general.subs(w, level), level_set(f, level, {x: Interval(0, 3)})))
        assert [sp.N(end) for span in ours for end in span[:2]] == pytest.approx(
            [sp.N(e) for s in direct for e in s[:2]]
        )


def test_without_a_closed_form_the_set_waits_for_values():
    f = bump(0, 1) + a * bump(4, 1)
    assert level_set(f, half, {x: sp.Reals}).subs(a, 2) == level_set(f.subs(a, 2), half, {x: sp.Reals})


def test_a_case_that_cannot_apply_does_not_spoil_a_substitution():
    cut = level_set((1 - a) * (2 * x + 1), a, {x: Interval.Lopen(0, b)})
    assert cut.subs({a: 1, b: half}) == sp.EmptySet
    assert pickle.loads(pickle.dumps(cut)) == cut
    assert sp.latex(cut).startswith(r"\begin{cases}")


def test_several_variables():
    cut = level_set(x * y, half, {x: UNIT, y: UNIT})
    assert (cut.contains((1, 1)), cut.contains((half, half)), cut.contains((2, 2))) == (True, False, False)


def test_points_and_cases_where_the_function_is_undefined_are_outside():
    assert level_set(sp.Abs(x) / x, 0, {x: sp.Reals}) == sp.Interval.open(0, sp.oo)
    cut = level_set(1 / a - x, 1, {x: sp.Interval(0, 1)}, given=[a >= 0])
    assert (cut.subs(a, 0), cut.subs(a, 1)) == (sp.EmptySet, sp.FiniteSet(0))
    assert str(cut).startswith("Piecewise(") and "cases" in sp.latex(cut)


def test_a_case_omits_bounds_that_others_imply():
    assert [case for _, case in level_set(1 / a - x, 1, {x: sp.Interval(0, 1)}).args] == [
        a > 1,
        a > sp.S.Half,
        a > 0,
        True,
    ]


def test_ends_next_to_the_branch_point_of_lambert_w():
    cut = level_set(x * sp.exp(1 - x), 1 - sp.Rational(1, 10**12), {x: sp.Interval(0, sp.oo)})
    assert float(sp.N(cut.end, 40) - sp.N(cut.start, 40)) == pytest.approx(8**0.5 * 1e-6)
    assert 1 in cut
