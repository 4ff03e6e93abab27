"""Plain data that says what an object shows. The printers turn it into LaTeX or terminal text.

A *cell* is a SymPy expression, relation or set; an int; a str (plain text, always escaped); one of `Label`, `Labels`,
`Name` and `Formula`; or a tuple of cells, which are set one after another like the pieces of a sentence.
A variable that the user did not supply is a `sympy.Dummy`, so that it gets a prime if a user's symbol looks the same.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import sympy as sp

Cell: TypeAlias = Any
Mark: TypeAlias = Literal["hat", "bar", "lower", "upper"]
Sign: TypeAlias = Literal["=", "~", "in", "propto", "<=", "<", ">=", ">", "+", "-", "oplus", "cap", "cup", "times"]


@dataclass(frozen=True)
class Label:
    """A user's label, of any hashable type."""

    value: Hashable


@dataclass(frozen=True, init=False)
class Labels:
    """A set of labels, in braces and in the given order. The whole frame shows as Omega."""

    values: Sequence[Hashable]
    whole: bool

    def __init__(self, values: Iterable[Hashable], whole: bool = False) -> None:
        vars(self).update(values=tuple(values), whole=whole)


@dataclass(frozen=True, init=False)
class Name:
    """The name of a quantity or of a law, with the cells that it is applied to.

    ``Name("Bel", A)``, ``Name("m", A, sub=1)``, ``Name("E", f, mark="lower", square=True)``, ``Name("Beta", a, b)``,
    ``Name(theta, mark="hat")``, ``Name("p", theta, given="data")``. A head of one letter or a Greek name is italic.
    """

    head: Cell
    args: tuple[Cell, ...]
    sub: Cell
    mark: Mark | None
    given: Cell
    square: bool

    def __init__(
        self,
        head: Cell,
        *args: Cell,
        sub: Cell = None,
        mark: Mark | None = None,
        given: Cell = None,
        square: bool = False,
    ) -> None:
        vars(self).update(head=head, args=args, sub=sub, mark=mark, given=given, square=square)


@dataclass(frozen=True, init=False)
class Formula:
    """Cells joined by a sign: ``Formula(Name("K"), a * b, c)`` is K = a b = c. Nothing is evaluated."""

    sides: tuple[Cell, ...]
    sign: str

    def __init__(self, *sides: Cell, sign: Sign = "=") -> None:
        vars(self).update(sides=sides, sign=sign)


@dataclass(frozen=True)
class Heading:
    """A line that introduces the parts after it."""

    title: Cell


@dataclass(frozen=True)
class Table:
    """Rows of cells under a header. The first column names the rows: tables that share its header can be joined.

    ``missing`` is the value of a row that only another of the joined tables has (0 for masses).
    """

    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    missing: Cell = ""

    def __post_init__(self) -> None:
        vars(self).update(header=tuple(self.header), rows=tuple(map(tuple, self.rows)))


@dataclass(frozen=True, init=False)
class Display:
    """Tables, cells and other displays, one below the other, then the "where" and "provided" lines.

    ``where`` holds (name, expression) pairs. The printer writes the name wherever the expression occurs (also 1 - name
    for an expanded 1 - expression) and states each definition once. ``digits`` is the default of that option.
    """

    parts: tuple[Cell | Table, ...]
    where: tuple[tuple[Cell, Any], ...]
    provided: tuple[Cell, ...]
    digits: int | None

    def __init__(
        self,
        *parts: Cell | Table,
        where: Iterable[tuple[Cell, Any]] = (),
        provided: Iterable[Cell] = (),
        digits: int | None = None,
    ) -> None:
        vars(self).update(parts=parts, where=tuple(where), provided=tuple(provided), digits=digits)


def separated(cells: Iterable[Cell], between: str = ", ") -> tuple[Cell, ...]:
    """The cells in a row, with some text between each two."""
    return tuple(part for cell in cells for part in (between, cell))[1:]


def shown_symbols(content: Any) -> set[sp.Symbol]:
    """The free symbols that a cell, a table or a display shows, leaving out the heads of names."""
    found: set[sp.Symbol] = set()
    waiting = [content]
    for item in waiting:
        if isinstance(item, tuple):
            waiting += item
        elif isinstance(item, sp.Basic):
            found.update(() if item.is_Number else item.free_symbols)
        elif isinstance(item, (Display, Table, Formula, Heading, Name)):
            waiting += (value for key, value in vars(item).items() if key != "head")
    return found


class Displayable:
    """Write `_display_`, and get `str`, Jupyter output, `sympy.latex` and `symbelief.latex`."""

    __slots__ = ()

    def _display_(self) -> Display:
        raise NotImplementedError

    # The printers import this module, so they are imported on use.
    def __str__(self) -> str:
        from symbelief.notation.terminal import text

        return text(self)

    def __repr__(self) -> str:
        return str(self)

    def _latex(self, printer: Any) -> str:
        from symbelief.notation.tex import latex

        return latex(self)

    def _repr_latex_(self) -> str:
        from symbelief.notation.tex import notebook

        return notebook(self)
