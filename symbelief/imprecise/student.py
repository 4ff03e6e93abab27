"""The Student laws of the mean and the next observation of a Normal model whose mean and variance are both unknown."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import big_gamma, power, substitute
from symbelief.exact.special import BetaCDF
from symbelief.imprecise.formulas import normal_update
from symbelief.imprecise.patch import Patch, coordinate
from symbelief.models import ConjugatePrior, Normal
from symbelief.proof.refine import refine

if TYPE_CHECKING:
    from symbelief.imprecise.prior import ImprecisePrior


def is_student(prior: ImprecisePrior) -> bool:
    """Whether the posteriors are Normal-gamma, so that the mean and the next observation have Student laws."""
    return isinstance(prior.model, Normal) and len(prior.model.statistic) == 2 and not prior.sample.uncertain


def moments(prior: ImprecisePrior, patch: Patch) -> tuple[sp.Expr, sp.Expr]:
    """The updated mean and variance, in the coordinates of a patch."""
    location, square = prior.updated(patch)
    if patch.strength in patch.spans and (size := prior.sample.size).is_positive:
        # Terms that do not cancel keep the ranges of a search tight.
        (mean, second), (average, power_mean) = patch.mean, (total / size for total in prior.sample.total)
        spreads = power_mean - average**2, sp.expand(second - mean**2)
        return normal_update(patch.strength, size, average, spreads[0], mean, spreads[1])
    variance = square - location**2
    return location, compact(variance) if prior.sample.free_symbols else sp.expand(variance)


def student_law(prior: ImprecisePrior, patch: Patch, centred: sp.Symbol) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
    """The updated strength, and the location and the spread of the law of the mean or the observation."""
    n, (location, variance) = patch.strength + prior.sample.size, moments(prior, patch)
    return n, location, variance * (n + 1 if centred == prior.model.variable else 1)


def prevision(prior: ImprecisePrior, patch: Patch, expect: Callable[[Any], sp.Expr], given: Conditions) -> sp.Expr:
    """A prevision under one posterior. It is derived in the updated moments, in which powers cancel at sight."""
    size = patch.strength + prior.sample.size
    n, m, v = size if size.is_number else coordinate("n", True), coordinate("m", False), coordinate("v", True)
    formula = expect(ConjugatePrior(prior.model, n, (m, m**2 + v), given))
    values = dict(zip((m, v), moments(prior, patch), strict=True)) | ({} if size.is_number else {n: size})
    return refine(substitute(formula, values), (*given, *patch.ranges))


def student_constant(n: sp.Expr) -> sp.Expr:
    """The factor that turns `student_kernel` into the predictive density."""
    return big_gamma((n + 4) / 2) / big_gamma((n + 3) / 2) / sp.sqrt(sp.pi * (n + 1))


def student_density(n: sp.Expr, distance: sp.Expr, variance: sp.Expr) -> sp.Expr:
    """The predictive density. For a whole n this form takes one square root, into which every surd has gone."""
    width = sp.expand((n + 1) * variance)
    powers = power(width, (n + 3) / 2) * power(sp.expand(width + distance**2), -(n + 4) / 2)
    return big_gamma((n + 4) / 2) / big_gamma((n + 3) / 2) / sp.sqrt(sp.pi) * powers


def student_cdf(n: sp.Expr, location: sp.Expr, spread: sp.Expr, x: sp.Expr) -> sp.Expr:
    """The distribution function of the mean if ``spread`` is the updated variance, in a form that has no kink."""
    if x in INFINITIES:
        return sp.Integer(x == sp.oo)
    share = (1 + compact(x - location) / sp.sqrt(_reach(location, spread, x))) / 2
    return BetaCDF((n + 3) / 2, (n + 3) / 2, share, evaluate=False)


def student_distance(n: sp.Expr, location: sp.Expr, spread: sp.Expr, x: sp.Expr) -> sp.Expr:
    """The expected distance from x under `student_cdf`."""
    scale = big_gamma(n / 2 + 1) / big_gamma((n + 3) / 2) / sp.sqrt(sp.pi)
    powers = power(spread, (n + 3) / 2) * power(_reach(location, spread, x), -n / 2 - 1)
    return compact(x - location) * (2 * student_cdf(n, location, spread, x) - 1) + scale * powers


def _reach(location: sp.Expr, spread: sp.Expr, x: sp.Expr) -> sp.Expr:
    total = compact(x - location) ** 2 + spread
    return sp.expand(total) if total.is_polynomial() else total


def held(f: sp.Expr, point: Substitution) -> sp.Expr:
    """f at a point, with its distribution functions not written out as sums, which are long and cancel."""
    moved = {cdf: sp.Tuple(*cdf.args).xreplace(point) for cdf in f.atoms(BetaCDF)}
    kept = {cdf: BetaCDF(*args, evaluate=args[2].is_Rational) for cdf, args in moved.items()}
    return f.xreplace(kept | point)
