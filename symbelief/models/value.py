"""The bases of this package's objects."""

from collections.abc import Hashable
from typing import Any

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Substitution, as_substitution
from symbelief.exact.symbols import symbols_in
from symbelief.models.spaces import Space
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

    def _memberships(self) -> list[Formula]:
        return [Formula(x, region, sign="in") for x, region in self._space.items()]
