"""Stationary points in several variables: Newton's method finds them, and Krawczyk's test proves them unique."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import sympy as sp
from flint import arb, arb_mat, ctx

from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_ball
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.optimize.ranges import TupleProgram
from symbelief.optimize.slopes import derivative

Balls = list[arb]


class Gradient:
    """The first and second derivatives of a function, on balls."""

    def __init__(self, f: sp.Expr, variables: tuple[sp.Symbol, ...], estimate: bool) -> None:
        self.slopes = sp.Tuple(*(derivative(f, x) for x in variables))
        self.first = TupleProgram(self.slopes, variables, estimate)
        self.variables, self.estimate = variables, estimate

    @cached_property
    def second(self) -> TupleProgram:
        rows = ([derivative(slope, x) for x in self.variables[: row + 1]] for row, slope in enumerate(self.slopes))
        return TupleProgram(sp.Tuple(*(sp.Tuple(*row) for row in rows)), self.variables, self.estimate)

    def at(self, point: Sequence[arb]) -> arb_mat:
        return arb_mat([[slope] for slope in self.first(*point)])

    def hessian(self, box: Sequence[arb]) -> arb_mat:
        lower = self.second(*box)
        return arb_mat([[lower[max(i, j)][min(i, j)] for j in range(len(box))] for i in range(len(box))])

    def newton(self, start: Sequence[arb], steps: int = 40, damped: bool = False) -> Balls | None:
        """An estimate of a stationary point. Levenberg and Marquardt's damping lets it settle on a ridge too."""
        point = [ball.mid() for ball in start]
        for _ in range(steps):
            slope, matrix = self.at(point).mid(), self.hessian(point).mid()
            if damped:
                damping = (slope.transpose() * slope)[0, 0] / 2**20
                slope, matrix = (matrix * slope).mid(), (matrix * matrix + _identity(len(point)) * damping).mid()
            still = all(entry.is_zero() for entry in slope.entries())
            step = (slope if still else solved(matrix, slope)).entries()
            if not all(move.is_finite() for move in step):
                return None
            point = [(x - move).mid() for x, move in zip(point, step, strict=True)]
            tolerance = arb(2) ** (-ctx.prec // 2) * (1 + max(abs(x) for x in point))
            if all(abs(move) < tolerance for move in step):
                return [x + arb(0, tolerance.upper()) for x in point]
        return None

    def has_one_zero(self, box: Sequence[arb]) -> bool:
        """Krawczyk's test: whether the box is proved to hold exactly one stationary point."""
        centre = [ball.mid() for ball in box]
        identity = _identity(len(box))
        inverse = solved(self.hessian(centre), identity).mid()
        offsets = arb_mat([[arb(0, ball.rad())] for ball in box])
        moves = (identity - inverse * self.hessian(box)) * offsets - inverse * self.at(centre)
        return all(abs(move) < ball.rad() for move, ball in zip(moves.entries(), box, strict=True))


def solved(matrix: arb_mat, right: arb_mat) -> arb_mat:
    """An estimate of the solution of a linear system; NaN if it is singular."""
    return matrix.mid().solve(right.mid(), nonstop=True, algorithm="approx")


def _identity(size: int) -> arb_mat:
    return arb_mat([[int(i == j) for j in range(size)] for i in range(size)])


@lru_cache(maxsize=128)
def gradient_of(f: sp.Expr, variables: tuple[sp.Symbol, ...], estimate: bool = False) -> Gradient:
    return Gradient(f, variables, estimate)


class StationaryPoint(ImplicitNumber):
    """One coordinate of the only stationary point of a function in a box: ``(f, (x, lo, hi), ..., index)``."""

    def _ball_(self) -> arb:
        point = _located(self.args[0], self.limits, ctx.prec, self.certified)
        return point[int(self.args[-1])] if point else arb.nan()

    def _definition_text(self, printer: Any) -> str:
        box = ", ".join("{1} <= {0} <= {2}".format(*map(printer._print, limit)) for limit in self.limits)
        name = printer._print(self.bound_symbols[int(self.args[-1])])
        return f"Root({name}: grad({printer._print(self.args[0])}) = 0, {box})"

    def _definition_latex(self, printer: Any) -> str:
        box = r",\ ".join(r"{1} \leq {0} \leq {2}".format(*map(printer._print, limit)) for limit in self.limits)
        name = printer._print(self.bound_symbols[int(self.args[-1])])
        slope = rf"\nabla\left({printer._print(self.args[0])}\right)"
        return rf"\operatorname*{{root}}_{{{box}}}\left({slope}\right)_{{{name}}}"


class EstimatedPoint(StationaryPoint):
    """The same, where Newton's method converges and nothing is proved."""

    @property
    def certified(self) -> bool:
        return False


class Estimate(ImplicitNumber):
    """The best value that a search found. Its digits are right if the search missed nothing better."""

    @property
    def certified(self) -> bool:
        return False

    def _ball_(self) -> arb:
        return compile_balls(self.args[0], estimate=True)()


@lru_cache(maxsize=256)
def _located(f: sp.Expr, limits: tuple[sp.Tuple, ...], bits: int, certify: bool) -> Balls | None:
    gradient = gradient_of(f, tuple(limit[0] for limit in limits), not certify)
    with precision(2 * bits + 20):
        box = [to_ball(lo).union(to_ball(hi)) for _, lo, hi in limits]
        point = gradient.newton(box) if certify else gradient.newton(box, 3 * bits, damped=True)
        if point is None or not certify:
            return point
        inside = all(outer.contains(ball) for outer, ball in zip(box, point, strict=True))
        return point if inside and gradient.has_one_zero(point) else None
