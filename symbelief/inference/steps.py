"""The derivation of a contour from a likelihood."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import sympy as sp

from symbelief.exact.conditions import Conditions, as_conditions
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import substitute
from symbelief.inference.peaks import Peak
from symbelief.models.spaces import bounds, interior
from symbelief.notation.derivation import Derivation, Step, equals
from symbelief.notation.display import Formula, Name
from symbelief.optimize.events import first_kink
from symbelief.optimize.slopes import log_derivative
from symbelief.proof.prover import prove
from symbelief.proof.refine import refine
from symbelief.proof.signs import has_sign

if TYPE_CHECKING:
    from symbelief.inference.consonant import ConsonantBelief


def likelihood_steps(belief: ConsonantBelief) -> Derivation:
    """Likelihood, score, maximiser and contour."""
    likelihood, parameters = belief.likelihood, belief.parameters
    within = as_conditions([belief.conditions, bounds(interior(belief.space)), belief._inside])
    name = Name("L", *parameters)
    steps = [Step("The likelihood, up to a constant factor", shown=Formula(name, belief._weight(), sign="propto"))]
    tied = any(len(relation.free_symbols & set(parameters)) > 1 for relation in belief.constraints)
    smooth = not tied and all(isinstance(region, sp.Interval) for region in belief.space.values())
    scores = {}
    if (
        smooth
        and not belief._total.has(Peak)
        and likelihood.has(*parameters)
        and first_kink(likelihood, set(parameters)) is None
    ):
        scores = {x: log_derivative(likelihood, x) for x in parameters}
    for x, score in scores.items():
        slope = sp.Derivative(sp.log(likelihood, evaluate=False), x, evaluate=False)
        steps.append(Step(("The score for ", x), equals(slope, score), within))
    steps += _maximiser_steps(belief, scores, within)
    top = belief._total
    ratio = sp.Mul(likelihood, sp.Pow(top, -1, evaluate=False), evaluate=False)
    shown = Formula(Name("pl", *parameters), belief.contour)
    steps.append(
        Step("The contour is the likelihood over its supremum", equals(ratio, belief._curve), within, shown=shown)
    )
    return Derivation("The likelihood-based belief function", steps, where=belief._named())


def _maximiser_steps(belief: ConsonantBelief, scores: dict[sp.Symbol, sp.Expr], within: Conditions) -> Iterator[Step]:
    mle = belief.mle
    inner = _interior_conditions(belief, mle) if scores else None
    for x, value in mle.items():
        shown = Formula(Name(x, mark="hat"), value)
        score = scores.get(x)
        there = None if score is None or inner is None else substitute(score, mle)
        if there is not None and prove(sp.Eq(there, 0, evaluate=False), inner or ()):
            yield Step("The score vanishes at the maximiser", equals(there, 0), inner or (), shown=shown)
            continue
        signs = [sp.Rel(score, 0, op, evaluate=False) for op in ("<=", ">=") if score and has_sign(score, op, within)]
        if signs:
            yield Step("The score keeps its sign, so the maximiser is at an end", signs[0], within, shown=shown)
        else:
            how = "by Newton's method" if belief._total.has(Peak) else "from a comparison of all the candidates"
            yield Step(f"The maximiser, {how}", shown=shown)
    yield Step("The supremum", shown=Formula(Name("sup", Name("L")), belief._total))


def _interior_conditions(belief: ConsonantBelief, mle: dict[sp.Symbol, sp.Expr]) -> Conditions | None:
    """The conditions for the maximiser to lie inside the space; None if it does not."""
    if any(value in INFINITIES for value in mle.values()):
        return None
    inner = [refine(substitute(relation, mle), belief.conditions) for relation in bounds(interior(belief.space))]
    return None if sp.false in inner else as_conditions([belief.conditions, inner])
