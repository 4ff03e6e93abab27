"""What a mass function shows: its table, its repr and the steps of a combination."""

from collections.abc import Iterator, Sequence
from typing import Any

import sympy as sp

from symbelief.exact.compact import compact, size
from symbelief.exact.conditions import Conditions
from symbelief.finite.frame import Frame, positions
from symbelief.finite.kernels import intersect
from symbelief.finite.weights import Weights
from symbelief.notation import text
from symbelief.notation.derivation import Derivation, Step, equals
from symbelief.notation.display import Display, Formula, Name, Table

# The name of a rule, then the weights of its sources. Weights have no origin, so a chain's inputs are not kept alive.
Origin = tuple[Any, ...]
MAX_REMEMBERED_SOURCES = 8
MAX_TABULATED_PAIRS = 400
LONGEST_INLINE_CONFLICT = 3


def in_reading_order(weights: Weights) -> list[int]:
    return sorted(weights.table, key=lambda mask: (mask.bit_count(), positions(mask)))


def table(frame: Frame, weights: Weights, conditions: Conditions) -> Display:
    values = {mask: weights.share(weights.table[mask]) for mask in in_reading_order(weights)}
    where = []
    if not weights.is_numeric and size(conflict := compact(1 - weights.total)) > LONGEST_INLINE_CONFLICT:
        # A long normaliser is written once, not in every row.
        where = [(Name("K"), conflict)]
        conditions = (*conditions[:-1], sp.Lt(conflict, 1, evaluate=False)) if conflict.free_symbols else conditions
        for mask, value in values.items():
            if size(value) > size(weight := compact(weights.table[mask])):
                values[mask] = weight / (1 - conflict)
    rows = [(frame.cell(mask), value) for mask, value in values.items()]
    return Display(Table((Name("A"), Name("m", Name("A"))), rows, missing=0), where=where, provided=conditions)


def source(frame: Frame, weights: Weights) -> str:
    """Python that builds the mass function again."""

    def key(mask: int) -> str:
        return "..." if mask == frame.whole else repr(tuple(frame.members(mask)))

    entries = (
        f"{key(mask)}: {text(weights.share(weights.table[mask]), full=True)!r}" for mask in in_reading_order(weights)
    )
    return f"Mass({frame!r}, {{{', '.join(entries)}}})"


def derivation(frame: Frame, weights: Weights, conditions: Conditions, origin: Origin | None) -> Derivation:
    result = Step("The masses.", shown=table(frame, weights, conditions))
    if origin is None:
        return Derivation("A mass function", [result])
    rule, *sources = origin
    joint = sources[0]
    steps: list[Step] = []
    for other in sources[1:]:
        earlier, joint = joint, intersect([joint, other], len(frame))
        steps += _intersection_steps(frame, earlier, other, joint, conditions)
    if rule == "dempster":
        steps += _normalisation_steps(frame, joint, weights, conditions)
    return Derivation("Dempster's rule" if rule == "dempster" else "The conjunctive rule", [*steps, result])


def _intersection_steps(
    frame: Frame, first: Weights, second: Weights, joint: Weights, conditions: Conditions
) -> Iterator[Step]:
    if len(first) * len(second) > MAX_TABULATED_PAIRS:
        yield Step("Give each product of masses to the intersection of the two sets; there are too many to list.")
        return
    left, right = ({mask: side.share(side.table[mask]) for mask in in_reading_order(side)} for side in (first, second))
    header = [
        Name("B"),
        Name("C"),
        Formula(Name("B"), Name("C"), sign="cap"),
        (Name("m", Name("B"), sub=1), Name("m", Name("C"), sub=2)),
    ]
    rows = [(frame.cell(b), frame.cell(c), frame.cell(b & c), left[b] * right[c]) for b in left for c in right]
    yield Step("Intersect the focal sets and multiply their masses.", shown=Table(header, rows))
    for meet in in_reading_order(joint):
        products = [left[b] * right[c] for b in left for c in right if b & c == meet]
        claim = equals(_unevaluated_sum(products), joint.share(joint.table[meet]))
        if meet:
            yield Step(
                ("Add the products that fall on ", frame.cell(meet), "."),
                claim,
                conditions,
                Name("m", frame.cell(meet), sub=12),
            )
        else:
            yield Step("The products on the empty set are the conflict.", claim, conditions, Name("K"))


def _normalisation_steps(frame: Frame, joint: Weights, result: Weights, conditions: Conditions) -> Iterator[Step]:
    if 0 not in joint.table:
        yield Step("There is no conflict, so nothing is rescaled.")
        return
    conflict = joint.share(joint.table[0])
    for mask in in_reading_order(result)[:MAX_TABULATED_PAIRS]:
        quotient = sp.Mul(joint.share(joint.table[mask]), sp.Pow(1 - conflict, -1, evaluate=False), evaluate=False)
        claim = equals(quotient, result.share(result.table[mask]))
        yield Step(("Divide by ", 1 - sp.Symbol("K"), "."), claim, conditions, Name("m", frame.cell(mask)))


def _unevaluated_sum(terms: Sequence[sp.Expr]) -> sp.Expr:
    return sp.Add(*terms, evaluate=False)
