"""Observations that are only partly known."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, Self

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Conditions, as_conditions, as_substitution, substitute_conditions
from symbelief.exact.numbers import Number, exact, number
from symbelief.exact.symbols import symbols_in
from symbelief.finite import Mass
from symbelief.models.spaces import interval, is_below, require, two_values_or_interval, within
from symbelief.models.value import Value
from symbelief.notation.display import Cell, Display, Formula, Labels, Name, Table

Piece = tuple[Any, sp.Expr]
"""A region (a SymPy set, a frozenset of values or labels, or ``...`` for all) and the plausibility that it adds."""


@cache
def true_value() -> sp.Symbol:
    """The symbol that a piece's plausibility is written in."""
    return sp.Dummy("x", dummy_index=0)


def bell_of(degree: sp.Expr) -> tuple[sp.Expr, sp.Expr, sp.Expr] | None:
    """The height, centre and variance of a piece's plausibility, if it is Gaussian."""
    x = true_value()
    for factor in sp.Mul.make_args(degree):
        if isinstance(factor, sp.exp) and factor.has_free(x):
            (square,) = (part for part in sp.Mul.make_args(factor.exp) if part.has_free(x))
            height = sp.Mul(*(part for part in sp.Mul.make_args(degree) if part is not factor))
            return height, -square.base.xreplace({x: sp.S.Zero}), -1 / (2 * factor.exp.xreplace({square: sp.S.One}))
    return None


class Uncertain(Value):
    """An observation known only through the plausibility pl(x) of each value x.

    Give a contour ``{value: plausibility}``, a `Mass`, or a set with a ``confidence``. The constructors `triangular`,
    `trapezoidal` and `gaussian` make fuzzy numbers.

    >>> Uncertain({0: 0.7, 1: 0.3}).plausibility(0)
    7/10
    >>> Uncertain(sp.Interval(2, 3), confidence=0.9).plausibility(5)
    1/10
    """

    pieces: tuple[Piece, ...]
    conditions: Conditions

    def __init__(self, evidence: Any, confidence: Number = 1) -> None:
        trust = number(confidence, "the confidence")
        pieces: list[Piece]
        if isinstance(evidence, Mass):
            contour, implied = evidence.contour, list(evidence.conditions)
            pieces = [(frozenset([label]), degree) for label, degree in contour.items()]
        elif hasattr(evidence, "items"):
            pieces = [(frozenset([x]), number(degree, f"the plausibility of {x!r}")) for x, degree in evidence.items()]
            implied = [_share(degree, "a plausibility") for _, degree in pieces]
        else:
            region = _possible_values(evidence)
            if region is sp.S.EmptySet:
                raise InvalidInput("the set is empty, which rules out every value; check the order of its ends")
            spans = region.atoms(sp.Interval) if isinstance(region, sp.Set) else ()
            pieces, implied = (
                [(region, sp.S.One)],
                [
                    span.start < span.end
                    for span in spans
                    if span.free_symbols and span.start is not -sp.oo and span.end is not sp.oo
                ],
            )
        pieces = [(region, trust * degree) for region, degree in pieces] + [(..., 1 - trust)]
        self._fill(pieces, [*implied, _share(trust, "the confidence")])

    def _fill(self, pieces: Iterable[Piece], conditions: Any) -> Self:
        kept = tuple((region, degree) for region, degree in pieces if degree != 0 and region is not sp.S.EmptySet)
        if not kept:
            raise InvalidInput("the observation rules out every value; give some value a positive plausibility")
        self._set(pieces=kept, conditions=as_conditions(conditions))
        return self

    @classmethod
    def trapezoidal(cls, lowest: Number, left: Number, right: Number, highest: Number) -> "Uncertain":
        """Fully plausible from ``left`` to ``right``, and falling linearly to 0 at ``lowest`` and ``highest``."""
        a, b, c, d = (number(corner, "a corner of a fuzzy number") for corner in (lowest, left, right, highest))
        rising = [lo <= hi for lo, hi in pairwise((a, b, c, d)) if lo != hi and not is_below(lo, hi)]
        ordered = require(rising, f"the corners {a}, {b}, {c}, {d} must not decrease; reorder them")
        if a == d:
            return cls(a)
        pieces = [(interval(b, c, right_open=True), sp.S.One)]
        pieces += [(interval(a, b, True, True), _line(a, b))] if a != b else []
        pieces += [(interval(c, d, right_open=True), _line(d, c))] if c != d else []
        if c == d:
            pieces[0] = (sp.Interval(b, c), sp.S.One)
        # A symbolic slope divides by its width, so a vertical side must be stated as such.
        sloping = [lo < hi for lo, hi in ((a, b), (c, d)) if lo != hi and not is_below(lo, hi)]
        return cls.__new__(cls)._fill(pieces, [ordered, sloping])

    @classmethod
    def triangular(cls, lowest: Number, peak: Number, highest: Number) -> "Uncertain":
        """Fully plausible at ``peak``, and falling linearly to 0 at ``lowest`` and ``highest``."""
        return cls.trapezoidal(lowest, peak, peak, highest)

    @classmethod
    def gaussian(cls, centre: Number, *, variance: Number) -> "Uncertain":
        """The contour exp(-(x - centre)**2 / (2 variance)). Variance 0 is the precise value."""
        middle, spread = number(centre, "the centre"), number(variance, "the variance")
        if spread == 0:
            return cls(middle)
        conditions = require([spread > 0], f"the variance of a fuzzy number must not be negative; got {spread}")
        contour = sp.exp(-((true_value() - middle) ** 2) / (2 * spread), evaluate=False)
        return cls.__new__(cls)._fill([(sp.S.Reals, contour)], conditions)

    def with_ends_in(self, support: sp.Interval) -> "Uncertain":
        """A symbolic point of censoring is taken to lie in the support, as a symbolic observation is."""
        spans = [region for region, _ in self.pieces if region is not ...]
        if len(spans) != 1 or not isinstance(spans[0], sp.Interval) or not spans[0].free_symbols:
            return self
        inside = [within(end, support) for end in spans[0].args[:2] if end.free_symbols]
        kept = [relation for relations in inside for relation in relations if relation is not sp.false]
        return Uncertain.__new__(Uncertain)._fill(self.pieces, [self.conditions, kept])

    def plausibility(self, x: Any) -> sp.Expr:
        """The contour at a value or label."""
        return sp.Add(*(_degree_at(x, region, degree) for region, degree in self.pieces))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(self._symbols)

    @cached_property
    def _symbols(self) -> set[sp.Symbol]:
        return symbols_in(self.pieces, self.conditions) - {true_value()}

    def subs(self, mapping: Mapping[Any, Number]) -> "Uncertain":
        """The observation with values in place of symbols."""
        values = as_substitution(mapping, self.free_symbols)
        conditions = substitute_conditions(self.conditions, values)
        pieces = [(_substituted(region, values), degree.xreplace(values)) for region, degree in self.pieces]
        return Uncertain.__new__(Uncertain)._fill(pieces, conditions)

    def _key(self) -> Hashable:
        return self._piece_set

    @cached_property
    def _piece_set(self) -> frozenset[Piece]:
        return frozenset(self.pieces)  # which remembers its hash

    def _display_(self) -> Display:
        x = true_value()
        rows = [(_region_cell(region), degree) for region, degree in self.pieces]
        header = (Formula(x, "the set", sign="in"), ("adds to ", Name("pl", x)))
        return Display(Table(header, rows), provided=self.conditions)


def _line(zero: sp.Expr, one: sp.Expr) -> sp.Expr:
    """The linear plausibility that is 0 at one place and 1 at another."""
    slope = 1 / (one - zero)
    return slope * true_value() - slope * zero if slope.is_Rational else (true_value() - zero) * slope


def _share(value: sp.Expr, what: str) -> Conditions:
    if value.is_Rational and 0 <= value.p <= value.q:
        return ()
    return require([value >= 0, value <= 1], f"{what} must lie between 0 and 1; got {value}")


def is_bin(item: Any) -> bool:
    """Whether it is an interval from pandas.cut."""
    return type(item).__name__ == "Interval" and hasattr(item, "closed")


def _possible_values(evidence: Any) -> Any:
    if is_bin(evidence):
        return sp.Interval(exact(evidence.left), exact(evidence.right), evidence.open_left, evidence.open_right)
    if evidence is ...:
        return ...
    if isinstance(evidence, sp.FiniteSet):
        return frozenset(exact(evidence).args)
    if isinstance(evidence, sp.Set):
        return exact(evidence)
    ordered = isinstance(evidence, tuple | list) or getattr(evidence, "ndim", 0) == 1
    if ordered and len(evidence) == 2 and not any(isinstance(x, str | tuple) for x in evidence):
        raise two_values_or_interval(evidence)
    if isinstance(evidence, Iterable) and not isinstance(evidence, str):
        return frozenset(evidence) or sp.S.EmptySet
    return frozenset([evidence])


def _degree_at(x: Any, region: Any, degree: sp.Expr) -> sp.Expr:
    if region is ... or (isinstance(region, frozenset) and x in region):
        return degree
    if isinstance(region, frozenset):
        numbers = [number(point, "a value") for point in region if not isinstance(point, str | tuple | bool)]
        if isinstance(x, str) or not numbers:
            return sp.S.Zero
        region = sp.FiniteSet(*numbers)
    x = number(x, "the value")
    return sp.Piecewise((degree.xreplace({true_value(): x}), sp.And(*within(x, region))), (0, True))


def _substituted(region: Any, values: Mapping[sp.Symbol, sp.Expr]) -> Any:
    if isinstance(region, frozenset):
        return frozenset(x.xreplace(values) if isinstance(x, sp.Basic) else x for x in region)
    return region if region is ... else _possible_values(region.xreplace(values))


def _region_cell(region: Any) -> Cell:
    if region is ...:
        return Labels((), whole=True)
    return Labels(sorted(region, key=str)) if isinstance(region, frozenset) else region
