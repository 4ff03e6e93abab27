"""The results that one figure shows, each with its label."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeVar

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.conditions import as_substitution
from symbelief.models.sample import is_sequence
from symbelief.notation.display import Cell, Formula, Label, Name, separated, shown_symbols

T = TypeVar("T")
MAX_SERIES = 12


class Series(NamedTuple):
    position: int
    label: Cell
    result: Any


def read_series(results: Any, vary: Mapping[Any, Any]) -> list[Series]:
    """One result, a list, or a mapping from labels to results; each is taken at every combination of ``vary``."""
    if isinstance(results, Mapping):
        named = [
            (key if isinstance(key, str | sp.Basic | Name | Formula) else Label(key), results[key]) for key in results
        ]
    else:
        named = (
            [(str(i), each) for i, each in enumerate(results, 1)]
            if isinstance(results, list | tuple)
            else [(None, results)]
        )
    values = [list(each) if is_sequence(each) else [each] for each in vary.values()]
    if (count := len(named) * sp.prod(map(len, values))) == 0:
        raise InvalidInput("there is nothing to draw; give at least one result, and one value for each symbol in vary")
    if count > MAX_SERIES:
        raise TooLarge(f"{count} results cannot be told apart in one figure; draw at most {MAX_SERIES}")
    cases = [dict(zip(vary, case, strict=True)) for case in product(*values)]
    return [Series(i, *_at(label, result, case)) for i, ((label, result), case) in enumerate(product(named, cases))]


def _at(label: Cell, result: Any, case: Mapping[Any, Any]) -> tuple[Cell, Any]:
    if not (hasattr(result, "lower") and hasattr(result, "subs")):
        raise InvalidInput(f"cannot draw a {type(result).__name__}; pass a mass function, a belief or a set of priors")
    values = as_substitution(case, result.free_symbols)
    result = result.subs(values) if values else result
    if unknown := sorted(map(str, result.free_symbols - _variables(result))):
        raise InvalidInput(f"a figure needs values for {', '.join(unknown)}; pass vary={{{unknown[0]}: [...]}}")
    parts = [label] * (label is not None) + [Formula(*pair) for pair in values.items()]
    return separated(parts) or None, result


def _variables(result: Any) -> set[sp.Symbol]:
    """The unknowns that a result is about, which need no values."""
    holder = getattr(result, "prior", getattr(result, "belief", result))
    parameters = getattr(holder, "parameters", None) or getattr(getattr(holder, "model", None), "parameters", ())
    return {*parameters, *shown_symbols(getattr(result, "variable", ()))}


def shared(values: Sequence[T], what: str) -> T:
    if any(value != values[0] for value in values):
        raise InvalidInput(f"the results in one figure must have the same {what}; draw them apart")
    return values[0]
