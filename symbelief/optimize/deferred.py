"""A supremum with no closed form in its symbols. It is worked out as soon as they have values."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.budget import budget
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.optimize.candidates import Candidate, leaders, representative, top_value
from symbelief.optimize.facts import Facts
from symbelief.optimize.ladder import Task


class ImplicitSupremum(ImplicitNumber):
    """``(f, (x, -oo, oo), ..., where)``: the supremum of f over the points where a relation holds."""

    def __new__(cls, *args: sp.Basic) -> sp.Expr:
        deferred = sp.Expr.__new__(cls, *args)
        if deferred.free_symbols:
            return deferred
        with budget():
            task = Task(args[0], tuple(deferred.bound_symbols), (args[-1],), Facts())
            best = leaders(task.candidates_where_defined(), Facts())
        return deferred._answer(best)

    def _answer(self, best: list[Candidate]) -> sp.Expr:
        return top_value(best) if best else -sp.oo

    def _definition_text(self, printer: Any) -> str:
        names = printer.stringify(self.bound_symbols, ", ")
        where = "" if self.args[-1] is sp.true else f": {printer._print(self.args[-1])}"
        return f"{self._operator()}({printer._print(self.args[0])}, {names}{where})"

    def _definition_latex(self, printer: Any) -> str:
        names = ", ".join(map(printer._print, self.bound_symbols))
        below = names if self.args[-1] is sp.true else rf"{names}:\ {printer._print(self.args[-1])}"
        return rf"\operatorname*{{{self._operator()}}}_{{{below}}}\left({printer._print(self.args[0])}\right)"

    def _operator(self) -> str:
        return "sup"


class ImplicitMaximiser(ImplicitSupremum):
    """``(f, (x, -oo, oo), ..., index, where)``: one coordinate of a point where the supremum is reached."""

    def _answer(self, best: list[Candidate]) -> sp.Expr:
        return representative(best[0].point[int(self.args[-2])][1]) if best else sp.nan

    def _operator(self) -> str:
        return "argmax" if len(self.limits) == 1 else f"argmax{self.args[-2] + 1}"


def deferred(f: sp.Expr, variables: tuple[sp.Symbol, ...], where: Boolean) -> tuple[sp.Expr, list[sp.Expr]]:
    """The supremum, and the coordinates of its place."""
    limits = [sp.Tuple(x, -sp.oo, sp.oo) for x in variables]
    place = [ImplicitMaximiser(f, *limits, sp.Integer(index), where) for index in range(len(variables))]
    return ImplicitSupremum(f, *limits, where), place
