"""Turn masses as users give them into checked weights and the conditions that they imply."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import isfinite, lcm, sqrt
from numbers import Rational
from typing import Any, TypeVar

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, as_conditions, check_names
from symbelief.exact.floats import Ratio, float_ratio
from symbelief.exact.numbers import Number, number, sure_digits
from symbelief.exact.symbols import symbols_in
from symbelief.finite.frame import Frame
from symbelief.finite.sheets import rows
from symbelief.finite.transforms import MAX_OBJECT_VECTOR_LABELS, check_vector, to_masses
from symbelief.finite.weights import Weights, is_zero
from symbelief.notation import text
from symbelief.notation.derivation import equals
from symbelief.proof.signs import by_form, decide, holds, is_defined, satisfiable

Describe = Callable[[Any], str]
Option = TypeVar("Option")


def chosen(options: Mapping[str, Option], name: Any, what: str) -> Option:
    if not isinstance(name, str) or name not in options:
        raise InvalidInput(f"unknown {what}: {name!r:.60}; choose from {', '.join(options)}")
    return options[name]


def pairs(table: Any, what: str) -> Iterable[tuple[Any, Any]]:
    """The entries of a mapping, a Series, a DataFrame or a list of pairs."""
    if hasattr(table, "columns"):
        return rows(table, what)
    if hasattr(table, "items"):
        return table.items()
    entries = list(table) if isinstance(table, Iterable) else [table]
    if not all(isinstance(entry, tuple | list) and len(entry) == 2 for entry in entries):
        way_out = "; for a vector use Mass.from_vector" if what == "the masses" else ""
        raise InvalidInput(f"{what} must be a mapping or a list of pairs{way_out}")
    return entries


def implied_frame(table: Any) -> Frame:
    """The labels in a table whose keys are all frozensets, as those of pyds are."""
    keys: list[Any] = [key for key, _ in pairs(table, "the masses")] if hasattr(table, "items") else [None]
    if not all(isinstance(key, frozenset) for key in keys):
        raise InvalidInput("give the frame and then the masses; the frame is optional only if the keys are frozensets")
    return Frame(frozenset().union(*keys))


def by_mask(table: Any, mask_of: Callable[[Any], int], what: str) -> dict[int, Number]:
    values = {}
    for key, value in pairs(table, what):
        if (mask := mask_of(key)) in values:
            raise InvalidInput(f"the set {key!r} is given twice in {what}; give each set once")
        values[mask] = value
    return values


def by_label(table: Any, frame: Frame, what: str) -> dict[int, Number]:
    """A value for each label, by its bit: from a table, or from a vector in the order of the frame."""
    listed = not hasattr(table, "items") and (isinstance(table, list | tuple) or getattr(table, "ndim", 0) == 1)
    if listed and len(table) == len(frame) and not any(isinstance(entry, tuple | list) for entry in table):
        return {1 << position: value for position, value in enumerate(table)}
    return by_mask(frame.arranged(table), frame.bit, what)


def exact_values(values: Mapping[Any, Number], describe: Describe, conditions: Conditions = ()) -> dict[Any, sp.Expr]:
    """Exact values, in which a name in text means the symbol of that name in another value."""
    symbols = symbols_in([*values.values(), *conditions])
    check_names(symbols)
    return {key: number(value, describe(key), symbols) for key, value in values.items()}


def read_masses(
    values: Mapping[int, Number], describe: Describe, normalize: bool = False, given: Any = ()
) -> tuple[Weights, Conditions]:
    """Weights for masses that are not negative and that sum to 1, or that may be rescaled."""
    conditions = as_conditions(given, symbols_in(values.values())) if given != () else ()
    ratios = {mask: ratio for mask, value in values.items() if (ratio := plain_ratio(value)) and ratio[0] >= 0}
    if len(ratios) < len(values):
        masses = {mask: compact(mass) for mask, mass in exact_values(values, describe, conditions).items()}
        masses = {mask: mass for mask, mass in masses.items() if not is_zero(mass)}
        conditions = not_negative(masses, describe, conditions)
        if not all(mass.is_Rational for mass in masses.values()):
            return _symbolic_weights(masses, values.values(), normalize, conditions)
        ratios = {mask: (mass.p, mass.q) for mask, mass in masses.items()}
    weights = Weights.of_ratios(ratios)
    if not weights.total:
        raise InvalidInput("masses sum to 0, not 1; give some set a positive mass")
    if not normalize:
        mask, weight = next(iter(weights.table.items()))
        top, bottom = ratios[mask][0] * weights.total, ratios[mask][1] * weight
        if top != bottom:
            _check_rounding(sp.Rational(top, bottom), values.values())
    return weights, conditions


def not_negative(values: Mapping[Any, sp.Expr], describe: Describe, conditions: Conditions = ()) -> Conditions:
    """The conditions, and those under which no value is negative."""
    implied = list(conditions)
    for key, value in values.items():
        if (known := _plainly_not_negative(value)) is False:
            raise InvalidInput(f"{describe(key)} is negative: {text(value)}")
        if not known:
            implied.append(comparison(value, strict=False))
    if implied and satisfiable(implied) is False:
        raise InvalidInput(f"some value is negative whatever the symbols are: nothing meets {text(sp.And(*implied))}")
    return tuple(dict.fromkeys(implied))


def _plainly_not_negative(value: sp.Expr) -> bool | None:
    """True where it goes without saying for real symbols, as for p**2 and exp(-t); None if it takes a condition."""
    if value.is_Rational:
        return value.p >= 0
    known = (decide if value.is_number else by_form)(sp.Ge(value, 0, evaluate=False), ())
    return None if known and not is_defined(value, ()) else known


def comparison(value: sp.Expr, strict: bool) -> sp.Rel:
    """That a value is above or at least 0, the way one would write it: p + q <= 1 for 1 - p - q."""
    terms = sp.Add.make_args(value)
    minus = sp.Add(*(-term for term in terms if term.could_extract_minus_sign()))
    plus = sp.Add(*(term for term in terms if not term.could_extract_minus_sign()))
    if not (plus.is_Rational and minus.is_Rational):
        scale = (minus if plus.is_Rational else plus if minus.is_Rational else value).primitive()[0]
        plus, minus = plus / scale, minus / scale
    if plus.is_Rational:
        return (sp.Lt if strict else sp.Le)(minus, plus, evaluate=False)
    return (sp.Gt if strict else sp.Ge)(plus, minus, evaluate=False)


def read_vector(frame: Frame, values: Any, kind: str) -> dict[int, Number]:
    """The masses behind a vector or table of one of the set functions."""
    import numpy as np

    check_vector(len(frame), kind, MAX_OBJECT_VECTOR_LABELS)
    entries = _vector_entries(frame, values, kind)
    if kind == "m":
        return dict(enumerate(entries))
    exact = exact_values(dict(enumerate(entries)), lambda mask: f"{kind} of {text(frame.cell(mask))}").values()
    if kind in ("bel", "pl") and next(iter(exact)) != 0:
        raise InvalidInput(f"{kind} of the empty set, which comes first, must be 0")
    if not all(value.is_Rational for value in exact):
        return dict(enumerate(to_masses(np.fromiter(exact, object), kind, 1)))
    one = lcm(*{value.q for value in exact})
    masses = to_masses(np.array([value.p * (one // value.q) for value in exact], object), kind, one).tolist()
    # Rounded entries leave specks of mass on sets that have none.
    widths = zip(map(sure_digits, entries), exact, strict=True)
    digits = min((sure for sure, value in widths if sure and value.p > 10 ** (sure - 2)), default=0)
    noise = int(2 * sqrt(len(masses)) + 1) * one // 10**digits if digits else 0
    kept = {mask: mass for mask, mass in enumerate(masses) if abs(mass) > noise}
    total = sum(kept.values()) if abs(sum(masses) - one) <= noise else one
    return {mask: Fraction(mass, total) for mask, mass in kept.items()}


def _vector_entries(frame: Frame, values: Any, kind: str) -> Sequence[Number]:
    import numpy as np

    if hasattr(values, "sort_index") and values.ndim == 1:  # a Series is indexed by sets, or by their numbers
        values = values.sort_index() if values.index.dtype.kind in "iu" else dict(values.items())
    if isinstance(values, Mapping):
        implied = {"m": dict.fromkeys(range(frame.whole + 1), 0), "q": {0: 1}, "b": {0: 0, frame.whole: 1}}
        table = implied.get(kind, implied["b"]) | by_mask(values, frame.mask, "the table")
        if missing := [mask for mask in range(frame.whole + 1) if mask not in table]:
            raise InvalidInput(f"the table has no {kind} for {text(frame.cell(missing[0]))}; give every subset")
        return [table[mask] for mask in range(frame.whole + 1)]
    entries = list(values) if isinstance(values, list | tuple | Iterator) else list(np.ravel(values))
    if len(entries) != frame.whole + 1:
        raise InvalidInput(f"a vector on {len(frame)} labels has {frame.whole + 1} entries, the empty set's first")
    return entries


def plain_ratio(value: Number) -> Ratio | None:
    """One of the usual numbers as a ratio, without the cost of a SymPy object; None for any other kind."""
    if type(value) is int:
        return value, 1
    if isinstance(value, float):
        return float_ratio(float(value)) if isfinite(value) else None
    if isinstance(value, Rational) and not isinstance(value, bool):
        return int(value.numerator), int(value.denominator)
    return None


def _symbolic_weights(
    masses: Mapping[int, sp.Expr], typed: Iterable[Number], normalize: bool, conditions: Conditions
) -> tuple[Weights, Conditions]:
    total = sum_of(masses)
    if total != 1 and not normalize:
        if holds(equals(total, 1), conditions):
            return Weights.of(masses, 1), conditions
        _check_rounding(total, typed)
    return rescaled(masses, total, conditions)


def sum_of(masses: Mapping[int, sp.Expr]) -> sp.Expr:
    return compact(sp.Add(*masses.values()))


def rescaled(masses: Mapping[int, sp.Expr], total: sp.Expr, conditions: Conditions) -> tuple[Weights, Conditions]:
    """Values divided by their sum, which must then be positive."""
    if total == 1:
        return Weights.of(masses, 1), conditions
    if not total.is_positive:
        conditions = (*conditions, comparison(total, strict=True))
        if satisfiable(conditions) is False:
            raise InvalidInput("the values sum to 0 and cannot be rescaled; make one of them positive")
    return Weights.of({mask: compact(mass, total) for mask, mass in masses.items()}, 1), conditions


def _check_rounding(total: sp.Expr, typed: Iterable[Number]) -> None:
    """Refuse a sum other than 1, unless the rounding error of floats explains it."""
    digits = [each for value in typed if (each := sure_digits(value))]
    if not (digits and total.is_number and float(abs(total - 1)) <= (1 + sqrt(len(digits))) / 10 ** min(digits)):
        raise InvalidInput(
            f"masses sum to {text(total)}, not 1; give the rest to the frame with `...`, or pass normalize=True"
        )
