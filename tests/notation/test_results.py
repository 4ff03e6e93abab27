"""The library's own results, each through every printer, and every step of their derivations."""

import pickle
from functools import cache

import pytest
import sympy as sp

import symbelief as sb
from tests.notation.support import katex_errors, needs_tex, pdflatex
from tests.notation.test_rendering import slides

alpha, beta, theta, x, n, y = sp.symbols("alpha beta theta x n y")
SUSPECTS = ["Peter", "John", "Mary"]


def witnesses(first, second):
    frame = ["Peter", "R&D", "θ₁"]
    return sb.Mass.simple(frame, ["Peter", "R&D"], first) & sb.Mass.simple(frame, "θ₁", second)


def binary_sources(count):
    pairs = zip(sp.symbols(f"p:{count}"), sp.symbols(f"q:{count}"), strict=True)
    return sb.combine(*(sb.Mass(["yes", "no"], {"yes": p, "no": q, ...: 1 - p - q}) for p, q in pairs))


def coin():
    return sb.Bernoulli(theta)


RESULTS = {
    "symbolic combination": lambda: witnesses(alpha, beta),
    "numeric combination": lambda: witnesses(0.8, 0.5),
    "three sources": lambda: binary_sources(3),
    "pcr6": lambda: sb.combine(
        sb.Mass.simple(SUSPECTS, SUSPECTS[:2], alpha), sb.Mass.simple(SUSPECTS, "Mary", beta), rule="pcr6"
    ),
    "partially relevant": lambda: sb.likelihood_belief(coin(), [1, 1, 0]).widen(alpha),
    "EM": lambda: sb.evidential_em(coin(), [1, 0, sb.Uncertain({1: 1, 0: 0.5})], steps=3),
    "IDM": lambda: sb.IDM(["yes", "no"], s=sp.Symbol("t")).update({"yes": y, "no": n - y}),
    "optimum": lambda: sb.supremum(theta**2 * (1 - theta), {theta: sp.Interval(0, 1)}),
    "optimum by cases": lambda: sb.supremum(x * (alpha - x), {x: sp.Interval(0, 1)}),
    "proved": lambda: sb.verify((x + 1) ** 2, x**2 + 2 * x + 1),
    "refuted": lambda: sb.verify((x + 1) ** 2, x**2 + 1),
    "contour": lambda: sb.likelihood_belief(coin(), sb.Summary(size=n, total=y)),
    "own model": lambda: sb.likelihood_belief(
        sb.Model(theta * x ** (theta - 1), x, sp.Interval.open(0, 1), {theta: sp.Interval.open(0, sp.oo)}), [0.5, 0.25]
    ),
    "random interval": lambda: sb.dempster_belief(coin(), sb.Summary(size=n, total=y)),
    "bound": lambda: RESULTS["prior set"]().upper_bound(theta * (1 - theta)),
    "posterior": lambda: sb.ConjugatePrior(coin(), strength=alpha, mean_statistic=beta).update([1, 0, 1]),
    "prior set": lambda: sb.ImprecisePrior(coin(), strength=2, mean_statistic=sp.Interval(0.25, 0.75)).update([1, 0]),
}


@cache
def derived(name):
    result = RESULTS[name]()
    return result, sb.derive(result)


def everything():
    return [shown for name in RESULTS for shown in derived(name)]


@pytest.mark.parametrize("name", RESULTS)
def test_every_step_is_proved(name):
    _, derivation = derived(name)
    statuses = [sb.verify(step.claim, given=step.conditions).status for step in derivation if step.claim is not None]
    assert set(statuses) <= {"proved"}
    assert str(pickle.loads(pickle.dumps(derivation))) == str(derivation)


@needs_tex
def test_results_fit_on_slides_and_on_pages(tmp_path):
    pdflatex(slides(everything()), tmp_path)
    pdflatex(sb.Report("Results").add(*everything()).latex(), tmp_path)


def test_results_render_in_a_notebook():
    assert katex_errors([shown._repr_latex_()[1:-1] for shown in everything()]) == []


def test_length_grows_linearly_with_the_number_of_sources():
    short, middle, long = (len(sb.latex(binary_sources(count))) for count in (10, 20, 30))
    assert long - middle < 1.1 * (middle - short)
