"""Sums on balls: term by term, with a proved bound on the tail of an infinite one."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

import sympy as sp
from flint import arb, ctx

from symbelief.errors import TooLarge, Undecided
from symbelief.exact.ball_functions import UNKNOWN, ZERO, around_zero, precision
from symbelief.exact.balls import compile_balls
from symbelief.exact.estimates import levin
from symbelief.exact.growth import Asymptotic
from symbelief.exact.powers import substitute

MAX_TERMS = 2_000_000
SLOW_AFTER = 4096  # terms, after which a tail that falls only like a power is extrapolated
FACTORIALS = (sp.gamma, sp.factorial, sp.binomial, sp.beta, sp.RisingFactorial, sp.FallingFactorial)


class Summation:
    """The sum of ``f`` over whole ``k`` from ``lo``, which is finite, to ``hi``, as a function of the parameters."""

    def __init__(self, f: sp.Expr, limit: sp.Tuple, parameters: Sequence[sp.Symbol], estimate: bool = False) -> None:
        k, lo, hi = limit
        self.term = compile_balls(f, (k, *parameters), estimate)
        self.ends = [compile_balls(end, parameters) for end in (lo, hi)]
        self.endless = hi is sp.oo
        lasting = [part for part in sp.Add.make_args(f) if substitute(part, {k: sp.Dummy(positive=True)}) != 0]
        self.tails = [_Tail(part, k, parameters) for part in lasting if self.endless]
        self.estimate = estimate

    def __call__(self, *balls: arb) -> arb:
        lo, hi = (end(*balls) for end in self.ends)
        if not (lo.is_integer() and (self.endless or hi.is_integer())):
            return UNKNOWN
        first = int(lo.unique_fmpz())
        return self._infinite(first, balls) if self.endless else self._block(first, int(hi.unique_fmpz()) + 1, balls)

    def _block(self, start: int, stop: int, balls: Sequence[arb]) -> arb:
        if stop - start > MAX_TERMS:
            raise TooLarge(f"a sum is added term by term, up to {MAX_TERMS:,} terms; this has {stop - start:,}")
        return sum((self.term(arb(k), *balls) for k in range(start, stop)), ZERO)

    def _infinite(self, first: int, balls: Sequence[arb]) -> arb:
        quick = all(tail.is_geometric(balls) for tail in self.tails)
        if not (quick or (self.estimate and all(tail.converges(balls) for tail in self.tails))):
            return UNKNOWN
        total, start, count = ZERO, first, 16
        while count <= MAX_TERMS and total.is_finite():
            stop = max(first, 0) + count
            total, start, count = total + self._block(start, stop, balls), stop, 2 * count
            rest = sum((tail.bound(stop, balls) for tail in self.tails), ZERO)
            if rest.is_finite() and rest.rad() <= total.rad().max(total.abs_lower() * arb(2) ** -ctx.prec):
                break
            if count > SLOW_AFTER and not quick and all(tail.has_settled(stop, balls) for tail in self.tails):
                return total + self._extrapolated(stop, balls)
        return total + rest

    def _extrapolated(self, start: int, balls: Sequence[arb]) -> arb:
        count = ctx.prec // 2
        with precision(ctx.prec + count * (start.bit_length() + 2)):
            middles = [ball.mid() for ball in balls]
            parts = ([tail.term(arb(k), *middles) for k in range(start, start + count)] for tail in self.tails)
            return sum((levin(terms, start) for terms in parts if not all(t.is_zero() for t in terms)), ZERO)

    def divergence(self) -> sp.Expr | None:
        """oo or -oo if the sum, which has no parameters, is proved to be that."""
        with precision(64), contextlib.suppress(Undecided):
            signs = {tail.diverging_sign() for tail in self.tails if not tail.converges(())}
            if signs in ({1}, {-1}):
                return signs.pop() * sp.oo
        return None


class _Tail:
    """What a product does for large k: its factorials and geometric factors go by their ratio, the rest by `Growth`."""

    FAR = 2**-60

    def __init__(self, f: sp.Expr, k: sp.Symbol, parameters: Sequence[sp.Symbol]) -> None:
        fast = sp.Mul(*(factor for factor in sp.Mul.make_args(f) if _has_simple_ratio(factor, k)))
        slow = sp.Mul(*(factor for factor in sp.Mul.make_args(f) if not _has_simple_ratio(factor, k)))
        index = sp.Dummy("k", positive=True)
        smooth = substitute(fast, {k: index}).rewrite(sp.gamma)
        ratio = sp.powsimp(sp.expand_func(sp.gammasimp(smooth.subs(index, index + 1) / smooth)))
        u = sp.Dummy("u", positive=True)
        ratio = sp.together(substitute(ratio, {index: 1 / u}))
        self.term, self.fast = (compile_balls(part, (k, *parameters), estimate=part is f) for part in (f, fast))
        self.steady = all(not part.has(k) or isinstance(part, (sp.log, sp.exp)) for part in slow.atoms(sp.Function))
        self.steady &= not any(power.exp.has(k) for power in slow.atoms(sp.Pow))
        self.slow = Asymptotic(substitute(slow, {k: 1 / u}), (u, *parameters))
        self.ratio = Asymptotic(ratio, (u, *parameters))
        # With |ratio| <= 1 + excess/k, the fast factors stay below a multiple of k**excess.
        self.excess = [Asymptotic(sp.cancel((sign * ratio - 1) / u), (u, *parameters)) for sign in (1, -1)]

    def bound(self, start: int, balls: Sequence[arb]) -> arb:
        """A ball that holds the sum from ``start`` on."""
        h = 1 / arb(start)
        order, factor = self.slow.below(h, balls)
        first = around_zero(self.fast(arb(start), *balls) * factor)
        ratio = self.ratio.below(h, balls).range().abs_upper() * (h * (-order).max(ZERO)).exp()
        if factor.is_zero() or ratio < 1:
            return ZERO if factor.is_zero() else first / (1 - ratio)
        decay = self._decay(h, balls)
        return first * (1 + start / (decay - 1)) * (abs(decay - order) * h).exp() if decay > 1 else UNKNOWN

    def _decay(self, h: arb, balls: Sequence[arb]) -> arb:
        """An exponent p such that the terms fall at least like k**-p."""
        ratio = self.ratio.below(h, balls).range()
        if ratio.contains(0):
            return UNKNOWN
        excess = self.excess[ratio < 0].below(h, balls).range()
        order, factor = self.slow.below(h, balls)
        return order - excess.upper() if factor.is_finite() else UNKNOWN

    def has_settled(self, start: int, balls: Sequence[arb]) -> bool:
        """Whether the terms keep their final shape from ``start`` on, as extrapolation presumes."""
        near, far = (self.slow.below(h, balls).factor for h in (1 / arb(start), arb(self.FAR)))
        return near.rel_accuracy_bits() >= min(4, far.rel_accuracy_bits()) and self._decay(1 / arb(start), balls) > 0

    def is_geometric(self, balls: Sequence[arb]) -> bool:
        h = arb(self.FAR)
        order, factor = self.slow.below(h, balls)
        return factor.is_finite() and (abs(self.ratio.below(h, balls).range()) < 1 or factor.is_zero() or order > 1000)

    def converges(self, balls: Sequence[arb]) -> bool:
        h = arb(self.FAR)
        if self.is_geometric(balls) or self._decay(h, balls) > 1:
            return True
        # An alternating series converges if its terms fall to zero steadily.
        return self.ratio.below(h, balls).range() < 0 and self._decay(h, balls) > 0 and self.steady

    def diverging_sign(self) -> int:
        h = arb(self.FAR)
        order, factor = self.slow.below(h, ())
        first = self.fast(1 / h) * factor
        ratio, excess = (program.below(h, ()).range() for program in (self.ratio, self.excess[0]))
        if first.contains(0) or not (ratio > 1 or order - excess < 1 or (excess.is_zero() and order <= 1)):
            return 0
        return 1 if first > 0 else -1


def _has_simple_ratio(factor: sp.Expr, k: sp.Symbol) -> bool:
    base, exponent = factor.as_base_exp()
    if k in exponent.free_symbols:
        return k not in base.free_symbols and bool(exponent.is_polynomial(k)) and not exponent.diff(k).has(k)
    return isinstance(base, FACTORIALS) and k in base.free_symbols
