"""Combining any number of sources by a rule, and taking a combination apart again."""

from collections.abc import Callable, Hashable
from functools import partial, reduce
from operator import and_
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.exact.rings import as_fmpq, as_sympy
from symbelief.finite import canonical
from symbelief.finite.derivations import MAX_REMEMBERED_SOURCES
from symbelief.finite.frame import Frame, as_frame
from symbelief.finite.guards import check_possible, with_positive, with_totals
from symbelief.finite.lattice import Lattice
from symbelief.finite.mass import Labels, Mass, aligned, as_masses
from symbelief.finite.reading import by_mask, chosen, exact_values, not_negative
from symbelief.finite.rules import RULES, by_operation
from symbelief.finite.weights import Value, Weights, is_rational, shortened
from symbelief.notation import text
from symbelief.proof.signs import has_sign

COMPLAINTS = {"conjunctive": canonical.DOGMATIC, "disjunctive": canonical.NORMAL}


def combine(*sources: Any, rule: str | Callable[..., Any] = "dempster") -> Mass:
    """Combine sources, given one by one or as a list.

    The rule is "dempster", "conjunctive", "disjunctive", "yager", "dubois-prade", "pcr5", "pcr6", "cautious", "bold",
    "average" or "murphy", or a function from focal sets to the set that gets the product of their masses.

    >>> first, second = Mass.simple(["a", "b"], "a", 0.5), Mass.simple(["a", "b"], "b", 0.5)
    >>> [combine(first, second, rule=rule)["a"] for rule in ("dempster", "conjunctive", "pcr6")]
    [1/3, 1/4, 3/8]
    """
    apply = partial(by_operation, rule) if callable(rule) else chosen(RULES, rule, "rule")
    if rule == "dempster" and any(hasattr(source, "_conflict_") for source in sources):
        return reduce(and_, sources)
    frame, weights, given = aligned(as_masses(sources))
    # A user's function may not pickle, so it is not remembered.
    origin = (rule, *weights) if len(weights) <= MAX_REMEMBERED_SOURCES and not callable(rule) else None
    result = Mass._of(frame, *apply(weights, frame, given), origin)
    if given:
        check_possible(result._defined)
    return result


def conflict(*sources: Any) -> sp.Expr:
    """The mass that the conjunctive rule gives to the empty set."""
    if sources and hasattr(sources[0], "_conflict_"):  # a belief on a parameter
        return sources[0]._conflict_(*sources[1:])
    return combine(*sources, rule="conjunctive")[()]


def remove(combined: Mass, source: Mass, rule: str = "dempster") -> Mass:
    """The mass function that gives ``combined`` with ``source``, by "dempster", "conjunctive" or "disjunctive".

    >>> first, second = Mass.simple(["a", "b"], "a", 0.5), Mass.simple(["a", "b"], "b", 0.2)
    >>> remove(first & second, second) == first
    True
    """
    complaint = chosen({"dempster": canonical.DOGMATIC} | COMPLAINTS, rule, "rule for removing a source")
    frame, sides, given = aligned([combined, source])
    if rule == "dempster" and not combined.is_normal:
        raise InvalidInput("Dempster's rule leaves no mass on the empty set; pass rule='conjunctive', or normalize()")
    flip = frame.whole if rule == "disjunctive" else 0
    sides = [side.complemented(flip) for side in sides]
    given = canonical.not_dogmatic(sides[1:], frame.whole, with_totals(given, sides[0]), complaint)
    lattice, (both, one) = canonical.commonalities(sides, frame.whole)
    masses = lattice.masses({mask: q / one[mask] for mask, q in both.items()})
    if rule == "dempster":
        masses.pop(0, None)
    problem = "this source cannot have been combined in: without it,"
    return _checked(frame, {mask ^ flip: mass for mask, mass in masses.items()}, given, problem)


def _checked(frame: Frame, masses: dict[int, Value], given: Conditions, problem: str) -> Mass:
    """From values that are in proportion to masses, if none is negative."""

    def describe(mask: int) -> str:
        return f"{problem} the mass of {text(frame.cell(mask))}"

    if is_rational(masses):
        if negative := [mask for mask, mass in masses.items() if mass < 0]:
            raise InvalidInput(f"{describe(negative[0])} is negative")
        return Mass._of(frame, Weights.of_masses(masses), given)
    masses, total = shortened(masses), sum(masses.values())
    given = not_negative({a: mass for a, mass in masses.items() if not has_sign(mass, ">=", given)}, describe, given)
    return Mass._of(frame, Weights.of({mask: compact(mass, total) for mask, mass in masses.items()}, 1), given)


def decompose(m: Mass, kind: str = "conjunctive") -> dict[frozenset[Hashable], sp.Expr]:
    """The "conjunctive" or "disjunctive" weights of the canonical decomposition, leaving out those that are 1.

    With symbols they hold where the whole frame, or for the disjunctive weights the empty set, has positive mass.

    >>> decompose(Mass.simple(["a", "b"], "a", 0.8))
    {frozenset({'a'}): 1/5}
    """
    complaint = chosen(COMPLAINTS, kind, "kind of weights")
    frame, (weights,), given = aligned([m])
    flip = frame.whole if kind == "disjunctive" else 0
    sources = [weights.complemented(flip)]
    canonical.not_dogmatic(sources, frame.whole, given, complaint)
    _, (table,) = canonical.decomposed(sources, frame.whole)
    table = {mask ^ flip: as_sympy(weight) for mask, weight in table.items() if weight != 1}
    return dict(zip(frame.subsets(table), table.values(), strict=True))


def recompose(frame: Labels, weights: Any, kind: str = "conjunctive") -> Mass:
    """The mass function with these positive weights: the inverse of `decompose`."""
    chosen(COMPLAINTS, kind, "kind of weights")
    frame = as_frame(frame)
    flip = frame.whole if kind == "disjunctive" else 0

    def name(mask: int) -> str:
        return f"the weight of {text(frame.cell(mask))}"

    typed = exact_values(by_mask(weights, frame.mask, "the weights"), name)
    if typed.pop(frame.whole ^ flip, 1) != 1:
        raise InvalidInput(f"{text(frame.cell(frame.whole ^ flip))} has no {kind} weight; leave it out")
    not_negative(typed, name)
    given: Conditions = ()
    for mask, weight in typed.items():
        given = with_positive(given, weight, f"{name(mask)} is 0; give a positive weight")
    numeric = all(weight.is_Rational for weight in typed.values())
    convert = as_fmpq if numeric else sp.S
    table = {mask ^ flip: convert(weight) for mask, weight in typed.items()}
    masses = canonical.recomposed(Lattice(table, frame.whole, numeric), table, convert(sp.S.One))
    return _checked(frame, {mask ^ flip: mass for mask, mass in masses.items()}, given, "the weights do not fit:")
