import numpy as np
import pytest
import sympy as sp
from scipy import optimize, stats

from symbelief import enclose, supremum
from symbelief.optimize.censored import lone_peak

m, s = sp.symbols("m s")
PLANE = {m: sp.Reals, s: sp.Interval.open(0, sp.oo)}


def likelihood(deviation, shift=0):
    """Two exact values, one above 3 and one between 0 and 2."""
    one, two, three, low = ((shift + at - m) / (deviation * sp.sqrt(2)) for at in (1, 2, 3, 0))
    exact = sp.exp(-(one**2) - two**2) / (2 * sp.pi * deviation**2)
    return exact * sp.erfc(three) * (sp.erf(two) - sp.erf(low)) / 4


def by_scipy(highest_mean):
    def loss(point):
        law = stats.norm(*point)
        return -np.log(law.pdf([1, 2]).prod() * law.sf(3) * (law.cdf(2) - law.cdf(0)))

    return np.exp(-optimize.minimize(loss, [1, 1], bounds=[(None, highest_mean), (0.3, None)], tol=1e-13).fun)


@pytest.mark.parametrize(("deviation", "shift"), [(s, 0), (sp.sqrt(s), 1000), (1 / sp.sqrt(s), -5)])
@pytest.mark.parametrize("highest_mean", [1, 10])
def test_the_peak_is_certified_inside_or_on_a_side(deviation, shift, highest_mean):
    top = supremum(likelihood(deviation, shift), PLANE, given=[m <= shift + highest_mean])
    assert top.method == "certified"
    assert float(enclose(top.value, 50)[0]) == pytest.approx(by_scipy(highest_mean), rel=1e-8)


@pytest.mark.parametrize(
    "f",
    [
        likelihood(s) + likelihood(s, 50),
        likelihood(s) / sp.erfc(m / s),
        likelihood(s) * (1 + sp.erfc(m / s)),
        likelihood(s) * sp.erfc(-(m**2)),
        likelihood(s) * s**3,
        -likelihood(s),
    ],
)
def test_no_lone_peak_is_claimed_without_concavity(f):
    assert lone_peak(f, (m, s), [s]) is None


def test_a_rate_is_a_scale_too():
    top = supremum(s * sp.erfc(s), {s: PLANE[s]})
    assert top.method == "certified"
    assert abs(top.at[s] - sp.nsolve((s * sp.erfc(s)).diff(s), 0.5)) < 1e-12
