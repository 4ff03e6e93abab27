"""Special functions, implicit numbers and budgets, beside mpmath. Each call has new input, so nothing is looked up."""

from itertools import count

import mpmath
import sympy as sp

from symbelief import BetaCDF, GammaCDF, ImplicitIntegral, ImplicitRoot, budget
from symbelief.exact.powers import power
from tests.benchmarks.harness import Case

x = sp.Symbol("x")
N = 1_000_000


def fresh(call):
    counter = count(1)

    def run():
        with mpmath.workdps(50):
            return call(next(counter))

    return run


def empty_budget():
    with budget():
        pass


def cut_end(i):
    y = N // 2
    contour = power(4, y) * x**y * (1 - x) ** y
    return sp.N(ImplicitRoot(contour - sp.Rational(1, i + 1), x, 0, sp.S.Half), 50)


def cases():
    yield Case("enter and leave a budget", empty_budget, within=30e-6)
    yield Case(
        "BetaCDF, n = 1,000,000, 50 digits",
        fresh(lambda i: sp.N(BetaCDF(N // 2 + i, N // 2, sp.Rational(499, 1000)), 50)),
        within=0.05,
    )
    yield Case("GammaCDF, shape 1,000,000, 50 digits", fresh(lambda i: sp.N(GammaCDF(N + i, N), 50)), within=0.05)
    yield Case("end of a cut, n = 1,000,000, 50 digits", fresh(cut_end), within=0.1)
    yield Case(
        "integral with a singular end, 50 digits",
        fresh(lambda i: sp.N(ImplicitIntegral(sp.exp(-x) / sp.sqrt(x), (x, 0, i)), 50)),
        {
            "mpmath.quad (not certified)": fresh(
                lambda i: mpmath.quad(lambda t: mpmath.exp(-t) / mpmath.sqrt(t), [0, i])
            )
        },
    )
    yield Case(
        "integral of a likelihood, n = 1,000,000, 50 digits",
        fresh(lambda i: sp.N(ImplicitIntegral(x ** (300_000 + i) * (1 - x) ** 700_000, (x, 0, 1)), 50)),
        within=0.5,
    )
