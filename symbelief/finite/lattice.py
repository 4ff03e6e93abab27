"""The fast transform on the few sets where a commonality can change, for frames too large for a vector."""

from collections.abc import Callable, Iterable, Mapping
from operator import add, mul, sub, truediv
from typing import Any

from symbelief.errors import TooLarge
from symbelief.finite.weights import Value, is_rational, most_bits, numerators, too_long

MAX_SETS = 2**16
MAX_SYMBOLIC_SETS = 2**8


class Lattice:
    """The whole frame and every intersection of some sets."""

    def __init__(self, masks: Iterable[int], whole: int, numeric: bool) -> None:
        limit = MAX_SETS if numeric else MAX_SYMBOLIC_SETS
        generators: list[int] = []
        above = {whole: 0}  # for each set, the generators that contain it, as bits
        for mask in sorted(masks, reverse=True):
            if mask not in above:
                bit = 1 << len(generators)
                generators.append(mask)
                for member, bits in list(above.items()):
                    above[member & mask] = above.get(member & mask, 0) | bits | bit
                if len(above) > limit:
                    raise TooLarge(f"the focal sets overlap in over {limit:,} ways; approximate the mass function")
        self.sets, self._numeric = list(above), numeric
        # One pass for each label, as on a vector. A set is paired with the least set that adds this label to it,
        # unless that adds a later label too, whose pass will reach it.
        member_under = {bits: member for member, bits in above.items()}
        self._pairs: list[tuple[int, int]] = []
        for position in range(whole.bit_length()):
            holders = sum(1 << index for index, mask in enumerate(generators) if mask >> position & 1)
            for member, bits in above.items():
                if ((larger := member_under[bits & holders]) ^ member) >> position == 1:
                    self._pairs.append((member, larger))

    def accumulate(self, values: Mapping[int, Value], operation: Callable = add, default: Any = 0) -> dict[int, Value]:
        """Accumulate over the supersets of each set: with the defaults, from masses to commonalities."""
        return self._run(self._pairs, dict.fromkeys(self.sets, default) | dict(values), operation)

    def masses(self, commonalities: Mapping[int, Value]) -> dict[int, Value]:
        """The masses behind commonalities. For fractions, whole numbers in proportion to them: that spares gcds."""
        return self.invert(numerators(commonalities) if is_rational(commonalities) else commonalities, sub)

    def invert(self, values: Mapping[int, Value], operation: Callable) -> dict[int, Value]:
        """Undo `accumulate`, given the inverse of its operation."""
        return self._run(reversed(self._pairs), dict(values), operation)

    def _run(self, pairs: Iterable[tuple[int, int]], values: dict[int, Value], operation: Callable) -> dict[int, Value]:
        # Each pass of products can double the length of a fraction.
        longest = self._numeric and operation in (mul, truediv) and most_bits(len(values))
        for smaller, larger in pairs:
            values[smaller] = value = operation(values[smaller], values[larger])
            if longest and value.height_bits() > longest:
                raise too_long(len(values))
        return values
