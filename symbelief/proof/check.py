"""`verify`: prove a claim, refute it, or say that neither could be done."""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, TooLarge, Undecided
from symbelief.exact.budget import attempt, remaining
from symbelief.exact.budget import budget as time_limit
from symbelief.exact.compact import size
from symbelief.exact.conditions import Conditions, flattened
from symbelief.notation.derivation import Derivation, Step
from symbelief.proof.cases import has_cases
from symbelief.proof.claims import Claims, read_claim
from symbelief.proof.defined import where_decided
from symbelief.proof.induction import prove_by_induction
from symbelief.proof.points import At, Point
from symbelief.proof.prover import CANCELLATION, QUICK_SECONDS, Outcome, cancels, prove
from symbelief.proof.refine import refine
from symbelief.proof.scope import Scope, scope_of
from symbelief.proof.search import Search
from symbelief.proof.signs import by_form, with_domains
from symbelief.proof.slopes import prove_by_logarithms, prove_by_slope
from symbelief.proof.unnamed import UnnamedValues
from symbelief.proof.verdict import Verdict

FIRST_POINTS = 12
ALL_POINTS = 90
SUPPORTING_POINTS = 12
LONG_CLAIM = 300  # symbols and numbers
AS_BUILT = "by SymPy's evaluation of the relation as it was built"
STRENGTH = ["refuted", "undecided", "supported", "proved"]


def verify(lhs: Any, rhs: Any = None, given: Any = (), *, budget: float | None = None) -> Verdict:
    """Check ``lhs = rhs``, or the single relation ``lhs``, wherever ``given`` holds and both sides are defined.

    Sides may be expressions, numbers, text, mass functions, or lists or mappings of these. A `Step` or a `Derivation`
    has its claims checked. The call ends within ``budget`` seconds (10 by default), if need be as "undecided".

    >>> verify("gamma(a + 1)", "a*gamma(a)").status
    'proved'
    >>> verify("p*(1 - p) < 1/4").counterexample
    {p: 1/2}
    """
    limit = time_limit(budget)
    try:
        with limit:
            if isinstance(lhs, Step | Derivation) and rhs is None:
                return _of_steps([lhs] if isinstance(lhs, Step) else list(lhs), given)
            return _of_claims(*read_claim(lhs, rhs, given))
    except Undecided:
        return Verdict("undecided", f"no answer within {limit.seconds:g} s; pass a larger budget")
    except RecursionError:
        raise TooLarge("the claim is nested too deeply; expand it, or put symbols for its inner parts") from None


def _of_steps(steps: list[Step], given: Any) -> Verdict:
    verdicts = [
        replace(_of_claims(*read_claim(step.claim, None, [given, step.conditions])), subject=f"step {number}")
        for number, step in enumerate(steps, 1)
        if step.claim is not None
    ]
    if not verdicts:
        raise InvalidInput("no step makes a claim, so there is nothing to verify")
    verdict = _together(verdicts)
    if verdict and len(verdicts) > 1:
        return replace(verdict, argument=f"each of {len(verdicts)} steps holds under its own conditions")
    return verdict


def _together(verdicts: list[Verdict]) -> Verdict:
    weakest = min(verdicts, key=lambda verdict: STRENGTH.index(verdict.status))
    if not weakest:
        return weakest
    if len(verdicts) == 1:
        return replace(weakest, subject="")
    argument = "; ".join(dict.fromkeys(verdict.argument for verdict in verdicts))
    names = {claim: verdict.subject for verdict in verdicts for claim in verdict.claims}
    shared = tuple(part for part in weakest.conditions if all(part in verdict.conditions for verdict in verdicts))
    return Verdict("proved", argument, tuple(names), shared, names=tuple(names.values()))


def _of_claims(claims: Claims, given: Conditions, parts: list[sp.Expr]) -> Verdict:
    verdict = _in_scope(claims, given, parts)
    if verdict.status in ("undecided", "supported"):
        relations = [claim for _, claim in claims]
        if (values := UnnamedValues(*relations, *given)).symbols:
            needs = [*with_domains(given), *(need for claim in relations for need in where_decided(claim))]
            given = flattened([*map(values.hidden, needs), *values.agreements])  # the arguments are about to vanish
            return values.restored(_in_scope([(name, values.hidden(claim)) for name, claim in claims], given, parts))
    return verdict


def _in_scope(claims: Claims, given: Conditions, parts: list[sp.Expr]) -> Verdict:
    scope, verdicts = scope_of([claim for _, claim in claims], given, parts), []
    for (name, claim), closed in zip(claims, scope.claims, strict=True):
        verdict = _judge(closed, scope)
        if verdict and closed != claim:
            verdict = replace(verdict, argument=verdict.argument.replace("by ", "by known closed forms, then ", 1))
        verdicts.append(replace(verdict, claims=(claim,), conditions=scope.conditions, subject=name))
        if verdict.status == "refuted":
            break
    return _together(verdicts)


def _judge(claim: Boolean, scope: Scope) -> Verdict:
    """A quick proof, a quick search, and then both at length."""
    if scope.point is None:
        return Verdict("undecided", "no point was found at which the conditions hold and both sides are defined")
    given = scope.conditions
    if claim is sp.true:
        return Verdict("proved", AS_BUILT)
    if claim is sp.false:
        return Verdict("refuted", AS_BUILT, point=_in_order(scope.point))
    if scope.certified and attempt(lambda: cancels(claim), share=0.4):
        return _proved(Outcome((CANCELLATION,)))
    search = Search(claim, given, scope.point)
    attempt(search.glance, share=0.1)
    if has_cases(claim) and size(claim) > LONG_CLAIM:  # a proof by many cases is slow to fail
        attempt(lambda: search.sample(FIRST_POINTS // 4), share=0.1)
    if search.counterexample is not None:
        return _refuted(search)
    outcome = attempt(lambda: prove(claim, given), share=0.4) if scope.certified and not search.doubted else None
    if outcome:
        return _proved(outcome)
    if outcome is not None and not search.start and by_form(claim, given) is False:  # by less than a search can see
        search.counterexample = {}
    stuck = outcome.cases[0] if outcome is not None and outcome.cases else ()
    attempt(lambda: search.sample(FIRST_POINTS, stuck), share=0.3)
    attempt(lambda: search.ask_solver(QUICK_SECONDS, stuck), share=0.2)
    if scope.certified and not search.doubted and (outcome := attempt(lambda: _by_analysis(claim, given), share=0.4)):
        return _proved(outcome)
    attempt(lambda: search.sample(ALL_POINTS), share=0.4)
    attempt(search.try_simple_points, share=0.2)
    if scope.certified and not search.doubted:
        if outcome := attempt(lambda: prove(claim, given, remaining() / 2), share=0.6):
            return _proved(outcome)
        attempt(lambda: search.ask_solver(remaining() / 2), share=0.6)
    return _unproved(search) if search.counterexample is None else _refuted(search)


def _by_analysis(claim: Boolean, given: Conditions) -> Outcome:
    if claim.is_Relational:
        claim = claim.func(*(refine(side, given) for side in claim.args), evaluate=False)
    return (
        prove_by_induction(claim, given)
        or prove_by_slope(claim, given)
        or prove_by_logarithms(claim, given)
        or prove_by_slope(claim, given, depth=1)
        or prove_by_logarithms(claim, given, depth=1)
    )


def _proved(outcome: Outcome) -> Verdict:
    *others, last = outcome.rules
    rules = f"{', '.join(others)} and {last}" if others else last
    return Verdict(
        "proved", f"by {rules}" + f", in {len(outcome.cases)} cases" * bool(outcome.cases), cases=outcome.cases
    )


def _unproved(search: Search) -> Verdict:
    if search.doubted:
        return Verdict("undecided", "the claim seems to fail at some point, but that could not be certified")
    if search.agreeing >= (SUPPORTING_POINTS if search.start else 1):
        where = f"at {search.agreeing} points " if search.start else ""
        return Verdict("supported", f"the claim holds {where}to high precision, but no proof was found")
    return Verdict("undecided", "no proof was found, and the claim could be evaluated at too few points")


def _in_order(point: Point) -> tuple[tuple[sp.Symbol, sp.Expr], ...]:
    return tuple(sorted(point.items(), key=lambda item: item[0].sort_key()))


def _refuted(search: Search) -> Verdict:
    attempt(search.simplify, seconds=1, share=0.4)
    claim, point = search.claim, search.counterexample or {}
    values = tuple(At(point).sides(claim)) if claim.is_Relational else ()
    exactly = all(value.is_Rational for value in values)
    return Verdict(
        "refuted",
        "the claim fails at a point, checked " + ("exactly" if exactly else "with enclosures"),
        point=_in_order(point),
        values=values,
        closed_sides=claim.args if isinstance(claim, sp.Eq) else (),
    )
