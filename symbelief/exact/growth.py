"""Proved bounds on how an expression behaves as its variable u falls from h to 0.

A `Growth` says that the value lies in (u/h)**order * factor for all 0 < u <= h. That bounds the tail of an integral
or a series, or proves that it diverges.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import sympy as sp
from flint import arb

from symbelief.exact import ball_functions as on
from symbelief.exact.ball_functions import ONE, UNKNOWN, ZERO, hull
from symbelief.exact.balls import Evaluator, Extension, Program, Rule

BOUNDED_BY_TWO = (sp.sin, sp.cos, sp.atan, sp.tanh, sp.erf, sp.erfc, sp.sign, sp.Heaviside)
LOG_ORDER = arb(-1 / 64)  # a logarithm is bounded by a small power


class Growth(NamedTuple):
    order: arb
    factor: arb

    def range(self) -> arb:
        """All the values taken."""
        if self.order.is_zero():
            return self.factor
        return self.factor.union(ZERO) if self.order >= 0 else UNKNOWN


UNBOUNDED = Growth(ZERO, UNKNOWN)


def _lift(value: Growth | arb) -> Growth:
    return value if isinstance(value, Growth) else Growth(ZERO, value)


def _combine(operation: Evaluator, *parts: Growth) -> Growth:
    """Apply an operation that commutes with positive scaling, on the scale of the part that grows fastest."""
    leader = min((part for part in parts if not part.factor.is_zero()), key=lambda p: p.order.lower(), default=parts[0])
    others = [part for part in parts if part is not leader and not part.factor.is_zero()]
    order = leader.order if all(part.order >= leader.order for part in others) else leader.order.lower()
    factors = [p.factor if p.order is order or p.order == order else p.factor.union(ZERO) for p in parts]
    return Growth(order, operation(*factors))


def _exp(x: Growth) -> Growth:
    if x.order < 0 and x.factor < 0:  # s**order >= 1 + order*log(s), so the decay beats a power
        return Growth((x.order.upper() * x.factor.upper()).lower(), x.factor.upper().exp().union(ZERO))
    return Growth(ZERO, x.range().exp())


def _log(x: Growth) -> Growth:
    if x.order.is_zero():
        return Growth(ZERO, x.factor.log())
    return Growth(LOG_ORDER, (x.order / (LOG_ORDER * arb.const_e())).union(ZERO) + x.factor.log().union(ZERO))


def _bounded(function: Evaluator, *arguments: Growth) -> Growth:
    value = function(*(argument.range() for argument in arguments))
    if value.is_finite() or not all(argument.factor.is_finite() for argument in arguments):
        return Growth(ZERO, value)
    return Growth(ZERO, arb(0, 2))


RULES: dict[type, Evaluator] = {
    sp.Add: partial(_combine, arb.__add__),
    sp.Min: partial(_combine, arb.min),
    sp.Max: partial(_combine, arb.max),
    sp.Mul: lambda x, y: Growth(x.order + y.order, x.factor * y.factor),
    sp.Pow: lambda x, a: Growth(x.order * a.factor, on.power(x.factor, a.factor)),
    sp.Abs: lambda x: Growth(x.order, on.absolute(x.factor)),
    sp.exp: _exp,
    sp.log: _log,
}


class Asymptotic(Extension):
    """A program whose first variable is a `Growth`; the others are real balls."""

    def below(self, h: arb, parameters: Sequence[arb]) -> Growth:
        return _lift(self(Growth(ONE, h), *parameters))

    def moving_rule(self, node: sp.Basic) -> Rule:
        function, arguments = self._growth_rule(node)
        return lambda *values: function(*map(_lift, values)), arguments

    def _growth_rule(self, node: sp.Basic) -> Rule:
        if node.is_Pow and self.moves(node.exp):
            return _exp, [node.exp * sp.log(node.base)]
        if type(node) in RULES:
            return RULES[type(node)], node.args
        function, arguments = Program.rule(self, node)
        if isinstance(node, BOUNDED_BY_TWO) or hasattr(node, "upper_end"):
            return partial(_bounded, function), arguments
        return lambda *values: Growth(ZERO, function(*(value.range() for value in values))), arguments

    @staticmethod
    def sign_carrier(value: Growth | arb) -> arb:
        return _lift(value).factor

    @staticmethod
    def merge(possible: list[Growth | arb], certain: bool) -> Growth:
        return _combine(hull, *map(_lift, possible)) if certain else UNBOUNDED
