"""The imprecise Dirichlet model: every Dirichlet prior of a fixed strength."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Conditions, as_conditions, as_substitution, check_names, substitute_conditions
from symbelief.exact.numbers import Number, number
from symbelief.exact.symbols import symbols_in
from symbelief.finite.frame import Event, Frame, as_frame
from symbelief.imprecise import chances, regions
from symbelief.imprecise.bound import Bound
from symbelief.imprecise.envelope import Envelope
from symbelief.imprecise.gambles import as_gamble_or_event, refuse_lookalikes
from symbelief.imprecise.idm_future import NextCategory
from symbelief.imprecise.joint import JointIDM
from symbelief.imprecise.search import Problem
from symbelief.models.data import is_missing
from symbelief.models.sample import Summary, as_count, is_sequence
from symbelief.models.spaces import require
from symbelief.models.tables import as_tally
from symbelief.notation.derivation import Derivation
from symbelief.notation.display import Display, Label, Name, Table

if TYPE_CHECKING:
    from symbelief.imprecise.prior import ImprecisePrior


class IDM(Envelope):
    """Walley's imprecise Dirichlet model with strength ``s``. Gambles are written in `chance`; `next` is future data.

    Its prior means fill the open simplex, so most bounds are limits.

    >>> marbles = IDM(["red", "blue", "green"], s=2).update({"red": 1, "blue": 3, "green": 2})
    >>> marbles.next.bounds("red"), marbles.bounds(marbles.chance("red") >= 0.5)
    ((1/8, 3/8), (1/128, 29/128))
    """

    frame: Frame
    s: sp.Expr
    size: sp.Expr
    """The number of observations."""
    _counts: dict[Hashable, sp.Expr]
    _stem: str

    def __init__(self, categories: Frame | Iterable[Hashable], s: Number = 2, *, given: Any = ()) -> None:
        if isinstance(s, sp.Set):
            raise InvalidInput("s is one number; for a range of strengths use ImprecisePrior with Simplex()")
        s, frame = number(s, "the strength s"), as_frame(categories)
        positive = require([s > 0], f"the strength s must be positive; got {s}")
        self._set(frame=frame, s=s, size=sp.S.Zero, _counts=dict.fromkeys(frame, sp.S.Zero), _stem="theta")
        self._set(conditions=positive)
        self._set(conditions=self._facts(given))

    @property
    def counts(self) -> dict[Hashable, sp.Expr]:
        return dict(self._counts)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return symbols_in(self.s, self.size, self.conditions)

    def update(self, data: Any) -> IDM:
        """The model after more data: observations, a mapping from categories to counts, or a `Summary`."""
        counts, conditions = self.counts, list(self.conditions)
        for label, value in _tally(data, self.frame).items():
            self.frame.bit(label)
            if type(value) is not int or value < 0:
                value, implied = as_count(value, f"the count of {label!r}")
                conditions += implied
            counts[label] += value
        if isinstance(data, Summary):
            rest = [label for label in self.frame if label not in data.total]
            unlisted = sp.expand(data.size - sp.Add(*data.total.values()))
            complaint = f"the counts do not add up to the size {data.size}; give the count of every category"
            conditions += require([unlisted >= 0 if len(rest) == 1 else sp.Eq(unlisted, 0)], complaint)
            counts.update({label: counts[label] + unlisted for label in rest if len(rest) == 1})
        return self._with(counts, as_conditions(conditions))

    def _with(self, counts: dict[Hashable, sp.Expr], conditions: Conditions, **changes: Any) -> IDM:
        new = object.__new__(IDM)
        new._set(frame=self.frame, s=self.s, _stem=self._stem, _counts=counts, conditions=conditions)
        new._set(size=sp.Add(*counts.values()), **changes)
        if symbols := symbols_in(new.s, *counts.values()):
            check_names(symbols)
            if shared := [symbol for symbol in symbols if symbol.name in new._labels]:
                raise InvalidInput(f"{shared[0]} names a chance of the model; use another symbol in the counts")
        return new

    def subs(self, mapping: Mapping[Any, Number]) -> IDM:
        """The model with values in place of symbols."""
        values = as_substitution(mapping, self.free_symbols | symbols_in(self._counts))
        prior = IDM(self.frame, self.s.xreplace(values), given=substitute_conditions(self.conditions, values))
        return prior.update({label: count.xreplace(values) for label, count in self._counts.items()})

    def coarsen(self, groups: Mapping[Hashable, Event]) -> IDM:
        """The model on merged categories. ``groups`` maps each new one to the old ones that make it up."""
        if not isinstance(groups, Mapping):
            raise InvalidInput('groups is a mapping such as {"red": "red", "other": ["blue", "green"]}')
        members = {new: self._members(old) for new, old in groups.items()}
        uses = Counter(label for labels in members.values() for label in labels)
        if wrong := [label for label in self.frame if uses[label] != 1]:
            raise InvalidInput(f"{wrong[0]!r} is in {uses[wrong[0]]} groups; put each category in exactly one")
        if not all(members.values()):
            raise InvalidInput("a group is empty; drop it")
        counts = {new: self._count(labels) for new, labels in members.items()}
        return self._with(counts, self.conditions, frame=Frame(members, self.frame.name))

    def chance(self, event: Event) -> sp.Expr:
        """The unknown chance of a category, or the sum of those of several."""
        return sp.Add(*(sp.Symbol(self._names[label]) for label in self._members(event)))

    @property
    def entropy(self) -> sp.Expr:
        """The entropy of the chances in nats, as a gamble."""
        return sp.Add(*(-chance * sp.log(chance) for chance in map(sp.Symbol, self._labels)))

    @property
    def next(self) -> NextCategory:
        """The beliefs about the next observation."""
        return NextCategory(self)

    def predictive_bounds(self, x: Event) -> tuple[sp.Expr, sp.Expr]:
        """The lower and upper probability of the next observation being x."""
        return self.next.bounds(self._members(x))

    def marginal(self, event: Event, chance: sp.Symbol | None = None) -> ImprecisePrior:
        """The Beta priors of the chance of an event, which is called theta unless another symbol is passed."""
        members = self._members(event)
        if len(members) in (0, len(self.frame)):
            raise InvalidInput("the chance of no or of all categories is known; choose some of them")
        return chances.marginal(self, self._count(members), chance or sp.Symbol("theta"))

    def credible_interval(self, event: Event, level: Number, kind: str) -> sp.Interval:
        """An interval for the chance of an event; see `ImprecisePrior.credible_interval`."""
        return self.marginal(event, sp.Dummy("theta")).credible_interval(level, kind)

    def __mul__(self, other: IDM | JointIDM) -> JointIDM:
        return JointIDM([self]) * other

    def _members(self, event: Event) -> list[Hashable]:
        mask = self.frame.mask(event)
        return [self.frame.labels[mask.bit_length() - 1]] if mask.bit_count() == 1 else self.frame.members(mask)

    def _count(self, labels: Iterable[Hashable]) -> sp.Expr:
        return sp.Add(*(self._counts[label] for label in labels))

    @cached_property
    def _names(self) -> dict[Hashable, str]:
        """The name of the chance of each category."""
        alike = len(set(map(str, self.frame))) < len(self.frame)
        return {label: f"{self._stem}_{i if alike else label}" for i, label in enumerate(self.frame)}

    @cached_property
    def _labels(self) -> dict[str, Hashable]:
        return {name: label for label, name in self._names.items()}

    def _is_unknown(self, symbol: sp.Symbol) -> bool:
        return symbol.name in self._labels

    def _ranges_(self, symbols: set[sp.Symbol]) -> Conditions:
        if not (own := sorted(filter(self._is_unknown, symbols), key=str)):
            return ()
        total = (sp.Eq if len(own) == len(self.frame) else sp.Le)(sp.Add(*own), 1)
        return (*(chance >= 0 for chance in own), total)

    def _read(self, f: Any) -> tuple[sp.Basic, dict[sp.Symbol, Hashable]]:
        """A gamble, and the category of each chance in it."""
        if isinstance(f, str) and f in self.frame:
            raise InvalidInput(f"{f!r} is a category; ask about .chance({f!r}), or about the next draw under .next")
        gamble = as_gamble_or_event(f, (), self.free_symbols)
        named = {x: self._labels[x.name] for x in gamble.free_symbols if x.name in self._labels}
        if not named:
            refuse_lookalikes(gamble.free_symbols - self.free_symbols, self._stem, "use this model's own .chance(...)")
        return gamble, named

    def _weights(self, f: Any) -> list[sp.Expr] | None:
        """The rational weights in a sum of chances. Such a sum may be very long, and needs no other reading."""
        weights = {}
        for weight, x in (term.as_coeff_Mul() for term in f.args) if isinstance(f, sp.Add) else ():
            if not (weight.is_Rational and x.is_Symbol and x.name in self._labels) or x.name in weights:
                return None
            weights[x.name] = weight
        return [weights.get(name, sp.S.Zero) for name in self._labels] if weights else None

    def _bound(self, f: Any, side: int, given: Conditions) -> Bound:
        if weights := self._weights(f):
            return chances.linear(self, f, weights, side, given)
        gamble, named = self._read(f)
        return regions.bound(self, gamble, named, side, given) or chances.bound(self, gamble, named, side, given)

    def _problem(self, f: Any, given: Conditions) -> Problem:
        return chances.problem(self, *self._read(f), given)

    def _key(self) -> Hashable:
        return self.frame, self.s, frozenset(self._counts.items())

    def _display_(self) -> Display:
        header = ["category", "count", Name("P", mark="lower"), Name("P", mark="upper")]
        rows = [[Label(label), count, *chances.of_count(self, count)] for label, count in self._counts.items()]
        return Display(
            ("Imprecise Dirichlet model of strength ", self.s), Table(header, rows), provided=self.conditions
        )

    def _derivation_(self) -> Derivation:
        return chances.derivation(self)


def _tally(data: Any, frame: Frame) -> Mapping[Hashable, Any]:
    """The count of each category in data of any form."""
    if isinstance(data, Summary):
        if not isinstance(data.total, dict):
            raise InvalidInput("the total of a Summary for the IDM maps categories to counts")
        return data.total
    if isinstance(data := as_tally(data, frame), Mapping):
        return data
    if data in frame or (data is not None and not is_sequence(data)):
        data = [data]
    if data is None or isinstance(data, set | frozenset):
        raise InvalidInput(f"data is a list of observations or a mapping to counts, not {data!r:.60}")
    if len(shape := getattr(data, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise InvalidInput(f"the data is a table of shape {shape}; pass one column of it")
        data = data.iloc[:, 0] if hasattr(data, "iloc") else data[:, 0]
    try:
        counts = Counter(data.tolist() if hasattr(data, "tolist") else data)
    except TypeError:
        raise InvalidInput("each observation must be one category; for uncertain ones use ImprecisePrior") from None
    counts.pop(..., None)
    if missing := [item for item in counts if item not in frame and is_missing(item)]:
        raise InvalidInput(f"a value is missing ({missing[0]}); write ... in its place to skip it, or drop it")
    return counts
