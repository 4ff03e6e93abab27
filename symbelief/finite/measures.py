"""Measures of the conflict between mass functions, and of the uncertainty in one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.budget import budget
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.finite import constants, operations
from symbelief.finite.combination import conflict
from symbelief.finite.flow import overloaded
from symbelief.finite.frame import positions
from symbelief.finite.guards import unless_zero
from symbelief.finite.kernels import intersect
from symbelief.finite.mass import Mass, aligned, as_mass, as_masses, merged
from symbelief.finite.probabilities import plausibility_transform
from symbelief.finite.reading import chosen, comparison
from symbelief.finite.weights import Weight, Weights
from symbelief.proof.refine import refine

MAX_SYMBOLIC_AGGREGATE_LABELS = 4


def weight_of_conflict(*sources: Any) -> sp.Expr:
    """Shafer's weight of conflict, -ln(1 - K). It adds up along a chain of combinations."""
    masses = as_masses(sources)
    frame, weights, given = aligned(masses)
    if given or not all(each.is_numeric for each in weights):
        agreement = compact(1 - conflict(masses))
    else:
        joint = intersect(weights, len(frame))
        agreement = joint.share(joint.total - joint.table.get(0, 0))
    if agreement.is_Rational:
        if agreement.p > 1:
            return constants.times(sp.S.NegativeOne, constants.log(agreement))
        return -sp.log(agreement) if agreement else sp.oo
    if agreement.has(sp.Piecewise):  # SymPy would lift those cases into our condition, and divide by their zeros
        return sp.Abs(sp.log(agreement, evaluate=False), evaluate=False)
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
    exponents: defaultdict[int, Weight] = defaultdict(int)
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
    primes: defaultdict[int, Weight] = defaultdict(int)
    for whole, weight in exponents.items():
        for prime, power in constants.prime_powers(whole):
            primes[prime] += power * weight
    share = Weights({}, total).share
    twos = share(primes.pop(2, 0))
    logs = [(share(weight), prime) for prime, weight in primes.items() if weight != 0]
    if parts or not all(factor.is_Rational for factor in [twos, *(factor for factor, _ in logs)]):
        return twos + sp.Add(*parts, *(factor * sp.log(prime) for factor, prime in logs)) / sp.log(2)
    return constants.in_bits(twos, [(factor, prime) for factor, prime in logs if factor.p])


def _nonspecificity(m: Mass) -> sp.Expr:
    by_size = operations.size_sums(m._weights, len(m.frame))
    return _bits([(weight, size, 1) for size, weight in enumerate(by_size) if size > 1 and weight], m._weights.total)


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
