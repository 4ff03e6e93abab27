"""Credal classification: the end of Quaeghebeur's talk."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

import symbelief as sb
from symbelief.formulary.claim import Claim, Given
from symbelief.notation.display import Name

A, B, a, a1, a2, b1, b2, n, s, mu, lam, y1, y2 = sp.symbols("A B a a_1 a_2 b_1 b_2 n s mu lambda y_1 y_2")


def dominance() -> Iterator[Any]:
    yield ("Two classes were seen ", A, " and ", B, " times, and the observed value of attribute ", Name("i"), " ",
           Name("a", sub=Name("i")), " and ", Name("b", sub=Name("i")), " times in them. The first class dominates "
           "if the margin ", Name("D"), " is positive.")  # fmt: skip
    yield Given(s > 0, A >= 0, B >= 0)
    test = sb.credal_dominance((A, B), [(a1, b1), (a2, b2)], s=s)
    lower = A / (A + B + s) * a1 / (A + s) * a2 / (A + s)
    upper = (B + s) / (A + B + s) * (b1 + s) / (B + s) * (b2 + s) / (B + s)
    yield Claim("Two discrete attributes", Name("D"), test.gts - test.lts, lower - upper)

    yield ("A Normal attribute with value ", a, " contributes the bounds of its predictive density instead.")
    yield Given(n > 0, y2 > y1**2)
    density = sb.ConjugatePrior(sb.Normal(mu, precision=lam), n, (y1, y2)).predictive(a)
    constant = sp.sqrt(n / (n + 1)) * sp.gamma((n + 4) / 2) / sp.gamma((n + 3) / 2)
    spread = n * y2 + a**2 - (n * y1 + a) ** 2 / (n + 1)
    slide = constant * (n * y2 - n * y1**2) ** ((n + 3) / 2) / spread ** ((n + 4) / 2)
    title = "The talk's expression is a constant multiple of that density, which cancels in the test"
    yield Claim(title, (sp.sqrt(sp.pi), Name("p", a)), sp.sqrt(sp.pi) * density, slide)


SECTIONS = {"Credal dominance": dominance}
