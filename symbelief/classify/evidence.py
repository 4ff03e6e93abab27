"""A table to classify, joined with what training has counted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sympy as sp

from symbelief.classify.continuous import FamilyCells
from symbelief.classify.discrete import DiscreteCells
from symbelief.classify.dominance import Contest, Counts
from symbelief.errors import InvalidInput


@dataclass(frozen=True)
class Evidence:
    rows: int
    sizes: np.ndarray  # of the classes
    discrete: list[DiscreteCells]
    continuous: list[FamilyCells]
    s: sp.Rational
    epsilon: sp.Rational
    is_global: bool

    def __post_init__(self) -> None:
        cells = len(self.sizes) * self._categories if self.is_global else max(len(self.sizes), self._categories)
        if cells * self.epsilon > 1:
            widest = max(self.discrete, key=lambda each: each.categories).name if self.discrete else "no attribute"
            raise InvalidInput(f"epsilon can be at most 1/{cells} with these classes and the values of {widest}")

    @cached_property
    def _categories(self) -> int:
        return max([1, *(each.categories for each in self.discrete)])

    @cached_property
    def shared(self) -> tuple[sp.Rational, sp.Rational] | None:
        """The range of one class's prior weight, when each pair of a class and a value keeps its least share."""
        least = self._categories * self.s * self.epsilon
        return (least, self.s - (len(self.sizes) - 1) * least) if self.is_global else None

    def class_counts(self, first: int, second: int) -> Counts:
        """The two classes as values of one more attribute."""
        floor, total = self.s * self.epsilon, sp.Integer(self.sizes.sum())
        return Counts(
            int(self.sizes[first]) + floor, total, int(self.sizes[second]) - floor * (len(self.sizes) - 1), total
        )

    def contest(self, row: int, first: int, second: int) -> Contest:
        present = [each for each in self.continuous if each.present[row]]
        classes = self.class_counts(first, second)
        return Contest(
            self.s,
            classes._replace(first=sp.Integer(self.sizes[first]), second=sp.Integer(self.sizes[second]))
            if self.is_global
            else classes,
            [options for each in self.discrete if (options := each.options(row, first, second))],
            sp.Mul(*(each.bounds(row, first)[0] for each in present)),
            sp.Mul(*(each.bounds(row, second)[1] for each in present)),
            self.shared,
        )

    def signature(self, row: int) -> tuple[object, ...]:
        """Equal for rows that hold the same values."""
        numbers = (each.values[row] if each.present[row] else None for each in self.continuous)
        return (*(each.codes[row] for each in self.discrete), *numbers)

    def central(self) -> np.ndarray:
        """The log of the joint probability under the central precise model: classes by rows."""
        s, rows = float(self.s), np.arange(self.rows)
        logs = np.tile(np.log(self.sizes + s / len(self.sizes)), (self.rows, 1))
        for each in self.discrete:
            logs += each.central(s).take(each.codes, axis=0)
        return sum((each.central(rows) for each in self.continuous), logs.T)
