"""Combining any number of sources by a named rule."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.finite.kernels import intersect
from symbelief.finite.mass import Mass, aligned
from symbelief.finite.presentation import MAX_REMEMBERED_SOURCES
from symbelief.finite.weights import Weights

RULES: dict[str, Callable[[Sequence[Weights], int], Weights]] = {
    "dempster": lambda sources, labels: intersect(sources, labels).normalised(),
    "conjunctive": intersect,
}


def combine(*sources: Any, rule: str = "dempster") -> Mass:
    """Combine independent sources, given one by one or as a list.

    >>> first, second = Mass.simple(["a", "b"], "a", 0.5), Mass.simple(["a", "b"], "b", 0.5)
    >>> combine(first, second)["a"], combine(first, second, rule="conjunctive")["a"]
    (1/3, 1/4)
    """
    if rule not in RULES:
        raise InvalidInput(f"unknown rule {rule!r}; choose from {', '.join(RULES)}")
    if rule == "dempster" and any(hasattr(source, "_conflict_") for source in sources):
        return reduce(and_, sources)
    frame, weights, given = aligned(_as_masses(sources))
    origin = (rule, *weights) if len(weights) <= MAX_REMEMBERED_SOURCES else None
    return Mass._of(frame, RULES[rule](weights, len(frame)), given, origin)


def conflict(*sources: Any) -> sp.Expr:
    """The mass that the conjunctive rule gives to the empty set."""
    if sources and hasattr(sources[0], "_conflict_"):  # a belief on a parameter
        return sources[0]._conflict_(*sources[1:])
    return combine(*sources, rule="conjunctive")[()]


def _as_masses(sources: Sequence[Any]) -> Sequence[Mass]:
    if len(sources) == 1 and not isinstance(sources[0], Mass) and hasattr(sources[0], "__iter__"):
        sources = list(sources[0])
    if not sources:
        raise InvalidInput("there is nothing to combine; give at least one mass function")
    for source in sources:
        if not isinstance(source, Mass):
            raise InvalidInput(f"sources must be Mass objects, not {source!r:.60}; a rule is named with rule=...")
    return sources
