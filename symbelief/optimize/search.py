"""Branch-and-bound over a polytope: find every stationary point inside that could beat the boundary, with proof.

A box is dropped when its values lie below a value already seen, when a slope keeps one sign in it, or when it lies in
a region proved to hold one known stationary point. Boxes that reach a pole or infinity need more care, because the
supremum there need not be the value at any point.
"""

from __future__ import annotations

import heapq
from itertools import count

import sympy as sp
from flint import arb, arb_mat

from symbelief.errors import Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_ball, to_rational
from symbelief.exact.enclosure import constant_sign
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.powers import substitute
from symbelief.optimize.candidates import Candidate, constant_order
from symbelief.optimize.inverse import decimal_bracket, log_abs, simple_fraction
from symbelief.optimize.isolate import FARTHEST, split_point
from symbelief.optimize.limits import at_implicit
from symbelief.optimize.newton import Balls, StationaryPoint, gradient_of
from symbelief.optimize.polytopes import Side, Variables
from symbelief.optimize.ranges import BITS, INFINITY, Range, around, compile_ranges, range_of
from symbelief.optimize.spans import Span
from symbelief.proof.signs import has_sign

MAX_BOXES = 200_000
MAX_IRREGULAR = 3000  # boxes at poles and at infinity: if their bounds have not helped by then, they never will
NARROWEST = 2.0**-36

Box = tuple[Range, ...]


def log_form(f: sp.Expr, variables: Variables, sides: list[Side]) -> sp.Expr | None:
    """log f, for a product of powers that are not negative. Its bounds over a box are far tighter than those of f."""
    varying = [factor for factor in sp.Mul.make_args(f) if factor.has(*variables)]
    if not any(isinstance(factor, sp.Pow | sp.exp) for factor in varying):
        return None
    given = [side.relation() for side in sides]
    return log_abs(f, lambda base: 1 if has_sign(base, ">=", given) else None)


def interior_candidates(
    f: sp.Expr, hull: dict[sp.Symbol, Span], sides: list[Side], seen: list[sp.Expr]
) -> list[Candidate]:
    """The stationary points inside the polytope, but for those proved lower than another or than a ``seen`` value."""
    variables = tuple(hull)
    logs = log_form(f, variables, sides)
    with precision(BITS):
        search = _Search(f if logs is None else logs, variables, sides, _continuity_witness(f))
        for value in seen:
            search.note(to_ball(value) if logs is None else to_ball(value).log())
        whole = tuple(range_of(span.lo, span.hi)._replace(nonzero=0 in span[:2]) for span in hull.values())
    search.run(whole)
    with precision(BITS):
        points = [search.exact(*found) for found in search.found if not search.at_point(*found[0]) < search.best]
    return [stationary_candidate(f, point) for point in points if is_interior(point, sides)]


def stationary_candidate(f: sp.Expr, point: dict[sp.Symbol, sp.Expr]) -> Candidate:
    value = at_implicit(f, point) or substitute(f, point)
    return Candidate(value, tuple(point.items()), sp.true, "stationary point", searched=True)


def stationary_point_near(f: sp.Expr, variables: Variables, guess: Balls) -> dict[sp.Symbol, sp.Expr] | None:
    """A stationary point that is proved to be isolated."""
    with precision(BITS):
        search = _Search(f, variables, [], sp.S.Zero)
        search.polish(guess)
        return search.exact(*search.found[0]) if search.found else None


def is_interior(point: dict[sp.Symbol, sp.Expr], sides: list[Side]) -> bool:
    orders = [constant_order(substitute(side.slack, point)) for side in sides]
    if None in orders and -1 not in orders:
        raise Undecided("a stationary point lies too close to the boundary to tell on which side")
    return set(orders) <= {1}


def _continuity_witness(f: sp.Expr) -> sp.Expr:
    """An expression whose range is finite on a box only if f is continuous on it."""
    constants = [each for each in f.atoms(ImplicitNumber) if each.is_number]
    bound = {x for each in constants for x in each.atoms(sp.Symbol)} - f.free_symbols
    parts = [part for part in f.atoms(sp.Pow, sp.Function) if part.free_symbols and not part.free_symbols & bound]
    logs = [sp.log(part.base) for part in parts if part.is_Pow and part.exp.free_symbols]
    shapes = [1 / (part.args[0] + part.args[1]) for part in parts if hasattr(part, "shape_derivative")]
    return sp.Add(*parts, *logs, *shapes, evaluate=False)


class _Search:
    def __init__(self, f: sp.Expr, variables: Variables, sides: list[Side], poles: sp.Expr) -> None:
        self.f, self.variables = f, variables
        self.gradient = gradient_of(f, variables)
        self.at_point, self.over = compile_balls(f, variables), compile_ranges(f, *variables)
        self.slopes = compile_ranges(self.gradient.slopes, *variables)
        self.slacks = [compile_ranges(side.slack, *variables) for side in sides]
        self.poles = compile_ranges(poles, *variables)
        self.best, self.irregular = -INFINITY, 0
        self.found: list[tuple[Balls, Balls]] = []  # each stationary point, and a region that holds no other

    def note(self, value: arb) -> None:
        if value.is_finite():
            self.best = max(self.best, value.lower())

    def is_feasible(self, point: Balls) -> bool:
        return all(slack(*map(around, point)).lo > 0 for slack in self.slacks)

    def run(self, whole: Box) -> None:
        order = count()
        waiting = [(-INFINITY, 0, whole)]
        for turn in range(MAX_BOXES):
            with precision(BITS):  # taken anew for each box, so that other threads get their turn
                if not waiting or -waiting[0][0] < self.best:
                    return
                box = heapq.heappop(waiting)[2]
                if (top := self.bound(box)) is None:
                    continue
                if turn < 2 or turn % (32 if self.found else 8) == 0:
                    self.polish([split_point(side) for side in box])
                if not (halves := _halves(box, whole)) or self.irregular > MAX_IRREGULAR:
                    break
                for half in halves:
                    heapq.heappush(waiting, (-top, -next(order), half))
        raise Undecided("branch-and-bound could not single out the highest point")

    def bound(self, box: Box) -> arb | None:
        """An upper bound over a box, or None if the box can be dropped."""
        balls = [side.ball() for side in box]
        if any(all(map(arb.contains, region, balls)) for _, region in self.found if all(s.is_finite for s in box)):
            return None
        if any(slack(*box).hi < 0 for slack in self.slacks) or (top := self.over(*box).hi) < self.best:
            return None
        centre = [split_point(side) for side in box]
        value = self.at_point(*centre)
        if self.is_feasible(centre):
            self.note(value)
        slopes = self.slopes(*box)
        if not self.is_regular(box):
            self.irregular += 1
            return None if self.climbs_away(box, slopes) else top
        if any(slope.sign for slope in slopes):
            return None
        offsets = arb_mat([[ball - middle] for ball, middle in zip(balls, centre, strict=True)])
        slope, bend = self.gradient.at(centre), self.gradient.hessian(balls) * offsets
        if any(around(entry).sign for entry in (slope + bend).entries()):
            return None
        for secant in (arb_mat([[each.ball()] for each in slopes]), slope + bend / 2):
            top = min(top, around(value + (secant.transpose() * offsets)[0, 0]).hi)
        return None if top < self.best else top

    def is_regular(self, box: Box) -> bool:
        return all(side.is_finite for side in box) and self.poles(*box).is_finite

    def climbs_away(self, box: Box, slopes: list[Range]) -> bool:
        """Whether going uphill from anywhere in the box leads, inside the polytope, to points where f is continuous."""
        ends = [side.hi if slope.sign == 1 else side.lo for side, slope in zip(box, slopes, strict=True)]
        face = tuple(
            Range(end, end) if slope.sign else side for side, slope, end in zip(box, slopes, ends, strict=True)
        )
        return self.is_regular(face) and all(slack(*face).lo >= 0 for slack in self.slacks)

    def polish(self, start: Balls) -> None:
        """Look for a new stationary point from this start, and for a wide region that holds no other."""
        point = self.gradient.newton(start, steps=14)
        if point is None or any(all(map(arb.contains, region, point)) for _, region in self.found):
            return
        if self.is_feasible(point):
            self.note(self.at_point(*point))
        if self.at_point(*point) < self.best or not self.gradient.has_one_zero(point):
            return
        for depth in range(1, 40, 2):
            region = [arb(x.mid(), ((abs(x) + 2.0**-10) * 2.0**-depth).upper()) for x in point]
            if self.gradient.has_one_zero(region):
                self.found.append((point, region))
                return

    def exact(self, point: Balls, region: Balls) -> dict[sp.Symbol, sp.Expr]:
        """The point as fractions if it is rational, and otherwise as implicit numbers."""
        with precision(3 * BITS):
            point = self.gradient.newton(point) or point
            ends = [(to_rational(ball.lower()), to_rational(ball.upper())) for ball in point]
        guess = {x: simple_fraction(*pair) for x, pair in zip(self.variables, ends, strict=True)}
        rational = None not in guess.values()
        if rational and all(constant_sign(substitute(slope, guess)) == 0 for slope in self.gradient.slopes):
            return guess
        for digits in range(4, 28, 4):
            brackets = [decimal_bracket(*pair, digits) for pair in ends]
            if all(ball.contains(to_ball(end)) for ball, pair in zip(region, brackets, strict=True) for end in pair):
                break
        limits = [sp.Tuple(x, *pair) for x, pair in zip(self.variables, brackets, strict=True)]
        return {x: StationaryPoint(self.f, *limits, sp.Integer(i)) for i, x in enumerate(self.variables)}


def _halves(box: Box, whole: Box) -> list[Box]:
    """The box cut across its widest side; nothing if it is too small to cut."""
    widths = [_width(side, full) for side, full in zip(box, whole, strict=True)]
    axis = widths.index(max(widths))
    at = split_point(box[axis])
    sides = (box[axis]._replace(hi=at), box[axis]._replace(lo=at)) if widths[axis] >= NARROWEST else ()
    return [(*box[:axis], side, *box[axis + 1 :]) for side in sides]


def _width(side: Range, full: Range) -> float:
    """How wide a side counts as. Far out on an infinite axis, only the relative width matters."""
    near = min(abs(side.lo), abs(side.hi))
    if not side.is_finite:
        return 2.0 if not near.is_finite() else 1 / (1 + float((near + 1).log())) ** 2 * (near < FARTHEST)
    scale = full.hi - full.lo if full.is_finite else max(near, arb(1))
    return float((side.hi - side.lo) / scale) if scale > 0 else 0.0
