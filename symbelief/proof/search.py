"""Look for a point at which a claim fails, and make it simple."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, TooLarge, Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import RELATIONS, compile_balls, to_ball
from symbelief.exact.conditions import Conditions
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.structure import HOLDS_FOR, has_infinite_part
from symbelief.exact.symbols import symbols_of
from symbelief.proof.cases import CASES, has_cases, negation, pieces_of
from symbelief.proof.points import (
    SIMPLE_RATIOS,
    At,
    Glance,
    NoValue,
    Point,
    Walk,
    find_point,
    guesses,
    meets,
    relations_in,
    simple_values,
)
from symbelief.proof.prover import QUICK_SECONDS
from symbelief.proof.smt import ask_z3

BITS = 600
GLANCE_BITS = 256
GLANCES = 3
COSTLY_BITS = 240  # for integrals and other implicit numbers
AGREEMENT_BITS = 100
ERROR_MARGIN = 256  # an estimated error may be too small
SIMPLIFYING_ROUNDS = 3
GRID_POINTS = 150


def _plainly_true(claim: sp.Rel, point: Point) -> bool | None:
    """What rational arithmetic, or one run on narrow balls, says of the claim. No SymPy expression is built."""
    if (exactly := Glance(point).truth(claim)) is not None or not _is_cheap(claim):
        return exactly
    try:
        with precision(GLANCE_BITS):
            balls = [to_ball(value) for value in point.values()]
            left, right = (compile_balls(side, tuple(point))(*balls) for side in claim.args)
            return RELATIONS[claim.rel_op](left - right)
    except (Undecided, InvalidInput, TooLarge, TypeError, ValueError):
        return None


@lru_cache(maxsize=256)
def _is_cheap(claim: sp.Rel) -> bool:
    return not any(map(has_infinite_part, claim.args)) and not claim.has(ImplicitNumber)


def appears_true(claim: Boolean, point: Point) -> bool | None:
    """Whether the claim holds at the point as far as high precision shows. This proves nothing."""
    at = At(point)
    if not claim.is_Relational:
        return at.truth(claim)
    if (plain := _plainly_true(claim, point)) is not None:
        return plain
    try:
        sides = at.sides(claim)
        if all(side.is_Rational for side in sides) or any(side in INFINITIES for side in sides):
            return at.truth(claim)
        with precision(COSTLY_BITS if claim.has(ImplicitNumber) else BITS):
            left, right = (compile_balls(side, (), estimate=True)() for side in sides)
            gap, allowed = left - right, HOLDS_FOR[claim.rel_op]
            if abs(gap.mid()) > ERROR_MARGIN * gap.rad():
                return (1 if gap > 0 else -1) in allowed
            scale = abs(left) + abs(right) if left != 0 and right != 0 else 1
            return (0 in allowed) if gap.is_finite() and abs(gap) * 2**AGREEMENT_BITS < scale else None
    except (NoValue, Undecided, InvalidInput, TooLarge, TypeError, ValueError):
        return None


@dataclass
class Search:
    """The evidence about one claim. It is kept here so that an interrupted search still counts."""

    claim: Boolean
    given: Conditions
    start: Point
    counterexample: Point | None = None
    doubted: bool = False  # some point seemed to fail, but that could not be certified
    agreeing: int = 0
    _seen: set[frozenset] = field(default_factory=set)

    def fails_at(self, point: Point, appears: Callable[[Boolean, Point], bool | None]) -> bool:
        return appears(self.claim, point) is False and At(point).truth(self.claim) is False

    def glance(self) -> None:
        """Try a few simple points, which costs much less than a proof that fails."""
        if self.claim.is_Relational:
            inside = (point for point in guesses(self.start) if all(map(Glance(point).truth, self.given)))
            self._visit(point for point in islice(inside, GLANCES) if _plainly_true(self.claim, point) is False)

    def sample(self, count: int, case: Conditions = ()) -> None:
        """Walk through the conditions, or through a case within them."""
        given = (*self.given, *case)
        start = self.start if meets(self.start, case) else self._solved(given, QUICK_SECONDS)
        if start is not None and self.counterexample is None:
            self._visit([start])
            self._visit(islice(Walk(given, start, self._landmarks()).onwards(start), count))

    def try_simple_points(self) -> None:
        points = islice(Walk(self.given, self.start).grid(), GRID_POINTS)
        self._visit(point for point in points if meets(point, self.given))

    def ask_solver(self, seconds: float, case: Conditions = ()) -> None:
        """Try the point that z3 proposes. It finds failures on a tiny region, or at an irrational point."""
        if self.counterexample is None:
            hint = ask_z3([*self.given, *case, negation(self.claim)], seconds).point
            if hint is not None and meets(
                point := self.start | {x: hint[x] for x in self.start if x in hint}, self.given
            ):
                self._visit([point])

    def simplify(self) -> None:
        """Give each coordinate the simplest value with which the claim still fails."""
        walk = Walk(self.given, self.start)
        plain = self.claim.is_Relational and _plainly_true(self.claim, self.counterexample or {}) is False
        fails = partial(self.fails_at, appears=_plainly_true if plain else appears_true)
        for _ in range(SIMPLIFYING_ROUNDS):
            before = self.counterexample
            for symbol in walk.symbols:
                point = self.counterexample or {}
                moves = (walk.moved(point, symbol, value) for value in _simpler_than(point[symbol]))
                better = (moved for moved in moves if moved and _complexity(moved) < _complexity(point))
                self.counterexample = next(filter(fails, better), point)
            if self.counterexample == before:
                return

    def _solved(self, given: Conditions, seconds: float) -> Point | None:
        answer = ask_z3(given, seconds)
        return None if answer.possible is False else find_point(given, answer.point, self.start)

    def _landmarks(self) -> list[sp.Rel]:
        cases = self.claim.atoms(*CASES) if has_cases(self.claim) else ()
        tests = (part for case in cases for _, test in pieces_of(case) for part in relations_in(test))
        return [test for test in tests if symbols_of(test) <= self.start.keys()]  # not those on a bound variable

    def _visit(self, points: Iterable[Point]) -> None:
        for point in points:
            if self.counterexample is not None:
                return
            if (key := frozenset(point.items())) not in self._seen:
                self._seen.add(key)
                seems = appears_true(self.claim, point)
                self.agreeing += seems is True
                if seems is False and At(point).truth(self.claim) is False and meets(point, self.given):
                    self.counterexample = point
                self.doubted |= seems is False


def _rank(value: sp.Expr) -> int:
    if not value.is_Rational:
        return 10**6
    if (value.p, value.q) in SIMPLE_RATIOS:
        return SIMPLE_RATIOS.index((value.p, value.q))
    return len(SIMPLE_RATIOS) + (abs(value.p) + value.q).bit_length()


def _complexity(point: Point) -> int:
    return sum(map(_rank, point.values()))


def _simpler_than(value: sp.Expr) -> Iterator[sp.Expr]:
    """Simple values, then short approximations of this one."""
    yield from simple_values()[: _rank(value)]
    if _rank(value) >= len(SIMPLE_RATIOS):
        near = value if value.is_Rational else sp.Rational(value.evalf(30))
        yield from dict.fromkeys(near.limit_denominator(10**digits) for digits in (0, 1, 2, 3, 4, 6, 9, 15, 30))
