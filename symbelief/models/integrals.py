"""Integrals and sums over regions and events: in closed form where there is one, and otherwise implicit."""

from collections.abc import Callable
from itertools import pairwise

import sympy as sp
from sympy.core.relational import Relational

from symbelief.errors import Undecided
from symbelief.exact.budget import attempt
from symbelief.exact.conditions import Conditions, conjuncts
from symbelief.exact.implicit import ImplicitIntegral, ImplicitSum
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import substitute
from symbelief.models.algebra import joined_powers
from symbelief.models.divergence import diverges_at, or_infinite, poles_between, sign_of, unsure
from symbelief.models.spaces import Space, bounds, ends, hull, integers, interior, is_discrete
from symbelief.optimize.events import event_set, first_kink
from symbelief.optimize.spans import Span, integer_ends, spans_of
from symbelief.proof.cases import branches
from symbelief.proof.kernels import closed_integral, conditional_integral, conditional_sum
from symbelief.proof.refine import refine

MAX_WRITTEN_TERMS = 200

Measure = Callable[[sp.Set, Conditions], sp.Expr]


def integral_over(f: sp.Expr, space: Space, given: Conditions = ()) -> sp.Expr:
    """The integral of f over a product of regions; over a discrete region it is a sum."""
    if f == 0 or not space:
        return f
    for symbol, region in space.items():
        if isinstance(region, sp.Union):
            return sp.Add(*(integral_over(f, {**space, symbol: part}, given) for part in region.args))
        if is_discrete(region):
            return integral_over(_sum(f, symbol, region, given), without(space, symbol), given)
    facts = (*given, *bounds(interior(space)))
    # Integrating in turn is safe only over variables in which f keeps its sign: odd infinite parts would cancel.
    steady = [x for x in space if len(space) > 1 and sign_of(f.as_independent(x, as_Add=False)[1], facts)]
    if 1 < len(space) != len(steady) and any(end.is_infinite for region in space.values() for end in ends(region)):
        if (inner := _closed_in_part(f, space, given, steady)) is not None:
            return inner
        if not steady and sp.expand_mul(f, deep=False).is_Add:
            return _by_terms(f, space, given)
    if (closed := conditional_integral(f, space, given)) is not None:
        if not closed[1] or sign_of(f, facts):
            return or_infinite(*closed, f, facts)
        return _by_terms(f, space, given, closed[1])
    return _without_kernel(f, space, given, steady)


def _without_kernel(f: sp.Expr, space: Space, given: Conditions, steady: list[sp.Symbol]) -> sp.Expr:
    """An integral that has no closed form as a whole: infinite, closed in some variables, or implicit."""
    if len(space) == 1:
        ((x, region),) = space.items()
        diverges = any(diverges_at(f, x, end, given) for end in ends(region) if not end.free_symbols)
        if diverges and not region.free_symbols and (sign := sign_of(f, (*given, *bounds(interior(space))))):
            return sign * sp.oo
    if (inner := _closed_in_part(f, space, given, steady)) is not None:
        return inner
    for x, region in reversed(space.items()):
        f = _implicit(f, x, *ends(region))
    return f


def _closed_in_part(f: sp.Expr, space: Space, given: Conditions, candidates: list[sp.Symbol]) -> sp.Expr | None:
    """The integral, taken first over one of the candidates in which it has a closed form."""
    results = []
    for x in candidates[::-1][:2]:
        rest = without(space, x)
        if (inner := closed_integral(f, {x: space[x]}, (*given, *bounds(interior(rest))))) is not None:
            results.append(integral_by_cases(inner, rest, given))
    return min(results, key=lambda result: result.count(ImplicitIntegral), default=None)


def _by_terms(f: sp.Expr, space: Space, given: Conditions, converges: Conditions = ()) -> sp.Expr:
    """Integrate a sum that may diverge term by term, which is right unless infinities of both signs meet."""
    terms = sp.Add.make_args(sp.expand_mul(f, deep=False))
    parts = [integral_over(joined_powers(term), space, given) for term in terms if len(terms) > 1]
    cases = [case for part in parts if isinstance(part, sp.Piecewise) for case in part.args]
    if not parts or {sp.oo, -sp.oo} <= {*parts, *(case.expr for case in cases)}:
        raise unsure(converges or tuple(case.cond for case in cases))
    return sp.piecewise_fold(sp.Add(*parts))


def _implicit(f: sp.Expr, x: sp.Symbol, lo: sp.Expr, hi: sp.Expr) -> sp.Expr:
    """An implicit integral. Divergence is recognised only at the end of a range, so try the range in parts too."""
    marks = (mark for part in sp.Mul.make_args(f) if hasattr(part, "_landmarks_") for mark in part._landmarks_(x))
    if peaks := sorted(mark for mark in marks if (lo < mark) is sp.true and (mark < hi) is sp.true):
        return sp.Add(*(_implicit(f, x, *part) for part in pairwise([lo, *peaks, hi])))
    if cuts := poles_between(f, x, lo, hi) or [sp.S.Zero] * ((lo, hi) == (-sp.oo, sp.oo)):
        in_parts = sp.Add(*(ImplicitIntegral(f, (x, *part)) for part in pairwise([lo, *cuts, hi])))
        if in_parts is sp.nan or (in_parts.has(*INFINITIES) and in_parts.is_infinite):
            return in_parts
    return ImplicitIntegral(f, (x, lo, hi))


def closed_form(f: sp.Expr, x: sp.Symbol, region: sp.Set, given: Conditions) -> sp.Expr | None:
    """The integral or sum, if it has a closed form that needs no further condition."""
    try:
        value = integral_by_cases(f, {x: region}, given)
    except Undecided:
        return None
    return None if value.has(ImplicitIntegral, ImplicitSum, sp.Piecewise) else value


def without(space: Space, *symbols: sp.Symbol) -> Space:
    return {symbol: region for symbol, region in space.items() if symbol not in symbols}


def _sum(f: sp.Expr, k: sp.Symbol, region: sp.Set, given: Conditions) -> sp.Expr:
    if isinstance(region, sp.FiniteSet):
        return sp.Add(*(substitute(f, {k: point}) for point in region.args))
    lo, hi = ends(region)
    if (hi - lo).is_Integer and hi - lo < MAX_WRITTEN_TERMS:
        return sp.Add(*(substitute(f, {k: lo + step}) for step in range(hi - lo + 1)))
    closed = conditional_sum(f, k, lo, hi, given)
    if closed is not None:
        return or_infinite(*closed, f, (*given, *bounds({k: region})))
    return ImplicitSum(f, (k, lo, hi))


def overlap(event: sp.Basic, x: sp.Symbol, support: sp.Set, given: Conditions, measure: Measure) -> sp.Expr:
    """Add up a measure over the intervals, or runs of integers, that an event takes from the support."""
    if isinstance(support, sp.Union):
        return sp.Add(*(overlap(event, x, part, given, measure) for part in support.args))
    if isinstance(support, sp.FiniteSet):
        cases = [(measure(sp.FiniteSet(point), given), event.xreplace({x: point})) for point in support.args]
        return refine(sp.Add(*(sp.Piecewise(case, (0, True)) for case in cases)), given)

    def of_span(span: Span, facts: Conditions) -> sp.Expr:
        if not is_discrete(support):
            return sp.S.Zero if span.is_point else measure(span.as_set(), facts)
        # An end of the support is whole, even if its symbol does not say so.
        whole = {end: sp.Dummy(integer=True) for end in ends(support) if end.free_symbols}
        rounded = sp.Tuple(*integer_ends(Span(span.lo.xreplace(whole), span.hi.xreplace(whole), *span[2:])))
        lo, hi = rounded.xreplace({twin: end for end, twin in whole.items()})
        return sp.S.Zero if (hi - lo).is_negative else measure(integers(lo, hi), facts)

    def of_set(region: sp.Set, case: sp.Basic) -> sp.Expr:
        if isinstance(region, sp.ConditionSet):
            raise Undecided(f"cannot tell where {event} holds; substitute numbers for its other symbols")
        spans = [] if region is sp.EmptySet else spans_of(region)
        return sp.Add(*(of_span(span, (*given, *conjuncts(case))) for span in spans))

    parts = event_set(event, x, hull(support), given)
    if not isinstance(parts, sp.Piecewise):
        return of_set(parts, sp.true)
    return sp.Piecewise(*((of_set(*case), own.cond) for case, own in zip(branches(parts), parts.args, strict=True)))


def integral_by_cases(f: sp.Expr, space: Space, given: Conditions) -> sp.Expr:
    """Like `integral_over`, for a function that may have cases, each of which is integrated over its own event."""
    kink = first_kink(f, set(space))
    if kink is None or not kink.has(*space):
        return integral_over(f, space, given)
    return sp.Add(*(_on_event(f.xreplace({kink: value}), case, space, given) for value, case in branches(kink)))


def _on_event(f: sp.Expr, event: sp.Basic, space: Space, given: Conditions) -> sp.Expr:
    if f == 0 or event is sp.false:
        return sp.S.Zero
    if not event.has(*space):
        return sp.Piecewise((integral_by_cases(f, space, given), event), (0, True))
    parts = conjuncts(event)
    x = next((x for x in space for part in parts if part.free_symbols & set(space) == {x}), None)
    if x is not None:
        own = [part for part in parts if part.free_symbols & set(space) == {x}]
        rest = sp.And(*(part for part in parts if part not in own))
        return overlap(
            sp.And(*own), x, space[x], given, lambda part, facts: _on_event(f, rest, {**space, x: part}, facts)
        )
    whole = integral_over(sp.Piecewise((f, event), (0, True)), space, given)
    return (whole.has(ImplicitIntegral) and attempt(lambda: _in_slices(f, event, space, given), seconds=2)) or whole


def _in_slices(f: sp.Expr, event: sp.Basic, space: Space, given: Conditions) -> sp.Expr | None:
    """The closed form, if there is one, of an integral in two variables over an event that is linear in each."""
    sides = [(part.lhs - part.rhs).as_poly(*space) for part in event.atoms(Relational)]
    if len(space) != 2 or any(side is None or max(side.degree_list()) > 1 for side in sides):
        return None
    for x in space:
        rest = without(space, x)
        facts = (*given, *bounds(interior(rest)))
        inner = _on_event(f, event, {x: space[x]}, facts)
        if not inner.has(ImplicitIntegral) and not (value := integral_by_cases(inner, rest, given)).has(
            ImplicitIntegral
        ):
            return value
    return None
