"""What every implicit number shares: bound symbols, signs, digits and printing."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import mpmath
import sympy as sp
from flint import arb, ctx

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.ball_functions import UNKNOWN
from symbelief.exact.balls import Evaluator, compile_balls, to_rational
from symbelief.exact.enclosure import BallEvaluated, ball_sign
from symbelief.exact.numbers import exact
from symbelief.exact.powers import substitute

SHOWN_DIGITS = 12


class ImplicitNumber(BallEvaluated, sp.Expr):
    """A real number that knows the problem which defines it.

    The arguments are a body and then limits ``Tuple(x, lo, hi)``, each of which binds its ``x``. A subclass writes
    `_ball_`, or `_evaluator_` if it can also work on balls for its free symbols; and `certified` if it may be false.
    """

    is_commutative = True
    is_extended_real = True
    costly = True

    def _ball_(self) -> arb:
        """A ball around the value at flint's current precision, or NaN. There are no free symbols."""
        raise NotImplementedError

    @property
    def certified(self) -> bool:
        """Whether the digits are proved rather than estimated."""
        return True

    def _evaluator_(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        """The value as a function of one ball per free symbol; NaN if it is not certified, unless ``estimate``."""

        def evaluate(*balls: arb) -> arb:
            if not all(ball.is_finite() and (estimate or ball.is_exact()) for ball in balls):
                return UNKNOWN
            value = self.substituted({v: to_rational(ball.mid()) for v, ball in zip(variables, balls, strict=True)})
            if not isinstance(value, type(self)):
                return compile_balls(value, (), estimate)()
            return _kept_ball(value, ctx.prec) if estimate or value.certified else UNKNOWN

        return evaluate

    @property
    def limits(self) -> tuple[sp.Tuple, ...]:
        return tuple(arg for arg in self.args[1:] if isinstance(arg, sp.Tuple) and len(arg) == 3 and arg[0].is_Symbol)

    @property
    def bound_symbols(self) -> list[sp.Symbol]:
        return [limit[0] for limit in self.limits]

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set().union(*(arg.free_symbols for arg in self.args)) - set(self.bound_symbols)

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    def _apart_from(self, rule: Mapping[Any, Any]) -> tuple[tuple[sp.Basic, ...], dict[Any, Any]]:
        """Arguments and a rule such that the rule neither touches the bound symbols nor is captured by them."""
        bound = set(self.bound_symbols)
        rule = {old: new for old, new in rule.items() if bound.isdisjoint(getattr(old, "free_symbols", ()))}
        incoming = {s for old, new in rule.items() if self.has(old) for s in getattr(new, "free_symbols", ())}
        renamed = {symbol: twin_of(symbol) for symbol in bound & incoming}
        return tuple(arg.xreplace(renamed) for arg in self.args), rule

    def _rebuilt(self, args: list[sp.Basic]) -> sp.Expr:
        return self if tuple(args) == self.args else self.func(*args)

    def substituted(self, values: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
        args, values = self._apart_from(values)
        return self._rebuilt([substitute(arg, values) for arg in args])

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> sp.Expr:
        if old.is_Symbol:
            return self.substituted({old: exact(new) if new.is_Float else new})
        args, rule = self._apart_from({old: new})
        return self._rebuilt([arg._subs(old, new) for arg in args]) if rule else self

    def _xreplace(self, rule: Mapping[Any, Any]) -> tuple[sp.Basic, bool]:
        if self in rule:
            return rule[self], True
        args, rule = self._apart_from(rule) if isinstance(rule, Mapping) else (self.args, rule)
        result = self._rebuilt([arg.xreplace(rule) for arg in args])
        return result, result is not self

    def as_dummy(self) -> sp.Expr:
        """SymPy's `has_free` and `as_independent` look here, and must not find a user's symbol where it is bound."""
        return _with_dummies(self)

    def doit(self, **_: object) -> sp.Expr:
        return self

    def _eval_simplify(self, **_: object) -> sp.Expr:
        return self

    def _eval_is_extended_positive(self) -> bool | None:
        sign = ball_sign(self) if self.is_number else None
        return None if sign is None else sign > 0

    def _eval_is_extended_negative(self) -> bool | None:
        sign = ball_sign(self) if self.is_number else None
        return None if sign is None else sign < 0

    def _eval_is_finite(self) -> bool | None:
        return (self.is_number and ball_sign(self) is not None) or None

    def _approximation(self) -> sp.Expr | None:
        """The digits that stand for a numerical value in print."""
        try:
            return self.evalf(SHOWN_DIGITS) if self.is_number and not self.certified else None
        except Undecided:
            return None

    def _sympystr(self, printer: Any) -> str:
        digits = self._approximation()
        return self._definition_text(printer) if digits is None else f"(≈ {printer._print(digits)})"

    def _latex(self, printer: Any) -> str:
        digits = self._approximation()
        return self._definition_latex(printer) if digits is None else rf"\left(\approx {printer._print(digits)}\right)"

    def _pythoncode(self, printer: Any) -> str:
        """For `lambdify`, which can carry only the digits."""
        if not self.is_number:
            raise InvalidInput(f"{self} has no formula to lambdify; give its symbols values with subs, then use N")
        return f"({printer._print(self.evalf(max(20, mpmath.mp.dps + 5)))})"

    _numpycode = _mpmathcode = _lambdacode = _pythoncode

    def _shown_args(self) -> list[sp.Basic]:
        """The arguments with each bound symbol under its plain name, unless a free one has that name."""
        taken = {symbol.name for symbol in self.free_symbols}
        plain = {x: sp.Symbol(x.name, **x.assumptions0) for x in self.bound_symbols if x.name not in taken}
        return [substitute(arg, plain) for arg in self.args]

    def _definition_text(self, printer: Any) -> str:
        return f"{type(self).__name__.removeprefix('Implicit')}({printer.stringify(self._shown_args(), ', ')})"

    def _definition_latex(self, printer: Any) -> str:
        name = type(self).__name__.removeprefix("Implicit")
        return rf"\operatorname{{{name}}}\left({', '.join(map(printer._print, self.args))}\right)"


@lru_cache(maxsize=1024)
def _kept_ball(value: ImplicitNumber, bits: int) -> arb:
    return value._ball_()


@lru_cache(maxsize=1024)
def _with_dummies(value: ImplicitNumber) -> ImplicitNumber:
    inner = {part: _with_dummies(part) for part in value.atoms(ImplicitNumber) - {value}}
    rule = {old: new for old, new in inner.items() if new is not old}
    rule |= {x: sp.Dummy(x.name, dummy_index=1, **x.assumptions0) for x in value.bound_symbols if not x.is_Dummy}
    return sp.Expr.__new__(type(value), *(arg.xreplace(rule) for arg in value.args)) if rule else value


def twin_of(symbol: sp.Symbol) -> sp.Dummy:
    """A new symbol with the same name and assumptions."""
    return sp.Dummy(symbol.name, **symbol.assumptions0)
