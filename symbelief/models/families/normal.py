"""The Normal family, with either parameter or both unknown."""

from functools import cached_property
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Substitution
from symbelief.exact.numbers import Number
from symbelief.exact.powers import big_gamma
from symbelief.models.algebra import logarithm, product_of
from symbelief.models.families.base import NamedExponential
from symbelief.models.law import Law
from symbelief.models.sample import Point, Sample, Vector
from symbelief.models.spaces import positive
from symbelief.notation.display import Formula


class Normal(NamedExponential):
    """f(x) = exp(-(x - mean)**2 / (2 variance)) / sqrt(2 pi variance). Give the variance or the precision, by name.

    The statistic is x if only the mean is unknown, (x - mean)**2 if only the spread is, and (x, x**2) if both are.

    >>> Normal(sp.Symbol("mu"), variance=1).cdf(0)
    1/2 - erf(sqrt(2)*mu/2)/2
    """

    mean: sp.Expr
    variance: sp.Expr
    precision: sp.Expr
    _deviation: sp.Expr

    def __init__(self, mean: Number, *, variance: Number = None, precision: Number = None, known: Any = ()) -> None:
        if (variance is None) == (precision is None):
            raise InvalidInput("give exactly one of variance=... and precision=...")
        self._begin(known)
        m = self._argument("mean", mean, sp.Interval(-sp.oo, sp.oo))
        if precision is None:
            v = self._argument("variance", variance, positive())
            log_v, root_v = logarithm(v), self._on_positives(sp.sqrt, v)
        else:
            v = 1 / self._argument("precision", precision, positive())
            log_v, root_v = -logarithm(1 / v), 1 / self._on_positives(sp.sqrt, 1 / v)
        x = self._observe(sp.Interval(-sp.oo, sp.oo))
        self._set(mean=m, variance=v, precision=1 / v, _deviation=root_v)
        if not self._is_unknown(v):
            self._form(statistic=[x], natural=[m / v], log_partition=m**2 / (2 * v), mean=[m])
        elif not self._is_unknown(m):
            self._form(statistic=[(x - m) ** 2], natural=[-1 / (2 * v)], log_partition=log_v / 2, mean=[v])
        else:
            self._form(
                statistic=[x, x**2],
                natural=[m / v, -1 / (2 * v)],
                log_partition=m**2 / (2 * v) + log_v / 2,
                mean=[m, m**2 + v],
            )

    @cached_property
    def density(self) -> sp.Expr:
        return self._bell(self.mean)

    @cached_property
    def carrier(self) -> sp.Expr:
        return 1 / sp.sqrt(2 * sp.pi) if self._is_unknown(self.variance) else self._bell(sp.S.Zero)

    def _bell(self, centre: sp.Expr) -> sp.Expr:
        return sp.exp(-((self.variable - centre) ** 2) / (2 * self.variance)) / sp.sqrt(2 * sp.pi) / self._deviation

    def _cdf(self, x: sp.Expr) -> sp.Expr:
        z = (x - self.mean) / (sp.sqrt(2) * self._deviation)
        # All that SymPy's slow evaluation would do with a symbolic argument is to pull out its sign.
        sign = -1 if z.could_extract_minus_sign() else 1
        return (1 + sign * sp.erf(sign * z, evaluate=z.is_number)) / 2

    def margins(self, size: sp.Expr, total: Vector) -> Vector:
        if len(total) == 2:
            return (size * total[1] - total[0] ** 2,)
        return total if self._is_unknown(self.variance) else ()

    def ridge(self, sample: Sample, held: sp.Symbol) -> Substitution | None:
        mean, square = (part / sample.size for part in sample.total)
        spread = compact(square - mean**2) + (self.mean - mean) ** 2
        return self._other(held, *((self.variance, spread) if self.mean.has(held) else (self.mean, mean)))

    def normaliser(self, strength: sp.Expr, total: Vector) -> sp.Expr:
        n, v = strength, self.variance
        if not self._is_unknown(v):
            return sp.sqrt(n * v) / sp.sqrt(2 * sp.pi) * sp.exp(-(total[0] ** 2) / (2 * n * v))
        shape, rate = self._gamma_part(n, total)
        return 2 * rate**shape / sp.gamma(shape) * (sp.sqrt(n) / sp.sqrt(2 * sp.pi) if len(total) == 2 else 1)

    def _gamma_part(self, n: sp.Expr, total: Vector) -> tuple[sp.Expr, sp.Expr]:
        """The shape and the rate of the precision's prior."""
        return ((n + 3) / 2, (total[1] - total[0] ** 2 / n) / 2) if len(total) == 2 else (n / 2 + 1, total[0] / 2)

    def conjugate_law(self, strength: sp.Expr, total: Vector) -> Law:
        if not self._is_unknown(self.variance):
            return Law("Normal", self.mean, mean=total[0] / strength, variance=self.variance / strength)
        shape, rate = self._gamma_part(strength, total)
        name, spread, last = (
            ("Gamma", self.precision, "rate")
            if "precision" in self.arguments
            else ("InverseGamma", self.variance, "scale")
        )
        if len(total) == 1:
            return Law(name, spread, shape=shape, **{last: rate})
        subject = sp.Tuple(self.mean, spread)
        return Law(f"Normal{name}", subject, mean=total[0] / strength, strength=strength, shape=shape, **{last: rate})

    def textbook_predictive(self, strength: sp.Expr, total: Vector, point: Point) -> sp.Expr:
        n, mean = strength, total[0] / strength
        if not self._is_unknown(self.variance):
            spread = 2 * self.variance * (n + 1) / n
            return sp.exp(-((point - mean) ** 2) / spread) / sp.sqrt(sp.pi * spread)
        if len(total) == 1:
            return _student(point - self.mean, freedom=n + 2, spread=total)
        return _student(point - mean, freedom=n + 3, spread=(n + 1, total[1] / n - mean**2))

    def _cells(self) -> list[Any]:
        return [self.mean, Formula("precision", self.precision) if "precision" in self.arguments else self.variance]

    def sum_of(self, draws: Number) -> "Normal":
        return Normal(draws * self.mean, variance=draws * self.variance, known=self._known_with(draws))


def _student(offset: sp.Expr, freedom: sp.Expr, spread: Vector) -> sp.Expr:
    """Student's density. The product of the spread is the degrees of freedom times the squared scale."""
    shape = (freedom + 1) / 2
    gammas = big_gamma(shape) / big_gamma(freedom / 2)
    roots = [(factor, -sp.S.Half) for factor in (sp.pi, *spread)]
    base = 1 + product_of(sp.S.One, [(offset, sp.Integer(2)), *((factor, -sp.S.One) for factor in spread)])
    return product_of(gammas, [*roots, (base, -shape)])
