"""The base of this package's objects."""

from collections.abc import Hashable
from typing import Any

from symbelief.notation.display import Displayable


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
