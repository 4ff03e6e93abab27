"""A lower or upper prevision, together with the prior behind it and the reason why no other does better."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import sympy as sp

from symbelief.errors import Undecided
from symbelief.exact.compact import size
from symbelief.exact.conditions import Conditions
from symbelief.exact.enclosure import compare, refine
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import is_undefined
from symbelief.exact.powers import SpecialFunction
from symbelief.finite.frame import Frame
from symbelief.notation.derivation import Derivation, Step
from symbelief.notation.display import Cell, Display, Displayable, Formula, Label, Labels, Name, Table, separated
from symbelief.optimize import candidates
from symbelief.optimize.candidates import METHODS, method_of
from symbelief.proof.signs import holds

LOWER, UPPER = -1, 1
TIE_BITS = 200
MAX_COMPARED_SIZE = 40  # symbols and numbers in two values that are not rational; longer ones stay in a Min or Max


class Candidate(NamedTuple):
    """A prior at which a bound may lie, and the prevision under it."""

    value: sp.Expr
    strength: Any
    mean_statistic: Any
    attained: Any
    method: str = METHODS[0]


class Objective(NamedTuple):
    """The prevision under one prior, as a formula in symbols that range over the set of priors."""

    formula: sp.Expr
    ranges: Conditions


@dataclass(frozen=True, repr=False)
class Bound(Displayable):
    """A lower or upper prevision. `symbelief.derive` lists the candidates that were compared.

    ``strength`` and ``mean_statistic`` give the prior, before any data, that attains ``value``; if ``attained`` is
    false, it lies on the boundary and the value is a limit. ``method`` is one of those of `symbelief.supremum`.
    The members of a `CredalSet` have no strength, and their probabilities for a mean.
    """

    side: int
    gamble: Cell = field(compare=False)
    candidates: tuple[Candidate, ...] = field(compare=False)
    reason: str = field(compare=False)
    objectives: tuple[Objective, ...] = field(compare=False, default=())
    conditions: Conditions = field(compare=False, default=())
    winners: tuple[Candidate, ...] = field(init=False, compare=False)
    value: sp.Expr = field(init=False)

    def __post_init__(self) -> None:
        if any(each.value.is_number and is_undefined(each.value) for each in self.candidates):
            raise Undecided(
                "the prevision has no value at a prior on the edge of the set; keep the means off that edge"
            )
        winners = unbeaten(self.candidates, self.side, self.conditions)
        object.__setattr__(self, "winners", tuple(winners))
        object.__setattr__(self, "value", extreme([winner.value for winner in winners], self.side))

    @property
    def strength(self) -> Any:
        return self._by_case([winner.strength for winner in self.winners])

    @property
    def mean_statistic(self) -> Any:
        return self._by_case([winner.mean_statistic for winner in self.winners])

    @property
    def attained(self) -> Any:
        """True or False, or the condition on the symbols."""
        return self._by_case([winner.attained for winner in self.winners])

    @property
    def method(self) -> str:
        methods = [each.method for each in self.candidates if each in self.winners or each.method == "numerical"]
        by_form = method_of([candidates.Candidate(self.value, (), sp.true, "bound")])
        return max([*methods, by_form], key=METHODS.index)

    def _by_case(self, parts: list[Any]) -> Any:
        """One entry for each winner, joined into one that depends on who wins."""
        if all(part == parts[0] for part in parts):
            return parts[0]
        if isinstance(parts[0], dict):
            labels = {label: None for part in parts for label in part}
            return {label: self._by_case([part.get(label, sp.S.Zero) for part in parts]) for label in labels}
        if isinstance(parts[0], tuple):
            return tuple(self._by_case(list(column)) for column in zip(*parts, strict=True))
        values = [winner.value for winner in self.winners]
        wins = [sp.And(*(_reaches(a, b, self.side) for b in values[i + 1 :])) for i, a in enumerate(values)]
        return sp.Piecewise(*zip(parts, wins, strict=True))

    def _name(self) -> Name:
        gamble = self.gamble
        mark: Literal["lower", "upper"] = "upper" if self.side == UPPER else "lower"
        if isinstance(gamble, Name):
            return Name(gamble.head, *gamble.args, mark=mark)
        is_event = not isinstance(gamble, sp.Expr | str)
        return Name("P" if is_event else "E", gamble, mark=mark, square=not is_event)

    @property
    def _header(self) -> list[Name]:
        return [Name("p")] if self.candidates[0].strength is None else [Name("n", sub=0), Name("y", sub=0)]

    @staticmethod
    def _row(member: "Candidate | Bound") -> list[Cell]:
        return [_cell(part) for part in (member.strength, member.mean_statistic) if part is not None]

    def _display_(self) -> Display:
        how = "attained at " if self.attained is True else "approached at " if self.attained is False else "at "
        prior = separated(map(Formula, self._header, self._row(self)))
        return Display(Formula(self._name(), self.value), (how, *prior, f" ({self.method})"), provided=self.conditions)

    def _derivation_(self) -> Derivation:
        steps = [Step("Under one prior of the set, the prevision is", shown=f) for f, _ in self.objectives]
        rows = [[*self._row(each), each.value] for each in self.candidates]
        steps.append(Step(self.reason, shown=Table([*self._header, "prevision"], rows)))
        for other in dict.fromkeys(each.value for each in self.candidates if each.value != self.value):
            steps.append(Step("This candidate does no better", _reaches(self.value, other, self.side), self.conditions))
        for formula, ranges in self.objectives:
            if formula != self.value and formula.is_rational_function() and self.value.is_rational_function():
                claim = _reaches(self.value, formula, self.side)
                steps.append(Step("No prior of the set does better", claim, (*self.conditions, *ranges)))
        steps.append(Step("The bound is therefore", shown=self._display_()))
        return Derivation(("The bound ", self._name()), steps)


def _cell(part: Any) -> Cell:
    if isinstance(part, dict):
        return ("{", *separated((Label(label), ": ", share) for label, share in part.items()), "}")
    return ("(", *separated(map(_cell, part)), ")") if isinstance(part, tuple) else part


def _reaches(a: sp.Expr, b: sp.Expr, side: int) -> sp.Rel:
    return sp.Rel(a, b, ">=" if side == UPPER else "<=", evaluate=False)


def named(frame: Frame, values: Sequence[sp.Expr]) -> Cell:
    """What to call a gamble on a finite frame."""
    is_event = set(values) <= {0, 1}
    return Labels([label for label, value in zip(frame, values, strict=True) if value]) if is_event else "f"


def at_least_as_far(a: sp.Expr, b: sp.Expr, side: int, given: Conditions = ()) -> bool:
    """Whether a is proved to lie at least as far to the side as b."""
    if a in (b, side * sp.oo) or b == -side * sp.oo:
        return True
    if a == -side * sp.oo or b == side * sp.oo:
        return False
    if a.is_number and b.is_number:
        return _order(a, b) in (0, side)
    if (a - b).is_rational_function():
        return holds(_reaches(a, b, side), given)
    return size(a - b) <= MAX_COMPARED_SIZE and holds(_reaches(a, b, side), given, seconds=0.1)


def _order(a: sp.Expr, b: sp.Expr) -> int | None:
    """The sign of a - b. Symmetry makes ties common, and one between special functions is not worth pursuing."""
    if not (a - b).has(SpecialFunction, ImplicitNumber):
        return compare(a, b)
    ball = refine(a - b, 34, lambda ball: not ball.contains(0), estimate=True, most=TIE_BITS)
    return 1 if ball > 0 else -1 if ball < 0 else None


def unbeaten(candidates: Iterable[Candidate], side: int, given: Conditions = ()) -> list[Candidate]:
    """The candidates that can be best. Of equal ones, one that is attained is kept."""
    kept: list[Candidate] = []
    for new in sorted(candidates, key=lambda each: each.attained is not True):
        if not any(at_least_as_far(old.value, new.value, side, given) for old in kept):
            kept = [*(old for old in kept if not at_least_as_far(new.value, old.value, side, given)), new]
    return kept


def extreme(values: Sequence[sp.Expr], side: int) -> sp.Expr:
    """The largest or the smallest of values that could not be ordered."""
    return values[0] if len(values) == 1 else (sp.Max if side == UPPER else sp.Min)(*values, evaluate=False)


def furthest(values: Iterable[sp.Expr], side: int, given: Conditions = ()) -> list[sp.Expr]:
    """The values that can be the largest or the smallest."""
    distinct: dict[Hashable, Any] = dict.fromkeys(values)
    rational, others = sp.sift(distinct, lambda value: value.is_Rational, binary=True)
    if rational:
        others.append((max if side == UPPER else min)(rational, key=lambda value: sp.QQ(value.p, value.q)))
    return [each.value for each in unbeaten((Candidate(value, None, None, None) for value in others), side, given)]
