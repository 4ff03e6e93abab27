"""Mass functions on a finite frame."""

from __future__ import annotations

import gc
from collections.abc import Callable, Hashable, ItemsView, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import inf
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, as_substitution, check_names
from symbelief.exact.numbers import Number
from symbelief.exact.symbols import symbols_in
from symbelief.finite import derivations, guards, operations, presentation, rules, spaces, special, transforms
from symbelief.finite.frame import Event, Frame, as_frame
from symbelief.finite.kernels import dempster_pair
from symbelief.finite.reading import by_label, by_mask, chosen, implied_frame, read_masses, read_vector
from symbelief.finite.sheets import cell_mask
from symbelief.finite.weights import Weights
from symbelief.notation import text
from symbelief.notation.derivation import Derivation, equals
from symbelief.notation.display import Display, Displayable
from symbelief.proof.signs import holds

Labels = Frame | Iterable[Hashable]


class Mass(Displayable):
    """A mass function, with rational, irrational or symbolic masses.

    A key is a label, a collection of labels, ``...`` for the whole frame or ``()`` for the empty set. The masses must
    sum to 1 unless ``normalize=True`` rescales them. ``given`` adds facts about their symbols. A pyds mass
    function, or any table whose keys are frozensets, may be given without a frame.

    >>> witness = Mass(["Peter", "John", "Mary"], {("Peter", "John"): 0.8, ...: 0.2})
    >>> witness.bel({"Peter", "John"}), witness.pl("Mary")
    (4/5, 1/5)
    """

    __slots__ = ("_frame", "_given", "_origin", "_weights")
    _frame: Frame
    _weights: Weights
    _given: Conditions  # all the conditions but that the total of these weights is positive
    _origin: derivations.Origin | None

    def __init__(self, frame: Labels, masses: Any = None, *, normalize: bool = False, given: Any = ()) -> None:
        if masses is None:
            frame, masses = implied_frame(frame), frame
        self._frame = frame = as_frame(frame)
        if hasattr(masses, "iloc"):
            values = by_mask(frame.arranged(masses), partial(cell_mask, frame), "the masses")
        else:
            values = by_mask(masses, frame.mask, "the masses")
        self._weights, self._given = read_masses(values, _describer(frame), normalize, given)
        if isinstance(masses, Mass):
            self._given = merged([masses._defined, self._given])
        self._origin = None

    @staticmethod
    def _of(frame: Frame, weights: Weights, given: Conditions = (), origin: derivations.Origin | None = None) -> Mass:
        """From weights that are already checked."""
        mass = object.__new__(Mass)
        mass._frame, mass._weights, mass._given, mass._origin = frame, weights, given, origin
        return mass

    @staticmethod
    def vacuous(frame: Labels) -> Mass:
        """Total ignorance: all mass on the whole frame."""
        return Mass.logical(frame, ...)

    @staticmethod
    def logical(frame: Labels, event: Event) -> Mass:
        """The event is certain, and nothing more is known."""
        return Mass(frame, [(event, 1)])

    @staticmethod
    def simple(frame: Labels, event: Event, support: Number) -> Mass:
        """The mass ``support`` on the event, and the rest on the whole frame."""
        frame = as_frame(frame)
        return Mass._of(frame, *special.split(frame.whole, frame.mask(event), support, lambda: "the support"))

    @staticmethod
    def bayesian(frame: Labels, probabilities: Any, *, normalize: bool = False, given: Any = ()) -> Mass:
        """A probability distribution, from a mapping on the labels or a vector in their order."""
        frame = as_frame(frame)
        values = by_label(probabilities, frame, "the probabilities")
        return Mass._of(frame, *read_masses(values, _describer(frame), normalize, given))

    @staticmethod
    def consonant(frame: Labels, contour: Any, *, normalize: bool = False, given: Any = ()) -> Mass:
        """The mass function with nested focal sets and this contour. A label that is left out has plausibility 0."""
        frame = as_frame(frame)
        return Mass._of(frame, *special.consonant(frame, contour, normalize, given))

    @staticmethod
    def generic(frame: Labels, name: str = "m", *, normal: bool = True) -> Mass:
        """Any mass function: a symbol on each proper subset (if ``normal``, not the empty one), the rest on Omega."""
        frame = as_frame(frame)
        return Mass._of(frame, *special.generic(frame, name, normal))

    @staticmethod
    def from_random_set(frame: Labels, probabilities: Any, images: Any) -> Mass:
        """From the probability of each interpretation, and a mapping or function that gives the set which it implies.

        >>> Mass.from_random_set(["a", "b"], {"sober": 0.8, "drunk": 0.2}, {"sober": "a", "drunk": ...}).bel("a")
        4/5
        """
        frame = as_frame(frame)
        return Mass._of(frame, *special.random_set(frame, probabilities, images))

    @staticmethod
    def from_vector(frame: Labels, values: Any, kind: str = "m") -> Mass:
        """From "m", "bel", "pl", "q" or "b" at every subset: a vector in binary order, or a mapping from events."""
        frame = as_frame(frame)
        return Mass._of(frame, *read_masses(read_vector(frame, values, kind), _describer(frame)))

    @property
    def frame(self) -> Frame:
        return self._frame

    @property
    def conditions(self) -> Conditions:
        """What the symbols must meet: no mass is negative, and the conflict is below 1."""
        return guards.as_shown(self._defined)

    @property
    def _defined(self) -> Conditions:
        """The conditions, in the form in which a result that is built from the masses inherits them."""
        return guards.with_totals(self._given, self._weights)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return symbols_in([*self._given, *(() if self._weights.is_numeric else self._weights.table.values())])

    def __getitem__(self, event: Event) -> sp.Expr:
        return self._weights.share(self._weights.table.get(self._frame.mask(event), 0))

    def __contains__(self, event: Event) -> bool:
        return self._frame.mask(event) in self._weights.table

    def __len__(self) -> int:
        return len(self._weights)

    def __iter__(self) -> Iterator[frozenset[Hashable]]:
        return iter(self._frame.subsets(self._weights.table))

    def keys(self) -> list[frozenset[Hashable]]:
        """The focal sets. Without this, ``dict(m)`` would take each set of two labels for a key and its value."""
        return list(self)

    def values(self) -> list[sp.Expr]:
        """The masses, in the order of the focal sets."""
        return self._weights.masses()

    def items(self) -> ItemsView[frozenset[Hashable], sp.Expr]:
        """Each focal set with its mass."""
        # These objects form no cycles, and searching them for some would take as long as making them.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return dict(zip(self, self._weights.masses(), strict=True)).items()
        finally:
            if collecting:
                gc.enable()

    def bel(self, event: Event) -> sp.Expr:
        """Belief: the mass of the non-empty sets inside the event."""
        outside = ~self._frame.mask(event)
        return self._share(weight for mask, weight in self._weights.table.items() if not mask & outside and mask)

    def pl(self, event: Event) -> sp.Expr:
        """Plausibility: the mass of the sets that meet the event."""
        inside = self._frame.mask(event)
        return self._share(weight for mask, weight in self._weights.table.items() if mask & inside)

    def q(self, event: Event) -> sp.Expr:
        """Commonality: the mass of the sets that contain the event."""
        inside = self._frame.mask(event)
        return self._share(weight for mask, weight in self._weights.table.items() if mask & inside == inside)

    def b(self, event: Event) -> sp.Expr:
        """Implicability: the mass of the sets inside the event, the empty set among them."""
        outside = ~self._frame.mask(event)
        return self._share(weight for mask, weight in self._weights.table.items() if not mask & outside)

    def _share(self, weights: Iterable[Any]) -> sp.Expr:
        terms = list(weights)
        return sp.S.One if len(terms) == len(self) else self._weights.share(self._weights.sum(terms))

    @property
    def contour(self) -> dict[Hashable, sp.Expr]:
        """The plausibility of each label."""
        weights = operations.label_sums(self._weights, len(self._frame))
        return dict(zip(self._frame, map(self._weights.share, weights), strict=True))

    def lower(self, f: Any) -> sp.Expr:
        """The lower expectation of a gamble (a mapping or function on the labels), or the belief of an event."""
        return operations.lower_expectation(self._weights, self._frame.gamble(f, self.free_symbols), self.conditions)

    def upper(self, f: Any) -> sp.Expr:
        """The upper expectation of a gamble, or the plausibility of an event."""
        negated = [-value for value in self._frame.gamble(f, self.free_symbols)]
        return compact(-operations.lower_expectation(self._weights, negated, self.conditions))

    def to_vector(self, kind: str = "m", dtype: Any = None) -> Any:
        """The set function "m", "bel", "pl", "q" or "b" (implicability) at every subset, in binary order.

        The first label is the lowest bit. The values are exact, or with ``dtype=float`` the nearest floats.
        """
        return transforms.values(self._weights, len(self._frame), kind, dtype)

    def to_pandas(self, *kinds: str, dtype: Any = None) -> Any:
        """A DataFrame with a row for each focal set, the column "m" and any of "bel", "pl", "q" and "b"."""
        functions = {"m": self.__getitem__, "bel": self.bel, "pl": self.pl, "q": self.q, "b": self.b}
        columns = {kind: chosen(functions, kind, "column") for kind in ("m", *kinds)}
        return presentation.data_frame(self._frame, self._weights, columns, dtype)

    def subs(self, *values: Any) -> Mass:
        """Substitute for symbols, all at once: ``m.subs({alpha: 0.8})`` or ``m.subs(alpha, 0.8)``."""
        substitution = as_substitution([values] if len(values) == 2 else values and values[0], self.free_symbols)
        guards.check_possible(guards.substituted(self._defined, substitution), inf)
        given = guards.substituted(self._given, substitution)
        return Mass._of(self._frame, operations.substituted(self._weights, substitution), given)

    def normalize(self) -> Mass:
        """Drop the mass of the empty set and rescale the rest."""
        return Mass._of(self._frame, self._weights.normalised(), self._given, ("dempster", self._weights))

    def condition(self, event: Event) -> Mass:
        """Dempster's conditioning on the event."""
        return self & Mass.logical(self._frame, event)

    def discount(self, rate: Any) -> Mass:
        """Move the share ``rate`` of every mass to the whole frame; rate 1 discards the source.

        With ``{context: rate}``, that share of every mass moves to the union of its set and the context.

        >>> Mass.logical(["a", "b"], "a").discount("1/5")["a"]
        4/5
        """
        frame, weights = self._frame, self._weights
        if hasattr(rate, "items") or type(rate) is list:
            contexts, conditions = special.by_context(frame, 0, rate, lambda: self.free_symbols)
            result, origin = rules.disjunctive([weights, *contexts], len(frame)), ("contextual", weights, *contexts)
        else:
            shares, conditions = special.split(0, 1, rate, lambda: "the discount rate", lambda: self.free_symbols)
            result, origin = operations.discounted(weights, shares, frame.whole), ("discount", weights, shares)
        return Mass._of(frame, result, merged([self._given, conditions]) if conditions else self._given, origin)

    def pignistic(self) -> Mass:
        """The probability that shares each mass equally among the labels of its set."""
        frame, weights = self._frame, self._weights
        return Mass._of(frame, operations.pignistic(weights, len(frame)), self._given, ("pignistic", weights))

    def extend(self, frame: Labels) -> Mass:
        """The vacuous extension to a product that has these variables among its own, in any order."""
        frame = as_frame(frame)
        return self._mapped("extend", frame, spaces.extension(self._frame.variables, frame.variables))

    def marginal(self, frame: Labels) -> Mass:
        """The marginal on one of the variables, or on a product of some of them."""
        frame = as_frame(frame)
        return self._mapped("marginal", frame, spaces.projection(self._frame.variables, frame.variables))

    def image(self, frame: Labels, mapping: Any) -> Mass:
        """Carry each mass to another frame, by a mapping or function that gives a label or a set for each label."""
        frame = as_frame(frame)
        return self._mapped("image", frame, spaces.read_map(self._frame, frame, mapping))

    def refine(self, frame: Labels, blocks: Any) -> Mass:
        """The same evidence on a finer frame. ``blocks`` gives, for each label, the finer labels inside it."""
        frame = as_frame(frame)
        return self._mapped("refine", frame, spaces.read_partition(self._frame, frame, blocks))

    def coarsen(self, frame: Labels, blocks: Any) -> Mass:
        """The evidence on a coarser frame, whose labels stand for ``blocks``: a set goes to the blocks it meets."""
        frame = as_frame(frame)
        images = spaces.preimages(spaces.read_partition(frame, self._frame, blocks), len(self._frame))
        return self._mapped("coarsen", frame, images)

    def _mapped(self, name: str, frame: Frame, images: list[int]) -> Mass:
        return Mass._of(frame, self._weights.mapped(images), self._given, (name, self._weights, self._frame, images))

    # With symbols, these tests look at the sets whose mass is not identically zero.
    @property
    def is_normal(self) -> bool:
        return 0 not in self._weights.table

    @property
    def is_dogmatic(self) -> bool:
        return self._frame.whole not in self._weights.table

    @property
    def is_vacuous(self) -> bool:
        return self.is_logical and not self.is_dogmatic

    @property
    def is_logical(self) -> bool:
        return len(self) == 1

    @property
    def is_simple(self) -> bool:
        return len(self._weights.table.keys() - {self._frame.whole}) <= 1

    @property
    def is_bayesian(self) -> bool:
        return all(mask.bit_count() == 1 for mask in self._weights.table)

    @property
    def is_consonant(self) -> bool:
        return all(inner & outer == inner for inner, outer in pairwise(sorted(self._weights.table)))

    def __and__(self, other: Mass) -> Mass:
        """Dempster's rule."""
        if not isinstance(other, Mass):
            return NotImplemented
        frame, first = self._frame, self._weights
        second = other._weights if other._frame is frame else other._on(frame)
        result = Mass._of(frame, dempster_pair(first, second, frame), (), ("dempster", first, second))
        if self._given or other._given:
            result._given = merged([self._given, other._given])
            guards.check_possible(result._defined)
        return result

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mass):
            return NotImplemented
        if self._frame != other._frame:
            return False
        ours, theirs = self._weights, other._on(self._frame)
        if ours.is_numeric and theirs.is_numeric:
            table = theirs.table
            return len(ours) == len(theirs) and all(
                w * theirs.total == table.get(mask, 0) * ours.total for mask, w in ours.table.items()
            )
        return hash(self) == hash(other) and all(
            lhs == rhs or holds(equals(lhs, rhs)) for _, lhs, rhs in self._equalities_(other)
        )

    def __hash__(self) -> int:
        return hash((self._frame, operations.fingerprint(self._weights, self._frame)))

    def _on(self, frame: Frame) -> Weights:
        """The weights with their masks in the order of an equal frame."""
        if frame is self._frame:
            return self._weights
        if frame != self._frame:
            raise InvalidInput(f"the frames differ: {frame!r:.200} and {self._frame!r:.200}; use one frame, or fuse")
        if frame.labels == self._frame.labels:
            return self._weights
        return self._weights.mapped([frame.bit(label) for label in self._frame])

    def _equalities_(self, other: Any) -> list[tuple[str, sp.Expr, sp.Expr]]:
        """What must hold for two mass functions to be equal, for `verify`."""
        if not isinstance(other, Mass):
            raise InvalidInput(f"a mass function can be compared only with another, not with {other!r:.60}")
        sides = self._weights, other._on(self._frame)
        masks = sorted(sides[0].table.keys() | sides[1].table.keys())
        lhs, rhs = ([side.share(side.table.get(mask, 0)) for mask in masks] for side in sides)
        return list(zip((f"m({text(self._frame.cell(mask))})" for mask in masks), lhs, rhs, strict=True))

    def __repr__(self) -> str:
        return presentation.source(self._frame, self._weights, self.conditions)

    def _display_(self) -> Display:
        return presentation.table(self._frame, self._weights, self.conditions)

    def _derivation_(self) -> Derivation:
        return derivations.derivation(self._frame, self._weights, self.conditions, self._origin)


def as_masses(sources: Sequence[Any]) -> Sequence[Mass]:
    """Mass functions, given one by one or as one list."""
    if len(sources) == 1 and not isinstance(sources[0], Mass | Mapping | str) and hasattr(sources[0], "__iter__"):
        sources = list(sources[0])
    if not sources:
        raise InvalidInput("there is nothing to combine; give at least one mass function")
    for source in sources:
        as_mass(source)
    return sources


def as_mass(m: Any) -> Mass:
    if not isinstance(m, Mass):
        raise InvalidInput(
            f"expected a Mass, not {m!r:.60}; build one with Mass(frame, masses), and give a rule as rule=..."
        )
    return m


def aligned(sources: Sequence[Mass]) -> tuple[Frame, list[Weights], Conditions]:
    """The common frame of some mass functions, their weights on it, and their conditions together."""
    frame, weights, groups = as_mass(sources[0])._frame, [], []
    for source in sources:
        weights.append(as_mass(source)._on(frame))
        if source._given:
            groups.append(source._given)
    return frame, weights, merged(groups) if groups else ()


def merged(groups: Iterable[Conditions]) -> Conditions:
    if conditions := tuple(dict.fromkeys([condition for group in groups for condition in group])):
        check_names(symbols_in(conditions))
    return conditions


def _describer(frame: Frame) -> Callable[[int], str]:
    return lambda mask: f"the mass of {text(frame.cell(mask))}"
