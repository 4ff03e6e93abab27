import numpy as np
import pytest
import sympy as sp
from scipy import optimize

import symbelief as sb


def test_a_root_in_the_objective_is_a_constant_to_the_certified_search():
    t, x, y = sp.symbols("t x y")
    root = sb.ImplicitRoot(sp.cos(t) - t, t, 0, 1)

    def hills(x, y, at, lib):
        return lib.exp(-((x - at) ** 2) - (y - x) ** 2) + lib.exp(-((x + 2) ** 2) - y**2) / 2 + lib.sin(x * y) / 10

    with sb.budget(60):
        top = sb.supremum(hills(x, y, root, sp), {x: sp.Interval(-3, 3), y: sp.Interval(-3, 3)})
    best = optimize.minimize(lambda point: -hills(*point, float(root), np), [1, 1])
    assert (top.method, float(top.value)) == ("certified", pytest.approx(-best.fun))
