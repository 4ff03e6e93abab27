"""Optimisation problems from this field, each with an answer worked out by hand or by another route."""

from typing import NamedTuple

import mpmath
import sympy as sp
from sympy import Interval, Rational, exp, log, oo, pi, sqrt

from symbelief.exact.powers import power
from symbelief.exact.special import BetaCDF, GammaCDF

x, y, z, a, b, n, k, s, v = sp.symbols("x y z a b n k s v")
half = Rational(1, 2)
UNIT, OPEN_UNIT = Interval(0, 1), Interval.open(0, 1)
HALF_LINE, POSITIVE, LINE = Interval(0, oo), Interval.open(0, oo), sp.Reals


class Problem(NamedTuple):
    name: str
    f: sp.Expr
    domain: dict
    answer: object  # an exact value, or a starting point from which mpmath finds the maximiser
    method: str = "closed form"
    given: tuple = ()
    sign: int = 1  # -1 for an infimum


def reference(problem):
    """The value to 60 digits, by mpmath's Newton iteration on the gradient where no exact answer is listed."""
    if not isinstance(problem.answer, dict):
        return sp.S(problem.answer)
    fixed = {symbol: at for symbol, at in problem.answer.items() if not isinstance(at, float)}
    moving = [symbol for symbol in problem.answer if symbol not in fixed]
    special = {
        "BetaCDF": lambda p, q, t: mpmath.betainc(p, q, 0, t, regularized=True),
        "GammaCDF": lambda p, t: mpmath.gammainc(p, 0, t, regularized=True),
    }
    f = sp.lambdify(moving, problem.f.subs(fixed), [special, "mpmath"], use_imps=False)
    orders = [[int(i == j) for j in range(len(moving))] for i in range(len(moving))]
    with mpmath.workdps(70):
        start = [problem.answer[symbol] for symbol in moving]
        size = abs(f(*map(mpmath.mpf, start)))
        point = mpmath.findroot(lambda *p: [mpmath.diff(f, p, order) / size for order in orders], start, tol=1e-80)
        return sp.Float(f(*point), 60)


def bump(centre, width):
    return exp(-(((x - centre) / width) ** 2))


ONE_VARIABLE = [
    Problem("Bernoulli likelihood", x**7 * (1 - x) ** 13, {x: UNIT}, Rational(7**7 * 13**13, 20**20)),
    Problem("Bernoulli, event below the mode", x**10 * (1 - x) ** 10, {x: Interval(0, 0.25)}, Rational(3, 16) ** 10),
    Problem("Bernoulli, no successes", (1 - x) ** 34, {x: UNIT}, 1),
    Problem("Bernoulli, a million trials", x**500_000 * (1 - x) ** 500_000, {x: UNIT}, power(half, 1_000_000)),
    Problem("Poisson likelihood", x**7 * exp(-3 * x), {x: HALF_LINE}, Rational(7, 3) ** 7 * exp(-7)),
    Problem("Normal variance", exp(-3 / x) / x ** Rational(5, 2), {x: POSITIVE}, (5 / (6 * sp.E)) ** Rational(5, 2)),
    Problem("Normal mean", exp(-((x - 1) ** 2) - (x - 4) ** 2), {x: LINE}, exp(-Rational(9, 2))),
    Problem("Uniform likelihood", sp.Piecewise((x**-3, x >= 2), (0, True)), {x: POSITIVE}, Rational(1, 8)),
    Problem("clipped maximiser", (1 + x) ** 15 * (2 - x) ** 5, {x: UNIT}, 2**15),
    Problem("Student contour", (1 + (x - 2) ** 2 / 3) ** -Rational(5, 2), {x: Interval(3, oo)}, 9 * sqrt(3) / 32),
    Problem("Cauchy, two modes", 1 / ((1 + (x - 3) ** 2) * (1 + (x + 3) ** 2)), {x: LINE}, Rational(1, 36)),
    Problem(
        "Cauchy, three points",
        1 / ((1 + x**2) * (1 + (x - 1) ** 2) * (1 + (x - 5) ** 2)),
        {x: LINE},
        {x: 0.7},
        "algebraic",
    ),
    Problem(
        "uncertain data", (1 + x) ** 3 * (3 - 2 * x) ** 2 * (1 + 4 * x) * (7 - 4 * x), {x: UNIT}, {x: 0.5}, "algebraic"
    ),
    Problem("entropy", -x * log(x) - (1 - x) * log(1 - x), {x: OPEN_UNIT}, log(2)),
    Problem("least x log x", x * log(x), {x: POSITIVE}, -exp(-1), sign=-1),
    Problem("logistic, not attained", exp(x) / (1 + exp(x)), {x: LINE}, 1),
    Problem("pole inside", 1 / (x - half) ** 2, {x: UNIT}, oo),
    Problem("unbounded density", 1 / sqrt(x * (1 - x)), {x: OPEN_UNIT}, oo),
    Problem("censored in an interval", exp(-x) - exp(-2 * x), {x: POSITIVE}, Rational(1, 4)),
    Problem("censored and exact", x**2 * exp(-3 * x) * (1 - exp(-x)), {x: POSITIVE}, {x: 0.9}, "certified"),
    Problem("truncated Poisson", x**5 / (exp(x) - 1) ** 2, {x: POSITIVE}, {x: 2.2}, "certified"),
    Problem("Gaussian mixture", bump(0, 1) + 2 * bump(3, 1), {x: LINE}, {x: 3.0}, "certified"),
    Problem(
        "spike beside a hill",
        bump(half**2, 1) + bump(Rational(7, 10), Rational(1, 10**4)),
        {x: UNIT},
        {x: 0.7},
        "certified",
    ),
    Problem("triangular contour", sp.Max(0, 1 - abs(x - 2)) * x, {x: LINE}, 2),
    Problem("union of intervals", x * (1 - x), {x: sp.Union(Interval(0, 0.25), Interval(0.9, 1))}, Rational(3, 16)),
    Problem("compound interest", (1 + 1 / x) ** x, {x: POSITIVE}, sp.E),
    Problem("damped wave", exp(-x) * sp.sin(x), {x: HALF_LINE}, exp(-pi / 4) / sqrt(2)),
    Problem("Gamma shape", 3**x / sp.gamma(x), {x: POSITIVE}, {x: 3.5}, "certified"),
    Problem("IDM tail probability", 1 - BetaCDF(1 + 2 * x, 7 - 2 * x, half), {x: OPEN_UNIT}, Rational(29, 128)),
    Problem(
        "IDM interval",
        BetaCDF(1 + 4 * x, 6 - 4 * x, half) - BetaCDF(1 + 4 * x, 6 - 4 * x, half**2),
        {x: UNIT},
        {x: 0.4},
        "certified",
    ),
    Problem("Gamma prior tail", GammaCDF(2 + x, 3), {x: Interval(1, 4)}, 1 - 17 * exp(-3) / 2),
]

SYMBOLIC = [
    Problem(
        "Bernoulli, symbolic",
        x**k * (1 - x) ** (n - k),
        {x: UNIT},
        (k / n) ** k * (1 - k / n) ** (n - k),
        given=(k >= 0, k <= n, n > 0),
    ),
    Problem("Poisson, symbolic", x**k * exp(-n * x), {x: HALF_LINE}, (k / n) ** k * exp(-k), given=(k >= 0, n > 0)),
    Problem("IDM mean", (k + s * x) / (n + s), {x: OPEN_UNIT}, (k + s) / (n + s), given=(s > 0, n >= 0)),
    Problem(
        "parabola, symbolic end",
        x * (1 - x),
        {x: Interval(0, b)},
        sp.Piecewise((half**2, b > half), (b * (1 - b), True)),
    ),
    Problem(
        "Normal, both unknown",
        v ** (-n / 2) * exp(-n * (s + (x - a) ** 2) / (2 * v)),
        {x: LINE, v: POSITIVE},
        s ** (-n / 2) * exp(-n / 2),
        given=(n > 0, s > 0),
    ),
]

SEVERAL_VARIABLES = [
    Problem("two rates", x**3 * (1 - x) * y * (1 - y) ** 2, {x: UNIT, y: UNIT}, Rational(1, 64)),
    Problem(
        "multinomial",
        x**2 * y**3 * z**5,
        {x: UNIT, y: UNIT, z: UNIT},
        Rational(4 * 27 * 3125, 10**10),
        given=(sp.Eq(x + y + z, 1),),
    ),
    Problem("ordered rates", x**3 * (1 - x) * y * (1 - y) ** 3, {x: UNIT, y: UNIT}, Rational(1, 256), given=(x <= y,)),
    Problem(
        "linear on a polytope",
        3 * x + 2 * y,
        {x: HALF_LINE, y: HALF_LINE},
        11,
        given=(x + y <= 4, x + 3 * y <= 6, x <= 3),
    ),
    Problem("generalised Bayes", (2 * x + y) / (x + 3 * y + 1), {x: UNIT, y: UNIT}, 1, given=(x + y <= 1,)),
    Problem("prior-data conflict", (x * y + 3) / (x + 4), {x: Interval(1, 4), y: Interval(0.25, 0.5)}, half, sign=-1),
    Problem(
        "three-way entropy",
        -x * log(x) - y * log(y) - (1 - x - y) * log(1 - x - y),
        {x: OPEN_UNIT, y: OPEN_UNIT},
        log(3),
        given=(x + y < 1,),
    ),
    Problem(
        "two hills",
        exp(-(x**2) - y**2) + 2 * exp(-((x - 2) ** 2) - (y - 1) ** 2 - x * y / 4),
        {x: Interval(-3, 4), y: Interval(-3, 4)},
        {x: 1.9, y: 0.75},
        "certified",
    ),
    Problem(
        "six-hump camel",
        (4 - 21 * x**2 / 10 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2,
        {x: Interval(-3, 3), y: Interval(-2, 2)},
        {x: 0.09, y: -0.71},
        "certified",
        sign=-1,
    ),
    Problem(
        "uncertain categories",
        (x + y / 2) ** 3 * (1 - x) ** 2 * (y + x / 3) * (2 - x - 2 * y) ** 2 * (1 - y / 2),
        {x: UNIT, y: UNIT},
        {x: 0.35, y: 0.35},
        "certified",
        given=(x + y <= 1,),
    ),
    Problem(
        "interval under a prior set",
        BetaCDF(1 + x * y, 2 + x - x * y, half) - BetaCDF(1 + x * y, 2 + x - x * y, half**2),
        {x: Interval(1, 4), y: Interval(0.25, 0.75)},
        {x: 4, y: 0.4},
        "certified",
    ),
]

CORPUS = ONE_VARIABLE + SYMBOLIC + SEVERAL_VARIABLES
