"""Conditions and substitutions as users give them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput
from symbelief.exact.domains import as_written
from symbelief.exact.numbers import INFINITIES, exact, number
from symbelief.exact.parser import parse
from symbelief.exact.symbols import symbols_in

Conditions = tuple[Boolean, ...]
Substitution = dict[sp.Symbol, sp.Expr]


def as_relation(value: Any, what: str, symbols: Iterable[sp.Symbol] = ()) -> Boolean:
    """A relation, or a Boolean combination of relations, from SymPy or text."""
    if isinstance(value, bool):
        raise InvalidInput(
            f"{what} is the Python bool {value}, which is what == and != make of expressions; use sympy.Eq or sympy.Ne"
        )
    relation = exact(parse(value, symbols, guard=as_written) if isinstance(value, str) else value)
    if not isinstance(relation, Boolean) or isinstance(relation, sp.Symbol):
        raise InvalidInput(f"{what} must be a relation such as x > 0, not {relation}")
    relation = relation.replace(sp.Contains, in_set) if relation.has(sp.Contains) else relation
    if relation.has(sp.AppliedPredicate):
        raise InvalidInput(f"{what} must be a relation such as x > 0; write {relation} so, or declare it on the Symbol")
    return relation


def in_set(x: sp.Expr, region: sp.Basic, other: Callable[[sp.Expr, sp.Basic], Boolean] = sp.Contains) -> Boolean:
    """The relation that puts x in a set of real numbers. ``other`` deals with the kinds of set that have none."""
    inside = partial(in_set, x, other=other)
    if isinstance(region, sp.Interval):
        return sp.And(*within(x, region.start, region.end, region.left_open, region.right_open))
    if isinstance(region, sp.FiniteSet):
        if not all(isinstance(point, sp.Expr) for point in region):
            raise InvalidInput(f"{region} must hold numbers")
        return sp.Or(*(sp.Eq(x, point, evaluate=False) for point in region))
    if isinstance(region, sp.Union | sp.Intersection):
        return (sp.Or if isinstance(region, sp.Union) else sp.And)(*map(inside, region.args))
    if isinstance(region, sp.Complement):
        return inside(region.args[0]) & ~inside(region.args[1])
    if isinstance(region, sp.ConditionSet):
        return region.condition.xreplace({region.sym: x}) & inside(region.base_set)
    if region in (sp.EmptySet, sp.UniversalSet):
        return sp.false if region is sp.EmptySet else sp.true
    return other(x, region)


def within(x: sp.Expr, lo: sp.Expr, hi: sp.Expr, left_open: bool, right_open: bool) -> list[Boolean]:
    """The relations that put x between two ends. An infinite end needs none."""
    return [
        (sp.Lt if is_open else sp.Le)(a, b, evaluate=False)
        for a, b, is_open in ((lo, x, left_open), (x, hi, right_open))
        if a not in INFINITIES and b not in INFINITIES
    ]


def as_conditions(given: Any, symbols: Iterable[sp.Symbol] = ()) -> Conditions:
    """Flatten relations, text and objects that have ``.conditions``, alone or in nested lists, into relations."""
    items = listed_conditions(given)
    known = symbols_in(*symbols, *items)
    conditions = flattened(as_relation(item, "a condition", known) for item in items)
    if sp.false in conditions:
        raise InvalidInput("one of the conditions is false, so that nothing meets them; remove or correct it")
    check_names(known)
    return conditions


def conjuncts(condition: Boolean) -> Conditions:
    """The parts of a conjunction. `And.make_args` has them in an order that changes from run to run."""
    return condition.args if isinstance(condition, sp.And) else (sp.sympify(condition, strict=True),)


def flattened(given: Iterable[Boolean]) -> Conditions:
    """The conditions without conjunctions, repeats and plain truths."""
    parts = (part for condition in given for part in conjuncts(condition))
    return tuple(dict.fromkeys(part for part in parts if part is not sp.true))


def listed_conditions(given: Any) -> list[Any]:
    """Each condition as it was given, out of nested lists and objects that have ``.conditions``."""
    return [condition for item in _items(given) for condition in getattr(item, "conditions", [item])]


def symbols_given(given: Any) -> set[sp.Symbol]:
    """The symbols of the conditions, and those of the objects that have unknowns. Text may name any of them."""
    return symbols_in(listed_conditions(given), (item for item in _items(given) if hasattr(item, "_ranges_")))


def ranges(given: Any, symbols: Iterable[sp.Symbol]) -> Conditions:
    """What the objects in ``given`` say of those symbols that are their unknowns, as that a chance is in [0, 1]."""
    objects = (item for item in _items(given) if hasattr(item, "_ranges_"))
    return flattened(condition for item in objects for condition in item._ranges_(set(symbols)))


def _items(given: Any) -> Iterator[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str | sp.Set) and not hasattr(given, "conditions"):
        for item in given:
            yield from _items(item)
    elif given is not None:
        yield given


def check_names(symbols: Iterable[sp.Symbol]) -> None:
    """Refuse two symbols that print alike but are different to SymPy."""
    seen: dict[str, sp.Symbol] = {}
    for symbol in symbols:
        if not isinstance(symbol, sp.Dummy) and seen.setdefault(symbol.name, symbol) != symbol:
            raise InvalidInput(
                f"two different symbols are named {symbol.name}: {sp.srepr(seen[symbol.name])} and "
                f"{sp.srepr(symbol)}; use the same Symbol throughout, or rename one"
            )


def as_substitution(mapping: Any, symbols: Iterable[sp.Symbol]) -> Substitution:
    """Exact values for those of ``symbols`` that the mapping names, by symbol or by text."""
    by_name = {symbol.name: symbol for symbol in symbols}
    listed = isinstance(mapping, list | tuple) and all(isinstance(e, list | tuple) and len(e) == 2 for e in mapping)
    if not (listed or isinstance(mapping, zip) or hasattr(mapping, "items")):
        raise InvalidInput(f"a substitution is a mapping such as {{alpha: 0.8}}, not {mapping!r:.60}")
    substitution = {}
    for key, value in dict(mapping).items():
        if not isinstance(key, str | sp.Symbol):
            raise InvalidInput(f"only symbols can be substituted, not {key!r}")
        if isinstance(key, str) and key not in by_name:
            continue
        symbol = by_name[key] if isinstance(key, str) else key
        substitution[symbol] = value = number(value, f"the value for {symbol}", by_name.values())
        _check_assumptions(symbol, value)
    check_names([*by_name.values(), *substitution])
    kept = set(by_name.values()) - set(substitution)
    check_names(kept.union(*(value.free_symbols for value in substitution.values())))
    return substitution


def _check_assumptions(symbol: sp.Symbol, value: sp.Expr) -> None:
    for fact, holds in getattr(symbol, "_assumptions_orig", {}).items():
        if getattr(value, f"is_{fact}") is (not holds):
            raise InvalidInput(f"{symbol} was declared with {fact}={holds}, which {value} breaks; choose another value")


def substitute_conditions(conditions: Iterable[Boolean], substitution: Substitution) -> Conditions:
    """The conditions that remain after a substitution, which must break none of them."""
    remaining: list[Boolean] = []
    for condition in conditions:
        try:
            result = condition.xreplace(substitution)
        except TypeError:  # SymPy will not order a value that is undefined or not real
            result = sp.false
        if result is sp.false:
            values = ", ".join(f"{key} = {value}" for key, value in substitution.items() if condition.has(key))
            raise InvalidInput(f"{values} breaks the condition {condition}; choose values that meet it")
        remaining.append(result)
    return flattened(remaining)


def replaced(value: Any, rule: dict[sp.Expr, sp.Expr]) -> Any:
    """Like `xreplace`, also in tuples, and without having SymPy decide a relation."""
    if isinstance(value, tuple):
        return tuple(replaced(part, rule) for part in value)
    if value.is_Relational:
        return value.func(*replaced(value.args, rule), evaluate=False)
    return value.func(*replaced(value.args, rule)) if value.is_Boolean and value.args else value.xreplace(rule)
