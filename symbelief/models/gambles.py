"""Events and gambles on a space, as users give them."""

from collections.abc import Collection
from numbers import Number
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import as_relation, check_names
from symbelief.exact.numbers import exact, number
from symbelief.models.spaces import Space, is_discrete, two_values_or_interval
from symbelief.optimize.spans import membership


def is_lone_number(event: Any) -> bool:
    """Whether an event is given as the one number that it holds."""
    return isinstance(event, Number | sp.Number) and not isinstance(event, bool)


def listed_points(values: Collection[Any], discrete: bool, symbols: Collection[sp.Symbol] = ()) -> sp.Set:
    """A collection of numbers as a set. On a continuum, [a, b] is how an interval is written, so it is refused."""
    points = [number(value, "a value in the event", symbols) for value in values]
    if len(points) == 2 and not discrete and not isinstance(values, set | frozenset):
        raise two_values_or_interval(values)
    return sp.FiniteSet(*points)


def as_event(event: Any, space: Space, symbols: set[sp.Symbol]) -> sp.Basic:
    """An event as a relation. A set needs a space of one symbol."""
    if isinstance(event, set | frozenset | list):
        event = listed_points(event, all(map(is_discrete, space.values())), symbols)
    if isinstance(event, sp.Set):
        if len(space) != 1:
            raise InvalidInput(f"a set does not say which of {tuple(space)} it is about; use a relation")
        if event.free_symbols & set(space):
            raise InvalidInput(f"the set {event} is written in the variable that it is about; use another symbol")
        return membership(next(iter(space)), exact(event))
    relation = as_relation(event, "the event", symbols)
    check_names({*space, *relation.free_symbols})
    if relation.free_symbols and not relation.has(*space):
        raise InvalidInput(f"the event {relation} is not about {', '.join(map(str, space))}; state it in those terms")
    return relation


def as_gamble(f: Any, space: Space, symbols: set[sp.Symbol]) -> sp.Expr:
    """An expression. An event becomes its indicator, and a mapping is 0 where silent, or its value at ``...``."""
    if hasattr(f, "items"):
        if not all(map(is_discrete, space.values())):
            raise InvalidInput(
                f"a mapping gives values at single points of {', '.join(map(str, space))}, which is continuous; "
                "give an expression, or ask about a future observation under .next"
            )
        table = {x: number(y, "a value of the gamble", symbols) for x, y in f.items()}
        rest = table.pop(..., 0)
        return sp.Add(rest, *((y - rest) * as_gamble({x}, space, symbols) for x, y in table.items()))
    if is_event(f, space, symbols):
        return indicator(as_event(f, space, symbols))
    gamble = number(f, "the gamble", symbols)
    check_names({*space, *gamble.free_symbols})  # or a namesake of a variable would pass for a constant
    return gamble


def is_event(f: Any, space: Space, symbols: set[sp.Symbol]) -> bool:
    """Whether f is an event rather than a gamble. A list with a number for each possible value could be either."""
    if hasattr(f, "items"):
        return False
    if isinstance(f, list) and [len(f)] == [_count(region) for region in space.values()]:
        raise InvalidInput(
            f"cannot tell whether {f!r:.60} holds payoffs or values; give payoffs as a mapping, or an event as a set"
        )
    return f is ... or isinstance(f, bool | set | frozenset | list) or not isinstance(exact(f, symbols), sp.Expr)


def _count(region: sp.Set) -> int | None:
    listed = isinstance(region, sp.FiniteSet | sp.Range) and not region.free_symbols and region.is_finite_set
    return len(region) if listed else None


def indicator(f: sp.Basic) -> sp.Expr:
    """An event as a gamble."""
    return f if isinstance(f, sp.Expr) else sp.Piecewise((1, f), (0, True))


def is_indicator(gamble: sp.Expr) -> bool:
    return (
        isinstance(gamble, sp.Piecewise)
        and [case.expr for case in gamble.args] == [1, 0]
        and gamble.args[1].cond is sp.true
    )
