"""A derived result beside the form that a textbook gives it, and the verdict on the two."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

from symbelief.exact.compact import size
from symbelief.exact.numbers import exact
from symbelief.notation.display import Cell, Display, Displayable, Formula, Name
from symbelief.proof import Verdict, verify
from symbelief.proof.signs import holds

SECONDS = 60  # far more than any claim needs, so that a busy machine changes no verdict
_MUCH_SHORTER = 0.8


def prose(text: str) -> Cell:
    """A sentence, with the formulas that stand between dollar signs."""
    return tuple(exact(piece) if index % 2 else piece for index, piece in enumerate(text.split("$")) if piece)


def bounds_of(gamble: sp.Expr) -> Cell:
    """The name of the pair of a lower and an upper expectation."""
    return Name("", Name("E", gamble, mark="lower", square=True), Name("E", gamble, mark="upper", square=True))


class Given(Displayable):
    """An opening sentence, and the conditions that hold from there to the end of the section."""

    def __init__(self, text: str, *conditions: Any) -> None:
        self.text, self.conditions = text, conditions

    def _display_(self) -> Display:
        return Display(prose(self.text), provided=self.conditions)


@dataclass(frozen=True)
class Claim:
    """``derived`` comes from the library. ``stated`` is typed in, and must not be computed from it.

    The sides are expressions, tuples of them, or mass functions; ``name`` alone is shown for mass functions.
    Without ``stated``, ``derived`` is a relation between results. A claim that is ``wrong`` is there to be refuted.
    """

    title: str
    name: Cell
    derived: Any
    stated: Any = None
    given: Sequence[Any] = ()
    where: Sequence[tuple[Cell, Any]] = ()
    wrong: bool = False

    def check(self, standing: Sequence[Any] = ()) -> "Checked":
        """Compare the sides, under the claim's own conditions and the ``standing`` ones of its section."""
        verdict = verify(self.derived, self.stated, given=[*standing, *self.given], budget=SECONDS)
        return Checked(self, verdict, tuple(standing))


@dataclass(frozen=True, repr=False)
class Checked(Displayable):
    """A claim and its verdict."""

    claim: Claim
    verdict: Verdict
    standing: tuple[Any, ...]

    @property
    def passed(self) -> bool:
        return self.verdict.status == ("refuted" if self.claim.wrong else "proved")

    def _display_(self) -> Display:
        claim, title = self.claim, prose(self.claim.title)
        if claim.wrong and self.passed:
            return Display((*title, " (refuted):"), Formula(claim.name, claim.stated), self._counterexample())
        if not self.verdict:
            return Display((*title, ":"), self.verdict)
        if claim.stated is None or isinstance(claim.derived, Displayable):
            return Display((*title, " (proved):"), claim.name)
        sides = [sp.Tuple(*side) if isinstance(side, tuple) else sp.S(side) for side in (claim.derived, claim.stated)]
        shown = sides if size(sides[1]) < _MUCH_SHORTER * size(sides[0]) else sides[:1]
        further = [
            each for each in self.verdict.conditions if each not in self.standing and not holds(each, self.standing)
        ]
        scope = [" for ", sp.And(*further, evaluate=False)] if further else []
        return Display((*title, " (proved", *scope, "):"), Formula(claim.name, *shown), where=claim.where)

    def _counterexample(self) -> Cell:
        point = [cell for pair in self.verdict.point for cell in (Formula(*pair), ", ")]
        derived, stated = self.verdict.values
        return "A counterexample is ", *point, "where this gives ", stated, " and the true value is ", derived, "."
