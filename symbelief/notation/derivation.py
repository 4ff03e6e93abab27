"""The record of how a result was reached."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.notation.display import Cell, Display, Displayable, Table


def equals(lhs: Any, rhs: Any) -> sp.Eq:
    """The claim lhs = rhs, kept as written even if SymPy can see that it holds."""
    return sp.Eq(lhs, rhs, evaluate=False)


@dataclass(frozen=True)
class Step:
    """One step: a short reason, and a claim that ``verify(step.claim, given=step.conditions)`` can check.

    The claim shows as ``name = lhs = rhs``, unless ``shown`` gives a cell, table or display to show in its place.
    A step that only defines or tabulates something has no claim.
    """

    reason: Cell
    claim: Any = None
    conditions: Sequence[Any] = ()
    name: Cell = None
    shown: Cell | Table | Display = None


@dataclass(init=False)
class Derivation(Displayable):
    """The steps that lead to a result, as a sequence. ``where`` names subexpressions, as in `Display`."""

    def __init__(self, title: Cell, steps: Iterable[Step], where: Iterable[tuple[Cell, Any]] = ()) -> None:
        self.title, self.steps, self.where = title, tuple(steps), tuple(where)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Step:
        return self.steps[index]

    def _display_(self) -> Display:
        parts = [part for step in self for part in (step.reason, step.shown or step.claim) if part is not None]
        return Display(self.title, *parts, where=self.where)


def derive(result: Any) -> Derivation:
    """The steps that lead to a result, each with its reason."""
    if not hasattr(result, "_derivation_"):
        raise InvalidInput(f"a {type(result).__name__} keeps no derivation; pass the object that it was read from")
    return result._derivation_()
