"""Numbers that are defined by a problem: a root, an integral or a sum with no closed form."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

import sympy as sp
from flint import arb, ctx
from sympy.core.relational import Relational

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.ball_functions import UNKNOWN, precision
from symbelief.exact.balls import Evaluator, compile_balls, to_rational
from symbelief.exact.budget import budget
from symbelief.exact.enclosure import GUARD_BITS, BallEvaluated, ball_sign, is_numerical, refine
from symbelief.exact.numbers import exact
from symbelief.exact.quadrature import JUMPS, Quadrature, is_sharp
from symbelief.exact.roots import find_root
from symbelief.exact.series import Summation
from symbelief.exact.special import substitute

__all__ = ["ImplicitIntegral", "ImplicitNumber", "ImplicitRoot", "ImplicitSum", "is_numerical"]

SHOWN_DIGITS = 12
MAX_WRITTEN_TERMS = 30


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
        renamed = {symbol: _twin(symbol) for symbol in bound & incoming}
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
        args, rule = self._apart_from(rule)
        result = self._rebuilt([arg.xreplace(rule) for arg in args])
        return result, result is not self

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

    def _definition_text(self, printer: Any) -> str:
        return f"{type(self).__name__.removeprefix('Implicit')}({printer.stringify(self.args, ', ')})"

    def _definition_latex(self, printer: Any) -> str:
        name = type(self).__name__.removeprefix("Implicit")
        return rf"\operatorname{{{name}}}\left({', '.join(map(printer._print, self.args))}\right)"


@lru_cache(maxsize=1024)
def _kept_ball(value: ImplicitNumber, bits: int) -> arb:
    return value._ball_()


def _twin(symbol: sp.Symbol) -> sp.Dummy:
    return sp.Dummy(symbol.name, **symbol.assumptions0)


class _OneVariable(ImplicitNumber):
    """An implicit number with one bound variable, whose solver takes balls for the free symbols."""

    def _solver(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        raise NotImplementedError

    def _evaluator_(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        solver = _kept_solver(self, variables, estimate and (bool(variables) or not self.certified))
        return solver if variables else lambda: _kept_solution(solver, ctx.prec)

    @property
    def certified(self) -> bool:
        return not self.is_number or _is_certified(self)


@lru_cache(maxsize=512)
def _kept_solver(value: _OneVariable, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
    return value._solver(variables, estimate)


@lru_cache(maxsize=1024)
def _kept_solution(solver: Evaluator, bits: int) -> arb:
    return solver()


@lru_cache(maxsize=1024)
def _is_certified(value: _OneVariable) -> bool:
    with budget():
        try:
            ball = refine(value, 32, is_sharp, most=200)
        except Undecided:
            return False
    with precision(32 + GUARD_BITS):
        return is_sharp(ball)


def _parts(f: Any, limit: Any) -> tuple[sp.Expr, sp.Tuple]:
    """The exact body and limit. A variable that also occurs in its own limits is renamed."""
    if not (isinstance(limit, (tuple, list, sp.Tuple)) and len(limit) == 3 and isinstance(limit[0], sp.Symbol)):
        raise InvalidInput(f"a range is (symbol, low, high), not {limit!r}")
    x = limit[0]
    f, lo, hi = (v if isinstance(v, sp.Expr) and not v.has(sp.Float) else exact(v, [x]) for v in (f, *limit[1:]))
    if x in lo.free_symbols | hi.free_symbols:
        twin = _twin(x)
        f, x = f.xreplace({x: twin}), twin
    return f, sp.Tuple(x, lo, hi)


class ImplicitRoot(_OneVariable):
    """The point of [lo, hi] at which ``f`` changes sign. The caller vouches that there is only one.

    >>> x = sp.Symbol("x")
    >>> sp.N(ImplicitRoot(sp.cos(x) - x, x, 0, 1), 30)
    0.739085133215160641655312087674
    """

    is_real = True

    def __new__(cls, f: Any, *limit: Any) -> sp.Expr:
        f, (x, lo, hi) = _parts(f, limit[0] if len(limit) == 1 else limit)
        return lo if lo == hi else sp.Expr.__new__(cls, f, sp.Tuple(x, lo, hi))

    def _solver(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        body, (x, *ends) = self.args
        f = compile_balls(body, (*variables, x), estimate)
        lo, hi = (compile_balls(end, variables, estimate) for end in ends)
        return lambda *balls: find_root(partial(f, *balls), lo(*balls), hi(*balls))

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        f, (x, _, _) = self.args
        return substitute(-f.diff(symbol) / f.diff(x), {x: self})

    def _definition_text(self, printer: Any) -> str:
        f, x, lo, hi = map(printer._print, (self.args[0], *self.args[1]))
        return f"Root({f} = 0, {lo} <= {x} <= {hi})"

    def _definition_latex(self, printer: Any) -> str:
        f, x, lo, hi = map(printer._print, (self.args[0], *self.args[1]))
        return rf"\operatorname*{{root}}_{{{lo} \leq {x} \leq {hi}}}\left({f}\right)"


class ImplicitIntegral(_OneVariable):
    """A definite integral; with several ranges the innermost comes first. One that is proved to diverge is ±oo.

    >>> x = sp.Symbol("x")
    >>> sp.N(ImplicitIntegral(sp.exp(-x) / sp.sqrt(x), (x, 0, sp.oo)) ** 2, 30)
    3.14159265358979323846264338328
    >>> ImplicitIntegral(1 / x, (x, 0, 1))
    oo
    """

    def __new__(cls, f: Any, limit: Any, *outer: Any) -> sp.Expr:
        if outer:
            return cls(cls(f, limit), *outer)
        f, limit = _parts(f, limit)
        x, lo, hi = limit
        if f == 0 or lo == hi:
            return sp.S.Zero
        if x not in f.free_symbols:
            return f * (hi - lo)
        constant, f = f.as_independent(x, as_Add=False)
        integral = sp.Expr.__new__(cls, f, limit)
        return constant * ((integral.is_number and _divergence(integral)) or integral)

    def _solver(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        return Quadrature(*self.args, variables, estimate)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr | None:
        f, (x, lo, hi) = self.args
        if any(symbol in jump.free_symbols for jump in f.atoms(Relational, *JUMPS)):
            return None
        ends = [way * substitute(f, {x: end}) * end.diff(symbol) for end, way in ((hi, 1), (lo, -1)) if end.has(symbol)]
        return sp.Add(self.func(f.diff(symbol), (x, lo, hi)), *ends)

    def _definition_latex(self, printer: Any) -> str:
        return rf"\left({printer._print(sp.Integral(*self.args))}\right)"


class ImplicitSum(_OneVariable):
    """A sum over whole numbers. A short one is written out, and one that is proved to diverge is ±oo.

    >>> k = sp.Symbol("k")
    >>> sp.N(ImplicitSum(1 / sp.factorial(k), (k, 0, sp.oo)), 30)
    2.71828182845904523536028747135
    """

    def __new__(cls, f: Any, limit: Any, *outer: Any) -> sp.Expr:
        if outer:
            return cls(cls(f, limit), *outer)
        f, (k, lo, hi) = _parts(f, limit)
        if any(end.is_Rational and not end.is_Integer for end in (lo, hi)):
            raise InvalidInput(f"a sum runs between whole numbers, not from {lo} to {hi}")
        if f == 0 or (hi - lo).is_extended_negative:
            return sp.S.Zero
        if lo is -sp.oo:
            mirrored = substitute(f, {k: -k})
            return cls(f, (k, 0, hi)) + cls(mirrored, (k, 1, hi)) if hi is sp.oo else cls(mirrored, (k, -hi, sp.oo))
        if (hi - lo).is_Integer and hi - lo < MAX_WRITTEN_TERMS:
            return sp.Add(*(substitute(f, {k: lo + j}) for j in range(hi - lo + 1)))
        total = sp.Expr.__new__(cls, f, sp.Tuple(k, lo, hi))
        return (total.is_number and _divergence(total)) or total

    def _solver(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        return Summation(*self.args, variables, estimate)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr | None:
        f, limit = self.args
        return None if limit.has(symbol) else self.func(f.diff(symbol), limit)

    def _definition_latex(self, printer: Any) -> str:
        return rf"\left({printer._print(sp.Sum(*self.args))}\right)"


def _divergence(value: _OneVariable) -> sp.Expr | None:
    try:
        solver: Any = _kept_solver(value, (), False)
    except Undecided:
        return None
    return solver.divergence()
