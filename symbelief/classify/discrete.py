"""Discrete attributes, under the imprecise Dirichlet model."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from symbelief.classify.dominance import Counts
from symbelief.classify.table import MISSING, Column, factorize


@dataclass(frozen=True)
class Tally:
    """How often each value of a column has been seen in each class."""

    name: str
    counts: dict[Hashable, np.ndarray]

    def updated(self, column: Column, labels: np.ndarray, classes: int) -> "Tally":
        codes, values = factorize(column, self.name)
        cells = np.bincount((codes + 1) * np.intp(classes) + labels, minlength=(len(values) + 1) * classes)
        counts = dict(self.counts)
        for value, seen in zip(values, cells.reshape(-1, classes)[1:], strict=True):
            if seen.any():
                counts[value] = counts.get(value, 0) + seen
        return Tally(self.name, counts)


class DiscreteCells:
    """A column to classify. The tables have a row for each code and a column for each class.

    ``floor`` is the least prior count of a value. It moves the counts that the lower and the upper bounds start from.
    """

    def __init__(self, tally: Tally, column: Column, sizes: np.ndarray, floor: sp.Rational, conservative: bool):
        self.name, self.categories = tally.name, len(tally.counts)
        self.codes, values = factorize(column, tally.name)
        unseen = np.zeros_like(sizes)
        # The values of this column, then those known from training, then a row for gaps.
        self.seen = np.array([*(tally.counts.get(value, unseen) for value in values), *tally.counts.values(), unseen])
        self.known = np.arange(self.categories) + len(values)
        self.observed = self.seen[self.known].sum(axis=0)
        self.totals = sizes if conservative else self.observed
        self.most_seen = self.seen + (self.totals - self.observed)
        self.shifts = floor, -floor * max(self.categories - 1, 0)
        self.hides = conservative and self.categories > 0  # whether a gap stands for the worst known value

    def floats(self, codes: Any, first: Any, second: Any) -> Counts:
        """The counts in floats, at any NumPy indices."""
        low, high = map(float, self.shifts)
        index, other = (codes, first), (codes, second)
        return Counts(self.seen[index] + low, self.totals[first], self.most_seen[other] + high, self.totals[second])

    def logs(self, first_strength: float, second_strength: float) -> np.ndarray:
        """The logarithms of the lower and the upper predictive side by side, and zeros for a gap."""
        counts = self.floats(*[slice(None)] * 3)
        table = np.log(np.hstack([counts.lower(first_strength), counts.upper(second_strength)]))
        table[MISSING] = 0
        return table

    def central(self, s: float) -> np.ndarray:
        """The logarithm of the predictive under equal prior means."""
        table = np.log((self.seen + s / max(self.categories, 1)) / (self.observed + s))
        table[MISSING] = 0
        return table

    def options(self, row: int, first: int, second: int) -> list[Counts]:
        """The exact counts of the row's value; for a gap, those of each value that it may hide."""
        code, (low, high) = self.codes[row], self.shifts
        totals = sp.Integer(self.totals[first]), sp.Integer(self.totals[second])
        return [
            Counts(low + int(self.seen[each, first]), totals[0], high + int(self.most_seen[each, second]), totals[1])
            for each in ([code] if code != MISSING else self.known if self.hides else [])
        ]
