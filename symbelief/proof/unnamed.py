"""A claim about an undefined function, or indexed data, as one about its values.

Any values that agree where their arguments do are those of some function. So the two claims stand or fall together.
"""

from dataclasses import replace
from itertools import combinations
from typing import Any

import sympy as sp
from sympy.core.assumptions import assumptions
from sympy.core.function import AppliedUndef

from symbelief.exact.conditions import Conditions, flattened, replaced
from symbelief.exact.domains import compared
from symbelief.proof.cases import negation
from symbelief.proof.closing import has_operators
from symbelief.proof.defined import where_defined
from symbelief.proof.verdict import Verdict


class UnnamedValues:
    """A symbol for each of f(x), f(y) and data[i]. There are none if a sum or a derivative ranges over the values."""

    def __init__(self, *relations: sp.Basic) -> None:
        found = () if any(map(has_operators, relations)) else sp.Tuple(*relations).atoms(AppliedUndef, sp.Indexed)
        self.symbols = {value: sp.Dummy(str(value), **assumptions(value)) for value in sp.ordered(found)}
        self.agreements: Conditions = flattened(self._agreement(*pair) for pair in combinations(self.symbols, 2))

    def hidden(self, expr: sp.Basic) -> sp.Basic:
        return replaced(expr, self.symbols)

    def restored(self, verdict: Verdict) -> Verdict:
        """The verdict in terms of the function again."""
        values = {symbol: value for value, symbol in self.symbols.items()}
        verdict = replace(verdict, conditions=tuple(part for part in verdict.conditions if part not in self.agreements))
        fields = ("claims", "conditions", "cases", "point", "closed_sides")
        return replace(verdict, **{name: replaced(getattr(verdict, name), values) for name in fields})

    def _agreement(self, one: sp.Expr, other: sp.Expr) -> sp.Basic:
        (name, arguments), (other_name, others) = _call(one), _call(other)
        if name != other_name or len(arguments) != len(others):
            return sp.true
        apart = (compared(self.hidden(x), "!=", self.hidden(y)) for x, y in zip(arguments, others, strict=True))
        unused = (negation(need) for x in (*arguments, *others) for need in where_defined(self.hidden(x)))
        return sp.Or(*unused, *apart, compared(self.symbols[one], "==", self.symbols[other]))


def _call(value: sp.Expr) -> tuple[Any, tuple[sp.Expr, ...]]:
    return (value.base, value.indices) if isinstance(value, sp.Indexed) else (value.func, value.args)
