"""One label out of several."""

from collections.abc import Hashable, Sequence
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Conditions
from symbelief.exact.numbers import Number, number
from symbelief.models.families.multinomial import Multinomial
from symbelief.models.model import Model
from symbelief.models.sample import Point, Vector, is_sequence
from symbelief.models.uncertain import Uncertain
from symbelief.notation.display import Cell


class Categorical(Multinomial):
    """P(label) = chance(label). ``labels`` is a sequence, or a mapping from labels to their chances.

    The statistic is the vector of indicators, so a total counts each label.

    >>> Categorical(["red", "blue", "green"]).likelihood(["red", "blue", "red"])
    theta_blue*theta_red**2
    """

    def __init__(self, labels: Any, *, known: Any = ()) -> None:
        self._begin(known)
        self._define(sp.S.One, labels)

    def expect(self, f: Any, given: Any = ()) -> sp.Expr:
        """The expectation of a mapping on the labels, or the probability of a label or a collection of them."""
        if hasattr(f, "items"):
            return sp.Add(*(number(y, "a value of the gamble") * self.chance(label) for label, y in f.items()))
        single = not is_sequence(f) or (isinstance(f, tuple) and f in self._positions)
        return sp.S.One if f is ... else self.chance(f) if single else self.expect(dict.fromkeys(f, 1))

    def prob(self, event: Any, given: Any = ()) -> sp.Expr:
        return self.expect(event)

    def cdf(self, x: Number) -> sp.Expr:
        raise InvalidInput("labels have no order, and so no distribution function; use prob with a set of labels")

    def factor(self, observation: Uncertain) -> sp.Expr:
        return sp.Add(*self._shares(observation))

    def expected_statistic(self, observation: Uncertain) -> Vector:
        shares = self._shares(observation)
        return tuple(share / sp.Add(*shares) for share in shares)

    def _shares(self, observation: Uncertain) -> list[sp.Expr]:
        for region, _ in observation.pieces:
            if isinstance(region, sp.Set):
                raise InvalidInput(f"{region} is no set of labels; give them as in {{{self.labels[0]!r}, ...}}")
            for label in region if isinstance(region, frozenset) else ():
                self._index(label)
        return [observation.plausibility(label) * p for label, p in zip(self.labels, self.chances, strict=True)]

    def _point(self, value: Any) -> tuple[Point, Conditions]:
        return self.labels[self._index(value)], ()

    def _density_at(self, point: Point) -> sp.Expr:
        return self.chance(point)

    def textbook_predictive(self, strength: sp.Expr, total: Vector, point: Point) -> sp.Expr:
        return total[self._index(point)] / strength

    def _subject(self) -> Cell:
        return "label"

    def _carrier_at(self, point: Point) -> sp.Expr:
        return sp.S.One

    def _column_total(self, values: Any) -> None:
        return None  # numbers are only labels

    def _total(self, points: Sequence[tuple[Point, sp.Expr]]) -> Vector:
        counts = dict(points)
        return tuple(counts.get(label, sp.S.Zero) for label in self.labels)


def outcomes_of(model: Model, most: int | None = None) -> list[Hashable] | None:
    """The labels of a model, or the points of its support if they can be listed and are at most so many."""
    if isinstance(model, Categorical):
        return list(model.labels)
    support = model.support
    finite = not model.dimension and isinstance(support, sp.Range | sp.FiniteSet) and support.is_finite_set
    if not (finite and support.is_iterable) or (most and len(support) > most):
        return None
    return [int(x) if x.is_Integer else x for x in support]
