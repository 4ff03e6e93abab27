"""The shape of a gamble, which its prevision inherits.

For a fixed strength, conjugate priors with one statistic are totally positive in the mean and the natural parameter,
and so is the model in the natural parameter and the statistic. Such kernels add no changes of sign: the prevision of a
monotone gamble is monotone in the prior mean, and that of a gamble with one peak has one peak.
"""

from collections.abc import Iterable
from enum import Flag

import sympy as sp

from symbelief.errors import Undecided
from symbelief.exact.conditions import Conditions
from symbelief.imprecise.bound import UPPER
from symbelief.optimize.events import select
from symbelief.optimize.facts import Facts
from symbelief.optimize.slopes import guards
from symbelief.proof.signs import has_sign


class Shape(Flag):
    """What is proved of a function of one variable. None of it is strict, so a monotone function is also PEAKED."""

    UNKNOWN = 0
    PEAKED = 1  # it rises, then falls
    DIPPED = 2
    ONE_WAY = PEAKED | DIPPED  # it rises or it falls
    RISING = 4 | ONE_WAY
    FALLING = 8 | ONE_WAY
    FLAT = RISING | FALLING

    def negated(self) -> "Shape":
        return self._mapped(Shape.DIPPED, Shape.PEAKED, Shape.FALLING, Shape.RISING)

    def along(self, change: "Shape") -> "Shape":
        """The shape in another variable, which has the shape ``change`` in the present one."""
        if Shape.RISING in change or self is Shape.FLAT:
            return self
        mirrored = self._mapped(Shape.PEAKED, Shape.DIPPED, Shape.FALLING, Shape.RISING)
        return mirrored if Shape.FALLING in change else Shape.UNKNOWN

    def _mapped(self, *images: "Shape") -> "Shape":
        result = Shape.UNKNOWN
        for shape, image in zip((Shape.PEAKED, Shape.DIPPED, Shape.RISING, Shape.FALLING), images, strict=True):
            if shape in self:
                result |= image
        return result

    @property
    def monotone(self) -> bool:
        return Shape.RISING in self or Shape.FALLING in self

    def ends(self, side: int) -> tuple[int, ...]:
        """The ends, -1 for left and 1 for right, among which the bound lies; none if it may lie inside."""
        if self.monotone:
            return (side if Shape.RISING in self else -side,)
        return (-1, 1) if (Shape.DIPPED if side == UPPER else Shape.PEAKED) in self else ()


def shape_of(f: sp.Basic, x: sp.Symbol, given: Conditions) -> Shape:
    """The shape of an expression, or of the indicator of an event, on the interval in which ``given`` puts x."""
    if x not in f.free_symbols or f == x:
        return Shape.RISING if f == x else Shape.FLAT
    if f.is_Relational:
        return _of_relation(f, x, given) or _of_solutions(f, x, given)
    if isinstance(f, sp.And | sp.Min):
        return _of_minimum(shape_of(part, x, given) for part in f.args)
    if isinstance(f, sp.Or | sp.Max):
        return _of_minimum(shape_of(part, x, given).negated() for part in f.args).negated()
    if isinstance(f, sp.Not):
        return shape_of(f.args[0], x, given).negated()
    if not isinstance(f, sp.Expr):
        return Shape.UNKNOWN
    if isinstance(f, sp.Abs):
        return Shape.DIPPED if shape_of(f.args[0], x, given).monotone else Shape.UNKNOWN
    if f.is_Add or f.is_Mul:
        constant, rest = f.as_independent(x, as_Add=f.is_Add)
        if rest != f:
            return _scaled(shape_of(rest, x, given), sp.S.One if f.is_Add else constant, given)
    return _of_smooth(f, x, given)


def _scaled(shape: Shape, factor: sp.Expr, given: Conditions) -> Shape:
    if has_sign(factor, ">=", given):
        return shape
    if has_sign(factor, "<=", given):
        return shape.negated()
    return Shape.ONE_WAY if shape.monotone else Shape.UNKNOWN


def _of_relation(relation: sp.Rel, x: sp.Symbol, given: Conditions) -> Shape:
    shape = shape_of(relation.lhs - relation.rhs, x, given)
    if relation.rel_op in ("==", "!="):
        shape = Shape.PEAKED if shape.monotone else Shape.UNKNOWN
    return shape if relation.rel_op in (">", ">=", "==") else shape.negated()


def _of_solutions(relation: sp.Rel, x: sp.Symbol, given: Conditions) -> Shape:
    """The shape of the set on which a relation holds, if it has no other symbol."""
    own = [condition for condition in given if condition.free_symbols == {x}]
    for event, shape in ((relation, Shape.PEAKED), (relation.negated, Shape.DIPPED)):
        try:
            if relation.free_symbols == {x} and len(select([event, *own], x, Facts())) < 2:
                return shape
        except Undecided:
            break
    return Shape.UNKNOWN


def _of_minimum(parts: Iterable[Shape]) -> Shape:
    shared = Shape.FLAT
    for part in parts:
        shared &= part
    return shared if shared.monotone else shared & Shape.PEAKED


def _of_smooth(f: sp.Expr, x: sp.Symbol, given: Conditions) -> Shape:
    try:
        if not all(has_sign(guard, ">" if positive else "!=", given) for guard, positive in guards(f, x).items()):
            return Shape.UNKNOWN
    except Undecided:
        return Shape.UNKNOWN
    by_slope = _scaled(Shape.RISING, f.diff(x), given)
    return by_slope if by_slope.monotone else _scaled(Shape.DIPPED, f.diff(x, 2), given)
