"""Distances between mass functions, and measures of the uncertainty in one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from math import isqrt, lcm, prod
from typing import Any

import sympy as sp
from flint import fmpz
from sympy.core.add import _unevaluated_Add
from sympy.core.mul import _unevaluated_Mul

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.budget import budget
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.finite import operations
from symbelief.finite.combination import conflict
from symbelief.finite.flow import overloaded
from symbelief.finite.frame import positions
from symbelief.finite.guards import unless_zero, with_totals
from symbelief.finite.kernels import check_pairs
from symbelief.finite.mass import Mass, aligned, as_mass, as_masses, merged
from symbelief.finite.probabilities import plausibility_transform
from symbelief.finite.reading import chosen, comparison
from symbelief.finite.weights import Weight, Weights
from symbelief.proof.refine import refine

MAX_SYMBOLIC_AGGREGATE_LABELS = 4
MAX_FACTORED_INTEGER = 2**64
MAX_SIMPLIFIED_ROOT = 2**1000


def distance(first: Mass, second: Mass, kind: str = "jousselme") -> sp.Expr:
    """The "jousselme" distance, or the "pignistic" one: the largest gap between an event's pignistic probabilities.

    >>> distance(Mass([1, 2, 3, 4], {(1, 2): 0.9, 3: 0.1}), Mass([1, 2, 3, 4], {3: 0.1, 4: 0.9}), "jousselme")
    9/10
    """
    measure = chosen({"jousselme": _jousselme, "pignistic": _pignistic_distance}, kind, "distance")
    frame, sides, given = aligned([first, second])
    return measure(sides[0], sides[1], len(frame), with_totals(given, *sides))


def _differences(first: Weights, second: Weights) -> tuple[dict[int, Weight], int]:
    """The differences between the masses, as numerators over one denominator."""
    masks = first.table.keys() | second.table.keys()
    if first.is_numeric and second.is_numeric:
        gaps = {a: first.table.get(a, 0) * second.total - second.table.get(a, 0) * first.total for a in masks}
        return gaps, first.total * second.total
    ours, theirs = first.shares(), second.shares()
    return {mask: compact(ours.get(mask, 0) - theirs.get(mask, 0)) for mask in masks}, 1


def _jousselme(first: Weights, second: Weights, labels: int, given: Conditions) -> sp.Expr:
    table, denominator = _differences(first, second)
    numeric = first.is_numeric and second.is_numeric
    check_pairs(len(table) ** 2 // 2, numeric)
    by_union = [0] * (labels + 1)  # the terms of the quadratic form, by the denominator of their similarity
    gaps = list(table.items())
    for place, (mask, gap) in enumerate(gaps):
        by_union[1] += gap * gap
        twice = 2 * gap
        for other, other_gap in gaps[:place]:
            by_union[(mask | other).bit_count()] += twice * other_gap * (mask & other).bit_count()
    common = lcm(*(size for size, terms in enumerate(by_union) if terms != 0))
    form = sum(terms * (common // size) for size, terms in enumerate(by_union) if terms != 0)
    if numeric:
        return _root(form * 2 * common, 2 * common * denominator)
    # A square leaves the root as an absolute value, which the conditions may resolve.
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(compact(form, 2 * common))]
    outside = sp.Mul(*(sp.Abs(base, evaluate=False) ** (k // 2) for base, k in powers if k.is_even))
    return refine(outside, given) * sp.sqrt(sp.Mul(*(base**k for base, k in powers if not k.is_even)))


def _root(radicand: int, divisor: int) -> sp.Expr:
    """sqrt(radicand) / divisor. SymPy's search for square factors is slow, and would take minutes on a long number."""
    if (root := isqrt(radicand)) ** 2 == radicand:
        return sp.Rational(root, divisor)
    if radicand >= MAX_FACTORED_INTEGER:
        square = sp.Rational(radicand, divisor**2)
        return sp.sqrt(square) if square.q < MAX_SIMPLIFIED_ROOT else sp.Pow(square, sp.S.Half, evaluate=False)
    inside = prod(int(prime) for prime, power in fmpz(radicand).factor() if power % 2)
    return _unevaluated_Mul(sp.Rational(isqrt(radicand // inside), divisor), sp.Pow(inside, sp.S.Half, evaluate=False))


def _pignistic_distance(first: Weights, second: Weights, labels: int, given: Conditions) -> sp.Expr:
    sides = [operations.pignistic(side, labels) for side in (first, second)]
    gaps, denominator = _differences(*sides)
    return refine(sp.Add(*map(abs, gaps.values())) / (2 * denominator), with_totals(given, *sides))


def weight_of_conflict(*sources: Any) -> sp.Expr:
    """Shafer's weight of conflict, -ln(1 - K). It adds up along a chain of combinations."""
    masses = as_masses(sources)
    agreement = 1 - conflict(masses)
    if agreement.is_Rational:
        return -sp.log(agreement, evaluate=agreement.p == 1) if agreement else sp.oo
    agreement = compact(agreement)
    finite = refine(comparison(agreement, strict=True), merged(m.conditions for m in masses))
    return sp.Piecewise((-sp.log(agreement), finite), (sp.oo, True))


def uncertainty(m: Mass, kind: str) -> sp.Expr:
    """In bits, the "nonspecificity", "discord", "strife", "deng" or "jirousek-shenoy" entropy, or "aggregate".

    >>> uncertainty(Mass.simple([1, 2, 3, 4], [1, 2], 0.5), "nonspecificity")
    3/2
    """
    measure = chosen(MEASURES, kind, "measure of uncertainty")
    if not as_mass(m).is_normal:
        raise InvalidInput("mass on the empty set leaves measures of uncertainty undefined; call normalize() first")
    return measure(m)


def _bits(terms: Iterable[tuple[Weight, Weight, Weight]], total: Weight, given: Conditions = ()) -> sp.Expr:
    """The sum of weight / total * log2(top / bottom) over (weight, top, bottom). A bottom of 0 has the weight 0."""
    exponents: Counter[int] = Counter()
    parts = []
    for weight, top, bottom in terms:
        if type(top) is not int or type(bottom) is not int:
            ratio = compact(bottom, top)
            if not ratio.is_Rational:
                share = compact(weight, total)
                parts.append(unless_zero(ratio, lambda x, share=share: -share * sp.log(x), given))  # type: ignore[misc]
                continue
            top, bottom = ratio.q, ratio.p or ratio.q
        exponents[top] += weight
        exponents[bottom] -= weight
    # Logarithms of primes make equal values look equal.
    primes: Counter[int] = Counter()
    for whole, weight in exponents.items():
        for prime, power in fmpz(whole).factor() if whole < MAX_FACTORED_INTEGER else [(whole, 1)]:
            primes[int(prime)] += power * weight
    share = Weights({}, total).share
    twos = share(primes.pop(2, 0))
    logs = [(share(weight), sp.log(prime, evaluate=False)) for prime, weight in primes.items() if weight != 0]
    if parts or not all(factor.is_Rational for factor in [twos, *(factor for factor, _ in logs)]):
        return twos + sp.Add(*parts, *(factor * log for factor, log in logs)) / sp.log(2)
    if not logs:
        return twos
    # The same expression, without SymPy's slow search for terms to merge: there are none.
    nats = _unevaluated_Add(*(_unevaluated_Mul(*each) for each in logs))
    return _unevaluated_Add(twos, _unevaluated_Mul(nats, _per_bit()))


@cache
def _per_bit() -> sp.Expr:
    return 1 / sp.log(2)


def _nonspecificity(m: Mass) -> sp.Expr:
    by_size = m._weights.moved(int.bit_count)
    return _bits(((weight, size, 1) for size, weight in by_size.table.items()), by_size.total)


def _deng(m: Mass) -> sp.Expr:
    table, total = m._weights.table, m._weights.total
    return _bits(((w, total * (2 ** mask.bit_count() - 1), w) for mask, w in table.items()), total, m.conditions)


def _jirousek_shenoy(m: Mass) -> sp.Expr:
    return _deng(plausibility_transform(m)) + _nonspecificity(m)  # on a probability, Deng's entropy is Shannon's


def _surprise(m: Mass, by_label: list[Weight], scale: Callable[[int], Weight]) -> sp.Expr:
    """The expectation of -log2 of the sum of ``by_label`` over a focal set, in units of the set's scale."""
    weights = m._weights
    terms = ((w, scale(a), sum(by_label[i] for i in positions(a))) for a, w in weights.table.items())
    return _bits(terms, weights.total, m.conditions)


def _discord(m: Mass) -> sp.Expr:
    p = operations.pignistic(m._weights, len(m.frame))
    return _surprise(m, operations.label_sums(p, len(m.frame)), lambda _: p.total)


def _strife(m: Mass) -> sp.Expr:
    return _surprise(m, operations.label_sums(m._weights, len(m.frame)), lambda a: m._weights.total * a.bit_count())


def _aggregate(m: Mass) -> sp.Expr:
    """The largest Shannon entropy of a probability that is compatible with the mass function."""
    if m._weights.is_numeric:
        levels = _levels(m._weights, m.frame.whole)
        total = m._weights.total
        return _bits(((weight, size * total, weight) for weight, size in levels), total)
    if len(m.frame) > MAX_SYMBOLIC_AGGREGATE_LABELS:
        raise TooLarge(
            f"aggregate uncertainty takes symbols on at most {MAX_SYMBOLIC_AGGREGATE_LABELS} labels; use subs first"
        )
    with budget():
        belief = m.to_vector("bel")
        chances = [_flattest_chance(belief, m.frame.bit(label), m.conditions) for label in m.frame]
        return _bits(((chance, 1, chance) for chance in chances), sp.S.One, m.conditions)


def _levels(weights: Weights, labels: int) -> Iterator[tuple[int, int]]:
    """The flattest compatible probability, as groups of equally likely labels: each group's weight and size."""
    pending = [(weights.table, labels)]
    while pending:
        table, labels = pending.pop()
        size, total = labels.bit_count(), sum(table.values())
        heavy = overloaded({mask: weight * size for mask, weight in table.items()}, [total] * labels.bit_length())
        if heavy:
            rest = Weights(table, total).moved(lambda mask, heavy=heavy: mask & ~heavy).table  # type: ignore[misc]
            rest.pop(0)
            pending += [({a: w for a, w in table.items() if not a & ~heavy}, heavy), (rest, labels ^ heavy)]
        elif total:
            yield total, size


def _flattest_chance(belief: list[sp.Expr], bit: int, given: Conditions) -> sp.Expr:
    """The same probability at one label, as the max over sets A of the min over B in A of Bel(A) - Bel(B) per label."""

    def least_gain(outer: int) -> sp.Expr:
        inner = [mask for mask in range(outer) if not mask & (bit | ~outer)]
        return refine(sp.Min(*(compact(belief[outer] - belief[b], (outer ^ b).bit_count()) for b in inner)), given)

    return refine(sp.Max(*(least_gain(outer) for outer in range(len(belief)) if outer & bit)), given)


MEASURES: dict[str, Callable[[Mass], sp.Expr]] = {
    "nonspecificity": _nonspecificity,
    "discord": _discord,
    "strife": _strife,
    "deng": _deng,
    "jirousek-shenoy": _jirousek_shenoy,
    "aggregate": _aggregate,
}
