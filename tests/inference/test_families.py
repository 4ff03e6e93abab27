"""Each family's beliefs, derived in symbols and then substituted, against SciPy's densities on a grid."""

from functools import cache

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import symbelief as sb
from tests.inference.common import R, a, close, counts, delta, n, theta, y

UNIT, RATES = np.linspace(0, 1, 8001), np.linspace(0, 80, 160001)
FAMILIES = {  # the model, a grid on its space, and the likelihood of a total
    "binomial": (sb.Binomial(3, theta), UNIT, lambda p, size, total: stats.binom.pmf(total, 3 * size, p)),
    "geometric": (sb.Geometric(theta), UNIT[1:], lambda p, size, total: stats.nbinom.pmf(total, size, p)),
    "negative": (sb.NegativeBinomial(2, theta), UNIT[1:], lambda p, size, total: stats.nbinom.pmf(total, 2 * size, p)),
    "poisson": (sb.Poisson(theta), RATES, lambda rate, size, total: stats.poisson.pmf(total, size * rate)),
    "exponential": (
        sb.Exponential(theta),
        RATES[1:],
        lambda rate, size, total: stats.gamma.pdf(total * rate, size + 1),
    ),
    "gamma": (sb.Gamma(2, theta), RATES[1:], lambda rate, size, total: stats.gamma.pdf(total * rate, 2 * size + 1)),
    "normal": (
        sb.Normal(theta, variance=1),
        RATES - 40,
        lambda m, size, total: stats.norm.pdf(total, size * m, size**0.5),
    ),
}


@cache
def derived(name):
    belief = sb.likelihood_belief(FAMILIES[name][0], sb.Summary(n, y))
    return belief.pl(theta <= a), belief.bel(theta <= a), belief.widen(delta).contour


@pytest.mark.parametrize("name", FAMILIES)
@settings(max_examples=max(settings.default.max_examples // 2, 1))
@given(
    st.integers(1, 2),
    st.integers(0, 3),
    st.sampled_from([-1, 0, R(1, 4), 1, 3]),
    st.sampled_from([0, R(1, 8), 1000]),
)
def test_symbolic_answers_agree_with_a_grid(name, size, total, end, radius):
    model, grid, likelihood = FAMILIES[name]
    total = total if model.discrete else total + 1
    heights = likelihood(grid, size, total)
    heights, values = heights / heights.max(), {n: size, y: total, a: end, delta: radius, theta: R(1, 2)}

    def top(where):
        return heights[where].max(initial=0)

    end, radius = float(end), float(radius)  # NumPy would compare each point of the grid through SymPy
    plausibility, belief, widened = (formula.subs(values, simultaneous=True) for formula in derived(name))
    assert close(plausibility, top(grid <= end + 1e-9), 4e-3)
    assert close(belief, 1 - top(grid > end + 1e-9), 4e-3)
    assert close(widened, top(abs(grid - 0.5) <= radius + 1e-9), 4e-3)
    numeric = sb.likelihood_belief(model, sb.Summary(size, total))
    cut, kept = numeric.cut(R(1, 3)), grid[heights >= 1 / 3]
    assert close(cut.inf, kept[0], 1e-3) and close(cut.sup, kept[-1], 1e-3)
    assert close(
        numeric.upper(theta), integrate.trapezoid(np.maximum.accumulate(heights[::-1])[::-1], grid) + grid[0], 2e-3
    )
    assert numeric.cut(0) == model.space[theta] and numeric.pl(sp.EmptySet) == 0


SCALED = [sb.Poisson(sp.exp(theta)), sb.Bernoulli(sp.exp(theta) / (1 + sp.exp(theta))), sb.Binomial(2, 1 - theta)]
QUESTIONS = [lambda b: b.pl(theta < a), lambda b: b.widen(delta).pl(theta > a), lambda b: b.widen(delta).cut(R(1, 3))]


@cache
def answer(model, question):
    belief = sb.likelihood_belief(model, sb.Summary(n, y))
    return belief, question(belief)


@given(st.sampled_from(SCALED), st.sampled_from(QUESTIONS), counts, st.sampled_from([-1, 0, R(1, 2)]))
def test_formulas_on_other_scales_hold_wherever_their_conditions_do(model, question, data, end):
    (belief, formula), values = answer(model, question), dict(zip((n, y), data, strict=True))
    numeric, rest = sb.likelihood_belief(model, sb.Summary(*data)), {a: end, delta: R(1, 4)}
    assert belief.subs(values) == numeric
    if all(relation.subs(values) for relation in belief.conditions):
        found, expected = formula.subs(values).subs(rest), question(numeric).subs(rest)
        assert close(getattr(found, "measure", found), getattr(expected, "measure", expected))
