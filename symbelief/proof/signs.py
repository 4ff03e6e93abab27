"""Does a relation hold under these conditions? Every answer but None is proved.

The questions are about real values of the symbols, at the points where the relation and the conditions are defined.
"""

from collections.abc import Iterable
from functools import lru_cache

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import TooLarge
from symbelief.exact.conditions import Conditions, flattened
from symbelief.exact.domains import compared
from symbelief.exact.structure import NONZERO, difference, has_infinite_part, settles, sign_reader
from symbelief.exact.symbols import symbols_of
from symbelief.proof.cases import negation
from symbelief.proof.defined import where_defined
from symbelief.proof.points import find_point, plain_point
from symbelief.proof.rational import Field
from symbelief.proof.simplices import signs_on_simplices
from symbelief.proof.smt import ask_z3, is_impossible

SOLVER_SECONDS = 0.5  # for each question to z3 that the caller gives no time of its own
MANY_SYMBOLS = 4  # with fewer, z3 is quick


def decide(relation: Boolean, given: Iterable[Boolean] = ()) -> bool | None:
    """True if the relation holds wherever ``given`` does, False if it holds nowhere there, and otherwise None.

    >>> n, y = sp.symbols("n y")
    >>> decide(y / n <= 1, [y >= 0, y <= n]), decide(y > n, [y <= n]), decide(y > 0, [y >= 0])
    (True, False, None)
    """
    return _decide(sp.sympify(relation, strict=True), flattened(given))


def holds(relation: Boolean, given: Iterable[Boolean] = (), seconds: float = SOLVER_SECONDS) -> bool:
    """Whether the relation is proved. This is half the work of `decide`."""
    return _holds(relation, flattened(given), seconds)


def has_sign(expr: sp.Expr, operator: str, given: Iterable[Boolean] = ()) -> bool:
    """Whether ``expr operator 0`` is proved. SymPy takes longer to build ``expr > 0`` than this often takes in all."""
    return holds(sp.Rel(expr, sp.S.Zero, operator, evaluate=False), given)


def is_defined(expr: sp.Basic, given: Conditions) -> bool:
    """Whether an expression, or both sides of a relation, are proved to be defined wherever ``given`` holds."""
    return all(holds(needed, given) for needed in where_defined(expr))


def satisfiable(given: Iterable[Boolean]) -> bool | None:
    """Whether some point meets all the conditions, or None if that is not known."""
    return _satisfiable(with_domains(flattened(given)))


@lru_cache(maxsize=1024)
def with_domains(given: Conditions) -> Conditions:
    """The conditions, each after those under which it is defined."""
    return flattened(part for condition in given for part in (*where_defined(condition), condition))


@lru_cache(maxsize=4096)
def _satisfiable(given: Conditions) -> bool | None:
    if sp.false in given or not given:
        return not given
    if plain_point(given, at_a_glance=True) is not None:
        return True
    answer = ask_z3(given, SOLVER_SECONDS)
    if answer.possible is None and find_point(given, answer.point) is not None:
        return True
    return answer.possible


@lru_cache(maxsize=16384)
def _decide(relation: Boolean, given: Conditions) -> bool | None:
    if (plain := by_form(relation, given)) is not None:
        return plain
    if negation(relation) in given:
        return False
    if _holds(relation, given, SOLVER_SECONDS):
        return True
    return False if _holds(negation(relation), given, SOLVER_SECONDS) else None


def by_form(relation: Boolean, given: Conditions) -> bool | None:
    """What can be decided at a glance, without z3."""
    if relation is sp.true or relation is sp.false:
        return bool(relation)
    if relation in given:
        return True
    if relation.is_Relational and not any(side.args and has_infinite_part(side) for side in relation.args):
        return settles(sign_reader(given).of_difference(*relation.args), relation.rel_op)
    if isinstance(relation, sp.And | sp.Or):
        decisive = isinstance(relation, sp.Or)
        # A part that is undefined somewhere says nothing about the whole there.
        parts = [None if where_defined(part) else by_form(part, given) for part in relation.args]
        return decisive if decisive in parts else None if None in parts else not decisive
    return None


@lru_cache(maxsize=16384)
def _holds(relation: Boolean, given: Conditions, seconds: float) -> bool:
    if (plain := by_form(relation, given)) is not None:
        return plain
    if isinstance(relation, sp.And):
        return all(_holds(part, given, seconds) for part in relation.args)
    if sp.false in where_defined(relation):  # of oo + x, say, anything would be true for want of a point
        return False
    stated = with_domains(given) + where_defined(relation)
    if plain_point((negation(relation), *_connected(stated, symbols_of(relation))), at_a_glance=True) is not None:
        return False
    if relation.is_Relational and not any(map(has_infinite_part, relation.args)):
        relation = _without_known_factors(relation, given)
        if (plain := by_form(relation, given)) is not None:
            return plain
    if not symbols_of(relation) and relation.is_Relational and not relation.has(sp.Pow):
        return False  # enclosures have failed, and z3 knows no more
    return is_impossible([*_connected(stated, symbols_of(relation)), negation(relation)], seconds)


def _without_known_factors(relation: sp.Rel, given: Conditions) -> Boolean:
    """An equivalent relation with no denominator and no factor whose sign is plain."""
    expr = difference(relation)
    try:
        constant, factors = Field(expr).factors(expr)
    except (TooLarge, ZeroDivisionError):
        return relation
    sign, kept, overall = sp.sign(constant), [], frozenset({int(sp.sign(constant))})
    for factor, count in factors:
        signs = sign_reader(given)(factor)
        if signs >= NONZERO and len(symbols_of(factor)) >= MANY_SYMBOLS:
            signs &= signs_on_simplices(factor, given)
        signs -= {0} if count < 0 else set()
        overall = frozenset(one * other ** abs(count) for one in overall for other in signs)
        if len(signs) == 1:
            sign *= min(signs) ** abs(count)
        elif count > 0 or count % 2:
            kept.append(factor ** (2 - count % 2))
    return sp.true if settles(overall, relation.rel_op) else compared(sp.Mul(sign, *kept), relation.rel_op)


def _connected(given: Conditions, symbols: frozenset[sp.Symbol]) -> list[Boolean]:
    """The conditions that bear on the symbols, directly or through others."""
    reached, waiting = set(symbols), {condition: symbols_of(condition) for condition in given}
    chosen: list[Boolean] = []
    while near := [condition for condition, own in waiting.items() if own & reached or not own]:
        chosen += near
        reached.update(*(waiting.pop(condition) for condition in near))
    return chosen
