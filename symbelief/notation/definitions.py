"""The "where" lines of a display: names that stand in for subexpressions."""

from collections.abc import Iterable, Sequence

import sympy as sp

from symbelief.notation.arrange import Factor, factors_of
from symbelief.notation.display import Cell


class Definitions:
    """Each named expression gets a placeholder symbol, which the printer shows as the name."""

    def __init__(self, pairs: Iterable[tuple[Cell, Cell]] = ()) -> None:
        # A number or a lone symbol would be replaced wherever it happened to occur.
        self.pairs = [(name, e) for name, e in pairs if isinstance(e, sp.Expr) and e.args]
        self.names: dict[sp.Dummy, Cell] = {}
        self._replacements: dict[sp.Expr, sp.Expr] = {}
        self._products: list[tuple[sp.Dummy, list[Factor]]] = []
        for name, expr in self.pairs:
            self._define(name, expr)
        # An expression with a name of its own is never shown as 1 - another.
        self._replacements |= {expr: symbol for symbol, (_, expr) in zip(self.names, self.pairs, strict=True)}

    def _define(self, name: Cell, expr: sp.Expr) -> None:
        symbol = sp.Dummy(str(getattr(name, "head", name)))
        self.names[symbol] = name
        if expr.is_Add:
            self._replacements |= {1 - expr: 1 - symbol, expr - 1: symbol - 1}
        elif expr.is_Mul and not expr.args[0].is_Number:
            top, bottom = sp.fraction(expr)
            self._replacements[(bottom - top) / bottom] = 1 - symbol
            self._products.append((symbol, factors_of(expr)))

    def without(self, expr: Cell) -> "Definitions":
        """The definitions that may be used in spelling out ``expr``: those of its parts."""
        if not isinstance(expr, sp.Expr):
            return Definitions()
        return Definitions((name, other) for name, other in self.pairs if other != expr and expr.has(other))

    def free_of(self, variables: Sequence[sp.Symbol]) -> "Definitions":
        """The definitions that keep their meaning inside a sum or an integral over the variables."""
        return Definitions(pair for pair in self.pairs if pair[1].free_symbols.isdisjoint(variables))

    def apply(self, expr: sp.Basic) -> sp.Basic:
        """The expression in terms of a name, if as a whole it has one."""
        return self._replacements.get(expr, expr)

    def apply_to_factors(self, factors: list[Factor]) -> list[Factor]:
        """Find named products, and their reciprocals, among factors: n theta / y is theta over the name of y / n."""
        for symbol, own in self._products:
            for power in (sp.S.One, sp.S.NegativeOne):
                wanted = [(base, exponent * power) for base, exponent in own]
                if all(factor in factors for factor in wanted):
                    factors = list(factors)
                    for factor in wanted:
                        factors.remove(factor)
                    factors.append((symbol, power))
        return factors
