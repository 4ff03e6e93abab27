"""The peak of a likelihood of censored Normal data, whose tails are too flat for branch-and-bound.

Its logarithm is concave in mean/deviation and 1/deviation, so a proved stationary point is the one highest point.
"""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from flint import arb

from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_ball
from symbelief.optimize.candidates import constant_order
from symbelief.optimize.inverse import log_abs
from symbelief.optimize.newton import Balls, gradient_of, solved
from symbelief.optimize.polytopes import Variables, affine
from symbelief.optimize.ranges import BITS, around
from symbelief.optimize.search import stationary_point_near

MAX_CLIMBING_STEPS = 200
WIDE = sp.Rational(1, 2**30)  # 1/deviation at the start, where no probability is lost in a tail

Point = dict[sp.Symbol, sp.Expr]


def lone_peak(f: sp.Expr, variables: Variables, positive: list[sp.Symbol]) -> Point | None:
    """The point from which f falls in every direction, if that is proved. A scale must be among the ``positive``."""
    for coordinates, chart in _charts(variables, positive):
        start = _start(f.xreplace(chart), coordinates)
        for g in _forms(f, {x: place.xreplace(start) for x, place in chart.items()}):
            if _is_concave(charted := sp.expand(g.xreplace(chart)), coordinates):
                with precision(2 * BITS):
                    top = _top(charted, start)
                    near = [compile_balls(chart[x], coordinates)(*top) for x in variables]
                peak = stationary_point_near(g, variables, near)
                scales = [x for x in variables if chart[x].is_positive]
                return peak if peak and all(constant_order(peak[x]) == 1 for x in scales) else None
    return None


def _charts(variables: Variables, positive: list[sp.Symbol]) -> Iterator[tuple[Variables, Point]]:
    """The variables as they are, and then with each possible scale as a deviation, a variance or their inverses."""
    v, free = sp.Dummy(positive=True), {x: sp.Dummy(real=True) for x in variables}
    yield tuple(free.values()), free
    for scale in positive:
        others = [x for x in variables if x != scale]
        for exponent in (-1, -2, 2, 1):
            yield (*(free[x] for x in others), v), {x: free[x] / v for x in others} | {scale: v**exponent}


def _start(f: sp.Expr, coordinates: Variables) -> Point:
    start = {u: WIDE if u.is_positive else sp.S.Zero for u in coordinates}
    first, score = coordinates[0], next(sp.ordered(f.atoms(sp.erf, sp.erfc))).args[0]
    if len(coordinates) == 1 and not first.is_positive and (row := affine(score, (first,))) and row[0] != 0:
        start[first] = -row[1] / row[0]
    return start


def _forms(f: sp.Expr, point: Point) -> Iterator[sp.Expr]:
    """f and its logarithm. Signs are read at one point, since `_is_concave` passes no factor that can vanish."""

    def sign(part: sp.Expr) -> int | None:
        with precision(2 * BITS):
            return around(compile_balls(part, tuple(point))(*map(to_ball, point.values()))).sign

    if f.has(sp.log):
        yield f
    if f.is_Mul and sign(f) == 1 and (logs := log_abs(f, sign)) is not None:
        yield logs


def _is_concave(g: sp.Expr, coordinates: Variables) -> bool:
    """Whether g is a concave quadratic plus logarithms of Normal probabilities and of 1/deviation."""
    rest = sp.S.Zero
    for term in sp.Add.make_args(g):
        weight, core = term.as_independent(*coordinates, as_Add=False)
        if not isinstance(core, sp.log):
            rest += term
        elif not (weight.is_positive and _is_log_concave(core.args[0], coordinates)):
            return False
    if not rest.is_polynomial(*coordinates):
        return False
    bend = sp.hessian(rest, coordinates)
    return not bend.free_symbols and bool(bend.is_negative_semidefinite)


def _is_log_concave(p: sp.Expr, coordinates: Variables) -> bool:
    """Whether p is 1/deviation, or a multiple of the Normal probability between two ends that are linear."""
    if p.is_Symbol:
        return bool(p.is_positive)
    constant, rest = sp.expand_mul(p.rewrite(sp.erf)).as_independent(*coordinates, as_Add=True)
    terms = [term.as_independent(*coordinates, as_Add=False) for term in sp.Add.make_args(rest)]
    if not all(isinstance(core, sp.erf) and affine(core.args[0], coordinates) for _, core in terms):
        return False
    if len(terms) == 1:
        weight, core = terms[0]
        return constant == abs(weight) or (constant == 0 and bool((weight * core.args[0]).is_positive))
    (weight, first), (other, second), *more = terms
    flip = sp.sign(weight * other)  # erf is odd
    width = sp.expand(weight * (first.args[0] + flip * second.args[0]))
    return not more and constant == 0 and weight == flip * other and bool(width.is_positive)


def _top(f: sp.Expr, start: dict[sp.Symbol, sp.Expr]) -> Balls:
    """Newton's method on a concave function, with each step halved until it gains. Positive symbols stay so."""
    height, gradient = compile_balls(f, tuple(start)), gradient_of(f, tuple(start))
    point = [to_ball(at).mid() for at in start.values()]
    for _ in range(MAX_CLIMBING_STEPS):
        step = solved(gradient.hessian(point), gradient.at(point)).entries()
        trials = ([(at - move / 2**k).mid() for at, move in zip(point, step, strict=True)] for k in range(40))
        floor = height(*point) + arb(2) ** -BITS
        allowed = (each for each in trials if all(at > 0 for at, u in zip(each, start, strict=True) if u.is_positive))
        if (higher := next((each for each in allowed if height(*each) > floor), None)) is None:
            break
        point = higher
    return point
