"""Distances between mass functions."""

from math import lcm

import sympy as sp

from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.finite import operations
from symbelief.finite.constants import root
from symbelief.finite.guards import with_totals
from symbelief.finite.kernels import check_pairs
from symbelief.finite.mass import Mass, aligned
from symbelief.finite.reading import chosen
from symbelief.finite.weights import Weight, Weights
from symbelief.proof.refine import refine


def distance(first: Mass, second: Mass, kind: str = "jousselme") -> sp.Expr:
    """The "jousselme" distance, or the "pignistic" one: the largest gap between an event's pignistic probabilities.

    >>> distance(Mass([1, 2, 3, 4], {(1, 2): 0.9, 3: 0.1}), Mass([1, 2, 3, 4], {3: 0.1, 4: 0.9}), "jousselme")
    9/10
    """
    measure = chosen({"jousselme": _jousselme, "pignistic": _pignistic_distance}, kind, "distance")
    frame, sides, given = aligned([first, second])
    return measure(sides[0], sides[1], len(frame), with_totals(given, *sides))


def _differences(first: Weights, second: Weights) -> tuple[dict[int, Weight], int]:
    """The differences between the masses, as numerators over one denominator."""
    masks = first.table.keys() | second.table.keys()
    if first.is_numeric and second.is_numeric:
        gaps = {a: first.table.get(a, 0) * second.total - second.table.get(a, 0) * first.total for a in masks}
        return gaps, first.total * second.total
    ours, theirs = first.shares(), second.shares()
    return {mask: compact(ours.get(mask, 0) - theirs.get(mask, 0)) for mask in masks}, 1


def _jousselme(first: Weights, second: Weights, labels: int, given: Conditions) -> sp.Expr:
    table, denominator = _differences(first, second)
    numeric = first.is_numeric and second.is_numeric
    check_pairs(len(table) ** 2 // 2, numeric)
    by_union = [0] * (labels + 1)  # the terms of the quadratic form, by the denominator of their similarity
    gaps = list(table.items())
    for place, (mask, gap) in enumerate(gaps):
        by_union[1] += gap * gap
        twice = 2 * gap
        for other, other_gap in gaps[:place]:
            by_union[(mask | other).bit_count()] += twice * other_gap * (mask & other).bit_count()
    common = lcm(*(size for size, terms in enumerate(by_union) if terms != 0))
    form = sum(terms * (common // size) for size, terms in enumerate(by_union) if terms != 0)
    if numeric:
        return root(form * 2 * common, 2 * common * denominator)
    # A square leaves the root as an absolute value, which the conditions may resolve.
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(compact(form, 2 * common))]
    outside = sp.Mul(*(sp.Abs(base, evaluate=False) ** (k // 2) for base, k in powers if k.is_even))
    return refine(outside, given) * sp.sqrt(sp.Mul(*(base**k for base, k in powers if not k.is_even)))


def _pignistic_distance(first: Weights, second: Weights, labels: int, given: Conditions) -> sp.Expr:
    sides = [operations.pignistic(side, labels) for side in (first, second)]
    gaps, denominator = _differences(*sides)
    return refine(sp.Add(*map(abs, gaps.values())) / (2 * denominator), with_totals(given, *sides))
