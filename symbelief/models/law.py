"""The textbook name of a distribution."""

from dataclasses import dataclass

import sympy as sp

from symbelief.notation.display import Display, Displayable, Formula, Name


@dataclass(init=False, repr=False, unsafe_hash=True)
class Law(Displayable):
    """That ``subject``, a parameter or a tuple of them, follows a named law. ``law["shape"]`` reads a parameter."""

    name: str
    subject: sp.Basic
    items: tuple[tuple[str, sp.Basic], ...]

    def __init__(self, name: str, subject: sp.Basic, /, **parameters: sp.Basic) -> None:
        self.name, self.subject, self.items = name, subject, tuple(parameters.items())

    @property
    def parameters(self) -> dict[str, sp.Basic]:
        return dict(self.items)

    def __getitem__(self, name: str) -> sp.Basic:
        return self.parameters[name]

    def _display_(self) -> Display:
        values = [value for _, part in self.items for value in (part if self.name == "Dirichlet" else [part])]
        return Display(Formula(self.subject, Name(self.name, *values), sign="~"))
