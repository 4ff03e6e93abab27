"""Dirichlet previsions that have closed forms."""

from collections.abc import Mapping, Sequence

import sympy as sp
from flint import fmpq, fmpq_poly

from symbelief.errors import TooLarge
from symbelief.exact.powers import power
from symbelief.exact.rings import as_fmpq, as_sympy
from symbelief.exact.special import BetaCDF
from symbelief.proof.products import rising

MAX_EXACT_SHAPE = 3_000
MAX_HARMONIC_TERMS = 200


def moment(shapes: Sequence[sp.Expr], powers: Sequence[int]) -> sp.Expr:
    """The expectation of a product of whole powers of the chances."""
    total = sp.expand(sp.Add(*shapes))
    return sp.Mul(*map(rising, shapes, powers)) / rising(total, sum(powers))


def expect_polynomial(f: sp.Expr, shapes: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    return sp.Add(*(weight * moment(list(shapes.values()), powers) for powers, weight in sp.Poly(f, *shapes).terms()))


def expect_surprise(shape: sp.Expr, total: sp.Expr) -> sp.Expr:
    """The expectation of -theta log(theta), for a chance with this shape."""

    def digamma(x: sp.Expr) -> sp.Expr:
        return sp.polygamma(0, x, evaluate=bool(x.is_Integer and total.is_Integer and total < MAX_HARMONIC_TERMS))

    return shape / total * (digamma(total + 1) - digamma(shape + 1))


def expect_distance(weights: Mapping[sp.Symbol, sp.Expr], shapes: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr | None:
    """The expectation of |sum of weights times chances|, if the weights are one gain, one loss and zeros."""
    values = set(weights.values()) - {0}
    if len(values) != 2 or not all(value.is_comparable for value in values) or sp.Mul(*values) > 0:
        return None
    loss, gain = sorted(values)
    a, b = (sp.Add(*(shapes[x] for x in weights if weights[x] == value)) for value in (gain, loss))
    cut = gain / (gain - loss)
    # A chance times a Dirichlet density is its mean times the density with that shape raised by 1.
    total = gain * a * (2 * BetaCDF(b, a + 1, cut) - 1) + loss * b * (2 * BetaCDF(b + 1, a, cut) - 1)
    return total / sp.expand(sp.Add(*shapes.values()))


def chance_of_gain(shapes: Mapping[sp.Expr, sp.Expr]) -> sp.Expr | None:
    """The probability that the sum of c theta_c is positive, given the shape of each numerical coefficient c.

    The shape of the largest must be positive. None if there is no closed form.
    """
    gains = {c: shape for c, shape in shapes.items() if c > 0 and shape != 0}
    losses = {-c: shape for c, shape in shapes.items() if c < 0 and shape != 0}
    if not (gains and losses):
        return sp.Integer(bool(gains))
    if len(gains) == len(losses) == 1:
        ((gain, a),), ((loss, b),) = gains.items(), losses.items()
        return BetaCDF(b, a, gain / (gain + loss))
    if not all(part.is_Rational for item in shapes.items() for part in item):
        return None
    if sum(losses.values()) > MAX_EXACT_SHAPE:
        raise TooLarge(f"an event that weighs three or more chances takes at most {MAX_EXACT_SHAPE:,} observations")
    return 1 - sp.Add(*(_residue(-loss, shapes) for loss in losses))


def _residue(c: sp.Rational, shapes: Mapping[sp.Rational, sp.Rational]) -> sp.Expr:
    """What the pole at 1/c of the moment generating function of a sum of Gamma variables adds to its tail."""
    length, scale = int(shapes[c]), sp.S.One
    series = fmpq_poly([1] * length)
    for other, shape in shapes.items():
        if other != c:
            ratio, exponent, terms = other / (other - c), as_fmpq(shape), [fmpq(1)]
            for i in range(1, length):
                terms.append(terms[-1] * as_fmpq(ratio) * (exponent + i - 1) / i)
            series = series.mul_low(fmpq_poly(terms), length)
            scale *= power(1 - other / c, -shape)
    last = series[length - 1]
    return scale * as_sympy(last)
