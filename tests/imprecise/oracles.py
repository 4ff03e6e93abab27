"""Second routes: floats from SciPy, and the check of a derivation."""

import numpy as np
import pytest
import sympy as sp
from scipy import optimize, stats

import symbelief as sb


def close(value):
    return pytest.approx(value, rel=1e-7, abs=1e-9)


def floats(values):
    return [float(sp.N(value, 15)) for value in values]


def ends(interval):
    return floats([interval.start, interval.end])


def extremes(f, *box):
    """The least and greatest value of f on a box: the best points of a grid, polished."""
    grid = np.stack(np.meshgrid(*(np.linspace(lo, hi, 41) for lo, hi in box)), -1).reshape(-1, len(box))
    values = f(*grid.T)
    found = []
    for sign in (1, -1):
        start = grid[np.argmin(sign * values)]
        best = optimize.minimize(lambda p, sign=sign: sign * f(*p), start, bounds=box, tol=1e-14)
        found.append(sign * min(best.fun, (sign * values).min()))
    return found


def student(strength, data, mean, variance):
    """The Normal predictive for a prior with this mean and variance."""
    n = strength + len(data)
    location = (strength * mean + sum(data)) / n
    spread = (strength * (variance + mean**2) + sum(x * x for x in data)) / n - location**2
    return stats.t(n + 3, location, np.sqrt((n + 1) * spread / (n + 3)))


def assert_checks_out(result):
    claims = [step for step in sb.derive(result) if step.claim is not None]
    assert claims
    for step in claims:
        assert sb.verify(step.claim, given=step.conditions), step.claim
    assert sb.latex(sb.derive(result))
