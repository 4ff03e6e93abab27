"""Python source for labels and expressions, to be evaluated among the names of symbelief and SymPy."""

from typing import Any

import sympy as sp
from sympy.printing.repr import ReprPrinter

MAX_DECIMAL_INTEGER = 10**4000  # Python refuses to read or write longer decimals


class _Printer(ReprPrinter):
    def _print_int(self, value: int) -> str:
        return repr(value) if abs(value) < MAX_DECIMAL_INTEGER else hex(value)

    def _print_Integer(self, value: sp.Integer) -> str:
        return f"Integer({self._print_int(value.p)})"

    def _print_Rational(self, value: sp.Rational) -> str:
        return f"Rational({self._print_int(value.p)}, {self._print_int(value.q)})"

    def _print_ExprCondPair(self, pair: sp.Tuple) -> str:
        return self._print(tuple(pair.args))

    def emptyPrinter(self, value: Any) -> str:
        return super().emptyPrinter(value) if isinstance(value, sp.Basic) else repr(value)


def code(value: Any) -> str:
    """Like `repr`, but a symbol keeps its name and its assumptions."""
    return _Printer().doprint(value)
