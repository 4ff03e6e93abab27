"""The weights of the special kinds of mass function."""

from collections.abc import Callable
from functools import cmp_to_key, partial
from itertools import pairwise, product
from math import gcd
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, as_conditions
from symbelief.exact.numbers import Number, number
from symbelief.exact.symbols import symbols_in
from symbelief.finite.frame import Frame, positions
from symbelief.finite.reading import (
    by_label,
    by_mask,
    comparison,
    exact_values,
    not_negative,
    pairs,
    plain_ratio,
    read_masses,
    rescaled,
)
from symbelief.finite.weights import Weights
from symbelief.notation import text
from symbelief.proof.refine import refine
from symbelief.proof.signs import decide

MAX_GENERIC_LABELS = 10
MAX_UNORDERED_LEVELS = 7
Symbols = Callable[[], set[sp.Symbol]]
Checked = tuple[Weights, Conditions]


def split(kept: int, moved: int, share: Number, what: Callable[[], str], symbols: Symbols = set) -> Checked:
    """The share, which must lie in [0, 1], on the set ``moved`` and the rest on ``kept``.

    A plain number needs neither a name for errors nor the symbols that text may mean, so both come as functions.
    """
    top, bottom = plain_ratio(share) or (0, 1)
    if kept != moved and 0 < top < bottom:
        divisor = gcd(top, bottom)
        return Weights({kept: (bottom - top) // divisor, moved: top // divisor}, bottom // divisor), ()
    share = number(share, name := what(), symbols())
    if share.is_Rational and share > 1:
        raise InvalidInput(f"{name} is {text(share)}; give a value from 0 to 1")
    conditions = not_negative({name: share, f"1 minus {name}": 1 - share}, str)
    return Weights.of({kept: 1} if kept == moved else {kept: 1 - share, moved: share}), conditions


def by_context(frame: Frame, kept: int, rates: Any, own: Symbols) -> tuple[list[Weights], Conditions]:
    """For each context, its rate on it and the rest on ``kept``."""
    table = by_mask(rates, frame.mask, "the rates")

    def describe(mask: int) -> str:
        return f"the rate for {text(frame.cell(mask))}"

    def symbols() -> set[sp.Symbol]:
        return own() | symbols_in(table.values())

    parts = [split(kept, mask, rate, partial(describe, mask), symbols) for mask, rate in table.items()]
    return [weights for weights, _ in parts], tuple(condition for _, conditions in parts for condition in conditions)


def generic(frame: Frame, name: str, normal: bool) -> Checked:
    if len(frame) > MAX_GENERIC_LABELS:
        raise TooLarge(f"this would take 2**{len(frame)} symbols; use a frame of at most {MAX_GENERIC_LABELS} labels")
    letters = [str(label) for label in frame]
    if len(set(letters)) < len(frame) or not all(len(letter) == 1 and letter.isalnum() for letter in letters):
        letters = list("1234567890")
    masses = {
        mask: sp.Symbol(f"{name}_{''.join(letters[i] for i in positions(mask))}") for mask in range(1, frame.whole)
    }
    if not normal:
        masses[0] = sp.Symbol(f"{name}_empty")
    # The whole frame takes the rest, so that laws hold as identities rather than under a side condition.
    masses[frame.whole] = 1 - sp.Add(*masses.values())
    return Weights.of(masses), tuple(comparison(m, strict=False) for m in masses.values() if not m.is_number)


def random_set(frame: Frame, probabilities: Any, images: Any) -> Checked:
    chances = dict(pairs(probabilities, "the probabilities"))
    outcomes = list(chances)
    image_of = {each: images(each) for each in outcomes} if callable(images) else dict(pairs(images, "the map"))
    if missing := [outcome for outcome in outcomes if outcome not in image_of]:
        raise InvalidInput(f"the map gives no set for {missing[0]!r}; use `...` if it tells nothing")
    weights, conditions = read_masses(
        dict(enumerate(chances.values())), lambda i: f"the probability of {outcomes[i]!r}"
    )
    return weights.moved(lambda i: frame.mask(image_of[outcomes[i]])), conditions


def consonant(frame: Frame, contour: Any, normalize: bool, given: Any) -> Checked:
    def describe(bit: int) -> str:
        return f"the plausibility of {frame.members(bit)[0]!r}"

    typed = by_label(contour, frame, "the contour")
    conditions = as_conditions(given, symbols_in(typed.values()))
    values = exact_values(typed, describe, conditions)
    conditions = not_negative(values, describe, conditions)
    if not normalize:
        conditions = not_negative(
            {bit: 1 - v for bit, v in values.items()}, lambda bit: f"1 minus {describe(bit)}", conditions
        )
    levels = set(values.values())
    height = sp.S.One if 1 in levels and not normalize else refine(sp.Max(0, *levels), conditions)
    if height == 0 or (height != 1 and not normalize):
        raise InvalidInput(f"the contour peaks at {text(height)}, not 1; give some label 1, or pass normalize=True")
    return rescaled(cuts(values, conditions), height, conditions)


def cuts(values: dict[int, sp.Expr], conditions: Conditions) -> dict[int, sp.Expr]:
    """The mass of each cut: the gap between the lowest level inside it and the highest outside."""
    levels: dict[sp.Expr, int] = {}
    for bit, value in values.items():
        levels[value] = levels.get(value, 0) | bit

    def reaches(high: sp.Expr, low: sp.Expr) -> bool:
        return bool(
            high.p * low.q >= low.p * high.q
            if high.is_Rational and low.is_Rational
            else decide(high >= low, conditions)
        )

    order = sorted(levels, key=cmp_to_key(lambda a, b: -1 if reaches(a, b) else 1))
    masses, cut = {}, 0
    if all(reaches(high, low) for high, low in pairwise(order)):
        for level, below in pairwise([*order, 0]):
            cut |= levels[level]
            masses[cut] = compact(level - below)
        return masses
    numbers = sorted((level for level in levels if level.is_Rational), reverse=True)
    unknown = [level for level in levels if not level.is_Rational]
    if len(unknown) > MAX_UNORDERED_LEVELS:
        raise TooLarge(f"the order of over {MAX_UNORDERED_LEVELS} plausibilities is unknown; state it with given=[...]")
    for count, choice in product(range(len(numbers) + 1), range(1 << len(unknown))):
        inside = numbers[:count] + [unknown[position] for position in positions(choice)]
        outside = [level for level in order if level not in inside]
        if inside and not any(reaches(other, level) for level in inside for other in outside):
            gap = sp.Min(*inside) - sp.Max(0, *outside)
            masses[sum(levels[level] for level in inside)] = refine(sp.Max(0, gap), conditions)
    return masses
