"""Belief functions on a finite frame: the first part of Denoeux's talk."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

import symbelief as sb
from symbelief.formulary.claim import Claim, Given
from symbelief.notation.display import Cell, Formula, Labels, Name

SUSPECTS = "Peter", "John", "Mary"
FRAME, FIRST, SECOND = (1, 2, 3), {1, 2}, {2, 3}
A, B, alpha, beta = sp.symbols("A B alpha beta")
UNION, INTERSECTION = Formula(A, B, sign="cup"), Formula(A, B, sign="cap")


def witness() -> Iterator[Any]:
    men = "Peter", "John"
    first = sb.Mass.from_random_set(SUSPECTS, {"sober": alpha, "drunk": 1 - alpha}, {"sober": men, "drunk": ...})
    usual = first.subs({alpha: 0.8})
    yield "The murderer is Peter, John or Mary. A witness saw a man, but is drunk 20% of the time."
    yield Claim("Belief", Name("Bel", Labels(men)), usual.bel(men), sp.Rational(4, 5))
    yield Claim("Plausibility", Name("Pl", Labels(men)), usual.pl(men), 1)

    second = sb.Mass.simple(SUSPECTS, "Mary", beta)
    both = first & second
    yield Given("Let his reliability be $alpha$. A second witness, of reliability $beta$, saw Mary.")
    yield Claim("Conflict", Name("K"), sb.conflict(first, second), alpha * beta, [first, second])
    products = {men: alpha * (1 - beta), "Mary": beta * (1 - alpha), ...: (1 - alpha) * (1 - beta)}
    stated = {focal: product / (1 - alpha * beta) for focal, product in products.items()}
    yield Claim("Dempster's rule", both, both, sb.Mass(SUSPECTS, stated))
    caption = "Belief and plausibility with reliabilities 0.8 and 0.5."
    results = {"first witness": usual, "both": both.subs({alpha: 0.8, beta: 0.5})}
    yield sb.figure(results, events=[*SUSPECTS, men], caption=caption)


def non_additivity() -> Iterator[Any]:
    m = sb.Mass.generic(FRAME, "m")
    yield ("For every mass function on ", Labels(FRAME), ", with ", Formula(A, Labels(FRAME[:2])), " and ",
           Formula(B, Labels(FRAME[1:])), ".")  # fmt: skip
    shown = Formula(Name("Pl", A), Formula(1, Name("Bel", Name(A, mark="bar")), sign="-"))
    yield Claim("Duality", shown, sp.Eq(m.pl(FIRST), 1 - m.bel({3}), evaluate=False), given=[m])
    shown = Formula(Name("Bel", A), Name("Pl", A), sign="<=")
    yield Claim("What is implied is consistent", shown, m.bel(FIRST) <= m.pl(FIRST), given=[m])
    for title, name, f, relation in (
        ("Belief is superadditive", "Bel", m.bel, sp.Ge),
        ("Plausibility is subadditive", "Pl", m.pl, sp.Le),
    ):
        sides = (Formula(Name(name, x), Name(name, y), sign="+") for x, y in ((UNION, INTERSECTION), (A, B)))
        claim = relation(f(FIRST | SECOND) + f(FIRST & SECOND), f(FIRST) + f(SECOND), evaluate=False)
        yield Claim(title, Formula(*sides, sign=relation.rel_op), claim, given=[m])

    p, q = sp.symbols("p q")
    bayesian = sb.Mass.bayesian(FRAME, {1: p, 2: q, 3: 1 - p - q})
    claim = sp.Eq(bayesian.bel(FIRST), bayesian.pl(FIRST), evaluate=False)
    yield Claim("If the focal sets are singletons", Formula(Name("Bel", A), Name("Pl", A)), claim, given=[bayesian])
    nested = sb.Mass(FRAME, {(1,): p, (1, 2): q, ...: 1 - p - q})
    claim = sp.Eq(nested.pl(SECOND), sp.Max(nested.contour[2], nested.contour[3]), evaluate=False)
    shown = Formula(Name("Pl", B), Name("max", Name("pl", 2), Name("pl", 3)))
    yield Claim("If they are nested", shown, claim, given=[nested])


def dempsters_rule() -> Iterator[Any]:
    f, g, h = (sb.Mass.generic(FRAME, name) for name in "fgh")
    m1, m2, m3 = (Name("m", sub=index) for index in (1, 2, 3))
    yield ("For all mass functions on ", Labels(FRAME), " that are not in total conflict, and the same two sets.")
    yield Claim("Commutativity", Formula(_rule(m1, m2), _rule(m2, m1)), f & g, g & f)
    shown = Formula(_rule(Name("", _rule(m1, m2)), m3), _rule(m1, Name("", _rule(m2, m3))))
    yield Claim("Associativity", shown, (f & g) & h, f & (g & h))
    shown = Formula(_rule(m1, Name("m", sub=Labels(FRAME, whole=True))), m1)
    yield Claim("Ignorance is neutral", shown, f & sb.Mass.vacuous(FRAME), f)
    first, second = (sb.Mass.logical(FRAME, event) for event in (FIRST, SECOND))
    shown = Formula(_rule(Name("m", sub=A), Name("m", sub=B)), Name("m", sub=INTERSECTION))
    yield Claim("Certainties intersect", shown, first & second, sb.Mass.logical(FRAME, 2))
    p1, p2 = sp.symbols("p_1 p_2")
    conditional = sb.Mass.bayesian(FRAME, {1: p1, 2: p2, 3: 1 - p1 - p2}) & first
    name = (Name("", _rule(Name("P"), Name("m", sub=A))), Name("", Labels([1])))
    yield Claim("A probability is conditioned", name, conditional[1], p1 / (p1 + p2), conditional.conditions)


def _rule(first: Cell, second: Cell) -> Cell:
    return Formula(first, second, sign="oplus")


SECTIONS = {"The witness": witness, "Belief and plausibility": non_additivity, "Dempster's rule": dempsters_rule}
