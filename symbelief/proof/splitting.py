"""One case of a proof by cases: it answers questions about signs, or asks to be split."""

from functools import cached_property

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.conditions import Conditions, flattened
from symbelief.exact.domains import compared
from symbelief.exact.numbers import is_undefined
from symbelief.exact.structure import difference
from symbelief.exact.symbols import symbols_of
from symbelief.proof.cases import negation
from symbelief.proof.defined import where_defined
from symbelief.proof.rational import Field, linear_root
from symbelief.proof.signs import decide, has_sign


class Split(Exception):
    """The work must be done again under each of these further conditions, which together cover the case."""

    def __init__(self, *conditions: Boolean) -> None:
        self.conditions = conditions


class Case:
    def __init__(self, given: Conditions) -> None:
        self.given = given

    def ask(self, condition: Boolean) -> bool:
        """Whether the condition holds in this case. If it may go either way, the case is split."""
        if (answer := decide(condition, self.given)) is not None:
            return answer
        if isinstance(condition, sp.And | sp.Or):  # simple parts first, so that equations come to stand alone
            for part in condition.args:
                if not where_defined(part):
                    self.ask(part)
        raise Split(condition, negation(condition))

    def is_zero(self, expr: sp.Expr) -> bool:
        """Whether a defined value is zero. If it is, the case comes to state the equation that makes it so."""
        if has_sign(expr, "!=", self.given):
            return False
        constant, factors = Field(expr).factors(expr)
        for equation in (compared(factor, "==") for factor, count in factors if count > 0):
            if self.ask(equation):
                if equation is not sp.true and equation not in self.given:
                    raise Split(equation)
                return True
        return constant == 0

    def state_tight_bounds(self) -> None:
        """Ask for the equations that the inequalities imply, as x <= 0 and x >= 0 do."""
        bounds = (difference(condition) for condition in self.given if isinstance(condition, sp.Le | sp.Ge))
        tight = [compared(bound, "==") for bound in bounds if has_sign(bound, "==", self.given)]
        if flattened([*self.given, *tight]) != self.given:
            raise Split(sp.And(*tight))

    @cached_property
    def solved(self) -> dict[sp.Symbol, sp.Expr]:
        """Values for the symbols in which an equation is linear. No value holds a symbol solved for before it."""
        values: dict[sp.Symbol, sp.Expr] = {}
        for expr in (difference(condition) for condition in self.given if isinstance(condition, sp.Eq)):
            for symbol, value in values.items():
                # SymPy's own evaluation is trusted only in rational expressions: it makes 0**-y infinite at y = 0.
                if all(atom == symbol or symbol not in symbols_of(atom) for atom in Field(expr).atoms):
                    expr = expr.xreplace({symbol: value})
            if not symbols_of(expr) & values.keys() and not is_undefined(expr):
                values |= self._solution(expr)
        return values

    def _solution(self, expr: sp.Expr) -> dict[sp.Symbol, sp.Expr]:
        candidates = sorted(symbols_of(expr), key=lambda x: (not x.is_Dummy, bool(x.is_integer), x.sort_key()))
        lines = [(x, line) for x in candidates if (line := linear_root(expr, x))]
        for x, (root, slope) in sorted(lines, key=lambda item: not item[1][1].is_number):
            if has_sign(slope, "!=", self.given):
                return {x: root}
        return {}
