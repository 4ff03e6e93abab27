"""What `verify` found, and how it knows."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import zip_longest
from typing import Any, Literal

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.budget import attempt
from symbelief.exact.compact import size
from symbelief.exact.conditions import Conditions
from symbelief.notation.derivation import Derivation, Step, equals
from symbelief.notation.display import Cell, Display, Displayable, Formula, separated
from symbelief.proof.misprints import missing_factor

Status = Literal["proved", "refuted", "supported", "undecided"]
FACTOR_SECONDS = 1
MAX_SHOWN_SIZE = 120  # symbols and numbers; longer claims and values are left out of the display


def _in_words(condition: Boolean) -> Cell:
    """Say "n is an integer" for n = floor(n), and put alternatives in brackets."""
    if isinstance(condition, sp.Eq | sp.Ne) and condition.rhs == sp.floor(condition.lhs, evaluate=False):
        return (condition.lhs, " is an integer" if isinstance(condition, sp.Eq) else " is not an integer")
    if isinstance(condition, sp.Or):
        return ("(", *separated(map(_in_words, condition.args), " or "), ")")
    return condition


@dataclass(frozen=True, repr=False)
class Verdict(Displayable):
    """The result of `verify`. It is truthy only if the claim is proved.

    ``claims`` are the relations that were checked, or the one that failed, and ``subject`` names that one if it is part
    of a larger claim. ``conditions`` say which points the verdict is about: those given, and those under which both
    sides are defined. ``argument`` says how the status is known, and ``cases`` lists the cases of a proof by cases.
    A refuted equation has ``values``, its sides at the counterexample.
    """

    status: Status
    argument: str
    claims: tuple[Boolean, ...] = ()
    conditions: Conditions = ()
    cases: tuple[Conditions, ...] = ()
    subject: str = ""
    point: tuple[tuple[sp.Symbol, sp.Expr], ...] = ()
    values: tuple[sp.Expr, ...] = ()
    closed_sides: tuple[sp.Expr, ...] = field(default=(), compare=False)  # of a refuted equation
    names: tuple[str, ...] = ()  # of the claims, if there are several

    @property
    def counterexample(self) -> dict[sp.Symbol, sp.Expr] | None:
        """Exact values that meet the conditions and break the claim; None unless it is refuted."""
        return dict(self.point) if self.status == "refuted" else None

    @cached_property
    def factor(self) -> sp.Expr | None:
        """A constant, or a very short expression, for which lhs = factor * rhs is proved; sought when first read."""
        if not self.closed_sides:
            return None
        return attempt(lambda: missing_factor(equals(*self.closed_sides), self.conditions), FACTOR_SECONDS)

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        return str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """SymPy decides the relations that it unpickles. Inside a step they travel as they are written."""
        return _unpacked, (Step("", tuple(getattr(self, each.name) for each in fields(self))),)

    def _headline(self) -> str:
        return f"{self.status}{f' for {self.subject}' if self.subject else ''}: {self.argument}"

    def _findings(self) -> list[Cell]:
        lines: list[Cell] = []
        if self.point:
            lines.append(("counterexample: ", *separated(Formula(*pair) for pair in self.point)))
        if self.values and all(size(value) <= MAX_SHOWN_SIZE for value in self.values):
            lines.append(("the left side is ", self.values[0], " and the right side is ", self.values[1]))
        if self.factor is not None:
            by = ("a sign",) if self.factor == -1 else ("the factor ", self.factor, " (left over right)")
            lines.append(("the sides differ by ", *by))
        return lines

    def _shown_claims(self) -> list[Cell]:
        if sum(map(size, self.claims)) > MAX_SHOWN_SIZE:
            return []
        named = zip_longest(self.names, self.claims)
        return [(f"{name}: ", claim) if name else claim for name, claim in named if claim.args]

    def _display_(self) -> Display:
        return Display(
            *self._shown_claims(), self._headline(), *self._findings(), provided=map(_in_words, self.conditions)
        )

    def _derivation_(self) -> Derivation:
        if self.status == "proved":
            steps = [
                Step(f"case {number}", claim, (*self.conditions, *case))
                for number, case in enumerate(self.cases, 1)
                for claim in self.claims
            ]
            steps += [Step(self.argument, claim, self.conditions) for claim in self.claims]
        elif self.status == "refuted":
            failure = self.claims[0].negated.func(*self.values, evaluate=False) if self.values else None
            shown = Display(*self._shown_claims(), *self._findings(), provided=map(_in_words, self.conditions))
            steps = [Step(self.argument, failure, shown=shown)]
            if self.factor is not None:
                lhs, rhs = self.claims[0].args
                steps.append(Step("what holds instead", equals(lhs, self.factor * rhs), self.conditions))
        else:
            steps = [Step(self.argument)]
        return Derivation(f"The claim is {self.status}", steps)


def _unpacked(step: Step) -> Verdict:
    return Verdict(*step.claim)
