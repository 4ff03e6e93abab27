"""The ways to state a credal set, as users give them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.conditions import Conditions, Substitution, as_conditions, check_names
from symbelief.exact.numbers import number
from symbelief.exact.symbols import symbols_in
from symbelief.finite.frame import Frame
from symbelief.finite.mass import Mass
from symbelief.finite.reading import pairs
from symbelief.notation.display import Formula, Name
from symbelief.optimize.linear import Vector

MAX_BOUNDS_FROM_MASS = 5_000


@dataclass(frozen=True)
class Assessment:
    """The expectation of the gamble is at least the bound. An upper bound is held as one on the opposite gamble."""

    gamble: Vector
    bound: sp.Expr
    sign: int

    def subs(self, values: Substitution) -> "Assessment":
        return Assessment(tuple(each.xreplace(values) for each in self.gamble), self.bound.xreplace(values), self.sign)

    def cell(self, frame: Frame) -> Formula:
        values = [self.sign * value for value in self.gamble]
        if set(values) <= {0, 1}:
            name = Name("P", frame.cell(sum(int(value) << position for position, value in enumerate(values))))
        else:
            name = Name("E", *values, square=True)
        return Formula(name, self.sign * self.bound, sign=">=" if self.sign > 0 else "<=")


def read_assessments(frame: Frame, lower: Any, upper: Any, given: Any) -> tuple[tuple[Assessment, ...], Conditions]:
    stated = [(f, bound, sign) for sign, side in ((1, lower), (-1, upper)) for f, bound in pairs(side, "the bounds")]
    conditions = as_conditions(given, symbols := symbols_in(bound for _, bound, _ in stated))
    symbols |= symbols_in(conditions)
    assessments = tuple(
        Assessment(tuple(sign * v for v in frame.gamble(f, symbols)), sign * number(bound, "a bound", symbols), sign)
        for f, bound, sign in stated
    )
    check_names(symbols | symbols_in(value for each in assessments for value in (*each.gamble, each.bound)))
    return assessments, conditions


def read_intervals(intervals: Any) -> tuple[list[Any], list[Any]]:
    """The lower and the upper bounds."""
    lower, upper = [], []
    if hasattr(intervals, "columns"):
        intervals = zip(intervals.index, intervals.itertuples(index=False), strict=True)
    for event, interval in pairs(intervals, "the intervals"):
        ends = interval.args[:2] if isinstance(interval, sp.Interval) else interval
        if isinstance(ends, str | set) or not hasattr(ends, "__len__") or len(ends) != 2:
            raise InvalidInput(f"the interval for {event!r} must be a (lower, upper) pair, not {interval!r}")
        low, high = ends
        lower.append((event, low))
        upper.append((event, high))
    return lower, upper


def read_vertices(frame: Frame, vertices: Any) -> tuple[tuple[Vector, ...], Conditions]:
    rows = vertices.to_dict("records") if hasattr(vertices, "columns") else vertices
    if not isinstance(rows, Iterable):
        raise InvalidInput(f"the vertices must be a list of distributions, not {vertices!r:.60}")
    distributions = [_distribution(frame, row) for row in rows]
    if not distributions:
        raise InvalidInput("a credal set cannot be empty; give at least one distribution")
    return tuple(tuple(each[[label]] for label in frame) for each in distributions), as_conditions(distributions)


def _distribution(frame: Frame, row: Any) -> Mass:
    if isinstance(row, Mass) and row.is_bayesian and row.frame == frame:
        return row
    if (
        isinstance(row, Mass | str)
        or not hasattr(row, "__len__")
        or not (hasattr(row, "items") or len(row) == len(frame))
    ):
        raise InvalidInput(f"a vertex must give a probability to each of the {len(frame)} labels, unlike {row!r:.60}")
    return Mass.bayesian(frame, row if hasattr(row, "items") else list(zip(frame, row, strict=True)))


def unions_of(mass: Mass) -> list[int]:
    """The unions of overlapping focal sets: bounds on these imply the bounds on all other events."""
    focal = [mass.frame.mask(list(subset)) for subset in mass]
    found, fresh = set(focal), focal
    while fresh:
        if len(found) > MAX_BOUNDS_FROM_MASS:
            raise TooLarge(
                f"this takes over {MAX_BOUNDS_FROM_MASS:,} bounds; use the mass function's own lower and upper"
            )
        fresh = list({union | other for union in fresh for other in focal if union & other} - found)
        found.update(fresh)
    return sorted(found - {mass.frame.whole})
