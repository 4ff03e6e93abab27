"""The gamma family as forms: each function is moved, by its recurrence, to one argument in its class."""

from collections.abc import Hashable
from functools import partial, reduce

import sympy as sp

from symbelief.exact.domains import no_pole
from symbelief.exact.rings import as_fmpq
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.proof.cases import negation
from symbelief.proof.powers import PowerForms
from symbelief.proof.products import rising
from symbelief.proof.rational import common_divisor, partial_terms
from symbelief.proof.signs import has_sign, holds

MAX_SHIFT = 60
MAX_MULTIPLE = 6
MAX_EVALUATED_ARGUMENT = 20_000


class GammaForms(PowerForms):
    def _parts(self, form: sp.Expr) -> tuple[sp.Rational, dict[sp.Expr, sp.Rational]]:
        """The constant term and the others."""
        terms = partial_terms(form, common_divisor(form))
        return terms.pop(sp.S.One, sp.S.Zero), terms

    def _steps(self, key: Hashable, form: sp.Expr, direction: int = 1) -> int:
        """How far the argument is from the highest (or lowest) that differs from it by an integer."""
        constant, rest = self._parts(form)
        own = direction * as_fmpq(constant)
        key = (key, frozenset(rest.items()), constant.p % constant.q, constant.q)
        steps = int(self.choose(key, partial(max, own), own) - own)
        return steps if steps <= MAX_SHIFT else 0

    def _multiple(self, key: Hashable, z: sp.Expr) -> sp.Integer | None:
        """The m for which Gauss's multiplication formula takes z to the smallest multiple of its symbols in use."""
        if not (rest := self._parts(z)[1]):
            return None
        content = abs(reduce(sp.Rational.gcd, rest.values()))
        multiple = content / self.unit((key, frozenset((term, c / content) for term, c in rest.items())), content)
        return multiple if 1 < multiple <= MAX_MULTIPLE else None

    def reciprocal_gamma(self, z: sp.Expr) -> sp.Expr:
        """1 / gamma(z). It has no poles, so that its recurrence upwards holds everywhere."""
        z = self.settled(z)
        if z.is_Rational and z.q <= 2 and abs(z) <= MAX_EVALUATED_ARGUMENT:
            root = self.power(sp.pi, -sp.S.Half) if z.q == 2 else sp.S.One
            return root / (sp.gamma(z) / sp.sqrt(sp.pi) ** (z.q - 1))
        if multiple := self._multiple(sp.gamma, z):
            scale = self.power(2 * sp.pi, (multiple - 1) / 2) * self.power(multiple, sp.S.Half - z)
            return scale * sp.Mul(*(self.reciprocal_gamma((z + k) / multiple) for k in range(multiple)))
        steps = self._steps(sp.gamma, z)
        top = self.settled(z + steps)
        value = self.meaning(top)
        finite = has_sign(value, ">", self.case.given)
        if not finite and holds(negation(no_pole(self.meaning(z))), self.case.given):
            return sp.S.Zero
        meaning = 1 / sp.gamma(value, evaluate=False) if finite else sp.Function("reciprocal_gamma")(value)
        return rising(z, steps) * self.unknown((sp.gamma, top), meaning)

    def gammas(self, pairs: list[tuple[sp.Expr, int]]) -> sp.Expr:
        """The product of gamma(z) ** exponent."""
        return sp.Mul(*(self.reciprocal_gamma(z) ** -exponent for z, exponent in pairs))

    def polygamma(self, order: sp.Integer, z: sp.Expr) -> sp.Expr:
        if multiple := self._multiple((sp.polygamma, order), z):
            parts = (self.polygamma(order, self.settled((z + k) / multiple)) for k in range(multiple))
            return sp.Add(*parts) / multiple ** (order + 1) + (self.log(multiple) if order == 0 else 0)
        steps = self._steps((sp.polygamma, order), z)
        top = self.settled(z + steps)
        passed = sp.Add(*((z + k) ** (-order - 1) for k in range(steps)))
        at_top = self.unknown((sp.polygamma, order, top), sp.polygamma(order, self.meaning(top)))
        return at_top - (-1) ** order * sp.factorial(order) * passed

    def erf(self, x: sp.Expr) -> sp.Expr:
        x = self.settled(x)
        if x == 0:
            return sp.S.Zero
        side = min((x, self.settled(-x)), key=sp.default_sort_key)
        return (1 if side == x else -1) * self.unknown((sp.erf, side), sp.erf(self.meaning(side)))

    def upper_gamma(self, a: sp.Expr, x: sp.Expr) -> sp.Expr:
        """The upper incomplete gamma function, for x > 0."""
        elementary = a.is_Rational and a.q <= 2 and 0 < a <= MAX_SHIFT
        steps = int(sp.ceiling(a)) - 1 if elementary else self._steps((sp.uppergamma, x), a, direction=-1)
        low = self.settled(a - steps)
        if low == 1:
            value = self.exp(-x)
        elif low == sp.S.Half:
            value = self.power(sp.pi, low) * (1 - self.erf(self.power(x, low)))
        else:
            shape, end = self.meaning(low), self.meaning(x)
            regular = has_sign(shape, ">", self.case.given)
            meaning = sp.gamma(shape) * (1 - GammaCDF(shape, end)) if regular else sp.uppergamma(shape, end)
            value = self.unknown((sp.uppergamma, low, x), meaning)
        for k in range(steps):
            value = (low + k) * value + self.power(x, low + k) * self.exp(-x)
        return value

    def beta_cdf(self, a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr:
        """I_x(a, b) for positive shapes and 0 < x < 1."""
        y = self.settled(1 - x)
        if b.is_Integer and b <= MAX_SHIFT:
            return self.power(x, a) * sp.Add(*(rising(a, j) / sp.factorial(j) * y**j for j in range(b)))
        if (a.is_Integer and a <= MAX_SHIFT) or sp.default_sort_key((y, b)) < sp.default_sort_key((x, a)):
            return 1 - self.beta_cdf(b, a, y)

        def step(first: sp.Expr, second: sp.Expr) -> sp.Expr:
            scale = self.gammas([(first + second, 1), (first, -1), (second, -1)])
            return self.power(x, first) * self.power(y, second) * scale

        along_a, along_b = self._steps((BetaCDF, 0, x), a), self._steps((BetaCDF, 1, x), b)
        top = (self.settled(a + along_a), self.settled(b + along_b), x)
        gained = sp.Add(*(step(a + k, b) / (a + k) for k in range(along_a)))
        lost = sp.Add(*(step(top[0], b + k) / (b + k) for k in range(along_b)))
        return self.unknown((BetaCDF, top), BetaCDF(*map(self.meaning, top))) + gained - lost
