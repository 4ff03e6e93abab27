"""Bounds, signs and digits of symbol-free values, from ball arithmetic at rising precision."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import sympy as sp
from flint import arb
from mpmath.libmp import from_man_exp
from sympy.core.evalf import evalf_subs, evalf_table
from sympy.polys.polyerrors import BasePolynomialError

from symbelief.errors import InvalidInput, TooLarge, Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_rational
from symbelief.exact.budget import attempt, budget
from symbelief.exact.numbers import check_count, number
from symbelief.exact.rings import small_factors

GUARD_BITS = 30
DOUBLE_BITS = 53
MAX_DIGITS = 100_000
MAX_EXPONENT = 50_000_000  # in bits, of the ends of an enclosure
SIGN_SECONDS = 3


def refine(value: sp.Expr, bits: int, done: Callable[[arb], bool], estimate: bool = False, most: int = 0) -> arb:
    """Evaluate at ``bits`` and more until the ball is ``done``, or more precision stops being worth its cost."""
    evaluate = compile_balls(value, (), estimate)
    costly = any(getattr(node, "costly", False) for node in sp.preorder_traversal(value))
    extra, most = GUARD_BITS, most or (500 + 4 * bits if costly else max(30_000, 2 * bits))
    while True:
        with precision(bits + extra):
            ball = evaluate()
            hopeless = extra > (100 if costly else 2000) and not ball.is_finite()
            if (ball.is_finite() and done(ball)) or hopeless or 4 * extra > most:
                return ball
        extra *= 4


def is_numerical(expr: sp.Basic) -> bool:
    """Whether a value rests on an implicit number whose digits are estimated, not certified."""
    return not getattr(expr, "certified", True) or any(map(is_numerical, expr.args))


def enclose(value: object, digits: int = 50) -> tuple[sp.Rational, sp.Rational]:
    """Two rationals that are proved to bracket ``value`` and agree to ``digits`` significant digits.

    A value that cannot be told from zero gets a bracket narrower than ``10**-digits``. A numerical one is `Undecided`.

    >>> low, high = enclose(sp.pi, 20)
    >>> low < sp.pi < high, high - low < sp.Rational(1, 10**20)
    (True, True)
    """
    check_count(digits, "digits", MAX_DIGITS)
    with budget():
        return _enclose(number(value, "the value to enclose"), math.ceil(int(digits) * math.log2(10)) + 2)


def _enclose(value: sp.Expr, bits: int) -> tuple[sp.Rational, sp.Rational]:
    if value.free_symbols:
        names = ", ".join(sorted(map(str, value.free_symbols)))
        raise InvalidInput(f"only a number can be enclosed; give values to {names} with subs")
    if value.is_Rational:
        return value, value
    if is_numerical(value):
        raise Undecided("the value is not certified, so no bracket is proved; try sympy.N for a numerical estimate")
    ball = refine(value, bits, lambda ball: ball.rel_accuracy_bits() >= bits)
    with precision(bits + GUARD_BITS):
        if not (ball.is_finite() and (ball.rel_accuracy_bits() >= bits or abs(ball) < arb(2) ** -bits)):
            raise Undecided("no narrow bracket was found: the value may be complex, infinite, or at a jump")
        ends = ball.lower(), ball.upper()
    if any(abs(end.man_exp()[1]) > MAX_EXPONENT for end in ends):
        raise TooLarge("the value is too far from 1 to bracket with rationals; enclose its logarithm")
    return to_rational(ends[0]), to_rational(ends[1])


def ball_sign(value: sp.Expr) -> int | None:
    """The sign of a symbol-free value if ball arithmetic alone proves it, else None."""
    try:
        ball = attempt(lambda: refine(value, 32, lambda ball: ball.is_zero() or not ball.contains(0)), SIGN_SECONDS)
    except Undecided:
        return None
    return None if ball is None else 1 if ball > 0 else -1 if ball < 0 else 0 if ball.is_zero() else None


def constant_sign(value: sp.Expr) -> int | None:
    """The proved sign of a symbol-free value, as -1, 0 or 1. None if it is unknown or rests on an estimate.

    >>> constant_sign(sp.exp(sp.pi) - sp.pi**sp.E), constant_sign(sp.log(6) - sp.log(2) - sp.log(3))
    (1, 0)
    """
    if value.is_Rational:
        return (value.p > 0) - (value.p < 0)
    if value.free_symbols:
        return None
    with suppress(Undecided, InvalidInput):  # a part may be no real number
        sign = ball_sign(value)
        return 0 if sign is None and attempt(lambda: _is_zero(value), 1) else sign
    return None


def _is_zero(value: sp.Expr) -> bool:
    """Try the identities that balls cannot see: of logarithms, of huge powers, and of algebraic numbers."""
    if value.has(sp.Float):
        return False
    if value.is_Add and len(value.args) == 2:
        factors = sp.Mul.make_args(-value.args[0] / value.args[1])
        if _over_primes(sp.Add(*(f.logarithm() if hasattr(f, "logarithm") else sp.log(f) for f in factors))) == 0:
            return True
    try:
        value = _over_primes(value.replace(lambda e: hasattr(e, "multiplied_out"), lambda e: e.multiplied_out()))
        return value == 0 or bool(value.is_algebraic and sp.minimal_polynomial(value).is_Symbol)
    except (TooLarge, NotImplementedError, BasePolynomialError):
        return False


def _over_primes(value: sp.Expr) -> sp.Expr:
    """Expand, with each logarithm of a positive rational written through those of its factors."""

    def split(x: sp.Expr, *base: sp.Expr) -> sp.Expr:
        if base or not (x.is_Rational and x > 0):
            return sp.log(x, *base)
        return sp.Add(*(n * sp.log(prime) for prime, n in small_factors(x)))

    return value.expand().replace(sp.log, split).expand()


def compare(a: sp.Expr, b: sp.Expr) -> int | None:
    """The proved sign of ``a - b``, or None. Either may be infinite."""
    return 0 if a == b else constant_sign(sp.Add(a, -b))


def rounded(kind: type, value: sp.Expr) -> sp.Expr:
    """``floor`` or ``ceiling``, evaluated only with proof. SymPy takes a number very near an integer to be one."""
    constants = [term for term in sp.Add.make_args(value) if term.is_number and not term.is_Number]
    if not constants or is_numerical(value):
        return kind(value)
    with suppress(Undecided):
        ball = refine(value, 32, lambda ball: ball.rad() < 0.25)
        near = sp.floor(to_rational(ball.mid()) + sp.S.Half) if ball.rad() < 0.25 else None
        if near is not None and (sign := compare(value, near)) is not None:
            return near - int(sign < 0) if kind is sp.floor else near + int(sign > 0)
    return kind(value, evaluate=False)


class BallEvaluated:
    """Makes `sympy.N` take the digits of an expression from ball arithmetic, with their true accuracy."""

    failure = "its arguments may be outside its domain"

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        evalf_table[cls] = _evalf

    def _eval_evalf(self: sp.Expr, bits: int) -> sp.Expr | None:
        try:
            real, _, accuracy, _ = _evalf(self, bits, {})
        except NotImplementedError:
            return None
        return sp.S.Zero if real is None else sp.Float._new(real, max(1, min(bits, accuracy)))


def _evalf(value: sp.Expr, bits: int, options: dict[str, Any]) -> tuple[Any, None, Any, None]:
    """Speak the protocol of SymPy's evalf: the real part, the imaginary part, and the right bits of each."""
    if "subs" in options:
        value = value.subs(evalf_subs(bits + GUARD_BITS, options["subs"]))
    if value.free_symbols:
        raise NotImplementedError
    bits = max(bits, 2)
    wanted = 32 * math.ceil(bits / 32)  # few distinct precisions, so that kept results serve again
    with budget():
        ball = refine(value, wanted, lambda ball: ball.rel_accuracy_bits() > bits, estimate=True)
    if ball.is_zero():
        return None, None, None, None
    if not ball.is_finite():
        reason = getattr(value, "failure", BallEvaluated.failure)
        raise Undecided(f"no value of {type(value).__name__} was found: {reason}")
    least = min(bits, DOUBLE_BITS)
    if ball.rel_accuracy_bits() < least and not (ball.contains(0) and ball.rad() < 2.0**-least):
        raise Undecided(f"{type(value).__name__} converges too slowly; it is about {ball.str(15)}")
    if ball.contains(0):
        mantissa, exponent = ball.rad().man_exp()
        return from_man_exp(1, int(exponent) + mantissa.bit_length() + 1), None, -1, None  # a size, no digits
    mantissa, exponent = ball.mid().man_exp()
    return from_man_exp(int(mantissa), int(exponent), bits + 4, "n"), None, min(bits, ball.rel_accuracy_bits()), None
