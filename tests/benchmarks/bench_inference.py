"""Beliefs on parameters, beside plain SymPy and hand-written mpmath."""

from functools import partial
from itertools import count

import mpmath
import numpy as np
import sympy as sp

import symbelief as sb
from tests.benchmarks.harness import Case

theta, mu, v, rate, n, y, t = sp.symbols("theta mu v rate n y t")
R = sp.Rational
fresh = count()  # new numbers for each call, so that no result is looked up


def tosses(size, total):
    return sb.likelihood_belief(sb.Bernoulli(theta), sb.Summary(size, total))


def sympy_contour():
    likelihood = theta**y * (1 - theta) ** (n - y)
    (mle,) = sp.solve(sp.diff(y * sp.log(theta) + (n - y) * sp.log(1 - theta), theta), theta)
    return likelihood / likelihood.subs(theta, mle)


def sympy_plausibility():
    likelihood = theta**10 * (1 - theta) ** 10
    return sp.maximum(likelihood, theta, sp.Interval(0, R(1, 4))) / sp.maximum(likelihood, theta, sp.Interval(0, 1))


def symbolic_belief():
    end = sp.Symbol(f"t{next(fresh)}")
    return tosses(n, sp.Symbol(f"y{next(fresh)}")).bel(theta <= end)


def cut():
    return [sp.N(end, 50) for end in tosses(10**6, 300_000 + next(fresh)).cut(0.5).args[:2]]


def mpmath_cut():
    with mpmath.workdps(60):
        mode = mpmath.mpf(3) / 10

        def excess(p):
            return 300_000 * mpmath.log(p / mode) + 700_000 * mpmath.log((1 - p) / (1 - mode)) + mpmath.log(2)

        return [mpmath.findroot(excess, (mode + side / 2000, mode + side / 1800)) for side in (-1, 1)]


def dempster():
    belief = sb.dempster_belief(sb.Bernoulli(theta), sb.Summary(50_000, 25_000 + next(fresh)))
    return sp.N(belief.bel(sp.Interval(0.49, 0.51)), 30)


def contours():
    shift = next(fresh)
    return [(R(k, 1001 + shift), R(k * 37 % 1000 + 1, 1001 + shift)) for k in range(1, 1001)]


def uncertain_maximiser():
    data = [sb.Uncertain({1: one, 0: zero}) for one, zero in contours()]
    return sp.N(sb.likelihood_belief(sb.Bernoulli(theta), data).mle[theta], 30)


def mpmath_maximiser():
    with mpmath.workdps(40):
        pairs = [(mpmath.mpf(one), mpmath.mpf(zero)) for one, zero in contours()]
        return mpmath.findroot(lambda p: sum((a - b) / (a * p + b * (1 - p)) for a, b in pairs), (0.4, 0.6))


def censored_maximiser(variance=1):
    scale = 300 + next(fresh)
    data = [sp.Interval(R(k, scale), R(k, scale) + R(k % 7 + 1, 5)) for k in range(1000)]
    return sp.N(sb.likelihood_belief(sb.Normal(mu, variance=variance), data).mle[mu], 30)


def fuzzy_maximiser(model):
    scale = 300 + next(fresh)
    data = [sb.Uncertain.triangular(R(k, scale), R(k + 100, scale), R(k, scale) + R(k % 7 + 2, 5)) for k in range(1000)]
    return [sp.N(value, 30) for value in sb.likelihood_belief(model, data).mle.values()]


def cases():
    flips = np.random.default_rng(0).integers(0, 2, 10**6)
    return [
        Case(
            "Bernoulli contour, symbolic",
            lambda: tosses(n, y).contour,
            {"SymPy": sympy_contour},
            within=0.05,
            cold=True,
        ),
        Case(
            "Bernoulli Pl, n = 20",
            lambda: tosses(20, 10).pl(theta <= R(1, 4) + R(1, 999 + next(fresh))),
            {"SymPy": sympy_plausibility},
            within=0.05,
            cold=True,
        ),
        Case("Bernoulli Bel, symbolic counts and end", symbolic_belief, within=0.05, cold=True),
        Case(
            "Bernoulli Bel, symbolic counts and both ends",
            lambda: tosses(n, y).bel(sp.Interval(sp.Symbol(f"s{next(fresh)}"), t)),
            within=0.05,
            cold=True,
        ),
        Case(
            "Gamma, both unknown: Pl of the shape",
            lambda: sb.likelihood_belief(sb.Gamma(mu, rate), [1, 2, 4 + next(fresh)]).pl(mu <= t),
            within=0.05,
            cold=True,
        ),
        Case(
            "Normal, both unknown: Pl of the mean",
            lambda: sb.likelihood_belief(sb.Normal(mu, variance=v), [1, 2, 4 + next(fresh)]).pl(mu <= t),
            within=0.05,
            cold=True,
        ),
        Case(
            "Poisson Bel, symbolic",
            lambda: sb.likelihood_belief(sb.Poisson(rate), sb.Summary(n, y)).bel(sp.Interval(1, 2 + next(fresh))),
            within=0.05,
            cold=True,
        ),
        Case("Both ends of a cut to 50 digits, n = 1,000,000", cut, {"mpmath": mpmath_cut}, within=0.2, cold=True),
        Case("Dempster's Bel to 30 digits, n = 50,000", dempster, within=1, cold=True),
        Case(
            "Contour of a million raw observations",
            lambda: sb.likelihood_belief(sb.Bernoulli(theta), flips).contour,
            within=1,
            cold=True,
        ),
        Case(
            "Maximiser, 1,000 distinct uncertain tosses",
            uncertain_maximiser,
            {"mpmath": mpmath_maximiser},
            within=2,
            cold=True,
        ),
        Case("Maximiser, 1,000 distinct normal intervals", censored_maximiser, within=2, cold=True),
        Case("The same with the variance unknown too", lambda: censored_maximiser(v), within=2, cold=True),
        *(
            Case(f"Maximiser, 1,000 triangular numbers, {name}", partial(fuzzy_maximiser, model), within=2, cold=True)
            for name, model in (("normal", sb.Normal(mu, variance=v)), ("exponential", sb.Exponential(rate)))
        ),
    ]
