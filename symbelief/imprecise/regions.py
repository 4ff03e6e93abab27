"""Bounds on an event that joins inequalities in the chances of an IDM, with `&`, `|` and `~`.

Chances are independent Gamma variables over their sum, so each linear inequality is homogeneous in those.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import permutations
from typing import TYPE_CHECKING

import sympy as sp

from symbelief.exact.conditions import Conditions
from symbelief.imprecise.bound import UPPER, Bound, Candidate, extreme, furthest
from symbelief.imprecise.chances import Chances, Groups, values_of, water_level
from symbelief.imprecise.ends import is_implicit
from symbelief.imprecise.independent import Inequalities, Laws, by_empty_shapes, probability
from symbelief.imprecise.patch import Vector, coordinate
from symbelief.optimize.linear import dot
from symbelief.proof.signs import has_sign

if TYPE_CHECKING:
    from symbelief.imprecise.idm import IDM

Weights = Mapping[Vector, sp.Expr]  # for each group of categories, which is known by its coefficients in the gaps


def bound(idm: IDM, f: sp.Basic, chances: Chances, side: int, given: Conditions) -> Bound | None:
    """None unless the most or the least favourable prior is known, and gives the event a single integral."""
    # The least favourable prior is the most favourable one for the opposite event.
    event = None if isinstance(f, sp.Expr) else Inequalities.of(f if side == UPPER else ~f)
    if not event:
        return None
    rows = {gap: values_of(idm, gap, chances) or [] for gap in event.gaps.values()}
    if not all(rows.values()):
        return _curved(idm, f, chances, side, given)
    if len(event.gaps) < 2 or not all(value.is_Rational for row in rows.values() for value in row):
        return None
    if any(not any(row) for row in rows.values()):  # such as red + blue >= 1 with no other category
        return None
    event = event.mapped(lambda gap: gap if min(rows[gap]) < 0 < max(rows[gap]) else sum(rows[gap]))
    groups: dict[Vector, list[Hashable]] = defaultdict(list)
    scaled = [[value / max(row) for value in row] for row in (rows[gap] for gap in event.gaps.values())]
    for label, *column in zip(idm.frame, *scaled, strict=True):
        groups[tuple(column)].append(label)
    counts = {column: idm._count(labels) for column, labels in groups.items()}
    if not (found := _most_favourable(event, counts, idm.s, given)):
        return None
    reason, options = found
    asked, candidates = event if side == UPPER else event.negated(), []
    for weights in options:
        shapes = {column: count + weights.get(column, 0) for column, count in counts.items() if any(column)}
        if (value := _probability(asked, shapes, given)) is None:
            return None
        mean = {groups[column][0]: weight / idm.s for column, weight in weights.items() if weight != 0}
        candidates.append(Candidate(value, idm.s, mean, False))
    return Bound(side, f, tuple(candidates), reason, (), given)


def _curved(idm: IDM, f: sp.Basic, chances: Chances, side: int, given: Conditions) -> Bound | None:
    """Polynomial inequalities in three chances, none of which suffers if one chance gains at the cost of another."""
    merged, groups = Groups.of(idm, f, chances)
    members, event = groups.members, Inequalities.of(merged)
    if len(members) != 3 or not event or not all(gap.is_polynomial(*members) for gap in event.gaps.values()):
        return None
    simplex = (*given, *(x >= 0 for x in members), sp.Eq(sp.Add(*members), 1))
    for best in members:
        slopes = (gap.diff(best) - gap.diff(x) for gap in event.gaps.values() for x in members)
        if all(has_sign(side * slope, ">=", simplex) for slope in slopes):
            break
    else:
        return None
    shapes = {x: idm._count(labels) + (idm.s if x == best else 0) for x, labels in members.items()}

    def without(empty: set[sp.Symbol]) -> sp.Expr | None:
        for order in permutations(x for x in members if x not in empty):
            shares, laws = _broken_stick([shapes[x] for x in order])
            values = dict.fromkeys(empty, sp.S.Zero) | dict(zip(order, shares, strict=True))
            gaps = {name: sp.expand(gap.xreplace(values)) for name, gap in event.gaps.items()}
            if 0 in gaps.values():  # the limit then depends on how the empty chances vanish
                return None
            if (value := probability(Inequalities(event.formula, gaps), laws)) is not None:
                return value
        return None

    if (value := by_empty_shapes(without, shapes, given)) is None:
        return None
    reason = "Moving chance to one category takes every inequality towards the bound, so it gets all the prior weight"
    return Bound(side, f, (Candidate(value, idm.s, {members[best][0]: sp.S.One}, False),), reason, (), given)


def _most_favourable(
    event: Inequalities, counts: Weights, s: sp.Expr, given: Conditions
) -> tuple[str, list[Weights]] | None:
    """The ways to share out the prior weight among which the best one is, and why."""
    if (top := tuple(map(max, zip(*counts, strict=True)))) in counts:
        return "One category has the most extreme coefficient in every inequality, and takes the weight", [{top: s}]
    size = len(event.gaps)
    rivals = [tuple(row) for row in sp.eye(size).tolist()]
    if {column for column in counts if any(column)} != {*rivals, (-1,) * size}:
        return None
    # Several chances are compared with one. Both tails of a Gamma law are log-concave in its shape.
    if event.formula == sp.Or(*event.gaps):
        most = furthest([counts[rival] for rival in rivals], UPPER, given)
        options: list[Weights] = [{next(r for r in rivals if counts[r] == count): s} for count in most]
        return "By log-concavity, the bound lies where the most frequent rival has all the prior weight", options
    if event.formula != sp.And(*event.gaps):
        return None
    level = water_level([counts[rival] for rival in rivals], s, given)
    weights = {rival: extreme(furthest([level - counts[rival], sp.S.Zero], UPPER, given), UPPER) for rival in rivals}
    return "By log-concavity, the bound lies where the prior weight fills up the rarest rivals to one level", [weights]


def _probability(event: Inequalities, shapes: Weights, given: Conditions) -> sp.Expr | None:
    def without(empty: set[Vector]) -> sp.Expr | None:
        kept, value = {column: shape for column, shape in shapes.items() if column not in empty}, None
        # Gamma variables serve any number of chances. Up to three, Beta ones serve any event, on a bounded range.
        for form in (_gammas, _broken_stick) if len(kept) <= 3 else (_gammas,):
            if value is None or is_implicit(value):
                chances, laws = form(list(kept.values()))
                gaps = {name: dot([column[i] for column in kept], chances) for i, name in enumerate(event.gaps)}
                value = probability(Inequalities(event.formula, gaps), laws)
        return value

    return by_empty_shapes(without, shapes, given)


def _gammas(shapes: list[sp.Expr]) -> tuple[list[sp.Expr], Laws]:
    """Dirichlet chances, but for a common factor, as independent variables."""
    laws = {coordinate(f"g_{i}", True): (shape,) for i, shape in enumerate(shapes)}
    return list(laws), laws


def _broken_stick(shapes: list[sp.Expr]) -> tuple[list[sp.Expr], Laws]:
    """Dirichlet chances, each of which takes an independent share of what the earlier ones left."""
    chances, laws, left = [], {}, sp.S.One
    for i, shape in enumerate(shapes[:-1]):
        share = coordinate(f"u_{i}", True)
        laws[share] = shape, sp.Add(*shapes[i + 1 :])
        chances.append(left * share)
        left *= 1 - share
    return [*chances, left], laws
