"""Definite integrals on balls.

The range is cut at the integrand's known kinks, and each half of a part is mapped to 0 < u <= 1 with the end, where
trouble may lie, at u = 0. There `growth` bounds the tail, and flint's rigorous integrator does the rest. Where that
fails, and estimates are allowed, the tanh-sinh rule takes over.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import combinations, pairwise

import sympy as sp
from flint import acb, arb, ctx

from symbelief.errors import Undecided
from symbelief.exact.ball_functions import ONE, UNKNOWN, ZERO, precision
from symbelief.exact.balls import Evaluator, compile_balls
from symbelief.exact.estimates import tanh_sinh
from symbelief.exact.growth import Asymptotic
from symbelief.exact.integrand import Integrand, tolerance
from symbelief.exact.numbers import is_undefined
from symbelief.exact.powers import substitute
from symbelief.exact.roots import find_root
from symbelief.exact.special import BetaCDF, GammaCDF

MAX_EXPANDED_DEGREE = 8
MAX_BOXES = 1000


class Quadrature:
    """The integral of ``f`` over ``x`` from ``lo`` to ``hi``, as a function of balls for the parameters."""

    def __init__(self, f: sp.Expr, limit: sp.Tuple, parameters: Sequence[sp.Symbol], estimate: bool = False) -> None:
        self.f, (self.x, self.lo, self.hi) = f, limit
        self.parameters, self.estimate = tuple(parameters), estimate
        self.kinks = _switch_points(f, self.x)
        self.parts: dict[tuple[sp.Expr, sp.Expr], list[_Piece]] = {}

    def __call__(self, *balls: arb) -> arb:
        total = ZERO
        for piece in self._pieces(balls):
            total += piece.integrate(balls, total, self.estimate)
            if not total.is_finite():
                return UNKNOWN
        return total

    def divergence(self) -> sp.Expr | None:
        """oo or -oo if the integral, which has no parameters, is proved to be that."""
        with precision(64), contextlib.suppress(Undecided):
            pieces = self._pieces(())
            for sign in {piece.diverging_sign() for piece in pieces} - {0}:
                if all(piece.cannot_offset(sign) for piece in pieces):
                    return sign * sp.oo
        return None

    def _pieces(self, balls: Sequence[arb]) -> list[_Piece]:
        place = {p: compile_balls(p, self.parameters, self.estimate)(*balls) for p in (self.lo, self.hi, *self.kinks)}
        lo, hi = place[self.lo], place[self.hi]
        inside = [p for p in self.kinks if lo < place[p] < hi or hi < place[p] < lo]
        inside.sort(key=lambda p: place[p].mid(), reverse=hi < lo)
        if not inside and self.lo.is_infinite and self.hi.is_infinite:
            inside = [sp.S.Zero]
        spans = list(pairwise([self.lo, *inside, self.hi]))
        for span in spans:
            if span not in self.parts:
                self.parts[span] = self._halves(*span)
        return [piece for span in spans for piece in self.parts[span]]

    def _halves(self, a: sp.Expr, b: sp.Expr) -> list[_Piece]:
        u = sp.Dummy("u", positive=True)
        if a.is_infinite or b.is_infinite:
            start, side, way = (b, sp.sign(a), -1) if a.is_infinite else (a, sp.sign(b), 1)
            maps = [(start + side * u, way * side), (start + side / u, way * side / u**2)]
        else:
            half = (b - a) / 2
            maps = [(a + half * u, half), (b - half * u, half)]
        return [_Piece(_exposed(substitute(self.f, {self.x: x}), u) * dx, u, self.parameters) for x, dx in maps]


def _switches(f: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """The expressions in ``x`` whose sign or vanishing matters to ``f``."""
    switches: set[sp.Expr] = set()
    walk = sp.preorder_traversal(f)
    for node in walk:
        if hasattr(node, "bound_symbols"):
            walk.skip()
        elif node.is_Relational:
            switches.add(node.lhs - node.rhs)
        elif isinstance(node, (sp.Abs, sp.sign, sp.Heaviside, sp.log)) or (node.is_Pow and not _is_count(node.exp)):
            switches.add(node.args[0])
        elif isinstance(node, BetaCDF | GammaCDF):
            switches.update([node.args[-1], 1 - node.args[-1]] if isinstance(node, BetaCDF) else node.args[-1:])
        elif isinstance(node, (sp.Min, sp.Max)):
            switches.update(a - b for a, b in combinations(node.args, 2))
    return [switch for switch in switches if x in switch.free_symbols]


def _is_count(exponent: sp.Expr) -> bool:
    return exponent.is_Integer and exponent > 0


def _switch_points(f: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """The zeros of the switches' linear factors."""
    factors = (factor.as_base_exp()[0] for s in _switches(f, x) for factor in sp.Mul.make_args(_factored(s, x)))
    slopes = {s: s.diff(x) for s in factors if x in s.free_symbols and s.is_polynomial(x)}
    zeros = {sp.expand_mul(-s.subs(x, 0) / slope) for s, slope in slopes.items() if x not in slope.free_symbols}
    return sorted((zero for zero in zeros if not is_undefined(zero)), key=sp.default_sort_key)


def _is_modest(f: sp.Expr) -> bool:
    return all(power.exp.is_Rational and abs(power.exp) <= MAX_EXPANDED_DEGREE for power in f.atoms(sp.Pow))


def _factored(f: sp.Expr, x: sp.Symbol) -> sp.Expr:
    curved = f.is_Add and _is_modest(f) and f.is_rational_function(x) and x in f.diff(x).free_symbols
    return sp.factor(f) if curved and f.free_symbols == {x} and not f.has(sp.Function) else f


def _exposed(f: sp.Expr, u: sp.Symbol) -> sp.Expr:
    """Let terms cancel on paper, as in 1 - (1 - u)**2 or exp(u)*exp(-u**2), because balls cannot."""

    def tidy(node: sp.Expr) -> sp.Expr:
        if node.is_Relational:  # c*u > 0 says c > 0
            slope = sp.expand_mul((node.lhs - node.rhs) / u)
            return node if u in slope.free_symbols else node.func(slope, 0)
        if node.is_Mul:
            exponents = [factor.args[0] for factor in node.args if isinstance(factor, sp.exp)]
            others = [factor for factor in node.args if not isinstance(factor, sp.exp)]
            return sp.Mul(*others, sp.exp(sp.Add(*exponents))) if len(exponents) > 1 else node
        if isinstance(node, BetaCDF):  # next to 1, the digits are in the complement
            a, b, z = node.args
            return 1 - BetaCDF(b, a, tidy(1 - z)) if z.subs(u, 0) == 1 else node
        return node.expand() if _is_modest(node) and node.is_polynomial(u) and node.subs(u, 0).expand() == 0 else node

    return f.replace(lambda node: isinstance(node, sp.Add | sp.Mul | sp.Rel | BetaCDF) and u in node.free_symbols, tidy)


class _Piece:
    """An integral over 0 < u <= 1."""

    def __init__(self, g: sp.Expr, u: sp.Symbol, parameters: tuple[sp.Symbol, ...]) -> None:
        self.g, self.variables = g, (u, *parameters)

    @cached_property
    def asymptotic(self) -> Asymptotic:
        return Asymptotic(self.g, self.variables)

    @cached_property
    def direct(self) -> Integrand | None:
        try:
            return Integrand(self.g, self.variables)
        except Undecided:
            return None

    @cached_property
    def logarithmic(self) -> Integrand:
        """The integrand in t = log(u), where a power of u is smooth."""
        (u, *parameters), t = self.variables, sp.Dummy("t", real=True)
        return Integrand(substitute(self.g * u, {u: sp.exp(t)}), (t, *parameters))

    def integrate(self, balls: Sequence[arb], others: arb, estimate: bool) -> arb:
        """The value, to the working precision relative to itself or to the ``others`` that it is added to."""
        value = self._certified(balls, others)
        if not estimate or is_sharp(value) or is_sharp(value + others):
            return value
        f = compile_balls(self.g, self.variables, estimate=True)
        guess = tanh_sinh(lambda u: f(u, *balls), list(self._sampled_kinks(balls)), others)
        return value if value.is_finite() and not guess.rad() < value.rad() else guess

    def _sampled_kinks(self, balls: Sequence[arb]) -> Iterator[arb]:
        """Where a switch is seen to change sign. A rule converges slowly across a kink, so it is cut there."""
        u, *parameters = self.variables
        grid = [arb(2) ** -k for k in (40, 20, 12, 8, 6)] + [arb(j) / 16 for j in range(1, 17)]
        for switch in _switches(self.g, u):
            f = partial(compile_balls(switch, (*parameters, u), estimate=True), *balls)
            for (a, left), (b, right) in pairwise((point, f(point)) for point in grid):
                if left * right < 0 and (root := find_root(f, a, b)).is_finite():
                    yield root.mid()

    def _certified(self, balls: Sequence[arb], others: arb) -> arb:
        if self.direct is None:
            return UNKNOWN
        if self.direct.analytic(acb(arb(0, 2**-20), arb(0, 2**-20)), *balls).is_finite():
            return self.direct.integrate(0, 1, balls, others)
        if not any(self._tail(-(8**k), balls).is_finite() for k in range(1, 5)):
            return UNKNOWN
        total, top = ZERO, 0
        for bottom in (-(2**k) for k in range(2, 24)):
            total += self.logarithmic.integrate(bottom, top, balls, total + others)
            tail, top = self._tail(bottom, balls), bottom
            if not total.is_finite() or tail.rad() <= tolerance(total + others).max(total.rad()):
                break
        return total + tail

    def _tail(self, log_h: int, balls: Sequence[arb]) -> arb:
        h = arb(log_h).exp()
        order, factor = self.asymptotic.below(h, balls)
        return ZERO if factor.is_zero() else h * factor / (order + 1) if order > -1 else UNKNOWN

    def diverging_sign(self) -> int:
        order, factor = self.asymptotic.below(arb(2) ** -200, ())
        return 0 if factor.contains(0) or not order <= -1 else 1 if factor > 0 else -1

    def cannot_offset(self, sign: int) -> bool:
        """Whether the integral is proved to be finite, or else infinite with this sign."""
        if (sign * self.g).is_extended_nonnegative:
            return True
        for h in (arb(2) ** -k for k in (1, 4, 16, 200)):
            order, factor = self.asymptotic.below(h, ())
            if factor.is_finite() and (order > -1 or sign * factor >= 0):
                return _is_bounded(compile_balls(self.g, self.variables), h)
        return False


def _is_bounded(f: Evaluator, start: arb) -> bool:
    """Whether a function is proved to be bounded from ``start`` to 1."""
    waiting = [(start, ONE)]
    for _ in range(MAX_BOXES):
        if not waiting:
            return True
        a, b = waiting.pop()
        if not f(a.union(b)).is_finite():
            middle = (a * b).sqrt().mid()
            waiting += [(a, middle), (middle, b)]
    return False


def is_sharp(ball: arb) -> bool:
    """Whether a third of the working precision has survived; for a ball around zero, in absolute terms."""
    bits = ctx.prec // 3
    return ball.is_finite() and (ball.rel_accuracy_bits() > bits or (ball.contains(0) and ball.rad() < arb(4) ** -bits))
