"""The canonical decomposition into simple mass functions, and the cautious rule that rests on it."""

from collections.abc import Mapping, Sequence
from operator import mul, truediv

import sympy as sp

from symbelief.exact.conditions import Conditions
from symbelief.exact.symbols import symbols_in
from symbelief.finite.guards import with_positive, with_totals
from symbelief.finite.lattice import Lattice
from symbelief.finite.weights import Value, Weights, in_one_field, shortened
from symbelief.proof.refine import refine

MAX_COMPARED_SYMBOLS = 8  # with more, comparing two weights is slow and seldom settles anything
# The disjunctive side is the conjunctive side of the complements, where "normal" becomes "dogmatic".
DOGMATIC = "this needs mass on the whole frame, and a dogmatic mass function has none; discount it a little"
NORMAL = "this needs mass on the empty set, and a normal mass function has none; use reinforce(m, {(): rate})"


def not_dogmatic(sources: Sequence[Weights], whole: int, given: Conditions, complaint: str) -> Conditions:
    """The conditions under which every commonality of the sources is defined and positive."""
    given = with_totals(given, *sources)
    for source in sources:
        if not (source.is_numeric and whole in source.table):
            given = with_positive(given, source.share(source.table.get(whole, 0)), complaint)
    return given


def commonalities(sources: Sequence[Weights], whole: int) -> tuple[Lattice, list[dict[int, Value]]]:
    """The commonalities of each source, on the sets where that of any source can change."""
    masks = {mask for source in sources for mask in source.table}
    lattice = Lattice(masks, whole, numeric := all(source.is_numeric for source in sources))
    tables = [lattice.accumulate(masses) for masses in in_one_field(sources)]
    return lattice, tables if numeric else [shortened(table) for table in tables]


def decomposed(sources: Sequence[Weights], whole: int) -> tuple[Lattice, list[dict[int, Value]]]:
    """The conjunctive weights of each source. Those of the sets outside the lattice are 1."""
    lattice, tables = commonalities(sources, whole)
    weights = [lattice.invert({mask: 1 / q for mask, q in table.items()}, truediv) for table in tables]
    return lattice, [shortened({mask: w for mask, w in table.items() if mask != whole}) for table in weights]


def recomposed(lattice: Lattice, weights: Mapping[int, Value], one: Value) -> dict[int, Value]:
    """The masses behind positive weights. A commonality is the product of the weights of the sets that lack it."""
    above = lattice.accumulate(weights, mul, one)
    every = above[min(above)]
    return lattice.masses({mask: every / product for mask, product in above.items()})


def least_weights(tables: Sequence[Mapping[int, Value]], given: Conditions) -> dict[int, Value]:
    return {mask: _least([table[mask] for table in tables], given) for mask in tables[0]}


def _least(values: list[Value], given: Conditions) -> Value:
    if not isinstance(values[0], sp.Expr):
        return min(values)
    rivals = {part for value in values for part in (value.args if isinstance(value, sp.Min) else [value])}
    least = sp.Min(*rivals, evaluate=False)
    return refine(least, given) if len(symbols_in(rivals)) <= MAX_COMPARED_SYMBOLS else least


def cautious(
    sources: Sequence[Weights], whole: int, given: Conditions, complaint: str = DOGMATIC
) -> tuple[Weights, Conditions]:
    given = not_dogmatic(sources, whole, given, complaint)
    lattice, tables = decomposed(sources, whole)
    if not (weights := least_weights(tables, given)):
        return sources[0], given  # all are vacuous
    return Weights.of_masses(recomposed(lattice, weights, one=weights[min(weights)] ** 0)), given
