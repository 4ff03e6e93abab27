"""Numbers that are defined by a problem: a root, an integral or a sum with no closed form."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

import sympy as sp
from flint import arb, ctx
from sympy.core.relational import Relational

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import Evaluator, compile_balls, to_ball, to_rational
from symbelief.exact.budget import budget
from symbelief.exact.enclosure import GUARD_BITS, constant_sign, refine
from symbelief.exact.implicit_number import ImplicitNumber, twin_of
from symbelief.exact.integrand import JUMPS
from symbelief.exact.numbers import exact
from symbelief.exact.powers import substitute
from symbelief.exact.quadrature import Quadrature, is_sharp
from symbelief.exact.roots import find_root
from symbelief.exact.series import Summation

MAX_WRITTEN_TERMS = 30
MAX_SIMPLE = 1000  # the size and the denominator of a fraction that is recognised


class _OneVariable(ImplicitNumber):
    """An implicit number with one bound variable, whose solver takes balls for the free symbols."""

    def _solver(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        raise NotImplementedError

    def _evaluator_(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        solver = _kept_solver(self, variables, estimate)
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
    """The exact body and limit. The variable becomes a `Dummy`, which `has` and `Poly` cannot take for the user's."""
    if not (isinstance(limit, (tuple, list, sp.Tuple)) and len(limit) == 3 and isinstance(limit[0], sp.Symbol)):
        raise InvalidInput(f"a range is (symbol, low, high), not {limit!r}")
    x = limit[0]
    f, lo, hi = (v if isinstance(v, sp.Expr) and not v.has(sp.Float) else exact(v, [x]) for v in (f, *limit[1:]))
    if not all(isinstance(part, sp.Expr) for part in (f, lo, hi)):
        raise InvalidInput("the function and the ends must be expressions; write an event as a Piecewise of 1 and 0")
    bound = sp.Dummy(x.name, dummy_index=0, **x.assumptions0)  # always the same one, so that equal problems are ==
    in_ends = lo.free_symbols | hi.free_symbols
    if bound in in_ends | (f.free_symbols - {x}):
        bound = twin_of(x) if x in in_ends else x
    return substitute(f, {x: bound}) if bound != x else f, sp.Tuple(bound, lo, hi)


class ImplicitRoot(_OneVariable):
    """The point of [lo, hi] at which ``f`` changes sign. The caller vouches that there is only one.

    >>> x = sp.Symbol("x")
    >>> sp.N(ImplicitRoot(sp.cos(x) - x, x, 0, 1), 30)
    0.739085133215160641655312087674
    """

    is_real = True
    failure = "the function must change sign between the ends, and not at a pole"

    def __new__(cls, f: Any, *limit: Any) -> sp.Expr:
        f, (x, lo, hi) = _parts(f, limit[0] if len(limit) == 1 else limit)
        if lo == hi:
            return lo
        root = sp.Expr.__new__(cls, f, sp.Tuple(x, lo, hi))
        return next((end for end in (lo, hi) if root.is_number and root._is_at(end)), root)

    @property
    def is_Atom(self) -> bool:
        """SymPy expands whatever is not an atom, even to compare log(root) with 0, and that can take hours."""
        return self.is_number

    def substituted(self, values: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
        """A root that turns out to be a simple fraction becomes one, since no precision would show them equal."""
        root = super().substituted(values)
        if root is not self and isinstance(root, ImplicitRoot) and root.is_number:
            with contextlib.suppress(Undecided), precision(32 + GUARD_BITS):
                if abs(ball := to_ball(root)) < MAX_SIMPLE and abs(ball) > 1 / MAX_SIMPLE:
                    guess = to_rational(ball.mid()).limit_denominator(MAX_SIMPLE)
                    return guess if root._is_at(guess) else root
        return root

    def _is_at(self, end: sp.Expr) -> bool:
        f, (x, _, _) = self.args
        with contextlib.suppress(Undecided), precision(32 + GUARD_BITS):
            point = to_ball(end)
            value = compile_balls(f, (x,))(point)
            if point.is_finite() and value.is_finite() and value.contains(0) and to_ball(self).overlaps(point):
                return constant_sign(substitute(f, {x: end})) == 0
        return False

    def _solver(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        body, (x, *ends) = self.args
        f = compile_balls(body, (*variables, x), estimate)
        lo, hi = (compile_balls(end, variables, estimate) for end in ends)
        return lambda *balls: find_root(partial(f, *balls), lo(*balls), hi(*balls))

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        f, (x, _, _) = self.args
        return substitute(-f.diff(symbol) / f.diff(x), {x: self})

    def _definition_text(self, printer: Any) -> str:
        body, limit = self._shown_args()
        f, x, lo, hi = map(printer._print, (body, *limit))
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

    failure = "it may diverge, oscillate without end, or have a singularity inside; split the range there"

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
        return Quadrature(self.args[0], self.args[1], variables, estimate)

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

    failure = "it could not be shown to converge"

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
        return Summation(self.args[0], self.args[1], variables, estimate)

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
