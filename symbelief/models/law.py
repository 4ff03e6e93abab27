"""The textbook name of a distribution."""

from collections.abc import Hashable

import sympy as sp

from symbelief.models.value import Value
from symbelief.notation.display import Display, Formula, Name


class Law(Value):
    """That ``subject``, a parameter or a tuple of them, follows a named law. ``law["shape"]`` reads a parameter."""

    name: str
    subject: sp.Basic
    _items: tuple[tuple[str, sp.Basic], ...]

    def __init__(self, name: str, subject: sp.Basic, /, **parameters: sp.Basic) -> None:
        self._set(name=name, subject=subject, _items=tuple(parameters.items()))

    @property
    def parameters(self) -> dict[str, sp.Basic]:
        return dict(self._items)

    def __getitem__(self, name: str) -> sp.Basic:
        return self.parameters[name]

    def formula(self) -> Formula:
        values = list(self.parameters.values())
        cells = values[0].args if len(values) == 1 else values  # a lone vector is spread out, as in Dirichlet(1, 2)
        return Formula(self.subject, Name(self.name, *cells), sign="~")

    def _key(self) -> Hashable:
        return self.name, self.subject, self._items

    def _display_(self) -> Display:
        return Display(self.formula())
