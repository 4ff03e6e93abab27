"""The bases of this package's objects."""

from collections.abc import Hashable
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Conditions, Substitution, as_substitution
from symbelief.exact.symbols import symbols_in
from symbelief.models.spaces import Space, exact_bounds
from symbelief.notation.display import Displayable, Formula


class Value(Displayable):
    """Immutable, and compared and hashed by `_key`."""

    def _key(self) -> Hashable:
        raise NotImplementedError

    def _set(self, **fields: Any) -> None:
        vars(self).update(fields)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable; build a new one")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and type(other) is type(self) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())


class OnSpace(Value):
    """A value with unknowns, each of which ranges over a set."""

    _space: Space
    free_symbols: Any
    constraints: Any

    @property
    def space(self) -> Space:
        """The set of each unknown."""
        return dict(self._space)

    def _apart_from_unknowns(self, mapping: Any, complaint: str) -> Substitution:
        """A substitution that neither replaces an unknown nor brings one in."""
        values = as_substitution(mapping, self.free_symbols)
        if clash := symbols_in(tuple(values), values) & set(self._space):
            raise InvalidInput(f"{clash.pop()} is {complaint}")
        return values

    def _ranges_(self, symbols: set[sp.Symbol]) -> Conditions:
        """For `given`: where those of the symbols lie that are unknowns, and any that are tied to them."""
        ties = [tie for tie in self._ties() if tie.free_symbols & symbols & set(self._space)]
        reached = symbols | symbols_in(ties)
        return (*exact_bounds({x: region for x, region in self._space.items() if x in reached}), *ties)

    def _ties(self) -> Conditions:
        """The constraints outside which the formulas mean nothing."""
        return self.constraints

    def _memberships(self) -> list[Formula]:
        return [Formula(x, region, sign="in") for x, region in self._space.items()]
