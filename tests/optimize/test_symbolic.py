"""Deriving and then substituting equals substituting and then deriving, on the boundary of the conditions too."""

from itertools import product

import pytest
import sympy as sp
from sympy import Interval, Rational, exp, oo

from symbelief import InvalidInput, supremum
from symbelief.exact.enclosure import compare
from tests.optimize.corpus import HALF_LINE, OPEN_UNIT, POSITIVE, UNIT, a, b, bump, half, k, n, x, y

CHANCES = [0, Rational(1, 3), half, 1]
COUNTS = [0, 1, 2]
SIGNED = [-2, -1, 0, half, 2]
BERNOULLI = x**k * (1 - x) ** (n - k)

FAMILIES = {
    "Bernoulli": (BERNOULLI, {x: UNIT}, [k >= 0, k <= n], {k: COUNTS, n: COUNTS}),
    "Bernoulli, open": (BERNOULLI, {x: OPEN_UNIT}, [k >= 0, k <= n], {k: COUNTS, n: COUNTS}),
    "Bernoulli, interval": (
        BERNOULLI,
        {x: Interval(a, b)},
        [k >= 0, k <= n, a >= 0, a <= b, b <= 1],
        {k: COUNTS, n: [0, 2], a: CHANCES, b: CHANCES},
    ),
    "Poisson": (x**k * exp(-n * x), {x: HALF_LINE}, [k >= 0, n >= 0], {k: COUNTS, n: COUNTS}),
    "any exponents": (x**a * exp(-b * x), {x: POSITIVE}, [], {a: SIGNED, b: SIGNED}),
    "quadratic": (a * x**2 + b * x, {x: UNIT}, [], {a: SIGNED, b: SIGNED}),
    "cubic": (x**3 - 3 * a * x, {x: Interval(-1, 1)}, [], {a: [*SIGNED, Rational(1, 4), 1]}),
    "moving pole": (1 / (x - a), {x: UNIT}, [], {a: [*SIGNED, 1]}),
    "uniform": (
        sp.Piecewise((x**-n, x >= a), (0, True)),
        {x: Interval.Lopen(0, b)},
        [a > 0, n >= 0, b > 0],
        {a: [half, 1], b: [half, 1, 2], n: COUNTS},
    ),
    "kink": (-abs(x - a) + b * x, {x: UNIT}, [], {a: SIGNED, b: [*SIGNED, 1]}),
    "uncertain": (
        (x + a * (1 - x)) ** 15 * (a * x + 1 - x) ** 5,
        {x: UNIT},
        [a >= 0, a <= 1],
        {a: [*CHANCES, half**2]},
    ),
    "simplex": (
        x**a * y**b * (1 - x - y) ** k,
        {x: UNIT, y: UNIT},
        [x + y <= 1, a >= 0, b >= 0, k >= 0],
        {a: [0, 2], b: [0, 1], k: [0, 3]},
    ),
    "linear": (a * x + b * y, {x: OPEN_UNIT, y: UNIT}, [x + y <= 1], {a: [-1, 0, 1], b: [-1, 0, 1]}),
    "prior set": (
        (k + x * y) / (2 + x),
        {x: Interval(1, 4), y: Interval(a, b)},
        [a <= b],
        {k: COUNTS, a: [0, half], b: CHANCES},
    ),
}


@pytest.mark.parametrize("name", FAMILIES)
def test_substitution_commutes(name):
    f, domain, given, grid = FAMILIES[name]
    general = supremum(f, domain, given)
    assert general.method == "closed form"
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    for values in (point for point in points if all(c.subs(point) for c in general.conditions)):
        special = general.subs(values)
        assert compare(general.value.subs(values), special.value) == 0, values
        assert bool(sp.S(general.attained).subs(values)) == special.attained, values
        if special.attained:
            place = {variable: at.subs(values) for variable, at in general.at.items()}
            assert compare(f.subs(values).subs(place), special.value) == 0, values


def test_boundary_cases_merge_into_the_textbook_formula():
    top = supremum(BERNOULLI, {x: UNIT}, [k >= 0, k <= n, n > 0])
    assert (top.value, top.at, top.attained) == ((k / n) ** k * (1 - k / n) ** (n - k), {x: k / n}, True)


def test_a_case_with_an_empty_domain_has_no_finite_supremum():
    top = supremum(x, {x: UNIT}, [x <= a])
    assert [top.value.subs(a, value) for value in (-1, 0, half, 2)] == [-oo, 0, half, 1]


def test_symbolic_ends_are_taken_to_be_in_order():
    top = supremum(x, {x: Interval(a, b)})
    assert (top.value, top.conditions) == (b, (a <= b,))
    with pytest.raises(InvalidInput, match="breaks the condition"):
        top.subs({a: 2, b: 1})


def test_without_a_closed_form_the_supremum_waits_for_values():
    f = bump(0, 1) + a * bump(3, 1)
    waiting, direct = supremum(f, {x: sp.Reals}, [a > 0]), supremum(f.subs(a, 2), {x: sp.Reals})
    assert waiting.value.free_symbols == {a}
    assert waiting.attained is None
    assert waiting.value.subs(a, 2) == direct.value
    assert waiting.at[x].subs(a, 2) == direct.at[x]
    assert waiting.subs({"a": 2}) == direct


@pytest.mark.parametrize("f", [(x**2 + a) ** 2, sp.Max(x * (x - half), x - a)])
def test_cases_about_a_root_do_not_stand_in_where_it_is_not_real(f):
    domain = {x: Interval(-2, 1)}
    general = supremum(f, domain).value
    for value in (-5, *SIGNED):
        assert general.subs(a, value) == max(f.subs({a: value, x: place}) for place in (-2, 0, 1))


def test_a_constraint_in_text_keeps_the_domain_that_sympy_cancels():
    assert supremum(-x, {x: Interval(-5, 5)}, given="sqrt(x)^2 < 4").value == 0
