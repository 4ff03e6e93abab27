"""The points that a claim is about. One must be found before anything is proved, or the proof may be vacuous."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import attempt, remaining
from symbelief.exact.compact import size
from symbelief.exact.conditions import Conditions, flattened
from symbelief.exact.enclosure import enclose, is_numerical
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.symbols import symbols_of
from symbelief.proof.closing import closed, has_operators, left_implicit
from symbelief.proof.defined import has_known_domain, where_decided, where_defined
from symbelief.proof.points import At, NoValue, Point, Walk, find_point, plain_point, relations_in
from symbelief.proof.signs import by_form, holds, satisfiable, with_domains
from symbelief.proof.smt import ask_z3

MAX_PRUNED_SIZE = 40  # symbols in a condition that z3 is asked to show redundant
PRUNING_SECONDS = 0.05
CONVERGENCE_TRIES = 8


@dataclass(frozen=True)
class Scope:
    """The claims with their integrals and sums closed, all the conditions, and a point that meets them.

    Unless ``certified``, some value rests on an estimate or is not known to exist, and nothing may be proved.
    """

    claims: list[Boolean]
    conditions: Conditions
    point: Point | None
    certified: bool


def scope_of(claims: list[Boolean], given: Conditions, parts: Sequence[sp.Expr] = ()) -> Scope:
    """Raise InvalidInput if there is provably no such point. The ``parts`` must be defined as well."""
    stated = with_domains(tuple(closed(condition, ()) for condition in given))
    outer = [part for claim in claims for part in where_defined(claim) if not has_operators(part)]
    claims = [_closed_claim(claim, flattened([*stated, *outer])) for claim in claims]
    conditions = stated
    needs = [part for claim in claims for part in where_decided(claim)]
    needs.sort(key=lambda part: not part.is_Relational or bool(where_defined(part)))
    for needed in flattened([*needs, *(need for part in parts for need in where_defined(part))]):
        conditions = flattened([*conditions, _pruned(needed, conditions)])
    symbols = frozenset().union(*map(symbols_of, [*claims, *conditions, *given]))
    point = plain_point(conditions, symbols)
    if point is None:
        answer = ask_z3([*conditions, *(sp.Eq(x, x, evaluate=False) for x in symbols)], remaining() / 4)
        if answer.possible is False:
            raise InvalidInput(_why_empty(stated))
        point = attempt(lambda: find_point(conditions, answer.point, symbols), share=0.5)
    certified = point is not None and attempt(lambda: _is_certified(claims, conditions, point), share=0.4)
    return Scope(claims, conditions, point, bool(certified))


def _closed_claim(claim: Boolean, given: Conditions) -> Boolean:
    closed_claim = closed(claim, given)
    if has_operators(claim) and _asks_if_finite(claim):  # convergence is then the question, and not a condition
        return closed_claim if all(holds(need, given) for need in where_decided(closed_claim)) else left_implicit(claim)
    if has_operators(claim) and _asks_if_finite(closed_claim):
        raise InvalidInput(
            "the claim is defined nowhere: an integral or a sum diverges; to check that, compare it with oo"
        )
    return closed_claim


def _asks_if_finite(claim: Boolean) -> bool:
    return any(side in INFINITIES for relation in relations_in(claim) for side in relation.args)


def _pruned(needed: Boolean, conditions: Conditions) -> Boolean:
    """A condition of definedness, without what the other conditions settle."""
    if isinstance(needed, sp.Or):
        parts = [part for part in needed.args if where_defined(part) or by_form(part, conditions) is not False]
        needed = needed if len(parts) == len(needed.args) else sp.Or(*parts)
    implied = holds(needed, conditions, PRUNING_SECONDS) if size(needed) <= MAX_PRUNED_SIZE else needed in conditions
    return sp.true if implied else needed


def _why_empty(stated: Conditions) -> str:
    if satisfiable(stated) is False:
        return "the conditions contradict each other or the symbols' assumptions, so nothing meets them; remove one"
    return "the claim is defined nowhere: wherever the conditions hold, a side is infinite, undefined or not real"


@lru_cache(maxsize=2**14)
def _unresolved(expr: sp.Basic) -> frozenset[sp.Expr]:
    """The parts whose existence the conditions of definedness do not cover."""
    if not expr.args:
        return frozenset()
    if isinstance(expr, sp.Sum | sp.Product) and not any(end in INFINITIES for limit in expr.limits for end in limit):
        return frozenset()
    if isinstance(expr, ImplicitNumber | sp.Sum | sp.Product | sp.Limit):
        return frozenset([expr])
    return frozenset().union(*map(_unresolved, expr.args))


def _is_certified(claims: list[Boolean], conditions: Conditions, start: Point) -> bool:
    if not all(map(has_known_domain, [*claims, *conditions])):
        return False
    parts = frozenset().union(*map(_unresolved, [*claims, *conditions]))
    if not parts:
        return True
    if any(symbols_of(part) for claim in filter(_asks_if_finite, claims) for part in _unresolved(claim)):
        return False
    points = chain([start], islice(Walk(conditions, start).onwards(start), CONVERGENCE_TRIES if start else 0))
    return not any(map(is_numerical, parts)) and any(all(_exists(part, point) for part in parts) for point in points)


def _exists(part: sp.Expr, point: Point) -> bool:
    try:
        enclose(At(point).value(part), 5)
    except (NoValue, Undecided, InvalidInput):
        return False
    return True
