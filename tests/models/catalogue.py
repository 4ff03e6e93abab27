"""One row for each family. Every row runs through the conformance suites."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp
from scipy import stats

import symbelief as sb

a, b, c = sp.symbols("a b c")
R = sp.Rational


@dataclass
class Row:
    model: sb.Model
    at: dict  # parameters at which to compare with SciPy
    reference: Callable  # parameters, as floats -> the SciPy distribution
    data: list
    mean: object = None  # a prior mean of the statistic


def by_hand_pareto():
    x, space = sp.Symbol("x"), {a: sp.Interval.open(0, sp.oo)}
    form = {"carrier": 1 / x, "statistic": sp.log(x), "natural": -a, "log_partition": -sp.log(a)}
    return sb.ExponentialFamily(x, sp.Interval(1, sp.oo), space, **form)


class Labelled:
    def __init__(self, *chances):
        self.pmf = dict(zip("rgb", chances, strict=True)).get


CHANCES = {a: R(1, 2), b: R(1, 3), c: R(1, 6)}
LABELS = {"r": a, "g": b, "b": c}
COVARIANCE = [[2, 1], [1, 3]]

ROWS = {
    "Bernoulli": Row(sb.Bernoulli(a), {a: R(3, 10)}, stats.bernoulli, [1, 0, 1], R(1, 2)),
    "Bernoulli by log-odds": Row(
        sb.Bernoulli(1 / (1 + sp.exp(-a))),
        {a: R(1, 2)},
        lambda a: stats.bernoulli(stats.logistic.cdf(a)),
        [1, 0, 1],
        R(1, 2),
    ),
    "Binomial": Row(sb.Binomial(5, a), {a: R(3, 10)}, lambda a: stats.binom(5, a), [2, 5, 0], 2),
    "Poisson": Row(sb.Poisson(a), {a: R(5, 2)}, stats.poisson, [2, 0, 4], 3),
    "Poisson with exposure": Row(sb.Poisson(3 * a), {a: R(1, 2)}, lambda a: stats.poisson(3 * a), [2, 0, 4], 3),
    "Geometric": Row(sb.Geometric(a), {a: R(3, 10)}, lambda a: stats.geom(a, loc=-1), [2, 0, 4], 2),
    "NegativeBinomial": Row(sb.NegativeBinomial(3, a), {a: R(2, 5)}, lambda a: stats.nbinom(3, a), [2, 0, 4], 2),
    "Exponential": Row(sb.Exponential(a), {a: R(3, 2)}, lambda a: stats.expon(scale=1 / a), [2, 0.5, 1], 2),
    "Exponential by scale": Row(sb.Exponential(1 / a), {a: 2}, lambda a: stats.expon(scale=a), [2, 0.5, 1], 2),
    "Gamma rate": Row(sb.Gamma(2.5, a), {a: R(3, 2)}, lambda a: stats.gamma(2.5, scale=1 / a), [2, 0.5, 1], 2),
    "Gamma shape": Row(sb.Gamma(a, 2), {a: R(3, 2)}, lambda a: stats.gamma(a, scale=0.5), [2, 0.5, 3], R(1, 2)),
    "Gamma both": Row(sb.Gamma(a, b), {a: R(5, 2), b: 2}, lambda a, b: stats.gamma(a, scale=1 / b), [2, 0.5, 3]),
    "Normal mean": Row(sb.Normal(a, variance=4), {a: R(1, 2)}, lambda a: stats.norm(a, 2), [2, -0.5, 1], 1),
    "Normal centred": Row(sb.Normal(0, precision=a), {a: R(1, 4)}, lambda a: stats.norm(0, a**-0.5), [2, -1, 1], 2),
    "Normal variance": Row(sb.Normal(1, variance=a), {a: 3}, lambda a: stats.norm(1, a**0.5), [2, -0.5, 1], 2),
    "Normal both": Row(
        sb.Normal(a, precision=b), {a: 1, b: R(1, 2)}, lambda a, b: stats.norm(a, b**-0.5), [2, -0.5, 1], (1, 3)
    ),
    "Normal by deviation": Row(sb.Normal(a, variance=b**2), {a: 1, b: 2}, stats.norm, [2, -0.5, 1], (1, 3)),
    "Uniform upper": Row(sb.Uniform(0, a), {a: 3}, lambda a: stats.uniform(0, a), [2, 0.5, 1]),
    "Uniform both": Row(sb.Uniform(a, b), {a: -1, b: 3}, lambda a, b: stats.uniform(a, b - a), [2, 0.5, 1]),
    "Categorical": Row(sb.Categorical(LABELS), CHANCES, Labelled, ["r", "g", "r", "b"], [R(1, 3)] * 3),
    "Multinomial": Row(
        sb.Multinomial(3, LABELS), CHANCES, lambda *p: stats.multinomial(3, p), [(1, 2, 0), (1, 1, 1)], [1, 1, 1]
    ),
    "MultivariateNormal": Row(
        sb.MultivariateNormal([a, b], covariance=COVARIANCE),
        {a: 1, b: -1},
        lambda *mean: stats.multivariate_normal(mean, COVARIANCE),
        [(0, 1), (1, -0.5)],
        (0, 1),
    ),
    "declared Pareto": Row(by_hand_pareto(), {a: R(5, 2)}, stats.pareto, [2, 1.5, 3], 1),
}


def rows(wanted=lambda row: True):
    return [name for name, row in ROWS.items() if wanted(row)]


def reference_density(row, parameters, x):
    law = row.reference(*map(float, parameters))
    return (law.pmf if row.model.discrete else law.pdf)(x)
