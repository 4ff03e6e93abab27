"""Symbols, short constructors and brute-force oracles for these tests."""

import numpy as np
import sympy as sp
from hypothesis import strategies as st

import symbelief as sb

theta, mu, v, lam, n, y, r, t, a, c, w, u, x, p, q, delta = sp.symbols("theta mu v lambda n y r t a c w u x p q delta")
R = sp.Rational
LINE, POSITIVE = sp.Interval(-sp.oo, sp.oo), sp.Interval.open(0, sp.oo)
coin = sb.Bernoulli(theta)

counts = st.integers(1, 5).flatmap(lambda size: st.tuples(st.just(size), st.integers(0, size)))
tenths = st.integers(0, 10).map(lambda k: R(k, 10))


def tosses(size, total):
    return sb.likelihood_belief(coin, sb.Summary(size, total))


def draws(size, total):
    return sb.dempster_belief(coin, sb.Summary(size, total))


def cauchy():
    return sb.Model(1 / (sp.pi * (1 + (x - mu) ** 2)), x, LINE, {mu: LINE})


def close(value, expected, tolerance=1e-9):
    return abs(float(sp.N(value, 20)) - float(expected)) <= tolerance


def on_grid(belief, grid):
    """The contour at each point of a grid, in floats."""
    values = sp.lambdify(belief.parameters, belief.contour, "numpy")(grid)
    return np.broadcast_to(values, grid.shape)


def cuts_on_grid(belief, grid, levels=400):
    """One Boolean row for each of many equally likely cuts."""
    return on_grid(belief, grid) >= ((np.arange(levels) + 0.5) / levels)[:, None]


def statuses(result):
    steps = [step for step in sb.derive(result) if step.claim is not None]
    return [sb.verify(step.claim, given=step.conditions).status for step in steps]
