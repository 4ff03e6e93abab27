"""Integrals in one variable of polynomials times a power, Beta, Gamma, Gaussian or Student kernel."""

from dataclasses import replace

import sympy as sp

from symbelief.exact.compact import compact
from symbelief.exact.domains import between, compared
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import power, substitute
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.proof.cases import CASES, pieces_of
from symbelief.proof.products import NoKernel, Setting, rising, tidy
from symbelief.proof.rational import cancelled, coefficients, linear_root
from symbelief.proof.refine import refine
from symbelief.proof.terms import Term, split_terms

MAX_PLAIN_DEGREE = 40  # past this, a product of two powers is a Beta kernel and is not expanded
MAX_EXPANDED_DEGREE = 2000


def kernel_integral(f: sp.Expr, x: sp.Symbol, lo: sp.Expr, hi: sp.Expr, setting: Setting) -> sp.Expr:
    """The integral over lo < x < hi, where the caller knows that lo <= hi."""
    if lo == hi or f == 0:
        return sp.S.Zero
    if lo is -sp.oo and hi == 0:  # kernels in a power of x are known on the positive side
        mirror = sp.Dummy(positive=True)
        return kernel_integral(f.xreplace({x: -mirror}), mirror, hi, sp.oo, setting)
    inside = setting.within(*between(x, lo, hi))
    if f.is_Piecewise and not any(condition.has_free(x) for _, condition in f.args):
        return sp.Piecewise(
            *((kernel_integral(value, x, lo, hi, setting.within(case)), case) for value, case in f.args)
        )
    f = refine(f, inside.given)
    for kink in linear_kinks(f, x):
        gaps = [side * (kink - end) for side, end in ((1, lo), (-1, hi)) if end not in INFINITIES]
        if all(cancelled(gap) != 0 and setting.knows(gap, ">=") for gap in gaps):
            return kernel_integral(f, x, lo, kink, setting) + kernel_integral(f, x, kink, hi, setting)
    value = sp.Add(*(_of_term(term, x, lo, hi, inside) for term in split_terms(f, x, inside)))
    if lo in INFINITIES or hi in INFINITIES or f.is_polynomial(x) or setting.knows(hi - lo, ">"):
        return value
    # What was proved between the limits is vacuous if they coincide.
    if hi.is_Symbol or lo.is_Symbol:
        coincide = {hi: lo} if hi.is_Symbol else {lo: hi}
        if substitute(value, coincide) == 0:
            return value
    return sp.Piecewise((0, compared(lo, "==", hi)), (value, True))


def linear_kinks(f: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """The values of ``x`` at which a case of ``f`` ends, or the base of a whole power changes sign."""
    tests = [test for case in f.atoms(*CASES) for _, condition in pieces_of(case) for test in condition.atoms(sp.Rel)]
    bases = [part.base for part in f.atoms(sp.Pow) if part.exp.is_integer and not part.exp.is_number]
    lines = (linear_root(switch, x) for switch in sp.ordered([*(test.lhs - test.rhs for test in tests), *bases]))
    return [line[0] for line in lines if line]


def _of_term(term: Term, x: sp.Symbol, lo: sp.Expr, hi: sp.Expr, inside: Setting) -> sp.Expr:
    if term.constant == 0:
        return sp.S.Zero
    if not term.others:
        return _Kernel(term, x, lo, hi, inside).integral()
    first, rest = term.others[0], replace(term, others=term.others[1:])
    base, exponent = first.args if first.is_Pow else (first, sp.S.One)
    if not base.has_free(x):
        inside.require(base, ">")
        return _of_term(rest * Term(natural=exponent * sp.log(base)), x, lo, hi, inside)
    if not (isinstance(base, sp.log) and exponent.is_Integer and exponent > 0):
        raise NoKernel
    # log(u)**k is the k-th derivative of u**h at h = 0.
    h, trial = sp.Dummy("h", positive=True), Setting(inside.given)
    value = sp.Add(*(_of_term(rest * part, x, lo, hi, trial) for part in split_terms(base.args[0] ** h, x, inside)))
    for need in [*trial.needs, *(argument for gamma in value.atoms(sp.gamma) for argument in gamma.args)]:
        inside.positive(need.xreplace({h: sp.S.Zero}))
    value = sp.nan if value.has(sp.Piecewise, BetaCDF, GammaCDF) else value.diff(h, exponent).xreplace({h: sp.S.Zero})
    if value.has(sp.nan, sp.zoo, *INFINITIES):
        raise NoKernel
    return tidy(inside, compact(value))


class _Kernel:
    """One term between two limits. Each method changes to the variable in which its kernel is standard."""

    def __init__(self, term: Term, x: sp.Symbol, lo: sp.Expr, hi: sp.Expr, inside: Setting) -> None:
        self.term, self.x, self.ends, self.inside = term, x, (lo, hi), inside
        self.bounded = lo not in INFINITIES and hi not in INFINITIES
        self.singular = [base for base, exponent in term.powers.items() if not (exponent.is_Integer and exponent > 0)]

    def integral(self) -> sp.Expr:
        natural = coefficients(self.term.natural, self.x)
        if natural is None or len(natural) > 3 or (len(natural) == 3 and self.singular):
            return self._generalised_gamma()
        if len(natural) > 1:
            return self._gaussian(*natural) if len(natural) == 3 else self._gamma(natural[0], natural[1])
        self.term = replace(self.term, constant=self.term.constant * sp.exp(natural[0]))
        if len(self.singular) == 1 and len(shape := coefficients(self.singular[0], self.x) or ()) == 3:
            return self._student(*shape)
        if not self.singular and sum(self.term.powers.values()) <= MAX_PLAIN_DEGREE:
            return self._polynomial()
        bases = self._linear_bases(2 if self.bounded else 1)
        return self._beta(*bases) if len(bases) == 2 else self._power(*bases) if bases else self._polynomial()

    def _linear_bases(self, wanted: int) -> list[sp.Expr]:
        """The singular bases, then the highest whole powers that slope the other way. All are positive."""
        bases = list(self.singular)
        if len(bases) > 2 or not all(linear_root(base, self.x) for base in bases):
            raise NoKernel
        whole = [base for base in self.term.powers if base not in bases and linear_root(base, self.x)]
        for base in sorted(whole, key=self.term.powers.__getitem__, reverse=True):
            if len(bases) < wanted and self.inside.knows(base, ">"):
                slopes = sp.Mul(*(self._line(one)[1] for one in [base, *bases]))
                regular = not bases or (
                    self.inside.knows(slopes, "<") and self.inside.knows(self._shape(bases[0]), ">")
                )
                if regular or (self.inside.knows(slopes, "<") and self._touches(bases[0])):
                    bases.append(base)
        return bases

    def _line(self, base: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        if (line := linear_root(base, self.x)) is None:
            raise NoKernel
        return line

    def _shape(self, base: sp.Expr) -> sp.Expr:
        return self.term.powers.get(base, sp.S.Zero) + 1

    def _limits(self, base: sp.Expr) -> list[sp.Expr]:
        """The values at the two ends of a base that is positive between them."""
        return [sp.oo if end in INFINITIES else compact(base.xreplace({self.x: end})) for end in self.ends]

    def _touches(self, base: sp.Expr) -> bool:
        return 0 in self._limits(base)

    def _weights(self, used: list[sp.Expr], x_value: sp.Expr, t: sp.Symbol) -> list[tuple[int, sp.Expr]]:
        """The (degree, coefficient) pairs, in ``t``, of the polynomial that the unused bases make."""
        left = {base: exponent for base, exponent in self.term.powers.items() if base not in used}
        if any(base in self.singular for base in left) or sum(left.values()) > MAX_EXPANDED_DEGREE:
            raise NoKernel
        polynomial = sp.Mul(*(base**exponent for base, exponent in left.items())).xreplace({self.x: x_value})
        if (weights := coefficients(polynomial, t)) is None:
            raise NoKernel
        return [(j, weight) for j, weight in enumerate(weights) if weight != 0]

    def _polynomial(self) -> sp.Expr:
        if not self.bounded:
            raise NoKernel
        (lo, hi), weights = self.ends, self._weights([], self.x, self.x)
        return tidy(
            self.inside,
            self.term.constant,
            sp.Add(*(c * (hi ** (j + 1) - lo ** (j + 1)) / (j + 1) for j, c in weights)),
        )

    def _power(self, base: sp.Expr) -> sp.Expr:
        u, (root, slope), shape = sp.Dummy("u"), self._line(base), self._shape(base)
        self.inside.require(slope, "!=")
        weights, (start, stop) = self._weights([base], root + u / slope, u), self._limits(base)
        if 0 in (start, stop):
            self.inside.positive(shape + weights[0][0])
        if sp.oo in (start, stop):
            self.inside.positive(-shape - weights[-1][0])
        ends = [(side, end) for side, end in ((-1, start), (1, stop)) if end not in (0, sp.oo)]
        if not ends:
            raise NoKernel
        for _, end in ends:  # at an end where the base may be 0, the formula holds if the integral converges
            if not self.inside.knows(end, ">"):
                self.inside.require(shape + weights[0][0], ">")
        regular = [(j, c) for j, c in weights if len(ends) == 1 or self.inside.knows(shape + j, "!=")]
        total = sp.Add(
            *(
                tidy(
                    self.inside,
                    side * self.term.constant / slope,
                    power(end, shape),
                    sp.Add(*(c * end**j / (shape + j) for j, c in regular)),
                )
                for side, end in ends
            )
        )
        for j, c in (weight for weight in weights if weight not in regular):
            general = (power(stop, shape + j) - power(start, shape + j)) / (shape + j)
            cases = sp.Piecewise((sp.log(stop / start), compared(shape + j, "==")), (general, True))
            total += self.term.constant * c / slope * cases
        return total

    def _beta(self, first: sp.Expr, second: sp.Expr) -> sp.Expr:
        """With t = first / (its value at the root of second), or t = first / second if both slope the same way."""
        (root, slope), (other_root, other_slope) = self._line(first), self._line(second)
        direction, same_way = self.inside.sign(slope), self.inside.sign(slope * other_slope) > 0
        if direction * (self.inside.sign(root - other_root) if same_way else 1) < 0:
            return self._beta(second, first)
        width, t = compact(direction * (root - other_root) if same_way else other_root - root), sp.Dummy("t")
        a, b = self._shape(first), self._shape(second)
        weights = self._weights([first, second], root + direction * width * t, t)
        scale = power(direction * slope * width, a - 1) * power(
            (direction if same_way else -1) * other_slope * width, b - 1
        )
        limits = [sp.oo if end is sp.oo else compact(end / (direction * slope * width)) for end in self._limits(first)]
        start, stop = [sp.S.One if u is sp.oo else compact(u / (1 + u)) for u in limits] if same_way else limits
        shapes = {j: (a + j, 1 - a - b - j if same_way else b) for j, _ in weights}
        self.inside.positive(shapes[weights[0][0]][0], or_diverges=0 in (start, stop))
        self.inside.positive(shapes[weights[-1][0]][1], or_diverges=1 in (start, stop))
        lowest = weights[0][0]
        a, b = shapes[lowest]
        moments = (
            c
            * rising(a, j - lowest)
            * (rising(b, lowest - j) if same_way else 1 / rising(a + b, j - lowest))
            * (BetaCDF(*shapes[j], stop) - BetaCDF(*shapes[j], start))
            for j, c in weights
        )
        return tidy(
            self.inside, self.term.constant, scale, direction * width, sp.Add(*moments), above=[a, b], below=[a + b]
        )

    def _gamma(self, level: sp.Expr, growth: sp.Expr) -> sp.Expr:
        if not self.singular and sum(self.term.powers.values()) <= MAX_PLAIN_DEGREE:
            return self._exponential(level, growth)
        bases = self._linear_bases(1)
        if len(bases) != 1:
            raise NoKernel
        u, (root, slope) = sp.Dummy("u"), self._line(bases[0])
        self.inside.require(slope, "!=")
        weights = self._weights(bases, root + u / slope, u)
        scale = self.term.constant / slope * sp.exp(level + growth * root)
        return self._gamma_moments(scale, self._shape(bases[0]), -growth / slope, weights, self._limits(bases[0]))

    def _gamma_moments(
        self, scale: sp.Expr, shape: sp.Expr, rate: sp.Expr, weights: list[tuple[int, sp.Expr]], limits: list[sp.Expr]
    ) -> sp.Expr:
        """The integral of scale * sum(c * u**j) * u**(shape - 1) * exp(-rate * u) between the limits."""
        lowest = weights[0][0]
        self.inside.positive(shape + lowest, or_diverges=0 in limits)
        # At rate 0 there is convergence at infinity for a negative shape, but then there is none at 0.
        self.inside.positive(rate, or_diverges=sp.oo in limits)

        def share(a: sp.Expr) -> sp.Expr:
            start, stop = (1 if u is sp.oo else 0 if u == 0 else GammaCDF(a, compact(rate * u)) for u in limits)
            return stop - start

        moments = (c * rising(shape + lowest, j - lowest) / rate ** (j - lowest) * share(shape + j) for j, c in weights)
        return tidy(self.inside, scale, power(rate, -shape - lowest), sp.Add(*moments), above=[shape + lowest])

    def _exponential(self, level: sp.Expr, growth: sp.Expr) -> sp.Expr:
        """A polynomial times exp(growth * x), by parts."""
        weights, total = self._weights([], self.x, self.x), sp.S.Zero
        for side, end in zip((-1, 1), self.ends, strict=True):
            if end in INFINITIES:
                self.inside.positive(-side * growth)
                continue
            parts = (
                c * rising(sp.S(-j), k) * end ** (j - k) / growth ** (k + 1) for j, c in weights for k in range(j + 1)
            )
            total += tidy(self.inside, side * self.term.constant, sp.exp(level + growth * end), sp.Add(*parts))
        if self.inside.knows(growth, "!="):
            return total
        return sp.Piecewise((sp.exp(level) * self._polynomial(), compared(growth, "==")), (total, True))

    def _generalised_gamma(self) -> sp.Expr:
        """x**p * exp(level - rate * x**k) for x > 0, which covers the inverse Gamma and Weibull kernels."""
        x = self.x
        level, varying = sp.expand_mul(self.term.natural).as_independent(x, as_Add=True)
        pieces = [part.as_independent(x, as_Add=False) for part in sp.Add.make_args(varying)]
        terms = split_terms(pieces[0][1], x, self.inside)
        if len({part for _, part in pieces}) > 1 or terms != [Term(terms[0].constant, {x: terms[0].powers.get(x)})]:
            raise NoKernel
        k, rate = terms[0].powers[x], -terms[0].constant * sp.Add(*(factor for factor, _ in pieces))
        self.inside.require(x, ">")
        rises = self.inside.sign(k) > 0
        limits = [(sp.oo if (end != 0) == rises else sp.S.Zero) if end in (0, sp.oo) else end**k for end in self.ends]
        scale, shape = self.term.constant * sp.exp(level) / k, self._shape(x)
        weights = self._weights([x], x, x)
        return sp.Add(
            *(self._gamma_moments(c * scale, (shape + j) / k, rate, [(0, sp.S.One)], limits) for j, c in weights)
        )

    def _centred(self, used: list[sp.Expr], centre: sp.Expr) -> tuple[list[tuple[int, sp.Expr]], list[sp.Expr]]:
        z = sp.Dummy("z")
        return self._weights(used, centre + z, z), [
            end if end in INFINITIES else compact(end - centre) for end in self.ends
        ]

    def _gaussian(self, level: sp.Expr, linear: sp.Expr, square: sp.Expr) -> sp.Expr:
        rate = compact(-square)
        self.inside.positive(rate, or_diverges=self.ends == (-sp.oo, sp.oo))
        weights, (start, stop) = self._centred([], linear / (2 * rate))
        root = tidy(self.inside, sp.sqrt(rate))
        whole = sp.sqrt(sp.pi) / root  # the unit in which the moments are reckoned

        def at_ends(j: int) -> sp.Expr:
            parts = ((side, z) for side, z in ((-1, start), (1, stop)) if z not in INFINITIES)
            return sp.Add(*(side * z**j * sp.exp(-rate * z**2) for side, z in parts)) / whole

        below, above = (sp.sign(z) if z in INFINITIES else sp.erf(root * z) for z in (start, stop))
        moments = [(above - below) / 2, -at_ends(0) / (2 * rate)]
        for j in range(2, weights[-1][0] + 1):
            moments.append(((j - 1) * moments[j - 2] - at_ends(j - 1)) / (2 * rate))
        total = compact(sp.Add(*(c * moments[j] for j, c in weights)))
        return tidy(self.inside, self.term.constant, sp.exp(level + linear**2 / (4 * rate)), whole, total)

    def _student(self, level: sp.Expr, linear: sp.Expr, square: sp.Expr) -> sp.Expr:
        """(square * (z**2 + spread)) ** q, with t = z**2 / (z**2 + spread)."""
        centre, q = -linear / (2 * square), self.term.powers[self.singular[0]]
        spread = compact(level / square - centre**2)
        self.inside.require(square, ">")
        self.inside.require(spread, ">")
        weights, limits = self._centred(self.singular, centre)
        self.inside.positive(-q - sp.Rational(weights[-1][0] + 1, 2), or_diverges=not self.bounded)
        total = sp.S.Zero
        for j, c in weights:
            a = sp.Rational(j + 1, 2)
            start, stop = (self._student_share(j, -q - a, z, spread) for z in limits)
            scale = (self.term.constant * c * (stop - start) / 2, power(square, q), power(spread, q + a))
            total += tidy(self.inside, *scale, above=[a, -q - a], below=[-q])
        return total

    def _student_share(self, j: int, b: sp.Expr, z: sp.Expr, spread: sp.Expr) -> sp.Expr:
        """The integral of the j-th moment from 0 to z, over that from 0 to infinity."""
        sign = refine(sp.sign(z), self.inside.given) ** ((j + 1) % 2)
        if z in INFINITIES:
            return sign
        if j == 0 and not sign.is_number:  # the same value in a form that is smooth in z
            return 2 * BetaCDF(b, b, (1 + z / sp.sqrt(z**2 + spread)) / 2) - 1
        return sign * BetaCDF(sp.Rational(j + 1, 2), b, compact(z**2 / (z**2 + spread)))
