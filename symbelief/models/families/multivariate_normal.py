"""Normal vectors with a known covariance."""

from functools import cached_property
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.numbers import Number
from symbelief.models.families.base import NamedExponential
from symbelief.models.gambles import is_indicator
from symbelief.models.law import Law
from symbelief.models.sample import Point, Sample, Vector, as_vector, is_sequence


class MultivariateNormal(NamedExponential):
    """f(x) = exp(-(x - mean)' covariance**-1 (x - mean) / 2) / sqrt(det(2 pi covariance)), with a known covariance.

    >>> a, b = sp.symbols("a b")
    >>> plane = MultivariateNormal([a, b], covariance=[[2, 1], [1, 2]])
    >>> plane.maximiser(plane.read([(0, 1), (1, 3)]))
    {a: 1/2, b: 2}
    """

    mean: Vector
    covariance: sp.ImmutableMatrix
    precision: sp.ImmutableMatrix
    _quadratic: tuple[sp.ImmutableMatrix, sp.Expr]

    def __init__(self, mean: Any, *, covariance: Any, known: Any = ()) -> None:
        self._begin(known)
        if not is_sequence(mean):
            raise InvalidInput("the mean must be a sequence; use Normal for a single number")
        self.arguments["mean"] = m = tuple(self._exact(part, "mean") for part in mean)
        self._bind_covariance(covariance, len(m))
        for part in m:
            self._bind("mean", part, sp.Interval(-sp.oo, sp.oo))
        if 0 < len(self._space) < len(m):
            raise InvalidInput("the components of the mean must be all unknown or all known")
        x = self._observe(sp.ProductSet(*[sp.S.Reals] * len(m)), len(m))
        self._set(mean=m, dimension=len(m))
        self._form(
            statistic=x,
            natural=list(self.precision * sp.Matrix(m)),
            log_partition=self._form_of(m) / 2,
            mean=m,
        )

    @cached_property
    def density(self) -> sp.Expr:
        return self._bell(self.variable, self.mean)

    @cached_property
    def carrier(self) -> sp.Expr:
        return self._bell(self.variable, [0] * len(self.mean))

    def _bind_covariance(self, covariance: Any, size: int) -> None:
        rows = covariance.tolist() if isinstance(covariance, sp.MatrixBase) else covariance
        if not is_sequence(rows) or len(rows) != size:
            raise InvalidInput(f"the covariance must be a {size} by {size} matrix")
        self.arguments["covariance"] = rows = tuple(as_vector(row, size, "a row of the covariance") for row in rows)
        matrix = sp.ImmutableMatrix(rows)
        self._set(_known=self._known_with(matrix))
        minors = [matrix[:k, :k].det() > 0 for k in range(1, size + 1)]
        self._require([sp.S(matrix == matrix.T), *minors], "the covariance must be symmetric and positive definite")
        quadratic = (matrix.adjugate(), compact(matrix.det())) if matrix.free_symbols else (matrix.inv(), sp.S.One)
        self._set(covariance=matrix, precision=quadratic[0] / quadratic[1], _quadratic=quadratic)

    def _form_of(self, vector: Any) -> sp.Expr:
        """The quadratic form of the precision, over a common denominator if that holds symbols."""
        weights, bottom = self._quadratic
        return sp.Add(*(weights[i, j] * a * b for i, a in enumerate(vector) for j, b in enumerate(vector))) / bottom

    def _bell(self, x: Any, centre: Any, scale: sp.Expr = sp.S.One) -> sp.Expr:
        """The Normal density whose covariance is ``scale`` times this one."""
        volume = (2 * sp.pi * scale) ** sp.Rational(len(x), 2) * sp.sqrt(self.covariance.det())
        return sp.exp(self._exponent(x, centre, scale)) / volume

    def _exponent(self, x: Any, centre: Any, scale: sp.Expr) -> sp.Expr:
        return sp.Mul(-sp.S.Half, 1 / scale, self._form_of([a - b for a, b in zip(x, centre, strict=True)]))

    def half_space(self, gamble: sp.Expr, variables: Vector, centre: Vector, scale: sp.Expr) -> sp.Expr | None:
        """The chance of a linear inequality in variables that are Normal, with ``scale`` times this covariance."""
        if not (is_indicator(gamble) and hasattr(event := gamble.args[0].cond, "gts")):
            return None
        margin = event.gts - event.lts
        if not (all(x.is_Symbol for x in variables) and margin.is_polynomial(*variables)):
            return None
        slopes = sp.Matrix([sp.expand(margin.diff(x)) for x in variables])
        if slopes.free_symbols or slopes.is_zero_matrix is not False:
            return None
        expected = margin.xreplace(dict(zip(variables, centre, strict=True)))
        return (1 + sp.erf(compact(expected) / sp.sqrt(compact(2 * scale * slopes.dot(self.covariance * slopes))))) / 2

    def _expectation(self, gamble: sp.Expr, facts: Conditions) -> sp.Expr:
        return self.half_space(gamble, self.variable, self.mean, sp.S.One) or super()._expectation(gamble, facts)

    def kernel(self, size: sp.Expr, total: Vector) -> sp.Expr:
        if size == 0 or not self.parameters:
            return sp.S.One
        centre = [part / size for part in total]
        return sp.exp(self._exponent(self.mean, centre, 1 / size) + self._form_of(total) / (2 * size))

    def ridge(self, sample: Sample, held: sp.Symbol) -> Substitution | None:
        if set(self.mean) != set(self.parameters):
            return None
        i, centre = self.mean.index(held), [part / sample.size for part in sample.total]
        slopes = self.covariance.row(i) / self.covariance[i, i]
        return {x: c + k * (held - centre[i]) for x, c, k in zip(self.mean, centre, slopes, strict=True) if x != held}

    def textbook_predictive(self, strength: sp.Expr, total: Vector, point: Point) -> sp.Expr:
        return self._bell(point, [part / strength for part in total], (strength + 1) / strength)

    @property
    def discrete(self) -> bool:
        return False

    def _point(self, value: Any) -> tuple[Point, Conditions]:
        return self.as_statistic(value, "an observation"), ()

    def _density_at(self, point: Point) -> sp.Expr:
        return self._at(self.density, point)

    def margins(self, size: sp.Expr, total: Vector) -> Vector:
        return ()

    def normaliser(self, strength: sp.Expr, total: Vector) -> sp.Expr:
        spread = sp.sqrt(self.covariance.det()) * (strength / (2 * sp.pi)) ** sp.Rational(len(total), 2)
        return spread * sp.exp(-self._form_of(total) / (2 * strength))

    def conjugate_law(self, strength: sp.Expr, total: Vector) -> Law:
        mean = sp.Tuple(*(part / strength for part in total))
        return Law("Normal", sp.Tuple(*self.mean), mean=mean, covariance=self.covariance / strength)

    def sum_of(self, draws: Number) -> "MultivariateNormal":
        mean = [draws * part for part in self.mean]
        return MultivariateNormal(mean, covariance=draws * self.covariance, known=self._known_with(draws))

    def _cells(self) -> list[Any]:
        return [sp.Tuple(*self.mean), self.covariance]
