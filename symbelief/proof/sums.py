"""Sums of polynomials times a geometric, Poisson, binomial, negative binomial or hypergeometric kernel."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sympy as sp

from symbelief.exact.compact import compact
from symbelief.exact.domains import compared, is_whole
from symbelief.exact.powers import power
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.proof.products import NoKernel, Setting, gamma_factors, rising, tidy
from symbelief.proof.rational import cancelled, coefficients
from symbelief.proof.refine import refine
from symbelief.proof.signs import holds
from symbelief.proof.terms import Term, base_and_exponent, split_terms

MAX_DEGREE = 30


def add_up(f: sp.Expr, k: sp.Symbol, lo: sp.Expr, hi: sp.Expr, setting: Setting) -> sp.Expr:
    """The sum over k = lo, lo + 1, ..., hi, where the caller knows that hi - lo + 1 is a count or infinite."""
    inside = setting.within(compared(k, ">=", lo), *([] if hi is sp.oo else [compared(k, "<=", hi)]))
    polynomials = {part: sp.expand_func(part) for part in f.atoms(sp.binomial) if part.args[1] in range(MAX_DEGREE)}
    terms = split_terms(refine(f.xreplace(polynomials), inside.given), k, inside)
    return compact(sp.Add(*(_of_summand(_read(term, k, inside), lo, hi, setting) for term in terms)))


@dataclass(frozen=True)
class _Summand:
    """constant * polynomial(k) * prod(base ** (slope * k + offset)) * prod(gamma(slope * k + offset) ** side)."""

    k: sp.Symbol
    constant: sp.Expr
    polynomial: sp.Expr
    powers: list[tuple[sp.Expr, sp.Expr, sp.Expr]]  # base, slope, offset
    gammas: list[tuple[int, int, sp.Expr]] = field(default_factory=list)  # side, slope, offset

    def shifted(self, by: sp.Expr) -> "_Summand":
        """The summand at k + by."""
        return replace(
            self,
            polynomial=self.polynomial.xreplace({self.k: self.k + by}),
            powers=[(base, slope, offset + slope * by) for base, slope, offset in self.powers],
            gammas=[(side, slope, offset + slope * by) for side, slope, offset in self.gammas],
        )

    def offsets(self, side: int, slope: int) -> list[sp.Expr]:
        return [gamma[2] for gamma in self.gammas if gamma[:2] == (side, slope)]

    def differences(self) -> list[sp.Expr]:
        """The polynomial and its forward differences."""
        found, current = [], self.polynomial
        while (current := cancelled(current)) != 0:
            found.append(current)
            current = current.xreplace({self.k: self.k + 1}) - current
        return found

    def scale(self, setting: Setting, falling_at: sp.Expr = sp.S.Zero) -> sp.Expr:
        """The constant and the powers at k = 0; the falling powers may be taken at another k."""
        factors = [self.constant]
        for base, slope, offset in self.powers:
            exponent = cancelled(offset + slope * falling_at if slope.is_negative else offset)
            if exponent.is_negative:
                setting.require(base, "!=")
            factors.append(power(base, exponent))
        return sp.Mul(*factors)

    def ratio(self, setting: Setting) -> tuple[sp.Expr, sp.Expr]:
        """(A, B) such that the powers go as (A / B) ** k. They stay apart because B may be 0."""
        for base, slope, _ in self.powers:
            if not slope.is_Integer:
                setting.require(base, ">")
        up = sp.Mul(*(base**slope for base, slope, _ in self.powers if not slope.is_negative))
        return up, sp.Mul(*(base**-slope for base, slope, _ in self.powers if slope.is_negative))


def _line(expr: sp.Expr, k: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    line = coefficients(expr, k)
    if line is None or len(line) > 2:
        raise NoKernel
    return (line[1] if len(line) == 2 else sp.S.Zero), line[0]


def _read(term: Term, k: sp.Symbol, setting: Setting) -> _Summand:
    constant, polynomial = term.constant, sp.S.One
    powers = [(sp.E, *_line(term.natural, k))] if term.natural != 0 else []
    arguments: list[tuple[sp.Expr, int]] = []
    for base, exponent in term.powers.items():
        if not exponent.is_Integer or abs(exponent) > MAX_DEGREE:
            raise NoKernel
        if exponent > 0:
            polynomial *= base**exponent
        else:  # 1 / z is gamma(z) / gamma(z + 1)
            slope = _line(base, k)[0]
            constant *= slope**exponent
            arguments += [(base / slope, 1), (base / slope + 1, -1)] * int(-exponent)
    for base, exponent in map(base_and_exponent, term.others):
        if not base.has_free(k):
            powers.append((base, *_line(exponent, k)))
        elif (pairs := gamma_factors(base)) and exponent.is_Integer and abs(exponent) <= 2:
            if isinstance(base, sp.binomial) and not base.args[0].has_free(k):
                setting.require(base.args[0] + 1, ">")  # its gamma form has poles at the negative integers
            arguments += [(argument, side * sp.sign(exponent)) for argument, side in pairs] * abs(exponent.p)
        else:
            raise NoKernel
    gammas: list[tuple[int, int, sp.Expr]] = []
    for argument, side in arguments:
        slope, offset = _line(argument, k)
        if slope not in (-1, 0, 1):
            raise NoKernel
        if (-side, slope, offset) in gammas and setting.knows(argument, ">"):
            gammas.remove((-side, slope, offset))
        else:
            gammas.append((int(side), int(slope), offset))
    return _Summand(k, constant, polynomial, powers, gammas)


def _of_summand(summand: _Summand, lo: sp.Expr, hi: sp.Expr, setting: Setting) -> sp.Expr:
    if not any(slope for _, slope, _ in summand.gammas):
        return _geometric(summand.shifted(lo), hi - lo + 1, setting)
    # Move the origin so that the summand has the factor 1 / k!, which vanishes for negative k.
    anchors = [offset for offset in summand.offsets(-1, 1) if (lo + offset).is_Integer or offset.is_Integer]
    for anchor in sorted(anchors, key=lambda offset: (lo + offset) if (lo + offset).is_Integer else sp.oo):
        with suppress(NoKernel):
            return _anchored(summand, anchor, lo, hi, setting)
    padded = replace(summand, gammas=[*summand.gammas, (1, 1, 1 - lo), (-1, 1, 1 - lo)])
    return _anchored(padded, 1 - lo, lo, hi, setting)


def _anchored(summand: _Summand, anchor: sp.Expr, lo: sp.Expr, hi: sp.Expr, outer: Setting) -> sp.Expr:
    setting = Setting(outer.given, list(outer.needs))  # an attempt that fails must leave no conditions behind
    summand, lo, hi = summand.shifted(1 - anchor), lo + anchor - 1, hi if hi is sp.oo else hi + anchor - 1
    summand.gammas.remove((-1, 1, 1))
    if not holds(is_whole(lo), setting.given):
        raise NoKernel
    for offset in summand.offsets(1, 1):
        setting.require(offset + (lo if lo.is_negative else 0), ">")
    # In falling factorials, the polynomial shifts the series: k (k - 1) / k! is 1 / (k - 2)!.
    weights = [difference.xreplace({summand.k: sp.S.Zero}) for difference in summand.differences()]
    parts = ((weight / sp.factorial(m), m) for m, weight in enumerate(weights) if weight != 0)
    total = sp.Add(*(_Series(summand.shifted(sp.S(m)), weight, lo - m, hi - m, setting).value() for weight, m in parts))
    outer.needs[:] = setting.needs
    return total


def _geometric(summand: _Summand, count: sp.Expr, setting: Setting) -> sp.Expr:
    """The sum of the first ``count`` values of polynomial(k) * z**k."""
    up, down = summand.ratio(setting)
    if count is not sp.oo:
        setting.require(down, "!=")
    z, steps, k = compact(up, down), summand.differences(), summand.k
    constants = {"above": summand.offsets(1, 0), "below": summand.offsets(-1, 0)}

    def antidifference(at: sp.Expr) -> sp.Expr:
        return sp.Add(*((-z) ** m * step.xreplace({k: at}) / (z - 1) ** (m + 1) for m, step in enumerate(steps)))

    if count is sp.oo:
        setting.positive(1 - z)
        setting.positive(1 + z)
        return tidy(setting, summand.scale(setting), -antidifference(sp.S.Zero), **constants)
    flat = sp.Add(
        *(step.xreplace({k: 0}) * rising(count - m, m + 1) / sp.factorial(m + 1) for m, step in enumerate(steps))
    )
    if z == 1:
        return tidy(setting, summand.scale(setting), flat, **constants)
    general = power(z, count) * compact(antidifference(count)) - compact(antidifference(sp.S.Zero))
    cases = refine(sp.Piecewise((compact(flat), compared(z, "==", 1)), (general, True)), setting.given)
    return tidy(setting, summand.scale(setting), cases, **constants)


class _Series:
    """A summand without its polynomial, over k!. The pattern of its gamma functions names the kernel."""

    def __init__(self, summand: _Summand, weight: sp.Expr, lo: sp.Expr, hi: sp.Expr, setting: Setting) -> None:
        self.summand, self.weight, self.lo, self.hi, self.setting = summand, weight, lo, hi, setting
        self.counts = [offset - 1 for offset in summand.offsets(-1, -1)]  # each n of a factor 1 / (n - k)!
        self.last = [n for n in self.counts if holds(is_whole(n), setting.given) or (hi - n).is_Integer]
        self.up, self.down = summand.ratio(setting)
        self.z = compact(self.up, self.down)

    def value(self) -> sp.Expr:
        offsets = self.summand.offsets
        match offsets(1, 1), offsets(-1, 1), offsets(1, -1), self.counts:
            case [], [], [], []:  # Poisson
                return self._total(sp.exp(self.z), self._share(lambda start: GammaCDF(start, self.z), self.z))
            case [], [], [], [n] if self.last:
                return self._binomial(n)
            case [], [], [], [n] if self.hi is sp.oo:  # Newton's binomial series
                self.setting.require(1 - self.z**2, ">")
                return self._total(power(compact(1 + self.z), n), self._share(), below=(n + 1,))
            case [a], [], [], []:
                return self._hockey_stick(a) if self.z == 1 and self.hi is not sp.oo else self._negative_binomial(a)
            case [a], [], [fall], [n] if self.last:  # beta-binomial
                self.setting.require(b := fall - n, ">")
                return self._at_one(above=(a, b, a + b + n), below=(a + b, n + 1))
            case [], [c], [], [n, m] if self.last:  # Vandermonde
                self.setting.require(c + n + m, ">")
                return self._at_one(above=(c + n + m,), below=(n + 1, m + 1, c + n, c + m))
            case [a, b], [c], [], []:  # Gauss
                self.setting.positive(c - a - b, or_diverges=self.hi is sp.oo)
                return self._at_one(above=(a, b, c - a - b), below=(c - a, c - b))
        raise NoKernel

    def _binomial(self, n: sp.Expr) -> sp.Expr:
        both = compact(self.up + self.down)
        share = self._share(lambda start: BetaCDF(start, n - start + 1, compact(self.up, both)), self.up, self.down)
        if not self.setting.knows(n, ">=") or share != 1:
            self.setting.require(both, "!=")
        return self._total(power(both, n), share, below=(n + 1,), falling_at=n)

    def _negative_binomial(self, a: sp.Expr) -> sp.Expr:
        self.setting.positive(1 - self.z, or_diverges=self.hi is sp.oo)
        self.setting.positive(1 + self.z, or_diverges=self.hi is sp.oo and self.setting.knows(a - 1, ">="))
        share = self._share(lambda start: BetaCDF(start, a, self.z), self.z)
        return self._total(power(compact(1 - self.z), -a), share, above=(a,))

    def _hockey_stick(self, a: sp.Expr) -> sp.Expr:
        ends = [(side, end) for side, end in ((1, self.hi + 1), (-1, self.lo)) if not self.setting.knows(end, "<=")]
        for _, end in ends:
            self.setting.require(end, ">=")
        return sp.Add(*(self._total(side * end / a, above=(end + a,), below=(end + 1,)) for side, end in ends))

    def _at_one(self, above: tuple, below: tuple) -> sp.Expr:
        """A quotient of gamma functions that is the whole series if the powers do not vary."""
        self.setting.require(self.z - 1, "==")
        self.setting.require(self.down, "!=")
        return self._total(self._share(), above=above, below=below)

    def _total(
        self, *factors: sp.Expr, above: tuple = (), below: tuple = (), falling_at: sp.Expr = sp.S.Zero
    ) -> sp.Expr:
        above, below = (*above, *self.summand.offsets(1, 0)), (*below, *self.summand.offsets(-1, 0))
        scale = self.summand.scale(self.setting, falling_at)
        return tidy(self.setting, self.weight, scale, *factors, above=above, below=below)

    def _share(self, tail: Callable[[sp.Expr], sp.Expr] | None = None, *nonnegative: sp.Expr) -> sp.Expr:
        """The share of the whole series that lies between the limits, given the share from any positive k on."""
        knows = self.setting.knows

        def from_on(start: sp.Expr) -> sp.Expr:
            if start is sp.oo or any(knows(start - n, ">") for n in self.last):
                return sp.S.Zero
            if knows(start, "<="):
                return sp.S.One
            if tail is None or not all(knows(value, ">=") for value in nonnegative):
                raise NoKernel
            past = [(0, compared(start, ">", n)) for n in self.last]
            return refine(sp.Piecewise(*past, (1, compared(start, "<=")), (tail(start), True)), self.setting.given)

        return from_on(self.lo) - from_on(self.hi + 1)
