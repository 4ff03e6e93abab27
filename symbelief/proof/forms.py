"""Bring an expression to a rational form in one case, so that an identity becomes a fraction that cancels."""

import sympy as sp

from symbelief.exact.domains import compared
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import Power, applied, power
from symbelief.exact.special import BetaCDF, GammaCDF, GammaTail
from symbelief.exact.structure import difference, has_infinite_part
from symbelief.proof.cases import CASES, pieces_of
from symbelief.proof.gammas import MAX_SHIFT, GammaForms
from symbelief.proof.products import gamma_factors, rising
from symbelief.proof.signs import decide
from symbelief.proof.splitting import Case

MAX_PASSES = 4
MAX_BITS = 400_000  # of a power that is written out


class Forms(GammaForms):
    """Any method may raise `Split`, or ZeroDivisionError if the expression turns out to be undefined in the case."""

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.rules: dict[str, None] = {}  # the kinds of rule that were used, in order
        self._memo: dict[sp.Expr, sp.Expr] = {}

    def of(self, *exprs: sp.Expr) -> list[sp.Expr]:
        """Forms for the expressions, in the same unknowns."""
        for _ in range(MAX_PASSES):
            self._memo, self.revised = {}, False
            forms = list(map(self._form, exprs))
            if not self.revised:
                break
        return forms

    def _form(self, expr: sp.Expr) -> sp.Expr:
        if expr not in self._memo:
            self._memo[expr] = self._convert(expr)
            if self._memo[expr] is sp.nan or self._memo[expr] is sp.zoo:
                raise ZeroDivisionError
        return self._memo[expr]

    def _argument(self, expr: sp.Expr) -> sp.Expr:
        return self.settled(self._form(expr))

    def _convert(self, expr: sp.Expr) -> sp.Expr:
        if expr in self.case.solved:
            self.rules["the given equations"] = None
            return self._form(self.case.solved[expr])
        if expr is sp.E:
            return self.exp(sp.S.One)
        if expr.is_Atom:
            return expr
        if isinstance(expr, CASES):
            return self._form(self._branch(expr))
        if expr.is_Add or expr.is_Mul:
            parts = list(map(self._form, expr.args))
            if any(part in INFINITIES for part in parts):
                raise ZeroDivisionError
            return expr.func(*parts)
        if expr.is_Pow and expr.exp.is_Integer:
            return power(self._form(expr.base), expr.exp)
        for rule, convert in (
            ("the laws of powers and logarithms", self._of_elementary),
            ("the recurrences of the gamma function", self._of_gamma),
            ("the recurrences of the incomplete beta and gamma functions", self._of_incomplete),
        ):
            if (form := convert(expr)) is not None:
                self.rules[rule] = None
                return form
        return self._opaque(expr)

    def _branch(self, expr: sp.Expr) -> sp.Expr:
        for value, condition in pieces_of(expr):
            if condition.is_Relational and not expr.is_Piecewise:
                condition = self._restated(condition)
            if self.case.ask(condition):
                return value
        return sp.nan

    def _restated(self, relation: sp.Rel) -> sp.Rel:
        """An open question in normal form, so that two spellings of one value do not lead to separate cases."""
        if has_infinite_part(relation.lhs) or has_infinite_part(relation.rhs):
            return relation
        if decide(relation, self.case.given) is not None:
            return relation
        return sp.Rel(self.meaning(self._argument(difference(relation))), 0, relation.rel_op, evaluate=False)

    def _is_zero(self, expr: sp.Expr) -> bool:
        return self.case.is_zero(self._restated(sp.Eq(expr, 0, evaluate=False)).lhs)

    def _opaque(self, expr: sp.Expr) -> sp.Expr:
        if not expr.is_Function:
            return self.unknown(expr.as_dummy(), expr)
        args = tuple(map(self._argument, expr.args))
        value = applied(expr.func, *map(self.meaning, args))
        return value if value.is_Rational else self.unknown((expr.func, args), value)

    def _of_elementary(self, expr: sp.Expr) -> sp.Expr | None:
        args = expr.args
        match expr:
            case sp.Pow():
                return self._of_power(*args)
            case Power() if abs(args[1]) * max(args[0].p, args[0].q).bit_length() <= MAX_BITS:
                return self._form(expr.multiplied_out())
            case sp.exp():
                return self.exp(self._form(args[0]))
            case sp.log():
                return self.log(self._form(args[0]))
            case sp.sinh() | sp.cosh() | sp.tanh():
                return self._form(expr.func(x := sp.Dummy()).rewrite(sp.exp).xreplace({x: args[0]}))
            case sp.LambertW():
                return sp.S.Zero if self.case.is_zero(args[0]) else self.lambert(self._argument(args[0]), *args[1:])
        return None

    def _of_power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        times = self._argument(exponent)
        if times.is_Integer:
            return power(self._form(base), times)
        if self._is_zero(base):
            return sp.S.One if self._is_zero(exponent) else sp.S.Zero
        size = self.power(self._form(base), times)
        positive = times.is_Rational or self.case.ask(self._restated(sp.Gt(base, 0, evaluate=False)))
        return size if positive else self.alternating(times) * size

    def _of_gamma(self, expr: sp.Expr) -> sp.Expr | None:
        args = expr.args
        match expr:
            case sp.loggamma():
                return -self.log(self.reciprocal_gamma(self._form(args[0])))
            case sp.polygamma() if args[0].is_Integer and args[0] >= 0:
                z = self._argument(args[1])
                if z.is_Rational and not (value := sp.polygamma(args[0], z)).has(sp.polygamma):
                    return self._form(value)
                return self.polygamma(args[0], z)
            case sp.sin() if not (z := self._argument(args[0] / sp.pi)).has(sp.pi):  # Euler's reflection formula
                return sp.pi * self.reciprocal_gamma(z) * self.reciprocal_gamma(1 - z)
            case sp.cos() if not (z := self._argument(args[0] / sp.pi)).has(sp.pi):
                return sp.pi * self.reciprocal_gamma(sp.S.Half + z) * self.reciprocal_gamma(sp.S.Half - z)
            case sp.factorial2() if args[0].is_integer and args[0].is_even is not None:
                scale = 1 if args[0].is_even else sp.sqrt(2 / sp.pi)
                return self._form(scale * 2 ** (args[0] / 2) * sp.gamma(args[0] / 2 + 1))
            case sp.harmonic() if len(args) == 1:
                return self._form(sp.polygamma(0, args[0] + 1)) + sp.EulerGamma
            case sp.binomial():
                return self._of_binomial(*args)
        pairs = gamma_factors(expr)
        return pairs and self.gammas([(self._form(z), exponent) for z, exponent in pairs])

    def _of_binomial(self, n: sp.Expr, k: sp.Expr) -> sp.Expr:
        top, count = self._argument(n), self._argument(k)
        if count.is_Integer and count <= MAX_SHIFT:
            return rising(top - count + 1, int(count)) / sp.factorial(count) if count >= 0 else sp.S.Zero
        sign = sp.S.One
        if (k.is_Integer or (n.is_integer and k.is_integer)) and self.case.ask(compared(n, "<")):
            if self.case.ask(compared(k, "<")):
                return sp.S.Zero
            top, sign = count - top - 1, self.alternating(count)
        return sign * self.gammas([(top + 1, 1), (count + 1, -1), (top - count + 1, -1)])

    def _of_incomplete(self, expr: sp.Expr) -> sp.Expr | None:
        args = expr.args
        match expr:
            case sp.erf():
                return self.erf(self._form(args[0]))
            case sp.erfc():
                return 1 - self.erf(self._form(args[0]))
            case sp.uppergamma():
                return self._upper_gamma(*args)
            case sp.lowergamma():
                return self.gammas([(self._form(args[0]), 1)]) - self._upper_gamma(*args)
            case GammaCDF():
                if self.case.is_zero(args[1]):
                    return sp.S.Zero
                return 1 - self._upper_gamma(*args) * self.reciprocal_gamma(self._form(args[0]))
            case GammaTail():
                return self._upper_gamma(*args) * self.reciprocal_gamma(args[0])
            case BetaCDF():
                return self._beta_cdf(*args)
            case sp.betainc() | sp.betainc_regularized():
                a, b, start, stop = args
                share = self._beta_cdf(a, b, stop) - self._beta_cdf(a, b, start)
                return share * self._form(sp.beta(a, b)) if isinstance(expr, sp.betainc) else share
        return None

    def _upper_gamma(self, a: sp.Expr, x: sp.Expr) -> sp.Expr:
        if self.case.is_zero(x):
            return self.gammas([(self._form(a), 1)])
        return self.upper_gamma(self._argument(a), self._argument(x))

    def _beta_cdf(self, a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr:
        for vanishing, value in ((x, sp.S.Zero), (1 - x, sp.S.One), (a, sp.S.One), (b, sp.S.Zero)):
            if self.case.is_zero(vanishing):
                return value
        return self.beta_cdf(*map(self._argument, (a, b, x)))
