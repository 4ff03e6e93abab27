"""The printer: it holds the options, turns any cell into a box, and decides which numbers are rounded."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, Literal

import sympy as sp
from sympy.core.relational import Relational

from symbelief.errors import InvalidInput
from symbelief.exact.numbers import exact
from symbelief.notation import arithmetic, decimals, forms, names, relations
from symbelief.notation.boxes import SUM, Box, fence, join, row, sign
from symbelief.notation.definitions import Definitions
from symbelief.notation.display import Cell, Formula, Label, Labels, Name, shown_symbols

MAX_DIGITS = 10_000
MAX_TELLING_DIGITS = 20
_SIGNS = {
    "=": sign("="),
    "==": sign("="),
    "approx": sign(r"\approx", "≈"),
    "!=": sign(r"\neq", "!="),
    "<": sign("<"),
    ">": sign(">"),
    "<=": sign(r"\leq", "<="),
    ">=": sign(r"\geq", ">="),
    "~": sign(r"\sim", "~"),
    "in": sign(r"\in", "in"),
    "propto": sign(r"\propto", "∝"),
    "+": sign("+"),
    "-": sign("-"),
    "oplus": sign(r"\oplus", "⊕"),
    "cap": sign(r"\cap", "∩"),
    "cup": sign(r"\cup", "∪"),
    "times": sign(r"\times", "×"),
}


@dataclass(frozen=True)
class Printer:
    """Call it on a cell. ``width`` is in ems; ``small`` is set inside exponents and limits.

    ``primed`` holds the symbols that are shown as others, because they would be mistaken for one of the user's.
    """

    digits: int | None = None
    full: bool = False
    width: float = 10_000
    target: Literal["formula", "document", "web"] = "formula"
    definitions: Definitions = field(default_factory=Definitions)
    small: bool = False
    primed: Mapping[sp.Symbol, sp.Symbol] = field(default_factory=dict)
    _seen: dict[sp.Basic | str, Box] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        digits: Any = self.digits
        if digits is not None:
            if isinstance(digits, bool) or not isinstance(digits, Integral) or not 1 <= int(digits) <= MAX_DIGITS:
                raise InvalidInput(f"digits must be a whole number from 1 to {MAX_DIGITS:,}, not {digits!r}")
            vars(self).update(digits=int(digits))
        if not (isinstance(self.width, Real) and self.width >= 10):
            raise InvalidInput(f"width is the length of a line in ems, at least 10, not {self.width!r}")

    def __call__(self, cell: Cell) -> Box:
        match cell:
            case Labels():
                return names.labels(cell, self)
            case sp.Rational():  # quicker to print than to look up
                if self.rounds(cell):
                    return decimals.decimal(decimals.round_rational(cell, self.digits or decimals.DEFAULT_DIGITS))
                return arithmetic.rational(cell, self)
            case sp.Basic() | str():
                if cell not in self._seen:
                    self._seen[cell] = names.words(cell, self) if isinstance(cell, str) else self._expression(cell)
                return self._seen[cell]
            case Label():
                return self.label(cell.value)
            case Name():
                box = names.name(cell, self)
                return next((self(symbol) for symbol in self.primed if self._look(symbol) == box.tex), box)
            case Formula():
                return self._equation(cell.sides) if cell.sign == "=" else self._related(cell)
            case tuple():
                return row(map(self.flagged, cell), SUM)
        return self(exact(cell))

    def flagged(self, cell: Cell) -> Box:
        """A cell that stands alone, behind an approximation sign if it was rounded unasked."""
        box = self(cell)
        if box.rounded and self.digits is None:
            return row([Box(r"\mathopen{\approx}\,", "≈ ", 1), box], box.level)._replace(rounded=False)
        return box

    def script(self, cell: Cell) -> Box:
        """An exponent, an index or a limit: fractions take a slash, and short ones stay exact."""
        if self.digits is not None and isinstance(cell, sp.Rational) and cell.q < 100:
            return replace(self.slashed, digits=None)(cell)
        return self.slashed(cell)

    @cached_property
    def label(self) -> Callable[[Hashable], Box]:
        """Prints a label, once: a table repeats the same few thousands of times."""
        return lru_cache(maxsize=None, typed=True)(partial(names.label, show=self))

    @cached_property
    def slashed(self) -> "Printer":
        return self if self.small else replace(self, small=True)

    @cached_property
    def verbatim(self) -> "Printer":
        """The printer for labels and names, in which nothing is rounded or abbreviated."""
        return Printer(full=True, width=self.width, target=self.target, small=True, primed=self.primed)

    def telling_apart(self, own: Iterable[sp.Symbol], others: Iterable[sp.Symbol]) -> "Printer":
        """A printer that gives primes to each of our ``own`` symbols until it looks like none of the ``others``."""
        taken = {self(symbol).tex for symbol in others}
        primed = {}
        for symbol in own:
            shown = symbol
            while self._look(shown) in taken:
                shown = primed[symbol] = sp.Symbol(f"{shown.name}'")
        return replace(self, primed={**self.primed, **primed}) if primed else self

    def binding(self, expr: sp.Basic) -> "Printer":
        """A printer for the inside of a sum or an integral."""
        bound, free = expr.bound_symbols, expr.free_symbols
        inside = replace(self, definitions=self.definitions.free_of(bound))
        return inside.telling_apart(set(bound) - free, free)

    def conditions(self, conditions: Sequence[Cell]) -> list[Box]:
        """Conditions as they are usually stated: 0 <= p <= 1, K < 1."""
        simple = [condition for condition in conditions if isinstance(condition, Relational)]
        others = [condition for condition in conditions if not isinstance(condition, Relational)]
        named = (relation.func(*map(self.definitions.apply, relation.args), evaluate=False) for relation in simple)
        stated = relations.strongest([relations.balanced(relation) for relation in named])
        chains = [*map(self._chain, relations.chains(stated))]
        several = len(chains) + len(others) > 1  # they are joined by "and", which binds before "or"
        return [*chains, *(fence(self(c)) if several and isinstance(c, sp.Or) else self(c) for c in others)]

    def is_taken(self, name: Name, content: Any) -> bool:
        """Whether a name looks like one of the user's own symbols in some cells or displays."""
        return not name.args and self(name).tex in map(self._look, shown_symbols(content))

    def rounds(self, expr: sp.Basic) -> bool:
        """Whether an expression is to be shown as a decimal."""
        if not isinstance(expr, sp.Expr) or not expr.is_number:
            return False
        if self.digits is not None and not expr.is_Integer:
            return expr.is_Rational or not expr.is_Atom or bool(expr.is_real)
        return not self.full and decimals.is_unreadable(expr)

    def _look(self, symbol: sp.Symbol) -> str:
        return names.symbol(str(getattr(symbol, "name", symbol)), self).tex

    def _expression(self, expr: sp.Basic) -> Box:
        expr = self.definitions.apply(expr)
        if expr in self.definitions.names:
            return self.verbatim(self.definitions.names[expr])
        if expr.is_Symbol:
            return names.symbol(self.primed.get(expr, expr).name, self)
        if expr.is_Float:
            return self(exact(expr))
        if self.rounds(expr):
            if rounded := decimals.round_constant(expr, self.digits or decimals.DEFAULT_DIGITS):
                return decimals.decimal(rounded)
            if self.digits is not None:  # rounding its parts instead could show wrong digits
                return replace(self, digits=None)(expr)
        if expr.is_Add:
            return arithmetic.total(expr, self)
        if expr.is_Mul or expr.is_Pow:
            return arithmetic.product(expr, self)
        if isinstance(expr, Relational):
            return self._chain([expr.lhs, expr.rel_op, expr.rhs])
        return self(expr._notation_()) if hasattr(expr, "_notation_") else forms.special_form(expr, self)

    def _equation(self, cells: Sequence[Cell]) -> Box:
        """a = b = c, without a side that only repeats the one before it."""
        sides: list[Box] = []
        for cell in cells:
            box = self(cell)
            if sides and box.tex == sides[0].tex:  # a definition: spell it out
                box = replace(self, definitions=self.definitions.without(cell))(cell)
            if not sides or box.tex != sides[-1].tex:
                sides.append(box)
        if len(sides) > 1 and isinstance(cells[0], Name) and self.is_taken(cells[0], cells[1:]):
            sides[0] = row([sides[0], Box("'", "'", 0.3)])  # n' = n + s, never n = n + s
        sides *= 2 if len(sides) == 1 < len(cells) else 1
        pieces = sides[:1]
        for before, after in pairwise(sides):
            relation = _SIGNS["approx" if before.rounded or after.rounded else "="]
            pieces += [relation._replace(forced=len(pieces) > 1), after]
        return row(pieces, SUM)._replace(rounded=len(sides) == 1 and sides[0].rounded)

    def _related(self, formula: Formula) -> Box:
        return join(_SIGNS[formula.sign], map(self.flagged, formula.sides), SUM)

    def _chain(self, items: Sequence[Any]) -> Box:
        """Sides and the signs between them, in turn."""
        if items[1] == "==":
            return self._equation(items[::2])
        links = zip(items[::2], items[1::2], items[2::2], strict=False)
        unequal = [(a, b) for a, sign, b in links if sign in ("<", ">", "!=")]
        if self.digits and any(decimals.look_alike(a, b, self.digits) for a, b in unequal):  # never 0.167 < 0.167
            return replace(self, digits=self.digits + 1 if self.digits < MAX_TELLING_DIGITS else None)._chain(items)
        return row([_SIGNS[item] if index % 2 else self.flagged(item) for index, item in enumerate(items)], SUM)
