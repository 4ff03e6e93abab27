"""From a mass function to a probability, and back."""

from itertools import accumulate, pairwise
from operator import itemgetter

import sympy as sp
from flint import fmpz

from symbelief.exact.compact import compact
from symbelief.exact.numbers import Number, number
from symbelief.exact.rings import as_fmpq, as_sympy
from symbelief.finite import special
from symbelief.finite.frame import positions
from symbelief.finite.guards import with_positive, with_totals
from symbelief.finite.mass import Mass, as_mass, merged
from symbelief.finite.operations import label_sums, on_labels
from symbelief.finite.reading import not_negative
from symbelief.finite.weights import Weights, in_one_field, widened


def plausibility_transform(m: Mass) -> Mass:
    """The probability in proportion to the contour.

    >>> plausibility_transform(Mass.simple(["a", "b"], "a", 0.5))["a"]
    2/3
    """
    weights = as_mass(m)._weights.normalised()
    contour = label_sums(weights, len(m.frame))
    if weights.is_numeric:
        return Mass._of(m.frame, on_labels(contour, sum(contour)), m._given)
    total = sp.Add(*contour)
    return Mass._of(m.frame, on_labels([compact(x, total) for x in contour], sp.S.One), with_totals(m._given, weights))


def dsmp(m: Mass, epsilon: Number = 0.001) -> Mass:
    """The probability that shares each mass among the labels of its set in proportion to their own mass + epsilon."""
    m = as_mass(m).normalize()
    epsilon = number(epsilon, "epsilon", m.free_symbols)
    given = merged([m._defined, not_negative({"epsilon": epsilon}, str)])
    numeric = m._weights.is_numeric and epsilon.is_Rational
    masses = in_one_field([m._weights])[0] if numeric else m._weights.shares()
    offset = as_fmpq(epsilon) if numeric else epsilon
    claims = [masses.get(1 << position, 0) + offset for position in range(len(m.frame))]
    result = {1 << position: masses.get(1 << position, 0) for position in range(len(m.frame))}
    common = fmpz(1)
    for mask in masses.keys() - result.keys():
        members = positions(mask)
        total = sum(claims[position] for position in members)
        if numeric and total:
            common = widened(common, total.p, len(result))  # refuses early what would grow too long
        else:
            complaint = "with epsilon 0, a focal set has no label with a mass of its own; give a positive epsilon"
            given = with_positive(given, total := compact(as_sympy(total)), complaint)
        for position in members:
            result[1 << position] += masses[mask] * claims[position] / total
    return Mass._of(m.frame, Weights.of_masses(result), given)


def inverse_pignistic(m: Mass) -> Mass:
    """The consonant mass function with the pignistic probability of ``m``: the least committed one in the q-ordering.

    >>> inverse_pignistic(Mass.bayesian(["a", "b"], {"a": 0.7, "b": 0.3}))[...]
    3/5
    """
    p = as_mass(m).pignistic()
    if p._weights.is_numeric:
        levels = sorted(p._weights.table.items(), key=itemgetter(1), reverse=True)
        cuts = zip(accumulate(bit for bit, _ in levels), pairwise([*(level for _, level in levels), 0]), strict=True)
        table = {cut: cut.bit_count() * (level - below) for cut, (level, below) in cuts if level > below}
        return Mass._of(p.frame, Weights(table, p._weights.total), p._given)
    gaps = special.cuts(p._weights.shares(), p.conditions)
    return Mass._of(p.frame, Weights.of({mask: mask.bit_count() * gap for mask, gap in gaps.items()}, 1), p._defined)
