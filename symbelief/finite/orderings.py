"""Which of two mass functions says more, and approximations that say more or less than the original."""

from collections.abc import Callable, Iterator, Mapping
from operator import and_, or_
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import TooLarge
from symbelief.exact.budget import budget
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.exact.numbers import check_count
from symbelief.finite.canonical import commonalities
from symbelief.finite.flow import overloaded
from symbelief.finite.frame import Frame
from symbelief.finite.guards import with_totals
from symbelief.finite.mass import Mass, aligned
from symbelief.finite.reading import chosen, comparison
from symbelief.finite.weights import Value, Weight, Weights
from symbelief.proof.refine import refine
from symbelief.proof.signs import decide, satisfiable

MAX_APPROXIMATED_SETS = 5_000
MAX_CASES = 60
Table = dict[int, Weight]


def more_committed(first: Mass, second: Mass, order: str = "specialization") -> Boolean:
    """Whether the first says at least as much as the second, by "pl", "q" or "specialization".

    The answer is SymPy's true or false, or with symbols the condition under which it is true.

    >>> more_committed(Mass.simple(["a", "b"], "a", "p"), Mass.simple(["a", "b"], "a", "q"), "pl")
    p >= q
    """
    margins = chosen({"pl": _pl_margins, "q": _q_margins, "specialization": _transfer_margins}, order, "ordering")
    frame, sides, given = aligned([first, second])
    values = margins(sides[0], sides[1], frame.whole)
    if all(side.is_numeric for side in sides):
        return sp.S(all(value >= 0 for value in values))
    given = with_totals(given, *sides)
    relations = {comparison(compact(value), strict=False) for value in values}
    return refine(sp.And(*(refine(relation, given) for relation in relations)), given)


def _q_margins(first: Weights, second: Weights, whole: int) -> list[Value]:
    """The values that are all at least 0 exactly if the ordering holds."""
    _, (ours, theirs) = commonalities([first, second], whole)
    return [theirs[mask] - q for mask, q in ours.items()]


def _pl_margins(first: Weights, second: Weights, whole: int) -> list[Value]:
    return _q_margins(second.complemented(whole), first.complemented(whole), whole)


def _transfer_margins(first: Weights, second: Weights, whole: int) -> list[Value]:
    """Each mass of the first must come from supersets in the second, whose focal sets now play the part of labels."""
    donors = list(second.table)
    needs = first.moved(lambda mask: sum(1 << i for i, donor in enumerate(donors) if mask & donor == mask))
    if first.is_numeric and second.is_numeric:
        supply = {mask: weight * second.total for mask, weight in needs.table.items()}
        return [] if overloaded(supply, [weight * first.total for weight in second.table.values()]) is None else [-1]
    # Hall's condition: no group of donors is asked for more than it has.
    owned = Weights({1 << i: weight for i, weight in enumerate(second.table.values())}, second.total)
    return _pl_margins(owned, needs, (1 << len(donors)) - 1)


def approximate(m: Mass, focal_sets: int, side: str = "outer") -> Mass:
    """A mass function with at most so many focal sets that says less ("outer") or more ("inner") than ``m``.

    The lightest set is merged, by union or intersection, with the partner that changes the expected size least.

    >>> approximate(Mass([1, 2, 3], {1: 0.1, 2: 0.2, 3: 0.7}), 2)[1, 2]
    3/10
    """
    merge = chosen({"outer": or_, "inner": and_}, side, "side")
    frame, (weights,), given = aligned([m])
    check_count(focal_sets, "the number of focal sets")
    if len(weights) <= focal_sets:
        return m
    if len(weights) > MAX_APPROXIMATED_SETS:
        raise TooLarge(f"over {MAX_APPROXIMATED_SETS:,} focal sets are too many to merge; coarsen the frame first")
    if weights.is_numeric:
        ((table, _),) = _merged_down(weights.table, int(focal_sets), merge, frame, ())
        return Mass._of(frame, Weights(table, weights.total), given)
    with budget():
        cases = list(_merged_down(weights.table, int(focal_sets), merge, frame, m.conditions))
        masks = {mask for table, _ in cases for mask in table}
        table = {a: _by_cases([(case.get(a, 0), path) for case, path in cases], m.conditions) for a in sorted(masks)}
    return Mass._of(frame, Weights.of(table, weights.total), given)


def _by_cases(cases: list[tuple[Weight, Conditions]], given: Conditions) -> sp.Expr:
    """Each value once, under the shortest conditions that we find. The cases cover ``given`` and do not overlap."""
    paths: dict[sp.Expr, list[Boolean]] = {}
    for value, path in cases:
        paths.setdefault(compact(value), []).append(sp.And(*path))
    *others, last = sorted(paths, key=lambda value: len(paths[value]))
    pieces = [(value, refine(sp.Or(*paths[value]), given)) for value in others]
    return sp.Piecewise(*pieces, (last, True), evaluate=False) if pieces else last


def _merged_down(
    start: Table, size: int, merge: Callable[[int, int], int], frame: Frame, given: Conditions
) -> Iterator[tuple[Table, Conditions]]:
    """The result in each case that the symbols leave open, with the conditions of the case."""
    names: dict[int, list[str]] = {}
    pending: list[tuple[Table, Conditions]] = [(start, ())]
    for _ in range(MAX_CASES):
        table, path = pending.pop()
        while len(table) > size:
            # Ties go by the labels' names, because their order in the frame must not matter.
            names |= {mask: sorted(map(repr, frame.members(mask))) for mask in table.keys() - names.keys()}
            table = {mask: table[mask] for mask in sorted(table, key=names.__getitem__)}
            (table, path), *others = _merged_once(table, merge, given, path)
            pending += others
        yield table, path
        if not pending:
            return
    raise TooLarge(f"the symbols leave over {MAX_CASES} cases open; state the order of the masses with given=[...]")


def _merged_once(
    table: Table, merge: Callable[[int, int], int], given: Conditions, start: Conditions
) -> Iterator[tuple[Table, Conditions]]:
    for light, path in _least(table, given, start):
        rest = table.copy()
        weight = rest.pop(light)
        if type(weight) is not int and decide(positive := comparison(compact(weight), True), given + path) is not True:
            yield rest, (*path, positive.negated)  # a set without mass is no focal set
            if satisfiable(given + (path := (*path, positive))) is False:
                continue
        costs = {
            mask: weight * ((both := merge(mask, light)) ^ light).bit_count() + other * (both ^ mask).bit_count()
            for mask, other in rest.items()
        }
        for partner, full_path in _least(costs, given, path):
            result, both = rest.copy(), merge(partner, light)
            moved = weight + result.pop(partner)
            yield result | {both: result.get(both, 0) + moved}, full_path


def _least(values: Mapping[int, Any], given: Conditions, path: Conditions) -> Iterator[tuple[int, Conditions]]:
    """Each key that can be the first with the least value, with the conditions under which it is."""
    if type(next(iter(values.values()))) is int:
        yield min(values, key=values.__getitem__), path
        return
    for place, (key, value) in enumerate(values.items()):
        others = [(compact(other - value), i < place) for i, other in enumerate(values.values()) if i != place]
        needed = [refine(comparison(gap, strict), given + path) for gap, strict in others]
        if satisfiable([*given, *path, *needed]) is not False:
            yield key, (*path, *(relation for relation in needed if relation is not sp.true))
