"""Bounds on gambles and events in the chances of an IDM.

Merging categories leaves the IDM an IDM, so every question is put on the coarsest categories that can express it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, combinations
from typing import TYPE_CHECKING

import sympy as sp

from symbelief.errors import TooLarge
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.imprecise import dirichlet
from symbelief.imprecise.bound import LOWER, UPPER, Bound, Candidate, Objective, extreme, furthest
from symbelief.imprecise.formulas import idm_bounds, updated_mean
from symbelief.imprecise.gambles import kinked_form, linear_form, merged, raised
from symbelief.imprecise.patch import Patch, Vector, coordinate, positive
from symbelief.imprecise.prior import ImprecisePrior
from symbelief.imprecise.search import Problem
from symbelief.models import Bernoulli, Summary
from symbelief.models.dirichlet import dirichlet_expectation
from symbelief.models.gambles import indicator
from symbelief.notation.derivation import Derivation, Step
from symbelief.notation.display import Cell, Formula, Label
from symbelief.proof.signs import has_sign

if TYPE_CHECKING:
    from symbelief.imprecise.idm import IDM

MAX_GROUPS = 40
MAX_SYMBOLIC_COUNTS = 6  # whose water level is found by trying every subset
Chances = Mapping[sp.Symbol, Hashable]  # the category of each chance in a gamble


class Groups:
    """A partition of the categories, a symbol for the chance of each part, and the simplex of their prior means."""

    def __init__(self, idm: IDM, members: Mapping[sp.Symbol, Sequence[Hashable]], name: str = "t") -> None:
        listed = {label for labels in members.values() for label in labels}
        rest = [label for label in idm.frame if label not in listed]
        self.idm, self.members = idm, {**members, **({coordinate(f"rest_{name}", False): rest} if rest else {})}
        if len(self.members) > MAX_GROUPS:
            raise TooLarge(f"a gamble that is not linear may tell at most {MAX_GROUPS} categories apart; merge some")
        corners = [tuple(row) for row in sp.eye(len(self.members)).tolist()]
        patch = Patch.hull(corners, name)
        parts = zip(self.members.items(), patch.mean, strict=True)
        self.shapes = {x: idm._count(labels) + idm.s * t for (x, labels), t in parts}  # of the posterior
        self.patch = replace(patch, strength=idm.s, proper=positive(patch.mean), regular=positive(self.shapes.values()))

    @staticmethod
    def of(idm: IDM, f: sp.Basic, chances: Chances, name: str = "t") -> tuple[sp.Basic, Groups]:
        """The coarsest partition for a gamble, and the gamble in its symbols."""
        f, groups = merged(f, chances)
        return f, Groups(idm, {first: [chances[x] for x in group] for first, group in groups.items()}, name)

    def shown(self, mean: Vector) -> dict[Hashable, sp.Expr]:
        """A prior mean on the categories, without its zeros."""
        parts = zip(self.members.values(), mean, strict=True)
        return {label: share / len(labels) for labels, share in parts if share != 0 for label in labels}

    def expect(self, f: sp.Basic, given: Conditions) -> sp.Expr:
        shapes, idm = self.shapes, self.idm
        if len(shapes) == 1:
            return indicator(f.xreplace(dict.fromkeys(shapes, sp.S.One)))
        if isinstance(f, sp.Expr) and f.is_polynomial(*shapes):
            return dirichlet.expect_polynomial(f, shapes)
        if isinstance(f, sp.Expr) and (value := _expect_kinked(f, shapes)) is not None:
            return value
        facts = (*given, *self.patch.ranges)
        return dirichlet_expectation(indicator(f), shapes, idm.size + idm.s, facts)


def _at_vertices(f: sp.Expr, chances: Collection[sp.Symbol]) -> dict[sp.Symbol, sp.Expr]:
    return {x: f.xreplace({other: sp.Integer(other == x) for other in chances}) for x in chances}


def _expect_kinked(f: sp.Expr, shapes: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr | None:
    if not (form := kinked_form(f, shapes)):
        return None
    smooth, weight, inner = form
    distance = dirichlet.expect_distance(_at_vertices(inner, shapes), shapes)
    return None if distance is None else dirichlet.expect_polynomial(smooth, shapes) + weight * distance


def of_count(idm: IDM, count: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The bounds on the chance of one category."""
    return idm_bounds(count, idm.size, idm.s, least=int(len(idm.frame) == 1))


def derivation(idm: IDM) -> Derivation:
    t, steps = sp.Dummy("t"), []
    given = (*idm.conditions, *([t > 0, t < 1] if len(idm.frame) > 1 else [sp.Eq(t, 1)]))
    for label, count in idm._counts.items():
        chance, (lower, upper) = updated_mean(idm.s, t, idm.size, count), of_count(idm, count)
        claim = sp.And(sp.Le(lower, chance, evaluate=False), sp.Le(chance, upper, evaluate=False))
        shown = (Label(label), ": ", Formula(lower, chance, upper, sign="<="))
        steps.append(Step(("The posterior mean of a chance rises with its prior mean ", t), claim, given, shown=shown))
    return Derivation(
        "The imprecise Dirichlet model", [*steps, Step("Its limits are the bounds", shown=idm._display_())]
    )


def marginal(idm: IDM, count: sp.Expr, chance: sp.Symbol) -> ImprecisePrior:
    prior = ImprecisePrior(Bernoulli(chance), idm.s, sp.Interval.open(0, 1), given=idm.conditions)
    return prior.update(Summary(size=idm.size, total=count))


def problem(idm: IDM, gamble: sp.Basic, chances: Chances, given: Conditions) -> Problem:
    f, groups = Groups.of(idm, gamble, chances)
    if len(groups.members) != 2:
        return Problem(gamble, lambda _, k: groups.expect(raised(f, k), given), [groups.patch], given, groups.shown)
    (x, labels), (other, _) = groups.members.items()
    beta = marginal(idm, idm._count(labels), x)._problem(f.xreplace({other: 1 - x}), given)
    return replace(beta, gamble=gamble, shown=lambda mean: groups.shown((mean[0], 1 - mean[0])))


def bound(idm: IDM, f: sp.Basic, chances: Chances, side: int, given: Conditions) -> Bound:
    found = None
    if f.is_Relational and f.rel_op not in ("==", "!="):
        found = _half_space(idm, f, chances, side, given)
    elif isinstance(f, sp.Expr):
        if values := values_of(idm, f, chances):
            return linear(idm, f, values, side, given)
        found = _kinked(idm, f, chances, side, given) or _symmetric(idm, f, chances, side, given)
    return found or problem(idm, f, chances, given).bound(side)


def values_of(idm: IDM, f: sp.Expr, chances: Chances, whole: sp.Expr | int = 1) -> list[sp.Expr] | None:
    """The value of a linear gamble at each vertex of the simplex, whose coordinates add up to ``whole``."""
    form = linear_form(f, chances)
    if form is None:
        return None
    constant, slopes = form
    values = {
        chances[x]: slope if whole == 1 and constant == 0 else constant + whole * slope for x, slope in slopes.items()
    }
    return [values.get(label, constant) for label in idm.frame]


def counts_by_value(idm: IDM, values: Sequence[sp.Expr]) -> dict[sp.Expr, sp.Expr]:
    parts = defaultdict(list)
    for value, count in zip(values, idm._counts.values(), strict=True):
        parts[value].append(count)
    return {value: sp.Add(*counts) for value, counts in parts.items()}


def _vertex(idm: IDM, value: sp.Expr, label: Hashable) -> Candidate:
    return Candidate(value, idm.s, {label: sp.S.One}, len(idm.frame) == 1)


def linear(idm: IDM, gamble: Cell, values: list[sp.Expr], side: int, given: Conditions) -> Bound:
    """The bound on the sum of values times chances, which is also that on the value of the next category."""
    counts = counts_by_value(idm, values)
    total, best = sp.Add(*(value * count for value, count in counts.items())), furthest(counts, side, given)
    candidates = tuple(
        _vertex(idm, updated_mean(idm.s, value, idm.size, total), idm.frame.labels[values.index(value)])
        for value in best
    )
    mean = coordinate("f_0", False)
    least, most = (extreme(best if way == side else furthest(counts, way, given), way) for way in (LOWER, UPPER))
    reach = sp.Le(least, mean, evaluate=False), sp.Le(mean, most, evaluate=False)
    objective = Objective(updated_mean(idm.s, mean, idm.size, total), reach)
    reason = "It rises with the prior expectation of the gamble, which is extreme when one category has all the weight"
    return Bound(side, gamble, candidates, reason, (objective,), given)


def _half_space(idm: IDM, event: sp.Rel, chances: Chances, side: int, given: Conditions) -> Bound | None:
    """Moving prior weight to a category of larger coefficient makes a linear form stochastically larger."""
    # The lower probability is one minus the upper probability of the opposite.
    values = values_of(idm, side * (event.gts - event.lts), chances)
    if values is None or len(set(values)) < 2 or not all(value.is_comparable for value in values):
        return None
    shapes, top = counts_by_value(idm, values), max(values)
    shapes[top] += idm.s
    chance = dirichlet.chance_of_gain(shapes) if top > 0 else sp.S.Zero
    if chance is None:
        return None
    candidate = _vertex(idm, chance if side == UPPER else 1 - chance, idm.frame.labels[values.index(top)])
    reason = "A linear form grows stochastically as prior weight moves to the category with the largest coefficient"
    return Bound(side, event, (candidate,), reason, (), given)


def _kinked(idm: IDM, gamble: sp.Expr, chances: Chances, side: int, given: Conditions) -> Bound | None:
    """The bound on the larger or the smaller of two linear gambles, where it is known to lie at a vertex."""
    if not kinked_form(gamble, chances):
        return None
    f, groups = Groups.of(idm, gamble, chances)
    members = groups.members
    if not (form := kinked_form(f, members)):
        return None
    smooth, weight, inner = form
    if has_sign(side * weight, ">=", given):
        best, reason = list(members), "By Jensen's inequality, the bound lies where a category has all the prior weight"
    else:
        pieces = [_at_vertices(side * (smooth + sign * weight * inner), members) for sign in (1, -1)]
        best = [x for x in members if all(has_sign(p[x] - v, ">=", given) for p in pieces for v in p.values())][:1]
        reason = "Moving prior weight to one category takes both linear pieces towards the bound"
    counts = {x: idm._count(labels) for x, labels in members.items()}
    values = {members[x][0]: _expect_kinked(f, counts | {x: counts[x] + idm.s}) for x in best}
    candidates = tuple(_vertex(idm, value, label) for label, value in values.items())
    return Bound(side, gamble, candidates, reason, (), given) if best and None not in values.values() else None


def _symmetric(idm: IDM, f: sp.Expr, chances: Chances, side: int, given: Conditions) -> Bound | None:
    """A sum of one convex or concave function of each chance is extreme at the most or the least even posterior."""
    x, n = coordinate("theta", True), idm.size + idm.s
    parts = defaultdict(list)
    for term in sp.Add.make_args(sp.expand_mul(f, deep=False)) if len(chances) == len(idm.frame) > 1 else ():
        own = frozenset(symbol for symbol in term.free_symbols if symbol in chances)
        parts[own].append(term.xreplace(dict.fromkeys(own, x)))
    constant = sp.Add(*parts.pop(frozenset(), []))
    functions = {sp.Add(*terms) for terms in parts.values()}
    if len(functions) != 1 or any(len(own) > 1 for own in parts):
        return None
    (g,) = functions
    weight, polynomial = -g.coeff(x * sp.log(x)), g.xreplace({sp.log(x): 0})
    bend = next((sign for sign in (1, -1) if has_sign(sign * g.diff(x, 2), ">=", (*given, x < 1))), None)
    if bend is None or g != polynomial - weight * x * sp.log(x) or not polynomial.is_polynomial(x):
        return None

    def candidate(shapes: Mapping[Hashable, sp.Expr]) -> Candidate:
        terms = {
            shape: dirichlet.expect_polynomial(polynomial, {x: shape, sp.Dummy(): n - shape})
            + weight * dirichlet.expect_surprise(shape, n)
            for shape in set(shapes.values())
        }
        mean = {label: compact(shapes[label] - idm._counts[label], idm.s) for label in idm.frame}
        inside = sp.And(*(share > 0 for share in mean.values()))
        shown = {label: share for label, share in mean.items() if share != 0}
        return Candidate(
            sp.Add(constant, *(terms[shape] for shape in shapes.values())),
            idm.s,
            shown,
            inside if inside.free_symbols else bool(inside),
        )

    counts = idm._counts
    if bend == side:
        labels = {count: label for label, count in counts.items()}
        options = [counts | {labels[count]: count + idm.s} for count in furthest(labels, UPPER, given)]
        reason = "The bound lies where the most frequent category has all the prior weight"
    else:
        level = water_level(list(counts.values()), idm.s, given)
        options = [{label: extreme(furthest([c, level], UPPER, given), UPPER) for label, c in counts.items()}]
        reason = "The bound lies where the prior weight fills up the rarest categories to one level"
    return Bound(side, f, tuple(map(candidate, options)), reason, (), given)


def water_level(counts: list[sp.Expr], s: sp.Expr, given: Conditions) -> sp.Expr:
    """The level L at which the sum of max(L - count, 0) is s."""
    if all(count.is_Rational for count in counts):
        sums = list(enumerate(accumulate(sorted(counts)), 1))
    elif len(counts) <= MAX_SYMBOLIC_COUNTS:
        sums = [(k, sp.Add(*chosen)) for k in range(1, len(counts) + 1) for chosen in combinations(counts, k)]
    else:
        raise TooLarge(f"this bound takes at most {MAX_SYMBOLIC_COUNTS} categories if a count is a symbol; use subs")
    return extreme(furthest([(s + total) / k for k, total in sums], LOWER, given), LOWER)
