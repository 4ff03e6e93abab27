"""Interval arithmetic whose intervals may be wide or infinite, which balls cannot be.

A range holds the values at every point of a box where the expression is real, but for the lone points at which a
varying power of a negative base is. Use it inside `precision`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial, reduce
from typing import NamedTuple

import sympy as sp
from flint import arb

from symbelief.exact.ball_functions import ONE, ZERO
from symbelief.exact.balls import Evaluator, Program, Rule, compile_balls, to_ball
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.optimize.slopes import MANY_TERMS, degree, log_derivative

BITS = 96
INFINITY = arb.pos_inf()


class Range(NamedTuple):
    """Exact ends. ``nonzero`` says that zero is not taken, even if it is an end."""

    lo: arb
    hi: arb
    nonzero: bool = False

    @property
    def sign(self) -> int | None:
        if self.lo > 0 or (self.nonzero and self.lo >= 0):
            return 1
        return -1 if self.hi < 0 or (self.nonzero and self.hi <= 0) else None

    @property
    def is_finite(self) -> bool:
        return self.lo.is_finite() and self.hi.is_finite()

    def ball(self) -> arb:
        return self.lo.union(self.hi) if self.is_finite else arb.nan()


def spanning(lo: arb, hi: arb, nonzero: bool = False) -> Range:
    """The range from the foot of one ball to the top of another."""
    return Range(-INFINITY if lo.is_nan() else lo.lower(), INFINITY if hi.is_nan() else hi.upper(), nonzero)


def around(ball: arb) -> Range:
    return spanning(ball, ball)


def range_of(lo: sp.Expr, hi: sp.Expr) -> Range:
    return spanning(to_ball(lo), to_ball(hi))


def add(a: Range, b: Range) -> Range:
    one_sided = (a.lo >= 0 and b.lo >= 0) or (a.hi <= 0 and b.hi <= 0)
    return spanning(a.lo + b.lo, a.hi + b.hi, one_sided and (a.sign is not None or b.sign is not None))


def multiply(a: Range, b: Range) -> Range:
    ends = [ZERO if p.is_zero() or q.is_zero() else p * q for p in a[:2] for q in b[:2]]
    nonzero = a.sign is not None and b.sign is not None
    return Range(min(end.lower() for end in ends), max(end.upper() for end in ends), nonzero)


def _negated(a: Range) -> Range:
    return Range(-a.hi, -a.lo, a.nonzero)


def _whole_power(a: Range, n: int) -> Range:
    if n < 0:
        return _whole_power(_reciprocal(a), -n)
    lo, hi = (a.lo, a.hi) if n % 2 or a.lo >= 0 else (-a.hi, -a.lo) if a.hi <= 0 else (ZERO, max(-a.lo, a.hi))
    return spanning(lo**n if lo.is_finite() else lo, hi**n if hi.is_finite() else hi, a.sign is not None)


def _reciprocal(a: Range) -> Range:
    if a.lo >= 0:
        return spanning(1 / a.hi if a.hi > 0 else ZERO, 1 / a.lo if a.lo > 0 else INFINITY, True)
    return _negated(_reciprocal(_negated(a))) if a.hi <= 0 else Range(-INFINITY, INFINITY)


def _exp(a: Range) -> Range:
    lo, hi = a.lo.exp(), a.hi.exp()
    return spanning(lo if lo > 0 else ZERO, hi if hi.is_finite() else INFINITY if a.hi > 0 else ONE, True)


def _log(a: Range) -> Range:
    return spanning(a.lo.log() if a.lo > 0 else -INFINITY, a.hi.log() if a.hi > 0 else ZERO)


def _power(base: Range, exponent: Range) -> Range:
    return _exp(multiply(exponent, _log(base)))._replace(nonzero=base.sign == 1)


def _monotone(function: Evaluator, at_ends: tuple[arb, arb], a: Range, start: arb = -INFINITY) -> Range:
    """For a function that is monotone from ``start`` to infinity, with the given limits there."""
    first = function(a.lo) if a.lo > start else at_ends[0]
    last = function(a.hi) if a.hi < INFINITY else at_ends[1]
    if a.lo < start or first.is_nan() or last.is_nan():
        return around(function(a.ball()))
    lo, hi = sorted(at_ends)
    return Range(max(lo, min(first.lower(), last.lower())), min(hi, max(first.upper(), last.upper())))


def _on_balls(function: Evaluator, within: tuple[arb, arb], *arguments: Range) -> Range:
    balls = [argument.ball() for argument in arguments]
    found = around(function(*balls) if all(ball.is_finite() for ball in balls) else arb.nan())
    return Range(max(found.lo, within[0]), min(found.hi, within[1]))


def _decaying(at_point: Evaluator, x: Range, growth: Range, *factors: Range) -> Range:
    """On a tail where its size only falls, a product lies between zero and its value at the start."""
    plain = reduce(multiply, factors)
    start, outward = (x.lo, 1) if x.lo.is_finite() else (x.hi, -1)
    if x.is_finite or not plain.sign or growth.sign != -outward:
        return plain
    return spanning(ZERO, at_point(start), True) if plain.sign > 0 else spanning(at_point(start), ZERO, True)


def _decaying_part(product: sp.Mul) -> list[sp.Expr]:
    """The factors that make up something like x**3 * exp(-x), whose plain range over a tail is infinity times zero."""
    for factor in product.args:
        if isinstance(factor, sp.exp) and len(factor.free_symbols) == 1 and len(product.args) < MANY_TERMS:
            (x,) = factor.free_symbols
            own = [part for part in product.args if part.free_symbols == {x}]
            return [part for part in own if degree(log_derivative(part, x), x) is not None]
    return []


class TupleProgram(Program):
    """Compiles tuples of expressions too, so that the parts they share are computed once."""

    def rule(self, node: sp.Basic) -> Rule:
        return (lambda *parts: parts, node.args) if isinstance(node, sp.Tuple) else super().rule(node)


class RangeProgram(TupleProgram):
    """A compiled expression that takes one `Range` for each variable."""

    def rule(self, node: sp.Basic) -> Rule:
        if isinstance(node, sp.Tuple):
            return super().rule(node)
        if isinstance(node, sp.UnevaluatedExpr):  # a decaying product
            (product,), (x,) = node.args, node.free_symbols
            rule = partial(_decaying, compile_balls(product, [x]))
            return rule, [x, log_derivative(product, x), *product.args]
        if node.is_Mul and len(own := _decaying_part(node)) > 1:
            return multiply, [sp.UnevaluatedExpr(sp.Mul(*own)), *(part for part in node.args if part not in own)]
        if node.is_Add or node.is_Mul:
            return (add if node.is_Add else multiply), node.args
        if not node.free_symbols:
            return lambda: around(to_ball(node)), ()
        if node.is_Pow and node.exp.is_Integer:
            return partial(_whole_power, n=int(node.exp)), [node.base]
        if node.is_Pow or isinstance(node, sp.exp | sp.log):
            return (_power if node.is_Pow else _exp if isinstance(node, sp.exp) else _log), node.args
        if isinstance(node, sp.gamma | sp.beta):
            return _of_gamma(*super().rule(node))
        function, arguments = super().rule(node)
        if isinstance(node, sp.polygamma) and node.args[0].is_Integer:
            order = int(node.args[0])
            at_ends = (INFINITY if order % 2 else -INFINITY, ZERO if order else INFINITY)
            return partial(_monotone, partial(function, arb(order)), at_ends, start=ZERO), arguments[1:]
        ends = {sp.erf: (-1, 1), sp.tanh: (-1, 1), sp.erfc: (2, 0), sp.atan: (-2, 2)}.get(type(node))
        if ends:
            return partial(_monotone, function, (arb(ends[0]), arb(ends[1]))), arguments
        within = (-ONE, ONE) if isinstance(node, sp.sin | sp.cos) else (-INFINITY, INFINITY)
        return partial(_on_balls, function, (ZERO, ONE) if isinstance(node, BetaCDF | GammaCDF) else within), arguments


def _of_gamma(function: Evaluator, arguments: Sequence[sp.Basic]) -> Rule:
    def bound(*ranges: Range) -> Range:
        positive = all(each.sign == 1 for each in ranges)
        return _on_balls(function, (ZERO if positive else -INFINITY, INFINITY), *ranges)._replace(nonzero=positive)

    return bound, arguments


@lru_cache(maxsize=512)
def compile_ranges(expr: sp.Expr, *variables: sp.Symbol) -> Evaluator:
    return RangeProgram(expr, variables)
