"""The free symbols of values. Unlike SymPy, we visit a shared part only once."""

from collections.abc import Iterator, ValuesView
from functools import lru_cache
from typing import Any

import sympy as sp

ARITHMETIC = (sp.Add, sp.Mul, sp.Pow, sp.Rel)
COLLECTIONS = (tuple, list, set, frozenset, ValuesView, Iterator)


def symbols_in(*items: Any) -> set[sp.Symbol]:
    """The free symbols of whatever has them, also inside collections and the values of dictionaries."""
    symbols: set[sp.Symbol] = set()
    seen, pending = set(), list(items)
    while pending:
        item = pending.pop()
        if isinstance(item, ARITHMETIC):
            pending += () if item in seen else item.args
            seen.add(item)
        elif (own := getattr(item, "free_symbols", None)) is not None:
            symbols |= own
        elif isinstance(item, dict):
            pending += item.values()
        elif isinstance(item, COLLECTIONS):
            pending += item
    return symbols


@lru_cache(maxsize=2**15)
def symbols_of(expr: sp.Basic) -> frozenset[sp.Symbol]:
    """The plain symbols of one expression, remembered for each of its parts."""
    if isinstance(expr, ARITHMETIC):
        return frozenset().union(*map(symbols_of, expr.args))
    if isinstance(expr, sp.Integral | sp.Sum) and all(len(limit) == 3 and limit[0].is_Symbol for limit in expr.limits):
        symbols = symbols_of(expr.function)  # SymPy would build the whole integrand anew
        for x, lo, hi in expr.limits:
            symbols = (symbols - {x}) | symbols_of(lo) | symbols_of(hi)
        return symbols
    return frozenset(symbol for symbol in expr.free_symbols if symbol.is_Symbol)
