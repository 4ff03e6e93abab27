"""Attributes under an exponential family and a set of conjugate priors: by default the Normal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from symbelief.classify.routines import routine_for
from symbelief.classify.table import MISSING, Column, as_numbers
from symbelief.errors import InvalidInput
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import to_ball
from symbelief.exact.numbers import exact
from symbelief.imprecise import ImprecisePrior, MomentBox
from symbelief.imprecise.formulas import normal_update, peak_variance, student_excess
from symbelief.imprecise.student import student_constant
from symbelief.models import Normal, columns
from symbelief.models.sample import Sample

ROUNDING = 2.0**-46  # over a hundred times the error of one operation in floats
LEAST_VARIANCE_SHARE = sp.Rational(1, 10)
BALL_BITS = 200
FEW_VALUES = 2
WIDEST_BRACKET = 1e-4
TOLERATED_BLUR = 1e-3


@dataclass(frozen=True)
class Statistics:
    """The summed sufficient statistic of a column in each class, and the prior set if the user gave one."""

    name: str
    prior: ImprecisePrior | None
    samples: tuple[Sample, ...] = ()

    def updated(self, column: Column, labels: np.ndarray, classes: int) -> "Statistics":
        values = as_numbers(column, self.name)
        fresh = [self._read(values[(labels == label) & (values == values)]) for label in range(classes)]
        pooled = (_pooled([*self.samples[label : label + 1], sample]) for label, sample in enumerate(fresh))
        return replace(self, samples=tuple(pooled))

    def _read(self, values: np.ndarray) -> Sample:
        if self.prior is None and values.dtype != object and len(values):
            return Sample(sp.Integer(len(values)), tuple(map(exact, columns.Column(values).power_sums)))
        try:
            return (self.prior.model if self.prior else _normal()).read(values)
        except InvalidInput as error:
            raise InvalidInput(f"{self.name}, among the rows of one class: {error}") from None

    def cells(self, column: Column, s: sp.Rational) -> "FamilyCells | None":
        """The column ready to classify, or None if a default prior set has no spread to take its scale from."""
        values = as_numbers(column, self.name)
        if self.prior is not None:
            if box := _as_box(self.prior):
                return NormalCells(self.name, box, self.samples, values)
            return FamilyCells(self.name, self.prior, self.samples, values)
        mean, variance = _moments(_pooled(self.samples))
        if variance == 0:
            return None
        box = Box(s, mean, sp.sqrt(variance, evaluate=False), variance * LEAST_VARIANCE_SHARE, variance)
        return NormalCells(self.name, box, self.samples, values)


class Box(NamedTuple):
    """A Normal prior set in plain numbers. Most rows need no more, and an `ImprecisePrior` is slow to build."""

    strength: sp.Expr
    centre: sp.Expr
    reach: sp.Expr
    least_variance: sp.Expr
    most_variance: sp.Expr

    def update(self, sample: Sample) -> ImprecisePrior:
        reach = self.reach.doit()  # a root that is left unevaluated would change its form when pickled
        means = self.centre - reach, self.centre + reach
        box = MomentBox(means, (self.least_variance, self.most_variance))
        return ImprecisePrior(_normal(), self.strength, box).update(sample)


class FamilyCells:
    """A column to classify, under any set of priors. Its floats come from the exact bounds."""

    sharpens = False

    def __init__(self, name: str, prior: Any, samples: tuple[Sample, ...], values: np.ndarray) -> None:
        self.name, self.prior, self.samples, self.values = name, prior, samples, values
        self.present = values == values
        self._known: dict[tuple[Any, int], tuple[sp.Expr, sp.Expr]] = {}

    def bounds(self, row: int, label: int) -> tuple[sp.Expr, sp.Expr]:
        """The exact lower and upper predictive."""
        if (key := (self.values[row], label)) not in self._known:
            self._known[key] = self.prior.update(self.samples[label]).predictive_bounds(exact(key[0]))
        return self._known[key]

    def logs(self, rows: np.ndarray, pieces: int) -> np.ndarray:
        """Floats below and above the log of the lower predictive, then of the upper one: 4 by classes by rows."""
        codes, table = self._tabulated
        return table[:, :, codes[rows]]

    def central(self, rows: np.ndarray) -> np.ndarray:
        """The logarithm of the predictive midway between the bounds."""
        _, lower, upper, _ = self.logs(rows, 1)
        return np.logaddexp(lower, upper)

    @cached_property
    def _tabulated(self) -> tuple[np.ndarray, np.ndarray]:
        distinct, firsts, inverse = np.unique(self.values[self.present], return_index=True, return_inverse=True)
        try:
            self.prior.model.read(distinct)
        except InvalidInput as error:
            raise InvalidInput(f"{self.name}, among its distinct values: {error}") from None
        codes = np.full(len(self.values), MISSING)
        codes[self.present] = inverse
        table = np.zeros((4, len(self.samples), len(distinct) + 1))
        for label in range(len(self.samples)):
            table[:, label, :-1] = self._log_bounds(np.flatnonzero(self.present)[firsts], label)
        slack = np.nan_to_num(ROUNDING * (1 + abs(table[:, :, :-1])), posinf=0)
        table[:, :, :-1] += np.array([-1, 1, -1, 1])[:, None, None] * slack
        return codes, table

    def _log_bounds(self, rows: np.ndarray, label: int) -> np.ndarray:
        """The ends of a bracket around each of the two logarithms: 4 by rows."""
        routine = routine_for(self.prior.update(self.samples[label])) if len(rows) > FEW_VALUES else None
        logs = []
        with precision(BALL_BITS):
            for row in rows:
                balls = routine(to_ball(exact(self.values[row]))) if routine else []
                if balls and all(ball.is_finite() and ball.rad() < WIDEST_BRACKET for ball in balls):
                    logs += [float(end) for ball in balls for end in (ball.lower(), ball.upper())]
                else:
                    exactly = [-np.inf if f == 0 else float(sp.log(f.evalf(30))) for f in self.bounds(row, label)]
                    logs += np.repeat(exactly, 2).tolist()
        return np.array(logs).reshape(-1, 4).T


class NormalCells(FamilyCells):
    """A Normal column under a `MomentBox`. Its floats bracket the exact bounds, more tightly the more pieces are used.

    They are in units of the largest prior deviation, from the centre of the box, which changes no comparison.
    """

    sharpens = True

    def __init__(self, name: str, box: Box, samples: tuple[Sample, ...], values: np.ndarray) -> None:
        super().__init__(name, box, samples, values)
        centre, unit = box.centre, sp.sqrt(box.most_variance.evalf(30))
        self.unit, self.strength = unit, float(box.strength)
        self.reach, self.least = float(box.reach.evalf(30) / unit), float(box.least_variance / box.most_variance)
        summaries = [
            (each.size, (average - centre) / unit, spread / box.most_variance, _constant(box.strength + each.size))
            for each, (average, spread) in zip(samples, map(_moments, samples), strict=True)
        ]
        # Classes run along the first axis, rows along the second and pieces of the box along the third.
        self.size, self.average, self.spread, constants = np.array(summaries, float).T[:, :, None, None]
        self.log_constant = np.log(constants)
        floats = np.where(self.present, values.astype(float), float(centre))
        self.z = (floats - float(centre)) / float(unit)
        # How far z may be from the exact value that was typed.
        typing = 4e-15 * abs(floats) + np.minimum(2e-15, 2e-9 * abs(floats))
        self.blur = (typing + 1e-15 * abs(float(centre))) / float(unit)

    def logs(self, rows: np.ndarray, pieces: int) -> np.ndarray:
        if pieces > 1:  # a large offset would blur what more pieces sharpen
            for row in rows[self.blur[rows] * pieces > TOLERATED_BLUR]:
                if self.present[row]:
                    self.z[row], self.blur[row] = float((exact(self.values[row]) - self.prior.centre) / self.unit), 0
        z, n, average = self.z[rows, None], self.strength + self.size, self.average
        grid = np.linspace(-self.reach, self.reach, pieces + 1)
        least, most = self._envelope(z, grid[:-1], grid[1:])
        low, high = self._envelope(z, grid, grid)
        logs = np.array([least.min(axis=2), low.min(axis=2), high.max(axis=2), most.max(axis=2)])
        # The logarithm's slope in the distance is at most this, and conflict only raises the variance.
        _, narrowest = self._update(average, self.least)
        slope = (n + 4) / np.sqrt((n + 1) * narrowest)
        error = slope * (self.blur[rows, None] + ROUNDING * (abs(z) + abs(average) + self.reach))
        error = error[:, :, 0] + ROUNDING * (100 + abs(logs).sum(axis=0) + abs(np.log(narrowest))[:, 0])
        return np.where(self.present[rows], logs + np.multiply.outer([-1, 1, -1, 1], error), 0)

    def central(self, rows: np.ndarray) -> np.ndarray:
        """The logarithm of the predictive under the prior at the centre of the box."""
        location, variance = self._update(0, (self.least + 1) / 2)
        return self._log_density(self.z[rows, None] - location, variance)[:, :, 0] * self.present[rows]

    def _envelope(self, z: np.ndarray, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Bounds on the log density for prior means from left to right; exact where the two coincide.

        The density falls with the distance and has one peak in the variance, so each may be bounded on its own.
        """
        (start, at_left), (end, at_right) = self._update(left, 1), self._update(right, 1)
        widest, narrowest = (
            np.maximum(at_left, at_right),
            self._update(np.clip(self.average, left, right), self.least)[1],
        )
        near, far = np.clip(z, start, end) - z, np.maximum(z - start, end - z)
        best = np.clip(peak_variance(self.strength + self.size, near), narrowest, widest)
        least = np.minimum(self._log_density(far, narrowest), self._log_density(far, widest))
        return least, self._log_density(near, best)

    def _update(self, mean: Any, variance: float) -> tuple[np.ndarray, np.ndarray]:
        return normal_update(self.strength, self.size, self.average, self.spread, mean, variance)

    def _log_density(self, distance: np.ndarray, variance: np.ndarray) -> np.ndarray:
        n = self.strength + self.size
        return self.log_constant - (np.log(variance) + (n + 4) * np.log1p(student_excess(n, distance, variance))) / 2


def _moments(sample: Sample) -> tuple[sp.Expr, sp.Expr]:
    """The average and the mean squared distance from it; both 0 without data."""
    total, squares = (part / max(sample.size, 1) for part in sample.total)
    return total, squares - total**2


def _pooled(samples: Sequence[Sample]) -> Sample:
    totals = zip(*(each.total for each in samples), strict=True)
    return Sample(sum(each.size for each in samples), tuple(sp.Add(*parts) for parts in totals))


def _normal() -> Normal:
    return Normal(sp.Symbol("mu"), variance=sp.Symbol("v"))


@lru_cache
def _constant(n: sp.Expr) -> float:
    return float(student_constant(n))


def _as_box(prior: ImprecisePrior) -> Box | None:
    """The prior set, if it is a bounded `MomentBox` with one strength and no data."""
    box: Any = prior.mean_statistic
    if type(box) is not MomentBox or isinstance(prior.strength, sp.Set) or prior.sample.size:
        return None
    low, high, least, most = box.mean.inf, box.mean.sup, box.variance.inf, box.variance.sup
    bounded = least > 0 and all(end.is_finite for end in (low, high, most))
    return Box(prior.strength, (low + high) / 2, (high - low) / 2, least, most) if bounded else None
