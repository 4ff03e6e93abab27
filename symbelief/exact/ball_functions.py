"""Functions on real balls (flint's `arb`) that stay sound and reasonably tight when the balls are wide.

Each result holds the function's value at every point of its arguments where that value is real. NaN means "unknown".
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import reduce

from flint import acb, arb, ctx

from symbelief.exact.budget import TICK, Expired, remaining

UNKNOWN = arb("nan")
ZERO, ONE = arb(0), arb(1)
NARROW_BITS = 24

_lock = threading.RLock()


class precision:
    """Work with ``bits`` of precision. flint's setting is global to the process, so one thread holds it at a time."""

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        while not _lock.acquire(timeout=TICK):
            if remaining() == 0:
                raise Expired
        self.previous, ctx.prec = ctx.prec, self.bits

    def __exit__(self, *_: object) -> None:
        ctx.prec = self.previous
        _lock.release()


def hull(*balls: arb) -> arb:
    """A ball that holds all the given ones."""
    return reduce(arb.union, balls)


def around_zero(size: arb) -> arb:
    """The ball from -|size| to |size|."""
    return arb(0, size.abs_upper()) if size.is_finite() else UNKNOWN


def is_narrow(x: arb) -> bool:
    return x.rel_accuracy_bits() > NARROW_BITS


def monotone(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    """Extend a function that is monotone on an interval, and NaN outside it, to wide balls."""

    def extended(x: arb) -> arb:
        if x.is_nan():  # whose end flint's asin and acos would take for -1
            return UNKNOWN
        return function(x) if is_narrow(x) else function(x.lower()).union(function(x.upper()))

    return extended


def absolute(x: arb) -> arb:
    return x.abs_lower().union(x.abs_upper()) if x.contains(0) else abs(x)


def whole_power(x: arb, n: int) -> arb:
    if is_narrow(x) and abs(n) < 1000:
        return x**n
    if not x.is_finite() or (n < 0 and x.contains(0)):
        return UNKNOWN
    if n % 2:
        return (x.lower() ** n).union(x.upper() ** n)
    return (x.abs_lower() ** n).union(x.abs_upper() ** n)


def power(x: arb, a: arb) -> arb:
    if a.is_integer():
        return whole_power(x, int(a.unique_fmpz()))
    if x > 0:
        return x**a if is_narrow(x) else (x.lower() ** a).union(x.upper() ** a)
    if not (a > 0 and x.is_finite()) or x < 0:
        return UNKNOWN
    top = x.upper() ** a if x.upper() > 0 else ZERO
    # A negative base has real powers at whole exponents.
    return top.union(around_zero((-x.lower()) ** a) if x.lower() < 0 and a.contains_integer() else ZERO)


def loggamma(x: arb) -> arb:
    if is_narrow(x) or not x > 0:
        return x.lgamma()
    ends = x.lower().lgamma().union(x.upper().lgamma())
    return ends if x < 1.46 or x > 1.47 else ends.union(arb(-0.1215))  # just under the minimum, near 1.4616


def gamma(x: arb) -> arb:
    return x.gamma() if is_narrow(x) or not x > 0 else loggamma(x).exp()


def polygamma(order: arb, x: arb) -> arb:
    if not (order.is_integer() and order >= 0):
        return UNKNOWN
    function = arb.digamma if order.is_zero() else lambda point: acb(point).polygamma(order).real
    return monotone(function)(x) if x > 0 else function(x)


def beta(a: arb, b: arb) -> arb:
    if a > 0 and b > 0 and not (is_narrow(a) and is_narrow(b)):
        return beta(a.lower(), b.lower()).union(beta(a.upper(), b.upper()))
    return a.gamma() * b.gamma() * (a + b).rgamma()


def binomial(n: arb, k: arb) -> arb:
    if k.is_integer() and 0 <= k < 100:
        return (n - k + 1).rising(k) * (k + 1).rgamma()
    return gamma(n + 1) * (k + 1).rgamma() * (n - k + 1).rgamma()


def lambert_w(x: arb, branch: arb = ZERO) -> arb:
    if not (branch.is_zero() or branch == -1):
        return UNKNOWN
    k = int(branch.unique_fmpz())
    if (x + arb(-1).exp()).contains(0):  # both branches end at W(-1/e) = -1
        return (x.upper() + arb(2) ** (8 - ctx.prec)).upper().lambertw(k).union(-ONE)
    return monotone(lambda point: point.lambertw(k))(x)


def beta_cdf(a: arb, b: arb, x: arb) -> arb:
    """I_x(a, b), which falls with a and rises with b and x."""
    if a < 0 or b < 0 or not (a + b > 0 and x.is_finite()):
        return UNKNOWN
    narrow = all(ball.rel_accuracy_bits() > 40 and ball > 0 for ball in (a, b, x, 1 - x))
    if narrow and (value := _flint_beta_cdf(a, b, x)).is_finite():
        return value
    return _beta_cdf_at(a.upper(), b.lower(), x.lower()).union(_beta_cdf_at(a.lower(), b.upper(), x.upper()))


def _beta_cdf_at(a: arb, b: arb, x: arb) -> arb:
    if x <= 0 or x >= 1:
        return ZERO if x <= 0 else ONE
    if a <= 0 or b <= 0:
        return ONE if a <= 0 else ZERO
    if (value := _flint_beta_cdf(a, b, x)).is_finite():
        return value
    (p, q, y), flipped = ((a, b, x), False) if x <= 0.5 else ((b, a, 1 - x), True)
    excess = (p + q) * y - p  # about how many terms rise before they fall
    if excess > 0 and excess**2 > ctx.prec * q:
        p, q, y, flipped, excess = q, p, 1 - y, not flipped, ZERO
    lost = -float(_beta_front(p, q, y).log()) * 1.5 if flipped and excess > 0 else 0
    with precision(ctx.prec + 40 + max(0, int(lost))):
        value = _beta_front(p, q, y) * _series(p + 1, (p + q) * y, y)
        return 1 - value if flipped else value


def _flint_beta_cdf(a: arb, b: arb, x: arb) -> arb:
    """At large shapes flint integrates numerically, in one call whose time grows with the cube of the precision."""
    whole = a.is_integer() and b.is_integer() and ctx.prec < a + b < 20_000  # there it does so at any precision
    if whole or not (ctx.prec <= 300 or a + b < 500):
        return UNKNOWN
    if (1 - x) * (1 + a + b) < 2**-10:  # next to 1 it loses digits, and then integrates too
        return 1 - (1 - x).beta_lower(b, a, regularized=True)
    return x.beta_lower(a, b, regularized=True)


def _beta_front(a: arb, b: arb, x: arb) -> arb:
    return x**a * (1 - x) ** b / (a * beta(a, b))


def _series(bottom: arb, top: arb, step: arb) -> arb:
    """The sum of positive terms that start at 1, with ratios (top + k*step)/(bottom + k) for k = 0, 1, ..."""
    total, term, negligible = ZERO, ONE, arb(2) ** -ctx.prec
    while term > negligible or top > bottom:
        total, term, top, bottom = total + term, term * top / bottom, top + step, bottom + 1
    ratio = (top / bottom).max(step)
    return total + around_zero(term / (1 - ratio)) if ratio < 1 else UNKNOWN


def gamma_cdf(a: arb, x: arb) -> arb:
    """P(a, x), which falls with a and rises with x."""
    if a < 0 or not (a.is_finite() and x.is_finite()):
        return UNKNOWN
    low = _gamma_cdf_at(a.upper(), x.lower())
    return low if a.is_exact() and x.is_exact() else low.union(_gamma_cdf_at(a.lower(), x.upper()))


def _gamma_cdf_at(a: arb, x: arb) -> arb:
    if x <= 0 or a <= 0:
        return ZERO if x <= 0 else ONE
    if x > a - 4 * a.sqrt() and x > 1:
        return 1 - gamma_tail(a, x)
    # In the left tail flint's series cancels at large shapes; this one has positive, falling terms.
    return x**a * (-x).exp() * (a + 1).rgamma() * _series(a + 1, x, ZERO)


def gamma_tail(a: arb, x: arb) -> arb:
    """Q(a, x) = 1 - P(a, x), with digits of its own where it is tiny."""
    return upper_gamma(a, x) * a.rgamma() if _is_far(a, x) else _flint_upper_gamma(a, x, regularized=True)


def upper_gamma(a: arb, x: arb) -> arb:
    """The upper incomplete gamma function, which falls with x."""
    if x > 0 and x.is_finite() and not x.is_exact():
        return upper_gamma(a, x.lower()).union(upper_gamma(a, x.upper()))
    if not _is_far(a, x):
        return _flint_upper_gamma(a, x, regularized=False)
    # By parts. The terms at least halve, and the rest is at most twice the first one left out.
    total, term, shape, negligible = ZERO, ONE, a, arb(2) ** -ctx.prec
    while abs(term).upper() > negligible:
        total, term, shape = total + term, term * (shape - 1) / x, shape - 1
    return x ** (a - 1) * (-x).exp() * (total + around_zero(2 * term))


def _is_far(a: arb, x: arb) -> bool:
    return x.is_finite() and x > 2 * (abs(a) + ctx.prec + 10)


def _flint_upper_gamma(a: arb, x: arb, regularized: bool) -> arb:
    """flint can stall, or end the process, when x is astronomically large."""
    return x.gamma_upper(a, regularized=regularized) if abs(x) < 2**40 else UNKNOWN
