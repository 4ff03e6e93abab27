"""Random problems against samples: no point beats a supremum, and a level set holds just the points it should."""

from itertools import product

import numpy as np
import sympy as sp
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from symbelief import infimum, level_set, supremum
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_ball
from symbelief.exact.special import BetaCDFDerivative, GammaCDFDerivative
from symbelief.optimize.ranges import compile_ranges, range_of
from symbelief.optimize.spans import spans_of
from tests.optimize.corpus import UNIT, x, y

numbers = st.builds(sp.Rational, st.integers(-6, 6), st.integers(1, 3))
sizes = st.builds(sp.Rational, st.integers(1, 6), st.integers(1, 3))
SHAPES = [
    lambda u: u,
    lambda u: u**3,
    abs,
    lambda u: sp.exp(-(u**2)),
    lambda u: 1 / (1 + u**2),
    lambda u: sp.log(1 + u**2),
    lambda u: sp.Min(u, 1),
    lambda u: sp.Piecewise((u, u < 0), (u - 1, True)),
    sp.sin,
]


def terms(argument):
    return st.builds(lambda shape, p, q: shape(p * argument + q), st.sampled_from(SHAPES), sizes, numbers)


functions = st.builds(lambda f, g, h, weight: f * g + weight * h, terms(x), terms(x), terms(-x), numbers)
intervals = st.builds(
    lambda lo, width, *ends: sp.Interval(lo, lo + width, *ends), numbers, sizes, st.booleans(), st.booleans()
)


def samples(f, interval):
    points = np.linspace(float(interval.inf), float(interval.sup), 4001)[1:-1] + 1e-9
    return points, sp.lambdify(x, f)(points)


@given(functions, intervals)
def test_the_samples_fill_the_range_between_infimum_and_supremum(f, interval):
    low, high = (float(bound(f, {x: interval}).value) for bound in (infimum, supremum))
    _, values = samples(f, interval)
    slack = 1e-9 * (1 + abs(low) + abs(high))
    assert low - slack <= values.min() <= values.max() <= high + slack
    if not f.has(sp.Piecewise):
        step = 2 * np.abs(np.diff(values)).max() + slack
        assert values.min() - step <= low <= high <= values.max() + step


@given(functions, intervals, numbers)
def test_a_level_set_holds_the_points_above_the_level(f, interval, level):
    points, values = samples(f, interval)
    inside = np.zeros(len(points), bool)
    for span in spans_of(level_set(f, level, {x: interval})):
        inside |= (points >= float(span.lo)) & (points <= float(span.hi))
    clear = np.abs(values - float(level)) > 1e-7
    assert np.array_equal(inside[clear], values[clear] >= float(level))


@settings(max_examples=settings.default.max_examples // 2)
@given(terms(x), terms(-y), terms(x - y), st.sampled_from([1, 2]))
def test_no_point_of_a_triangle_or_square_beats_the_supremum(f, g, h, reach):
    top = float(supremum(f * g + h, {x: UNIT, y: UNIT}, [x + y <= reach]).value)
    xs, ys = np.random.default_rng(0).random((2, 20_000))
    assert sp.lambdify((x, y), f * g + h)(xs, ys)[xs + ys <= reach].max() <= top + 1e-9 * (1 + abs(top))


@given(
    numbers, sizes, st.booleans(), st.sampled_from([x**-3, x**-2 * sp.exp(-x), sp.atan(1 / x) * sp.erf(x), (x**2) ** x])
)
def test_a_range_holds_every_value(lo, width, endless, f):
    with precision(64):
        found = compile_ranges(f, x)(range_of(lo, sp.oo if endless else lo + width))
        for point in (lo + width * sp.Rational(2 * i + 1, 34) for i in range(17)):
            value = to_ball(f.subs(x, point)) if point else arb.nan()
            assert not (value < found.lo or value > found.hi)


@given(
    st.lists(st.sampled_from([0.125, 0.75, 2.5, 9, 60]), min_size=1, max_size=2),
    st.sampled_from([(1, 0), (1, 1), (2, 0), (1, 2), (3, 0)]),
    st.sampled_from([2**-6, 0.375, 0.875]),
    st.sampled_from([2**-20, 2**-8, 0.25]),
)
def test_a_shape_derivative_holds_over_a_box_of_shapes(shapes, orders, end, spread):
    kind = BetaCDFDerivative if len(shapes) == 2 else GammaCDFDerivative
    rest = list(map(arb, (end, *orders[: len(shapes)])))
    with precision(96):
        found = kind._on_balls_(*(arb(shape, shape * spread) for shape in shapes), *rest)
        assert found.is_finite()
        for ways in product((-1, 0, 1), repeat=len(shapes)):
            corner = (arb(shape * (1 + way * spread)) for shape, way in zip(shapes, ways, strict=True))
            assert found.overlaps(kind._on_balls_(*corner, *rest))


@given(sizes, sizes, st.sampled_from([(1, 0), (0, 1), (1, 1), (2, 0)]), st.sampled_from([0, 1e-20, 1e-3]))
def test_a_shape_derivative_holds_over_a_ball_of_x(p, q, orders, spread):
    with precision(96):
        slope = compile_balls(BetaCDFDerivative(p, q, x, *orders), [x])
        found = slope(arb(0.75, spread))
    with precision(300):
        assert all(found.overlaps(slope(arb(0.75) + arb(way * spread))) for way in (-1, 0, 1))
