"""Claims from belief functions and Bayesian statistics, true and false. The tests and the benchmark share them."""

from typing import NamedTuple

import sympy as sp
from sympy import Abs, Integral, Max, Min, Piecewise, Sum, beta, binomial, erf, exp, factorial, gamma, log, oo, pi, sqrt

from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.notation.derivation import equals


class Claim(NamedTuple):
    name: str
    relation: sp.Basic
    given: tuple = ()


p, q, r, t, u, x, y, z, n, w, mu, theta = sp.symbols("p q r t u x y z n w mu theta")
a, b, c, s, v, rate = sp.symbols("a b c s v lambda", positive=True)
k, m = sp.symbols("k m", integer=True, nonnegative=True)
half, tiny = sp.Rational(1, 2), sp.Rational(1, 10**60)


def unit(*symbols):
    return tuple(bound for symbol in symbols for bound in (symbol >= 0, symbol <= 1))


def inside(*symbols):
    return tuple(bound for symbol in symbols for bound in (symbol > 0, symbol < 1))


def same(name, lhs, rhs, given=()):
    return Claim(name, equals(lhs, rhs), given)


counts = (y >= 0, y <= n, n > 0)
contour = (theta * n / y) ** y * ((1 - theta) * n / (n - y)) ** (n - y)
likelihood = theta**y * (1 - theta) ** (n - y)
beta_density = t ** (a - 1) * (1 - t) ** (b - 1) / beta(a, b)
gamma_density = rate**a * t ** (a - 1) * exp(-rate * t) / gamma(a)
normal_density = exp(-((t - mu) ** 2) / (2 * v)) / sqrt(2 * pi * v)
binomial_mass = binomial(m, k) * p**k * (1 - p) ** (m - k)
poisson_mass = exp(-rate) * rate**k / factorial(k)
beta_step = x**a * (1 - x) ** b / beta(a, b)
dirichlet_kernel = x ** (a - 1) * y ** (b - 1) * (1 - x - y) ** (c - 1)
odds = p * q / (p * q + (1 - p) * (1 - q))
cut_end = -sp.LambertW(-w / sp.E, -1)

TRUE = [
    same("two witnesses", p * (1 - q) / (1 - p * q) + q * (1 - p) / (1 - p * q) + (1 - p) * (1 - q) / (1 - p * q), 1),
    same("odds multiply", odds / (1 - odds), p / (1 - p) * q / (1 - q)),
    same("Bayesian fusion associates", odds.subs({p: odds, q: r}, simultaneous=True), odds.subs(q, odds.subs(p, r))),
    same("IDM imprecision", (y + s) / (n + s) - y / (n + s), s / (n + s)),
    same("posterior mean is a mixture", (s * t + y) / (s + n), s / (s + n) * t + n / (s + n) * (y / n)),
    same(
        "Beta variance",
        a * (a + 1) / ((a + b) * (a + b + 1)) - (a / (a + b)) ** 2,
        a * b / ((a + b) ** 2 * (a + b + 1)),
    ),
    same(
        "completing the square",
        n * (mu - x) ** 2 + s * (mu - y) ** 2,
        (n + s) * (mu - (n * x + s * y) / (n + s)) ** 2 + n * s * (x - y) ** 2 / (n + s),
    ),
    same("masses that sum to one", p + q * (1 - r), 1 - r - q * r, (sp.Eq(p + q + r, 1),)),
    Claim("Bel is at most Pl", p * (1 - q) / (1 - p * q) <= (1 - q) / (1 - p * q), unit(p, q)),
    Claim("Bernoulli variance", p * (1 - p) <= sp.Rational(1, 4)),
    Claim("IDM brackets the frequency", y / n <= (y + s) / (n + s), counts),
    Claim("agreeing sources reinforce", odds >= p, (*inside(p, q), q >= half)),
    Claim("Frechet bound", p * q >= p + q - 1, unit(p, q)),
    Claim("Cauchy-Schwarz", (p * x + q * y) ** 2 <= (p**2 + q**2) * (x**2 + y**2)),
    Claim("geometric mean", sqrt(a * b) <= (a + b) / 2),
    Claim("a positive count", m**2 >= m),
    same("Min and Max add up", Min(x, y) + Max(x, y), x + y),
    same("Max by Abs", Max(x, y), (x + y + Abs(x - y)) / 2),
    same("Min distributes", Min(x, Max(y, z)), Max(Min(x, y), Min(x, z))),
    same("clipping", Min(1, Max(0, x)), Piecewise((0, x < 0), (x, x <= 1), (1, True))),
    Claim("product below minimum", p * q <= Min(p, q), unit(p, q)),
    Claim("triangle inequality", Abs(x - z) <= Abs(x - y) + Abs(y - z)),
    same("root of a square", sqrt(x**2), Abs(x)),
    same("gamma recurrence", gamma(x + 2), x * (x + 1) * gamma(x)),
    same("Beta mean", beta(a + 1, b) / beta(a, b), a / (a + b)),
    same("Beta splits", beta(a, b), beta(a + 1, b) + beta(a, b + 1)),
    same("Pascal's rule", binomial(m, k) + binomial(m, k + 1), binomial(m + 1, k + 1)),
    same("absorption", k * binomial(m, k), m * binomial(m - 1, k - 1), (m >= 1,)),
    same("uniform predictive", binomial(n, y) * beta(y + 1, n - y + 1), 1 / (n + 1), counts),
    same("duplication", gamma(a) * gamma(a + half), 2 ** (1 - 2 * a) * sqrt(pi) * gamma(2 * a)),
    same("half-integer gamma", gamma(m + half), factorial(2 * m) * sqrt(pi) / (4**m * factorial(m))),
    same("digamma recurrence", sp.digamma(a + 1), sp.digamma(a) + 1 / a),
    same("Bernoulli contour", likelihood / ((y / n) ** y * (1 - y / n) ** (n - y)), contour, (*counts, *unit(theta))),
    same("log-likelihood", log(likelihood), y * log(theta) + (n - y) * log(1 - theta), inside(theta)),
    same("natural parameter", likelihood, exp(y * log(theta / (1 - theta)) + n * log(1 - theta)), inside(theta)),
    same("power of a product", (p * (1 - p)) ** n, p**n * (1 - p) ** n, (*unit(p), n >= 0)),
    same(
        "Poisson contour",
        rate**y * exp(-n * rate) / ((y / n) ** y * exp(-y)),
        (n * rate / y) ** y * exp(y - n * rate),
        (n > 0, y > 0),
    ),
    same("log-partition", log(1 + exp(log(p / (1 - p)))), -log(1 - p), inside(p)),
    same("Normal profile", (v / (v + (mu - x) ** 2)) ** (n / 2), (1 + (mu - x) ** 2 / v) ** (-n / 2)),
    same(
        "product of Normals",
        exp(-((t - x) ** 2) / a) * exp(-((t - y) ** 2) / b),
        exp(-((x - y) ** 2) / (a + b) - (a + b) / (a * b) * (t - (b * x + a * y) / (a + b)) ** 2),
    ),
    same("end of an exponential cut", cut_end * exp(1 - cut_end), w, inside(w)),
    Claim("log below its tangent", log(x) <= x - 1),
    Claim("exponential contour at most 1", x * exp(1 - x) <= 1),
    Claim("Bernoulli contour at most 1", contour <= 1, (y > 0, y < n, *inside(theta))),
    Claim("Gibbs' inequality", p * log(p / q) + (1 - p) * log((1 - p) / (1 - q)) >= 0, inside(p, q)),
    Claim("binary entropy", -p * log(p) - (1 - p) * log(1 - p) <= log(2)),
    same("incomplete beta symmetry", BetaCDF(a, b, x), 1 - BetaCDF(b, a, 1 - x)),
    same("incomplete beta, first shape", BetaCDF(a + 1, b, x), BetaCDF(a, b, x) - beta_step / a),
    same(
        "incomplete beta, mixed",
        BetaCDF(a, b, x),
        x * BetaCDF(a - 1, b, x) + (1 - x) * BetaCDF(a, b - 1, x),
        (a > 1, b > 1),
    ),
    same(
        "Dempster's contour",
        BetaCDF(y, n - y + 1, p) - BetaCDF(y + 1, n - y, p),
        binomial(n, y) * p**y * (1 - p) ** (n - y),
        (y > 0, y < n),
    ),
    same("incomplete gamma", GammaCDF(a + 1, x), GammaCDF(a, x) - x**a * exp(-x) / gamma(a + 1)),
    same("the two incomplete gammas", sp.lowergamma(a, x) + sp.uppergamma(a, x), gamma(a)),
    same("Beta integral", Integral(t ** (x - 1) * (1 - t) ** (y - 1), (t, 0, 1)), beta(x, y)),
    same("Beta second moment", Integral(t**2 * beta_density, (t, 0, 1)), a * (a + 1) / ((a + b) * (a + b + 1))),
    same("Beta distribution function", Integral(beta_density, (t, 0, x)), BetaCDF(a, b, x)),
    same("Gamma mean", Integral(t * gamma_density, (t, 0, oo)), a / rate),
    same(
        "Lomax predictive", Integral(t * exp(-t * c) * gamma_density, (t, 0, oo)), a * rate**a / (rate + c) ** (a + 1)
    ),
    same("Normal variance", Integral((t - mu) ** 2 * normal_density, (t, -oo, oo)), v),
    same("Normal generating function", Integral(exp(u * t) * normal_density, (t, -oo, oo)), exp(mu * u + v * u**2 / 2)),
    same("Normal distribution function", Integral(normal_density, (t, -oo, x)), (1 + erf((x - mu) / sqrt(2 * v))) / 2),
    same("Student normaliser", Integral((1 + t**2 / a) ** (-(a + 1) / 2), (t, -oo, oo)), sqrt(a) * beta(half, a / 2)),
    same(
        "Dirichlet integral",
        Integral(dirichlet_kernel, (y, 0, 1 - x), (x, 0, 1)),
        gamma(a) * gamma(b) * gamma(c) / gamma(a + b + c),
    ),
    same("binomial theorem", Sum(binomial(m, k) * x**k * y ** (m - k), (k, 0, m)), (x + y) ** m),
    same("binomial variance", Sum((k - m * p) ** 2 * binomial_mass, (k, 0, m)), m * p * (1 - p), unit(p)),
    same("binomial tail", Sum(binomial_mass, (k, 2, m)), BetaCDF(2, m - 1, p), (m >= 2, *unit(p))),
    same("Poisson second moment", Sum(k**2 * poisson_mass, (k, 0, oo)), rate + rate**2),
    same("geometric mean count", Sum(k * p * (1 - p) ** k, (k, 0, oo)), (1 - p) / p, inside(p)),
    same("beta-binomial sums to one", Sum(binomial(m, k) * beta(k + a, m - k + b) / beta(a, b), (k, 0, m)), 1),
]

FALSE = [
    same("conflict left out", p * (1 - q) / (1 - p * q), p * (1 - q), unit(p, q)),
    same("Beta variance misprinted", a * (a + 1) / ((a + b) * (a + b + 1)) - (a / (a + b)) ** 2, a * b / (a + b) ** 3),
    same("log-partition with the wrong sign", log(1 + p / (1 - p)), log(1 - p), inside(p)),
    same("Gaussian integral without the 2", Integral(exp(-(t**2) / (2 * v)), (t, -oo, oo)), sqrt(pi * v)),
    same(
        "Student with a stray root of pi",
        gamma((a + 1) / 2) / (gamma(a / 2) * sqrt(a)),
        1 / (sqrt(a) * beta(half, a / 2)),
    ),
    same("root of a square", sqrt(x**2), x),
    same("power of a power", (x**2) ** y, x ** (2 * y) + Piecewise((1, x < 0), (0, True))),
    same("zero to the zero", sp.Pow(0, y), 0, (y >= 0,)),
    Claim("strict variance bound", p * (1 - p) < sp.Rational(1, 4)),
    Claim("strict on the boundary", p * q < p, (*unit(q), p > 0)),
    Claim("powers are positive", x**n >= 0),
    Claim("fusion always reinforces", odds >= p, inside(p, q)),
    Claim("fails near an irrational point", (x**2 - 2) ** 2 > tiny),
    Claim("a real below its square", x**2 >= x),
    same("off by 1e-60", beta(a + 1, b) / beta(a, b), a / (a + b) + tiny),
    same("wrong on a tiny region", Piecewise((0, Abs(p - sp.Rational(3, 7)) < tiny), (exp(p), True)), exp(p)),
    same("gamma shifted", gamma(a + 1), (a + 1) * gamma(a)),
    same("incomplete beta with the wrong shape", BetaCDF(a + 1, b, x), BetaCDF(a, b, x) - beta_step / b),
    same("Gamma mean with a scale", Integral(t * gamma_density, (t, 0, oo)), a * rate),
    same("binomial second moment", Sum(k**2 * binomial_mass, (k, 0, m)), m * p * (1 - p), unit(p)),
    same("density at shape zero", Integral(x * t ** (x - 1), (t, 0, 1)), 1, (x >= 0,)),
    Claim("log above its tangent", log(x) >= x - 1),
]
