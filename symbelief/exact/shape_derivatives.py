"""Derivatives of the Beta and Gamma distribution functions in their shapes, on balls.

Such a derivative is the covariance of the event X <= x with a *score*: that derivative of the density, over the
density. So the Cauchy-Schwarz inequality bounds it, and with it the error of a finite difference of lower order.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import product
from math import comb, factorial, prod
from operator import add, sub

from flint import arb, ctx

from symbelief.exact.ball_functions import ONE, UNKNOWN, ZERO, around_zero, precision

Orders = tuple[int, ...]  # one for each shape
BOUND_BITS = 40
WIDE_BITS = 16


def shape_derivative(cdf: Callable[..., arb], *arguments: arb) -> arb:
    """The arguments are the shapes, x, and the order in each shape."""
    count = len(arguments) // 2
    shapes, x = arguments[:count], arguments[count]
    if not (all(shape > 0 for shape in shapes) and (x + sum(shapes)).is_finite()):
        return UNKNOWN
    box = _box(cdf, ctx.prec, *((ball.mid().man_exp(), ball.rad().man_exp()) for ball in (*shapes, x)))
    return box.derivative(tuple(int(n.unique_fmpz()) for n in arguments[count + 1 :]))


@lru_cache(maxsize=64)
def _box(cdf: Callable[..., arb], bits: int, *parts: tuple) -> "_Box":
    *shapes, x = (arb(mid, rad) for mid, rad in parts)
    return _Box(cdf, shapes, x)


class _Box:
    """The derivatives in a gradient or a Hessian ask for the same few values and bounds, which are kept here."""

    def __init__(self, cdf: Callable[..., arb], shapes: Sequence[arb], x: arb) -> None:
        self.cdf, self.shapes, self.x = cdf, shapes, x
        self.centre = [shape.mid() for shape in shapes]
        accuracy = max(0, min(shape.rel_one_accuracy_bits() for shape in shapes))
        self.bits, self.wide = min(ctx.prec, accuracy + 8), accuracy < WIDE_BITS  # a wide box needs few bits
        self.step = arb(2) ** -self.bits
        self.values: dict[tuple[int, Orders], arb] = {}
        self.bounds: dict[int, _Bounds] = {}

    def derivative(self, orders: Orders) -> arb:
        """A finite difference at the centre, widened by what the next derivatives allow."""
        order = sum(orders)
        with precision(self.bits * (order + 1) + 30):
            difference = sum(weight * self._value(order, steps) for weight, steps in _stencil(orders))
        with precision(BOUND_BITS):
            bounds = self._bounds(order)
            error = bounds.event * sum(
                (shape.rad() + n * self.step) * bounds.score((*orders[:i], n + 1, *orders[i + 1 :]))
                for i, (shape, n) in enumerate(zip(self.shapes, orders, strict=True))
            )
        if not self.x.is_exact():
            error += self._along_x(orders, bounds)
        return difference / self.step**order + around_zero(error)

    def _value(self, order: int, steps: Orders) -> arb:
        if (order, steps) not in self.values:
            shapes = (shape + k * self.step for shape, k in zip(self.centre, steps, strict=True))
            self.values[order, steps] = self.cdf(*shapes, self.x.mid())
        return self.values[order, steps]

    def _bounds(self, order: int) -> "_Bounds":
        if order not in self.bounds:
            low = [shape.lower() for shape in self.shapes]
            high = [(shape + order * self.step).upper() for shape in self.shapes]
            chance = self.cdf(*map(arb.union, low, high), self.x) if self.wide else UNKNOWN
            self.bounds[order] = _Bounds(low, high, chance)
        return self.bounds[order]

    def _along_x(self, orders: Orders, bounds: "_Bounds") -> arb:
        """How far the derivative at the centre can move within the ball of x."""
        if (0, ()) not in self.values:
            self.values[0, ()] = self.cdf(*self.centre, self.x)
        mass, least = 2 * self.values[0, ()].rad(), min(self.centre)
        # The score at x, from bounds on the logarithms and polygammas.
        centred = abs(self.x.log()) + abs(abs(1 - self.x).log()) + 2 * (1 + 1 / least + sum(self.centre, ONE).log())
        pointwise = mass * prod((centred + k * (1 + 1 / least) for k in range(1, sum(orders) + 1)), start=ONE)
        return pointwise if pointwise < mass.sqrt() else mass.sqrt() * bounds.score(orders)


class _Bounds:
    """Upper bounds, over a box of shapes, on the deviation of the event and on those of the scores."""

    def __init__(self, low: Sequence[arb], high: Sequence[arb], chance: arb) -> None:
        self.low, self.high = low, high
        rare = chance.upper() if chance < 0.5 else (1 - chance).upper() if chance > 0.5 else ONE / 2
        self.event = (rare * (1 - rare)).upper().sqrt()
        self.cumulants: dict[Orders, arb] = {}
        self.scores: dict[Orders, arb] = {}

    def score(self, orders: Orders) -> arb:
        if orders not in self.scores:
            terms = _mean_product(orders, orders).items()
            squares = (prod(map(self._cumulant, blocks), start=times) for blocks, times in terms)
            self.scores[orders] = arb(sum(squares)).sqrt()
        return self.scores[orders]

    def _cumulant(self, orders: Orders) -> arb:
        """The size of a derivative of log gamma(a), or of log gamma(a) + log gamma(b) - log gamma(a + b)."""
        if orders not in self.cumulants:
            k = sum(orders)
            if k not in orders:
                size = _zeta_above(k, sum(self.low))
            else:  # it falls with its own shape, and rises with the other
                i = orders.index(k)
                size = _zeta_above(k, self.low[i])
                size -= _zeta_below(k, self.low[i] + self.high[1 - i]) if len(orders) == 2 else ZERO
            self.cumulants[orders] = (factorial(k - 1) * size).upper()
        return self.cumulants[orders]


def _zeta_above(k: int, z: arb) -> arb:
    """At least the sum of (z + n)**-k over n >= 0, by the midpoint rule for a convex function."""
    return z**-k + (z + 0.5) ** (1 - k) / (k - 1)


def _zeta_below(k: int, z: arb) -> arb:
    """At most that sum, by the trapezium rule."""
    return z**-k / 2 + z ** (1 - k) / (k - 1)


@cache
def _stencil(orders: Orders) -> list[tuple[int, Orders]]:
    """The weights of a forward difference, and the steps at which they stand."""
    return [((-1) ** (sum(orders) - sum(steps)) * _ways(orders, steps), steps) for steps in _parts(orders)]


@cache
def _mean_product(first: Orders, second: Orders) -> Counter[tuple[Orders, ...]]:
    """The mean product of two scores, as multiples of products of cumulants.

    There is one product for each partition of all the differentiations in which every block draws on both scores.
    """
    if not (any(first) and any(second)):
        return Counter() if any(first + second) else Counter([()])
    leader = tuple(int(i == first.index(max(first))) for i in range(len(first)))
    others, terms = tuple(map(sub, first, leader)), Counter[tuple[Orders, ...]]()
    for mine, theirs in product(_parts(others), filter(any, _parts(second))):  # the block that holds the leader
        block = tuple(map(add, map(add, leader, mine), theirs))
        for blocks, times in _mean_product(tuple(map(sub, others, mine)), tuple(map(sub, second, theirs))).items():
            terms[tuple(sorted((block, *blocks)))] += times * _ways(others, mine) * _ways(second, theirs)
    return terms


def _parts(orders: Orders) -> list[Orders]:
    return list(product(*(range(n + 1) for n in orders)))


def _ways(orders: Orders, part: Orders) -> int:
    return prod(map(comb, orders, part))
