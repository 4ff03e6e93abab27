"""What the integrals and the sums share: the conditions that they gather, and the tidying of their results."""

from collections.abc import Iterable
from itertools import product

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.compact import compact
from symbelief.exact.conditions import flattened
from symbelief.exact.domains import compared
from symbelief.exact.powers import BigGamma, Power, big_gamma, power
from symbelief.proof.rational import cancelled
from symbelief.proof.signs import has_sign, holds

MAX_GAMMA_SHIFT = 50


class NoKernel(Exception):
    """No known kernel fits, or a condition that its formula needs is not proved."""


class Setting:
    """The given conditions, and the quantities that must be positive for an integral or a sum to converge."""

    def __init__(self, given: Iterable[Boolean], needs: list[sp.Expr] | None = None) -> None:
        self.given, self.needs = flattened(given), [] if needs is None else needs

    def within(self, *conditions: Boolean) -> "Setting":
        """A narrower setting that reports to this one."""
        return Setting([*self.given, *conditions], self.needs)

    def knows(self, expr: sp.Expr, operator: str) -> bool:
        return has_sign(expr, operator, [*self.given, *(compared(need, ">") for need in self.needs)])

    def require(self, expr: sp.Expr, operator: str) -> None:
        if not self.knows(expr, operator):
            raise NoKernel

    def sign(self, expr: sp.Expr) -> int:
        if self.knows(expr, ">"):
            return 1
        self.require(expr, "<")
        return -1

    def positive(self, expr: sp.Expr, or_diverges: bool = True) -> None:
        """A formula needs ``expr > 0``. That may be assumed only if there is no convergence without it."""
        if not self.knows(expr, ">"):
            if not or_diverges or holds(compared(expr, "<="), self.given):
                raise NoKernel
            self.needs.append(expr)


def gamma_factors(factor: sp.Expr) -> list[tuple[sp.Expr, int]] | None:
    """A function of the gamma family as (argument, exponent) pairs of gamma functions."""
    args = factor.args
    match factor:
        case sp.gamma() | BigGamma():
            return [(args[0], 1)]
        case sp.factorial():
            return [(args[0] + 1, 1)]
        case sp.beta():
            return [(args[0], 1), (args[1], 1), (args[0] + args[1], -1)]
        case sp.binomial():
            return [(args[0] + 1, 1), (args[1] + 1, -1), (args[0] - args[1] + 1, -1)]
        case sp.RisingFactorial():
            return [(args[0] + args[1], 1), (args[0], -1)]
        case sp.FallingFactorial():
            return [(args[0] + 1, 1), (args[0] - args[1] + 1, -1)]
    return None


def rising(start: sp.Expr, steps: int) -> sp.Expr:
    """gamma(start + steps) / gamma(start)."""
    return sp.Mul(*(start + i for i in range(steps))) if steps >= 0 else 1 / rising(start + steps, -steps)


def tidy(setting: Setting, *factors: sp.Expr, above: Iterable[sp.Expr] = (), below: Iterable[sp.Expr] = ()) -> sp.Expr:
    """The product of the factors and of the gammas of ``above`` over those of ``below``, with like parts joined."""
    tops, bottoms = list(above), list(below)
    exponents: dict[sp.Expr, sp.Expr] = {}
    plain, natural = [], sp.S.Zero
    for factor in (part for whole in factors for part in sp.Mul.make_args(whole)):
        base, exponent = factor.args if isinstance(factor, Power) else factor.as_base_exp()
        modest = exponent.is_Integer and abs(exponent) <= MAX_GAMMA_SHIFT
        if modest and not isinstance(base, sp.binomial) and (gammas := gamma_factors(base)):
            for argument, side in gammas:
                (tops if side * exponent > 0 else bottoms).extend([argument] * abs(exponent.p))
        elif base is sp.E:
            natural += exponent
        elif modest:
            plain.append(factor)
        else:
            for part, times in _positive_parts(compact(base), setting):
                exponents[part] = exponents.get(part, 0) + times * exponent
    plain += _cancel_gammas(tops, bottoms)
    powers = [power(base, cancelled(exponent)) for base, exponent in exponents.items()]
    rational = compact(sp.Mul(*plain, *(part for part in powers if not part.is_Pow or part.exp.is_Integer)))
    others = [part for part in powers if part.is_Pow and not part.exp.is_Integer]
    gammas_left = sp.Mul(*map(big_gamma, tops)) / sp.Mul(*map(big_gamma, bottoms))
    return sp.Mul(rational, gammas_left, sp.exp(compact(natural)), *others)


def _positive_parts(base: sp.Expr, setting: Setting) -> list[tuple[sp.Expr, sp.Expr]]:
    """The base as a product of powers, if a further power may be spread over them."""
    parts = [factor.as_base_exp() for factor in sp.Mul.make_args(base)]
    return parts if parts == [(base, 1)] or all(setting.knows(part, ">") for part, _ in parts) else [(base, sp.S.One)]


def _cancel_gammas(tops: list[sp.Expr], bottoms: list[sp.Expr]) -> list[sp.Expr]:
    """Take out the pairs whose arguments differ by a small integer, closest first, and return their quotients."""
    tops[:], bottoms[:] = map(compact, tops), map(compact, bottoms)
    gaps = [
        (cancelled(top - bottom), top, bottom) for top, bottom in product(dict.fromkeys(tops), dict.fromkeys(bottoms))
    ]
    quotients = []
    for gap, top, bottom in sorted((pair for pair in gaps if pair[0].is_Integer), key=lambda pair: abs(pair[0])):
        while abs(gap) <= MAX_GAMMA_SHIFT and top in tops and bottom in bottoms:
            tops.remove(top)
            bottoms.remove(bottom)
            quotients.append(rising(bottom, int(gap)))
    return quotients
