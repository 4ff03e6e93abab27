"""Closed convex sets of probabilities on a finite frame."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, TooLarge, Undecided
from symbelief.exact.budget import budget
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, as_substitution, flattened, substitute_conditions
from symbelief.finite.frame import Event, Frame, as_frame
from symbelief.finite.mass import Mass
from symbelief.imprecise.bound import LOWER, UPPER, Bound, Candidate, named
from symbelief.imprecise.credal_input import Assessment, read_assessments, read_intervals, read_vertices, unions_of
from symbelief.notation.display import Display, Displayable, Label, Labels, Name, Table
from symbelief.optimize.linear import Cone, Vector, dot
from symbelief.optimize.wording import plainly
from symbelief.proof.signs import holds, satisfiable

Outcomes = Frame | Iterable[Hashable]
MAX_LABELS_FOR_MASS = 10


@dataclass(frozen=True, init=False, eq=False, repr=False)
class CredalSet(Displayable):
    """The probabilities that meet bounds on expectations, given as (gamble or event, bound) pairs or as a mapping.

    >>> rain = CredalSet(["wet", "dry"], lower={"wet": 0.28}, upper={"wet": 0.7})
    >>> rain.lower({"wet": 4, "dry": 0}), rain.upper("dry")
    (28/25, 18/25)
    """

    frame: Frame
    conditions: Conditions
    _assessments: tuple[Assessment, ...]
    _generators: tuple[Vector, ...] | None  # the set is made of their mixtures; None stands for the point masses
    _observed: int  # the mask of the event that it is conditioned on

    def __init__(self, frame: Outcomes, lower: Any = (), upper: Any = (), *, given: Any = ()) -> None:
        stated = _stated(as_frame(frame), lower, upper, given)
        sure_loss = "no probability meets these bounds: they incur a sure loss; loosen them"
        vars(self).update(vars(stated._provided(stated._inhabited(), sure_loss)))

    def _with(self, **changes: Any) -> CredalSet:
        """A copy with some fields changed, unchecked."""
        copy = object.__new__(CredalSet)
        vars(copy).update({field.name: getattr(self, field.name, None) for field in fields(self)} | changes)
        return copy

    def _provided(self, condition: Boolean, otherwise: str) -> CredalSet:
        conditions = flattened([*self.conditions, condition])
        if condition is not sp.true and satisfiable(conditions) is False:
            raise InvalidInput(otherwise)
        return self._with(conditions=conditions)

    @staticmethod
    def from_intervals(frame: Outcomes, intervals: Any, *, given: Any = ()) -> CredalSet:
        """From a mapping of labels (or events) to the (lower, upper) bounds of their probabilities."""
        return CredalSet(frame, *read_intervals(intervals), given=given)

    @staticmethod
    def from_vertices(frame: Outcomes, vertices: Any) -> CredalSet:
        """The mixtures of some distributions, each a mapping, a Bayesian `Mass` or a row in the frame's order."""
        frame = as_frame(frame)
        generators, conditions = read_vertices(frame, vertices)
        return _stated(frame, given=conditions)._with(_generators=generators)

    @staticmethod
    def from_mass(mass: Mass) -> CredalSet:
        """The probabilities that are nowhere below the belief function."""
        if not isinstance(mass, Mass):
            raise InvalidInput(f"from_mass takes a Mass, not {mass!r:.60}")
        if not mass.is_normal:
            raise InvalidInput("no probability lies above a mass function with conflict; call normalize() first")
        bounds = [(mass.frame.members(mask), mass.bel(mass.frame.members(mask))) for mask in unions_of(mass)]
        return _stated(mass.frame, bounds, given=mass)

    @staticmethod
    def avoids_sure_loss(frame: Outcomes, lower: Any = (), upper: Any = (), *, given: Any = ()) -> bool | Boolean:
        """Whether some probability meets the bounds; with symbols, the condition for that."""
        return _plain(_stated(as_frame(frame), lower, upper, given)._inhabited())

    def lower(self, f: Any) -> sp.Expr:
        """The least expectation of a gamble, or probability of an event: the natural extension of the bounds."""
        return self._least(self.frame.gamble(f, self.free_symbols))

    def upper(self, f: Any) -> sp.Expr:
        """The greatest expectation of a gamble, or probability of an event."""
        return _negated(self._least([-value for value in self.frame.gamble(f, self.free_symbols)]))

    def lower_bound(self, f: Any) -> Bound:
        """`lower`, with a vertex that attains it. `symbelief.derive` compares it with the other `vertices`."""
        return self._at_vertices(f, LOWER)

    def upper_bound(self, f: Any) -> Bound:
        """`upper`, with a vertex that attains it."""
        return self._at_vertices(f, UPPER)

    def _at_vertices(self, f: Any, side: int) -> Bound:
        values = self.frame.gamble(f, self.free_symbols)
        candidates = tuple(Candidate(compact(dot(values, list(p.values()))), None, p, True) for p in self.vertices)
        reason = "An expectation is linear in the probabilities, so it is extreme at a vertex"
        with budget():
            return Bound(side, named(self.frame, values), candidates, reason, (), self.conditions)

    def condition(self, event: Event) -> CredalSet:
        """Bayes's rule on each member that gives the event a positive probability (the regular extension)."""
        impossible = "the event has upper probability 0; condition on one that is possible"
        result = self._with(_observed=self._observed & self.frame.mask(event))
        return result._provided(plainly(self.upper(event) > 0, self.conditions), impossible)

    @property
    def is_coherent(self) -> bool | Boolean:
        """Whether each stated bound is attained, so that the others do not improve it; with symbols, the condition."""
        stated = self._with(_observed=self.frame.whole)
        attained = (stated._least(each.gamble) <= each.bound for each in self._assessments)
        return _plain(plainly(sp.And(*attained), self.conditions))

    @property
    def vertices(self) -> list[dict[Hashable, sp.Expr]]:
        """The extreme points, each as the probability of every label. With symbols, some may coincide."""
        with budget():
            is_rational = self._cone.is_rational and all(p.is_Rational for row in self._generators or () for p in row)
            points = self._extreme_points if is_rational else self._is_stated and self._cone.corners(self.conditions)
        if not points:
            raise Undecided("which points are vertices depends on the bounds; substitute rationals, or give conditions")
        return [dict(zip(self.frame, point, strict=True)) for point in points]

    def to_mass(self) -> Mass:
        """The mass function whose credal set this is, if there is one."""
        if len(self.frame) > MAX_LABELS_FOR_MASS:
            raise TooLarge(f"this takes a linear program for each subset; the limit is {MAX_LABELS_FOR_MASS} labels")
        beliefs = [self.lower(self.frame.members(mask)) for mask in range(self.frame.whole + 1)]
        try:
            mass = Mass(self.frame, Mass.from_vector(self.frame, beliefs, "bel").items(), given=self.conditions)
        except InvalidInput as error:
            raise InvalidInput(f"the lower probabilities are not a belief function: {error}") from None
        if self._is_stated and self._contains(mass):
            return mass
        if self.free_symbols:
            raise Undecided("could not show that a belief function describes this set; substitute numbers first")
        if CredalSet.from_mass(mass) != self:
            raise InvalidInput("this set is smaller than its lower probabilities imply, so no mass function gives it")
        return mass

    def best_for_some_member(self, gamble: Any, rivals: Iterable[Any]) -> Boolean:
        """The condition under which some member expects at least as much of the gamble as of each rival."""
        own = self.frame.gamble(gamble)
        gains = ([a - b for a, b in zip(own, self.frame.gamble(rival), strict=True)] for rival in rivals)
        with budget():
            return replace(self._cone, rows=(*self._cone.rows, *map(self._lift, gains))).inhabited(self.conditions)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        parts = [*self.conditions, *(entry for row in (*self._cone.rows, *(self._generators or ())) for entry in row)]
        return set().union(*(part.free_symbols for part in parts))

    def subs(self, mapping: Mapping[Any, Any]) -> CredalSet:
        values = as_substitution(mapping, self.free_symbols)
        assessments = tuple(each.subs(values) for each in self._assessments)
        generators = self._generators and tuple(tuple(p.xreplace(values) for p in row) for row in self._generators)
        conditions = substitute_conditions(self.conditions, values)
        return self._with(conditions=conditions, _assessments=assessments, _generators=generators)

    def _lift(self, values: Iterable[sp.Expr]) -> Vector:
        """A gamble, called off outside the observed event, as a function of the cone's weights."""
        inside = tuple(value * (self._observed >> position & 1) for position, value in enumerate(values))
        return inside if self._generators is None else tuple(dot(inside, each) for each in self._generators)

    @cached_property
    def _cone(self) -> Cone:
        rows = tuple(tuple(value - each.bound for value in each.gamble) for each in self._assessments)
        return Cone(rows, tuple(map(compact, self._lift([sp.S.One] * len(self.frame)))))

    def _inhabited(self) -> Boolean:
        with budget():
            return self._cone.inhabited(self.conditions)

    def _least(self, values: Sequence[sp.Expr]) -> sp.Expr:
        with budget():
            return self._cone.least(self._lift(values), sp.Min(*values), self.conditions)

    @cached_property
    def _extreme_points(self) -> list[Vector]:
        with budget():
            chances = [self._lift(self.frame.gamble([label])) for label in self.frame]
            sized = ((ray, dot(self._cone.unit, ray)) for ray in self._cone.rays)
            points = sorted(
                {tuple(dot(row, ray) / size for row in chances) for ray, size in sized if size}, reverse=True
            )
            if self._is_stated:
                return points
            return [point for point in points if not _is_mixture(point, [p for p in points if p != point])]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, CredalSet) or self.frame != other.frame:
            return False
        if self.free_symbols or other.free_symbols or not (self._cone.is_rational and other._cone.is_rational):
            return self._statement == other._statement
        if self._is_stated and other._is_stated:
            return self._statement == other._statement or (self._contains(other) and other._contains(self))
        return self._statement == other._statement or self._corners == other._corners

    @property
    def _is_stated(self) -> bool:
        """Whether its bounds alone describe it."""
        return self._generators is None and self._observed == self.frame.whole

    def _contains(self, model: Mass | CredalSet) -> bool:
        """Whether the model is proved to meet each stated bound."""
        lowers = ((model.lower(dict(zip(self.frame, each.gamble, strict=True))), each) for each in self._assessments)
        return all(holds(lower >= each.bound, model.conditions) for lower, each in lowers)

    @property
    def _statement(self) -> tuple[Any, ...]:
        return self.frame.labels, frozenset(self._cone.rows), frozenset(self._generators or ()), self._observed

    @property
    def _corners(self) -> set[frozenset[Any]]:
        return {frozenset(vertex.items()) for vertex in self.vertices}

    def __hash__(self) -> int:
        return hash(self.frame)

    def __repr__(self) -> str:
        return str(self)

    def _display_(self) -> Display:
        parts: list[Any] = [each.cell(self.frame) for each in self._assessments]
        if self._generators:
            header = ["Outcome", *(Name("p", sub=i) for i in range(1, len(self._generators) + 1))]
            parts = [
                "the mixtures of",
                Table(header, list(zip(map(Label, self.frame), *self._generators, strict=True))),
            ]
        else:
            parts.insert(0, ("every probability on ", Labels(list(self.frame)), " with" if parts else ""))
        if self._observed != self.frame.whole:
            parts.append(("conditioned on ", self.frame.cell(self._observed)))
        return Display(*parts, provided=self.conditions)


def _negated(value: sp.Expr) -> sp.Expr:
    if isinstance(value, sp.Piecewise):
        return sp.Piecewise(*((_negated(piece), condition) for piece, condition in value.args))
    flipped = {sp.Min: sp.Max, sp.Max: sp.Min}.get(value.func)
    return flipped(*map(_negated, value.args), evaluate=False) if flipped else -value


def _plain(condition: Boolean) -> bool | Boolean:
    return bool(condition) if condition in (sp.true, sp.false) else condition


def _stated(frame: Frame, lower: Any = (), upper: Any = (), given: Any = ()) -> CredalSet:
    """The set that the bounds describe, which may be empty."""
    assessments, conditions = read_assessments(frame, lower, upper, given)
    blank = object.__new__(CredalSet)
    return blank._with(frame=frame, conditions=conditions, _assessments=assessments, _observed=frame.whole)


def _is_mixture(point: Vector, others: list[Vector]) -> bool:
    # Distributions that are nowhere below each other are equal.
    rows = tuple(tuple(other[i] - entry for other in others) for i, entry in enumerate(point))
    return bool(others and Cone(rows, (sp.S.One,) * len(others)).inhabited(()))
