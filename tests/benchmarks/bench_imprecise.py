"""Bounds over sets of priors, beside a multi-start search in floats and `sympy.integrate`."""

import numpy as np
import sympy as sp
from scipy import optimize, special, stats

import symbelief as sb
from tests.benchmarks.harness import Case

theta, mu, v, n, s, y = sp.symbols("theta mu v n s y")
DATA = [1, 2, 0.5, -1, 3]


def multi_start(f, *box):
    """Both extremes, each as the best of ten local searches."""
    starts = np.random.default_rng(0).uniform(*np.transpose(box), (10, len(box)))
    return [
        sign * min(optimize.minimize(lambda p, sign=sign: sign * f(*p), start, bounds=box).fun for start in starts)
        for sign in (1, -1)
    ]


def student(mean, variance, strength=2):
    size = strength + len(DATA)
    location = (strength * mean + sum(DATA)) / size
    spread = (strength * (variance + mean**2) + np.dot(DATA, DATA)) / size - location**2
    return stats.t.pdf(0.7, size + 3, location, np.sqrt((size + 1) / (size + 3) * spread))


def integrated_mean():
    """The posterior mean of a Poisson rate under one prior, where a bound would still have to be found."""
    rate, strength, mean = sp.symbols("rate strength mean", positive=True)
    kernel = rate ** (strength * mean + 7) * sp.exp(-(strength + 3) * rate)
    return sp.gammasimp(sp.integrate(rate * kernel, (rate, 0, sp.oo)) / sp.integrate(kernel, (rate, 0, sp.oo)))


def between(strength, mean):
    a, b = 2 + strength * mean, 1 + strength * (1 - mean)
    return special.betainc(a, b, 0.7) - special.betainc(a, b, 0.5)


def certified(prior, f):
    return [sb.enclose(bound, digits=30) for bound in prior.update([1, 0, 1]).bounds(f)]


def cases():
    coin, means, window = sb.Bernoulli(theta), sp.Interval(0.25, 0.75), sp.Interval(0.5, 0.7)
    fixed, ranging = sb.ImprecisePrior(coin, 2, sp.Interval(0, 1)), sb.ImprecisePrior(coin, sp.Interval(1, 4), means)
    symbolic = sb.ImprecisePrior(coin, s, sp.Interval(0, 1))
    counts = sb.ImprecisePrior(sb.Poisson(theta), s, sp.Interval(1, 10))
    rates = sb.ImprecisePrior(sb.Poisson(theta), sp.Interval(1, 4), sp.Interval(1, 6))
    box = sb.MomentBox(mean=(-1, 1), variance=(1, 4))
    normal, conflicting = (sb.ImprecisePrior(sb.Normal(mu, variance=v), strength, box) for strength in (2, (1, 4)))
    many = sb.IDM(range(10_000)).update({k: k % 7 for k in range(10_000)})
    gamble = {k: k % 101 / 10 for k in range(10_000)}
    weighted = sp.Add(*(sp.Rational(k % 101, 10) * many.chance(k) for k in range(10_000)))
    return [
        Case(
            "update and linear bound, interval of strengths",
            lambda: ranging.update([1, 0, 1]).lower(theta),
            within=0.02,
            cold=True,
        ),
        Case(
            "update and linear bound, symbolic",
            lambda: symbolic.update(sb.Summary(size=n, total=y)).lower(theta),
            within=0.02,
            cold=True,
        ),
        Case(
            "update and linear bound, Poisson, symbolic strength",
            lambda: counts.update([1, 4, 3]).lower(theta),
            {"sympy.integrate": integrated_mean},
            times=50,
            within=0.02,
            cold=True,
        ),
        Case(
            "exact Normal predictive bounds",
            lambda: normal.update(DATA).predictive_bounds(0.7),
            {"SciPy multi-start": lambda: multi_start(student, (-1, 1), (1, 4))},
            within=0.05,
            cold=True,
        ),
        Case(
            "Normal predictive bounds, interval of strengths",
            lambda: conflicting.update(DATA).predictive_bounds(0.7),
            {"SciPy multi-start": lambda: multi_start(student, (-1, 1), (1, 4), (1, 4))},
            cold=True,
        ),
        Case("both IDM bounds on a sum of 10,000 chances", lambda: many.bounds(weighted), within=0.1, cold=True),
        Case("both linear IDM bounds, 10,000 categories", lambda: many.next.bounds(gamble), within=0.1, cold=True),
        Case(
            "bounds on a polynomial, two prior parameters, 30 digits",
            lambda: certified(ranging, theta**2 * (1 - theta)),
            within=2,
            cold=True,
        ),
        Case(
            "bounds on an interval, one prior parameter, 30 digits",
            lambda: certified(fixed, window),
            {"SciPy multi-start": lambda: multi_start(lambda mean: between(2, mean), (0, 1))},
            within=2,
            cold=True,
        ),
        Case(
            "bounds on an interval, two prior parameters, 30 digits",
            lambda: certified(ranging, window),
            {"SciPy multi-start": lambda: multi_start(between, (1, 4), (0.25, 0.75))},
            within=2,
            cold=True,
        ),
        Case(
            "the same for a Poisson rate",
            lambda: certified(rates, sp.Interval(1, 2)),
            within=2,
            cold=True,
        ),
        Case(
            "the same for a Normal mean, with the variance unknown",
            lambda: certified(normal, (mu > 0) & (mu < 1.5)),
            within=2,
            cold=True,
        ),
        Case("bounds on a kink in a Normal mean", lambda: certified(normal, abs(mu - 1)), within=2, cold=True),
    ]
