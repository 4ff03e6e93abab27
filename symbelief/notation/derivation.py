"""The record of how a result was reached."""

import io
import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import sympy as sp
from sympy.core.relational import Relational

from symbelief.errors import InvalidInput
from symbelief.notation.display import Cell, Display, Displayable, Formula, Heading, Table


def equals(lhs: Any, rhs: Any) -> sp.Eq:
    """The claim lhs = rhs, kept as written even if SymPy can see that it holds."""
    return sp.Eq(lhs, rhs, evaluate=False)


@dataclass(frozen=True, repr=False)
class Step(Displayable):
    """One step: a short reason, and a claim that ``verify(step.claim, given=step.conditions)`` can check.

    The claim shows as ``name = lhs = rhs``, unless ``shown`` gives a cell, table or display to show in its place.
    A step that only defines or tabulates something has no claim.
    """

    reason: Cell
    claim: Any = None
    conditions: Sequence[Any] = ()
    name: Cell = None
    shown: Cell | Table | Display = None

    def __post_init__(self) -> None:
        vars(self).update(conditions=tuple(self.conditions))

    def _content(self) -> list[Any]:
        if self.shown is not None:
            return [self.shown]
        if self.name is not None and isinstance(self.claim, sp.Eq):
            return [Formula(self.name, *self.claim.args)]
        if isinstance(self.claim, sp.Eq):
            return [Formula(*self.claim.args)]
        return [] if self.claim is None else [self.claim]

    def _display_(self) -> Display:
        return Display(self.reason, *self._content(), provided=self.conditions)

    def __reduce__(self) -> tuple[Any, ...]:
        stream = io.BytesIO()
        _AsWritten(stream).dump(vars(self))
        return _load_step, (stream.getvalue(),)


class _AsWritten(pickle.Pickler):
    """SymPy evaluates what it unpickles, which would turn a claim into True."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, (Relational, sp.Add, sp.Mul, sp.Pow)):
            return partial(obj.func, evaluate=False), obj.args
        return NotImplemented


def _load_step(fields: bytes) -> Step:
    return Step(**pickle.loads(fields))


@dataclass(frozen=True, init=False, repr=False)
class Derivation(Displayable):
    """The steps that lead to a result, as a sequence. ``where`` and ``digits`` are those of `Display`."""

    title: Cell
    steps: tuple[Step, ...]
    where: tuple[tuple[Cell, Any], ...]
    digits: int | None

    def __init__(
        self, title: Cell, steps: Iterable[Step], where: Iterable[tuple[Cell, Any]] = (), digits: int | None = None
    ) -> None:
        vars(self).update(title=title, steps=tuple(steps), where=tuple(where), digits=digits)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Step:
        return self.steps[index]

    def _display_(self) -> Display:
        # A condition that most claims need is stated once, at the end.
        counts = Counter(condition for step in self for condition in dict.fromkeys(step.conditions))
        claims = sum(step.claim is not None for step in self)
        common = [condition for condition, count in counts.items() if 2 * count > claims]
        parts: list[Any] = [Heading(self.title)]
        # Neighbouring steps with one reason share a number.
        for number, (reason, steps) in enumerate(groupby(self, lambda step: step.reason), 1):
            shown = [Display(*content, provided=step.conditions) for step in steps if (content := step._content())]
            parts += [(f"{number}. ", *_as_sentence(reason, ":" if shown else ".")), *shown]
        return Display(*parts, where=self.where, provided=common, digits=self.digits)


def _as_sentence(reason: Cell, ending: str) -> list[Cell]:
    """A reason with a capital, and with ``ending`` unless it has its own."""
    items = list(reason) if isinstance(reason, tuple) else [reason]
    if isinstance(items[0], str):
        items[0] = items[0][:1].upper() + items[0][1:]
    return items if isinstance(items[-1], str) and items[-1].endswith((".", ":")) else [*items, ending]


def derive(result: Any) -> Derivation:
    """The steps that lead to a result, each with its reason and with a claim that `verify` can check."""
    if isinstance(result, Derivation):
        return result
    if not hasattr(result, "_derivation_"):
        raise InvalidInput(
            f"this {type(result).__name__} keeps no record of its derivation; "
            "pass the object that it was read from, such as a mass function, a belief, an optimum or a verdict"
        )
    return result._derivation_()
