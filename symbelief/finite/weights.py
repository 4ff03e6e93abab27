"""Masses as numerators over one denominator, which is what the kernels work on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from math import gcd, lcm
from operator import or_
from typing import Any

import sympy as sp
from flint import fmpq, fmpz

from symbelief.errors import TooLarge, TotalConflict
from symbelief.exact.compact import compact
from symbelief.exact.enclosure import constant_sign
from symbelief.finite.frame import positions

Weight = Any  # an int, or a SymPy expression
Value = Any  # where quotients are needed: flint's fmpq, or a SymPy expression
Array = Any  # of NumPy, which is imported on first use
INT64_LIMIT = 2**63
HUGE = 2**2000  # from here on, flint's gcd is much faster than Python's
MAX_BITS = 2**30
MAX_BITS_EACH = 2**20


class Weights:
    """The weight of each focal set, by mask. A mass is its weight over ``total``, the sum of the weights.

    Weights are positive ints, or else expressions that the conditions keep from being negative. They are never divided
    by their total, so that "the total is positive" says exactly where the masses are defined, whatever would cancel.
    The total of expressions is 1 minus the conflict that has been normalised away.
    They are held as a dict or as a pair of arrays, and the other form is made when first needed.
    """

    __slots__ = ("_arrays", "_table", "is_numeric", "total")

    def __init__(self, table: dict[int, Weight] | None, total: Weight, arrays: tuple[Array, Array] | None = None):
        self._table, self.total, self._arrays = table, total, arrays
        self.is_numeric = type(total) is int  # all masses are rational, and so all weights ints

    @staticmethod
    def of(table: Mapping[int, Weight], total: Weight | None = None) -> "Weights":
        """From ints or expressions, dropping zeros. Pass ``total`` if the sum is known in a simpler form."""
        table = {mask: weight for mask, weight in table.items() if weight != 0}
        if all(type(weight) is int or weight.is_Rational for weight in table.values()):
            return Weights.of_ratios({mask: (w.numerator, w.denominator) for mask, w in table.items()})
        total = sp.Add(*table.values()) if total is None else sp.S(total)
        return Weights({mask: sp.S(weight) for mask, weight in table.items()}, total)

    @staticmethod
    def of_ratios(ratios: Mapping[int, tuple[int, int]]) -> "Weights":
        """The smallest integer weights in proportion to (numerator, denominator) pairs."""
        common = lcm(*{bottom for _, bottom in ratios.values()})
        table = {mask: top * (common // bottom) for mask, (top, bottom) in ratios.items() if top}
        if (divisor := gcd(*table.values())) > 1:
            table = {mask: weight // divisor for mask, weight in table.items()}
        return Weights(table, sum(table.values()))

    @staticmethod
    def of_masses(masses: Mapping[int, Value]) -> "Weights":
        """From masses. Numbers need only be in proportion to them."""
        if not is_rational(masses):
            return Weights.of(masses, 1)
        table = {mask: int(numerator) for mask, numerator in numerators(masses).items() if numerator}
        return Weights(table, sum(table.values()))

    @property
    def table(self) -> dict[int, Weight]:
        if self._table is None:
            masks, values = self.arrays
            self._table = dict(zip(masks.tolist(), values.tolist(), strict=True))
        return self._table

    @property
    def arrays(self) -> tuple[Array, Array]:
        """Masks (they must fit in 63 bits) and weights."""
        if self._arrays is None:
            import numpy as np

            table = self.table
            masks = np.fromiter(table, np.int64, len(table))
            self._arrays = masks, np.fromiter(table.values(), dtype_for(self.total), len(table))
        return self._arrays

    def __len__(self) -> int:
        return len(self.arrays[0] if self._table is None else self._table)

    def share(self, weight: Weight) -> sp.Expr:
        """A weight as a part of the total."""
        if type(self.total) is not int or type(weight) is not int:
            return compact(weight, self.total)
        divisor = gcd(weight, self.total) if self.total < HUGE else int(fmpz(weight).gcd(self.total))
        return sp.Rational.from_coprime_ints(weight // divisor, self.total // divisor)

    def shares(self) -> dict[int, sp.Expr]:
        """The masses, by mask."""
        return dict(zip(self.table, self.masses(), strict=True))

    def masses(self) -> list[sp.Expr]:
        """The masses, in the order of the table."""
        total, weights = self.total, self.table.values()
        if type(total) is not int or total >= HUGE:
            return list(map(self.share, weights))
        rational = sp.Rational.from_coprime_ints
        return [rational(weight // (divisor := gcd(weight, total)), total // divisor) for weight in weights]

    def by_position(self) -> "Weights":
        """The weights under 0, 1, 2 and so on, in place of their masks."""
        return Weights(dict(enumerate(self.table.values())), self.total)

    def as_expressions(self) -> "Weights":
        """Ints as rational masses, to take part in symbolic work."""
        return Weights(self.shares(), sp.S.One) if self.is_numeric else self

    def sum(self, weights: Iterable[Weight]) -> Weight:
        return sum(weights) if self.is_numeric else sp.Add(*weights)

    def moved(self, destination: Callable[[int], int]) -> "Weights":
        """Each weight moved to another set."""
        table: dict[int, Weight] = {}
        for mask, weight in self.table.items():
            target = destination(mask)
            table[target] = table[target] + weight if target in table else weight
        return Weights(table, self.total) if self.is_numeric else Weights.of(table, self.total)

    def mapped(self, images: Sequence[int]) -> "Weights":
        """Each weight moved to the union of the images of its labels."""
        return self.moved(partial(image_of, images))

    def complemented(self, whole: int) -> "Weights":
        """Each weight moved to the complement of its set in the whole frame. A ``whole`` of 0 moves nothing."""
        if not whole:
            return self
        if self._table is None:
            masks, values = self.arrays
            return Weights(None, self.total, (masks[::-1] ^ whole, values[::-1]))
        return Weights({mask ^ whole: weight for mask, weight in self._table.items()}, self.total)

    def normalised(self) -> "Weights":
        """The weights of the non-empty sets, over the total that survives."""
        if self._table is None:
            masks, values = self.arrays  # the kernels return them in increasing order
            result = self if masks[0] else Weights(None, self.total - int(values[0]), (masks[1:], values[1:]))
        elif 0 in self._table:
            table = self._table.copy()
            lost = table.pop(0)
            result = Weights(table, self.total - lost) if self.is_numeric else Weights.of(table)
        else:
            result = self
        if not result.total or (not result.is_numeric and is_zero(result.total)):
            raise TotalConflict("all the mass is on the empty set; discount a source, or use rule='conjunctive'")
        return result


def image_of(images: Sequence[int], mask: int) -> int:
    return reduce(or_, [images[position] for position in positions(mask)], 0)


def is_zero(value: sp.Expr) -> bool:
    """Whether a value is the constant 0, perhaps in disguise, like log(6) - log(2) - log(3)."""
    return value.is_number and constant_sign(value) == 0


def in_one_field(sources: Sequence[Weights]) -> list[dict[int, Value]]:
    """The masses of each source, as values of one kind."""
    if all(source.is_numeric for source in sources):
        return [{mask: fmpq(weight, source.total) for mask, weight in source.table.items()} for source in sources]
    return [source.shares() for source in sources]


def shortened(values: Mapping[int, Value]) -> dict[int, Value]:
    return {mask: compact(value) if isinstance(value, sp.Expr) else value for mask, value in values.items()}


def is_rational(values: Mapping[int, Value]) -> bool:
    return not any(isinstance(value, sp.Expr) for value in values.values())


def numerators(values: Mapping[int, Value]) -> dict[int, Any]:
    """Whole numbers in proportion to fractions."""
    common = fmpz(1)
    for value in values.values():
        common = widened(common, value.denominator, len(values))
    return {mask: common // value.denominator * value.numerator for mask, value in values.items()}


def widened(common: Any, denominator: Any, count: int) -> Any:
    """A common denominator for ``count`` masses that takes in one more denominator, unless they become too long."""
    common = common.lcm(denominator)
    if common.bit_length() > most_bits(count):
        raise too_long(count)
    return common


def most_bits(count: int) -> int:
    """How long each of so many numbers may be."""
    return min(MAX_BITS_EACH, MAX_BITS // (count or 1))


def too_long(count: int) -> TooLarge:
    return TooLarge(
        f"this needs {count:,} exact numbers, and some have over {most_bits(count) * 3 // 10:,} digits; "
        "round the sources' masses to a few decimals, or approximate the sources"
    )


def dtype_for(bound: Weight) -> str:
    """Machine integers if no value can reach 2**63, else Python objects, so that nothing ever overflows."""
    return "int64" if type(bound) is int and bound < INT64_LIMIT else "object"
