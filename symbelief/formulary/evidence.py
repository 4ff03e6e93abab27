"""Belief functions on a finite frame: the first part of Denoeux's talk."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

import symbelief as sb
from symbelief.formulary.claim import Claim, Given
from symbelief.notation.display import Formula, Labels, Name

SUSPECTS = ["Peter", "John", "Mary"]
alpha, beta = sp.symbols("alpha beta")


def witness() -> Iterator[Any]:
    men = ("Peter", "John")
    first = sb.Mass.from_random_set(SUSPECTS, {"sober": alpha, "drunk": 1 - alpha}, {"sober": men, "drunk": ...})
    usual = first.subs({alpha: 0.8})
    yield "The murderer is Peter, John or Mary. A witness saw a man, but is drunk 20% of the time."
    yield Claim("Belief", Name("Bel", Labels(men)), usual.bel(men), sp.Rational(4, 5))
    yield Claim("Plausibility", Name("Pl", Labels(men)), usual.pl(men), 1)

    second = sb.Mass.simple(SUSPECTS, "Mary", beta)
    both = first & second
    yield ("Let his reliability be ", alpha, ". A second witness, of reliability ", beta, ", saw Mary.")
    yield Given(*both.conditions)
    yield Claim("Conflict", Name("K"), sb.conflict(first, second), alpha * beta)
    for title, focal, product in [
        ("Only the first is reliable", Labels(men), alpha * (1 - beta)),
        ("Only the second is reliable", Labels(["Mary"]), beta * (1 - alpha)),
        ("Neither is reliable", Labels(SUSPECTS, whole=True), (1 - alpha) * (1 - beta)),
    ]:
        yield Claim(title, Name("m", focal), both[focal.values], product / (1 - alpha * beta))


def laws() -> Iterator[Any]:
    frame, a, b = [1, 2, 3], Name("A"), Name("B")
    first, second = {1, 2}, {2, 3}
    m = sb.Mass.generic(frame, "m")
    yield ("For every mass function on ", Labels(frame), ", with ", Formula(a, Labels([1, 2])), " and ",
           Formula(b, Labels([2, 3])), ".")  # fmt: skip
    yield Claim("Duality", Name("Pl", a), m.pl(first), 1 - m.bel({3}), [m])


SECTIONS = {"The witness": witness}
