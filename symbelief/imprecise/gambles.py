"""Reading a gamble or an event, and recognising its form."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import as_relation, check_names
from symbelief.exact.numbers import exact, number
from symbelief.models.gambles import as_event


def as_gamble_or_event(f: Any, variables: Collection[sp.Symbol], symbols: set[sp.Symbol]) -> sp.Basic:
    """An expression or a relation. A set becomes the relation that puts the one variable in it."""
    if hasattr(f, "items") or isinstance(f, set | frozenset | list | tuple):
        raise InvalidInput(
            f"{f!r:.60} is not an expression or a relation in the unknowns; ask about a future observation under .next"
        )
    known = symbols.union(variables)
    if isinstance(f, bool):
        return as_relation(f, "the event")
    gamble = exact(f, known)
    check_names(known | gamble.free_symbols)
    if isinstance(gamble, sp.Set):
        return as_event(gamble, dict.fromkeys(variables, sp.Reals), known)
    return number(gamble, "the gamble") if isinstance(gamble, sp.Expr) else as_relation(gamble, "the event")


def refuse_lookalikes(symbols: set[sp.Symbol], stem: str, way_out: str) -> None:
    """In a gamble with no unknown, theta or theta_red is that of another model, and would pass for a constant."""
    if names := sorted(x.name for x in symbols if re.fullmatch(rf"{stem}(\d*_.+)?", x.name)):
        raise InvalidInput(f"{names[0]} is not an unknown of this model; {way_out}")


def raised(f: sp.Basic, order: int) -> sp.Basic:
    """A power of a gamble. The indicator of an event is its own power."""
    return f**order if isinstance(f, sp.Expr) else f


def linear_form(f: sp.Expr, variables: Collection[sp.Symbol]) -> tuple[sp.Expr, dict[sp.Symbol, sp.Expr]] | None:
    """The constant and the coefficients of an expression that is linear in the variables."""
    constants, slopes = [], defaultdict(list)
    for term in sp.Add.make_args(f):
        weight, core = term.as_coeff_Mul()
        if core in variables:
            slopes[core].append(weight)
            continue
        varying = [factor for factor in sp.Mul.make_args(term) if any(x in variables for x in factor.free_symbols)]
        if not varying:
            constants.append(term)
            continue
        inner = linear_form(varying[0], variables) if len(varying) == 1 and varying[0] != term else None
        if inner is None:
            return None
        weight = term / varying[0]
        constants.append(weight * inner[0])
        for x, slope in inner[1].items():
            slopes[x].append(weight * slope)
    return sp.Add(*constants), {x: sp.Add(*parts) for x, parts in slopes.items()}


def kinked_form(f: sp.Expr, variables: Collection[sp.Symbol]) -> tuple[sp.Expr, sp.Expr, sp.Expr] | None:
    """The g, w and h of f = g + w |h|, where g and h are linear. A Max or Min of two linear terms has this form."""
    kinks = [part for part in f.atoms(sp.Abs, sp.Max, sp.Min) if part.has(*variables)]
    if len(kinks) != 1 or len(kinks[0].args) > 2:
        return None
    (kink,), size = kinks, sp.Dummy()
    if isinstance(kink, sp.Abs):
        inner, value = kink.args[0], size
    else:
        inner, value = kink.args[0] - kink.args[1], (sp.Add(*kink.args) + (size if kink.func is sp.Max else -size)) / 2
    f = f.xreplace({kink: value})
    form = linear_form(f, {size, *variables})
    return (f.xreplace({size: sp.S.Zero}), form[1][size], inner) if form and linear_form(inner, variables) else None


def merged(f: sp.Basic, variables: Collection[sp.Symbol]) -> tuple[sp.Basic, dict[sp.Symbol, list[sp.Symbol]]]:
    """Group the variables that occur only through their sum, and write f with the first of each group for that sum."""
    places: dict[sp.Symbol, set[Hashable]] = defaultdict(set)

    def visit(node: sp.Basic) -> None:
        for part in node.args:
            weight, core = part.as_coeff_Mul() if node.is_Add else (None, part)
            if node.is_Add and core in variables:
                places[core].add((node, weight))
            else:
                visit(part)
        if node in variables:
            places[node].add(node)

    visit(f)
    groups = defaultdict(list)
    for x in sorted(places, key=str):
        groups[frozenset(places[x])].append(x)
    others = {x: sp.S.Zero for group in groups.values() for x in group[1:]}
    return f.xreplace(others), {group[0]: group for group in groups.values()}
