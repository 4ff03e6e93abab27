"""Read a claim as users give it: as named relations, with their conditions."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import (
    Conditions,
    as_conditions,
    as_relation,
    check_names,
    conjuncts,
    ranges,
    symbols_given,
)
from symbelief.exact.domains import forgotten
from symbelief.exact.numbers import exact
from symbelief.exact.parser import parse
from symbelief.exact.symbols import symbols_of
from symbelief.notation.derivation import equals
from symbelief.proof.cases import negation

Claims = list[tuple[str, Boolean]]
COLLECTIONS = (list, tuple, Mapping, sp.Tuple, sp.Interval)


def read_claim(lhs: Any, rhs: Any, given: Any) -> tuple[Claims, Conditions, list[sp.Expr]]:
    """The relations that make up ``lhs = rhs``, or the relation ``lhs`` if ``rhs`` is None, and all the conditions.

    Last come the parts of the text as it was written, which must be defined too.
    """
    parts: list[sp.Expr] = []

    def read(side: Any) -> Any:
        return parse(side, known, parts) if isinstance(side, str) else side

    own = [condition for side in _leaves([lhs, rhs]) for condition in getattr(side, "conditions", ())]
    known = {x for part in (*_leaves([lhs, rhs]), *own) if isinstance(part, sp.Basic) for x in symbols_of(part)}
    given = list(given) if isinstance(given, Iterator) else given
    conditions = as_conditions(given, known)
    known |= symbols_given(given).union(*map(symbols_of, conditions))
    if rhs is not None:
        claims = list(_equations("", lhs, rhs, read))
    elif hasattr(lhs, "_equalities_") or (isinstance(lhs, sp.Expr) and not lhs.is_Relational):
        raise InvalidInput("a claim is a relation such as sympy.Eq(a, b) or a <= b, or two sides: verify(a, b)")
    else:
        claims = [("", part) for part in conjuncts(as_relation(_plain_bool(read(lhs)), "the claim"))]
        if parts and any(each.has(sp.And) for _, claim in claims for each in claim.atoms(sp.Or)):
            own += _where_settled(lhs, known)
            parts = []
    symbols = frozenset().union(*map(symbols_of, [*(claim for _, claim in claims), *parts, *own]))
    if any(isinstance(item, str) for item in _leaves(given)):  # text may name symbols inside a structured side
        conditions = as_conditions(given, known | symbols)
    symbols = symbols.union(*map(symbols_of, conditions))
    check_names(known | symbols)
    for symbol in symbols:
        if symbol.is_real is False or not symbol.is_commutative:
            raise InvalidInput(f"{symbol} was declared not to be a real number; claims are about real numbers")
    return claims, tuple(dict.fromkeys([*conditions, *own, *ranges(given, symbols)])), parts


def _where_settled(text: str, known: set[sp.Symbol]) -> list[Boolean]:
    """Within alternatives, a part that is false can settle a claim where another part is undefined."""
    true = parse(text, known, guard=lambda link, parts: sp.And(link, *forgotten(link, parts)))
    not_false = parse(text, known, guard=lambda link, parts: sp.Or(link, *map(negation, forgotten(link, parts))))
    return [] if true == not_false else [sp.Or(true, negation(not_false))]


def _plain_bool(value: Any) -> Any:
    return bool(value) if getattr(getattr(value, "dtype", None), "kind", "") == "b" and not value.shape else value


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, COLLECTIONS) and not hasattr(value, "conditions"):
        yield from (leaf for entry in _entries(value).values() for leaf in _leaves(entry))
    else:
        yield value


def _equations(name: str, lhs: Any, rhs: Any, read: Callable[[Any], Any]) -> Iterator[tuple[str, Boolean]]:
    if hasattr(lhs, "_equalities_"):
        yield from ((part, equals(one, other)) for part, one, other in lhs._equalities_(rhs))
    elif hasattr(rhs, "_equalities_"):
        yield from ((part, equals(one, other)) for part, other, one in rhs._equalities_(lhs))
    elif isinstance(lhs, COLLECTIONS) or isinstance(rhs, COLLECTIONS):
        left, right = _entries(lhs), _entries(rhs)
        if not left or left.keys() != right.keys():
            raise InvalidInput(f"the sides do not have the same entries: {lhs!r:.80} and {rhs!r:.80}")
        for key in left:
            yield from _equations(f"entry {key}", left[key], right[key], read)
    else:
        left_side, right_side = exact(read(lhs)), exact(read(rhs))
        for side in (left_side, right_side):
            if not isinstance(side, sp.Expr) or side.is_Matrix:
                raise InvalidInput(f"a side must be an expression, not {side}; pass conditions as given=[...]")
        yield name, equals(left_side, right_side)


def _entries(value: Any) -> Mapping:
    if isinstance(value, sp.Interval):
        lower, upper = ("open" if is_open else "closed" for is_open in (value.left_open, value.right_open))
        return {f"lower end ({lower})": value.start, f"upper end ({upper})": value.end}
    return value if isinstance(value, Mapping) else dict(enumerate(value)) if isinstance(value, COLLECTIONS) else {}
