"""Integrals and series whose error is estimated, not proved. The radius of each result is that estimate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from math import comb

from flint import arb, ctx

from symbelief.exact.ball_functions import ONE, UNKNOWN, ZERO, around_zero, precision

SLACK_BITS = 24  # of the working precision, given up to rounding
MAX_SPLITS = 40
LAST_NODE = 9  # there u is exp(-12,700); terms that still matter mean divergence, or near enough

Function = Callable[[arb], arb]


def tanh_sinh(f: Function, kinks: Sequence[arb], others: arb) -> arb:
    """The integral of ``f`` over (0, 1), splitting the worst part until the error is small beside the total."""
    stretches = ((a, b) for a, b in pairwise([ZERO, *sorted(kinks), ONE]) if not a.overlaps(b))
    parts = [(a, b, *_rule(f, a, b, abs(others))) for a, b in stretches]
    for _ in range(MAX_SPLITS):
        total = sum((part[2] for part in parts), ZERO)
        scale = abs(others) + sum(part[3] for part in parts)
        if not total.is_finite() or total.rad() <= len(parts) * scale.mid() * arb(2) ** (SLACK_BITS - ctx.prec):
            return total
        parts.sort(key=lambda part: part[2].rad())
        a, b, *_ = parts.pop()
        rest = abs(others) + sum(part[3] for part in parts)
        parts += [(*ends, *_rule(f, *ends, rest)) for ends in ((a, (a + b) / 2), ((a + b) / 2, b))]
    return total if total.rel_accuracy_bits() > SLACK_BITS else UNKNOWN


def _rule(f: Function, a: arb, b: arb, scale: arb) -> tuple[arb, arb]:
    """The integral over (a, b) and that of the absolute value, halving the step until two results agree."""
    goal = arb(2) ** (SLACK_BITS - ctx.prec)
    total, size, value = ZERO, ZERO, UNKNOWN
    for level in range(2, ctx.prec.bit_length() + 1):
        step = (b - a) * arb(2) ** -level
        for end, inward in ((a, b - a), (b, a - b)):
            for j in range(int(level > 2 or end is b), LAST_NODE << level, 1 if level == 2 else 2):
                distance, weight = _node(j, level, ctx.prec)
                term = weight * _sample(f, end, inward * distance)
                total, size = total + term.mid(), (size + abs(term)).mid()
                if not term.is_finite():
                    return UNKNOWN, UNKNOWN
                if _is_negligible(term, size, distance, goal):
                    break
            else:
                return UNKNOWN, UNKNOWN
        previous, value = value, total * step
        if abs(value - previous) <= goal * (scale + size * step):
            break
    # Two levels share their dropped terms and their rounding, so their difference shows neither.
    return value + around_zero(abs(value - previous) + goal * size * step / 16), size * step


def _is_negligible(term: arb, size: arb, distance: arb, goal: arb) -> bool:
    """Whether to go no nearer to the end. The farther from it, the smaller the term must be; a zero says little."""
    if term.is_zero():
        return distance < goal
    return any(
        distance < near and abs(term.mid()) < share * size for near, share in ((2**-20, goal / 256), (2**-4, goal**3))
    )


def _sample(f: Function, end: arb, offset: arb) -> arb:
    """Near an end the integrand may cancel badly, which more precision cures."""
    value = f((end + offset).mid())
    if value.is_finite() and (value.rel_accuracy_bits() > ctx.prec // 2 or abs(offset) > 2**-10):
        return value
    with precision(min(2 * ctx.prec - 2 * int(float(abs(offset).log())), 8 * ctx.prec)):
        return f((end + offset).mid())


@lru_cache(maxsize=20_000)
def _node(j: int, level: int, bits: int) -> tuple[arb, arb]:
    """The distance from the end, and the weight."""
    t = arb(j) / 2**level
    distance = 1 / (1 + (arb.pi() * t.sinh()).exp())
    return distance.mid(), (arb.pi() * t.cosh() * distance * (1 - distance)).mid()


def levin(terms: Sequence[arb], first: int) -> arb:
    """The limit of a convergent series, from its terms at first, first + 1, ..., by Levin's u-transform."""
    sums = list(accumulate(terms))

    def transform(order: int) -> arb:
        weights = [(-1) ** j * comb(order, j) * arb(first + j) ** (order - 2) / terms[j] for j in range(order + 1)]
        return sum(weight * partial for weight, partial in zip(weights, sums, strict=False)) / sum(weights)

    best = transform(len(terms) - 1)
    return best + around_zero(best - transform(len(terms) * 3 // 4))
