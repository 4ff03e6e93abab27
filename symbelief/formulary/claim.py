"""A derived result beside the form that a textbook gives it, and the verdict on the two."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from symbelief.notation.display import Cell, Display, Displayable, Formula
from symbelief.proof import Verdict, verify

SECONDS = 60  # far more than any claim needs, so that a busy machine changes no verdict


@dataclass(frozen=True)
class Claim:
    """``derived`` comes from the library. ``stated`` is typed in, and must not be computed from it.

    The sides are expressions, or mass functions. A claim that is ``wrong`` is there to be refuted.
    """

    title: str
    name: Cell
    derived: Any
    stated: Any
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
        claim = self.claim
        if not self.verdict:
            return Display(f"{claim.title} ({self.verdict.status}):", self.verdict)
        is_structured = isinstance(claim.derived, Displayable)
        return Display(
            f"{claim.title} (proved):",
            claim.name if is_structured else Formula(claim.name, claim.derived, claim.stated),
            where=claim.where,
            provided=[] if is_structured else [each for each in self.verdict.conditions if each not in self.standing],
        )


class Given(Displayable):
    """Conditions that hold for the rest of a section."""

    def __init__(self, *conditions: Any) -> None:
        self.conditions = conditions

    def _display_(self) -> Display:
        return Display(provided=self.conditions)
