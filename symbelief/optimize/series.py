"""Expansions for large t, with a bounded remainder. They prove a limit where leading terms cancel."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import Any, NamedTuple

import sympy as sp

from symbelief.exact.powers import power
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.optimize.facts import Facts
from symbelief.optimize.slopes import as_power, guards


class NoLeadingTerm(Exception):
    """The leading terms cancel, or a function is not understood at the limit."""


class Term(NamedTuple):
    """scale * exp(growth) * t**power * log(t)**log_power. A scale of None stands for some bounded function of t."""

    scale: Any
    growth: sp.Expr = sp.S.Zero
    power: sp.Expr = sp.S.Zero
    log_power: sp.Expr = sp.S.Zero

    def times(self, other: Term) -> Term:
        scale = None if self.scale is None or other.scale is None else self.scale * other.scale
        return Term(scale, *(a + b for a, b in zip(self[1:], other[1:], strict=True)))

    def raised(self, exponent: sp.Expr) -> Term:
        if self.scale is None:
            raise NoLeadingTerm
        return Term(power(self.scale, exponent), *(part * exponent for part in self[1:]))

    def over(self, other: Term) -> Term:
        """How much faster this term grows than another."""
        return Term(sp.S.One, *(a - b for a, b in zip(self[1:], other[1:], strict=True)))


Series = list[Term]
"""Terms in falling order, whose sum is the function. The first is not zero, and only the last can be a remainder."""


class Expander:
    """Expands to ``length`` terms. ``trend`` tells whether a term grows (1), dies away (-1) or is constant (0)."""

    def __init__(self, t: sp.Symbol, facts: Facts, trend: Callable[[Term], int], length: int) -> None:
        self.t, self.facts, self.length = t, facts, length
        self.trend, self.expand = cache(trend), cache(self._expand)
        self.bounded = sp.Dummy("bounded")  # never twice in one formula, where SymPy might cancel it

    def _expand(self, f: sp.Expr) -> Series:
        if f == self.bounded:
            return [Term(None)]
        if not f.has(self.t, self.bounded):
            return self.sorted([Term(f)])
        if f == self.t:
            return [Term(sp.S.One, power=sp.S.One)]
        if f.is_Add:
            return self.sorted(term for part in f.args for term in self.expand(part))
        if f.is_Mul:
            return reduce(self.product, map(self.expand, f.args))
        base, exponent = as_power(f)
        if exponent.has(self.t):
            return self.of_exp(self.product(self.expand(exponent), self.of_log(self.expand(base))))
        if exponent != 1:
            return self.of_power(self.expand(base), exponent)
        if isinstance(f, sp.exp | sp.log):
            return (self.of_exp if isinstance(f, sp.exp) else self.of_log)(self.expand(f.args[0]))
        return self.of_function(f)

    def sorted(self, terms: Iterable[Term]) -> Series:
        scales: dict[tuple, list] = {}
        for scale, *order in terms:
            scales.setdefault(tuple(map(sp.expand_mul, order)), []).append(scale)
        waiting = [Term(None if None in own else sp.expand_mul(sp.Add(*own)), *order) for order, own in scales.items()]
        series: Series = []
        while waiting:
            top = reduce(lambda a, b: b if self.trend(b.over(a)) > 0 else a, waiting)
            waiting.remove(top)
            if top.scale is None or len(series) == self.length:
                return [*series, top._replace(scale=None)]
            if any(self.trend(other.over(top)) == 0 for other in waiting):  # one order, written in two ways
                raise NoLeadingTerm
            undecided = series and top.scale.free_symbols  # a later term may vanish in some cases, and does no harm
            series += [top] if undecided or not self.facts.is_zero(top.scale) else []
        return series

    def product(self, first: Series, second: Series) -> Series:
        return self.sorted(a.times(b) for a in first for b in second)

    def taylor(self, coefficient: Callable[[int], sp.Expr], small: Series) -> Series:
        """A convergent power series at an argument that tends to zero."""
        terms, raised = [], [Term(sp.S.One)]
        for k in range(self.length):
            terms += [term.times(Term(coefficient(k))) for term in raised if coefficient(k) != 0]
            raised = self.product(raised, small)
        return self.sorted([*terms, *(term._replace(scale=None) for term in raised[:1])])

    def factored(self, series: Series) -> tuple[Term, Series]:
        """The series as lead * (1 + small)."""
        if not series or series[0].scale is None:
            raise NoLeadingTerm
        return series[0], [term.times(series[0].raised(-sp.S.One)) for term in series[1:]]

    def parted(self, series: Series) -> tuple[Series, sp.Expr, Series]:
        """The terms that grow, the constant, and the terms that die away."""
        large, level, small = ([term for term in series if self.trend(term) == way] for way in (1, 0, -1))
        if any(term.scale is None for term in large + level):
            raise NoLeadingTerm
        return large, level[0].scale if level else sp.S.Zero, small

    def of_power(self, base: Series, exponent: sp.Expr) -> Series:
        if exponent.is_Integer and 0 < exponent <= self.length:
            return reduce(self.product, [base] * int(exponent))
        lead, small = self.factored(base)
        return self.product([lead.raised(exponent)], self.taylor(lambda k: _choose(exponent, k), small))

    def of_exp(self, exponent: Series) -> Series:
        large, constant, small = self.parted(exponent)
        t, lead = self.t, Term(sp.exp(constant))
        for term in large:
            formula = term.scale * sp.exp(term.growth) * t**term.power * sp.log(t) ** term.log_power
            lead = lead.times(Term(sp.S.One, power=term.scale) if term[1:] == (0, 0, 1) else Term(sp.S.One, formula))
        return self.product([lead], self.taylor(lambda k: 1 / sp.factorial(k), small))

    def of_log(self, argument: Series) -> Series:
        lead, small = self.factored(argument)
        if lead.log_power != 0:
            raise NoLeadingTerm
        rest = self.taylor(lambda k: sp.Rational((-1) ** (k + 1), k) if k else sp.log(lead.scale), small)
        return self.sorted([*self.expand(lead.growth), Term(lead.power, log_power=sp.S.One), *rest])

    def of_function(self, f: sp.Expr) -> Series:
        if isinstance(f, sp.beta):
            return self.expand(f.rewrite(sp.gamma))
        if isinstance(f, sp.tan | sp.cot):
            return self.expand((sp.sin(*f.args) / sp.cos(*f.args)) ** (1 if isinstance(f, sp.tan) else -1))
        if not isinstance(f, sp.Function) or sp.Tuple(*f.args[:-1]).has(self.t):
            raise NoLeadingTerm
        if isinstance(f, sp.sin | sp.cos) and any(self.trend(term) > 0 for term in self.expand(f.args[0])):
            return [Term(None)]
        large, constant, small = self.parted(self.expand(f.args[-1]))
        if large:
            return self.expand(self.far_out(f, self.facts.sign(large[0].scale)))
        u = sp.Dummy()
        smooth = f.func(*f.args[:-1], u)
        signs = [self.facts.sign(guard.xreplace({u: constant})) for guard in guards(smooth, u)]
        if all(sign > 0 for sign in signs):
            return self.taylor(cache(lambda k: smooth.diff(u, k).xreplace({u: constant}) / sp.factorial(k)), small)
        return self.expand(self.at_edge(f, constant))

    def far_out(self, f: sp.Expr, sign: int) -> sp.Expr:
        """The function where its last argument is large and has this sign."""
        *shapes, z = f.args
        if isinstance(f, sp.sinh | sp.cosh | sp.tanh):
            return f.rewrite(sp.exp)
        if isinstance(f, sp.atan):
            return sign * sp.pi / 2 - sp.atan(1 / z)
        if isinstance(f, sp.erf | sp.erfc):
            tail = self.gamma_tail(sp.S.Half, z**2) * sp.exp(-(z**2)) / z
            return sign - tail if isinstance(f, sp.erf) else 1 - sign + tail
        if sign > 0 and isinstance(f, GammaCDF):
            return 1 - self.gamma_tail(shapes[0], z) * sp.exp(-z) * z ** (shapes[0] - 1)
        if sign > 0 and isinstance(f, sp.gamma | sp.loggamma | sp.polygamma) and all(k.is_Integer for k in shapes):
            u, order, n = sp.Dummy(), shapes[0] + 1 if shapes else 0, self.length
            stirling = (u - sp.S.Half) * sp.log(u) - u + sp.log(2 * sp.pi) / 2
            stirling += sum(sp.bernoulli(k) / (k * (k - 1) * u ** (k - 1)) for k in range(2, n + 1))
            found = (stirling.diff(u, order) + self.bounded / u ** (n + order)).xreplace({u: z})
            return sp.exp(found, evaluate=False) if isinstance(f, sp.gamma) else found
        raise NoLeadingTerm

    def gamma_tail(self, a: sp.Expr, z: sp.Expr) -> sp.Expr:
        """The regularised upper incomplete gamma function over z**(a - 1) * exp(-z), for large z."""
        terms = [sp.factorial(k) * _choose(a - 1, k) / z**k for k in range(self.length)]
        return sp.Add(*terms, self.bounded / z**self.length) / sp.gamma(a)

    def at_edge(self, f: sp.Expr, constant: sp.Expr) -> sp.Expr:
        """The function where its last argument tends to a constant at which it is not smooth."""
        *shapes, z = f.args
        if constant == 0 and isinstance(f, sp.gamma):
            return sp.gamma(z + 1) / z
        if constant == 0 and isinstance(f, sp.loggamma | sp.polygamma):
            u = sp.Dummy()
            return f.func(*shapes, z + 1) - sp.log(u).diff(u, shapes[0] + 1 if shapes else 0).xreplace({u: z})
        if isinstance(f, GammaCDF | BetaCDF) and all(self.facts.sign(shape) > 0 for shape in shapes):
            if constant == 0:
                scale = sp.gamma(sum(shapes)) / sp.prod(map(sp.gamma, shapes)) if shapes[1:] else 1 / sp.gamma(*shapes)
                return scale * z ** shapes[0] / shapes[0] * (1 + self.bounded * z)
            if constant == 1:
                return 1 - BetaCDF(*shapes[::-1], 1 - z)
        raise NoLeadingTerm


def _choose(a: sp.Expr, k: int) -> sp.Expr:
    return sp.Mul(*((a - i) / (i + 1) for i in range(k)))
