"""From exact functions to points: where a function is worth drawing, and the polyline that follows it."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import sympy as sp
from flint import arb

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls
from symbelief.exact.powers import substitute
from symbelief.report.plots.chart import Point, Range

# Values are midpoints of balls, which do not underflow: a contour at n = 10**6 still shows which way its peak lies.
Function = Callable[..., arb | None]
_FLAT = 0.004  # a change of less than this share of a function's height is not worth showing
_SMOOTH = 0.002  # a polyline keeps within about this share of the height
_MAX_WHOLE_NUMBERS = 120


def function(expr: sp.Expr, variables: Sequence[sp.Symbol]) -> Function:
    """An expression as a function of floats. It gives None where there is no finite value."""
    try:
        program = compile_balls(expr, variables, estimate=True)
    except Undecided:
        program = None

    def at(*point: float) -> arb | None:
        for bits in (96, 512) if program else ():
            with precision(bits):
                ball = program(*map(arb, point))  # type: ignore[misc]
            if ball.is_finite() and (ball.is_exact() or ball.rel_accuracy_bits() > 16 or abs(ball) < 1e-25):
                return ball.mid()
        value = sp.N(substitute(expr, dict(zip(variables, map(sp.Rational, point), strict=True))))
        return arb(str(value)).mid() if value.is_Number and value.is_finite else None

    return at


def to_float(value: sp.Expr) -> float:
    ball = function(value, ())()
    return float(value if ball is None else ball)


def ends(space: sp.Set) -> Range:
    return float(space.inf), float(space.sup)


def is_discrete(space: sp.Set) -> bool:
    return bool(space.is_subset(sp.Integers))


def whole_numbers(limits: Range) -> range:
    """Those in a range, or evenly spaced ones if they are too many."""
    first, last = math.ceil(limits[0]), math.floor(limits[1])
    if first > last:
        raise InvalidInput(f"no whole number lies between {limits[0]:g} and {limits[1]:g}; change between")
    return range(first, last + 1, 1 + (last - first) // _MAX_WHOLE_NUMBERS)


def within(limits: Range, space: sp.Set) -> Range:
    lo, hi = max(limits[0], ends(space)[0]), min(limits[1], ends(space)[1])
    if lo >= hi:
        raise InvalidInput(f"the range from {limits[0]:g} to {limits[1]:g} lies outside {space}; change between")
    return lo, hi


def spaced(limits: Range, count: int) -> list[float]:
    """``count`` equal steps."""
    lo, hi = limits
    return [lo + (hi - lo) * step / count for step in range(count)] + [hi]


def window(functions: Sequence[Function], space: Range, holding: Sequence[float] = (), flat: float = _FLAT) -> Range:
    """The part of the space in which any of the functions changes, ``holding`` some points and any end that is near."""
    parts = [part for f in functions if (part := _changing(f, space, flat))]
    if not parts:
        if math.isinf(space[1] - space[0]):
            raise InvalidInput("nothing shows which part of the axis to draw; pass between=(low, high)")
        return space
    lo, hi = min(part[0] for part in parts), max(part[1] for part in parts)
    if any(not lo <= x <= hi for x in holding):
        lo, hi = min(lo, *holding), max(hi, *holding)
        lo, hi = lo - (hi - lo) / 50, hi + (hi - lo) / 50
    if space[1] - space[0] < 5 * (hi - lo):
        return space
    near = (hi - lo) / 2
    return space[0] if lo - space[0] < near else lo, space[1] if space[1] - hi < near else hi


def _changing(f: Function, space: Range, flat: float) -> Range | None:
    """Look at every scale, and close in on the stretch between the flat tails."""
    if math.isinf(space[1] - space[0]):
        origin = next((end for end in space if math.isfinite(end)), 0.0)
        grid = sorted({origin + sign * 2.0**power for sign in (-1, 0, 1) for power in range(-60, 61)})
    else:
        grid = spaced(space, 64)
    for _ in range(16):
        seen = [(x, value) for x in grid if space[0] <= x <= space[1] and (value := f(x)) is not None]
        values = [value for _, value in seen]
        if not values or max(values) == min(values):
            return None
        slack = (max(values) - min(values)) * flat
        first = next(i for i, value in enumerate(values) if abs(value - values[0]) > slack) - 1
        last = next(i for i in reversed(range(len(values))) if abs(values[i] - values[-1]) > slack) + 1
        found = seen[min(first, last - 1)][0], seen[max(last, first + 1)][0]
        if found[1] - found[0] > (grid[-1] - grid[0]) / 2:
            break
        grid = spaced(found, 64)
    return found


def trace(f: Function, limits: Range, through: Sequence[float] = ()) -> tuple[Point, ...]:
    """Points along a function with values in [0, 1], closer where it bends or jumps."""

    def point(x: float) -> list[Point]:
        value = f(x)
        return [] if value is None else [(x, float(value))]

    def between(left: Point, right: Point, depth: int) -> list[Point]:
        for middle in point((left[0] + right[0]) / 2) if depth else ():
            if abs(middle[1] - (left[1] + right[1]) / 2) > _SMOOTH:
                return [*between(left, middle, depth - 1), middle, *between(middle, right, depth - 1)]
        return []

    grid = sorted({*spaced(limits, 100), *(x for x in through if limits[0] < x < limits[1])})
    coarse = [each for x in grid for each in point(x)]
    if not coarse:
        raise InvalidInput(f"there is nothing to draw between {limits[0]:g} and {limits[1]:g}")
    return (*(each for left, right in pairwise(coarse) for each in (left, *between(left, right, 7))), coarse[-1])
