"""Credal classification: the end of Quaeghebeur's talk."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

import symbelief as sb
from symbelief.formulary.claim import Claim, Given
from symbelief.formulary.laws import student_density
from symbelief.notation.display import Name

A, B, a, a1, a2, b1, b2, n, s, mu, lam, y1, y2 = sp.symbols("A B a a_1 a_2 b_1 b_2 n s mu lambda y_1 y_2")


def discrete() -> Iterator[Any]:
    yield Given(
        "Two classes were seen $A$ and $B$ times. The observed value of attribute $i$ was seen $a_i$ and $b_i$ times "
        "in them. The first class dominates if the margin $D$ is positive.",
        *(s > 0, A >= 0, B >= 0),
    )
    test = sb.credal_dominance((A, B), [(a1, b1), (a2, b2)], s=s)
    lower = A / (A + B + s) * a1 / (A + s) * a2 / (A + s)
    upper = (B + s) / (A + B + s) * (b1 + s) / (B + s) * (b2 + s) / (B + s)
    yield Claim("Two attributes", Name("D"), test.gts - test.lts, lower - upper)


def continuous() -> Iterator[Any]:
    model = sb.Normal(mu, precision=lam)
    yield Given("A Normal attribute of value $a$ enters the test by its predictive density.", n > 0, y2 > y1**2)
    density = sb.ConjugatePrior(model, n, (y1, y2)).predictive(a)
    constant = sp.sqrt(n / (n + 1)) * sp.gamma((n + 4) / 2) / sp.gamma((n + 3) / 2)
    spread = n * y2 + a**2 - (n * y1 + a) ** 2 / (n + 1)
    slide = constant * (n * y2 - n * y1**2) ** ((n + 3) / 2) / spread ** ((n + 4) / 2)
    title = "Quaeghebeur's expression is that density times $sqrt(pi)$, which cancels in the test"
    yield Claim(title, (sp.sqrt(sp.pi), Name("p", a)), sp.sqrt(sp.pi) * density, slide)

    yield "His talk leaves its optimisation open. The bounds are exact, and they need not lie at corners of the set."
    inside = [a > 1, a < sp.Rational(3, 2)]
    _, upper = sb.ImprecisePrior(model, 2, sb.MomentBox(mean=0, variance=(1, 4))).predictive_bounds(a, inside)
    title = "With strength 2, mean 0 and a variance between 1 and 4"
    yield Claim(title, Name("p", a, mark="upper"), upper, student_density(a, 0, 1 / a**2, sp.Integer(5)), inside)
    caption = "The predictive band of the set of priors in the last figure, after its update."
    posteriors = sb.ImprecisePrior(model, 2, sb.MomentBox(mean=(-1, 1), variance=(0.5, 2))).update([2])
    yield sb.figure(posteriors, "predictive", caption=caption)


SECTIONS = {"Credal dominance": discrete, "A continuous attribute": continuous}
