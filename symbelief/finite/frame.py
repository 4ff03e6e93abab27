"""Frames of discernment. Inside the package a subset is a bit mask, with the first label in the lowest bit."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import reduce
from itertools import islice, product
from numbers import Number
from operator import mul, or_
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.numbers import number
from symbelief.finite.code import code
from symbelief.notation.display import Display, Displayable, Formula, Labels, Name

Event = Any
"""A label, a collection of labels, ``...`` for the whole frame or ``()`` for the empty set."""

FEW_SUBSETS = 30
MAX_LABELS = 50_000


class Frame(Displayable):
    """The possible answers to one question. Its labels and its name are its identity; their order is not.

    >>> Frame(["Peter", "John"], name="culprit") == Frame(["John", "Peter"], name="culprit")
    True

    A product of frames has flat tuples as labels, and its factors are its variables.

    >>> (Frame([0, 1], name="x") * Frame(["a"], name="y") * Frame([2], name="z")).labels
    ((0, 'a', 2), (1, 'a', 2))
    """

    __slots__ = ("_bits", "_factors", "_labels", "_name", "_whole")

    def __init__(self, labels: Iterable[Hashable], name: str | None = None) -> None:
        self._labels, self._name = _as_labels(labels), name
        self._whole = (1 << len(self._labels)) - 1
        self._factors: tuple[Frame, ...] = ()
        self._bits: dict[Hashable, int] = {}
        for position, label in enumerate(self._labels):
            if type(label) is not str:
                _check_label(label)
            if self._bits.setdefault(label, 1 << position) != 1 << position:
                raise InvalidInput(f"the label {label!r} is in the frame twice; give each label once")

    @property
    def labels(self) -> tuple[Hashable, ...]:
        return self._labels

    @property
    def name(self) -> str | None:
        return self._name

    @property
    def variables(self) -> tuple["Frame", ...]:
        """The factors of a product, or else the frame itself."""
        return self._factors or (self,)

    def __mul__(self, other: "Frame | Iterable[Hashable]") -> "Frame":
        other = as_frame(other)
        factors = self.variables + other.variables
        if len(distinct_variables(factors)) < len(factors):
            raise InvalidInput("a product has the same variable twice; give each factor a name of its own")
        check_size(len(self) * len(other))
        result = Frame(product(*factors))
        result._factors = factors
        return result

    def __rmul__(self, other: Iterable[Hashable]) -> "Frame":
        return as_frame(other) * self

    @property
    def whole(self) -> int:
        """The mask of the whole frame."""
        return self._whole

    def mask(self, event: Event) -> int:
        """The bit mask of an event. A label of the frame wins over reading it as a collection."""
        bits = self._bits
        try:
            if mask := bits.get(event, 0):
                return mask
        except TypeError:  # a list or a set
            mask = 0
        if event is ...:
            return self.whole
        for label in event if type(event) in (frozenset, tuple) else self._listed(event):
            try:
                mask |= bits[label]
            except (KeyError, TypeError):
                raise self._unknown(label) from None
        return mask

    def _listed(self, event: Event) -> list[Any]:
        """The members of a collection, unless it only looks like one of labels."""
        members = self.arranged(event).tolist() if hasattr(event, "tolist") else event
        if isinstance(members, str | bytes) or not hasattr(members, "__iter__"):
            raise self._unknown(event)
        members = list(members)
        flags = members and all(type(each) is bool for each in members) and bool not in map(type, self._labels)
        # True would pass for the label 1, and a table for its keys or columns.
        if flags or (members and (isinstance(event, Mapping) or hasattr(event, "columns"))):
            raise InvalidInput(f"an event is a collection of labels, not {event!r:.60}; list the labels that it has")
        return members

    def arranged(self, table: Any) -> Any:
        """A pandas object whose index names our variables, with them in our order. Anything else is left as it is."""
        if not (self._factors and hasattr(table, "reorder_levels")):
            return table
        names, levels = [f._name for f in self._factors], list(getattr(table, "index", table).names)
        return table.reorder_levels(names) if None not in names and Counter(names) == Counter(levels) else table

    def bit(self, label: Hashable) -> int:
        """The mask of one label."""
        try:
            return self._bits[label]
        except (KeyError, TypeError):
            raise self._unknown(label) from None

    def members(self, mask: int) -> list[Hashable]:
        """The labels in a mask, in the frame's order."""
        return [label for label, bit in self._bits.items() if mask & bit]

    def subsets(self, masks: Collection[int]) -> list[frozenset[Hashable]]:
        """The set of labels for each mask."""
        if len(masks) < FEW_SUBSETS:
            return [frozenset(self.members(mask)) for mask in masks]
        # Joining two remembered halves is several times faster than walking the bits.
        low = (1 << len(self) // 2) - 1
        lows, highs = [mask & low for mask in masks], [mask & ~low for mask in masks]
        halves = {half: frozenset(self.members(half)) for half in {*lows, *highs}}
        return list(map(or_, map(halves.get, lows), map(halves.get, highs)))

    def gamble(self, f: Any, symbols: Iterable[sp.Symbol] = ()) -> list[sp.Expr]:
        """The value at each label of a mapping (``...`` stands for the other labels), a function or an event."""
        if hasattr(f, "items"):
            table = dict(self.arranged(f).items())
            for label in table.keys() - {...}:
                self.bit(label)
            if ... not in table and (missing := [label for label in self if label not in table]):
                raise InvalidInput(f"the gamble has no value for {missing[0]!r}; give one, or a default under `...`")
            values = [table.get(label, table.get(...)) for label in self]
        elif callable(f) and not isinstance(f, sp.Expr) and f not in self:
            values = [f(label) for label in self]
        elif f not in self and self._may_be_payoffs(f):
            raise InvalidInput(
                f"cannot tell whether {f!r:.60} holds payoffs or labels; "
                "give payoffs as dict(zip(frame, payoffs)), or an event as a set"
            )
        else:
            mask = self.mask(f)
            values = [mask >> position & 1 for position in range(len(self))]
        return [number(value, f"the gamble at {label!r}", symbols) for label, value in zip(self, values, strict=True)]

    def _may_be_payoffs(self, f: Any) -> bool:
        """Whether this is a number for each label, and not just the frame's own list of labels."""
        values = f.tolist() if hasattr(f, "tolist") else f
        if not isinstance(values, list | tuple) or len(values) != len(self):
            return False
        numbers = all(isinstance(value, Number | sp.Expr) and type(value) is not bool for value in values)
        return numbers and (values is not f or tuple(values) != self._labels)

    def cell(self, mask: int) -> Labels:
        """How a subset is shown."""
        return Labels(self.members(mask), whole=mask == self.whole)

    def _unknown(self, label: Any) -> InvalidInput:
        by_text = {str(each): each for each in self._labels}
        if isinstance(label, str) and len(parts := re.findall(r"[^,|{} ]+", label)) > 1 and {*parts} <= by_text.keys():
            return InvalidInput(f"{label!r} is not a label of the frame; give several labels as {tuple(parts)}")
        if nearest := get_close_matches(str(label), by_text, n=1, cutoff=0.5):
            return InvalidInput(f"{label!r} is not a label of the frame; did you mean {by_text[nearest[0]]!r}?")
        return InvalidInput(f"{label!r} is not a label of the frame; choose from {list(self._labels[:20])}")

    def __len__(self) -> int:
        return len(self._labels)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._labels)

    def __contains__(self, label: object) -> bool:
        try:
            return label in self._bits
        except TypeError:
            return False

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Frame)
            and (self._name, self._factors) == (other._name, other._factors)
            and self._bits.keys() == other._bits.keys()
        )

    def __hash__(self) -> int:
        return hash((self._name, frozenset(self._labels)))

    def __repr__(self) -> str:
        if self._factors:
            return " * ".join(map(repr, self._factors))
        return f"Frame({code(list(self._labels))}{'' if self._name is None else f', name={self._name!r}'})"

    def _display_(self) -> Display:
        if not self._factors:
            return Display(Formula(Name("Omega", sub=self._name), Labels(self._labels)))
        return Display(self.heading(), *(Formula(name, Labels(f._labels)) for name, f in self._named_factors()))

    def heading(self) -> Formula:
        """Which variable each place in the labels of a product belongs to."""
        return Formula(Name("Omega"), Formula(*(name for name, _ in self._named_factors()), sign="times"))

    def _named_factors(self) -> list[tuple[Name, "Frame"]]:
        return [(Name("Omega", sub=f._name or place), f) for place, f in enumerate(self._factors, 1)]


def as_frame(frame: Frame | Iterable[Hashable]) -> Frame:
    """A frame, from itself, from its labels or from a list of its variables."""
    if isinstance(frame, Frame):
        return frame
    if isinstance(frame, (list, tuple)) and frame and all(isinstance(each, Frame) for each in frame):
        return reduce(mul, frame)
    return Frame(frame)


def distinct_variables(variables: Iterable[Frame]) -> list[Frame]:
    """Each variable once. Two that differ must not share a name."""
    distinct = list(dict.fromkeys(variables))
    by_name: dict[str, Frame] = {}
    for variable in distinct:
        if variable.name is not None and (other := by_name.setdefault(variable.name, variable)) is not variable:
            raise InvalidInput(f"two different frames share a name: {other!r:.200} and {variable!r:.200}; rename one")
    return distinct


def check_size(labels: int) -> None:
    if labels > MAX_LABELS:
        raise TooLarge(f"a frame holds at most {MAX_LABELS:,} labels; keep each source on few variables, and use fuse")


def positions(mask: int) -> list[int]:
    """The positions of the bits that are set, from the lowest."""
    return [position for position, digit in enumerate(bin(mask)[:1:-1]) if digit == "1"]


def _as_labels(labels: Any) -> tuple[Hashable, ...]:
    if isinstance(labels, (str, bytes)) or not hasattr(labels, "__iter__"):
        raise InvalidInput(f"a frame is a list of labels, not {labels!r}; a string is one label, never its characters")
    if isinstance(labels, (set, frozenset)):
        labels = sorted(labels, key=lambda label: (0, label) if isinstance(label, int | float) else (1, repr(label)))
    plain = tuple(islice(labels.tolist() if hasattr(labels, "tolist") else labels, MAX_LABELS + 1))
    check_size(len(plain))
    if not plain:
        raise InvalidInput("a frame needs at least one label")
    return plain


def _check_label(label: Any) -> None:
    try:
        hash(label)
        usable = bool(label == label) and label is not ... and not (isinstance(label, tuple) and not label)
    except TypeError:
        usable = False
    if not usable:
        raise InvalidInput(f"{label!r} cannot be a label; use a hashable value other than NaN, `...` and `()`")
