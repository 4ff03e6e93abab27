"""Data in summarised form."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Conditions, Substitution, as_substitution, substitute_conditions
from symbelief.exact.numbers import Number, number
from symbelief.exact.symbols import symbols_in
from symbelief.models.spaces import require
from symbelief.models.uncertain import Uncertain
from symbelief.models.value import Value
from symbelief.notation.display import Display, Formula, Label

Point = Any
"""A precise observation: an expression, a tuple of expressions, or a label."""

Vector = tuple[sp.Expr, ...]

MAX_LISTED_POINTS = 2_000


class Summary(Value):
    """The number of observations and the sum of their sufficient statistic.

    The total is a number, a sequence for a statistic with several components, or a mapping from labels to counts.
    For the uniform family give the ``smallest`` and ``largest`` observations instead, as far as they matter.

    >>> Summary(size=20, total=10).total
    10
    """

    size: sp.Expr
    total: Any
    smallest: sp.Expr | None
    largest: sp.Expr | None
    conditions: Conditions

    def __init__(self, size: Number, total: Any = None, *, smallest: Number = None, largest: Number = None) -> None:
        size, conditions = as_count(size, "the size of a sample")
        self._set(size=size, conditions=conditions, total=_each(total, lambda x: number(x, "the total")))
        self._set(smallest=_each(smallest, lambda x: number(x, "the smallest observation")))
        self._set(largest=_each(largest, lambda x: number(x, "the largest observation")))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return symbols_in(self.size, self.total, self.smallest, self.largest)

    def subs(self, mapping: Mapping[Any, Number]) -> "Summary":
        """The summary with values in place of symbols."""
        values = as_substitution(mapping, self.free_symbols)
        return Summary(**{name: _each(value, lambda x: x.xreplace(values)) for name, value in self._fields().items()})

    def _fields(self) -> dict[str, Any]:
        fields = {"size": self.size, "total": self.total, "smallest": self.smallest, "largest": self.largest}
        return {name: value for name, value in fields.items() if value is not None}

    def _key(self) -> Hashable:
        return tuple((name, frozenset(x.items()) if isinstance(x, dict) else x) for name, x in self._fields().items())

    def _display_(self) -> Display:
        lines = []
        for name, value in self._fields().items():
            if isinstance(value, dict):
                lines += [Formula(("count of ", Label(label)), count) for label, count in value.items()]
            else:
                lines.append(Formula(name, sp.Tuple(*value) if isinstance(value, tuple) else value))
        return Display(*lines, provided=self.conditions)


def _each(value: Any, convert: Any) -> Any:
    if value is None:
        return None
    if hasattr(value, "items"):
        return {label: convert(x) for label, x in value.items()}
    if is_sequence(value):
        return tuple(convert(x) for x in value)
    return convert(value)


def is_sequence(value: Any) -> bool:
    if isinstance(value, str | bytes | sp.Set) or getattr(value, "shape", None) == ():
        return False
    return isinstance(value, Iterable | sp.MatrixBase)


def as_count(value: Number, what: str) -> tuple[sp.Expr, Conditions]:
    """A whole number that is not negative, and the condition that says so if it is symbolic."""
    count = number(value, what)
    whole = sp.false if count.is_number and not count.is_integer else sp.true
    return count, require([whole, count >= 0], f"{what} must be a whole number, 0 or more; got {count}")


@dataclass(frozen=True)
class Sample:
    """What a model makes of data.

    ``size`` and ``total`` count and sum the precise observations only. ``points`` lists them with their multiplicities,
    and is None if they came summarised or were too many to keep. Equal uncertain observations are grouped likewise.
    """

    size: sp.Expr
    total: Vector
    points: tuple[tuple[Point, sp.Expr], ...] | None = None
    uncertain: tuple[tuple[Uncertain, sp.Expr], ...] = ()
    conditions: Conditions = field(default=(), compare=False)
    meaning: Hashable = field(default=None, compare=False, repr=False)
    """What the model that read the data takes for an observation and sums; None if it goes without saying."""

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return symbols_in(self.size, self.total, self.points, self.uncertain, self.conditions)

    def subs(self, mapping: Mapping[Any, Number]) -> "Sample":
        values = as_substitution(mapping, self.free_symbols)
        conditions = substitute_conditions(self.conditions, values)
        size, _ = as_count(self.size.xreplace(values), "the size of a sample")
        uncertain = tuple((each.subs(values), count.xreplace(values)) for each, count in self.uncertain)
        return Sample(size, replaced(self.total, values), replaced(self.points, values), uncertain, conditions)


def replaced(item: Any, values: Substitution) -> Any:
    """Substitute in a SymPy object, also inside tuples and the values of dictionaries."""
    if isinstance(item, dict):
        return {key: replaced(part, values) for key, part in item.items()}
    if isinstance(item, tuple):
        return tuple(replaced(part, values) for part in item)
    return item.xreplace(values) if isinstance(item, sp.Basic) else item


def as_vector(value: Any, length: int, what: str, symbols: Iterable[sp.Symbol] = ()) -> Vector:
    """A tuple of exact numbers of the given length; a single number counts as a tuple of one."""
    parts = tuple(value) if is_sequence(value) else (value,)
    if len(parts) != length or isinstance(value, Mapping | set | frozenset):
        raise InvalidInput(f"{what} must be {'one number' if length == 1 else f'{length} numbers'}; got {value!r:.60}")
    return tuple(number(part, what, symbols) for part in parts)
